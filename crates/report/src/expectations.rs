//! What a baseline, skips and flakes make of a status, by deqp-runner's rules.

use rules::Symptom;
use serde::{Deserialize, Serialize};

use crate::way::Way;
use crate::{Baseline, Listed, Patterns, Status, Verdict};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Expectations {
    #[serde(flatten)]
    pub baseline: Baseline,
    pub skips: Patterns,
    pub flakes: Patterns,
}

impl Expectations {
    /// Whether a stand-in is to pass a warning that the Khronos suite would fail.
    pub fn excuses_warning(&self, case: &str) -> bool {
        self.baseline.get(case) == Some(Listed::Warn) || self.flakes.matching(case).is_some()
    }

    /// Whether the baseline lists a call of this case that never returns, or a wait that never ends.
    pub fn expects_hang(&self, case: &str) -> bool {
        self.baseline.get(case) == Some(Listed::Timeout)
            || self.baseline.ways(case).iter().any(|way| way.symptom == Symptom::Hang)
    }

    /// Whether a case is known to fail differently from run to run.
    pub(crate) fn is_unsteady(&self, case: &str) -> bool {
        self.baseline.get(case) == Some(Listed::ExpectedFail)
            || self.flakes.matching(case).is_some()
    }

    /// What is new in the ways that were `found`, of a case whose status is excused.
    pub(crate) fn news(&self, case: &str, found: &[Way]) -> Vec<String> {
        let listed = self.baseline.ways(case);
        let is_compared = |way: &&Way| match way.symptom.is_fatal() {
            true => !listed.is_empty() && self.baseline.get(case) != Some(Listed::ExpectedFail),
            // What brings a driver down in one run may spoil anything in the next.
            false if self.is_unsteady(case) => listed.iter().any(|way| !way.symptom.is_fatal()),
            false => !listed.is_empty(),
        };
        found
            .iter()
            .filter(is_compared)
            .filter_map(|way| way.news(listed, !self.is_unsteady(case)))
            .collect()
    }

    pub fn judge(&self, case: &str, status: Status) -> Verdict {
        let is_left_out = status == Status::Skip && self.skips.matching(case).is_some();
        let listed = self.baseline.get(case).filter(|_| !is_left_out);
        match listed.unwrap_or(Listed::Other).judge(status) {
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
    use crate::baseline::tests::baseline;
    use crate::patterns::tests::patterns;

    #[test]
    fn a_hang_is_expected_by_its_status_or_by_its_way() {
        let text = "a.status,Timeout\na.way,Fail\n#: a.way hang some.rule\na.other,Fail\n";
        let expectations = Expectations { baseline: baseline(text).unwrap(), ..Default::default() };
        let found =
            ["a.status", "a.way", "a.other", "a.new"].map(|it| expectations.expects_hang(it));
        assert_eq!(found, [true, true, false, false]);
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
                baseline: baseline(format!("a.b,{listed}")).unwrap(),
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
        let expectations = Expectations { flakes: patterns("a.b").unwrap(), ..Default::default() };
        assert_eq!(expectations.judge("a.b", Status::Crash), Verdict::KnownFlake);
        assert_eq!(expectations.judge("a.b", Status::Error), Verdict::Unexpected);
    }

    #[test]
    fn a_listed_failure_that_is_told_to_skip_is_no_improvement() {
        let expectations = Expectations {
            baseline: baseline("a.b,Fail").unwrap(),
            skips: patterns("a.b").unwrap(),
            ..Default::default()
        };
        assert_eq!(expectations.judge("a.b", Status::Skip), Verdict::Good);
    }
}
