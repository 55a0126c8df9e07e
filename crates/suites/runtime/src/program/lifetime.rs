//! References to programs, and what outlives what.

use harness::cl::arg::Properties;
use harness::cl::sys::*;
use harness::cl::{Context, Host, Info, NdRange, Program, named};
use harness::oracle::Allowed;
use harness::{Callbacks, Case, Hold, Result};

use super::call::Call;
use super::needs::RELEASE_CALLBACKS;
use super::site::{ITEMS, counted_from, counting_kernel, probe};
use super::{Declare, RETAINING, Site, case, plain_case};

pub fn cases() -> Vec<Case> {
    vec![
        plain_case("lifetime.reference_count", RETAINING, reference_count)
            .claiming("get_program_info"),
        case("lifetime.kernel_holds_program", RETAINING, kernel_holds_program),
        case("lifetime.command_holds_program", RETAINING, command_holds_program),
        case("lifetime.program_holds_context", RETAINING, program_holds_context),
        case("lifetime.release_callbacks", RETAINING, release_callbacks)
            .requires([RELEASE_CALLBACKS]),
        case("lifetime.repeated_setup", RETAINING, repeated_setup)
            .claiming("test_api:repeated_setup_cleanup")
            .taking(0.8, 25.0),
    ]
}

pub fn expect_references(s: &Site<'_>, what: &str, program: &Program, count: cl_uint) -> Result {
    let found = program.info(named!(CL_PROGRAM_REFERENCE_COUNT))?;
    s.t.expect(format_args!("the reference count {what}"), &found, Allowed::exactly(count))
}

fn reference_count(s: &Site<'_>) -> Result {
    let program = s.source(&probe(1))?;
    expect_references(s, "of a new program", &program, 1)?;
    let (second, third) = (program.retain()?, program.retain()?);
    expect_references(s, "after two retains", &program, 3)?;
    program.release()?;
    second.release()?;
    expect_references(s, "after two releases", &third, 1)?;
    s.expect_text(&third, named!(CL_PROGRAM_SOURCE), &probe(1))
}

fn kernel_holds_program(s: &Site<'_>) -> Result {
    let text = format!("constant uint table[] = {{1, 640}};\n{}", probe("table[get_work_dim()]"));
    let program = s.built(&text, "")?;
    let kernel = program.kernel(c"probe")?;
    program.release()?;
    // This one may take the memory of a program that went too early.
    let other = s.built(&probe(2), "")?;
    s.expect_counting("the kernel of a released program", &kernel, 640)?;
    s.expect_probe("another program", &other, 2)
}

fn command_holds_program(s: &Site<'_>) -> Result {
    let (program, output) = (s.built(&probe(50), "")?, s.t.output::<u32>(ITEMS)?);
    let (kernel, hold) = (program.kernel(c"probe")?, Hold::new(s.context)?);
    kernel.set_memory(0, &output.memory)?;
    s.queue.launch(&kernel, &NdRange::of(&[ITEMS]), &[hold.event()])?;
    kernel.release()?;
    program.release()?;
    hold.release()?;
    s.t.expect_equal("the results of a released kernel", &s.t.read(&output)?, &counted_from(50))
}

fn program_holds_context(s: &Site<'_>) -> Result {
    let context = Context::new(s.device, &Properties::default())?;
    let program = Site::new(s.t, &context, s.device)?
        .source(&(probe(12) + &counting_kernel("second", 13)))?;
    context.release()?;
    s.build(&program, "")?;
    s.expect_status(&program, CL_BUILD_SUCCESS)?;
    s.expect_kernel_names(&program, &["probe", "second"])
}

fn release_callbacks(s: &Site<'_>) -> Result {
    let (program, log) = (s.built(&probe(4), "")?, Callbacks::default());
    for tag in 1..=3 {
        let mut call = Call::on(&program);
        (call.notify, call.data) =
            (Callbacks::on_object(), log.listener(tag, Some(program.as_ref())));
        call.set_release_callback()?;
    }
    let kernel = program.kernel(c"probe")?;
    program.release()?;
    s.expect_counting("the kernel", &kernel, 4)?;
    s.t.expect_equal("the number of calls while a kernel is left", &log.count(), &[0])?;
    kernel.release()?;
    s.t.expect_calls("release callbacks", &log, &[(3, 0), (2, 0), (1, 0)])
}

/// Everything from the context on is made, used and released, again and again.
fn repeated_setup(s: &Site<'_>) -> Result {
    const LEN: usize = 1001;
    let text = "kernel void next(global const uint *in, global uint *out) {\n    \
                out[get_global_id(0)] = in[get_global_id(0)] + 1;\n}\n";
    for round in 0..s.by_depth(3, 100) {
        let context = Context::new(s.device, &Properties::default())?;
        let own = Site::new(s.t, &context, s.device)?;
        let program = own.built(text, "")?;
        let (kernel, mut rng) = (program.kernel(c"next")?, s.t.rng(round));
        let values: Vec<u32> = (0..LEN).map(|_| rng.u32(..u32::MAX)).collect();
        let input = context.buffer(named!(CL_MEM_READ_ONLY), 4 * LEN)?;
        let output = context.buffer(named!(CL_MEM_WRITE_ONLY), 4 * LEN)?;
        own.queue.write(&input, 0, &values)?;
        own.queue.write(&output, 0, &values)?;
        harness::set_arguments(&kernel, &[&input, &output])?;
        let event = own.queue.launch(&kernel, &NdRange::of(&[LEN]), &[])?;
        event.wait()?;
        let status = event.info(named!(CL_EVENT_COMMAND_EXECUTION_STATUS))?;
        s.t.expect("the status of the launch", &status, Allowed::exactly(CL_COMPLETE))?;
        let results: Host<u32> = own.queue.read(&output, 0, LEN)?;
        event.release()?;
        input.release()?;
        output.release()?;
        kernel.release()?;
        program.release()?;
        own.queue.release()?;
        context.release()?;
        let expected: Vec<u32> = values.iter().map(|value| value + 1).collect();
        s.t.expect_equal(format_args!("the results of round {round}"), &results, &expected)?;
    }
    Ok(())
}
