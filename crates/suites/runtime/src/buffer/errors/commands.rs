//! Errors in the objects, pointers and flags of commands on buffers.

use fixtures::Site;
use fixtures::arguments::{List, UNKNOWN_FLAG, foreign_buffer, handle, kept};
use fixtures::command::Kind::{self, *};
use fixtures::errors::{
    Enqueue, change, enqueue_rows, error_case, failed_event_row, handle_rows, row, set,
};
use fixtures::features::PIPES;
use fixtures::memory::image;
use fixtures::peers::{IS_LESS_ALIGNED, beside, misaligned_sub_buffer};
use harness::cl::arg::Pointer;
use harness::cl::sys::*;
use harness::rules::prelude::*;
use harness::{Case, Hold, Requirement, Result, Test};

use super::command_call::{BYTES, CommandCall, FAMILY, Row, Setting, USUAL, each};
use crate::buffer::kinds::command_name;
use crate::buffer::pipe::CreatePipe;

#[rustfmt::skip]
const ALL: &[Kind] = &[
    ReadBuffer, WriteBuffer, CopyBuffer, ReadBufferRect, WriteBufferRect, CopyBufferRect,
    FillBuffer, MapBuffer, Unmap, Migrate,
];
/// The last two take any memory object.
const ON_BUFFERS: &[Kind] = ALL.split_at(8).0;
const BLOCKING: &[Kind] = &[ReadBuffer, WriteBuffer, ReadBufferRect, WriteBufferRect, MapBuffer];
const WITH_PTR: &[Kind] = &[ReadBuffer, WriteBuffer, ReadBufferRect, WriteBufferRect];
const COPIES: &[Kind] = &[CopyBuffer, CopyBufferRect];

/// A command that is terminated may leave its context unusable.
const OWN_CONTEXT: Setting = Setting { site: |t| Ok(Site::apart(t)?), ..USUAL };

const WITH_LESS_ALIGNED_PEER: Setting = Setting { site: |t| beside(t, IS_LESS_ALIGNED), ..USUAL };

pub fn cases() -> Vec<Case> {
    let inherited = enqueue_rows(&[
        ("wrong_kind_queue", "wrong_kind_of_queue"),
        ("wait_list_length", "wait_count"),
        ("wrong_kind_event", "wrong_kind_of_event"),
    ]);
    let (codes, name) = (&[CL_INVALID_MEM_OBJECT], "the buffer (of a copy, dst_buffer)");
    let buffer = handle_rows(
        ["null_buffer", "wrong_kind_of_buffer"],
        name,
        codes,
        CommandCall::buffer_argument,
    );
    let src = handle_rows(["null_source", "wrong_kind_of_source"], "src_buffer", codes, src_buffer);
    let mut cases = USUAL.cases(inherited.into_iter().chain(buffer).map(|row| (ALL, row)));
    cases.extend(USUAL.cases(src.map(|row| (COPIES, row)).into_iter().chain(rows())));
    cases.extend(WITH_LESS_ALIGNED_PEER.cases(misaligned_rows()));
    cases.extend(OWN_CONTEXT.cases([(BLOCKING, failing_event_row())]));
    // A driver that hangs on one of these calls hangs on all, so they share one time-out.
    let blocking = BLOCKING.iter().map(|&kind| OWN_CONTEXT.valid(kind).variant(command_name(kind)));
    let failed_event = error_case("buffer.blocking_error", blocking.collect(), failed_event_row());
    cases.push(failed_event.family(FAMILY));
    cases
}

