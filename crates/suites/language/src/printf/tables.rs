//! The calls that are made. No number has more than 17 significant digits before its trailing
//! zeros, beyond which C99 lets them be inexact, and none is subnormal.

use harness::Rng;

use super::call::{Call, Item, Type};
use super::conversion::Conversion;

/// A conversion and its value. An integer is cut to its type.
pub type Rows<T> = &'static [(&'static str, T)];

/// Stand for the ends of the signed type, whatever its size.
const LEAST: i64 = i64::MIN;
const GREATEST: i64 = i64::MAX;
/// Differs in every byte, and has the sign bit of each type set.
const WIDE: i64 = 0x9e37_79b9_f4a7_c1d5_u64 as i64;

#[rustfmt::skip]
pub const SIGNED: Rows<i64> = &[
    ("d", LEAST), ("i", GREATEST), ("d", 0), ("7d", 83), ("-7d", -83), ("07d", -83), ("+7d", 83),
    ("+-7i", 83), (" 7d", 83), (" d", 83), ("+ d", 0), (".4i", -19), ("8.4d", 19), ("08.4d", 19),
    ("-08d", 19), (".0d", 0), ("2d", WIDE), ("024d", WIDE), ("-+25.22i", GREATEST),
];
#[rustfmt::skip]
pub const UNSIGNED: Rows<i64> = &[
    ("u", -1), ("u", 0), (".0u", 0), ("3.u", 0), ("+6u", 71), ("-22u", WIDE), ("022u", WIDE),
    ("-+24.21u", LEAST),
];
#[rustfmt::skip]
pub const OCTAL: Rows<i64> = &[
    ("o", -1), ("o", GREATEST), ("#o", WIDE), ("#.0o", 0), ("#.4o", 9), (".6o", 83), ("03.6o", 83),
    ("09o", 83),
];
#[rustfmt::skip]
pub const HEXADECIMAL: Rows<i64> = &[
    ("x", WIDE), ("X", LEAST), ("#x", GREATEST), ("#X", WIDE), ("#X", 0), ("7x", 0x7b),
    ("05x", 0x7b), ("#08x", 0x7b), ("-#9.4X", 0x7b),
];

#[rustfmt::skip]
pub const FIXED: Rows<f64> = &[
    ("f", 27.8125), ("f", -0.0), ("F", 65504.0), (".1f", 27.86), (".3f", 0.0007), ("9.3f", -27.86),
    ("09.2f", -27.86), ("-9.2f", 27.86), ("+9.2f", 27.86), (" 9.2f", 27.86), (".0f", 0.3),
    (".f", 0.7), ("0f", 0.7), ("#.0f", 3.0), (".1f", 9.97), (".1f", -0.01), (".0f", 2.5),
    (".13f", 4100.3),
];
#[rustfmt::skip]
pub const EXPONENT: Rows<f64> = &[
    ("e", 27.86), ("E", -0.00042), ("e", 0.0), (".0e", 2786.0), ("#.0e", 3.0), (".1e", 9.97),
    ("+013.2e", 27.86), ("-#24.15e", 60000.0), ("+#24.15E", -0.3),
];
#[rustfmt::skip]
pub const GENERAL: Rows<f64> = &[
    ("g", 27.86), ("g", 0.0), ("g", 1000.0), ("5g", 31416.3), ("5.2g", 31416.3), ("G", 0.00007),
    ("6G", 0.031), ("g", 0.000125), (".0g", 27.86), (".3g", 999.9), ("#g", 1.5), ("+09g", 1.5),
];
#[rustfmt::skip]
pub const HEXADECIMAL_FLOAT: Rows<f64> = &[
    ("a", 27.86), ("A", -0.3), ("a", 0.0), (".5a", 0.25), ("12.2a", 3.5), (".1a", 1.999),
    (".1a", 1.41), ("#.0a", 4.0), ("+014.2A", 27.86),
];
/// Too large or too small for a `half`.
#[rustfmt::skip]
pub const FAR: Rows<f64> = &[
    ("e", f32::MAX as f64), ("g", f32::MIN_POSITIVE as f64), ("G", 0.0000042), ("g", 999999.7),
    (".15e", 987654321.0), ("f", 17179869184.0), ("a", f32::MAX as f64),
];
#[rustfmt::skip]
pub const FARTHEST: Rows<f64> = &[
    (".16e", f64::MAX), ("g", f64::MIN_POSITIVE), ("E", -1e100), (".17g", 0.1), ("a", f64::MAX),
];

const WIDTHS: [usize; 5] = [2, 3, 4, 8, 16];

fn number(conversion: &str, kind: Type, lanes: Vec<u64>) -> Item {
    Item::Number(Conversion::new(conversion), kind, lanes)
}

fn plain(text: &str) -> Item {
    Item::Plain(text.into())
}

fn string(conversion: &str, text: &str) -> Item {
    Item::String(Conversion::new(conversion), text.into())
}

pub fn integers(kind: Type, rows: &[(&str, i64)]) -> Vec<Call> {
    let call = |&(conversion, value): &(&str, i64)| {
        let is_end = value == LEAST || value == GREATEST;
        let value = if is_end { value >> (64 - kind.bits()) } else { value };
        Call::line([number(conversion, kind, vec![value as u64])])
    };
    rows.iter().map(call).collect()
}

