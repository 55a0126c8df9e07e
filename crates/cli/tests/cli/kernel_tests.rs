//! `--kernel-tests`.

use std::fs;

use crate::reproducers::expect_reproducer;
use crate::sandbox::*;

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");
const STORE: &str = "kernel void store(global float *out, int at) { out[at] = 1; }";

fn with_header(header: &str, source: &str) -> String {
    format!("/*!\n[config]\n{header}\n!*/\n{source}\n")
}

fn sandbox_with(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("tests")).unwrap();
    for (name, text) in files {
        sandbox.write(&format!("tests/{name}"), text);
    }
    sandbox
}

/// Each case of the run, with its status and a part of its message.
#[track_caller]
fn expect_results(sandbox: &Sandbox, expected: &[(&str, &str, &str)]) {
    let results = sandbox.results();
    assert_eq!(results.len(), expected.len(), "{results:#?}");
    for (case, status, part) in expected {
        let result = &results[&format!("file.{case}")];
        let message = result["message"].as_str().unwrap_or_default();
        assert!(result["status"] == *status && message.contains(part), "{result}");
    }
}

#[test]
fn the_examples_pass_with_one_program_a_file() {
    let sandbox = Sandbox::new();
    // These show faults of the driver that the tests use.
    sandbox.write(
        "skips",
        "sum-of-ids\neither-space\nbroadcast-by\nbarrier-in-helper\nnegated-before\n",
    );
    let args = "run --out out --jobs 1 --no-join --dump-programs dump --skips skips";
    finish(sandbox.clproof("", args).args(["--kernel-tests", EXAMPLES])).expect(0, &[]);
    let passed = sandbox.results().values().filter(|result| result["status"] == "pass").count();
    // Four of the tests share a file with another.
    assert!(passed >= 30);
    assert_eq!(fs::read_dir(sandbox.path("dump")).unwrap().count(), passed - 4);
    let source = fs::read_to_string(format!("{EXAMPLES}/mad-sat-long.cl")).unwrap();
    assert!(sandbox.read("dump/file.mad-sat-long.0.cl").ends_with(&source));
}

#[test]
fn wrong_unwritten_and_stray_values_fail() {
    let header = "kernel_name: store
        [test]\nname: right\narg_out: 0 buffer float[1] 1\narg_in: 1 int 0
        [test]\nname: wrong\narg_out: 0 buffer float[1] 3 tolerance 1\narg_in: 1 int 0
        [test]\nname: unwritten\narg_out: 0 buffer float[2] 1 0 tolerance 0.1\narg_in: 1 int 0
        [test]\nname: stray\narg_in: 0 buffer float[1] 0\narg_in: 1 int 1
        [test]\nname: overrun\nkernel_name: copy\narg_in: 0 buffer int[1] 0\narg_in: 1 buffer int[1] 0
        [test]\nname: not wrong\nexpect_test_fail: true\narg_out: 0 buffer float[1] 1\narg_in: 1 int 0
        [test]\nname: huge groups\nglobal_size: 99999999 0 0\nlocal_size: 99999999 0 0";
    let copy = "kernel void copy(global int *to, global int *from) { to[1] = from[1]; }";
    let sandbox = sandbox_with(&[("a.cl", &with_header(header, &[STORE, copy].concat()))]);
    sandbox.run("", "--kernel-tests tests/a.cl").expect(1, &[]);
    expect_results(
        &sandbox,
        &[
            ("a.right", "pass", ""),
            ("a.wrong", "fail", "a.cl:10: argument 0 is wrong"),
            ("a.unwritten", "fail", "value 1: expected"),
            ("a.stray", "fail", "guard bytes after"),
            ("a.overrun", "fail", "guard bytes after argument 0"),
            ("a.not_wrong", "fail", "despite expect_test_fail"),
            ("a.huge_groups", "skip", "99999999"),
        ],
    );
    let script = "$CLPROOF repro out file.a.not_wrong --out . && cc repro.c -lOpenCL && ./a.out";
    sandbox.shell("", script).expect(1, &["expect_test_fail", "FAULT: it does not hold"]);
}

#[test]
fn a_fault_has_a_reproducer() {
    let header = "kernel_name: mark\n[test]\nglobal_size: 3 0 0\nlocal_size: 2 0 0\narg_out: 0 buffer int[3] repeat 1";
    let source = "kernel void mark(global int *out) { out[get_global_id(0)] = 1; }";
    let sandbox = sandbox_with(&[("a.cl", &with_header(header, source))]);
    sandbox.run("partial_groups_dropped", "--kernel-tests tests").expect(1, &["poison"]);
    expect_reproducer(&sandbox, "partial_groups_dropped", "file.a.mark");
}

