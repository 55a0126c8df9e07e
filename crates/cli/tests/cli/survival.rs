//! A driver that crashes, hangs or floods its output costs one case, and leaves no process behind.

use crate::sandbox::*;

#[test]
fn a_crash_costs_one_case_and_keeps_its_last_words() {
    let sandbox = Sandbox::new();
    let ended = sandbox
        .run("crash_with_helper:reduce_min_uint", THREE)
        .expect(1, &["SIGABRT", "driver: assertion failed"]);
    assert!(!ended.text.contains('\x1b'));
    assert_eq!(sandbox.statuses_of_three(), ["pass", "crash", "pass"]);
    let crashed = &sandbox.results()[MIN];
    assert_eq!(
        (&crashed["ran_after"][0], &crashed["variant"]),
        (&ADD.into(), &"global5-local1".into())
    );
    assert!(crashed["output"].as_str().unwrap().contains("helper"));
    assert_eq!(sandbox.entries("out/failures.csv"), format!("{MIN},Crash\n"));
    sandbox.expect_no_process();
}

#[test]
fn a_driver_that_exits_with_success_has_crashed() {
    let sandbox = Sandbox::new();
    sandbox.run("exit:reduce_min_uint", THREE).expect(1, &[]);
    assert_eq!(sandbox.statuses_of_three(), ["pass", "crash", "pass"]);
}

#[test]
fn a_driver_that_reads_standard_input_finds_it_empty() {
    Sandbox::new().run("reads_stdin_at_start", THREE).expect(0, &["3 pass"]);
}

#[test]
fn a_hang_costs_one_case() {
    let sandbox = Sandbox::new();
    sandbox
        .run("hang_with_helper:reduce_min_uint", &format!("{THREE} --timeout 15"))
        .expect(1, &["--timeout 15"]);
    assert_eq!(sandbox.statuses_of_three(), ["pass", "timeout", "pass"]);
    sandbox.expect_no_process();
}

#[test]
fn an_endless_flood_costs_one_case_and_little_disk() {
    let sandbox = Sandbox::new();
    sandbox.run("flood:reduce_min_uint", &format!("{THREE} --timeout 15")).expect(1, &[]);
    assert_eq!(sandbox.statuses_of_three(), ["pass", "timeout", "pass"]);
    assert!(sandbox.read("out/results.jsonl").len() < 100_000);
    sandbox.expect_no_process();
}

#[test]
fn what_a_driver_prints_cannot_forge_a_result_and_stays_with_its_case() {
    let sandbox = Sandbox::new();
    sandbox.run("babble:reduce_min_uint,reduce_min_compares_signed", THREE).expect(1, &[]);
    assert_eq!(sandbox.statuses_of_three(), ["pass", "fail", "pass"]);
    assert_eq!(
        [ADD, MIN, MAX].map(|case| sandbox.results()[case]["output"].is_string()),
        [false, true, false]
    );
}

#[test]
fn a_joined_build_that_goes_wrong_is_split_to_name_the_guilty_kernel() {
    for (fault, status) in
        [("build_error", "fail"), ("build_crash", "crash"), ("build_hang", "timeout")]
    {
        let sandbox = Sandbox::new();
        sandbox
            .run(&format!("{fault}:reduce_min_uint"), &format!("{THREE} --timeout 10"))
            .expect(1, &[]);
        assert_eq!(sandbox.statuses_of_three(), ["pass", status, "pass"], "{fault}");
    }
}

#[test]
fn a_guilty_kernel_that_is_not_selected_fails_no_other() {
    Sandbox::new().run("build_crash:reduce_min_uint", MAX).expect(0, &["1 pass"]);
}

#[test]
fn a_build_that_fails_only_when_joined_is_not_forgiven() {
    let (sandbox, fault) = (Sandbox::new(), "build_error:reduce_min_uint+reduce_max_uint");
    sandbox.run(fault, ADD).expect(1, &["but not as one program", "broken"]);
    sandbox.discard_run();
    sandbox.run(fault, &format!("{ADD} --no-join")).expect(0, &[]);
}

#[test]
fn a_killed_runner_takes_its_hung_worker_with_it() {
    let sandbox = Sandbox::new();
    let mut runner = sandbox.start("hang_with_helper:reduce_min_uint", THREE);
    wait_until("the driver hung", || {
        sandbox.processes().iter().any(|process| process.starts_with("sleep"))
    });
    runner.kill().unwrap();
    runner.wait().unwrap();
    sandbox.expect_no_process();
}

