//! `clproof khronos-tree`, and the stand-ins as the Khronos suite's callers see them.

use serde_json::{Value, json};

use crate::sandbox::*;

fn tree() -> Sandbox {
    let sandbox = Sandbox::new();
    finish(&mut sandbox.clproof("", "khronos-tree tree")).expect(0, &["test_spir"]);
    sandbox
}

fn call(sandbox: &Sandbox, faults: &str, line: &str) -> (Ended, Value) {
    let script = format!("CL_CONFORMANCE_RESULTS_FILENAME=results.json {line}");
    let ended = sandbox.shell(faults, &script);
    (ended, serde_json::from_str(&sandbox.read("results.json")).unwrap_or_default())
}

#[test]
fn a_tree_replaces_only_what_is_covered() {
    let sandbox = tree();
    assert!(
        sandbox
            .read("tree/opencl_conformance_tests_quick.csv")
            .contains("Math,math_brute_force/test_bruteforce -w\n")
    );
    sandbox.write("tree/test_spir", "theirs");
    sandbox.write("tree/opencl_conformance_tests_full.csv", "theirs");
    for _ in 0..2 {
        finish(&mut sandbox.clproof("", "khronos-tree tree --flat")).expect(0, &["Kept"]);
    }
    assert_eq!(
        ["tree/test_spir", "tree/opencl_conformance_tests_full.csv"].map(|name| sandbox.read(name)),
        ["theirs"; 2]
    );
    sandbox
        .shell("", "OCL_ICD_VENDORS=none tree/test_workgroups --list")
        .expect(0, &["\twork_group_all\n\twork_group_any\n"]);
}

#[test]
fn verdict_lines_status_and_json_follow_the_driver() {
    let (sandbox, line) = (tree(), "tree/workgroups/test_workgroups -w work_group_reduce_m* cpu");
    let (good, results) = call(&sandbox, "", line);
    let good =
        good.expect(0, &["\nwork_group_reduce_min...\n", "\nwork_group_reduce_min passed\n"]);
    assert!(good.text.ends_with("\nPASSED 2 of 2 tests.\n") && !good.text.contains("FAILED"));
    assert_eq!(
        (&results["cmd"], &results["args"]),
        (&json!("tree/workgroups/test_workgroups"), &json!("--wimpy"))
    );

    let (bad, results) = call(&sandbox, "reduce_min_compares_signed", line);
    bad.expect(
        1,
        &["\nwork_group_reduce_min FAILED\n", "\nFAILED 1 of 2 tests.\n", "clproof repro"],
    );
    assert_eq!(
        results["results"],
        json!({ "work_group_reduce_min": "fail", "work_group_reduce_max": "pass" })
    );
}

#[test]
fn a_test_that_the_device_lacks_is_skipped_and_a_bad_word_fails() {
    let sandbox = tree();
    let (ended, results) = call(&sandbox, "", "tree/d3d11/test_d3d11 -w buffer");
    ended.expect(0, &["buffer test not supported\n", "SKIPPED test."]);
    assert_eq!(results["results"], json!({ "buffer": "skip" }));
    sandbox.shell("", "tree/workgroups/test_workgroups -z").expect(1, &["cannot honour -z"]);
    sandbox.shell("", "tree/workgroups/test_workgroups id7").expect(1, &["no device matches"]);
}

#[test]
fn options_narrow_the_run() {
    let sandbox = tree();
    let script = "export CLPROOF_OUT=runs; tree/math_brute_force/test_bruteforce -w -dgr -2 fabs && \
        tree/conversions/test_conversions -w -m char_sat_rte_float && \
        tree/images/clFillImage/test_cl_fill_images -w 2D CL_RGBA CL_FLOAT max_images";
    sandbox.shell("", script).expect(0, &[]);
    let cases = |run| {
        sandbox
            .lines(&format!("runs/000{run}/results.jsonl"))
            .into_iter()
            .map(|it| it["case"].clone())
    };
    let mut found: Vec<Value> = (1..=3).flat_map(cases).collect();
    found.sort_by_key(Value::to_string);
    let images = ["fill", "map_read", "map_write"].map(|it| format!("image.{it}_max.2d.float"));
    assert_eq!(
        found,
        ["convert.char_sat_rte.f32", &images[0], &images[1], &images[2], "math.fabs.f32"]
    );

    sandbox.run("", "math.fabs.f32").expect(0, &[]);
    let checks =
        |folder| sandbox.lines(&format!("{folder}/results.jsonl"))[0]["checks"].as_u64().unwrap();
    assert_eq!(checks("out") / checks("runs/0001"), 6);
}

