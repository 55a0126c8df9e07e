//! A run that cannot be made exits with 2 and names the cause.

use crate::sandbox::*;

#[test]
fn bad_arguments_and_files_are_named_and_leave_nothing_behind() {
    let sandbox = Sandbox::new();
    sandbox.write("baseline.csv", "# known\nbuffer.map.read,Broken\n");
    sandbox.write("skips.txt", "buffer\n\n(unclosed\n");
    sandbox.write("flakes.txt", "a|b|");
    for (args, cause) in [
        ("run --device 99", "no device matches index 99"),
        ("run --device nonesuch", "device 0: "),
        ("run workgroup", "did you mean workgroups?"),
        ("list math.exp.f23", "did you mean math.exp.f32?"),
        ("run --shard 0/4", "K from 1 to N"),
        ("run --shard 5/4", "K from 1 to N"),
        ("run --jobs 0", "--jobs"),
        ("run --depth deep", "quick or full"),
        ("run --resume", "--resume needs --out"),
        ("run --baseline baseline.csv", "baseline.csv:2: \"Broken\" is not a status"),
        ("run --baseline missing.csv", "missing.csv"),
        ("run --skips skips.txt", "skips.txt:3"),
        (
            "run buffer.map.read --flakes flakes.txt",
            "flakes.txt:1: \"a|b|\" matches the empty string",
        ),
        ("run --opencl-library ./missing.so", "missing.so"),
        ("run --opencl-library libm.so.6", "does not export clGetPlatformIDs"),
        ("run buffer --out baseline.csv/out", "baseline.csv/out"),
        ("report nowhere", "nowhere holds no run"),
    ] {
        finish(&mut sandbox.clproof("", args)).expect(2, &[cause]);
    }
    assert!(!sandbox.path("clproof-runs").exists());
}

#[test]
fn no_driver_is_named_but_listing_needs_none() {
    let sandbox = Sandbox::new();
    let without_driver =
        |args| finish(sandbox.clproof("", args).env("OCL_ICD_VENDORS", sandbox.path("")));
    without_driver("run").expect(2, &["no OpenCL driver"]);
    without_driver("devices").expect(2, &["no OpenCL driver"]);
    without_driver("list").expect(0, &["math.exp.f32"]);
}

#[test]
fn no_other_driver_is_tested_than_the_one_that_is_named() {
    let sandbox = Sandbox::new();
    let with = |driver: &str, args: &str| {
        finish(sandbox.clproof("", args).env("OCL_ICD_FILENAMES", driver))
    };
    for args in ["run buffer.map.read", "run buffer.map.read --device intel"] {
        with("no_driver.so", args).expect(2, &["OCL_ICD_FILENAMES is", "\n  no_driver.so: "]);
    }
    let vendors = std::fs::read_dir(std::env::var_os("OCL_ICD_VENDORS").unwrap()).unwrap();
    let intel = std::fs::read_to_string(vendors.flatten().next().unwrap().path()).unwrap();
    with(intel.trim(), "run buffer.map.read").expect(0, &["1 pass"]);
}

#[test]
fn a_driver_that_cannot_start_is_named() {
    Sandbox::new()
        .run("crash_at_start", "buffer")
        .expect(2, &["crashed as it started", "last words"]);
}

#[test]
fn a_disk_that_fills_up_loses_nothing_that_was_written() {
    let (sandbox, args) = (Sandbox::new(), "math.exp.f32 --depth full --variant bits0x0..0x30");
    // Room for run.json, and for only some of the parts.
    let script = format!("trap '' XFSZ; ulimit -f 8; exec $CLPROOF run {args} --out out");
    sandbox.shell("", &script).expect(2, &["parts.jsonl", "File too large"]);
    sandbox.expect_no_process();
    sandbox.run("", &format!("{args} --resume")).expect(0, &["resuming after 0 cases", "1 pass"]);
    assert_eq!(sandbox.lines("out/parts.jsonl").len(), 32);
}

#[test]
fn a_full_standard_output_is_an_error_and_a_closed_one_is_not() {
    let sandbox = Sandbox::new();
    sandbox.shell("", "$CLPROOF run buffer.map >/dev/full").expect(2, &["No space left"]);
    sandbox.shell("", "$CLPROOF list >/dev/full").expect(2, &["No space left"]);
    sandbox.shell("", "$CLPROOF run buffer.map --out out | true").expect(0, &[]);
    assert_eq!(sandbox.results().len(), 4);
}

#[test]
fn a_run_that_tested_nothing_is_no_success() {
    let sandbox = Sandbox::new();
    sandbox.write("skips", "^buffer");
    sandbox.run("", "buffer --skips skips").expect(2, &["NOTHING WAS TESTED"]);
    finish(&mut sandbox.clproof("", "report out --format junit"))
        .expect(0, &["run.nothing_tested"]);
    sandbox
        .run("", "buffer --skips skips --resume --allow-all-skipped")
        .expect(0, &["NOTHING WAS TESTED"]);
    sandbox.discard_run();
    sandbox.run("", &format!("{ADD} --variant nonesuch")).expect(2, &["no variant nonesuch"]);
}

#[test]
fn a_full_disk_under_dumped_programs_is_not_the_result_of_a_case() {
    let sandbox = Sandbox::new();
    sandbox.shell("", "mkdir dump && ln -s /dev/full dump/math.exp.f32.0.cl").expect(0, &[]);
    sandbox.run("", "math.exp.f32 --dump-programs dump").expect(2, &["No space left"]);
    assert!(sandbox.results().is_empty());
}
