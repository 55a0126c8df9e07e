//! Options that change how cases run, and must not change what they find.

use std::fs;

use crate::sandbox::*;

#[test]
fn a_failure_is_the_same_however_it_is_run_but_for_the_seed() {
    let message = |args: &str| {
        let sandbox = Sandbox::new();
        sandbox.run("reduce_min_compares_signed", args).expect(1, &[]);
        sandbox.results()[MIN]["message"].clone()
    };
    let first = message(THREE);
    for options in ["--jobs 1", "--no-join", "--in-process"] {
        assert_eq!(message(&format!("{MIN} {options}")), first, "{options}");
    }
    assert_eq!(message(&format!("{THREE} --shard 2/3")), first);
    assert_ne!(message(&format!("{MIN} --seed 2")), first);
}

#[test]
fn the_suggested_command_reruns_just_the_failure() {
    for (fault, case) in [("partial_groups_dropped", ADD), ("exp_last_lane", "math.exp.f32")] {
        let sandbox = Sandbox::new();
        let first = sandbox.run(fault, case).expect(1, &[]);
        let rerun = first.rerun_command();
        let first_wrong = first.text.lines().find(|line| line.contains("expected")).unwrap();
        sandbox.shell(fault, &format!("{rerun} --out again")).expect(1, &[first_wrong]);
        assert!(sandbox.lines("again/results.jsonl")[0]["checks"].as_u64() < Some(1000));
    }
}

#[test]
fn what_is_joined_does_not_depend_on_the_filter() {
    let dumped = |filter: &str| {
        let sandbox = Sandbox::new();
        sandbox.run("", &format!("{filter} --dump-programs dump")).expect(0, &[]);
        fs::read_dir(sandbox.path("dump"))
            .unwrap()
            .map(|file| fs::read_to_string(file.unwrap().path()).unwrap())
            .collect::<Vec<_>>()
    };
    let programs = dumped(MAX);
    assert!(programs.len() == 1 && programs[0].contains("reduce_add_long"));
    assert_eq!(programs, dumped(THREE));
}

#[test]
fn the_language_is_built_alone_at_full_depth_and_where_joining_has_hidden_a_crash() {
    for args in [&format!("{MAX} --depth full --variant global5-local1"), "workitem.out_of_range"] {
        let sandbox = Sandbox::new();
        sandbox.run("", &format!("{args} --dump-programs dump")).expect(0, &[]);
        sandbox.shell("", "ls dump/*.0.cl && ! ls dump/*.joined.cl").expect(0, &[]);
    }
}

#[test]
fn options_and_the_khronos_variables_come_from_the_environment() {
    let sandbox = Sandbox::new();
    let run = |variables: &[(&str, &str)]| {
        finish(sandbox.clproof("", "run buffer.map.read").envs(variables.iter().copied()))
    };
    run(&[("CLPROOF_SEED", "7"), ("CLPROOF_NO_JOIN", "1"), ("CL_DEVICE_TYPE", "cpu")])
        .expect(0, &["seed 7", "clproof-runs/0001"]);
    run(&[("CL_DEVICE_TYPE", "CL_DEVICE_TYPE_CPU"), ("CL_PLATFORM_INDEX", "0")])
        .expect(0, &["clproof-runs/0002"]);
    run(&[("CLPROOF_BASELINE", ""), ("CLPROOF_VARIANT", "")]).expect(0, &[]);
    run(&[("CL_DEVICE_TYPE", "gpu")]).expect(2, &["no device matches"]);
    run(&[("CL_DEVICE_INDEX", "first")]).expect(2, &["CL_DEVICE_INDEX"]);
    run(&[("CL_DEVICE_TYPE", "gpu"), ("CLPROOF_DEVICE", "INTEL")]).expect(0, &[]);
}

#[test]
fn a_warning_never_changes_the_exit_status() {
    Sandbox::new()
        .run("large_groups_run_out:5000", &format!("{ADD} --verbose"))
        .expect(0, &["1 warn", "CL_OUT_OF_RESOURCES"]);
}

#[test]
fn a_failed_part_fails_its_shard_and_has_a_reproducer() {
    let sandbox = Sandbox::new();
    let fault = "exp_one_input:0x40490fdb";
    sandbox
        .run(fault, "math.exp.f32 --depth full --shard 9/32")
        .expect(1, &["bits 0x40490fdb, at width 4 in lane 3"]);
    finish(&mut sandbox.clproof("", "report out --format json"))
        .expect(0, &["\"as_expected\": false"]);
    crate::reproducers::expect_reproducer(&sandbox, fault, "math.exp.f32");
}

#[test]
fn parts_that_stop_counting_keep_no_memory() {
    let peak_mib = |shard: &str| {
        let (sandbox, faults) = (Sandbox::new(), "calls_itself_a_gpu,hypot_squares_overflow");
        let args = format!("math.hypot.f64 --depth full --shard {shard}");
        let runner = sandbox.start(faults, &args).id() as libc::pid_t;
        // SAFETY: zeroes are a valid `rusage`, and the runner is ours to wait for.
        let usage = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            assert_eq!(libc::wait4(runner, &mut 0, 0, &mut usage), runner);
            usage
        };
        let parts = sandbox.read("out/parts.jsonl");
        assert!(!parts.is_empty() && parts.lines().all(|part| part.contains("at least")));
        usage.ru_maxrss >> 10
    };
    let (of_one_part, of_four) = (peak_mib("1/32"), peak_mib("1/8"));
    assert!(of_four < of_one_part + 150, "{of_one_part} MiB grew to {of_four}");
}

#[test]
fn devices_shows_the_version_and_the_features() {
    finish(&mut Sandbox::new().clproof("", "devices"))
        .expect(0, &["0: ", "OpenCL 3.", "FULL_PROFILE", "work-group collective functions"]);
}

#[test]
fn a_failure_is_recorded_as_data() {
    let failure = |fault: &str, case: &str| {
        let sandbox = Sandbox::new();
        sandbox.run(fault, case).expect(1, &["rule: "]);
        sandbox.results()[case]["failures"][0].clone()
    };
    let fields = |failure: &serde_json::Value| {
        ["rule", "harm", "call", "symptom"]
            .map(|name| failure[name].as_str().unwrap_or("").to_owned())
    };
    let ordinary = failure("exp_last_lane", "math.exp.f32");
    assert_eq!(fields(&ordinary), ["math.accuracy", "wrong_result", "exp", "wrong_value"]);
    assert_eq!(ordinary["inputs"][0], "width=3 operands=loaded values=ordinary");
    let special = failure("exp_minus_infinity_is_minus_zero", "math.exp.f32");
    assert_eq!(fields(&special), ["math.special_values", "detail", "exp", "sign_of_zero"]);
    let nan = failure("saturation_loses_nan", "convert.int_sat.f32");
    assert_eq!(fields(&nan)[..2], ["convert.saturated_nan", "detail"]);

    let case = "buffer.map_error.out_of_bounds";
    let expected = [case, "invalid_call", "clEnqueueMapBuffer", "wrong_code"];
    assert_eq!(fields(&failure("map_wrong_error", case)), expected);
    let expected = ["general.valid_call", "valid_program_fails", "clEnqueueNDRangeKernel", "crash"];
    assert_eq!(fields(&failure("crash:reduce_min_uint", MIN)), expected);
}
