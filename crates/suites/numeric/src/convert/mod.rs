//! The `convert_` functions, casts and implicit conversions.

mod hard;

use harness::Case;
use harness::oracle::convert::Conversion;
use harness::oracle::model::Profile;
use harness::oracle::{Rounding, Type};
use harness::rules::prelude::*;

pub use hard::with_hard_inputs;

use crate::sweep::{Form, Operation, WIDTHS};

const CONVERSION: Rule = Rule {
    id: "convert.value",
    text: "A conversion rounds as its suffix or its default says, and a saturated one clamps to the range of its type.",
    section: opencl_c("explicit-conversions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

/// Earlier versions only advise it.
const SATURATED_NAN: Rule = Rule {
    id: "convert.saturated_nan",
    text: "A saturated conversion turns a NaN into zero.",
    section: opencl_c("out-of-range-behavior"),
    binds: Binds::Since(3, 1),
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

/// Each rounding, with what it adds to a function's name.
pub const MODES: [(&str, Option<Rounding>); 5] = [
    ("", None),
    ("_rte", Some(Rounding::NearestEven)),
    ("_rtz", Some(Rounding::TowardZero)),
    ("_rtp", Some(Rounding::Up)),
    ("_rtn", Some(Rounding::Down)),
];

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for source in Type::all() {
        for destination in Type::all() {
            cases.extend(MODES.map(|mode| case(source, destination, false, mode)));
            if !destination.is_float() {
                cases.extend(MODES.map(|mode| case(source, destination, true, mode)));
            }
        }
    }
    cases
}

fn case(
    source: Type,
    destination: Type,
    saturates: bool,
    (mode, rounding): (&str, Option<Rounding>),
) -> Case {
    let modifiers = format!("{}{mode}", if saturates { "_sat" } else { "" });
    let code = format!("r = convert_{}@{modifiers}(x);", destination.name());
    let mut forms: Vec<Form> = WIDTHS.map(|width| Form::new(width, &code)).into();
    if modifiers.is_empty() {
        forms.push(Form::new(1, "r = x;").labelled("implicit"));
        forms.push(Form::new(1, format!("r = ({})x;", destination.name())).labelled("cast"));
    }
    let model = move |profile: &Profile| {
        Conversion::new(source, destination, rounding, saturates, profile).model()
    };
    let family = match (source.is_float(), destination.is_float()) {
        (_, true) => "convert.to_float",
        (true, false) => "convert.float_to_integer",
        (false, false) => "convert.among_integers",
    };
    let mut operation = Operation::new(&[source], &[destination], code, model);
    if saturates && source.is_float() {
        operation = operation.except(SATURATED_NAN, move |[x, _, _]| source.value(x).is_nan());
    }
    with_hard_inputs(operation, source, destination)
        .forms(forms)
        .always_with_infinities()
        .full(if source.bits() == 64 { 1 << 25 } else { 1 << 32 })
        .case(format!("convert.{}{modifiers}.{}", destination.label(), source.label()), CONVERSION)
        .family(family)
        .khronos("test_conversions:conversions")
}
