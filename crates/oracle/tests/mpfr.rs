//! Holds the exact path and the filter against MPFR, which shares no code with either.
#![cfg(unix)]

use oracle::Scalar;
use oracle::math::{EXP, Judge, Tally};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rug::Float;

const JUDGE: Judge = Judge { function: &EXP, ulps: 3.0, flushes: false };

/// Section 7.4, word for word, for a positive result.
fn is_within_three_ulps(input: f32, result: f32) -> bool {
    // Beyond these, the result is further out than any float can tell.
    let exact = Float::with_val(600, input.clamp(-200.0, 200.0)).exp();
    let two_to = |exponent: i32| Float::with_val(600, 1) << exponent;
    let ulp = two_to((exact.get_exp().unwrap() - 24).clamp(-149, 104));
    let result = match result {
        f32::INFINITY if exact >= two_to(128) => return true,
        f32::INFINITY => two_to(128),
        _ => Float::with_val(600, result),
    };
    (result - exact).abs() <= ulp * 3
}

fn judged_wrong(judge: Judge, input: f32, results: &[f32]) -> Vec<usize> {
    let mut tally = Tally::default();
    judge.all(0, &vec![input; results.len()], results, &mut tally);
    tally.wrong
}

fn neighbours(value: f32, reach: i64) -> impl Iterator<Item = f32> {
    (-reach..=reach).map(move |step| f32::with_rank(value.rank().wrapping_add_signed(step)))
}

fn agrees_with_mpfr(input: f32) {
    let results: Vec<f32> =
        neighbours(input.exp(), 8).chain([0.0, -0.0, f32::INFINITY, f32::NAN]).collect();
    let wrong: Vec<usize> =
        (0..results.len()).filter(|&i| !is_within_three_ulps(input, results[i])).collect();
    assert_eq!(judged_wrong(JUDGE, input, &results), wrong, "filter, at {input:e}");
    for (index, result) in results.iter().enumerate() {
        assert_eq!(
            JUDGE.allowed(input).contains(*result),
            !wrong.contains(&index),
            "exp({input:e}) = {result:e}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_input_is_judged_as_mpfr_judges_it(input in prop::num::f32::NORMAL | prop::num::f32::SUBNORMAL, negative: bool) {
        agrees_with_mpfr(if negative { -input } else { input });
    }

    #[test]
    fn inputs_with_finite_results_are_judged_as_mpfr_judges_them(input in -110.0f32..90.0) {
        agrees_with_mpfr(input);
    }
}

#[test]
fn landmarks_and_powers_of_two_are_judged_as_mpfr_judges_them() {
    let powers_of_two = (-150..=128).filter(|k| *k != 0).map(|k| k as f32 * std::f32::consts::LN_2);
    for centre in
        EXP.landmarks.iter().copied().chain(powers_of_two).chain([f32::EPSILON, -f32::EPSILON])
    {
        neighbours(centre, 4).for_each(agrees_with_mpfr);
    }
}

#[test]
fn prescribed_results_get_no_allowance() {
    assert_eq!(judged_wrong(JUDGE, -0.0, &[1.0, 1f32.next_up(), 1f32.next_down()]), [1, 2]);
    assert_eq!(judged_wrong(JUDGE, f32::NEG_INFINITY, &[0.0, -0.0, f32::from_bits(1)]), [1, 2]);
    assert_eq!(judged_wrong(JUDGE, f32::INFINITY, &[f32::INFINITY, f32::MAX]), [1]);
    assert_eq!(judged_wrong(JUDGE, f32::NAN, &[-f32::NAN, f32::INFINITY, 0.0]), [1, 2]);
}

#[test]
fn only_a_flushing_device_may_flush_and_only_subnormals() {
    let flushing = Judge { flushes: true, ..JUDGE };
    assert_eq!(judged_wrong(JUDGE, -90.0, &[0.0, -0.0]), [0, 1]);
    assert_eq!(judged_wrong(flushing, -90.0, &[0.0, -0.0, (-90f32).exp(), f32::from_bits(1)]), [3]);
    assert_eq!(judged_wrong(flushing, -87.3, &[0.0]), [0]);
}

#[test]
fn the_worst_error_is_found_with_its_input() {
    let inputs: Vec<f32> = (1..5000).map(|i| i as f32 / 100.0).collect();
    let mut results: Vec<f32> = inputs.iter().map(|input| input.exp()).collect();
    results[3210] = results[3210].next_up().next_up();
    let mut tally = Tally::default();
    JUDGE.all(0, &inputs, &results, &mut tally);
    assert!(tally.wrong.is_empty() && tally.worst.input == inputs[3210]);
    assert!((1.5..=2.5).contains(&tally.worst.ulps));
}

#[test]
fn equal_results_are_accepted_together_only_if_each_is_allowed() {
    let plateaus: [(&[f32], f32); 6] = [
        (&[1e-20, 0.5, 1e-30], 1.0),
        (&[-1e-9, 0.0, 1e-9], 1f32.next_down()),
        (&[100.0, f32::NAN, 200.0], f32::INFINITY),
        (&[100.0, 88.0, 200.0], f32::INFINITY),
        (&[-200.0, f32::NEG_INFINITY, -300.0], f32::from_bits(1)),
        (&[f32::NAN, 1.0, f32::NAN], f32::NAN),
    ];
    for (inputs, result) in plateaus {
        let mut tally = Tally::default();
        tally.worst.ulps = 3.0;
        JUDGE.all(0, inputs, &[result; 3], &mut tally);
        assert_eq!(tally.wrong, [1], "{inputs:?}");
    }
}
