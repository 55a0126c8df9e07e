//! What a baseline excuses, and how it is brought up to date.

use report::Status::{self, *};
use report::{Attempt, Baseline, CaseResult, Extent, PartResult, Run, Verdict, diff, update};
use rules::general::GUARDS;
use rules::{Failure, Symptom};

use crate::runs::*;

const CHECKS: u64 = 1_000_000;

fn failure(symptom: Symptom, wrong: u64, inputs: &[&str]) -> Failure {
    Failure {
        inputs: inputs.iter().map(|class| class.to_string()).collect(),
        wrong: Some(wrong).filter(|wrong| *wrong > 0),
        ..Failure::new(&GUARDS, true, symptom)
    }
}

fn wrong(count: u64, inputs: &[&str]) -> Attempt {
    failing(Fail, vec![failure(Symptom::WrongValue, count, inputs)])
}

fn failing(status: Status, failures: Vec<Failure>) -> Attempt {
    Attempt { failures, checks: CHECKS, ..attempt(status, "wrong") }
}

fn crash(call: &str) -> Attempt {
    failing(Crash, vec![Failure { call: Some(call.into()), ..failure(Symptom::Crash, 0, &[]) }])
}

fn read(text: impl AsRef<[u8]>) -> anyhow::Result<Baseline> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    Baseline::read(file.path())
}

fn run_with(attempts: &[(&str, Attempt)]) -> Run {
    let result = |(case, attempt): &(&str, Attempt)| {
        CaseResult::new(case, attempt.clone(), Verdict::Unexpected)
    };
    run_of(attempts.iter().map(result).collect())
}

fn judged_in(run: &mut Run, baseline: &str, tries: &[Attempt], extent: Extent) -> CaseResult {
    run.manifest.settings.expectations.baseline = read(baseline).unwrap();
    let (attempt, retries) = (tries[0].clone(), tries[1..].to_vec());
    let part = PartResult { case: "a.b".into(), part: 0, attempt, retries };
    run.manifest.settings.conclude(vec![part], extent)
}

fn judged(baseline: &str, now: Attempt) -> CaseResult {
    judged_in(&mut run_of(Vec::new()), baseline, &[now], Extent::AllParts)
}

/// What is new in `now`, against the `failures.csv` of `before`. `diff` must agree.
fn news(before: Attempt, now: Attempt) -> String {
    let (before, after) = (run_with(&[("a.b", before)]), run_with(&[("a.b", now.clone())]));
    let result = judged(&before.failures_csv(), now);
    assert_eq!(result.verdict == Verdict::Unexpected, !result.news.is_empty());
    let diff = diff::between(&before, &after);
    assert_eq!(diff.text.contains("fails differently"), !result.news.is_empty(), "{}", diff.text);
    assert_eq!(diff.changed, usize::from(!result.news.is_empty()));
    result.news.join("\n")
}

const CONSTANT: &str = "operands=constant values=special";
const LOADED: &str = "width=4 operands=loaded values=ordinary";

#[test]
fn another_rule_symptom_class_or_far_larger_share_is_new() {
    let other_rule = Failure { rule: "x.y".into(), ..failure(Symptom::WrongValue, 0, &[]) };
    let unwritten = failure(Symptom::NotWritten, 1, &[]);
    for (before, now, said) in [
        (wrong(1, &[]), failing(Fail, vec![other_rule]), "under the rule x.y is new"),
        (wrong(1, &[]), failing(Fail, vec![unwritten]), "not_written under"),
        (
            wrong(1, &[CONSTANT]),
            wrong(2, &[CONSTANT, LOADED]),
            "operands=loaded, not only constant",
        ),
        (wrong(0, &["variant=2d-src"]), wrong(0, &["variant=3d-src"]), "variant=3d, not"),
        (wrong(5000, &[LOADED]), wrong(9000, &["width=8 operands=loaded"]), "width=8, not only 4"),
        (
            wrong(10, &[LOADED]),
            wrong(500_000, &[LOADED]),
            "50% of the results, up from 1 in 100000",
        ),
        (wrong(80_000, &[LOADED]), wrong(900_000, &[LOADED]), "90% of the results, up from 8%"),
        (crash("clFinish"), crash("clCreateContext"), "during=setup, not only run"),
        (crash("clFinish"), crash("clBuildProgram"), "during=build, not only run"),
    ] {
        let news = news(before, now);
        assert!(news.contains(said), "{news}");
    }
}

