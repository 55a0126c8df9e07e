//! Pipes in kernels.

use harness::Case;

pub fn cases() -> Vec<Case> {
    Vec::new()
}
