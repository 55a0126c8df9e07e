//! Cases for images and samplers.

pub mod descriptor;
pub mod formats;
pub mod image;
pub mod judge;
mod kernels;
pub mod kind;
pub mod pictures;
pub mod transfer;

pub fn cases() -> Vec<harness::Case> {
    kernels::cases()
}
