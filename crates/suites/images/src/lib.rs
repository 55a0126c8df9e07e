//! Cases for images and samplers.

mod answers;
mod creation;
pub mod descriptor;
mod errors;
mod features;
pub mod formats;
mod host;
pub mod image;
pub mod judge;
mod kernels;
pub mod kind;
pub mod pictures;
mod sampler;
pub mod transfer;

pub fn cases() -> Vec<harness::Case> {
    [host::cases(), errors::cases(), sampler::cases(), kernels::cases()]
        .into_iter()
        .flatten()
        .collect()
}
