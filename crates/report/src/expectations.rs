//! Baselines, skips and flakes: deqp-runner's files, with its rules.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::{Status, Verdict, lines};

/// What a baseline says of a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Listed {
    Fail,
    Crash,
    Timeout,
    /// Fail or crash.
    ExpectedFail,
    /// Any other of deqp-runner's statuses; none of them excuses anything.
    Other,
}

impl Listed {
    fn parse(word: &str) -> Result<Listed> {
        Ok(match word {
            "Fail" => Listed::Fail,
            "Crash" => Listed::Crash,
            "Timeout" => Listed::Timeout,
            "ExpectedFail" => Listed::ExpectedFail,
            "Pass" | "Skip" | "Warn" | "Flake" | "KnownFlake" | "Missing" | "UnexpectedPass" => {
                Listed::Other
            }
            _ if word.starts_with("UnexpectedImprovement(") && word.ends_with(')') => Listed::Other,
            _ => bail!("{word:?} is not a status; use Fail, Crash, Timeout or ExpectedFail"),
        })
    }

    fn judge(self, status: Status) -> Verdict {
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
        // No name or status holds a comma or a quote, so a spreadsheet's quotes are only dropped.
        let mut fields: Vec<&str> =
            line.split(',').map(|field| field.trim().trim_matches('"')).collect();
        while fields.pop_if(|field| field.is_empty()).is_some() {}
        let (name, status) = match fields[..] {
            [] => return Ok(()),
            [name, status] if !name.is_empty() => (name, status),
            [name, status, seconds] if !name.is_empty() && seconds.parse::<f64>().is_ok() => {
                (name, status)
            }
            _ => bail!("expected NAME,STATUS or NAME,STATUS,SECONDS, found {line:?}"),
        };
        match self.0.insert(name.into(), Listed::parse(status)?) {
            Some(_) => Err(anyhow!("{name} is listed twice")),
            None => Ok(()),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}

/// Unanchored regular expressions for case names.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct Patterns(Vec<(String, Regex)>);

fn compile(line: &str) -> Result<(String, Regex), regex::Error> {
    let undotted = line.replace('.', "");
    let is_plain =
        !undotted.contains(['\\', '+', '*', '?', '(', ')', '|', '[', ']', '{', '}', '^', '$']);
    Ok((line.into(), Regex::new(&if is_plain { regex::escape(line) } else { line.into() })?))
}

impl Patterns {
    pub fn read(paths: &[PathBuf]) -> Result<Patterns> {
        let mut patterns = Vec::new();
        for path in paths {
            for (number, line) in lines::entries(&lines::read(path)?) {
                patterns
                    .push(compile(line).with_context(|| format!("{}:{number}", path.display()))?);
            }
        }
        Ok(Patterns(patterns))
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

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Expectations {
    pub baseline: Baseline,
    pub skips: Patterns,
    pub flakes: Patterns,
}

impl Expectations {
    pub fn judge(&self, case: &str, status: Status) -> Verdict {
        let listed = self.baseline.0.get(case).filter(|_| self.skips.matching(case).is_none());
        match listed.unwrap_or(&Listed::Other).judge(status) {
            verdict
                if verdict.is_bad()
                    && status != Status::Error
                    && self.flakes.matching(case).is_some() =>
            {
                Verdict::KnownFlake
            }
            verdict => verdict,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn baseline(text: &str) -> Result<Baseline> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        Baseline::read(file.path())
    }

    fn patterns(line: &str) -> Patterns {
        vec![line.to_owned()].try_into().unwrap()
    }

    #[test]
    fn every_pair_of_listed_and_found_follows_the_rules() {
        use Status::*;
        let found = [Pass, Skip, Warn, Fail, Crash, Timeout, Error];
        // Good, Expected, Improvement, Unexpected.
        let rows = [
            ("Pass", "GGGUUUU"),
            ("Fail", "IIIEUUU"),
            ("Crash", "IIIIEUU"),
            ("Timeout", "IIGIUEU"),
            ("ExpectedFail", "IIIEEUU"),
        ];
        for (listed, verdicts) in rows {
            let expectations = Expectations {
                baseline: baseline(&format!("a.b,{listed}")).unwrap(),
                ..Default::default()
            };
            let initials: String = found
                .iter()
                .map(|status| format!("{:?}", expectations.judge("a.b", *status)).remove(0))
                .collect();
            assert_eq!(initials, verdicts, "{listed}");
        }
    }

    #[test]
    fn a_known_flake_excuses_the_driver_but_never_us() {
        let expectations = Expectations { flakes: patterns("a.b"), ..Default::default() };
        assert_eq!(expectations.judge("a.b", Status::Crash), Verdict::KnownFlake);
        assert_eq!(expectations.judge("a.b", Status::Error), Verdict::Unexpected);
    }

    #[test]
    fn a_listed_failure_that_is_told_to_skip_is_no_improvement() {
        let expectations = Expectations {
            baseline: baseline("a.b,Fail").unwrap(),
            skips: patterns("a.b"),
            ..Default::default()
        };
        assert_eq!(expectations.judge("a.b", Status::Skip), Verdict::Good);
    }

    #[test]
    fn dots_are_literal_unless_something_else_is_special() {
        assert!(patterns("a.b").matching("xa.by").is_some());
        assert!(patterns("a.b").matching("a_b").is_none());
        assert!(patterns("^a.b").matching("a_b").is_some());
    }

    #[test]
    fn a_baseline_reads_the_same_however_it_was_saved() {
        let clean = baseline("a.b,Fail\nc.d,Crash\n").unwrap();
        let saved = "\u{feff}# why\r\n\r\n \"a.b\" , Fail ,\r\n,,\r\nc.d,Crash,1.5  ";
        assert_eq!(baseline(saved).unwrap(), clean);
        assert_eq!(baseline("# why\ra.b,Fail\rc.d,Crash\r").unwrap(), clean);
    }

    #[test]
    fn a_bad_line_is_named() {
        for (text, cause) in [
            ("\na.b", ":2: expected NAME,STATUS"),
            ("a.b,Nope", ":1: \"Nope\" is not"),
            ("a.b,Fail\n#\na.b,Crash", ":3: a.b is listed twice"),
        ] {
            let error = format!("{:#}", baseline(text).unwrap_err());
            assert!(error.contains(cause), "{error}");
        }
    }
}
