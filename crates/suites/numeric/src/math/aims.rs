//! Inputs at which math functions are hard, which random bits seldom reach.

use std::f64::consts::{FRAC_PI_2, LN_2, LOG10_2, PI};

use harness::oracle::Type::{self, Float, Half, Int};
use harness::oracle::reference::Function::{self, *};

use crate::sweep::specials::around;
use crate::sweep::{Operation, mix};

/// Adds an aim that is compiled for each floating-point type, as `TYPE`.
macro_rules! aim {
    ($operation:ident, $ty:ident, |$($word:pat_param),+| $operands:expr) => {
        $operation = harness::oracle::with_constant_float!($ty, TYPE => $operation.aim(
            #[inline(always)]
            move |[$($word,)+ ..]| $operands,
        ))
    };
}

/// Uniform between -1 and 1.
#[inline(always)]
fn unit(word: u64) -> f64 {
    f64::from_bits(2f64.to_bits() | word >> 12) - 3.0
}

/// Any sign and significand, with an exponent from `least` up to `end`.
#[inline(always)]
fn sized(word: u64, least: i64, end: i64) -> f64 {
    let exponent = least + ((((word >> 52) & 0x7FF) * (end - least) as u64) >> 11) as i64;
    f64::from_bits(word & !f64::INFINITY.to_bits() | ((exponent + 1023) as u64) << 52)
}

#[inline(always)]
fn moderate(ty: Type, word: u64) -> f64 {
    let reach = if ty == Half { 5 } else { 12 };
    ty.value(ty.nearest(sized(word, -reach, reach)))
}

/// Some steps from `centre`: as likely one or two as a thousand or two.
#[inline(always)]
fn near(ty: Type, centre: f64, word: u64) -> u64 {
    let kept = ((word & 0xFF) * u64::from(ty.precision())) >> 8;
    ty.nearest(centre).wrapping_add((word >> (63 - kept)).wrapping_sub(1 << kept))
}

/// With only the top few bits of its significand, so that results are often exact or ties.
#[inline(always)]
fn short(ty: Type, value: f64, word: u64) -> u64 {
    ty.nearest(value) & (u64::MAX << (((word & 0xFF) * u64::from(ty.precision())) >> 8))
}

/// The greatest finite value, the least normal one, or the least of all.
#[inline(always)]
fn edge(ty: Type, word: u64) -> f64 {
    let small = if word & 0x100 == 0 { ty.least_normal() } else { 1 };
    ty.value(if word & 0x200 == 0 { ty.infinity() - 1 } else { small })
}

/// Where a function overflows, underflows or is known to have gone wrong.
fn landmarks(function: Function, ty: Type) -> Vec<f64> {
    let greatest = ty.greatest_exponent() as f64;
    let least = 2.0 - greatest - f64::from(ty.precision());
    let exponents = [greatest + 1.0, 1.0 - greatest, least, least - 1.0];
    let by_type =
        |half: f64, float: f64, double: f64| [half, float, double][ty.bytes().ilog2() as usize - 1];
    match function {
        Exp | Expm1 => exponents.map(|exponent| exponent * LN_2).into(),
        Exp2 => exponents.into(),
        Exp10 => exponents.map(|exponent| exponent * LOG10_2).into(),
        Sinh | Cosh => {
            [1.0, 2.0, -1.0, -2.0].map(|more: f64| (greatest * more.signum() + more) * LN_2).into()
        }
        Erfc => vec![by_type(2.835, 9.194, 26.543), by_type(3.83, 10.02, 27.21)],
        Tgamma => vec![
            by_type(9.2246, 35.0401, 171.624376956302),
            709.796875,
            by_type(-11.5, -41.5, -177.5),
        ],
        // The last of each type is very near a multiple of π/2.
        Sin | Cos | Tan => vec![
            FRAC_PI_2,
            PI,
            -3.0 * FRAC_PI_2,
            by_type(355.0, 7.729179e28, 5.319372648326541e255),
        ],
        Cbrt => vec![8.0, -27.0, by_type(-8192.0, -(2f64.powi(125)), -(2f64.powi(1019)))],
        _ => Vec::new(),
    }
}

