//! The functions that have a bound in ulps.

use std::panic::Location;

use harness::oracle::Type;
use harness::oracle::math::{Bound, Bounded, Flavour};
use harness::oracle::model::{Model, Profile};
use harness::oracle::reference::Function::{self, *};
use harness::rules::prelude::*;
use harness::{Case, Source};

use super::{
    FULL, Family, SPECIAL_VALUES, aims, call, case, claiming, in_other_spaces, through_global,
};
use crate::sweep::Operation;

const ACCURACY: Rule = Rule {
    id: "math.accuracy",
    text: "A result is no more ulps from the true value than the table for its type and profile allows.",
    section: opencl_c("relative-error-as-ulps"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const FAMILY: Family = ("math.bounded", ACCURACY);

pub(super) struct Row {
    pub name: &'static str,
    pub function: Function,
    /// From the tables of OpenCL C 7.4: `float`, embedded `float`, `double`, `half`, embedded `half`.
    ulps: [f64; 5],
    pub source: &'static Location<'static>,
}

/// For a `double` that is correctly rounded, and so is in the other table.
const ROUNDED: f64 = 0.0;

#[track_caller]
const fn row(name: &'static str, function: Function, ulps: [f64; 5]) -> Row {
    Row { name, function, ulps, source: Location::caller() }
}

pub(super) const ROWS: &[Row] = &[
    row("acos", Acos, [4.0, 4.0, 4.0, 2.0, 3.0]),
    row("acosh", Acosh, [4.0, 4.0, 4.0, 2.0, 3.0]),
    row("acospi", Acospi, [5.0, 5.0, 5.0, 2.0, 3.0]),
    row("asin", Asin, [4.0, 4.0, 4.0, 2.0, 3.0]),
    row("asinh", Asinh, [4.0, 4.0, 4.0, 2.0, 3.0]),
    row("asinpi", Asinpi, [5.0, 5.0, 5.0, 2.0, 3.0]),
    row("atan", Atan, [5.0, 5.0, 5.0, 2.0, 3.0]),
    row("atan2", Atan2, [6.0, 6.0, 6.0, 2.0, 3.0]),
    row("atan2pi", Atan2pi, [6.0, 6.0, 6.0, 2.0, 3.0]),
    row("atanh", Atanh, [5.0, 5.0, 5.0, 2.0, 3.0]),
    row("atanpi", Atanpi, [5.0, 5.0, 5.0, 2.0, 3.0]),
    row("cbrt", Cbrt, [2.0, 4.0, 2.0, 2.0, 2.0]),
    row("cos", Cos, [4.0, 4.0, 4.0, 2.0, 2.0]),
    row("cosh", Cosh, [4.0, 4.0, 4.0, 2.0, 3.0]),
    row("cospi", Cospi, [4.0, 4.0, 4.0, 2.0, 2.0]),
    row("divide", Divide, [2.5, 3.0, ROUNDED, 1.0, 1.0]),
    row("erf", Erf, [16.0, 16.0, 16.0, 4.0, 4.0]),
    row("erfc", Erfc, [16.0, 16.0, 16.0, 4.0, 4.0]),
    row("exp", Exp, [3.0, 4.0, 3.0, 2.0, 3.0]),
    row("exp10", Exp10, [3.0, 4.0, 3.0, 2.0, 3.0]),
    row("exp2", Exp2, [3.0, 4.0, 3.0, 2.0, 3.0]),
    row("expm1", Expm1, [3.0, 4.0, 3.0, 2.0, 3.0]),
    row("hypot", Hypot, [4.0, 4.0, 4.0, 2.0, 3.0]),
    row("log", Log, [3.0, 4.0, 3.0, 2.0, 3.0]),
    row("log10", Log10, [3.0, 4.0, 3.0, 2.0, 3.0]),
    row("log1p", Log1p, [2.0, 4.0, 2.0, 2.0, 3.0]),
    row("log2", Log2, [3.0, 4.0, 3.0, 2.0, 3.0]),
    row("pow", Pow, [16.0, 16.0, 16.0, 4.0, 5.0]),
    row("pown", Pow, [16.0, 16.0, 16.0, 4.0, 5.0]),
    row("powr", Pow, [16.0, 16.0, 16.0, 4.0, 5.0]),
    row("reciprocal", Reciprocal, [2.5, 3.0, ROUNDED, 1.0, 1.0]),
    row("rootn", Rootn, [16.0, 16.0, 16.0, 4.0, 5.0]),
    row("rsqrt", Rsqrt, [2.0, 4.0, 2.0, 1.0, 1.0]),
    row("sin", Sin, [4.0, 4.0, 4.0, 2.0, 2.0]),
    row("sincos", Sin, [4.0, 4.0, 4.0, 2.0, 2.0]),
    row("sinh", Sinh, [4.0, 4.0, 4.0, 2.0, 3.0]),
    row("sinpi", Sinpi, [4.0, 4.0, 4.0, 2.0, 2.0]),
    row("sqrt", Sqrt, [3.0, 4.0, ROUNDED, 1.5, 1.5]),
    row("tan", Tan, [5.0, 5.0, 5.0, 2.5, 3.0]),
    row("tanh", Tanh, [5.0, 5.0, 5.0, 2.0, 3.0]),
    row("tanpi", Tanpi, [6.0, 6.0, 6.0, 2.0, 3.0]),
    row("tgamma", Tgamma, [16.0, 16.0, 16.0, 4.0, 4.0]),
];

const COMMON_ROWS: &[Row] = &[row("degrees", Degrees, [2.0; 5]), row("radians", Radians, [2.0; 5])];

/// The functions that also come with the prefixes `half_` and `native_`.
pub(super) const PREFIXED: [(&str, Function); 14] = [
    ("cos", Cos),
    ("divide", Divide),
    ("exp", Exp),
    ("exp2", Exp2),
    ("exp10", Exp10),
    ("log", Log),
    ("log2", Log2),
    ("log10", Log10),
    ("powr", Pow),
    ("recip", Reciprocal),
    ("rsqrt", Rsqrt),
    ("sin", Sin),
    ("sqrt", Sqrt),
    ("tan", Tan),
];

const HALF_PREFIX_ULPS: f64 = 8192.0;

fn flavour(name: &str) -> Flavour {
    match name {
        "pown" => Flavour::Pown,
        "powr" => Flavour::Powr,
        _ => Flavour::Plain,
    }
}

impl Row {
    pub fn model(&self, ty: Type, profile: &Profile) -> Bounded {
        let embedded = usize::from(profile.is_embedded);
        let ulps = match ty {
            Type::Float => self.ulps[embedded],
            Type::Double => self.ulps[2],
            _ => self.ulps[3 + embedded],
        };
        let wants_rounded = ty == Type::Half
            && self.function == Reciprocal
            && !profile.half.truncates
            && !profile.is_embedded;
        Bounded {
            second: (self.name == "sincos").then_some(Cos),
            flavour: flavour(self.name),
            flushes: profile.of(ty).flushes,
            truncates: profile.of(ty).truncates && matches!(self.function, Divide | Reciprocal),
            customary_ulps: wants_rounded.then_some(0.5),
            ..Bounded::new(ty, self.function, ulps)
        }
    }

    fn code(&self, ty: Type, operands: usize) -> String {
        match self.name {
            "divide" => "r = x / y;".into(),
            "reciprocal" => format!("r = ({})1 / x;", ty.name()),
            "sincos" => "r = sincos(x, &s);".into(),
            name => call(name, operands),
        }
    }

    pub fn operation(
        &self,
        ty: Type,
        model: impl Fn(&Profile) -> Box<dyn Model> + Send + Sync + 'static,
    ) -> Operation {
        let shape = self.model(ty, &Profile::default());
        let (operands, results) =
            (shape.operands(), vec![ty; 1 + usize::from(shape.second.is_some())]);
        let code = self.code(ty, operands.len());
        let operation = aims::aimed(
            Operation::new(&operands, &results, &code, model),
            &operands,
            Some(self.function),
        );
        if shape.second.is_some() { through_global(operation, &code, ty) } else { operation }
    }

    fn plain(&'static self, ty: Type) -> Operation {
        self.operation(ty, move |profile| Box::new(self.model(ty, profile)))
    }
}

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = PREFIXED.map(with_half_prefix).into();
    for (row, ty) in ROWS.iter().flat_map(|row| Type::FLOATS.map(|ty| (row, ty))) {
        if ty != Type::Double || row.ulps[2] != ROUNDED {
            cases.push(claiming(
                case(row.plain(ty).full(FULL), row.name, ty, FAMILY).declared_at(row.source),
                row.name,
            ));
        }
        if row.name == "sincos" {
            let operation = in_other_spaces(row.plain(ty), &row.code(ty, 1), ty);
            cases.push(case(operation, "sincos_spaces", ty, FAMILY));
        }
    }
    cases
}

pub fn common_cases() -> Vec<Case> {
    let case = |row: &'static Row, ty: Type| {
        row.plain(ty)
            .full(if ty == Type::Float { FULL } else { 1 << 24 })
            .built(Source::apart)
            .special_values_under(SPECIAL_VALUES)
            .case(format!("common.{}.{}", row.name, ty.label()), ACCURACY)
            .declared_at(row.source)
            .family("common.bounded")
            .khronos(format!("test_commonfns:{}", row.name))
    };
    COMMON_ROWS.iter().flat_map(|row| Type::FLOATS.map(|ty| case(row, ty))).collect()
}

/// They may always flush, and the trigonometric ones end at 2^16.
fn with_half_prefix((name, function): (&'static str, Function)) -> Case {
    let customary_limit = match function {
        Sin | Cos => Some(1.0 + HALF_PREFIX_ULPS * f64::from(f32::EPSILON) / 2.0),
        // Anything but NaN.
        Tan => Some(2.0 * f64::from(f32::MAX)),
        _ => None,
    };
    let reach = if customary_limit.is_some() { 65536.0 } else { f64::INFINITY };
    let model = Bounded {
        flavour: flavour(name),
        bound: Bound { domain: [0.0, reach], ..Bound::ulps(HALF_PREFIX_ULPS) },
        flushes: true,
        customary_limit,
        ..Bounded::new(Type::Float, function, HALF_PREFIX_ULPS)
    };
    let (name, operands) = (format!("half_{name}"), model.operands());
    let operation =
        Operation::new(&operands, &[Type::Float], call(&name, operands.len()), move |_| {
            Box::new(model)
        });
    let operation = aims::aimed(operation, &operands, Some(function)).full(FULL);
    claiming(case(operation, &name, Type::Float, FAMILY), &name)
}
