//! A valid call of each function.

use std::any::Any;

use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::cl::{self, Host, Program, Version, call, named};
use harness::{Callbacks, Requirement, Result};

use super::{Attempt, Target};
use crate::program::binary::Binaries;
use crate::program::call::Call;
use crate::program::lifetime::expect_references;
use crate::program::needs::{IL, LINKER, RELEASE_CALLBACKS, built_in_names, optional, version};
use crate::program::site::probe;
use crate::program::spirv::{self, INT};
use crate::program::{
    BUILDING, CREATING, KERNELS, LINKING, QUERIES, RETAINING, SPECIALIZING, Site, UNLOADING, il,
};

/// What every subject's probe counts from.
pub const FIRST: u32 = 64;

const COMPILER: &[Requirement] = &[Requirement::Compiler];
const BOTH: &[Requirement] = &[Requirement::Compiler, LINKER];

fn boxed<T: Any>(made: cl::Result<T>) -> cl::Result<Box<dyn Any>> {
    Ok(Box::new(made?))
}

fn alone(call: Call) -> Result<Attempt> {
    Ok(Attempt { call, subject: None, lack: None })
}

pub fn about(subject: Program, call: impl FnOnce(&Program) -> Call) -> Result<Attempt> {
    Ok(Attempt { call: call(&subject), subject: Some(subject), lack: None })
}

fn still_runs(s: &Site<'_>, program: &Program) -> Result {
    s.expect_probe("the program after the refusal", program, FIRST)
}

fn still_links(s: &Site<'_>, object: &Program) -> Result {
    still_runs(s, &s.linked([object], "")?)
}

pub const SOURCE: Target = Target {
    segment: "source",
    function: "clCreateProgramWithSource",
    spec: CREATING,
    needs: &[],
    prepare: |s| {
        let mut call = Call::on(s.context);
        let pieces = ["\n\0".into(), probe(FIRST) + "\0"]
            .map(|text| call.keep_block(Host::of(text.as_bytes())));
        alone(call.items(pieces))
    },
    make: |call| boxed(call.with_source()),
    intact: still_runs,
};

pub const BINARY: Target = Target {
    segment: "binary",
    function: "clCreateProgramWithBinary",
    needs: COMPILER,
    prepare: |s| {
        alone(Binaries::of(s, &s.built(&probe(FIRST), "")?, 1)?.into_call(s.context, &[s.device]))
    },
    make: |call| boxed(call.with_binary()),
    ..SOURCE
};

pub const MODULE: Target = Target {
    segment: "il",
    function: "clCreateProgramWithIL",
    needs: &[IL],
    prepare: |s| {
        let mut call = Call::on(s.context);
        call.set_data(&il::module(s)?);
        alone(call)
    },
    make: |call| boxed(call.with_il()),
    ..SOURCE
};

pub const BUILT_IN: Target = Target {
    segment: "built_in",
    function: "clCreateProgramWithBuiltInKernels",
    prepare: |s| {
        let names = built_in_names(s.device)?;
        let call = s.call(s.context, names.first().map_or("none_is_listed", String::as_str));
        Ok(Attempt { call, subject: None, lack: names.is_empty().then_some(CL_INVALID_VALUE) })
    },
    make: |call| boxed(call.with_built_in_kernels()),
    ..SOURCE
};

pub const BUILD: Target = Target {
    segment: "build",
    function: "clBuildProgram",
    spec: BUILDING,
    needs: COMPILER,
    prepare: |s| about(s.source(&probe(FIRST))?, |program| s.call(program, "")),
    make: |call| boxed(call.build()),
    intact: still_runs,
};

pub const COMPILE: Target = Target {
    segment: "compile",
    function: "clCompileProgram",
    spec: LINKING,
    needs: BOTH,
    prepare: |s| {
        let header = s.source("#define UNUSED 1\n")?;
        about(s.source(&probe(FIRST))?, |program| {
            let mut call =
                s.call(program, "").headers(&["unused.h"], std::slice::from_ref(&header));
            call.keep(header);
            call
        })
    },
    make: |call| boxed(call.compile()),
    intact: still_links,
};

pub const LINK: Target = Target {
    segment: "link",
    function: "clLinkProgram",
    prepare: |s| {
        about(s.compiled(&probe(FIRST), "")?, |object| s.call(s.context, "").items([object]))
    },
    make: |call| boxed(call.link()),
    ..COMPILE
};

pub const RETAIN: Target = Target {
    segment: "retain",
    function: "clRetainProgram",
    spec: RETAINING,
    needs: &[],
    prepare: |s| about(s.source(&probe(FIRST))?, |program| Call::on(program)),
    // SAFETY: only a handle is passed.
    make: |call| boxed(unsafe { call!(clRetainProgram(call.handle.clone())) }),
    intact: |s, program| {
        expect_references(s, "after one retain and one refusal", program, 2)?;
        // SAFETY: this is the reference that the valid call took.
        Ok(unsafe { call!(clReleaseProgram(program)) }?)
    },
};

