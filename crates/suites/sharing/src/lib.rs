//! Cases for sharing with Direct3D 11, Direct3D 10 and DX9 media adapters. `docs/sharing.md` says
//! what they test.
//!
//! The three extensions, and NVIDIA's forms of the first two, share every body. Only the calls in [`direct3d`] need Windows.

// Elsewhere nothing makes a Direct3D object.
#![cfg_attr(not(windows), allow(dead_code))]

mod adapter;
mod api;
mod cases;
mod choice;
mod description;
mod direct3d;
mod format;
mod functions;
mod interop;
mod memory;
mod rule;
mod shapes;
mod shared;
mod wrapped;

pub use cases::cases;
