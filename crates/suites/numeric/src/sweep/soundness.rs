//! Tests, for every operation of every group, that its filter accepts only what its exact path does.

use std::cell::RefCell;
use std::sync::Arc;

use harness::Depth;
use harness::oracle::Type;
use harness::oracle::model::{
    Answer, Arithmetic, BATCH, Judge, Pattern, Profile, Results, Scratch, Span, Tally, Worst,
};
use harness::oracle::simd;
use rayon::prelude::*;

use super::Operation;
use super::inputs::Inputs;
use super::specials::around;

thread_local! {
    /// A case hides its operation, so each is noted here as its case is made.
    pub static MADE: RefCell<Vec<(String, Arc<Operation>)>> = RefCell::default();
}

/// Of each batch.
const TRIED: usize = 24;

/// Fewer than would make a costly model give up.
const MOST_RESULTS: usize = 250;

/// Values at the ends of what is allowed, just beyond them, and others that a filter may mishandle.
fn candidates(ty: Type, answer: &Answer, result: usize) -> Vec<u64> {
    let mut candidates = vec![0, ty.sign_bit(), ty.mask()];
    if ty.is_float() {
        candidates.extend([ty.infinity(), ty.infinity() | ty.sign_bit()]);
    }
    let spans = answer.outcomes.iter().map(|outcome| outcome[result]).chain(answer.customary);
    for span in spans.take(2) {
        if let Span::Between(least, greatest) = span {
            candidates.extend([least, greatest].into_iter().flat_map(|end| around(ty, end, 1)));
        }
    }
    candidates
}

fn check(name: &str, operation: &Operation, profile: &Profile) {
    let (inputs, model) = (Inputs::new(operation, Depth::Quick, 1), operation.model(profile));
    let (types, mut scratch) = (&operation.results[..], Scratch::new());
    let [sample, _] = inputs.plan.stretches(0..inputs.plan.len());
    let batches = sample.len() / BATCH;
    for (n, batch) in [0, batches / 5].into_iter().chain(batches - 10..batches).enumerate() {
        let forms = simd::available();
        let judge = Judge {
            model: &*model,
            operands: &operation.operands,
            results: types,
            simd: forms[n % forms.len()].1,
        };
        inputs.fill(&sample, batch * BATCH, &mut scratch.operands);
        let columns = scratch.operands;
        for place in (0..BATCH).step_by(BATCH / TRIED).take(if n < 2 { TRIED } else { 3 }) {
            let operands = columns.each_ref().map(|column| column[place]);
            let answer = model.answer(operands);
            let [firsts, seconds] =
                [0, 1].map(|k| types.get(k).map_or(vec![0], |ty| candidates(*ty, &answer, k)));
            let results: Vec<[u64; 2]> = firsts
                .iter()
                .flat_map(|r| seconds.iter().map(|s| [*r, *s]))
                .take(MOST_RESULTS)
                .collect();
            let packed = |k: usize| -> Vec<u64> {
                let bytes = |results: &[u64; 2]| {
                    results[k]
                        .to_le_bytes()
                        .into_iter()
                        .take(types.get(k).map_or(0, |ty| ty.bytes()))
                };
                let mut bytes: Vec<u8> = results.iter().flat_map(bytes).collect();
                bytes.resize(8 * BATCH, 0);
                bytemuck::pod_collect_to_vec(&bytes)
            };
            let packed = [0, 1].map(packed);
            let bytes = [0, 1].map(|k| {
                &bytemuck::cast_slice(&packed[k])
                    [..types.get(k).map_or(0, |ty| results.len() * ty.bytes())]
            });

            let mut tally = Tally::default();
            (0..3).for_each(|k| scratch.operands[k].fill(operands[k]));
            judge.batch(
                &mut scratch,
                0,
                &[Results { form: 0, times: 1, forms: 1, bytes }],
                &mut tally,
            );
            let (wrong, allowed): (Vec<[u64; 2]>, _) =
                results.iter().partition(|results| answer.objection(types, **results).is_some());
            let unusual = allowed
                .iter()
                .filter(|[r, _]| answer.customary.is_some_and(|span| !span.contains(types[0], *r)));
            let expected = (wrong.len() as u64, unusual.count() as u64);
            assert_eq!(
                (tally.wrong, tally.unusual),
                expected,
                "{name} of {operands:x?}, {profile:?}"
            );
        }
    }
}

