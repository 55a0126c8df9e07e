//! Faults in images and samplers.

mod commands;
mod contents;
mod hooks;
mod kernels;
mod mipmaps;
mod objects;

use crate::Fault;

pub const FAULTS: [&[Fault]; 5] = [commands::FAULTS, contents::FAULTS, kernels::FAULTS, mipmaps::FAULTS, objects::FAULTS];
