//! Kernels that change a buffer in place, between the host's own changes.

use fixtures::Site;
use fixtures::memory::Memory;
use harness::cl::sys::*;
use harness::cl::{Kernel, Mem, NdRange, named};
use harness::rules::prelude::*;
use harness::{Case, Result, Source, Test, Value};

use super::kinds::{BufferKind, PLAIN, USE_HOST_PTR, WHOLE, command_name};
use super::map::{ADDRESS, map_region};
use super::transfer::{KINDS, Transfer, one_shape};

pub const SHARED: Rule = Rule {
    id: "buffer.kernel.shared",
    text: "A kernel reads what earlier commands of its queue put in a buffer, and later reads and \
           maps show what it stored, whatever the flags of the buffer.",
    section: api("_buffer_objects"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const MIX: &str = include_str!("mix.cl");

pub fn cases() -> Vec<Case> {
    let program = || Source::new(MIX).define("mix_in", "OWN(mix)");
    let in_place = Case::new("buffer.kernel.in_place", SHARED, in_place)
        .about("Changes each kind of buffer by a kernel and through a map, in turn.")
        .khronos("test_buffers:mem_read_write_flags")
        .khronos("test_buffers:mem_copy_host_flags")
        .khronos("test_buffers:mem_alloc_ref_flags");
    let unaligned = Case::new("buffer.kernel.unaligned_host_ptr", SHARED, unaligned)
        .about("Uses every command on a buffer whose host_ptr is aligned only as malloc's is.")
        .khronos("test_basic:bufferreadwriterect")
        .khronos("test_basic:enqueue_map_buffer")
        .khronos("test_mem_host_flags:mem_host_read_only_buffer")
        .khronos("test_mem_host_flags:mem_host_read_only_subbuffer")
        .khronos("test_mem_host_flags:mem_host_write_only_buffer")
        .khronos("test_mem_host_flags:mem_host_write_only_subbuffer");
    let complete = |case: Case| {
        case.also([ADDRESS])
            .family("buffer.kernel.in_place")
            .program(program())
            .khronos("test_basic:hostptr")
            .khronos("test_basic:arraycopy")
    };
    [in_place, unaligned].map(complete).into()
}

/// What [`MIX`] does.
pub fn mix_model(data: &mut [u8], other: &[u8], key: u8) {
    for (byte, other) in data.iter_mut().zip(other) {
        *byte = byte.wrapping_mul(3).wrapping_add(other ^ key);
    }
}

/// Runs [`MIX`] on all of `data`, and updates its `model`.
pub fn mix(
    t: &Test<'_>,
    site: &Site,
    kernel: &Kernel,
    (data, model): (&Mem, &mut [u8]),
    other: &Memory,
    key: u8,
) -> Result {
    let (range, argument) = (NdRange::of(&[model.len()]), Value(u32::from(key)));
    t.launch_on(site.queue(), kernel, &range, &[data, other.object(), &argument])?;
    mix_model(model, other.bytes(), key);
    Ok(())
}

fn in_place(t: &Test<'_>) -> Result {
    let (kernel, site, len) = (t.kernel("mix")?, Site::of(t)?, 1021);
    for (kind, other) in BufferKind::all().zip(WHOLE.into_iter().rev().chain([PLAIN; 2])) {
        t.variant(kind.name, || {
            let mut data = kind.with(CL_MEM_READ_WRITE).random(t, &site, 0, len)?;
            let (object, other) = (data.object().retain()?, other.random(t, &site, 1, len)?);
            for key in [0x11, 0xC6] {
                mix(t, &site, &kernel, (&object, data.bytes_mut()), &other, key)?;
                map_region(t, &mut data, named!(CL_MAP_WRITE), (13, 101), true)?;
            }
            other.expect(t, "the input of a kernel")
        })?;
    }
    Ok(())
}

/// A driver may keep a copy of such memory, where it would use an aligned block itself.
fn unaligned(t: &Test<'_>) -> Result {
    // The block ends where a page does, so it starts 16 bytes before another.
    let (site, len) = (Site::of(t)?, 4096 + 16);
    let new = |seed: u64| Memory::fenced(&site, USE_HOST_PTR.storage(), seed, len);
    for kind in KINDS {
        t.variant(command_name(kind), || {
            let transfer = Transfer { kind, shape: one_shape(kind), blocking: true, refusal: None };
            transfer.run(t, &mut new(1)?, kind.is_copy().then(|| new(2)).transpose()?.as_ref())
        })?;
    }
    let read_write = named!(CL_MAP_READ | CL_MAP_WRITE);
    t.variant("map", || map_region(t, &mut new(1)?, read_write, (13, 4099), true))?;
    t.variant("kernel", || {
        let mut data = new(1)?;
        let object = data.object().retain()?;
        mix(t, &site, &t.kernel("mix")?, (&object, data.bytes_mut()), &new(2)?, 0x11)?;
        map_region(t, &mut data, named!(CL_MAP_READ), (0, len), true)
    })
}
