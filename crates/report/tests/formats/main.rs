//! The reports, rendered from runs that the tests make up.

mod baselines;
mod diff;
mod junit;
#[cfg(target_os = "linux")]
mod page;
mod runs;
mod summary;
mod table;
