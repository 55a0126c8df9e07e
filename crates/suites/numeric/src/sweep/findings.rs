//! The host's side of a sweep: judges results on all cores, and keeps what it found.

use std::ops::Range;

use harness::cl::{POISON, View};
use harness::oracle::rule::{
    BATCH, Column, Judge, Operands, Results, Scratch, Sighting, Span, Tally, Worst,
};
use harness::oracle::{Allowed, Scalar, Type, with_scalar};
use harness::{Result, Stop, Test, WorstError};
use rayon::prelude::*;

use super::inputs::{Inputs, Stretch};
use super::kernels::{OPERAND_NAMES, RESULT_NAMES};
use super::variant::Variant;
use super::{Form, Operation, constants};

const MOST_SHOWN: usize = 4;

/// Writes the operands of the batch at a place.
type Fill<'a> = &'a (dyn Fn(usize, &mut [Column; 3]) + Sync);

/// What one form gave for a block.
pub struct Fetched<'a> {
    pub form: &'a Form,
    /// How many forms gave these very bits.
    pub times: u64,
    /// The bytes of each result.
    pub views: Vec<View<'a, u8>>,
}

pub struct Findings<'a> {
    operation: &'a Operation,
    judge: Judge<'a>,
    tally: Tally,
    shown: Vec<String>,
    first_variant: Option<Variant>,
    remark: Option<String>,
}

impl<'a> Findings<'a> {
    pub fn new(operation: &'a Operation, judge: Judge<'a>) -> Self {
        let (tally, shown) = (Tally::default(), Vec::new());
        Findings { operation, judge, tally, shown, first_variant: None, remark: None }
    }

    /// Whether it would take too long to count the wrong results to the end.
    pub fn gave_up(&self) -> bool {
        self.tally.gave_up
    }

