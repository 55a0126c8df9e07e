//! Direct3D objects that the application passes as bare pointers.

use bridge_core::ffi::Handle;
use parking_lot::Mutex;
use windows::Win32::Foundation::E_POINTER;
use windows::core::{IUnknown, Interface, Result};

/// Held during each copy. An application may call OpenCL from many threads at once, and the bridge
/// must not turn that into concurrent calls on one Direct3D device.
pub static COPYING: Mutex<()> = Mutex::new(());

/// A new reference to the object, if the pointer is an `I`.
///
/// An object that merely offers `I` does not count: a Direct3D 10 device also offers Direct3D 11.
pub unsafe fn interface<I: Interface>(pointer: Handle) -> Option<I> {
    if crate::is_tracked(pointer) {
        return None;
    }
    // SAFETY: the pointer is null or a COM object.
    let found: I = unsafe { IUnknown::from_raw_borrowed(&pointer) }?.cast().ok()?;
    (found.as_raw() == pointer).then_some(found)
}

/// The same, for callers that only hold the object.
pub unsafe fn hold<I: Interface>(pointer: Handle) -> Option<IUnknown> {
    // SAFETY: the caller's pointer; and every interface begins with `IUnknown`.
    unsafe { interface::<I>(pointer).map(|found| IUnknown::from_raw(found.into_raw())) }
}

/// A number that is equal for all interfaces of one object, while it lives.
pub fn identity(object: &impl Interface) -> Option<usize> {
    object.cast::<IUnknown>().ok().map(|unknown| unknown.as_raw().addr())
}

/// Calls a method that makes an object, passing it the place for the result.
pub fn created<I>(create: impl FnOnce(*mut Option<I>) -> Result<()>) -> Result<I> {
    let mut object = None;
    create(&mut object)?;
    object.ok_or_else(|| E_POINTER.into())
}
