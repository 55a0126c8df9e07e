//! Buffers between guards of their own.
//!
//! Users' kernels often copy from one buffer to another. If every guard held the same poison, one
//! that ran past the ends of both would leave no mark.

use harness::cl::sys::*;
use harness::cl::{Host, Info, Mem, named, trace};
use harness::{Result, Rng, Stop, Test};

const LEAST_GUARD_BYTES: usize = 1024;

pub struct Guarded {
    /// The sub-buffer that a kernel gets.
    pub memory: Mem,
    whole: Mem,
    len: usize,
    /// On each side.
    guard: Vec<u8>,
}

impl Guarded {
    pub fn new(t: &Test<'_>, bytes: &[u8], mut rng: Rng) -> Result<Guarded> {
        let align_bits: cl_uint =
            trace::unless_at_fault(|| t.device.get(named!(CL_DEVICE_MEM_BASE_ADDR_ALIGN)))?;
        let most: cl_ulong =
            trace::unless_at_fault(|| t.device.get(named!(CL_DEVICE_MAX_MEM_ALLOC_SIZE)))?;
        let (mut guard, len) =
            (vec![0; LEAST_GUARD_BYTES.max(align_bits as usize / 8)], bytes.len());
        rng.fill(&mut guard);
        let contents = [&guard, bytes, &guard].concat();
        if contents.len() as u64 > most {
            return Err(Stop::Skip(format!(
                "the device lacks buffers of {} bytes",
                contents.len()
            )));
        }
        let whole = t.context.buffer(named!(CL_MEM_READ_WRITE), contents.len())?;
        t.queue.write(&whole, 0, &contents)?;
        Ok(Guarded { memory: whole.sub_buffer(guard.len(), len)?, whole, len, guard })
    }

    pub fn read(&self, t: &Test<'_>) -> Result<Host<u8>> {
        Ok(t.queue.read(&self.memory, 0, self.len)?)
    }

    pub fn check(&self, t: &Test<'_>, what: &str) -> Result {
        for (side, offset) in [("before", 0), ("after", self.guard.len() + self.len)] {
            let found: Host<u8> = t.queue.read(&self.whole, offset, self.guard.len())?;
            // Guards are not counted as checks.
            if found.values() != self.guard {
                t.expect_equal(format_args!("the guard bytes {side} {what}"), &found, &self.guard)?;
            }
        }
        Ok(())
    }
}
