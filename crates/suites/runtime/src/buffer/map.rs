//! Mapped regions of buffers.

use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{Host, Info, named};
use harness::{Case, Result, Test};

use super::command::{Command, Op};
use super::raw::{self, expect_address};
use super::shape::linear;
use super::tracked::{PLAIN, Site, Storage, Tracked, USE_HOST_PTR};
use super::{MAPPING, UNMAPPING};
use crate::random_bytes;

pub const MAP_FLAGS: [(&str, Named<cl_map_flags>); 4] = [
    ("read", named!(CL_MAP_READ)),
    ("write", named!(CL_MAP_WRITE)),
    ("read_write", named!(CL_MAP_READ | CL_MAP_WRITE)),
    ("write_invalidate", named!(CL_MAP_WRITE_INVALIDATE_REGION)),
];

const BYTES: usize = 12_301;

/// Offset and size: all, each end, and odd stretches within and across pages.
const REGIONS: [(usize, usize); 5] = [(0, BYTES), (0, 1), (BYTES - 1, 1), (13, 101), (4093, 4099)];

type Body = fn(&mut Tracked<'_>) -> Result;

/// What is done with mappings beyond one at a time.
const USES: [(&str, &str, Body); 5] = [
    ("overlapping_reads", UNMAPPING, overlapping_reads),
    ("adjacent_writes", UNMAPPING, adjacent_writes),
    ("count", UNMAPPING, count),
    ("as_host_memory", "API 5.5.4", as_host_memory),
    ("host_ptr_as_host_memory", "API 5.2.2", host_ptr_as_host_memory),
];

pub fn cases() -> Vec<Case> {
    let map_case = |(name, flags): (&str, Named<cl_map_flags>)| {
        Case::new(format!("buffer.map.{name}"), MAPPING, move |t| map(t, flags))
            .family("buffer.map")
            .khronos("test_basic:enqueue_map_buffer")
    };
    let use_case = |(name, section, body): (&str, &'static str, Body)| {
        let on_each = move |t: &Test<'_>| {
            Storage::all().try_for_each(|storage| {
                t.variant(storage.name, || body(&mut Site::of(t).random(storage, 0, BYTES)?))
            })
        };
        Case::new(format!("buffer.mappings.{name}"), section, on_each).family("buffer.mappings")
    };
    MAP_FLAGS.map(map_case).into_iter().chain(USES.map(use_case)).collect()
}

fn map(t: &Test<'_>, flags: Named<cl_map_flags>) -> Result {
    for storage in Storage::all() {
        for (offset, size) in REGIONS {
            for (suffix, is_blocking) in [("", true), ("-non_blocking", false)] {
                t.variant(format!("{}-offset{offset}-size{size}{suffix}", storage.name), || {
                    let mut buffer = Site::of(t).random(storage, 0, BYTES)?;
                    map_region(&mut buffer, flags, offset, size, is_blocking)
                })?;
            }
        }
        // A driver may stage a large mapping in pieces.
        let size = if t.depth == harness::Depth::Full { 16 << 20 } else { 300_000 } + 1;
        t.variant(format!("{}-offset13-size{size}", storage.name), || {
            map_region(&mut Site::of(t).random(storage, 0, size + 64)?, flags, 13, size, true)
        })?;
    }
    Ok(())
}

/// Maps a region, checks it, inverts it if it may be written, and checks the buffer.
pub fn map_region(
    buffer: &mut Tracked<'_>,
    flags: Named<cl_map_flags>,
    offset: usize,
    size: usize,
    is_blocking: bool,
) -> Result {
    let Site { t, queue, .. } = buffer.site;
    let mut mapped: Host<u8> = match is_blocking {
        true => queue.map(&buffer.memory, flags, offset, size)?,
        false => queue.map_later(&buffer.memory, flags, offset, size, &[])?.wait()?,
    };
    if let Some(start) = buffer.host_address() {
        let what = "the address at which a buffer with CL_MEM_USE_HOST_PTR is mapped";
        expect_address(t, what, &mapped.pointer(), &raw::offset_by(&start, offset))?;
    }
    let region = &mut buffer.bytes_mut()[offset..offset + size];
    if flags.value != CL_MAP_WRITE_INVALIDATE_REGION {
        t.expect_equal(format_args!("the region mapped with {}", flags.name), &mapped, region)?;
    }
    if flags.value != CL_MAP_READ {
        region.iter_mut().for_each(|byte| *byte = !*byte);
        mapped.write(0, region);
    }
    mapped.unmap()?;
    buffer.check("the buffer after unmapping")
}

fn map_each(
    buffer: &Tracked<'_>,
    flags: Named<cl_map_flags>,
    regions: &[(usize, usize)],
) -> Result<Vec<Host<u8>>> {
    let map = |&(offset, size)| Ok(buffer.site.queue.map(&buffer.memory, flags, offset, size)?);
    regions.iter().map(map).collect()
}

