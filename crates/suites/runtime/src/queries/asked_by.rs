//! The Khronos tests that ask some queries, mostly to see that they are answered.

use harness::cl::sys::*;

use super::table::AskedBy;

pub const COMPUTEINFO: &str = "test_computeinfo:computeinfo";

#[rustfmt::skip]
pub const PLATFORM: &[AskedBy] = &[
    AskedBy { tests: &["test_api:get_platform_info"],
        queries: &[CL_PLATFORM_PROFILE, CL_PLATFORM_VERSION] },
    AskedBy { tests: &[COMPUTEINFO, "test_api:get_platform_ids"],
        queries: &[CL_PLATFORM_PROFILE, CL_PLATFORM_VERSION, CL_PLATFORM_NAME, CL_PLATFORM_VENDOR,
            CL_PLATFORM_EXTENSIONS] },
    AskedBy { tests: &[COMPUTEINFO],
        queries: &[CL_PLATFORM_NUMERIC_VERSION, CL_PLATFORM_EXTENSIONS_WITH_VERSION] },
    AskedBy { tests: &["test_api:consistency_device_and_host_timer",
            "test_api:negative_get_host_timer", "test_api:negative_get_device_and_host_timer"],
        queries: &[CL_PLATFORM_HOST_TIMER_RESOLUTION] },
];

#[rustfmt::skip]
pub const DEVICE: &[AskedBy] = &[
    AskedBy { tests: &[COMPUTEINFO], queries: &[CL_DEVICE_VERSION] },
    AskedBy { tests: &["test_api:get_platform_ids"],
        queries: &[CL_DEVICE_NAME, CL_DEVICE_PLATFORM] },
    AskedBy { tests: &["test_api:get_device_info"], queries: &[
        CL_DEVICE_VENDOR_ID, CL_DEVICE_EXTENSIONS, CL_DEVICE_PROFILE,
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT,
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG,
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE,
        CL_DEVICE_MEM_BASE_ADDR_ALIGN, CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE,
        CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE,
        CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, CL_DEVICE_GLOBAL_MEM_SIZE, CL_DEVICE_LOCAL_MEM_TYPE,
        CL_DEVICE_ERROR_CORRECTION_SUPPORT, CL_DEVICE_PROFILING_TIMER_RESOLUTION,
        CL_DEVICE_ENDIAN_LITTLE, CL_DEVICE_AVAILABLE, CL_DEVICE_COMPILER_AVAILABLE,
    ] },
    AskedBy { tests: &["test_api:min_max_device_version"], queries: &[CL_DEVICE_DOUBLE_FP_CONFIG] },
];

pub const CONTEXT: &[AskedBy] = &[AskedBy {
    tests: &["test_api:get_context_info"],
    queries: &[CL_CONTEXT_NUM_DEVICES, CL_CONTEXT_DEVICES],
}];

/// Of programs, their builds and their kernels.
#[rustfmt::skip]
pub const PROGRAM: &[AskedBy] = &[
    AskedBy { tests: &["test_compiler:get_program_source"], queries: &[CL_PROGRAM_SOURCE] },
    AskedBy { tests: &["test_api:get_program_info_kernel_names"],
        queries: &[CL_PROGRAM_KERNEL_NAMES] },
    AskedBy { tests: &["test_compiler:unload_build_info"],
        queries: &[CL_PROGRAM_BUILD_STATUS, CL_PROGRAM_BUILD_OPTIONS, CL_PROGRAM_BUILD_LOG,
            CL_PROGRAM_BINARY_TYPE, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE] },
    AskedBy { tests: &["test_compiler:get_program_build_info"],
        queries: &[CL_PROGRAM_BUILD_OPTIONS, CL_PROGRAM_BUILD_LOG] },
    AskedBy { tests: &["test_api:load_single_kernel"],
        queries: &[CL_KERNEL_FUNCTION_NAME, CL_KERNEL_PROGRAM, CL_KERNEL_CONTEXT] },
    AskedBy { tests: &["test_api:get_kernel_info", "test_api:load_two_kernels",
            "test_api:load_two_kernels_in_one"],
        queries: &[CL_KERNEL_FUNCTION_NAME] },
];
