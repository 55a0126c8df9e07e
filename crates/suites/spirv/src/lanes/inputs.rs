//! Operands: special values crossed with each other, then random ones.

use std::iter;

use harness::Rng;
use harness::oracle::Type;
use harness::oracle::model::Operands;

/// The most telling first.
fn specials(ty: Type) -> Vec<u64> {
    let (sign, bits) = (ty.sign_bit(), u64::from(ty.bits()));
    if !ty.is_float() {
        let root = 1 << (bits / 2);
        let small = [1, 2, 7, bits - 1, root - 1, root, sign - 1];
        let signed = small.into_iter().flat_map(|value| [value, value.wrapping_neg() & ty.mask()]);
        return [0, sign].into_iter().chain(signed).collect();
    }
    let (infinity, normal) = (ty.infinity(), ty.least_normal());
    let edges = [0, infinity, ty.quiet_nan(), infinity - 1, 1, normal - 1, normal];
    let ties = [1.0, 0.5, 1.5, 2.5, 127.5, 128.0, 255.5, 32768.0, 65536.0, 2147483648.0];
    let magnitudes = edges.into_iter().chain(ties.map(|value| ty.nearest(value)));
    magnitudes.flat_map(|magnitude| [magnitude, magnitude | sign]).collect()
}

/// Any bits, or a value of any magnitude that an integer may have.
fn random(ty: Type, rng: &mut Rng) -> u64 {
    let bits = rng.u64(..) & ty.mask();
    match (rng.u8(..3), ty.is_float()) {
        (0, _) => bits,
        (1, false) => bits >> rng.u32(..ty.bits()),
        (_, false) => !(bits >> rng.u32(..ty.bits())) & ty.mask(),
        (1, true) => ty.nearest(f64::from(rng.i32(-1200..1200)) / 4.0),
        (_, true) => {
            let scale = 2f64.powi(rng.i32(-3..=ty.bits() as i32));
            ty.nearest((2.0 * rng.f64() - 1.0) * scale)
        }
    }
}

pub fn defined(
    types: &[Type],
    count: usize,
    rng: &mut Rng,
    is_defined: impl Fn(Operands) -> bool,
) -> Vec<Operands> {
    let mut crossed: Vec<Operands> = vec![[0; 3]];
    for (index, ty) in types.iter().enumerate() {
        let mut values = specials(*ty);
        // All of them for three operands would leave no room for random ones.
        values.truncate(if types.len() == 3 { 10 } else { usize::MAX });
        let with = |mut operands: Operands, value: u64| {
            operands[index] = value;
            operands
        };
        crossed =
            crossed.iter().flat_map(|x| values.iter().map(|value| with(*x, *value))).collect();
    }
    let draw = || [0, 1, 2].map(|index| types.get(index).map_or(0, |ty| random(*ty, rng)));
    let candidates = crossed.into_iter().chain(iter::repeat_with(draw));
    candidates.filter(|operands| is_defined(*operands)).take(count).collect()
}
