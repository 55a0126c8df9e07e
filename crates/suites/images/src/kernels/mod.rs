//! Images and samplers as kernels see them.

use harness::Case;

pub fn cases() -> Vec<Case> {
    Vec::new()
}
