//! An OpenCL layer that adds sharing with OpenGL, OpenGL ES and EGL to the driver below it. On
//! Windows it can also stand as `OpenCL.dll`.
//!
//! A shared object is an ordinary buffer or image of the driver. Acquiring copies the GL object
//! into it, and releasing copies it back. The copies are made by a GL context of the bridge's own,
//! in the application's share group, so the application's GL state is never touched.
//!
//! Every `unsafe` function here has the contract of the OpenCL function that it serves: pointers
//! are null or valid for what the specification says.

mod acquire;
mod context;
mod create;
mod emulation;
mod extensions;
mod fence;
mod formats;
mod gl;
mod memory;
mod properties;
mod refusals;
mod stencil_queries;
mod transfer;

use bridge_core::{driver, event};
use cl::Table;

forward::layer!(patch);

#[cfg(windows)]
forward::export!(routes);

#[cfg(windows)]
fn routes() -> Table {
    let mut table = bridge_core::dll::open(exports::clGetPlatformIDs as *const ());
    patch(&mut table);
    table
}

fn patch(table: &mut Table) {
    *table = driver::set(*table);
    context::patch(table);
    emulation::patch(table);
    event::patch(table);
    extensions::patch(table);
    memory::patch(table);
    stencil_queries::patch(table);
    refusals::patch(table);
}
