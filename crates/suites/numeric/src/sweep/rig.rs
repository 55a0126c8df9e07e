//! The device's side of a sweep: kernels, and a few sets of buffers that take blocks in turn.

use std::cell::RefCell;

use harness::cl::sys::*;
use harness::cl::{Host, Info, Kernel, NdRange, POISON, Pending, Queue, named};
use harness::oracle::Type;
use harness::oracle::model::{Aligned, BATCH};
use harness::oracle::simd::vectorised;
use harness::{Argument, Buffer, Result, Test, Value};
use rayon::prelude::*;

use super::inputs::{Inputs, LANES, Stretch, narrow};
use super::kernels::advance;
use super::memory::stream;
use super::{Form, Operation};

/// Even a short block has groups that a CPU device can vectorise across.
const LEAST_GROUP: usize = 64;

/// A CPU shares its cores with the judge, so overlap gains nothing, and a block should stay in cache.
const CPU_BYTES_PER_CORE: usize = 3 << 20;

/// Other devices do best with large transfers, three of them under way.
const OTHER_BYTES: usize = 192 << 20;
const OTHER_SLOTS: usize = 3;

/// Inputs are made this many at a time.
const CHUNK: usize = 16 * BATCH;

thread_local! {
    /// A chunk of each operand, on its way to a block.
    static STAGES: RefCell<Vec<Aligned<[u8; 8 * CHUNK]>>> =
        RefCell::new((0..3).map(|_| Aligned([0; 8 * CHUNK])).collect());
}

/// One block's buffers, with a queue of their own so that blocks overlap.
pub struct Slot {
    pub queue: Queue,
    pub inputs: Vec<Buffer<u8>>,
    /// One for each result. It has a stride for each form.
    pub outputs: Vec<Buffer<u8>>,
}

pub struct Rig {
    /// The most inputs in a block. Every launch is of this many.
    pub block_len: usize,
    /// A block's results and then a gap, which must stay poisoned.
    pub stride: usize,
    pub is_cpu: bool,
    pub slots: Vec<Slot>,
    pub forms: Vec<Form>,
    kernels: Vec<Kernel>,
    group_size: usize,
    /// Host memory that is free to be used for a transfer.
    spare: RefCell<Vec<Host<u8>>>,
}

impl Rig {
    /// A rig for stretches of at most `longest` inputs.
    pub fn new(
        t: &Test<'_>,
        operation: &Operation,
        forms: Vec<Form>,
        longest: usize,
    ) -> Result<Rig> {
        let is_cpu =
            t.device.get::<cl_device_type>(named!(CL_DEVICE_TYPE))? & CL_DEVICE_TYPE_CPU != 0;
        let cores: cl_uint = t.device.get(named!(CL_DEVICE_MAX_COMPUTE_UNITS))?;
        let (best_bytes, most_slots) = match is_cpu {
            true => (OTHER_BYTES.min(CPU_BYTES_PER_CORE * cores.max(1) as usize), 1),
            false => (OTHER_BYTES, OTHER_SLOTS),
        };
        // Sixteen sweeps, each with three slots and as much again pinned, in half of the memory.
        let memory: cl_ulong = t.device.get(named!(CL_DEVICE_GLOBAL_MEM_SIZE))?;
        let bytes_of = |types: &[Type]| types.iter().map(|ty| ty.bytes()).sum::<usize>();
        let input_bytes =
            bytes_of(&operation.operands) + forms.len() * bytes_of(&operation.results);
        let most_len = (memory / 192).min(best_bytes as u64) as usize / input_bytes;
        let most_len = most_len.min(operation.most_block_inputs);

        let kernels: Vec<Kernel> =
            forms.iter().map(|form| t.kernel(&form.name())).collect::<Result<_>>()?;
        // Large groups cost a CPU device least, but a block is padded to whole groups of every width.
        let mut most_items = (longest / LANES / 16).min(most_len / LANES / 2).max(LEAST_GROUP);
        most_items = most_items.min(operation.most_group_items).min(t.work_item_sizes()?[0]);
        for kernel in &kernels {
            // Well short of the maximum, where a device may run out of resources.
            most_items = most_items.min(t.work_group_size(kernel)? / 4);
        }
        let group_size = 1 << most_items.max(1).ilog2();
        let unit = BATCH.max(LANES * group_size);
        let (units, most_units) = (longest.div_ceil(unit), (most_len / unit).max(1));
        let blocks = units.div_ceil(most_units);
        let block_len = unit * units.div_ceil(blocks);

        let stride = block_len + BATCH;
        let buffers = |types: &[Type], len: usize| {
            types.iter().map(|ty| t.output(len * ty.bytes())).collect::<Result<_>>()
        };
        let slot = |_: usize| {
            let inputs = buffers(&operation.operands, block_len)?;
            let outputs = buffers(&operation.results, forms.len() * stride)?;
            Ok(Slot { queue: t.new_queue()?, inputs, outputs })
        };
        let slots = (0..blocks.min(most_slots)).map(slot).collect::<Result<_>>()?;
        // The buffers were poisoned through another queue.
        t.queue.finish()?;
        let spare = RefCell::default();
        Ok(Rig { block_len, stride, is_cpu, slots, forms, kernels, group_size, spare })
    }

