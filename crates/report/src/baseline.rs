//! Baselines: deqp-runner's `NAME,STATUS` lines, also as a spreadsheet saves them. Lines that start
//! with `#:`, which deqp-runner takes for comments, say how each case fails.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::way::{Way, symptom_named};
use crate::{Status, Verdict, lines};

const FORM: &str = "expected NAME,STATUS, as in math.exp.f32,Fail";
const SEPARATORS: [char; 3] = [',', ';', '\t'];

/// What a baseline says of a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Listed {
    Fail,
    Crash,
    Timeout,
    /// Fail or crash.
    ExpectedFail,
    /// A warning, which the stand-ins then pass even where the Khronos suite would not.
    Warn,
    /// Any other of deqp-runner's statuses; none of them excuses anything.
    Other,
}

impl Listed {
    fn parse(word: &str) -> Option<Listed> {
        let word = word.to_ascii_lowercase();
        Some(match word.as_str() {
            "fail" => Listed::Fail,
            "crash" => Listed::Crash,
            "timeout" => Listed::Timeout,
            "expectedfail" => Listed::ExpectedFail,
            "warn" => Listed::Warn,
            "pass" | "skip" | "flake" | "knownflake" | "missing" | "unexpectedpass" => {
                Listed::Other
            }
            _ if word.starts_with("unexpectedimprovement(") && word.ends_with(')') => Listed::Other,
            _ => return None,
        })
    }

    pub(crate) fn is_failure(self) -> bool {
        !matches!(self, Listed::Warn | Listed::Other)
    }

    pub(crate) fn judge(self, status: Status) -> Verdict {
        use Listed as L;
        match (self, status) {
            (L::Fail | L::ExpectedFail, Status::Fail)
            | (L::Crash | L::ExpectedFail, Status::Crash)
            | (L::Timeout, Status::Timeout) => Verdict::ExpectedFailure,
            (L::Fail | L::Crash | L::Timeout | L::ExpectedFail, Status::Pass | Status::Skip)
            | (L::Crash | L::Timeout, Status::Fail)
            | (L::Fail | L::Crash | L::ExpectedFail, Status::Warn) => Verdict::Improvement,
            _ if status.is_good() => Verdict::Good,
            _ => Verdict::Unexpected,
        }
    }
}

fn is_name(word: &str) -> bool {
    word.trim_end_matches('.').contains('.') && !word.contains(' ')
}