/// A region that is mapped for reading stays so while others come and go, and commands read it.
fn overlapping_reads(buffer: &mut Tracked<'_>) -> Result {
    let regions = [(13, 101), (13, 101), (13, 5000), (0, BYTES), (4093, 4099)];
    let mappings = map_each(buffer, named!(CL_MAP_READ), &regions)?;
    buffer.check("a buffer that is mapped for reading")?;
    for (mapped, (offset, size)) in mappings.into_iter().zip(regions) {
        let expected = &buffer.bytes()[offset..offset + size];
        buffer.site.t.expect_equal(
            "one of several regions mapped for reading",
            &mapped,
            expected,
        )?;
        mapped.unmap()?;
        buffer.site.queue.finish()?;
    }
    buffer.check("the buffer after unmapping")
}

fn adjacent_writes(buffer: &mut Tracked<'_>) -> Result {
    let regions = [(101, 4000), (0, 101), (4101, 1), (4102, 7)];
    let mut mappings = map_each(buffer, named!(CL_MAP_WRITE), &regions)?;
    for (stream, (mapped, (offset, size))) in (1..).zip(mappings.iter_mut().zip(regions)) {
        let bytes = random_bytes(buffer.site.t, stream, size);
        mapped.write(0, &bytes);
        buffer.bytes_mut()[offset..offset + size].copy_from_slice(&bytes);
    }
    mappings.into_iter().try_for_each(Host::unmap)?;
    buffer.check("the buffer after unmapping regions that touch")
}

fn count(buffer: &mut Tracked<'_>) -> Result {
    let expect_count = |count: usize| {
        buffer.site.queue.finish()?;
        let found: Host<cl_uint> = buffer.memory.info(named!(CL_MEM_MAP_COUNT))?;
        buffer.site.t.expect_equal("CL_MEM_MAP_COUNT", &found, &[count as cl_uint])
    };
    expect_count(0)?;
    let mut mappings = map_each(buffer, named!(CL_MAP_READ), &[(0, 7), (4096, 7), (9000, 1)])?;
    expect_count(mappings.len())?;
    while let Some(mapped) = mappings.pop() {
        mapped.unmap()?;
        expect_count(mappings.len())?;
    }
    Ok(())
}

/// A mapped region is the host memory of a write to another buffer, and of a read from one.
fn as_host_memory(buffer: &mut Tracked<'_>) -> Result {
    let (site, offset, size) = (buffer.site, 13, 4099);
    let (mut target, source) = (site.random(PLAIN, 1, size)?, site.random(PLAIN, 2, size)?);
    let mapped =
        site.queue.map(&buffer.memory, named!(CL_MAP_READ | CL_MAP_WRITE), offset, size)?;
    let mapped: Host<u8> = site.queue.write_later(&target.memory, 0, mapped, &[])?.wait()?;
    site.queue.read_later(&source.memory, 0, mapped, &[])?.wait()?.unmap()?;
    target.bytes_mut().copy_from_slice(&buffer.bytes()[offset..offset + size]);
    buffer.bytes_mut()[offset..offset + size].copy_from_slice(source.bytes());
    target.check("a buffer that was written from a mapped region")?;
    buffer.check("a buffer whose mapped region was read into")
}

/// Reading a buffer into its own host pointer brings that up to date, and writing does the reverse.
fn host_ptr_as_host_memory(source: &mut Tracked<'_>) -> Result {
    let Site { t, context, queue } = source.site;
    let host: &mut Host<u8> = Box::leak(Box::new(Host::new(BYTES)));
    let address = host.pointer();
    // SAFETY: the block is never freed.
    let memory = unsafe { raw::buffer(context, USE_HOST_PTR.flags, BYTES, address.clone()) }?;
    let transfer = |op: Op, offset: usize, size: usize| {
        let shape = linear(offset, offset, size);
        // SAFETY: the block is as long as the buffer.
        unsafe { Command::new(op, queue, &memory, address.clone(), shape).enqueue() }
    };
    queue.copy((&source.memory, 0), (&memory, 0), BYTES, &[])?.wait()?;
    transfer(Op::Read, 0, BYTES)?;
    t.expect_equal("a host pointer that its buffer was read into", &*host, source.bytes())?;

    let (mut model, changed) = (source.bytes().to_vec(), random_bytes(t, 1, 4099));
    host.write(13, &changed);
    model[13..13 + changed.len()].copy_from_slice(&changed);
    transfer(Op::Write, 13, changed.len())?;
    queue.copy((&memory, 0), (&source.memory, 0), BYTES, &[])?;
    source.bytes_mut().copy_from_slice(&model);
    source.check("a copy of a buffer that was written from its own host pointer")
}
