//! The errors of `clBuildProgram`, `clCompileProgram` and `clLinkProgram`.

use fixtures::arguments::{List, buffer_as_wrong_kind, kept};
use fixtures::errors::{Change, change, row, set};
use fixtures::features::{LINKER, NO_COMPILER, NO_LINKER};
use harness::cl::arg::Pointer;
use harness::cl::sys::*;
use harness::cl::{Kernel, Program, Strings, create};
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Test};

use super::{Function, ProgramCall, Row, kept_bytes, program_in, still_runs};
use crate::program::Toolchain;
use crate::program::arguments::{BuildArguments, Text};
use crate::program::link::unresolved;
use crate::program::state::{BROKEN, FIRST, State};
use crate::program::toolchain::probe;

const EXECUTABLE_STAYS: Rule = Rule {
    id: "program.executable_stays",
    text: "While a program has a kernel, no build changes its executable.",
    section: api("clCreateKernelsInProgram"),
    binds: Binds::Always,
    harm: Harm::InvalidCall,
    khronos: Khronos::Not,
};

const VALUE: &[cl_int] = &[CL_INVALID_VALUE];
const OPERATION: &[cl_int] = &[CL_INVALID_OPERATION];
const UNKNOWN_OPTION: &str = "-cl-no-such-option";

type Call = ProgramCall<BuildArguments>;

pub fn cases() -> Vec<Case> {
    let mut cases = BUILD.program_cases(|call| &mut call.handle);
    cases.extend(COMPILE.program_cases(|call| &mut call.handle));
    cases.extend(LINK.context_cases(|call| &mut call.handle));
    for function in [BUILD, COMPILE, LINK] {
        cases.extend(function.device_cases(|call| &mut call.device_list));
        cases.push(function.case(Row {
            name: "data_without_callback",
            when: "pfn_notify is NULL and user_data is not",
            codes: VALUE,
            change: change(|t, call: &mut Call| call.user_data = kept_bytes(t, &[0; 4])),
            ..row()
        }));
    }
    [cases, build(), compile(), link()].into_iter().flatten().collect()
}

const BUILD: Function<BuildArguments> = Function {
    name: "clBuildProgram",
    family: "program.build_error",
    requires: &[Requirement::Compiler],
    valid: |tc| {
        let program = State::New.reach(tc)?;
        let call = ProgramCall::new(tc, tc.arguments(&program, ""), BuildArguments::build);
        call.then(program, still_runs)
    },
};

#[rustfmt::skip]
fn build() -> Vec<Case> {
    let mut cases = BUILD.cases([
        Row { name: "unknown_option", when: "an option is unknown",
              codes: &[CL_INVALID_BUILD_OPTIONS], change: change(unknown_option), ..row() },
        Row { name: "broken_source", when: "the source has an undeclared name",
              codes: &[CL_BUILD_PROGRAM_FAILURE], change: on(|tc| tc.source(BROKEN)), ..row() },
        Row { name: "linked_program", when: "program was made by clLinkProgram", codes: OPERATION,
              change: on(|tc| State::Linked.reach(tc)), ..row() },
        // The binary must be an executable, but an object's may still be called valid.
        Row { name: "binary_of_object", when: "program was loaded from the binary of an object",
              codes: &[CL_INVALID_BINARY], binds: Binds::Never,
              change: on(|tc| tc.reloaded(&State::Compiled.reach(tc)?)), ..row() },
        Row { name: "no_compiler", when: "the device has no compiler",
              codes: &[CL_COMPILER_NOT_AVAILABLE], khronos: Khronos::Also,
              requires: &[NO_COMPILER], has_valid_call: false, ..row() },
    ]);
    cases.push(BUILD.case(
        Row { name: "attached_kernel", when: "program has a kernel", codes: OPERATION,
              change: change(|t, call: &mut Call| {
                  call.unchanged_rule = Some(EXECUTABLE_STAYS);
                  attach_kernel(t, call)
              }), ..row() },
    ).also([EXECUTABLE_STAYS]));
    cases
}

