//! The group `relational`: tests on floating-point values, selections and rearrangements of lanes.

mod floats;
mod select;
mod shuffles;
mod votes;

use harness::oracle::Type;
use harness::oracle::model::{Model, Profile};
use harness::{Case, Requirement, Source};

use crate::sweep::{Form, Operation, WIDTHS};

pub use select::conditions;

pub fn cases() -> Vec<Case> {
    [floats::cases(), select::cases(), votes::cases(), shuffles::cases()]
        .into_iter()
        .flatten()
        .collect()
}

/// Every width but 1.
pub fn vector_forms(code: &str) -> Vec<Form> {
    WIDTHS[1..].iter().map(|width| Form::new(*width, code)).collect()
}

/// An expression that is true as 1 in a scalar, and as -1 in a vector, which is what `model` gives.
pub fn truth(
    operands: &[Type],
    expression: &str,
    model: impl Fn(&Profile) -> Box<dyn Model> + Send + Sync + 'static,
) -> Operation {
    // The `int` may be wider than the result, so all that is neither 0 nor 1 becomes a wrong 1.
    let scalar =
        Form::new(1, format!("int truth = {expression}; r = truth == 1 ? -1 : truth != 0;"));
    let code = format!("r = {expression}; if (vec_step(r) == 1) r = -r;");
    Operation::new(operands, &[operands[0].signed()], code, model)
        .forms([scalar].into_iter().chain(vector_forms(&format!("r = {expression};"))))
}

/// Gives a case a program that computes with `ty`.
fn with_program(case: Case, ty: Type, source: Source) -> Case {
    let needs = Requirement::of_type_named(ty.name()).filter(|_| case.programs.is_empty());
    case.requires(needs).program(if ty == Type::Half {
        source.extension("cl_khr_fp16")
    } else {
        source
    })
}
