//! The `convert_` functions, casts and implicit conversions.

mod hard;

use harness::Case;
use harness::oracle::convert::Conversion;
use harness::oracle::rule::Profile;
use harness::oracle::{Rounding, Type};

pub use hard::with_hard_inputs;

use crate::sweep::{Form, Operation, WIDTHS};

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
    let rule = move |profile: &Profile| {
        Conversion::new(source, destination, rounding, saturates, profile).rule()
    };
    let family = match (source.is_float(), destination.is_float()) {
        (_, true) => "convert.to_float",
        (true, false) => "convert.float_to_integer",
        (false, false) => "convert.among_integers",
    };
    with_hard_inputs(Operation::new(&[source], &[destination], code, rule), source, destination)
        .forms(forms)
        .always_with_infinities()
        .full(if source.bits() == 64 { 1 << 25 } else { 1 << 32 })
        .case(
            format!("convert.{}{modifiers}.{}", destination.label(), source.label()),
            "OpenCL C 6.4.3",
        )
        .family(family)
        .khronos("test_conversions:conversions")
}
