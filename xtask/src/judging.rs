//! Whether a trial holds, from the results with and without its fault.

use crate::results::Results;
use crate::trials::Trial;

/// Whether the trial holds, a word for that, and the cases that decide it.
type Judgement<'a> = (bool, &'static str, Vec<&'a str>);

/// The cases for which `test` holds of the status without the fault, the status with it, and the
/// message with it.
fn such_that<'a>(
    control: &Results,
    faulty: &'a Results,
    test: impl Fn(&str, &str, &str) -> bool,
) -> Vec<&'a str> {
    let holds = |case: &&str| {
        let before = control.get(*case).and_then(|result| result["status"].as_str());
        let after = |key: &str| faulty[*case][key].as_str().unwrap_or_default();
        test(before.unwrap_or_default(), after("status"), after("message"))
    };
    faulty.keys().map(String::as_str).filter(holds).collect()
}

/// Only a wrong answer counts. A crash or a broken build would fail any case at all.
pub fn judge_bug<'a>(trial: &Trial, control: &Results, faulty: &'a Results) -> Judgement<'a> {
    let errors =
        such_that(control, faulty, |before, after, _| (before, after) == ("pass", "error"));
    let catchers = such_that(control, faulty, |before, after, message| {
        let is_broken_build =
            message.contains("clBuildProgram") && !trial.must_say.contains("clBuildProgram");
        (before, after) == ("pass", "fail") && !is_broken_build && message.contains(trial.must_say)
    });
    match (errors.is_empty(), catchers.is_empty()) {
        (false, _) => (false, "OUR ERROR", errors),
        (true, true) => (false, "MISSED", catchers),
        (true, false) => (true, "caught", catchers),
    }
}

/// An oddity may add a feature, so the cases that skipped without it are judged too.
pub fn judge_oddity<'a>(control: &Results, faulty: &'a Results) -> Judgement<'a> {
    let is_judged = |before: &str, after: &str| match before {
        "pass" => true,
        "skip" => after != "skip",
        _ => false,
    };
    let judged = such_that(control, faulty, |before, after, _| is_judged(before, after));
    let alarms = such_that(control, faulty, |before, after, _| {
        is_judged(before, after) && !["pass", "warn"].contains(&after)
    });
    match (alarms.is_empty(), judged.is_empty()) {
        (false, _) => (false, "FALSE ALARM", alarms),
        (true, true) => (false, "UNTRIED", judged),
        (true, false) => (true, "tolerated", judged),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_oddity_is_judged_by_the_cases_that_it_lets_run() {
        let results = |status| Results::from([("a.b".into(), json!({ "status": status }))]);
        for (before, after, word) in [
            ("pass", "warn", "tolerated"),
            ("pass", "skip", "FALSE ALARM"),
            ("skip", "pass", "tolerated"),
            ("skip", "fail", "FALSE ALARM"),
            ("skip", "skip", "UNTRIED"),
            ("fail", "fail", "UNTRIED"),
        ] {
            assert_eq!(judge_oddity(&results(before), &results(after)).1, word, "{before} {after}");
        }
    }
}