/// A batch of right results, with one made wrong, must not pass at a glance.
fn check_glance(name: &str, operation: &Operation) -> bool {
    let (model, simd) = (operation.model(&Profile::default()), simd::best());
    let judge =
        Judge { model: &*model, operands: &operation.operands, results: &operation.results, simd };
    let accepts = |first: u32, results: &[u32]| {
        let mut tally = Tally {
            worst: vec![Worst { share: 1.0, ..Worst::default() }; 128],
            ..Tally::default()
        };
        let form =
            Results { form: 0, times: 1, forms: 1, bytes: [bytemuck::cast_slice(results), &[]] };
        judge.accepts_at_a_glance(first, &[form], &mut tally)
    };
    let mut was_accepted = false;
    for first in (0..u32::MAX - 999).step_by(0x0BAD_F00D).chain([0x7F7F_FF00, 0x7FFF_FF00]) {
        let answers: Vec<Answer> =
            (first..).take(BATCH).map(|x| model.answer([x.into(), 0, 0])).collect();
        let middle = |answer: &Answer| match answer.outcomes.first() {
            Some([Span::Between(least, greatest), _]) => Type::Float
                .with_rank(Type::Float.rank(*least).midpoint(Type::Float.rank(*greatest)))
                as u32,
            _ => f32::NAN.to_bits(),
        };
        let mut results: Vec<u32> = answers.iter().map(middle).collect();
        was_accepted |= accepts(first, &results);
        for place in [0, 0x100, BATCH - 1] {
            let right = results[place];
            for wrong in candidates(Type::Float, &answers[place], 0) {
                results[place] = wrong as u32;
                let is_wrong =
                    answers[place].objection(&operation.results[..1], [wrong, 0]).is_some();
                assert!(!(is_wrong && accepts(first, &results)), "{name} at {first:#x} + {place}");
            }
            results[place] = right;
        }
    }
    was_accepted
}

#[test]
fn no_glance_accepts_a_wrong_result() {
    crate::cases();
    let made = MADE.take();
    let of_floats = made
        .par_iter()
        .filter(|(_, op)| op.operands == [Type::Float] && op.results == [Type::Float]);
    assert!(of_floats.filter(|(name, operation)| check_glance(name, operation)).count() >= 35);
}

#[test]
fn quick_depth_judges_enough_inputs_at_each_width() {
    crate::cases();
    let is_short = |(_, operation): &&(String, Arc<Operation>)| {
        let (inputs, model) =
            (Inputs::new(operation, Depth::Quick, 1), operation.model(&Profile::default()));
        let [sample, every] = inputs.plan.stretches(0..inputs.plan.len());
        let (mut scratch, mut guesses, mut judged) = (Scratch::new(), Default::default(), 0);
        let mut places = (0..sample.len()).step_by(BATCH).rev();
        let is_enough = |place| {
            inputs.fill(&sample, place, &mut scratch.operands);
            model.guess(inputs.simd, &scratch.operands, &mut guesses);
            judged +=
                (0..BATCH).filter(|i| guesses[0].patterns.get(*i) != Pattern::UNDEFINED).count();
            judged >= 1 << 16
        };
        every.len() == 0 && !operation.has_no_bound && !places.any(is_enough)
    };
    let made = MADE.take();
    let short: Vec<_> = made.par_iter().filter(is_short).map(|(name, _)| name).collect();
    assert!(short.is_empty(), "{short:?}");
}

#[test]
fn no_filter_accepts_what_its_exact_path_would_not() {
    crate::cases();
    let flushing = Arithmetic { flushes: true, ..Arithmetic::default() };
    let least = Arithmetic { flushes: true, truncates: true, lacks_infinity_and_nan: true };
    let lesser = [
        Profile { half: flushing, float: flushing, ..Profile::default() },
        Profile { is_embedded: true, half: least, float: least, ..Profile::default() },
    ];
    MADE.take().par_iter().for_each(|(name, operation)| {
        check(name, operation, &Profile::default());
        if operation
            .operands
            .iter()
            .chain(&operation.results)
            .any(|ty| matches!(ty, Type::Half | Type::Float))
        {
            lesser.iter().for_each(|profile| check(name, operation, profile));
        }
    });
}

#[test]
fn the_device_can_make_the_inputs_of_every_long_sweep() {
    crate::cases();
    let is_made = |(_, operation): &&(String, Arc<Operation>)| {
        let inputs = Inputs::new(operation, Depth::Full, 1);
        // It panics at an aim that only the host has.
        super::aids::long_stretch(&inputs)
            .map(|is_sample| super::aids::maker_program(&inputs, is_sample))
            .is_some()
    };
    assert!(MADE.take().par_iter().filter(is_made).count() > 300);
}
