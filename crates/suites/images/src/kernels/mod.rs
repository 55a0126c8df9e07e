//! Images and samplers as kernels see them.

mod arguments;
mod fence;
mod limits;
mod passes;
mod programs;
mod query;
mod read;
mod setting;
mod subject;
mod table;
mod write;

use harness::Case;

pub fn cases() -> Vec<Case> {
    let mut programs = programs::Programs::default();
    let groups = [
        table::cases(&mut programs),
        query::cases(&mut programs),
        fence::cases(),
        passes::cases(),
        limits::cases(),
        arguments::cases(),
    ];
    groups.into_iter().flatten().collect()
}
