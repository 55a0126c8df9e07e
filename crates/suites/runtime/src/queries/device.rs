//! The queries of platforms and devices. A pair of limits is for the full and the embedded profile.

use harness::Requirement::{self, Extension, Fp64, Images, Int64};
use harness::cl::named;
use harness::cl::sys::*;

use super::answer::{any, boolean, zero};
use super::device_rules::*;
use super::names::*;
use super::table::*;
use crate::device::check::handle;
use crate::device::features::*;

const FP16: Requirement = Extension("cl_khr_fp16");
const UUIDS: &str = "cl_khr_device_uuid";
const UUID: Shape = Shape::One(CL_UUID_SIZE_KHR);
const ACCELERATED: Shape = Shape::One(6 * size_of::<cl_bool>());
const KIB: u64 = 1024;

const VERSIONS: &str = "test_computeinfo:extended_versioning";
const VERSIONING: &[&str] = &[VERSIONS];
const IDENTITY: &[&str] = &["test_computeinfo:device_uuid"];
const RESOLUTIONS: &[&str] = &["test_device_timer:timer_resolution_queries"];
const OF_PIPES: &[&str] = &["consistency_pipes"];
const DEVICE_INFO: &str = "test_device_execution:device_info";
const OF_QUEUES: &[&str] = &["consistency_device_enqueue", DEVICE_INFO];
const OF_VARIABLES: &[&str] = &["consistency_progvar"];
const OF_ATOMICS: &[&str] = &["consistency_memory_model"];
const OF_FP16: &[&str] = &["consistency_requirements_fp16"];
const OF_FP64: &[&str] = &["consistency_requirements_fp64"];
const OF_PITCHES: &[&str] = &["consistency_2d_image_from_buffer"];

pub const PLATFORM: &[Query] = queries! {
    CL_PLATFORM_PROFILE: TEXT => profile;
    CL_PLATFORM_VERSION: TEXT => api_version;
    CL_PLATFORM_NUMERIC_VERSION: UINT, needs(VERSIONED), claims(VERSIONING) =>
        |a| numeric_version(a, named!(CL_PLATFORM_VERSION));
    CL_PLATFORM_NAME: TEXT => any;
    CL_PLATFORM_VENDOR: TEXT => any;
    CL_PLATFORM_EXTENSIONS: TEXT, claims(VERSIONING) => |a| distinct(a, ' ');
    CL_PLATFORM_EXTENSIONS_WITH_VERSION: NAMES, needs(VERSIONED), claims(VERSIONING) =>
        |a| same_names(a, named!(CL_PLATFORM_EXTENSIONS), ' ');
    CL_PLATFORM_HOST_TIMER_RESOLUTION: ULONG, needs(V2_1), claims(RESOLUTIONS) =>
        |a| limit_if(a, TIMERS, [1, 1]);
    CL_PLATFORM_ICD_SUFFIX_KHR: TEXT, needs(ICD) => any;
};

