//! The geometric functions. They are not lane-wise, so they have a body of their own.

mod kernels;
mod run;
mod vectors;

use harness::oracle::geometric::{Function, Overload};
use harness::oracle::{Scalar, Type, f16};
use harness::{Case, Effort, Requirement, Source};

const FUNCTIONS: [(&str, Function); 8] = [
    ("dot", Function::Dot),
    ("cross", Function::Cross),
    ("length", Function::Length),
    ("distance", Function::Distance),
    ("normalize", Function::Normalize),
    ("fast_length", Function::FastLength),
    ("fast_distance", Function::FastDistance),
    ("fast_normalize", Function::FastNormalize),
];

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for (name, function) in FUNCTIONS {
        let has_all_types = !function.is_fast();
        cases.extend(has_all_types.then(|| case::<f16>(name, function, Type::Half)));
        cases.push(case::<f32>(name, function, Type::Float));
        cases.extend(has_all_types.then(|| case::<f64>(name, function, Type::Double)));
    }
    cases
}

fn case<T: Scalar>(name: &'static str, function: Function, ty: Type) -> Case {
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
    Case::new(format!("geometric.{name}.{}", ty.label()), "OpenCL C 6.15.5", body)
        .family("geometric")
        .requires(Requirement::of_type::<T>())
        .program(Source::generated(program).define_type::<T>("T"))
        .efforts(effort(1 << 16), effort(1 << 22))
        .khronos(format!("test_geometrics:geom_{name}"))
}
