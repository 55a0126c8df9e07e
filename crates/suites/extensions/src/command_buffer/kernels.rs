//! Recorded kernels that print, or enqueue other kernels.

use fixtures::command::Command;
use fixtures::command_buffer::{Recording, Slot, fit_site, is_capable};
use fixtures::errors::{self, ValidCall, change, row, set};
use fixtures::features::DEVICE_QUEUES;
use fixtures::kernels::added;
use fixtures::memory::{Memory, Storage};
use fixtures::{Site, features};
use harness::cl::sys::*;
use harness::cl::{self, Info, Kernel, NdRange, Queue, create, named};
use harness::rules::prelude::*;
use harness::{Argument, Case, Language, Result, Source, Test};

use super::claims;
use super::submission::while_pending;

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

const MANY_CHILDREN: Rule = Rule {
    id: "command_buffer.many_children",
    text: "A default queue of the preferred size has room for a child of each of 16,384 work-items.",
    binds: Binds::Never,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Only,
    ..ENQUEUES
};

/// The work-items of a large launch.
const MANY: usize = 1 << 14;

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
    let text = "kernel void OWN(act)(global uint *n) {
    printf(\"replay %u\\n\", n[get_global_id(0)]++);
}";
    Source::new(text).apart()
}

fn enqueuing() -> Source {
    let text = "kernel void OWN(act)(global int *all) {
    global int *n = all + 8 * get_global_id(0);
    n[0] = enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(7),
                          ^{ n[1 + get_global_id(0)] += 1 + (int)get_global_id(0); });
}";
    Source::new(text).language(Language::C20).apart()
}

pub fn cases() -> Vec<Case> {
    let cases = [
        claims(
            Case::new("command_buffer.kernel.printf", PRINTS, prints)
                .about("Replays a kernel that prints counters, in one work-item and in many.")
                .requires([CAN_PRINT])
                .program(printing()),
            "printf",
        ),
        claims(
            Case::new("command_buffer.kernel.device_enqueue", ENQUEUES, enqueues)
                .about("Replays a kernel that enqueues a child, in one work-item and in many.")
                .also([MANY_CHILDREN])
                .requires([DEVICE_QUEUES, CAN_ENQUEUE])
                .program(enqueuing()),
            "device_enqueue",
        ),
    ];
    cases.map(|case| case.family("command_buffer.kernel")).into_iter().chain(refusals()).collect()
}

fn prints(t: &Test<'_>) -> Result {
    t.variant("one_item", || one_prints(t))?;
    t.variant("many_items", || many_print(t))
}

/// All enqueues are pending at once.
fn many_print(t: &Test<'_>) -> Result {
    const ENQUEUES: u32 = 3;
    // A call may take more room than its text.
    let room: usize = t.device.get(named!(CL_DEVICE_PRINTF_BUFFER_SIZE))?;
    let items = (room / 64).clamp(1, MANY);
    let first = Vec::from_iter(0..items as u32);
    let (kernel, counters) = (t.kernel("act")?, t.input(&first)?);
    counters.set(&kernel, 0)?;
    t.queue.finish()?;
    let recording = Recording::on(&[&fit_site(&Site::of(t)?, 0)?], &while_pending(t)?)?;
    recording.record(&Command::launch(&recording.site, &kernel, NdRange::of(&[items])), &[])?;
    recording.finalize()?;
    let printed = t.captured(|| {
        let mut last = None;
        for _ in 0..ENQUEUES {
            last = Some(recording.enqueue(&Vec::from_iter(&last))?);
        }
        Ok(recording.site.queue().finish()?)
    })?;
    let numbers = (0..ENQUEUES).flat_map(|earlier| added(&first, earlier));
    let expected: String = numbers.map(|number| format!("replay {number}\n")).collect();
    t.go_on(t.expect_printed_in_any_order("what three enqueues print", &printed, &expected))?;
    t.expect_equal("the counters", &t.read(&counters)?, &added(&first, ENQUEUES))
}

fn one_prints(t: &Test<'_>) -> Result {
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
    let replay = |parents: usize, enqueues: i32| {
        let mut counts = Memory::new(t, &site, Storage::BUFFER, &vec![0; 32 * parents])?;
        counts.set(&kernel, 0)?;
        let recording = Recording::new(&site)?;
        recording.record(&Command::launch(&site, &kernel, NdRange::of(&[parents])), &[])?;
        (1..=enqueues).try_for_each(|times| {
            recording.run()?;
            // The first word is what enqueue_kernel returned.
            let words = Vec::from_iter((0..8).map(|index| times * index)).repeat(parents);
            counts.bytes_mut().copy_from_slice(bytemuck::cast_slice(&words));
            counts.expect_as::<i32>(t, &format!("the children's sums after enqueue {times}"))
        })
    };
    t.variant("one_item", || replay(1, 3))?;
    t.variant("many_items", || t.under(&MANY_CHILDREN, || replay(MANY, 1)))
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
