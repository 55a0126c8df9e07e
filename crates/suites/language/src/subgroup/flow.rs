//! Which work-items of a sub-group make a call.

use harness::Rng;

/// How a kernel reaches its call. A work-item's *arm* is 1 or 2 for a branch, and 0 for no call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// With no branch.
    Uniform,
    /// Each sub-group as a whole takes one of two branches, or neither.
    BySubGroup,
    /// Some work-items take a branch.
    Masked,
    /// Two branches hold the same call, and each has its own active work-items.
    Split,
}

/// A prime, so that in time each mask meets each pattern of operands.
pub const MASKS: usize = 19;

fn mask(n: usize, size: usize, rng: &mut Rng) -> Vec<bool> {
    let chosen = rng.usize(..size);
    let is_active = |lane: usize| match n % MASKS {
        // Stripes of 1, 2, 4 and 8, in both phases.
        kind @ 0..8 => (lane >> (kind / 2)) % 2 == kind % 2,
        8 => lane == size - 1,
        9 => lane == chosen,
        10 => lane != chosen,
        11 => lane != 0,
        12 => lane <= chosen,
        13 => lane >= chosen,
        14 => (size / 4..size - size / 4).contains(&lane) == chosen.is_multiple_of(2),
        15 => rng.bool(),
        16 => rng.u8(..4) == 0,
        _ => true,
    };
    (0..size).map(is_active).collect()
}

impl Flow {
    /// The arm of each work-item of a sub-group, in trial `n`.
    pub fn arms(self, n: usize, size: usize, rng: &mut Rng) -> Vec<u32> {
        match self {
            Flow::Uniform => vec![1; size],
            Flow::BySubGroup => vec![(n % 3) as u32; size],
            Flow::Masked => mask(n, size, rng).into_iter().map(u32::from).collect(),
            Flow::Split => {
                let rest = if rng.u8(..4) == 0 { 0 } else { 2 };
                mask(n, size, rng).into_iter().map(|first| if first { 1 } else { rest }).collect()
            }
        }
    }

    /// The second argument of a work-item that makes no call. A wild one may crash a driver that
    /// runs both sides of a branch, so it is kept to a few cases.
    pub fn idle_argument(self) -> u32 {
        if self == Flow::BySubGroup { 0x5a5a_5a5a } else { 0 }
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Flow::Uniform => "with every work-item active",
            Flow::BySubGroup => "in branches that whole sub-groups take or pass by",
            Flow::Masked => "in a branch that only some work-items take",
            Flow::Split => "in two branches that part a sub-group",
        }
    }

    pub fn around(self, block: &str) -> String {
        match self {
            Flow::Uniform => block.into(),
            Flow::Masked => format!("if (arm == 1) {block}"),
            Flow::BySubGroup | Flow::Split => {
                format!("if (arm == 1) {block} else if (arm == 2) {block}")
            }
        }
    }
}
