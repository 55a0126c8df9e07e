use report::{CaseResult, Status, Verdict, summary};
use rules::Harm;

use crate::runs::*;

fn caused(case: &str, harm: Harm, cause: &str) -> CaseResult {
    CaseResult {
        harm: Some(harm),
        cause: Some(cause.into()),
        ..result(case, Status::Fail, "wrong")
    }
}

#[test]
fn it_fits_a_screen_and_puts_the_worst_harm_first() {
    let mut results = vec![caused("rare.case", Harm::WrongResult, "The worst")];
    for n in 0..2000 {
        let (area, cause) = (format!("area{}", n % 40), format!("Cause {}", n % 100));
        results.push(caused(&format!("{area}.fail{n}"), Harm::InvalidCall, &cause));
        results.push(result(&format!("{area}.skip{n}"), Status::Skip, &cause));
        results.push(result(&format!("{area}.warn{n}"), Status::Warn, &cause));
        let mended = result(&format!("{area}.mended{n}"), Status::Pass, "");
        results.push(CaseResult { verdict: Verdict::Improvement, ..mended });
    }
    let mut run = run_of(results);
    run.manifest.untested_extensions = vec!["cl_other_thing".into()];
    let text = summary::of(&run, &Default::default(), "clproof");
    assert!(text.lines().count() <= 60, "{text}");
    for part in [
        "area0 50 of 150",
        "The worst 15 of 101 causes",
        " 1. The worst [wrong_result, 1 case]\n    clproof run rare.case ",
        " 2. Cause 0 [invalid_call, 20 cases]",
        "and 1995 more",
        "no case tests: cl_other_thing",
        "baseline update FILE out",
        "2000 skip, 2000 pass, 2000 warn, 2001 fail",
    ] {
        assert!(text.contains(part), "no {part:?} in\n{text}");
    }
}

#[test]
fn known_causes_make_way_for_unexpected_ones() {
    let known = caused("a.known", Harm::WrongResult, "Known");
    let mut run = run_of(vec![CaseResult { verdict: Verdict::ExpectedFailure, ..known }]);
    assert!(summary::of(&run, &Default::default(), "clproof").contains(" 1. Known"));
    run.results.push(caused("a.new", Harm::Detail, "New"));
    let text = summary::of(&run, &Default::default(), "clproof");
    assert!(text.contains(" 1. New") && !text.contains("Known"), "{text}");
}

#[test]
fn text_of_a_driver_stays_text() {
    let mut run = unruly();
    run.results[0].cause = Some(UNRULY.into());
    run.manifest.settings.filters.clear();
    run.manifest.untested_extensions = vec![UNRULY.into()];
    let text = summary::of(&run, &Default::default(), "clproof");
    expect_tame(&text);
    assert!(text.contains(SHOWN) && !text.contains("\n@forged"), "{text}");
}
