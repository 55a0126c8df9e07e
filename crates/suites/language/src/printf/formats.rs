//! What each conversion prints. Every call of a table has a launch of its own.

use harness::cl::sys::*;
use harness::cl::{Info, NdRange, Version, named, trace};
use harness::{Case, Language, Requirement, Result, Source, Stop, Test, Value};

use super::call::{Call, Type};
use super::floating::{Latitude, Rounding};
use super::tables::*;
use super::{SPEC, claiming};

/// One case. Its calls are made only when they are needed, since every process lists every case.
#[derive(Clone, Copy)]
struct Table {
    /// The type that the device must have. For a floating one, its rounding applies.
    kind: Type,
    calls: fn(Type) -> Vec<Call>,
    is_finite: bool,
}

pub fn cases() -> Vec<Case> {
    use Type::*;
    let finite = |kind: Type, calls: fn(Type) -> Vec<Call>| Table { kind, calls, is_finite: true };
    let mut cases = vec![
        case("text.character", "char", finite(Int, |_| characters())),
        case("text.string", "string", finite(Int, |_| strings())),
        case("text.format", "format_string string", finite(Int, |_| plain_formats())),
        case("mixed", "mixed_format_random", finite(Float, |_| mixtures())),
    ];
    for (kind, tests) in [
        (Char, ["length_specifier"; 4]),
        (Short, ["length_specifier"; 4]),
        (Int, ["int", "unsigned", "octal", "hexadecimal"]),
        (Long, ["long length_specifier"; 4]),
        (Size, ["size_t"; 4]),
        (Difference, ["ptrdiff_t"; 4]),
    ] {
        let tables = [
            ("signed", finite(kind, |kind| integers(kind, SIGNED))),
            ("unsigned", finite(kind, |kind| integers(kind, UNSIGNED))),
            ("octal", finite(kind, |kind| integers(kind, OCTAL))),
            ("hexadecimal", finite(kind, |kind| integers(kind, HEXADECIMAL))),
        ];
        for ((style, table), tests) in tables.into_iter().zip(tests) {
            cases.push(case(&format!("{style}.{}", kind.name()), tests, table));
        }
    }
    for kind in [Half, Float, Double] {
        let (name, limits) = (kind.name(), &format!("{}_limits", kind.name()));
        let special = |calls: fn(Type) -> Vec<Call>| Table { kind, calls, is_finite: false };
        let tables = [
            ("fixed", name, finite(kind, |kind| floats(kind, FIXED))),
            ("exponent", name, finite(kind, |kind| floats(kind, EXPONENT))),
            ("general", name, finite(kind, |kind| floats(kind, GENERAL))),
            ("hexadecimal", name, finite(kind, |kind| floats(kind, HEXADECIMAL_FLOAT))),
            ("infinity", limits, special(infinities)),
            ("nan", limits, special(nans)),
        ];
        cases.extend(
            tables.map(|(style, test, table)| case(&format!("{style}.{name}"), test, table)),
        );
    }
    cases.extend([
        case("range.float", "float", finite(Float, |kind| floats(kind, FAR))),
        case(
            "range.double",
            "double",
            finite(Double, |kind| floats(kind, &[FAR, FARTHEST].concat())),
        ),
    ]);
    for kind in [Char, Short, Int, Long, Half, Float, Double] {
        cases.push(case(&format!("vector.{}", kind.name()), "vector", finite(kind, vectors)));
    }
    cases
}

fn case(name: &str, tests: &str, table: Table) -> Case {
    let source = Source::generated(move || kernel(&(table.calls)(table.kind)));
    let (source, needs) = match table.kind {
        Type::Half => (source.extension("cl_khr_fp16"), Requirement::of_type_named("half")),
        Type::Size | Type::Difference => (
            source.language(Language::Default).option("-cl-std=CL3.1"),
            Some(Requirement::Version(Version(3, 1))),
        ),
        kind => (source, Requirement::of_type_named(kind.name())),
    };
    let case = Case::new(format!("printf.{name}"), SPEC, move |t| check(t, table));
    claiming(case.family("printf.formats").requires(needs).program(source), tests)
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
                t.warn(format!(
                    "{what} printed {}; the Khronos suite wants the device's own rounding, \
                     and 1 as the first digit of %a",
                    printed.shown()
                ));
            }
            Ok(())
        })?;
    }
    Ok(())
}
