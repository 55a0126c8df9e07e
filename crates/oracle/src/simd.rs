//! The vector instructions that a loop can be compiled for, chosen at run time.
//!
//! Everything that a closure given to [`Simd::dispatch`] calls must be `#[inline(always)]`, and so
//! must the closure itself; otherwise it stays scalar.

pub use pulp::Arch as Simd;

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
