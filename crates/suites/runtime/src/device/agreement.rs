//! A feature is told in several ways, which must agree: by a query, an extension, a feature macro
//! and the formats of images.

use fixtures::query::expect_feature_listed;
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{Host, Info, NdRange, Version, named, trace};
use harness::{Case, Language, Requirement, Result, Source, Test};

use super::check::{declared, judge, text_of};
use super::features::*;

const SPEC: &str = "API appendix H";

type Told = fn(&Test<'_>) -> Result<bool>;

fn has_bit(t: &Test<'_>, query: Named<cl_device_info>, bit: cl_bitfield) -> Result<bool> {
    Ok(t.device.has_bits(declared(query), bit)?)
}

fn atomics(t: &Test<'_>, bit: cl_bitfield) -> Result<bool> {
    has_bit(t, named!(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES), bit)
}

fn dot_product(t: &Test<'_>, bit: cl_bitfield) -> Result<bool> {
    Ok(t.device.has_extension("cl_khr_integer_dot_product")?
        && has_bit(t, named!(CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR), bit)?)
}

fn clock(t: &Test<'_>, bit: cl_bitfield) -> Result<bool> {
    Ok(t.device.has_extension("cl_khr_kernel_clock")?
        && has_bit(t, named!(CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR), bit)?)
}

/// Each macro without its `__opencl_c_`, and what the API says of its feature.
const MACROS: &[(&str, Told)] = &[
    ("3d_image_writes", |t| t.has(Requirement::Extension("cl_khr_3d_image_writes"))),
    ("atomic_order_acq_rel", |t| atomics(t, CL_DEVICE_ATOMIC_ORDER_ACQ_REL)),
    ("atomic_order_seq_cst", |t| atomics(t, CL_DEVICE_ATOMIC_ORDER_SEQ_CST)),
    ("atomic_scope_device", |t| atomics(t, CL_DEVICE_ATOMIC_SCOPE_DEVICE)),
    ("atomic_scope_all_devices", |t| atomics(t, CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES)),
    ("device_enqueue", |t| t.has(DEVICE_QUEUES)),
    ("fp64", |t| t.has(Requirement::Fp64)),
    ("generic_address_space", |t| t.has(GENERIC_SPACE)),
    ("images", |t| t.has(Requirement::Images)),
    ("int64", |t| t.has(Requirement::Int64)),
    ("integer_dot_product_input_4x8bit", |t| {
        dot_product(t, CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT)
    }),
    ("integer_dot_product_input_4x8bit_packed", |t| {
        dot_product(t, CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED)
    }),
    ("kernel_clock_scope_device", |t| clock(t, CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR)),
    ("kernel_clock_scope_work_group", |t| clock(t, CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR)),
    ("kernel_clock_scope_sub_group", |t| clock(t, CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR)),
    ("pipes", |t| t.has(PIPES)),
    ("program_scope_global_variables", |t| t.has(GLOBAL_VARIABLES)),
    ("read_write_images", |t| t.has(READ_WRITE_IMAGES)),
    ("subgroups", |t| t.has(SUB_GROUPS)),
    ("work_group_collective_functions", |t| t.has(Requirement::WorkGroupCollectives)),
];

const IMAGE_TYPES: [Named<cl_mem_object_type>; 6] = [
    named!(CL_MEM_OBJECT_IMAGE2D),
    named!(CL_MEM_OBJECT_IMAGE3D),
    named!(CL_MEM_OBJECT_IMAGE1D),
    named!(CL_MEM_OBJECT_IMAGE1D_BUFFER),
    named!(CL_MEM_OBJECT_IMAGE1D_ARRAY),
    named!(CL_MEM_OBJECT_IMAGE2D_ARRAY),
];

const ACCESSES: [Named<cl_mem_flags>; 4] = [
    named!(CL_MEM_KERNEL_READ_AND_WRITE),
    named!(CL_MEM_WRITE_ONLY),
    named!(CL_MEM_READ_WRITE),
    named!(CL_MEM_READ_ONLY),
];

/// A feature that some image format has exactly when the device says so.
struct Formats {
    name: &'static str,
    told: Requirement,
    types: &'static [Named<cl_mem_object_type>],
    accesses: &'static [Named<cl_mem_flags>],
    order: Option<cl_channel_order>,
}

const FORMATS: [Formats; 3] = [
    Formats {
        name: "read_write_images",
        told: READ_WRITE_IMAGES,
        types: &IMAGE_TYPES,
        accesses: &[ACCESSES[0]],
        order: None,
    },
    Formats {
        name: "3d_image_writes",
        told: Requirement::Extension("cl_khr_3d_image_writes"),
        types: &[IMAGE_TYPES[1]],
        accesses: &[ACCESSES[0], ACCESSES[1], ACCESSES[2]],
        order: None,
    },
    Formats {
        name: "depth_images",
        told: Requirement::Extension("cl_khr_depth_images"),
        types: &[IMAGE_TYPES[0]],
        accesses: &ACCESSES,
        order: Some(CL_DEPTH),
    },
];

const EVERY_DEVICE: &str = "byte_addressable_store global_int32_base_atomics \
    global_int32_extended_atomics local_int32_base_atomics local_int32_extended_atomics";
const IMAGES_OF_2: &str = "3d_image_writes depth_images image2d_from_buffer";
const SINCE_3_1: &str = "device_uuid extended_bit_ops integer_dot_product spirv_queries \
    subgroup_extended_types subgroup_rotate subgroup_shuffle subgroup_shuffle_relative \
    suggested_local_work_size";

pub fn cases() -> Vec<Case> {
    let probe = Source::new(include_str!("macro.cl")).language(Language::C20);
    let macro_case = |&(name, told): &(&'static str, Told)| {
        let body = move |t: &Test<'_>| {
            feature_macro(t, &format!("__opencl_c_{name}"), trace::resting_on(|| told(t))?)
        };
        Case::new(format!("device.feature_macro.{name}"), SPEC, body)
            .family("device.feature_macro")
            .requires([V3_0])
            .program(probe.clone().define("FEATURE", format!("__opencl_c_{name}")))
    };
    let formats_case = |row: &'static Formats| {
        Case::new(format!("device.feature_formats.{}", row.name), SPEC, |t| formats(t, row))
            .family("device.feature_formats")
            .requires([V3_0])
            .khronos(format!("test_api:consistency_{}", row.name))
    };
    let extensions = Case::new("device.required_extensions", "API 4.2.1", required_extensions)
        .khronos("test_api:min_max_device_version")
        .khronos("test_api:get_device_info_31");
    let dimensions = Case::new("device.most_dimensions", "API 4.2", most_dimensions)
        .program(Source::new("kernel void OWN(count)(global uint *out) { *out = get_work_dim(); }"))
        .khronos("test_api:min_max_thread_dimensions");
    let tables = MACROS.iter().map(macro_case).chain(FORMATS.iter().map(formats_case));
    tables.chain([extensions, dimensions]).collect()
}

