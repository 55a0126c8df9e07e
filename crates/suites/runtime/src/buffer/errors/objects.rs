//! Errors of retaining, releasing and watching memory objects.

use std::mem::ManuallyDrop;

use fixtures::arguments::handle;
use fixtures::errors::{Arguments, Call, Row, ValidCall, change, handle_rows, row};
use harness::cl::arg::{Null, Pointer};
use harness::cl::sys::*;
use harness::cl::{self, Mem, call, named};
use harness::rules::general::STATE_UNCHANGED;
use harness::{Callbacks, Case, Result, Test};

pub fn cases() -> Vec<Case> {
    // SAFETY: the handle is null, or a live object with a reference that is used for nothing else.
    let retain = counting("clRetainMemObject", |it| unsafe { call!(clRetainMemObject(it)) });
    // SAFETY: as above.
    let release = counting("clReleaseMemObject", |it| unsafe { call!(clReleaseMemObject(it)) });
    let destructor = ValidCall::new("clSetMemObjectDestructorCallback", SetDestructor::new);
    let null_callback = Row {
        name: "null_callback",
        when: "pfn_notify is NULL",
        codes: &[CL_INVALID_VALUE],
        change: change(|_, call: &mut SetDestructor| call.has_callback = false),
        ..row()
    };
    let cases = [
        retain.cases("buffer.retain_error", memobj_rows(|call: &mut Counting| &mut **call)),
        release.cases("buffer.release_error", memobj_rows(|call: &mut Counting| &mut **call)),
        destructor.cases(
            "buffer.destructor_error",
            memobj_rows(|call: &mut SetDestructor| &mut call.memobj),
        ),
        destructor.cases("buffer.destructor_error", [null_callback]),
    ];
    cases.into_iter().flatten().map(|case| case.family("buffer.object_error")).collect()
}

#[track_caller]
fn memobj_rows<C: Call>(memobj: fn(&mut C) -> &mut Pointer) -> [Row<C>; 2] {
    handle_rows(["null_buffer", "wrong_kind_of_buffer"], "memobj", &[CL_INVALID_MEM_OBJECT], memobj)
}

type Counting = Arguments<Pointer>;

fn counting(function: &'static str, call: fn(Pointer) -> cl::Result<()>) -> ValidCall<Counting> {
    ValidCall::new(function, move |t| {
        let buffer = ManuallyDrop::new(t.context.buffer(named!(CL_MEM_READ_WRITE), 16)?);
        Arguments::new(handle(&*buffer), move |memobj| call(memobj.clone()))
    })
}

struct SetDestructor {
    memobj: Pointer,
    has_callback: bool,
    buffer: Option<Mem>,
    log: Callbacks,
}

impl SetDestructor {
    fn new(t: &Test<'_>) -> Result<SetDestructor> {
        let buffer = t.context.buffer(named!(CL_MEM_READ_WRITE), 16)?;
        let (memobj, log) = (handle(&buffer), Callbacks::default());
        Ok(SetDestructor { memobj, has_callback: true, buffer: Some(buffer), log })
    }
}

impl Call for SetDestructor {
    fn make(&mut self) -> cl::Result<()> {
        let memobj = self.memobj.clone();
        let listener = self.log.listener(1, self.buffer.as_ref().map(Mem::as_ref));
        // SAFETY: the listener is never freed.
        unsafe {
            match self.has_callback {
                true => call!(clSetMemObjectDestructorCallback(
                    memobj,
                    Callbacks::on_object(),
                    listener
                )),
                false => call!(clSetMemObjectDestructorCallback(memobj, Null, Null)),
            }
        }
    }

    fn after_valid_call(self, _: &Test<'_>) -> Result<Option<Self>> {
        Ok(Some(self))
    }

    fn expect_unchanged(&mut self, t: &Test<'_>) -> Result {
        self.buffer.take().map(Mem::release).transpose()?;
        let what = "destructor calls after a refused registration";
        t.under(&STATE_UNCHANGED, || t.expect_calls(what, &self.log, &[(1, 0)]))
    }
}
