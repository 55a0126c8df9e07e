//! The geometric functions. They are not lane-wise, so they have a body of their own.

mod kernels;
mod run;
mod vectors;

use harness::oracle::geometric::{Function, Overload};
use harness::oracle::{Scalar, Type, f16};
use harness::rules::prelude::*;
use harness::{Case, Effort, Requirement, Source};

use crate::sweep::KHRONOS_DEMANDS;
use crate::table::{Row, row};

const GEOMETRIC: Rule = Rule {
    id: "geometric.value",
    text: "A geometric function keeps its error bound at every width.",
    section: opencl_c("geometric-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const SPECIAL_VECTORS: Rule = Rule {
    id: "geometric.special_vectors",
    text: "A vector of zeros, or one with an infinity or a NaN, gives the result that the function's formula or the list of edge cases prescribes.",
    section: opencl_c("additional-requirements-beyond-c99-tc2"),
    harm: Harm::Detail,
    ..GEOMETRIC
};

const FUNCTIONS: [Row<Function>; 8] = [
    row("dot", Function::Dot, 2),
    row("cross", Function::Cross, 2),
    row("length", Function::Length, 1),
    row("distance", Function::Distance, 2),
    row("normalize", Function::Normalize, 1),
    row("fast_length", Function::FastLength, 1),
    row("fast_distance", Function::FastDistance, 2),
    row("fast_normalize", Function::FastNormalize, 1),
];

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for row in FUNCTIONS {
        let has_all_types = !row.function.is_fast();
        cases.extend(has_all_types.then(|| case::<f16>(row, Type::Half)));
        cases.push(case::<f32>(row, Type::Float));
        cases.extend(has_all_types.then(|| case::<f64>(row, Type::Double)));
    }
    cases
}

fn case<T: Scalar>(row: Row<Function>, ty: Type) -> Case {
    let Row { name, function, source, .. } = row;
    let least_width = if function == Function::Cross { 3 } else { 1 };
    let overloads = move || (least_width..=4).map(move |width| Overload { function, ty, width });
    let program = move || overloads().map(|overload| kernels::kernels(name, overload)).collect();
    let effort = |random: u64| Effort {
        seconds: 0.1 + random as f64 * 2e-6,
        threaded: random > 1 << 16,
        inputs: vectors::SPECIAL + random,
        ..Effort::SMALL
    };
    let body = move |t: &harness::Test<'_>| run::run::<T>(t, name, overloads());
    Case::new(format!("geometric.{name}.{}", ty.label()), GEOMETRIC, body)
        .also([SPECIAL_VECTORS, KHRONOS_DEMANDS])
        .about(format!("Computes {name} of {} at each width, for special values, constants and random vectors.", ty.name()))
        .call(name)
        .declared_at(source)
        .family("geometric")
        .requires(Requirement::of_type::<T>())
        .program(Source::generated(program).define_type::<T>("T"))
        .efforts(effort(1 << 16), effort(1 << 22))
        .smoke_effort(effort(256))
        .khronos(format!("test_geometrics:geom_{name}"))
}
