//! The operators (OpenCL C 6.5).

use super::{Format, inlined, negated_if};
use crate::Type;
use crate::model::{Model, Pattern, stricter};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    Equal,
    NotEqual,
    LogicalAnd,
    LogicalOr,
    LogicalNot,
    Complement,
    Negate,
    Plus,
}

impl Operator {
    /// For a lane of a vector. Signed overflow is undefined, but customarily wraps.
    pub fn model(self, ty: Type) -> Box<dyn Model> {
        let f = Format::of(ty);
        let overflowing = |wrapped: Box<dyn Model>, exact: fn(i128, i128) -> i128| {
            stricter(wrapped, move |[x, y, _]| {
                let exact = || exact(f.value(x), f.value(y));
                f.sign != 0 && f.saturate(exact()) != exact()
            })
        };
        match self {
            Self::Add => overflowing(inlined!(|[x, y, _]| f.wrap(x.wrapping_add(y))), |x, y| x + y),
            Self::Subtract => {
                overflowing(inlined!(|[x, y, _]| f.wrap(x.wrapping_sub(y))), |x, y| x - y)
            }
            Self::Multiply => overflowing(product(f), |x, y| x * y),
            Self::Negate => overflowing(inlined!(|[x, ..]| f.wrap(x.wrapping_neg())), |x, _| -x),
            Self::Divide => inlined!(|[x, y, _]| {
                let quotient = f.magnitude(x) / f.magnitude(y).max(1);
                if_divisible(f, x, y, negated_if(f.sign_fill(x ^ y), quotient))
            }),
            Self::Remainder => inlined!(|[x, y, _]| {
                let remainder = f.magnitude(x) % f.magnitude(y).max(1);
                if_divisible(f, x, y, negated_if(f.sign_fill(x), remainder))
            }),
            Self::And => inlined!(|[x, y, _]| f.wrap(x & y)),
            Self::Or => inlined!(|[x, y, _]| f.wrap(x | y)),
            Self::Xor => inlined!(|[x, y, _]| f.wrap(x ^ y)),
            Self::ShiftLeft => shift_left(f, f.bits),
            Self::ShiftRight => shift_right(f, f.bits),
            Self::Less => inlined!(|[x, y, _]| f.truth(f.rank(x) < f.rank(y))),
            Self::Greater => inlined!(|[x, y, _]| f.truth(f.rank(x) > f.rank(y))),
            Self::LessEqual => inlined!(|[x, y, _]| f.truth(f.rank(x) <= f.rank(y))),
            Self::GreaterEqual => inlined!(|[x, y, _]| f.truth(f.rank(x) >= f.rank(y))),
            Self::Equal => inlined!(|[x, y, _]| f.truth(x == y)),
            Self::NotEqual => inlined!(|[x, y, _]| f.truth(x != y)),
            Self::LogicalAnd => inlined!(|[x, y, _]| f.truth((x != 0) & (y != 0))),
            Self::LogicalOr => inlined!(|[x, y, _]| f.truth(x | y != 0)),
            Self::LogicalNot => inlined!(|[x, ..]| f.truth(x == 0)),
            Self::Complement => inlined!(|[x, ..]| f.wrap(!x)),
            Self::Plus => inlined!(|[x, ..]| f.wrap(x)),
        }
    }
}

/// The model for scalars, where their promotion to `int` shows even in a result of type `ty`.
pub fn promoted(operator: Operator, ty: Type) -> Option<Box<dyn Model>> {
    let f = Format::of(ty);
    match operator {
        Operator::ShiftLeft if f.bits < 32 => Some(shift_left(f, 32)),
        Operator::ShiftRight if f.bits < 32 => Some(shift_right(f, 32)),
        Operator::Multiply if ty == Type::Ushort => {
            Some(stricter(product(f), |[x, y, _]| x * y > i32::MAX as u64))
        }
        _ => None,
    }
}

fn product(f: Format) -> Box<dyn Model> {
    inlined!(|[x, y, _]| f.wrap(x.wrapping_mul(y)))
}

fn shift_left(f: Format, modulus: u64) -> Box<dyn Model> {
    inlined!(|[x, y, _]| f.wrap(x << (y & (modulus - 1))))
}

fn shift_right(f: Format, modulus: u64) -> Box<dyn Model> {
    inlined!(|[x, y, _]| {
        let fill = f.sign_fill(x);
        f.wrap(((f.extend(x) ^ fill) >> (y & (modulus - 1))) ^ fill)
    })
}

#[inline(always)]
fn if_divisible(f: Format, x: u64, y: u64, result: u64) -> Pattern {
    let overflows = (f.sign != 0) & (x == f.sign) & (y == f.mask);
    Pattern::select((y == 0) | overflows, Pattern::UNDEFINED, f.wrap(result))
}
