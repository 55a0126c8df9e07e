//! The errors of the calls that retain, release or set up a program, and of unloading.

use fixtures::errors::{change, handle_rows, row, set};
use fixtures::features::{NO_COMPILER, NO_IL, V2_2};
use harness::cl::arg::Pointer;
use harness::cl::sys::*;
use harness::cl::{Host, Program, call};
use harness::rules::prelude::*;
use harness::{Callbacks, Case, Requirement, Result};

use super::{Function, ProgramCall, Row, program_in};
use crate::program::Toolchain;
use crate::program::arguments::{Notify, SpecializationArguments, no_callback};
use crate::program::il::{IL, from_module, setting};
use crate::program::lifetime::{NO_RELEASE_CALLBACKS, RELEASE_CALLBACKS, expect_references};
use crate::program::spirv::{self, INT};
use crate::program::state::{FIRST, State};

const VALUE: &[cl_int] = &[CL_INVALID_VALUE];

pub fn cases() -> Vec<Case> {
    let names = ["null_platform", "wrong_kind_of_platform"];
    let [null, wrong_kind]: [Row<Pointer>; 2] =
        handle_rows(names, "platform", &[CL_INVALID_PLATFORM], |call| &mut call.arguments);
    [
        RETAIN.program_cases(|call| &mut call.arguments),
        RELEASE.program_cases(|call| &mut call.arguments),
        release_callback(),
        specialization(),
        // A loader may take NULL for its default platform.
        UNLOAD.cases([Row { binds: Binds::Never, ..null }, wrong_kind]),
    ]
    .into_iter()
    .flatten()
    .collect()
}

const RETAIN: Function<Pointer> = Function {
    name: "clRetainProgram",
    family: "program.retain_error",
    requires: &[],
    valid: |tc| {
        let program = State::New.reach(tc)?;
        // SAFETY: only a handle is passed.
        let retain = |program: &Pointer| unsafe { call!(clRetainProgram(program.clone())) };
        ProgramCall::new(tc, Pointer::of(&program), retain).then(program, |tc, program| {
            expect_references(tc.t, "after one retain and one refusal", program, 2)?;
            // SAFETY: this is the reference that the valid call took.
            Ok(unsafe { call!(clReleaseProgram(program)) }?)
        })
    },
};

const RELEASE: Function<Pointer> = Function {
    name: "clReleaseProgram",
    family: "program.release_error",
    requires: &[],
    valid: |tc| {
        let program = State::New.reach(tc)?;
        std::mem::forget(program.retain()?);
        // SAFETY: the valid call gives up the reference that was just taken.
        let release = |program: &Pointer| unsafe { call!(clReleaseProgram(program.clone())) };
        ProgramCall::new(tc, Pointer::of(&program), release).then(program, |tc, program| {
            expect_references(tc.t, "after one release and one refusal", program, 1)
        })
    },
};

const UNLOAD: Function<Pointer> = Function {
    name: "clUnloadPlatformCompiler",
    family: "program.unload_error",
    requires: &[],
    valid: |tc| {
        // SAFETY: only a handle is passed.
        let unload =
            |platform: &Pointer| unsafe { call!(clUnloadPlatformCompiler(platform.clone())) };
        Ok(ProgramCall::new(tc, Pointer::of(&tc.device.platform()?), unload))
    },
};

struct CallbackArguments {
    program: Pointer,
    pfn_notify: Notify,
}

const RELEASE_CALLBACK: Function<CallbackArguments> = Function {
    name: "clSetProgramReleaseCallback",
    family: "program.release_callback_error",
    requires: &[V2_2],
    valid: |tc| {
        let (program, user_data) = (State::New.reach(tc)?, Callbacks::default().listener(0, None));
        let arguments = CallbackArguments {
            program: Pointer::of(&program),
            pfn_notify: Callbacks::on_object(),
        };
        let mut call = ProgramCall::new(tc, arguments, move |it| {
            let (program, notify) = (it.program.clone(), it.pfn_notify.clone());
            // SAFETY: the listener is never freed.
            unsafe { call!(clSetProgramReleaseCallback(program, notify, user_data.clone())) }
        });
        call.without_feature = (!tc.t.has(RELEASE_CALLBACKS)?).then_some(CL_INVALID_OPERATION);
        call.then(program, |tc, program| expect_references(tc.t, "after the refusal", program, 1))
    },
};

