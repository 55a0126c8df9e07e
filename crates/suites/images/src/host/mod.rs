//! Images as the host makes them, asks about them, and moves their texels.

mod alignment;
mod copy;
mod create;
mod fill;
mod format_list;
mod info;
mod largest;
mod layout;
mod mapping;
mod mipmap;
mod order;
mod parents;
mod requirements;
mod routes;
mod sweep;
mod transfers;

use harness::Case;
pub use mapping::MappedPointer;

pub fn cases() -> Vec<Case> {
    let groups = [
        format_list::cases(),
        create::cases(),
        info::cases(),
        transfers::cases(),
        fill::cases(),
        copy::cases(),
        order::cases(),
        largest::cases(),
        mipmap::cases(),
        parents::cases(),
        requirements::cases(),
    ];
    groups.into_iter().flatten().collect()
}
