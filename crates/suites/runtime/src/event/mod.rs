//! Events: what they tell, what they order, and how long they live.

mod blocking;
mod callbacks;
mod chain;
mod errors;
mod failed_lists;
mod in_callback;
mod lifetime;
mod marker_errors;
mod order;
mod pixels;
mod profiling;
mod status;
mod terminated;
mod transfers;
mod user;
mod wait_list;

use fixtures::command::Kind::*;
use fixtures::command::table::{COMMANDS, Row};
use harness::{Case, Result, Test};

pub fn cases() -> Vec<Case> {
    [
        wait_list::cases(),
        blocking::cases(),
        status::cases(),
        order::cases(),
        user::cases(),
        callbacks::cases(),
        in_callback::cases(),
        terminated::cases(),
        failed_lists::cases(),
        lifetime::cases(),
        profiling::cases(),
        transfers::cases(),
        pixels::cases(),
        errors::cases(),
        marker_errors::cases(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// Kernels, and the transfers and maps that drivers give to the host or to an engine of their own.
fn is_main_command(row: &Row) -> bool {
    matches!(row.kind, NdRangeKernel | ReadBuffer | WriteBuffer | MapBuffer | Unmap)
        || matches!(row.kind, ReadImage | WriteImage | MapImage)
        || matches!(row.kind, CopyImage | CopyImageToBuffer | CopyBufferToImage)
}

/// Those of them that the device supports.
fn main_commands(t: &Test<'_>) -> Result<Vec<&'static Row>> {
    let mut rows = Vec::new();
    for row in COMMANDS.iter().filter(|row| is_main_command(row)) {
        rows.extend(row.is_supported(t)?.then_some(row));
    }
    Ok(rows)
}
