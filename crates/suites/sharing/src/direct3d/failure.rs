//! What a failed Direct3D call means for a case.

use harness::{Result, Stop};
use windows::Win32::Foundation::E_OUTOFMEMORY;
use windows::core::HRESULT;

const D3DERR_OUTOFVIDEOMEMORY: HRESULT = HRESULT(0x8876_017C_u32 as i32);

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
            E_OUTOFMEMORY | D3DERR_OUTOFVIDEOMEMORY => {
                Stop::Error(format!("Direct3D has no memory for {feature}"))
            }
            code => Stop::Skip(format!("the Direct3D adapter lacks {feature} ({code})")),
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
