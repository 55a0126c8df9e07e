//! Moves the data of an acquire or a release, when the command's turn has come.
//!
//! In the application's queue the command is a marker, and then a barrier that waits for a user
//! event. Between the two, a thread copies the data through a queue of its own.

use std::ptr::{null, null_mut};
use std::sync::{Arc, mpsc};

use bridge_core::event::Event;
use bridge_core::ffi::{self, Result};
use bridge_core::{ask, call};
use cl::sys::*;
use xxhash_rust::xxh3::xxh3_128;

use crate::emulation;
use crate::gl::{Layout, allocate};
use crate::memory::{Memory, Shared};

const ORIGIN: *const usize = [0; 3].as_ptr();

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Acquire,
    Release,
}

pub struct Command {
    pub direction: Direction,
    pub objects: Vec<(Memory, Arc<Shared>)>,
}

struct Job {
    command: Command,
    queue: OwnQueue,
    after: Vec<Event>,
    copied: Event,
}

impl Command {
    /// All the handles must be valid.
    pub unsafe fn enqueue(
        self,
        queue: cl_command_queue,
        context: cl_context,
        wait_list: &[cl_event],
    ) -> Result<Event> {
        // SAFETY: the caller's promise.
        unsafe {
            if self.objects.is_empty() {
                return Event::marker(queue, wait_list);
            }
            let (own_queue, worker) = (OwnQueue::beside(queue, context)?, spawn_worker()?);
            let mut after = vec![Event::marker(queue, wait_list)?];
            // Even in an out-of-order queue, a release follows all earlier work.
            if self.direction == Direction::Release && !wait_list.is_empty() {
                after.push(Event::marker(queue, &[])?);
            }
            let copied = Event::user(context)?;
            let done = Event::barrier(queue, &[copied.raw()])?;
            call!(clFlush(queue));
            let job = Job { command: self, queue: own_queue, after, copied };
            worker.send(job).expect("the worker waits for its job");
            Ok(done)
        }
    }

    fn copy(&self, queue: &OwnQueue) -> Result<()> {
        let copy = if self.direction == Direction::Acquire { acquire } else { release };
        let outcome =
            self.objects.iter().try_for_each(|(memory, shared)| copy(queue, memory, shared));
        // Some drivers report a command as complete though its user event has failed.
        outcome.inspect_err(|code| eprintln!("clproof GL bridge: a copy failed with error {code}"))
    }
}

/// The thread starts before it has its job, so that a failure to start leaves no command waiting.
fn spawn_worker() -> Result<mpsc::Sender<Job>> {
    let (sender, receiver) = mpsc::channel::<Job>();
    let work = move || {
        if let Ok(Job { command, queue, after, copied }) = receiver.recv() {
            let outcome =
                after.iter().try_for_each(Event::wait).and_then(|()| command.copy(&queue));
            // Whoever sees the event complete must find none of the bridge's references left.
            drop((command, queue, after));
            copied.finish(outcome);
        }
    };
    std::thread::Builder::new().spawn(work).map_err(|_| CL_OUT_OF_HOST_MEMORY)?;
    Ok(sender)
}

/// A GL object that was deleted or redefined is left alone, here and in [`release`].
fn acquire(queue: &OwnQueue, memory: &Memory, shared: &Shared) -> Result<()> {
    let (mut acquired, object, layout) = (shared.acquired.lock(), shared.object, shared.layout);
    if acquired.is_some() {
        return Ok(());
    }
    let bytes = shared.gl.run(move |gl| {
        (gl.describe(object) == Ok(layout)).then(|| gl.read(object, layout)).transpose()
    })?;
    if let Some(bytes) = bytes {
        let bytes = emulation::hold(layout, bytes);
        queue.write(memory, emulation::held(layout), &bytes)?;
        *acquired = Some(xxh3_128(&bytes));
    }
    Ok(())
}

