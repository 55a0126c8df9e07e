//! The least limits, the maxima that a device advertises, and the thresholds between them.

mod allocation;
mod arguments;
mod far;
mod host_end;
mod launches;
mod minimum;
mod objects;
mod sizes;

use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{self, Code, Event, Info, named};

use harness::{Case, Depth, Result, Stop, Test};

/// The most memory that a case takes on the device at quick depth.
const QUICK_BYTES: u64 = 32 << 20;
const SMOKE_BYTES: u64 = 1 << 20;

pub fn cases() -> Vec<Case> {
    [
        minimum::cases(),
        allocation::cases(),
        arguments::cases(),
        sizes::cases(),
        far::cases(),
        host_end::cases(),
        launches::cases(),
        objects::cases(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn limit(t: &Test<'_>, query: Named<cl_device_info>) -> Result<u64> {
    Ok(t.device.positive(query)?)
}

/// As much of `wanted` bytes as the depth and the host allow. Any driver may keep a copy of its
/// memory on the host, and a case may need `copies` times as much.
fn affordable(t: &Test<'_>, wanted: u64, copies: u64) -> usize {
    if t.depth < Depth::Full {
        let most = if t.depth == Depth::Smoke { SMOKE_BYTES } else { QUICK_BYTES };
        return wanted.min(most / copies) as usize;
    }
    let most = free_on_host() / 2 / copies;
    if most < wanted {
        let (most, wanted) = (most >> 20, wanted >> 20);
        t.warn(format!("the host has free memory to try only {most} of {wanted} MiB"));
    }
    wanted.min(most) as usize
}

fn free_on_host() -> u64 {
    harness::free_on_host().min(harness::ADDRESSABLE)
}

/// Waits, and if the command was terminated, stops with the reason, which may be exhaustion.
fn completed(event: Event) -> Result {
    event.wait().map_err(|error| {
        let status = event.get::<cl_int>(named!(CL_EVENT_COMMAND_EXECUTION_STATUS));
        match status {
            Ok(status @ ..0) => {
                Stop::from(cl::Error::Code { function: "a command", code: Code(status) })
            }
            _ => error.into(),
        }
    })
}
