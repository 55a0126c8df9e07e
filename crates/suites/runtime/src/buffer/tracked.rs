//! A buffer of any kind, beside a model of what it must hold.

use std::ops::Range;

use harness::cl::sys::*;
use harness::cl::{Context, Host, Mem, Queue, named};
use harness::{Requirement, Result, Test};

use super::raw::{self, Handle};
use super::team::alignment_of;
use crate::random_bytes;

pub const IMMUTABLE: Requirement = Requirement::Extension("cl_ext_immutable_memory_objects");

pub const HOST_POINTER: cl_mem_flags = CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;

/// A way to make a buffer.
#[derive(Clone, Copy)]
pub struct Storage {
    pub name: &'static str,
    pub flags: cl_mem_flags,
    /// The flags of a sub-buffer, if commands are to use one.
    pub sub_flags: Option<cl_mem_flags>,
}

const fn whole(name: &'static str, flags: cl_mem_flags) -> Storage {
    Storage { name, flags, sub_flags: None }
}

pub const PLAIN: Storage = whole("plain", 0);
pub const USE_HOST_PTR: Storage = whole("use_host_ptr", CL_MEM_USE_HOST_PTR);

pub const WHOLE: [Storage; 5] = [
    PLAIN,
    whole("alloc_host_ptr", CL_MEM_ALLOC_HOST_PTR),
    whole("copy_host_ptr", CL_MEM_COPY_HOST_PTR),
    whole("alloc_copy_host_ptr", CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR),
    USE_HOST_PTR,
];

pub const PARTS: [Storage; 2] = [
    Storage { name: "sub_buffer", ..PLAIN.part(0) },
    Storage { name: "sub_buffer_of_host_ptr", ..USE_HOST_PTR.part(0) },
];

impl Storage {
    pub fn all() -> impl Iterator<Item = Storage> {
        WHOLE.into_iter().chain(PARTS)
    }

    /// Those that `flags` may be added to.
    pub fn allowing(flags: cl_mem_flags) -> impl Iterator<Item = Storage> {
        let needs_contents = flags & CL_MEM_IMMUTABLE_EXT != 0;
        WHOLE.into_iter().filter(move |kind| !needs_contents || kind.flags & HOST_POINTER != 0)
    }

    pub fn with(self, flags: cl_mem_flags) -> Storage {
        Storage { flags: self.flags | flags, ..self }
    }

    pub const fn part(self, flags: cl_mem_flags) -> Storage {
        Storage { sub_flags: Some(flags), ..self }
    }
}

/// Where buffers are made and commands go.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub t: &'a Test<'a>,
    pub context: &'a Context,
    pub queue: &'a Queue,
}

impl<'a> Site<'a> {
    pub fn of(t: &'a Test<'a>) -> Self {
        Site { t, context: t.context, queue: &t.queue }
    }

    /// A buffer of seeded bytes; each `stream` gives others.
    pub fn random(self, storage: Storage, stream: u64, len: usize) -> Result<Tracked<'a>> {
        self.holding(storage, &random_bytes(self.t, stream, len))
    }

    pub fn holding(self, storage: Storage, contents: &[u8]) -> Result<Tracked<'a>> {
        // The rest of a parent is the guard of its sub-buffer.
        let origin = if storage.sub_flags.is_some() { 3 * alignment_of(self.t.device)? } else { 0 };
        let guard = random_bytes(self.t, u64::MAX, origin);
        let model = [&guard, contents, &guard].concat();
        let (flags, len) = (storage.flags, model.len());

        let mut host = (flags & HOST_POINTER != 0).then(|| Host::of(&model));
        let pointer = host.as_mut().map_or(raw::null(), Host::pointer);
        // A driver may use the block until it deletes the buffer, which may be at any later time.
        let lent = host.take_if(|_| flags & CL_MEM_USE_HOST_PTR != 0).map(Box::new).map(Box::leak);
        // SAFETY: the block has this length, and is never freed if it stays in use.
        let whole = unsafe { raw::buffer(self.context, flags, len, pointer) }?;
        if let Some(copied) = &mut host {
            copied.write(0, &vec![0; len]);
        } else if lent.is_none() && host_may_write(flags) {
            self.queue.write(&whole, 0, &model)?;
        } else if lent.is_none() {
            let staging = self.holding(PLAIN, &model)?;
            self.queue.copy((&staging.memory, 0), (&whole, 0), len, &[])?.wait()?;
        }

        let window = origin..origin + contents.len();
        let (memory, parent) = match storage.sub_flags {
            Some(flags) => (raw::sub_buffer(&whole, flags, window.clone())?, Some(whole)),
            None => (whole, None),
        };
        Ok(Tracked { site: self, memory, parent, flags, lent, window, model })
    }
}

pub fn host_may_read(flags: cl_mem_flags) -> bool {
    flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS) == 0
}

pub fn host_may_write(flags: cl_mem_flags) -> bool {
    flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS | CL_MEM_IMMUTABLE_EXT) == 0
}

pub struct Tracked<'a> {
    pub site: Site<'a>,
    pub memory: Mem,
    pub parent: Option<Mem>,
    /// Of the parent, if there is one.
    flags: cl_mem_flags,
    lent: Option<&'static mut Host<u8>>,
    pub window: Range<usize>,
    model: Vec<u8>,
}

impl Tracked<'_> {
    pub fn bytes(&self) -> &[u8] {
        &self.model[self.window.clone()]
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.model[self.window.clone()]
    }

    /// Where `memory` starts in the block that was lent with `CL_MEM_USE_HOST_PTR`.
    pub fn host_address(&mut self) -> Option<Handle> {
        Some(raw::offset_by(&self.lent.as_mut()?.pointer(), self.window.start))
    }

    /// Compares the buffer, or all of its parent, with the model.
    pub fn check(&self, what: &str) -> Result {
        let Site { t, context, queue } = self.site;
        let (whole, len) = (self.parent.as_ref().unwrap_or(&self.memory), self.model.len());
        let found: Host<u8> = if host_may_read(self.flags) {
            queue.read(whole, 0, len)?
        } else {
            let staging = context.buffer(named!(CL_MEM_READ_WRITE), len)?;
            queue.copy((whole, 0), (&staging, 0), len, &[])?;
            queue.read(&staging, 0, len)?
        };
        t.check_host_guards(&found)?;
        self.lent.iter().try_for_each(|lent| t.check_host_guards(lent))?;
        match self.parent {
            Some(_) => {
                let what = format!("{what} (bytes {:?} of the parent that is shown)", self.window);
                t.expect_equal(what, &found, &self.model)
            }
            None => t.expect_equal(what, &found, &self.model),
        }
    }
}
