//! The values of each type at which drivers go wrong, as bits. Each list starts with the one before.

use std::collections::HashSet;
use std::sync::LazyLock;

use harness::oracle::Type;

/// About a dozen, the most telling first.
pub fn few(ty: Type) -> &'static [u64] {
    &LISTS[ty as usize][0]
}

/// About a hundred of a floating-point type and thirty of an integer type, to be crossed.
pub fn some(ty: Type) -> &'static [u64] {
    &LISTS[ty as usize][1]
}

/// Also every power of two with its neighbours, for operations of one operand.
pub fn many(ty: Type) -> &'static [u64] {
    &LISTS[ty as usize][2]
}

/// The values of `ty` within `reach` steps of `centre`, the centre first.
pub fn around(ty: Type, centre: u64, reach: i64) -> impl Iterator<Item = u64> {
    let steps = (0..=2 * reach).map(|n| if n % 2 == 0 { n / 2 } else { -(n + 1) / 2 });
    steps.map(move |step| ty.with_rank(ty.rank(centre).wrapping_add_signed(step) & ty.mask()))
}

static LISTS: LazyLock<Vec<[Vec<u64>; 3]>> = LazyLock::new(|| {
    let lists = |ty: Type| {
        let (mut seen, mut list) = (HashSet::new(), Vec::new());
        let additions = if ty.is_float() { floats(ty) } else { integers(ty) };
        additions.map(|values| {
            list.extend(
                values.iter().map(|bits| bits & ty.mask()).filter(|bits| seen.insert(*bits)),
            );
            list.clone()
        })
    };
    Type::all().map(lists).collect()
});

fn floats(ty: Type) -> [Vec<u64>; 3] {
    let (sign, infinity, normal) = (ty.sign_bit(), ty.infinity(), ty.least_normal());
    let of = |value: f64| ty.nearest(value);
    let power = |exponent: i64| of(2f64.powi(exponent as i32)).min(infinity - normal);
    let signed = |magnitudes: Vec<u64>| magnitudes.iter().flat_map(|m| [*m, m | sign]).collect();
    let neighbours = |centre: u64| around(ty, centre, 1);
    let (precision, greatest) = (i64::from(ty.precision()), ty.greatest_exponent());

    let mut few = vec![sign, of(1.0), infinity, 0, ty.quiet_nan(), infinity | sign];
    few.extend([2.0, 0.5, -1.0, 3.0, -2.5, -0.3].map(of));
    few.extend([1, (normal - 1) | sign, normal, infinity - 1]);

    let mut some = vec![0, 2, 3, 0xFF, normal / 2, infinity - 2, infinity - normal];
    some.extend([infinity - 1, infinity, ty.quiet_nan(), 1]);
    some.extend([0.25, 0.3, 1.5, 2.5, 3.5, 4.0, 10.0, 100.0, 1000.0, std::f64::consts::PI].map(of));
    some.extend([-precision, 1 - precision, -greatest / 2, greatest / 2 + 1].map(power));
    let powers = [1 - greatest, -1, 0, 1, precision - 1, precision, 31, 32, 63, 64].map(power);
    some.extend(powers.into_iter().chain([of(3.0)]).flat_map(neighbours));

    let subnormal_powers = (1..precision - 1).map(|bit| 1 << bit);
    let powers = subnormal_powers.chain((1..=2 * greatest as u64).map(|n| n * normal));
    let nans = [infinity + 1, infinity | normal >> 2, sign - 1];
    [few, signed(some), signed(powers.flat_map(neighbours).chain(nans).collect())]
}

fn integers(ty: Type) -> [Vec<u64>; 3] {
    let (sign, bits, half) = (ty.sign_bit(), u64::from(ty.bits()), 1u64 << (ty.bits() / 2));
    let signed = |values: Vec<u64>| values.iter().flat_map(|v| [*v, v.wrapping_neg()]).collect();
    let few = vec![u64::MAX, sign, 1, 0, sign - 1, 2, 7, bits, 3, half, -5i64 as u64, u64::MAX / 3];
    let mut some = vec![2, 3, 10, bits - 1, bits, bits + 1, half - 1, half, half + 1];
    some.extend([sign >> 1, sign - 2, sign - 1, u64::MAX / 3 + 1]);
    let powers = (0..bits).flat_map(|bit| [(1 << bit) - 1, 1 << bit, (1 << bit) + 1]);
    [few, signed(some), signed(powers.collect())]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn there_are_at_least_as_many_specials_as_the_khronos_suite_crosses() {
        for (ty, least) in
            [(Type::Half, 19), (Type::Float, 98), (Type::Double, 106), (Type::Char, 6)]
        {
            assert!((least..128).contains(&some(ty).len()), "{ty:?}: {}", some(ty).len());
            assert!(many(ty).starts_with(some(ty)) && some(ty).starts_with(few(ty)));
        }
    }
}
