//! What the Direct3D bridge and the GL bridge have in common.
//!
//! Every `unsafe` function here has the contract of the OpenCL function that it serves: pointers
//! are null or valid for what the specification says.
#![allow(clippy::missing_safety_doc)]

pub mod advertise;
pub mod devices;
#[cfg(windows)]
pub mod dll;
pub mod driver;
pub mod event;
pub mod ffi;
pub mod memory;
pub mod old_queue;
pub mod registry;
