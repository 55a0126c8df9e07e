//! Directives, predefined macros, and hints on loops.

use harness::cl::sys::*;
use harness::cl::{Info, NdRange, Version, named};
use harness::oracle::Allowed;
use harness::{Case, Requirement, Result, Test};

use super::call::Call;
use super::needs::version;
use super::site::probe;
use super::{Declare, PREPROCESSOR, Site, case, row};

/// A name, text that gives `VALUE` a meaning, its value, and claims.
type Directives = (&'static str, &'static str, u32, &'static str);

const DIRECTIVES: [Directives; 8] = [
    (
        "define_and_undef",
        "#define X\n#ifdef X\n#define A 1\n#else\n#define A 2\n#endif\n#undef X\n\
         #ifdef X\n#define B 30\n#else\n#define B 40\n#endif\n#define X 500\n#define VALUE A + B + X",
        541,
        "preprocessor_define_udef",
    ),
    (
        "conditions",
        "#define N 6\n#if N * 7 != 42 || UNKNOWN\n#error wrong branch\n\
         #elif defined(N) && !defined M && -1 < 0 && !(-1 < 0u)\n#ifndef N\n#error wrong branch\n#else\n\
         #define VALUE 17\n#endif\n#else\n#define VALUE 18\n#endif",
        17,
        "",
    ),
    (
        "function_macros",
        "#define PASTE(a, b) a##b\n#define QUOTE(x) #x\n#define TEXT(x) QUOTE(x)\n#define LONG 12345\n\
         #define VALUE PASTE(7, 00) + 10 * sizeof(QUOTE(LONG)) + sizeof(TEXT(LONG))",
        756,
        "",
    ),
    (
        "comments_and_splices",
        "#define VAL\\\nUE 3 /* + 10\n*/ + \\\n200 // + 4000\n#\n/* #define VALUE 0 */",
        203,
        "",
    ),
    (
        "line_and_file",
        "\n\nenum { BEFORE = __LINE__ };\n#line 400 \"four.cl\"\nenum { AFTER = __LINE__ };\n\
         #define VALUE 10000 * sizeof(__FILE__) + AFTER + BEFORE",
        80403,
        "",
    ),
    ("function_name", "#define VALUE 1000 * sizeof(__func__) + __func__[1]", 6114, ""),
    (
        "unknown_pragma",
        "#pragma nothing that a compiler knows, in 2 parts.\n#pragma\n\
         uint inside(uint x) {\n#pragma neither is this\n    x += 2;\n#pragma\n    return x;\n}\n\
         #define VALUE inside(60)",
        62,
        "preprocessor_pragma",
    ),
    (
        "kernel_exec",
        "kernel_exec(1, uint) void one(global uint *out) { *out = 1; }\n\
         __kernel_exec(1, float4) void two(global uint *out) { *out = 2; }\n#define VALUE 3",
        3,
        "",
    ),
];

/// What a macro must be; zero stands for undefined.
type Meaning = fn(&Test<'_>) -> Result<Allowed<u32>>;

const PREDEFINED: [(&str, Meaning, &str); 4] = [
    ("__IMAGE_SUPPORT__", |t| one_if(t.has(Requirement::Images)?), "image_macro"),
    (
        "__ENDIAN_LITTLE__",
        |t| one_if(t.device.get::<cl_bool>(named!(CL_DEVICE_ENDIAN_LITTLE))? != CL_FALSE),
        "",
    ),
    ("__EMBEDDED_PROFILE__", |t| one_if(t.is_embedded()?), ""),
    (
        "__OPENCL_VERSION__",
        |t| match t.version {
            Version(major, minor) if t.version <= Version(2, 0) => {
                Ok(Allowed::exactly(100 * major + 10 * minor))
            }
            _ => Ok(Allowed::between(200, u32::MAX)),
        },
        "",
    ),
];

const LOOPS: [(&str, &str); 3] = [
    ("for", "for (; i < END; i++) out[start + i] = start + i;"),
    ("while", "while (i < END) { out[start + i] = start + i; i++; }"),
    ("do", "do { out[start + i] = start + i; i++; } while (i < END);"),
];

fn one_if(holds: bool) -> Result<Allowed<u32>> {
    Ok(Allowed::exactly(holds.into()))
}

pub fn cases() -> Vec<Case> {
    let directives = |(name, text, value, claims): Directives| {
        row("preprocessor", name, PREPROCESSOR, move |s| {
            let program = s.built(&format!("{text}\n{}", probe("VALUE")), "")?;
            s.expect_probe("the kernel", &program, value)
        })
        .claiming(claims)
    };
    let predefined = |(name, meaning, claims): (&'static str, Meaning, &str)| {
        let segment = name.trim_matches('_').to_lowercase();
        row("macro", &segment, PREPROCESSOR, move |s| predefined(s, name, meaning)).claiming(claims)
    };
    let unrolled = |(name, form): (&str, &'static str)| {
        row("unroll_hint", name, "OpenCL C 6.13.5", move |s| unroll_hint(s, form))
            .requires([version(2, 0)])
            .claiming("pragma_unroll")
            .taking(0.6, 0.6)
    };
    let error =
        case("error_directive", PREPROCESSOR, error_directive).claiming("preprocessor_line_error");
    let all = DIRECTIVES.map(directives).into_iter().chain(PREDEFINED.map(predefined));
    all.chain(LOOPS.map(unrolled)).chain([error]).collect()
}

fn predefined(s: &Site<'_>, name: &str, meaning: Meaning) -> Result {
    let text = format!(
        "#ifndef {name}\n#define VALUE 0\n#elif {name}\n#define VALUE {name}\n\
         #else\n#error {name} is defined as zero\n#endif\n{}",
        probe("VALUE")
    );
    let found = s.run(&s.built(&text, "")?.kernel(c"probe")?, &NdRange::of(&[1]), 1)?;
    s.t.expect(format_args!("{name} (0 if undefined)"), &found, meaning(s.t)?)
}

fn error_directive(s: &Site<'_>) -> Result {
    let program = s.source(&(probe(1) + "#line 8642 \"made/up.cl\"\n#error stop here\n"))?;
    let call = Call::on(&program);
    s.t.expect_error("a source with #error", &[CL_BUILD_PROGRAM_FAILURE], || call.build())?;
    s.expect_status(&program, CL_BUILD_ERROR)?;
    let log = program.build_log(s.device)?;
    for missing in ["made/up.cl", "8642", "stop here"].iter().filter(|part| !log.contains(**part)) {
        s.t.warn(format!("the log of #line and #error does not mention {missing:?}: {log:?}"));
    }
    Ok(())
}

fn unroll_hint(s: &Site<'_>, form: &str) -> Result {
    const TURNS: u32 = 100;
    let hinted: Vec<(&str, &str)> = ["", "(1)", "(7)", "(10)", "(100)"]
        .into_iter()
        .flat_map(|factor| [(factor, "turns"), (factor, "turns * get_work_dim()")])
        .collect();
    let kernel = |(index, (factor, end)): (usize, &(&str, &str))| {
        let hint = format!("__attribute__((opencl_unroll_hint{factor}))");
        let body = form.replace("END", end);
        format!(
            "kernel void loop{index}(global uint *out) {{\n    uint i = 0, start = turns * get_global_id(0);\n    {hint}\n    {body}\n}}\n"
        )
    };
    let kernels: String = hinted.iter().enumerate().map(kernel).collect();
    let program = s.built(&format!("#define turns {TURNS}\n{kernels}"), s.newest_language())?;
    let expected: Vec<u32> = (0..3 * TURNS).collect();
    for (index, (factor, end)) in hinted.iter().enumerate() {
        let kernel = s.call(&program, &format!("loop{index}")).kernel()?;
        let results = s.run(&kernel, &NdRange::of(&[3]), expected.len())?;
        s.t.expect_equal(
            format_args!("a loop up to {end} with the hint{factor}"),
            &results,
            &expected,
        )?;
    }
    Ok(())
}
