//! What judging has found.

use std::collections::BTreeMap;

use super::{Operands, Span};
use crate::Type;

/// How many wrong results are kept to be shown.
const MOST_KEPT: usize = 4;

/// Inputs fall into this many ranges, by the top bits of the first operand.
pub const RANGES: usize = 128;

/// One input, and what one form of the operation gave for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sighting {
    pub form: usize,
    pub place: usize,
    pub operands: Operands,
    pub results: [u64; 2],
}

/// What wrong results of one kind share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Class {
    /// A bit for each form that gave them.
    pub forms: u64,
    /// An operand is a zero, an infinity or a NaN.
    pub is_special: bool,
    pub flaw: Flaw,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flaw {
    Value,
    /// Each of its bytes is [`Flaw::POISON`].
    Poison,
    SignOfZero,
}

impl Flaw {
    /// What outputs hold before a kernel writes them.
    pub const POISON: u8 = 0xA5;

    /// Of a result that lies in none of the `allowed` spans.
    pub(super) fn of(ty: Type, found: u64, allowed: &[Span]) -> Flaw {
        let is_allowed = |bits: u64| allowed.iter().any(|span| span.contains(ty, bits));
        let poison = u64::from_ne_bytes([Flaw::POISON; 8]);
        if ty.bytes() > 1 && (found ^ poison) & ty.mask() == 0 {
            Flaw::Poison
        } else if ty.is_float() && ty.magnitude(found) == 0 && is_allowed(found ^ ty.sign_bit()) {
            Flaw::SignOfZero
        } else {
            Flaw::Value
        }
    }
}

/// The least accurate result of a range. Legal flushing is not an error.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Worst {
    /// The error as a share of the bound, as the filter estimates it.
    pub share: f64,
    pub operands: Operands,
    pub results: [u64; 2],
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tally {
    /// Results that were compared with something.
    pub checks: u64,
    pub wrong: u64,
    pub first_wrong: Vec<Sighting>,
    /// How many of them each class has.
    pub wrong_classes: BTreeMap<Class, u64>,
    /// Whether wrong results were too many and too costly to count to the end.
    pub gave_up: bool,
    /// Results that the specification allows, but the Khronos suite does not.
    pub unusual: u64,
    pub first_unusual: Option<Sighting>,
    /// By range; empty if no error was measured.
    pub worst: Vec<Worst>,
}

impl Tally {
    /// Whether there is nothing to tell of any result.
    pub fn is_clean(&self) -> bool {
        self.wrong == 0 && self.unusual == 0 && !self.gave_up
    }

    pub(super) fn add_wrong(&mut self, sighting: Sighting, times: u64) {
        self.wrong += times;
        self.keep(sighting);
    }

    /// Special values come many times, and need showing once.
    fn keep(&mut self, sighting: Sighting) {
        let is_new = || self.first_wrong.iter().all(|kept| kept.operands != sighting.operands);
        if self.first_wrong.len() < MOST_KEPT && is_new() {
            self.first_wrong.push(sighting);
        }
    }

    pub(super) fn ranges(&mut self) -> &mut [Worst; RANGES] {
        self.worst.resize(RANGES, Worst::default());
        self.worst.as_mut_slice().try_into().expect("it was just sized")
    }

    /// Adds what was found in later places.
    pub fn merge(mut self, later: Tally) -> Tally {
        if self.worst.is_empty() {
            self.worst = later.worst;
        } else {
            for (worst, other) in self.worst.iter_mut().zip(later.worst) {
                if other.share > worst.share {
                    *worst = other;
                }
            }
        }
        for (class, count) in later.wrong_classes {
            *self.wrong_classes.entry(class).or_default() += count;
        }
        later.first_wrong.into_iter().for_each(|sighting| self.keep(sighting));
        Tally {
            checks: self.checks + later.checks,
            wrong: self.wrong + later.wrong,
            gave_up: self.gave_up || later.gave_up,
            unusual: self.unusual + later.unusual,
            first_unusual: self.first_unusual.or(later.first_unusual),
            ..self
        }
    }
}
