//! Math built-ins and floating-point operators (OpenCL C 6.15.2).

mod aims;
mod bounded;
mod fp_config;
mod relaxed;
mod rounded;
mod unbounded;

use harness::oracle::Type;
use harness::rules::prelude::*;
use harness::{Case, Language, Source};

use crate::sweep::{Form, Operation, WIDTHS};

/// The inputs of a function at full depth, which are all that there are of one `float` or two `half`s.
const FULL: u64 = 1 << 32;

const SPECIAL_VALUES: Rule = Rule {
    id: "math.special_values",
    text: "Zeros, infinities and NaNs give the results that C99 and the list of edge cases prescribe, with the right sign of zero.",
    section: opencl_c("edge-case-behavior"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> =
        [bounded::cases(), rounded::cases(), relaxed::cases(), unbounded::cases()]
            .into_iter()
            .flatten()
            .collect();
    cases.sort_by(|a, b| a.name.cmp(&b.name));
    cases
}

/// `degrees` and `radians`, which belong to the group `common`.
pub use bounded::common_cases;
pub use fp_config::fp_config_cases;

/// Its name, and the rule of its cases.
type Family = (&'static str, Rule);

/// A sweep's program is large, and a full one takes long, so none is joined with another.
#[track_caller]
fn case(operation: Operation, name: &str, ty: Type, (family, rule): Family) -> Case {
    // The API's chapter on the embedded profile lets only operators do without infinities.
    let is_operator = ["add", "subtract", "multiply", "divide", "reciprocal"].contains(&name);
    let operation = if ty == Type::Float && !is_operator {
        operation.always_with_infinities()
    } else {
        operation
    };
    operation
        .built(Source::apart)
        .special_values_under(SPECIAL_VALUES)
        .case(format!("math.{name}.{}", ty.label()), rule)
        .family(family)
}

/// The functions of the Khronos test `math_edge_cases`.
const WITH_EDGE_CASES: [&str; 19] = [
    "acospi",
    "asinpi",
    "atan2pi",
    "atanpi",
    "ceil",
    "cospi",
    "exp10",
    "fdim",
    "fmod",
    "nextafter",
    "pow",
    "pown",
    "powr",
    "rint",
    "rootn",
    "round",
    "sinpi",
    "tanpi",
    "trunc",
];

/// Claims the Khronos test of a function, and those that have it among others.
fn claiming(case: Case, test: &str) -> Case {
    let is_basic = matches!(test, "add" | "subtract" | "multiply");
    let case = if is_basic { case.khronos("test_basic:fpmath") } else { case };
    let case = case.khronos(format!("test_bruteforce:{test}"));
    if WITH_EDGE_CASES.contains(&test) {
        case.khronos("test_bruteforce:math_edge_cases")
    } else {
        case
    }
}

/// `r = name(x, y);`, with as many operands as there are.
fn call(name: &str, operands: usize) -> String {
    format!("r = {name}({});", ["x", "y", "z"][..operands].join(", "))
}

/// `code` has `&s` where a second result, of type `second`, goes through a pointer. The pointer is
/// to global memory, except at width 3, whose packed results have no room for a whole vector.
/// In the newest language it becomes a generic pointer, if the device has those.
fn through_global(operation: Operation, code: &str, second: Type) -> Operation {
    let form = |width| if width == 3 { Form::new(3, code) } else { to_global(width, code, second) };
    operation.forms(WIDTHS.map(form)).language(Language::Newest)
}

fn to_global(width: usize, code: &str, second: Type) -> Form {
    let pointer = format!("global {0}@ *p = (global {0}@ *)out1 + i;", second.name());
    Form::new(width, through(&pointer, code))
}

fn through(pointer: &str, code: &str) -> String {
    format!("{pointer}\n{}", code.replacen("&s);", "p); s = *p;", 1))
}

/// The same operation in OpenCL C 1.2, which has an overload for each named address space.
fn in_other_spaces(operation: Operation, code: &str, second: Type) -> Operation {
    /// Few enough for the least local memory that a device may have.
    const ITEMS: usize = 8;
    let pointer = format!(
        "local {0}@ room[{ITEMS}];\nlocal {0}@ *p = room + get_local_id(0);",
        second.name()
    );
    let local = WIDTHS.map(|width| Form::new(width, through(&pointer, code)).labelled("local"));
    let whole = WIDTHS.into_iter().filter(|width| *width != 3);
    let global = whole.map(|width| to_global(width, code, second).labelled("global"));
    operation
        .forms(WIDTHS.map(|width| Form::new(width, code)).into_iter().chain(local).chain(global))
        .language(Language::C12)
        .most_group_items(ITEMS)
}
