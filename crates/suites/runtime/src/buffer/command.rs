//! Every command on buffers as one structure, whose arguments a case may set or spoil.

use harness::cl::arg::{Named, Out};
use harness::cl::sys::*;
use harness::cl::{self, Event, Mem, Queue, call, create, named};

use super::raw::{self, Handle, Mapped, handle, read_only};
use super::shape::Shape;
use super::{FILLING, MAPPING, MIGRATING, MOVING, UNMAPPING};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Read,
    Write,
    Copy,
    ReadRect,
    WriteRect,
    CopyRect,
    Fill,
    Map,
    Unmap,
    Migrate,
}

impl Op {
    /// Its segment in case names, its function, and its section.
    fn row(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Op::Read => ("read", "clEnqueueReadBuffer", MOVING),
            Op::Write => ("write", "clEnqueueWriteBuffer", MOVING),
            Op::Copy => ("copy", "clEnqueueCopyBuffer", MOVING),
            Op::ReadRect => ("read_rect", "clEnqueueReadBufferRect", MOVING),
            Op::WriteRect => ("write_rect", "clEnqueueWriteBufferRect", MOVING),
            Op::CopyRect => ("copy_rect", "clEnqueueCopyBufferRect", MOVING),
            Op::Fill => ("fill", "clEnqueueFillBuffer", FILLING),
            Op::Map => ("map", "clEnqueueMapBuffer", MAPPING),
            Op::Unmap => ("unmap", "clEnqueueUnmapMemObject", UNMAPPING),
            Op::Migrate => ("migrate", "clEnqueueMigrateMemObjects", MIGRATING),
        }
    }

    pub fn name(self) -> &'static str {
        self.row().0
    }

    pub fn function(self) -> &'static str {
        self.row().1
    }

    pub fn section(self) -> &'static str {
        self.row().2
    }

    pub fn is_rect(self) -> bool {
        matches!(self, Op::ReadRect | Op::WriteRect | Op::CopyRect)
    }

    pub fn is_copy(self) -> bool {
        matches!(self, Op::Copy | Op::CopyRect)
    }

    pub fn is_read(self) -> bool {
        matches!(self, Op::Read | Op::ReadRect)
    }

    pub fn is_write(self) -> bool {
        matches!(self, Op::Write | Op::WriteRect)
    }

    /// Whether it blocks, in each way that it can be called.
    pub fn modes(self) -> &'static [bool] {
        if self.is_read() || self.is_write() || self == Op::Map { &[true, false] } else { &[false] }
    }
}

/// An array of a rectangle's command.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Array {
    Origin,
    OtherOrigin,
    Region,
}

#[derive(Clone)]
pub struct Command {
    pub op: Op,
    pub queue: Handle,
    /// For a copy, the target.
    pub buffer: Handle,
    /// Host memory, a pattern, a mapped region, the source of a copy, or one more object to migrate.
    pub other: Handle,
    pub shape: Shape,
    pub is_blocking: bool,
    /// Of a map or a migration.
    pub flags: Named<cl_bitfield>,
    /// What is passed as `NULL`. For a migration, any array stands for its list.
    pub missing: Option<Array>,
    pub object_count: cl_uint,
    pub wait_count: cl_uint,
    pub wait_list: Vec<Handle>,
}

pub struct Enqueued {
    pub event: Event,
    pub mapped: Option<Mapped>,
}

impl Command {
    pub fn new(op: Op, queue: &Queue, buffer: &Mem, other: Handle, shape: Shape) -> Command {
        Command {
            op,
            queue: handle(queue),
            buffer: handle(buffer),
            other,
            shape,
            is_blocking: true,
            flags: if op == Op::Map { named!(CL_MAP_WRITE) } else { named!(0) },
            missing: None,
            object_count: 2,
            wait_count: 0,
            wait_list: Vec::new(),
        }
    }

    pub fn after(self, events: &[&Event]) -> Command {
        let wait_list = events.iter().copied().map(handle).collect();
        Command { wait_count: events.len() as cl_uint, wait_list, ..self }
    }

    /// # Safety
    /// Unless the call must be refused, host memory must hold the region until the command is done.
    pub unsafe fn enqueue(&self) -> cl::Result<Enqueued> {
        let Command { op, queue, buffer, other, shape, flags, missing, .. } = self.clone();
        let Shape { region, buffer: near, other: far, pattern } = shape;
        let (offset, far_offset, size) = (near.origin[0], far.origin[0], region[0]);
        let block = raw::boolean(self.is_blocking);
        let given = |array: Array| if missing == Some(array) { 0 } else { 3 };
        let origin = &near.origin[..given(Array::Origin)];
        let far_origin = &far.origin[..given(Array::OtherOrigin)];
        let region = &region[..given(Array::Region)];
        let host = if other.0.is_null() { raw::null() } else { raw::offset_by(&other, far_offset) };
        let (count, list) = (self.wait_count, raw::list("cl_event", &self.wait_list));
        let (event, mut mapped) = (Out::<Event>::default(), None);

        macro_rules! send {
            ($function:ident($($argument:expr),*)) => {
                // SAFETY: passed on to the caller.
                unsafe { call!($function(queue, $($argument,)* count, list, &event)) }?
            };
        }
        macro_rules! send_rect {
            ($function:ident, $host:expr) => {
                send!($function(
                    buffer, block, origin, far_origin, region, near.row, near.slice, far.row,
                    far.slice, $host
                ))
            };
        }
        match op {
            Op::Read => send!(clEnqueueReadBuffer(buffer, block, offset, size, host)),
            Op::Write => send!(clEnqueueWriteBuffer(buffer, block, offset, size, read_only(host))),
            Op::Copy => {
                send!(clEnqueueCopyBuffer(other, buffer, far_offset, offset, size))
            }
            Op::ReadRect => send_rect!(clEnqueueReadBufferRect, other),
            Op::WriteRect => send_rect!(clEnqueueWriteBufferRect, read_only(other)),
            Op::CopyRect => send!(clEnqueueCopyBufferRect(
                other, buffer, far_origin, origin, region, far.row, far.slice, near.row, near.slice
            )),
            Op::Fill => send!(clEnqueueFillBuffer(buffer, read_only(other), pattern, offset, size)),
            Op::Map => {
                // SAFETY: passed on to the caller.
                mapped = Some(unsafe {
                    create!(clEnqueueMapBuffer(
                        queue, buffer, block, flags, offset, size, count, list, &event
                    ))
                }?);
            }
            Op::Unmap => send!(clEnqueueUnmapMemObject(buffer, other)),
            Op::Migrate => {
                let objects = if missing.is_some() { vec![] } else { vec![other, buffer] };
                let objects = raw::list("cl_mem", &objects);
                send!(clEnqueueMigrateMemObjects(self.object_count, objects, flags))
            }
        }
        Ok(Enqueued { event: event.take(op.function())?, mapped })
    }
}
