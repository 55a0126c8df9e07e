//! Objects that are made, used and released, round after round.

use std::panic::Location;

use fixtures::features::SVM;
use fixtures::kernels::CommonProgram;
use fixtures::memory::image;
use harness::cl::sys::*;
use harness::cl::{self, Context, Event, Host, Kernel, Mem, NdRange, Program, Queue, named, trace};
use harness::rules::prelude::*;
use harness::{Case, Depth, Effort, Requirement, Result, Source, Test};

use super::growth::{self, GAUGES, Reading};

const AGAIN_AND_AGAIN: Rule = Rule {
    id: "endurance.rounds.again_and_again",
    text: "An object can be made, used and released any number of times.",
    section: api("_retaining_and_releasing_memory_objects"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Not,
};

const NO_GROWTH: Rule = Rule {
    id: "endurance.rounds.no_growth",
    text: "A program that releases all that it makes does not hold ever more memory, threads or \
           open files.",
    binds: Binds::Never,
    ..AGAIN_AND_AGAIN
};

const TEXT: &str = "kernel void mark(global uint *out) { out[get_global_id(0)] = 7; }";
const BYTES: usize = 64 << 10;

/// The first fills the driver's pools, and is not judged.
const STRETCHES: usize = 5;

struct Row {
    name: &'static str,
    /// In each stretch.
    rounds: usize,
    requires: Option<Requirement>,
    round: fn(&Bench<'_>) -> Result,
    source: &'static Location<'static>,
}

#[track_caller]
const fn row(
    name: &'static str,
    rounds: usize,
    requires: Option<Requirement>,
    round: fn(&Bench<'_>) -> Result,
) -> Row {
    Row { name, rounds, requires, round, source: Location::caller() }
}

const IMAGES: Option<Requirement> = Some(Requirement::Images);
const COMPILER: Option<Requirement> = Some(Requirement::Compiler);

#[rustfmt::skip]
const ROWS: &[Row] = &[
    row("buffer", 200, None, |b| b.fill(b.queue(), &b.new_buffer(named!(CL_MEM_READ_WRITE))?)),
    row("host_buffer", 200, None, |b| b.fill(b.queue(), &b.new_buffer(named!(CL_MEM_ALLOC_HOST_PTR))?)),
    row("sub_buffer", 1000, None, |b| b.fill(b.queue(), &b.buffer.sub_buffer(0, BYTES)?)),
    row("mapping", 1000, None, mapping),
    row("image", 200, IMAGES, new_image),
    row("sampler", 4000, IMAGES, sampler),
    row("svm", 200, Some(SVM), svm),
    row("event", 1000, None, user_event),
    row("queue", 40, None, |b| b.fill(&b.t.new_queue()?, &b.buffer)),
    row("context", 4, None, context),
    row("kernel", 1000, COMPILER, |b| b.launch(&fixtures::kernels::kernel(b.t, "mark")?)),
    row("program", 2, COMPILER, program),
];

pub fn cases() -> Vec<Case> {
    let effort = |seconds: f64| Effort { seconds, ..Effort::SMALL };
    let case = |row: &'static Row| {
        let name = format!("endurance.rounds.{}", row.name);
        let case = Case::new(name, AGAIN_AND_AGAIN, |t| rounds(t, row))
            .about(format!("Makes, uses and releases one {} after another.", row.name))
            .also([NO_GROWTH])
            .declared_at(row.source)
            .family("endurance.rounds")
            .requires(row.requires)
            .efforts(effort(1.0), effort(10.0));
        if row.requires == COMPILER { case.common_program(Source::new(TEXT)) } else { case }
    };
    let mut cases: Vec<Case> = ROWS.iter().map(case).collect();
    let large = Effort { memory_mib: 600, ..effort(3.0) };
    cases.push(
        Case::new("endurance.rounds.more_than_global", AGAIN_AND_AGAIN, more_than_global)
            .about("Makes, uses and releases buffers that together exceed global memory.")
            .also([NO_GROWTH])
            .family("endurance.rounds")
            .efforts(large, large),
    );
    cases
}

/// What lasts through all the rounds.
struct Bench<'a> {
    t: &'a Test<'a>,
    buffer: Mem,
}

impl Bench<'_> {
    fn queue(&self) -> &Queue {
        &self.t.queue
    }

    fn new_buffer(&self, flags: cl::arg::Named<cl_mem_flags>) -> cl::Result<Mem> {
        self.t.context.buffer(flags, BYTES)
    }

    /// The system counts only memory that has been written.
    fn fill(&self, queue: &Queue, buffer: &Mem) -> Result {
        queue.fill(buffer, &[1_u8; 64], 0, BYTES, &[])?;
        Ok(queue.finish()?)
    }

    fn launch(&self, kernel: &Kernel) -> Result {
        self.t.launch(kernel, &NdRange::of(&[1]), &[&self.buffer])?;
        Ok(self.queue().finish()?)
    }
}

