//! Recorded kernels that print, enqueue other kernels, or require a work-group size.

use fixtures::command::Command;
use fixtures::command_buffer::{Recording, Slot, is_capable};
use fixtures::errors::{self, ValidCall, change, row, set};
use fixtures::features::DEVICE_QUEUES;
use fixtures::memory::{Memory, Storage};
use fixtures::{Site, features};
use harness::cl::sys::*;
use harness::cl::{self, Kernel, NdRange, Queue, create};
use harness::rules::prelude::*;
use harness::{Argument, Case, Language, Result, Source, Stop, Test, Value};

use super::claims;

const PRINTS: Rule = Rule {
    id: "command_buffer.printf",
    text: "With CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR, a recorded kernel prints at each \
           enqueue, and has done so once that is complete.",
    section: api("CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const ENQUEUES: Rule = Rule {
    id: "command_buffer.device_enqueue",
    text: "With CL_COMMAND_BUFFER_CAPABILITY_DEVICE_SIDE_ENQUEUE_KHR, a recorded kernel enqueues \
           its children at each enqueue, which is complete only once they are.",
    section: api("CL_COMMAND_BUFFER_CAPABILITY_DEVICE_SIDE_ENQUEUE_KHR"),
    ..PRINTS
};

const RANGE: Rule = Rule {
    id: "command_buffer.range",
    text: "A recorded launch has the dimensions, offset and sizes that it was recorded with.",
    section: api("clCommandNDRangeKernelKHR"),
    ..PRINTS
};

const NULL_LOCAL_SIZE: Rule = Rule {
    id: "command_buffer.null_local_size",
    text: "A kernel with reqd_work_group_size can be recorded with a NULL local_work_size.",
    section: api("clEnqueueNDRangeKernel"),
    binds: Binds::Since(3, 1),
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Only,
};

const PRINTF: cl_bitfield = CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR;
const DEVICE_ENQUEUE: cl_bitfield = CL_COMMAND_BUFFER_CAPABILITY_DEVICE_SIDE_ENQUEUE_KHR;

features! {
    CAN_PRINT "printf in command-buffers" |d, _| is_capable(d, PRINTF);
    CANNOT_PRINT OnlyFor "a device without printf in command-buffers" |d, _| Ok(!is_capable(d, PRINTF)?);
    CAN_ENQUEUE "device-side enqueue in command-buffers" |d, _| is_capable(d, DEVICE_ENQUEUE);
    CANNOT_ENQUEUE OnlyFor "a device without device-side enqueue in command-buffers"
        |d, _| Ok(!is_capable(d, DEVICE_ENQUEUE)?);
}

/// Each has a kernel `act`, whose first argument is a buffer.
fn printing() -> Source {
    Source::new("kernel void OWN(act)(global uint *n) { printf(\"replay %u\\n\", n[0]++); }")
        .apart()
}

fn enqueuing() -> Source {
    let text = "kernel void OWN(act)(global int *n) {
    n[0] = enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(7),
                          ^{ n[1 + get_global_id(0)] += 1 + (int)get_global_id(0); });
}";
    Source::new(text).language(Language::C20).apart()
}

fn reporting() -> Source {
    let text = "kernel __attribute__((reqd_work_group_size(2, 3, 1)))
void OWN(act)(global uint *out, uint width) {
    size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);
    size_t z = get_global_id(2) - get_global_offset(2);
    global uint *own = out + 10 * ((z * get_global_size(1) + y) * width + x);
    own[9] = get_work_dim();
    for (uint d = 0; d < 3; d++) {
        own[d] = get_global_id(d);
        own[3 + d] = get_global_size(d);
        own[6 + d] = get_local_size(d);
    }
}";
    Source::new(text).apart()
}

