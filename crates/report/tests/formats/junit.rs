use quick_junit::{Report, TestCase, TestCaseStatus};
use report::Run;

use crate::runs::*;

fn parsed(run: &Run) -> Report {
    let xml = report::junit::report(run, "clproof").unwrap();
    expect_tame(&xml);
    Report::deserialize_from_str(&xml).unwrap()
}

fn cases(report: &Report) -> impl Iterator<Item = &TestCase> {
    report.test_suites.iter().flat_map(|suite| &suite.test_cases)
}

fn description(report: &Report, name: &str) -> String {
    match &cases(report).find(|case| case.name.starts_with(name)).unwrap().status {
        TestCaseStatus::NonSuccess { description: Some(text), .. } => text.as_str().into(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn verdicts_decide_and_nothing_unfinished_passes() {
    let report = parsed(&every_state());
    let outcome = |case: &TestCase| match &case.status {
        TestCaseStatus::Success { flaky_runs } => format!("success after {}", flaky_runs.len()),
        TestCaseStatus::Skipped { ty, .. } => format!("skipped {}", ty.as_deref().unwrap()),
        TestCaseStatus::NonSuccess { kind, ty, .. } => {
            format!("{kind:?} {}", ty.as_deref().unwrap())
        }
    };
    let found: Vec<String> =
        cases(&report).map(|case| format!("{}: {}", &*case.name, outcome(case))).collect();
    let expected = [
        "known.expected: skipped fail",
        "known.listed_flake: skipped fail",
        "known.improved: Failure improvement",
        "known.flake: success after 2",
        "open.unstarted: Error unfinished",
        "open.good_so_far: Error unfinished",
        "open.bad_so_far: Failure fail",
        "open.good_share: skipped partial",
        "open.bad_share: Failure fail",
        "open.half_share: Error unfinished",
        "open.milder: skipped fail",
        "plain.pass: success after 0",
        "plain.warn: success after 0",
        "plain.skip: skipped skip",
        "plain.fail: Failure fail",
        "plain.crash: Failure crash",
        "plain.timeout: Failure timeout",
        "plain.error: Error error",
    ];
    assert_eq!(found, expected);
    assert_eq!((report.tests, report.failures, report.errors), (18, 6, 4));
}

#[test]
fn a_failure_says_why_and_how_to_run_it_again() {
    let mut run = every_state();
    run.manifest.settings.kernel_tests = vec!["my tests".into()];
    let text = description(&parsed(&run), "plain.fail");
    let rerun = format!(
        "rerun: clproof run plain.fail --device 0 --depth quick --seed 1 --kernel-tests {}\n",
        report::text::quoted("my tests")
    );
    for part in ["in detail", &rerun, "clproof repro out plain.fail", "specification: API 5.2"] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn unruly_text_stays_text() {
    let mut run = unruly();
    run.results[0].attempt.seconds = -1.0;
    let report = parsed(&run);
    assert!(report.test_suites[0].properties[0].value.starts_with(SHOWN));
    assert!(description(&report, SHOWN).contains(&format!("driver: {SHOWN}")));
    assert!(cases(&report).all(|case| case.system_err.as_ref().unwrap().starts_with(SHOWN)));
}

#[test]
fn a_talkative_driver_leaves_the_file_small_and_every_failure_in_it() {
    let talkative = |(number, status)| {
        let mut result = result(&format!("g.c{number}"), status, "wrong");
        result.attempt.output = format!("first {} last", "é".repeat(4000));
        result
    };
    let xml = |statuses: Vec<report::Status>| {
        let run = run_of(statuses.into_iter().enumerate().map(talkative).collect());
        let xml = report::junit::report(&run, "clproof").unwrap();
        assert!(xml.len() <= 20_000_000);
        ["<system-err>first", " last</system-err>", "<failure", "rerun: "]
            .map(|part| xml.matches(part).count())
    };
    let (pass, fail) = (report::Status::Pass, report::Status::Fail);
    assert_eq!(xml(vec![pass, fail]), [2, 2, 1, 1]);
    assert_eq!(xml([vec![pass; 2600], vec![fail]].concat()), [1; 4]);
    assert_eq!(xml(vec![fail; 2600]), [2600; 4]);
}