    /// The inputs of a block, as they lie on the device.
    pub fn generate(
        &self,
        t: &Test<'_>,
        inputs: &Inputs<'_>,
        block: &Stretch,
    ) -> Result<Vec<Host<u8>>> {
        let types = &inputs.operation.operands;
        let hosts = types.iter().map(|ty| self.host_block(t, self.block_len * ty.bytes()));
        let mut hosts: Vec<Host<u8>> = hosts.collect::<Result<_>>()?;
        let fill = |chunk: usize, arrays: &mut [&mut [u8]]| {
            let Aligned(columns) = &mut Aligned([[0; BATCH]; 3]);
            for place in (0..arrays[0].len() / types[0].bytes()).step_by(BATCH) {
                inputs.fill(block, chunk * CHUNK + place, columns);
                for ((ty, column), array) in types.iter().zip(&*columns).zip(&mut *arrays) {
                    let bytes = &mut array[place * ty.bytes()..][..BATCH * ty.bytes()];
                    vectorised(
                        inputs.simd,
                        #[inline(always)]
                        || narrow(column, bytes),
                    );
                }
            }
        };
        // A CPU device wants its inputs in the cache. For another they would only crowd it.
        let is_cpu = self.is_cpu;
        let fill_chunk = |(chunk, mut arrays): (usize, Vec<&mut [u8]>)| {
            if is_cpu {
                return fill(chunk, &mut arrays);
            }
            STAGES.with_borrow_mut(|stages| {
                let staged = stages.iter_mut().zip(&arrays);
                let mut staged: Vec<&mut [u8]> =
                    staged.map(|(stage, array)| &mut stage.0[..array.len()]).collect();
                fill(chunk, &mut staged);
                staged.iter().zip(arrays).for_each(|(stage, array)| stream(stage, array));
            })
        };
        Host::rewrite(&mut hosts, |arrays| {
            let mut chunks: Vec<Vec<&mut [u8]>> = Vec::new();
            chunks.resize_with(self.block_len.div_ceil(CHUNK), Vec::new);
            for (ty, array) in types.iter().zip(arrays) {
                chunks
                    .iter_mut()
                    .zip(array.chunks_mut(CHUNK * ty.bytes()))
                    .for_each(|(chunk, piece)| chunk.push(piece));
            }
            t.parallel(|| chunks.into_par_iter().enumerate().for_each(fill_chunk));
        });
        Ok(hosts)
    }

