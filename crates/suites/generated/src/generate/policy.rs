//! What one kernel is mostly made of. Each leaves much out, so that the rest meets often.

use harness::Rng;

use crate::types::{Class, FLOAT, Type, UINT};

/// A seed's theme is its remainder by their number.
pub const THEMES: [&str; 4] = ["arithmetic", "control", "memory", "barriers"];

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Declare,
    Aggregate,
    Pointer,
    Assign,
    Observe,
    Store,
    Atomic,
    Barrier,
    Call,
    If,
    Unreached,
    Switch,
    Loop,
    Jump,
}

/// With a weight for each theme.
const STEPS: [(Step, [u32; 4]); 14] = [
    (Step::Declare, [8, 3, 3, 3]),
    (Step::Aggregate, [1, 1, 4, 1]),
    (Step::Pointer, [0, 1, 5, 1]),
    (Step::Assign, [10, 8, 10, 7]),
    (Step::Observe, [2, 2, 2, 3]),
    (Step::Store, [1, 1, 5, 5]),
    (Step::Atomic, [0, 1, 4, 2]),
    (Step::Barrier, [0, 0, 4, 10]),
    (Step::Call, [1, 2, 4, 2]),
    (Step::If, [1, 4, 2, 5]),
    (Step::Unreached, [0, 1, 1, 1]),
    (Step::Switch, [0, 3, 1, 1]),
    (Step::Loop, [2, 5, 3, 5]),
    (Step::Jump, [0, 5, 1, 4]),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Arithmetic,
    Division,
    Bits,
    Shift,
    Builtin,
    Conversion,
    Choice,
    Lanes,
    Idiom,
    Repeat,
}

const FAMILIES: [(Family, [u32; 4]); 10] = [
    (Family::Arithmetic, [5, 6, 6, 8]),
    (Family::Division, [2, 1, 1, 1]),
    (Family::Bits, [3, 3, 3, 3]),
    (Family::Shift, [2, 1, 1, 1]),
    (Family::Builtin, [8, 2, 2, 1]),
    (Family::Conversion, [4, 2, 2, 1]),
    (Family::Choice, [3, 2, 1, 1]),
    (Family::Lanes, [4, 1, 2, 1]),
    (Family::Idiom, [2, 1, 1, 0]),
    (Family::Repeat, [2, 2, 2, 2]),
];

/// The size of a group, and the number of groups.
pub const SHAPES: [(&[usize], &[usize]); 12] = [
    (&[1], &[3]),
    (&[2], &[2]),
    (&[4], &[1]),
    (&[7], &[2]),
    (&[8], &[3]),
    (&[16], &[2]),
    (&[33], &[1]),
    (&[64], &[1]),
    (&[1, 5], &[2, 1]),
    (&[4, 3], &[1, 2]),
    (&[8, 2], &[1, 1]),
    (&[2, 3, 2], &[1, 1, 2]),
];

pub struct Policy {
    /// Each as often as its weight.
    pub steps: Vec<Step>,
    pub families: Vec<Family>,
    pub types: Vec<Type>,
    pub expression_depth: u32,
    pub shared_arrays: u32,
    pub statements: i32,
}

pub fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.u32(..choices.len() as u32) as usize].clone()
}

fn weighted<T: Copy>(rng: &mut Rng, table: &[(T, [u32; 4])], theme: usize) -> Vec<T> {
    let mut all = Vec::new();
    for (choice, weights) in table {
        let is_staple = weights[theme] >= 5;
        let factor = pick(rng, &[u32::from(is_staple), 1, 1, 2]);
        all.extend((0..weights[theme] * factor).map(|_| *choice));
    }
    all
}

impl Policy {
    pub fn new(rng: &mut Rng, theme: usize) -> Policy {
        let mut types = vec![UINT];
        for _ in 0..[4, 2, 3, 2][theme] {
            let class = pick(rng, &[Class::Signed, Class::Unsigned]);
            let integer = Type { class, bits: pick(rng, &[8, 16, 32, 32, 64]), width: 1 };
            let is_vector = rng.u32(..8) < [4, 1, 3, 1][theme];
            let width = if is_vector { pick(rng, &[2, 2, 3, 3, 4, 4, 8, 16]) } else { 1 };
            types.push(if rng.u32(..6) == 0 { FLOAT } else { integer }.with_width(width));
        }
        Policy {
            steps: weighted(rng, &STEPS, theme),
            families: weighted(rng, &FAMILIES, theme),
            types,
            expression_depth: [3, 2, 2, rng.u32(1..=2)][theme],
            shared_arrays: [0, rng.u32(..2), 3, rng.u32(1..=2)][theme],
            statements: rng.i32(10..=[20, 36, 36, 36][theme]),
        }
    }
}