fn release(queue: &OwnQueue, memory: &Memory, shared: &Shared) -> Result<()> {
    let (mut acquired, object, layout) = (shared.acquired.lock(), shared.object, shared.layout);
    // A multisample image can only be read.
    let Some(hash) = acquired.take().filter(|_| layout.samples == 0) else { return Ok(()) };
    let bytes = queue.read(memory, emulation::held(layout))?;
    // Unchanged data must not undo what came through another memory object of the same GL object.
    if xxh3_128(&bytes) == hash {
        return Ok(());
    }
    shared.gl.run(move |gl| {
        if gl.describe(object) != Ok(layout) {
            return Ok(());
        }
        let Some(format) = layout.format.filter(|format| format.has_stencil()) else {
            return gl.write(object, layout, &bytes);
        };
        let mut texels = gl.read(object, layout)?;
        emulation::merge_depths(format, &bytes, &mut texels);
        gl.write(object, layout, &texels)
    })
}

/// An in-order queue of the bridge's. Data passes through a buffer, since the host may have no
/// access to the object.
struct OwnQueue {
    handle: cl_command_queue,
    context: cl_context,
}

// SAFETY: OpenCL's queues are thread-safe.
unsafe impl Send for OwnQueue {}

impl OwnQueue {
    unsafe fn beside(queue: cl_command_queue, context: cl_context) -> Result<Self> {
        // SAFETY: the caller's queue and its context.
        unsafe {
            let device: Vec<cl_device_id> = ask!(clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE))?;
            let device = *device.first().ok_or(CL_INVALID_COMMAND_QUEUE)?;
            let handle = ffi::make(|code| call!(clCreateCommandQueue(context, device, 0, code)))?;
            Ok(Self { handle, context })
        }
    }

    fn write(&self, dst: &Memory, layout: Layout, bytes: &[u8]) -> Result<()> {
        let (queue, dst, size, region) = (self.handle, dst.0, bytes.len(), layout.size.as_ptr());
        // SAFETY: the handles are ours, and both objects have this layout.
        unsafe {
            let src = Memory::buffer(self.context, CL_MEM_COPY_HOST_PTR, size, bytes.as_ptr())?;
            Event::of(|done| match layout.format {
                None => call!(clEnqueueCopyBuffer(queue, src.0, dst, 0, 0, size, 0, null(), done)),
                Some(_) => call!(clEnqueueCopyBufferToImage(
                    queue,
                    src.0,
                    dst,
                    0,
                    ORIGIN,
                    region,
                    0,
                    null(),
                    done
                )),
            })?
            .wait()
        }
    }

    fn read(&self, src: &Memory, layout: Layout) -> Result<Vec<u8>> {
        let (queue, src, size, region) = (self.handle, src.0, layout.bytes(), layout.size.as_ptr());
        let mut bytes = allocate(size)?;
        // SAFETY: the handles are ours, and the objects and the bytes have this layout.
        unsafe {
            let dst = Memory::buffer(self.context, CL_MEM_READ_WRITE, size, null())?;
            Event::of(|done| match layout.format {
                None => call!(clEnqueueCopyBuffer(queue, src, dst.0, 0, 0, size, 0, null(), done)),
                Some(_) => call!(clEnqueueCopyImageToBuffer(
                    queue,
                    src,
                    dst.0,
                    ORIGIN,
                    region,
                    0,
                    0,
                    null(),
                    done
                )),
            })?
            .wait()?;
            let place = bytes.as_mut_ptr().cast();
            ffi::check(call!(clEnqueueReadBuffer(
                queue,
                dst.0,
                CL_TRUE,
                0,
                size,
                place,
                0,
                null(),
                null_mut()
            )))?;
        }
        Ok(bytes)
    }
}

impl Drop for OwnQueue {
    fn drop(&mut self) {
        // SAFETY: the reference is ours.
        unsafe { call!(clReleaseCommandQueue(self.handle)) };
    }
}
