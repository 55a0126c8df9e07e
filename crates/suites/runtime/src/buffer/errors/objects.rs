//! Errors of retaining, releasing and watching memory objects.

use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::cl::{self, call, named};
use harness::{Callbacks, Case, Result, Test};

use super::stand_in;
use crate::buffer::RETAINING;
use crate::buffer::raw::{self, Handle, handle};

const WATCH: &str = "clSetMemObjectDestructorCallback";

type Call = unsafe fn(Handle) -> cl::Result<()>;

const CALLS: [(&str, &str, Call); 3] = [
    // SAFETY: for each, the handle is null or a live object with a reference to spare.
    ("retain", "clRetainMemObject", |memory| unsafe { call!(clRetainMemObject(memory)) }),
    // SAFETY: as above.
    ("release", "clReleaseMemObject", |memory| unsafe { call!(clReleaseMemObject(memory)) }),
    ("destructor", WATCH, |memory| {
        let listener = Callbacks::default().listener(0, None);
        // SAFETY: as above; and the listener is never freed.
        unsafe { call!(clSetMemObjectDestructorCallback(memory, Callbacks::on_object(), listener)) }
    }),
];

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (name, function, call) in CALLS {
        for (spoil, is_null) in [("null_buffer", true), ("wrong_kind_of_buffer", false)] {
            let body = move |t: &Test<'_>| {
                let valid = stand_in::buffer(t.context)?;
                // SAFETY: the buffer's own reference is never used again.
                unsafe { call(valid) }?;
                let bad =
                    if is_null { raw::null() } else { t.wrong_kind(stand_in::event(t.context)?) };
                // SAFETY: the call must be refused.
                let spoiled = || unsafe { call(bad) };
                t.expect_error(
                    format!("{function} with a bad handle"),
                    &[CL_INVALID_MEM_OBJECT],
                    spoiled,
                )
            };
            let case = Case::new(format!("buffer.{name}_error.{spoil}"), RETAINING, body);
            cases.push(case.provokes(function, CL_INVALID_MEM_OBJECT));
        }
    }
    let case = Case::new("buffer.destructor_error.null_callback", RETAINING, null_callback);
    cases.push(case.provokes(WATCH, CL_INVALID_VALUE));
    cases.into_iter().map(|case| case.family("buffer.object_error")).collect()
}

fn null_callback(t: &Test<'_>) -> Result {
    let (memory, log) = (t.context.buffer(named!(CL_MEM_READ_WRITE), 16)?, Callbacks::default());
    let listener = log.listener(1, Some(memory.as_ref()));
    // SAFETY: the listener is never freed.
    unsafe {
        call!(clSetMemObjectDestructorCallback(handle(&memory), Callbacks::on_object(), listener))
    }?;
    // SAFETY: the call must be refused.
    let spoiled = || unsafe { call!(clSetMemObjectDestructorCallback(&memory, Null, Null)) };
    t.expect_error("a destructor callback that is NULL", &[CL_INVALID_VALUE], spoiled)?;
    memory.release()?;
    t.expect_calls("destructor calls after a refused registration", &log, &[(1, 0)])
}
