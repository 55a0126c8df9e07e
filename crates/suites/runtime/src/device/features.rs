//! Optional features, and their absence, as the API's queries tell them.

use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{self, Device, Info, Version, named};
use harness::{Feature, Requirement};

pub const V2_0: Requirement = Requirement::Version(Version(2, 0));
pub const V2_1: Requirement = Requirement::Version(Version(2, 1));
pub const V2_2: Requirement = Requirement::Version(Version(2, 2));
pub const V3_0: Requirement = Requirement::Version(Version(3, 0));

/// A feature that OpenCL 2.x demands, and that has a query from 3.0 on.
fn once_demanded(device: &Device, version: Version, query: Named<cl_uint>) -> cl::Result<bool> {
    Ok(version >= Version(2, 0) && (version < Version(3, 0) || device.is_set(query)?))
}

fn left_out(device: &Device, version: Version, query: Named<cl_uint>) -> cl::Result<bool> {
    Ok(version >= Version(3, 0) && !device.is_set(query)?)
}

fn lacks_timers(device: &Device, version: Version) -> cl::Result<bool> {
    let query = named!(CL_PLATFORM_HOST_TIMER_RESOLUTION);
    Ok(version >= Version(3, 0)
        && device.platform()?.info_list::<u8>(query)?.values().iter().all(|byte| *byte == 0))
}

pub fn has_scheme(device: &Device, scheme: cl_device_partition_property) -> cl::Result<bool> {
    Ok(device.info_list(named!(CL_DEVICE_PARTITION_PROPERTIES))?.values().contains(&scheme))
}

pub fn has_domain(device: &Device, domain: cl_device_affinity_domain) -> cl::Result<bool> {
    Ok(has_scheme(device, CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN)?
        && device.get::<cl_bitfield>(named!(CL_DEVICE_PARTITION_AFFINITY_DOMAIN))? & domain != 0)
}

pub fn can_split(device: &Device, scheme: cl_device_partition_property) -> cl::Result<bool> {
    Ok(has_scheme(device, scheme)?
        && device.get::<cl_uint>(named!(CL_DEVICE_PARTITION_MAX_SUB_DEVICES))? >= 2)
}

pub const SCHEMES: [cl_device_partition_property; 3] = [
    CL_DEVICE_PARTITION_EQUALLY,
    CL_DEVICE_PARTITION_BY_COUNTS,
    CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
];

pub fn missing_scheme(device: &Device) -> cl::Result<Option<cl_device_partition_property>> {
    let listed = device.info_list(named!(CL_DEVICE_PARTITION_PROPERTIES))?;
    Ok(SCHEMES.into_iter().find(|scheme| !listed.values().contains(scheme)))
}

pub const DEVICE_TYPES: [Named<cl_device_type>; 4] = [
    named!(CL_DEVICE_TYPE_CPU),
    named!(CL_DEVICE_TYPE_GPU),
    named!(CL_DEVICE_TYPE_ACCELERATOR),
    named!(CL_DEVICE_TYPE_CUSTOM),
];

/// A type that no device of the platform says it has. Custom devices are left aside, since older
/// versions keep them out of the list of all.
pub fn missing_type(device: &Device) -> cl::Result<Option<Named<cl_device_type>>> {
    let mut present: cl_device_type = CL_DEVICE_TYPE_CUSTOM;
    for other in device.platform()?.devices(CL_DEVICE_TYPE_ALL)? {
        present |= other.get::<cl_device_type>(named!(CL_DEVICE_TYPE))?;
    }
    Ok(DEVICE_TYPES.into_iter().find(|kind| kind.value & present == 0))
}

/// Whether a case can build for this device and run on it.
pub fn is_usable(device: &Device) -> cl::Result<bool> {
    Ok(device.is_set(named!(CL_DEVICE_AVAILABLE))?
        && device.is_set(named!(CL_DEVICE_COMPILER_AVAILABLE))?)
}

fn has_usable_sibling(device: &Device) -> cl::Result<bool> {
    let all = device.platform()?.devices(CL_DEVICE_TYPE_ALL)?;
    let mut others = all.iter().filter(|other| *other != device);
    others.try_fold(false, |found, other| Ok(found || is_usable(other)?))
}

macro_rules! features {
    ($($constant:ident $name:literal $is_there:expr;)*) => {$(
        pub const $constant: Requirement =
            Requirement::Feature(&Feature { name: $name, is_there: $is_there });
    )*};
}

