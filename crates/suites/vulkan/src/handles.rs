//! The types of handle that both OpenCL and Vulkan define.

use std::ffi::CStr;

use ash::{ext, khr, vk};
use fixtures::arguments::declared;
use fixtures::external_semaphore::{HandleType, OPAQUE_FD, SYNC_FD, lists};
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{Info, named, trace};
use harness::{Result, Test};

pub const IMPORTED_MEMORY: Named<cl_uint> =
    named!(CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR);
pub const LINEAR_IMAGES: Named<cl_uint> =
    named!(CL_DEVICE_EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES_KHR);

#[derive(Clone, Copy)]
pub struct MemoryHandle {
    pub name: &'static str,
    pub opencl: Named<cl_uint>,
    pub opencl_extension: &'static str,
    pub vulkan: Named<vk::ExternalMemoryHandleTypeFlags>,
    pub vulkan_extension: &'static CStr,
}

#[derive(Clone, Copy)]
pub struct SemaphoreHandle {
    pub opencl: HandleType,
    pub vulkan: Named<vk::ExternalSemaphoreHandleTypeFlags>,
    pub vulkan_extension: &'static CStr,
}

macro_rules! memory {
    ($name:ident) => {
        Named {
            value: vk::ExternalMemoryHandleTypeFlags::$name,
            name: concat!("VK_EXTERNAL_MEMORY_HANDLE_TYPE_", stringify!($name), "_BIT"),
        }
    };
}

macro_rules! semaphore {
    ($name:ident) => {
        Named {
            value: vk::ExternalSemaphoreHandleTypeFlags::$name,
            name: concat!("VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_", stringify!($name), "_BIT"),
        }
    };
}

pub const MEMORY_HANDLES: [MemoryHandle; 4] = [
    MemoryHandle {
        name: "opaque_fd",
        opencl: named!(CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR),
        opencl_extension: "cl_khr_external_memory_opaque_fd",
        vulkan: memory!(OPAQUE_FD),
        vulkan_extension: khr::external_memory_fd::NAME,
    },
    MemoryHandle {
        name: "dma_buf",
        opencl: named!(CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR),
        opencl_extension: "cl_khr_external_memory_dma_buf",
        vulkan: Named {
            value: vk::ExternalMemoryHandleTypeFlags::DMA_BUF_EXT,
            name: "VK_EXTERNAL_MEMORY_HANDLE_TYPE_DMA_BUF_BIT_EXT",
        },
        vulkan_extension: ext::external_memory_dma_buf::NAME,
    },
    MemoryHandle {
        name: "win32",
        opencl: named!(CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_WIN32_KHR),
        opencl_extension: "cl_khr_external_memory_win32",
        vulkan: memory!(OPAQUE_WIN32),
        vulkan_extension: khr::external_memory_win32::NAME,
    },
    MemoryHandle {
        name: "win32_kmt",
        opencl: named!(CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_WIN32_KMT_KHR),
        opencl_extension: "cl_khr_external_memory_win32",
        vulkan: memory!(OPAQUE_WIN32_KMT),
        vulkan_extension: khr::external_memory_win32::NAME,
    },
];

pub const SEMAPHORE_HANDLES: [SemaphoreHandle; 4] = [
    SemaphoreHandle {
        opencl: OPAQUE_FD,
        vulkan: semaphore!(OPAQUE_FD),
        vulkan_extension: khr::external_semaphore_fd::NAME,
    },
    SemaphoreHandle {
        opencl: SYNC_FD,
        vulkan: semaphore!(SYNC_FD),
        vulkan_extension: khr::external_semaphore_fd::NAME,
    },
    SemaphoreHandle {
        opencl: win32("win32", named!(CL_SEMAPHORE_HANDLE_OPAQUE_WIN32_KHR)),
        vulkan: semaphore!(OPAQUE_WIN32),
        vulkan_extension: khr::external_semaphore_win32::NAME,
    },
    SemaphoreHandle {
        opencl: win32("win32_kmt", named!(CL_SEMAPHORE_HANDLE_OPAQUE_WIN32_KMT_KHR)),
        vulkan: semaphore!(OPAQUE_WIN32_KMT),
        vulkan_extension: khr::external_semaphore_win32::NAME,
    },
];

const fn win32(name: &'static str, constant: Named<cl_uint>) -> HandleType {
    HandleType { name, constant, both_ways: &[] }
}

impl MemoryHandle {
    pub fn is_imported(self, t: &Test<'_>) -> Result<bool> {
        let ask = || t.device.info_list::<cl_uint>(declared(IMPORTED_MEMORY));
        Ok(trace::unless_at_fault(ask)?.values().contains(&self.opencl.value))
    }

    /// Whether an import keeps the memory alive.
    pub fn holds_reference(self) -> bool {
        self.opencl.value != CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_WIN32_KMT_KHR
    }
}

/// For a list that may be empty. If the query is refused, that fails its own case and no other.
pub fn is_listed(t: &Test<'_>, query: Named<cl_uint>, handle_type: Named<cl_uint>) -> bool {
    trace::paused(|| lists(t.device, query, handle_type.value)).unwrap_or(false)
}
