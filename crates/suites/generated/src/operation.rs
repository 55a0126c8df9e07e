//! Operators and built-ins: what each is called, and what it gives.

use crate::math::Math;
use crate::types::{Class, FLOAT_ONE, Lanes, Type};

/// Why a kernel has no single right answer.
pub type Undefined = &'static str;

pub const INEXACT: Undefined = "an inexact float";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    Even,
    Zero,
    Up,
    Down,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Op {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Less,
    AtMost,
    Greater,
    Equal,
    Unequal,
    Both,
    Either,
    Negate,
    Invert,
    Not,
    /// `?:`
    Choose,
    Convert,
    Saturate(Rounding),
    Round(Rounding),
    Swizzle(Vec<usize>),
    /// A vector literal, of its parts or of one scalar for every lane.
    Gather,
    Shuffle,
    Any,
    All,
    Select,
    Bitselect,
    Min,
    Max,
    Clamp,
    Abs,
    AbsDiff,
    AddSat,
    SubSat,
    Hadd,
    Rhadd,
    MulHi,
    MadSat,
    Mul24,
    Rotate,
    Clz,
    Popcount,
    Upsample,
    Fma,
    Math(Math),
    IsLess,
    IsGreaterEqual,
    IsNotEqual,
}

pub enum Spelling {
    Infix(&'static str),
    Prefix(&'static str),
    Builtin(&'static str),
    Special,
}

impl Op {
    pub fn spelling(&self, result: Type) -> Spelling {
        use Spelling::*;
        match self {
            Op::Add => Infix("+"),
            Op::Sub => Infix("-"),
            Op::Mul => Infix("*"),
            Op::Div => Infix("/"),
            Op::Rem => Infix("%"),
            Op::And => Infix("&"),
            Op::Or => Infix("|"),
            Op::Xor => Infix("^"),
            Op::Shl => Infix("<<"),
            Op::Shr => Infix(">>"),
            Op::Less => Infix("<"),
            Op::AtMost => Infix("<="),
            Op::Greater => Infix(">"),
            Op::Equal => Infix("=="),
            Op::Unequal => Infix("!="),
            Op::Both => Infix("&&"),
            Op::Either => Infix("||"),
            Op::Negate => Prefix("-"),
            Op::Invert => Prefix("~"),
            Op::Not => Prefix("!"),
            Op::Choose | Op::Convert | Op::Saturate(_) | Op::Swizzle(_) | Op::Gather => Special,
            Op::Round(mode) => Builtin(["rint", "trunc", "ceil", "floor"][*mode as usize]),
            Op::Min if result.is_float() => Builtin("fmin"),
            Op::Max if result.is_float() => Builtin("fmax"),
            Op::Abs if result.is_float() => Builtin("fabs"),
            Op::Shuffle => Builtin("shuffle"),
            Op::Any => Builtin("any"),
            Op::All => Builtin("all"),
            Op::Select => Builtin("select"),
            Op::Bitselect => Builtin("bitselect"),
            Op::Min => Builtin("min"),
            Op::Max => Builtin("max"),
            Op::Clamp => Builtin("clamp"),
            Op::Abs => Builtin("abs"),
            Op::AbsDiff => Builtin("abs_diff"),
            Op::AddSat => Builtin("add_sat"),
            Op::SubSat => Builtin("sub_sat"),
            Op::Hadd => Builtin("hadd"),
            Op::Rhadd => Builtin("rhadd"),
            Op::MulHi => Builtin("mul_hi"),
            Op::MadSat => Builtin("mad_sat"),
            Op::Mul24 => Builtin("mul24"),
            Op::Rotate => Builtin("rotate"),
            Op::Clz => Builtin("clz"),
            Op::Popcount => Builtin("popcount"),
            Op::Upsample => Builtin("upsample"),
            Op::Fma => Builtin("fma"),
            Op::Math(function) => Builtin(function.name()),
            Op::IsLess => Builtin("isless"),
            Op::IsGreaterEqual => Builtin("isgreaterequal"),
            Op::IsNotEqual => Builtin("isnotequal"),
        }
    }

    /// The value of type `ty` for `operands`, of which the first has the type `from`.
    pub fn apply(&self, ty: Type, from: Type, operands: &[Lanes]) -> Result<Lanes, Undefined> {
        let first = &operands[0];
        Ok(match self {
            Op::Swizzle(lanes) => lanes.iter().map(|lane| first[*lane]).collect(),
            Op::Gather if operands.len() == 1 => vec![first[0]; ty.width],
            Op::Gather => operands.concat(),
            Op::Shuffle => {
                operands[1].iter().map(|lane| first[*lane as usize % first.len()]).collect()
            }
            Op::Any => vec![first.iter().any(|lane| *lane < 0).into()],
            Op::All => vec![first.iter().all(|lane| *lane < 0).into()],
            _ => {
                let mut result = Vec::with_capacity(ty.width);
                for lane in 0..ty.width {
                    let at = |index: usize| operands.get(index).map_or(0, |value| value[lane]);
                    result.push(self.of_lanes(ty, from, at(0), at(1), at(2))?);
                }
                result
            }
        })
    }

    fn of_lanes(&self, ty: Type, from: Type, x: i128, y: i128, z: i128) -> Result<i128, Undefined> {
        let truth = |holds: bool| i128::from(holds) * if ty.width == 1 { 1 } else { -1 };
        let is_set =
            |lane: i128| if ty.width == 1 { lane != 0 } else { from.signed().wrap(lane) < 0 };
        let shift = || y & if ty.is_promoted() { 31 } else { i128::from(ty.bits) - 1 };
        let bits = || ty.unsigned().wrap(x) as u128;
        Ok(match self {
            Op::Add => fit(ty, x + y)?,
            Op::Sub => fit(ty, x - y)?,
            Op::Negate => fit(ty, -x)?,
            Op::Mul if ty.is_float() => float_product(ty, x, y)?,
            Op::Fma => fit(ty, float_product(ty, x, y)? + z)?,
            Op::Math(function) => fit(ty, function.of(ty, x, y)?)?,
            Op::Mul => fit(ty, x.wrapping_mul(y))?,
            Op::Div | Op::Rem if y == 0 => return Err("division by zero"),
            // Only the quotient of doubles is correctly rounded.
            Op::Div if ty.is_float() && (ty.bits < 64 || x * FLOAT_ONE % y != 0) => {
                return Err(INEXACT);
            }
            Op::Div if ty.is_float() => fit(ty, x * FLOAT_ONE / y)?,
            Op::Div => fit(ty, x / y)?,
            Op::Rem => fit(ty, x / y).map(|_| x % y)?,
            Op::And => x & y,
            Op::Or => x | y,
            Op::Xor => x ^ y,
            Op::Invert => ty.wrap(!x),
            Op::Shl => ty.wrap(x << shift()),
            Op::Shr => x >> shift(),
            Op::IsGreaterEqual => truth(x >= y),
            Op::Less | Op::IsLess => truth(x < y),
            Op::AtMost => truth(x <= y),
            Op::Greater => truth(x > y),
            Op::Equal => truth(x == y),
            Op::Unequal | Op::IsNotEqual => truth(x != y),
            Op::Both => truth(x != 0 && y != 0),
            Op::Either => truth(x != 0 || y != 0),
            Op::Not => truth(x == 0),
            Op::Choose => [z, y][usize::from(is_set(x))],
            Op::Select => [x, y][usize::from(is_set(z))],
            Op::Bitselect => (x & !z) | (y & z),
            Op::Convert if ty.is_float() && from.is_float() => fit(ty, x)?,
            Op::Convert if from.is_float() => Some(x / FLOAT_ONE)
                .filter(|whole| ty.wrap(*whole) == *whole)
                .ok_or("a conversion out of range")?,
            Op::Convert if ty.is_float() => fit(ty, x * FLOAT_ONE)?,
            Op::Convert => ty.wrap(x),
            Op::Saturate(mode) if from.is_float() => ty.saturate(mode.round(x)),
            Op::Saturate(_) => ty.saturate(x),
            Op::Round(mode) => mode.round(x) * FLOAT_ONE,
            Op::Min => x.min(y),
            Op::Max => x.max(y),
            Op::Clamp if y > z => return Err("the bounds of clamp cross"),
            Op::Clamp => x.clamp(y, z),
            Op::Abs => x.abs(),
            Op::AbsDiff => (x - y).abs(),
            Op::AddSat => ty.saturate(x + y),
            Op::SubSat => ty.saturate(x - y),
            Op::Hadd => (x + y) >> 1,
            Op::Rhadd => (x + y + 1) >> 1,
            Op::MulHi => ty.wrap(x.wrapping_mul(y) >> ty.bits),
            Op::MadSat => ty.saturate(x.saturating_mul(y).saturating_add(z)),
            Op::Mul24 if [x, y].map(|lane| Type { bits: 24, ..ty }.wrap(lane)) != [x, y] => {
                return Err("an operand of mul24 has more than 24 bits");
            }
            Op::Mul24 => fit(ty, x * y)?,
            Op::Rotate => {
                let by = y.rem_euclid(ty.bits.into()) as u32;
                ty.wrap((bits() << by | bits() >> (ty.bits - by)) as i128)
            }
            Op::Clz => (bits().leading_zeros() + ty.bits - 128).into(),
            Op::Popcount => bits().count_ones().into(),
            Op::Upsample => x << from.bits | y,
            Op::Swizzle(_) | Op::Gather | Op::Shuffle | Op::Any | Op::All => {
                unreachable!("these work across lanes")
            }
        })
    }
}

/// Only unsigned arithmetic may wrap, and no float may need rounding.
pub fn fit(ty: Type, lane: i128) -> Result<i128, Undefined> {
    match ty.class {
        Class::Unsigned => Ok(ty.wrap(lane)),
        Class::Signed if ty.wrap(lane) == lane => Ok(lane),
        Class::Signed => Err("signed overflow"),
        Class::Float if ty.holds_exactly(lane) => Ok(lane),
        Class::Float => Err(INEXACT),
    }
}

fn float_product(ty: Type, x: i128, y: i128) -> Result<i128, Undefined> {
    if x * y % FLOAT_ONE != 0 {
        return Err(INEXACT);
    }
    fit(ty, x * y / FLOAT_ONE)
}

impl Rounding {
    fn round(self, lane: i128) -> i128 {
        let value = lane as f64 / FLOAT_ONE as f64;
        (match self {
            Rounding::Even => value.round_ties_even(),
            Rounding::Zero => value.trunc(),
            Rounding::Up => value.ceil(),
            Rounding::Down => value.floor(),
        }) as i128
    }
}
