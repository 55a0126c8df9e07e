//! Images as the host makes them, asks about them, and moves their texels.

mod alignment;
mod bits;
mod copy;
mod create;
mod fill;
mod format_list;
mod immutable;
mod info;
mod large;
mod largest;
mod mapping;
mod maps;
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
        maps::cases(),
        bits::cases(),
        immutable::cases(),
        order::cases(),
        large::cases(),
        largest::cases(),
        mipmap::cases(),
        parents::cases(),
        requirements::cases(),
    ];
    groups.into_iter().flatten().collect()
}