#[rustfmt::skip]
fn release_callback() -> Vec<Case> {
    type Call = ProgramCall<CallbackArguments>;
    let mut cases = RELEASE_CALLBACK.program_cases(|call| &mut call.program);
    cases.extend(RELEASE_CALLBACK.cases([
        Row { name: "null_callback", when: "pfn_notify is NULL", codes: VALUE,
              change: change(|_, call: &mut Call| call.pfn_notify = no_callback()), ..row() },
        Row { name: "no_destructors", when: "no device has destructors for global variables",
              codes: &[CL_INVALID_OPERATION], khronos: Khronos::Also,
              requires: &[NO_RELEASE_CALLBACKS], has_valid_call: false, ..row() },
    ]));
    cases
}

type SpecializationCall = ProgramCall<SpecializationArguments>;

const SPECIALIZATION: Function<SpecializationArguments> = Function {
    name: "clSetProgramSpecializationConstant",
    family: "program.specialization_error",
    requires: &[V2_2, IL, Requirement::Compiler],
    valid: |tc| specialize(tc, from_module(tc)?),
};

fn specialize(tc: &Toolchain<'_>, program: Program) -> Result<SpecializationCall> {
    let arguments = setting(&program, INT, FIRST.into());
    ProgramCall::new(tc, arguments, SpecializationArguments::set).then(program, |tc, program| {
        tc.build(program, "")?;
        let sum =
            spirv::sum(|constant| if constant == INT { FIRST.into() } else { constant.default });
        tc.expect_probe("the module after the refusal", program, sum)
    })
}

fn pass_bytes(call: &mut SpecializationCall, size: usize) {
    (call.spec_size, call.spec_value) = (size, Some(Host::of(&vec![9; size])));
}

#[rustfmt::skip]
fn specialization() -> Vec<Case> {
    type Call = SpecializationCall;
    let mut cases = SPECIALIZATION.program_cases(|call| &mut call.program);
    cases.extend(SPECIALIZATION.cases([
        Row { name: "program_from_source", when: "program is from source",
              codes: &[CL_INVALID_PROGRAM],
              change: change(|t, call: &mut Call| {
                  set(&mut call.program, program_in(t, State::New)?)
              }), ..row() },
        Row { name: "unknown_id", when: "no constant has spec_id", codes: &[CL_INVALID_SPEC_ID],
              change: change(|_, call: &mut Call| call.spec_id = 99), ..row() },
        Row { name: "short_value", when: "spec_size is less than the constant's", codes: VALUE,
              change: change(|_, call: &mut Call| pass_bytes(call, 2)), ..row() },
        Row { name: "long_value", when: "spec_size is more than the constant's", codes: VALUE,
              change: change(|_, call: &mut Call| pass_bytes(call, 8)), ..row() },
        Row { name: "null_value", when: "spec_value is NULL", codes: VALUE,
              change: change(|_, call: &mut Call| call.spec_value = None), ..row() },
        Row { name: "no_compiler", when: "the device has no compiler",
              codes: &[CL_COMPILER_NOT_AVAILABLE], binds: Binds::Since(3, 0),
              requires: &[V2_2, IL, NO_COMPILER], has_valid_call: false, ..row() },
    ]));
    let of_source =
        Function { valid: |tc| specialize(tc, State::New.reach(tc)?), ..SPECIALIZATION };
    cases.push(of_source.case(
        Row { name: "no_il", when: "no device supports an intermediate language",
              codes: &[CL_INVALID_OPERATION, CL_INVALID_PROGRAM], khronos: Khronos::Also,
              requires: &[NO_IL], has_valid_call: false,
              khronos_code: Some(CL_INVALID_OPERATION), ..row() },
    ));
    cases
}
