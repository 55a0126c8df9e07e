//! References to programs, and what outlives what.

use fixtures::events::{backlog, expect_status};
use fixtures::query::Answer;
use harness::cl::sys::*;
use harness::cl::{self, Context, Device, Host, Info, NdRange, Program, Version, call, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Callbacks, Case, Result, Test};

use super::answers::{BUILD_STATUS, KERNEL_NAMES};
use super::arguments::c_text;
use super::source::SOURCE_QUERY;
use super::toolchain::{ITEMS, counted_from, counting_kernel, probe};
use super::{Toolchain, case, case_without_compiler, seconds};

const REFERENCE_COUNT: Rule = Rule {
    id: "program.lifetime.reference_count",
    text: "A program starts with one reference; each retain adds one, and each release takes one.",
    section: api("clRetainProgram"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const OUTLIVES_RELEASE: Rule = Rule {
    id: "program.lifetime.outlives_release",
    text: "A released program lives as long as a kernel of it does, and so does a released kernel \
           while a command needs it.",
    section: api("clReleaseProgram"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const HOLDS_CONTEXT: Rule = Rule {
    id: "program.lifetime.holds_context",
    text: "A released context lives as long as a program of it does.",
    section: api("clReleaseContext"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Not,
};

const CALLBACK_ORDER: Rule = Rule {
    id: "program.lifetime.release_callbacks",
    text: "Release callbacks are called once each, newest first, when the program is deleted.",
    section: api("clSetProgramReleaseCallback"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const SET_UP_AGAIN: Rule = Rule {
    id: "program.lifetime.set_up_again",
    text: "A context, its program and its buffers can be made, used and released again and again.",
    section: api("_retaining_and_releasing_program_objects"),
    ..OUTLIVES_RELEASE
};

fixtures::features! {
    pub RELEASE_CALLBACKS "program release callbacks" has_release_callbacks;
    pub NO_RELEASE_CALLBACKS OnlyFor "an OpenCL 3 device without program release callbacks"
        |device, version| Ok(version >= Version(3, 0) && !has_release_callbacks(device, version)?);
}

pub fn cases() -> Vec<Case> {
    vec![
        case_without_compiler("lifetime.reference_count", REFERENCE_COUNT, reference_count)
            .about("Retains a program twice and releases it twice, and reads its count.")
            .also([SOURCE_QUERY])
            .khronos("test_compiler:get_program_info"),
        case("lifetime.kernel_holds_program", OUTLIVES_RELEASE, kernel_holds_program)
            .about("Releases a program, builds another, and runs a kernel of each."),
        case("lifetime.command_holds_program", OUTLIVES_RELEASE, command_holds_program)
            .about("Releases a kernel and its program while their launch waits behind fills."),
        case("lifetime.program_holds_context", HOLDS_CONTEXT, program_holds_context)
            .about("Releases a context, and then builds a program of it.")
            .also([BUILD_STATUS, KERNEL_NAMES]),
        case("lifetime.release_callbacks", CALLBACK_ORDER, release_callbacks)
            .about("Sets three release callbacks, and releases the program and then its kernel.")
            .also([OUTLIVES_RELEASE])
            .requires([RELEASE_CALLBACKS]),
        case("lifetime.repeated_setup", SET_UP_AGAIN, repeated_setup)
            .about("Makes, uses and releases everything from the context on, up to 100 times.")
            .khronos("test_api:repeated_setup_cleanup")
            .efforts(seconds(0.8), seconds(25.0)),
    ]
}

/// Only 2.2 requires them. Later versions have no query, so the call itself must tell.
fn has_release_callbacks(device: &Device, version: Version) -> cl::Result<bool> {
    if version < Version(3, 0) {
        return Ok(version == Version(2, 2));
    }
    let context = Context::plain(device)?;
    let program = Program::from_source(&context, c"kernel void probe(global int *out) {}")?;
    Ok(set_release_callback(&program, &Callbacks::default(), 0).is_ok())
}

fn set_release_callback(program: &Program, log: &Callbacks, tag: i32) -> cl::Result<()> {
    let listener = log.listener(tag, Some(program.as_ref()));
    // SAFETY: the listener is never freed.
    unsafe { call!(clSetProgramReleaseCallback(program, Callbacks::on_object(), listener)) }
}

pub fn expect_references(t: &Test<'_>, what: &str, program: &Program, count: cl_uint) -> Result {
    let found = program.info(named!(CL_PROGRAM_REFERENCE_COUNT))?;
    t.expect_equal(format_args!("the reference count {what}"), &found, &[count])
}

fn reference_count(tc: &Toolchain<'_>) -> Result {
    let program = tc.source(&probe(1))?;
    expect_references(tc.t, "of a new program", &program, 1)?;
    let (second, third) = (program.retain()?, program.retain()?);
    expect_references(tc.t, "after two retains", &program, 3)?;
    program.release()?;
    second.release()?;
    expect_references(tc.t, "after two releases", &third, 1)?;
    tc.check(&SOURCE_QUERY, || {
        Answer::ask(tc.t, &third, named!(CL_PROGRAM_SOURCE))?.says(&probe(1))
    })
}

fn kernel_holds_program(tc: &Toolchain<'_>) -> Result {
    let text = format!("constant uint table[] = {{1, 640}};\n{}", probe("table[get_work_dim()]"));
    let program = tc.built(&text, "")?;
    let kernel = program.kernel(c"probe")?;
    program.release()?;
    // This one may take the memory of a program that went too early.
    let other = tc.built(&probe(2), "")?;
    tc.expect_counting("the kernel of a released program", &kernel, 640)?;
    tc.expect_probe("another program", &other, 2)
}

fn command_holds_program(tc: &Toolchain<'_>) -> Result {
    let (program, output) = (tc.built(&probe(50), "")?, tc.t.output::<u32>(ITEMS)?);
    let kernel = program.kernel(c"probe")?;
    kernel.set_memory(0, &output.memory)?;
    backlog(tc)?;
    tc.queue().launch(&kernel, &NdRange::of(&[ITEMS]), &[])?;
    kernel.release()?;
    program.release()?;
    tc.t.expect_equal("the results of a released kernel", &tc.t.read(&output)?, &counted_from(50))
}

fn program_holds_context(tc: &Toolchain<'_>) -> Result {
    let context = Context::plain(&tc.device)?;
    let text = probe(12) + &counting_kernel("second", 13);
    let program = Program::from_source(&context, &c_text(&text))?;
    context.release()?;
    tc.build(&program, "")?;
    tc.expect_status(&program, CL_BUILD_SUCCESS)?;
    tc.expect_kernel_names(&program, &["probe", "second"])
}

fn release_callbacks(tc: &Toolchain<'_>) -> Result {
    let (program, log) = (tc.built(&probe(4), "")?, Callbacks::default());
    (1..=3).try_for_each(|tag| set_release_callback(&program, &log, tag))?;
    let kernel = program.kernel(c"probe")?;
    program.release()?;
    tc.check(&OUTLIVES_RELEASE, || tc.expect_counting("the kernel", &kernel, 4))?;
    tc.t.expect_equal(
        "the number of release callbacks while a kernel is left",
        &log.count(),
        &[0],
    )?;
    kernel.release()?;
    tc.t.expect_calls("release callbacks", &log, &[(3, 0), (2, 0), (1, 0)])
}

fn repeated_setup(tc: &Toolchain<'_>) -> Result {
    const LEN: usize = 1001;
    let text = "kernel void next(global const uint *in, global uint *out) {\n    \
                out[get_global_id(0)] = in[get_global_id(0)] + 1;\n}\n";
    for round in 0..tc.by_depth(3, 100) {
        let context = Context::plain(&tc.device)?;
        let queue = context.queue(&tc.device, named!(0))?;
        let program = Program::from_source(&context, &c_text(text))?;
        tc.build(&program, tc.newest_language())?;
        let (kernel, mut rng) = (program.kernel(c"next")?, tc.t.rng(round));
        let values: Vec<u32> = (0..LEN).map(|_| rng.u32(..u32::MAX)).collect();
        let input = context.buffer(named!(CL_MEM_READ_ONLY), 4 * LEN)?;
        let output = context.buffer(named!(CL_MEM_WRITE_ONLY), 4 * LEN)?;
        queue.write(&input, 0, &values)?;
        queue.write(&output, 0, &values)?;
        harness::set_arguments(&kernel, &[&input, &output])?;
        let event = queue.launch(&kernel, &NdRange::of(&[LEN]), &[])?;
        event.wait()?;
        let status = event.info(named!(CL_EVENT_COMMAND_EXECUTION_STATUS))?;
        expect_status(tc.t, "the status of the launch", &status, Allowed::exactly(CL_COMPLETE))?;
        let results: Host<u32> = queue.read(&output, 0, LEN)?;
        event.release()?;
        input.release()?;
        output.release()?;
        kernel.release()?;
        program.release()?;
        queue.release()?;
        context.release()?;
        let expected: Vec<u32> = values.iter().map(|value| value + 1).collect();
        tc.t.expect_equal(format_args!("the results of round {round}"), &results, &expected)?;
    }
    Ok(())
}
