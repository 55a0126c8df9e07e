//! Whether a trial holds, from the results with and without its fault.

use std::collections::BTreeMap;

use crate::results::Results;
use crate::trials::Trial;

/// Whether the trial holds, a word for that, and the cases that decide it.
type Judgement<'a> = (bool, &'static str, Vec<&'a str>);

/// The cases that [`changes`](faults::trial::Trial::changes) selects, with their families.
pub type Named = BTreeMap<String, String>;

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

/// Whether the fault would show in a job whose baseline is the `control`.
pub fn turns_red(control: &Results, faulty: &Results) -> bool {
    let is_news = |before: &str, after: &str, _: &str| {
        ["pass", "warn"].contains(&before) && ["fail", "crash", "timeout"].contains(&after)
    };
    !such_that(control, faulty, is_news).is_empty()
}

/// A bug that names its cases must fail or crash each of them that passed, and no other.
pub fn judge_named_bug<'a>(named: &Named, control: &Results, faulty: &'a Results) -> Judgement<'a> {
    let is_bad = |status: &str| ["fail", "crash", "timeout", "error"].contains(&status);
    let mut strays =
        such_that(control, faulty, |before, after, _| !is_bad(before) && is_bad(after));
    strays.retain(|case| !named.contains_key(*case) || faulty[*case]["status"] == "error");
    let mut passed = such_that(control, faulty, |before, _, _| before == "pass");
    passed.retain(|case| named.contains_key(*case));
    let is_caught = |case: &&str| faulty[*case]["status"].as_str().is_some_and(is_bad);
    let (caught, missed): (Vec<&str>, Vec<&str>) = passed.into_iter().partition(is_caught);
    match (strays.is_empty(), missed.is_empty() && !caught.is_empty()) {
        (false, _) => (false, "TOO MANY", strays),
        (true, false) => (false, "MISSED", missed),
        (true, true) => (true, "caught", caught),
    }
}

/// An oddity may add a feature, so the cases that skipped without it are judged too. It may take
/// one from the cases that it names, which then skip.
pub fn judge_oddity<'a>(named: &Named, control: &Results, faulty: &'a Results) -> Judgement<'a> {
    let is_judged = |before: &str, after: &str| match before {
        "pass" => true,
        "skip" => after != "skip",
        _ => false,
    };
    let judged = such_that(control, faulty, |before, after, _| is_judged(before, after));
    let mut alarms = such_that(control, faulty, |before, after, _| {
        is_judged(before, after) && !["pass", "warn"].contains(&after)
    });
    alarms.retain(|case| !named.contains_key(*case) || faulty[*case]["status"] != "skip");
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
            let judged = judge_oddity(&Named::new(), &results(before), &results(after)).1;
            assert_eq!(judged, word, "{before} {after}");
        }
    }

    #[test]
    fn a_fault_that_names_its_cases_may_change_no_other() {
        let results = |named, other| {
            Results::from(
                [("a.named", named), ("a.other", other)]
                    .map(|(case, status)| (case.into(), json!({ "status": status }))),
            )
        };
        let (named, control) =
            (Named::from([("a.named".into(), "a".into())]), results("pass", "pass"));
        for (statuses, of_bug, of_oddity) in [
            (["crash", "pass"], "caught", "FALSE ALARM"),
            (["fail", "fail"], "TOO MANY", "FALSE ALARM"),
            (["error", "pass"], "TOO MANY", "FALSE ALARM"),
            (["skip", "pass"], "MISSED", "tolerated"),
            (["pass", "skip"], "MISSED", "FALSE ALARM"),
        ] {
            let faulty = results(statuses[0], statuses[1]);
            assert_eq!(judge_named_bug(&named, &control, &faulty).1, of_bug, "{statuses:?}");
            assert_eq!(judge_oddity(&named, &control, &faulty).1, of_oddity, "{statuses:?}");
        }
    }
}
