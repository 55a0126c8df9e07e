//! An `OpenCL.dll` that adds Direct3D 11, 10 and DX9 media sharing to the driver behind it.
//!
//! A shared object is an ordinary buffer or image of the driver. Acquiring copies the Direct3D
//! resource into it, and releasing copies it back. Handles are the driver's own; what the bridge
//! knows about them is kept beside them, in registries.
//!
//! Every `unsafe` function here has the contract of the OpenCL function that it serves: pointers
//! are null or valid for what the specification says.
#![cfg(windows)]

mod api;
mod com;
mod context;
mod devices;
mod dx9;
mod dxgi;
mod extensions;
mod handover;
mod layout;
mod memory;
mod offered;
mod properties;
mod queue;
mod transfer;
mod unacquired;

use bridge_core::{dll, driver, event, ffi};

forward::export!(routes);

fn routes() -> cl::Table {
    let mut table = driver::set(dll::open(exports::clGetPlatformIDs as *const ()));
    context::patch(&mut table);
    event::patch(&mut table);
    extensions::patch(&mut table);
    memory::patch(&mut table);
    queue::patch(&mut table);
    unacquired::patch(&mut table);
    table
}

/// Whether this is an OpenCL object that the bridge knows. Where a different kind of object is
/// expected, following such a pointer would crash.
fn is_tracked(handle: ffi::Handle) -> bool {
    context::CONTEXTS.contains(handle)
        || queue::QUEUES.contains(handle)
        || memory::SHARED.contains(handle)
        || unacquired::KERNELS.contains(handle)
}
