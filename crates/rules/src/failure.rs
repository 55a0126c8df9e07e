//! How a case broke a rule.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::{Harm, Khronos, Rule};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Symptom {
    WrongValue,
    /// A zero, where only the other zero is allowed.
    SignOfZero,
    /// An output still holds the poison.
    NotWritten,
    /// Memory outside an output has changed.
    Overwritten,
    /// A valid call gave an error.
    Refused,
    /// An invalid call succeeded.
    Accepted,
    /// An invalid call gave another error than its own.
    WrongCode,
    Crash,
    /// A call did not return, or what it promised never came.
    Hang,
}

impl Symptom {
    /// Whether it ends a case, and so hides what would have come later.
    pub fn is_fatal(self) -> bool {
        matches!(self, Symptom::Crash | Symptom::Hang)
    }

    /// The harm of breaking `rule` in this way.
    fn harm(self, rule: &Rule) -> Harm {
        match self {
            Symptom::WrongValue | Symptom::NotWritten | Symptom::Overwritten => rule.harm,
            Symptom::SignOfZero => Harm::Detail,
            Symptom::Accepted | Symptom::WrongCode => Harm::InvalidCall,
            Symptom::Refused | Symptom::Crash | Symptom::Hang => Harm::ValidProgramFails,
        }
    }
}

/// It repeats what the rule says, so that a run can be read without the cases that made it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub rule: String,
    pub text: String,
    pub link: String,
    /// Whether the rule binds this device. If not, the failure is only a warning.
    pub binding: bool,
    pub harm: Harm,
    pub khronos: Khronos,
    /// The function or built-in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<String>,
    pub symptom: Symptom,
    /// The error that the call gave.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    /// The errors that an invalid call should have given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    /// Each class of inputs that shows it, as `aspect=value` words, such as `width=4 operands=constant`.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub inputs: BTreeSet<String>,
    /// How many results were wrong, where a check of many results counted them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wrong: Option<u64>,
    /// The line of a build log, or of a dying driver's output, that says what went wrong.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub complaint: Option<String>,
    /// The driver's frames at a crash, innermost first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub frames: Vec<String>,
}

impl Failure {
    /// A part of a sweep gives up after so many wrong results, since each takes long to judge.
    pub const MOST_WRONG: u64 = 1 << 21;

    pub fn new(rule: &Rule, binding: bool, symptom: Symptom) -> Failure {
        Failure {
            rule: rule.id.into(),
            text: rule.text.into(),
            link: rule.section.link(),
            binding,
            harm: symptom.harm(rule),
            khronos: rule.khronos,
            call: None,
            symptom,
            code: None,
            expected: None,
            inputs: BTreeSet::new(),
            wrong: None,
            complaint: None,
            frames: Vec::new(),
        }
    }

    /// Whether it is only a wrong answer to a question, which leaves memory and the driver as they were.
    pub fn is_harmless(&self) -> bool {
        match self.symptom {
            Symptom::WrongCode | Symptom::SignOfZero => true,
            Symptom::WrongValue => self.harm == Harm::Detail,
            _ => false,
        }
    }

    /// Whether the Khronos suite would fail a device for it.
    pub fn fails_khronos(&self) -> bool {
        self.khronos == Khronos::Only || (self.khronos == Khronos::Also && self.binding)
    }

    fn differs_only_in_inputs(&self, other: &Failure) -> bool {
        (&self.rule, &self.call, self.symptom, &self.code)
            == (&other.rule, &other.call, other.symptom, &other.code)
    }
}

/// Makes one of all that differ only in their inputs, and keeps the order.
pub fn merged(failures: impl IntoIterator<Item = Failure>) -> Vec<Failure> {
    let mut merged: Vec<Failure> = Vec::new();
    for failure in failures {
        match merged.iter_mut().find(|earlier| earlier.differs_only_in_inputs(&failure)) {
            Some(earlier) => {
                earlier.inputs.extend(failure.inputs);
                earlier.wrong = earlier.wrong.into_iter().chain(failure.wrong).reduce(|a, b| a + b);
            }
            None => merged.push(failure),
        }
    }
    merged
}

/// The first line of a driver's `text` that complains, from its complaint on, since the name of a
/// temporary file may come before that. A line that ends in a colon takes the next with it.
pub fn complaint(text: &str) -> Option<String> {
    static COMPLAINT: LazyLock<Regex> = LazyLock::new(|| {
        let words = r"error|assert(ion)?|panicked|fatal|unreachable|unimplemented|undefined symbol";
        let of_malloc = r"(free|malloc|realloc|munmap_chunk)\(\):|double free|corrupted ";
        Regex::new(&format!(r"(?i)\b(({words})\b|{of_malloc})(.*:\s*\n)?.*")).expect("it is valid")
    });
    let words: Vec<&str> = COMPLAINT.find(text)?.as_str().split_whitespace().collect();
    Some(format!("{:.300}", words.join(" ")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::general::{GUARDS, VALID_CALL};

    #[test]
    fn failures_merge_only_if_they_differ_in_nothing_but_inputs() {
        let failure = |symptom, inputs: &str| Failure {
            inputs: [inputs.into()].into(),
            wrong: Some(3),
            ..Failure::new(&VALID_CALL, true, symptom)
        };
        let all = [
            failure(Symptom::Hang, "b"),
            failure(Symptom::Crash, "a"),
            failure(Symptom::Hang, "a"),
        ];
        let found: Vec<_> =
            merged(all).iter().map(|it| (it.symptom, it.inputs.len(), it.wrong)).collect();
        assert_eq!(found, [(Symptom::Hang, 2, Some(6)), (Symptom::Crash, 1, Some(3))]);
    }

    #[test]
    fn harm_follows_what_happened() {
        let harm = |symptom| Failure::new(&GUARDS, true, symptom).harm;
        assert_eq!(
            [Symptom::Overwritten, Symptom::Refused, Symptom::SignOfZero, Symptom::Accepted]
                .map(harm),
            [Harm::WrongResult, Harm::ValidProgramFails, Harm::Detail, Harm::InvalidCall]
        );
    }

    #[test]
    fn a_complaint_leaves_out_the_file_before_it() {
        let log = "started\n/t/x_Ab.cl:3:9: error: no 'half4'\r\nerror: more";
        assert_eq!(complaint(log).unwrap(), "error: no 'half4'");
        assert_eq!(complaint("free(): invalid size\n").unwrap(), "free(): invalid size");
        assert_eq!(complaint("Errors:\nError in x:\n  no y\nz").unwrap(), "Error in x: no y");
        assert_eq!(complaint("2 warnings"), None);
    }
}
