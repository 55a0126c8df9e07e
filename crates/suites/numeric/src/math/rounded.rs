//! The functions and operators that are exact or correctly rounded.

use std::panic::Location;

use harness::oracle::Type::{self, Double, Float};
use harness::oracle::math::{Rounded, operations as models};
use harness::oracle::model::{Pattern, Profile, exact};
use harness::rules::prelude::*;
use harness::{Case, Requirement};

use super::{FULL, Family, SPECIAL_VALUES, aims, case, claiming, in_other_spaces, through_global};
use crate::sweep::Operation;

const ROUNDED: Rule = Rule {
    id: "math.correctly_rounded",
    text: "A function or operator with no allowance in ulps gives the exact result, correctly rounded.",
    section: opencl_c("math-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const LGAMMA: Rule = Rule {
    id: "math.lgamma",
    text: "Though lgamma has no error bound, it keeps its edge cases, and lgamma_r stores the sign of gamma, which is 0 at zero and the negative integers.",
    section: opencl_c("additional-requirements-beyond-c99-tc2"),
    harm: Harm::Detail,
    ..ROUNDED
};

const FAMILY: Family = ("math.rounded", ROUNDED);

pub(super) struct Row {
    pub name: &'static str,
    pub code: &'static str,
    pub model: fn() -> Rounded,
    types: &'static [Type],
    pub source: &'static Location<'static>,
}

#[track_caller]
const fn row(name: &'static str, code: &'static str, model: fn() -> Rounded) -> Row {
    Row { name, code, model, types: &Type::FLOATS, source: Location::caller() }
}

const ILOGB: &str = "r = ilogb(x); s = convert_int@(x != x) ? (int@)FP_ILOGBNAN : (int@)FP_ILOGB0;";

pub(super) const ROWS: &[Row] = &[
    row("add", "r = x + y;", models::add),
    row("assignment", "r = x;", models::assignment),
    row("ceil", "r = ceil(x);", models::ceil),
    row("copysign", "r = copysign(x, y);", models::copysign),
    Row { types: &[Double], ..row("divide", "r = x / y;", models::divide) },
    row("fabs", "r = fabs(x);", models::fabs),
    row("fdim", "r = fdim(x, y);", models::fdim),
    row("floor", "r = floor(x);", models::floor),
    row("fma", "r = fma(x, y, z);", models::fma),
    row("fmax", "r = fmax(x, y);", models::fmax),
    row("fmin", "r = fmin(x, y);", models::fmin),
    row("fmod", "r = fmod(x, y);", models::fmod),
    row("fract", "r = fract(x, &s);", models::fract),
    row("frexp", "r = frexp(x, &s);", models::frexp),
    row("ilogb", ILOGB, models::ilogb),
    row("ldexp", "r = ldexp(x, y);", models::ldexp),
    row("lgamma", "r = lgamma(x);", models::lgamma),
    row("lgamma_r", "r = lgamma_r(x, &s);", models::lgamma_r),
    row("logb", "r = logb(x);", models::logb),
    Row { types: &[Float], ..row("mad", "r = mad(x, y, z);", models::mad) },
    row("maxmag", "r = maxmag(x, y);", models::maxmag),
    row("minmag", "r = minmag(x, y);", models::minmag),
    row("modf", "r = modf(x, &s);", models::modf),
    row("multiply", "r = x * y;", models::multiply),
    row("negation", "r = -x;", models::negation),
    row("nextafter", "r = nextafter(x, y);", models::nextafter),
    Row { types: &[Double], ..row("reciprocal", "r = 1.0 / x;", models::reciprocal) },
    row("remainder", "r = remainder(x, y);", models::remainder),
    row("remquo", "r = remquo(x, y, &s); s %= 128;", models::remquo),
    row("rint", "r = rint(x);", models::rint),
    row("round", "r = round(x);", models::round),
    Row { types: &[Double], ..row("sqrt", "r = sqrt(x);", models::sqrt) },
    row("subtract", "r = x - y;", models::subtract),
    row("trunc", "r = trunc(x);", models::trunc),
];

/// With the build option that makes them so.
const CORRECTLY_ROUNDED: &[Row] = &[
    row("divide_cr", "r = x / y;", models::divide),
    row("reciprocal_cr", "r = 1.0f / x;", models::reciprocal),
    row("sqrt_cr", "r = sqrt(x);", models::sqrt),
];

impl Row {
    fn operation(&'static self, ty: Type) -> Operation {
        let model = move |profile: &Profile| {
            let model = (self.model)().of(ty, profile.of(ty));
            // The API's chapter on the embedded profile, and the table of OpenCL C 7.4 for it.
            match (profile.is_embedded && ty == Float, self.name) {
                (true, "add" | "subtract" | "multiply") => Box::new(model.ignoring_zero_sign()),
                (true, "mad") => exact(|_| Pattern::UNDEFINED),
                _ => Box::new(model),
            }
        };
        let Rounded { operands, results, .. } = (self.model)().of(ty, Default::default());
        let operation =
            aims::aimed(Operation::new(&operands, &results, self.code, model), &operands, None);
        if ["lgamma", "lgamma_r", "mad"].contains(&self.name) {
            operation.without_bound()
        } else {
            operation
        }
    }

    fn cases(&'static self, ty: Type) -> Vec<Case> {
        let name = self.name;
        let family: Family = if name.starts_with("lgamma") { (FAMILY.0, LGAMMA) } else { FAMILY };
        let (mut main, mut cases) = (self.operation(ty).full(FULL), Vec::new());
        if self.code.contains("&s") {
            let second = (self.model)().of(ty, Default::default()).results[1];
            main = through_global(main, self.code, second);
            let others = in_other_spaces(self.operation(ty), self.code, second);
            cases.push(case(others, &format!("{name}_spaces"), ty, family));
        }
        let with_scalar = || {
            case(
                self.operation(ty).scalar_operand(1).full(1 << 24),
                &format!("{name}_scalar"),
                ty,
                FAMILY,
            )
        };
        let main = claiming(case(main, name, ty, family), name);
        match name {
            "fmax" | "fmin" => cases.extend([
                main.khronos(format!("test_commonfns:{name}"))
                    .khronos(format!("test_commonfns:{name}f")),
                with_scalar().khronos(format!("test_commonfns:{name}f")),
            ]),
            "ldexp" => cases.extend([main, with_scalar()]),
            _ => cases.push(main),
        }
        cases.into_iter().map(|case| case.declared_at(self.source)).collect()
    }

    fn correctly_rounded(&'static self) -> Case {
        let case = (self.operation(Float).full(FULL))
            .built(|source| source.apart().option("-cl-fp32-correctly-rounded-divide-sqrt"))
            .special_values_under(SPECIAL_VALUES)
            .case(format!("math.{}.f32", self.name), ROUNDED)
            .declared_at(self.source)
            .requires([Requirement::RoundedDivideAndSqrt])
            .family(FAMILY.0);
        if self.name == "reciprocal_cr" { case } else { claiming(case, self.name) }
    }
}

/// The kernel keeps the bits that every quiet NaN has.
fn nan(ty: Type) -> Case {
    let (bits, quiet) = (ty.unsigned(), ty.quiet_nan());
    let code = format!("r = as_{0}@(nan(x)) & ({0}){quiet:#x};", bits.name());
    let operation =
        Operation::new(&[bits], &[bits], code, move |_| exact(move |_| Pattern::bits(bits, quiet)));
    claiming(case(operation.using(ty).full(FULL), "nan", ty, FAMILY), "nan")
}

pub fn cases() -> Vec<Case> {
    let plain = ROWS.iter().flat_map(|row| row.types.iter().flat_map(|ty| row.cases(*ty)));
    plain
        .chain(CORRECTLY_ROUNDED.iter().map(Row::correctly_rounded))
        .chain(Type::FLOATS.map(nan))
        .collect()
}
