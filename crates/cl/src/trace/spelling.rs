//! Values as C source.

use std::fmt::{Display, Write};

/// A compound literal, or `NULL` for no items.
pub fn c_array(c_type: &str, items: impl Iterator<Item = impl Display>) -> String {
    let items: Vec<String> = items.map(|item| item.to_string()).collect();
    if items.is_empty() { "NULL".into() } else { format!("({c_type}[]){{{}}}", items.join(", ")) }
}

/// A string literal for any text, broken after each of its lines.
pub fn c_string(text: &[u8]) -> String {
    let mut literal = String::from("\"");
    for (index, &byte) in text.iter().enumerate() {
        match byte {
            b'\n' if index + 1 < text.len() => literal.push_str("\\n\"\n\""),
            b'\n' => literal.push_str("\\n"),
            b'"' | b'\\' => literal.extend(['\\', char::from(byte)]),
            // Two question marks could begin a trigraph.
            b'?' if literal.ends_with('?') => literal.push_str("\\?"),
            b' '..=b'~' => literal.push(char::from(byte)),
            // Octal escapes end after three digits; hexadecimal ones would swallow what follows.
            _ => literal.push_str(&format!("\\{byte:03o}")),
        }
    }
    literal + "\""
}

/// A string literal for binary data, which compiles far faster than a list of numbers.
pub fn c_bytes(bytes: &[u8]) -> String {
    let mut literal = String::from("\"");
    for (index, byte) in bytes.iter().enumerate() {
        let line_break = if index > 0 && index % 32 == 0 { "\"\n\"" } else { "" };
        write!(literal, "{line_break}\\x{byte:02x}").expect("a string takes any text");
    }
    literal + "\""
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hostile_text_stays_inside_its_literal() {
        assert_eq!(c_string(b"a\"\\??/\r\x011\xff"), r#""a\"\\?\?/\015\0011\377""#);
        assert_eq!(c_string(b"one\ntwo\n"), "\"one\\n\"\n\"two\\n\"");
    }

    #[test]
    fn an_empty_array_is_null() {
        assert_eq!(c_array("size_t", [0; 0].iter()), "NULL");
        assert_eq!(c_array("size_t", [1, 2].iter()), "(size_t[]){1, 2}");
    }
}