#[test]
fn builds_and_requirements() {
    let skipping = |key: &str| with_header(key, "#error never built");
    let sandbox = sandbox_with(&[
        ("bare.cl", STORE),
        ("refused.cl", &with_header("expect_build_fail: true", "#error")),
        ("accepted.cl", &with_header("expect_build_fail: true", STORE)),
        ("z.program_test", "[config]\nkernel_name: k\n[test]\n[test]\n[program source]\n#error k"),
        ("device.cl", &skipping("device_regex: ^$")),
        ("platform.cl", &skipping("platform_regex: ^$")),
        ("extension.cl", &skipping("require_device_extensions: cl_khr_fp64 cl_none")),
        ("icd.cl", &skipping("require_platform_extensions: cl_khr_icd cl_none")),
        ("feature.cl", &skipping("require_device_features: __opencl_c_none")),
        ("version.cl", &skipping("clc_version_min: 90")),
    ]);
    sandbox.run("", "--kernel-tests tests --jobs 1").expect(1, &[]);
    expect_results(
        &sandbox,
        &[
            ("bare.build", "pass", ""),
            ("refused.build", "pass", ""),
            ("accepted.build", "fail", "the call succeeded"),
            ("z.k", "fail", ":6:"),
            ("z.k-2", "fail", ":6:"),
            ("device.build", "skip", "device_regex"),
            ("platform.build", "skip", "platform_regex"),
            ("extension.build", "skip", "device lacks cl_none"),
            ("icd.build", "skip", "platform lacks cl_none"),
            ("feature.build", "skip", "__opencl_c_none"),
            ("version.build", "skip", "OpenCL C 9.0"),
        ],
    );
    assert_eq!(sandbox.results()["file.z.k-2"]["seconds"], 0.0, "a broken file is built once");
}

#[test]
fn binaries() {
    let sandbox = sandbox_with(&[
        (
            "good.program_test",
            "[config]\nprogram_binary_file: a.bin\n[test]\nkernel_name: seven\narg_out: 0 buffer int[1] 7",
        ),
        ("bad.program_test", "[config]\nexpect_build_fail: true\n[program binary]\nnonsense"),
    ]);
    sandbox.write("save.c", include_str!("save_binary.c"));
    sandbox.shell("", "cc save.c -lOpenCL && ./a.out > tests/a.bin").expect(0, &[]);
    sandbox.run("", "--kernel-tests tests --jobs 1").expect(0, &[]);
    expect_results(&sandbox, &[("good.seven", "pass", ""), ("bad.build", "pass", "")]);
}

