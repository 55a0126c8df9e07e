//! Sizes, layout and alignment of types, and the constants and macros of the language.

use std::f64::consts::*;

use harness::cl::sys::{CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_INF_NAN, cl_device_fp_config};
use harness::cl::{Info, named};
use harness::oracle::{Type, f16};
use harness::{Case, Feature, Language, Requirement, Source};

use super::facts::Sheet;
use super::text::{WIDTHS, room, section, typed};
use super::{claiming, needs, with_type};
use crate::limits::{CONSTANT_ARGUMENTS, local_memory};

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

/// Name and section, specification, requirement, Khronos tests.
const SHEETS: &[(&str, &str, Option<Requirement>, &str)] = &[
    ("sizeof.spellings", "OpenCL C 6.5.11", None, "sizeof"),
    ("sizeof.addresses", "OpenCL C 6.3.1", None, "sizeof"),
    ("layout.structs", "OpenCL C 6.3.5", None, ""),
    ("layout.unions", "OpenCL C 6.4.4.1", None, ""),
    ("attribute.packed", "OpenCL C 6.13.1", None, ""),
    ("attribute.aligned", "OpenCL C 6.13.3", None, ""),
    ("constants.integers", "OpenCL C 6.15.3.2", None, CONSTANTS),
    ("constants.longs", "OpenCL C 6.15.3.2", Some(Requirement::Int64), CONSTANTS),
    ("constants.extremes", "OpenCL C 6.15.2", None, "kernel_limit_constants"),
    ("constants.infinities", "OpenCL C 6.15.2", Some(INFINITIES), "kernel_limit_constants"),
    ("constants.huge_double", "OpenCL C 6.15.2", Some(Requirement::Fp64), "kernel_limit_constants"),
    ("constants.literals", "OpenCL C 6.4.6", None, ""),
    ("macros.device", "OpenCL C 6.12", None, MACROS),
    ("macros.source", "OpenCL C 6.12", None, MACROS),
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
    let plain = |source: Source| source;
    let basic = |case: Case, tests: &str| claiming(case, "test_basic", tests);
    let mut cases: Vec<Case> = Vec::new();
    for &(name, spec, requirement, tests) in SHEETS {
        cases.push(basic(
            Sheet::of(FILE, name).case(name, spec, plain).requires(requirement),
            tests,
        ));
    }
    // Apart, since a compiler that chokes on an initialiser loses every kernel of the program.
    let name = "constant_space.program_scope";
    let in_program = Sheet::of(FILE, name).case(name, "OpenCL C 6.7.3", Source::apart);
    cases.push(basic(in_program.requires([CONSTANT_ARGUMENTS]), "constant_source"));
    let (name, relax) = ("macros.relaxed", |source: Source| source.option("-cl-fast-relaxed-math"));
    cases.push(basic(Sheet::of(FILE, name).case(name, "OpenCL C 6.12", relax), MACROS));
    let newer = Sheet { language: Language::C20, ..Sheet::of(FILE, "macros.newer") };
    cases.push(newer.case("macros.newer", "OpenCL C 6.12", plain));
    for (name, spec, requirement, tests) in [
        ("constants.double_radix", "OpenCL C 6.15.2.1", Some(Requirement::Fp64), CONSTANTS),
        ("sizeof.event", "OpenCL C 6.5.11", None, "sizeof"),
        ("sizeof.images", "OpenCL C 6.5.11", Some(Requirement::Images), "sizeof"),
        ("macros.version_is_plausible", "OpenCL C 6.12", None, MACROS),
    ] {
        let sheet = Sheet { is_advice: true, ..Sheet::of(FILE, name) };
        cases.push(basic(sheet.case(name, spec, plain).requires(requirement), tests));
    }
    for ty in Type::all() {
        let mut add = |name: &str, spec: &'static str, sheet: Sheet, tests: &str| {
            let finish = |source: Source| {
                with_type(source, "T", ty).define("VECTOR(n)", format!("{}##n", ty.name()))
            };
            let case = sheet.case(&format!("{name}.{}", ty.name()), spec, finish);
            let room = local_memory(ty.bytes() / 4).into_iter().chain([CONSTANT_ARGUMENTS]);
            let room = room.filter(|_| name == "alignment.variables");
            cases.push(basic(case.requires(needs(ty)).requires(room), tests));
        };
        let of = |name: &'static str| Sheet::new(move || typed(section(FILE, name), ty));
        add("sizeof", "OpenCL C 6.5.11", Sheet::new(move || sizes(ty)), "sizeof");
        add(
            "alignment.variables",
            "OpenCL C 6.3.5",
            of("alignment.variables"),
            "kernel_memory_alignment_private kernel_memory_alignment_local kernel_memory_alignment_constant",
        );
        add(
            "alignment.arguments",
            "OpenCL C 6.3.5",
            Sheet { frame: "facts with pointers", ..of("alignment.arguments") },
            "kernel_memory_alignment_global kernel_memory_alignment_local kernel_memory_alignment_constant",
        );
        if ty.is_float() {
            add("constants", "OpenCL C 6.15.2.1", Sheet::new(move || constants(ty)), CONSTANTS);
        }
    }
    cases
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
    WIDTHS.map(facts).concat()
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
