use report::Status::{self, *};
use report::diff::between;
use report::{CaseResult, Run};

use crate::runs::*;

/// All but the heading and the conclusion, and how many statuses changed.
fn changes(before: &Run, after: &Run) -> (String, usize) {
    let diff = between(before, after);
    let blocks: Vec<&str> = diff.text.split("\n\n").collect();
    (blocks[1..blocks.len() - 1].join("\n"), diff.changed)
}

fn change(before: CaseResult, after: CaseResult) -> (String, usize) {
    changes(&run_of(vec![before]), &run_of(vec![after]))
}

#[test]
fn every_pair_of_statuses_has_its_section() {
    let statuses = [Skip, Pass, Warn, Fail, Timeout, Crash, Error];
    // New failure, Fix, Other.
    let rows = ["-OONNNN", "O-ONNNN", "OO-NNNN", "OFF-OOO", "OFFO-OO", "OFFOO-O", "OFFOOO-"];
    for (before, row) in statuses.into_iter().zip(rows) {
        let initial = |after: Status| {
            let (text, changed) = change(result("a.b", before, ""), result("a.b", after, ""));
            assert_eq!(changed, usize::from(before != after));
            text.chars().next().unwrap_or('-')
        };
        assert_eq!(String::from_iter(statuses.map(initial)), row, "{before}");
    }
}

#[test]
fn accuracy_and_time_are_told_when_they_move_enough_and_change_no_status() {
    let case = |ulps: f64, seconds: f64| {
        let exact = result("a.b", Pass, "");
        let mut case = if ulps > 0.0 { with_error(exact, ulps) } else { exact };
        case.attempt.seconds = seconds;
        case
    };
    for (before, after, told) in [
        (case(0.5, 0.1), case(0.505, 0.9), ""),
        (case(1000.0, 10.0), case(1001.0, 19.0), ""),
        (
            case(0.5, 1.0),
            case(2.0, 1.0),
            "Less accurate (1):\n  a.b: 0.50 -> 2.00 ulp of 3 at x = 2",
        ),
        (case(2e30, 1.0), case(0.0, 1.0), "More accurate (1):\n  a.b: 2.00e30 -> 0.00 ulp"),
        (case(0.5, 1.0), case(0.5, 2.0), "Slower (1):\n  a.b: 1.00 -> 2.00 s"),
        (case(0.5, 9.0), case(0.5, 0.0), "Faster (1):\n  a.b: 9.00 -> 0.00 s"),
    ] {
        assert_eq!(change(before, after), (told.into(), 0));
    }
}

#[test]
fn cases_on_one_side_are_listed_and_not_compared() {
    let (before, after) = (result("a.old", Pass, ""), result("a.new", Fail, "why\nat length"));
    let diff = between(&run_of(vec![before]), &run_of(vec![after]));
    let told = "Only in the first run (1):\n  a.old: pass\n\n\
                Only in the second run (1):\n  a.new: fail: why\n\nNOTHING WAS COMPARED";
    assert!(diff.text.contains(told) && diff.compared == 0, "{}", diff.text);
}

#[test]
fn an_open_case_counts_for_what_is_known_of_it() {
    let whole = |status| run_of(vec![result("a.b", status, "")]);
    let open = |share: Option<&[u32]>, status| {
        let mut run = run_of(Vec::new());
        add_open(&mut run, "a.b", share, Some((share.map_or(0, |share| share[0]), status)));
        run
    };
    for (before, after, told, changed) in [
        (
            whole(Pass),
            open(None, Pass),
            "Other changes of status (1):\n  a.b: pass -> unfinished",
            1,
        ),
        (whole(Fail), open(None, Pass), "Other", 1),
        (whole(Pass), open(None, Fail), "New failures", 1),
        (open(None, Pass), open(None, Pass), "Not compared", 0),
        (whole(Fail), open(Some(&[1]), Pass), "Not compared", 0),
        (open(Some(&[0]), Fail), open(Some(&[1]), Pass), "Not compared", 0),
        (open(Some(&[1]), Fail), open(Some(&[1]), Pass), "Fixes", 1),
        (open(Some(&[1]), Pass), open(Some(&[1]), Crash), "New failures", 1),
    ] {
        let found = changes(&before, &after);
        assert!(found.0.starts_with(told) && found.1 == changed, "{found:?}, not {told}");
    }
}

#[test]
fn another_device_or_setting_is_named() {
    let (before, mut after) = (every_state(), every_state());
    assert!(between(&before, &after).text.starts_with("From out to out, with the same device"));
    after.manifest.device.driver = "2".into();
    after.manifest.settings.seed = 7;
    after.manifest.settings.kernel_tests = vec!["tests".into()];
    after.manifest.settings.expectations.baseline =
        serde_json::from_str(r#"{"baseline":{"a":"Fail"}}"#).unwrap();
    let text = between(&before, &after).text;
    for line in
        ["driver: 1 -> 2", "seed: 1 -> 7", "kernel_tests: none -> tests", "but not the same"]
    {
        assert!(text.contains(line), "{text}");
    }
}

#[test]
fn unruly_text_forges_no_line() {
    let text = between(&every_state(), &unruly()).text;
    expect_tame(&text);
    assert!(text.contains(&format!("device: D -> {SHOWN}\\n@forged\n")), "{text}");
    assert!(!text.contains("\n@forged"), "{text}");
}
