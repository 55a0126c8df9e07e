//! Sizes, layout and alignment of types, and the constants and macros of the language.

use std::f64::consts::*;

use harness::cl::sys::{CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_INF_NAN, cl_device_fp_config};
use harness::cl::{Info, named};
use harness::oracle::{Type, f16};
use harness::rules::prelude::*;
use harness::{Case, Feature, Language, Requirement, Source};

use super::facts::Sheet;
use super::{needs, with_type};
use crate::common::text::{WIDTHS, room, section, typed};
use crate::common::{Line, claiming, here};
use crate::limits::{CONSTANT_ARGUMENTS, local_memory};

const SIZES: Rule = Rule {
    id: "lang.sizeof",
    text: "sizeof gives each scalar its fixed size, and a vector that size times its components, \
           with three counted as four.",
    section: opencl_c("operators-sizeof"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const ADDRESS_SIZES: Rule = Rule {
    id: "lang.address_sizes",
    text: "size_t, ptrdiff_t, intptr_t and uintptr_t are as wide as CL_DEVICE_ADDRESS_BITS.",
    section: opencl_c("built-in-scalar-data-types"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const OPAQUE_SIZES: Rule = Rule {
    id: "lang.opaque_sizes",
    text: "sizeof can be taken of event_t, sampler_t and the image types, and is a power of two, \
           though no sentence says so.",
    section: opencl_c("operators-sizeof"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

const STRUCTS: Rule = Rule {
    id: "lang.struct_layout",
    text: "Each member of a struct lies at a multiple of its own alignment, and the struct is \
           padded to the largest of them.",
    section: opencl_c("alignment-of-types"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const UNIONS: Rule = Rule {
    id: "lang.union",
    text: "Reading another member of a union than the one last written gives the same bytes.",
    section: opencl_c("reinterpreting-types-using-unions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const PACKED: Rule = Rule {
    id: "lang.packed",
    text: "The members of a packed struct follow each other without padding, and are loaded and \
           stored at just those bytes.",
    section: opencl_c("specifying-attributes-of-types"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const ALIGNED: Rule = Rule {
    id: "lang.aligned",
    text: "A type, member or variable with the attribute aligned lies at a multiple of that \
           number.",
    section: opencl_c("specifying-attributes-of-variables"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const ALIGNMENT: Rule = Rule {
    id: "lang.alignment",
    text: "A variable, and the memory behind a pointer argument, is aligned to its type's size in \
           every address space.",
    section: opencl_c("alignment-of-types"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const INTEGER_LIMITS: Rule = Rule {
    id: "lang.integer_limits",
    text: "CHAR_BIT, INT_MAX and the other integer macros have their listed values.",
    section: opencl_c("integer-macros"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const EXTREMES: Rule = Rule {
    id: "lang.extreme_constants",
    text: "MAXFLOAT is the greatest finite float, INFINITY, HUGE_VALF and HUGE_VAL are positive \
           infinities, and NAN is a NaN.",
    section: opencl_c("math-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const FLOAT_CONSTANTS: Rule = Rule {
    id: "lang.float_constants",
    text: "FLT_MAX, M_PI_F and their kin for each floating-point type have that type and the \
           nearest value in it, and the integer ones work in #if.",
    section: opencl_c("floating-point-macros-and-pragmas"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const DOUBLE_RADIX: Rule = Rule {
    id: "lang.double_radix",
    text: "DBL_RADIX is defined as 2, though the list of macros lacks it.",
    section: opencl_c("floating-point-macros-and-pragmas"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

const LITERALS: Rule = Rule {
    id: "lang.literals",
    text: "Literals and enumeration constants have the values and types that C gives them, with a \
           signed char.",
    section: opencl_c("usual-arithmetic-conversions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const CONSTANT_DATA: Rule = Rule {
    id: "lang.constant_variable",
    text: "A constant variable at program scope holds what its initialiser says, in every element \
           and member.",
    section: opencl_c("constant-or-constant"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const DEVICE_MACROS: Rule = Rule {
    id: "lang.device_macros",
    text: "__IMAGE_SUPPORT__, __ENDIAN_LITTLE__ and __OPENCL_VERSION__ follow the device, \
           whatever -cl-std says, and __FAST_RELAXED_MATH__ follows its option.",
    section: opencl_c("preprocessor-directives-and-macros"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const SOURCE_MACROS: Rule = Rule {
    id: "lang.source_macros",
    text: "__OPENCL_C_VERSION__ follows -cl-std, and the other predefined macros and #line work \
           as listed for that language.",
    section: opencl_c("preprocessor-directives-and-macros"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const PLAUSIBLE_VERSION: Rule = Rule {
    id: "lang.plausible_version",
    text: "__OPENCL_VERSION__ is no later than the device's version, though after OpenCL 2.0 it \
           may be any number above 200.",
    section: opencl_c("preprocessor-directives-and-macros"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

const FILE: &str = include_str!("types.cl");
const CONSTANTS: &str = "kernel_numeric_constants host_numeric_constants";
const MACROS: &str = "kernel_preprocessor_macros";
const INFINITIES: Requirement = Requirement::Feature(&Feature {
    name: "infinities and NaNs",
    is_there: |device, _| {
        let config: cl_device_fp_config = device.get(named!(CL_DEVICE_SINGLE_FP_CONFIG))?;
        Ok(config & CL_FP_INF_NAN != 0)
    },
});

#[derive(Clone, Copy)]
struct Row {
    /// Also that of its section.
    name: &'static str,
    rule: Rule,
    about: &'static str,
    requirement: Option<Requirement>,
    language: Language,
    finish: fn(Source) -> Source,
    /// Of the Khronos suite.
    tests: &'static str,
    line: Line,
}

#[track_caller]
const fn row(name: &'static str, rule: Rule, about: &'static str) -> Row {
    let (requirement, language) = (None, Language::C12);
    Row { name, rule, about, requirement, language, finish: |it| it, tests: "", line: here() }
}

#[rustfmt::skip]
const ROWS: &[Row] = &[
    Row { tests: "sizeof",
          ..row("sizeof.spellings", SIZES, "Takes sizeof of other spellings of the types.") },
    Row { tests: "sizeof",
          ..row("sizeof.addresses", ADDRESS_SIZES, "Takes sizeof of size_t and its kin.") },
    row("layout.structs", STRUCTS, "Measures structs and the offsets of their members."),
    row("layout.unions", UNIONS, "Measures a union, and reads it through other members."),
    row("attribute.packed", PACKED, "Measures packed structs, and stores their members."),
    row("attribute.aligned", ALIGNED, "Measures types and variables with the attribute aligned."),
    Row { tests: CONSTANTS,
          ..row("constants.integers", INTEGER_LIMITS, "Reports the limits of char to uint.") },
    Row { requirement: Some(Requirement::Int64), tests: CONSTANTS,
          ..row("constants.longs", INTEGER_LIMITS, "Reports the limits of long and ulong.") },
    Row { tests: "kernel_limit_constants",
          ..row("constants.extremes", EXTREMES, "Compares and classifies MAXFLOAT.") },
    Row { requirement: Some(INFINITIES), tests: "kernel_limit_constants",
          ..row("constants.infinities", EXTREMES, "Classifies INFINITY, HUGE_VALF and NAN.") },
    Row { requirement: Some(Requirement::Fp64), tests: "kernel_limit_constants",
          ..row("constants.huge_double", EXTREMES, "Compares and classifies HUGE_VAL.") },
    row("constants.literals", LITERALS, "Reports literals and enumeration constants."),
    Row { tests: MACROS,
          ..row("macros.device", DEVICE_MACROS, "Compares macros with the device's answers.") },
    Row { tests: "kernel_preprocessor_macros kernel_numeric_constants",
          ..row("macros.image_support", DEVICE_MACROS, "Reports __IMAGE_SUPPORT__.") },
    Row { tests: "constant_source",
          ..row("constant_space.integers", CONSTANT_DATA, "Reads constant ints and an array.") },
    Row { tests: MACROS,
          ..row("macros.source", SOURCE_MACROS, "Reports the macros of OpenCL C 1.2.") },
    // Apart, since a compiler that fails on an initialiser loses every kernel of the program.
    Row { requirement: Some(CONSTANT_ARGUMENTS), finish: Source::apart,
          ..row("constant_space.program_scope", CONSTANT_DATA, "Reads constant variables.") },
    Row { finish: |source| source.option("-cl-fast-relaxed-math"),
          ..row("macros.relaxed", DEVICE_MACROS, "Reports the macro of relaxed math.") },
    Row { language: Language::C20, tests: MACROS,
          ..row("macros.newer", SOURCE_MACROS, "Reports the macros of OpenCL C 2.0 or 3.0.") },
    Row { requirement: Some(Requirement::Fp64), tests: CONSTANTS,
          ..row("constants.double_radix", DOUBLE_RADIX, "Reports DBL_RADIX.") },
    Row { tests: "sizeof", ..row("sizeof.event", OPAQUE_SIZES, "Takes sizeof of event_t.") },
    Row { requirement: Some(Requirement::Images), tests: "sizeof",
          ..row("sizeof.images", OPAQUE_SIZES, "Takes sizeof of image and sampler types.") },
    Row { tests: MACROS,
          ..row("macros.version_is_plausible", PLAUSIBLE_VERSION, "Reports __OPENCL_VERSION__.") },
];

const MATHEMATICS: [(&str, f64); 13] = [
    ("E", E),
    ("LOG2E", LOG2_E),
    ("LOG10E", LOG10_E),
    ("LN2", LN_2),
    ("LN10", LN_10),
    ("PI", PI),
    ("PI_2", FRAC_PI_2),
    ("PI_4", FRAC_PI_4),
    ("1_PI", FRAC_1_PI),
    ("2_PI", FRAC_2_PI),
    ("2_SQRTPI", FRAC_2_SQRT_PI),
    ("SQRT2", SQRT_2),
    ("SQRT1_2", FRAC_1_SQRT_2),
];

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for row in ROWS {
        let sheet = Sheet { language: row.language, ..Sheet::of(FILE, row.name) };
        let case = sheet.case(row.name, row.rule, row.finish).requires(row.requirement);
        cases.push(claiming(case.about(row.about).declared_at(row.line), "test_basic", row.tests));
    }
    for ty in Type::all() {
        let of = |name: &'static str| Sheet::new(move || typed(section(FILE, name), ty));
        let about = "Takes sizeof of TYPE in each width, alone, in an array and in a struct.";
        cases.push(of_type(
            ty,
            Sheet::new(move || sizes(ty)),
            Row { tests: "sizeof", ..row("sizeof", SIZES, about) },
        ));

        let about = "Takes the addresses of private, local and constant variables of TYPE.";
        let tests = "kernel_memory_alignment_private kernel_memory_alignment_local \
                     kernel_memory_alignment_constant";
        let variables = Row { tests, ..row("alignment.variables", ALIGNMENT, about) };
        let room = local_memory(ty.bytes() / 4).into_iter().chain([CONSTANT_ARGUMENTS]);
        cases.push(of_type(ty, of(variables.name), variables).requires(room));

        let about = "Takes the addresses in global, local and constant arguments of TYPE.";
        let tests = "kernel_memory_alignment_global kernel_memory_alignment_local \
                     kernel_memory_alignment_constant";
        let arguments = Row { tests, ..row("alignment.arguments", ALIGNMENT, about) };
        cases.push(of_type(
            ty,
            Sheet { frame: "facts with pointers", ..of(arguments.name) },
            arguments,
        ));

        if ty.is_float() {
            let about = "Reports the limits and mathematical constants of TYPE, bit for bit.";
            let limits = Row { tests: CONSTANTS, ..row("constants", FLOAT_CONSTANTS, about) };
            cases.push(of_type(ty, Sheet::new(move || constants(ty)), limits));
        }
    }
    cases
}

fn of_type(ty: Type, sheet: Sheet, row: Row) -> Case {
    let finish = |source: Source| {
        with_type(source, "T", ty).define("VECTOR(n)", format!("{}##n", ty.name()))
    };
    let case = sheet.case(&format!("{}.{}", row.name, ty.name()), row.rule, finish);
    let case = case.about(row.about.replace("TYPE", ty.name())).declared_at(row.line);
    claiming(case.requires(needs(ty)), "test_basic", row.tests)
}

fn sizes(ty: Type) -> String {
    let facts = |(suffix, lanes): (&str, usize)| {
        let (name, bytes) = (format!("{}{suffix}", ty.name()), room(lanes) * ty.bytes());
        format!(
            "    EXPECT({bytes}, sizeof({name}));\n    EXPECT({}, sizeof({name}[3]));\n    \
             EXPECT({}, sizeof(struct {{ char a; {name} b; char c; }}));\n",
            3 * bytes,
            3 * bytes
        )
    };
    let spelled = if ty == Type::Ulong { "    EXPECT(8, sizeof(unsigned long));\n" } else { "" };
    WIDTHS.map(facts).concat() + spelled
}

fn constants(ty: Type) -> String {
    let (prefix, suffix, digits, least_ten, greatest_ten) = match ty {
        Type::Half => ("HALF", "_H", 3, -4, 4),
        Type::Float => ("FLT", "_F", 6, -37, 38),
        _ => ("DBL", "", 15, -307, 308),
    };
    let (precision, exponent) = (i64::from(ty.precision()), ty.greatest_exponent());
    let integers = [
        ("DIG", digits),
        ("MANT_DIG", precision),
        ("MAX_10_EXP", greatest_ten),
        ("MAX_EXP", exponent + 1),
        ("MIN_10_EXP", least_ten),
        ("MIN_EXP", 2 - exponent),
        ("RADIX", 2),
    ];
    let integer = |(name, value): &(&str, i64)| {
        format!(
            "#if {prefix}_{name} == {value}\n    in_directive = 1;\n#else\n    in_directive = 0;\n#endif\n    \
             EXPECT({value}, {prefix}_{name});\n    EXPECT(1, in_directive); // of {prefix}_{name}\n"
        )
    };
    let bits_of = |value: f64| match ty {
        Type::Half => u64::from(f16::from_f64(value).to_bits()),
        Type::Float => u64::from((value as f32).to_bits()),
        _ => value.to_bits(),
    };
    let limits = [
        ("MAX", ty.infinity() - 1),
        ("MIN", ty.least_normal()),
        ("EPSILON", bits_of(1.0 / (1u64 << (precision - 1)) as f64)),
    ];
    let limits = limits.map(|(name, bits)| (format!("{prefix}_{name}"), bits));
    let mathematics =
        MATHEMATICS.map(|(name, value)| (format!("M_{name}{suffix}"), bits_of(value)));
    let real = |(name, bits): &(String, u64)| {
        let found = format!("as_{}((T){name})", ty.unsigned().name());
        let halves = (0..ty.bits()).step_by(32);
        let halves =
            halves.map(|low| format!("    EXPECT({}, {found} >> {low});\n", (bits >> low) as u32));
        format!("    EXPECT({}, sizeof({name}));\n{}", ty.bytes(), halves.collect::<String>())
    };
    // The specification has no DBL_RADIX.
    let integers = &integers[..integers.len() - usize::from(ty == Type::Double)];
    let facts = integers.iter().map(integer).chain(limits.iter().chain(&mathematics).map(real));
    format!("    uint in_directive;\n{}", facts.collect::<String>())
}
