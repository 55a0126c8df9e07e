//! Scalars that are cast to vectors, and bits that are taken as another type.

use harness::Case;
use harness::oracle::convert::{greatest, least};
use harness::oracle::model::Profile;
use harness::oracle::{Rounding, Type};
use harness::rules::prelude::*;

use super::script::{Expression, Lane, Script};
use super::scripted::{Expected, Family};
use super::values::Values;
use super::{WIDTHS, WIDTHS_AND_SCALAR, bytes_of, requirement, type_name};

const SCALAR_TO_VECTOR: Rule = Rule {
    id: "vector.splat",
    text: "A scalar that is cast to a vector is converted to the element type and copied into \
           every component.",
    section: opencl_c("explicit-casts"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const SIGNED_CAST_WRAPS: Rule = Rule {
    id: "vector.signed_cast_wraps",
    text: "An integer that is cast to a signed type too narrow for it keeps its low bits, though \
           the result is left to the implementation.",
    section: opencl_c("explicit-casts"),
    binds: Binds::Never,
    harm: Harm::WrongResult,
    khronos: Khronos::Only,
};

const TRUE_SETS_ALL_BITS: Rule = Rule {
    id: "vector.splat_bool",
    text: "A bool that is cast to an integer vector gives all bits set in every component for \
           true, and none for false.",
    section: opencl_c("explicit-casts"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const BITS_ARE_KEPT: Rule = Rule {
    id: "vector.as_type",
    text: "as_type changes no bit, not even of a NaN, between types with the same number of \
           components or from four components to three.",
    section: opencl_c("reinterpreting-types-using-as_type-and-as_typen"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const OTHER_WIDTH_KEEPS_BYTES: Rule = Rule {
    id: "vector.as_type_other_width",
    text: "as_type to another number of components keeps the bytes as they lie in memory, though \
           the result is left to the implementation.",
    section: opencl_c("reinterpreting-types-using-as_type-and-as_typen"),
    binds: Binds::Never,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const SPLAT: Family = Family {
    usual: Some(SIGNED_CAST_WRAPS),
    ..Family::new(
        "splat",
        SCALAR_TO_VECTOR,
        "Casts scalars to vectors of every width, for pairs of types with TYPE.",
        &["test_basic:explicit_s2v"],
    )
};
const TRUTHS: Family =
    Family::new("splat", TRUE_SETS_ALL_BITS, "Casts bool values to integer vectors.", &[]);
const AS_TYPE: Family = Family {
    usual: Some(OTHER_WIDTH_KEEPS_BYTES),
    ..Family::new(
        "as_type",
        BITS_ARE_KEPT,
        "Calls as_type between all types of one size, for pairs with TYPE.",
        &["test_basic:astype"],
    )
};

pub fn cases() -> Vec<Case> {
    let mut cases = cases_of(&SPLAT, splat);
    cases.push(TRUTHS.case("bool", &[], |_| truths()));
    cases.extend(cases_of(&AS_TYPE, reinterpret));
    cases
}

/// The types that name a case.
fn subjects() -> Vec<Vec<Type>> {
    let both = [[Type::Long, Type::Half], [Type::Long, Type::Double], [Type::Half, Type::Double]];
    Type::all().map(|ty| vec![ty]).chain(both.map(Vec::from)).collect()
}

/// The case that has a pair of types, so that a device that lacks one loses only its pairs.
fn subject_of(from: Type, to: Type) -> Vec<Type> {
    match (requirement(from), requirement(to)) {
        (None, Some(_)) => vec![to],
        (Some(one), Some(other)) if one != other => {
            let is_needed = |ty: &Type| [Some(one), Some(other)].contains(&requirement(*ty));
            [Type::Long, Type::Half, Type::Double].into_iter().filter(is_needed).collect()
        }
        _ => vec![from],
    }
}

fn cases_of(family: &Family, write: fn(&mut Script, Type, Type)) -> Vec<Case> {
    let case = |subject: Vec<Type>| {
        let names: Vec<&str> = subject.iter().map(|ty| ty.name()).collect();
        family.case(&names.join("_and_"), &subject.clone(), move |_| {
            let mut script = Script::default();
            let pairs = Type::all().flat_map(|from| Type::all().map(move |to| (from, to)));
            for (from, to) in pairs.filter(|(from, to)| subject_of(*from, *to) == subject) {
                write(&mut script, from, to);
            }
            script
        })
    };
    subjects().into_iter().map(case).collect()
}

fn splat(script: &mut Script, from: Type, to: Type) {
    let at = script.array(from, 1, Values::Any);
    for width in WIDTHS {
        let text = format!("({})IN({}, {at})", type_name(to, width), from.name());
        script.store(to, Expression { text, lanes: vec![Lane::Cast(from, at); width] });
    }
}

fn truths() -> Script {
    let mut script = Script::default();
    let at = script.array(Type::Uchar, 1, Values::Any);
    script.line(format!("bool is_odd = IN(uchar, {at}) & 1;"));
    for ty in Type::INTEGERS.into_iter().filter(|ty| requirement(*ty).is_none()) {
        for width in WIDTHS {
            let operands = [("is_odd", Lane::Truth(at)), ("true", Lane::Constant(ty.mask()))];
            for (operand, lane) in operands {
                let text = format!("({}){operand}", type_name(ty, width));
                script.store(ty, Expression { text, lanes: vec![lane; width] });
            }
        }
    }
    script
}

fn reinterpret(script: &mut Script, from: Type, to: Type) {
    for from_width in WIDTHS_AND_SCALAR {
        for to_width in WIDTHS_AND_SCALAR {
            let has_three = from_width == 3 || to_width == 3;
            if bytes_of(from, from_width) != bytes_of(to, to_width)
                || (has_three && from.bytes() != to.bytes())
            {
                continue;
            }
            let at = script.array(from, from_width.next_power_of_two(), Values::Any);
            let lane = |lane: usize| match lane * to.bytes() < from_width * from.bytes() {
                true => Lane::Copy(at + lane * to.bytes()),
                false => Lane::Undefined,
            };
            let (result, operand) = (type_name(to, to_width), type_name(from, from_width));
            let text = format!("as_{result}(IN({operand}, {at}))");
            let output =
                script.store(to, Expression { text, lanes: (0..to_width).map(lane).collect() });
            // A NaN must keep its bits too.
            output.ty = to.unsigned();
            output.is_required = from_width == to_width || (from_width, to_width) == (4, 3);
        }
    }
}

fn integer(ty: Type, bits: u64) -> i128 {
    let is_negative = ty.is_signed_integer() && bits & ty.sign_bit() != 0;
    i128::from(bits) - (i128::from(is_negative) << ty.bits())
}

/// What a cast of `bits` gives, unless the specification leaves it open on this device.
pub fn cast(from: Type, to: Type, bits: u64, profile: &Profile) -> Option<Expected> {
    let is_held = |ty: Type, bits: u64, is_tiny: bool| {
        !(profile.of(ty).flushes && is_tiny)
            && (ty.is_finite(bits) || !profile.of(ty).lacks_infinity_and_nan)
    };
    if from.is_float() && !is_held(from, bits, from.is_subnormal(bits)) {
        return None;
    }
    let value = if from.is_float() { from.value(bits) } else { integer(from, bits) as f64 };
    if to.is_float() {
        // An integer that a double cannot hold would be rounded twice here.
        let is_exact = from.is_float() || value as i128 == integer(from, bits);
        let rounding =
            if profile.of(to).truncates { Rounding::TowardZero } else { Rounding::NearestEven };
        let bits = if value.is_nan() { to.quiet_nan() } else { to.round(value, rounding) };
        let is_known = is_held(to, bits, to.is_tiny(value)) && (is_exact || to == Type::Double);
        return is_known.then_some(Expected { bits, is_required: true });
    }
    let whole = if from.is_float() { value as i128 } else { integer(from, bits) };
    let fits = (least(to)..=greatest(to)).contains(&whole) && !value.is_nan();
    // C leaves it to the implementation whether a signed integer wraps.
    let is_required = fits || !to.is_signed_integer();
    (fits || !from.is_float()).then_some(Expected { bits: whole as u64 & to.mask(), is_required })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pair_is_in_a_case_that_needs_just_its_types() {
        for (from, to) in Type::all().flat_map(|from| Type::all().map(move |to| (from, to))) {
            let subject = subject_of(from, to);
            assert!(subjects().contains(&subject));
            let covers = |these: &[Type], those: &[Type]| {
                let is_met = |need| these.iter().any(|ty| requirement(*ty) == Some(need));
                those.iter().copied().filter_map(requirement).all(is_met)
            };
            assert!(covers(&subject, &[from, to]) && covers(&[from, to], &subject));
        }
    }
}
