//! Gives a chain to the driver, and compares what comes of it with the model.

use std::mem::ManuallyDrop;

use harness::cl::arg::Bytes;
use harness::cl::sys::*;
use harness::cl::{self, Event, Host, Kernel, Mem, NdRange, Queue, enqueue, named};
use harness::{Hold, Result, Test, Value, set_arguments};

use super::model::Model;
use super::order::{Order, wait_lists};
use super::step::{Action, BYTES, Link, Region, Step};
use crate::event::calls::{barrier, wait_for_all};
use crate::queue::kinds::out_of_order_queue;

const CORNER: &[usize] = &[0; 3];

struct Rig {
    queues: Vec<Queue>,
    buffers: Vec<Mem>,
    kernel: Kernel,
}

pub fn run(t: &Test<'_>, orders: &[Order], steps: &[Step]) -> Result {
    let mut model = Model::new();
    let rig = Rig::new(t, orders, &model)?;
    let hosts = rig.enqueue_all(t, steps, &wait_lists(orders, steps))?;
    for (index, (step, host)) in steps.iter().zip(&hosts).enumerate() {
        t.check_host_guards(host)?;
        if let Some(expected) = model.apply(step) {
            t.expect_equal(format_args!("what step {index} read"), host, &expected)?;
        }
    }
    for (index, (buffer, expected)) in rig.buffers.iter().zip(&model.buffers).enumerate() {
        let found: Host<u8> = t.queue.read(buffer, 0, BYTES)?;
        t.expect_equal(format_args!("buffer {index} after the last step"), &found, expected)?;
    }
    Ok(())
}

impl Rig {
    fn new(t: &Test<'_>, orders: &[Order], model: &Model) -> Result<Rig> {
        let queue = |order: &Order| match order {
            Order::In => t.context.queue(t.device, named!(0)),
            Order::OutOf => out_of_order_queue(t.context, t.device),
        };
        let flags = [named!(CL_MEM_READ_WRITE), named!(CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR)];
        let mut buffers = Vec::new();
        for (bytes, flags) in model.buffers.iter().zip(flags.into_iter().cycle()) {
            let buffer = t.context.buffer(flags, BYTES)?;
            t.queue.write(&buffer, 0, bytes)?;
            buffers.push(buffer);
        }
        t.queue.finish()?;
        let queues = orders.iter().map(queue).collect::<cl::Result<_>>()?;
        Ok(Rig { queues, buffers, kernel: t.kernel("mix")? })
    }

    /// Returns each step's host memory, once all are complete.
    fn enqueue_all(
        &self,
        t: &Test<'_>,
        steps: &[Step],
        waits: &[Vec<usize>],
    ) -> Result<Vec<Host<u8>>> {
        // If a call is refused, earlier commands may yet use these.
        let mut hosts: ManuallyDrop<Vec<Host<u8>>> = ManuallyDrop::default();
        let (mut events, mut hold): (Vec<Event>, Option<Hold>) = (Vec::new(), None);
        for (step, waits) in steps.iter().zip(waits) {
            if step.is_blocking {
                self.let_go(hold.take())?;
            } else if step.is_held && hold.is_none() {
                hold = Some(Hold::new(t.context)?);
            }
            for earlier in waits.iter().filter(|earlier| steps[**earlier].queue != step.queue) {
                self.queues[steps[*earlier].queue].flush()?;
            }
            let queue = &self.queues[step.queue];
            let mut after: Vec<&Event> = waits.iter().map(|earlier| &events[*earlier]).collect();
            let marker: Event;
            match step.link {
                Link::Marker if !after.is_empty() => {
                    marker = queue.marker(&after)?;
                    after = vec![&marker];
                }
                Link::Barrier if !after.is_empty() => {
                    drop(barrier(queue, &std::mem::take(&mut after))?)
                }
                _ => {}
            }
            after.extend(hold.as_ref().filter(|_| step.is_held).map(Hold::event));
            hosts.push(match step.action {
                Action::Write | Action::WriteRect => Host::of(&step.data()),
                _ => Host::new(step.from.or(step.to).map_or(0, |region| region.len())),
            });
            let event = self.enqueue(step, hosts.last_mut().expect("it was just added"), &after)?;
            events.push(event);
        }
        self.let_go(hold)?;
        self.queues.iter().try_for_each(Queue::flush)?;
        wait_for_all(&events.iter().collect::<Vec<&Event>>())?;
        self.queues.iter().try_for_each(Queue::finish)?;
        Ok(ManuallyDrop::into_inner(hosts))
    }

