//! What several groups of this crate use.

pub mod collective;
pub mod moves;
pub mod operands;
pub mod shapes;
pub mod text;

use std::panic::Location;

use harness::Case;

/// Where a row of a table stands, for [`Case::declared_at`].
pub type Line = &'static Location<'static>;

#[track_caller]
pub const fn here() -> Line {
    Location::caller()
}

/// Claims Khronos `tests`, which are names parted by spaces.
pub fn claiming(case: Case, executable: &str, tests: &str) -> Case {
    tests.split_whitespace().fold(case, |case, test| case.khronos(format!("{executable}:{test}")))
}
