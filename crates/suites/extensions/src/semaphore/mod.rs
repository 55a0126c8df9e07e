//! `cl_khr_semaphore`: binary semaphores between the queues of one context.
//!
//! Two signals or two waits in a row are undefined, and either enqueue may block. So every case
//! enqueues and flushes a signal before its wait.

mod calls;
mod errors;
mod order;
mod queries;

use harness::cl::SemaphoreFunctions;
use harness::{Case, Requirement};

pub fn cases() -> Vec<Case> {
    let all = [queries::cases(), order::cases(), errors::cases()].into_iter().flatten();
    all.map(|case| case.requires([Requirement::Extension(SemaphoreFunctions::EXTENSION)])).collect()
}
