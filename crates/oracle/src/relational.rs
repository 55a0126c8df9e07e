//! The models of tests on floating-point values, and of selections (OpenCL C 6.15.6).

use crate::Type;
use crate::integer::{Format, inlined};
use crate::model::{Answer, Column, Guess, Model, Operands, Pattern, Profile, Span};
use crate::simd::Simd;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Equal,
    NotEqual,
    Greater,
    GreaterEqual,
    Less,
    LessEqual,
    LessGreater,
    Ordered,
    Unordered,
    BothNonzero,
    EitherNonzero,
    Zero,
    Finite,
    Infinite,
    Nan,
    Normal,
    SignBit,
}

impl Relation {
    /// The result is a lane of a vector of signed integers of the operands' size.
    pub fn model(self, ty: Type, profile: &Profile) -> Box<dyn Model> {
        let (f, sign, infinity) = (Format::of(ty.signed()), ty.sign_bit(), ty.infinity());
        let magnitudes = |least: u64, greatest: u64| {
            inlined!(|[x, ..]| f.truth((x & !sign).wrapping_sub(least) <= greatest - least))
        };
        let model = match self {
            Self::Equal => comparison(ty, [false, true, false, false]),
            Self::NotEqual => comparison(ty, [true, false, true, true]),
            Self::Greater => comparison(ty, [false, false, true, false]),
            Self::GreaterEqual => comparison(ty, [false, true, true, false]),
            Self::Less => comparison(ty, [true, false, false, false]),
            Self::LessEqual => comparison(ty, [true, true, false, false]),
            Self::LessGreater => comparison(ty, [true, false, true, false]),
            Self::Ordered => comparison(ty, [true, true, true, false]),
            Self::Unordered => comparison(ty, [false, false, false, true]),
            Self::BothNonzero => inlined!(|[x, y, _]| f.truth((x & !sign != 0) & (y & !sign != 0))),
            Self::EitherNonzero => inlined!(|[x, y, _]| f.truth((x | y) & !sign != 0)),
            Self::Zero => magnitudes(0, 0),
            Self::Finite => magnitudes(0, infinity - 1),
            Self::Infinite => magnitudes(infinity, infinity),
            Self::Nan => magnitudes(infinity + 1, sign - 1),
            Self::Normal => magnitudes(ty.least_normal(), infinity - 1),
            Self::SignBit => inlined!(|[x, ..]| f.truth(x & sign != 0)),
        };
        Box::new(OfFloats { model, flushed: profile.of(ty).flushes.then_some(ty), copied: None })
    }
}

/// The argument says whether it holds of operands that are less, equal, greater and unordered.
fn comparison(ty: Type, [less, equal, greater, unordered]: [bool; 4]) -> Box<dyn Model> {
    let (f, sign, infinity) = (Format::of(ty.signed()), ty.sign_bit(), ty.infinity() as i64);
    inlined!(|[x, y, _]| {
        let (a, b) = ((x & !sign) as i64, (y & !sign) as i64);
        let is_unordered = (a > infinity) | (b > infinity);
        let (a, b) = (if x & sign == 0 { a } else { -a }, if y & sign == 0 { b } else { -b });
        let holds = (less & (a < b)) | (equal & (a == b)) | (greater & (a > b));
        f.truth((is_unordered & unordered) | (!is_unordered & holds))
    })
}

/// Gives `y` where `z` has any of the bits `deciding`, or else `x`.
pub fn select(ty: Type, deciding: u64, profile: &Profile) -> Box<dyn Model> {
    let care = ty.mask();
    let model = inlined!(|[x, y, z]| Pattern { bits: if z & deciding == 0 { x } else { y }, care });
    Box::new(OfFloats { model, flushed: profile.of(ty).flushes.then_some(ty), copied: Some(ty) })
}

pub fn bitselect(ty: Type) -> Box<dyn Model> {
    let care = ty.mask();
    inlined!(|[x, y, z]| Pattern { bits: x & !z | y & z, care })
}

