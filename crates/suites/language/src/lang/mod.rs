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
mod large_copies;
mod linking;
mod parameters;

mod types;
mod variables;

use harness::cl::sys::*;
use harness::cl::{Version, named};
use harness::oracle::Type;
use harness::{Case, Feature, Requirement, Source};

use crate::limits;

/// A device has this feature and the next if either its query or its list of features says so.
const GENERIC: Requirement = Requirement::Feature(&Feature {
    name: "__opencl_c_generic_address_space",
    is_there: |device, version| {
        let query = named!(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT);
        Ok(limits::GENERIC.is_met_by(device)?
            || version >= Version(3, 0) && device.is_nonzero::<cl_bool>(query)?)
    },
});

const PROGRAM_SCOPE: Requirement = Requirement::Feature(&Feature {
    name: "__opencl_c_program_scope_global_variables",
    is_there: |device, version| {
        let query = named!(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE);
        Ok(limits::PROGRAM_SCOPE.is_met_by(device)?
            || version >= Version(3, 0) && device.is_nonzero::<usize>(query)?)
    },
});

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
        large_copies::cases(),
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
