//! The standard options of the compiler.

use harness::cl::sys::*;
use harness::cl::{Info, NdRange, named};
use harness::{Case, Requirement, Result, Stop};

use super::needs::{LINKER, version};
use super::site::{Route, probe};
use super::{Declare, OPTIONS, Site, case, only_warn, row};

const RELAXED: &str = "#ifdef __FAST_RELAXED_MATH__\n#define RELAXED __FAST_RELAXED_MATH__\n\
                       #else\n#define RELAXED 0\n#endif\n";

/// Exact under every option, and too late to be folded. It is 41, or 42 with the macro.
const ARITHMETIC: &str = "(float)get_global_size(0) * 3.0f + 2.0f + RELAXED";

/// Options that a kernel can hardly notice, each with the version that brought it.
const QUIET: [(&str, Requirement); 12] = [
    ("-cl-denorms-are-zero", version(1, 2)),
    ("-cl-fp32-correctly-rounded-divide-sqrt", Requirement::RoundedDivideAndSqrt),
    ("-cl-opt-disable", version(1, 2)),
    ("-cl-mad-enable", version(1, 2)),
    ("-cl-no-signed-zeros", version(1, 2)),
    ("-cl-unsafe-math-optimizations", version(1, 2)),
    ("-cl-finite-math-only", version(1, 2)),
    ("-w", version(1, 2)),
    ("-Werror", version(1, 2)),
    ("-cl-kernel-arg-info", version(1, 2)),
    ("-g", version(2, 0)),
    ("-cl-no-subgroup-ifp", version(2, 1)),
];

/// A name, options, an expression, its value, and claims.
type Visible = (&'static str, &'static str, &'static str, u32, &'static str);

const VISIBLE: [Visible; 6] = [
    ("fast_relaxed_math", "-cl-fast-relaxed-math", ARITHMETIC, 42, "options_build_optimizations"),
    (
        "single_precision_constant",
        "-cl-single-precision-constant",
        "9 + (16777217.0 - 16777216.0)",
        9,
        "options_build_optimizations",
    ),
    ("define", "-D ONE", "ONE", 1, "options_build_macro_existence"),
    ("define_value", "-D A=B+1 -D B=(3*4) -D EMPTY=", "EMPTY A", 13, "options_build_macro"),
    ("define_like_an_option", "-D w=4 -D MINUS=-w -D I=9", "I MINUS", 5, ""),
    ("spaces", "  -D  A=20   -w  -D B=3 ", "A + B", 23, ""),
];

pub fn cases() -> Vec<Case> {
    let quiet = |(option, needs): (&'static str, Requirement)| {
        let name = option.trim_start_matches("-cl").trim_start_matches('-').replace('-', "_");
        row("option", &name.to_lowercase(), OPTIONS, move |s| {
            evaluate(s, Route::Build, option, ARITHMETIC, 41)?;
            if option == "-Werror" { warning_is_no_error(s) } else { Ok(()) }
        })
        .requires([needs])
        .claiming("options_build_optimizations")
    };
    let visible = |(name, options, expression, value, claims): Visible| {
        row("option", name, OPTIONS, move |s| evaluate(s, Route::Build, options, expression, value))
            .claiming(claims)
    };
    let others = [
        row("option", "define_for_compile", OPTIONS, |s| {
            evaluate(s, Route::CompileAndLink, "-D A=5 -D B=37", "100 * A + B", 537)
        })
        .requires([LINKER])
        .claiming("execute_after_simple_compile_and_link_with_defines"),
        row("option", "define_without_space", OPTIONS, |s| {
            let both = [Route::Build, Route::CompileAndLink]
                .into_iter()
                .try_for_each(|route| evaluate(s, route, "-DA=6 -DB ", "10 * A + B", 61));
            only_warn("-D without a space is implementation-defined", both)
        })
        .requires([LINKER])
        .claiming(
            "options_build_macro options_build_macro_existence multiple_build_program \
             execute_after_simple_compile_and_link_with_defines",
        ),
        case("uniform_work_group_size", OPTIONS, uniform_groups)
            .requires([version(2, 0)])
            .provokes("clEnqueueNDRangeKernel", CL_INVALID_WORK_GROUP_SIZE)
            .claiming("options_uniform_work_group_size options_build_optimizations"),
    ];
    QUIET.map(quiet).into_iter().chain(VISIBLE.map(visible)).chain(others).collect()
}

fn evaluate(s: &Site<'_>, route: Route, options: &str, expression: &str, value: u32) -> Result {
    let program = s.source(&(RELAXED.to_owned() + &probe(expression)))?;
    let executable =
        s.executable(&program, route, &format!("{} {options}", s.newest_language()))?;
    s.expect_status(&executable, CL_BUILD_SUCCESS)?;
    s.expect_probe(&format!("{expression} under {options}"), &executable, value)
}

/// The options of one build must not reach the next. Compilers warn of this valid comparison.
fn warning_is_no_error(s: &Site<'_>) -> Result {
    let text = format!("#if !(-1 < 0u)\n{}\n#endif\n", probe(7));
    s.expect_probe("a later program, built without -Werror", &s.built(&text, "")?, 7)
}

fn uniform_groups(s: &Site<'_>) -> Result {
    let options = format!("{} -cl-uniform-work-group-size", s.newest_language());
    let kernel = s.built(&probe(8), &options)?.kernel(c"probe")?;
    let most: usize = (&kernel, s.device).get(named!(CL_KERNEL_WORK_GROUP_SIZE))?;
    let local = most.min(s.t.work_item_sizes()?[0]).min(2);
    let range = |global: usize| NdRange { local: vec![local], ..NdRange::of(&[global]) };
    let output = s.t.output::<u32>(5)?;
    s.t.launch(&kernel, &range(4), &[&output])?;
    let written = s.t.read(&output)?;
    s.t.expect_equal("the results of whole groups", written.view().slice(0..4), &[8, 9, 10, 11])?;
    if local == 1 {
        return Err(Stop::Skip("the device lacks groups of two work-items".into()));
    }
    s.t.expect_error("5 work-items in groups of 2", &[CL_INVALID_WORK_GROUP_SIZE], || {
        s.t.queue.launch(&kernel, &range(5), &[])
    })?;
    s.t.expect_equal("the buffer after the refused launch", &s.t.read(&output)?, written.values())
}
