//! The ways to spoil a valid command.

use harness::Requirement;
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{Version, named};

use crate::buffer::command::Op::{self, *};
use crate::buffer::command::{Array, Command};
use crate::buffer::pipe::PIPES;
use crate::buffer::raw::{Handle, UNKNOWN_FLAG, offset_by};
use crate::buffer::shape::{Layout, Shape, linear, pitched, rectangle, repeated};

/// The length of each buffer: eight slices of eight rows of 16 bytes.
pub const BYTES: usize = 1024;

const GRID: Layout = pitched([1, 1, 1], 16, 128);

pub fn valid_shape(op: Op) -> Shape {
    match op {
        Fill => repeated(4, 4, 24),
        _ if op.is_rect() => rectangle([8, 2, 2], GRID, GRID),
        // So short that a driver which counts it in pixels stays within bounds.
        _ => linear(8, 12, 32),
    }
}

/// What a spoiled command may need beside the valid one's objects.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prop {
    Null,
    SameBuffer,
    /// Nothing, but the buffers lie between guards on the host. There a driver that runs past
    /// their ends harms no later case.
    Guards,
    StandInEvent,
    StandInBuffer,
    ForeignBuffer,
    ForeignEvent,
    Image,
    Pipe,
    /// A user event that ended with an error.
    FailedEvent,
    /// One that will, once the call has had time to block.
    FailingEvent,
    /// A sub-buffer that only another device of the context can use.
    Misaligned,
    /// A sub-buffer of all of the buffer; the command's own buffer becomes another.
    Sibling,
    /// The buffer, of which a part is mapped for writing.
    MappedBuffer,
    /// The address of a region that is mapped from the other buffer.
    OtherMapping,
}

impl Prop {
    pub fn terminates(self) -> bool {
        matches!(self, Prop::FailedEvent | Prop::FailingEvent)
    }

    pub fn requirement(self) -> Option<Requirement> {
        match self {
            Prop::Image => Some(Requirement::Images),
            Prop::Pipe => Some(PIPES),
            // Earlier versions leave overlapping mappings undefined.
            Prop::MappedBuffer => Some(Requirement::Version(Version(2, 0))),
            _ => None,
        }
    }
}

