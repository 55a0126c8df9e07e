//! Runs each width of a function, and judges every lane of its results.

use harness::cl::{NdRange, POISON, View};
use harness::oracle::geometric::{Overload, Vector};
use harness::oracle::model::{Profile, Span};
use harness::oracle::{Allowed, Scalar};
use harness::{Result, Test, WorstError};
use rayon::prelude::*;

use super::SPECIAL_VECTORS;
use super::vectors::{self, Pair};
use crate::sweep::KHRONOS_DEMANDS;

/// Vectors in one launch. A quick run has one block.
const BLOCK: u64 = vectors::SPECIAL + (1 << 16);

/// What the oracle says of one lane of one result.
#[derive(Clone)]
struct Verdict<T> {
    allowed: Option<Allowed<T>>,
    /// What the Khronos suite wants, if the result is allowed but is not that.
    missed_custom: Option<Span>,
    /// In ulps, with the bound.
    error: Option<(f64, f64)>,
}

struct Judge<'a> {
    t: &'a Test<'a>,
    name: &'a str,
    overload: Overload,
    profile: Profile,
}

pub fn run<T: Scalar>(
    t: &Test<'_>,
    name: &str,
    overloads: impl Iterator<Item = Overload>,
) -> Result {
    let profile = t.profile()?;
    let mut worst: Option<WorstError> = None;
    for overload in overloads.filter(|overload| t.takes_in("width", overload.width)) {
        let judge = Judge { t, name, overload, profile };
        t.variant(format!("w{}", overload.width), || judge.loaded::<T>(&mut worst))?;
        t.variant(format!("w{}constants", overload.width), || judge.constants::<T>(&mut worst))?;
    }
    if let Some(worst) = worst {
        t.worst_error(worst);
    }
    t.covered(t.inputs().end - t.inputs().start);
    Ok(())
}

impl Judge<'_> {
    fn loaded<T: Scalar>(&self, worst: &mut Option<WorstError>) -> Result {
        let Judge { t, overload, .. } = *self;
        let (kernel, seed) = (t.kernel(&format!("w{}", overload.width))?, t.rng(0).u64(..));
        for first in t.inputs().step_by(BLOCK as usize) {
            let indices = (first..t.inputs().end.min(first + BLOCK)).into_par_iter();
            let pairs: Vec<Pair> =
                t.parallel(|| indices.map(|index| vectors::pair(overload, seed, index)).collect());
            let operand = |k: usize| {
                let components = pairs.iter().flat_map(|pair| &pair[k][..overload.width]);
                t.input(&components.map(|bits| T::with_bits(*bits)).collect::<Vec<T>>())
            };
            let (p, q) = (operand(0)?, operand(1)?);
            let output = t.output::<T>(pairs.len() * overload.result_width())?;
            for buffer in [&output, &p, &q] {
                buffer.note_per_item(buffer.len / pairs.len());
            }
            t.launch(&kernel, &NdRange::of(&[pairs.len()]), &[&output, &p, &q])?;
            self.check(&pairs, t.read(&output)?.view(), worst)?;
        }
        Ok(())
    }

    fn constants<T: Scalar>(&self, worst: &mut Option<WorstError>) -> Result {
        let Judge { t, overload, .. } = *self;
        let kernel = t.kernel(&format!("w{}constants", overload.width))?;
        let pairs = t.parallel(|| vectors::constants(overload));
        let output = t.output::<T>(pairs.len() * overload.result_width())?;
        t.launch(&kernel, &NdRange::of(&[1]), &[&output])?;
        self.check(&pairs, t.read(&output)?.view(), worst)
    }

    fn check<T: Scalar>(
        &self,
        pairs: &[Pair],
        found: View<'_, T>,
        worst: &mut Option<WorstError>,
    ) -> Result {
        let Judge { t, name, overload, profile } = *self;
        let (lanes, values) = (overload.result_width(), found.values());
        let verdicts = t.parallel(|| verdicts(overload, &profile, pairs, values));
        let label = |index: usize| {
            let call = t.parallel(|| show_call(name, overload, pairs[index / lanes]));
            if lanes == 1 { call } else { format!("lane {} of {call}", index % lanes) }
        };

        let errors = verdicts.iter().enumerate().filter_map(|(index, v)| Some((index, v.error?)));
        let share = |(ulps, bound): (f64, f64)| ulps / bound;
        let known = worst.as_ref().map(|worst| (worst.ulps, worst.bound));
        let greatest = t.parallel(|| {
            let greatest = errors.max_by(|a, b| share(a.1).total_cmp(&share(b.1)));
            greatest.filter(|(_, error)| known.is_none_or(|known| share(*error) > share(known)))
        });
        if let Some((index, (ulps, bound))) = greatest {
            *worst = Some(WorstError { ulps, bound, input: label(index), ranges: Vec::new() });
        }

        let mut unusual =
            verdicts.iter().enumerate().filter_map(|(i, v)| Some((i, v.missed_custom?)));
        if let Some((index, span)) = unusual.next() {
            let (count, wanted, found) =
                (1 + unusual.count(), span.typed::<T>(), values[index].show());
            let first = format!("for {}: expected {wanted}, found {found}", label(index));
            t.broke(
                &KHRONOS_DEMANDS,
                format!(
                    "{count} results of {name} are allowed, but not by the Khronos suite\n{first}"
                ),
            );
        }
        let expect = |special: bool| {
            let allowed = |index: usize| {
                let is_chosen = is_special(overload, pairs[index / lanes]) == special;
                verdicts[index].allowed.as_ref().filter(|_| is_chosen).cloned()
            };
            t.expect_each(name, found.slice(0..values.len()), allowed, label)
        };
        t.go_on(expect(false))?;
        t.under(&SPECIAL_VECTORS, || expect(true))?;
        (0..lanes).try_for_each(|lane| self.check_written(&found, lane))
    }

    /// Even where no value is prescribed, each lane must be written.
    fn check_written<T: Scalar>(&self, found: &View<'_, T>, lane: usize) -> Result {
        let poison = T::with_bits(u64::from_ne_bytes([POISON; 8])).rank();
        let written = Allowed::between(T::with_rank(0), T::with_rank(poison - 1))
            .or(Allowed::between(T::with_rank(poison + 1), T::with_rank(T::ALL_BITS)));
        let mut places = (lane..found.values().len()).step_by(self.overload.result_width());
        let place = places.find(|place| written.contains(found.values()[*place])).unwrap_or(lane);
        self.t.expect(
            format!("lane {lane} of {}, which no input caused to be written", self.name),
            found.slice(place..place + 1),
            written,
        )
    }
}

