//! Holds the exact path of conversions to MPFR, and their filter to the exact path.

#![cfg(all(unix, not(without_mpfr)))]

use oracle::Rounding::{self, *};
use oracle::Type::{self, *};
use oracle::convert::Conversion;
use oracle::model::{Arithmetic, BATCH, Guess, Model, Pattern, Profile, Span};
use oracle::simd;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use rug::float::Round;

const ROUNDINGS: [Rounding; 4] = [NearestEven, TowardZero, Up, Down];

fn conversions(source: Type, profile: &Profile) -> Vec<Conversion> {
    let mut all = Vec::new();
    for destination in Type::all() {
        for saturates in [false, true].into_iter().filter(|sat| !(*sat && destination.is_float())) {
            let new = |mode| Conversion::new(source, destination, Some(mode), saturates, profile);
            all.extend(ROUNDINGS.map(new));
        }
    }
    all
}

/// Powers of two, and random values cut short at every bit, with their neighbours and both signs.
fn inputs(ty: Type) -> Vec<u64> {
    let mut rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let mut centres = vec![0];
    if ty.is_float() {
        centres.extend([ty.infinity(), ty.quiet_nan(), ty.least_normal()]);
        for exponent in (-152..-124).chain(-27..66).chain(126..130) {
            let power = ty.nearest(2f64.powi(exponent));
            centres.extend([power, power + ty.least_normal() / 2]);
            for kept in [11, 24, exponent + 1, exponent + 25, exponent + 150] {
                let Some(bit) = (ty.precision() - 1).checked_sub(kept as u32) else { continue };
                let fraction = rng.next_u64() % ty.least_normal();
                centres
                    .extend([power | (fraction >> bit | 1) << bit, power.wrapping_sub(1 << bit)]);
            }
        }
    } else {
        for length in 1..=ty.bits() {
            let value = (rng.next_u64() | 1 << 63) >> (64 - length);
            centres.push(1 << (length - 1));
            for bit in [1, 11, 12, 24, 25, 53, 54].map(|kept| length.saturating_sub(kept)) {
                centres.extend([value, u64::MAX >> (64 - length)].map(|x| (x >> bit | 1) << bit));
            }
        }
    }
    let negated = |x: u64| if ty.is_float() { x ^ ty.sign_bit() } else { x.wrapping_neg() };
    let near = centres.iter().flat_map(|x| [-1, 0, 1].map(|step| x.wrapping_add_signed(step)));
    let all = near.chain((0..256).map(|_| rng.next_u64())).flat_map(|x| [x, negated(x)]);
    let mut all: Vec<u64> = all.map(|x| x & ty.mask()).collect();
    all.sort();
    all.dedup();
    all
}

fn exactly(ty: Type, bits: u64) -> rug::Float {
    let unused = 64 - ty.bits();
    match ty {
        _ if ty.is_float() => rug::Float::with_val(256, ty.value(bits)),
        _ if ty.is_signed_integer() => rug::Float::with_val(256, (bits << unused) as i64 >> unused),
        _ => rug::Float::with_val(256, bits),
    }
}

/// What the conversion gives, or `None` if that is anything.
fn by_mpfr(conversion: Conversion, bits: u64) -> Option<rug::Float> {
    let Conversion { source, destination: ty, rounding, saturates, .. } = conversion;
    let round = [Round::Nearest, Round::Zero, Round::Up, Round::Down][rounding as usize];
    let mut value = exactly(source, bits);
    if ty.is_float() {
        let order = value.set_prec_round(ty.precision(), round);
        let (least_normal, end) =
            (2 - ty.greatest_exponent() as i32, ty.greatest_exponent() as i32 + 1);
        let order = value.clamp_exp(order, round, least_normal + 1 - ty.precision() as i32, end);
        value.subnormalize_round(least_normal, order.unwrap(), round);
        return Some(value);
    }
    let value = match rounding {
        NearestEven => value.round_even(),
        TowardZero => value.trunc(),
        Up => value.ceil(),
        Down => value.floor(),
    };
    let least = if ty.is_signed_integer() { ty.sign_bit() } else { 0 };
    let (least, greatest) = (exactly(ty, least), exactly(ty, least ^ ty.mask()));
    match saturates {
        true if value.is_nan() => Some(exactly(ty, 0)),
        true => Some(value.clamp(&least, &greatest)),
        false if source.is_float() => (least <= value && value <= greatest).then_some(value),
        false => {
            let modulus = greatest - &least + 1u32;
            Some((value - &least + (modulus.clone() << 64u32)) % modulus + least)
        }
    }
}

