//! A stand-in for tests, never shipped. Rust's standard library imports `ProcessPrng` from
//! `bcryptprimitives.dll`, which Wine 8 lacks.
#![cfg(windows)]

#[link(name = "advapi32")]
unsafe extern "system" {
    /// Better known as `RtlGenRandom`.
    fn SystemFunction036(buffer: *mut u8, length: u32) -> u8;
}

/// Fills a buffer with random bytes; returns a Win32 `BOOL`.
///
/// # Safety
/// `data` must be writable for `length` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn ProcessPrng(data: *mut u8, length: usize) -> i32 {
    const MOST: usize = u32::MAX as usize;
    let fill = |start: usize| {
        // SAFETY: the piece lies within the caller's buffer.
        unsafe { SystemFunction036(data.add(start), (length - start).min(MOST) as u32) != 0 }
    };
    (0..length).step_by(MOST).all(fill).into()
}
