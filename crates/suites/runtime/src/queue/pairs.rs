//! Each command with every pair of its features.

use fixtures::sequence::{OPERATIONS, pairs_case};
use harness::Case;
use harness::rules::prelude::*;

const ANY_MIX: Rule = Rule {
    id: "queue.pairs.any_mix",
    text: "A command moves the bytes of its region and no others, whatever its memory is made of, \
           whichever pitches are left to their defaults, and in any kind of queue.",
    section: api("_memory_objects"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

pub fn cases() -> Vec<Case> {
    OPERATIONS.iter().map(|operation| pairs_case("queue.pairs", ANY_MIX, operation)).collect()
}
