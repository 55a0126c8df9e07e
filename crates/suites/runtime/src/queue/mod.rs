//! Command queues.

pub(crate) mod bad_handles;
mod create;
mod create_errors;
mod default_device;
pub(crate) mod devices;
mod errors;
mod flush;
pub(crate) mod kinds;
mod set_property;
pub(crate) mod steps;
mod threads;
mod ways;

use harness::Case;

const QUEUES: &str = "API 5.1";

pub fn cases() -> Vec<Case> {
    [
        create::cases(),
        create_errors::cases(),
        default_device::cases(),
        set_property::cases(),
        flush::cases(),
        errors::cases(),
        threads::cases(),
    ]
    .into_iter()
    .flatten()
    .collect()
}
