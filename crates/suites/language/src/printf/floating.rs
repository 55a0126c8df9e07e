//! Every way in which a floating-point conversion may write a number.

use harness::{ANY_TEXT, Forms};

use super::conversion::Conversion;

/// More decimal digits than any double has, so that Rust writes it exactly.
const EVERY_DIGIT: usize = 1100;
/// The digits after the point that hold any double in hexadecimal, with some to spare.
const HEX_DIGITS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    TiesToEven,
    TiesAway,
    TowardZero,
}

/// Which of the choices that are left to an implementation are accepted.
#[derive(Clone, Copy)]
pub struct Latitude {
    pub roundings: &'static [Rounding],
    /// How many bits the first digit of `a` may have.
    pub leading_bits: u32,
}

/// The usual form comes first.
pub fn forms(conversion: &Conversion, value: f64, latitude: Latitude) -> Forms {
    let sign = conversion.sign(value.is_sign_negative());
    let word = |sign: &str, word: &str| conversion.field(sign, word, false);
    if value.is_infinite() {
        return ["inf", "infinity"].map(|name| word(sign, name)).into();
    }
    if value.is_nan() {
        // Promotion need not keep its sign. Its length is open too, so no table gives it a width.
        let names = ["nan".into(), format!("nan({ANY_TEXT})")];
        let signs = [false, true].map(|is_negative| conversion.sign(is_negative));
        return signs.iter().flat_map(|sign| names.iter().map(|name| word(sign, name))).collect();
    }
    let mut forms = Forms::new();
    for &rounding in latitude.roundings {
        let number = Number { magnitude: value.abs(), rounding, keeps_point: conversion.has('#') };
        let precision = conversion.precision.unwrap_or(6);
        let (base, texts) = match conversion.letter.to_ascii_lowercase() {
            'f' => ("", vec![number.fixed(precision)]),
            'e' => ("", vec![with_exponent(number.scientific(precision))]),
            'g' => ("", vec![number.general(precision.max(1))]),
            _ => ("0x", number.hexadecimal(conversion.precision, latitude.leading_bits)),
        };
        for text in texts {
            let form = conversion.field(&format!("{sign}{base}"), &text, true);
            if !forms.contains(&form) {
                forms.push(form);
            }
        }
    }
    forms
}

fn with_exponent((digits, exponent): (String, i32)) -> String {
    format!("{digits}e{exponent:+03}")
}

struct Number {
    magnitude: f64,
    rounding: Rounding,
    keeps_point: bool,
}

impl Number {
    /// The first `kept` digits, and one more if the carry runs off their start.
    fn rounded(&self, digits: &str, kept: usize, radix: u32) -> String {
        let digit = |c: char| c.to_digit(radix);
        let mut digits: Vec<u32> = digits.chars().filter_map(digit).collect();
        digits.resize(digits.len().max(kept + 1), 0);
        let rest = digits.split_off(kept);
        let is_tie = rest[0] == radix / 2 && rest[1..].iter().all(|digit| *digit == 0);
        let mut carry = match self.rounding {
            Rounding::TowardZero => false,
            Rounding::TiesToEven if is_tie => digits[kept - 1] % 2 == 1,
            _ => rest[0] >= radix / 2,
        };
        for digit in digits.iter_mut().rev() {
            *digit = (*digit + u32::from(carry)) % radix;
            carry &= *digit == 0;
        }
        let all = carry.then_some(1).into_iter().chain(digits);
        all.filter_map(|digit| char::from_digit(digit, radix)).collect()
    }

    fn pointed(&self, digits: &str, after_point: usize) -> String {
        let (whole, fraction) = digits.split_at(digits.len() - after_point);
        format!("{whole}{}{fraction}", if after_point > 0 || self.keeps_point { "." } else { "" })
    }

    fn fixed(&self, precision: usize) -> String {
        let exact = format!("{:.EVERY_DIGIT$}", self.magnitude);
        let whole_digits = exact.len() - EVERY_DIGIT - 1;
        self.pointed(&self.rounded(&exact, whole_digits + precision, 10), precision)
    }

