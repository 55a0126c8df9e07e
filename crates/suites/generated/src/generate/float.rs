//! Floating-point expressions that never need rounding, so that neither contraction nor the
//! rounding mode can change them. No value is subnormal.
//!
//! A *small* float is a multiple of a quarter, with at most half the digits of its type. Variables
//! hold only those. A *wide* one is a multiple of a sixteenth, such as a sum of two products.

use super::expression::{ROUNDINGS, Want};
use super::{Generator, Spread};
use crate::math::Math;
use crate::operation::{Op, Rounding};
use crate::tree::*;
use crate::types::{FLOAT_ONE, INT, Type, UINT};

const QUARTER: i128 = FLOAT_ONE / 4;

/// In the largest small value.
fn quarters(ty: Type) -> i32 {
    match ty.bits {
        16 => 28,
        32 => 512,
        _ => 1 << 25,
    }
}

fn math<const N: usize>(function: Math, operands: [Expr; N]) -> Expr {
    Expr::apply(Op::Math(function), operands[0].ty, operands)
}

/// A small value of `float`'s scalar type, with as many lanes as `value`.
pub fn from_integer(value: Expr, float: Type) -> Expr {
    let (byte, word) = (Type { bits: 8, ..value.ty }, Type { bits: 32, ..value.ty });
    let count = match float.bits {
        16 => value.convert(byte).with_constant(Op::Rem, i128::from(quarters(float)) + 1),
        32 => value.convert(byte),
        _ => value.convert(word).with_constant(Op::Shr, 7),
    };
    count.convert(float.with_width(byte.width)).with_constant(Op::Mul, QUARTER)
}

/// A multiple of a quarter, brought within the small values of `float`.
pub fn clamped(value: Expr, float: Type) -> Expr {
    let (ty, largest) = (value.ty, QUARTER * i128::from(quarters(float)));
    let [low, high] = [-largest, largest].map(|lane| Expr::constant(ty, lane));
    Expr::apply(Op::Clamp, ty, [value, low, high])
}

pub fn nonzero(value: Expr) -> Expr {
    let ty = value.ty;
    let is_zero = value.clone().compare(Op::Equal, Expr::constant(ty, 0));
    Expr::apply(Op::Choose, ty, [is_zero, Expr::constant(ty, -3 * QUARTER), value])
}

/// The sixteenths in a wide value, as an integer.
fn sixteenths(wide: Expr) -> Expr {
    let whole = Type { bits: wide.ty.bits.max(32), ..wide.ty.signed() };
    Expr::apply(Op::Saturate(Rounding::Zero), whole, [wide.with_constant(Op::Mul, 16 * FLOAT_ONE)])
}

impl Generator {
    /// One of the kernel's floating-point types, as a scalar.
    pub(super) fn some_float(&mut self) -> Option<Type> {
        let floats = self.policy.types.iter().filter(|ty| ty.is_float());
        self.pick_any(&floats.map(|ty| ty.with_width(1)).collect::<Vec<Type>>())
    }

    pub(super) fn float_lane(&mut self, ty: Type) -> i128 {
        let most = self.pick(&[8, quarters(ty)]);
        QUARTER * i128::from(self.rng.i32(-most..=most))
    }

    pub(super) fn small_float(&mut self, want: Want) -> Expr {
        if self.policy.is_later() && self.one_in(2) {
            return self.small_builtin(want);
        }
        let ty = want.ty;
        let round = Op::Round(self.pick(&ROUNDINGS));
        match self.below(4) {
            0 => Expr::apply(self.pick(&[Op::Min, Op::Max]), ty, self.operands::<2>(want)),
            1 => {
                Expr::apply(self.pick(&[Op::Abs, Op::Negate, round]), ty, self.operands::<1>(want))
            }
            2 => {
                let sum = self.pick(&[Op::Add, Op::Sub]);
                clamped(Expr::apply(sum, ty, self.operands::<2>(want)), ty)
            }
            _ => clamped(Expr::apply(round, ty, [self.wide_float(want)]), ty),
        }
    }