#[test]
fn the_exact_path_agrees_with_mpfr() {
    for source in Type::all() {
        let inputs = inputs(source);
        for conversion in conversions(source, &Profile::default()) {
            let ty = conversion.destination;
            for &x in &inputs {
                let answer = conversion.answer([x, 0, 0]);
                let agrees = match (&answer.outcomes[..], by_mpfr(conversion, x)) {
                    ([], None) => true,
                    ([[Span::Nan, _]], Some(right)) => right.is_nan(),
                    (&[[Span::Between(bits, last), _]], Some(right)) => {
                        let found = exactly(ty, bits);
                        let has_sign = found.is_sign_negative() == right.is_sign_negative();
                        bits == last && found == right && (has_sign || !ty.is_float())
                    }
                    _ => false,
                };
                assert!(agrees, "{conversion:?} of {x:#x}: {answer:x?}");
            }
        }
    }
}

fn flushing() -> Profile {
    let flushes = Arithmetic { flushes: true, ..Arithmetic::default() };
    Profile { half: flushes, float: flushes, ..Profile::default() }
}

fn check_guess(conversion: Conversion, x: u64, patterns: [Pattern; 2]) {
    let (ty, answer) = (conversion.destination, conversion.answer([x, 0, 0]));
    let is_undefined = patterns[0] == Pattern::UNDEFINED;
    assert_eq!(is_undefined, answer.is_undefined(), "{conversion:?} of {x:#x}");
    let accepts = |bits: u64| patterns.iter().any(|pattern| pattern.accepts(bits));
    for Pattern { bits, care } in patterns.into_iter().filter(|own| *own != Pattern::DOUBT) {
        for result in [bits, bits | !care & ty.mask()] {
            let objection = answer.objection(&[ty], [result, 0]);
            let is_usual = answer.customary.is_none_or(|span| span.contains(ty, result));
            assert!(
                objection.is_none() && is_usual,
                "{conversion:?} of {x:#x} accepts {result:#x}"
            );
        }
    }
    if let Some(Span::Between(least, greatest)) = answer.customary {
        assert!(accepts(least) || accepts(greatest), "{conversion:?} of {x:#x} doubts all");
        return;
    }
    for [span, _] in answer.outcomes {
        let is_accepted = match span {
            Span::Between(least, greatest) => accepts(least) && accepts(greatest),
            _ => accepts(if ty == conversion.source { x } else { ty.quiet_nan() }),
        };
        assert!(is_accepted, "{conversion:?} of {x:#x} doubts {span:x?}");
    }
}

#[test]
fn the_filter_accepts_just_what_the_exact_path_does() {
    let mut guesses: Box<[Guess; 2]> = Box::default();
    for source in Type::all() {
        let inputs = inputs(source);
        let profiles = [Profile::default(), flushing()];
        for conversion in profiles.iter().flat_map(|profile| conversions(source, profile)) {
            for (_, form) in simd::available() {
                for batch in inputs.chunks(BATCH) {
                    let mut operands = [[0; BATCH]; 3];
                    operands[0][..batch.len()].copy_from_slice(batch);
                    conversion.guess(form, &operands, &mut guesses);
                    let Guess { patterns, others, has_others, .. } = &guesses[0];
                    for (i, x) in batch.iter().enumerate() {
                        let other = if *has_others { others.get(i) } else { Pattern::DOUBT };
                        check_guess(conversion, *x, [patterns.get(i), other]);
                    }
                }
            }
        }
    }
}

