//! What each conversion prints. Every call of a table has a launch of its own.

use fixtures::features::V3_1;
use harness::cl::sys::*;
use harness::cl::{Info, NdRange, named, trace};
use harness::rules::prelude::*;
use harness::{Case, Language, Requirement, Result, Source, Stop, Test, Value};

use super::call::{Call, Type};
use super::floating::{Latitude, Rounding};
use super::tables::*;
use crate::common::{Line, claiming, here};

const TEXT: Rule = Rule {
    id: "printf.text",
    text: "printf copies ordinary characters, prints one percent sign for %%, and pads %c and %s \
           to their width after cutting a string to its precision.",
    section: opencl_c("printf-format-string"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const INTEGERS: Rule = Rule {
    id: "printf.integers",
    text: "%d, %i, %u, %o, %x and %X print an integer of the size of their length modifier, with \
           the flags, width and precision that C gives them.",
    section: opencl_c("printf-format-string"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const ADDRESS_SIZED: Rule = Rule {
    id: "printf.size_t",
    text: "The length modifiers z and t make the integer conversions print a size_t and a \
           ptrdiff_t.",
    section: opencl_c("printf-format-string"),
    binds: Binds::Since(3, 1),
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const FLOATS: Rule = Rule {
    id: "printf.floats",
    text: "%f, %e, %g and %a print a floating-point value rounded to their precision, with the \
           flags and width that C gives them.",
    section: opencl_c("printf-format-string"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const SPECIALS: Rule = Rule {
    id: "printf.infinity_and_nan",
    text: "The floating-point conversions print inf, infinity or nan, in the case of their letter \
           and never padded with zeros.",
    section: opencl_c("printf-format-string"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const VECTORS: Rule = Rule {
    id: "printf.vectors",
    text: "With a vector specifier, a conversion prints each component in turn with commas \
           between, and the next conversion takes the next argument.",
    section: opencl_c("printf-format-string"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const MIXED: Rule = Rule {
    id: "printf.argument_order",
    text: "The conversions of a format take its arguments in order, whatever their types.",
    section: opencl_c("printf-format-string"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const USUAL_DIGITS: Rule = Rule {
    id: "printf.usual_digits",
    text: "Digits are rounded in the device's default mode, ties to even, and %a starts with 1, \
           though both are left to the implementation.",
    section: opencl_c("printf-format-string"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

/// One case. Its calls are made only when they are needed, since every process lists every case.
#[derive(Clone, Copy)]
struct Table {
    /// The type that the device must have. For a floating one, its rounding applies.
    kind: Type,
    calls: fn(Type) -> Vec<Call>,
    is_finite: bool,
    rule: Rule,
    /// What it prints.
    what: &'static str,
    line: Line,
}

#[track_caller]
fn table(kind: Type, rule: Rule, what: &'static str, calls: fn(Type) -> Vec<Call>) -> Table {
    Table { kind, calls, is_finite: true, rule, what, line: here() }
}

pub fn cases() -> Vec<Case> {
    use Type::*;
    let mut cases = vec![
        case("text.character", "char", table(Int, TEXT, "characters with %c", |_| characters())),
        case("text.string", "string", table(Int, TEXT, "literals with %s", |_| strings())),
        case(
            "text.format",
            "format_string string",
            table(Int, TEXT, "ordinary characters and %%", |_| plain_formats()),
        ),
        case(
            "mixed",
            "mixed_format_random",
            table(Float, MIXED, "int and float values among text", |_| mixtures()),
        ),
    ];
    for (kind, tests) in [
        (Char, ["length_specifier", "", "length_specifier", "length_specifier"]),
        (Short, ["length_specifier", "", "length_specifier", "length_specifier"]),
        (Int, ["int", "unsigned", "octal", "hexadecimal"]),
        (Long, ["long length_specifier", "", "length_specifier", "length_specifier"]),
        (Size, ["size_t"; 4]),
        (Difference, ["ptrdiff_t"; 4]),
    ] {
        let rule = if matches!(kind, Size | Difference) { ADDRESS_SIZED } else { INTEGERS };
        let tables = [
            ("signed", table(kind, rule, "TYPE with %d and %i", |kind| integers(kind, SIGNED))),
            ("unsigned", table(kind, rule, "TYPE with %u", |kind| integers(kind, UNSIGNED))),
            ("octal", table(kind, rule, "TYPE with %o", |kind| integers(kind, OCTAL))),
            ("hexadecimal", table(kind, rule, "TYPE with %x", |kind| integers(kind, HEXADECIMAL))),
        ];
        for ((style, table), tests) in tables.into_iter().zip(tests) {
            cases.push(case(&format!("{style}.{}", kind.name()), tests, table));
        }
    }
    for kind in [Half, Float, Double] {
        let (name, limits) = (kind.name(), &format!("{}_limits", kind.name()));
        let special = |table: Table| Table { is_finite: false, ..table };
        let tables = [
            ("fixed", name, table(kind, FLOATS, "TYPE with %f", |kind| floats(kind, FIXED))),
            ("exponent", name, table(kind, FLOATS, "TYPE with %e", |kind| floats(kind, EXPONENT))),
            ("general", name, table(kind, FLOATS, "TYPE with %g", |kind| floats(kind, GENERAL))),
            (
                "hexadecimal",
                name,
                table(kind, FLOATS, "TYPE with %a", |kind| floats(kind, HEXADECIMAL_FLOAT)),
            ),
            ("infinity", limits, special(table(kind, SPECIALS, "TYPE infinities", infinities))),
            ("nan", limits, special(table(kind, SPECIALS, "TYPE NaNs", nans))),
        ];
        cases.extend(
            tables.map(|(style, test, table)| case(&format!("{style}.{name}"), test, table)),
        );
    }
    let what = "very large and very small TYPE values";
    cases.extend([
        case("range.float", "float", table(Float, FLOATS, what, |kind| floats(kind, FAR))),
        case(
            "range.double",
            "double",
            table(Double, FLOATS, what, |kind| floats(kind, &[FAR, FARTHEST].concat())),
        ),
    ]);
    for kind in [Char, Short, Int, Long, Half, Float, Double] {
        let table =
            table(kind, VECTORS, "TYPE vectors of each width, most with an int after", vectors);
        let tests = if kind == Double { "" } else { "vector" };
        cases.push(case(&format!("vector.{}", kind.name()), tests, table));
    }
    cases
}

fn case(name: &str, tests: &str, table: Table) -> Case {
    let source = Source::generated(move || kernel(&(table.calls)(table.kind)));
    let (source, needs) = match table.kind {
        Type::Half => (source.extension("cl_khr_fp16"), Requirement::of_type_named("half")),
        Type::Size | Type::Difference => {
            (source.language(Language::Default).option("-cl-std=CL3.1"), Some(V3_1))
        }
        kind => (source, Requirement::of_type_named(kind.name())),
    };
    let case = Case::new(format!("printf.{name}"), table.rule, move |t| check(t, table))
        .also(table.kind.is_floating().then_some(USUAL_DIGITS))
        .about(format!(
            "Prints {}, one call to a launch.",
            table.what.replace("TYPE", table.kind.name())
        ))
        .call("printf")
        .declared_at(table.line);
    claiming(case.family("printf.formats").requires(needs).program(source), "test_printf", tests)
}

/// Every other call has numbers that the compiler cannot know.
fn written(index: usize, call: &Call) -> String {
    call.written(index % 2 == 1)
}

/// With a mask rather than a `switch`, whose calls a compiler would merge into one.
fn kernel(calls: &[Call]) -> String {
    assert!(calls.len() <= 64, "the mask has a bit for each call");
    let line = |(index, call): (usize, &Call)| {
        let word = ["x", "y"][index / 32];
        format!("    if (chosen.{word} & 1u << {}) {};\n", index % 32, written(index, call))
    };
    let lines: String = calls.iter().enumerate().map(line).collect();
    format!("kernel void OWN(print)(uint2 chosen, uint zero) {{\n{lines}}}")
}

fn check(t: &Test<'_>, table: Table) -> Result {
    use Rounding::*;
    let profile = t.profile()?;
    let arithmetic = match table.kind {
        Type::Half => profile.half,
        Type::Float => profile.float,
        _ => profile.double,
    };
    if !table.is_finite && arithmetic.lacks_infinity_and_nan {
        return Err(Stop::Skip("the device lacks infinities and NaNs".into()));
    }
    let (allowed, usual): (&[Rounding], &[Rounding]) = match arithmetic.truncates {
        true => (&[TowardZero, TiesToEven, TiesAway], &[TowardZero]),
        false => (&[TiesToEven, TiesAway], &[TiesToEven]),
    };
    let address_bits: cl_uint =
        trace::unless_at_fault(|| t.device.get(named!(CL_DEVICE_ADDRESS_BITS)))?;
    let kernel = t.kernel("print")?;
    for (index, call) in (table.calls)(table.kind).iter().enumerate() {
        t.variant(format!("call{index}"), || {
            let chosen: u64 = 1 << index;
            let chosen = Value([chosen as u32, (chosen >> 32) as u32]);
            let printed = t.captured(|| {
                t.launch(&kernel, &NdRange::of(&[1]), &[&chosen, &Value(0_u32)])?;
                Ok(t.queue.finish()?)
            })?;
            let pieces = |roundings: &'static [Rounding], leading_bits: u32| {
                call.pieces(address_bits, Latitude { roundings, leading_bits })
            };
            let what = written(index, call);
            t.expect_printed(&what, &printed, &pieces(allowed, 4))?;
            if !printed.matches(&pieces(usual, 1)) {
                t.broke(&USUAL_DIGITS, format!("{what} printed {}", printed.shown()));
            }
            Ok(())
        })?;
    }
    Ok(())
}