/// Adds to an exact model what floating point allows.
struct OfFloats {
    model: Box<dyn Model>,
    /// The type of the first two operands, if they may be flushed.
    flushed: Option<Type>,
    /// The type of the result, if it is a copy of an operand. A NaN may then become another.
    copied: Option<Type>,
}

impl Model for OfFloats {
    fn answer(&self, operands: Operands) -> Answer {
        let flushed = [self.flushed, self.flushed, None];
        let mut answer = Answer::with_flushed_operands(operands, flushed, |o| self.model.answer(o));
        if let (Some(ty), [Span::Between(bits, _), _]) = (self.copied, answer.outcomes[0]) {
            answer.outcomes[0][0] = Span::value(ty, bits);
            // The Khronos suite allows no flushing in a copy.
            answer.customary = (answer.outcomes.len() > 1).then_some(Span::bits(bits));
        }
        answer
    }

    fn guess(&self, simd: Simd, operands: &[Column; 3], guesses: &mut [Guess; 2]) {
        self.model.guess(simd, operands, guesses);
    }
}

#[cfg(test)]
mod tests {
    use super::Relation::*;
    use super::*;
    use crate::model::Arithmetic;

    fn allows(model: &dyn Model, ty: Type, operands: Operands, result: u64) -> bool {
        model.answer(operands).objection(&[ty], [result, 0]).is_none()
    }

    #[test]
    fn relations_agree_with_the_host() {
        for ty in Type::FLOATS {
            let (normal, infinity) = (ty.least_normal(), ty.infinity());
            let edges =
                [0, 1, normal - 1, normal, infinity - 1, infinity, infinity + 1, ty.sign_bit() - 1];
            let values = [edges, edges.map(|bits| bits | ty.sign_bit())].concat();
            for (a, b) in values.iter().flat_map(|a| values.iter().map(move |b| (*a, *b))) {
                let (x, y) = (ty.value(a), ty.value(b));
                let order = x.partial_cmp(&y);
                for (relation, holds) in [
                    (Equal, x == y),
                    (NotEqual, x != y),
                    (Greater, x > y),
                    (GreaterEqual, x >= y),
                    (Less, x < y),
                    (LessEqual, x <= y),
                    (LessGreater, order.is_some_and(|order| order.is_ne())),
                    (Ordered, order.is_some()),
                    (Unordered, order.is_none()),
                    (BothNonzero, x != 0.0 && y != 0.0),
                    (EitherNonzero, x != 0.0 || y != 0.0),
                    (Zero, x == 0.0),
                    (Finite, x.is_finite()),
                    (Infinite, x.is_infinite()),
                    (Nan, x.is_nan()),
                    (Normal, x.is_finite() && x.abs() >= ty.value(normal)),
                    (SignBit, x.is_sign_negative()),
                ] {
                    let answer = relation.model(ty, &Profile::default()).answer([a, b, 0]);
                    let expected = Span::bits(if holds { ty.mask() } else { 0 });
                    assert_eq!(
                        answer.outcomes[..],
                        [[expected, Span::Any]],
                        "{relation:?} {x} {y}"
                    );
                }
            }
        }
    }

    #[test]
    fn only_a_flushing_device_may_find_a_subnormal_equal_to_zero() {
        for flushes in [false, true] {
            let profile = Profile {
                float: Arithmetic { flushes, ..Arithmetic::default() },
                ..Profile::default()
            };
            let model = Equal.model(Type::Float, &profile);
            assert!(allows(&*model, Type::Int, [1, 0, 0], 0));
            assert_eq!(allows(&*model, Type::Int, [1, 0, 0], 0xFFFF_FFFF), flushes);
        }
    }

    #[test]
    fn select_may_change_a_nan_and_bitselect_may_not() {
        let (ty, nan) = (Type::Float, 0x7F80_0001);
        let model = select(ty, ty.sign_bit(), &Profile::default());
        assert!(
            allows(&*model, ty, [nan, 5, 1], ty.quiet_nan())
                && !allows(&*model, ty, [nan, 5, 1], 5)
        );
        assert!(allows(&*bitselect(ty), ty, [nan, 5, 0], nan));
        assert!(!allows(&*bitselect(ty), ty, [nan, 5, 0], ty.quiet_nan()));
    }
}