#[test]
fn what_another_seed_changes_is_not_new() {
    let ordinary_constant = "operands=constant values=ordinary";
    for (before, now) in [
        (wrong(1, &[LOADED]), wrong(40, &["width=8 operands=loaded values=ordinary"])),
        (wrong(9000, &[LOADED]), wrong(30_000, &[LOADED, ordinary_constant])),
        (wrong(0, &["variant=global5x2-local7"]), wrong(0, &["variant=global64-local2x2-13"])),
        (crash("clFinish"), crash("clReleaseMemObject")),
    ] {
        assert_eq!(news(before, now), "");
    }
}

#[test]
fn a_warning_or_a_mended_way_is_not_new() {
    let known = failure(Symptom::WrongValue, 1, &[]);
    let other = failure(Symptom::Accepted, 0, &[]);
    let both = |binding| failing(Fail, vec![known.clone(), Failure { binding, ..other.clone() }]);
    assert_eq!(news(wrong(1, &[]), both(false)), "");
    assert_eq!(news(both(true), wrong(1, &[])), "");
}

#[test]
fn a_crash_does_not_hide_a_new_wrong_result_before_it() {
    let mut now = crash("clFinish");
    now.failures.push(failure(Symptom::WrongValue, 3, &[]));
    assert!(news(crash("clFinish"), now).contains("wrong_value"));
}

const LISTED: &str = "a.b,Fail\n#: a.b wrong_value general.guards variant=rgba share=1e-3\n";

#[test]
fn neither_more_variants_at_full_depth_nor_the_share_of_one_part_is_new() {
    let mut run = run_of(Vec::new());
    let dense = [wrong(CHECKS, &["variant=rgba"])];
    let mut verdict = |depth: &str, now: &[Attempt], extent| {
        run.manifest.settings.depth = depth.into();
        judged_in(&mut run, LISTED, now, extent).verdict
    };
    assert_eq!(verdict("quick", &dense, Extent::AllParts), Verdict::Unexpected);
    assert_eq!(verdict("quick", &dense, Extent::SomeParts), Verdict::ExpectedFailure);
    let wider = [wrong(CHECKS, &["variant=bgra"])];
    assert_eq!(verdict("full", &wider, Extent::AllParts), Verdict::ExpectedFailure);
    let other = [failing(Fail, vec![failure(Symptom::NotWritten, 500, &[])])];
    assert_eq!(verdict("full", &other, Extent::SomeParts), Verdict::Unexpected);
}

#[test]
fn a_pass_shows_a_rare_fault_to_be_gone_only_with_the_seed_that_found_it() {
    let mut found = run_with(&[("a.b", wrong(4, &[LOADED]))]);
    found.manifest.settings.seed = 7;
    let rare = found.failures_csv();
    for (listed, seed, is_gone) in [(&*rare, 7, true), (&*rare, 1, false), (LISTED, 7, true)] {
        let mut run = run_with(&[("a.b", attempt(Pass, ""))]);
        run.manifest.settings.seed = seed;
        let verdict = judged_in(&mut run, listed, &[attempt(Pass, "")], Extent::AllParts).verdict;
        assert_eq!(verdict == Verdict::Improvement, is_gone);
        assert_eq!(updated(listed, &run).is_empty(), is_gone);
    }
}

#[test]
fn a_new_way_that_a_retry_does_not_show_is_a_flake() {
    let (old, new) = (wrong(1000, &["variant=rgba"]), wrong(2000, &["variant=bgra"]));
    let verdict = |retry: &Attempt| {
        let tries = [new.clone(), retry.clone()];
        judged_in(&mut run_of(Vec::new()), LISTED, &tries, Extent::AllParts).verdict
    };
    assert_eq!([&old, &new].map(verdict), [Verdict::Flake, Verdict::Unexpected]);
}

#[test]
fn a_bare_line_excuses_every_way_and_a_flake_only_those_listed() {
    let new = || failing(Fail, vec![failure(Symptom::Refused, 0, &[])]);
    let unwritten = || failing(Fail, vec![failure(Symptom::NotWritten, 1, &[])]);
    assert_eq!(judged("a.b,Fail", new()).verdict, Verdict::ExpectedFailure);
    let either = LISTED.replace("Fail", "ExpectedFail");
    assert_eq!(judged(&either, crash("clFinish")).verdict, Verdict::ExpectedFailure);
    assert_eq!(judged(&either, unwritten()).verdict, Verdict::ExpectedFailure);
    assert_eq!(judged(&either, new()).verdict, Verdict::Unexpected);

    let mut run = run_of(Vec::new());
    run.manifest.settings.expectations.flakes = vec!["a.b".to_string()].try_into().unwrap();
    let mut verdict = |text, now| judged_in(&mut run, text, &[now], Extent::AllParts).verdict;
    let ways = "#: a.b wrong_value general.guards";
    assert_eq!(verdict("", new()), Verdict::KnownFlake);
    assert_eq!(verdict(ways, wrong(CHECKS, &[LOADED])), Verdict::KnownFlake);
    assert_eq!(verdict("#: a.b crash general.guards", new()), Verdict::KnownFlake);
    assert_eq!(verdict(ways, crash("clFinish")), Verdict::Unexpected);
    assert_eq!(verdict(ways, unwritten()), Verdict::KnownFlake);
    assert_eq!(verdict(ways, new()), Verdict::Unexpected);
}