features! {
    PIPES "pipes" |d, v| once_demanded(d, v, named!(CL_DEVICE_PIPE_SUPPORT));
    DEVICE_QUEUES "device queues"
        |d, v| once_demanded(d, v, named!(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES));
    GENERIC_SPACE "the generic address space"
        |d, v| once_demanded(d, v, named!(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT));
    GLOBAL_VARIABLES "program scope global variables"
        |d, v| once_demanded(d, v, named!(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE));
    READ_WRITE_IMAGES "read-write images" |d, v| Ok(d.is_set(named!(CL_DEVICE_IMAGE_SUPPORT))?
        && once_demanded(d, v, named!(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS))?);
    SUB_GROUPS "sub-groups" |d, v| Ok(d.has_extension("cl_khr_subgroups")?
        || (v >= Version(2, 1) && d.is_set(named!(CL_DEVICE_MAX_NUM_SUB_GROUPS))?));
    TIMERS "device and host timers" |d, v| Ok(v >= Version(2, 1) && !lacks_timers(d, v)?);

    VERSIONED "OpenCL 3.0 or cl_khr_extended_versioning"
        |d, v| Ok(v >= Version(3, 0) || d.has_extension("cl_khr_extended_versioning")?);
    IL_QUERIES "OpenCL 2.1 or cl_khr_il_program"
        |d, v| Ok(v >= Version(2, 1) || d.has_extension("cl_khr_il_program")?);
    PITCH_QUERIES "OpenCL 2.0 or cl_khr_image2d_from_buffer"
        |d, v| Ok(v >= Version(2, 0) || d.has_extension("cl_khr_image2d_from_buffer")?);
    DOT_PRODUCT_2 "version 2 of cl_khr_integer_dot_product" |d, v| Ok(v >= Version(3, 0)
        && super::check::versioned_names(
            d.info_list(named!(CL_DEVICE_EXTENSIONS_WITH_VERSION))?.values()
        ).iter().any(|(name, version)| {
            name == "cl_khr_integer_dot_product" && version_major(*version) >= 2
        }));
    ICD "a platform with cl_khr_icd" |d, _| Ok(d.platform()?
        .text(named!(CL_PLATFORM_EXTENSIONS))?.split(' ').any(|name| name == "cl_khr_icd"));

    EQUAL_PARTS "partition into equal parts" |d, _| can_split(d, CL_DEVICE_PARTITION_EQUALLY);
    COUNTED_PARTS "partition by counts" |d, _| can_split(d, CL_DEVICE_PARTITION_BY_COUNTS);
    NUMA_PARTS "partition by NUMA node" |d, _| has_domain(d, CL_DEVICE_AFFINITY_DOMAIN_NUMA);
    L4_PARTS "partition by level 4 cache" |d, _| has_domain(d, CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE);
    L3_PARTS "partition by level 3 cache" |d, _| has_domain(d, CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE);
    L2_PARTS "partition by level 2 cache" |d, _| has_domain(d, CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE);
    L1_PARTS "partition by level 1 cache" |d, _| has_domain(d, CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE);
    NEXT_PARTS "partition by the next domain"
        |d, _| has_domain(d, CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE);
    SUB_DEVICES "sub-devices" |d, _| Ok(can_split(d, CL_DEVICE_PARTITION_EQUALLY)?
        || can_split(d, CL_DEVICE_PARTITION_BY_COUNTS)?
        || has_domain(d, CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE)?);
    SIBLING "a second device in its platform" |d, _| has_usable_sibling(d);

    A_SCHEME_MISSING "an unsupported partition scheme" |d, _| Ok(missing_scheme(d)?.is_some());
    A_TYPE_MISSING "a platform without some type of device" |d, _| Ok(missing_type(d)?.is_some());
    NO_COMPILER "a profile without a compiler"
        |d, _| Ok(!d.is_set(named!(CL_DEVICE_COMPILER_AVAILABLE))?);
    NO_LINKER "a profile without a linker"
        |d, _| Ok(!d.is_set(named!(CL_DEVICE_LINKER_AVAILABLE))?);
    NO_SVM "OpenCL 3 without SVM" |d, v| left_out(d, v, named!(CL_DEVICE_SVM_CAPABILITIES));
    NO_PIPES "OpenCL 3 without pipes" |d, v| left_out(d, v, named!(CL_DEVICE_PIPE_SUPPORT));
    NO_IL "OpenCL 3 without IL programs" |d, v| left_out(d, v, named!(CL_DEVICE_IL_VERSION));
    NO_SUB_GROUPS "OpenCL 3 without sub-groups"
        |d, v| left_out(d, v, named!(CL_DEVICE_MAX_NUM_SUB_GROUPS));
    NO_UNEVEN_GROUPS "OpenCL 3 without non-uniform work-groups"
        |d, v| left_out(d, v, named!(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT));
    NO_BUFFER_IMAGES "OpenCL 3 without 2D images from buffers"
        |d, v| left_out(d, v, named!(CL_DEVICE_IMAGE_PITCH_ALIGNMENT));
    NO_TIMERS "OpenCL 3 without device and host timers" lacks_timers;
    NO_NEW_DEFAULT_QUEUE "OpenCL 3 without a replaceable default device queue"
        |d, v| Ok(v >= Version(3, 0) && !d.has_bits(
            named!(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES), CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT
        )?);
}
