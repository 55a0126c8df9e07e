//! The functions whose accuracy is left to the implementation. They must build and write every lane.

use harness::Case;
use harness::oracle::Type::{self, Double, Float, Half};
use harness::oracle::model::{Pattern, exact};
use harness::oracle::reference::Function;
use harness::rules::prelude::*;

use super::bounded::PREFIXED;
use super::{FULL, Family, call, case, claiming};
use crate::sweep::Operation;

const WRITTEN: Rule = Rule {
    id: "math.unbounded",
    text: "A function whose accuracy is left to the implementation still builds, and gives a result in every lane.",
    section: opencl_c("table-builtin-half-native-math"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const FAMILY: Family = ("math.unbounded", WRITTEN);

fn operation(name: &str, ty: Type, operands: usize) -> Operation {
    Operation::new(&vec![ty; operands], &[ty], call(name, operands), |_| {
        exact(|_| Pattern::UNDEFINED)
    })
    .without_bound()
}

pub fn cases() -> Vec<Case> {
    let native = PREFIXED.map(|(name, function)| {
        let (name, operands) =
            (format!("native_{name}"), 1 + usize::from(Function::BINARY.contains(&function)));
        case(operation(&name, Float, operands), &name, Float, FAMILY)
    });
    let mad = [Half, Double]
        .map(|ty| claiming(case(operation("mad", ty, 3).full(FULL), "mad", ty, FAMILY), "mad"));
    native.into_iter().chain(mad).collect()
}
