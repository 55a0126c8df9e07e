//! Mapped regions of buffers.

use fixtures::Site;
use fixtures::arguments::MAP_FLAGS;
use fixtures::command::{Command, Kind, Operand};
use fixtures::events::backlog;
use fixtures::memory::{Memory, random_bytes};
use fixtures::query::expect_value;
use harness::cl::arg::{Named, Pointer};
use harness::cl::sys::*;
use harness::cl::{Host, Mem, create, named};
use harness::rules::prelude::*;
use harness::{Case, Depth, Result, Test};

use super::kinds::{BufferKind, PLAIN};
use super::shape::linear;
use super::typed::tests_through_host_ptr;

const CONTENTS: Rule = Rule {
    id: "buffer.map.contents",
    text: "A mapped region shows the latest bytes of its buffer unless it is invalidated, and \
           what the host writes there is in the buffer once it is unmapped.",
    section: api("clEnqueueMapBuffer"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const ADDRESS: Rule = Rule {
    id: "buffer.map.address",
    text: "A memory object with CL_MEM_USE_HOST_PTR is mapped in place: at host_ptr plus the \
           offset of the region.",
    section: api("CL_MEM_USE_HOST_PTR"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const SEVERAL: Rule = Rule {
    id: "buffer.mappings.several",
    text: "Regions that are mapped at the same time, overlapping for reading or apart for \
           writing, each stay valid until their own unmap.",
    section: api("accessing-mapped-regions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const COUNT: Rule = Rule {
    id: "buffer.mappings.count",
    text: "CL_MEM_MAP_COUNT starts at zero, rises by one with each map, and falls by one with \
           each unmap.",
    section: api("unmapping-mapped-memory"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const MAPPED_AS_PTR: Rule = Rule {
    id: "buffer.mappings.as_host_memory",
    text: "A mapped region can be the host memory of a read from, or a write to, another buffer.",
    section: api("accessing-mapped-regions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const HOST_PTR_AS_PTR: Rule = Rule {
    id: "buffer.mappings.host_ptr_as_host_memory",
    text: "Reading a buffer with CL_MEM_USE_HOST_PTR into its own host_ptr brings that up to \
           date, and writing from there updates the buffer.",
    section: api("clEnqueueReadBuffer"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const BYTES: usize = 12_301;

/// Offset and size: all, each end, and odd stretches within and across pages.
const REGIONS: [(usize, usize); 5] = [(0, BYTES), (0, 1), (BYTES - 1, 1), (13, 101), (4093, 4099)];

pub fn cases() -> Vec<Case> {
    let maps = MAP_FLAGS.map(|(name, flags)| {
        Case::new(format!("buffer.map.{name}"), CONTENTS, move |t| map(t, flags))
            .about(format!("Maps regions of every kind of buffer with {}.", flags.name))
            .also([ADDRESS])
            .call("clEnqueueMapBuffer")
            .family("buffer.map")
            .khronos("test_basic:enqueue_map_buffer")
    });
    let own_pointer =
        on_each_kind("host_ptr_as_host_memory", HOST_PTR_AS_PTR, host_ptr_as_host_memory)
            .about("Reads a buffer into its own host_ptr, and writes it from there.");
    let mappings = [
        on_each_kind("in_turn", CONTENTS, in_turn)
            .about("Maps and changes 130 regions, one after another, before it reads the buffer.")
            .khronos("test_basic:enqueue_map_buffer"),
        on_each_kind("overlapping_reads", SEVERAL, overlapping_reads)
            .about("Maps overlapping regions for reading, and unmaps them one by one."),
        on_each_kind("adjacent_writes", SEVERAL, adjacent_writes)
            .about("Writes through four mapped regions that touch."),
        on_each_kind("pending", SEVERAL, pending)
            .about("Unmaps one region twice and maps it again, all behind other work.")
            .also([ADDRESS]),
        on_each_kind("count", COUNT, count)
            .about("Asks for CL_MEM_MAP_COUNT as three regions are mapped and unmapped."),
        on_each_kind("as_host_memory", MAPPED_AS_PTR, as_host_memory)
            .about("Writes another buffer from a mapped region, and reads a third into it."),
        tests_through_host_ptr().fold(own_pointer, Case::khronos),
    ];
    maps.into_iter().chain(mappings).collect()
}

#[track_caller]
fn on_each_kind(name: &str, rule: Rule, body: fn(&Test<'_>, &mut Memory) -> Result) -> Case {
    let on_each = move |t: &Test<'_>| {
        BufferKind::all().try_for_each(|kind| {
            t.variant(kind.name, || body(t, &mut kind.random(t, &Site::of(t)?, 0, BYTES)?))
        })
    };
    Case::new(format!("buffer.mappings.{name}"), rule, on_each).family("buffer.mappings")
}

fn map(t: &Test<'_>, flags: Named<cl_map_flags>) -> Result {
    let site = Site::of(t)?;
    for kind in BufferKind::all() {
        for (offset, size) in REGIONS {
            for (suffix, blocking) in [("", true), ("-non_blocking", false)] {
                t.variant(format!("{}-offset{offset}-size{size}{suffix}", kind.name), || {
                    let mut buffer = kind.random(t, &site, 0, BYTES)?;
                    map_region(t, &mut buffer, flags, (offset, size), blocking)
                })?;
            }
        }
        // A driver may stage a large mapping in pieces.
        let size = if t.depth == Depth::Full { 16 << 20 } else { 300_000 } + 1;
        t.variant(format!("{}-offset13-size{size}", kind.name), || {
            map_region(t, &mut kind.random(t, &site, 0, size + 64)?, flags, (13, size), true)
        })?;
    }
    Ok(())
}

/// Its case must list [`ADDRESS`].
pub fn expect_mapped_at(t: &Test<'_>, mapped: Pointer, expected: Pointer) -> Result {
    let found = Host::of_pointer(mapped);
    let what = "the address at which an object with CL_MEM_USE_HOST_PTR is mapped";
    t.under(&ADDRESS, || t.expect_pointer(what, found.view(), expected))
}

/// Maps a region, checks it, inverts it if it may be written, and checks the buffer.
pub fn map_region(
    t: &Test<'_>,
    buffer: &mut Memory,
    flags: Named<cl_map_flags>,
    (offset, size): (usize, usize),
    blocking: bool,
) -> Result {
    let queue = buffer.site.queue();
    let mut mapped: Host<u8> = match blocking {
        true => queue.map(buffer.object(), flags, offset, size)?,
        false => queue.map_later(buffer.object(), flags, offset, size, &[])?.wait()?,
    };
    if let Some(start) = buffer.address() {
        t.go_on(expect_mapped_at(t, mapped.pointer(), start.offset(offset)))?;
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
    buffer.expect(t, "the buffer after unmapping")
}

/// Nothing waits for an unmap but the next map.
fn in_turn(t: &Test<'_>, buffer: &mut Memory) -> Result {
    let (mut rng, flags) = (t.rng(1), named!(CL_MAP_READ | CL_MAP_WRITE));
    for turn in 1..=130 {
        let offset = rng.usize(..BYTES);
        let size = rng.usize(1..=BYTES - offset);
        let mut mapped: Host<u8> = t.queue.map(buffer.object(), flags, offset, size)?;
        let region = &mut buffer.bytes_mut()[offset..offset + size];
        t.expect_equal(format_args!("the region of map number {turn}"), &mapped, region)?;
        let changed = &mut region[..size.min(64)];
        changed.iter_mut().for_each(|byte| *byte = byte.wrapping_add(turn));
        mapped.write(0, changed);
        mapped.unmap()?;
    }
    buffer.expect(t, "the buffer after many maps")
}

fn map_each(
    buffer: &Memory,
    flags: Named<cl_map_flags>,
    regions: &[(usize, usize)],
) -> Result<Vec<Host<u8>>> {
    let map =
        |&(offset, size)| Ok(buffer.site.queue().map(buffer.object(), flags, offset, size)?);
    regions.iter().map(map).collect()
}

fn overlapping_reads(t: &Test<'_>, buffer: &mut Memory) -> Result {
    let regions = [(13, 101), (13, 101), (13, 5000), (0, BYTES), (4093, 4099)];
    let mappings = map_each(buffer, named!(CL_MAP_READ), &regions)?;
    buffer.expect(t, "a buffer that is mapped for reading")?;
    for (mapped, (offset, size)) in mappings.into_iter().zip(regions) {
        let expected = &buffer.bytes()[offset..offset + size];
        t.expect_equal("one of several regions mapped for reading", &mapped, expected)?;
        mapped.unmap()?;
        t.queue.finish()?;
    }
    buffer.expect(t, "the buffer after unmapping")
}

fn adjacent_writes(t: &Test<'_>, buffer: &mut Memory) -> Result {
    let regions = [(101, 4000), (0, 101), (4101, 1), (4102, 7)];
    let mut mappings = map_each(buffer, named!(CL_MAP_WRITE), &regions)?;
    for (stream, (mapped, (offset, size))) in (1..).zip(mappings.iter_mut().zip(regions)) {
        let bytes = random_bytes(t, stream, size);
        mapped.write(0, &bytes);
        buffer.bytes_mut()[offset..offset + size].copy_from_slice(&bytes);
    }
    mappings.into_iter().try_for_each(Host::unmap)?;
    buffer.expect(t, "the buffer after unmapping regions that touch")
}

/// A driver keeps its books as a command is enqueued or as it runs, and may mix the two.
fn pending(t: &Test<'_>, buffer: &mut Memory) -> Result {
    let (offset, size) = (13, 101);
    let mappings = map_each(buffer, named!(CL_MAP_READ), &[(offset, size); 2])?;
    backlog(&buffer.site)?;
    mappings.into_iter().try_for_each(Host::unmap)?;
    t.queue.fill(buffer.object(), &0x5a_u8, offset, size, &[])?;
    buffer.bytes_mut()[offset..offset + size].fill(0x5a);
    map_region(t, buffer, named!(CL_MAP_READ | CL_MAP_WRITE), (offset, size), false)
}

fn count(t: &Test<'_>, buffer: &mut Memory) -> Result {
    let expect_count = |count: usize| {
        t.queue.finish()?;
        expect_value(t, buffer.object(), named!(CL_MEM_MAP_COUNT), count as cl_uint)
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

fn as_host_memory(t: &Test<'_>, buffer: &mut Memory) -> Result {
    let (site, offset, size) = (&buffer.site, 13, 4099);
    let (mut dst, src) = (PLAIN.random(t, site, 1, size)?, PLAIN.random(t, site, 2, size)?);
    let mapped = t.queue.map(buffer.object(), named!(CL_MAP_READ | CL_MAP_WRITE), offset, size)?;
    let mapped: Host<u8> = t.queue.write_later(dst.object(), 0, mapped, &[])?.wait()?;
    t.queue.read_later(src.object(), 0, mapped, &[])?.wait()?.unmap()?;
    dst.bytes_mut().copy_from_slice(&buffer.bytes()[offset..offset + size]);
    buffer.bytes_mut()[offset..offset + size].copy_from_slice(src.bytes());
    t.go_on(dst.expect(t, "a buffer that was written from a mapped region"))?;
    buffer.expect(t, "a buffer whose mapped region was read into")
}

/// `other` gives and takes the bytes through copies, which leave the host pointer out of date.
fn host_ptr_as_host_memory(t: &Test<'_>, other: &mut Memory) -> Result {
    let host: &mut Host<u8> = Box::leak(Box::new(Host::new(BYTES)));
    let (host_ptr, flags): (Pointer, _) = (host.pointer(), named!(CL_MEM_USE_HOST_PTR));
    // SAFETY: the block is never freed.
    let buffer: Mem =
        unsafe { create!(clCreateBuffer(t.context, flags, BYTES, host_ptr.clone())) }?;
    let site = other.site.clone();
    let transfer = |kind: Kind, offset: usize, size: usize, blocking: bool| {
        let mut command = Command { blocking, ..Command::bare(kind, &site) };
        *command.object() = Operand::new(Pointer::of(&buffer));
        *command.other() = Operand::new(host_ptr.clone());
        linear(offset, offset, size).set(&mut command);
        // SAFETY: the block is as long as the buffer.
        unsafe { command.enqueue() }
    };
    for (stream, blocking) in [(1, true), (2, false)] {
        t.queue.copy((other.object(), 0), (&buffer, 0), BYTES, &[])?.wait()?;
        let read = transfer(Kind::ReadBuffer, 0, BYTES, blocking)?;
        (!blocking).then(|| read.event.wait()).transpose()?;
        t.expect_equal("a host pointer that its buffer was read into", &*host, other.bytes())?;

        let changed = random_bytes(t, stream, 4099);
        host.write(13, &changed);
        transfer(Kind::WriteBuffer, 13, changed.len(), blocking)?;
        t.queue.copy((&buffer, 0), (other.object(), 0), BYTES, &[])?;
        other.bytes_mut()[13..13 + changed.len()].copy_from_slice(&changed);
        other.expect(t, "a copy of a buffer that was written from its own host pointer")?;
    }
    Ok(())
}