fn allows(conversion: Conversion, x: u64, result: u64) -> bool {
    conversion.model().answer([x, 0, 0]).objection(&[conversion.destination], [result, 0]).is_none()
}

fn plain(source: Type, destination: Type, profile: &Profile) -> Conversion {
    Conversion::new(source, destination, None, false, profile)
}

#[test]
fn ulong_to_float_rounds_once() {
    let (conversion, x) = (plain(Ulong, Float, &Profile::default()), (1 << 63) + (1 << 39) + 1);
    assert_eq!((x as f64 as f32).to_bits(), 0x5f00_0000);
    assert!(allows(conversion, x, 0x5f00_0001) && !allows(conversion, x, 0x5f00_0000));
}

#[test]
fn out_of_range_is_only_remarked_on() {
    let answer = |from, to, x| plain(from, to, &Profile::default()).model().answer([x, 0, 0]);
    for (source, destination, x, customary) in [
        (Int, Char, 0x180, Some(0x80)),
        (Float, Uchar, Float.nearest(255.5), Some(255)),
        (Float, Uint, Float.nearest(-0.5), Some(0)),
        (Float, Uchar, Float.nearest(256.0), None),
        (Float, Int, Float.quiet_nan(), None),
    ] {
        let answer = answer(source, destination, x);
        assert!(answer.is_undefined() && answer.customary == customary.map(Span::bits));
    }
    assert_eq!(answer(Int, Uchar, 0x180).outcomes[0][0], Span::bits(0x80));
    assert_eq!(answer(Float, Uchar, Float.nearest(255.0)).outcomes[0][0], Span::bits(255));
}

#[test]
fn the_profile_decides_flushing_and_the_default_rounding() {
    let (full, tiny) = (Profile::default(), Double.nearest(1e-40));
    assert!(allows(plain(Double, Float, &flushing()), tiny, Float.sign_bit()));
    assert!(!allows(plain(Double, Float, &full), tiny, 0));
    assert!(!allows(plain(Double, Float, &flushing()), 0, Float.sign_bit()));

    let float = Arithmetic { truncates: true, ..Arithmetic::default() };
    let embedded = Profile { is_embedded: true, float, ..full };
    assert_eq!(plain(Int, Float, &embedded).rounding, TowardZero);
    for (profile, is_embedded) in [(flushing(), false), (embedded, true)] {
        let stored = |from, to| Conversion::of_stored_halves(from, to, None, &profile);
        assert_eq!(allows(stored(Half, Float), 1, 0), is_embedded);
        assert_eq!(allows(stored(Float, Half), Float.nearest(1e-6), 0), is_embedded);
        assert_eq!(stored(Float, Half).rounding == TowardZero, is_embedded);
    }
}

#[test]
fn a_flushed_result_is_remarked_on_unless_it_keeps_its_sign() {
    let customary = |conversion: Conversion, x| conversion.answer([x, 0, 0]).customary;
    let narrowing = plain(Double, Float, &flushing());
    let (subnormal, nearly_normal) =
        (Float.value(5), Float.value(Float.least_normal()).next_down());
    let minus_zero = Float.sign_bit();
    for (x, expected) in [
        (subnormal, Some(Span::Between(0, 5))),
        (-subnormal, Some(Span::Between(minus_zero | 5, minus_zero))),
        (nearly_normal, Some(Span::Between(0, Float.least_normal()))),
        (1.0, None),
    ] {
        assert_eq!(customary(narrowing, x.to_bits()), expected, "{x:e}");
    }
    let nearly_normal = Float.nearest(Half.value(Half.least_normal())) - 1;
    let least_normal = Some(Span::bits(Half.least_normal()));
    assert_eq!(customary(plain(Float, Half, &flushing()), nearly_normal), least_normal);
    let embedded = Profile { is_embedded: true, ..Profile::default() };
    let stored = |from, to| Conversion::of_stored_halves(from, to, None, &embedded);
    assert_eq!(customary(stored(Half, Float), 1), Some(Span::bits(Float.nearest(Half.value(1)))));
    assert_eq!(customary(stored(Float, Half), Float.nearest(1e-6)), None);
}
