//! What judging has found.

use std::collections::BTreeSet;

use super::Operands;

/// How many wrong results are kept to be shown.
const MOST_KEPT: usize = 4;

/// Inputs fall into this many ranges, by the top bits of the first operand.
pub(super) const RANGES: usize = 128;

/// One input, and what one form of the operation gave for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sighting {
    pub form: usize,
    pub place: usize,
    pub operands: Operands,
    pub results: [u64; 2],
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
    /// Each form that gave a wrong result, and whether an operand was then a zero, an infinity or a NaN.
    pub wrong_classes: BTreeSet<(usize, bool)>,
    /// Whether wrong results were too many and too costly to count to the end.
    pub gave_up: bool,
    /// Results that the specification allows, but the Khronos suite does not.
    pub unusual: u64,
    pub first_unusual: Option<Sighting>,
    /// By range; empty if no error was measured.
    pub worst: Vec<Worst>,
}

impl Tally {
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
        self.wrong_classes.extend(later.wrong_classes);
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
