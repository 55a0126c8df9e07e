//! The core of the language: types, address spaces, control flow, barriers and asynchronous copies.

mod barriers;
mod clock;
mod copies;
mod everyday;
mod facts;
mod flow;
mod generic;
mod groups;
mod idioms;
mod items;
mod linking;
mod parameters;

mod types;
mod variables;

use harness::oracle::Type;
use harness::{Case, Requirement, Source};

pub fn cases() -> Vec<Case> {
    [
        types::cases(),
        parameters::cases(),
        flow::cases(),
        idioms::cases(),
        generic::cases(),
        variables::cases(),
        barriers::cases(),
        everyday::cases(),
        copies::cases(),
        clock::cases(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// Defines the macro `name` as `ty`, and enables what that needs.
fn with_type(source: Source, name: &'static str, ty: Type) -> Source {
    let source = if ty == Type::Half { source.extension("cl_khr_fp16") } else { source };
    source.define(name, ty.name())
}

fn needs(ty: Type) -> Option<Requirement> {
    Requirement::of_type_named(ty.name())
}

/// Random bits that any move keeps: a floating-point value is made normal.
fn movable(ty: Type, bits: u64) -> u64 {
    let top_of_exponent = ty.sign_bit() >> 1;
    if ty.is_float() { bits & !top_of_exponent | top_of_exponent >> 1 } else { bits }
}
