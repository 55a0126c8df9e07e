//! What a failed Direct3D call means for a case.

use harness::{Result, Stop};
use windows::Win32::Foundation::{E_FAIL, E_INVALIDARG, E_NOINTERFACE, E_NOTIMPL};
use windows::Win32::Graphics::Dxgi::DXGI_ERROR_UNSUPPORTED;
use windows::core::HRESULT;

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
}

/// Makes a call that returns an object through a pointer.
pub fn made<T>(
    call: impl FnOnce(*mut Option<T>) -> windows::core::Result<()>,
) -> windows::core::Result<T> {
    let mut object = None;
    call(&raw mut object)?;
    object.ok_or_else(windows::core::Error::empty)
}
