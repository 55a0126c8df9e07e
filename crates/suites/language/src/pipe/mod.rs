//! Pipes in kernels.

mod crowd;
mod order;
mod packets;
mod reported;
mod reservations;
mod sequence;
mod sorted;
mod transfer;
mod ways;

use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::cl::{Kernel, Mem, NdRange, POISON, create, named};
use harness::{Case, Requirement, Result, Test};

const PIPES: Requirement = Requirement::LanguageFeature("__opencl_c_pipes");
const UNWRITTEN: i32 = i32::from_ne_bytes([POISON; 4]);

pub fn cases() -> Vec<Case> {
    [
        transfer::cases(),
        sequence::cases(),
        crowd::cases(),
        order::cases(),
        reservations::cases(),
        reported::cases(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    Write,
    Read,
}

impl End {
    fn verb(self) -> &'static str {
        if self == End::Write { "write" } else { "read" }
    }
}

fn new_pipe(t: &Test<'_>, packet_bytes: usize, capacity: usize) -> Result<Mem> {
    let (flags, bytes) = (named!(CL_MEM_HOST_NO_ACCESS), packet_bytes as cl_uint);
    // SAFETY: there are no properties.
    Ok(unsafe { create!(clCreatePipe(t.context, flags, bytes, capacity as cl_uint, Null)) }?)
}

/// The kernel at each end of the pipe.
struct Ends {
    put: Kernel,
    take: Kernel,
}

impl Ends {
    fn of(t: &Test<'_>) -> Result<Ends> {
        Ok(Ends { put: t.kernel("put")?, take: t.kernel("take")? })
    }

    fn at(&self, end: End) -> &Kernel {
        if end == End::Write { &self.put } else { &self.take }
    }

    /// The most items that a group may have at both ends.
    fn widest(&self, t: &Test<'_>) -> Result<usize> {
        let both = t.work_group_size(&self.put)?.min(t.work_group_size(&self.take)?);
        Ok(both.min(t.work_item_sizes()?[0]))
    }
}

fn line(groups: usize, items: usize) -> NdRange {
    NdRange { local: vec![items], ..NdRange::of(&[groups * items]) }
}
