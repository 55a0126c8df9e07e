//! The kinds of buffer, and the words that stand for commands in names.

use fixtures::Site;
use fixtures::arguments::memory_flags;
use fixtures::command::Kind::{self, *};
use fixtures::memory::{HOST_POINTER, Memory, Storage};
use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::cl::{Mem, create};
use harness::{Result, Test};

#[derive(Clone, Copy)]
pub struct BufferKind {
    pub name: &'static str,
    pub flags: cl_mem_flags,
    /// The flags of a sub-buffer, if commands are to use one.
    pub sub_flags: Option<cl_mem_flags>,
}

const fn whole(name: &'static str, flags: cl_mem_flags) -> BufferKind {
    BufferKind { name, flags, sub_flags: None }
}

pub const PLAIN: BufferKind = whole("plain", 0);
pub const ALLOC_HOST_PTR: BufferKind = whole("alloc_host_ptr", CL_MEM_ALLOC_HOST_PTR);
pub const COPY_HOST_PTR: BufferKind = whole("copy_host_ptr", CL_MEM_COPY_HOST_PTR);
pub const USE_HOST_PTR: BufferKind = whole("use_host_ptr", CL_MEM_USE_HOST_PTR);

pub const WHOLE: [BufferKind; 5] = [
    PLAIN,
    ALLOC_HOST_PTR,
    COPY_HOST_PTR,
    whole("alloc_copy_host_ptr", CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR),
    USE_HOST_PTR,
];

const SUB_BUFFERS: [BufferKind; 2] = [
    BufferKind { name: "sub_buffer", ..PLAIN.sub_buffer(0) },
    BufferKind { name: "sub_buffer_of_host_ptr", ..USE_HOST_PTR.sub_buffer(0) },
];

impl BufferKind {
    pub fn all() -> impl Iterator<Item = BufferKind> {
        WHOLE.into_iter().chain(SUB_BUFFERS)
    }

    /// Those that `flags` may be added to.
    pub fn allowing(flags: cl_mem_flags) -> impl Iterator<Item = BufferKind> {
        let needs_contents = flags & CL_MEM_IMMUTABLE_EXT != 0;
        WHOLE.into_iter().filter(move |kind| !needs_contents || kind.flags & HOST_POINTER != 0)
    }

    pub fn with(self, flags: cl_mem_flags) -> BufferKind {
        BufferKind { flags: self.flags | flags, ..self }
    }

    pub const fn sub_buffer(self, flags: cl_mem_flags) -> BufferKind {
        BufferKind { sub_flags: Some(flags), ..self }
    }

    pub fn storage(self) -> Storage {
        match self.sub_flags {
            Some(flags) => Storage::SubBuffer { parent: self.flags, flags },
            None => Storage::Buffer(self.flags),
        }
    }

    /// A buffer that no command has used. Only for a whole one without a `host_ptr`.
    pub fn untouched(self, t: &Test<'_>, len: usize) -> Result<Mem> {
        // SAFETY: there is no host pointer.
        Ok(unsafe { create!(clCreateBuffer(t.context, memory_flags(self.flags), len, Null)) }?)
    }

    pub fn random(self, t: &Test<'_>, site: &Site, stream: u64, len: usize) -> Result<Memory> {
        Memory::random(t, site, self.storage(), stream, len)
    }
}

pub fn command_name(kind: Kind) -> &'static str {
    match kind {
        ReadBuffer => "read",
        WriteBuffer => "write",
        CopyBuffer => "copy",
        ReadBufferRect => "read_rect",
        WriteBufferRect => "write_rect",
        CopyBufferRect => "copy_rect",
        FillBuffer => "fill",
        MapBuffer => "map",
        Unmap => "unmap",
        Migrate => "migrate",
        _ => unreachable!("{kind:?} is no command on buffers"),
    }
}

pub fn blocking_name(blocking: bool) -> &'static str {
    if blocking { "blocking" } else { "non_blocking" }
}
