//! Spellings that compilers recognise, and replace by an instruction or a call.

use harness::Case;
use harness::oracle::Type::{self, Uchar, Uint, Ulong, Ushort};
use harness::rules::prelude::*;

use super::items::Row;

const AS_SPELLED: Rule = Rule {
    id: "lang.idiom",
    text: "An integer expression gives what its operators define, even where a compiler replaces \
           it by one instruction.",
    section: opencl_c("operators"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const LOOPS_IN_ORDER: Rule = Rule {
    id: "lang.memory_loop",
    text: "A loop that fills or copies an array has the effect of its turns run in order, even \
           where the ranges overlap.",
    section: opencl_c("the-opencl-c-programming-language"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const FILE: &str = include_str!("idioms.cl");

const IDIOMS: [Row; 9] = [
    Row::new(FILE, "idiom.rotate", AS_SPELLED, "Rotates UNSIGNED by shifts and ORs.", rotate),
    Row::new(
        FILE,
        "idiom.reverse",
        AS_SPELLED,
        "Reverses the bytes and bits of UNSIGNED.",
        reverse,
    ),
    Row::new(FILE, "idiom.absolute", AS_SPELLED, "Spells abs, min and max on UNSIGNED.", absolute),
    Row::new(FILE, "idiom.saturate", AS_SPELLED, "Saturates UNSIGNED by comparisons.", saturate),
    Row::new(FILE, "idiom.divide", AS_SPELLED, "Divides UNSIGNED by constants.", divide),
    Row::new(FILE, "idiom.count_bits", AS_SPELLED, "Counts the bits of UNSIGNED.", count_bits),
    Row::new(FILE, "idiom.carry", AS_SPELLED, "Spells carries and means of UNSIGNED.", carry),
    Row::new(FILE, "idiom.fields", AS_SPELLED, "Moves bit fields of UNSIGNED.", fields),
    Row::new(
        FILE,
        "idiom.memory_loops",
        LOOPS_IN_ORDER,
        "Fills and copies UNSIGNED arrays.",
        memory_loops,
    ),
];

pub fn cases() -> Vec<Case> {
    let of_each_size = |row: Row| {
        [Uchar, Ushort, Uint, Ulong].map(|ty| Row { ty, ..row }.case(&format!(".{}", ty.name())))
    };
    IDIOMS.into_iter().flat_map(of_each_size).collect()
}

fn signed(ty: Type, bits: u64) -> i128 {
    i128::from(bits ^ ty.sign_bit()) - i128::from(ty.sign_bit())
}

fn low_bits<const N: usize>(values: [i128; N]) -> Vec<u64> {
    values.map(|value| value as u64).to_vec()
}

fn rotate(ty: Type, [x, y, z]: [u64; 3]) -> Vec<u64> {
    let (bits, count) = (ty.bits(), (y % u64::from(ty.bits())) as u32);
    let funnel = |high: u64, low: u64, count: u32| {
        ((u128::from(high) << bits | u128::from(low)) << count >> bits) as u64
    };
    let rotations =
        [1, 3, bits - 7, bits / 2, count, bits - count].map(|count| funnel(x, x, count));
    [&rotations[..], &[funnel(x, z, 3), funnel(x, z, count)]].concat()
}

fn reverse(ty: Type, [x, y, _]: [u64; 3]) -> Vec<u64> {
    let spare = 64 - ty.bits();
    let bits = x.reverse_bits() >> spare;
    vec![x.swap_bytes() >> spare, y.swap_bytes() >> spare, bits, bits]
}

fn absolute(ty: Type, [x, y, z]: [u64; 3]) -> Vec<u64> {
    let [a, b, c] = [x, y, z].map(|bits| signed(ty, bits));
    let (distance, mut sorted) = (x.abs_diff(y).into(), [a, b, c]);
    sorted.sort_unstable();
    let (least, most) = (x.min(y).into(), x.max(y).into());
    low_bits([
        a.abs(),
        a.abs(),
        -a.abs(),
        distance,
        (a - b).abs(),
        a.signum(),
        least,
        most,
        sorted[1],
    ])
}

fn saturate(ty: Type, [x, y, _]: [u64; 3]) -> Vec<u64> {
    let (a, b, sign) = (signed(ty, x), signed(ty, y), i128::from(ty.sign_bit()));
    let (x, y, most) = (i128::from(x), i128::from(y), i128::from(ty.mask()));
    let (fit, quarter) = (|value: i128| value.clamp(-sign, sign - 1), 1 << (ty.bits() / 2 - 1));
    low_bits([
        (x + y).min(most),
        (x - y).max(0),
        (x + 1).min(most),
        fit(a + b),
        fit(a - b),
        a.clamp(-quarter, quarter - 1),
        a.clamp(0, 2 * quarter - 1),
    ])
}

fn divide(ty: Type, [x, y, _]: [u64; 3]) -> Vec<u64> {
    let (a, large) = (signed(ty, x), ty.sign_bit() + 3);
    let by_power = x % (1 << (y % u64::from(ty.bits())));
    let unsigned = [x / 3, x / 7, x % 10, x / 14, x / large, (x % 6 == 0).into(), by_power];
    let signed =
        low_bits([a / 3, a / 7, a / -5, a % 10, a / 8, a % 8, a / -16, (a % 6 == 0).into()]);
    [&unsigned[..], &signed].concat()
}

fn count_bits(ty: Type, [x, _, _]: [u64; 3]) -> Vec<u64> {
    let (ones, length) = (x.count_ones(), 64 - x.leading_zeros());
    let (trailing, is_power) = (x.trailing_zeros().min(ty.bits()), x.is_power_of_two());
    [ones, ones, length, ty.bits() - length, trailing, ones % 2, is_power.into()]
        .map(u64::from)
        .to_vec()
}

fn carry(ty: Type, [x, y, z]: [u64; 3]) -> Vec<u64> {
    let [x, y, z] = [x, y, z].map(u128::from);
    let bits = ty.bits();
    let values = [
        z + ((x + y) >> bits),
        z + (1 << bits) - u128::from(x < y),
        (x * y) >> bits,
        u128::from((x * y) >> bits != 0),
        (x + y) / 2,
        (x + y).div_ceil(2),
    ];
    values.map(|value| value as u64).to_vec()
}

fn fields(ty: Type, [x, y, z]: [u64; 3]) -> Vec<u64> {
    let (place, five) = (y % u64::from(ty.bits()), ((x >> 2) as i64) << 59 >> 59);
    vec![
        x >> 3 & 15,
        five as u64,
        five as u64,
        x & !0x38 | (y & 7) << 3,
        x & z | y & !z,
        x & z | y & !z,
        x % (1 << place),
        x & x.wrapping_neg(),
        (signed(ty, x) >> place) as u64,
    ]
}

fn memory_loops(_: Type, [x, y, z]: [u64; 3]) -> Vec<u64> {
    let (count, mut row) = ((y % 20) as usize, [0u64; 24]);
    row.iter_mut().zip(0..).for_each(|(value, index)| *value = x.wrapping_add(index));
    let digest =
        |row: &[u64]| row.iter().fold(0u64, |sum, value| sum.wrapping_mul(3).wrapping_add(*value));
    let (first, mut digests) = (row, Vec::new());
    row[2..2 + count].fill(0);
    digests.push(digest(&row));
    row[1..1 + count / 2].fill(z);
    digests.push(digest(&row));
    row[3..3 + count].copy_from_slice(&first[..count]);
    digests.push(digest(&row));
    row.copy_within(2..2 + count, 0);
    digests.push(digest(&row));
    row.copy_within(..count, 3);
    digests.push(digest(&row));
    (0..count).for_each(|index| row[index + 2] = row[index]);
    digests.push(digest(&row));
    digests
}
