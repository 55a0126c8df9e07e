//! What one kernel is mostly made of. Each leaves much out, so that the rest meets often.

use harness::Rng;

use super::theme::Theme;
use crate::types::{Class, DOUBLE, FLOAT, HALF, Type, UINT};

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
    Accumulate,
    Live,
    Guard,
    Leave,
    Label,
    Goto,
    Union,
    Redirect,
    WorkGroup,
    SubGroup,
}

/// With a weight for each of the first four themes.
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
type Shape = (&'static [usize], &'static [usize]);

const SHAPES: [Shape; 12] = [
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

pub const LARGEST_ORDINARY_GROUP: usize = 64;

/// Each is halved until the device allows it.
const LARGE_SHAPES: [Shape; 3] =
    [(&[8192], &[1]), (&[128, 64], &[1, 1]), (&[32, 16, 16], &[1, 1, 1])];

pub struct Policy {
    /// The first that a later theme adds.
    pub own_step: Option<Step>,
    pub shapes: &'static [Shape],
    /// Of the integers that a conversion may start from.
    pub bits: [u32; 4],
    /// How many statements may be left when the items part ways for good.
    pub alone: [i32; 3],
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
    pub fn new(rng: &mut Rng, theme: Theme) -> Policy {
        let mut policy = Policy::of_base(rng, theme.base() as usize);
        if theme != theme.base() {
            policy.widen(rng, theme);
        }
        policy
    }

    /// The first four themes leave out the later forms of expression, since their kernels are fixed.
    pub fn is_later(&self) -> bool {
        self.own_step.is_some()
    }

    pub fn has(&self, step: Step) -> bool {
        self.steps.contains(&step)
    }

    fn of_base(rng: &mut Rng, theme: usize) -> Policy {
        let mut types = vec![UINT];
        for _ in 0..[4, 2, 3, 2][theme] {
            let class = pick(rng, &[Class::Signed, Class::Unsigned]);
            let integer = Type { class, bits: pick(rng, &[8, 16, 32, 32, 64]), width: 1 };
            let is_vector = rng.u32(..8) < [4, 1, 3, 1][theme];
            let width = if is_vector { pick(rng, &[2, 2, 3, 3, 4, 4, 8, 16]) } else { 1 };
            types.push(if rng.u32(..6) == 0 { FLOAT } else { integer }.with_width(width));
        }
        Policy {
            own_step: None,
            shapes: &SHAPES,
            bits: [8, 16, 32, 64],
            alone: [0, 0, 4],
            steps: weighted(rng, &STEPS, theme),
            families: weighted(rng, &FAMILIES, theme),
            types,
            expression_depth: [3, 2, 2, rng.u32(1..=2)][theme],
            shared_arrays: [0, rng.u32(..2), 3, rng.u32(1..=2)][theme],
            statements: rng.i32(10..=[20, 36, 36, 36][theme]),
        }
    }

    fn widen(&mut self, rng: &mut Rng, theme: Theme) {
        self.own_step = Some(theme.steps()[0].0);
        // Now and then a second theme joins in, but none that needs OpenCL C 2.0.
        let guest = pick(rng, &[Theme::Live, Theme::Guards, Theme::Goto, Theme::Unions]);
        let guests = (rng.u32(..2) == 0).then(|| guest.steps());
        for (step, weight) in theme.steps().iter().chain(guests.unwrap_or_default()) {
            self.steps.extend((0..*weight).map(|_| *step));
        }
        // An embedded device may lack 64-bit integers.
        if rng.u32(..3) == 0 {
            self.bits[3] = 32;
            self.types.iter_mut().for_each(|ty| ty.bits = ty.bits.min(32));
        }
        let float = theme.float().unwrap_or_else(|| pick(rng, &[FLOAT, FLOAT, DOUBLE, HALF]));
        if theme.float().is_some() {
            let widths = [1, 1, pick(rng, &[1, 2, 3, 4]), pick(rng, &[1, 4, 8, 16])];
            self.types.truncate(3);
            self.types.extend(widths.map(|width| float.with_width(width)));
            self.types.push(pick(rng, &[float, FLOAT]));
        } else if rng.u32(..2) == 0 && theme != Theme::Largest {
            self.types.push(float.with_width(pick(rng, &[1, 1, 2, 3, 4])));
        }
        match theme {
            Theme::Live => self.shared_arrays += 1,
            Theme::Guards => self.alone = [4, self.statements / 2, self.statements],
            Theme::Largest => {
                (self.shapes, self.statements, self.expression_depth) = (&LARGE_SHAPES, 10, 1);
            }
            _ => {}
        }
    }
}
