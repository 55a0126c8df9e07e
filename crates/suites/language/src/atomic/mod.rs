//! Atomic functions and the memory model.

mod arrival;
mod body;
mod counters;
mod floats;
mod forms;
mod history;
mod litmus;
mod locals;
mod operation;
mod outcomes;
mod protocols;
mod reported;
mod retry;
mod rules;
mod script;
mod sharing;
mod sites;
mod subjects;
mod support;
mod types;
mod variables;
mod verdict;

use harness::cl::sys::*;
use harness::cl::{Info, Kernel, NdRange, named};
use harness::{Case, Language, Result, Source, Test};

pub fn cases() -> Vec<Case> {
    [
        subjects::cases(),
        variables::cases(),
        locals::cases(),
        reported::cases(),
        counters::cases(),
        litmus::cases(),
        arrival::cases(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// A text with the group's preamble before it.
fn source(language: Language, write: impl FnOnce() -> String + Send + 'static) -> Source {
    Source::generated(|| include_str!("preamble.cl").to_owned() + &write()).language(language)
}

/// The largest group of one dimension, up to `wanted`, whose items can each have `local_bytes`.
fn group_size(t: &Test<'_>, kernel: &Kernel, wanted: usize, local_bytes: usize) -> Result<usize> {
    let memory: cl_ulong = t.device.get(named!(CL_DEVICE_LOCAL_MEM_SIZE))?;
    // Half is left to the driver.
    let fitting = (memory as usize / 2).checked_div(local_bytes).unwrap_or(wanted);
    Ok(wanted.min(fitting).min(t.work_group_size(kernel)?).min(t.work_item_sizes()?[0]).max(1))
}

fn range(groups: usize, group: usize) -> NdRange {
    NdRange { local: vec![group], ..NdRange::of(&[groups * group]) }
}
