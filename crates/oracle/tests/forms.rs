//! Holds every vector form of the filters to the stated error. It needs no MPFR, so that
//! `cargo xtask neon` can run it.

#[path = "floats/error.rs"]
mod error;
#[path = "floats/operands.rs"]
mod operands;

use oracle::math::operations;
use oracle::model::{Arithmetic, BATCH, Guess, Model};
use oracle::reference::{Function, narrow, wide};
use oracle::{Type, simd};

#[test]
#[cfg(target_arch = "aarch64")]
fn neon_is_among_the_forms() {
    assert!(simd::available().iter().any(|&(name, _)| name == "NEON"));
}

/// Returns how many values were declined.
fn check_narrow(function: Function, operands: &[(f64, f64)]) -> usize {
    let (x, y): (Vec<f64>, Vec<f64>) = operands.iter().copied().unzip();
    let exact: Vec<_> = operands.iter().map(|&(x, y)| narrow::exact(function, x, y)).collect();
    let mut declined = 0;
    for (form, simd) in simd::available() {
        let mut values = vec![0.0; x.len()];
        narrow::approximate(simd, function, &x, &y, &mut values);
        for ((operands, &value), &exact) in operands.iter().zip(&values).zip(&exact) {
            declined += usize::from(value == narrow::DECLINED);
            assert!(
                value == narrow::DECLINED
                    || error::filter_error(value, exact) <= narrow::FILTER_ERROR,
                "{form} gives {value:e} for {function:?}{operands:?}, which is {exact:?}"
            );
        }
    }
    declined
}

#[test]
fn narrow_filters_hold_on_mixed_operands() {
    for function in operands::functions() {
        let declined = check_narrow(function, &operands::operands(function, 10_000));
        assert!(declined <= 1, "{function:?} declines {declined} values");
    }
}

/// The filters for `double` use only operations that every form rounds alike, so the tests of the
/// portable form against MPFR hold for all.
#[test]
fn wide_filters_give_the_same_bits_in_every_form() {
    for function in operands::functions() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut x, y): (Vec<f64>, Vec<f64>) =
            operands::operands(function, 3_000).into_iter().unzip();
        x.iter_mut().step_by(2).for_each(|x| *x *= 1.0 + rng.f64() * 1e-7);
        x.iter_mut().step_by(5).for_each(|x| *x = f64::from_bits(rng.u64(..)));
        let values = simd::available().into_iter().map(|(_, simd)| {
            let (mut high, mut low, mut scale) = (x.clone(), x.clone(), vec![0; x.len()]);
            let values = wide::Reals { high: &mut high, low: &mut low, scale: &mut scale };
            wide::approximate(simd, function, &x, &y, values);
            let parts = |i: usize| {
                (!high[i].is_nan()).then(|| (high[i].to_bits(), low[i].to_bits(), scale[i]))
            };
            (0..x.len()).map(parts).collect::<Vec<_>>()
        });
        assert!(
            values.collect::<Vec<_>>().windows(2).all(|pair| pair[0] == pair[1]),
            "{function:?}"
        );
    }
}

/// Operands of like size take cheaper loops.
#[test]
fn narrow_filters_hold_on_neighbouring_operands() {
    for function in Function::UNARY {
        let mut operands = operands::operands(function, 5_000);
        operands.sort_by(|a, b| a.0.total_cmp(&b.0));
        let exponent = |(x, _): &(f64, f64)| x.to_bits() >> 52;
        let binades = operands.chunk_by(|a, b| exponent(a) == exponent(b));
        for slice in binades.chain(operands.chunks(67)) {
            assert_eq!(check_narrow(function, slice), 0, "{function:?} declines");
        }
    }
}

/// The filter divides in its own way, where the exact path calls `fmod`.
#[test]
fn remainders_are_guessed_exactly() {
    let mut rng = fastrand::Rng::with_seed(1);
    let edges = [0.0, 5e-324, f64::MIN_POSITIVE, 1.0, 2f64.next_down(), f64::MAX, f64::INFINITY];
    let mut operand = |_| match rng.u8(..4) {
        0 => edges[rng.usize(..edges.len())].to_bits() | rng.u64(..) << 63,
        1 => rng.u64(..) >> rng.u32(..64),
        2 => rng.u64(..) & u64::MAX << rng.u32(..53),
        _ => rng.u64(..),
    };
    let mut guesses: [Guess; 2] = Default::default();
    for model in [operations::fmod(), operations::remquo()] {
        let model = model.of(Type::Double, Arithmetic::default());
        for (form, simd) in simd::available().repeat(100) {
            let columns = [(); 3].map(|()| std::array::from_fn(&mut operand));
            model.guess(simd, &columns, &mut guesses);
            for i in 0..BATCH {
                let operands = columns.each_ref().map(|column| column[i]);
                let guessed = guesses.each_ref().map(|guess| guess.patterns.get(i).bits);
                let objection = model.answer(operands).objection(&model.results, guessed);
                assert!(objection.is_none(), "{form} guesses {guessed:x?} for {operands:x?}");
            }
        }
    }
}
