//! Math under `-cl-fast-relaxed-math`, by the table for unsafe math in OpenCL C 7.4.
//!
//! Only finite values are judged. Subnormals may be flushed, and no edge case is prescribed.

use std::f64::consts::PI;

use harness::cl::Version;
use harness::oracle::Type::Float;
use harness::oracle::math::{Bound, Bounded, operations};
use harness::oracle::reference::Function::{self, *};
use harness::oracle::rule::{Arithmetic, Pattern, Profile, Rule, exact, finite_only};
use harness::{Case, Language, Requirement};

use super::bounded::{ROWS, Row};
use super::{FULL, aims};
use crate::sweep::Operation;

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

fn case(operation: Operation, name: &str) -> Case {
    operation
        .built(|source| source.apart().language(Language::C20).option("-cl-fast-relaxed-math"))
        .case(format!("math.{name}.relaxed_f32"), "OpenCL C 7.4")
        .requires([Requirement::Version(Version(2, 0))])
        .family("math.relaxed")
}

fn of_row(row: &'static Row) -> Case {
    let rule = |profile: &Profile| -> Box<dyn Rule> {
        let usual = row.rule(Float, profile);
        let Some(bound) = bound(row.function, usual.bound) else {
            return exact(|_| Pattern::UNDEFINED);
        };
        let rule = Bounded { bound, flushes: true, is_relaxed: true, ..usual };
        let results = vec![Float; 1 + usize::from(rule.second.is_some())];
        finite_only(Box::new(rule), &rule.operands(), &results, |_| true)
    };
    let operation = row.operation(Float, rule);
    let is_whole = bound(row.function, Bound::ulps(1.0)).is_some() || RUN_WHOLE.contains(&row.name);
    let case = case(if is_whole { operation.full(FULL) } else { operation }, row.name);
    case.khronos(format!("test_bruteforce:{}", row.name))
}

fn multiply_add(name: &'static str, code: &str) -> Case {
    let rule = move |profile: &Profile| {
        let arithmetic = Arithmetic { flushes: true, ..profile.float };
        let rule = operations::mad().of(Float, arithmetic).ignoring_zero_sign();
        match profile.is_embedded && name == "mad" {
            true => exact(|_| Pattern::UNDEFINED),
            false => finite_only(Box::new(rule), &[Float; 3], &[Float], |_| true),
        }
    };
    let operation = Operation::new(&[Float; 3], &[Float], code, rule);
    case(aims::aimed(operation, &[Float; 3], None).full(FULL), name)
}

pub fn cases() -> Vec<Case> {
    let mad = multiply_add("mad", "r = mad(x, y, z);").khronos("test_bruteforce:mad");
    ROWS.iter().map(of_row).chain([mad, multiply_add("multiply_add", "r = x * y + z;")]).collect()
}
