//! Buffer objects, and what images and pipes share with them as memory objects.

mod command;
mod errors;
mod host_access;
mod host_access_image;
pub(crate) mod image;
mod info;
mod kernels;
mod lifetime;
mod map;
mod migrate;
mod pipe;
pub(crate) mod raw;
mod shape;
mod sub_buffer;
pub(crate) mod team;
mod tracked;
mod transfer;

use harness::Case;

const CREATING: &str = "API 5.2.1";
const MOVING: &str = "API 5.2.2";
const FILLING: &str = "API 5.2.3";
const MAPPING: &str = "API 5.2.4";
const RETAINING: &str = "API 5.5.1";
const UNMAPPING: &str = "API 5.5.3";
const MIGRATING: &str = "API 5.5.5";
const QUERYING: &str = "API 5.5.6";

pub fn cases() -> Vec<Case> {
    [
        transfer::cases(),
        map::cases(),
        kernels::cases(),
        sub_buffer::cases(),
        migrate::cases(),
        host_access::cases(),
        host_access_image::cases(),
        info::cases(),
        lifetime::cases(),
        errors::cases(),
        pipe::cases(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn claiming(case: Case, tests: impl IntoIterator<Item = impl ToString>) -> Case {
    tests.into_iter().fold(case, |case, test| case.khronos(test.to_string()))
}
