//! Faults in the host API, a module for each kind of object.

mod buffer;
mod context;
mod cxx;
pub mod device;
mod device_address;
mod event;
mod kernel;
mod program;
mod scale;
mod state;

use crate::Fault;

pub const FAULTS: [&[Fault]; 10] = [
    buffer::FAULTS,
    context::FAULTS,
    cxx::FAULTS,
    device::FAULTS,
    device_address::FAULTS,
    event::FAULTS,
    kernel::FAULTS,
    program::FAULTS,
    scale::FAULTS,
    state::FAULTS,
];
