//! Plans, schedules and isolates cases, and knows nothing of what they test.
//!
//! Unless told to run in process, the runner never loads a driver: only its workers do.

mod budget;
pub mod devices;
mod executor;
mod filter;
mod job;
pub mod leaks;
mod ledger;
mod named_drivers;
mod pace;
mod plan;
mod probe;
mod record_again;
mod replan;
mod reproducer;
mod reuse;
mod run;
mod schedule;
mod supervisor;
mod worker;

pub use filter::{select, skipped};
pub use ledger::Event;
pub use plan::Shard;
pub use probe::Probe;
pub use record_again::reproducer;
pub use replan::whole_plan;
pub use repro::KernelTest;
pub use reproducer::Reproducer;
pub use run::{Options, order, run};
pub use worker::{WORKER_COMMAND, serve};
