//! Linking objects and libraries.

use harness::cl::sys::*;
use harness::cl::{Code, Error, Host, Program, trace};
use harness::oracle::Allowed;
use harness::{Case, Result, Stop};

use super::call::Call;
use super::needs::{LINKER, version};
use super::site::probe;
use super::{Declare, LINKING, Site, case, row};

enum Part {
    /// Declarations, and the expression that the probe counts from.
    Main(&'static str, &'static str),
    Object(&'static str),
    Library(&'static str, &'static [Part]),
}
use Part::*;

const LIBRARY: &str = "-create-library";
const CALLER: Part = Main("extern uint triple(uint x);", "triple(14)");
const TRIPLE: Part = Object("uint triple(uint x) { return 3 * x; }");
const CALLS_KERNEL: Part = Object(
    "extern kernel void inner(global uint *out);\n\
     kernel void probe(global uint *out) { inner(out); out[get_global_id(0)] += 2; }",
);
const INNER: Part = Object(
    "kernel void inner(global uint *out) { out[get_global_id(0)] = 40 + get_global_id(0); }",
);

/// A name, the inputs, whose probe must count from 42, and claims.
const LAYOUTS: [(&str, &[Part], &str); 12] = [
    ("one_object", &[Main("", "42")], "simple_link_only execute_after_simple_compile_and_link"),
    ("function", &[CALLER, TRIPLE], "two_file_regular_function_access"),
    ("kernel_calls_kernel", &[INNER, CALLS_KERNEL], "two_file_link execute_after_two_file_link"),
    (
        "variable",
        &[
            Object("constant float scale = 10.5f;"),
            Main("extern constant float scale;", "4 * scale"),
        ],
        "two_file_regular_variable_access",
    ),
    (
        "structure",
        &[
            Object("constant struct mixed { char c; float f; int i; } shared = {2, 10.0f, 30};"),
            Main(
                "extern constant struct mixed { char c; float f; int i; } shared;\n\
                 struct mixed copy(void) { return shared; }",
                "copy().c + copy().f + copy().i",
            ),
        ],
        "two_file_regular_struct_access",
    ),
    (
        "static_names_stay_apart",
        &[
            Main(
                "static constant uint n = 2;\nstatic uint own(void) { return n; }\nuint other(void);",
                "own() + other()",
            ),
            Object(
                "static constant uint n = 20;\nstatic uint own(void) { return 2 * n; }\n\
                 uint other(void) { return own(); }",
            ),
        ],
        "",
    ),
    (
        "unused_statics",
        &[
            Object("static constant float lone = 1.5f;"),
            Object("static constant struct pair { float a; int b; } lone = {2.5f};"),
            Object("static int lone(int a) { return a + 1; }"),
            Main("", "42"),
        ],
        "simple_static_compile_only",
    ),
    (
        "unused_externs",
        &[
            Object("extern constant float nowhere;"),
            Object("extern constant struct incomplete absent;"),
            Object("extern int never(int, int);"),
            Main("", "42"),
        ],
        "simple_extern_compile_only",
    ),
    (
        "library",
        &[CALLS_KERNEL, Library(LIBRARY, &[INNER])],
        "simple_library_with_link execute_after_simple_library_with_link",
    ),
    ("library_alone", &[Library(LIBRARY, &[TRIPLE, CALLER])], "simple_library_only"),
    ("library_of_libraries", &[Library(LIBRARY, &[Library(LIBRARY, &[CALLER])]), TRIPLE], ""),
    (
        "library_open_to_options",
        &[CALLER, Library("-create-library -enable-link-options", &[TRIPLE])],
        "",
    ),
];

const LINK_OPTIONS: [&str; 6] = [
    "-cl-denorms-are-zero",
    "-cl-no-signed-zeros",
    "-cl-unsafe-math-optimizations",
    "-cl-finite-math-only",
    "-cl-fast-relaxed-math",
    "-cl-no-subgroup-ifp",
];

pub fn cases() -> Vec<Case> {
    let layout = |(name, parts, claims): (&str, &'static [Part], &str)| {
        row("link", name, LINKING, move |s| link_and_run(s, parts, "")).claiming(claims)
    };
    let option = |option: &'static str| {
        let name = format!("option_{}", option["-cl-".len()..].replace('-', "_"));
        row("link", &name, "API 5.8.7", move |s| link_and_run(s, &[Main("", "42")], option))
            .requires(option.ends_with("ifp").then_some(version(2, 1)))
    };
    let others = [
        case("link_without_device_list", LINKING, without_device_list)
            .claiming("execute_after_simple_compile_and_link_no_device_info"),
        case("failed_link", LINKING, failed_link).claiming("link_error_returns_program"),
    ];
    let all = LAYOUTS.map(layout).into_iter().chain(LINK_OPTIONS.map(option)).chain(others);
    all.map(|case| case.requires([LINKER])).collect()
}

/// The inputs are released before the result is used.
fn link(s: &Site<'_>, parts: &[Part], options: &str) -> Result<Program> {
    let make = |part: &Part| match part {
        Main(declarations, first) => s.compiled(&format!("{declarations}\n{}", probe(first)), ""),
        Object(text) => s.compiled(&format!("{text}\n"), ""),
        Library(options, members) => link(s, members, options),
    };
    let inputs: Vec<Program> = parts.iter().map(make).collect::<Result<_>>()?;
    s.linked(&inputs, options)
}

fn link_and_run(s: &Site<'_>, parts: &[Part], options: &str) -> Result {
    s.expect_probe("the linked program", &link(s, parts, options)?, 42)
}

fn without_device_list(s: &Site<'_>) -> Result {
    let object = s.source(&probe(42))?;
    s.logged(&object, Call::on(&object).compile())?;
    s.expect_probe("the linked program", &Call::on(s.context).items([&object]).link()?, 42)
}

/// An object whose kernel calls a function that is nowhere.
pub fn unresolved(s: &Site<'_>) -> Result<Program> {
    s.compiled(&format!("extern uint nowhere(uint x);\n{}", probe("nowhere(1)")), "")
}

/// A link that begins gives a program even if it fails, so that its log can be read.
pub fn begun(call: &Call, code: &mut Host<cl_int>) -> Result<Program> {
    call.link_regardless(code).map_err(|error| match error {
        Error::Null(_) => {
            trace::stop();
            let code = Code(code.values()[0]);
            Stop::fail(format!(
                "clLinkProgram gave {code} and no program, though the link could begin"
            ))
        }
        other => other.into(),
    })
}

fn failed_link(s: &Site<'_>) -> Result {
    let (object, mut code): (Program, Host<cl_int>) = (unresolved(s)?, Host::new(1));
    let program = begun(&s.call(s.context, "").items([&object]), &mut code)?;
    s.t.expect("the error code", &code, Allowed::exactly(CL_LINK_PROGRAM_FAILURE))?;
    s.expect_record(&program, CL_BUILD_ERROR, "")?;
    if program.build_log(s.device)?.is_empty() {
        s.t.warn("the log of a failed link is empty");
    }
    Ok(())
}
