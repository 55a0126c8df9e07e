//! The device's side of a sweep: kernels, and a few sets of buffers that take blocks in turn.

use std::cell::RefCell;

use harness::cl::sys::*;
use harness::cl::{Host, Info, Kernel, NdRange, POISON, Pending, Queue, named};
use harness::{Argument, Buffer, Result, Test, Value, set_arguments};

use super::inputs::Inputs;

/// The number of the program `aids.cl`.
pub const AIDS: usize = 1;

/// A multiple of every width.
pub const LANES: usize = 48;

/// Large groups cost a CPU device least. Even a short block has groups that it can vectorise across.
const GROUP_SIZES: (usize, usize) = (64, 1024);

/// A CPU shares its cores with the judge, so overlap gains nothing, and a block should stay in cache.
const CPU_BLOCK_PER_CORE: usize = 120 << 10;

/// Other devices do best with large transfers, three of them under way.
const OTHER_BLOCK: usize = 1 << 22;
const OTHER_SLOTS: usize = 3;

/// One block's buffers, with a queue of their own so that blocks overlap.
pub struct Slot {
    pub queue: Queue,
    pub input: Buffer<f32>,
    /// One for each width.
    pub outputs: Vec<Buffer<f32>>,
}

impl Slot {
    /// Runs a kernel of `aids.cl` on every place. Its last arguments are the outputs.
    pub fn run_aid(&self, kernel: &Kernel, first_arguments: &[&dyn Argument]) -> Result {
        let mut arguments = first_arguments.to_vec();
        arguments.extend(self.outputs.iter().map(|output| output as &dyn Argument));
        set_arguments(kernel, &arguments)?;
        self.queue.launch(kernel, &NdRange::of(&[self.input.len]), &[])?;
        Ok(())
    }
}

pub struct Rig {
    /// The most inputs in a block.
    pub block_len: usize,
    pub is_cpu: bool,
    pub slots: Vec<Slot>,
    pub widths: Vec<usize>,
    kernels: Vec<Kernel>,
    group_size: usize,
    /// Pinned host memory that is free to be read into.
    spare: RefCell<Vec<Host<f32>>>,
}

impl Rig {
    /// A rig for stretches of at most `longest` inputs.
    pub fn new(t: &Test<'_>, widths: Vec<usize>, longest: usize) -> Result<Rig> {
        let is_cpu =
            t.device.get::<cl_device_type>(named!(CL_DEVICE_TYPE))? & CL_DEVICE_TYPE_CPU != 0;
        let cores: cl_uint = t.device.get(named!(CL_DEVICE_MAX_COMPUTE_UNITS))?;
        let (best_len, most_slots) = match is_cpu {
            true => (OTHER_BLOCK.min(CPU_BLOCK_PER_CORE * cores.max(1) as usize), 1),
            false => (OTHER_BLOCK, OTHER_SLOTS),
        };
        // Three slots of seven buffers, and as many again pinned, in a third of the memory.
        let memory: cl_ulong = t.device.get(named!(CL_DEVICE_GLOBAL_MEM_SIZE))?;
        let block_len = longest.min(best_len).min(1 << (memory / 512).clamp(1, 1 << 30).ilog2());

        let kernels: Vec<Kernel> =
            widths.iter().map(|width| t.kernel(&format!("width{width}"))).collect::<Result<_>>()?;
        let mut most_items =
            (block_len / LANES).clamp(GROUP_SIZES.0, GROUP_SIZES.1).min(t.work_item_sizes()?[0]);
        for kernel in &kernels {
            // Well short of the maximum, where a device may run out of resources.
            most_items = most_items.min(t.work_group_size(kernel)? / 4);
        }
        let group_size = 1 << most_items.max(1).ilog2();
        let len = block_len.next_multiple_of(LANES * group_size);
        let slot = |_: usize| {
            let outputs = widths.iter().map(|_| t.output(len)).collect::<Result<_>>()?;
            Ok(Slot { queue: t.new_queue()?, input: t.output(len)?, outputs })
        };
        let slots =
            (0..longest.div_ceil(block_len).min(most_slots)).map(slot).collect::<Result<_>>()?;
        // The buffers were poisoned through another queue.
        t.queue.finish()?;
        Ok(Rig { block_len, is_cpu, slots, widths, kernels, group_size, spare: RefCell::default() })
    }

    /// Enqueues every width on a block. With a `preparer`, the device makes the inputs itself.
    pub fn enqueue(
        &self,
        t: &Test<'_>,
        slot: &Slot,
        block: &Inputs,
        preparer: Option<&Kernel>,
    ) -> Result {
        // Finite, since NaN is often the right result. Each width adds its index.
        let (poison, len) = (u32::from_ne_bytes([POISON; 4]), slot.input.len);
        if let Some(preparer) = preparer {
            slot.run_aid(
                preparer,
                &[&Value(block.indices.start as u32), &Value(poison), &slot.input],
            )?;
        } else {
            let mut inputs = vec![0.0; len];
            block.fill(0, &mut inputs[..block.len()]);
            slot.queue.write(&slot.input.memory, 0, &inputs)?;
            for (poison, output) in (poison..).zip(&slot.outputs) {
                slot.queue.fill(&output.memory, &poison, 0, output.bytes(), &[])?;
            }
        }
        for ((width, kernel), output) in self.widths.iter().zip(&self.kernels).zip(&slot.outputs) {
            let range = NdRange { local: vec![self.group_size], ..NdRange::of(&[len / width]) };
            t.launch_on(&slot.queue, kernel, &range, &[&slot.input, output])?;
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
