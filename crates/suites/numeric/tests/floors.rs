//! Holds the planned inputs to their floors. At full depth those are the Khronos suite's default run.

use harness::{Case, Depth};

fn bits_of(label: &str) -> u32 {
    match label {
        "char" | "uchar" => 8,
        "short" | "ushort" | "f16" => 16,
        "long" | "ulong" | "f64" => 64,
        _ => 32,
    }
}

/// How many inputs there are in all, as a power of two. `operands` counts those of the case's type.
fn all_inputs(case: &Case, operands: u32) -> u32 {
    operands * bits_of(case.name.rsplit('.').next().unwrap())
}

fn operands(case: &Case) -> u32 {
    const TERNARY: &[&str] = &["fma", "mad"];
    const BINARY: &[&str] = &[
        "add",
        "subtract",
        "multiply",
        "divide",
        "atan2",
        "atan2pi",
        "copysign",
        "fdim",
        "fmax",
        "fmin",
        "fmod",
        "hypot",
        "ldexp",
        "maxmag",
        "minmag",
        "nextafter",
        "pow",
        "pown",
        "powr",
        "remainder",
        "remquo",
        "rootn",
        "isequal",
        "isnotequal",
        "isgreater",
        "isgreaterequal",
        "isless",
        "islessequal",
        "islessgreater",
        "isordered",
        "isunordered",
    ];
    let operation = case.name.split('.').nth(1).unwrap();
    1 + u32::from(BINARY.contains(&operation)) + 2 * u32::from(TERNARY.contains(&operation))
}

/// As a power of two, of a case that claims `test`.
fn full_floor(case: &Case, test: &str) -> u32 {
    let (executable, test) = test.split_once(':').unwrap();
    let is_unary = [".logical_not.", ".complement."].iter().any(|name| case.name.contains(name));
    let is_operator = !is_unary
        && ["_math", "_logic", "_shift", "_compare"].iter().any(|end| test.ends_with(end));
    match executable {
        // The Khronos suite runs only these relaxed.
        "test_bruteforce" if case.name.ends_with("relaxed_f32") && !RELAXED.contains(&test) => 20,
        "test_bruteforce" => all_inputs(case, operands(case)).min(32),
        "test_conversions" if all_inputs(case, 1) == 64 => 25,
        "test_conversions" => all_inputs(case, 1),
        // These have only another overload of a function that is swept.
        "test_half" if case.name.contains("_generic.") => 16,
        "test_half" if test.starts_with("vstore") => 32,
        "test_half" => 16,
        // 2^26 vectors of 16.
        "test_integer_ops" if is_operator => all_inputs(case, 2).min(30),
        "test_integer_ops" => all_inputs(case, 1).min(18),
        "test_commonfns" => all_inputs(case, 1).min(18),
        "test_geometrics" => 20,
        "test_contractions" => 18,
        // 2^14 vectors of 16.
        "test_basic" => 18,
        "test_select" => 16,
        "test_relationals" => all_inputs(case, 1).min(13),
        other => panic!("{other} is not numeric"),
    }
}

const RELAXED: [&str; 19] = [
    "acos",
    "asin",
    "atan",
    "cos",
    "cospi",
    "divide",
    "exp",
    "exp2",
    "exp10",
    "log",
    "log2",
    "log10",
    "mad",
    "pow",
    "reciprocal",
    "sin",
    "sincos",
    "sinpi",
    "tan",
];

/// These have variants or programs of their own, and count no inputs.
const UNCOUNTED: [&str; 4] =
    ["integer.dot_capabilities", "math.fp_config", "relational.shuffle", "relational.vote"];

fn counted() -> impl Iterator<Item = Case> {
    numeric::cases().into_iter().filter(|case| !UNCOUNTED.contains(&case.family.as_str()))
}

#[test]
fn full_depth_has_at_least_the_inputs_of_the_khronos_suite() {
    let is_short = |case: &Case| {
        case.khronos
            .iter()
            .any(|test| case.effort(Depth::Full).inputs < 1 << full_floor(case, test))
    };
    let short: Vec<String> = counted().filter(is_short).map(|case| case.name).collect();
    assert!(short.is_empty(), "{short:?}");
}

#[test]
fn quick_depth_has_2_to_the_16_inputs_or_all_that_there_are() {
    let is_short = |case: &Case| {
        case.effort(Depth::Quick).inputs < 1 << all_inputs(case, operands(case)).min(16)
    };
    let short: Vec<String> = counted().filter(is_short).map(|case| case.name).collect();
    assert!(short.is_empty(), "{short:?}");
}

#[test]
fn no_case_declares_more_than_two_gibibytes() {
    assert!(numeric::cases().iter().all(|case| case.effort(Depth::Full).memory_mib <= 2048));
}
