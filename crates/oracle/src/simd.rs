//! The vector instructions that a loop can be compiled for, chosen at run time.

pub use pulp::Arch as Simd;

/// Runs `work` compiled for `simd`. The closure, and all that it calls, must be
/// `#[inline(always)]`; otherwise it stays scalar.
// Given straight to `dispatch`, a long closure would be called through a shim that is not inlined.
#[inline(always)]
pub fn vectorised<R>(simd: Simd, work: impl FnOnce() -> R) -> R {
    simd.dispatch(work)
}

/// The widest form that this host runs.
#[inline]
pub fn best() -> Simd {
    Simd::new()
}

/// Every form that this host runs, with its name.
pub fn available() -> Vec<(&'static str, Simd)> {
    let forms = [
        Some(("portable", Simd::Scalar)),
        #[cfg(target_arch = "x86_64")]
        pulp::x86::V3::try_new().map(|form| ("AVX2", Simd::V3(form))),
        #[cfg(target_arch = "x86_64")]
        pulp::x86::V4::try_new().map(|form| ("AVX-512", Simd::V4(form))),
        #[cfg(target_arch = "aarch64")]
        pulp::aarch64::Neon::try_new().map(|form| ("NEON", Simd::Neon(form))),
    ];
    forms.into_iter().flatten().collect()
}
