//! How a case broke a rule.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{Harm, Khronos, Rule};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Symptom {
    WrongValue,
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
    /// Each class of inputs that shows it, as `aspect=value` words, such as `width=4 operands=constant`.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub inputs: BTreeSet<String>,
}

impl Failure {
    pub fn new(rule: &Rule, binding: bool, symptom: Symptom) -> Failure {
        Failure {
            rule: rule.id.into(),
            text: rule.text.into(),
            link: rule.section.link(),
            binding,
            harm: rule.harm,
            khronos: rule.khronos,
            call: None,
            symptom,
            code: None,
            inputs: BTreeSet::new(),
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
            Some(earlier) => earlier.inputs.extend(failure.inputs),
            None => merged.push(failure),
        }
    }
    merged
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::general::VALID_CALL;

    #[test]
    fn failures_merge_only_if_they_differ_in_nothing_but_inputs() {
        let failure = |symptom, inputs: &str| Failure {
            inputs: [inputs.into()].into(),
            ..Failure::new(&VALID_CALL, true, symptom)
        };
        let all = [
            failure(Symptom::Hang, "b"),
            failure(Symptom::Crash, "a"),
            failure(Symptom::Hang, "a"),
        ];
        let found: Vec<_> = merged(all).iter().map(|it| (it.symptom, it.inputs.len())).collect();
        assert_eq!(found, [(Symptom::Hang, 2), (Symptom::Crash, 1)]);
    }
}
