//! Images as the host makes them, asks about them, and moves their texels.

mod alignment;
mod copy;
mod create;
mod fill;
mod format_list;
mod info;
mod largest;
mod mapping;
mod mipmap;
mod operations;
mod order;
mod parents;
mod place;
mod requirements;
mod sweep;
mod transfers;

use harness::Case;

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
