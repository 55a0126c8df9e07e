//! Cases for images and samplers.

mod answers;
mod creation;
pub mod descriptor;
mod errors;
mod features;
pub mod formats;
pub mod image;
pub mod judge;
mod kernels;
pub mod kind;
mod mapping;
pub mod pictures;
mod sampler;
pub mod transfer;

pub fn cases() -> Vec<harness::Case> {
    [errors::cases(), sampler::cases(), kernels::cases()].into_iter().flatten().collect()
}
