//! Inputs at which math functions are hard, which random bits seldom reach.

use std::f64::consts::{FRAC_PI_2, LN_2, LOG10_2, PI};

use harness::oracle::Type::{self, Float, Half, Int};
use harness::oracle::number::{Double, Number, Word};
use harness::oracle::reference::Function::{self, *};

use crate::sweep::specials::around;
use crate::sweep::{Operation, mix, shared_aim};

/// Adds an aim that is compiled for each floating-point type, as `TYPE`.
macro_rules! aim {
    ($operation:ident, $ty:ident, |$x:ident| $operand:expr) => {
        aim!($operation, $ty, |$x, y| [$operand, y])
    };
    ($operation:ident, $ty:ident, |$x:ident, $y:ident| $operands:expr) => {
        aim!($operation, $ty, |$x, $y, z| {
            let [x, y] = $operands;
            [x, y, z]
        })
    };
    ($operation:ident, $ty:ident, |$x:ident, $y:ident, $z:ident| $operands:expr) => {
        $operation = harness::oracle::with_constant_float!($ty, TYPE => {
            shared_aim!($operation, |[$x, $y, $z]| $operands)
        })
    };
}

/// Hosts and devices differ in the NaNs that their arithmetic gives, so all become one.
#[inline(always)]
fn nearest<F: Double>(ty: Type, value: F) -> F::Word {
    F::Word::select(value.is_nan(), ty.quiet_nan(), value.nearest_in(ty))
}

/// Of the low bits.
#[inline(always)]
fn value<W: Word>(ty: Type, word: W) -> W::Double {
    (word & ty.mask()).value_as(ty)
}

/// By one bit of `word`.
#[inline(always)]
fn either<F: Double>(word: F::Word, bit: u64, if_clear: F, if_set: F) -> F {
    F::select(word.has(bit), if_set, if_clear)
}

/// Uniform between -1 and 1.
#[inline(always)]
fn unit<W: Word>(word: W) -> W::Double {
    W::Double::from_bits(word >> 12 | 2f64.to_bits()) - 3.0
}

/// Any sign and significand, with an exponent from `least` up to `end`.
#[inline(always)]
fn sized<W: Word>(word: W, least: i64, end: i64) -> W::Double {
    let exponent = ((((word >> 52) & 0x7FF) * (end - least) as u64) >> 11) + (least + 1023) as u64;
    W::Double::from_bits(word & !f64::INFINITY.to_bits() | exponent << 52)
}

#[inline(always)]
fn moderate<W: Word>(ty: Type, word: W) -> W::Double {
    let reach = if ty == Half { 5 } else { 12 };
    sized(word, -reach, reach).nearest_in(ty).value_as(ty)
}

/// Some steps from `centre`: as likely one or two as a thousand or two.
#[inline(always)]
fn near<W: Word>(ty: Type, centre: impl Into<W::Double>, word: W) -> W {
    let kept = ((word & 0xFF) * u64::from(ty.precision())) >> 8;
    let steps = (word >> (W::from(63) - kept)).wrapping_sub(W::from(1) << kept);
    nearest::<W::Double>(ty, centre.into()).wrapping_add(steps)
}

/// With only the top few bits of its significand, so that results are often exact or ties.
#[inline(always)]
fn short<W: Word>(ty: Type, value: W::Double, word: W) -> W {
    nearest(ty, value) & (W::from(u64::MAX) << (((word & 0xFF) * u64::from(ty.precision())) >> 8))
}

/// The greatest finite value, the least normal one, or the least of all.
#[inline(always)]
fn edge<W: Word>(ty: Type, word: W) -> W::Double {
    let small = W::select(word.has(0x100), 1, ty.least_normal());
    W::select(word.has(0x200), small, ty.infinity() - 1).value_as(ty)
}

/// Roughly the logarithm of a magnitude, to base two.
#[inline(always)]
fn doublings<W: Word>(ty: Type, magnitude: W) -> W::Double {
    let bits = magnitude.at_most(ty.infinity()).value_as(ty).to_bits();
    W::Double::from_integer(bits >> 32) * (1.0 / 1048576.0) - 1023.0
}

/// An `int` up to `reach` in magnitude. Never zero, an edge case that is slow to judge.
#[inline(always)]
fn signed<W: Word>(word: W, reach: u64) -> W {
    let magnitude = (((word >> 32) * reach) >> 32) + 1;
    W::select(word.has(1), magnitude.wrapping_neg(), magnitude)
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
    let centres: [u64; 8] =
        std::array::from_fn(|n| landmarks.get(n).unwrap_or(&[1.0, -1.0][n % 2]).to_bits());
    let step = if matches!(function, Some(Sin | Cos | Tan)) { FRAC_PI_2 } else { 0.5 };
    aim!(operation, ty, |x| sized(x, -i64::from(TYPE.precision()), 8).nearest_in(TYPE));
    aim!(operation, ty, |x| sized(x, -3, 1).nearest_in(TYPE));
    aim!(operation, ty, |x| (unit(x) * 1.1 * reach).nearest_in(TYPE));
    aim!(operation, ty, |x| near(
        TYPE,
        value(Type::Double, (x >> 8u64 & 7u64).look_up(&centres)),
        x
    ));
    aim!(operation, ty, |x| {
        let (few, many) = (sized(mix(x), 0, 8), sized(mix(x), 0, TYPE.precision().into()));
        near(TYPE, either(x, 0x100, few, many).round_ties_even() * step, x)
    });
    operation
}

