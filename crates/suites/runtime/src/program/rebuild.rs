//! Building one program again, with other options.

use fixtures::features::LINKER;
use harness::cl::sys::*;
use harness::cl::{Program, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Result};

use super::answers::{BUILD_STATUS, KERNEL_NAMES};
use super::state::BROKEN_SOURCE_FAILS;
use super::toolchain::{Steps, counting_kernel, probe, stored_by};
use super::{Toolchain, case, family_case, seconds};

pub const STARTS_AFRESH: Rule = Rule {
    id: "program.rebuild.afresh",
    text: "Each build or compilation of a program goes by its own options, and keeps nothing of an \
           earlier one.",
    section: api("clBuildProgram"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const AFTER_FAILURE: Rule = Rule {
    id: "program.rebuild.after_failure",
    text: "A program whose build has failed can be built again, with options that mend it.",
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Not,
    ..STARTS_AFRESH
};

const LINK_KEEPS_INPUTS: Rule = Rule {
    id: "program.rebuild.link_keeps_inputs",
    text: "An executable keeps what its inputs held when it was linked, even if they are compiled \
           again.",
    section: api("clLinkProgram"),
    khronos: Khronos::Not,
    ..STARTS_AFRESH
};

/// One build of [`variable_source`].
#[derive(Clone, Copy)]
struct Build {
    options: &'static str,
    /// What the probe then counts from, or `None` if the build must fail.
    value: Option<u32>,
    /// The kernels to look for, if any.
    kernels: &'static [&'static str],
}

const PLAIN: Build = Build { options: "", value: Some(24), kernels: &[] };
const BROKEN: Build = Build { options: "-D BROKEN", value: None, ..PLAIN };

const VALUES: &[Build] = &[
    Build { options: "-D VALUE=1", value: Some(1), ..PLAIN },
    Build { options: "-D VALUE=5", value: Some(5), ..PLAIN },
    PLAIN,
];
const KERNELS: &[Build] = &[
    Build { kernels: &["probe"], ..PLAIN },
    Build { options: "-D EXTRA", kernels: &["probe", "probe_extra"], ..PLAIN },
    Build { options: "-D VALUE", value: Some(1), kernels: &["probe"] },
];
const FAILURES: &[Build] =
    &[BROKEN, Build { options: "-D VALUE=3", value: Some(3), ..PLAIN }, BROKEN, PLAIN];

fixtures::features! {
    SUBNORMALS "subnormal floats"
        |device, _| device.has_bits(named!(CL_DEVICE_SINGLE_FP_CONFIG), CL_FP_DENORM);
}

pub fn cases() -> Vec<Case> {
    vec![
        repeated("other_value", STARTS_AFRESH, Steps::Build, VALUES)
            .khronos("test_compiler:options_build_macro")
            .khronos("test_compiler:multiple_build_program"),
        repeated("other_kernels", STARTS_AFRESH, Steps::Build, KERNELS)
            .also([KERNEL_NAMES])
            .khronos("test_compiler:options_build_macro_existence")
            .khronos("test_compiler:get_program_info_kernel_names"),
        repeated("after_failure", AFTER_FAILURE, Steps::Build, FAILURES)
            .also([BROKEN_SOURCE_FAILS]),
        repeated("recompile_other_value", STARTS_AFRESH, Steps::CompileAndLink, VALUES),
        repeated("recompile_other_kernels", STARTS_AFRESH, Steps::CompileAndLink, KERNELS)
            .also([KERNEL_NAMES])
            .khronos("test_compiler:get_linked_program_info_kernel_names"),
        case("rebuild_without_flushing", STARTS_AFRESH, without_flushing)
            .about("Adds two subnormals, built with -cl-denorms-are-zero and then without it.")
            .requires([SUBNORMALS])
            .khronos("test_compiler:options_denorm_cache"),
        case("recompile_after_link", LINK_KEEPS_INPUTS, after_link)
            .about("Links two objects, compiles and links them again, and runs both executables.")
            .also([STARTS_AFRESH, KERNEL_NAMES])
            .requires([LINKER])
            .khronos("test_compiler:get_linked_program_info_kernel_names"),
    ]
}

#[track_caller]
fn repeated(name: &str, rule: Rule, steps: Steps, builds: &'static [Build]) -> Case {
    let options: Vec<&str> = builds.iter().map(|build| build.options).collect();
    family_case("rebuild", name, rule, move |tc| rebuild(tc, steps, builds))
        .about(format!("{} one program with each of {options:?} in turn.", steps.verbs()))
        .also([BUILD_STATUS, STARTS_AFRESH])
        .requires((steps == Steps::CompileAndLink).then_some(LINKER))
        .efforts(seconds(0.8), seconds(0.8))
}

/// The kernel `NAME`, and `NAME_extra` if `EXTRA` is defined.
fn variable_source(tc: &Toolchain<'_>, name: &str) -> Result<Program> {
    tc.source(&format!(
        "#ifdef BROKEN\n#error broken\n#endif\n#ifndef VALUE\n#define VALUE 24\n#endif\n\
         {}#ifdef EXTRA\n{}#endif\n",
        counting_kernel(name, "VALUE"),
        counting_kernel(&format!("{name}_extra"), 900)
    ))
}

fn rebuild(tc: &Toolchain<'_>, steps: Steps, builds: &[Build]) -> Result {
    let (t, program) = (tc.t, variable_source(tc, "probe")?);
    let mut has_failed = false;
    for &Build { options, value, kernels } in builds {
        let Some(value) = value else {
            let (call, codes) = (tc.arguments(&program, options), [CL_BUILD_PROGRAM_FAILURE]);
            t.under(&BROKEN_SOURCE_FAILS, || t.expect_error(options, &codes, || call.build()))?;
            tc.expect_status(&program, CL_BUILD_ERROR)?;
            has_failed = true;
            continue;
        };
        let make = || tc.executable(&program, steps, options);
        let executable = if has_failed { t.must_accept(&AFTER_FAILURE, make) } else { make() }?;
        tc.expect_status(&program, CL_BUILD_SUCCESS)?;
        if !kernels.is_empty() {
            tc.expect_kernel_names(&executable, kernels)?;
        }
        let what = format!("a build with {options:?}");
        tc.check(&STARTS_AFRESH, || tc.expect_probe(&what, &executable, value))?;
    }
    Ok(())
}

fn after_link(tc: &Toolchain<'_>) -> Result {
    let objects = [variable_source(tc, "probe")?, variable_source(tc, "other")?];
    let link = |options: &str| {
        objects.iter().try_for_each(|object| tc.compile(object, options))?;
        tc.linked(&objects, "")
    };
    let (earlier, later) = (link("-D VALUE=6")?, link("-D VALUE=7 -D EXTRA")?);
    tc.expect_kernel_names(&earlier, &["probe", "other"])?;
    tc.expect_kernel_names(&later, &["probe", "probe_extra", "other", "other_extra"])?;
    tc.t.go_on(tc.expect_probe("the earlier link", &earlier, 6))?;
    tc.t.under(&STARTS_AFRESH, || tc.expect_probe("the later link", &later, 7))
}

fn without_flushing(tc: &Toolchain<'_>) -> Result {
    // The operands are the least subnormal, but only at run time.
    let sum = "as_uint(as_float(get_work_dim()) + as_float((uint)get_global_size(0)))";
    let program = tc.source(&probe(sum))?;
    let exact = || Allowed::exactly(2u32);
    for (options, allowed) in
        [("-cl-denorms-are-zero", exact().or(Allowed::exactly(0))), ("", exact())]
    {
        tc.build(&program, options)?;
        let bits = stored_by(tc.t, &program.kernel(c"probe")?, 1)?;
        let what = format_args!("the bits of twice the least subnormal under {options:?}");
        tc.t.expect(what, &bits, allowed)?;
    }
    Ok(())
}
