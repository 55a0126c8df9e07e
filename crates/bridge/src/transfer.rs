//! Moves the data of an acquire or a release, in the order of the queue.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc;

use bridge_core::call;
use bridge_core::event::Event;
use bridge_core::ffi::{self, Result};
use cl::sys::*;

use crate::context::Context;
use crate::layout::{Layout, Transfer};
use crate::memory::{Backing, Shared};

const ORIGIN: &[usize; 3] = &[0; 3];

/// An acquire or a release whose handles are all valid, and alive until the call returns.
pub struct Command<'a> {
    pub queue: cl_command_queue,
    pub context: Arc<Context>,
    pub objects: Vec<(cl_mem, Arc<Shared>)>,
    pub wait_list: &'a [cl_event],
}

impl Command<'_> {
    /// Reads Direct3D now, which the application may not touch from here on, and queues the data.
    pub fn acquire(&self) -> Result<Event> {
        if self.objects.is_empty() {
            return self.marker(self.wait_list);
        }
        // Behind a pending release, Direct3D is stale and the object already has the data.
        let changed =
            self.objects.iter().filter(|(_, it)| it.backing.pending_releases.load(SeqCst) == 0);
        let snapshots: Vec<Snapshot> = changed
            .map(|(handle, shared)| Snapshot::take(&self.context, *handle, &shared.backing))
            .collect::<Result<_>>()?;
        let copies: Vec<Event> =
            snapshots.iter().map(|it| self.upload(it)).collect::<Result<_>>()?;
        let mut events = self.wait_list.to_vec();
        events.extend(copies.iter().map(Event::raw));
        // A barrier, since even in an out-of-order queue all later work must see the data.
        // SAFETY: the queue and the events are valid.
        unsafe { Event::barrier(self.queue, &events) }
    }

    pub fn release(&self) -> Result<Event> {
        if self.objects.is_empty() {
            return self.marker(self.wait_list);
        }
        // Even in an out-of-order queue, a release follows all earlier work.
        let earlier_work = self.marker(&[])?;
        let after = [self.wait_list, &[earlier_work.raw()]].concat();
        let downloads: Vec<Download> = self
            .objects
            .iter()
            .map(|(handle, shared)| self.download(*handle, &shared.backing, &after))
            .collect::<Result<_>>()?;
        let in_background = self.context.user_sync
            && downloads.iter().all(|it| it.backing.resource.allow_other_threads());
        if in_background {
            let worker = spawn_worker()?;
            // SAFETY: the context is valid.
            let delivered = unsafe { Event::user(self.context.handle) }?;
            // Not the reads too: Intel's CPU runtime crashes if two of a marker's events fail.
            let done = self.marker(&[delivered.raw()])?;
            self.flush();
            worker.send((downloads, delivered)).expect("the worker waits for its job");
            return Ok(done);
        }
        let reads: Vec<cl_event> = downloads.iter().map(|it| it.read.raw()).collect();
        let done = self.marker(&reads)?;
        self.flush();
        // A terminated command is reported by its event, as for any other enqueue.
        if wait_for(&downloads).is_ok() {
            deliver(&downloads)?;
        }
        Ok(done)
    }

    fn marker(&self, wait_list: &[cl_event]) -> Result<Event> {
        // SAFETY: the queue and the events are valid.
        unsafe { Event::marker(self.queue, wait_list) }
    }

    fn flush(&self) {
        // SAFETY: the queue is valid. A failure shows when the commands are waited for.
        unsafe { call!(clFlush(self.queue)) };
    }

    fn upload(&self, snapshot: &Snapshot) -> Result<Event> {
        let &Snapshot { buffer, target, layout } = snapshot;
        let (queue, (count, events)) = (self.queue, ffi::counted(self.wait_list));
        let (origin, region) = (ORIGIN.as_ptr(), layout.size.as_ptr());
        // SAFETY: the handles are valid, and both objects have this layout.
        Event::of(|done| unsafe {
            match layout.format {
                None => call!(clEnqueueCopyBuffer(
                    queue,
                    buffer,
                    target,
                    0,
                    0,
                    layout.bytes(),
                    count,
                    events,
                    done
                )),
                Some(_) => call!(clEnqueueCopyBufferToImage(
                    queue, buffer, target, 0, origin, region, count, events, done
                )),
            }
        })
    }

    fn download(
        &self,
        source: cl_mem,
        backing: &Arc<Backing>,
        after: &[cl_event],
    ) -> Result<Download> {
        let layout = backing.resource.layout();
        let mut bytes = allocate(layout)?;
        let (queue, (count, events)) = (self.queue, ffi::counted(after));
        let (origin, region, place) =
            (ORIGIN.as_ptr(), layout.size.as_ptr(), bytes.as_mut_ptr().cast());
        // SAFETY: the handles are valid, and the `Download` keeps the bytes until the read ends.
        let read = Event::of(|done| unsafe {
            match layout.format {
                None => call!(clEnqueueReadBuffer(
                    queue,
                    source,
                    CL_FALSE,
                    0,
                    layout.bytes(),
                    place,
                    count,
                    events,
                    done
                )),
                Some(_) => call!(clEnqueueReadImage(
                    queue, source, CL_FALSE, origin, region, 0, 0, place, count, events, done
                )),
            }
        })?;
        backing.pending_releases.fetch_add(1, SeqCst);
        Ok(Download { read, bytes, backing: backing.clone() })
    }
}

