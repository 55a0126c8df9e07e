//! Which rule a check belongs to, and so whether a check that does not hold fails or warns.

use std::fmt::Display;

use cl::{Version, trace};
use rules::general::{self, VALID_CALL, WRONG_KIND};
use rules::{Binds, Failure, Harm, Rule, Symptom};

use crate::{FailedCheck, Notice, Result, Stop, Test};

impl Test<'_> {
    /// Runs checks that belong to another rule than the case's first, which the case lists with
    /// [`Case::also`](crate::Case::also). If that rule does not bind the device, even a refused
    /// call in them is only a warning, so they should hold nothing but what the rule is about.
    pub fn under<T>(&self, rule: &Rule, checks: impl FnOnce() -> Result<T>) -> Result<T> {
        let rules = &self.session.case(self.assignment.case).rules;
        let is_listed = rules.contains(rule) || general::ALL.contains(rule);
        debug_assert!(is_listed, "the case does not list the rule {}", rule.id);
        let outer = self.rule.replace(*rule);
        let result = checks();
        self.rule.set(outer);
        let is_binding = self.is_bound_by(rule)?;
        if result.is_err() && !is_binding {
            // At once, since the driver may crash as the case's objects are released.
            trace::confirm(false);
        }
        result.map_err(|stop| match stop {
            Stop::Refused { error, detail } if !is_binding && error.code().is_some() => {
                self.taint();
                FailedCheck::of_refusal(&error, &detail).under(rule).into()
            }
            Stop::Fail(check) => (*check).under(rule).into(),
            other => other,
        })
    }

    /// For a valid call that `rule` says must be accepted, such as a build with a standard option.
    /// A refusal then breaks that rule, and not [`VALID_CALL`].
    pub fn must_accept<T>(&self, rule: &Rule, call: impl FnOnce() -> Result<T>) -> Result<T> {
        let as_failed_check = |stop: Stop| match stop {
            Stop::Refused { error, detail } if error.code().is_some() => {
                self.taint();
                FailedCheck::of_refusal(&error, &detail).into()
            }
            other => other,
        };
        self.under(rule, || call().map_err(as_failed_check))
    }

    /// Reports that the device has broken `rule`, and goes on.
    pub fn broke(&self, rule: &Rule, message: impl Display) {
        let broken: Result = self.under(rule, || Err(Stop::fail(message)));
        broken.unwrap_or_else(|stop| _ = self.stopped(stop));
    }

    /// Reports a failed check and goes on, so that it does not hide the next.
    pub fn go_on(&self, checked: Result) -> Result {
        match checked {
            Err(stop @ Stop::Fail(_)) if self.can_go_on() => _ = self.stopped(stop),
            other => other?,
        }
        Ok(())
    }

    pub fn is_bound_by(&self, rule: &Rule) -> Result<bool> {
        Ok(match rule.binds {
            Binds::Always => true,
            Binds::Since(major, minor) => self.version >= Version(major, minor),
            Binds::Before(major, minor) => self.version < Version(major, minor),
            Binds::SinceRevision(extension, first) => {
                trace::unless_at_fault(|| self.device.extension_revision(extension))? >= Some(first)
            }
            Binds::Never => false,
        })
    }

    /// Records the failure that `stop` stands for, if any, and turns it into a warning unless its
    /// rule binds the device.
    pub(crate) fn judged(&self, stop: Stop) -> Stop {
        let mut check = match &stop {
            Stop::Fail(check) => (**check).clone(),
            Stop::Refused { error, detail } => {
                FailedCheck::of_refusal(error, detail).under(&VALID_CALL)
            }
            Stop::Skip(_) | Stop::Warn(_) | Stop::Error(_) | Stop::Halt(_) => return stop,
        };
        if self.account.borrow().follows_wrong_kind {
            self.taint();
            check.rule = Some(WRONG_KIND);
        }
        let rule = check.rule.unwrap_or(self.rule.get());
        let is_binding = self.is_bound_by(&rule).unwrap_or(true);
        self.record(check.failure(&rule, is_binding), &check.message);
        for other in &check.others {
            let rule = other.rule.unwrap_or(self.rule.get());
            self.record(
                other.failure(&rule, is_binding && self.is_bound_by(&rule).unwrap_or(true)),
                &other.message,
            );
        }
        match is_binding {
            true => stop,
            false => Stop::Warn(format!("{}: {}", only_warns(&rule), check.message)),
        }
    }

    /// Also tells the runner, so that a later crash does not hide the failure.
    fn record(&self, mut failure: Failure, message: &str) {
        let mut account = self.account.borrow_mut();
        failure.call = failure.call.or(self.session.case(self.assignment.case).call.clone());
        if failure.inputs.is_empty() {
            failure.inputs.extend(account.variant.iter().map(|name| format!("variant={name}")));
        }
        (self.notify)(Notice::Failed(Box::new(failure.clone()), message.into()));
        account.failures.push(failure);
    }
}

/// Begins the message of a failure that its rule excuses.
pub fn only_warns(rule: &Rule) -> String {
    match rule.binds {
        _ if rule.id == WRONG_KIND.id => {
            "a driver need not notice a handle of the wrong kind".into()
        }
        binds => binds.to_string(),
    }
}

impl FailedCheck {
    /// `detail` follows the error in the message, and may hold a build log.
    pub(crate) fn of_refusal(error: &cl::Error, detail: &str) -> FailedCheck {
        let (call, symptom) = match error {
            cl::Error::Code { function, .. }
            | cl::Error::Null(function)
            | cl::Error::Missing(function)
            | cl::Error::Withheld(function) => (Some(function.to_string()), Symptom::Refused),
            cl::Error::Absurd { .. } => (None, Symptom::WrongValue),
        };
        let complaint = detail.split_once('\n').and_then(|(_, log)| rules::complaint(log));
        let check = FailedCheck::new(symptom, format!("{error}{detail}"));
        FailedCheck { call, code: error.code(), complaint, ..check }
    }

    /// The innermost rule stays.
    pub(crate) fn under(self, rule: &Rule) -> FailedCheck {
        FailedCheck { rule: self.rule.or(Some(*rule)), ..self }
    }

    pub(crate) fn failure(&self, rule: &Rule, is_binding: bool) -> Failure {
        let failure = Failure::new(rule, is_binding, self.symptom);
        let is_special = |class: &String| class.ends_with("values=special");
        let is_detail = !self.inputs.is_empty() && self.inputs.iter().all(is_special);
        Failure {
            harm: if is_detail { Harm::Detail } else { failure.harm },
            call: self.call.clone(),
            code: self.code.map(|code| cl::Code(code).to_string()),
            inputs: self.inputs.iter().cloned().collect(),
            expected: self.expected.clone(),
            wrong: self.wrong,
            complaint: self.complaint.clone(),
            ..failure
        }
    }
}
