//! Vector types: how they are made, taken apart, moved and laid out.

mod casts;
mod layout;
mod literals;
mod memory;
mod script;
mod scripted;
mod swizzles;
mod values;

use harness::oracle::Type;
use harness::{Case, Requirement, Source};

const WIDTHS: [usize; 5] = [2, 3, 4, 8, 16];
const WIDTHS_AND_SCALAR: [usize; 6] = [1, 2, 3, 4, 8, 16];

pub fn cases() -> Vec<Case> {
    [memory::cases(), literals::cases(), swizzles::cases(), casts::cases(), layout::cases()]
        .into_iter()
        .flatten()
        .collect()
}

/// Such as `float4`, or `float` for a width of one.
fn type_name(ty: Type, width: usize) -> String {
    if width == 1 { ty.name().into() } else { format!("{}{width}", ty.name()) }
}

/// A vector of three takes the room of four.
fn bytes_of(ty: Type, width: usize) -> usize {
    ty.bytes() * width.next_power_of_two()
}

fn requirement(ty: Type) -> Option<Requirement> {
    Requirement::of_type_named(ty.name())
}

/// Adds a program that computes with `types`.
fn with_program(case: Case, source: Source, types: &[Type]) -> Case {
    case.program(if types.contains(&Type::Half) { source.extension("cl_khr_fp16") } else { source })
}