fn allocate(layout: Layout) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(layout.bytes()).map_err(|_| CL_OUT_OF_HOST_MEMORY)?;
    bytes.resize(layout.bytes(), 0);
    Ok(bytes)
}

/// Direct3D's data in a buffer of the driver, which keeps it for as long as the queued copy needs.
struct Snapshot {
    buffer: cl_mem,
    target: cl_mem,
    layout: Layout,
}

impl Snapshot {
    fn take(context: &Context, target: cl_mem, backing: &Backing) -> Result<Self> {
        let layout = backing.resource.layout();
        let mut bytes = allocate(layout)?;
        backing
            .resource
            .copy(Transfer::FromDirect3d(&mut bytes))
            .map_err(|_| CL_OUT_OF_RESOURCES)?;
        let flags = CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR;
        // SAFETY: the context is valid, and the driver copies the bytes before it returns.
        let buffer = ffi::make(|code| unsafe {
            call!(clCreateBuffer(
                context.handle,
                flags,
                bytes.len(),
                bytes.as_mut_ptr().cast(),
                code
            ))
        })?;
        Ok(Self { buffer, target, layout })
    }
}

impl Drop for Snapshot {
    fn drop(&mut self) {
        // SAFETY: the reference is ours.
        unsafe { call!(clReleaseMemObject(self.buffer)) };
    }
}

/// An object's data on its way to Direct3D.
struct Download {
    read: Event,
    bytes: Vec<u8>,
    backing: Arc<Backing>,
}

impl Drop for Download {
    fn drop(&mut self) {
        // The driver may write to the bytes until the read has ended, well or badly.
        let _ = self.read.wait();
        self.backing.pending_releases.fetch_sub(1, SeqCst);
    }
}

fn wait_for(downloads: &[Download]) -> Result<()> {
    downloads.iter().try_for_each(|it| it.read.wait())
}

fn deliver(downloads: &[Download]) -> Result<()> {
    let write = |it: &Download| it.backing.resource.copy(Transfer::ToDirect3d(&it.bytes));
    downloads.iter().try_for_each(write).map_err(|_| CL_OUT_OF_RESOURCES)
}

/// Starts a thread that delivers one release and then completes a user event. It starts before it
/// has its job, so that a failure to start leaves no command waiting for that event.
fn spawn_worker() -> Result<mpsc::Sender<(Vec<Download>, Event)>> {
    let (sender, receiver) = mpsc::channel::<(Vec<Download>, Event)>();
    let work = move || {
        if let Ok((downloads, delivered)) = receiver.recv() {
            let outcome = wait_for(&downloads).and_then(|()| deliver(&downloads));
            // Whoever sees the event complete must find no Direct3D reference left here.
            drop(downloads);
            delivered.finish(outcome);
        }
    };
    std::thread::Builder::new().spawn(work).map_err(|_| CL_OUT_OF_HOST_MEMORY)?;
    Ok(sender)
}
