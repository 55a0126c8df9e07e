//! The options for a day's work on a driver.

use crate::sandbox::*;

const FAULT: &str = "unmap_drops_tail";

#[test]
fn failed_in_takes_the_failures_and_the_seed_of_an_earlier_run() {
    let sandbox = Sandbox::new();
    let clproof = |faults, args| finish(&mut sandbox.clproof(faults, args));
    clproof(FAULT, "run buffer.map --seed 7 --out first").expect(1, &["3 unexpected"]);
    sandbox.run("", "--failed-in first").expect(0, &["3 cases at quick depth, seed 7", "3 pass"]);
    clproof("", "run buffer.map.write --failed-in first --seed 2")
        .expect(0, &["1 cases at quick depth, seed 2"]);
    clproof("", "run --failed-in out").expect(0, &["Nothing to run"]);
    clproof("", "run --failed-in nowhere").expect(2, &["nowhere holds no run"]);
}

#[test]
fn a_repeated_case_fails_if_any_of_its_runs_does() {
    let sandbox = Sandbox::new();
    sandbox.run("crash_once:reduce_min_uint", &format!("{MIN} --repeat 3")).expect(1, &["1 crash"]);
    let mut statuses: Vec<String> =
        sandbox.lines("out/parts.jsonl").iter().map(|part| part["status"].to_string()).collect();
    statuses.sort();
    assert_eq!(statuses, ["\"crash\"", "\"pass\"", "\"pass\""]);
}

#[test]
fn each_repeat_has_the_next_seed() {
    let sandbox = Sandbox::new();
    let case = "buffer.map.write";
    sandbox.run(FAULT, &format!("{case} --seed 4 --repeat 2 --jobs 1")).expect(1, &["--repeat 2"]);
    let parts = sandbox.lines("out/parts.jsonl");
    sandbox.discard_run();
    sandbox.run(FAULT, &format!("{case} --seed 5")).expect(1, &[]);
    assert_ne!(parts[0]["message"], parts[1]["message"]);
    assert_eq!(parts[1]["message"], sandbox.results()[case]["message"]);
}

#[test]
fn a_commit_that_cannot_be_tested_is_skipped_by_bisect() {
    let sandbox = Sandbox::new();
    for (faults, args, code) in [
        ("", "buffer.map.write", 0),
        (FAULT, "buffer.map.write", 1),
        ("crash_at_start", "buffer.map.write", 125),
        ("", "d3d11.buffer.vertex", 125),
        ("", "no.such.case", 125),
        ("", "buffer.map.write --depth deep", 125),
    ] {
        finish(&mut sandbox.clproof(faults, &format!("run --bisect {args}"))).expect(code, &[]);
    }
}

#[test]
fn build_options_reach_the_compiler_the_record_and_the_commands() {
    let sandbox = Sandbox::new();
    let spoiled = "-Dwork_group_reduce_min=work_group_reduce_max";
    let ended = sandbox.run("", &format!("{THREE} --build-options {spoiled}")).expect(1, &[]);
    assert_eq!(sandbox.statuses_of_three(), ["pass", "fail", "pass"]);
    assert!(sandbox.read("out/run.json").contains(spoiled));
    finish(&mut sandbox.clproof("", "run --failed-in out")).expect(1, &["1 fail"]);
    sandbox.shell("", ended.rerun_command()).expect(1, &["1 fail"]);
    finish(&mut sandbox.clproof("", &format!("repro out {MIN} --out bug"))).expect(0, &[]);
    assert!(sandbox.read("bug/repro.c").contains(spoiled));
}

#[test]
fn kernel_tests_can_be_given_twice() {
    let sandbox = Sandbox::new();
    for name in ["one.cl", "two.cl"] {
        sandbox.write(name, "/*!\n[config]\n!*/\nkernel void k(global int *p) { *p = 1; }\n");
    }
    sandbox.run("", "--kernel-tests one.cl --kernel-tests two.cl").expect(0, &["2 pass"]);
    finish(&mut sandbox.clproof("", "report out")).expect(0, &["file.one", "file.two"]);
}

#[test]
fn a_report_goes_to_a_file_but_never_over_the_run() {
    let sandbox = Sandbox::new();
    sandbox.run("", "buffer.map.write").expect(0, &[]);
    let report = |args: &str| finish(&mut sandbox.clproof("", &format!("report out {args}")));
    assert_eq!(report("--format csv --out new/table.csv").expect(0, &[]).text, "");
    assert_eq!(sandbox.read("new/table.csv"), report("--format csv").text);
    report("--out out/../out/results.jsonl").expect(2, &["the run's own files"]);
    assert_eq!(sandbox.results().len(), 1);
}

#[test]
fn only_what_is_unexpected_is_printed_unless_verbose() {
    let sandbox = Sandbox::new();
    let cases = "buffer.map.read buffer.map.write d3d11.buffer.vertex";
    let quiet = sandbox.run(FAULT, cases).expect(1, &["buffer.map.write", "1 skip"]).text;
    assert!(!quiet.contains("buffer.map.read") && !quiet.contains("Direct3D"), "{quiet}");
    sandbox.discard_run();
    sandbox
        .run(FAULT, &format!("{cases} --verbose"))
        .expect(1, &["buffer.map.read", "1 skipped: Direct3D", "rerun: "]);
}

#[test]
fn added_build_options_are_expected_in_a_query_and_named_in_a_message() {
    Sandbox::new().run("", "program.query.build_options --build-options -DX=1").expect(0, &[]);
    Sandbox::new().run("", &format!("{ADD} --build-options -bogus")).expect(1, &[" -bogus\":"]);
}