/// A variant's name, and how it changes the command, given the prop.
pub type Way = (&'static str, fn(&mut Command, Handle));

pub struct Spoil {
    pub name: &'static str,
    pub ops: &'static [Op],
    pub code: cl_int,
    pub prop: Prop,
    pub ways: &'static [Way],
}

const fn with(
    prop: Prop,
    name: &'static str,
    ops: &'static [Op],
    code: cl_int,
    ways: &'static [Way],
) -> Spoil {
    Spoil { name, ops, code, prop, ways }
}

const fn value(name: &'static str, ops: &'static [Op], ways: &'static [Way]) -> Spoil {
    with(Prop::Null, name, ops, CL_INVALID_VALUE, ways)
}

const fn bounds(name: &'static str, ops: &'static [Op], ways: &'static [Way]) -> Spoil {
    with(Prop::Guards, name, ops, CL_INVALID_VALUE, ways)
}

const ALL: &[Op] = &[Read, Write, Copy, ReadRect, WriteRect, CopyRect, Fill, Map, Unmap, Migrate];
const ON_BUFFERS: &[Op] = &[Read, Write, Copy, ReadRect, WriteRect, CopyRect, Fill, Map];
const BLOCKING: &[Op] = &[Read, Write, ReadRect, WriteRect, Map];
const COPIES: &[Op] = &[Copy, CopyRect];
const RECTS: &[Op] = &[ReadRect, WriteRect, CopyRect];

const QUEUE: &[Way] = &[("queue", |c, prop| c.queue = prop)];
const BUFFER: &[Way] = &[("buffer", |c, prop| c.buffer = prop)];
const OTHER: &[Way] = &[("other", |c, prop| c.other = prop)];
const LAST_EVENT: &[Way] = &[EVENT[1]];
const EVENT: &[Way] =
    &[("first", |c, prop| c.wait_list[0] = prop), ("last", |c, prop| c.wait_list[1] = prop)];

const OVERLAPS: &[Way] = &[
    ("same_region", |c, same| (c.other, c.shape.other) = (same, c.shape.buffer)),
    ("last_byte", |c, same| (c.other, c.shape.other) = (same, last_byte(c.shape))),
    ("first_byte", |c, same| {
        (c.other, c.shape.other, c.shape.buffer) = (same, c.shape.buffer, last_byte(c.shape))
    }),
];

/// A layout whose first byte is the last of the shape's region in its buffer.
fn last_byte(shape: Shape) -> Layout {
    let origin = [0, 1, 2].map(|axis| shape.buffer.origin[axis] + shape.region[axis] - 1);
    Layout { origin, ..shape.buffer }
}

/// Makes a copy one within its target, between regions that lie far apart.
fn within(c: &mut Command, row: usize, slice: usize) {
    (c.other, c.shape.other) = (c.buffer.clone(), pitched([0, 0, 5], row, slice));
}

pub const SPOILS: &[Spoil] = &[
    with(Prop::Null, "null_queue", ALL, CL_INVALID_COMMAND_QUEUE, QUEUE),
    with(Prop::StandInEvent, "wrong_kind_of_queue", ALL, CL_INVALID_COMMAND_QUEUE, QUEUE),
    with(Prop::Null, "null_buffer", ALL, CL_INVALID_MEM_OBJECT, BUFFER),
    with(Prop::Null, "null_source", COPIES, CL_INVALID_MEM_OBJECT, OTHER),
    with(Prop::StandInEvent, "wrong_kind_of_buffer", ALL, CL_INVALID_MEM_OBJECT, BUFFER),
    with(Prop::StandInEvent, "wrong_kind_of_source", COPIES, CL_INVALID_MEM_OBJECT, OTHER),
    with(Prop::Image, "image", ON_BUFFERS, CL_INVALID_MEM_OBJECT, BUFFER),
    with(Prop::Image, "image_as_source", COPIES, CL_INVALID_MEM_OBJECT, OTHER),
    with(Prop::Pipe, "pipe", &[Unmap], CL_INVALID_MEM_OBJECT, BUFFER),
    with(Prop::ForeignBuffer, "foreign_buffer", ALL, CL_INVALID_CONTEXT, BUFFER),
    with(Prop::ForeignBuffer, "foreign_source", COPIES, CL_INVALID_CONTEXT, OTHER),
    with(Prop::ForeignEvent, "foreign_event", ALL, CL_INVALID_CONTEXT, EVENT),
    with(
        Prop::Null,
        "wait_count",
        ALL,
        CL_INVALID_EVENT_WAIT_LIST,
        &[("no_list", |c, _| c.wait_list.clear()), ("no_count", |c, _| c.wait_count = 0)],
    ),
    with(Prop::Null, "null_event", ALL, CL_INVALID_EVENT_WAIT_LIST, EVENT),
    with(Prop::StandInBuffer, "wrong_kind_of_event", ALL, CL_INVALID_EVENT_WAIT_LIST, EVENT),
    with(
        Prop::FailedEvent,
        "failed_event",
        BLOCKING,
        CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
        LAST_EVENT,
    ),
    with(
        Prop::FailingEvent,
        "failing_event",
        BLOCKING,
        CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
        LAST_EVENT,
    ),
    with(Prop::Misaligned, "misaligned", ON_BUFFERS, CL_MISALIGNED_SUB_BUFFER_OFFSET, BUFFER),
    with(Prop::Misaligned, "misaligned_source", COPIES, CL_MISALIGNED_SUB_BUFFER_OFFSET, OTHER),
    value("null_pointer", &[Read, Write, ReadRect, WriteRect, Fill, Unmap], OTHER),
    bounds(
        "out_of_bounds",
        &[Read, Write, Copy, Fill, Map],
        &[
            ("shifted", |c, _| c.shape = linear(1, 0, BYTES)),
            ("longer", |c, _| c.shape = linear(0, 0, BYTES + 1)),
            ("past_end", |c, _| c.shape = linear(BYTES, 0, 1)),
        ],
    ),
    bounds(
        "source_out_of_bounds",
        &[Copy],
        &[
            ("shifted", |c, _| c.shape = linear(0, 1, BYTES)),
            ("past_end", |c, _| c.shape = linear(0, BYTES, 1)),
        ],
    ),
    bounds(
        "end_overflows",
        &[Read, Write, Copy, Fill, Map],
        &[("offset", |c, _| c.shape = linear(usize::MAX, 0, 2))],
    ),
    bounds(
        "out_of_bounds",
        RECTS,
        &[
            ("x", |c, _| c.shape.buffer.origin = [9, 6, 6]),
            ("y", |c, _| c.shape.buffer.origin = [0, 7, 6]),
            ("z", |c, _| c.shape.buffer.origin = [0, 0, 7]),
            ("slice_pitch", |c, _| c.shape.buffer.slice = 512),
        ],
    ),
    bounds(
        "source_out_of_bounds",
        &[CopyRect],
        &[
            ("x", |c, _| c.shape.other.origin = [9, 6, 6]),
            ("z", |c, _| c.shape.other.origin = [0, 0, 7]),
        ],
    ),
    value(
        "null_array",
        RECTS,
        &[
            ("origin", |c, _| c.missing = Some(Array::Origin)),
            ("other_origin", |c, _| c.missing = Some(Array::OtherOrigin)),
            ("region", |c, _| c.missing = Some(Array::Region)),
        ],
    ),
    value(
        "zero_size",
        RECTS,
        &[
            ("width", |c, _| c.shape.region[0] = 0),
            ("height", |c, _| c.shape.region[1] = 0),
            ("depth", |c, _| c.shape.region[2] = 0),
        ],
    ),
    value(
        "short_row_pitch",
        RECTS,
        &[("buffer", |c, _| c.shape.buffer.row = 4), ("other", |c, _| c.shape.other.row = 4)],
    ),
    value(
        "short_slice_pitch",
        RECTS,
        &[("buffer", |c, _| c.shape.buffer.slice = 16), ("other", |c, _| c.shape.other.slice = 16)],
    ),
    value(
        "slice_pitch_not_in_rows",
        RECTS,
        &[
            ("buffer", |c, _| c.shape.buffer.slice = 129),
            ("other", |c, _| c.shape.other.slice = 129),
        ],
    ),
    value("unequal_pitches", &[CopyRect], &[("both", |c, _| within(c, 8, 120))]),
    value(
        "one_unequal_pitch",
        &[CopyRect],
        &[("row", |c, _| within(c, 8, 128)), ("slice", |c, _| within(c, 16, 112))],
    ),
    with(Prop::SameBuffer, "overlap", COPIES, CL_MEM_COPY_OVERLAP, OVERLAPS),
    with(Prop::Sibling, "overlap_in_parent", COPIES, CL_MEM_COPY_OVERLAP, OVERLAPS),
    value(
        "pattern_size",
        &[Fill],
        &[
            ("zero", |c, _| c.shape.pattern = 0),
            ("three", |c, _| c.shape = repeated(3, 4, 8)),
            ("twelve", |c, _| c.shape = repeated(12, 4, 8)),
            ("too_long", |c, _| c.shape = repeated(256, 1, 2)),
        ],
    ),
    value(
        "not_in_patterns",
        &[Fill],
        &[
            ("offset", |c, _| c.shape.buffer.origin[0] += 2),
            ("size", |c, _| c.shape.region[0] += 2),
        ],
    ),
    value("zero_size", &[Map], &[("size", |c, _| c.shape = linear(0, 0, 0))]),
    value(
        "unknown_flag",
        &[Map, Migrate],
        &[("flag", |c, _| c.flags = Named { value: UNKNOWN_FLAG, name: "1ull << 55" })],
    ),
    value(
        "exclusive_flags",
        &[Map],
        &[
            ("read", |c, _| c.flags = named!(CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION)),
            ("write", |c, _| c.flags = named!(CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)),
        ],
    ),
    with(Prop::MappedBuffer, "overlapping_writes", &[Map], CL_INVALID_OPERATION, BUFFER),
    with(Prop::OtherMapping, "other_mapping", &[Unmap], CL_INVALID_VALUE, OTHER),
    value("inner_pointer", &[Unmap], &[("one_byte_in", |c, _| c.other = offset_by(&c.other, 1))]),
    value(
        "no_objects",
        &[Migrate],
        &[
            ("no_count", |c, _| c.object_count = 0),
            ("no_list", |c, _| c.missing = Some(Array::Region)),
            ("neither", |c, _| (c.object_count, c.missing) = (0, Some(Array::Region))),
        ],
    ),
];
