//! The common functions, but for `degrees` and `radians`, which are with the math functions.

mod aims;

use std::panic::Location;

use harness::Case;
use harness::oracle::model::{Model, Operands, Profile};
use harness::oracle::{Type, common};
use harness::rules::prelude::*;

pub use aims::uniform;

use crate::sweep::Operation;

const COMMON: Rule = Rule {
    id: "common.value",
    text: "clamp, max, min, step and sign are exact, and mix and smoothstep follow their formulas, wherever they are defined.",
    section: opencl_c("common-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

struct Function {
    name: &'static str,
    operands: &'static [&'static str],
    model: fn(Type, &Profile) -> Box<dyn Model>,
    aims: &'static [fn(Type, Operands) -> Operands],
    /// The operands that one overload takes as scalars, and the Khronos test of that overload.
    scalars: Option<(&'static [usize], &'static str)>,
    family: &'static str,
    source: &'static Location<'static>,
}

const EXACT: &str = "common.exact";
const BLEND: &str = "common.blend";

const FUNCTIONS: [Function; 7] = [
    Function {
        name: "clamp",
        operands: &["x", "y", "z"],
        model: common::clamp,
        aims: &[
            |ty, bits| aims::ordered(ty, bits, 1),
            |ty, bits| aims::ordered(ty, aims::ordinary(ty, bits), 1),
            |ty, bits| aims::ordered(ty, aims::neighbours(ty, bits), 1),
        ],
        scalars: Some((&[1, 2], "clamp_scalar_bounds")),
        family: EXACT,
        source: Location::caller(),
    },
    comparison("max", common::max, &[1], "maxf"),
    comparison("min", common::min, &[1], "minf"),
    comparison("step", common::step, &[0], "stepf"),
    Function {
        name: "sign",
        operands: &["x"],
        model: common::sign,
        aims: &[],
        scalars: None,
        family: EXACT,
        source: Location::caller(),
    },
    Function {
        name: "mix",
        operands: &["x", "y", "z"],
        model: common::mix,
        aims: &[
            |ty, bits| bits.map(|bits| aims::fraction(ty, bits)),
            |ty, bits| aims::with_factor(ty, aims::ordinary(ty, bits)),
            aims::with_factor,
        ],
        scalars: Some((&[2], "mixf")),
        family: BLEND,
        source: Location::caller(),
    },
    Function {
        name: "smoothstep",
        operands: &["x", "y", "z"],
        model: common::smoothstep,
        aims: &[
            |ty, bits| aims::ordered(ty, aims::ordinary(ty, bits), 0),
            |ty, bits| aims::ordered(ty, aims::neighbours(ty, bits), 0),
            aims::between_edges,
        ],
        scalars: Some((&[0, 1], "smoothstepf")),
        family: BLEND,
        source: Location::caller(),
    },
];

#[track_caller]
const fn comparison(
    name: &'static str,
    model: fn(Type, &Profile) -> Box<dyn Model>,
    scalars: &'static [usize],
    scalar_test: &'static str,
) -> Function {
    let (operands, scalars) = (&["x", "y"], Some((scalars, scalar_test)));
    Function {
        name,
        operands,
        model,
        aims: &[aims::ordinary, aims::neighbours],
        scalars,
        family: EXACT,
        source: Location::caller(),
    }
}

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for function in &FUNCTIONS {
        let claim = |case: Case, test: &str| case.khronos(format!("test_commonfns:{test}"));
        // At width 1 a test of scalars beside vectors has the plain overload, but for that of clamp.
        let also = function.scalars.map(|(_, test)| test).filter(|_| function.name != "clamp");
        let plain =
            |ty| also.into_iter().fold(claim(case(function, ty, &[]), function.name), claim);
        cases.extend(Type::FLOATS.map(plain));
        if let Some((scalars, test)) = function.scalars {
            cases.extend(Type::FLOATS.map(|ty| claim(case(function, ty, scalars), test)));
        }
    }
    cases
}

fn case(function: &Function, ty: Type, scalars: &[usize]) -> Case {
    let &Function { name, operands, model, aims, family, .. } = function;
    let (types, code) = (vec![ty; operands.len()], format!("r = {name}({});", operands.join(", ")));
    let operation = Operation::new(&types, &[ty], code, move |profile| model(ty, profile));
    let operation =
        aims.iter().fold(operation, |so_far, aim| so_far.aim(move |bits| aim(ty, bits)));
    let operation = scalars.iter().copied().fold(operation, Operation::scalar_operand);
    let operation = if operands.len() == 1 { operation.swept() } else { operation };
    let operation = if family == BLEND { operation.without_bound() } else { operation };
    let overload = if scalars.is_empty() { "" } else { "_scalar" };
    operation
        .full(1 << 24)
        .case(format!("common.{name}{overload}.{}", ty.label()), COMMON)
        .declared_at(function.source)
        .family(family)
}
