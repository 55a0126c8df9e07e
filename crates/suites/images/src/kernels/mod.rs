//! Images and samplers as kernels see them.

mod arguments;
mod blend;
mod buffer_ends;
mod compare;
mod fence;
mod limits;
mod passes;
mod programs;
mod query;
mod read;
mod setting;
mod subject;
mod table;
mod ties;
mod write;

use harness::Case;

pub fn cases() -> Vec<Case> {
    let mut programs = programs::Programs::default();
    let groups = [
        table::cases(&mut programs),
        query::cases(&mut programs),
        blend::cases(&mut programs),
        ties::cases(&mut programs),
        buffer_ends::cases(),
        fence::cases(),
        passes::cases(),
        limits::cases(),
        arguments::cases(),
    ];
    groups.into_iter().flatten().collect()
}
