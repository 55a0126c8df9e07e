//! Calls on memory objects that must be refused.

mod command_call;
mod commands;
mod creation;
mod objects;
mod regions;

pub use creation::with_flags;

pub fn cases() -> Vec<harness::Case> {
    [creation::cases(), objects::cases(), commands::cases(), regions::cases()]
        .into_iter()
        .flatten()
        .collect()
}
