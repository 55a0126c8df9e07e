//! Compiles `draw.hlsl`.

use std::ffi::{CStr, c_char, c_void};
use std::{ptr, slice};

use harness::{Result, Stop};
use windows::Win32::Graphics::Direct3D::ID3DBlob;
use windows::core::HRESULT;

use super::SHADERS;
use super::failure::{Outcome, look_up, made};

type Compile = unsafe extern "system" fn(
    text: *const u8,
    length: usize,
    name: *const c_char,
    defines: *const c_void,
    include: *const c_void,
    entry: *const c_char,
    target: *const c_char,
    flags: u32,
    effect_flags: u32,
    code: *mut Option<ID3DBlob>,
    errors: *mut Option<ID3DBlob>,
) -> HRESULT;

/// As bytecode that both Direct3D 10 and 11 take.
pub struct Shaders {
    pub vertex: Vec<u8>,
    pub pixel: Vec<u8>,
}

pub fn compile() -> Result<Shaders> {
    // SAFETY: this is the function's signature.
    let compile: Compile = unsafe { look_up("d3dcompiler_47.dll", "D3DCompile") }
        .ok_or_else(|| Stop::Error("Direct3D: drawing needs d3dcompiler_47.dll".into()))?;
    // SAFETY: the texts outlive the call, and a blob holds as many bytes as it says.
    let bytecode = |entry: &CStr, target: &CStr| unsafe {
        let (text, null) = (SHADERS.as_ptr(), ptr::null::<c_void>());
        let (entry, target) = (entry.as_ptr(), target.as_ptr());
        let blob = made(|out| {
            compile(
                text,
                SHADERS.len(),
                null.cast(),
                null,
                null,
                entry,
                target,
                0,
                0,
                out,
                ptr::null_mut(),
            )
            .ok()
        })
        .or_error("D3DCompile")?;
        Ok::<_, Stop>(
            slice::from_raw_parts(blob.GetBufferPointer().cast(), blob.GetBufferSize()).to_vec(),
        )
    };
    Ok(Shaders { vertex: bytecode(c"corner", c"vs_4_0")?, pixel: bytecode(c"colour", c"ps_4_0")? })
}
