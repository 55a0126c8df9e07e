//! A conversion specification, and what it makes of integers and strings.

/// All of a specification but its vector specifier and length modifier.
#[derive(Clone, Debug)]
pub struct Conversion {
    /// The flags, width and precision, as they are written.
    pub start: String,
    flags: String,
    width: usize,
    pub precision: Option<usize>,
    pub letter: char,
}

impl Conversion {
    /// From a text such as `-+8.3d`.
    pub fn new(text: &str) -> Conversion {
        let (start, letter) = text.split_at(text.len() - 1);
        let sizes = start.trim_start_matches(['-', '+', ' ', '#', '0']);
        let number = |digits: &str| digits.parse().unwrap_or(0);
        let (width, precision) = match sizes.split_once('.') {
            Some((width, precision)) => (number(width), Some(number(precision))),
            None => (number(sizes), None),
        };
        Conversion {
            start: start.into(),
            flags: start[..start.len() - sizes.len()].into(),
            width,
            precision,
            letter: letter.parse().expect("it is one letter"),
        }
    }

    pub fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    pub fn is_signed(&self) -> bool {
        "di".contains(self.letter)
    }

    pub fn sign(&self, is_negative: bool) -> &'static str {
        match is_negative {
            true => "-",
            false if self.has('+') => "+",
            false if self.has(' ') => " ",
            false => "",
        }
    }

    /// Pads a number to the width. Zeros, where they apply, go after its sign and base.
    pub fn field(&self, prefix: &str, digits: &str, takes_zeros: bool) -> String {
        let text = match takes_zeros && self.has('0') && !self.has('-') {
            true => format!("{prefix}{digits:0>0$}", self.width.saturating_sub(prefix.len())),
            false => self.spaced(&format!("{prefix}{digits}")),
        };
        if self.letter.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text }
    }

    fn spaced(&self, text: &str) -> String {
        let width = self.width;
        if self.has('-') { format!("{text:<width$}") } else { format!("{text:>width$}") }
    }

    /// For `c` and `s`.
    pub fn string(&self, text: &str) -> String {
        let text = text.split('\0').next().unwrap_or_default();
        self.spaced(&text[..text.len().min(self.precision.unwrap_or(usize::MAX))])
    }

    /// The argument is the low `bits` of `pattern`.
    pub fn integer(&self, pattern: u64, bits: u32) -> String {
        let (raised, unused) = (pattern << (64 - bits), 64 - bits);
        let (mut prefix, value) = match self.is_signed() {
            true => (self.sign((raised as i64) < 0), (raised as i64 >> unused).unsigned_abs()),
            false => ("", raised >> unused),
        };
        let digits = match self.letter {
            'c' => return self.spaced(&char::from(pattern as u8).to_string()),
            _ if value == 0 => String::new(),
            'o' => format!("{value:o}"),
            'x' | 'X' => format!("{value:x}"),
            _ => value.to_string(),
        };
        let mut digits = format!("{digits:0>0$}", self.precision.unwrap_or(1));
        match self.letter {
            'o' if self.has('#') && !digits.starts_with('0') => digits.insert(0, '0'),
            'x' | 'X' if self.has('#') && value != 0 => prefix = "0x",
            _ => {}
        }
        self.field(prefix, &digits, self.precision.is_none())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_follow_the_rules_of_c() {
        for (conversion, value, bits, text) in [
            ("+06d", 42_i64, 32, "+00042"),
            ("07.4d", -42, 32, "  -0042"),
            ("-05i", 7, 32, "7    "),
            (" .0d", 0, 32, " "),
            ("#.o", 0, 32, "0"),
            ("#o", 8, 32, "010"),
            ("#08X", 0xab, 32, "0X0000AB"),
            ("#x", 0, 32, "0"),
            ("+u", -1, 8, "255"),
            ("d", 0x80, 8, "-128"),
            ("d", i64::MIN, 64, "-9223372036854775808"),
            ("3c", 0x141, 32, "  A"),
        ] {
            assert_eq!(Conversion::new(conversion).integer(value as u64, bits), text);
        }
    }
}