pub fn cases() -> Vec<Case> {
    let cases = [
        claims(
            Case::new("command_buffer.kernel.printf", PRINTS, prints)
                .about("Replays a kernel that prints a counter.")
                .requires([CAN_PRINT])
                .program(printing()),
            "printf",
        ),
        claims(
            Case::new("command_buffer.kernel.device_enqueue", ENQUEUES, enqueues)
                .about("Replays a kernel that enqueues a child.")
                .requires([DEVICE_QUEUES, CAN_ENQUEUE])
                .program(enqueuing()),
            "device_enqueue",
        ),
        Case::new("command_buffer.kernel.range", RANGE, |t| ranges(t, true))
            .about("Records launches of two and three dimensions, with offsets and local sizes.")
            .program(reporting()),
        claims(
            Case::new("command_buffer.kernel.null_local_size", RANGE, |t| ranges(t, false))
                .about("Records a kernel that requires a work-group size, with no local size.")
                .also([NULL_LOCAL_SIZE])
                .program(reporting()),
            "command_null_required_work_group_size",
        ),
    ];
    cases.map(|case| case.family("command_buffer.kernel")).into_iter().chain(refusals()).collect()
}

fn prints(t: &Test<'_>) -> Result {
    let (kernel, counter) = (t.kernel("act")?, t.input(&[7_u32])?);
    counter.set(&kernel, 0)?;
    t.queue.finish()?;
    let recording = Recording::new(&Site::of(t)?)?;
    recording.record(&Command::launch(&recording.site, &kernel, NdRange::of(&[1])), &[])?;
    (7..10).try_for_each(|number| {
        let printed = t.captured(|| Ok(recording.run()?))?;
        t.expect_printed("what one enqueue prints", &printed, &[vec![format!("replay {number}\n")]])
    })
}

/// In a context of its own, since another case's default queue would stay in the shared one.
fn with_default_queue(t: &Test<'_>) -> Result<(Site, Queue)> {
    let site = Site::apart(t)?;
    let flags =
        CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    let list: &[cl_queue_properties] = &[CL_QUEUE_PROPERTIES.into(), flags, 0];
    // SAFETY: the list ends in a zero.
    let queue =
        unsafe { create!(clCreateCommandQueueWithProperties(site.context(), t.device, list)) }?;
    Ok((site, queue))
}

fn enqueues(t: &Test<'_>) -> Result {
    let (site, _default) = with_default_queue(t)?;
    let kernel = t.kernel_in(site.context(), "act")?;
    let mut counts = Memory::new(t, &site, Storage::BUFFER, &[0; 32])?;
    counts.set(&kernel, 0)?;
    let recording = Recording::new(&site)?;
    recording.record(&Command::launch(&site, &kernel, NdRange::of(&[1])), &[])?;
    (1..=3).try_for_each(|times| {
        recording.run()?;
        // The first word is what enqueue_kernel returned.
        let words: Vec<i32> = (0..8).map(|index| times * index).collect();
        counts.bytes_mut().copy_from_slice(bytemuck::cast_slice(&words));
        counts.expect_as::<i32>(t, &format!("the children's sums after enqueue {times}"))
    })
}

