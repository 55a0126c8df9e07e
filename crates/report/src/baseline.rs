//! Baselines: deqp-runner's `NAME,STATUS` lines, also as a spreadsheet saves them.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::{Status, Verdict, lines};

const FORM: &str = "expected NAME,STATUS, as in math.exp.f32,Fail";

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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Baseline(BTreeMap<String, Listed>);

impl Baseline {
    pub fn read(path: &Path) -> Result<Baseline> {
        let mut baseline = Baseline::default();
        for (number, line) in lines::entries(&lines::read(path)?) {
            baseline.add(line).with_context(|| format!("{}:{number}", path.display()))?;
        }
        Ok(baseline)
    }

    fn add(&mut self, line: &str) -> Result<()> {
        // No name or status holds a separator, a quote or a `#`, so nothing needs unescaping.
        let entry = line.split('#').next().unwrap_or_default();
        let mut fields: Vec<&str> = entry.split([',', ';', '\t']).map(lines::unquoted).collect();
        while fields.pop_if(|field| field.is_empty()).is_some() {}
        let (name, status, remarks) = match &fields[..] {
            [] | ["sep="] => return Ok(()),
            [name, status, remarks @ ..] if !name.is_empty() => (*name, *status, remarks),
            _ => bail!("{FORM}; found {line:?}"),
        };
        let Some(listed) = Listed::parse(status) else {
            ensure!(Listed::parse(name).is_none(), "the status comes first; {FORM}");
            // A heading.
            if self.0.is_empty() && !is_name(name) && !is_name(status) {
                return Ok(());
            }
            bail!("{status:?} is not a status; use Fail, Crash, Timeout or ExpectedFail");
        };
        let is_failure = |word: &str| {
            Listed::parse(word).is_some_and(|it| !matches!(it, Listed::Warn | Listed::Other))
        };
        let has_second = match remarks {
            [first, second, ..] if is_name(first) => is_failure(second),
            [first, ..] => is_failure(first),
            [] => false,
        };
        ensure!(
            !has_second,
            "the line has two statuses; {FORM}, and ExpectedFail for a case that fails or crashes"
        );
        ensure!(self.0.insert(name.into(), listed).is_none(), "{name} is listed twice");
        Ok(())
    }

    pub(crate) fn get(&self, case: &str) -> Option<Listed> {
        self.0.get(case).copied()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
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
            assert_eq!(baseline(saved).unwrap(), clean, "{saved}");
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
