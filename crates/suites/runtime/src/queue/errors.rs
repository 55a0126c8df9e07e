//! Calls that take only a queue, and must refuse what is none.

// SAFETY, of every call in this file: the specification gives each invalid handle an error.
#![allow(clippy::undocumented_unsafe_blocks)]

use fixtures::arguments::{handle, kept};
use fixtures::errors::Row;
use fixtures::one_handle::{OneHandle, Pass, host_queue_rows};
use harness::cl::arg::Pointer;
use harness::cl::call;
use harness::rules::Khronos;
use harness::{Case, Result, Test};

pub fn cases() -> Vec<Case> {
    let retain: Pass = |queue| unsafe { call!(clRetainCommandQueue(queue)) };
    let release: Pass = |queue| unsafe { call!(clReleaseCommandQueue(queue)) };
    let flush: Pass = |queue| unsafe { call!(clFlush(queue)) };
    let finish: Pass = |queue| unsafe { call!(clFinish(queue)) };
    let cases = [
        OneHandle::valid("clRetainCommandQueue", retained_queue, retain, Some(release))
            .cases("queue.error.retain", rows(&["test_api:negative_retain_command_queue"])),
        OneHandle::valid("clReleaseCommandQueue", retained_queue, release, Some(retain))
            .cases("queue.error.release", rows(&["test_api:negative_release_command_queue"])),
        OneHandle::valid("clFlush", |t| Ok(handle(&t.queue)), flush, None)
            .cases("queue.error.flush", host_queue_rows(OneHandle::handle)),
        OneHandle::valid("clFinish", |t| Ok(handle(&t.queue)), finish, None)
            .cases("queue.error.finish", host_queue_rows(OneHandle::handle)),
    ];
    cases.into_iter().flatten().map(|case| case.family("queue.error")).collect()
}

/// For a function that takes a device queue too.
#[track_caller]
fn rows(claims: &'static [&'static str]) -> [Row<OneHandle>; 2] {
    let [null, wrong_kind, _] = host_queue_rows(OneHandle::handle);
    [Row { khronos: Khronos::Also, claims, ..null }, wrong_kind]
}

/// It has a second reference, for a release to take.
fn retained_queue(t: &Test<'_>) -> Result<Pointer> {
    let queue = t.new_queue()?;
    t.keep_alive(queue.retain()?);
    Ok(kept(t, queue))
}
