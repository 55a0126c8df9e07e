//! Cases for images and samplers.

mod creation;
mod descriptor;
mod errors;
mod family;
mod features;
mod formats;
mod host;
mod image;
mod judge;
mod kernels;
mod kind;
mod layout;
mod pictures;
mod sampler;
mod transfer;

pub fn cases() -> Vec<harness::Case> {
    [host::cases(), errors::cases(), sampler::cases(), kernels::cases()]
        .into_iter()
        .flatten()
        .collect()
}
