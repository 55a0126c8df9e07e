//! Calls on memory objects that must be refused.

mod commands;
mod creation;
mod failing;
mod objects;
mod spoils;
pub mod stand_in;

pub fn cases() -> Vec<harness::Case> {
    [creation::cases(), objects::cases(), commands::cases()].into_iter().flatten().collect()
}
