//! What goes wrong only in a long run: counters that wrap, and objects that are never freed.

mod commands;
mod destroyed;
mod growth;
mod rounds;

use harness::Case;

pub fn cases() -> Vec<Case> {
    [commands::cases(), destroyed::cases(), rounds::cases()].into_iter().flatten().collect()
}