#[rustfmt::skip]
fn rows() -> Vec<(&'static [Kind], Row)> {
    vec![
        (ON_BUFFERS, Row { name: "image", when: "the buffer (of a copy, dst_buffer) is an image",
            codes: &[CL_INVALID_MEM_OBJECT], requires: &[Requirement::Images],
            change: change(|t, call: &mut CommandCall| set(call.buffer_argument(), an_image(t)?)),
            ..row() }),
        (COPIES, Row { name: "image_as_source", when: "src_buffer is an image",
            codes: &[CL_INVALID_MEM_OBJECT], requires: &[Requirement::Images],
            change: change(|t, call| set(src_buffer(call), an_image(t)?)), ..row() }),
        (&[Unmap], Row { name: "pipe", when: "memobj is a pipe",
            codes: &[CL_INVALID_MEM_OBJECT], requires: &[PIPES],
            change: change(|t, call: &mut CommandCall| {
                set(call.buffer_argument(), kept(t, CreatePipe::valid(t).create()?))
            }), ..row() }),
        (ALL, Row { name: "foreign_buffer",
            when: "the buffer (of a copy, dst_buffer) is of another context than command_queue",
            codes: &[CL_INVALID_CONTEXT],
            change: change(|t, call: &mut CommandCall| {
                set(call.buffer_argument(), foreign_buffer(t, BYTES)?)
            }),
            ..row() }),
        (COPIES, Row { name: "foreign_source",
            when: "src_buffer is of another context than command_queue",
            codes: &[CL_INVALID_CONTEXT],
            change: change(|t, call| set(src_buffer(call), foreign_buffer(t, BYTES)?)), ..row() }),
        (WITH_PTR, Row { name: "null_pointer", when: "ptr is NULL", codes: &[CL_INVALID_VALUE],
            change: each([("", |c| c.other().memory = Pointer::null())]), ..row() }),
        (&[FillBuffer], Row { name: "null_pointer", when: "pattern is NULL",
            codes: &[CL_INVALID_VALUE], change: each([("", |c| c.pattern = None)]), ..row() }),
        (&[Unmap], Row { name: "null_pointer", when: "mapped_ptr is NULL",
            codes: &[CL_INVALID_VALUE],
            change: each([("", |c| c.src.memory = Pointer::null())]), ..row() }),
        (&[Unmap], Row { name: "inner_pointer", when: "mapped_ptr is one byte into the mapping",
            codes: &[CL_INVALID_VALUE],
            change: each([("", |c| c.src.memory = c.src.memory.offset(1))]), ..row() }),
        (&[Unmap], Row { name: "other_mapping", when: "mapped_ptr was mapped from another buffer",
            codes: &[CL_INVALID_VALUE],
            change: change(|_, call: &mut CommandCall| {
                call.map_src().map(|mapped| call.command().src.memory = mapped)
            }), ..row() }),
        (&[MapBuffer], Row { name: "overlapping_writes",
            when: "it maps for writing a region that overlaps one which is so mapped already",
            codes: &[CL_INVALID_OPERATION], section: Some(api("accessing-mapped-regions")),
            change: change(|_, call: &mut CommandCall| call.map_src().map(drop)), ..row() }),
        (&[MapBuffer, Migrate], Row { name: "unknown_flag", when: "a flag is unknown",
            codes: &[CL_INVALID_VALUE], change: each([("", |c| c.flags = UNKNOWN_FLAG)]),
            ..row() }),
        (&[MapBuffer], Row { name: "exclusive_flags",
            when: "map_flags has CL_MAP_WRITE_INVALIDATE_REGION and another flag",
            codes: &[CL_INVALID_VALUE], change: each([
                ("read", |c| c.flags = CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION),
                ("write", |c| c.flags = CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION),
            ]), ..row() }),
        (&[Migrate], Row { name: "no_objects", when: "num_mem_objects is 0 or mem_objects is NULL",
            codes: &[CL_INVALID_VALUE], change: each([
                ("no_count", |c| c.list.count = 0),
                ("no_list", |c| c.list.items.clear()),
                ("neither", |c| c.list = List::default()),
            ]), ..row() }),
    ]
}

#[rustfmt::skip]
fn misaligned_rows() -> [(&'static [Kind], Row); 2] {
    [
        (ON_BUFFERS, Row { name: "misaligned",
            when: "the buffer (of a copy, dst_buffer) is a sub-buffer not aligned for the device",
            codes: &[CL_MISALIGNED_SUB_BUFFER_OFFSET],
            change: change(|t, call| misaligned(t, call).map(|it| *call.buffer_argument() = it)),
            ..row() }),
        (COPIES, Row { name: "misaligned_source",
            when: "src_buffer is a sub-buffer not aligned for the device",
            codes: &[CL_MISALIGNED_SUB_BUFFER_OFFSET],
            change: change(|t, call| misaligned(t, call).map(|it| *src_buffer(call) = it)),
            ..row() }),
    ]
}

/// A correct driver gives the same answer whether or not the call has blocked by then.
fn failing_event_row() -> Row {
    Row {
        name: "failing_event",
        when: "an event in event_wait_list ends with an error while it blocks",
        codes: &[CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST],
        change: change(|t, call: &mut CommandCall| {
            let hold = Hold::failing(call.submission().site.context(), -1)?;
            let event = handle(hold.event());
            t.keep_alive(hold);
            set(&mut call.submission().wait_list.items[1], event)
        }),
        ..row()
    }
}

fn src_buffer(call: &mut CommandCall) -> &mut Pointer {
    &mut call.command().src.memory
}

fn an_image(t: &Test<'_>) -> Result<Pointer> {
    Ok(kept(t, image(t.context, [256, 16, 1])?))
}

/// A sub-buffer that only another device of the context can use.
fn misaligned(t: &Test<'_>, call: &mut CommandCall) -> Result<Pointer> {
    Ok(kept(t, misaligned_sub_buffer(t, call.submission().site.context(), BYTES)?))
}
