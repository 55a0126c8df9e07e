//! The little of C's syntax that is needed here. OpenCL C shares it.

/// `text` with spaces for its comments and for the contents of its literals, byte for byte.
pub fn code_of(text: &str) -> String {
    let (bytes, mut code) = (text.as_bytes(), String::with_capacity(text.len()));
    let blank = |code: &mut String, end: usize| {
        let skipped = &bytes[code.len()..end.min(bytes.len())];
        code.extend(skipped.iter().map(|byte| if *byte == b'\n' { '\n' } else { ' ' }));
    };
    while let rest @ [first, ..] = &bytes[code.len()..] {
        let start = code.len();
        match rest {
            [b'/', b'*', inside @ ..] => {
                let length = inside.windows(2).position(|pair| pair == b"*/");
                blank(&mut code, start + length.unwrap_or(inside.len()) + 4);
            }
            [b'/', b'/', ..] => blank(&mut code, start + unescaped(rest, b'\n')),
            [b'"' | b'\'', inside @ ..] => {
                code.push(char::from(*first));
                blank(&mut code, start + 1 + unescaped(inside, *first));
                code.extend((code.len() < bytes.len()).then_some(char::from(*first)));
            }
            _ => code.push(if first.is_ascii() { char::from(*first) } else { '$' }),
        }
    }
    code
}

/// The place of the first `end` that follows no backslash, or else the length.
fn unescaped(bytes: &[u8], end: u8) -> usize {
    let mut place = 0;
    while place < bytes.len() && bytes[place] != end {
        place += if bytes[place] == b'\\' { 2 } else { 1 };
    }
    place.min(bytes.len())
}

pub fn is_word_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '$'
}

pub fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_word_part)
}

/// The names, keywords and numbers of `code`, which has no comments or literals.
pub fn words(code: &str) -> impl DoubleEndedIterator<Item = &str> {
    code.split(|c: char| !is_word_part(c)).filter(|word| !word.is_empty())
}

/// `text` with each word outside its comments and literals replaced by what `new` gives for it.
pub fn renamed(text: &str, new: impl Fn(&str) -> Option<String>) -> String {
    let (code, mut result, mut done) = (code_of(text), String::new(), 0);
    for word in words(&code) {
        if let Some(new) = new(word) {
            let start = word.as_ptr().addr() - code.as_ptr().addr();
            result.extend([&text[done..start], &new]);
            done = start + word.len();
        }
    }
    result + &text[done..]
}

/// By how much a character changes the number of open brackets.
pub fn depth_change(c: char) -> i32 {
    match c {
        '(' | '[' | '{' => 1,
        ')' | ']' | '}' => -1,
        _ => 0,
    }
}

/// The place of the bracket that closes the one at `open`.
pub fn closing(code: &str, open: usize) -> Option<usize> {
    let mut depth = 0;
    let closes = |c: char| {
        depth += depth_change(c);
        depth == 0
    };
    Some(open + code[open..].find(closes)?)
}

/// The parts of `text` between the commas that are in no bracket.
pub fn listed(text: &str) -> Vec<&str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for (place, c) in code_of(text).char_indices() {
        depth += depth_change(c);
        if c == ',' && depth == 0 {
            parts.push(text[start..place].trim());
            start = place + 1;
        }
    }
    parts.extend(Some(text[start..].trim()).filter(|last| !last.is_empty()));
    parts
}

/// The function and the arguments, if `text` is one call and no more.
pub fn as_call(text: &str) -> Option<(&str, Vec<&str>)> {
    let (function, _) = text.split_once('(').filter(|(function, _)| is_word(function))?;
    let end = closing(&code_of(text), function.len()).filter(|end| end + 1 == text.len())?;
    Some((function, listed(&text[function.len() + 1..end])))
}

/// The items of a compound literal such as `(size_t[]){4, 2}`. `NULL` has none.
pub fn array_items(text: &str) -> Option<Vec<&str>> {
    match text.trim_start_matches("(void *)") {
        "NULL" => Some(Vec::new()),
        text => Some(listed(text.split_once("){")?.1.strip_suffix('}')?)),
    }
}

pub fn number(text: &str) -> Option<u64> {
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => text.trim_end_matches('u').parse().ok(),
    }
}

/// The bytes of adjacent string literals, in the forms that a recording writes.
pub fn literal_bytes(text: &str) -> Option<Vec<u8>> {
    let digits = |digits: &[u8], radix: u32| {
        let digit = |sum: u32, c: &u8| Some(sum * radix + char::from(*c).to_digit(radix)?);
        u8::try_from(digits.iter().try_fold(0, digit)?).ok()
    };
    let (mut rest, mut bytes) = (text.strip_prefix('"')?.as_bytes(), Vec::new());
    loop {
        let (byte, length) = match rest {
            [b'"'] => return Some(bytes),
            [b'"', b'\n', b'"', ..] => (None, 3),
            [b'\\', b'n', ..] => (Some(b'\n'), 2),
            [b'\\', byte @ (b'"' | b'\\' | b'?'), ..] => (Some(*byte), 2),
            [b'\\', b'x', high, low, ..] => (Some(digits(&[*high, *low], 16)?), 4),
            [b'\\', high, middle, low, ..] => (Some(digits(&[*high, *middle, *low], 8)?), 4),
            [] | [b'"' | b'\\', ..] => return None,
            [byte, ..] => (Some(*byte), 1),
        };
        bytes.extend(byte);
        rest = &rest[length..];
    }
}

#[cfg(test)]
mod tests {
    use cl::trace::{c_bytes, c_string};

    use super::*;

    #[test]
    fn comments_and_literals_hold_no_code() {
        let text = "a /* { é */ \"b\\\"}\" '\"' // c \\\n d\ne \"open";
        let code = code_of(text);
        assert_eq!(code.len(), text.len());
        assert_eq!(Vec::from_iter(words(&code)), ["a", "e"]);
        assert_eq!(
            renamed("a(\"a é\", ab, a)", |w| (w == "a").then(|| "z".into())),
            "z(\"a é\", ab, z)"
        );
    }

    #[test]
    fn a_call_is_split_at_its_own_commas() {
        assert_eq!(as_call("f(\"),\", (T[]){1, 2})"), Some(("f", vec!["\"),\"", "(T[]){1, 2}"])));
        assert_eq!(as_call("f(a) + g(b)"), None);
        assert_eq!(as_call("if (a) g(b)"), None);
    }

    #[test]
    fn every_byte_reads_back_from_its_literal() {
        let bytes: Vec<u8> = (0..=255).chain(*b"??/\n\n").collect();
        assert_eq!(literal_bytes(&c_string(&bytes)).unwrap(), bytes);
        assert_eq!(literal_bytes(&c_bytes(&bytes)).unwrap(), bytes);
        assert_eq!(literal_bytes("\"a\" + \"b\""), None);
    }
}
