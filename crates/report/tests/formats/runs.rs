//! Runs to render.

use report::{Attempt, CaseResult, PartResult, Planned, Run, Status, Verdict, WorstError};
use serde_json::json;

pub const UNRULY: &str = "=1+1,\"</script><!--<script><img id=x src=x>&amp;]]>\x1b[2J\0\r\u{9b}\u{202e}\u{ffff}\n@forged";
/// How every report shows the first line of it.
pub const SHOWN: &str =
    r#"=1+1,"</script><!--<script><img id=x src=x>&amp;]]>\u{1b}[2J\u{0}\r\u{9b}\u{202e}\u{ffff}"#;

pub fn attempt(status: Status, message: &str) -> Attempt {
    let message = (!message.is_empty()).then(|| message.into());
    Attempt { checks: 10, seconds: 0.5, ..Attempt::new(status, message) }
}

pub fn result(case: &str, status: Status, message: &str) -> CaseResult {
    let verdict = if status.is_good() { Verdict::Good } else { Verdict::Unexpected };
    CaseResult::new(case, attempt(status, message), verdict)
}

pub fn with_error(mut result: CaseResult, ulps: f64) -> CaseResult {
    result.attempt.worst_error =
        Some(WorstError { ulps, input: "x = 2".into(), bound: 3.0, ranges: Vec::new() });
    result
}

pub fn run_of(results: Vec<CaseResult>) -> Run {
    let manifest = json!({
        "format": 1, "clproof": "0.1.0", "specification": "abc", "plan": [],
        "device": { "index": 0, "platform": "P", "name": "D", "version": "V", "driver": "1" },
        "settings": {
            "filters": [], "depth": "quick", "seed": 1, "timeout": 300, "retries": 0, "join": true,
            "baseline": { "open.milder": "Crash" }, "skips": [], "flakes": [],
        },
    });
    let manifest = serde_json::from_value(manifest).unwrap();
    let mut run = Run {
        folder: "out".into(),
        manifest,
        results,
        parts: Default::default(),
        stoppages: Vec::new(),
        exit_reports: Vec::new(),
    };
    run.manifest.plan = run.results.iter().map(|result| planned(&result.case, 1, None)).collect();
    run
}

fn planned(case: &str, parts: u32, only_parts: Option<Vec<u32>>) -> Planned {
    Planned { case: case.into(), spec: "API 5.2".into(), parts, only_parts }
}

/// Adds a case of four parts and no result, of which `part` has ended with `status`, if any has.
pub fn add_open(run: &mut Run, case: &str, share: Option<&[u32]>, ended: Option<(u32, Status)>) {
    run.manifest.plan.push(planned(case, 4, share.map(<[u32]>::to_vec)));
    if let Some((part, status)) = ended {
        let attempt = attempt(status, "");
        run.add_part(PartResult { case: case.into(), part, attempt, retries: Vec::new() });
    }
}

/// A case in each state that one can be in.
pub fn every_state() -> Run {
    use Status::*;
    let judged = |verdict, result| CaseResult { verdict, ..result };
    let mut flake = judged(Verdict::Flake, result("known.flake", Crash, "died"));
    flake.retries = vec![attempt(Fail, "wrong again"), attempt(Pass, "")];
    let mut run = run_of(vec![
        with_error(result("plain.pass", Pass, ""), 0.75),
        result("plain.warn", Warn, "unusual"),
        result("plain.skip", Skip, "no images"),
        result("plain.fail", Fail, "wrong\nin detail"),
        result("plain.crash", Crash, "died"),
        result("plain.timeout", Timeout, "hung"),
        result("plain.error", Error, "no check"),
        judged(Verdict::ExpectedFailure, result("known.expected", Fail, "wrong")),
        judged(Verdict::KnownFlake, result("known.listed_flake", Fail, "wrong")),
        judged(Verdict::Improvement, result("known.improved", Pass, "")),
        flake,
    ]);
    add_open(&mut run, "open.unstarted", None, None);
    add_open(&mut run, "open.good_so_far", None, Some((0, Pass)));
    add_open(&mut run, "open.bad_so_far", None, Some((0, Fail)));
    add_open(&mut run, "open.good_share", Some(&[1]), Some((1, Pass)));
    add_open(&mut run, "open.bad_share", Some(&[1]), Some((1, Fail)));
    add_open(&mut run, "open.half_share", Some(&[1, 2]), Some((1, Pass)));
    add_open(&mut run, "open.milder", Some(&[1]), Some((1, Fail)));
    run
}

/// One failure, with `UNRULY` wherever a driver or a user has a say.
pub fn unruly() -> Run {
    let mut failure = with_error(result(UNRULY, Status::Fail, UNRULY), 4.0);
    failure.attempt.worst_error.as_mut().unwrap().input = UNRULY.into();
    failure.attempt.output = UNRULY.into();
    failure.attempt.variant = Some(UNRULY.into());
    failure.attempt.ran_after = vec![UNRULY.into()];
    failure.retries = vec![failure.attempt.clone()];
    let mut run = run_of(vec![failure]);
    run.folder = UNRULY.into();
    run.manifest.device.name = UNRULY.into();
    run.manifest.settings.filters = vec![UNRULY.into()];
    run.manifest.plan[0].spec = UNRULY.into();
    run
}

#[track_caller]
pub fn expect_tame(report: &str) {
    let is_unruly = |c: char| (c.is_control() && c != '\n') || "\u{202e}\u{ffff}".contains(c);
    assert!(!report.contains(is_unruly), "{report:?}");
}
