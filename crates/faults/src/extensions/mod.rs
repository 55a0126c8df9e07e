//! Faults in the functions of extensions.

mod command_buffer;
mod semaphore;

pub const FAULTS: [&[crate::Fault]; 2] = [command_buffer::FAULTS, semaphore::FAULTS];
