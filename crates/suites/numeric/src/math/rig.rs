//! The device's side of a sweep: kernels, and a few sets of buffers that take blocks in turn.

use std::cell::RefCell;

use harness::cl::sys::*;
use harness::cl::{Host, Info, Kernel, NdRange, POISON, Pending, Queue, named};
use harness::{Buffer, Result, Test, Value};

use super::inputs::Inputs;

/// The number of the program `aids.cl`.
pub const AIDS: usize = 1;

/// Buffers are a multiple of this long, so that every width has whole groups of up to 256.
const GRAIN: usize = 48 * 256;

/// A CPU does best while a block stays in its caches; other devices, with few and large transfers.
const CPU_BLOCK: usize = 1 << 19;
const OTHER_BLOCK: usize = 1 << 22;

/// One block's buffers, with a queue of their own so that blocks overlap.
pub struct Slot {
    pub queue: Queue,
    pub input: Buffer<f32>,
    /// One for each width.
    pub outputs: Vec<Buffer<f32>>,
}

pub struct Rig {
    /// The most inputs in a block.
    pub block_len: usize,
    pub is_cpu: bool,
    pub slots: Vec<Slot>,
    pub widths: Vec<usize>,
    kernels: Vec<Kernel>,
    /// Pinned host memory that is free to be read into.
    spare: RefCell<Vec<Host<f32>>>,
}

impl Rig {
    /// A rig for stretches of at most `longest` inputs.
    pub fn new(t: &Test<'_>, widths: Vec<usize>, longest: usize) -> Result<Rig> {
        let is_cpu =
            t.device.get::<cl_device_type>(named!(CL_DEVICE_TYPE))? & CL_DEVICE_TYPE_CPU != 0;
        let memory: cl_ulong = t.device.get(named!(CL_DEVICE_GLOBAL_MEM_SIZE))?;
        // Three slots of seven buffers, and as many again pinned, in a third of the memory.
        let fitting = 1 << (memory / 512).clamp(1, 1 << 30).ilog2();
        let block_len = longest.min(fitting).min(if is_cpu { CPU_BLOCK } else { OTHER_BLOCK });
        let len = block_len.next_multiple_of(GRAIN);
        let slot = |_: usize| {
            let outputs = widths.iter().map(|_| t.output(len)).collect::<Result<_>>()?;
            Ok(Slot { queue: t.new_queue()?, input: t.output(len)?, outputs })
        };
        let slots = (0..longest.div_ceil(block_len).min(3)).map(slot).collect::<Result<_>>()?;
        let kernels =
            widths.iter().map(|width| t.kernel(&format!("width{width}"))).collect::<Result<_>>()?;
        // The buffers were poisoned through another queue.
        t.queue.finish()?;
        Ok(Rig { block_len, is_cpu, slots, widths, kernels, spare: RefCell::default() })
    }

    /// Enqueues every width on a block. With a `counter`, the device makes the inputs itself.
    pub fn enqueue(
        &self,
        t: &Test<'_>,
        slot: &Slot,
        block: &Inputs,
        counter: Option<&Kernel>,
    ) -> Result {
        let len = slot.input.len;
        if let Some(counter) = counter {
            t.launch_on(
                &slot.queue,
                counter,
                &NdRange::of(&[len / 4]),
                &[&Value(block.indices.start as u32), &slot.input],
            )?;
        } else {
            let mut inputs = vec![0.0; len];
            block.fill(0, &mut inputs[..block.len()]);
            slot.queue.write(&slot.input.memory, 0, &inputs)?;
        }
        for ((width, kernel), output) in self.widths.iter().zip(&self.kernels).zip(&slot.outputs) {
            // Finite, since NaN is often the right result, and different for each width.
            let poison = u32::from_ne_bytes([POISON; 4]) + *width as u32 - 1;
            slot.queue.fill(&output.memory, &poison, 0, output.bytes(), &[])?;
            t.launch_on(&slot.queue, kernel, &NdRange::of(&[len / width]), &[&slot.input, output])?;
        }
        Ok(())
    }

    /// Starts bringing a buffer to the host: mapped on a CPU, else read into pinned memory.
    pub fn fetch(
        &self,
        t: &Test<'_>,
        slot: &Slot,
        buffer: &Buffer<f32>,
    ) -> Result<Pending<Host<f32>>> {
        if self.is_cpu {
            return Ok(slot.queue.map_later(
                &buffer.memory,
                named!(CL_MAP_READ),
                0,
                buffer.len,
                &[],
            )?);
        }
        let pinned = self.spare.borrow_mut().pop().map_or_else(|| t.pinned(buffer.len), Ok)?;
        Ok(slot.queue.read_later(&buffer.memory, 0, pinned, &[])?)
    }

    /// Takes back what [`fetch`](Self::fetch) gave.
    pub fn recycle(&self, host: Host<f32>) -> Result {
        if self.is_cpu {
            return Ok(host.unmap()?);
        }
        self.spare.borrow_mut().push(host);
        Ok(())
    }

    pub fn check_guards(&self, t: &Test<'_>) -> Result {
        for slot in &self.slots {
            slot.queue.finish()?;
            slot.outputs
                .iter()
                .chain([&slot.input])
                .try_for_each(|buffer| t.check_guards(buffer))?;
        }
        Ok(())
    }
}
