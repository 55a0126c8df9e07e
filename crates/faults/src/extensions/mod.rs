//! Faults in the functions of extensions.

mod command_buffer;
pub mod found;
mod mutable_dispatch;
mod semaphore;
mod semaphore_emulation;
mod usm;

pub const FAULTS: [&[crate::Fault]; 4] =
    [command_buffer::FAULTS, mutable_dispatch::FAULTS, semaphore::FAULTS, usm::FAULTS];
