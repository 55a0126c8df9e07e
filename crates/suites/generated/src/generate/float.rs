//! Float expressions that never need rounding, so that contraction cannot change them.
//!
//! A *small* float is a multiple of a quarter, no larger than 128. Variables hold only those. A
//! *wide* one is a sum of their products, which has at most 20 bits.

use super::Generator;
use super::expression::{ROUNDINGS, Want};
use crate::operation::Op;
use crate::tree::Expr;
use crate::types::{FLOAT, FLOAT_ONE, Type};

const QUARTER: i128 = FLOAT_ONE / 4;
const LARGEST: i128 = 128 * FLOAT_ONE;

pub fn from_integer(value: Expr) -> Expr {
    let (byte, float) = (Type { bits: 8, ..value.ty }, FLOAT.with_width(value.ty.width));
    value.convert(byte).convert(float).with_constant(Op::Mul, QUARTER)
}

impl Generator {
    pub(super) fn float_lane(&mut self) -> i128 {
        let most = self.pick(&[8, 512]);
        QUARTER * i128::from(self.rng.i32(-most..=most))
    }

    pub(super) fn small_float(&mut self, want: Want) -> Expr {
        let ty = want.ty;
        let round = Op::Round(self.pick(&ROUNDINGS));
        match self.below(4) {
            0 => Expr::apply(self.pick(&[Op::Min, Op::Max]), ty, self.operands::<2>(want)),
            1 => {
                Expr::apply(self.pick(&[Op::Abs, Op::Negate, round]), ty, self.operands::<1>(want))
            }
            kind => {
                let value = match kind {
                    2 => Expr::apply(self.pick(&[Op::Add, Op::Sub]), ty, self.operands::<2>(want)),
                    _ => Expr::apply(round, ty, [self.wide_float(want)]),
                };
                let [low, high] = [-LARGEST, LARGEST].map(|lane| Expr::constant(ty, lane));
                Expr::apply(Op::Clamp, ty, [value, low, high])
            }
        }
    }

    pub(super) fn wide_float(&mut self, want: Want) -> Expr {
        let [x, y, z] = self.operands(want);
        let sum = self.pick(&[Op::Add, Op::Sub]);
        match self.below(3) {
            0 => Expr::apply(Op::Fma, want.ty, [x, y, z]),
            1 => x.with(Op::Mul, y).with(sum, z),
            _ => x.with(sum, y).with(Op::Mul, z),
        }
    }
}
