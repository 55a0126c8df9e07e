//! The standard options of the compiler.

use fixtures::features::{LINKER, V2_0, V2_1};
use harness::cl::sys::*;
use harness::cl::{Info, NdRange, named};
use harness::rules::general::UNCHANGED;
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Stop};

use super::answers::BUILD_STATUS;
use super::toolchain::{Steps, probe};
use super::{Toolchain, case, family_case};

const STANDARD_OPTION: Rule = Rule {
    id: "program.option.standard",
    text: "The compiler accepts each standard option of the device's version, and exact \
           arithmetic gives the same result under it.",
    section: api("compiler-options"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
};

const DEBUG_OPTION: Rule = Rule {
    id: "program.option.debug",
    text: "The compiler accepts -g, and the program gives the same results under it.",
    section: api("_options_for_debugging_your_program"),
    khronos: Khronos::Not,
    ..STANDARD_OPTION
};

const WERROR_STAYS: Rule = Rule {
    id: "program.option.werror_stays",
    text: "-Werror holds for the build that it is given to, and not for a later one.",
    section: api("_options_to_request_or_suppress_warnings"),
    khronos: Khronos::Not,
    ..STANDARD_OPTION
};

const RELAXED_MATH: Rule = Rule {
    id: "program.option.fast_relaxed_math",
    text: "-cl-fast-relaxed-math is accepted, and defines __FAST_RELAXED_MATH__ as 1.",
    section: api("optimization-options"),
    ..STANDARD_OPTION
};

const SINGLE_CONSTANTS: Rule = Rule {
    id: "program.option.single_precision_constant",
    text: "Under -cl-single-precision-constant, a literal without a suffix is a float.",
    section: api("math-intrinsics-options"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const DEFINE: Rule = Rule {
    id: "program.option.define",
    text: "-D defines a macro as the text after the equals sign, or as 1 if there is none.",
    section: api("preprocessor-options"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const DEFINE_WITHOUT_SPACE: Rule = Rule {
    id: "program.option.define_without_space",
    text: "-DNAME does what -D NAME does, though the specification asks for the space.",
    binds: Binds::Never,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Only,
    ..DEFINE
};

const UNIFORM_GROUPS: Rule = Rule {
    id: "program.option.uniform_work_group_size",
    text: "Under -cl-uniform-work-group-size, whole groups run, and a global size that is no \
           multiple of the local size gives CL_INVALID_WORK_GROUP_SIZE.",
    section: api("optimization-options"),
    binds: Binds::Always,
    harm: Harm::InvalidCall,
    khronos: Khronos::Also,
};

const RELAXED: &str = "#ifdef __FAST_RELAXED_MATH__\n#define RELAXED __FAST_RELAXED_MATH__\n\
                       #else\n#define RELAXED 0\n#endif\n";

/// Its empty list of parameters must draw no warning, or `-Werror` would fail the build.
const EMPTY_KERNEL: &str = "kernel void nothing() {}\n";

/// Exact under every option, and too late to be folded. It is 41, or 42 with the macro.
const ARITHMETIC: &str = "(float)get_global_size(0) * 3.0f + 2.0f + RELAXED";

const OPTIMIZATIONS: &str = "test_compiler:options_build_optimizations";
const MACRO: &str = "test_compiler:options_build_macro";
const MACRO_EXISTENCE: &str = "test_compiler:options_build_macro_existence";
const COMPILE_DEFINES: &str = "test_compiler:execute_after_simple_compile_and_link_with_defines";

/// An expression, and its value under some options.
#[derive(Clone, Copy)]
struct Evaluation {
    options: &'static str,
    expression: &'static str,
    value: u32,
}

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    vec![
        accepted("-cl-denorms-are-zero", STANDARD_OPTION),
        accepted("-cl-fp32-correctly-rounded-divide-sqrt", STANDARD_OPTION)
            .requires([Requirement::RoundedDivideAndSqrt]),
        accepted("-cl-opt-disable", STANDARD_OPTION),
        accepted("-cl-mad-enable", STANDARD_OPTION),
        accepted("-cl-no-signed-zeros", STANDARD_OPTION),
        accepted("-cl-unsafe-math-optimizations", STANDARD_OPTION),
        accepted("-cl-finite-math-only", STANDARD_OPTION),
        accepted("-w", STANDARD_OPTION),
        family_case("option", "werror", STANDARD_OPTION, werror)
            .about("Builds with -Werror, and then, without it, a source that draws a warning.")
            .also([BUILD_STATUS, WERROR_STAYS]).khronos(OPTIMIZATIONS),
        accepted("-cl-kernel-arg-info", STANDARD_OPTION),
        accepted("-g", DEBUG_OPTION).requires([V2_0]),
        accepted("-cl-no-subgroup-ifp", STANDARD_OPTION).requires([V2_1]),
        evaluated("fast_relaxed_math", RELAXED_MATH, &[Steps::Build],
            Evaluation { options: "-cl-fast-relaxed-math", expression: ARITHMETIC, value: 42 })
            .khronos(OPTIMIZATIONS),
        evaluated("single_precision_constant", SINGLE_CONSTANTS, &[Steps::Build],
            Evaluation { options: "-cl-single-precision-constant",
                         expression: "9 + (16777217.0 - 16777216.0)", value: 9 })
            .khronos(OPTIMIZATIONS),
        evaluated("define", DEFINE, &[Steps::Build],
            Evaluation { options: "-D ONE", expression: "ONE", value: 1 })
            .khronos(MACRO_EXISTENCE),
        evaluated("define_value", DEFINE, &[Steps::Build],
            Evaluation { options: "-D A=B+1 -D B=(3*4) -D EMPTY=",
                         expression: "EMPTY A", value: 13 })
            .khronos(MACRO),
        evaluated("define_like_an_option", DEFINE, &[Steps::Build],
            Evaluation { options: "-D w=4 -D MINUS=-w -D I=9", expression: "I MINUS", value: 5 }),
        evaluated("spaces", DEFINE, &[Steps::Build],
            Evaluation { options: "  -D  A=20   -w  -D B=3 ", expression: "A + B", value: 23 }),
        evaluated("define_for_compile", DEFINE, &[Steps::CompileAndLink],
            Evaluation { options: "-D A=5 -D B=37", expression: "100 * A + B", value: 537 })
            .khronos(COMPILE_DEFINES),
        evaluated("define_without_space", DEFINE_WITHOUT_SPACE,
            &[Steps::Build, Steps::CompileAndLink],
            Evaluation { options: "-DA=6 -DB ", expression: "10 * A + B", value: 61 })
            .khronos(MACRO).khronos(MACRO_EXISTENCE)
            .khronos("test_compiler:multiple_build_program").khronos(COMPILE_DEFINES)
            .khronos("test_compiler:get_program_info_kernel_names")
            .khronos("test_compiler:get_linked_program_info_kernel_names"),
        evaluated("define_with_dashes", DEFINE_WITHOUT_SPACE, &[Steps::Build],
            Evaluation { options: "-DA=(90-g-w-cl-I) -Dg=1 -Dw=2 -Dcl=4 -DI=8", expression: "A", value: 75 }),
        case("uniform_work_group_size", UNIFORM_GROUPS, uniform_groups)
            .about("Under -cl-uniform-work-group-size, launches 4 and 5 work-items in groups of 2.")
            .also([STANDARD_OPTION]).requires([V2_0])
            .provokes("clEnqueueNDRangeKernel", CL_INVALID_WORK_GROUP_SIZE)
            .khronos("test_compiler:options_uniform_work_group_size").khronos(OPTIMIZATIONS),
    ]
}

/// An option that a kernel can hardly notice.
#[track_caller]
fn accepted(options: &'static str, rule: Rule) -> Case {
    let name = options.trim_start_matches("-cl").trim_start_matches('-').replace('-', "_");
    let evaluation = Evaluation { options, expression: ARITHMETIC, value: 41 };
    evaluated(&name, rule, &[Steps::Build], evaluation).khronos(OPTIMIZATIONS)
}

#[track_caller]
fn evaluated(name: &str, rule: Rule, ways: &'static [Steps], evaluation: Evaluation) -> Case {
    let (verbs, Evaluation { options, expression, .. }) = (ways[0].verbs(), evaluation);
    family_case("option", name, rule, move |tc| {
        ways.iter().try_for_each(|steps| tc.t.go_on(evaluate(tc, &rule, *steps, evaluation)))
    })
    .about(format!("{verbs} a kernel with {options:?}, and checks the value of {expression}."))
    .also([BUILD_STATUS, STANDARD_OPTION])
    .requires(ways.contains(&Steps::CompileAndLink).then_some(LINKER))
}

fn evaluate(tc: &Toolchain<'_>, rule: &Rule, steps: Steps, evaluation: Evaluation) -> Result {
    let Evaluation { options, expression, value } = evaluation;
    let program = tc.source(&format!("{RELAXED}{}{EMPTY_KERNEL}", probe(expression)))?;
    let all_options = format!("{} {options}", tc.newest_language());
    // A rule about results says nothing of a refusal.
    let accepted = if rule.harm == Harm::ValidProgramFails { rule } else { &STANDARD_OPTION };
    let executable = tc.t.must_accept(accepted, || tc.executable(&program, steps, &all_options))?;
    tc.expect_status(&executable, CL_BUILD_SUCCESS)?;
    tc.expect_probe(&format!("{expression} under {options}"), &executable, value)
}

fn werror(tc: &Toolchain<'_>) -> Result {
    let evaluation = Evaluation { options: "-Werror", expression: ARITHMETIC, value: 41 };
    tc.t.go_on(evaluate(tc, &STANDARD_OPTION, Steps::Build, evaluation))?;
    // Compilers warn of this valid comparison.
    let later = tc.source(&format!("#if !(-1 < 0u)\n{}\n#endif\n", probe(7)))?;
    tc.t.must_accept(&WERROR_STAYS, || tc.build(&later, ""))?;
    tc.expect_probe("a later program, built without -Werror", &later, 7)
}

fn uniform_groups(tc: &Toolchain<'_>) -> Result {
    let (t, program) = (tc.t, tc.source(&probe(8))?);
    let options = format!("{} -cl-uniform-work-group-size", tc.newest_language());
    t.must_accept(&STANDARD_OPTION, || tc.build(&program, &options))?;
    let kernel = program.kernel(c"probe")?;
    let most: usize = (&kernel, t.device).get(named!(CL_KERNEL_WORK_GROUP_SIZE))?;
    let local = most.min(t.work_item_sizes()?[0]).min(2);
    let range = |global: usize| NdRange { local: vec![local], ..NdRange::of(&[global]) };
    let output = t.output::<u32>(5)?;
    t.launch(&kernel, &range(4), &[&output])?;
    let written = t.read(&output)?;
    tc.check(&STANDARD_OPTION, || {
        t.expect_equal("the results of whole groups", written.view().slice(0..4), &[8, 9, 10, 11])
    })?;
    if local == 1 {
        return Err(Stop::Skip("the device lacks work-groups of two work-items".into()));
    }
    t.expect_error("5 work-items in groups of 2", &[CL_INVALID_WORK_GROUP_SIZE], || {
        t.queue.launch(&kernel, &range(5), &[])
    })?;
    t.under(&UNCHANGED, || {
        t.expect_equal("the buffer after the refused launch", &t.read(&output)?, written.values())
    })
}