#[test]
fn a_case_that_runs_alone_has_the_only_worker() {
    let sandbox = Sandbox::new();
    let args = "buffer.map.read platform limits.constant.buffer_size --depth full --jobs 2";
    let mut runner = sandbox.start("hang_with_helper:reverse", args);
    let count = |word: &str| sandbox.processes().iter().filter(|it| it.contains(word)).count();
    wait_until("the driver hung", || count("sleep") > 0);
    let workers = count("\0worker");
    runner.kill().unwrap();
    runner.wait().unwrap();
    assert_eq!(workers, 1);
}

#[test]
fn a_failing_query_for_a_feature_is_no_skip() {
    Sandbox::new()
        .run("collectives_query_fails", ADD)
        .expect(1, &["clGetDeviceInfo returned CL_INVALID_VALUE"]);
}

#[test]
fn the_printed_command_builds_the_program_that_failed() {
    // It goes wrong only where the first is joined with the last, but not with the second.
    let (sandbox, fault) =
        (Sandbox::new(), "build_error:reduce_add_uint+reduce_max_uint+!reduce_min_uint");
    sandbox.write("skips", MIN);
    let ended = sandbox.run(fault, &format!("{ADD} --skips skips")).expect(1, &[]);
    sandbox.shell(fault, &format!("{} --out again", ended.rerun_command())).expect(1, &["broken"]);
}

#[test]
fn a_skipped_case_is_never_built() {
    let sandbox = Sandbox::new();
    sandbox.write("skips", MIN);
    sandbox
        .run("", &format!("{THREE} --skips skips --dump-programs dump"))
        .expect(0, &["1 skip, 2 pass"]);
    sandbox
        .shell("", "grep -q reduce_max_uint dump/* && ! grep -q reduce_min_uint dump/*")
        .expect(0, &[]);
}

#[test]
fn a_driver_that_exits_in_process_is_no_success() {
    Sandbox::new()
        .run("exit:reduce_min_uint", &format!("{MIN} --in-process"))
        .expect(1, &["ended the process"]);
}

#[test]
fn memory_that_cases_keep_is_no_leak() {
    let script =
        "LD_PRELOAD=$(cc -print-file-name=libasan.so) $CLPROOF run buffer.map.read --out out";
    let text = Sandbox::new().shell("", script).text;
    assert!(text.contains("1 pass") && !text.contains("Site::holding"), "{text}");
}

#[test]
fn a_leak_report_at_exit_fails_the_run_and_its_reports() {
    let sandbox = Sandbox::new();
    sandbox.run("leak_report", "buffer.map.read").expect(1, &["LeakSanitizer", "NOT AS EXPECTED"]);
    for (format, mark) in
        [("junit", "<failure"), ("html", "LeakSanitizer"), ("json", "\"as_expected\": false")]
    {
        finish(&mut sandbox.clproof("", &format!("report out --format {format}")))
            .expect(0, &[mark]);
    }
}

#[test]
fn a_crash_names_the_call_whether_it_was_valid_and_the_frames() {
    for (fault, case, when, harm) in [
        (
            "crash_at_image_fill",
            "image.fill.2d.float",
            "a valid call of clEnqueueFillImage",
            "valid_program_fails",
        ),
        // Harm follows what happened, and not the name of the case.
        (
            "crash_at_image_fill",
            "image.fill_error.empty_region",
            "a valid call of",
            "valid_program_fails",
        ),
        (
            "",
            "image.fill_error.null_origin",
            "an invalid call of clEnqueueFillImage",
            "invalid_call",
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox.run(fault, case).expect(1, &[when]);
        let result = &sandbox.results()[case];
        assert_eq!((&result["status"], &result["harm"]), (&"crash".into(), &harm.into()));
        let top = result["failures"][0]["frames"][0].as_str().unwrap();
        assert_eq!(top.starts_with("libfaults.so+0x"), !fault.is_empty(), "{top}");
    }
}

#[test]
fn a_crash_keeps_the_failures_before_it_and_is_put_down_to_an_accepted_call() {
    let (sandbox, case) = (Sandbox::new(), "context.create_error.zero_count");
    sandbox
        .run("crash_at_queue_end", case)
        .expect(1, &["had accepted an invalid call", "Before that: "]);
    let result = &sandbox.results()[case];
    let symptoms = [0, 1].map(|place| result["failures"][place]["symptom"].clone());
    assert_eq!(symptoms, ["crash", "accepted"]);
    assert_eq!(result["harm"], "invalid_call");
}
