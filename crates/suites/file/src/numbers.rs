//! Words that stand for numbers, truth values and choices.

use harness::oracle::{Rounding, Type};

use crate::syntax::quoted;

/// The error is a cause, to which the caller adds the line.
pub type Parsed<T> = Result<T, String>;

fn signed(word: &str) -> (bool, &str) {
    match word.strip_prefix('-') {
        Some(rest) => (true, rest),
        None => (false, word.strip_prefix('+').unwrap_or(word)),
    }
}

fn hexadecimal(word: &str) -> Option<&str> {
    word.strip_prefix("0x").or_else(|| word.strip_prefix("0X"))
}

/// As in C: decimal, hexadecimal, or octal after a zero.
fn integer(word: &str) -> Option<i128> {
    let (is_negative, rest) = signed(word);
    let (digits, radix) = match hexadecimal(rest) {
        Some(digits) => (digits, 16),
        None => (rest, if rest.starts_with('0') { 8 } else { 10 }),
    };
    let magnitude = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    let value = if is_negative { -i128::from(magnitude) } else { magnitude.into() };
    (value >= i64::MIN.into()).then_some(value)
}

pub fn count<T: TryFrom<i128>>(word: &str) -> Parsed<T> {
    let value = integer(word).and_then(|value| T::try_from(value).ok());
    value.ok_or_else(|| {
        format!("{} is not a whole number from 0 to 2^{} - 1", quoted(word), 8 * size_of::<T>())
    })
}

/// `hexfloat2` panics on some exponents, and `hexf` refuses digits that need rounding.
fn hexadecimal_float(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once(['p', 'P']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let digits = [whole, fraction].concat();
    let significand =
        u128::from_str_radix(&digits, 16).ok().filter(|_| !digits.starts_with('+'))?;
    let exponent = exponent.parse::<i32>().ok()?.saturating_sub(4 * fraction.len() as i32);
    Some(libm::scalbn(significand as f64, exponent))
}

pub fn real(word: &str) -> Parsed<f64> {
    let (is_negative, rest) = signed(word);
    let value = match hexadecimal(rest) {
        Some(text) => hexadecimal_float(text).map(|value| if is_negative { -value } else { value }),
        None => word.parse().ok(),
    };
    value.ok_or_else(|| format!("{} is not a number", quoted(word)))
}

/// The bits of a value. As in piglit, integers wrap and a half rounds toward zero.
pub fn bits(scalar: Type, word: &str) -> Parsed<u64> {
    match scalar {
        Type::Half => Ok(scalar.round(real(word)?, Rounding::TowardZero)),
        Type::Float | Type::Double => Ok(scalar.nearest(real(word)?)),
        _ => integer(word)
            .filter(|value| *value >= 0 || scalar.is_signed_integer())
            .map(|value| value as u64 & scalar.mask())
            .ok_or_else(|| format!("{} is not a value of type {}", quoted(word), scalar.name())),
    }
}

pub fn is_null(word: &str) -> bool {
    word.eq_ignore_ascii_case("null")
}

pub fn truth(word: &str) -> Parsed<bool> {
    choice(word, &[("true", true), ("false", false), ("1", true), ("0", false)])
}

pub fn choice<T: Copy>(word: &str, choices: &[(&str, T)]) -> Parsed<T> {
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
    found.map(|(_, value)| *value).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
        format!("{} is not one of {}", quoted(word), names.join(", "))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_have_their_bits() {
        for (scalar, word, expected) in [
            (Type::Char, "0xdead", 0xad),
            (Type::Short, "-1", 0xffff),
            (Type::Int, "010", 8),
            (Type::Long, "-9223372036854775808", 1 << 63),
            (Type::Ulong, "+18446744073709551615", u64::MAX),
            (Type::Half, "65530", 0x7bff),
            (Type::Half, "0x1p-24", 1),
            (Type::Float, "-0", 1 << 31),
            (Type::Float, "-Infinity", 0xff80_0000),
            (Type::Float, "0x10", 0x4180_0000),
            (Type::Double, "-0x0.0000000000001p-1022", 1 << 63 | 1),
            (Type::Double, "0x1.00000000000008001p0", 0x3ff0_0000_0000_0001),
            (Type::Double, "0x1p-2147483648", 0),
        ] {
            assert_eq!(bits(scalar, word), Ok(expected), "{word}");
        }
    }

    #[test]
    fn near_numbers_are_refused() {
        for word in ["1.0", "08", "0x", "++1", "0x+1", "1,", "18446744073709551616", "-1"] {
            assert!(bits(Type::Uint, word).is_err(), "{word}");
        }
        for word in ["1,5", "1e", "1.0f", "0x1p", "0x.", "--1", "0x+1"] {
            assert!(real(word).is_err(), "{word}");
        }
    }
}
