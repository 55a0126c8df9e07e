//! What a seed's kernel is about.

use super::policy::Step;
use crate::types::{DOUBLE, FLOAT, HALF, Type};
use Theme::*;

/// The seeds before this take the first four themes in turn, and those from it on take all.
pub const FIRST_OF_ALL_THEMES: u64 = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Theme {
    Arithmetic,
    Control,
    Memory,
    Barriers,
    Half,
    Float,
    Double,
    Live,
    Guards,
    Goto,
    Unions,
    Generic,
    WorkGroup,
    SubGroup,
    Largest,
}

struct Row {
    theme: Theme,
    name: &'static str,
    /// One of the first four, whose weights it starts from.
    base: Theme,
    /// What it adds, with weights.
    steps: &'static [(Step, u32)],
}

#[rustfmt::skip]
const THEMES: [Row; 15] = [
    Row { theme: Arithmetic, name: "arithmetic", base: Arithmetic, steps: &[] },
    Row { theme: Control, name: "control", base: Control, steps: &[] },
    Row { theme: Memory, name: "memory", base: Memory, steps: &[] },
    Row { theme: Barriers, name: "barriers", base: Barriers, steps: &[] },
    Row { theme: Half, name: "half", base: Arithmetic, steps: &[(Step::Accumulate, 5)] },
    Row { theme: Float, name: "float", base: Arithmetic, steps: &[(Step::Accumulate, 5)] },
    Row { theme: Double, name: "double", base: Arithmetic, steps: &[(Step::Accumulate, 5)] },
    Row { theme: Live, name: "live", base: Barriers, steps: &[(Step::Live, 12)] },
    Row { theme: Guards, name: "guards", base: Barriers, steps: &[(Step::Guard, 12), (Step::Leave, 8)] },
    Row { theme: Goto, name: "goto", base: Control, steps: &[(Step::Label, 10), (Step::Goto, 10), (Step::Barrier, 2)] },
    Row { theme: Unions, name: "unions", base: Memory, steps: &[(Step::Union, 20)] },
    Row { theme: Generic, name: "generic", base: Memory, steps: &[(Step::Redirect, 14)] },
    Row { theme: WorkGroup, name: "work_group", base: Barriers, steps: &[(Step::WorkGroup, 20)] },
    Row { theme: SubGroup, name: "sub_group", base: Barriers, steps: &[(Step::SubGroup, 20)] },
    Row { theme: Largest, name: "largest", base: Barriers, steps: &[(Step::Live, 12)] },
];

impl Theme {
    pub fn of(seed: u64) -> Theme {
        let count = if seed < FIRST_OF_ALL_THEMES { 4 } else { THEMES.len() as u64 };
        THEMES[(seed % count) as usize].theme
    }

    pub fn name(self) -> &'static str {
        THEMES[self as usize].name
    }

    pub fn base(self) -> Theme {
        THEMES[self as usize].base
    }

    pub fn steps(self) -> &'static [(Step, u32)] {
        THEMES[self as usize].steps
    }

    /// The type of most of its values.
    pub fn float(self) -> Option<Type> {
        match self {
            Half => Some(HALF),
            Float => Some(FLOAT),
            Double => Some(DOUBLE),
            _ => None,
        }
    }
}
