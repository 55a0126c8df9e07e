//! What a kernel may need beyond the least that the embedded profile promises.

use harness::cl::sys::*;
use harness::cl::{Info, Version, named};
use harness::{Feature, Requirement};

/// Each variable in the constant address space may count as an argument.
pub const CONSTANT_ARGUMENTS: Requirement = Requirement::Feature(&Feature {
    name: "8 constant arguments",
    is_there: |device, _| Ok(device.get::<cl_uint>(named!(CL_DEVICE_MAX_CONSTANT_ARGS))? >= 8),
});

pub const GENERIC: Requirement = Requirement::LanguageFeature("__opencl_c_generic_address_space");
pub const PROGRAM_SCOPE: Requirement =
    Requirement::LanguageFeature("__opencl_c_program_scope_global_variables");

/// Before 3.0, OpenCL C has them only through the extension, even where the API has them in core.
pub const SUB_GROUP_FUNCTIONS: Requirement = Requirement::Feature(&Feature {
    name: "sub-groups in OpenCL C",
    is_there: |device, version| {
        Ok((version >= Version(2, 0) && device.has_extension("cl_khr_subgroups")?)
            || version >= Version(3, 1)
            || (version >= Version(3, 0)
                && device.get::<cl_uint>(named!(CL_DEVICE_MAX_NUM_SUB_GROUPS))? > 0))
    },
});

pub const SUB_GROUP_PRAGMA: &str =
    "#ifdef cl_khr_subgroups\n#pragma OPENCL EXTENSION cl_khr_subgroups : enable\n#endif\n";

pub const WIDE_ATOMICS: [Requirement; 2] = [
    Requirement::Extension("cl_khr_int64_base_atomics"),
    Requirement::Extension("cl_khr_int64_extended_atomics"),
];

pub const ADDRESS_ATOMICS: Requirement = Requirement::Feature(&Feature {
    name: "atomics as wide as its addresses",
    is_there: |device, _| {
        Ok(device.get::<cl_uint>(named!(CL_DEVICE_ADDRESS_BITS))? == 32
            || WIDE_ATOMICS[0].is_met_by(device)? && WIDE_ATOMICS[1].is_met_by(device)?)
    },
});

macro_rules! local_memories {
    ($($kib:literal)*) => {
        [$(Feature {
            name: concat!($kib, " KiB of local memory"),
            is_there: |device, _| {
                Ok(device.get::<cl_ulong>(named!(CL_DEVICE_LOCAL_MEM_SIZE))? >= $kib << 10)
            },
        }),*]
    };
}

static LOCAL_MEMORIES: [Feature; 5] = local_memories!(2 4 8 16 32);

/// `kib` is a power of two. Every device has 1 KiB.
pub fn local_memory(kib: usize) -> Option<Requirement> {
    (kib > 1).then(|| Requirement::Feature(&LOCAL_MEMORIES[kib.ilog2() as usize - 1]))
}