fn binary(mut operation: Operation, ty: Type, function: Option<Function>) -> Operation {
    aim!(operation, ty, |x, y| [
        moderate(TYPE, x).nearest_in(TYPE),
        moderate(TYPE, y).nearest_in(TYPE)
    ]);
    if matches!(function, Some(Pow | Hypot)) && ty == Half {
        // Some results are a number even for a NaN.
        let signalling = [ty.infinity() + 1];
        operation = operation.landmarks(0, signalling).landmarks(1, signalling);
    }
    if function == Some(Pow) {
        // Results all over the type's range, from a base near one or not, and integer powers.
        let range = (ty.greatest_exponent() + i64::from(ty.precision())) as f64 * 1.05;
        aim!(operation, ty, |x, y| {
            let base = near(TYPE, 1.0, x);
            [base, nearest(TYPE, unit(y) * range * LN_2 / (value(TYPE, base) - 1.0))]
        });
        aim!(operation, ty, |x, y| {
            let base = x & (TYPE.sign_bit() - 1);
            [base, nearest(TYPE, unit(y) * range / doublings(TYPE, base))]
        });
        aim!(operation, ty, |x, y| [
            sized(x, -2, 2).nearest_in(TYPE),
            sized(y, 0, 10).trunc().nearest_in(TYPE)
        ]);
        return operation;
    }
    if function == Some(Hypot) && ty == Half {
        operation =
            operation.landmarks(0, [ty.nearest(-48864.0)]).landmarks(1, [ty.nearest(43648.0)]);
    }
    // Cancellation, and operands of like size anywhere in the range.
    aim!(operation, ty, |x, y| [x, near(TYPE, value(TYPE, x), y) ^ (y >> 8 & TYPE.sign_bit())]);
    aim!(operation, ty, |x, y| {
        let ratio = sized(y, -2 - i64::from(TYPE.precision()), 3);
        [x, short(TYPE, value(TYPE, x) * ratio, mix(y))]
    });
    // Products and quotients at the edges of the range.
    aim!(operation, ty, |x, y| {
        let (other, edge) = (moderate(TYPE, y), edge(TYPE, x));
        [near(TYPE, either(x, 0x400, edge / other, edge * other), x), other.nearest_in(TYPE)]
    });
    // Quotients next to integers and to ties.
    aim!(operation, ty, |x, y| {
        let divisor = short(TYPE, moderate(TYPE, y), x >> 8);
        [near(TYPE, value(TYPE, divisor) * sized(mix(x), 0, 10).trunc() * 0.5, x), divisor]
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
    aim!(operation, ty, |x, y| [x, signed(y, span as u64 + 4)]);
    aim!(operation, ty, |x, y| [x, signed(y, 9)]);
    aim!(operation, ty, |x, y| [moderate(TYPE, x).nearest_in(TYPE), signed(y, 40)]);
    aim!(operation, ty, |x, y| [
        near(TYPE, 1.0, x) ^ (x >> 8 & TYPE.sign_bit()),
        (y << 32u64).signed_shr((((y >> 32u64) * 22) >> 32u64) + 32)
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
    aim!(operation, ty, |x, y, z| [x, y, z].map(|word| moderate(TYPE, word).nearest_in(TYPE)));
    // Cancellation.
    aim!(operation, ty, |x, y, z| {
        let (x, y) = (value(TYPE, x), moderate(TYPE, y));
        [nearest(TYPE, x), y.nearest_in(TYPE), near(TYPE, -x * y, z)]
    });
    // A product that is a tie by itself, or that makes one, beside an addend of another size.
    aim!(operation, ty, |x, y, z| {
        let (x, y) = (short(TYPE, moderate(TYPE, x), z), short(TYPE, moderate(TYPE, y), z >> 8));
        let reach = 2 * i64::from(TYPE.precision());
        [x, y, nearest(TYPE, value(TYPE, x) * value(TYPE, y) * sized(mix(z), -reach - 8, reach))]
    });
    // A product at an edge of the range.
    aim!(operation, ty, |x, y, z| {
        let (other, edge) = (moderate(TYPE, y), edge(TYPE, x));
        [near(TYPE, edge / other, x), other.nearest_in(TYPE), nearest(TYPE, edge * sized(z, -4, 1))]
    });
    operation
}
