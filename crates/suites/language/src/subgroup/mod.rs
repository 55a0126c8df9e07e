//! Sub-groups.

use harness::Case;

pub fn cases() -> Vec<Case> {
    Vec::new()
}
