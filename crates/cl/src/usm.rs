//! Allocations of `cl_intel_unified_shared_memory`. [`Host::unified`](crate::Host) frees them too.

use std::ffi::c_void;

use crate::arg::{Arg, Pointer, Spelled};
use crate::sys::*;
use crate::{Created, Made, Result, UsmFunctions, create};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UsmType {
    Host,
    Device,
    Shared,
}

impl UsmType {
    pub const ALL: [UsmType; 3] = [UsmType::Host, UsmType::Device, UsmType::Shared];

    pub fn name(self) -> &'static str {
        match self {
            UsmType::Host => "host",
            UsmType::Device => "device",
            UsmType::Shared => "shared",
        }
    }

    pub fn function(self) -> &'static str {
        match self {
            UsmType::Host => "clHostMemAllocINTEL",
            UsmType::Device => "clDeviceMemAllocINTEL",
            UsmType::Shared => "clSharedMemAllocINTEL",
        }
    }

    /// A host allocation takes no `device`.
    ///
    /// # Safety
    /// `properties` must be null, or end in a zero.
    pub unsafe fn allocate(
        self,
        functions: &UsmFunctions,
        [context, device]: [Pointer; 2],
        properties: impl Arg<*const cl_properties>,
        size: usize,
        alignment: cl_uint,
    ) -> Result<Allocation> {
        // SAFETY: passed on to the caller.
        unsafe {
            match self {
                UsmType::Host => {
                    create!(functions => clHostMemAllocINTEL(context, properties, size, alignment))
                }
                UsmType::Device => create!(
                    functions => clDeviceMemAllocINTEL(context, device, properties, size, alignment)
                ),
                UsmType::Shared => create!(
                    functions => clSharedMemAllocINTEL(context, device, properties, size, alignment)
                ),
            }
        }
    }
}

/// Its owner frees it.
pub struct Allocation(pub(crate) Made);

impl Created for Allocation {
    const C_TYPE: &str = "unsigned char *";
    const STEM: &str = "shared";

    unsafe fn adopt(made: Made) -> Self {
        Allocation(made)
    }
}

impl Allocation {
    pub fn address(&self) -> Spelled<*mut c_void> {
        Spelled(self.0.raw, self.0.variable.to_string())
    }
}