fn ranges(t: &Test<'_>, gives_local: bool) -> Result {
    let (kernel, group) = (t.kernel("act")?, [2, 3, 1]);
    if t.work_group_size(&kernel)? < 6 {
        return Err(Stop::Skip("the device lacks work-groups of six work-items".into()));
    }
    [2, 3].into_iter().try_for_each(|dimensions: usize| {
        t.variant(format_args!("{dimensions}d"), || {
            let (global, offset) = if dimensions == 2 {
                ([4, 9, 1], [7, 70_000, 0])
            } else {
                ([6, 3, 2], [1, 5, 300])
            };
            let items: usize = global.iter().product();
            let out = t.output::<u32>(10 * items)?;
            harness::set_arguments(&kernel, &[&out, &Value(global[0] as u32)])?;
            t.queue.finish()?;
            let used = |sizes: [usize; 3]| sizes[..dimensions].to_vec();
            let local = if gives_local { used(group) } else { Vec::new() };
            let range = NdRange { global: used(global), local, offset: used(offset) };
            let recording = Recording::new(&Site::of(t)?)?;
            let record =
                || Ok(recording.record(&Command::launch(&recording.site, &kernel, range), &[])?);
            match (gives_local, t.is_bound_by(&NULL_LOCAL_SIZE)?) {
                (true, _) => record(),
                (false, true) => t.must_accept(&NULL_LOCAL_SIZE, record),
                // Earlier versions call it invalid, so that is what a crash comes in.
                (false, false) => {
                    t.must_accept(&NULL_LOCAL_SIZE, || t.invalid_call(record, Result::is_err))
                }
            }?;
            recording.run()?;
            let own = |item: usize| {
                let place =
                    [item % global[0], item / global[0] % global[1], item / global[0] / global[1]];
                let ids = [0, 1, 2].map(|d| offset[d] + place[d]);
                [&ids[..], &global, &group, &[dimensions]].concat()
            };
            let expected: Vec<u32> = (0..items).flat_map(own).map(|it| it as u32).collect();
            let what = "each work-item's global ID, global size, local size and dimensions";
            t.expect_equal(what, &t.read(&out)?, &expected)
        })
    })
}

/// The recording of a plain kernel, in whose place a row puts the case's own.
struct Record {
    slot: Slot,
    kernel: Kernel,
    counts: Memory,
    _default: Option<Queue>,
}

impl errors::Call for Record {
    fn make(&mut self) -> cl::Result<()> {
        Command::launch(&self.counts.site, &self.kernel, NdRange::of(&[1]))
            .record(&self.slot)
            .map(drop)
    }
}

fn refusals() -> Vec<Case> {
    let valid = ValidCall::new("clCommandNDRangeKernelKHR", |t| {
        let (site, _default) = match t.has(DEVICE_QUEUES)? {
            true => with_default_queue(t).map(|(site, queue)| (site, Some(queue)))?,
            false => (Site::of(t)?, None),
        };
        let plain = Source::new("kernel void act(global uint *n) { n[0] = 1; }");
        let kernel = t.program_of(site.context(), &plain)?.kernel(c"act")?;
        let counts = Memory::new(t, &site, Storage::BUFFER, &[0; 32])?;
        counts.set(&kernel, 0)?;
        Ok(Record { slot: Slot::after(&Recording::new(&site)?, &[]), kernel, counts, _default })
    });
    let own_kernel = || {
        change(|t, call: &mut Record| {
            let kernel = t.kernel_in(call.counts.site.context(), "act")?;
            call.counts.set(&kernel, 0)?;
            set(&mut call.kernel, kernel)
        })
    };
    #[rustfmt::skip]
    let rows = [
        (printing(), errors::Row { name: "printf", when: "kernel prints, and the device lacks that capability",
            codes: &[CL_INVALID_OPERATION], requires: &[CANNOT_PRINT], khronos: Khronos::Also,
            claims: &["test_cl_khr_command_buffer:negative_command_ndrange_kernel_not_support_printf"],
            change: own_kernel(), ..row() }),
        (enqueuing(), errors::Row { name: "device_enqueue",
            when: "kernel enqueues a kernel, and the device lacks that capability",
            codes: &[CL_INVALID_OPERATION], requires: &[DEVICE_QUEUES, CANNOT_ENQUEUE], khronos: Khronos::Also,
            claims: &["test_cl_khr_command_buffer:negative_command_ndrange_kernel_with_enqueue_call"],
            change: own_kernel(), ..row() }),
    ];
    let case = |(source, row): (Source, errors::Row<Record>)| {
        errors::error_case("command_buffer.kernel_error", vec![valid.clone()], row)
            .program(source)
            .family("command_buffer.capability_error")
    };
    rows.map(case).into()
}
