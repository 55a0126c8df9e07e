//! The functions and operators that are exact or correctly rounded.

use harness::oracle::Type::{self, Double, Float};
use harness::oracle::math::{Rounded, operations as rules};
use harness::oracle::rule::{Pattern, Profile, exact};
use harness::{Case, Requirement};

use super::{FULL, SPECIFICATION, aims, case, claiming, in_other_spaces, through_global};
use crate::sweep::Operation;

const FAMILY: &str = "math.rounded";

pub(super) struct Row {
    pub name: &'static str,
    pub code: &'static str,
    pub rule: fn() -> Rounded,
    types: &'static [Type],
}

const fn row(name: &'static str, code: &'static str, rule: fn() -> Rounded) -> Row {
    Row { name, code, rule, types: &Type::FLOATS }
}

const ILOGB: &str = "r = ilogb(x); s = convert_int@(x != x) ? (int@)FP_ILOGBNAN : (int@)FP_ILOGB0;";

pub(super) const ROWS: &[Row] = &[
    row("add", "r = x + y;", rules::add),
    row("assignment", "r = x;", rules::assignment),
    row("ceil", "r = ceil(x);", rules::ceil),
    row("copysign", "r = copysign(x, y);", rules::copysign),
    Row { types: &[Double], ..row("divide", "r = x / y;", rules::divide) },
    row("fabs", "r = fabs(x);", rules::fabs),
    row("fdim", "r = fdim(x, y);", rules::fdim),
    row("floor", "r = floor(x);", rules::floor),
    row("fma", "r = fma(x, y, z);", rules::fma),
    row("fmax", "r = fmax(x, y);", rules::fmax),
    row("fmin", "r = fmin(x, y);", rules::fmin),
    row("fmod", "r = fmod(x, y);", rules::fmod),
    row("fract", "r = fract(x, &s);", rules::fract),
    row("frexp", "r = frexp(x, &s);", rules::frexp),
    row("ilogb", ILOGB, rules::ilogb),
    row("ldexp", "r = ldexp(x, y);", rules::ldexp),
    row("lgamma", "r = lgamma(x);", rules::lgamma),
    row("lgamma_r", "r = lgamma_r(x, &s);", rules::lgamma_r),
    row("logb", "r = logb(x);", rules::logb),
    Row { types: &[Float], ..row("mad", "r = mad(x, y, z);", rules::mad) },
    row("maxmag", "r = maxmag(x, y);", rules::maxmag),
    row("minmag", "r = minmag(x, y);", rules::minmag),
    row("modf", "r = modf(x, &s);", rules::modf),
    row("multiply", "r = x * y;", rules::multiply),
    row("negation", "r = -x;", rules::negation),
    row("nextafter", "r = nextafter(x, y);", rules::nextafter),
    Row { types: &[Double], ..row("reciprocal", "r = 1.0 / x;", rules::reciprocal) },
    row("remainder", "r = remainder(x, y);", rules::remainder),
    row("remquo", "r = remquo(x, y, &s); s %= 128;", rules::remquo),
    row("rint", "r = rint(x);", rules::rint),
    row("round", "r = round(x);", rules::round),
    Row { types: &[Double], ..row("sqrt", "r = sqrt(x);", rules::sqrt) },
    row("subtract", "r = x - y;", rules::subtract),
    row("trunc", "r = trunc(x);", rules::trunc),
];

/// With the build option that makes them so.
const CORRECTLY_ROUNDED: &[Row] = &[
    row("divide_cr", "r = x / y;", rules::divide),
    row("reciprocal_cr", "r = 1.0f / x;", rules::reciprocal),
    row("sqrt_cr", "r = sqrt(x);", rules::sqrt),
];

impl Row {
    fn operation(&'static self, ty: Type) -> Operation {
        let rule = move |profile: &Profile| {
            let rule = (self.rule)().of(ty, profile.of(ty));
            // The API's chapter on the embedded profile, and the table of OpenCL C 7.4 for it.
            match (profile.is_embedded && ty == Float, self.name) {
                (true, "add" | "subtract" | "multiply") => Box::new(rule.ignoring_zero_sign()),
                (true, "mad") => exact(|_| Pattern::UNDEFINED),
                _ => Box::new(rule),
            }
        };
        let Rounded { operands, results, .. } = (self.rule)().of(ty, Default::default());
        let operation =
            aims::aimed(Operation::new(&operands, &results, self.code, rule), &operands, None);
        if ["lgamma", "lgamma_r", "mad"].contains(&self.name) {
            operation.without_bound()
        } else {
            operation
        }
    }

    fn cases(&'static self, ty: Type) -> Vec<Case> {
        let name = self.name;
        let (mut main, mut cases) = (self.operation(ty).full(FULL), Vec::new());
        if self.code.contains("&s") {
            let second = (self.rule)().of(ty, Default::default()).results[1];
            main = main.forms(through_global(self.code, second));
            let others = in_other_spaces(self.operation(ty), self.code, second);
            cases.push(case(others, &format!("{name}_spaces"), ty, FAMILY));
        }
        let with_scalar = || {
            case(
                self.operation(ty).scalar_operand(1).full(1 << 24),
                &format!("{name}_scalar"),
                ty,
                FAMILY,
            )
        };
        let main = claiming(case(main, name, ty, FAMILY), name);
        match name {
            "fmax" | "fmin" => cases.extend([
                main.khronos(format!("test_commonfns:{name}")),
                with_scalar().khronos(format!("test_commonfns:{name}f")),
            ]),
            "ldexp" => cases.extend([main, with_scalar()]),
            _ => cases.push(main),
        }
        cases
    }

    fn correctly_rounded(&'static self) -> Case {
        let case = (self.operation(Float).full(FULL))
            .built(|source| source.apart().option("-cl-fp32-correctly-rounded-divide-sqrt"))
            .case(format!("math.{}.f32", self.name), SPECIFICATION)
            .requires([Requirement::RoundedDivideAndSqrt])
            .family(FAMILY);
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
