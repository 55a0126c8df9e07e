//! The generic address space.

use harness::cl::sys::*;
use harness::cl::{Info, Version, named};
use harness::oracle::Type;
use harness::{Case, Feature, Language, Requirement, Source};

use super::facts::{Backing, Sheet};
use super::text::{section, typed};
use super::variables::PROGRAM_SCOPE;
use super::{GENERIC, claiming, needs, with_type};
use crate::limits::local_memory;

const FILE: &str = include_str!("generic.cl");

/// Name and section, Khronos tests.
const SHEETS: &[(&str, &str)] = &[
    ("builtins", "variable_get_fence variable_to_address_space"),
    ("casts", "casting"),
    ("choices", "conditional_casting ternary_operator_casting"),
    (
        "calls",
        "function_get_fence function_to_address_space chain_casting multiple_calls_same_function",
    ),
    ("structs", "language_struct"),
    ("unions", "language_union"),
    ("comparisons", "compare_pointers"),
    ("null", "compare_pointers"),
    ("qualifiers", "generic_variable_const generic_variable_volatile"),
    ("reinterpreted", "generic_advanced_casting"),
    ("other_types", "generic_variable_gentype"),
    ("atomics", "generic_atomics_invariant generic_atomics_variant"),
];

macro_rules! sharing {
    ($name:literal, $capabilities:expr) => {
        Some(Requirement::Feature(&Feature {
            name: $name,
            is_there: |device, version| {
                let query = named!(CL_DEVICE_SVM_CAPABILITIES);
                Ok(version >= Version(2, 0)
                    && device.get::<cl_bitfield>(query)? & $capabilities == $capabilities)
            },
        }))
    };
}

const WITH_ATOMICS: cl_bitfield = CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_ATOMICS;
const MEMORIES: [(&str, Backing, Option<Requirement>); 5] = [
    ("host", Backing::Host, None),
    (
        "coarse",
        Backing::Shared(named!(CL_MEM_READ_WRITE)),
        sharing!("shared virtual memory", CL_DEVICE_SVM_COARSE_GRAIN_BUFFER),
    ),
    (
        "fine",
        Backing::Shared(named!(CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER)),
        sharing!("fine-grained shared buffers", CL_DEVICE_SVM_FINE_GRAIN_BUFFER),
    ),
    (
        "atomic",
        Backing::Shared(named!(
            CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS
        )),
        sharing!("shared buffers with atomics", WITH_ATOMICS),
    ),
    (
        "system",
        Backing::Host,
        sharing!("fine-grained system sharing", CL_DEVICE_SVM_FINE_GRAIN_SYSTEM),
    ),
];

/// The parameters that C promises a function, and one more than 4,352 bytes of 64-bit pointers.
const PARAMETERS: [usize; 2] = [127, 545];

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    cases
        .extend(SHEETS.iter().map(|&(name, tests)| case(name, Sheet::of(FILE, name), None, tests)));
    let math = case("math", Sheet::of(FILE, "math"), None, "builtin_functions");
    cases.push(math.requires(local_memory(2)));
    // Where all spaces are one memory, a driver may hold that it "can cast" any pointer.
    let wrong_space = Sheet { is_advice: true, ..Sheet::of(FILE, "wrong_space") };
    cases.push(case("wrong_space", wrong_space, None, ""));
    let in_variables = Sheet::of(FILE, "in_variables");
    let tests = "language_struct language_union generic_variable_const generic_variable_volatile \
                 generic_advanced_casting compare_pointers";
    cases.push(case("in_variables", in_variables, None, tests).requires([PROGRAM_SCOPE]));
    let library =
        Sheet { library: Some(section(FILE, "library")), ..Sheet::of(FILE, "library_user") };
    cases.push(case("library", library, None, "library_function"));
    let arguments = Sheet { frame: "facts with pointers", ..Sheet::of(FILE, "arguments") };
    cases.push(case("arguments", arguments, Some(Type::Uint), "generic_ptr_to_host_mem"));
    for (name, backing, requirement) in MEMORIES {
        let test =
            format!("generic_ptr_to_host_mem{}", if requirement.is_some() { "_svm" } else { "" });
        let sheet = Sheet { backing, ..Sheet::of(FILE, "memory") };
        cases.push(case(&format!("memory.{name}"), sheet, None, &test).requires(requirement));
    }
    for count in PARAMETERS {
        let sheet =
            Sheet { is_advice: count > PARAMETERS[0], ..Sheet::new(move || parameters(count)) };
        cases.push(case(&format!("parameters.{count}"), sheet, None, "max_number_of_params"));
    }
    for ty in Type::all() {
        let sheet = Sheet::new(move || typed(section(FILE, "vectors"), ty));
        let tests = "generic_variable_gentype builtin_functions";
        let case = case(&format!("vectors.{}", ty.name()), sheet, Some(ty), tests);
        cases.push(case.requires(local_memory(ty.bytes() / 2)));
    }
    cases
}

fn case(name: &str, sheet: Sheet, ty: Option<Type>, tests: &str) -> Case {
    let frame = if sheet.frame == "facts" { "facts of generic pointers" } else { sheet.frame };
    let finish = |source: Source| match ty {
        Some(ty) => with_type(source, "T", ty).define("VECTOR(n)", format!("{}##n", ty.name())),
        None => source,
    };
    let case = Sheet { frame, language: Language::C20, ..sheet }
        .case(&format!("generic.{name}"), "OpenCL C 6.7.5, 6.7.9 and 6.15.10", finish)
        .requires([GENERIC])
        .requires(ty.and_then(needs));
    claiming(case, "test_generic_address_space", tests)
}

/// A function that weighs what `count` pointers point at, called with the spaces in three orders.
fn parameters(count: usize) -> String {
    let list = |item: &dyn Fn(usize) -> String, glue: &str| {
        (0..count).map(item).collect::<Vec<String>>().join(glue)
    };
    let call = |turn: usize| {
        let space = |index: usize| (index * index / 5 + turn) % 3;
        let sum: usize = (0..count).map(|index| (index + 1) * (space(index) + 1)).sum();
        let pointers = list(&|index| ["g", "l", "p"][space(index)].into(), ", ");
        format!("    found = OWN(weigh)({pointers});\n    EXPECT({}, found);\n", sum + space(0) + 1)
    };
    format!(
        "uint OWN(weigh)({}) {{\n    return SPACE(p0, *p0) + {};\n}}\n// --\n    uint found;\n{}",
        list(&|index| format!("const uint *p{index}"), ", "),
        list(&|index| format!("{} * *p{index}", index + 1), " + "),
        [0, 1, 2].map(call).concat()
    )
}