    fn let_go(&self, hold: Option<Hold>) -> Result {
        let Some(hold) = hold else { return Ok(()) };
        self.queues.iter().try_for_each(Queue::flush)?;
        hold.pause();
        hold.release()
    }

    #[rustfmt::skip]
    fn enqueue(&self, step: &Step, host: &mut Host<u8>, after: &[&Event]) -> cl::Result<Event> {
        let q = &self.queues[step.queue];
        let from = step.from.or(step.to).expect("a step has a region");
        let to = step.to.unwrap_or(from);
        let (source, target) = (&self.buffers[from.buffer], &self.buffers[to.buffer]);
        let (len, size) = (to.len(), &to.size[..]);
        let blocking = if step.is_blocking { named!(CL_TRUE) } else { named!(CL_FALSE) };
        // SAFETY: `host` has `len` bytes, and stays until the command is complete.
        unsafe {
            match step.action {
                Action::Read => enqueue!(clEnqueueReadBuffer(q, source, blocking, from.origin[0], len, host.pointer()), after),
                Action::Write => enqueue!(clEnqueueWriteBuffer(q, target, blocking, to.origin[0], len, host.const_pointer()), after),
                Action::Copy => q.copy((source, from.origin[0]), (target, to.origin[0]), len, after),
                Action::ReadRect => enqueue!(clEnqueueReadBufferRect(q, source, blocking, &from.origin[..], CORNER, size, from.row_pitch, from.slice_pitch, 0, 0, host.pointer()), after),
                Action::WriteRect => enqueue!(clEnqueueWriteBufferRect(q, target, blocking, &to.origin[..], CORNER, size, to.row_pitch, to.slice_pitch, 0, 0, host.const_pointer()), after),
                Action::CopyRect => enqueue!(clEnqueueCopyBufferRect(q, source, target, &from.origin[..], &to.origin[..], size, from.row_pitch, from.slice_pitch, to.row_pitch, to.slice_pitch), after),
                Action::Fill(pattern) => enqueue!(clEnqueueFillBuffer(q, target, Bytes(&step.data()[..pattern]), pattern, to.origin[0], len), after),
                Action::Kernel => {
                    let offset = |region: Region| Value(region.origin[0] as cl_uint);
                    set_arguments(&self.kernel, &[source, target, &offset(from), &offset(to)])?;
                    // Some drivers compile a kernel again for each local size.
                    q.launch(&self.kernel, &NdRange { local: vec![1], ..NdRange::of(&[len]) }, after)
                }
                Action::MapRead | Action::MapWrite | Action::MapInvalidate => self.through_map(step, to, host, after),
            }
        }
    }

    /// Copies what the mapping shows to `seen`, and returns an event that follows the unmapping.
    fn through_map(
        &self,
        step: &Step,
        region: Region,
        seen: &mut Host<u8>,
        after: &[&Event],
    ) -> cl::Result<Event> {
        let (queue, buffer) = (&self.queues[step.queue], &self.buffers[region.buffer]);
        let flags = match step.action {
            Action::MapRead => named!(CL_MAP_READ),
            Action::MapWrite => named!(CL_MAP_WRITE),
            _ => named!(CL_MAP_WRITE_INVALIDATE_REGION),
        };
        let mut mapped: Host<u8> =
            queue.map_later(buffer, flags, region.origin[0], region.len(), after)?.wait()?;
        seen.copy_from(&mapped);
        if step.to.is_some() {
            mapped.write(0, &step.data());
        }
        mapped.unmap()?;
        queue.marker(&[])
    }
}
