//! `cl_khr_command_buffer`: commands that are recorded once, and enqueued many times.

mod errors;
mod queries;
mod recording;
mod replay;

use harness::cl::CommandBufferFunctions;
use harness::{Case, Requirement};

const EXTENSION: &str = CommandBufferFunctions::EXTENSION;

pub fn cases() -> Vec<Case> {
    let all = [queries::cases(), replay::cases(), errors::cases()].into_iter().flatten();
    all.map(|case| case.requires([Requirement::Extension(EXTENSION)])).collect()
}
