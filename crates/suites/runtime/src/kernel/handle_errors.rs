//! Retaining, releasing and cloning what is no kernel.

use std::mem;

use fixtures::arguments::handle;
use fixtures::errors::{Call, ValidCall, handle_rows};
use fixtures::features::V2_1;
use fixtures::kernels::{CommonProgram, ReadyKernel, clone_kernel};
use harness::cl::arg::Pointer;
use harness::cl::sys::*;
use harness::cl::{self, call};
use harness::{Case, Result, Test};

use super::common;

type Function = fn(Pointer) -> cl::Result<()>;

struct HandleCall {
    function: Function,
    kernel: Pointer,
    ready: ReadyKernel,
}

impl Call for HandleCall {
    fn make(&mut self) -> cl::Result<()> {
        (self.function)(self.kernel.clone())
    }

    fn expect_unchanged(&mut self, t: &Test<'_>) -> Result {
        self.ready.expect_unchanged(t)
    }
}

pub fn cases() -> Vec<Case> {
    // SAFETY: only a handle is passed.
    let retain: Function = |kernel| unsafe { call!(clRetainKernel(kernel)) };
    // SAFETY: a valid kernel has a spare reference.
    let release: Function = |kernel| unsafe { call!(clReleaseKernel(kernel)) };
    let clone: Function = |kernel| clone_kernel(kernel).map(mem::forget);
    let mut cases = cases_of("retain", "clRetainKernel", retain);
    cases.extend(cases_of("release", "clReleaseKernel", release));
    cases.extend(
        cases_of("clone", "clCloneKernel", clone).into_iter().map(|it| it.requires([V2_1])),
    );
    cases
}

#[track_caller]
fn cases_of(word: &str, name: &'static str, function: Function) -> Vec<Case> {
    let valid = ValidCall::new(name, move |t| {
        let ready = ReadyKernel::new(t)?;
        mem::forget(ready.kernel.retain()?);
        Ok(HandleCall { function, kernel: handle(&ready.kernel), ready })
    });
    let kernel: fn(&mut HandleCall) -> &mut Pointer = |call| &mut call.kernel;
    let rows = handle_rows(["null", "wrong_kind"], "kernel", &[CL_INVALID_KERNEL], kernel);
    let cases = valid.cases(&format!("kernel.handle_error.{word}"), rows).into_iter();
    cases.map(|case| case.family("kernel.handle_error").common_program(common())).collect()
}
