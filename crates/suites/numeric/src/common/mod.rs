//! The common functions, but for `degrees` and `radians`, which are with the math functions.

mod aims;

use harness::Case;
use harness::oracle::rule::{Operands, Profile, Rule};
use harness::oracle::{Type, common};

pub use aims::uniform;

use crate::sweep::Operation;

struct Function {
    name: &'static str,
    operands: &'static [&'static str],
    rule: fn(Type, &Profile) -> Box<dyn Rule>,
    aims: &'static [fn(Type, Operands) -> Operands],
    /// The operands that one overload takes as scalars, and the Khronos test of that overload.
    scalars: Option<(&'static [usize], &'static str)>,
    family: &'static str,
}

const EXACT: &str = "common.exact";
const BLEND: &str = "common.blend";

const FUNCTIONS: [Function; 7] = [
    Function {
        name: "clamp",
        operands: &["x", "y", "z"],
        rule: common::clamp,
        aims: &[
            |ty, bits| aims::ordered(ty, bits, 1),
            |ty, bits| aims::ordered(ty, aims::ordinary(ty, bits), 1),
            |ty, bits| aims::ordered(ty, aims::neighbours(ty, bits), 1),
        ],
        scalars: Some((&[1, 2], "clamp_scalar_bounds")),
        family: EXACT,
    },
    comparison("max", common::max, &[1], "maxf"),
    comparison("min", common::min, &[1], "minf"),
    comparison("step", common::step, &[0], "stepf"),
    Function {
        name: "sign",
        operands: &["x"],
        rule: common::sign,
        aims: &[],
        scalars: None,
        family: EXACT,
    },
    Function {
        name: "mix",
        operands: &["x", "y", "z"],
        rule: common::mix,
        aims: &[
            |ty, bits| bits.map(|bits| aims::fraction(ty, bits)),
            |ty, bits| aims::with_factor(ty, aims::ordinary(ty, bits)),
            aims::with_factor,
        ],
        scalars: Some((&[2], "mixf")),
        family: BLEND,
    },
    Function {
        name: "smoothstep",
        operands: &["x", "y", "z"],
        rule: common::smoothstep,
        aims: &[
            |ty, bits| aims::ordered(ty, aims::ordinary(ty, bits), 0),
            |ty, bits| aims::ordered(ty, aims::neighbours(ty, bits), 0),
            aims::between_edges,
        ],
        scalars: Some((&[0, 1], "smoothstepf")),
        family: BLEND,
    },
];

const fn comparison(
    name: &'static str,
    rule: fn(Type, &Profile) -> Box<dyn Rule>,
    scalars: &'static [usize],
    scalar_test: &'static str,
) -> Function {
    let (operands, scalars) = (&["x", "y"], Some((scalars, scalar_test)));
    Function {
        name,
        operands,
        rule,
        aims: &[aims::ordinary, aims::neighbours],
        scalars,
        family: EXACT,
    }
}

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for function in &FUNCTIONS {
        for (scalars, test) in [(&[][..], function.name)].into_iter().chain(function.scalars) {
            let claiming =
                |ty| case(function, ty, scalars).khronos(format!("test_commonfns:{test}"));
            cases.extend(Type::FLOATS.map(claiming));
        }
    }
    cases
}

fn case(function: &Function, ty: Type, scalars: &[usize]) -> Case {
    let &Function { name, operands, rule, aims, family, .. } = function;
    let (types, code) = (vec![ty; operands.len()], format!("r = {name}({});", operands.join(", ")));
    let operation = Operation::new(&types, &[ty], code, move |profile| rule(ty, profile));
    let operation =
        aims.iter().fold(operation, |so_far, aim| so_far.aim(move |bits| aim(ty, bits)));
    let operation = scalars.iter().copied().fold(operation, Operation::scalar_operand);
    let operation = if operands.len() == 1 { operation.swept() } else { operation };
    let operation = if family == "common.blend" { operation.without_bound() } else { operation };
    let overload = if scalars.is_empty() { "" } else { "_scalar" };
    operation
        .full(1 << 24)
        .case(format!("common.{name}{overload}.{}", ty.label()), "OpenCL C 6.15.4")
        .family(family)
}