    pub fn judge(
        &self,
        t: &Test<'_>,
        inputs: &Inputs<'_>,
        block: &Stretch,
        fetched: &[Fetched<'_>],
    ) -> Tally {
        let forms: Vec<Results<'_>> = fetched
            .iter()
            .enumerate()
            .map(|(form, fetched)| results(form, fetched.times, &fetched.views))
            .collect();
        let is_in_turn = !block.is_sample && self.judge.operands == [Type::Float];
        let first = is_in_turn.then_some(block.indices.start as u32);
        self.tally_of(
            t,
            block.len(),
            first,
            &|place, columns| inputs.fill(block, place, columns),
            &forms,
        )
    }

    /// `first` is there if the operands are consecutive floats.
    fn tally_of(
        &self,
        t: &Test<'_>,
        len: usize,
        first: Option<u32>,
        fill: Fill<'_>,
        forms: &[Results<'_>],
    ) -> Tally {
        let (judge, known) = (self.judge, &self.tally.worst);
        let start =
            || (Scratch::new(), Vec::new(), Tally { worst: known.clone(), ..Tally::default() });
        let judged = (0..len.div_ceil(BATCH)).into_par_iter().with_min_len(32).fold(
            start,
            |(mut scratch, mut distinct, mut tally), batch| {
                let places = batch * BATCH..len.min((batch + 1) * BATCH);
                find_distinct(judge.results, forms, &places, &mut distinct);
                let first = first.map(|first| first + places.start as u32);
                if !first
                    .is_some_and(|first| judge.accepts_at_a_glance(first, &distinct, &mut tally))
                {
                    fill(places.start, &mut scratch.operands);
                    judge.batch(&mut scratch, places.start, &distinct, &mut tally);
                }
                (scratch, distinct, tally)
            },
        );
        t.parallel(|| judged.map(|(_, _, tally)| tally).reduce(Tally::default, Tally::merge))
    }

    /// Takes in the tally of a block, and describes its first wrong results.
    pub fn enter(&mut self, t: &Test<'_>, block: &Stretch, fetched: &[Fetched<'_>], tally: Tally) {
        self.enter_with(t, tally, |sighting| {
            let (Fetched { form, views, .. }, place) = (&fetched[sighting.form], sighting.place);
            let label =
                if form.label.is_empty() { String::new() } else { format!(" ({})", form.label) };
            let site = format!("at width {} in lane {}{label}", form.width, place % form.width);
            (site, Variant::round(form.name(), block, place), views)
        });
    }

    pub fn judge_constants(
        &mut self,
        t: &Test<'_>,
        len: usize,
        fill: Fill<'_>,
        views: Vec<View<'_, u8>>,
        describe: &dyn Fn(usize) -> String,
    ) {
        let tally = self.tally_of(t, len, None, fill, &[results(0, 1, &views)]);
        // The Khronos suite has no constants, and so demands nothing more of them.
        let tally = Tally { unusual: 0, first_unusual: None, ..tally };
        let variant = Variant { form: Some(constants::NAME.into()), inputs: None };
        self.enter_with(t, tally, |sighting| (describe(sighting.place), variant.clone(), &views));
    }

    fn enter_with<'v>(
        &mut self,
        t: &Test<'_>,
        tally: Tally,
        locate: impl Fn(&Sighting) -> (String, Variant, &'v [View<'v, u8>]),
    ) {
        let (rule, types) = (self.judge.rule, self.judge.results);
        for sighting in tally.first_wrong.iter().take(MOST_SHOWN - self.shown.len()) {
            let (site, variant, views) = locate(sighting);
            let (answer, input) =
                t.parallel(|| (rule.answer(sighting.operands), self.show(sighting.operands, true)));
            let (result, spans) =
                answer.objection(types, sighting.results).expect("it was judged wrong");
            let what = format!("{} for {input}, {site}", RESULT_NAMES[result]);
            let line = with_scalar!(types[result], T => {
                let allowed = spans.into_iter().map(Span::typed::<T>).reduce(Allowed::or);
                let found = views[result].cast::<T>().slice(sighting.place..sighting.place + 1);
                t.wrong(what, found, &allowed.expect("an objection has a span"))
            });
            let error = answer.measures[result].map(|measure| {
                let ulps = t.parallel(|| measure.ruler.error(sighting.results[result]));
                format!(
                    ", an error of {:?} ulp where {:?} are allowed",
                    ulps as f32, measure.bound as f32
                )
            });
            self.shown.push(line + &error.unwrap_or_default());
            self.first_variant.get_or_insert(variant);
        }
        if let Some(sighting) = tally.first_unusual.filter(|_| self.remark.is_none()) {
            let site = locate(&sighting).0;
            self.remark = Some(t.parallel(|| {
                let span = rule.answer(sighting.operands).customary.expect("it was found unusual");
                let wanted = with_scalar!(types[0], T => span.typed::<T>().to_string());
                let (input, found) =
                    (self.show(sighting.operands, true), types[0].show(sighting.results[0]));
                format!("for {input}, {site}: it wants {wanted}, found {found}")
            }));
        }
        t.checked(tally.checks);
        self.tally = std::mem::take(&mut self.tally).merge(tally);
    }

    /// Even where no value is prescribed, each lane must be written.
    pub fn check_lanes(&mut self, t: &Test<'_>, len: usize, fetched: &Fetched<'_>) {
        let Fetched { form, views, .. } = fetched;
        for (result, ty) in self.judge.results.iter().enumerate() {
            for lane in 0..form.width.min(len) {
                t.checked(1);
                let mut values = views[result]
                    .values()
                    .chunks(ty.bytes())
                    .take(len)
                    .skip(lane)
                    .step_by(form.width);
                if values.all(|bytes| bytes.iter().all(|byte| *byte == POISON))
                    && self.shown.is_empty()
                {
                    let what = format!(
                        "{} at width {} in lane {lane}, for every input",
                        RESULT_NAMES[result], form.width
                    );
                    self.shown.push(with_scalar!(ty.unsigned(), T => {
                        let poison = u64::from_ne_bytes([POISON; 8]);
                        let (below, above) = (T::with_bits(poison - 1), T::with_bits(poison + 1));
                        let written = Allowed::between(T::LEAST, below).or(Allowed::between(above, T::GREATEST));
                        t.wrong(what, views[result].cast::<T>().slice(lane..lane + 1), &written)
                    }));
                    self.tally.wrong += (len / form.width) as u64;
                    self.first_variant = Some(Variant { form: Some(form.name()), inputs: None });
                }
            }
        }
    }

    fn show(&self, operands: Operands, with_bits: bool) -> String {
        let show = |((ty, bits), name): ((&Type, u64), &str)| match with_bits
            && ty.is_float()
            && ty.is_finite(bits)
        {
            true => format!("{name} = {}, bits {bits:#x}", ty.show(bits)),
            false => format!("{name} = {}", ty.show(bits)),
        };
        let shown: Vec<String> =
            self.judge.operands.iter().zip(operands).zip(OPERAND_NAMES).map(show).collect();
        shown.join(" and ")
    }

    /// The filter chose the worst result of each range; the exact path measures it.
    fn worst_error(&self) -> Option<WorstError> {
        let measure = |(range, worst): (usize, &Worst)| {
            let answer = (worst.share > 0.0).then(|| self.judge.rule.answer(worst.operands))?;
            let (ulps, bound) = answer.error(worst.results)?;
            (ulps as f32).is_finite().then_some((range as u16, worst.operands, ulps, bound))
        };
        let ranges: Vec<(u16, Operands, f64, f64)> =
            self.tally.worst.par_iter().enumerate().filter_map(measure).collect();
        let &(_, operands, ulps, bound) =
            ranges.iter().rev().max_by(|a, b| (a.2 / a.3).total_cmp(&(b.2 / b.3)))?;
        let point = |&(range, operands, ulps, bound): &(u16, Operands, f64, f64)| {
            let first = self.judge.operands[0].value(operands[0]);
            let bound = (bound as f32).min(f32::MAX);
            first.is_finite().then_some((range, first, ulps as f32, bound))
        };
        let input = self.show(operands, false);
        Some(WorstError { ulps, input, bound, ranges: ranges.iter().filter_map(point).collect() })
    }

    pub fn conclude(self, t: &Test<'_>) -> Result {
        if let Some(worst) = t.parallel(|| self.worst_error()) {
            t.worst_error(worst);
        }
        let code = self.operation.code.replace('@', "");
        if let Some(remark) = self.remark {
            let count = self.tally.unusual;
            t.warn(format!("results of `{code}` that the specification allows and the Khronos suite does not: {count}\n{remark}"));
        }
        let Some(variant) = self.first_variant else { return Ok(()) };
        let (count, least) = (self.tally.wrong, if self.tally.gave_up { "at least " } else { "" });
        let message =
            format!("wrong results of `{code}`: {least}{count}\n{}", self.shown.join("\n"));
        Err(t.blame_variant(variant, Stop::Fail(message)))
    }
}

