//! Faults in images and samplers.

mod commands;
mod contents;
mod hooks;
mod immutable;
mod kernels;
mod mipmaps;
mod objects;
mod requirements;

use crate::Fault;

pub const FAULTS: [&[Fault]; 7] = [
    commands::FAULTS,
    contents::FAULTS,
    kernels::FAULTS,
    mipmaps::FAULTS,
    objects::FAULTS,
    immutable::FAULTS,
    requirements::FAULTS,
];
