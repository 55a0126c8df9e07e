//! Faults in sharing with OpenGL, OpenGL ES and EGL. They stand in front of the GL bridge, and use
//! only the OpenCL API to reach it.

mod contents;
mod data;
mod errors;
mod hooks;
mod objects;
mod oddities;
mod order;

pub use hooks::hand_out_functions;

pub const FAULTS: [&[crate::Fault]; 5] =
    [data::FAULTS, errors::FAULTS, objects::FAULTS, oddities::FAULTS, order::FAULTS];