/// `function` is there if the operation has a bound.
pub fn aimed(operation: Operation, operands: &[Type], function: Option<Function>) -> Operation {
    match *operands {
        [ty] => unary(operation, ty, function),
        [ty, Int] => with_integer(operation, ty),
        [ty, _] => binary(operation, ty, function),
        _ => ternary(operation, operands[0]),
    }
}

fn unary(operation: Operation, ty: Type, function: Option<Function>) -> Operation {
    let landmarks = function.map_or(Vec::new(), |function| landmarks(function, ty));
    let nearest = || landmarks.iter().map(|landmark| ty.nearest(*landmark));
    let halves = (-12..=12).map(|halves| ty.nearest(f64::from(halves) / 2.0));
    let mut operation = operation
        .landmarks(0, nearest())
        .landmarks(0, nearest().flat_map(|centre| around(ty, centre, 16)))
        .landmarks(0, halves.flat_map(|centre| around(ty, centre, 1)));

    let reach = landmarks
        .iter()
        .filter(|landmark| landmark.abs() < 2000.0)
        .fold(4.0, |reach, x| x.abs().max(reach));
    let centres: [f64; 8] =
        std::array::from_fn(|n| *landmarks.get(n).unwrap_or(&[1.0, -1.0][n % 2]));
    let step = if matches!(function, Some(Sin | Cos | Tan)) { FRAC_PI_2 } else { 0.5 };
    aim!(operation, ty, |x| [TYPE.nearest(sized(x, -i64::from(TYPE.precision()), 8)), 0, 0]);
    aim!(operation, ty, |x| [TYPE.nearest(sized(x, -3, 1)), 0, 0]);
    aim!(operation, ty, |x| [TYPE.nearest(unit(x) * 1.1 * reach), 0, 0]);
    aim!(operation, ty, |x| [near(TYPE, centres[(x >> 8) as usize % 8], x), 0, 0]);
    aim!(operation, ty, |x| {
        let multiple = sized(mix(x), 0, if x & 0x100 == 0 { 8 } else { TYPE.precision().into() });
        [near(TYPE, multiple.round_ties_even() * step, x), 0, 0]
    });
    operation
}

fn binary(mut operation: Operation, ty: Type, function: Option<Function>) -> Operation {
    aim!(operation, ty, |x, y| [
        TYPE.nearest(moderate(TYPE, x)),
        TYPE.nearest(moderate(TYPE, y)),
        0
    ]);
    if function == Some(Pow) {
        // Results all over the type's range, from a base near one or not, and integer powers.
        let range = (ty.greatest_exponent() + i64::from(ty.precision())) as f64 * 1.05;
        aim!(operation, ty, |x, y| {
            let base = near(TYPE, 1.0, x);
            [base, TYPE.nearest(unit(y) * range * LN_2 / (TYPE.value(base) - 1.0)), 0]
        });
        aim!(operation, ty, |x, y| {
            let base = TYPE.magnitude(x & TYPE.mask());
            let exponent =
                f64::from((TYPE.value(base).to_bits() >> 32) as i32) / 1048576.0 - 1023.0;
            [base, TYPE.nearest(unit(y) * range / exponent), 0]
        });
        aim!(operation, ty, |x, y| [
            TYPE.nearest(sized(x, -2, 2)),
            TYPE.nearest(sized(y, 0, 10).trunc()),
            0
        ]);
        return operation;
    }
    if function == Some(Hypot) && ty == Half {
        operation =
            operation.landmarks(0, [ty.nearest(-48864.0)]).landmarks(1, [ty.nearest(43648.0)]);
    }
    // Cancellation, and operands of like size anywhere in the range.
    aim!(operation, ty, |x, y| [
        x,
        near(TYPE, TYPE.value(x & TYPE.mask()), y) ^ (y >> 8 & TYPE.sign_bit()),
        0
    ]);
    aim!(operation, ty, |x, y| {
        let ratio = sized(y, -2 - i64::from(TYPE.precision()), 3);
        [x, short(TYPE, TYPE.value(x & TYPE.mask()) * ratio, mix(y)), 0]
    });
    // Products and quotients at the edges of the range.
    aim!(operation, ty, |x, y| {
        let (other, edge) = (moderate(TYPE, y), edge(TYPE, x));
        [
            near(TYPE, if x & 0x400 == 0 { edge / other } else { edge * other }, x),
            TYPE.nearest(other),
            0,
        ]
    });
    // Quotients next to integers and to ties.
    aim!(operation, ty, |x, y| {
        let divisor = short(TYPE, moderate(TYPE, y), x >> 8);
        [near(TYPE, TYPE.value(divisor) * sized(mix(x), 0, 10).trunc() / 2.0, x), divisor, 0]
    });
    operation
}