fn state(is_there: bool) -> &'static str {
    if is_there { "has" } else { "lacks" }
}

fn feature_macro(t: &Test<'_>, name: &str, is_there: bool) -> Result {
    t.variant("list", || expect_feature_listed(t, name, is_there))?;
    t.variant("macro", || {
        let output = t.output::<i32>(1)?;
        t.launch(&t.kernel("probe")?, &NdRange::of(&[1]), &[&output])?;
        let what = format!("{name}, on a device that {} its feature", state(is_there));
        t.expect_equal(what, &t.read(&output)?, &[is_there.into()])
    })
}

fn formats(t: &Test<'_>, row: &Formats) -> Result {
    let is_told = t.rests_on(row.told)?;
    let mut counts: Vec<String> = Vec::new();
    let mut is_found = false;
    for (kind, access) in
        row.types.iter().flat_map(|kind| row.accesses.iter().map(move |a| (kind, a)))
    {
        let listed = t.context.image_formats(*access, *kind)?;
        is_found |= listed.iter().any(|[order, _]| row.order.is_none_or(|wanted| wanted == *order));
        let (context, order) = (t.context.as_ref().variable, row.order.unwrap_or(0));
        counts.push(format!("has_format({context}, {}, {}, {order:#x})", access.name, kind.name));
    }
    let (state, found) = if is_told { ("has", "no") } else { ("lacks", "some") };
    let rule = format!("the device {state} {}, but {found} image format is listed so", row.told);
    if is_found && !is_told && row.order == Some(CL_DEPTH) {
        t.checked(1);
        t.warn(format!("{rule}; Khronos's tests forbid that, and the specification does not"));
        return Ok(());
    }
    t.expect_that(rule, is_found == is_told, || {
        trace::declaration(fixtures::query::IS_LISTED);
        format!("({}) == {}", counts.join(" || "), u8::from(is_told))
    })
}

fn required_extensions(t: &Test<'_>) -> Result {
    let demands = [
        (EVERY_DEVICE, true),
        (IMAGES_OF_2, t.version.0 == 2 && t.has(Requirement::Images)? && !t.is_embedded()?),
        (SINCE_3_1, t.version >= Version(3, 1)),
    ];
    let names =
        demands.iter().filter(|(_, applies)| *applies).flat_map(|(names, _)| names.split(' '));
    for name in names.map(|name| format!("cl_khr_{name}")) {
        t.variant(&name, || {
            let listed: Host<u8> = t.device.info_list(named!(CL_DEVICE_EXTENSIONS))?;
            t.expect_word("CL_DEVICE_EXTENSIONS", listed.view(), &name)
        })?;
    }
    t.variant("cles_khr_int64", || {
        let listed: Host<u8> = t.device.info_list(named!(CL_DEVICE_EXTENSIONS))?;
        let rule = format!("doubles need 64-bit integers: {}", text_of(listed.values()));
        judge(t, rule, !t.has(Requirement::Fp64)? || t.has(Requirement::Int64)?, &[listed.view()])
    })
}

fn most_dimensions(t: &Test<'_>) -> Result {
    let query = named!(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS);
    let said: Host<cl_uint> = t.device.info(query)?;
    let most = said.values()[0];
    trace::premise(query.name, || format!("*(cl_uint *)({}) >= {most}", said.view().place()));
    let (ones, output) = (vec![1; most as usize], t.output::<u32>(1)?);
    let range = NdRange { global: ones.clone(), local: ones, offset: Vec::new() };
    t.launch(&t.kernel("count")?, &range, &[&output])?;
    t.expect_equal("get_work_dim with the most dimensions", &t.read(&output)?, &[most])
}
