//! Gives a chain to the driver, and compares what comes of it with the model.

use std::mem::ManuallyDrop;

use fixtures::arguments::handle;
use fixtures::command::{Command, Kind, Operand};
use fixtures::events::{barrier, wait_for_all};
use fixtures::{Site, out_of_order_queue};
use harness::cl::sys::*;
use harness::cl::{self, Event, Host, Kernel, Mem, NdRange, Queue, named};
use harness::{Hold, Result, Test, Value, set_arguments};

use super::model::Model;
use super::order::{Order, wait_lists};
use super::step::{Action, BYTES, Link, Region, Step};

struct Objects {
    queues: Vec<Queue>,
    buffers: Vec<Mem>,
    kernel: Kernel,
    site: Site,
}

pub fn run(t: &Test<'_>, orders: &[Order], steps: &[Step]) -> Result {
    let mut model = Model::new();
    let objects = Objects::new(t, orders, &model)?;
    let hosts = objects.enqueue_all(t, steps, &wait_lists(orders, steps))?;
    for (index, (step, host)) in steps.iter().zip(&hosts).enumerate() {
        t.check_host_guards(host)?;
        if let Some(expected) = model.apply(step) {
            t.expect_equal(format_args!("what step {index} read"), host, &expected)?;
        }
    }
    for (index, (buffer, expected)) in objects.buffers.iter().zip(&model.buffers).enumerate() {
        let found: Host<u8> = t.queue.read(buffer, 0, BYTES)?;
        t.expect_equal(format_args!("buffer {index} after the last step"), &found, expected)?;
    }
    Ok(())
}

impl Objects {
    fn new(t: &Test<'_>, orders: &[Order], model: &Model) -> Result<Objects> {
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
        Ok(Objects { queues, buffers, kernel: t.kernel("mix")?, site: Site::of(t)? })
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
                self.end_hold(hold.take())?;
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
                Action::Transfer(kind) if kind.is_write() => Host::of(&step.data()),
                _ => Host::new(step.src.or(step.dst).map_or(0, |region| region.len())),
            });
            let event = self.enqueue(step, hosts.last_mut().expect("it was just added"), &after)?;
            events.push(event);
        }
        self.end_hold(hold)?;
        self.queues.iter().try_for_each(Queue::flush)?;
        wait_for_all(&events.iter().collect::<Vec<&Event>>())?;
        self.queues.iter().try_for_each(Queue::finish)?;
        Ok(ManuallyDrop::into_inner(hosts))
    }

    fn end_hold(&self, hold: Option<Hold>) -> Result {
        let Some(hold) = hold else { return Ok(()) };
        self.queues.iter().try_for_each(Queue::flush)?;
        hold.pause();
        hold.release()
    }

    fn enqueue(&self, step: &Step, host: &mut Host<u8>, after: &[&Event]) -> cl::Result<Event> {
        let region = step.dst.or(step.src).expect("a step has a region");
        let kind = match step.action {
            Action::Transfer(kind) => kind,
            Action::Fill(_) => Kind::FillBuffer,
            Action::Kernel => return self.launch(step, after),
            Action::MapRead | Action::MapWrite | Action::MapInvalidate => {
                return self.through_map(step, region, host, after);
            }
        };
        let [src, dst] = [step.src, step.dst].map(|region| {
            let Some(region) = region else { return Operand::new(host.pointer()) };
            let mut operand = Operand::new(handle(&self.buffers[region.buffer]));
            operand.place(region.layout);
            operand
        });
        let mut command = Command::new(kind, &self.site, src, dst, region.size).after(after);
        command.submission.queue = handle(&self.queues[step.queue]);
        command.blocking = step.is_blocking;
        if let Action::Fill(pattern_size) = step.action {
            command.set_pattern(&step.data()[..pattern_size]);
        }
        // SAFETY: `host` holds the region, and stays until the command is complete.
        Ok(unsafe { command.enqueue() }?.event)
    }

    fn launch(&self, step: &Step, after: &[&Event]) -> cl::Result<Event> {
        let (src, dst) = step.src.zip(step.dst).expect("a kernel has both");
        let buffer = |region: Region| &self.buffers[region.buffer];
        let offset = |region: Region| Value(region.offset() as cl_uint);
        set_arguments(&self.kernel, &[buffer(src), buffer(dst), &offset(src), &offset(dst)])?;
        // Some drivers compile a kernel again for each local size.
        let range = NdRange { local: vec![1], ..NdRange::of(&[dst.len()]) };
        self.queues[step.queue].launch(&self.kernel, &range, after)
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
            queue.map_later(buffer, flags, region.offset(), region.len(), after)?.wait()?;
        seen.copy_from(&mapped);
        if step.dst.is_some() {
            mapped.write(0, &step.data());
        }
        mapped.unmap()?;
        queue.marker(&[])
    }
}
