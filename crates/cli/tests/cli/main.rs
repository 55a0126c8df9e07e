//! Tests of the command, on a real driver. `cargo xtask test` provides the driver and the faults.
#![cfg(target_os = "linux")]

mod aids;
mod chores;
mod compiling;
mod deqp;
mod excuses;
mod expectations;
mod gl;
mod hunting;
mod kernel_tests;
mod listing;
mod merging;
mod messages;
mod outages;
mod refusals;
mod released;
mod reports;
mod reproducers;
mod resuming;
mod reusing;
mod running;
mod sandbox;
mod small_runs;
mod stand_ins;
mod survival;
mod vulkan;
