//! Linking objects and libraries.

use fixtures::constants::{ERROR_CODE, expect_constant};
use fixtures::features::{LINKER, V2_1};
use harness::cl::sys::*;
use harness::cl::{Code, Error, Host, Program, trace};
use harness::oracle::Allowed;
use harness::rules::Symptom;
use harness::rules::prelude::*;
use harness::{Case, FailedCheck, Result, Stop};

use super::answers::{BUILD_LOG, BUILD_STATUS, OPTIONS_OF_ANY_STEP};
use super::arguments::BuildArguments;
use super::toolchain::probe;
use super::{Toolchain, case, family_case};

const EXTERNAL_NAMES: Rule = Rule {
    id: "program.link.external_names",
    text: "A link joins each use of a function, kernel or constant to its definition in any input, \
           and needs none for a name that is unused.",
    section: api("clLinkProgram"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const STATIC_NAMES: Rule = Rule {
    id: "program.link.static_names",
    text: "A static function or constant belongs to its own object, even if another has its name.",
    section: opencl_c("storage-class-specifiers"),
    khronos: Khronos::Not,
    ..EXTERNAL_NAMES
};

const LIBRARIES: Rule = Rule {
    id: "program.link.libraries",
    text: "-create-library makes a library, which stands for all its inputs in a later link.",
    section: api("_library_linking_options"),
    ..EXTERNAL_NAMES
};

const LINKER_OPTION: Rule = Rule {
    id: "program.link.option",
    text: "The linker accepts each standard option for linking an executable.",
    section: api("program-linking-options"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Not,
};

const NO_SIGNED_ZEROS: Rule = Rule {
    id: "program.link.no_signed_zeros",
    text: "The linker accepts -cl-no-signed-zeros, which earlier texts spell -cl-no-signed-zeroes.",
    binds: Binds::Since(3, 0),
    ..LINKER_OPTION
};

pub const ALL_DEVICES: Rule = Rule {
    id: "program.all_devices",
    text: "With no list of devices, a build, compilation or link is for all of them.",
    section: api("_building_program_executables"),
    ..EXTERNAL_NAMES
};

pub const LINK_GIVES_PROGRAM: Rule = Rule {
    id: "program.link.gives_program",
    text: "A link with valid arguments returns a program, even if it ends in \
           CL_LINK_PROGRAM_FAILURE, so that its status and log can be read.",
    section: api("clLinkProgram"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const FAILURE_IS_LOGGED: Rule = Rule {
    id: "program.link.failure_is_logged",
    text: "The log of a failed link is not empty, though what a log holds is not specified.",
    section: api("CL_PROGRAM_BUILD_LOG"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

/// An input of a link.
enum Part {
    /// Declarations, and the expression that the probe counts from.
    Main(&'static str, &'static str),
    Object(&'static str),
    /// Options, and the inputs.
    Library(&'static str, &'static [Part]),
}
use Part::*;

const LIBRARY: &str = "-create-library";
const CALLER: Part = Main("extern uint triple(uint x);", "triple(14)");
const TRIPLE: Part = Object("uint triple(uint x) { return 3 * x; }");
pub const CALLS_INNER: &str = "extern kernel void inner(global uint *out);\n\
    kernel void probe(global uint *out) { inner(out); out[get_global_id(0)] += 2; }\n";
pub const INNER: &str =
    "kernel void inner(global uint *out) { out[get_global_id(0)] = 40 + get_global_id(0); }\n";

/// The Khronos tests that link with `""` for the options.
const WITH_EMPTY_OPTIONS: [&str; 8] = [
    "test_compiler:two_file_link",
    "test_compiler:execute_after_two_file_link",
    "test_compiler:simple_library_with_link",
    "test_compiler:execute_after_simple_library_with_link",
    "test_compiler:simple_embedded_header_link",
    "test_compiler:execute_after_embedded_header_link",
    "test_compiler:execute_after_included_header_link",
    "test_compiler:get_linked_program_info_kernel_names",
];

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let empty_options = family_case("link", "empty_options", EXTERNAL_NAMES, empty_options)
        .about("Links two objects with an empty string of options, and runs a kernel of each.");
    let all = [
        WITH_EMPTY_OPTIONS.into_iter().fold(empty_options, Case::khronos),
        link_of("one_object", EXTERNAL_NAMES, &[Main("", "42")])
            .about("Links one object, and runs it.")
            .khronos("test_compiler:simple_link_only")
            .khronos("test_compiler:execute_after_simple_compile_and_link"),
        link_of("function", EXTERNAL_NAMES, &[CALLER, TRIPLE])
            .about("Calls a function of another object.")
            .khronos("test_compiler:two_file_regular_function_access"),
        two_kernels("kernel_calls_kernel", EXTERNAL_NAMES, &[Object(INNER), Object(CALLS_INNER)])
            .about("Runs a kernel that calls one of another object, and then that one.")
            .khronos("test_compiler:two_file_link")
            .khronos("test_compiler:execute_after_two_file_link"),
        link_of("variable", EXTERNAL_NAMES, &[
            Object("constant float scale = 10.5f;"),
            Main("extern constant float scale;", "4 * scale"),
        ])
            .about("Reads a constant of another object.")
            .khronos("test_compiler:two_file_regular_variable_access"),
        link_of("structure", EXTERNAL_NAMES, &[
            Object("constant struct mixed { char c; float f; int i; } shared = {2, 10.0f, 30};"),
            Main("extern constant struct mixed { char c; float f; int i; } shared;\n\
                  struct mixed copy(void) { return shared; }", "copy().c + copy().f + copy().i"),
        ])
            .about("Copies a constant structure of another object.")
            .khronos("test_compiler:two_file_regular_struct_access"),
        link_of("static_names_stay_apart", STATIC_NAMES, &[
            Main("static constant uint n = 2;\nstatic uint own(void) { return n; }\n\
                  uint other(void);", "own() + other()"),
            Object("static constant uint n = 20;\nstatic uint own(void) { return 2 * n; }\n\
                    uint other(void) { return own(); }"),
        ])
            .about("Links two objects whose static constants and functions have the same names."),
        link_of("unused_statics", STATIC_NAMES, &[
            Object("static constant float lone = 1.5f;"),
            Object("static constant struct pair { float a; int b; } lone = {2.5f};"),
            Object("static int lone(int a) { return a + 1; }"),
            Main("", "42"),
        ])
            .about("Links objects that each hold only an unused static, all of one name.")
            .khronos("test_compiler:simple_static_compile_only"),
        link_of("unused_externs", EXTERNAL_NAMES, &[
            Object("extern constant float nowhere;"),
            Object("extern constant struct incomplete absent;"),
            Object("extern int never(int, int);"),
            Object("extern kernel void elsewhere(global uint *out);"),
            Main("", "42"),
        ])
            .about("Links objects that each declare a name which is neither defined nor used.")
            .khronos("test_compiler:simple_extern_compile_only"),
        two_kernels("library", LIBRARIES,
            &[Object(CALLS_INNER), Library(LIBRARY, &[Object(INNER)])])
            .about("Runs a kernel that calls one of a library, and then that one.")
            .khronos("test_compiler:simple_library_with_link")
            .khronos("test_compiler:execute_after_simple_library_with_link"),
        link_of("library_alone", LIBRARIES, &[Library(LIBRARY, &[TRIPLE, CALLER])])
            .about("Links an executable from nothing but a library.")
            .khronos("test_compiler:simple_library_only"),
        link_of("library_of_libraries", LIBRARIES,
            &[Library(LIBRARY, &[Library(LIBRARY, &[CALLER])]), TRIPLE])
            .about("Links a library of a library, whose kernel calls into an object."),
        link_of("library_open_to_options", LIBRARIES,
            &[CALLER, Library("-create-library -enable-link-options", &[TRIPLE])])
            .about("Calls into a library that was made with -enable-link-options."),
        link_with("-cl-denorms-are-zero", LINKER_OPTION),
        link_with("-cl-no-signed-zeros", NO_SIGNED_ZEROS),
        link_with("-cl-unsafe-math-optimizations", LINKER_OPTION),
        link_with("-cl-finite-math-only", LINKER_OPTION),
        link_with("-cl-fast-relaxed-math", LINKER_OPTION),
        link_with("-cl-no-subgroup-ifp", LINKER_OPTION).requires([V2_1]),
        case("link_without_device_list", ALL_DEVICES, without_device_list)
            .about("Compiles and links with no list of devices, and runs the result.")
            .khronos("test_compiler:execute_after_simple_compile_and_link_no_device_info"),
        case("failed_link", LINK_GIVES_PROGRAM, failed_link)
            .about("Links a call of an undefined kernel, and reads the status and the log.")
            .also([BUILD_STATUS, OPTIONS_OF_ANY_STEP, BUILD_LOG, FAILURE_IS_LOGGED])
            .khronos("test_compiler:link_error_returns_program"),
    ];
    all.map(|case| case.requires([LINKER]).call("clLinkProgram")).into()
}

/// The probe of these inputs must count from 42.
#[track_caller]
fn link_of(name: &str, rule: Rule, inputs: &'static [Part]) -> Case {
    family_case("link", name, rule, move |tc| {
        tc.expect_probe("the linked program", &link(tc, inputs, "")?, 42)
    })
}

/// The inputs hold [`INNER`] and [`CALLS_INNER`].
#[track_caller]
fn two_kernels(name: &str, rule: Rule, inputs: &'static [Part]) -> Case {
    family_case("link", name, rule, move |tc| expect_both_kernels(tc, &link(tc, inputs, "")?))
}

/// Runs [`CALLS_INNER`], and then [`INNER`] by itself.
pub fn expect_both_kernels(tc: &Toolchain<'_>, program: &Program) -> Result {
    tc.t.go_on(tc.expect_probe("the calling kernel", program, 42))?;
    tc.expect_counting("the kernel that it calls", &program.kernel(c"inner")?, 40)
}

fn empty_options(tc: &Toolchain<'_>) -> Result {
    let (caller, inner) = (tc.compiled(CALLS_INNER, "")?, tc.compiled(INNER, "")?);
    expect_both_kernels(tc, &tc.linked_with_empty_options(&[&caller, &inner])?)
}

#[track_caller]
fn link_with(option: &'static str, rule: Rule) -> Case {
    let name = format!("option_{}", option["-cl-".len()..].replace('-', "_"));
    family_case("link", &name, rule, move |tc| {
        let object = tc.compiled(&probe(42), "")?;
        let program = tc.t.must_accept(&rule, || tc.linked([&object], option))?;
        drop(object);
        tc.t.under(&LINKER_OPTION, || tc.expect_probe("the linked program", &program, 42))
    })
    .about(format!("Links an object with {option}, and runs it."))
    .also([LINKER_OPTION])
}

/// The inputs are released before the result is used.
fn link(tc: &Toolchain<'_>, parts: &[Part], options: &str) -> Result<Program> {
    let make = |part: &Part| match part {
        Main(declarations, first) => tc.compiled(&format!("{declarations}\n{}", probe(first)), ""),
        Object(text) => tc.compiled(&format!("{text}\n"), ""),
        Library(options, members) => link(tc, members, options),
    };
    let inputs: Vec<Program> = parts.iter().map(make).collect::<Result<_>>()?;
    tc.linked(&inputs, options)
}

fn without_device_list(tc: &Toolchain<'_>) -> Result {
    let object = tc.source(&probe(42))?;
    tc.logged(&object, BuildArguments::on(&object).compile())?;
    tc.expect_probe(
        "the linked program",
        &BuildArguments::on(tc.context()).inputs([&object]).link()?,
        42,
    )
}

/// An object whose kernel calls a function that is nowhere.
pub fn unresolved(tc: &Toolchain<'_>) -> Result<Program> {
    tc.compiled(&format!("extern uint nowhere(uint x);\n{}", probe("nowhere(1)")), "")
}

/// Links with valid arguments, whatever comes of it. The case lists [`LINK_GIVES_PROGRAM`].
pub fn begin_link(
    tc: &Toolchain<'_>,
    call: &BuildArguments,
    errcode_ret: &mut Host<cl_int>,
) -> Result<Program> {
    tc.t.under(&LINK_GIVES_PROGRAM, || match call.link_regardless(errcode_ret) {
        Err(Error::Null(_)) => {
            trace::stop();
            let code = errcode_ret.values()[0];
            let message = format!(
                "clLinkProgram gave {} and no program, though the link could begin",
                Code(code)
            );
            Err(Stop::from(FailedCheck {
                code: Some(code),
                ..FailedCheck::new(Symptom::Refused, message)
            }))
        }
        other => Ok(other?),
    })
}

fn failed_link(tc: &Toolchain<'_>) -> Result {
    let (object, mut code) = (tc.compiled(CALLS_INNER, "")?, Host::<cl_int>::new(1));
    let program = begin_link(tc, &tc.arguments(tc.context(), "").inputs([&object]), &mut code)?;
    let (what, failure) = ("the code of clLinkProgram", Allowed::exactly(CL_LINK_PROGRAM_FAILURE));
    tc.t.go_on(expect_constant(tc.t, what, ERROR_CODE, &code, failure))?;
    tc.expect_build_info(&program, CL_BUILD_ERROR, (&OPTIONS_OF_ANY_STEP, ""))?;
    if program.build_log(&tc.device)?.is_empty() {
        tc.t.broke(&FAILURE_IS_LOGGED, "the log of a failed link is empty");
    }
    Ok(())
}