#[test]
fn ways_survive_sorting_and_spreadsheets() {
    let way = LISTED.lines().nth(1).unwrap();
    for saved in [
        format!("{way}\na.b,Fail"),
        format!("{}\na.b,Fail", way.replace(' ', "\t")),
        format!("\u{feff}{way},,\r\na.b,Fail,\r\n"),
        format!("\"a.b\";\"Fail\"\r\"{way}\";\"\""),
        format!("a.b\tFail\n  {way}\t\n#: a remark. on. nothing\n"),
    ] {
        let result = judged(&saved, wrong(5000, &["variant=bgra"]));
        assert!(result.news.concat().contains("variant=bgra"), "{saved}");
    }
    for (line, cause) in [
        ("#: a.b wrong x.y", ":2: the word after the name is no symptom"),
        ("#: a.b crash x.y rgba", ":2: expected #: NAME SYMPTOM RULE"),
        ("#: a.b crash", ":2: expected #: NAME SYMPTOM RULE"),
        ("#: a.b crash x.y widht=2", ":2: a way has no aspect \"widht\""),
        ("#: a.b crash x.y call=f, width=2", "part its values with |"),
        ("#: a.b crash x.y share=2", ":2: a share is"),
    ] {
        let error = format!("{:#}", read(format!("a.b,Fail\n{line}")).unwrap_err());
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn the_comment_over_an_entry_is_its_cause_unless_it_fails_differently() {
    let cause = |text: &str, inputs| judged(text, wrong(1000, &[inputs])).cause.unwrap();
    let own = cause("a.b,Fail", "variant=rgba");
    let titled =
        format!("# Head\n\n# Old\nx.y,Fail\n# Red is\n# lost\n# y.z,Fail\nz.z,Fail\n{LISTED}");
    assert_eq!(cause(&titled, "variant=rgba"), "Red is lost");
    assert_eq!(cause(&titled, "variant=bgra"), own);
    assert_eq!(cause("# Head\n\na.b,Fail", "variant=rgba"), own);
    assert_eq!(cause("# Over\na.b,Fail # Beside", "variant=rgba"), "Beside");
    let mut sorted: Vec<&str> = titled.lines().collect();
    sorted.sort();
    assert_eq!(cause(&sorted.join("\n"), "variant=rgba"), own);
}

/// A second update must change nothing.
fn updated(text: &str, run: &Run) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let [once, twice] = [(); 2].map(|()| {
        update(file.path(), run).unwrap();
        std::fs::read_to_string(file.path()).unwrap()
    });
    assert_eq!(once, twice);
    once
}

#[test]
fn an_update_keeps_comments_order_and_what_the_run_left_out() {
    let mut run = run_with(&[
        ("z.bare", wrong(1000, &["variant=rgba"])),
        ("y.mended", attempt(Pass, "")),
        ("x.worse", crash("clFinish")),
        ("w.wider", wrong(1500, &["variant=bgra"])),
        ("v.new", wrong(0, &[])),
        ("u.error", attempt(Error, "")),
        ("t.flaky", wrong(7, &[LOADED])),
        ("s.skipped", Attempt::left_out("s")),
    ]);
    run.results[4].cause = Some("Its\ntitle".into());
    run.results[6].cause = Some("Flaky".into());
    run.manifest.settings.expectations.flakes = vec!["flaky".to_string()].try_into().unwrap();
    let before = "\
# First
z.bare,Fail
y.mended,Fail
#: y.mended crash x.y

# Second
#: w.wider wrong_value general.guards variant=rgba share=1e-3
#: w.wider accepted x.y
\"x.worse\";fail;fails often
w.wider,Fail
u.error,Crash
s.skipped,Timeout
r.elsewhere,Fail
";
    let after = "\
# First
z.bare,Fail
#: z.bare wrong_value general.guards variant=rgba share=1e-3

# Second
\"x.worse\";Crash;fails often
#: x.worse crash general.guards during=run
w.wider,Fail
#: w.wider wrong_value general.guards variant=bgra|rgba share=1e-3
u.error,Crash
s.skipped,Timeout
r.elsewhere,Fail

# Flaky
#: t.flaky wrong_value general.guards inputs=any operands=loaded

# Its\\ntitle
v.new,Fail
#: v.new wrong_value general.guards
";
    assert_eq!(updated(before, &run), after);
    assert_eq!(updated(&before.replace('\n', "\r\n"), &run), after.replace('\n', "\r\n"));
}

#[test]
fn a_run_that_saw_less_than_the_baseline_removes_nothing() {
    let mut run = run_with(&[("a.b", attempt(Pass, ""))]);
    let of_full_depth = "a.b,Fail\n#: a.b crash x.y depth=full\n";
    assert_eq!(updated(of_full_depth, &run), of_full_depth);
    assert_eq!(updated(LISTED, &run), "");
    run.manifest.settings.variant = Some("bgra".into());
    assert_eq!(updated(LISTED, &run), LISTED);
}

#[test]
fn an_update_refuses_a_file_that_it_would_spoil() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for (bytes, cause) in [(&b"# caf\xe9\na.b,Fail"[..], "not UTF-8"), (b"a.b,Nope", ":1: ")] {
        std::fs::write(&file, bytes).unwrap();
        let error = update(file.path(), &run_with(&[("a.b", attempt(Pass, ""))])).unwrap_err();
        assert!(format!("{error:#}").contains(cause), "{error:#}");
        assert_eq!(std::fs::read(&file).unwrap(), bytes);
    }
}

