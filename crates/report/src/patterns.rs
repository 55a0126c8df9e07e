//! Skips and flakes: deqp-runner's lists of regular expressions.

use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::lines;

/// Unanchored regular expressions for case names.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct Patterns(Vec<(String, Regex)>);

fn compile(line: &str) -> Result<(String, Regex), regex::Error> {
    let is_plain =
        !line.contains(['\\', '+', '*', '?', '(', ')', '|', '[', ']', '{', '}', '^', '$']);
    Ok((line.into(), Regex::new(&if is_plain { regex::escape(line) } else { line.into() })?))
}

/// The pattern on a line of a file, if it has one.
fn parse(line: &str) -> Result<Option<(String, Regex)>> {
    static COMMENT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"#.*|[\s,;]//.*").expect("it is valid"));
    // A list may be shared with piglit, whose names hold spaces, but only after an `@`.
    static SECOND_WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"^[^@{\[]*[\s,;"']"#).expect("it is valid"));
    let entry = COMMENT.replace(line, "");
    let pattern = lines::unquoted(entry.trim_end_matches([',', ';', ' ', '\t']));
    if pattern.is_empty() {
        return Ok(None);
    }
    ensure!(
        !SECOND_WORD.is_match(pattern),
        "no name holds a space, a comma or a quote, but {line:?} does; give one pattern a line, \
         and start a comment with #"
    );
    let (pattern, regex) = compile(pattern)?;
    ensure!(
        !regex.is_match("") && regex.find_iter("a.b").all(|found| !found.is_empty()),
        "{pattern:?} matches the empty string, and so every case; look for a stray | or *, or \
         write .+ for every case"
    );
    Ok(Some((pattern, regex)))
}

impl Patterns {
    pub fn read(paths: &[PathBuf]) -> Result<Patterns> {
        let mut patterns = Vec::new();
        for path in paths {
            for (number, line) in lines::entries(&lines::read(path)?) {
                patterns
                    .extend(parse(line).with_context(|| format!("{}:{number}", path.display()))?);
            }
        }
        Ok(Patterns(patterns))
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(line, _)| line.as_str())
    }

    /// Adds those of `other` that it lacks.
    pub(crate) fn include(&mut self, other: &Patterns) {
        for pattern in &other.0 {
            if self.lines().all(|line| line != pattern.0) {
                self.0.push(pattern.clone());
            }
        }
    }

    /// The first line that matches.
    pub fn matching(&self, case: &str) -> Option<&str> {
        self.0.iter().find(|(_, regex)| regex.is_match(case)).map(|(line, _)| line.as_str())
    }

    /// The lines that match none of `cases`.
    pub fn unused(&self, cases: &[&str]) -> Vec<&str> {
        let is_used = |regex: &Regex| cases.iter().any(|case| regex.is_match(case));
        self.0.iter().filter(|(_, regex)| !is_used(regex)).map(|(line, _)| line.as_str()).collect()
    }
}

impl TryFrom<Vec<String>> for Patterns {
    type Error = regex::Error;

    fn try_from(lines: Vec<String>) -> Result<Self, regex::Error> {
        lines.iter().map(|line| compile(line)).collect::<Result<_, _>>().map(Patterns)
    }
}

impl From<Patterns> for Vec<String> {
    fn from(patterns: Patterns) -> Self {
        patterns.0.into_iter().map(|(line, _)| line).collect()
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::lines::tests::{saved, utf_16};

    pub fn patterns(bytes: impl AsRef<[u8]>) -> Result<Patterns> {
        Patterns::read(&[saved(bytes).path().into()])
    }

    #[test]
    fn dots_are_literal_unless_something_else_is_special() {
        assert!(patterns("a.b").unwrap().matching("xa.by").is_some());
        assert!(patterns("a.b").unwrap().matching("a_b").is_none());
        assert!(patterns("^a.b").unwrap().matching("a_b").is_some());
    }

    #[test]
    fn a_list_reads_the_same_however_it_was_saved() {
        let texts = [
            "\"a.b\"\n'^c{1,2}$'\nspec@gl 1",
            "a.b # why, and how\n^c{1,2}$\t// why\nspec@gl 1",
            "\"# why, and how\",\n,\na.b,\n\"^c{1,2}$\";;\nspec@gl 1",
        ];
        let utf_16 = utf_16("a.b\r\n^c{1,2}$\r\nspec@gl 1\r\n");
        for bytes in texts.map(Vec::from).into_iter().chain(utf_16) {
            assert_eq!(Vec::from(patterns(bytes).unwrap()), ["a.b", "^c{1,2}$", "spec@gl 1"]);
        }
    }

    #[test]
    fn a_line_that_would_match_everything_or_nothing_is_refused() {
        for (line, cause) in [
            ("a|b|", "empty string"),
            (r"zz|\b", "empty string"),
            ("(a)*", "empty string"),
            ("a.b,Fail", "one pattern a line"),
            ("a.b c.d", "one pattern a line"),
        ] {
            let error = format!("{:#}", patterns(format!("\n{line}")).unwrap_err());
            assert!(error.contains(":2: ") && error.contains(cause), "{error}");
        }
    }
}