/// What one line of a baseline says.
pub(crate) enum Line<'a> {
    Blank,
    /// A spreadsheet's heading, or an entry that is commented out.
    Idle,
    Comment(&'a str),
    Way(&'a str, Way),
    Entry {
        case: &'a str,
        status: &'a str,
        listed: Listed,
        comment: &'a str,
    },
}

impl<'a> Line<'a> {
    /// A heading can only come before the first entry.
    fn parse(line: &'a str, is_before_entries: bool) -> Result<Line<'a>> {
        let bare = |text: &'a str| {
            text.trim_matches(|c: char| c.is_whitespace() || ",;\"\u{feff}".contains(c))
        };
        // No name or status holds a separator, a quote or a `#`, so nothing needs unescaping.
        let (entry, comment) = line.split_once('#').unwrap_or((line, ""));
        let mut fields: Vec<&str> = entry.split(SEPARATORS).map(lines::unquoted).collect();
        while fields.pop_if(|field| field.is_empty()).is_some() {}
        let (case, status, remarks) = match &fields[..] {
            [] if line.contains('#') => return Line::of_comment(bare(comment)),
            [] | ["sep="] => return Ok(Line::Blank),
            [case, status, remarks @ ..] if !case.is_empty() => (*case, *status, remarks),
            _ => bail!("{FORM}; found {line:?}"),
        };
        let Some(listed) = Listed::parse(status) else {
            ensure!(Listed::parse(case).is_none(), "the status comes first; {FORM}");
            if is_before_entries && !is_name(case) && !is_name(status) {
                return Ok(Line::Idle);
            }
            bail!("{status:?} is not a status; use Fail, Crash, Timeout or ExpectedFail");
        };
        let is_failure = |word: &str| Listed::parse(word).is_some_and(Listed::is_failure);
        let has_second = match remarks {
            [first, second, ..] if is_name(first) => is_failure(second),
            [first, ..] => is_failure(first),
            [] => false,
        };
        ensure!(
            !has_second,
            "the line has two statuses; {FORM}, and ExpectedFail for a case that fails or crashes"
        );
        Ok(Line::Entry { case, status, listed, comment: bare(comment) })
    }

    /// `text` follows the `#`.
    fn of_comment(text: &'a str) -> Result<Line<'a>> {
        let rest = text.strip_prefix(':').map(str::trim_start);
        // Any other comment may start with a colon too.
        let is_way = |way: &str| {
            let mut words = way.split([' ', '\t', ',', ';']).filter(|word| !word.is_empty());
            words.next().is_some_and(|word| symptom_named(word).is_ok())
                || words.next().is_some_and(is_name)
        };
        let way = rest.and_then(|rest| rest.split_once([' ', '\t', ',', ';']));
        if let Some((case, way)) = way.filter(|(case, way)| is_name(case) && is_way(way)) {
            return Ok(Line::Way(case, way.parse()?));
        }
        let is_entry = text
            .split_once(',')
            .is_some_and(|(case, status)| is_name(case) && Listed::parse(status.trim()).is_some());
        Ok(if is_entry { Line::Idle } else { Line::Comment(text.trim_matches(['#', ' '])) })
    }

    /// Each line of `text`, which is the file at `path`, with what it says.
    pub(crate) fn all(text: &'a str, path: &Path) -> Result<Vec<(&'a str, Line<'a>)>> {
        let (mut all, mut cases) = (Vec::new(), HashSet::new());
        for (number, text) in lines::numbered(text) {
            let place = || format!("{}:{number}", path.display());
            let line = Line::parse(text.trim(), cases.is_empty()).with_context(place)?;
            if let Line::Entry { case, .. } = line {
                ensure!(cases.insert(case), "{}: {case} is listed twice", place());
            }
            all.push((text, line));
        }
        Ok(all)
    }
}

pub(crate) fn way_line(case: &str, way: &Way) -> String {
    format!("#: {case} {way}")
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    #[serde(rename = "baseline")]
    entries: BTreeMap<String, Listed>,
    /// Also of known flakes, which need no entry.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    ways: BTreeMap<String, Vec<Way>>,
    /// The comment over each entry.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    titles: BTreeMap<String, String>,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Baseline> {
        let (mut baseline, text) = (Baseline::default(), lines::read(path)?);
        // The comment that later entries stand under, and whether one already does.
        let (mut heading, mut is_in_use) = (Vec::<&str>::new(), false);
        for (_, line) in Line::all(&text, path)? {
            match line {
                Line::Idle => {}
                Line::Blank => heading.clear(),
                Line::Comment(text) => {
                    heading.retain(|_| !is_in_use);
                    heading.extend(Some(text).filter(|text| text.contains(char::is_alphanumeric)));
                    is_in_use = false;
                }
                Line::Way(case, way) => {
                    // Ways come before the entries where sorting has torn the comments from them.
                    heading.retain(|_| is_in_use);
                    baseline.ways.entry(case.into()).or_default().push(way);
                }
                Line::Entry { case, listed, comment, .. } => {
                    let title = if comment.is_empty() { heading.join(" ") } else { comment.into() };
                    baseline.titles.extend((!title.is_empty()).then(|| (case.into(), title)));
                    baseline.entries.insert(case.into(), listed);
                    is_in_use = true;
                }
            }
        }
        Ok(baseline)
    }

    pub fn get(&self, case: &str) -> Option<Listed> {
        self.entries.get(case).copied()
    }

    pub(crate) fn ways(&self, case: &str) -> &[Way] {
        self.ways.get(case).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn title(&self, case: &str) -> Option<&str> {
        self.titles.get(case).map(String::as_str)
    }

    /// Of the cases that have an entry or a way.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let unlisted = self.ways.keys().filter(|case| !self.entries.contains_key(*case));
        self.entries.keys().chain(unlisted).map(String::as_str)
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::lines::tests::{saved, utf_16};

    pub fn baseline(bytes: impl AsRef<[u8]>) -> Result<Baseline> {
        Baseline::read(saved(bytes).path())
    }

    #[test]
    fn a_baseline_reads_the_same_however_it_was_saved() {
        let text = "a.b,Fail\nc.d,Crash\n";
        let clean = baseline(text).unwrap();
        assert_eq!(clean.names().count(), 2);
        for saved in [
            "\u{feff}# why\r\n\r\n \"a.b\" , Fail ,\r\n,,\r\nc.d,Crash,1.5  ",
            "# why\ra.b,Fail\rc.d,Crash\r",
            "sep=;\na.b;Fail;1,5\nc.d;Crash",
            "Test no.,Status\na.b,Fail,\"see bug, crash\"\nc.d,Crash,flake",
            "Test name\tExpected result\na.b\tfail\nc.d\tCRASH",
            "case,status,comment\n\"# why, and how\",,\na.b,Fail,\"bug 7, open\"\nc.d,Crash # Fail once",
        ] {
            assert_eq!(baseline(saved).unwrap().entries, clean.entries, "{saved}");
        }
        for bytes in utf_16(text) {
            assert_eq!(baseline(bytes).unwrap(), clean);
        }
    }

    #[test]
    fn a_bad_line_is_named() {
        for (text, cause) in [
            ("\na.b", ":2: expected NAME,STATUS"),
            ("a.b,Nope", ":1: \"Nope\" is not"),
            ("a.b,Fail\nname,status", ":2: \"status\" is not"),
            ("Fail,a.b", ":1: the status comes first"),
            ("a.b,Fail,c.d,Crash", ":1: the line has two statuses"),
            ("a.b,Fail,Crash", ":1: the line has two statuses"),
            ("a.b,Fail\n#\na.b,Crash", ":3: a.b is listed twice"),
            ("a\0.\0b\0", ":1: there is a NUL"),
        ] {
            let error = format!("{:#}", baseline(text).unwrap_err());
            assert!(error.contains(cause), "{error}");
        }
    }
}
