//! Faults in the functions of extensions.

mod command_buffer;
mod emulation;
#[cfg(unix)]
mod external_memory;
pub mod found;
mod mutable_dispatch;
mod semaphore;
mod semaphore_emulation;
mod usm;

pub const FAULTS: &[&[crate::Fault]] = &[
    command_buffer::FAULTS,
    #[cfg(unix)]
    external_memory::FAULTS,
    mutable_dispatch::FAULTS,
    semaphore::FAULTS,
    usm::FAULTS,
];
