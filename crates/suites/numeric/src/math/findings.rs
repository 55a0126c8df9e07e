//! The host's side of a sweep: judges results on all cores, and keeps what it found.

use harness::cl::View;
use harness::oracle::Scalar;
use harness::oracle::math::{Judge, Tally, Worst};
use harness::{Result, Stop, Test, WorstError};
use rayon::prelude::*;

use super::comparer::Difference;
use super::inputs::Inputs;
use super::variant::Variant;

/// What one thread takes at a time.
const CHUNK: usize = 1 << 12;

const MOST_SHOWN: usize = 4;

pub struct Findings {
    name: &'static str,
    judge: Judge,
    worst: Worst,
    wrong: usize,
    shown: Vec<String>,
    first_variant: Option<Variant>,
}

impl Findings {
    pub fn new(name: &'static str, judge: Judge) -> Self {
        Findings {
            name,
            judge,
            worst: Worst::default(),
            wrong: 0,
            shown: Vec::new(),
            first_variant: None,
        }
    }

    fn new_tally(&self) -> Tally {
        Tally { worst: self.worst, wrong: Vec::new() }
    }

    /// For each width's results, the places of the wrong ones.
    pub fn judge(&mut self, t: &Test<'_>, block: &Inputs, widths: &[&[f32]]) -> Vec<Vec<usize>> {
        let nothing = || vec![self.new_tally(); widths.len()];
        let judge_chunk = |inputs: &mut Vec<f32>, chunk: usize| {
            let places = chunk * CHUNK..block.len().min((chunk + 1) * CHUNK);
            let bits =
                |width: usize| bytemuck::cast_slice::<f32, u32>(&widths[width][places.clone()]);
            let (inputs, mut tallies) = (&mut inputs[..places.len()], nothing());
            block.fill(places.start, inputs);
            for width in 0..widths.len() {
                // Equal bits need no second judging.
                match (0..width).find(|earlier| bits(*earlier) == bits(width)) {
                    Some(earlier) => tallies[width] = tallies[earlier].clone(),
                    None => self.judge.all(
                        places.start,
                        inputs,
                        &widths[width][places.clone()],
                        &mut tallies[width],
                    ),
                }
            }
            tallies
        };
        let merge = |earlier: Vec<Tally>, later: Vec<Tally>| {
            earlier.into_iter().zip(later).map(|(a, b)| a.merge(b)).collect()
        };
        let chunks = (0..block.len().div_ceil(CHUNK)).into_par_iter().with_min_len(4);
        let tallies =
            t.parallel(|| chunks.map_init(|| vec![0.0; CHUNK], judge_chunk).reduce(nothing, merge));
        self.worst = tallies.iter().fold(self.worst, |worst, tally| {
            if tally.worst.ulps > worst.ulps { tally.worst } else { worst }
        });
        tallies.into_iter().map(|tally| tally.wrong).collect()
    }

    /// Whether every one of these results is allowed.
    pub fn accepts(&mut self, t: &Test<'_>, block: &Inputs, differences: &[Difference]) -> bool {
        let mut tally = self.new_tally();
        t.parallel(|| {
            for &Difference { place, bits, .. } in differences {
                self.judge.exactly(place, block.at(place), f32::from_bits(bits), &mut tally);
            }
        });
        self.worst = tally.worst;
        tally.wrong.is_empty()
    }

    /// Counts wrong results, and describes the first few.
    pub fn note_wrong(
        &mut self,
        t: &Test<'_>,
        block: &Inputs,
        width: usize,
        results: View<'_, f32>,
        wrong: &[usize],
    ) {
        self.wrong += wrong.len();
        for &place in wrong.iter().take(MOST_SHOWN - self.shown.len()) {
            let (judge, result) = (self.judge, results.values()[place]);
            let (input, allowed, ulps) = t.parallel(|| {
                let input = block.at(place);
                (
                    format!("{}, bits {:#010x}", input.show(), input.to_bits()),
                    judge.allowed(input),
                    (judge.function.exact)(input).error(result),
                )
            });
            let what =
                format!("{} of {input}, at width {width} in lane {}", self.name, place % width);
            let line = t.wrong(what, results.slice(place..place + 1), &allowed);
            self.shown.push(format!("{line}, an error of {ulps:.2} ulp"));
            self.first_variant.get_or_insert(Variant::round(width, block, place));
        }
    }

    pub fn conclude(self, t: &Test<'_>) -> Result {
        let bound = f64::from(self.judge.ulps);
        if self.worst.ulps > 0.0 {
            t.worst_error(WorstError {
                ulps: self.worst.ulps,
                input: t.parallel(|| self.worst.input.show()),
                bound,
            });
        }
        let Some(variant) = self.first_variant else { return Ok(()) };
        let message = format!(
            "results that OpenCL C 7.4 ({bound} ulp) and 7.5 do not allow: {}\n{}",
            self.wrong,
            self.shown.join("\n")
        );
        Err(t.blame_variant(variant, Stop::Fail(message)))
    }
}
