//! The queries of platforms and devices. A pair of limits is for the full and the embedded profile.

use fixtures::command_buffer::{COMMAND_BUFFERS, MUTABLE};
use fixtures::features::*;
use fixtures::semaphore::SEMAPHORES;
use fixtures::usm::USM;
use harness::Requirement::{Compiler, Images};
use harness::cl::sys::*;
use harness::cl::{Info, named};
use harness::rules::Binds;
use harness::rules::Khronos::{Also, Not};

use super::device_values::*;
use super::extensions::QUEUE_PROPERTIES_QUERY;
use super::names::*;
use super::table::*;
use super::value::BOOLEAN;
use super::value::Value::*;

fixtures::features! {
    PITCH_QUERIES "OpenCL 2.0 or cl_khr_image2d_from_buffer"
        |d, v| Ok(v.0 >= 2 || d.has_extension("cl_khr_image2d_from_buffer")?);
    ICD OnlyFor "a platform with cl_khr_icd" |d, _| Ok(d.platform()?
        .text(named!(CL_PLATFORM_EXTENSIONS))?.split(' ').any(|name| name == "cl_khr_icd"));
}

const UUIDS: &str = "cl_khr_device_uuid";
const UUID: Shape = Shape::One(CL_UUID_SIZE_KHR);
const ACCELERATED: Shape = Shape::One(6 * size_of::<cl_bool>());
const KIB: u64 = 1024;

const VERSIONS: &str = "test_computeinfo:extended_versioning";
const VERSIONING: &[&str] = &[VERSIONS];
const IDENTITY: &[&str] = &["test_computeinfo:device_uuid"];
const RESOLUTIONS: &[&str] = &["test_device_timer:timer_resolution_queries"];
const OF_PIPES: &[&str] = &["test_api:consistency_pipes"];
const DEVICE_INFO: &str = "test_device_execution:device_info";
const OF_QUEUES: &[&str] = &["test_api:consistency_device_enqueue", DEVICE_INFO];
const OF_VARIABLES: &[&str] = &["test_api:consistency_progvar"];
const OF_ATOMICS: &[&str] = &["test_api:consistency_memory_model"];
const OF_FP16: &[&str] = &["test_api:consistency_requirements_fp16"];
const OF_FP64: &[&str] = &["test_api:consistency_requirements_fp64"];
const OF_PITCHES: &[&str] = &["test_api:consistency_2d_image_from_buffer"];

#[rustfmt::skip]
pub const PLATFORM: &[Query] = &[
    query!(CL_PLATFORM_PROFILE: TEXT => PROFILE).khronos(Also),
    query!(CL_PLATFORM_VERSION: TEXT => API_VERSION).khronos(Also),
    query!(CL_PLATFORM_NUMERIC_VERSION: UINT => Holds("is the version in CL_PLATFORM_VERSION",
        |a| numeric_version(a, &a.t.device.platform()?, named!(CL_PLATFORM_VERSION))))
        .needs(VERSIONED).claims(VERSIONING),
    query!(CL_PLATFORM_NAME: TEXT => Any),
    query!(CL_PLATFORM_VENDOR: TEXT => Any),
    query!(CL_PLATFORM_EXTENSIONS: TEXT => SHORT_NAMES).claims(VERSIONING).also(&[NAMES_ONCE]),
    query!(CL_PLATFORM_EXTENSIONS_WITH_VERSION: NAMES =>
        Holds("lists the names in CL_PLATFORM_EXTENSIONS, once each",
        |a| same_names(a, &a.t.device.platform()?, named!(CL_PLATFORM_EXTENSIONS), ' ')))
        .needs(VERSIONED).claims(VERSIONING),
    query!(CL_PLATFORM_HOST_TIMER_RESOLUTION: ULONG => AtLeastWith(TIMERS, [1, 1])).needs(V2_1)
        .claims(RESOLUTIONS),
    query!(CL_PLATFORM_ICD_SUFFIX_KHR: TEXT => Any).needs(ICD),
];

