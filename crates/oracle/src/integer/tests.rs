//! Holds each model, and its filter in every vector form, to Rust's own arithmetic.

use super::Builtin::*;
use super::Operator::*;
use super::*;
use crate::model::{BATCH, Span};

/// All triples of some edges, then seeded values of every length.
fn inputs(ty: Type) -> Vec<Operands> {
    let (top, mask) = (ty.sign_bit(), ty.mask());
    let edges = [0, 1, 2, 9, top - 1, top, top + 1, mask - 1, mask, 1 << (ty.bits() / 2)];
    let mut inputs: Vec<_> =
        (0..1000).map(|n| [n % 10, n / 10 % 10, n / 100].map(|k| edges[k])).collect();
    let mut state = 1u64;
    let mut next = || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        state ^ state >> 32
    };
    inputs.resize_with(6 * BATCH, || {
        [(); 3].map(|()| (next() as i64 >> (next() % 64)) as u64 & mask)
    });
    inputs
}

fn check(
    what: &str,
    model: &dyn Model,
    inputs: &[Operands],
    expected: &dyn Fn(Operands) -> Option<u64>,
) {
    let mut guesses: Box<[Guess; 2]> = Box::default();
    for (batch, (_, simd)) in inputs
        .chunks(BATCH)
        .flat_map(|batch| crate::simd::available().into_iter().map(move |simd| (batch, simd)))
    {
        model.guess(simd, &[0, 1, 2].map(|k| std::array::from_fn(|i| batch[i][k])), &mut guesses);
        for (i, operands) in batch.iter().enumerate() {
            let (answer, guess) = (model.answer(*operands), guesses[0].patterns.get(i));
            let span = answer.outcomes.first().map(|spans| spans[0]);
            assert_eq!(span, expected(*operands).map(Span::bits), "{what} {operands:x?}");
            let guessed = (guess != Pattern::UNDEFINED).then_some(Span::bits(guess.bits));
            assert_eq!(guessed, span.or(answer.customary), "{what} {operands:x?}");
        }
    }
}

macro_rules! agrees {
    ($test:ident, $ty:expr, $T:ty, $Wide:ty) => {
        #[test]
        fn $test() {
            const BITS: u32 = <$T>::BITS;
            fn truth(holds: bool) -> Option<$T> {
                Some(if holds { !0 } else { 0 })
            }
            fn unless_signed((wrapped, overflows): ($T, bool)) -> Option<$T> {
                (!overflows || <$T>::MIN == 0).then_some(wrapped)
            }
            fn high(x: $T, y: $T) -> $T {
                ((x as $Wide * y as $Wide) >> BITS) as $T
            }
            let ty: Type = $ty;
            let table: &[(Box<dyn Model>, fn($T, $T, $T) -> Option<$T>)] = &[
                (Add.model(ty), |x, y, _| unless_signed(x.overflowing_add(y))),
                (Subtract.model(ty), |x, y, _| unless_signed(x.overflowing_sub(y))),
                (Multiply.model(ty), |x, y, _| unless_signed(x.overflowing_mul(y))),
                (Negate.model(ty), |x, _, _| unless_signed(x.overflowing_neg())),
                (Divide.model(ty), |x, y, _| x.checked_div(y)),
                (Remainder.model(ty), |x, y, _| x.checked_rem(y)),
                (ShiftLeft.model(ty), |x, y, _| Some(x.wrapping_shl(y as u32))),
                (ShiftRight.model(ty), |x, y, _| Some(x.wrapping_shr(y as u32))),
                (Less.model(ty), |x, y, _| truth(x < y)),
                (Greater.model(ty), |x, y, _| truth(x > y)),
                (LessEqual.model(ty), |x, y, _| truth(x <= y)),
                (GreaterEqual.model(ty), |x, y, _| truth(x >= y)),
                (LogicalAnd.model(ty), |x, y, _| truth(x != 0 && y != 0)),
                (LogicalOr.model(ty), |x, y, _| truth(x != 0 || y != 0)),
                (Abs.model(ty), |x, _, _| Some(x.abs_diff(0) as $T)),
                (Clz.model(ty), |x, _, _| Some(x.leading_zeros() as $T)),
                (Ctz.model(ty), |x, _, _| Some(x.trailing_zeros() as $T)),
                (Popcount.model(ty), |x, _, _| Some(x.count_ones() as $T)),
                (BitReverse.model(ty), |x, _, _| Some(x.reverse_bits())),
                (AbsDiff.model(ty), |x, y, _| Some(x.abs_diff(y) as $T)),
                (AddSat.model(ty), |x, y, _| Some(x.saturating_add(y))),
                (SubSat.model(ty), |x, y, _| Some(x.saturating_sub(y))),
                (Hadd.model(ty), |x, y, _| Some((x >> 1) + (y >> 1) + (x & y & 1))),
                (Rhadd.model(ty), |x, y, _| Some((x >> 1) + (y >> 1) + ((x | y) & 1))),
                (Rotate.model(ty), |x, y, _| Some(x.rotate_left(y as u32))),
                (Clamp.model(ty), |x, y, z| (y <= z).then(|| x.max(y).min(z))),
                (MulHi.model(ty), |x, y, _| Some(high(x, y))),
                (MadHi.model(ty), |x, y, z| {
                    let is_undefined = <$T>::MIN != 0 && <$T>::BITS >= 32;
                    high(x, y)
                        .checked_add(z)
                        .or((!is_undefined).then(|| high(x, y).wrapping_add(z)))
                }),
                (MadSat.model(ty), |x, y, z| {
                    let sum = x as $Wide * y as $Wide + z as $Wide;
                    Some(sum.clamp(<$T>::MIN as $Wide, <$T>::MAX as $Wide) as $T)
                }),
            ];
            for (row, (model, native)) in table.iter().enumerate() {
                check(&format!("row {row}"), &**model, &inputs(ty), &|[x, y, z]| {
                    native(x as $T, y as $T, z as $T).map(|r| r as u64 & ty.mask())
                });
            }
        }
    };
}

