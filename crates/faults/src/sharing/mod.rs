//! Faults in Direct3D sharing. Each is in all three extensions, where it can be.

mod calls;
mod contents;
mod context;
mod data;
#[cfg_attr(not(windows), path = "no_direct3d.rs")]
mod direct3d;
mod formats;
mod lifetime;
mod order;
mod paths;
mod profiles;
mod vendor_bugs;

use crate::Fault;

pub const FAULTS: [&[Fault]; 9] = [
    data::FAULTS,
    order::FAULTS,
    lifetime::FAULTS,
    calls::FAULTS,
    formats::FAULTS,
    paths::FAULTS,
    profiles::FAULTS,
    vendor_bugs::INTEL,
    vendor_bugs::AMD,
];

/// Turns on `switches` of the Direct3D wrapper, which reads them when Direct3D is first used.
fn switch_on(switches: &str) {
    const VARIABLE: &str = "CLPROOF_DIRECT3D";
    set_variable(VARIABLE, &format!("{},{switches}", std::env::var(VARIABLE).unwrap_or_default()));
}

fn set_variable(name: &str, value: &str) {
    // SAFETY: these faults run only on Windows, where the environment has a lock.
    unsafe { std::env::set_var(name, value) };
}

/// Ends a function that returns an object, with an error.
///
/// # Safety
/// `status` must be null or writable.
unsafe fn refuse(status: *mut cl::sys::cl_int, code: cl::sys::cl_int) -> *mut std::ffi::c_void {
    // SAFETY: passed on to the caller.
    unsafe { status.as_mut() }.into_iter().for_each(|status| *status = code);
    std::ptr::null_mut()
}

/// `intercept!` for several functions of one signature.
macro_rules! intercept_each {
    ($table:ident.[$($function:ident),*], $($hook:tt)*) => { intercept_each!(@each $table, ($($hook)*), $($function)*) };
    (@each $table:ident, $hook:tt, $($function:ident)*) => {{ $(intercept_each!(@one $table.$function, $hook);)* }};
    (@one $table:ident.$function:ident, ($($hook:tt)*)) => { $crate::intercept::intercept!($table.$function, $($hook)*) };
}

macro_rules! intercept_acquires {
    ($table:ident, $($hook:tt)*) => {
        intercept_each!(
            $table.[clEnqueueAcquireD3D11ObjectsKHR, clEnqueueAcquireD3D10ObjectsKHR, clEnqueueAcquireDX9MediaSurfacesKHR],
            $($hook)*
        )
    };
}

macro_rules! intercept_releases {
    ($table:ident, $($hook:tt)*) => {
        intercept_each!(
            $table.[clEnqueueReleaseD3D11ObjectsKHR, clEnqueueReleaseD3D10ObjectsKHR, clEnqueueReleaseDX9MediaSurfacesKHR],
            $($hook)*
        )
    };
}

macro_rules! intercept_textures {
    ($table:ident, $($hook:tt)*) => {
        intercept_each!(
            $table.[
                clCreateFromD3D11Texture2DKHR, clCreateFromD3D11Texture3DKHR,
                clCreateFromD3D10Texture2DKHR, clCreateFromD3D10Texture3DKHR
            ],
            $($hook)*
        )
    };
}

/// The hook gets a closure that makes the call, its context, and its resource.
macro_rules! intercept_dxgi_wraps {
    ($table:ident, |$wrap:ident, $context:ident, $resource:ident, $status:ident| $body:expr) => {{
        intercept_each!($table.[clCreateFromD3D11BufferKHR, clCreateFromD3D10BufferKHR], |next, $context, flags, $resource, $status| {
            let $wrap = || next($context, flags, $resource, $status);
            $body
        });
        intercept_textures!($table, |next, $context, flags, $resource, index, $status| {
            let $wrap = || next($context, flags, $resource, index, $status);
            $body
        });
    }};
}

/// The hook gets a closure that makes the call, and its properties.
macro_rules! intercept_contexts {
    ($table:ident, |$create:ident, $properties:ident, $status:ident| $body:expr) => {{
        $crate::intercept::intercept!(
            $table.clCreateContext,
            |next, $properties, count, devices, notify, data, $status| {
                let $create = || next($properties, count, devices, notify, data, $status);
                $body
            }
        );
        $crate::intercept::intercept!(
            $table.clCreateContextFromType,
            |next, $properties, kind, notify, data, $status| {
                let $create = || next($properties, kind, notify, data, $status);
                $body
            }
        );
    }};
}

use {
    intercept_acquires, intercept_contexts, intercept_dxgi_wraps, intercept_each,
    intercept_releases, intercept_textures,
};
