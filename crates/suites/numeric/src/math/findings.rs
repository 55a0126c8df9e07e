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
const CHUNK: usize = 1 << 13;

const MOST_SHOWN: usize = 4;

pub struct Findings {
    name: &'static str,
    judge: Judge,
    worst: Worst,
    wrong: usize,
    shown: Vec<String>,
    first_variant: Option<Variant>,
}

/// One width's results with the places of the wrong ones. Equal bits need no second judging.
pub type Judged<'a> = (&'a [f32], &'a [usize]);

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

    /// The places of the wrong results of one width.
    pub fn judge(
        &mut self,
        t: &Test<'_>,
        block: &Inputs,
        results: &[f32],
        known: Option<Judged<'_>>,
    ) -> Vec<usize> {
        let judge_chunk = |(index, results): (usize, &[f32])| {
            let (places, mut tally) =
                (index * CHUNK..index * CHUNK + results.len(), self.new_tally());
            match known {
                Some((other, wrong))
                    if bytemuck::cast_slice::<f32, u32>(&other[places.clone()])
                        == bytemuck::cast_slice::<f32, u32>(results) =>
                {
                    let from = wrong.partition_point(|place| *place < places.start);
                    tally
                        .wrong
                        .extend(wrong[from..].iter().take_while(|place| places.contains(place)));
                }
                _ => {
                    let inputs = &mut [0.0; CHUNK][..results.len()];
                    block.fill(places.start, inputs);
                    self.judge.all(places.start, inputs, results, &mut tally);
                }
            }
            tally
        };
        let tally = t.parallel(|| {
            results
                .par_chunks(CHUNK)
                .enumerate()
                .map(judge_chunk)
                .reduce(|| self.new_tally(), Tally::merge)
        });
        self.worst = tally.worst;
        tally.wrong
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
