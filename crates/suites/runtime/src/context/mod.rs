//! Contexts.

mod creation;
mod errors;
mod lifetime;
mod several;

pub fn cases() -> Vec<harness::Case> {
    [creation::cases(), errors::cases(), lifetime::cases(), several::cases()]
        .into_iter()
        .flatten()
        .collect()
}