pub const RELEASE: Target = Target {
    segment: "release",
    function: "clReleaseProgram",
    prepare: |s| {
        let program = s.source(&probe(FIRST))?;
        // For the valid call to give up.
        std::mem::forget(program.retain()?);
        about(program, |program| Call::on(program))
    },
    // SAFETY: see `prepare`.
    make: |call| boxed(unsafe { call!(clReleaseProgram(call.handle.clone())) }),
    intact: |s, program| expect_references(s, "after one release and one refusal", program, 1),
    ..RETAIN
};

pub const RELEASE_CALLBACK: Target = Target {
    segment: "release_callback",
    function: "clSetProgramReleaseCallback",
    needs: &[version(2, 2)],
    prepare: |s| {
        let mut attempt = about(s.source(&probe(FIRST))?, |program| Call::on(program))?;
        attempt.call.notify = Callbacks::on_object();
        attempt.call.data = Callbacks::default().listener(0, None);
        attempt.lack = (!s.t.has(RELEASE_CALLBACKS)?).then_some(CL_INVALID_OPERATION);
        Ok(attempt)
    },
    make: |call| boxed(call.set_release_callback()),
    intact: |s, program| expect_references(s, "after the refusal", program, 1),
    ..RETAIN
};

pub const SPECIALIZATION: Target = Target {
    segment: "specialization",
    function: "clSetProgramSpecializationConstant",
    spec: SPECIALIZING,
    needs: &[version(2, 2), IL, Requirement::Compiler],
    prepare: |s| about(il::from_module(s)?, |program| il::setting(program, INT, FIRST.into())),
    make: |call| boxed(call.specialize()),
    intact: |s, program| {
        s.build(program, "")?;
        let sum =
            spirv::sum(|constant| if constant == INT { FIRST.into() } else { constant.default });
        s.expect_probe("the module after the refusal", program, sum)
    },
};

pub const UNLOAD: Target = Target {
    segment: "unload",
    function: "clUnloadPlatformCompiler",
    spec: UNLOADING,
    prepare: |s| alone(Call::on(s.platform()?)),
    make: |call| boxed(call.unload()),
    ..SOURCE
};

pub const KERNEL: Target = Target {
    segment: "create_kernel",
    function: "clCreateKernel",
    spec: KERNELS,
    needs: COMPILER,
    prepare: |s| {
        let text = probe(FIRST) + "void plain(global uint *out) { *out = 1; }\n";
        about(s.built(&text, "")?, |program| Call::on(program).text("probe"))
    },
    make: |call| boxed(call.kernel()),
    intact: still_runs,
};

pub const ALL_KERNELS: Target = Target {
    segment: "create_kernels",
    function: "clCreateKernelsInProgram",
    prepare: |s| {
        let text = probe(FIRST) + "kernel void second(global uint *out) { *out = 1; }\n";
        // The valid call only counts, so it makes no kernel that would have to be released.
        about(s.built(&text, "")?, |program| Call::on(program))
    },
    make: |call| boxed(call.kernels(Host::<cl_uint>::new(1).pointer())),
    // A kernel that the refused call left behind would prevent a build.
    intact: |s, program| s.build(program, "").and_then(|()| still_runs(s, program)),
    ..KERNEL
};

macro_rules! kernel_query {
    ($segment:literal, $query:ident, $needs:expr) => {
        Target {
            segment: $segment,
            function: "clGetProgramInfo",
            spec: QUERIES,
            needs: $needs,
            prepare: |s| about(s.built(&probe(FIRST), "")?, |program| Call::on(program)),
            make: |call| {
                let mut size: Host<usize> = Host::new(1);
                // SAFETY: only the size is asked for.
                boxed(unsafe {
                    call!(clGetProgramInfo(
                        call.handle.clone(),
                        named!($query),
                        0,
                        Null,
                        size.pointer()
                    ))
                })
            },
            intact: still_runs,
        }
    };
}

/// Any later version may answer `CL_FALSE` whatever the state of the program.
const CONSTRUCTORS: &[Requirement] = &[
    Requirement::Compiler,
    optional!("the constructors and destructors of OpenCL 2.2", |_, version| Ok(
        version == Version(2, 2)
    )),
];

pub const KERNEL_QUERIES: [&Target; 4] = [
    &kernel_query!("kernel_count", CL_PROGRAM_NUM_KERNELS, COMPILER),
    &kernel_query!("kernel_names", CL_PROGRAM_KERNEL_NAMES, COMPILER),
    &kernel_query!("constructors", CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT, CONSTRUCTORS),
    &kernel_query!("destructors", CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT, CONSTRUCTORS),
];
