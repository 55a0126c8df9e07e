//! The reports, rendered from runs that the tests make up.

mod baselines;
mod diff;
mod junit;
mod khronos;
#[cfg(target_os = "linux")]
mod page;
mod runs;
mod summary;
mod table;