    /// Starts bringing inputs to the device, and poisons the outputs.
    pub fn upload(&self, slot: &Slot, hosts: Vec<Host<u8>>) -> Result<Vec<Pending<Host<u8>>>> {
        // The poison is finite in every type, since NaN is often the right result.
        for output in &slot.outputs {
            slot.queue.fill(&output.memory, &[POISON; 128], 0, output.bytes(), &[])?;
        }
        let write = |(host, input): (Host<u8>, &Buffer<u8>)| {
            Ok(slot.queue.write_later(&input.memory, 0, host, &[])?)
        };
        hosts.into_iter().zip(&slot.inputs).map(write).collect()
    }

    /// Something for each output of each slot.
    pub fn for_each_output<T>(
        &self,
        make: impl Fn(&Buffer<u8>) -> Result<T>,
    ) -> Result<Vec<Vec<T>>> {
        self.slots.iter().map(|slot| slot.outputs.iter().map(&make).collect()).collect()
    }

    pub fn launch_forms(&self, t: &Test<'_>, slot: &Slot) -> Result {
        for (index, (form, kernel)) in self.forms.iter().zip(&self.kernels).enumerate() {
            let first = Value((index * self.stride) as u32);
            let buffers =
                slot.inputs.iter().chain(&slot.outputs).map(|buffer| buffer as &dyn Argument);
            let arguments: Vec<&dyn Argument> = buffers.chain([&first as &dyn Argument]).collect();
            let range = NdRange {
                local: vec![self.group_size],
                ..NdRange::of(&[self.block_len / form.width])
            };
            if self.forms.len() == 1 && form.keeps_to_its_lanes() {
                for (buffers, len) in [(&slot.inputs, self.block_len), (&slot.outputs, self.stride)]
                {
                    buffers.iter().for_each(|it| it.note_per_item(it.len / len * form.width));
                }
                // `first` is zero, so these do nothing.
                for (result, output) in slot.outputs.iter().enumerate() {
                    output.note_writer(0..0, &format!("    {}\n", advance(result)));
                }
            }
            t.launch_on(&slot.queue, kernel, &range, &arguments)?;
        }
        Ok(())
    }

    /// Host memory for a transfer: pinned, unless the device is a CPU.
    pub fn host_block(&self, t: &Test<'_>, bytes: usize) -> Result<Host<u8>> {
        let mut spare = self.spare.borrow_mut();
        match spare.iter().position(|host| host.values().len() == bytes) {
            Some(index) => Ok(spare.swap_remove(index)),
            None if self.is_cpu => Ok(Host::new(bytes)),
            None => t.pinned(bytes),
        }
    }

    /// Takes back what [`host_block`](Self::host_block) gave.
    pub fn spare(&self, host: Host<u8>) {
        self.spare.borrow_mut().push(host);
    }

    /// Starts bringing the start of a buffer to the host: mapped on a CPU, else read.
    pub fn fetch(
        &self,
        t: &Test<'_>,
        slot: &Slot,
        buffer: &Buffer<u8>,
        bytes: usize,
    ) -> Result<Pending<Host<u8>>> {
        Ok(match self.is_cpu {
            true => slot.queue.map_later(&buffer.memory, named!(CL_MAP_READ), 0, bytes, &[])?,
            false => slot.queue.read_later(&buffer.memory, 0, self.host_block(t, bytes)?, &[])?,
        })
    }

    /// Takes back what [`fetch`](Self::fetch) gave.
    pub fn release(&self, host: Host<u8>) -> Result {
        if self.is_cpu {
            return Ok(host.unmap()?);
        }
        self.spare(host);
        Ok(())
    }

    pub fn check_guards(&self, t: &Test<'_>) -> Result {
        for slot in &self.slots {
            slot.queue.finish()?;
            slot.outputs
                .iter()
                .chain(&slot.inputs)
                .try_for_each(|buffer| t.check_guards(buffer))?;
        }
        Ok(())
    }
}
