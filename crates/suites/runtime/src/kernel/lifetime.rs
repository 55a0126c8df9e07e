//! Kernels, programs and arguments that are released while something still needs them.

use fixtures::Site;
use fixtures::events::backlog;
use fixtures::kernels::{added, random_words};
use harness::cl::sys::*;
use harness::cl::{Mem, NdRange, named};
use harness::rules::prelude::*;
use harness::{Case, Result, Source, Test, Value, set_arguments};

use super::LEN;

const LIVES_WHILE_NEEDED: Rule = Rule {
    id: "kernel.release",
    text: "A released program lives as long as its kernels, and a released kernel or buffer until \
           the launches that use it are complete.",
    section: api("clReleaseKernel"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const SOURCE: &str = "kernel void add(global const uint *in, global uint *out, uint addend) {
    out[get_global_id(0)] = in[get_global_id(0)] + addend;
}";

#[derive(Clone, Copy, PartialEq, Eq)]
enum When {
    /// The program goes before the launch, and the rest after the results are in.
    ProgramFirst,
    Held,
    Flushed,
}

pub fn cases() -> Vec<Case> {
    let body = |when: When| move |t: &Test<'_>| release(t, when);
    let cases = [
        Case::new("kernel.release.program_first", LIVES_WHILE_NEEDED, body(When::ProgramFirst))
            .about("Releases a program, and then launches its kernel.")
            .khronos("test_api:release_kernel_order"),
        Case::new("kernel.release.while_held", LIVES_WHILE_NEEDED, body(When::Held))
            .about("Releases a program, kernel and buffers while the launches wait behind fills.")
            .khronos("test_api:release_during_execute"),
        Case::new("kernel.release.after_flush", LIVES_WHILE_NEEDED, body(When::Flushed))
            .about("Releases a program, kernel and buffers just after flushing the launches.")
            .khronos("test_api:release_during_execute"),
    ];
    cases.map(|case| case.family("kernel.release").program(Source::new(SOURCE).apart())).into()
}

fn release(t: &Test<'_>, when: When) -> Result {
    let new_buffer = || t.context.buffer(named!(CL_MEM_READ_WRITE), LEN * size_of::<u32>());
    let program = t.program_in(t.context)?;
    let kernel = program.kernel(c"add")?;
    let program =
        if when == When::ProgramFirst { program.release().map(|()| None)? } else { Some(program) };
    let (values, out) = (random_words(t, 0, LEN), t.output::<u32>(LEN)?);
    let (input, between) = (new_buffer()?, new_buffer()?);
    t.queue.write(&input, 0, &values)?;

    if when == When::Held {
        backlog(&Site::of(t)?)?;
    }
    for (src, dst) in [(&input, &between), (&between, &out.memory)] {
        set_arguments(&kernel, &[src, dst, &Value(3u32)])?;
        t.queue.launch(&kernel, &NdRange::of(&[LEN]), &[])?;
    }
    match when {
        When::ProgramFirst => t.queue.finish()?,
        When::Flushed => t.queue.flush()?,
        // A driver may not even have submitted the launches.
        When::Held => {}
    }
    input.release()?;
    between.release()?;
    kernel.release()?;
    program.map(|program| program.release()).transpose()?;

    // New buffers would take the place of any that were freed too early.
    let (other_queue, successors): (_, [Mem; 2]) = (t.new_queue()?, [new_buffer()?, new_buffer()?]);
    for successor in &successors {
        other_queue.fill(successor, &0u32, 0, LEN * size_of::<u32>(), &[])?;
    }
    other_queue.finish()?;
    t.expect_equal("the results of two launches", &t.read(&out)?, &added(&values, 6))
}
