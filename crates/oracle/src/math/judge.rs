//! Judges results of a function against a bound.

use super::Unary;
use super::filter::{ESTIMATE_ERROR, all_within, ends_of_plateau};
use crate::Allowed;

/// Few enough that inputs, results and estimates stay in the first-level cache.
const BATCH: usize = 1024;

#[derive(Clone, Copy)]
pub struct Judge {
    pub function: &'static Unary,
    pub ulps: f32,
    /// Whether the device may flush subnormals (OpenCL C 7.5.3).
    pub flushes: bool,
}

/// The largest finite error seen, to within 1/256 ulp. Legal flushing is not an error.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Worst {
    pub ulps: f64,
    pub input: f32,
}

/// What judging some results found.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tally {
    pub worst: Worst,
    /// The places of the results that are not allowed, in order.
    pub wrong: Vec<usize>,
}

impl Tally {
    /// Adds what was found in later places.
    pub fn merge(mut self, later: Tally) -> Tally {
        if later.worst.ulps > self.worst.ulps {
            self.worst = later.worst;
        }
        self.wrong.extend(later.wrong);
        self
    }
}

impl Judge {
    /// Every result that the specification allows.
    pub fn allowed(&self, input: f32) -> Allowed<f32> {
        let allowed = self.allowed_for_operand(input);
        match self.flushes && input.is_subnormal() {
            true => allowed.or(self.allowed_for_operand(0.0)).or(self.allowed_for_operand(-0.0)),
            false => allowed,
        }
    }

    fn allowed_for_operand(&self, input: f32) -> Allowed<f32> {
        if let Some(result) = (self.function.prescribed)(input) {
            return Allowed::exactly(result);
        }
        let (exact, ulps) = ((self.function.exact)(input), f64::from(self.ulps));
        match self.flushes && exact.may_be_flushed(ulps) {
            true => exact.within(ulps).or(Allowed::equal_to(0.0)),
            false => exact.within(ulps),
        }
    }

    /// Judges one result by the exact path, and enters it in `tally` under `place`.
    pub fn exactly(&self, place: usize, input: f32, result: f32, tally: &mut Tally) {
        let allowed = self.allowed(input).contains(result);
        if !allowed {
            tally.wrong.push(place);
        }
        let ulps = (self.function.exact)(input).error(result);
        let flushed = allowed && ulps > f64::from(self.ulps);
        if ulps.is_finite() && !flushed && ulps > tally.worst.ulps {
            tally.worst = Worst { ulps, input };
        }
    }

    /// Most of a sweep lies where a function has levelled off. Where it is monotonic, one result is
    /// no further from any true value than from those at the ends, and the ulp at most halves on the
    /// way. So it is enough that both ends are within half of the bound.
    fn is_good_plateau(&self, inputs: &[f32], results: &[f32], limit: f32) -> bool {
        let ends = self.function.monotonic.then(|| ends_of_plateau(inputs, results)).flatten();
        ends.filter(|ends| ends.iter().all(|end| end.is_finite())).is_some_and(|ends| {
            let mut errors = [0.0; 2];
            (self.function.estimate)(&ends, &[results[0]; 2], &mut errors);
            all_within(&errors, limit.min(self.ulps / 2.0 - ESTIMATE_ERROR))
        })
    }

    /// Judges every result. Places in `tally` count from `first_place`.
    pub fn all(&self, first_place: usize, inputs: &[f32], results: &[f32], tally: &mut Tally) {
        assert_eq!(inputs.len(), results.len());
        // The exact path also sees each result that may be a new worst.
        let limit =
            |worst: Worst| (worst.ulps as f32 + ESTIMATE_ERROR).min(self.ulps - ESTIMATE_ERROR);
        let mut errors = [0.0; BATCH];
        for (batch, (inputs, results)) in
            inputs.chunks(BATCH).zip(results.chunks(BATCH)).enumerate()
        {
            if self.is_good_plateau(inputs, results, limit(tally.worst)) {
                continue;
            }
            let errors = &mut errors[..inputs.len()];
            (self.function.estimate)(inputs, results, errors);
            if all_within(errors, limit(tally.worst)) {
                continue;
            }
            for (index, error) in errors.iter().enumerate() {
                if error.is_nan() || *error > limit(tally.worst) {
                    self.exactly(
                        first_place + batch * BATCH + index,
                        inputs[index],
                        results[index],
                        tally,
                    );
                }
            }
        }
    }
}
