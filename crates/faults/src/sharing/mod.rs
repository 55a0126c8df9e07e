//! Faults in Direct3D sharing. Each is in all three extensions, where it can be.

mod calls;
mod contents;
mod data;
mod lifetime;
mod order;

use crate::Fault;

pub const FAULTS: [&[Fault]; 4] = [data::FAULTS, order::FAULTS, lifetime::FAULTS, calls::FAULTS];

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

use {intercept_acquires, intercept_each, intercept_releases, intercept_textures};
