//! A wrapper for tests under Wine, never shipped. It is installed as `dxgi.dll`, `d3d9.dll` and
//! `dxva2.dll`, and passes calls on to Wine's own, whose tables of methods it changes.
//!
//! It always adds shared handles, keyed mutexes and DXVA-HD. [`Switch`] lists what else it can do.
#![cfg(windows)]

mod adapters;
mod commands;
mod delay;
mod dx9;
mod handles;
mod hook;
mod shared;
mod switch;
mod video;

use std::ffi::c_void;
use std::path::Path;

use libloading::Library;
use windows::Win32::Graphics::Direct3D9::{IDirect3D9, IDirect3D9Ex};
use windows_core::{GUID, HRESULT};

use hook::{Object, query};
pub use switch::Switch;

/// A function of Wine's own DLL, by its full path, since the bare name would give this one.
///
/// # Safety
/// `F` must be its signature.
unsafe fn of_wine<F: Copy>(library: &str, function: &str) -> F {
    let windows = std::env::var_os("SystemRoot").expect("Wine sets it");
    let path = Path::new(&windows).join("system32").join(library);
    // SAFETY: passed on to the caller. The library is never unloaded.
    unsafe {
        let library = Box::leak(Box::new(Library::new(path).expect("Wine has it")));
        *library.get(function).expect("Wine exports it")
    }
}

/// Defines an export that calls Wine's, and then does something with what that made.
macro_rules! export {
    ($library:literal, $name:ident($($arg:ident: $type:ty),*) -> $result:ty, |$made:ident| $after:expr) => {
        #[unsafe(no_mangle)]
        unsafe extern "system" fn $name($($arg: $type),*) -> $result {
            // SAFETY: the caller's own call, whose outputs are read only if it succeeds.
            unsafe {
                let next: unsafe extern "system" fn($($type),*) -> $result = of_wine($library, stringify!($name));
                let $made = next($($arg),*);
                _ = $after;
                $made
            }
        }
    };
}

export!("dxgi.dll", CreateDXGIFactory(id: *const GUID, factory: *mut Object) -> HRESULT, |status| {
    status.is_ok().then(|| query(*factory).map(|factory| adapters::wrap_factory(&factory)))
});
export!("dxgi.dll", CreateDXGIFactory1(id: *const GUID, factory: *mut Object) -> HRESULT, |status| {
    status.is_ok().then(|| query(*factory).map(|factory| adapters::wrap_factory(&factory)))
});

// Wine's Direct3D 10 and 11 make every device through these two.
export!("dxgi.dll", DXGID3D10RegisterLayers(layers: *const c_void, count: u32) -> HRESULT, |status| ());
export!(
    "dxgi.dll",
    DXGID3D10CreateDevice(
        module: Object, factory: Object, adapter: Object, flags: u32, levels: *const u32, count: u32, device: *mut Object
    ) -> HRESULT,
    |status| status.is_ok().then(|| query(*device).zip(query(*device)).map(|(d3d11, d3d10)| {
        shared::wrap_device(&d3d11, &d3d10);
        commands::wrap_device(&d3d11, &d3d10);
    }))
);

export!("d3d9.dll", Direct3DCreate9(version: u32) -> Object, |system| {
    query::<IDirect3D9>(system).map(|system| dx9::wrap_system(&system))
});
export!("d3d9.dll", Direct3DCreate9Ex(version: u32, system: *mut Object) -> HRESULT, |status| {
    status.is_ok().then(|| query::<IDirect3D9Ex>(*system).map(|system| dx9::wrap_system_ex(&system)))
});
