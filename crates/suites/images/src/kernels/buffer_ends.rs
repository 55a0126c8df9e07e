//! Kernels reach both ends of the widest 1D image buffer, where a float cannot hold a coordinate.

use harness::cl::sys::*;
use harness::cl::{Info, NdRange, named, trace};
use harness::rules::Rule;
use harness::{Case, Depth, Effort, Language, Requirement, Result, Source, Test, Value};
use pixels::Format;
use pixels::table::{R, UNSIGNED_INT8};

use super::read::FETCH;
use super::setting::Access;
use super::write::STORE;
use crate::formats::{COMMON, all_listed};
use crate::image::allocate;
use crate::kind::Kind::Buffer1d;

const STRIP: usize = 1024;
const QUICK: Effort = Effort { memory_mib: 256, ..Effort::SMALL };
const FULL: Effort = Effort { memory_mib: 2048, ..Effort::SMALL };

pub fn cases() -> Vec<Case> {
    let source = Source::new(include_str!("buffer_ends.cl")).language(Language::Newest).shared();
    vec![
        case("fetch", FETCH, Access::ReadOnly, &source)
            .about("Reads both ends of the widest 1D image buffer from a kernel.")
            .khronos("test_samplerless_reads:1Dbuffer"),
        case("store", STORE, Access::WriteOnly, &source)
            .about("Writes both ends of the widest 1D image buffer from a kernel."),
    ]
}

#[track_caller]
fn case(name: &'static str, rule: Rule, access: Access, source: &Source) -> Case {
    Case::new(format!("image.{name}_ends.1d_buffer"), rule, move |t| widest(t, name, access))
        .family(format!("image.{name}"))
        .requires([Requirement::Images])
        .efforts(QUICK, FULL)
        .program(source.clone())
}

fn width(t: &Test<'_>, format: Format) -> Result<usize> {
    let most: cl_ulong =
        trace::unless_at_fault(|| t.device.get(named!(CL_DEVICE_MAX_MEM_ALLOC_SIZE)))?;
    let effort = if t.depth == Depth::Full { FULL } else { QUICK };
    let bytes = most.min(effort.memory_mib << 20).min(i32::MAX as u64) as usize;
    let width = Buffer1d.max_size(t)?[0].min(bytes / format.bytes(1));
    Ok(t.within_host(format.bytes(width) as u64, 1) as usize / format.bytes(1))
}

fn widest(t: &Test<'_>, kernel: &str, access: Access) -> Result {
    let narrow = Format { order: R, data_type: UNSIGNED_INT8 };
    let format =
        if all_listed(t, access.flags(), Buffer1d)?.contains(&narrow) { narrow } else { COMMON };
    let width = width(t, format)?;
    Buffer1d.at_limit(t, format, [width, 1, 1], || both_ends(t, kernel, access, format, width))
}

fn both_ends(t: &Test<'_>, kernel: &str, access: Access, format: Format, width: usize) -> Result {
    let (kernel, mut rng) = (t.kernel(kernel)?, t.rng(0));
    let (image, buffer) = allocate(t, access.flags(), Buffer1d, format, [width, 1, 1])?;
    let (buffer, range) = (buffer.expect("this type has a buffer"), NdRange::of(&[STRIP]));
    let ends = [0, width - STRIP].map(|first| {
        let reds: Vec<u8> = (0..STRIP).map(|_| rng.u8(..)).collect();
        let bytes: Vec<u8> = reds.iter().flat_map(|red| vec![*red; format.bytes(1)]).collect();
        (first, reds, bytes)
    });
    // Both ends are written before either is read, in case both reach the same memory.
    for (first, reds, bytes) in &ends {
        match access {
            Access::ReadOnly => t.queue.write(&buffer, format.bytes(*first), bytes)?,
            _ => drop(t.launch(
                &kernel,
                &range,
                &[&image, &Value(*first as i32), &t.input(reds)?],
            )?),
        }
        t.queue.finish()?;
    }
    ends.iter().try_for_each(|(first, reds, bytes)| {
        let what = format!("an image of {width} texels, from texel {first} on");
        if access != Access::ReadOnly {
            return t.expect_equal(
                what,
                &t.queue.read::<u8>(&buffer, format.bytes(*first), bytes.len())?,
                bytes,
            );
        }
        let found = t.output::<u8>(STRIP)?;
        t.launch(&kernel, &range, &[&image, &Value(*first as i32), &found])?;
        t.expect_equal(what, &t.read(&found)?, reds)
    })
}
