//! The errors of making the kernels of a program, and of asking about them.

use fixtures::errors::{change, row, set};
use harness::cl::arg::{Named, Null, Pointer};
use harness::cl::sys::*;
use harness::cl::{Host, Kernel, Version, call, create, named};
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result};

use super::{Field, Function, ProgramCall, Row, kept_bytes, program_in, still_runs};
use crate::program::Toolchain;
use crate::program::arguments::Text;
use crate::program::state::{BROKEN_SOURCE_FAILS, FIRST, State};
use crate::program::toolchain::probe;

const COMPILER: &[Requirement] = &[Requirement::Compiler];

fixtures::features! {
    // Any later version may answer `CL_FALSE` whatever the state of the program.
    CONSTRUCTORS "the constructors and destructors of OpenCL 2.2"
        |_, version| Ok(version == Version(2, 2));
}

pub fn cases() -> Vec<Case> {
    [by_name(), all_at_once(), queries()].into_iter().flatten().collect()
}

/// The rows for a program that has no executable: it is new, has failed, or is an object.
#[rustfmt::skip]
fn no_executable<A: 'static>(program: Field<A, Pointer>) -> [Row<A>; 3] {
    let codes = &[CL_INVALID_PROGRAM_EXECUTABLE];
    let in_state = |state| change(move |t, call| set(program(call), program_in(t, state)?));
    [
        Row { name: "unbuilt_program", when: "program has not been built", codes,
              change: in_state(State::New), ..row() },
        Row { name: "failed_program", when: "the build of program has failed", codes,
              change: in_state(State::FailedBuild), ..row() },
        Row { name: "compiled_object", when: "program is compiled but not linked", codes,
              change: in_state(State::Compiled), ..row() },
    ]
}

impl<A: 'static> Function<A> {
    fn no_executable_cases(&self, [unbuilt, failed, object]: [Row<A>; 3]) -> [Case; 3] {
        [self.case(unbuilt), self.case(failed).also([BROKEN_SOURCE_FAILS]), self.case(object)]
    }
}

struct KernelArguments {
    program: Pointer,
    kernel_name: Text,
}

const BY_NAME: Function<KernelArguments> = Function {
    name: "clCreateKernel",
    family: "program.create_kernel_error",
    requires: COMPILER,
    valid: |tc| {
        let text = probe(FIRST) + "void plain(global uint *out) { *out = 1; }\n";
        let program = tc.built(&text, "")?;
        let arguments =
            KernelArguments { program: Pointer::of(&program), kernel_name: Text::of("probe") };
        let call = ProgramCall::new::<Kernel>(tc, arguments, |it| {
            // SAFETY: a name that is there ends in a NUL.
            unsafe { create!(clCreateKernel(it.program.clone(), &it.kernel_name)) }
        });
        call.then(program, still_runs)
    },
};

#[rustfmt::skip]
fn by_name() -> Vec<Case> {
    type Call = ProgramCall<KernelArguments>;
    let codes = &[CL_INVALID_KERNEL_NAME];
    let mut cases = BY_NAME.program_cases(|call| &mut call.program);
    cases.extend(BY_NAME.no_executable_cases(no_executable(|call| &mut call.program)));
    cases.extend(BY_NAME.cases([
        Row { name: "null_name", when: "kernel_name is NULL", codes: &[CL_INVALID_VALUE],
              change: change(|_, call: &mut Call| call.kernel_name = Text::default()), ..row() },
        Row { name: "start_of_name", when: "kernel_name is only the start of a kernel's", codes,
              change: change(|_, call: &mut Call| call.kernel_name = Text::of("prob")), ..row() },
        Row { name: "longer_name", when: "kernel_name only starts with a kernel's", codes,
              change: change(|_, call: &mut Call| call.kernel_name = Text::of("probe2")), ..row() },
        Row { name: "plain_function", when: "kernel_name names a function that is no kernel", codes,
              change: change(|_, call: &mut Call| call.kernel_name = Text::of("plain")), ..row() },
    ]));
    cases
}

struct AllKernelsArguments {
    program: Pointer,
    num_kernels: cl_uint,
    kernels: Pointer,
}