#[test]
fn printed_text() {
    let header = r##"kernel_name: say
        [test]
        name: right
        expect_printed: "#0:" "7  |\n"
        [test]
        name: wrong
        expect_printed: "#0:8  |\n"
        [test]
        name: silent
        expect_printed: ""
        [test]
        name: mixed
        global_size: 2
        printed_in_any_order: true
        expect_printed: "#1:7  |\n"
        expect_printed: "#0:7  |\n"
        [test]
        name: lost
        printed_in_any_order: true
        expect_printed: "#1:7  |\n#0:7  |\n""##;
    let source = r##"kernel void say() { printf("#%d:%-3d|\n", (int)get_global_id(0), 7); }"##;
    let sandbox = sandbox_with(&[("a.cl", &with_header(header, source))]);
    sandbox.run("", "--kernel-tests tests --jobs 1").expect(1, &[]);
    expect_results(
        &sandbox,
        &[
            ("a.right", "pass", ""),
            (
                "a.wrong",
                "fail",
                r##"a.cl:9: the printed text: expected "#0:8  |\n", found "#0:7  |\n""##,
            ),
            ("a.silent", "fail", r#"expected "", found"#),
            ("a.mixed", "pass", ""),
            ("a.lost", "fail", r"expected the character '\n' 2 times, found it 1 times"),
        ],
    );
    sandbox.discard_run();
    sandbox.run("printf_ignores_left_flag", "--kernel-tests tests file.a.right").expect(1, &[]);
    expect_reproducer(&sandbox, "printf_ignores_left_flag", "file.a.right");
}

#[test]
fn spirv_modules() {
    let test = |module: &str, key: &str, value: u32| {
        format!(
            "[config]\nprogram_spirv_file: {module}.spv\n{key}\n\
             [test]\nkernel_name: seven\narg_out: 0 buffer int[1] {value}"
        )
    };
    let refusal = "[config]\nprogram_spirv_file: a.spv\nexpect_build_fail: true";
    let sandbox = sandbox_with(&[
        ("right.program_test", &test("a", "", 7)),
        ("wrong.program_test", &test("a", "", 8)),
        ("narrow.program_test", &test("narrow", "", 7)),
        ("later.program_test", &test("later", "", 7)),
        ("device.program_test", &test("a", "device_regex: ^$", 7)),
        ("accepted.program_test", refusal),
    ]);
    sandbox.write("a.spvasm", include_str!("seven.spvasm"));
    sandbox.shell("", "spirv-as --target-env spv1.0 a.spvasm -o tests/a.spv").expect(0, &[]);
    let narrow = "sed s/Physical64/Physical32/ a.spvasm | \
                  spirv-as --target-env spv1.0 -o tests/narrow.spv -";
    sandbox.shell("", narrow).expect(0, &[]);
    let mut module = fs::read(sandbox.path("tests/a.spv")).unwrap();
    module[4..8].copy_from_slice(&0x0001_6300_u32.to_ne_bytes());
    fs::write(sandbox.path("tests/later.spv"), &module).unwrap();

    sandbox.run("", "--kernel-tests tests --jobs 1").expect(1, &[]);
    expect_results(
        &sandbox,
        &[
            ("right.seven", "pass", ""),
            ("wrong.seven", "fail", "expected 8 (0x8), found 7 (0x7)"),
            ("narrow.seven", "skip", "the device lacks 32-bit addresses"),
            ("later.seven", "skip", "the device lacks SPIR-V 1.99"),
            ("device.seven", "skip", "device_regex"),
            ("accepted.build", "fail", "the call succeeded"),
        ],
    );
    let script = "$CLPROOF repro out file.wrong.seven --out . && cc repro.c -lOpenCL && ./a.out";
    sandbox.shell("", script).expect(1, &["FAULT"]);
    sandbox.discard_run();
    sandbox.run("", "--kernel-tests tests/a.spv").expect(0, &[]);
    expect_results(&sandbox, &[("a.build", "pass", "")]);
    sandbox.discard_run();

    fs::write(sandbox.path("tests/later.spv"), &module[..module.len() - 4]).unwrap();
    let causes = ["later.program_test:2: ", "later.spv: it is cut short"];
    sandbox.run("", "--kernel-tests tests").expect(2, &causes);
}

#[test]
fn several_paths() {
    let sandbox = sandbox_with(&[("a.cl", STORE)]);
    sandbox.write("a.cl", STORE);
    sandbox.write("b.cl", STORE);
    let clash = "both give the name file.a";
    sandbox.run("", "--kernel-tests tests --kernel-tests a.cl").expect(2, &[clash]);
    let paths = "--kernel-tests tests --kernel-tests b.cl --kernel-tests tests/a.cl --jobs 1";
    sandbox.run("", paths).expect(0, &[]);
    expect_results(&sandbox, &[("a.build", "pass", ""), ("b.build", "pass", "")]);
}

#[test]
fn a_malformed_file_stops_the_run_before_it_starts() {
    let sandbox = sandbox_with(&[("a.cl", STORE), ("b.cl", &with_header("sise: 1", STORE))]);
    sandbox.run("", "--kernel-tests tests").expect(2, &["tests/b.cl:3: \"sise\"", "no such key"]);
    sandbox.run("", "--kernel-tests gone").expect(2, &["gone"]);
    assert!(!sandbox.path("out").exists());
}

#[test]
fn a_refusal_of_options_is_an_expected_failure_only_if_they_are_the_files() {
    let sandbox = sandbox_with(&[
        ("own.cl", &with_header("expect_build_fail: true\nbuild_options: -none", STORE)),
        ("ours.cl", &with_header("expect_build_fail: true", STORE)),
    ]);
    sandbox.run("build_options_are_refused", "--kernel-tests tests").expect(1, &[]);
    expect_results(&sandbox, &[("own.build", "pass", ""), ("ours.build", "fail", "OPTIONS")]);
}

#[test]
fn a_mistake_in_a_file_is_not_blamed_on_the_driver() {
    let both = "arg_out: 0 buffer float[1] 1\narg_in: 1 int 0";
    for (lines, cause) in [
        ("arg_out: 0 buffer float[1] 1", "gives no argument 1"),
        (&both.replace("int 0", "long 0"), "write 1 int VALUES"),
        (&format!("{both}\narg_in: 2 int 0"), "gives 3 arguments, but store takes 2"),
        (&format!("{both}\nglobal_size: 2 2"), "add the line dimensions: 2"),
        (&format!("{both}\nglobal_size: 3\nlocal_size: 2"), "a multiple of its local_size"),
    ] {
        let header = format!("kernel_name: store\nclc_version_max: 12\n[test]\n{lines}");
        let sandbox = sandbox_with(&[("a.cl", &with_header(&header, STORE))]);
        sandbox.run("", "--kernel-tests tests").expect(2, &["a.cl:5: ", cause]);
        assert!(sandbox.results().is_empty());
    }
}

#[test]
fn a_header_with_stars_is_run() {
    let header = "/*!\n * [config]\n * [test]\n * kernel_name: store\n * arg_out: 0 buffer float[1] 7\n * arg_in: 1 int 0\n";
    let sandbox = sandbox_with(&[("a.cl", &format!("{header} !*/\n{STORE}"))]);
    sandbox.run("", "--kernel-tests tests").expect(1, &["1 fail"]);
    let sandbox = sandbox_with(&[("a.cl", &format!("{header} */\n{STORE}"))]);
    sandbox.run("", "--kernel-tests tests").expect(2, &["a.cl:2: ", "closes with !*/"]);
}
