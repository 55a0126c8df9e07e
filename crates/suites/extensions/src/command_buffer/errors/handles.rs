//! Errors of the calls that take only a command-buffer: finalize, retain and release. And one
//! of queries, beside those that every function for queries has.

use std::rc::Rc;

use fixtures::Site;
use fixtures::arguments::{declared, handle, narrowed};
use fixtures::command::{Command, Kind};
use fixtures::command_buffer::{BASE, KNOWN_SIGNATURES, Recording};
use fixtures::errors::{self, Arguments, ValidCall, Variants, change, error_case, row, variants};
use harness::cl::arg::{Named, Null, Pointer};
use harness::cl::sys::*;
use harness::cl::{self, Info, call, named};
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::negative;

type Row = errors::Row<Call>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Function {
    Finalize,
    Retain,
    Release,
}

struct Call {
    function: Function,
    command_buffer: Pointer,
    recording: Rc<Recording>,
}

impl Call {
    fn pass(&self, function: Function) -> cl::Result<()> {
        let (table, buffer) =
            (self.recording.command_buffer.functions(), self.command_buffer.clone());
        // SAFETY: only a handle is passed, and each valid release has a retain of its own.
        unsafe {
            match function {
                Function::Finalize => call!(table => clFinalizeCommandBufferKHR(buffer)),
                Function::Retain => call!(table => clRetainCommandBufferKHR(buffer)),
                Function::Release => call!(table => clReleaseCommandBufferKHR(buffer)),
            }
        }
    }
}

impl errors::Call for Call {
    fn make(&mut self) -> cl::Result<()> {
        self.pass(self.function)
    }

    fn after_valid_call(self, _: &Test<'_>) -> Result<Option<Self>> {
        match self.function {
            Function::Finalize => Ok(None),
            Function::Retain => Ok(self.pass(Function::Release).map(|()| Some(self))?),
            Function::Release => Ok(Some(self)),
        }
    }
}

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let finalize = ("finalize_error", "clFinalizeCommandBufferKHR", Function::Finalize);
    let retain = ("retain_error", "clRetainCommandBufferKHR", Function::Retain);
    let release = ("release_error", "clReleaseCommandBufferKHR", Function::Release);
    let null = |claims: &'static [&'static str]| Row { name: "null_command_buffer",
        when: "command_buffer is NULL", codes: &[CL_INVALID_COMMAND_BUFFER_KHR], khronos: Khronos::Also, claims,
        change: change(|_, call: &mut Call| call.command_buffer = Pointer::null()), ..row() };
    let rows = [
        (finalize, Row { name: "finalized", when: "command_buffer has been finalized already",
            codes: &[CL_INVALID_OPERATION], binds: Binds::SinceRevision(BASE.name, [0, 9, 1]),
            khronos: Khronos::Also, claims: &[
                "test_cl_khr_command_buffer:finalize_invalid",
                "test_cl_khr_command_buffer:negative_finalize_command_buffer_not_recording_state",
            ],
            change: variants(finalized), ..row() }),
        (finalize, null(negative!("finalize_command_buffer_invalid_command_buffer"))),
        (retain, null(negative!("retain_command_buffer_invalid_command_buffer"))),
        (release, null(negative!("release_command_buffer_invalid_command_buffer"))),
    ];
    let case = |((topic, name, function), row): ((&str, &'static str, Function), Row)| {
        let valid = ValidCall::new(name, move |t| {
            let recording = Recording::new(&Site::of(t)?)?;
            let call = Call { function, command_buffer: handle(&recording.command_buffer), recording };
            if function == Function::Release {
                call.pass(Function::Retain)?;
            }
            Ok(call)
        });
        error_case(&format!("command_buffer.{topic}"), vec![valid], row).family("command_buffer.handle_error")
    };
    rows.map(case).into_iter().chain([property_as_query()]).collect()
}

fn finalized(v: &Variants<'_, Call>) -> Result {
    v.refuses("", |call| -> Result { Ok(call.recording.finalize()?) })?;
    if v.t.has(KNOWN_SIGNATURES)? {
        v.refuses("with_command", |call| -> Result {
            call.recording.record(&Command::bare(Kind::Barrier, &call.recording.site), &[])?;
            Ok(call.recording.finalize()?)
        })?;
    }
    Ok(())
}

#[rustfmt::skip]
fn property_as_query() -> Case {
    let valid = ValidCall::new("clGetCommandBufferInfoKHR", |t| {
        let recording = Recording::new(&Site::of(t)?)?;
        Arguments::new(named!(CL_COMMAND_BUFFER_STATE_KHR), move |name| {
            // SAFETY: there is no room for an answer.
            unsafe { recording.command_buffer.raw_info(*name, 0_usize, Null, Null) }
        })
    });
    let row = errors::Row { name: "property_name", when: "param_name is CL_COMMAND_BUFFER_FLAGS_KHR",
        codes: &[CL_INVALID_VALUE], khronos: Khronos::Also,
        claims: negative!("get_command_buffer_info_not_supported_param_name"),
        change: change(|_, name: &mut Arguments<Named<cl_uint>>| {
            **name = declared(narrowed(named!(CL_COMMAND_BUFFER_FLAGS_KHR)))
        }), ..row() };
    error_case("command_buffer.query_error", vec![valid], row)
}