fn verdicts<T: Scalar>(
    overload: Overload,
    profile: &Profile,
    pairs: &[Pair],
    found: &[T],
) -> Vec<Verdict<T>> {
    let (ty, lanes) = (overload.ty, overload.result_width());
    let mut verdicts =
        vec![Verdict { allowed: None, missed_custom: None, error: None }; found.len()];
    let results = verdicts.par_chunks_mut(lanes).zip(found.par_chunks(lanes));
    results.zip(pairs).for_each(|((verdicts, found), &[p, q])| {
        for ((verdict, found), answer) in
            verdicts.iter_mut().zip(found).zip(&overload.answers(profile, p, q))
        {
            let allowed =
                answer.outcomes.iter().map(|[span, _]| span.typed::<T>()).reduce(Allowed::or);
            let is_right = allowed.as_ref().is_none_or(|allowed| allowed.contains(*found));
            // An allowed result beyond the bound was flushed, or is one of the exceptions.
            let is_error = |&(ulps, bound): &(f64, f64)| {
                (ulps as f32).is_finite() && (!is_right || ulps <= bound)
            };
            *verdict = Verdict {
                allowed,
                missed_custom: answer
                    .customary
                    .filter(|span| is_right && !span.contains(ty, found.bits())),
                error: answer.error([found.bits(), 0]).filter(is_error),
            };
        }
    });
    verdicts
}

fn is_special(overload: Overload, pair: Pair) -> bool {
    pair[..1 + usize::from(overload.function.is_binary())].iter().any(|vector| {
        let mut values = vector[..overload.width].iter().map(|bits| overload.ty.value(*bits));
        values.clone().all(|value| value == 0.0) || values.any(|value| !value.is_finite())
    })
}

fn show_call(name: &str, overload: Overload, pair: Pair) -> String {
    let show = |vector: &Vector| {
        let components = vector[..overload.width].iter().map(|bits| overload.ty.show(*bits));
        format!("[{}]", components.collect::<Vec<String>>().join(", "))
    };
    let operands = pair[..1 + usize::from(overload.function.is_binary())].iter().map(show);
    format!("{name}({})", operands.collect::<Vec<String>>().join(", "))
}
