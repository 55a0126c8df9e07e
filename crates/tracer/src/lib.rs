//! A layer that notes which calls, flags, queries, build options and kernels a process uses.
//!
//! `CLPROOF_TRACE` names a folder. Each process writes lines to `PID.trace` there, and the text of each
//! program to a file named by its hash. A trace is cut into *sections*, and a line stands once in
//! each. A section begins with each new command-queue, and is announced on standard error. Every
//! case makes a queue first, and its result holds what was printed, so that leads to its sections.

#![cfg(all(unix, target_arch = "x86_64"))]

mod arguments;
mod format;
mod hooks;
mod trace;

forward::layer!(hooks::install);