fn results<'v>(form: usize, times: u64, views: &[View<'v, u8>]) -> Results<'v> {
    Results { form, times, bytes: [0, 1].map(|k| views.get(k).map_or(&[][..], View::values)) }
}

/// The forms' results at `places`. Equal bits need no second judging.
fn find_distinct<'v>(
    types: &[Type],
    forms: &[Results<'v>],
    places: &Range<usize>,
    distinct: &mut Vec<Results<'v>>,
) {
    distinct.clear();
    for form in forms {
        let mut bytes = form.bytes;
        for (bytes, ty) in bytes.iter_mut().zip(types) {
            if forms.len() == 1 && *PF {
                prefetch(bytes.get(
                    (places.start + 2 * BATCH) * ty.bytes()..(places.end + 2 * BATCH) * ty.bytes(),
                ));
            }
            *bytes = &bytes[places.start * ty.bytes()..places.end * ty.bytes()];
        }
        match distinct
            .iter_mut()
            .find(|earlier| earlier.bytes[..types.len()] == bytes[..types.len()])
        {
            Some(earlier) => earlier.times += form.times,
            None => distinct.push(Results { bytes, ..*form }),
        }
    }
}

static PF: std::sync::LazyLock<bool> =
    std::sync::LazyLock::new(|| std::env::var("X_NOPF").is_err());
/// Results come from memory in bursts, between which a processor's own prefetching stops.
fn prefetch(bytes: Option<&[u8]>) {
    #[cfg(target_arch = "x86_64")]
    for line in bytes.unwrap_or_default().chunks(64) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        // SAFETY: a prefetch changes nothing, and every x86-64 processor has it.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(line.as_ptr().cast()) }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = bytes;
}
