//! Buffer objects.

use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{Host, named};
use harness::{Case, Result, Test};

use crate::random_bytes;

const MAPPING: &str = "API 5.2.4";

const MAP_FLAGS: [(&str, Named<cl_map_flags>); 4] = [
    ("read", named!(CL_MAP_READ)),
    ("write", named!(CL_MAP_WRITE)),
    ("read_write", named!(CL_MAP_READ | CL_MAP_WRITE)),
    ("write_invalidate", named!(CL_MAP_WRITE_INVALIDATE_REGION)),
];

const MEMORY_FLAGS: [(&str, Named<cl_mem_flags>); 2] = [
    ("plain", named!(CL_MEM_READ_WRITE)),
    ("alloc_host_ptr", named!(CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR)),
];

const BYTES: usize = 12_301;

/// Offset and size: all, each end, and odd stretches within and across pages.
const REGIONS: [(usize, usize); 5] = [(0, BYTES), (0, 1), (BYTES - 1, 1), (13, 101), (4093, 4099)];

const BAD_REGIONS: [(&str, &[(usize, usize)]); 2] =
    [("out_of_bounds", &[(1, BYTES), (0, BYTES + 1), (BYTES, 1)]), ("zero_size", &[(0, 0)])];

pub fn cases() -> Vec<Case> {
    let map_case = |(name, flags): (&str, Named<cl_map_flags>)| {
        Case::new(format!("buffer.map.{name}"), MAPPING, move |t| map(t, flags))
            .family("buffer.map")
    };
    let error_case = |(name, regions): (&str, &'static [(usize, usize)])| {
        Case::new(format!("buffer.map_error.{name}"), MAPPING, move |t| map_bad_region(t, regions))
            .family("buffer.map_error")
    };
    MAP_FLAGS.map(map_case).into_iter().chain(BAD_REGIONS.map(error_case)).collect()
}

fn map(t: &Test<'_>, map_flags: Named<cl_map_flags>) -> Result {
    for (name, memory_flags) in MEMORY_FLAGS {
        for (offset, size) in REGIONS {
            t.variant(format!("{name}-offset{offset}-size{size}"), || {
                // The rest of the buffer is the guard of the region.
                let (memory, mut model) =
                    (t.context.buffer(memory_flags, BYTES)?, random_bytes(t, 0, BYTES));
                t.queue.write(&memory, 0, &model)?;
                let region = &mut model[offset..offset + size];

                let mut mapped: Host<u8> = t.queue.map(&memory, map_flags, offset, size)?;
                if map_flags.value != CL_MAP_WRITE_INVALIDATE_REGION {
                    t.expect_equal(
                        format_args!("the region mapped with {}", map_flags.name),
                        &mapped,
                        region,
                    )?;
                }
                if map_flags.value != CL_MAP_READ {
                    region.iter_mut().for_each(|byte| *byte = !*byte);
                    mapped.write(0, region);
                }
                mapped.unmap()?;

                let after = t.queue.read(&memory, 0, BYTES)?;
                t.check_host_guards(&after)?;
                t.expect_equal("the buffer after unmapping", &after, &model)
            })?;
        }
    }
    Ok(())
}

fn map_bad_region(t: &Test<'_>, regions: &[(usize, usize)]) -> Result {
    let buffer = t.context.buffer(named!(CL_MEM_READ_WRITE), BYTES)?;
    let map =
        |offset: usize, size: usize| t.queue.map::<u8>(&buffer, named!(CL_MAP_WRITE), offset, size);
    map(0, BYTES)?.unmap()?;
    for &(offset, size) in regions {
        t.variant(format!("offset{offset}-size{size}"), || {
            let what = format!("mapping {size} bytes at offset {offset} of a buffer of {BYTES}");
            t.expect_error(what, &[CL_INVALID_VALUE], || map(offset, size))
        })?;
    }
    Ok(())
}
