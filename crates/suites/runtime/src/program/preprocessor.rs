//! Directives, predefined macros, and hints on loops.

use fixtures::features::V2_0;
use harness::cl::sys::*;
use harness::cl::{Version, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Test};

use super::answers::BUILD_STATUS;
use super::arguments::{BuildArguments, c_text};
use super::toolchain::{probe, stored_by};
use super::{Toolchain, case, family_case, seconds};

const DIRECTIVES: Rule = Rule {
    id: "program.preprocessor.directives",
    text: "Macros, conditions, comments and spliced lines work as in C99, and an unknown pragma \
           is ignored.",
    section: opencl_c("preprocessor-directives-and-macros"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const PREDEFINED_NAMES: Rule = Rule {
    id: "program.preprocessor.predefined_names",
    text: "__LINE__ and __FILE__ follow the source and #line, __func__ names its function, and \
           kernel_exec declares a kernel.",
    ..DIRECTIVES
};

const DEVICE_MACROS: Rule = Rule {
    id: "program.macro.device",
    text: "The macros for image support, byte order and the version of OpenCL agree with the \
           device's queries.",
    harm: Harm::Detail,
    ..DIRECTIVES
};

const EMBEDDED_MACRO: Rule = Rule {
    id: "program.macro.embedded_profile",
    text: "__EMBEDDED_PROFILE__ is 1 on a device of the embedded profile, and undefined on others.",
    section: api("opencl-embedded-profile"),
    khronos: Khronos::Not,
    ..DEVICE_MACROS
};

const ERROR_DIRECTIVE: Rule = Rule {
    id: "program.preprocessor.error",
    text: "A build of a source with #error gives CL_BUILD_PROGRAM_FAILURE.",
    harm: Harm::InvalidCall,
    ..DIRECTIVES
};

const ERROR_IS_LOGGED: Rule = Rule {
    id: "program.preprocessor.error_is_logged",
    text: "The log of #error has its message, and the file and line that #line gave, though what \
           a log holds is not specified.",
    section: api("CL_PROGRAM_BUILD_LOG"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const UNROLL_HINT: Rule = Rule {
    id: "program.unroll_hint",
    text: "opencl_unroll_hint changes no result of a loop, whatever its factor.",
    section: opencl_c("specifying-attribute-for-unrolling-loops"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    vec![
        directives("define_and_undef", DIRECTIVES, 541,
            "#define X\n#ifdef X\n#define A 1\n#else\n#define A 2\n#endif\n#undef X\n\
             #ifdef X\n#define B 30\n#else\n#define B 40\n#endif\n#define X 500\n\
             #define VALUE A + B + X")
            .about("Defines, undefines and redefines a macro, and tests it with #ifdef.")
            .khronos("test_compiler:preprocessor_define_udef"),
        directives("conditions", DIRECTIVES, 17,
            "#define N 6\n#if N * 7 != 42 || UNKNOWN\n#error wrong branch\n\
             #elif defined(N) && !defined M && -1 < 0 && !(-1 < 0u)\n#ifndef N\n\
             #error wrong branch\n#else\n#define VALUE 17\n#endif\n#else\n#define VALUE 18\n#endif")
            .about("Chooses among nested #if, #elif and #else, by signed and unsigned arithmetic."),
        directives("function_macros", DIRECTIVES, 756,
            "#define PASTE(a, b) a##b\n#define QUOTE(x) #x\n#define TEXT(x) QUOTE(x)\n\
             #define LONG 12345\n\
             #define VALUE PASTE(7, 00) + 10 * sizeof(QUOTE(LONG)) + sizeof(TEXT(LONG))")
            .about("Pastes tokens, and makes strings of arguments before and after expansion."),
        directives("comments_and_splices", DIRECTIVES, 203,
            "#define VAL\\\nUE 3 /* + 10\n*/ + \\\n200 // + 4000\n#\n/* #define VALUE 0 */")
            .about("Defines a macro across spliced lines and comments."),
        directives("line_and_file", PREDEFINED_NAMES, 80403,
            "\n\nenum { BEFORE = __LINE__ };\n#line 400 \"four.cl\"\nenum { AFTER = __LINE__ };\n\
             #define VALUE 10000 * sizeof(__FILE__) + AFTER + BEFORE")
            .about("Reads __LINE__ before and after #line, and __FILE__ after it."),
        directives("function_name", PREDEFINED_NAMES, 6114,
            "#define VALUE 1000 * sizeof(__func__) + __func__[1]")
            .about("Reads the size and a character of __func__."),
        directives("unknown_pragma", DIRECTIVES, 62,
            "#pragma nothing that a compiler knows, in 2 parts.\n#pragma\n\
             uint inside(uint x) {\n#pragma neither is this\n    x += 2;\n#pragma mark it\n\
             #pragma\n    return x;\n}\n#define VALUE inside(60)")
            .about("Puts unknown and empty pragmas outside and inside a function.")
            .khronos("test_compiler:preprocessor_pragma"),
        directives("kernel_exec", PREDEFINED_NAMES, 3,
            "kernel_exec(1, uint) void one(global uint *out) { *out = 1; }\n\
             __kernel_exec(1, float4) void two(global uint *out) { *out = 2; }\n#define VALUE 3")
            .about("Declares kernels with kernel_exec and __kernel_exec."),
        predefined("__IMAGE_SUPPORT__", DEVICE_MACROS, |t| one_if(t.has(Requirement::Images)?))
            .khronos("test_compiler:image_macro"),
        predefined("__ENDIAN_LITTLE__", DEVICE_MACROS,
            |t| one_if(t.device.is_nonzero::<cl_bool>(named!(CL_DEVICE_ENDIAN_LITTLE))?)),
        predefined("__EMBEDDED_PROFILE__", EMBEDDED_MACRO, |t| one_if(t.is_embedded()?)),
        predefined("__OPENCL_VERSION__", DEVICE_MACROS, opencl_version),
        unrolled("for", "for (; i < END; i++) out[start + i] = start + i;"),
        unrolled("while", "while (i < END) { out[start + i] = start + i; i++; }"),
        unrolled("do", "do { out[start + i] = start + i; i++; } while (i < END);"),
        case("error_directive", ERROR_DIRECTIVE, error_directive)
            .about("Builds a source with #line and #error, and reads its status and log.")
            .also([BUILD_STATUS, ERROR_IS_LOGGED]).khronos("test_compiler:preprocessor_line_error"),
    ]
}

/// `text` defines the macro `VALUE`, which must come to `value`.
#[track_caller]
fn directives(name: &str, rule: Rule, value: u32, text: &'static str) -> Case {
    family_case("preprocessor", name, rule, move |tc| {
        let program = tc.built(&format!("{text}\n{}", probe("VALUE")), tc.newest_language())?;
        tc.expect_probe("the kernel", &program, value)
    })
}

/// `allowed` gives what the macro must be, where zero stands for undefined.
#[track_caller]
fn predefined(
    name: &'static str,
    rule: Rule,
    allowed: fn(&Test<'_>) -> Result<Allowed<u32>>,
) -> Case {
    family_case("macro", &name.trim_matches('_').to_lowercase(), rule, move |tc| {
        let text = format!(
            "#ifndef {name}\n#define VALUE 0\n#elif {name}\n#define VALUE {name}\n\
             #else\n#error {name} is defined as zero\n#endif\n{}",
            probe("VALUE")
        );
        let found = stored_by(tc.t, &tc.built(&text, "")?.kernel(c"probe")?, 1)?;
        tc.t.expect(format_args!("{name} (0 if undefined)"), &found, allowed(tc.t)?)
    })
    .about(format!("Compares {name} with what the device's queries say."))
}

fn one_if(holds: bool) -> Result<Allowed<u32>> {
    Ok(Allowed::exactly(holds.into()))
}

fn opencl_version(t: &Test<'_>) -> Result<Allowed<u32>> {
    let Version(major, minor) = t.version;
    Ok(match t.version <= Version(2, 0) {
        true => Allowed::exactly(100 * major + 10 * minor),
        false => Allowed::between(200, u32::MAX),
    })
}

fn error_directive(tc: &Toolchain<'_>) -> Result {
    let program = tc.source(&(probe(1) + "#line 8642 \"made/up.cl\"\n#error stop here\n"))?;
    let call = BuildArguments::on(&program);
    let codes = [CL_BUILD_PROGRAM_FAILURE];
    tc.t.go_on(tc.t.expect_error("a source with #error", &codes, || call.build()))?;
    tc.expect_status(&program, CL_BUILD_ERROR)?;
    let log = program.build_log(&tc.device)?;
    for missing in ["made/up.cl", "8642", "stop here"].iter().filter(|part| !log.contains(**part)) {
        let message = format!("the log of #line and #error does not mention {missing:?}: {log:?}");
        tc.t.broke(&ERROR_IS_LOGGED, message);
    }
    Ok(())
}

#[track_caller]
fn unrolled(keyword: &str, form: &'static str) -> Case {
    family_case("unroll_hint", keyword, UNROLL_HINT, move |tc| unroll_hint(tc, form))
        .about(format!("Runs {keyword} loops of known and unknown length under five unroll hints."))
        .requires([V2_0])
        .khronos("test_compiler:pragma_unroll")
        .efforts(seconds(0.6), seconds(0.6))
}

fn unroll_hint(tc: &Toolchain<'_>, form: &str) -> Result {
    const TURNS: u32 = 100;
    let hinted: Vec<(&str, &str)> = ["", "(1)", "(7)", "(10)", "(100)"]
        .into_iter()
        .flat_map(|factor| [(factor, "turns"), (factor, "turns * get_work_dim()")])
        .collect();
    let kernel = |(index, (factor, end)): (usize, &(&str, &str))| {
        format!(
            "kernel void loop{index}(global uint *out) {{\n    \
             size_t i = 0, start = turns * get_global_id(0);\n    \
             __attribute__((opencl_unroll_hint{factor}))\n    {}\n}}\n",
            form.replace("END", end)
        )
    };
    let kernels: String = hinted.iter().enumerate().map(kernel).collect();
    let program = tc.built(&format!("#define turns {TURNS}\n{kernels}"), tc.newest_language())?;
    let expected: Vec<u32> = (0..3 * TURNS).collect();
    for (index, (factor, end)) in hinted.iter().enumerate() {
        let kernel = program.kernel(&c_text(&format!("loop{index}")))?;
        let what = format!("the results of a loop up to {end} with the hint{factor}");
        tc.t.go_on(tc.expect_results(&what, &kernel, 3, &expected))?;
    }
    Ok(())
}
