//! What a failed Direct3D call means for a case.

use harness::{Result, Stop};
use libloading::Library;
use windows::Win32::Foundation::{E_FAIL, E_INVALIDARG, E_NOINTERFACE, E_NOTIMPL, E_OUTOFMEMORY};
use windows::Win32::Graphics::Dxgi::DXGI_ERROR_UNSUPPORTED;
use windows::core::{Error, HRESULT};

const D3DERR_NOTAVAILABLE: HRESULT = HRESULT(0x8876_086A_u32 as i32);
const D3DERR_INVALIDCALL: HRESULT = HRESULT(0x8876_086C_u32 as i32);

/// The ways in which Direct3D says "no". A lost device or a lack of memory is none of them.
const REFUSALS: [HRESULT; 7] = [
    D3DERR_NOTAVAILABLE,
    D3DERR_INVALIDCALL,
    DXGI_ERROR_UNSUPPORTED,
    E_NOINTERFACE,
    E_NOTIMPL,
    E_INVALIDARG,
    E_FAIL,
];

pub trait Outcome<T> {
    /// For a call that has to work.
    fn or_error(self, call: &str) -> Result<T>;

    /// For a call that is the only way to learn whether the adapter has a feature.
    fn or_lacks(self, feature: &str) -> Result<T>;

    /// For making a resource that is larger than Direct3D promises.
    fn or_lacks_room(self, resource: &str) -> Result<T>;
}

impl<T> Outcome<T> for windows::core::Result<T> {
    fn or_error(self, call: &str) -> Result<T> {
        self.map_err(|error| Stop::Error(format!("Direct3D: {call} returned {}", error.code())))
    }

    fn or_lacks(self, feature: &str) -> Result<T> {
        self.map_err(|error| match error.code() {
            code if REFUSALS.contains(&code) => {
                Stop::Skip(format!("the Direct3D adapter lacks {feature} ({code})"))
            }
            code => Stop::Error(format!("Direct3D: asking for {feature} returned {code}")),
        })
    }

    fn or_lacks_room(self, resource: &str) -> Result<T> {
        let as_refusal =
            |error: Error| if error.code() == E_OUTOFMEMORY { E_FAIL.into() } else { error };
        self.map_err(as_refusal).or_lacks(&format!("room for {resource}"))
    }
}

/// For the answer of a call that asks whether a device still works.
pub fn unless_lost(state: windows::core::Result<()>) -> Result {
    state.map_err(|error| {
        let code = error.code();
        Stop::Error(format!("Direct3D has lost the device ({code}), so nothing could be judged"))
    })
}

/// Finds a function that is not imported, because a program that imports it cannot start without it.
///
/// # Safety
/// `F` must be its signature.
pub unsafe fn look_up<F: Copy>(library: &str, function: &str) -> Option<F> {
    // SAFETY: passed on to the caller. The library is never unloaded.
    unsafe { Box::leak(Box::new(Library::new(library).ok()?)).get(function).ok().map(|it| *it) }
}

/// Makes a call that returns an object through a pointer.
pub fn made<T>(
    call: impl FnOnce(*mut Option<T>) -> windows::core::Result<()>,
) -> windows::core::Result<T> {
    let mut object = None;
    call(&raw mut object)?;
    object.ok_or_else(windows::core::Error::empty)
}