#[test]
fn a_leak_fails_the_json_and_a_drivers_text_is_ascii() {
    let (sandbox, line) =
        (tree(), "tree/device_timer/test_device_timer -w timer_resolution_queries");
    assert!(call(&sandbox, "unruly_text", line).0.expect(0, &[]).text.is_ascii());
    let (ended, results) =
        call(&sandbox, "leak_report", "tree/buffers/test_buffers -w buffer_copy");
    ended.expect(1, &["LeakSanitizer"]);
    assert_eq!(results["results"], json!({ "buffer_copy": "fail" }));
    sandbox
        .shell("", "CLPROOF_DEVICE=none tree/workgroups/test_workgroups all")
        .expect(1, &["no device matches"]);
}

#[test]
fn a_warning_that_khronos_would_fail_is_failed_unless_the_baseline_lists_it() {
    let (sandbox, fault) = (tree(), "large_groups_run_out:5000");
    let line = "tree/workgroups/test_workgroups -w work_group_reduce_min";
    let (ended, _) = call(&sandbox, fault, line);
    let ended =
        ended.expect(1, &["\nwork_group_reduce_min FAILED\n", "The Khronos suite fails this"]);

    let advised = ended.text.split(' ').filter(|word| word.ends_with(",Warn"));
    sandbox.write("baseline.csv", &advised.collect::<Vec<_>>().join("\n"));
    let (ended, _) = call(&sandbox, fault, &format!("CLPROOF_BASELINE=baseline.csv {line}"));
    ended.expect(0, &["\nwork_group_reduce_min passed\n"]);
}

#[test]
fn judged_as_khronos_a_test_fails_only_for_what_that_suite_would_meet() {
    let (sandbox, line) = (tree(), "tree/math_brute_force/test_bruteforce -w -dgr rint");
    let judged = format!("CLPROOF_OUT=runs CLPROOF_JUDGE=khronos {line}");
    call(&sandbox, "rint_folds_ties_away", line).0.expect(1, &["\nrint FAILED\n"]);
    let passed = ["\nrint passed\n", "would not meet this", "no certificate"];
    call(&sandbox, "rint_folds_ties_away", &judged).0.expect(0, &passed);

    let line = "CLPROOF_OUT=runs CLPROOF_JUDGE=khronos tree/workgroups/test_workgroups -w work_group_reduce_m*";
    call(&sandbox, "reduce_min_compares_signed", line).0.expect(1, &["\nFAILED 1 of 2 tests.\n"]);
    finish(&mut sandbox.clproof("", "report runs/0002 --format khronos --out forecast.json"))
        .expect(0, &["no certificate"]);
    let forecast: Value = serde_json::from_str(&sandbox.read("forecast.json")).unwrap();
    let of = |test| &forecast[format!("test_workgroups:work_group_{test}")];
    assert_eq!(["reduce_min", "reduce_max", "all"].map(of), ["fail", "pass", "unknown"]);
    assert_eq!(forecast.as_object().unwrap().len(), 1773);

    sandbox.write("skips.txt", "reduce_m.*int");
    let unknown = ["\nFAILED 2 of 2 tests.\n", "Khronos's verdict is unknown"];
    sandbox.shell("", &format!("CLPROOF_SKIPS=skips.txt {line}")).expect(1, &unknown);

    sandbox.shell("", &format!("CLPROOF_ONLY=width=1 {line}")).expect(1, &["unset CLPROOF_ONLY"]);
    // The baseline lists a worse status than the failure, and so does not excuse it.
    sandbox
        .write("worse.csv", "workgroups.reduce_min.uint,Crash\nworkgroups.reduce_min.ulong,Crash");
    let with_baseline = format!("CLPROOF_BASELINE=worse.csv {line}");
    sandbox.shell("reduce_min_compares_signed", &with_baseline).expect(1, &["_min FAILED\n"]);

    let misspelt = line.replace("=khronos", "=kronos");
    sandbox.shell("", &misspelt).expect(1, &["use clproof or khronos"]);
}
