//! Atomic functions and the memory model.

use harness::Case;

pub fn cases() -> Vec<Case> {
    Vec::new()
}
