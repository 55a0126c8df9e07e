//! Launches of very many groups or work-items, and of the largest group with much private memory.

use std::thread;
use std::time::{Duration, Instant};

use fixtures::events::status;
use harness::cl::sys::*;
use harness::cl::{Info, Kernel, NdRange, named, trace};
use harness::rules::prelude::*;
use harness::{Case, Demand, Depth, Effort, Requirement, Result, Source, Stop, Test, Value};

use super::completed;

const ANY_RANGE: Rule = Rule {
    id: "limits.range.any_range",
    text: "Each work-item of a range runs once with its own IDs, for any range that the device's \
           size_t can count.",
    section: api("clEnqueueNDRangeKernel"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const LARGEST_GROUP: Rule = Rule {
    id: "limits.private.largest_group",
    text: "A kernel runs in a group of its CL_KERNEL_WORK_GROUP_SIZE, and each work-item keeps its \
           private memory across a barrier.",
    section: api("CL_KERNEL_WORK_GROUP_SIZE"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

/// Past what 16 bits can count.
const GROUPS: usize = 65_543;

/// Each is a little more than its name says, and a multiple of any group that is tried.
const RANGES: [(&str, [u64; 2]); 4] = [
    ("past31.1d", [(1 << 31) + 4096, 1]),
    ("past32.1d", [(1 << 32) + 4096, 1]),
    ("past31.2d", [1 << 16, (1 << 15) + 1]),
    ("past32.2d", [1 << 16, (1 << 16) + 1]),
];

const PRIVATE_WORDS: [u32; 3] = [61, 251, 1021];

fn source(words: u32) -> Source {
    Source::new(include_str!("launches.cl")).define("WORDS", words)
}

pub fn cases() -> Vec<Case> {
    let groups = (0..3).map(|dimension| {
        let name = format!("limits.range.groups.dimension{dimension}");
        Case::new(name, ANY_RANGE, move |t| many_groups(t, dimension))
            .about(format!("Launches {GROUPS} groups along dimension {dimension}."))
            .family("limits.range.groups")
            .program(source(1))
    });
    let items = RANGES.map(|(name, global)| {
        let effort = Effort { seconds: 6.0, threaded: true, ..Effort::SMALL };
        let is_wide = global[0] * global[1] > u32::MAX.into();
        Case::new(format!("limits.range.items.{name}"), ANY_RANGE, move |t| many_items(t, global))
            .about(format!("Launches {global:?} work-items, and counts those at each edge."))
            .family("limits.range.items")
            .requires(is_wide.then_some(Requirement::AddressBits(64)))
            .program(source(1))
            .efforts(effort, effort)
    });
    let private = PRIVATE_WORDS.map(|words| {
        Case::new(format!("limits.private.words{words}"), LARGEST_GROUP, move |t| keep(t, words))
            .about(format!("Keeps {words} private words across a barrier, in the largest group."))
            .family("limits.private")
            .requires([Requirement::Compiler])
    });
    groups.chain(items).chain(private).map(|case| case.call("clEnqueueNDRangeKernel")).collect()
}

fn many_groups(t: &Test<'_>, dimension: usize) -> Result {
    let kernel = t.kernel("groups")?;
    let widest = t.work_item_sizes()?[dimension].min(t.work_group_size(&kernel)?);
    (1..=widest.min(2)).try_for_each(|width| {
        t.variant(format!("local{width}"), || {
            let along =
                |size: usize| (0..=dimension).map(move |it| if it == dimension { size } else { 1 });
            let (global, local) = (along(GROUPS * width).collect(), along(width).collect());
            let (range, out) =
                (NdRange { global, local, offset: Vec::new() }, t.output::<u32>(2 * GROUPS)?);
            t.launch(&kernel, &range, &[&out, &Value(dimension as u32)])?;
            let expected = (0..GROUPS).flat_map(|group| [(group * width) as u32, GROUPS as u32]);
            let what = "the first global ID and the number of groups, as each group saw them";
            t.expect_equal(what, &t.read(&out)?, &expected.collect::<Vec<u32>>())
        })
    })
}

fn many_items(t: &Test<'_>, global: [u64; 2]) -> Result {
    let sizes = global.into_iter().filter(|size| *size > 1).map(usize::try_from);
    let Ok(global) = sizes.collect::<std::result::Result<Vec<usize>, _>>() else {
        return Err(Stop::Skip("the host lacks a size_t of 64 bits".into()));
    };
    let kernel = t.kernel("edges")?;
    let widest = t.work_item_sizes()?[0].min(t.work_group_size(&kernel)?).min(256);
    let local = [1 << widest.ilog2(), 1][..global.len()].to_vec();
    let items: u64 = global.iter().map(|size| *size as u64).product();
    let time = trace::unless_at_fault(|| time_for(t, &kernel, local[0], items))?;
    if time > longest_launch(t)? {
        let seconds = time.as_secs_f64();
        return Err(Stop::Warn(format!("not tried, since it would take about {seconds:.0} s")));
    }
    let edges = (items >> 31) as usize;
    let expected: Vec<u32> = (0..24).map(|slot| u32::from(slot < 8 + 8 * edges)).collect();
    let runs = t.input(&[0_u32; 24])?;
    t.at_limit(Demand::of_largest_launch("the largest range"), || {
        let launch = t.launch(&kernel, &NdRange { global, local, offset: Vec::new() }, &[&runs])?;
        t.queue.flush()?;
        // One call that waited for so long would be taken for a hang.
        let (started, is_under_way) =
            (Instant::now(), || status(&launch).is_ok_and(|it| it.values()[0] > CL_COMPLETE));
        while started.elapsed() < 4 * time && trace::paused(is_under_way) {
            thread::sleep(Duration::from_millis(20));
        }
        completed(launch)?;
        let what = "the runs of the last four work-items, of the first four, and of eight round \
                    each of 2^31 and 2^32";
        t.expect_equal(what, &t.read(&runs)?, &expected)
    })
}

/// A GPU that drives a display is reset if one launch takes about two seconds.
fn longest_launch(t: &Test<'_>) -> Result<Duration> {
    let kind: cl_device_type = t.device.get(named!(CL_DEVICE_TYPE))?;
    Ok(Duration::from_secs_f64(match t.depth {
        Depth::Smoke => 1.5,
        Depth::Quick if kind & CL_DEVICE_TYPE_GPU != 0 => 1.5,
        Depth::Quick => 300.0,
        Depth::Full => 3600.0,
    }))
}

/// How long `items` work-items will take, going by smaller launches.
fn time_for(t: &Test<'_>, kernel: &Kernel, width: usize, items: u64) -> Result<Duration> {
    let (runs, mut tried) = (t.input(&[0_u32; 24])?, 1 << 12);
    loop {
        let once = || -> Result<Duration> {
            let (started, range) = (Instant::now(), NdRange::of(&[tried]));
            completed(t.launch(kernel, &NdRange { local: vec![width], ..range }, &[&runs])?)?;
            Ok(started.elapsed())
        };
        // The first may wait for the compiler.
        let time = once()?.min(once()?);
        if tried == 1 << 26 || time > Duration::from_millis(400) {
            return Ok(time.mul_f64(items as f64 / tried as f64));
        }
        tried <<= 2;
    }
}

fn keep(t: &Test<'_>, words: u32) -> Result {
    const SHIFT: u32 = 7;
    // No text says how much private memory a work-item must be able to have.
    t.at_limit(Demand::of_largest_launch("the most private memory"), || {
        let kernel = t.program_of(t.context, &source(words))?.kernel(c"keep")?;
        let width = t.work_group_size(&kernel)?.min(t.work_item_sizes()?[0]);
        let width = if t.depth == Depth::Smoke { width.min(64) } else { width };
        let (out, local) = (t.output::<u32>(2 * width)?, vec![width]);
        let value = |id: u32| ((id + SHIFT) % words * 65_536).wrapping_add(id);
        let expected: Vec<u32> = (0..2 * width as u32).map(value).collect();
        let range = NdRange { local, ..NdRange::of(&[2 * width]) };
        completed(t.launch(&kernel, &range, &[&out, &Value(SHIFT)])?)?;
        let what = format!("a private word of each work-item, in groups of {width}");
        t.expect_equal(what, &t.read(&out)?, &expected)
    })
}