#[rustfmt::skip]
pub const DEVICE: &[Query] = &[
    query!(CL_DEVICE_TYPE: ULONG => DEVICE_TYPE)
        .claims(&["test_api:create_context_from_type_device_type_all",
                  "test_api:create_context_from_type_device_type_default",
                  DEVICE_INFO]).also(&[ONE_TYPE]),
    query!(CL_DEVICE_VENDOR_ID: UINT => Any),
    query!(CL_DEVICE_MAX_COMPUTE_UNITS: UINT => AT_LEAST_ONE).not_inherited()
        .claims(&["test_api:min_max_compute_units"]),
    query!(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: UINT => AtLeast([3, 3]))
        .claims(&["test_api:min_max_thread_dimensions"]),
    query!(CL_DEVICE_MAX_WORK_ITEM_SIZES: SIZES => WORK_ITEM_SIZES)
        .claims(&["test_api:min_max_work_items_sizes"]),
    query!(CL_DEVICE_MAX_WORK_GROUP_SIZE: SIZE => AT_LEAST_ONE)
        .claims(&["test_api:min_max_work_group_size"]),
    query!(CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR: UINT => Any),
    query!(CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT: UINT => Any),
    query!(CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT: UINT => Any),
    query!(CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG: UINT => Any),
    query!(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT: UINT => Any),
    query!(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE: UINT => DOUBLE_WIDTH).claims(OF_FP64)
        .also(&[HAS_WIDTH]),
    query!(CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF: UINT => HALF_WIDTH).claims(OF_FP16)
        .also(&[HAS_WIDTH]),
    query!(CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR: UINT => Any),
    query!(CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT: UINT => Any),
    query!(CL_DEVICE_NATIVE_VECTOR_WIDTH_INT: UINT => Any),
    query!(CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG: UINT => Any),
    query!(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: UINT => Any),
    query!(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: UINT => DOUBLE_WIDTH).claims(OF_FP64)
        .also(&[HAS_WIDTH]),
    query!(CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF: UINT => HALF_WIDTH).claims(OF_FP16)
        .also(&[HAS_WIDTH]),
    query!(CL_DEVICE_MAX_CLOCK_FREQUENCY: UINT => Any).not_inherited(),
    query!(CL_DEVICE_ADDRESS_BITS: UINT => Holds("is 32 or 64", |a| a.among(&[32u32, 64])))
        .claims(&["test_api:min_max_address_bits"]),
    query!(CL_DEVICE_MAX_MEM_ALLOC_SIZE: ULONG => ALLOCATION).also(&[FITS_MEMORY]).khronos(Also),

    query!(CL_DEVICE_IMAGE_SUPPORT: UINT => BOOLEAN),
    query!(CL_DEVICE_MAX_READ_IMAGE_ARGS: UINT => AtLeastWith(Images, [128, 8])).khronos(Also),
    query!(CL_DEVICE_MAX_WRITE_IMAGE_ARGS: UINT => Raised([8, 1], [64, 8])).khronos(Also),
    query!(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS: UINT => AtLeastWith(READ_WRITE_IMAGES, [64, 8]))
        .needs(V2_0),
    query!(CL_DEVICE_IMAGE2D_MAX_WIDTH: SIZE => Raised([8192, 2048], [16384, 2048])).khronos(Also),
    query!(CL_DEVICE_IMAGE2D_MAX_HEIGHT: SIZE => Raised([8192, 2048], [16384, 2048])).khronos(Also),
    query!(CL_DEVICE_IMAGE3D_MAX_WIDTH: SIZE => Raised([2048, 0], [2048, 2048])).khronos(Also),
    query!(CL_DEVICE_IMAGE3D_MAX_HEIGHT: SIZE => Raised([2048, 0], [2048, 2048])).khronos(Also),
    query!(CL_DEVICE_IMAGE3D_MAX_DEPTH: SIZE => Raised([2048, 0], [2048, 2048])).khronos(Also),
    query!(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: SIZE => AtLeastWith(Images, [65536, 2048]))
        .khronos(Also),
    query!(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: SIZE => AtLeastWith(Images, [2048, 256])).khronos(Also),
    query!(CL_DEVICE_MAX_SAMPLERS: UINT => AtLeastWith(Images, [16, 8])).khronos(Also),
    query!(CL_DEVICE_IMAGE_PITCH_ALIGNMENT: UINT => IMAGE_ALIGNMENT).needs(PITCH_QUERIES)
        .claims(OF_PITCHES),
    query!(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT: UINT => IMAGE_ALIGNMENT).needs(PITCH_QUERIES)
        .claims(OF_PITCHES),

    query!(CL_DEVICE_PIPE_SUPPORT: UINT => PIPE_SUPPORT).needs(V3_0).claims(OF_PIPES),
    query!(CL_DEVICE_MAX_PIPE_ARGS: UINT => AtLeastWith(PIPES, [16; 2])).needs(V2_0)
        .claims(&["test_api:consistency_pipes", "test_pipes:pipe_max_args"]),
    query!(CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS: UINT => AtLeastWith(PIPES, [1; 2])).needs(V2_0)
        .claims(&["test_api:consistency_pipes", "test_pipes:pipe_max_active_reservations"]),
    query!(CL_DEVICE_PIPE_MAX_PACKET_SIZE: UINT => AtLeastWith(PIPES, [KIB; 2])).needs(V2_0)
        .claims(&["test_api:consistency_pipes", "test_pipes:pipe_max_packet_size"]),

    query!(CL_DEVICE_MAX_PARAMETER_SIZE: SIZE => AtLeast([KIB, 256])).khronos(Also),
    query!(CL_DEVICE_MEM_BASE_ADDR_ALIGN: UINT => BASE_ALIGNMENT)
        .claims(&["test_api:min_data_type_align_size_alignment"]).also(&[BASE_POWER_OF_TWO]),
    query!(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: UINT => DATA_ALIGNMENT).also(&[DATA_POWER_OF_TWO]),
    query!(CL_DEVICE_SINGLE_FP_CONFIG: ULONG => SINGLE_CONFIG)
        .claims(&["test_api:min_max_single_fp_config"]),
    query!(CL_DEVICE_DOUBLE_FP_CONFIG: ULONG => DOUBLE_CONFIG)
        .claims(&["test_api:min_max_double_fp_config",
                  "test_api:consistency_requirements_fp64"]).also(&[EVERY_ROUNDING]),
    query!(CL_DEVICE_HALF_FP_CONFIG: ULONG => HALF_CONFIG).needs(FP16).claims(OF_FP16),
    query!(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: UINT => Holds("is one of the three types of cache",
        |a| a.among(&[CL_NONE, CL_READ_ONLY_CACHE, CL_READ_WRITE_CACHE]))),
    query!(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: UINT => Any),
    query!(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: ULONG => Any).not_inherited(),
    query!(CL_DEVICE_GLOBAL_MEM_SIZE: ULONG => AtLeast([1; 2])),
    query!(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: ULONG => AtLeast([64 * KIB, KIB])).khronos(Also),
    query!(CL_DEVICE_MAX_CONSTANT_ARGS: UINT => AtLeast([8, 4])).khronos(Also),
    query!(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE: SIZE =>
        AtLeastWith(GLOBAL_VARIABLES, [64 * KIB; 2])).needs(V2_0).claims(OF_VARIABLES).khronos(Not),
    query!(CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE: SIZE =>
        AtLeastWith(GLOBAL_VARIABLES, [0; 2])).needs(V2_0).claims(OF_VARIABLES),
    query!(CL_DEVICE_LOCAL_MEM_TYPE: UINT => LOCAL_TYPE),
    query!(CL_DEVICE_LOCAL_MEM_SIZE: ULONG => AtLeast([32 * KIB, KIB])).khronos(Also),
    query!(CL_DEVICE_ERROR_CORRECTION_SUPPORT: UINT => BOOLEAN),
    query!(CL_DEVICE_HOST_UNIFIED_MEMORY: UINT => BOOLEAN),
    query!(CL_DEVICE_PROFILING_TIMER_RESOLUTION: SIZE => Any).claims(RESOLUTIONS),
    query!(CL_DEVICE_ENDIAN_LITTLE: UINT => BOOLEAN),
    query!(CL_DEVICE_AVAILABLE: UINT => Is("CL_TRUE for a device in use", CL_TRUE as u64)),
    query!(CL_DEVICE_COMPILER_AVAILABLE: UINT => Holds("is CL_TRUE in the full profile",
        |a| true_in_full_profile(a, false))).khronos(Also),
    query!(CL_DEVICE_LINKER_AVAILABLE: UINT =>
        Holds("is CL_TRUE in the full profile, and with a compiler",
        |a| true_in_full_profile(a, a.t.has(Compiler)?)))
        .claims(&["test_api:consistency_missing_linker"]),
    query!(CL_DEVICE_EXECUTION_CAPABILITIES: ULONG => Holds("holds CL_EXEC_KERNEL",
        |a| a.has_bits(named!(CL_EXEC_KERNEL))))
        .claims(&["test_api:min_max_execution_capabilities"]),

    query!(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES: ULONG => Holds("holds CL_QUEUE_PROFILING_ENABLE",
        |a| a.has_bits(named!(CL_QUEUE_PROFILING_ENABLE))))
        .claims(&["test_api:min_max_queue_properties", DEVICE_INFO]),
    query!(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES: ULONG => ENQUEUE_CAPABILITIES).needs(V3_0)
        .claims(OF_QUEUES).also(&[NEEDS_VARIABLES]).khronos_ignores_size(),
    query!(CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES: ULONG => DEVICE_QUEUE_PROPERTIES).needs(V2_0)
        .claims(OF_QUEUES),
    query!(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE: UINT =>
        AtLeastWith(DEVICE_QUEUES, [16 * KIB; 2])).needs(V2_0).claims(OF_QUEUES),
    query!(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE: UINT =>
        AtLeastWith(DEVICE_QUEUES, [256 * KIB, 64 * KIB])).needs(V2_0).claims(OF_QUEUES),
    query!(CL_DEVICE_MAX_ON_DEVICE_QUEUES: UINT => AtLeastWith(DEVICE_QUEUES, [1; 2])).needs(V2_0)
        .claims(OF_QUEUES),
    query!(CL_DEVICE_MAX_ON_DEVICE_EVENTS: UINT => AtLeastWith(DEVICE_QUEUES, [1024; 2]))
        .needs(V2_0).claims(OF_QUEUES),

    query!(CL_DEVICE_PLATFORM: SIZE => Holds("is the platform that lists the device",
        |a| a.points_to(&a.t.device.platform()?)))
        .claims(&["test_api:get_device_info_comparability"]),
    query!(CL_DEVICE_NAME: TEXT => Any),
    query!(CL_DEVICE_VENDOR: TEXT => Any),
    query!(CL_DRIVER_VERSION: TEXT => Any),
    query!(CL_DEVICE_PROFILE: TEXT => PROFILE).claims(&[DEVICE_INFO]),
    query!(CL_DEVICE_VERSION: TEXT => API_VERSION).claims(&["test_api:min_max_device_version"]),
    query!(CL_DEVICE_NUMERIC_VERSION: UINT => Holds("is the version in CL_DEVICE_VERSION",
        |a| numeric_version(a, a.t.device, named!(CL_DEVICE_VERSION)))).needs(VERSIONED)
        .claims(VERSIONING),
    query!(CL_DEVICE_OPENCL_C_VERSION: TEXT => LANGUAGE_VERSION)
        .claims(&["test_api:min_max_language_version"]).also(&[NAMED_ANYWAY, HAS_ITS_FEATURES]),
    query!(CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR: UINT =>
        Holds("is the version in CL_DEVICE_OPENCL_C_VERSION",
        |a| numeric_version(a, a.t.device, named!(CL_DEVICE_OPENCL_C_VERSION))))
        .of("cl_khr_extended_versioning").claims(VERSIONING),
    query!(CL_DEVICE_OPENCL_C_ALL_VERSIONS: NAMES => LANGUAGE_VERSIONS).needs(V3_0)
        .claims(&["test_api:get_device_info_31"]),
    query!(CL_DEVICE_OPENCL_C_FEATURES: NAMES => LANGUAGE_FEATURES).needs(V3_0),
    query!(CL_DEVICE_EXTENSIONS: TEXT => SHORT_NAMES).claims(VERSIONING).also(&[NAMES_ONCE]),
    query!(CL_DEVICE_EXTENSIONS_WITH_VERSION: NAMES =>
        Holds("lists the names in CL_DEVICE_EXTENSIONS, once each",
        |a| same_names(a, a.t.device, named!(CL_DEVICE_EXTENSIONS), ' '))).needs(VERSIONED)
        .claims(VERSIONING),
    query!(CL_DEVICE_BUILT_IN_KERNELS: TEXT => Holds(SHORT, |a| short_names(a, ';')))
        .not_inherited().claims(VERSIONING).also(&[NAMES_ONCE, BARE_NAMES]),
    query!(CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: NAMES =>
        Holds("lists the names in CL_DEVICE_BUILT_IN_KERNELS, once each",
        |a| same_names(a, a.t.device, named!(CL_DEVICE_BUILT_IN_KERNELS), ';'))).needs(VERSIONED)
        .claims(VERSIONING),
    query!(CL_DEVICE_IL_VERSION: TEXT => IL_VERSIONS).needs(IL_QUERIES)
        .claims(&["test_api:consistency_il_programs", "test_api:get_device_info_31", VERSIONS])
        .also(&[NAMES_ONCE, SPIRV_VERSIONS]),
    query!(CL_DEVICE_ILS_WITH_VERSION: NAMES => SAME_ILS).needs(VERSIONED)
        .claims(&["test_api:consistency_il_programs", VERSIONS]),
    query!(CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: TEXT =>
        Holds("names a version of the Khronos suite", conformance_version)).needs(V3_0)
        .claims(&["test_computeinfo:conformance_version"]).also(&[DATED]),
    query!(CL_DEVICE_PRINTF_BUFFER_SIZE: SIZE => AtLeast([KIB * KIB, KIB])).khronos(Also),
    query!(CL_DEVICE_PREFERRED_INTEROP_USER_SYNC: UINT => BOOLEAN),

    query!(CL_DEVICE_PARENT_DEVICE: SIZE => Is("NULL for a root device", 0)).not_inherited(),
    query!(CL_DEVICE_PARTITION_MAX_SUB_DEVICES: UINT => MOST_SUB_DEVICES).not_inherited(),
    query!(CL_DEVICE_PARTITION_PROPERTIES: SIZES => PARTITION_SCHEMES),
    query!(CL_DEVICE_PARTITION_AFFINITY_DOMAIN: ULONG => Holds("holds only the bits of domains",
        |a| a.within(&[(0, 2 * CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE - 1)])))
        .not_inherited(),
    query!(CL_DEVICE_PARTITION_TYPE: SIZES => NOT_PARTITIONED),
    query!(CL_DEVICE_REFERENCE_COUNT: UINT => Is("1 for a root device", 1)).not_inherited(),

    query!(CL_DEVICE_SVM_CAPABILITIES: ULONG => SVM_CAPABILITIES).needs(V2_0)
        .claims(&["test_api:consistency_svm"]).khronos(Not).khronos_ignores_size(),
    query!(CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT: UINT => Any).needs(V2_0),
    query!(CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT: UINT => Any).needs(V2_0),
    query!(CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT: UINT => Any).needs(V2_0),
    query!(CL_DEVICE_MAX_NUM_SUB_GROUPS: UINT => MOST_SUB_GROUPS).needs(V2_1)
        .claims(&["test_api:consistency_subgroups", "test_api:get_device_info_31"]),
    query!(CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS: UINT => FORWARD_PROGRESS).needs(V2_1)
        .claims(&["test_api:consistency_subgroups"]),
    query!(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES: ULONG => ATOMIC_MEMORY).needs(V3_0)
        .claims(OF_ATOMICS).khronos_ignores_size(),
    query!(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES: ULONG => ATOMIC_FENCE).needs(V3_0)
        .claims(OF_ATOMICS).khronos_ignores_size(),
    query!(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT: UINT => BOOLEAN).needs(V3_0)
        .claims(&["test_api:consistency_non_uniform_work_group"]).khronos(Not),
    query!(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT: UINT => BOOLEAN).needs(V3_0),
    query!(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT: UINT => BOOLEAN).needs(V3_0),
    query!(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: SIZE => Any).needs(V3_0),

    query!(CL_DEVICE_UUID_KHR: UUID => Holds(STEADY, |a| steady(a, named!(CL_DEVICE_UUID_KHR))))
        .of(UUIDS).not_inherited().claims(IDENTITY),
    query!(CL_DRIVER_UUID_KHR: UUID => Holds(STEADY, |a| steady(a, named!(CL_DRIVER_UUID_KHR))))
        .of(UUIDS).claims(IDENTITY),
    query!(CL_DEVICE_LUID_VALID_KHR: UINT => BOOLEAN).of(UUIDS).claims(IDENTITY),
    query!(CL_DEVICE_LUID_KHR: Shape::Opaque(CL_LUID_SIZE_KHR) => LUID).of(UUIDS).claims(IDENTITY),
    query!(CL_DEVICE_NODE_MASK_KHR: Shape::Opaque(size_of::<cl_uint>()) => NODE_MASK).of(UUIDS)
        .claims(IDENTITY),
    query!(CL_DEVICE_PCI_BUS_INFO_KHR: Shape::One(size_of::<cl_device_pci_bus_info_khr>()) => Any)
        .of("cl_khr_pci_bus_info").claims(&["test_computeinfo:pci_bus_info"]),
    query!(CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR: ULONG => DOT_PRODUCTS)
        .of("cl_khr_integer_dot_product"),
    query!(CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR: ACCELERATED =>
        ALL_BOOLEANS).needs(DOT_PRODUCT_2),
    query!(CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR: ACCELERATED =>
        ALL_BOOLEANS).needs(DOT_PRODUCT_2),
    query!(CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR: SIZES => POINTERS)
        .of("cl_khr_spirv_queries"),
    query!(CL_DEVICE_SPIRV_EXTENSIONS_KHR: SIZES => POINTERS).of("cl_khr_spirv_queries"),
    query!(CL_DEVICE_SPIRV_CAPABILITIES_KHR: UINTS => Any).of("cl_khr_spirv_queries"),
    query!(CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR: ULONG => Any).of("cl_khr_kernel_clock"),
    query!(CL_DEVICE_MAX_NAMED_BARRIER_COUNT_KHR: UINT =>
        Holds("is at least 8", |a| a.at_least(8))).of("cl_khr_subgroup_named_barrier"),
    query!(CL_DEVICE_TERMINATE_CAPABILITY_KHR: ULONG => Any).of("cl_khr_terminate_context"),
    query!(CL_DEVICE_SPIR_VERSIONS: TEXT => Any).of("cl_khr_spir"),
    query!(CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT: UINT => Any).of("cl_ext_cxx_for_opencl"),
    query!(CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR: ULONG => Any).needs(COMMAND_BUFFERS),
    query!(CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR: ULONG => Any).needs(COMMAND_BUFFERS),
    query!(CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR: ULONG =>
        Holds("has CL_QUEUE_PROFILING_ENABLE", |a| a.has_bits(named!(CL_QUEUE_PROFILING_ENABLE))))
        .needs(QUEUE_PROPERTIES_QUERY).claims(&["test_cl_khr_command_buffer:profiling",
            "test_cl_khr_command_buffer:profiling_substitute_queue"]),
    query!(CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR: ULONG =>
        Holds("has a field that can be updated", |a| a.at_least(1))).needs(MUTABLE).binds(Binds::Never)
        .claims(&["test_cl_khr_mutable_dispatch:mutable_command_info_device_query"]).khronos(Not),
    query!(CL_DEVICE_SEMAPHORE_TYPES_KHR: UINTS => Holds("lists CL_SEMAPHORE_TYPE_BINARY_KHR",
        |a| a.must("list CL_SEMAPHORE_TYPE_BINARY_KHR", a.view::<u32>().values().contains(&CL_SEMAPHORE_TYPE_BINARY_KHR))))
        .needs(SEMAPHORES).khronos_ignores_size(),
    query!(CL_DEVICE_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR: UINTS => Any).of("cl_khr_external_semaphore"),
    query!(CL_DEVICE_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR: UINTS => Any).of("cl_khr_external_semaphore"),
    query!(CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL: ULONG => Any).needs(USM).khronos_ignores_size(),
    query!(CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL: ULONG =>
        Holds("allows access", |a| a.has_bits(named!(CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL))))
        .needs(USM).khronos_ignores_size(),
    query!(CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL: ULONG => Any).needs(USM).khronos_ignores_size(),
    query!(CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL: ULONG => Any).needs(USM).khronos_ignores_size(),
    query!(CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL: ULONG => Any).needs(USM).khronos_ignores_size(),
];
