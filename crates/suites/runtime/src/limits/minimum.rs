//! The least that the limits on memory and arguments may be.

use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{Host, Info, named};
use harness::oracle::Allowed;
use harness::{Case, Feature, Requirement, Result, Test};

use super::{SECTION, limit};

const NOT_CUSTOM: Requirement = Requirement::Feature(&Feature {
    name: "a type other than CL_DEVICE_TYPE_CUSTOM",
    is_there: |device, _| {
        Ok(device.get::<cl_device_type>(named!(CL_DEVICE_TYPE))? & CL_DEVICE_TYPE_CUSTOM == 0)
    },
});

/// The query, the size of its answer, and its least values in the full and the embedded profile.
type Minimum = (Named<cl_device_info>, usize, [u64; 2]);

const MINIMA: [(&str, Minimum); 5] = [
    ("mem_alloc_size", (named!(CL_DEVICE_MAX_MEM_ALLOC_SIZE), 8, [32 << 20, 1 << 20])),
    ("constant_buffer_size", (named!(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE), 8, [64 << 10, 1 << 10])),
    ("constant_args", (named!(CL_DEVICE_MAX_CONSTANT_ARGS), 4, [8, 4])),
    ("local_mem_size", (named!(CL_DEVICE_LOCAL_MEM_SIZE), 8, [32 << 10, 1 << 10])),
    ("parameter_size", (named!(CL_DEVICE_MAX_PARAMETER_SIZE), size_of::<usize>(), [1024, 256])),
];

pub fn cases() -> Vec<Case> {
    let case = |(name, minimum): (&str, Minimum)| {
        Case::new(format!("limits.least.{name}"), SECTION, move |t| at_least(t, minimum))
            .family("limits.least")
            .requires([NOT_CUSTOM])
            .khronos(format!("test_api:min_max_{name}"))
    };
    MINIMA.map(case).into()
}

fn at_least(t: &Test<'_>, (query, size, [full, embedded]): Minimum) -> Result {
    let mut least = if t.is_embedded()? { embedded } else { full };
    if size == 4 {
        let answer: Host<u32> = t.device.info(query)?;
        return t.expect(query.name, &answer, Allowed::between(least as u32, u32::MAX));
    }
    let answer: Host<u64> = t.device.info(query)?;
    if query.value == CL_DEVICE_MAX_MEM_ALLOC_SIZE {
        let global = limit(t, named!(CL_DEVICE_GLOBAL_MEM_SIZE))?;
        least = least.max((global / 4).min(1 << 30));
        if !t.is_embedded()? && answer.values()[0] < 256 << 20 {
            t.warn("the Khronos suite asks for a CL_DEVICE_MAX_MEM_ALLOC_SIZE of 256 MiB");
        }
        if answer.values()[0] > global {
            t.warn("CL_DEVICE_MAX_MEM_ALLOC_SIZE is more than CL_DEVICE_GLOBAL_MEM_SIZE");
        }
    }
    t.expect(query.name, &answer, Allowed::between(least, u64::MAX))
}
