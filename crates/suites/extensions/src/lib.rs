//! Cases for the extensions that add objects to the host API.

mod command_buffer;
mod semaphore;

use harness::Case;

pub fn cases() -> Vec<Case> {
    [command_buffer::cases(), semaphore::cases()].into_iter().flatten().collect()
}