const ALL_AT_ONCE: Function<AllKernelsArguments> = Function {
    name: "clCreateKernelsInProgram",
    family: "program.create_kernels_error",
    requires: COMPILER,
    valid: |tc| {
        let text = probe(FIRST) + "kernel void second(global uint *out) { *out = 1; }\n";
        let program = tc.built(&text, "")?;
        // The valid call only counts, so it makes no kernel that would have to be released.
        let (num_kernels, kernels) = (0, Pointer::null());
        let arguments =
            AllKernelsArguments { program: Pointer::of(&program), num_kernels, kernels };
        let call = ProgramCall::new(tc, arguments, |it| {
            let (program, kernels) = (it.program.clone(), it.kernels.cast_mut());
            let mut count: Host<cl_uint> = Host::new(1);
            // SAFETY: a list that is there has room for both kernels.
            unsafe {
                call!(clCreateKernelsInProgram(program, it.num_kernels, kernels, count.pointer()))
            }
        });
        // A kernel that the refused call left behind would prevent a build.
        call.then(program, |tc, program| {
            tc.build(program, "").and_then(|()| still_runs(tc, program))
        })
    },
};

fn all_at_once() -> Vec<Case> {
    type Call = ProgramCall<AllKernelsArguments>;
    let mut cases = ALL_AT_ONCE.program_cases(|call| &mut call.program);
    cases.extend(ALL_AT_ONCE.no_executable_cases(no_executable(|call| &mut call.program)));
    cases.push(ALL_AT_ONCE.case(Row {
        name: "too_little_room",
        when: "num_kernels is less than the number of kernels",
        codes: &[CL_INVALID_VALUE],
        change: change(|t, call: &mut Call| {
            (call.num_kernels, call.kernels) = (1, kept_bytes(t, &[0; 2 * size_of::<cl_kernel>()]))
        }),
        ..row()
    }));
    cases
}

fn ask(tc: &Toolchain<'_>, query: Named<cl_program_info>) -> Result<ProgramCall<Pointer>> {
    let program = tc.built(&probe(FIRST), "")?;
    let call = ProgramCall::new(tc, Pointer::of(&program), move |program| {
        let mut size: Host<usize> = Host::new(1);
        // SAFETY: only the size is asked for.
        unsafe { call!(clGetProgramInfo(program.clone(), query, 0, Null, size.pointer())) }
    });
    call.then(program, still_runs)
}

const KERNEL_COUNT: Function<Pointer> = Function {
    name: "clGetProgramInfo",
    family: "program.kernel_count_error",
    requires: COMPILER,
    valid: |tc| ask(tc, named!(CL_PROGRAM_NUM_KERNELS)),
};

const KERNEL_NAMES: Function<Pointer> = Function {
    family: "program.kernel_names_error",
    valid: |tc| ask(tc, named!(CL_PROGRAM_KERNEL_NAMES)),
    ..KERNEL_COUNT
};

const HAS_CONSTRUCTORS: Function<Pointer> = Function {
    family: "program.constructors_error",
    requires: &[Requirement::Compiler, CONSTRUCTORS],
    valid: |tc| ask(tc, named!(CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT)),
    ..KERNEL_COUNT
};

const HAS_DESTRUCTORS: Function<Pointer> = Function {
    family: "program.destructors_error",
    valid: |tc| ask(tc, named!(CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT)),
    ..HAS_CONSTRUCTORS
};

fn queries() -> Vec<Case> {
    // The function gives the error only for these queries, so each rule names its own.
    let rows = |query: &str| {
        no_executable::<Pointer>(|call| &mut call.arguments).map(|row| Row {
            when: format!("param_name is {query} and {}", row.when).leak(),
            ..row
        })
    };
    let of_kernels = |function: Function<Pointer>, query: &str| {
        let [unbuilt, failed, object] = rows(query);
        let cases = function.no_executable_cases([
            Row { khronos: Khronos::Also, ..unbuilt },
            failed,
            object,
        ]);
        cases.map(|case| case.khronos("test_compiler:get_program_info_kernel_names"))
    };
    // The text of 2.2, the only version that must have these answers, lists no such error.
    let of_2_2 = |function: Function<Pointer>, query: &str| {
        let [unbuilt, ..] = rows(query);
        function.case(Row { binds: Binds::Never, ..unbuilt })
    };
    let mut cases = Vec::from(of_kernels(KERNEL_COUNT, "CL_PROGRAM_NUM_KERNELS"));
    cases.extend(of_kernels(KERNEL_NAMES, "CL_PROGRAM_KERNEL_NAMES"));
    cases.push(of_2_2(HAS_CONSTRUCTORS, "CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT"));
    cases.push(of_2_2(HAS_DESTRUCTORS, "CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT"));
    cases.into_iter().map(|case| case.family("program.kernel_query_error")).collect()
}