pub const DEVICE: &[Query] = queries! {
    CL_DEVICE_TYPE: ULONG, claims(&["create_context_from_type_device_type_all",
        "create_context_from_type_device_type_default", DEVICE_INFO]) => device_type;
    CL_DEVICE_VENDOR_ID: UINT => any;
    CL_DEVICE_MAX_COMPUTE_UNITS: UINT, own(), claims(&["min_max_compute_units"]) =>
        |a| a.at_least(1);
    CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: UINT, claims(&["min_max_thread_dimensions"]) =>
        |a| limit(a, [3, 3]);
    CL_DEVICE_MAX_WORK_ITEM_SIZES: SIZES, claims(&["min_max_work_items_sizes"]) => work_item_sizes;
    CL_DEVICE_MAX_WORK_GROUP_SIZE: SIZE, claims(&["min_max_work_group_size"]) => |a| a.at_least(1);
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR: UINT => any;
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT: UINT => any;
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT: UINT => any;
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG: UINT => any;
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT: UINT => any;
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE: UINT, claims(OF_FP64) => |a| vector_width(a, Fp64);
    CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF: UINT, claims(OF_FP16) => |a| vector_width(a, FP16);
    CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR: UINT => any;
    CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT: UINT => any;
    CL_DEVICE_NATIVE_VECTOR_WIDTH_INT: UINT => any;
    CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG: UINT => any;
    CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: UINT => any;
    CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: UINT, claims(OF_FP64) => |a| vector_width(a, Fp64);
    CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF: UINT, claims(OF_FP16) => |a| vector_width(a, FP16);
    CL_DEVICE_MAX_CLOCK_FREQUENCY: UINT, own() => any;
    CL_DEVICE_ADDRESS_BITS: UINT, claims(&["min_max_address_bits"]) => |a| a.among(&[32u32, 64]);
    CL_DEVICE_MAX_MEM_ALLOC_SIZE: ULONG => allocation;

    CL_DEVICE_IMAGE_SUPPORT: UINT => boolean;
    CL_DEVICE_MAX_READ_IMAGE_ARGS: UINT => |a| limit_if(a, Images, [128, 8]);
    CL_DEVICE_MAX_WRITE_IMAGE_ARGS: UINT => |a| raised_in_2_0(a, [8, 1], [64, 8]);
    CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS: UINT, needs(V2_0) =>
        |a| limit_if(a, READ_WRITE_IMAGES, [64, 8]);
    CL_DEVICE_IMAGE2D_MAX_WIDTH: SIZE => |a| raised_in_2_0(a, [8192, 2048], [16384, 2048]);
    CL_DEVICE_IMAGE2D_MAX_HEIGHT: SIZE => |a| raised_in_2_0(a, [8192, 2048], [16384, 2048]);
    CL_DEVICE_IMAGE3D_MAX_WIDTH: SIZE => |a| raised_in_2_0(a, [2048, 0], [2048, 2048]);
    CL_DEVICE_IMAGE3D_MAX_HEIGHT: SIZE => |a| raised_in_2_0(a, [2048, 0], [2048, 2048]);
    CL_DEVICE_IMAGE3D_MAX_DEPTH: SIZE => |a| raised_in_2_0(a, [2048, 0], [2048, 2048]);
    CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: SIZE => |a| limit_if(a, Images, [65536, 2048]);
    CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: SIZE => |a| limit_if(a, Images, [2048, 256]);
    CL_DEVICE_MAX_SAMPLERS: UINT => |a| limit_if(a, Images, [16, 8]);
    CL_DEVICE_IMAGE_PITCH_ALIGNMENT: UINT, needs(PITCH_QUERIES), claims(OF_PITCHES) =>
        image_alignment;
    CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT: UINT, needs(PITCH_QUERIES), claims(OF_PITCHES) =>
        image_alignment;

    CL_DEVICE_PIPE_SUPPORT: UINT, needs(V3_0), claims(OF_PIPES) =>
        |a| boolean(a).and_then(|()| implies(a, &[GENERIC_SPACE]));
    CL_DEVICE_MAX_PIPE_ARGS: UINT, needs(V2_0),
        claims(&["consistency_pipes", "test_pipes:pipe_max_args"]) => |a| limit_if(a, PIPES, [16; 2]);
    CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS: UINT, needs(V2_0),
        claims(&["consistency_pipes", "test_pipes:pipe_max_active_reservations"]) =>
        |a| limit_if(a, PIPES, [1; 2]);
    CL_DEVICE_PIPE_MAX_PACKET_SIZE: UINT, needs(V2_0),
        claims(&["consistency_pipes", "test_pipes:pipe_max_packet_size"]) =>
        |a| limit_if(a, PIPES, [KIB; 2]);

    CL_DEVICE_MAX_PARAMETER_SIZE: SIZE => |a| limit(a, [KIB, 256]);
    CL_DEVICE_MEM_BASE_ADDR_ALIGN: UINT, claims(&["min_data_type_align_size_alignment"]) =>
        |a| alignment(a, if a.t.has(Int64)? { 1024 } else { 512 });
    CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: UINT, claims(&["min_data_type_align_size_alignment"]) =>
        |a| alignment(a, if a.t.has(Int64)? { 128 } else { 64 });
    CL_DEVICE_SINGLE_FP_CONFIG: ULONG, claims(&["min_max_single_fp_config"]) => single_config;
    CL_DEVICE_DOUBLE_FP_CONFIG: ULONG, claims(&["min_max_double_fp_config",
        "consistency_requirements_fp64", "min_max_device_version"]) => double_config;
    CL_DEVICE_HALF_FP_CONFIG: ULONG, needs(FP16), claims(OF_FP16) => half_config;
    CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: UINT =>
        |a| a.among(&[CL_NONE, CL_READ_ONLY_CACHE, CL_READ_WRITE_CACHE]);
    CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: UINT => any;
    CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: ULONG, own() => any;
    CL_DEVICE_GLOBAL_MEM_SIZE: ULONG => |a| limit(a, [1; 2]);
    CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: ULONG => |a| limit(a, [64 * KIB, KIB]);
    CL_DEVICE_MAX_CONSTANT_ARGS: UINT => |a| limit(a, [8, 4]);
    CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE: SIZE, needs(V2_0), claims(OF_VARIABLES) =>
        |a| limit_if(a, GLOBAL_VARIABLES, [64 * KIB; 2]);
    CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE: SIZE, needs(V2_0), claims(OF_VARIABLES) =>
        |a| limit_if(a, GLOBAL_VARIABLES, [0; 2]);
    CL_DEVICE_LOCAL_MEM_TYPE: UINT =>
        |a| a.among(&[CL_LOCAL, CL_GLOBAL, CL_NONE][..if is_custom(a)? { 3 } else { 2 }]);
    CL_DEVICE_LOCAL_MEM_SIZE: ULONG => |a| limit(a, [32 * KIB, KIB]);
    CL_DEVICE_ERROR_CORRECTION_SUPPORT: UINT => boolean;
    CL_DEVICE_HOST_UNIFIED_MEMORY: UINT => boolean;
    CL_DEVICE_PROFILING_TIMER_RESOLUTION: SIZE, claims(RESOLUTIONS) => any;
    CL_DEVICE_ENDIAN_LITTLE: UINT => boolean;
    CL_DEVICE_AVAILABLE: UINT => |a| a.is(CL_TRUE);
    CL_DEVICE_COMPILER_AVAILABLE: UINT, claims(&["consistency_missing_compiler"]) =>
        |a| true_in_full_profile(a, false);
    CL_DEVICE_LINKER_AVAILABLE: UINT, claims(&["consistency_missing_linker"]) =>
        |a| true_in_full_profile(a, a.t.has(Requirement::Compiler)?);
    CL_DEVICE_EXECUTION_CAPABILITIES: ULONG, claims(&["min_max_execution_capabilities"]) =>
        |a| a.has_bits(named!(CL_EXEC_KERNEL));

    CL_DEVICE_QUEUE_ON_HOST_PROPERTIES: ULONG, claims(&["min_max_queue_properties", DEVICE_INFO]) =>
        |a| a.has_bits(named!(CL_QUEUE_PROFILING_ENABLE));
    CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES: ULONG, needs(V3_0), claims(OF_QUEUES) => |a| {
        bits_if(a, DEVICE_QUEUES, named!(CL_DEVICE_QUEUE_SUPPORTED))?;
        implies(a, &[GENERIC_SPACE, GLOBAL_VARIABLES])
    };
    CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES: ULONG, needs(V2_0), claims(OF_QUEUES) => |a| {
        let least = named!(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
        bits_if(a, DEVICE_QUEUES, least)
    };
    CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE: UINT, needs(V2_0), claims(OF_QUEUES) =>
        |a| limit_if(a, DEVICE_QUEUES, [16 * KIB; 2]);
    CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE: UINT, needs(V2_0), claims(OF_QUEUES) =>
        |a| limit_if(a, DEVICE_QUEUES, [256 * KIB, 64 * KIB]);
    CL_DEVICE_MAX_ON_DEVICE_QUEUES: UINT, needs(V2_0), claims(OF_QUEUES) =>
        |a| limit_if(a, DEVICE_QUEUES, [1; 2]);
    CL_DEVICE_MAX_ON_DEVICE_EVENTS: UINT, needs(V2_0), claims(OF_QUEUES) =>
        |a| limit_if(a, DEVICE_QUEUES, [1024; 2]);

    CL_DEVICE_PLATFORM: SIZE, claims(&["get_device_info_comparability"]) =>
        |a| a.points_to(&handle(&a.t.device.platform()?));
    CL_DEVICE_NAME: TEXT => any;
    CL_DEVICE_VENDOR: TEXT => any;
    CL_DRIVER_VERSION: TEXT => any;
    CL_DEVICE_PROFILE: TEXT, claims(&[DEVICE_INFO]) => profile;
    CL_DEVICE_VERSION: TEXT, claims(&["min_max_device_version"]) => api_version;
    CL_DEVICE_NUMERIC_VERSION: UINT, needs(VERSIONED), claims(VERSIONING) =>
        |a| numeric_version(a, named!(CL_DEVICE_VERSION));
    CL_DEVICE_OPENCL_C_VERSION: TEXT, claims(&["min_max_language_version"]) => language_version;
    CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR: UINT, of("cl_khr_extended_versioning"),
        claims(VERSIONING) => |a| numeric_version(a, named!(CL_DEVICE_OPENCL_C_VERSION));
    CL_DEVICE_OPENCL_C_ALL_VERSIONS: NAMES, needs(V3_0), claims(&["get_device_info_31"]) =>
        language_versions;
    CL_DEVICE_OPENCL_C_FEATURES: NAMES, needs(V3_0) => language_features;
    CL_DEVICE_EXTENSIONS: TEXT, claims(VERSIONING) => |a| distinct(a, ' ');
    CL_DEVICE_EXTENSIONS_WITH_VERSION: NAMES, needs(VERSIONED), claims(VERSIONING) =>
        |a| same_names(a, named!(CL_DEVICE_EXTENSIONS), ' ');
    CL_DEVICE_BUILT_IN_KERNELS: TEXT, own(), claims(VERSIONING) => |a| distinct(a, ';');
    CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: NAMES, needs(VERSIONED), claims(VERSIONING) =>
        |a| same_names(a, named!(CL_DEVICE_BUILT_IN_KERNELS), ';');
    CL_DEVICE_IL_VERSION: TEXT, needs(IL_QUERIES), claims(&["consistency_il_programs",
        "get_device_info_31", VERSIONS]) => il_versions;
    CL_DEVICE_ILS_WITH_VERSION: NAMES, needs(VERSIONED),
        claims(&["consistency_il_programs", VERSIONS]) => same_ils;
    CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: TEXT, needs(V3_0),
        claims(&["test_computeinfo:conformance_version"]) => conformance_version;
    CL_DEVICE_PRINTF_BUFFER_SIZE: SIZE => |a| limit(a, [KIB * KIB, KIB]);
    CL_DEVICE_PREFERRED_INTEROP_USER_SYNC: UINT => boolean;

    CL_DEVICE_PARENT_DEVICE: SIZE, own() => zero;
    CL_DEVICE_PARTITION_MAX_SUB_DEVICES: UINT, own() => most_sub_devices;
    CL_DEVICE_PARTITION_PROPERTIES: SIZES => partition_schemes;
    CL_DEVICE_PARTITION_AFFINITY_DOMAIN: ULONG, own() =>
        |a| a.within(&[(0, 2 * CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE - 1)]);
    CL_DEVICE_PARTITION_TYPE: SIZES => |a| {
        let found: &[isize] = a.view().values();
        a.must(format_args!("be empty or a lone 0, but is {found:x?}"), matches!(found, [] | [0]))
    };
    CL_DEVICE_REFERENCE_COUNT: UINT, own() => |a| a.is(1u32);

    CL_DEVICE_SVM_CAPABILITIES: ULONG, needs(V2_0), claims(&["consistency_svm"]) => svm;
    CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT: UINT, needs(V2_0) => any;
    CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT: UINT, needs(V2_0) => any;
    CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT: UINT, needs(V2_0) => any;
    CL_DEVICE_MAX_NUM_SUB_GROUPS: UINT, needs(V2_1),
        claims(&["consistency_subgroups", "get_device_info_31"]) => most_sub_groups;
    CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS: UINT, needs(V2_1),
        claims(&["consistency_subgroups"]) => forward_progress;
    CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES: ULONG, needs(V3_0), claims(OF_ATOMICS) =>
        |a| atomics(a, named!(CL_DEVICE_ATOMIC_ORDER_RELAXED));
    CL_DEVICE_ATOMIC_FENCE_CAPABILITIES: ULONG, needs(V3_0), claims(OF_ATOMICS) =>
        |a| atomics(a, named!(CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL));
    CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT: UINT, needs(V3_0),
        claims(&["consistency_non_uniform_work_group"]) => boolean;
    CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT: UINT, needs(V3_0) => boolean;
    CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT: UINT, needs(V3_0) => boolean;
    CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: SIZE, needs(V3_0) => any;

    CL_DEVICE_UUID_KHR: UUID, of(UUIDS), own(), claims(IDENTITY) =>
        |a| steady(a, named!(CL_DEVICE_UUID_KHR));
    CL_DRIVER_UUID_KHR: UUID, of(UUIDS), claims(IDENTITY) =>
        |a| steady(a, named!(CL_DRIVER_UUID_KHR));
    CL_DEVICE_LUID_VALID_KHR: UINT, of(UUIDS), claims(IDENTITY) => boolean;
    CL_DEVICE_LUID_KHR: Shape::Opaque(CL_LUID_SIZE_KHR), of(UUIDS), claims(IDENTITY) =>
        |a| if has_luid(a)? { steady(a, named!(CL_DEVICE_LUID_KHR)) } else { Ok(()) };
    CL_DEVICE_NODE_MASK_KHR: Shape::Opaque(size_of::<cl_uint>()), of(UUIDS), claims(IDENTITY) =>
        |a| a.must("have one bit set", !has_luid(a)? || a.number().is_power_of_two());
    CL_DEVICE_PCI_BUS_INFO_KHR: Shape::One(size_of::<cl_device_pci_bus_info_khr>()),
        of("cl_khr_pci_bus_info"), claims(&["test_computeinfo:pci_bus_info"]) => any;
    CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR: ULONG, of("cl_khr_integer_dot_product") =>
        dot_products;
    CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR: ACCELERATED,
        needs(DOT_PRODUCT_2) => booleans;
    CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR: ACCELERATED,
        needs(DOT_PRODUCT_2) => booleans;
    CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR: SIZES, of("cl_khr_spirv_queries") => pointers;
    CL_DEVICE_SPIRV_EXTENSIONS_KHR: SIZES, of("cl_khr_spirv_queries") => pointers;
    CL_DEVICE_SPIRV_CAPABILITIES_KHR: UINTS, of("cl_khr_spirv_queries") => any;
    CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR: ULONG, of("cl_khr_kernel_clock") => any;
    CL_DEVICE_MAX_NAMED_BARRIER_COUNT_KHR: UINT, of("cl_khr_subgroup_named_barrier") =>
        |a| a.at_least(8);
    CL_DEVICE_TERMINATE_CAPABILITY_KHR: ULONG, of("cl_khr_terminate_context") => any;
    CL_DEVICE_SPIR_VERSIONS: TEXT, of("cl_khr_spir") => any;
    CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT: UINT, of("cl_ext_cxx_for_opencl") => any;
};
