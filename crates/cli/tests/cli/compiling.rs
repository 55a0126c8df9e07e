//! `--compile`. Where clang cannot be had, `cargo xtask test` skips the tests that end in `with_clang`.

use std::env;
use std::process::Command;

use crate::sandbox::*;

const COMPILER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/spirv-compiler.sh");

/// It rewrites the source that the driver is given, so it reaches no SPIR-V.
const FAULT: &str = "reduce_min_compares_signed";

/// Ends a command whose last word is `--compiler`. The tools are Debian 12's, unless others are named.
fn with_clang(run: &mut Command) -> &mut Command {
    for (variable, tool) in [("CLANG", "clang-15"), ("LLVM_SPIRV", "llvm-spirv-15")] {
        run.env(variable, env::var_os(variable).unwrap_or(tool.into()));
    }
    run.arg(COMPILER)
}

#[test]
fn a_binary_keeps_what_its_source_did() {
    let sandbox = Sandbox::new();
    sandbox.run(FAULT, &format!("{THREE} --compile binary")).expect(1, &["--compile binary"]);
    assert_eq!(sandbox.statuses_of_three(), ["pass", "fail", "pass"]);
}

#[test]
fn spirv_comes_from_the_compiler_and_no_source_reaches_the_driver_with_clang() {
    let sandbox = Sandbox::new();
    let mut run =
        sandbox.clproof(FAULT, &format!("run {THREE} --compile spirv --out out --compiler"));
    finish(with_clang(&mut run)).expect(0, &["3 pass"]);
}

#[test]
fn a_compiler_that_is_absent_stops_the_run_and_one_that_never_works_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.run("", &format!("{MIN} --compile spirv")).expect(2, &["needs --compiler"]);
    sandbox
        .run("", &format!("{MIN} --compile spirv --compiler ./none"))
        .expect(2, &["cannot start ./none"]);
    sandbox.discard_run();
    sandbox
        .run("", &format!("{MIN} --compile spirv --compiler false"))
        .expect(1, &["made no program"]);
    assert_eq!(sandbox.results()[MIN]["status"], "error");
}

#[test]
fn a_compiler_that_refuses_fails_the_case_unless_it_lacks_its_tools_with_clang() {
    for (clang, status) in [(None, "fail"), (Some("./no-such-clang"), "error")] {
        let sandbox = Sandbox::new();
        let args =
            format!("run {MIN} --build-options=-Duint=+ --compile spirv --out out --compiler");
        let mut run = sandbox.clproof("", &args);
        finish(with_clang(&mut run).envs(clang.map(|clang| ("CLANG", clang)))).expect(1, &[]);
        assert_eq!(sandbox.results()[MIN]["status"], status);
    }
}

#[test]
fn programs_for_several_contexts_go_through_the_compiler_too() {
    let args = "context.several.two_contexts --compile spirv --compiler false";
    Sandbox::new().run("", args).expect(1, &["made no program"]);
}

#[test]
fn what_holds_only_of_source_is_built_from_source() {
    let cases = "kernel.arg_info.no_arguments kernel.attributes kernel.info_error.argument.value \
        kernel.launch_error.nd_range.uneven_groups program.extension_macro.cl_khr_fp64";
    for form in ["binary", "spirv --compiler false"] {
        Sandbox::new().run("", &format!("{cases} --compile {form}")).expect(0, &["5 pass"]);
    }
}

#[test]
fn spirv_reaches_an_older_device_through_its_extension_with_clang() {
    let sandbox = Sandbox::new();
    let args = "run buffer.kernel.in_place --compile spirv --out out --compiler";
    let mut run = sandbox.clproof("calls_itself_opencl_1_2", args);
    finish(with_clang(&mut run)).expect(0, &["1 pass"]);
}
