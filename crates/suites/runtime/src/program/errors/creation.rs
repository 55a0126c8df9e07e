//! The errors of the four functions that create a program.

use fixtures::arguments::List;
use fixtures::errors::{change, row};
use fixtures::features::NO_IL;
use harness::cl::arg::{Null, Pointer};
use harness::cl::sys::*;
use harness::cl::{Program, create};
use harness::rules::prelude::*;
use harness::{Case, Requirement};

use super::{Function, ProgramCall, Row, kept_bytes};
use crate::program::arguments::{BinaryArguments, BuiltInArguments, Text};
use crate::program::binary::{BINARIES, fetch};
use crate::program::built_in::built_in_names;
use crate::program::il::{IL, module};
use crate::program::state::FIRST;
use crate::program::toolchain::probe;

const VALUE: &[cl_int] = &[CL_INVALID_VALUE];

pub fn cases() -> Vec<Case> {
    [with_source(), with_binary(), with_il(), with_built_in_kernels()]
        .into_iter()
        .flatten()
        .collect()
}

struct SourceArguments {
    context: Pointer,
    strings: List,
}

const WITH_SOURCE: Function<SourceArguments> = Function {
    name: "clCreateProgramWithSource",
    family: "program.source_error",
    requires: &[],
    valid: |tc| {
        let strings = ["\n\0".into(), probe(FIRST) + "\0"];
        let strings = List::of(strings.map(|string| kept_bytes(tc.t, string.as_bytes())));
        let arguments = SourceArguments { context: Pointer::of(tc.context()), strings };
        Ok(ProgramCall::new::<Program>(tc, arguments, |it| {
            let (context, count, strings) =
                (it.context.clone(), it.strings.count, it.strings.array());
            // SAFETY: each string that is there ends in a NUL.
            unsafe { create!(clCreateProgramWithSource(context, count, &strings, Null)) }
        }))
    },
};

#[rustfmt::skip]
fn with_source() -> Vec<Case> {
    type Call = ProgramCall<SourceArguments>;
    let mut cases = WITH_SOURCE.context_cases(|call| &mut call.context);
    cases.extend(WITH_SOURCE.cases([
        Row { name: "zero_count", when: "count is 0", codes: VALUE,
              change: change(|_, call: &mut Call| call.strings.count = 0), ..row() },
        Row { name: "null_strings", when: "strings is NULL", codes: VALUE,
              change: change(|_, call: &mut Call| call.strings.items.clear()), ..row() },
        Row { name: "null_last_string", when: "the last of strings is NULL", codes: VALUE,
              change: change(|_, call: &mut Call| call.strings.items[1] = Pointer::null()),
              ..row() },
    ]));
    cases
}

const WITH_BINARY: Function<BinaryArguments> = Function {
    name: "clCreateProgramWithBinary",
    family: "program.binary_error",
    requires: &[Requirement::Compiler],
    valid: |tc| {
        let arguments = fetch(tc, &tc.built(&probe(FIRST), "")?, &[&tc.device])?;
        Ok(ProgramCall::new(tc, arguments, BinaryArguments::create))
    },
};

#[rustfmt::skip]
fn with_binary() -> Vec<Case> {
    type Call = ProgramCall<BinaryArguments>;
    let mut cases = WITH_BINARY.context_cases(|call| &mut call.context);
    cases.extend(WITH_BINARY.device_cases(|call| &mut call.device_list));
    cases.extend(WITH_BINARY.cases([
        Row { name: "null_lengths", when: "lengths is NULL", codes: VALUE,
              change: change(|_, call: &mut Call| call.lengths = None), ..row() },
        Row { name: "null_binaries", when: "binaries is NULL", codes: VALUE,
              change: change(|_, call: &mut Call| call.binaries.items.clear()), ..row() },
        Row { name: "null_binary", when: "an entry of binaries is NULL", codes: VALUE,
              change: change(|_, call: &mut Call| call.pass_null_binary()), ..row() },
        Row { name: "zero_length", when: "an entry of lengths is 0", codes: VALUE,
              change: change(|_, call: &mut Call| call.pass_zero_length()), ..row() },
        Row { name: "not_a_binary", when: "the binary is prose", codes: &[CL_INVALID_BINARY],
              change: change(|_, call: &mut Call| call.pass_prose()), ..row() },
    ]));
    cases.into_iter().map(|case| case.also([BINARIES])).collect()
}

struct IlArguments {
    context: Pointer,
    il: Pointer,
    length: usize,
}

const WITH_IL: Function<IlArguments> = Function {
    name: "clCreateProgramWithIL",
    family: "program.il_error",
    requires: &[IL],
    valid: |tc| {
        let (context, module) = (Pointer::of(tc.context()), module(tc)?);
        let arguments =
            IlArguments { context, il: kept_bytes(tc.t, &module), length: module.len() };
        Ok(ProgramCall::new::<Program>(tc, arguments, |it| {
            // SAFETY: a module that is there has at least this length.
            unsafe { create!(clCreateProgramWithIL(it.context.clone(), it.il.cast(), it.length)) }
        }))
    },
};

#[rustfmt::skip]
fn with_il() -> Vec<Case> {
    type Call = ProgramCall<IlArguments>;
    let mut cases = WITH_IL.context_cases(|call| &mut call.context);
    cases.extend(WITH_IL.cases([
        Row { name: "null_module", when: "il is NULL", codes: VALUE,
              change: change(|_, call: &mut Call| call.il = Pointer::null()), ..row() },
        Row { name: "zero_length", when: "length is 0", codes: VALUE,
              change: change(|_, call: &mut Call| call.length = 0), ..row() },
        Row { name: "not_a_module", when: "il is in no intermediate language", codes: VALUE,
              change: change(|t, call: &mut Call| {
                  (call.il, call.length) = (kept_bytes(t, &b"junk".repeat(50)), 200)
              }), ..row() },
        Row { name: "no_il", when: "no device supports an intermediate language",
              codes: &[CL_INVALID_OPERATION, CL_INVALID_VALUE], khronos: Khronos::Also,
              requires: &[NO_IL], has_valid_call: false,
              khronos_code: Some(CL_INVALID_OPERATION), ..row() },
    ]));
    cases
}

const WITH_BUILT_IN: Function<BuiltInArguments> = Function {
    name: "clCreateProgramWithBuiltInKernels",
    family: "program.built_in_error",
    requires: &[],
    valid: |tc| {
        let names = built_in_names(&tc.device)?;
        let name = names.first().map_or("none_is_listed", String::as_str);
        let arguments = BuiltInArguments::new(tc.context(), &tc.device, name);
        let call = ProgramCall::new(tc, arguments, BuiltInArguments::create);
        Ok(ProgramCall { without_feature: names.is_empty().then_some(CL_INVALID_VALUE), ..call })
    },
};

#[rustfmt::skip]
fn with_built_in_kernels() -> Vec<Case> {
    type Call = ProgramCall<BuiltInArguments>;
    let mut cases = WITH_BUILT_IN.context_cases(|call| &mut call.context);
    cases.extend(WITH_BUILT_IN.device_cases(|call| &mut call.device_list));
    cases.extend(WITH_BUILT_IN.cases([
        Row { name: "null_names", when: "kernel_names is NULL", codes: VALUE,
              change: change(|_, call: &mut Call| call.kernel_names = Text::default()), ..row() },
        Row { name: "unknown_name", when: "no device has a kernel of that name", codes: VALUE,
              change: change(|_, call: &mut Call| {
                  call.kernel_names = Text::of("no_such_built_in_kernel")
              }), ..row() },
    ]));
    cases
}