fn mapping(b: &Bench<'_>) -> Result {
    b.queue().map::<u8>(&b.buffer, named!(CL_MAP_READ | CL_MAP_WRITE), 0, BYTES)?.unmap()?;
    Ok(b.queue().finish()?)
}

fn new_image(b: &Bench<'_>) -> Result {
    let size = [128, 128, 1];
    b.queue().fill_image(&image(b.t.context, size)?, [1; 4], size)?;
    Ok(b.queue().finish()?)
}

fn sampler(b: &Bench<'_>) -> Result {
    Ok(b.t.context.sampler(false, named!(CL_ADDRESS_NONE), named!(CL_FILTER_NEAREST))?.release()?)
}

fn svm(b: &Bench<'_>) -> Result {
    // SAFETY: only the fill touches it, which has its size, and the drop finishes the queue.
    unsafe {
        let block: Host<u8> =
            Host::shared((b.t.context, b.queue()), named!(CL_MEM_READ_WRITE), BYTES, 0)?;
        let pattern = cl::arg::Bytes(&[1; 16]);
        cl::enqueue!(clEnqueueSVMMemFill(b.queue(), block.address(0), pattern, 16, BYTES), &[])?;
    }
    Ok(())
}

fn user_event(b: &Bench<'_>) -> Result {
    let event: Event = fixtures::events::ended_event(b.t.context, CL_COMPLETE)?;
    Ok(b.queue().marker(&[&event])?.wait()?)
}

fn context(b: &Bench<'_>) -> Result {
    let context = Context::plain(b.t.device)?;
    let buffer = context.buffer(named!(CL_MEM_READ_WRITE), BYTES)?;
    b.fill(&context.queue(b.t.device, named!(0))?, &buffer)
}

fn program(b: &Bench<'_>) -> Result {
    let program: Program = b.t.program_in(b.t.context)?;
    b.launch(&program.kernel(c"mark")?)
}

fn rounds(t: &Test<'_>, row: &Row) -> Result {
    let bench = Bench { t, buffer: t.context.buffer(named!(CL_MEM_READ_WRITE), BYTES)? };
    bench.fill(&t.queue, &bench.buffer)?;
    let rounds = if t.depth < Depth::Full { row.rounds } else { 10 * row.rounds };
    in_stretches(t, rounds, || (row.round)(&bench))
}

/// A driver that never frees a buffer runs out here, where the host cannot see its memory.
fn more_than_global(t: &Test<'_>) -> Result {
    let global: u64 = t.device.positive(named!(CL_DEVICE_GLOBAL_MEM_SIZE))?;
    let largest: u64 = t.device.positive(named!(CL_DEVICE_MAX_MEM_ALLOC_SIZE))?;
    let bytes = (global / 32).min(largest).clamp(BYTES as u64, 256 << 20);
    let rounds = (global / bytes).div_ceil(STRETCHES as u64 - 1).min(1000) as usize;
    in_stretches(t, rounds, || {
        let buffer = t.context.buffer(named!(CL_MEM_READ_WRITE), bytes as usize)?;
        t.queue.fill(&buffer, &1_u8, bytes as usize - 1, 1, &[])?;
        Ok(t.queue.finish()?)
    })
}

fn in_stretches(t: &Test<'_>, rounds: usize, round: impl Fn() -> Result) -> Result {
    let mut readings: Vec<Reading> = Vec::new();
    for _ in 0..STRETCHES {
        trace::repeated(rounds, &round)?;
        // That each of their calls succeeded.
        t.checked(rounds as u64);
        readings.push(growth::read());
    }
    for (index, gauge) in GAUGES.iter().enumerate() {
        let values: Vec<u64> = readings.iter().filter_map(|reading| reading[index]).collect();
        if let Some(slope) = gauge.slope(&values, rounds as u64) {
            let unit = gauge.unit;
            t.broke(
                &NO_GROWTH,
                format!(
                    "the process holds {slope:.1} {unit} more with each round; after each {rounds} \
                 rounds it held {values:?}"
                ),
            );
        }
    }
    Ok(())
}
