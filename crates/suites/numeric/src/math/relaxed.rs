//! Math under `-cl-fast-relaxed-math`, by the table for unsafe math in OpenCL C 7.4.
//!
//! Only finite values are judged. Subnormals may be flushed, and no edge case is prescribed.

use std::f64::consts::PI;

use harness::cl::Version;
use harness::oracle::Type::Float;
use harness::oracle::math::{Bound, Bounded, Rounded, operations};
use harness::oracle::model::{Arithmetic, Model, Pattern, Profile, exact, finite_only};
use harness::oracle::reference::Function::{self, *};
use harness::rules::prelude::*;
use harness::{Case, Language, Requirement};

use super::bounded::{ROWS, Row};
use super::{FULL, aims, rounded};
use crate::sweep::Operation;

const RELAXED: Rule = Rule {
    id: "math.relaxed",
    text: "Under -cl-fast-relaxed-math, a finite result keeps the bound that the table for unsafe math gives it.",
    section: opencl_c("table-float-ulp-relaxed"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

/// Of those with no bound here, the ones that the Khronos suite runs all the same.
const RUN_WHOLE: [&str; 3] = ["exp10", "pow", "tan"];

/// `None` for a function that may be derived from others, and then has no bound.
fn bound(function: Function, usual: Bound) -> Option<Bound> {
    let absolute = |reach: f64| Bound {
        absolute: Some((2f64.powi(-11), [-reach, reach])),
        domain: [0.0, reach],
        ..usual
    };
    let within =
        |exponent: i32| Bound { domain: [2f64.powi(-exponent), 2f64.powi(exponent)], ..usual };
    match function {
        Acos | Asin | Atan => Some(Bound::ulps(4096.0)),
        Cos | Sin => Some(absolute(PI)),
        Cospi | Sinpi => Some(absolute(1.0)),
        Divide => Some(within(62)),
        Reciprocal => Some(within(126)),
        Exp | Exp2 => Some(Bound { grows: true, ..usual }),
        Log | Log2 | Log10 => Some(Bound { absolute: Some((2f64.powi(-21), [0.5, 2.0])), ..usual }),
        // The table leaves these as they are.
        Degrees | Erf | Erfc | Hypot | Radians | Rsqrt | Sqrt | Tgamma => Some(usual),
        Acosh | Acospi | Asinh | Asinpi | Atan2 | Atan2pi | Atanh | Atanpi | Cbrt | Cosh
        | Exp10 | Expm1 | Log1p | Pow | Rootn | Sinh | Tan | Tanh | Tanpi => None,
    }
}

#[track_caller]
fn case(operation: Operation, name: &str) -> Case {
    operation
        .built(|source| source.apart().language(Language::C20).option("-cl-fast-relaxed-math"))
        .case(format!("math.{name}.relaxed_f32"), RELAXED)
        .requires([Requirement::Version(Version(2, 0))])
        .family("math.relaxed")
}

fn of_row(row: &'static Row) -> Case {
    let model = |profile: &Profile| -> Box<dyn Model> {
        let usual = row.model(Float, profile);
        let Some(bound) = bound(row.function, usual.bound) else {
            return exact(|_| Pattern::UNDEFINED);
        };
        let model = Bounded { bound, flushes: true, is_relaxed: true, ..usual };
        let results = vec![Float; 1 + usize::from(model.second.is_some())];
        finite_only(Box::new(model), &model.operands(), &results, |_| true)
    };
    let operation = row.operation(Float, model);
    let has_bound = bound(row.function, Bound::ulps(1.0)).is_some();
    let operation = if has_bound { operation } else { operation.without_bound() };
    let is_whole = has_bound || RUN_WHOLE.contains(&row.name);
    let case = case(if is_whole { operation.full(FULL) } else { operation }, row.name);
    case.khronos(format!("test_bruteforce:{}", row.name)).declared_at(row.source)
}

/// The table leaves these exact. Those that show the sign of a zero, or have two results, are not here.
const ROUNDED: [&str; 19] = [
    "add",
    "ceil",
    "fabs",
    "fdim",
    "floor",
    "fma",
    "fmax",
    "fmin",
    "fmod",
    "ldexp",
    "logb",
    "maxmag",
    "minmag",
    "multiply",
    "remainder",
    "rint",
    "round",
    "subtract",
    "trunc",
];

fn of_rounded(name: &'static str, code: &str, model: fn() -> Rounded) -> Operation {
    let operands = model().operands;
    let model = move |profile: &Profile| {
        let model =
            model().of(Float, Arithmetic { flushes: true, ..profile.float }).ignoring_zero_sign();
        let operands = model.operands.clone();
        match profile.is_embedded && name == "mad" {
            true => exact(|_| Pattern::UNDEFINED),
            false => finite_only(Box::new(model), &operands, &[Float], |_| true),
        }
    };
    aims::aimed(Operation::new(&operands, &[Float], code, model), &operands, None)
}

pub fn cases() -> Vec<Case> {
    let rounded = rounded::ROWS.iter().filter(|row| ROUNDED.contains(&row.name));
    let rounded =
        rounded.map(|row| case(of_rounded(row.name, row.code, row.model).full(1 << 24), row.name));
    let mad = of_rounded("mad", "r = mad(x, y, z);", operations::mad).without_bound();
    let multiply_add = of_rounded("multiply_add", "r = x * y + z;", operations::mad);
    let fused = [
        case(mad.full(FULL), "mad").khronos("test_bruteforce:mad"),
        case(multiply_add.full(1 << 28), "multiply_add"),
    ];
    ROWS.iter().map(of_row).chain(rounded).chain(fused).collect()
}