agrees!(char_agrees, Type::Char, i8, i128);
agrees!(uchar_agrees, Type::Uchar, u8, u128);
agrees!(short_agrees, Type::Short, i16, i128);
agrees!(ushort_agrees, Type::Ushort, u16, u128);
agrees!(int_agrees, Type::Int, i32, i128);
agrees!(uint_agrees, Type::Uint, u32, u128);
agrees!(long_agrees, Type::Long, i64, i128);
agrees!(ulong_agrees, Type::Ulong, u64, u128);

#[test]
fn small_scalars_are_promoted() {
    let model = promoted(ShiftRight, Type::Char).unwrap();
    check(">>", &*model, &inputs(Type::Char), &|[x, y, _]| {
        Some((x as i8 as i32).wrapping_shr(y as u32) as u8 as u64)
    });
    let model = promoted(Multiply, Type::Ushort).unwrap();
    check("*", &*model, &inputs(Type::Ushort), &|[x, y, _]| {
        (x as i32).checked_mul(y as i32).map(|r| r as u16 as u64)
    });
}

#[test]
fn worked_examples_hold() {
    let examples = [
        (Upsample.model(Type::Char), [0x80, 0xFF, 0], Some(0x80FF)),
        (Upsample.model(Type::Uint), [0xFFFF_FFFF, 1, 0], Some(0xFFFF_FFFF_0000_0001)),
        (Mul24.model(Type::Int), [0xFF80_0000, 2, 0], Some(0xFF00_0000)),
        (Mul24.model(Type::Int), [0x80_0000, 2, 0], None),
        (Mad24.model(Type::Uint), [0xFF_FFFF, 0xFF_FFFF, 1], Some(0xFE00_0002)),
        (Mad24.model(Type::Uint), [1, 0x100_0000, 1], None),
        (ExtractSigned.model(Type::Uchar), [0b0110_0000, 4, 3], Some(0xFE)),
        (ExtractSigned.model(Type::Long), [u64::MAX, 64, 0], Some(0)),
        (ExtractSigned.model(Type::Ulong), [1 << 63, 0, 64], Some(1 << 63)),
        (ExtractUnsigned.model(Type::Char), [0xE0, 4, 4], Some(0xE)),
        (ExtractUnsigned.model(Type::Char), [0xE0, 4, 5], None),
        (Insert.model(Type::Short), [0xFFFF, 0xFFA5, 8 << 16 | 4], Some(0xFA5F)),
        (Insert.model(Type::Ulong), [5, u64::MAX, 64], Some(5)),
        (
            dot([Type::Uchar, Type::Char], Type::Int),
            [0x02FF, 0x03FF, 0],
            Some(-249i32 as u32 as u64),
        ),
        (dot([Type::Char, Type::Char], Type::Int), [0x80, 0x80, 0x7FFF_FFF0], Some(0x7FFF_FFFF)),
    ];
    for (row, (model, operands, expected)) in examples.into_iter().enumerate() {
        check(&format!("row {row}"), &*model, &[operands; BATCH], &|_| expected);
    }
}
