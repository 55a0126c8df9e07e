//! Lines, comments, continuations and sections: the form of a file, whatever its keys mean.

use std::fmt;

const SECTIONS: [&str; 4] = ["config", "test", "program source", "program binary"];

#[derive(Debug, PartialEq, Eq)]
pub struct Malformed {
    pub line: usize,
    pub cause: String,
}

impl Malformed {
    pub fn at(line: usize, cause: impl ToString) -> Malformed {
        Malformed { line, cause: cause.to_string() }
    }
}

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.cause)
    }
}

impl std::error::Error for Malformed {}

/// A user's words in a message.
pub fn quoted(text: &str) -> String {
    let start: String = text.chars().take(40).collect();
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}

fn line_at(text: &str, offset: usize) -> usize {
    text[..offset].matches('\n').count() + 1
}

/// The text without carriage returns or trailing spaces. It is UTF-8, unless a byte-order mark says
/// otherwise.
pub fn clean(bytes: &[u8]) -> Result<String, Malformed> {
    let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n");
    if let Some(offset) = text.find('\0') {
        return Err(Malformed::at(
            line_at(&text, offset),
            "there is a NUL; save the file as UTF-8",
        ));
    }
    Ok(text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect())
}

/// Whether a line of a comment is a section, an argument or a text, whatever decorates it.
fn is_part_of_test(line: &str) -> bool {
    let bare = line.trim_start_matches(|c: char| c.is_whitespace() || "/*!#".contains(c));
    let bare = bare.to_ascii_lowercase();
    bare.starts_with("[config]")
        || is_known_section(&bare)
        || pair(&bare).is_some_and(|(key, value)| match key {
            "arg_in" | "arg_out" => value.starts_with(|c: char| c.is_ascii_digit()),
            _ => key == "expect_printed",
        })
}

/// What a source holds between `/*!` and `!*/`, with the number of its first line.
pub fn header(source: &str) -> Result<Option<(usize, String)>, Malformed> {
    let marks = source.find("!*/").and_then(|end| Some((source[..end].rfind("/*!")? + 3, end)));
    let (start, end) = marks.unwrap_or_default();
    // Otherwise a mistyped mark would turn tests into a build that passes.
    for (offset, outside) in [(0, &source[..start]), (end, &source[end..])] {
        if let Some(line) = outside.lines().position(is_part_of_test) {
            let cause =
                "this line is not in the one comment that opens with /*! and closes with !*/";
            return Err(Malformed::at(line_at(source, offset) + line, cause));
        }
    }
    // Editors put a star before each line of a comment. No key or value starts with one.
    let plain = |line| format!("{}\n", str::trim_start(line).strip_prefix('*').unwrap_or(line));
    Ok(marks.map(|_| (line_at(source, start), source[start..end].lines().map(plain).collect())))
}

pub enum Entry<'a> {
    Section(&'a str),
    Pair(String, String),
    /// A section of raw text, and that text.
    Program(&'a str, String),
}

/// As in piglit, quotes do not hide a `#`, except those of a text to be printed.
fn uncommented(line: &str) -> &str {
    let has_text =
        ["expect_printed", "\""].iter().any(|start| line.trim_start().starts_with(start));
    let (mut is_quoted, mut is_escaped) = (false, false);
    let starts_comment = |c: char| {
        is_quoted ^= has_text && c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        c == '#' && !is_quoted
    };
    line[..line.find(starts_comment).unwrap_or(line.len())].trim_end()
}

fn section(line: &str) -> Option<&str> {
    Some(uncommented(line.trim_start().strip_prefix('[')?).strip_suffix(']')?.trim())
}

fn is_known_section(line: &str) -> bool {
    section(line).is_some_and(|name| SECTIONS.contains(&name))
}

fn pair(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let is_word = key.trim().chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_word.then(|| (key.trim(), value.trim()))
}

/// Each entry with the number of the line that it starts on.
pub fn entries(text: &str, first_line: usize) -> Result<Vec<(usize, Entry<'_>)>, Malformed> {
    let mut lines = (first_line..).zip(text.lines()).peekable();
    let mut entries = Vec::new();
    while let Some((number, line)) = lines.next() {
        let mut line = uncommented(line);
        let entry = match section(line) {
            _ if line.is_empty() => continue,
            Some(name @ ("program source" | "program binary")) => {
                let mut body = String::new();
                while let Some((_, line)) = lines.next_if(|(_, line)| !is_known_section(line)) {
                    body.extend([line, "\n"]);
                }
                Entry::Program(name, body)
            }
            Some(name) => Entry::Section(name),
            None => {
                let mut whole = String::new();
                while let Some(start) = line.strip_suffix('\\') {
                    whole.push_str(start);
                    // Files often end a value with a needless `\` and a blank line.
                    let mut has_gap = false;
                    while lines.next_if(|(_, line)| uncommented(line).is_empty()).is_some() {
                        has_gap = true;
                    }
                    let goes_on =
                        |line: &str| section(line).is_none() && !(has_gap && pair(line).is_some());
                    line = lines
                        .next_if(|(_, line)| goes_on(uncommented(line)))
                        .map_or("", |(_, line)| uncommented(line));
                }
                whole.push_str(line);
                match pair(&whole) {
                    Some((key, "")) => {
                        return Err(Malformed::at(number, format!("{} has no value", quoted(key))));
                    }
                    Some((key, value)) => Entry::Pair(key.into(), value.into()),
                    None => {
                        let cause =
                            format!("{} is neither [section] nor key: value", quoted(whole.trim()));
                        return Err(Malformed::at(number, cause));
                    }
                }
            }
        };
        entries.push((number, entry));
    }
    Ok(entries)
}
