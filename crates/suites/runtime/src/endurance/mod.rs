//! What goes wrong only in a long run, or at its end: counters that wrap, objects that are never
//! freed, and threads that outlive `main`.

mod commands;
mod destroyed;
mod exit;
mod growth;
mod rounds;

use harness::Case;

pub fn cases() -> Vec<Case> {
    [commands::cases(), destroyed::cases(), exit::cases(), rounds::cases()]
        .into_iter()
        .flatten()
        .collect()
}