const COMPILE: Function<BuildArguments> = Function {
    name: "clCompileProgram",
    family: "program.compile_error",
    requires: &[Requirement::Compiler, LINKER],
    valid: |tc| {
        let (headers, program) = ([tc.source("#define UNUSED 1\n")?], State::New.reach(tc)?);
        let arguments = tc.arguments(&program, "").headers(&["unused.h"], &headers);
        tc.t.keep_alive(headers);
        ProgramCall::new(tc, arguments, BuildArguments::compile).then(program, still_links)
    },
};

#[rustfmt::skip]
fn compile() -> Vec<Case> {
    COMPILE.cases([
        Row { name: "unknown_option", when: "an option is unknown",
              codes: &[CL_INVALID_COMPILER_OPTIONS], change: change(unknown_option), ..row() },
        Row { name: "broken_source", when: "the source has an undeclared name",
              codes: &[CL_COMPILE_PROGRAM_FAILURE], change: on(|tc| tc.source(BROKEN)), ..row() },
        Row { name: "attached_kernel", when: "program has a kernel", codes: OPERATION,
              change: change(|t, call: &mut Call| {
                  call.handle = program_in(t, State::Built)?;
                  attach_kernel(t, call)
              }), ..row() },
        Row { name: "program_from_binary", when: "program was loaded from a binary",
              codes: OPERATION, change: on(|tc| tc.reloaded(&State::Built.reach(tc)?)), ..row() },
        Row { name: "headers_without_count", codes: VALUE,
              when: "num_input_headers is 0 and the lists of headers are not NULL",
              change: change(|_, call: &mut Call| call.inputs.count = 0), ..row() },
        Row { name: "null_headers", codes: VALUE,
              when: "input_headers is NULL and num_input_headers is not 0",
              change: change(|_, call: &mut Call| call.inputs.items.clear()), ..row() },
        Row { name: "null_header_names", codes: VALUE,
              when: "header_include_names is NULL and num_input_headers is not 0",
              change: change(|_, call: &mut Call| {
                  call.header_include_names = Strings::of(&[""; 0])
              }), ..row() },
        Row { name: "header_of_other_context", when: "a header is of another context",
              codes: &[CL_INVALID_CONTEXT], binds: Binds::Since(3, 1),
              change: with_input(|tc| Toolchain::apart(tc.t)?.source("\n")), ..row() },
        Row { name: "no_compiler", when: "the device has no compiler",
              codes: &[CL_COMPILER_NOT_AVAILABLE], khronos: Khronos::Also,
              requires: &[NO_COMPILER], has_valid_call: false, ..row() },
    ])
}

const LINK: Function<BuildArguments> = Function {
    name: "clLinkProgram",
    family: "program.link_error",
    valid: |tc| link_of(tc, tc.compiled(&probe(FIRST), "")?),
    ..COMPILE
};

