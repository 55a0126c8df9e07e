//! Faults in the host API, a module for each kind of object.

mod buffer;
pub mod device;
mod event;
mod kernel;
mod program;
mod scale;
mod state;

use crate::Fault;

pub const FAULTS: [&[Fault]; 7] = [
    buffer::FAULTS,
    device::FAULTS,
    event::FAULTS,
    kernel::FAULTS,
    program::FAULTS,
    scale::FAULTS,
    state::FAULTS,
];
