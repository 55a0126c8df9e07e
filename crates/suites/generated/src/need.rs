//! The optional features that a kernel uses.

use fixtures::features;
use fixtures::limits::{GENERIC, SUB_GROUP_FUNCTIONS, SUB_GROUP_PRAGMA, local_memory};
use harness::cl::named;
use harness::cl::sys::CL_DEVICE_ENDIAN_LITTLE;
use harness::{Language, Requirement};
use serde::{Deserialize, Serialize};

use crate::types::Type;

/// What even an embedded device has.
pub const LEAST_LOCAL_BYTES: usize = 1 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Need {
    Int64,
    Half,
    Double,
    /// That of the full profile.
    LocalMemory,
    LittleEndian,
    Generic,
    WorkGroups,
    SubGroups,
}

features! {
    LITTLE_ENDIAN "little-endian byte order" |d, _| d.is_set(named!(CL_DEVICE_ENDIAN_LITTLE));
}

impl Need {
    pub fn of_type(ty: Type) -> Option<Need> {
        match (ty.is_float(), ty.bits) {
            (false, 64) => Some(Need::Int64),
            (true, 16) => Some(Need::Half),
            (true, 64) => Some(Need::Double),
            _ => None,
        }
    }

    pub fn requirement(self) -> Requirement {
        match self {
            Need::Int64 => Requirement::Int64,
            Need::Half => Requirement::Extension("cl_khr_fp16"),
            Need::Double => Requirement::Fp64,
            Need::LocalMemory => local_memory(32).expect("not every device has so much"),
            Need::LittleEndian => LITTLE_ENDIAN,
            Need::Generic => GENERIC,
            Need::WorkGroups => Requirement::WorkGroupCollectives,
            Need::SubGroups => SUB_GROUP_FUNCTIONS,
        }
    }

    pub fn pragma(self) -> &'static str {
        match self {
            Need::Half => "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n",
            Need::Double => "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n",
            Need::SubGroups => SUB_GROUP_PRAGMA,
            _ => "",
        }
    }

    /// Its name after `require_device_extensions` in a kernel test.
    pub fn extension(self) -> Option<&'static str> {
        match self {
            Need::Half => Some("cl_khr_fp16"),
            Need::Double => Some("cl_khr_fp64"),
            _ => None,
        }
    }

    /// Its name after `require_device_features`. Each of these takes more than OpenCL C 1.2.
    pub fn feature(self) -> Option<&'static str> {
        match self {
            Need::Generic => Some("__opencl_c_generic_address_space"),
            Need::WorkGroups => Some("__opencl_c_work_group_collective_functions"),
            Need::SubGroups => Some("__opencl_c_subgroups"),
            _ => None,
        }
    }
}

pub fn language(needs: &[Need]) -> Language {
    if needs.iter().any(|need| need.feature().is_some()) { Language::C20 } else { Language::C12 }
}
