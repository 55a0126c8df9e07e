//! Buffer objects, and what images and pipes share with them as memory objects.

mod device_address;
mod device_sets;
mod errors;
mod host_access;
mod host_access_image;
mod info;
mod kernels;
mod kinds;
mod lifetime;
mod map;
mod migrate;
mod pipe;
mod shape;
mod sub_buffer;
mod transfer;
mod typed;

use harness::Case;

pub fn cases() -> Vec<Case> {
    [
        transfer::cases(),
        map::cases(),
        typed::cases(),
        kernels::cases(),
        sub_buffer::cases(),
        migrate::cases(),
        host_access::cases(),
        host_access_image::cases(),
        info::cases(),
        lifetime::cases(),
        errors::cases(),
        pipe::cases(),
        device_address::cases(),
    ]
    .into_iter()
    .flatten()
    .collect()
}
