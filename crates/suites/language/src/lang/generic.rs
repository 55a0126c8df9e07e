//! The generic address space.

use fixtures::features::{FINE_GRAIN_SVM, SVM, SVM_ATOMICS, SYSTEM_SVM};
use harness::cl::named;
use harness::cl::sys::*;
use harness::oracle::Type;
use harness::rules::prelude::*;
use harness::{Case, Depth, Language, Requirement, Result, Source, Test};

use super::facts::{Backing, Sheet};
use super::groups::{self, Group};
use super::{GENERIC, PROGRAM_SCOPE, needs, with_type};
use crate::common::text::{section, typed};
use crate::common::{Line, claiming, here};
use crate::limits::local_memory;

const SAME_OBJECT: Rule = Rule {
    id: "lang.generic_pointer",
    text: "A generic pointer loads and stores the global, local or private object that it was \
           made from, however it has been chosen, stored or passed.",
    section: opencl_c("the-generic-address-space"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const CONVERSIONS: Rule = Rule {
    id: "lang.generic_conversion",
    text: "A pointer that is converted to the generic address space, or back to its own, compares \
           equal to the original, and a null pointer stays null.",
    section: opencl_c("addr-spaces-conversions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const BUILT_INS: Rule = Rule {
    id: "lang.generic_built_ins",
    text: "A built-in function that takes a generic pointer acts as it does with the named \
           pointer to the same object.",
    section: opencl_c("the-generic-address-space"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const QUALIFIER_FUNCTIONS: Rule = Rule {
    id: "lang.to_address_space",
    text: "to_global, to_local and to_private give back a pointer into their own address space, \
           and get_fence gives valid fence flags.",
    section: opencl_c("address-space-qualifier-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const WRONG_SPACE: Rule = Rule {
    id: "lang.to_wrong_address_space",
    text: "to_global and its kin give NULL for a pointer into another address space, though a \
           device with one memory may hold that it can cast any.",
    section: opencl_c("address-space-qualifier-functions"),
    binds: Binds::Never,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const MANY_PARAMETERS: Rule = Rule {
    id: "lang.many_parameters",
    text: "A function can take 545 generic pointers, though C promises only 127 parameters.",
    section: opencl_c("the-generic-address-space"),
    binds: Binds::Never,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Not,
};

const MOST_PARAMETERS: Rule = Rule {
    id: "lang.most_parameters",
    text: "A function can take one more generic pointer than CL_DEVICE_MAX_PARAMETER_SIZE holds, \
           though C promises only 127 parameters.",
    khronos: Khronos::Only,
    ..MANY_PARAMETERS
};

const SAME_BITS: Rule = Rule {
    id: "lang.generic_math_same_bits",
    text: "A math function gives the same bits for a constant through a generic pointer as through \
           a private one, though each need only be within its bound.",
    section: opencl_c("math-functions"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

const FILE: &str = include_str!("generic.cl");

#[derive(Clone, Copy)]
struct Row {
    name: &'static str,
    rule: Rule,
    about: &'static str,
    /// Of the Khronos suite.
    tests: &'static str,
    line: Line,
}

#[track_caller]
const fn row(name: &'static str, rule: Rule, about: &'static str, tests: &'static str) -> Row {
    Row { name, rule, about, tests, line: here() }
}

/// Each has the section of its name.
#[rustfmt::skip]
const SHEETS: &[Row] = &[
    row("builtins", QUALIFIER_FUNCTIONS, "Calls get_fence and to_global and its kin.",
        "variable_get_fence variable_to_address_space"),
    row("casts", CONVERSIONS, "Casts pointers to the generic address space and back.", "casting"),
    row("choices", SAME_OBJECT, "Chooses among address spaces as the kernel runs.",
        "conditional_casting ternary_operator_casting"),
    row("calls", SAME_OBJECT, "Passes pointers of each address space to the same functions.",
        "function_get_fence function_to_address_space chain_casting multiple_calls_same_function"),
    row("structs", SAME_OBJECT, "Keeps generic pointers in structs.", "language_struct"),
    row("unions", SAME_OBJECT, "Keeps generic pointers in unions.", "language_union"),
    row("comparisons", CONVERSIONS, "Compares generic and named pointers.", "compare_pointers"),
    row("null", CONVERSIONS, "Converts and compares null pointers.", "compare_pointers"),
    row("qualifiers", SAME_OBJECT, "Loads and stores through const and volatile generic pointers.",
        ""),
    row("const", SAME_OBJECT, "Loads const objects through generic pointers.",
        "generic_variable_const"),
    row("volatile", SAME_OBJECT, "Loads through generic pointers that are themselves volatile.",
        "generic_variable_volatile"),
    row("math_constants", SAME_BITS, "Calls math functions on constants with both kinds of pointer.",
        "builtin_functions"),
    row("reinterpreted", SAME_OBJECT, "Casts generic pointers to other types.",
        "generic_advanced_casting"),
    row("other_types", SAME_OBJECT, "Stores bool, size_t and its kin through generic pointers.",
        "generic_variable_gentype"),
    row("atomics", BUILT_INS, "Calls atomic functions through generic pointers.",
        "generic_atomics_invariant generic_atomics_variant"),
];

/// Sheets run in small groups. These reach the largest, each with the Khronos tests that it claims.
#[rustfmt::skip]
const IN_LARGE_GROUPS: [(groups::Row, Rule, &str); 3] = [
    (groups::Row::new(FILE, "generic.large_groups.known",
        "Passes pointers of each address space to a function, in groups up to the largest.",
        |g| raised(g, |_| [true; 3])),
     SAME_OBJECT,
     "variable_get_fence variable_to_address_space function_get_fence function_to_address_space \
      casting chain_casting multiple_calls_same_function language_struct language_union \
      compare_pointers library_function generic_variable_const generic_variable_volatile \
      generic_variable_gentype generic_advanced_casting builtin_functions generic_ptr_to_host_mem"),
    (groups::Row::new(FILE, "generic.large_groups.chosen",
        "Chooses among address spaces in each work-item, in groups up to the largest.",
        |g| raised(g, |me| [0, 1, 2].map(|space| g.words[3 * g.n + me] % 3 == space))),
     SAME_OBJECT,
     "conditional_casting ternary_operator_casting generic_variable_volatile"),
    (groups::Row::new(FILE, "generic.large_groups.atomics",
        "Counts work-items through generic pointers, in groups up to the largest.", counted),
     BUILT_INS,
     "generic_atomics_invariant generic_atomics_variant"),
];

const FINE: Backing = Backing::Shared(named!(CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER));
const ATOMIC: Backing =
    Backing::Shared(named!(CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS));
const MEMORIES: [(&str, Backing, Option<Requirement>, Line); 5] = [
    ("host", Backing::Host, None, here()),
    ("coarse", Backing::Shared(named!(CL_MEM_READ_WRITE)), Some(SVM), here()),
    ("fine", FINE, Some(FINE_GRAIN_SVM), here()),
    ("atomic", ATOMIC, Some(SVM_ATOMICS), here()),
    ("system", Backing::Host, Some(SYSTEM_SVM), here()),
];

/// The parameters that C promises a function, and one more than 4,352 bytes of 64-bit pointers.
const PARAMETERS: [(usize, Rule, &str); 2] =
    [(127, SAME_OBJECT, "max_number_of_params"), (545, MANY_PARAMETERS, "")];

pub fn cases() -> Vec<Case> {
    let plain = |row: Row| case(row, "", Sheet::of(FILE, row.name), None);
    let mut cases: Vec<Case> = SHEETS.iter().copied().map(plain).collect();
    let about = "Has math functions store their second result through generic pointers.";
    cases.push(plain(row("math", BUILT_INS, about, "builtin_functions")).requires(local_memory(2)));
    let about = "Calls to_global and its kin on pointers to other address spaces.";
    cases.push(plain(row("wrong_space", WRONG_SPACE, about, "")));

    let about = "Keeps generic pointers in variables of the program.";
    let tests = "language_struct language_union generic_variable_const generic_variable_volatile \
                 generic_advanced_casting compare_pointers";
    cases.push(plain(row("in_variables", SAME_OBJECT, about, tests)).requires([PROGRAM_SCOPE]));

    let about = "Passes generic pointers to a function in a linked library.";
    let sheet =
        Sheet { library: Some(section(FILE, "library")), ..Sheet::of(FILE, "library_user") };
    cases.push(case(row("library", SAME_OBJECT, about, "library_function"), "", sheet, None));

    let about = "Makes generic pointers from local and global arguments.";
    let sheet = Sheet { frame: "facts with pointers", ..Sheet::of(FILE, "arguments") };
    let arguments = row("arguments", SAME_OBJECT, about, "generic_ptr_to_host_mem");
    cases.push(case(arguments, "", sheet, Some(Type::Uint)));

    for (name, backing, requirement, line) in MEMORIES {
        let about = "Points a generic pointer at a buffer over host or shared virtual memory.";
        let test = if requirement.is_some() {
            "generic_ptr_to_host_mem_svm"
        } else {
            "generic_ptr_to_host_mem"
        };
        let memory = Row { line, ..row("memory", SAME_OBJECT, about, test) };
        let sheet = Sheet { backing, ..Sheet::of(FILE, "memory") };
        cases.push(case(memory, &format!(".{name}"), sheet, None).requires(requirement));
    }
    let about = "Calls a function whose many parameters are generic pointers.";
    for (count, rule, tests) in PARAMETERS {
        let sheet = Sheet::new(move || parameters(count, 3));
        cases.push(case(row("parameters", rule, about, tests), &format!(".{count}"), sheet, None));
    }
    let most = row("parameters", MOST_PARAMETERS, about, "max_number_of_params");
    let sheet = Sheet { text_for_device: Some(most_parameters), ..Sheet::new(String::new) };
    cases.push(case(most, ".most", sheet, None));

    for (row, rule, tests) in IN_LARGE_GROUPS {
        let barrier = "work_group_barrier(flags)";
        let row = groups::Row { barrier, needs: Some(GENERIC), ..row.largest("") };
        cases.push(claiming(row.case(rule), "test_generic_address_space", tests));
    }
    for ty in Type::all() {
        let about = "Loads and stores vectors of each width through generic pointers.";
        let row = row("vectors", BUILT_INS, about, "generic_variable_gentype builtin_functions");
        let sheet = Sheet::new(move || typed(section(FILE, "vectors"), ty));
        let case = case(row, &format!(".{}", ty.name()), sheet, Some(ty));
        cases.push(case.requires(local_memory(ty.bytes() / 2)));
    }
    cases
}

/// `suffix` follows the name, with its dot.
fn case(row: Row, suffix: &str, sheet: Sheet, ty: Option<Type>) -> Case {
    let frame = if sheet.frame == "facts" { "facts of generic pointers" } else { sheet.frame };
    let finish = |source: Source| match ty {
        Some(ty) => with_type(source, "T", ty).define("VECTOR(n)", format!("{}##n", ty.name())),
        None => source,
    };
    let case = Sheet { frame, language: Language::C20, ..sheet }
        .case(&format!("generic.{}{suffix}", row.name), row.rule, finish)
        .about(row.about)
        .declared_at(row.line)
        .requires([GENERIC])
        .requires(ty.and_then(needs));
    claiming(case, "test_generic_address_space", row.tests)
}

/// Each item's private, local and global word, with its ID added to those that it `picks`.
fn raised(g: &Group<'_>, picks: impl Fn(usize) -> [bool; 3]) -> Vec<u32> {
    let word = |space: usize, me: usize| {
        g.words[space * g.n + me].wrapping_add(if picks(me)[space] { me as u32 + 1 } else { 0 })
    };
    [0, 1, 2].map(|space| g.each(|me| word(space, me))).concat()
}

/// The local and global count where the whole group chose alike, and then where each item chose.
fn counted(g: &Group<'_>) -> Vec<u32> {
    let (all, odd) =
        (g.n as u32, g.words[..g.n].iter().filter(|word| *word % 2 == 1).count() as u32);
    let alike = g.words[0] % 2 * all;
    vec![alike, all - alike, odd, all - odd]
}

fn most_parameters(t: &Test<'_>) -> Result<String> {
    let bytes: usize = t.device.positive(named!(CL_DEVICE_MAX_PARAMETER_SIZE))?;
    let address_bits: cl_uint = t.device.positive(named!(CL_DEVICE_ADDRESS_BITS))?;
    let count = bytes.min(1 << 16) * 8 / address_bits as usize + 1;
    Ok(parameters(count, if t.depth < Depth::Full { 1 } else { 3 }))
}

/// A function that weighs what `count` pointers point at, called with the spaces in several orders.
fn parameters(count: usize, orders: usize) -> String {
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
        "uint OWN(weigh)({}) {{\n    uint sum = SPACE(p0, *p0);\n    {}\n    return sum;\n}}\n\
         // --\n    uint found;\n{}",
        list(&|index| format!("const uint *p{index}"), ", "),
        list(&|index| format!("sum += {} * *p{index};", index + 1), " "),
        (0..orders).map(call).collect::<String>()
    )
}