pub fn floats(kind: Type, rows: &[(&str, f64)]) -> Vec<Call> {
    let call = |&(conversion, value): &(&str, f64)| {
        Call::line([number(conversion, kind, vec![kind.encode(value)])])
    };
    rows.iter().map(call).collect()
}

fn computed(conversion: &str, expression: String, value: f64) -> Call {
    Call::line([Item::Computed(Conversion::new(conversion), expression, value)])
}

pub fn infinities(kind: Type) -> Vec<Call> {
    let positive = ["f", "e", "g", "a", "F", "E", "G", "A", "+f", "012e"];
    let rows = positive.map(|conversion| (conversion, f64::INFINITY));
    let negative = [("f", f64::NEG_INFINITY), ("-12G", f64::NEG_INFINITY)];
    let quotient = computed("g", format!("3.0{0} / 0.0{0}", kind.suffix()), f64::INFINITY);
    [floats(kind, &rows), floats(kind, &negative), vec![quotient]].concat()
}

pub fn nans(kind: Type) -> Vec<Call> {
    let rows = ["f", "e", "g", "a", "F", "E", "G", "A"].map(|conversion| (conversion, f64::NAN));
    let code = match kind {
        Type::Half => "ushort",
        Type::Float => "uint",
        _ => "ulong",
    };
    let made = vec![
        computed("e", format!("nan(({code})0)"), f64::NAN),
        computed("F", format!("acospi(2.5{})", kind.suffix()), f64::NAN),
    ];
    [floats(kind, &rows), floats(kind, &[("f", -f64::NAN)]), made].concat()
}

/// Each width with several conversions. A scalar follows, to show that the vector took its room.
/// The last two calls print short vectors of small values alone.
pub fn vectors(kind: Type) -> Vec<Call> {
    let conversions: &[&str] = match kind.is_floating() {
        true => &["3.2f", ".2e", "g", ".1a", "+08.1F", "E", "G"],
        false => &["d", "#x", "o", "+i", "06u", "-4X", ".3d"],
    };
    let lane = |index: usize| match kind.is_floating() {
        true => kind.encode((index + 1) as f64 * [1.37, -21.9, 0.059][index % 3]),
        false => (WIDE as u64).wrapping_mul(index as u64 + 1) >> (index % 3 * 28),
    };
    let call = |index: usize| {
        let lanes = (index..index + WIDTHS[index % WIDTHS.len()]).map(lane).collect();
        let vector = number(conversions[index % conversions.len()], kind, lanes);
        Call::line([vector, plain(" "), number("d", Type::Int, vec![index as u64])])
    };
    let small = |value: u32| match kind.is_floating() {
        true => kind.encode(f64::from(value) / 7.0),
        false => value.into(),
    };
    let alone = [(conversions[1], &[29, 3, 101][..]), (conversions[0], &[77, 8])].map(
        |(conversion, lanes)| {
            Call::line([number(conversion, kind, lanes.iter().copied().map(small).collect())])
        },
    );
    (0..2 * WIDTHS.len()).map(call).chain(alone).collect()
}

pub fn characters() -> Vec<Call> {
    integers(Type::Int, &[("c", 0x51), ("5c", 0x37), ("-5c", 0x37), ("c", 0x25), ("c", 0x17a)])
}

fn printable() -> String {
    (' '..='~').collect()
}

pub fn strings() -> Vec<Call> {
    let texts = ["", "%%", "a%%b%dc%", "\"%%\" '%%'", "a\tb", "a\nb", "cut\0here", &printable()];
    let fields = ["8s", "-8s", "2s", ".2s", ".0s", ".9s", "6.3s"];
    let among_signs = [plain("%"), string("s", "one"), plain("%s"), string("s", "two"), plain("%")];
    let texts = texts.map(|text| string("s", text));
    let items = texts.into_iter().chain(fields.map(|conversion| string(conversion, "word")));
    items.map(|item| Call::line([item])).chain([Call::line(among_signs)]).collect()
}

pub fn plain_formats() -> Vec<Call> {
    let texts = ["", "%", "\"%\" '%'", "a%d%%b%", "a\t\tb", "a\nb", &printable()];
    let others = [
        Call::line([Item::Excess("\"unused\"")]),
        Call::line([number("d", Type::Int, vec![5]), Item::Excess("6")]),
        Call(vec![plain("no line end")]),
        Call(Vec::new()),
    ];
    texts.map(|text| Call::line([plain(text)])).into_iter().chain(others).collect()
}

/// Several conversions among ordinary characters. A format is part of its program, so these are the
/// same for every seed.
pub fn mixtures() -> Vec<Call> {
    const OF_INT: [&str; 6] = ["d", "i", "u", "o", "x", "X"];
    const OF_FLOAT: [&str; 8] = [".13f", ".13F", "e", "E", "g", "G", ".13a", ".13A"];
    let mut rng = Rng::with_seed(1);
    let mut item = |index: usize| match (index % 2, rng.bool()) {
        (0, _) => Item::Plain((0..rng.usize(1..8)).map(|_| rng.char(' '..='~')).collect()),
        (_, true) => number(OF_INT[rng.usize(..6)], Type::Int, vec![rng.u64(..)]),
        (_, false) => {
            let value = Type::Float.encode((rng.f64() - 0.5) * 400_000.0);
            number(OF_FLOAT[rng.usize(..8)], Type::Float, vec![value])
        }
    };
    (0..64).map(|call| Call::line((0..5 + 2 * (call % 5)).map(&mut item))).collect()
}
