//! A recorded command keeps what it was given, whatever the application changes afterwards.

use fixtures::Site;
use fixtures::command::Command;
use fixtures::command_buffer::{BASE, KNOWN_SIGNATURES, Recording};
use fixtures::kernels::kernel;
use harness::cl::arg::Null;
use harness::cl::{Host, NdRange, POISON, call, record};
use harness::rules::prelude::*;
use harness::{Argument, Case, Result, Test, Value, set_arguments};

use super::blends::{BYTES, Blends, case};
use super::claims;

const ARGUMENTS: Rule = Rule {
    id: "command_buffer.captures_arguments",
    text: "A recorded launch has the arguments that its kernel had when it was recorded, and \
           clSetKernelArg changes only later launches.",
    section: api("clCommandNDRangeKernelKHR"),
    binds: Binds::SinceRevision(BASE.name, [0, 9, 1]),
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const PATTERN: Rule = Rule {
    id: "command_buffer.captures_pattern",
    text: "The memory of a fill's pattern can be used again once the fill is recorded.",
    section: api("clCommandFillBufferKHR"),
    binds: Binds::Always,
    khronos: Khronos::Not,
    ..ARGUMENTS
};

const SIZES: Rule = Rule {
    id: "command_buffer.captures_sizes",
    text: "The arrays of a launch's sizes can be used again once the launch is recorded, though \
           no sentence says so.",
    binds: Binds::Never,
    khronos: Khronos::Not,
    ..ARGUMENTS
};

/// When the kernel gets another source.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Moment {
    Recorded,
    Finalized,
    Enqueued,
}

pub fn cases() -> Vec<Case> {
    #[track_caller]
    fn later(name: &str, moment: Moment, when: &str) -> Case {
        case("capture", name, ARGUMENTS, move |t| set_later(t, moment))
            .about(format!("Sets an argument of a recorded kernel again, {when}."))
    }
    vec![
        later("set_after_recording", Moment::Recorded, "before finalizing"),
        claims(
            later("set_after_finalizing", Moment::Finalized, "before the first enqueue"),
            "set_kernel_arg_after_finalize",
        ),
        claims(
            later("set_after_enqueue", Moment::Enqueued, "between two enqueues"),
            "set_kernel_arg_after_enqueue",
        ),
        claims(
            case("capture", "one_kernel_twice", ARGUMENTS, one_kernel_twice)
                .about("Records one kernel object twice, with another argument each time."),
            "set_kernel_arg_after_finalize",
        ),
        claims(
            case("capture", "values", ARGUMENTS, values)
                .about("Sets a number and a buffer of a recorded kernel again, at each moment."),
            "set_kernel_arg_after_finalize set_kernel_arg_after_enqueue",
        ),
        case("capture", "pattern", PATTERN, pattern)
            .about("Overwrites the pattern of a recorded fill.")
            .requires([KNOWN_SIGNATURES]),
        case("capture", "sizes", SIZES, sizes)
            .about("Overwrites the global size of a recorded launch."),
    ]
}

fn set_later(t: &Test<'_>, moment: Moment) -> Result {
    let mut blends = Blends::new(t, 2)?;
    let recording = Recording::new(blends.site())?;
    let set_if =
        |now: Moment| (now == moment).then(|| blends.sources[1].set(&blends.kernels[0], 0));
    recording.record(&blends.command(0), &[])?;
    set_if(Moment::Recorded).transpose()?;
    recording.finalize()?;
    set_if(Moment::Finalized).transpose()?;
    recording.run()?;
    set_if(Moment::Enqueued).transpose()?;
    recording.run()?;
    blends.enqueue(blends.site(), 0, &[])?.wait()?;
    blends.expect_ran(t, &[0, 0, 1], "after two enqueues, and a launch with the new argument")
}

fn one_kernel_twice(t: &Test<'_>) -> Result {
    let mut blends = Blends::new(t, 2)?;
    let recording = Recording::new(blends.site())?;
    let first = recording.record(&blends.command(0), &[])?;
    blends.sources[1].set(&blends.kernels[0], 0)?;
    recording.record(&blends.command(0), &[&first])?;
    recording.run()?;
    blends.expect_ran(t, &[0, 1], "after both launches")
}

fn values(t: &Test<'_>) -> Result {
    let kernel = kernel(t, "store")?;
    let outs = [t.output::<u32>(1)?, t.output(1)?, t.output(1)?];
    let set = |out: usize, value: u32| set_arguments(&kernel, &[&outs[out], &Value(value)]);
    t.queue.finish()?;
    let recording = Recording::new(&Site::of(t)?)?;
    for (out, value) in [(0, 11), (1, 22)] {
        set(out, value)?;
        recording.record(&Command::launch(&recording.site, &kernel, NdRange::of(&[1])), &[])?;
    }
    recording.finalize()?;
    for number in 1..=2 {
        set(2, 30 + number)?;
        recording.run()?;
        for (index, value) in [11, 22, u32::from_ne_bytes([POISON; 4])].into_iter().enumerate() {
            let what = format!("buffer {index} after enqueue {number}");
            t.go_on(t.expect_equal(what, &t.read(&outs[index])?, &[value]))?;
            t.poison(&outs[index])?;
        }
        t.queue.finish()?;
    }
    Ok(())
}

fn pattern(t: &Test<'_>) -> Result {
    let mut blends = Blends::new(t, 0)?;
    let recording = Recording::new(blends.site())?;
    let (buffer, dst) = (&recording.command_buffer, blends.dst.pointer());
    let bytes: Vec<u8> = (1..=16).collect();
    let mut pattern = Host::of(&bytes);
    // SAFETY: the block holds the pattern, and outlives the command-buffer's one enqueue.
    unsafe {
        record!(buffer.functions() => clCommandFillBufferKHR(
            buffer, Null, Null, dst, pattern.const_pointer(), 16, 0, BYTES, 0, Null, Null, Null
        ))
    }?;
    pattern.write(0, &[0; 16]);
    recording.run()?;
    blends.dst.bytes_mut().copy_from_slice(&bytes.repeat(BYTES / 16));
    blends.dst.expect(t, "the buffer after the fill")
}

fn sizes(t: &Test<'_>) -> Result {
    let mut blends = Blends::new(t, 1)?;
    let recording = Recording::new(blends.site())?;
    let (buffer, kernel) = (&recording.command_buffer, &blends.kernels[0]);
    let mut global: Host<usize> = Host::of(&[BYTES]);
    // SAFETY: the block has one size, and outlives the command-buffer's one enqueue.
    unsafe {
        call!(buffer.functions() => clCommandNDRangeKernelKHR(
            buffer, Null, Null, kernel, 1, Null, global.const_pointer(),
            Null, 0, Null, Null, Null
        ))
    }?;
    global.write(0, &[BYTES / 2]);
    recording.run()?;
    blends.expect_ran(t, &[0], "after the launch")
}
