//! Calls that must refuse what is no queue.

// SAFETY, of every call in this file: the specification gives the spoiled handle an error, and an
// event is null or has room.
#![allow(clippy::undocumented_unsafe_blocks)]

use harness::cl::arg::{Handles, Null, Spelled};
use harness::cl::sys::*;
use harness::cl::{self, Host, call};
use harness::{Case, Result, Test};

use super::QUEUES;
use super::bad_handles::{Bad, Handle, HandleRow, Spoiler, handle_cases};
use crate::event::calls::{barrier, legacy_marker};

const FAMILY: &str = "queue.error";
const INVALID: cl_int = CL_INVALID_COMMAND_QUEUE;

const OF_ANY_QUEUE: &[HandleRow] = &[
    ("retain", "clRetainCommandQueue", INVALID, |t, spoiler| {
        t.queue.retain()?;
        spoiler.refused(|queue| unsafe { call!(clRetainCommandQueue(queue)) })
    }),
    ("release", "clReleaseCommandQueue", INVALID, |t, spoiler| {
        t.new_queue()?.release()?;
        spoiler.refused(|queue| unsafe { call!(clReleaseCommandQueue(queue)) })
    }),
];

const FLUSHES: &[HandleRow] = &[
    ("flush", "clFlush", INVALID, |t, spoiler| {
        spoiler.spoil(&t.queue, |queue| unsafe { call!(clFlush(queue)) })
    }),
    ("finish", "clFinish", INVALID, |t, spoiler| {
        spoiler.spoil(&t.queue, |queue| unsafe { call!(clFinish(queue)) })
    }),
];

const MARKERS: &[HandleRow] = &[
    ("marker", "clEnqueueMarkerWithWaitList", INVALID, |t, spoiler| {
        t.queue.marker(&[])?;
        gives_no_event(t, spoiler, |queue, event| unsafe {
            call!(clEnqueueMarkerWithWaitList(queue, 0, Null, event))
        })
    }),
    ("barrier", "clEnqueueBarrierWithWaitList", INVALID, |t, spoiler| {
        barrier(&t.queue, &[])?;
        gives_no_event(t, spoiler, |queue, event| unsafe {
            call!(clEnqueueBarrierWithWaitList(queue, 0, Null, event))
        })
    }),
    ("legacy_marker", "clEnqueueMarker", INVALID, |t, spoiler| {
        legacy_marker(&t.queue)?;
        gives_no_event(t, spoiler, |queue, event| unsafe { call!(clEnqueueMarker(queue, event)) })
    }),
    ("legacy_barrier", "clEnqueueBarrier", INVALID, |t, spoiler| {
        spoiler.spoil(&t.queue, |queue| unsafe { call!(clEnqueueBarrier(queue)) })
    }),
    ("enqueue_wait", "clEnqueueWaitForEvents", INVALID, |t, spoiler| {
        let marker = t.queue.marker(&[])?;
        let list = Handles::of(&[&marker]);
        spoiler.spoil(&t.queue, |queue| unsafe { call!(clEnqueueWaitForEvents(queue, 1, &list)) })
    }),
];

pub fn cases() -> Vec<Case> {
    let bads = [Bad::Null, Bad::WrongKind, Bad::DeviceQueue];
    let claim = |case: Case| match case.name.strip_prefix(FAMILY) {
        Some(".retain.null") => case.khronos("test_api:negative_retain_command_queue"),
        Some(".release.null") => case.khronos("test_api:negative_release_command_queue"),
        Some(".marker.null") => case.khronos("test_api:negative_enqueue_marker_with_wait_list"),
        _ => case,
    };
    [
        handle_cases(FAMILY, QUEUES, OF_ANY_QUEUE, &bads[..2]),
        handle_cases(FAMILY, "API 5.16", FLUSHES, &bads),
        handle_cases(FAMILY, "API 5.12", MARKERS, &bads),
    ]
    .into_iter()
    .flatten()
    .map(claim)
    .collect()
}

fn gives_no_event(
    t: &Test<'_>,
    spoiler: Spoiler<'_>,
    call: fn(Handle, Spelled<*mut cl_event>) -> cl::Result<()>,
) -> Result {
    let mut event: Host<usize> = Host::of(&[0]);
    spoiler.refused(|queue| call(queue, event.pointer()))?;
    t.expect_pointer("the event of a refused call", event.view(), Null)
}