    fn small_builtin(&mut self, want: Want) -> Expr {
        let ([x, y], ty) = (self.operands(want), want.ty);
        match self.below(if ty.bits == 64 { 10 } else { 8 }) {
            0 | 1 => math(self.pick(&[Math::Maxmag, Math::Minmag, Math::Step]), [x, y]),
            2 | 3 => {
                math(self.pick(&[Math::Copysign, Math::Fmod, Math::Remainder]), [x, nonzero(y)])
            }
            4 => math(self.pick(&[Math::Round, Math::Sign]), [x]),
            5 => math(Math::Logb, [nonzero(x)]),
            6 => clamped(math(Math::Fdim, [x, y]), ty),
            7 => clamped(math(Math::Round, [self.wide_float(want)]), ty),
            8 => math(Math::Sqrt, [x.clone().with(Op::Mul, x)]),
            _ => x.with(Op::Mul, nonzero(y.clone())).with(Op::Div, nonzero(y)),
        }
    }

    pub(super) fn wide_float(&mut self, want: Want) -> Expr {
        let ([x, y, z], ty) = (self.operands(want), want.ty);
        let sum = self.pick(&[Op::Add, Op::Sub]);
        let negated = |value: Expr| Expr::apply(Op::Negate, ty, [value]);
        match self.below(if self.policy.is_later() { 10 } else { 3 }) {
            0 => Expr::apply(Op::Fma, ty, [x, y, z]),
            1 => x.with(Op::Mul, y).with(sum, z),
            2 => x.with(sum, y).with(Op::Mul, z),
            3 => z.with(sum, x.with(Op::Mul, y)),
            4 => negated(x.with(Op::Mul, y)).with(sum, z),
            5 => x.with(Op::Mul, y).with(sum, z.with(Op::Mul, self.expression(want))),
            6 => Expr::apply(Op::Fma, ty, [negated(x), y, z.with(Op::Mul, self.expression(want))]),
            7 => x.with(sum, y).with(self.pick(&[Op::Add, Op::Sub]), z),
            8 if ty.bits == 64 => {
                x.with_constant(Op::Div, self.pick(&[-2, 4]) * FLOAT_ONE).with(sum, y)
            }
            _ => {
                let count = self.expression(want.of(INT.with_width(ty.width)));
                math(Math::Ldexp, [x, count.with_constant(Op::Rem, 3)]).with(sum, y)
            }
        }
    }

    /// An integer that comes of floats.
    pub(super) fn of_floats(&mut self, want: Want, float: Type) -> Expr {
        let (from, whole) =
            (want.of(float.with_width(want.ty.width)), INT.with_width(want.ty.width));
        let value = match self.below(6) {
            0 => self.expression(from).convert(whole),
            1 => Expr::apply(Op::Math(Math::Ilogb), whole, [nonzero(self.expression(from))]),
            2 => {
                let [x, y] = self.operands(from);
                x.compare(self.pick(&[Op::IsLess, Op::IsGreaterEqual, Op::IsNotEqual]), y)
            }
            3 => Expr::apply(Op::Saturate(self.pick(&ROUNDINGS)), want.ty, [self.wide_float(from)]),
            _ => sixteenths(self.wide_float(from)),
        };
        value.convert(want.ty)
    }

    /// Compound assignments to a wide variable, which nothing else sees, some of them in a loop.
    pub(super) fn accumulate(&mut self) -> Block {
        let width = self.some_type().width;
        let ty = self.some_float().expect("the theme has floats").with_width(width);
        let [start, factor, term] = [(); 3].map(|()| self.value(ty, Spread::Varying));
        let (name, counter) = (self.single("w#", ty), self.single("i#", UINT));
        let (wide, count) = (Place::whole(name).read(ty), Place::whole(counter).read(UINT));
        let sum = self.pick(&[Op::Add, Op::Sub]);
        vec![
            Statement::Declare(name, Whole::Values(vec![start])),
            Place::whole(name).assign(wide.clone().with(Op::Mul, factor)),
            Statement::For {
                counter,
                start: Expr::constant(UINT, 0),
                condition: count.clone().compare(Op::AtMost, self.index(6, Spread::Varying)),
                next: count.with_constant(Op::Add, 1),
                body: vec![Place::whole(name).assign(wide.clone().with(sum, term))],
            },
            self.observe(sixteenths(wide)),
        ]
    }
}