#[test]
fn a_wrong_result_is_not_excused_by_a_crash_that_the_run_may_have_missed() {
    let listed = "a.b,Crash\n#: a.b crash x.y depth=full\n";
    assert_eq!(judged(listed, attempt(Pass, "")).verdict, Verdict::Good);
    assert_eq!(judged(listed, wrong(1, &[])).verdict, Verdict::Unexpected);
}

#[test]
fn a_way_that_a_narrowed_run_wrote_is_made_exact_by_a_whole_one() {
    let whole = run_with(&[("a.b", wrong(1000, &["variant=rgba"]))]);
    let mut narrowed = whole.clone();
    narrowed.manifest.settings.variant = Some("rgba".into());
    let loose = updated("a.b,Fail\n", &narrowed);
    assert!(loose.ends_with("general.guards inputs=any\n"), "{loose}");
    assert_eq!(updated(&loose, &whole), LISTED);
}

#[test]
fn a_way_has_the_seed_of_the_repeat_that_found_it() {
    let mut run = run_with(&[("a.b", wrong(4, &[LOADED]))]);
    (run.manifest.settings.repeat, run.manifest.plan[0].parts) = (Some(3), 6);
    run.results[0].part = 5;
    assert!(run.failures_csv().ends_with(" seed=3\n"));
}

#[test]
fn a_comment_that_loses_its_entries_does_not_join_the_next() {
    let run = run_with(&[("a.b", attempt(Pass, ""))]);
    assert_eq!(updated("# A\na.b,Fail\n# B\n# b\nc.d,Fail\n", &run), "# A\n\n# B\n# b\nc.d,Fail\n");
}

#[test]
fn a_few_values_with_another_symptom_are_new_only_for_the_same_inputs() {
    let verdict = |seed, repeat| {
        let mut run = run_of(Vec::new());
        (run.manifest.settings.seed, run.manifest.settings.repeat) = (seed, repeat);
        let zeros = [failing(Fail, vec![failure(Symptom::SignOfZero, 6, &[])])];
        judged_in(&mut run, LISTED, &zeros, Extent::AllParts).verdict
    };
    assert_eq!(verdict(1, None), Verdict::Unexpected);
    assert_eq!([verdict(2, None), verdict(1, Some(2))], [Verdict::ExpectedFailure; 2]);
}

#[test]
fn a_case_that_could_not_check_everything_clears_no_entry() {
    let held_back = attempt(Warn, "the host has too little free memory");
    let advice = Failure::new(&GUARDS, false, Symptom::WrongValue);
    assert_eq!(judged("a.b,Fail", held_back.clone()).verdict, Verdict::Good);
    assert_eq!(judged("a.b,Fail", failing(Warn, vec![advice])).verdict, Verdict::Improvement);
    assert_eq!(updated("a.b,Fail\n", &run_with(&[("a.b", held_back)])), "a.b,Fail\n");
}
