//! Each command just past the sizes at which drivers change their ways.

use fixtures::sequence::{OPERATIONS, sizes_case};
use harness::Case;
use harness::rules::prelude::*;

const ANY_SIZE: Rule = Rule {
    id: "limits.size.any_size",
    text: "A command moves every byte of its region and no others, however large the region is \
           and however many rows or slices it has.",
    section: api("_memory_objects"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

pub fn cases() -> Vec<Case> {
    OPERATIONS.iter().map(|operation| sizes_case("limits.size", ANY_SIZE, operation)).collect()
}
