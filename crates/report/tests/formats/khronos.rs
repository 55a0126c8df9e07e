use report::khronos::{Claim, Forecast, KhronosTest, Outlook, Outlook::*, Support, Untried};
use report::{Attempt, CaseResult, Run, Status, summary};
use rules::general::{GUARDS, LIMITS_WORK, VALID_CALL, WRONG_KIND};
use rules::{Failure, Khronos, Rule, Symptom};

use crate::runs::*;

const DEMANDED: Rule = Rule { id: "t.demanded", khronos: Khronos::Also, ..GUARDS };

fn failure(rule: &Rule, symptom: Symptom, inputs: &[&str]) -> Failure {
    let inputs = inputs.iter().map(|class| class.to_string()).collect();
    Failure { inputs, ..Failure::new(rule, true, symptom) }
}

fn failing(case: &str, failures: Vec<Failure>) -> CaseResult {
    let attempt = Attempt { failures, ..attempt(Status::Fail, "wrong") };
    CaseResult::new(case, attempt, report::Verdict::Unexpected)
}

/// Of one test, which `cases` claim.
fn forecast(run: &Run, cases: &[&'static str], rules: &[Rule], untried: &[&str]) -> Forecast {
    let rows: Vec<Untried> = untried.iter().map(|words| Untried::new("*", "t.a*", words)).collect();
    let rows: Vec<&Untried> = rows.iter().collect();
    let claims = cases.iter().map(|case| Claim::new(case, rules, &rows)).collect();
    Forecast::of(
        run,
        &[KhronosTest { name: "test_x:y".into(), claims, support: Support::default() }],
    )
}

fn outlook(failures: &[Failure], rules: &[Rule], untried: &[&str]) -> Outlook {
    let run = run_of(vec![failing("t.a", failures.into()), result("t.b", Status::Pass, "")]);
    forecast(&run, &["t.a", "t.b"], rules, untried).outlooks()["test_x:y"]
}

#[test]
fn a_test_fails_only_under_a_rule_that_khronos_demands() {
    for (rule, binding, expected) in [
        (DEMANDED, true, Fail),
        (DEMANDED, false, Pass),
        (GUARDS, true, Pass),
        (LIMITS_WORK, false, Fail),
    ] {
        let failure = Failure::new(&rule, binding, Symptom::WrongValue);
        assert_eq!(outlook(&[failure], &[DEMANDED], &[]), expected, "{} {binding}", rule.id);
    }
}

#[test]
fn a_failure_is_excused_only_if_khronos_tries_none_of_its_inputs() {
    let (constant, loaded) = ("operands=constant values=special", "width=3 operands=loaded");
    let cases: [(&[&str], &[&str], Outlook); 8] = [
        (&[constant], &["operands=constant"], Pass),
        (&[constant, loaded], &["operands=constant"], Fail),
        (&[constant, loaded], &["operands=constant", "width=2|3"], Pass),
        (&[loaded], &["width=3 symptom=sign_of_zero"], Fail),
        (&[loaded], &["rule=t.* symptom=wrong_value"], Pass),
        (&["variant=wide_2"], &["variant=wide*"], Pass),
        (&[], &["variant=*"], Fail),
        (&[], &["*"], Pass),
    ];
    for (inputs, untried, expected) in cases {
        let failures = [failure(&DEMANDED, Symptom::WrongValue, inputs)];
        assert_eq!(outlook(&failures, &[DEMANDED], untried), expected, "{inputs:?} {untried:?}");
    }
}

#[test]
fn what_a_crash_or_a_refusal_may_have_hidden_is_unknown() {
    for symptom in [Symptom::Crash, Symptom::Hang, Symptom::Refused] {
        let ended = [failure(&VALID_CALL, symptom, &["variant=odd"])];
        let outlooks =
            [&[][..], &["variant=odd"], &["*"]].map(|it| outlook(&ended, &[DEMANDED], it));
        assert_eq!(outlooks, [Fail, Unknown, Pass]);
    }
    assert_eq!(outlook(&[failure(&GUARDS, Symptom::Overwritten, &[])], &[DEMANDED], &[]), Unknown);
    let zeros =
        |wrong| Failure { wrong: Some(wrong), ..failure(&DEMANDED, Symptom::SignOfZero, &[]) };
    let of_zeros = |wrong| outlook(&[zeros(wrong)], &[DEMANDED], &["symptom=sign_of_zero"]);
    assert_eq!([9, Failure::MOST_WRONG].map(of_zeros), [Pass, Unknown]);
    let crash = [failure(&WRONG_KIND, Symptom::Crash, &[])];
    assert_eq!([[DEMANDED], [GUARDS]].map(|rules| outlook(&crash, &rules, &[])), [Unknown, Pass]);
}

#[test]
fn no_test_passes_on_part_of_its_cases() {
    let mut run = every_state();
    run.results.push(CaseResult::new("left.out", Attempt::left_out("l"), report::Verdict::Good));
    let of =
        |run: &Run, cases: &[&'static str]| forecast(run, cases, &[], &[]).outlooks()["test_x:y"];
    assert_eq!(of(&run, &["plain.pass", "plain.skip"]), Pass);
    assert_eq!(of(&run, &["plain.pass", "plain.warn"]), Unknown);
    assert_eq!((of(&run, &["plain.skip"]), of(&run, &[])), (Skip, Unknown));
    // `plain.fail` has no record, as in a run of the first release.
    for other in
        ["absent", "left.out", "plain.error", "plain.fail", "open.good_share", "open.unstarted"]
    {
        assert_eq!(of(&run, &["plain.pass", other]), Unknown, "{other}");
    }
    let narrowings: [fn(&mut report::Settings); 3] = [
        |it| it.variant = Some("a".into()),
        |it| it.only = vec![("width".into(), "2".into())],
        |it| it.build_options = Some("-cl-opt-disable".into()),
    ];
    for narrow in narrowings {
        let mut run = run.clone();
        narrow(&mut run.manifest.settings);
        assert_eq!(of(&run, &["plain.pass"]), Unknown);
    }
}

#[test]
fn the_summary_and_the_page_name_the_cause_that_khronos_would_meet() {
    let demanded = Rule { id: UNRULY, harm: rules::Harm::Detail, ..DEMANDED };
    let failures = [&GUARDS, &demanded].map(|rule| failure(rule, Symptom::WrongValue, &[]));
    let run = run_of(vec![failing("t.a", failures.into())]);
    let forecast = forecast(&run, &["t.a"], &[], &[]);
    let text = summary::of(&run, &forecast, "clproof");
    let page = report::html::report(&run, &forecast, "clproof").unwrap();
    for report in [&text, &page] {
        assert!(report.contains("1 would fail, 0 pass") && report.contains("no certificate"));
    }
    let line = text.lines().find(|line| line.contains("test_x:y")).unwrap();
    assert!(line.contains("=1+1") && !line.contains(GUARDS.id), "{line}");
    expect_tame(&text);
    assert!(page.contains("<th>test_x:y</th>") && !page.contains("<img id=x"));
}

#[test]
fn a_test_keeps_its_own_idea_of_which_devices_it_is_for() {
    let mut manifest = run_of(Vec::new()).manifest;
    manifest.extension_revisions = [("a".into(), Some("0.9.7".into())), ("b".into(), None)].into();
    for (condition, expected) in [
        ("a=0.9.7", [Skip, Pass, Fail]),
        ("a=0.9.8", [Skip, Skip, Skip]),
        ("b=0.9.8", [Unknown, Pass, Fail]),
        ("absent=0.9.8", [Skip, Pass, Fail]),
        ("never_skips", [Pass, Pass, Fail]),
        ("always_skips", [Skip, Skip, Skip]),
    ] {
        let settled =
            [Skip, Pass, Fail].map(|it| Support::new([condition]).settle(it, &manifest).0);
        assert_eq!(settled, expected, "{condition}");
    }
}

/// The stand-ins fail a demanded warning by this outlook.
#[test]
fn build_options_hide_no_demanded_failure() {
    let warning = Failure::new(&LIMITS_WORK, false, Symptom::Refused);
    let mut run = run_of(vec![failing("t.a", vec![warning])]);
    run.manifest.settings.build_options = Some("-g".into());
    assert_eq!(forecast(&run, &["t.a"], &[], &[]).outlooks()["test_x:y"], Fail);
}

#[test]
fn a_case_that_could_not_check_everything_leaves_its_test_unknown() {
    let run = run_of(vec![result("t.a", Status::Warn, "the host has too little free memory")]);
    assert_eq!(forecast(&run, &["t.a"], &[DEMANDED], &[]).outlooks()["test_x:y"], Unknown);
}