fn with_integer(operation: Operation, ty: Type) -> Operation {
    let span = 2 * ty.greatest_exponent() + i64::from(ty.precision());
    let exponents = [span, span - 2, ty.greatest_exponent(), ty.greatest_exponent() + 1];
    let mut operation =
        operation.landmarks(1, exponents.into_iter().flat_map(|n| [n as u64, -n as u64]));
    if ty == Float {
        // An exponent so large that adding the operand's own to it overflows.
        operation = operation.landmarks(0, [0x49B3_4A77]).landmarks(1, [2_147_483_207]);
    }
    // Never zero, an edge case that is slow to judge.
    let signed = |word: u64, reach: u64| {
        let magnitude = 1 + (((word >> 32) * reach) >> 32);
        if word & 1 == 0 { magnitude } else { magnitude.wrapping_neg() }
    };
    aim!(operation, ty, |x, y| [x, signed(y, span as u64 + 4), 0]);
    aim!(operation, ty, |x, y| [x, signed(y, 9), 0]);
    aim!(operation, ty, |x, y| [TYPE.nearest(moderate(TYPE, x)), signed(y, 40), 0]);
    aim!(operation, ty, |x, y| [
        near(TYPE, 1.0, x) ^ (x >> 8 & TYPE.sign_bit()),
        ((y as i32) >> (((y >> 32) * 22) >> 32)) as u64,
        0
    ]);
    operation
}

fn ternary(mut operation: Operation, ty: Type) -> Operation {
    if ty == Half {
        // Rounding through a float gets these wrong.
        for (operand, bits) in
            [[0x5BAB, 0x8400], [0x4CFD, 0x3C00], [0x7701, 0x7BFF]].into_iter().enumerate()
        {
            operation = operation.landmarks(operand, bits);
        }
    }
    aim!(operation, ty, |x, y, z| [x, y, z].map(|word| TYPE.nearest(moderate(TYPE, word))));
    // Cancellation.
    aim!(operation, ty, |x, y, z| {
        let (x, y) = (TYPE.value(x & TYPE.mask()), moderate(TYPE, y));
        [TYPE.nearest(x), TYPE.nearest(y), near(TYPE, -x * y, z)]
    });
    // A product that is a tie by itself, or that makes one, beside an addend of another size.
    aim!(operation, ty, |x, y, z| {
        let (x, y) = (short(TYPE, moderate(TYPE, x), z), short(TYPE, moderate(TYPE, y), z >> 8));
        let reach = 2 * i64::from(TYPE.precision());
        [x, y, TYPE.nearest(TYPE.value(x) * TYPE.value(y) * sized(mix(z), -reach - 8, reach))]
    });
    // A product at an edge of the range.
    aim!(operation, ty, |x, y, z| {
        let (other, edge) = (moderate(TYPE, y), edge(TYPE, x));
        [near(TYPE, edge / other, x), TYPE.nearest(other), TYPE.nearest(edge * sized(z, -4, 1))]
    });
    operation
}