#[rustfmt::skip]
fn link() -> Vec<Case> {
    let mut cases = LINK.cases([
        Row { name: "unknown_option", when: "an option is unknown",
              codes: &[CL_INVALID_LINKER_OPTIONS],
              change: change(|_, call: &mut Call| call.options = Text::of(UNKNOWN_OPTION)),
              ..row() },
        Row { name: "library_option_without_library", codes: &[CL_INVALID_LINKER_OPTIONS],
              when: "-enable-link-options comes without -create-library",
              section: Some(api("_library_linking_options")),
              change: change(|_, call: &mut Call| call.options = Text::of("-enable-link-options")),
              ..row() },
        Row { name: "no_inputs", when: "there are no input programs", codes: VALUE,
              change: change(|_, call: &mut Call| call.inputs = List::default()), ..row() },
        Row { name: "inputs_without_count", codes: VALUE,
              when: "num_input_programs is 0 and input_programs is not NULL",
              change: change(|_, call: &mut Call| call.inputs.count = 0), ..row() },
        Row { name: "null_inputs", codes: VALUE,
              when: "input_programs is NULL and num_input_programs is not 0",
              change: change(|_, call: &mut Call| call.inputs.items.clear()), ..row() },
        Row { name: "null_input", when: "an input program is NULL", codes: &[CL_INVALID_PROGRAM],
              change: change(|_, call: &mut Call| call.inputs.items[0] = Pointer::null()),
              ..row() },
        Row { name: "wrong_kind_of_input", when: "input_programs holds an object of another kind",
              codes: &[CL_INVALID_PROGRAM], binds: Binds::Never,
              change: change(|t, call: &mut Call| {
                  set(&mut call.inputs.items[0], buffer_as_wrong_kind(t)?)
              }), ..row() },
        Row { name: "input_of_other_context", when: "an input program is of another context",
              codes: &[CL_INVALID_CONTEXT], binds: Binds::Since(3, 1),
              change: with_input(|tc| State::Compiled.reach(&Toolchain::apart(tc.t)?)), ..row() },
        Row { name: "source_among_objects", when: "only some of the inputs are compiled",
              codes: OPERATION, change: change(source_among_objects), ..row() },
        Row { name: "unresolved_function", when: "a function that is called is defined nowhere",
              codes: &[CL_LINK_PROGRAM_FAILURE], khronos: Khronos::Also,
              change: with_input(unresolved), ..row() },
    ]);
    // Without a linker there is no compiler either, and so no object to pass.
    cases.push(Function { valid: |tc| link_of(tc, State::New.reach(tc)?), ..LINK }.case(
        Row { name: "no_linker", when: "the device has no linker", khronos: Khronos::Also,
              codes: &[CL_LINKER_NOT_AVAILABLE, CL_INVALID_OPERATION, CL_INVALID_PROGRAM],
              requires: &[NO_LINKER], has_valid_call: false, ..row() },
    ));
    cases
}

fn link_of(tc: &Toolchain<'_>, input: Program) -> Result<Call> {
    let arguments = tc.arguments(tc.context(), "").inputs([&input]);
    ProgramCall::new(tc, arguments, BuildArguments::link).then(input, still_links)
}

fn still_links(tc: &Toolchain<'_>, object: &Program) -> Result {
    still_runs(tc, &tc.linked([object], "")?)
}

/// Makes the call on another program.
fn on(make: fn(&Toolchain<'_>) -> Result<Program>) -> Change<Call> {
    change(move |t, call: &mut Call| set(&mut call.handle, kept(t, make(&Toolchain::of(t)?)?)))
}

/// Makes another program the only header or input.
fn with_input(make: fn(&Toolchain<'_>) -> Result<Program>) -> Change<Call> {
    change(move |t, call: &mut Call| {
        set(&mut call.inputs, List::of([kept(t, make(&Toolchain::of(t)?)?)]))
    })
}

/// On a new program, since a driver may find bad options only after it has begun.
fn unknown_option(t: &Test<'_>, call: &mut Call) -> Result {
    call.options = Text::of(UNKNOWN_OPTION);
    set(&mut call.handle, program_in(t, State::New)?)
}

/// The options would take away the kernel's name, if the call went through.
fn attach_kernel(t: &Test<'_>, call: &mut Call) -> Result {
    // SAFETY: the program is alive, and the name ends in a NUL.
    let kernel: Kernel = unsafe { create!(clCreateKernel(call.handle.clone(), c"probe")) }?;
    t.keep_alive(kernel);
    set(&mut call.options, Text::of("-D probe=renamed"))
}

fn source_among_objects(t: &Test<'_>, call: &mut Call) -> Result {
    let source = kept(t, Toolchain::of(t)?.source("uint other(void) { return 1; }\n")?);
    set(&mut call.inputs, List::of([program_in(t, State::Compiled)?, source]))
}