    fn scientific(&self, precision: usize) -> (String, i32) {
        let exact = format!("{:.EVERY_DIGIT$e}", self.magnitude);
        let (digits, exponent) = exact.split_once('e').expect("it has an exponent");
        let exponent: i32 = exponent.parse().expect("it is a number");
        let digits = self.rounded(digits, precision + 1, 10);
        let carried = digits.len() > precision + 1;
        (self.pointed(&digits[..=precision], precision), exponent + i32::from(carried))
    }

    fn general(&self, significant: usize) -> String {
        let trimmed = |digits: String| match !self.keeps_point && digits.contains('.') {
            true => digits.trim_end_matches('0').trim_end_matches('.').into(),
            false => digits,
        };
        let (digits, exponent) = self.scientific(significant - 1);
        match (-4..significant as i32).contains(&exponent) {
            true => trimmed(self.fixed((significant as i32 - 1 - exponent) as usize)),
            false => with_exponent((trimmed(digits), exponent)),
        }
    }

    /// The number must not be subnormal.
    fn hexadecimal(&self, precision: Option<usize>, leading_bits: u32) -> Vec<String> {
        let bits = self.magnitude.to_bits();
        let mut texts = Vec::new();
        for shift in 0..leading_bits {
            let (significand, exponent) = match bits {
                0 => (0, 0),
                _ => {
                    (bits & ((1 << 52) - 1) | (1 << 52), (bits >> 52) as i32 - 1023 - shift as i32)
                }
            };
            let exact = format!("{:017x}", u128::from(significand) << (12 + shift));
            let needed = exact.trim_end_matches('0').len().saturating_sub(1);
            for precision in precision.map_or(needed..=HEX_DIGITS, |given| given..=given) {
                let mut write = |digits: &str, exponent: i32| {
                    texts.push(format!("{}p{exponent:+}", self.pointed(digits, precision)));
                };
                let digits = self.rounded(&exact, precision + 1, 16);
                if digits.len() == precision + 1 {
                    write(&digits, exponent);
                }
                // A carry into a new bit may be followed by normalising again.
                let zeros = "0".repeat(precision);
                if digits == format!("{:x}{zeros}", 2 << shift) {
                    write(&format!("{:x}{zeros}", 1 << shift), exponent + 1);
                    write(&format!("1{zeros}"), exponent + 1 + shift as i32);
                }
            }
        }
        texts
    }
}

#[cfg(test)]
mod tests {
    use super::Rounding::*;
    use super::*;

    fn written(text: &str, value: f64, roundings: &'static [Rounding], leading_bits: u32) -> Forms {
        forms(&Conversion::new(text), value, Latitude { roundings, leading_bits })
    }

    #[test]
    fn decimal_numbers_follow_the_rules_of_c() {
        for (conversion, value, text) in [
            (".2f", 9.999, "10.00"),
            ("+08.1f", -0.01, "-00000.0"),
            ("#.0f", 2.5, "2."),
            (".1E", 9.96e99, "1.0E+100"),
            ("e", 0.0, "0.000000e+00"),
            ("g", 999999.6, "1e+06"),
            ("g", 100000.0, "100000"),
            (".0g", 0.00012, "0.0001"),
            ("G", 0.000012, "1.2E-05"),
            ("#g", 1.5, "1.50000"),
        ] {
            assert_eq!(written(conversion, value, &[TiesToEven], 1), [text]);
        }
    }

    #[test]
    fn each_choice_of_an_implementation_has_its_form() {
        assert_eq!(written(".0f", 2.5, &[TiesToEven, TiesAway], 1), ["2", "3"]);
        assert_eq!(written(".0f", 2.6, &[TiesToEven, TiesAway], 1), ["3"]);
        assert_eq!(written(".0f", 2.9, &[TowardZero], 1), ["2"]);
        assert_eq!(written("05F", f64::NEG_INFINITY, &[TiesToEven], 1), [" -INF", "-INFINITY"]);
        let aligned = ["0x1.8p+0", "0x3.0p-1", "0x6.0p-2", "0xc.0p-3"];
        assert_eq!(written(".1a", 1.5, &[TiesToEven], 4), aligned);
        assert_eq!(written(".1a", 1.999, &[TiesToEven], 1), ["0x2.0p+0", "0x1.0p+1"]);
        assert_eq!(written("a", 0.75, &[TiesToEven], 1)[..2], ["0x1.8p-1", "0x1.80p-1"]);
    }
}
