//! A device reports a feature in several ways, which must agree: by a query, an extension, a
//! feature macro and the formats of images.

use std::panic::Location;

use fixtures::features::*;
use fixtures::query::{IS_LISTED, expect_feature_listed};
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{IMAGE_TYPES, NdRange, named, trace};
use harness::rules::prelude::*;
use harness::{Case, Language, Requirement, Result, Source, Test};

const MACRO: Rule = Rule {
    id: "device.feature_macro",
    text: "A feature's macro is 1, and is in CL_DEVICE_OPENCL_C_FEATURES, exactly when the API \
           reports the feature.",
    section: opencl_c("features"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
};

const CLOCK_MACRO: Rule = Rule {
    id: "device.feature_macro.kernel_clock",
    text: "A clock's macro is 1, and is in CL_DEVICE_OPENCL_C_FEATURES, exactly when \
           CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR has its scope.",
    section: api("CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Not,
};

const FORMATS_AGREE: Rule = Rule {
    id: "device.feature_formats",
    text: "Formats are listed for read-write images and 3D image writes exactly when the device \
           reports the feature, and for depth images whenever it does.",
    section: api("clGetSupportedImageFormats"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const NO_DEPTH_FORMATS: Rule = Rule {
    id: "device.feature_formats.no_depth",
    text: "A device without cl_khr_depth_images lists no format of the order CL_DEPTH.",
    section: api("_depth_images"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

const WRITABLE_DEPTH: Rule = Rule {
    id: "device.feature_formats.writable_depth",
    text: "A device with cl_khr_depth_images lists a format of CL_DEPTH that kernels can write.",
    ..NO_DEPTH_FORMATS
};

const WRITES_3D: Requirement = Requirement::Extension("cl_khr_3d_image_writes");

struct Macro {
    /// Without its `__opencl_c_`.
    name: &'static str,
    rule: Rule,
    /// What the API says of its feature.
    is_reported: fn(&Test<'_>) -> Result<bool>,
    source: &'static Location<'static>,
}

#[track_caller]
const fn feature(name: &'static str, is_reported: fn(&Test<'_>) -> Result<bool>) -> Macro {
    Macro { name, rule: MACRO, is_reported, source: Location::caller() }
}

#[track_caller]
const fn clock_feature(name: &'static str, is_reported: fn(&Test<'_>) -> Result<bool>) -> Macro {
    Macro { rule: CLOCK_MACRO, ..feature(name, is_reported) }
}

const MACROS: &[Macro] = &[
    feature("3d_image_writes", |t| t.has(WRITES_3D)),
    feature("atomic_order_acq_rel", |t| has_atomics(t, CL_DEVICE_ATOMIC_ORDER_ACQ_REL)),
    feature("atomic_order_seq_cst", |t| has_atomics(t, CL_DEVICE_ATOMIC_ORDER_SEQ_CST)),
    feature("atomic_scope_device", |t| has_atomics(t, CL_DEVICE_ATOMIC_SCOPE_DEVICE)),
    feature("atomic_scope_all_devices", |t| has_atomics(t, CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES)),
    feature("device_enqueue", |t| t.has(DEVICE_QUEUES)),
    feature("fp64", |t| t.has(Requirement::Fp64)),
    feature("generic_address_space", |t| t.has(GENERIC_SPACE)),
    feature("images", |t| t.has(Requirement::Images)),
    feature("int64", |t| t.has(Requirement::Int64)),
    feature("integer_dot_product_input_4x8bit", |t| {
        has_dot_product(t, CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT)
    }),
    feature("integer_dot_product_input_4x8bit_packed", |t| {
        has_dot_product(t, CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED)
    }),
    clock_feature("kernel_clock_scope_device", |t| {
        has_kernel_clock(t, CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR)
    }),
    clock_feature("kernel_clock_scope_work_group", |t| {
        has_kernel_clock(t, CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR)
    }),
    clock_feature("kernel_clock_scope_sub_group", |t| {
        has_kernel_clock(t, CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR)
    }),
    feature("pipes", |t| t.has(PIPES)),
    feature("program_scope_global_variables", |t| t.has(GLOBAL_VARIABLES)),
    feature("read_write_images", |t| t.has(READ_WRITE_IMAGES)),
    feature("subgroups", |t| t.has(SUB_GROUPS)),
    feature("work_group_collective_functions", |t| t.has(Requirement::WorkGroupCollectives)),
];

/// All but the last let a kernel write.
const ACCESSES: [Named<cl_mem_flags>; 4] = [
    named!(CL_MEM_KERNEL_READ_AND_WRITE),
    named!(CL_MEM_WRITE_ONLY),
    named!(CL_MEM_READ_WRITE),
    named!(CL_MEM_READ_ONLY),
];

/// A feature that some image format has exactly when the device reports it.
struct Formats {
    name: &'static str,
    feature: Requirement,
    types: &'static [Named<cl_mem_object_type>],
    accesses: &'static [Named<cl_mem_flags>],
    order: Option<cl_channel_order>,
    source: &'static Location<'static>,
}

#[track_caller]
const fn of_any_format(name: &'static str, feature: Requirement) -> Formats {
    let source = Location::caller();
    Formats { name, feature, types: &IMAGE_TYPES, accesses: &ACCESSES, order: None, source }
}

#[rustfmt::skip]
const FORMATS: &[Formats] = &[
    Formats { accesses: &[ACCESSES[0]], ..of_any_format("read_write_images", READ_WRITE_IMAGES) },
    Formats { types: &[named!(CL_MEM_OBJECT_IMAGE3D)], accesses: ACCESSES.split_at(3).0,
              ..of_any_format("3d_image_writes", WRITES_3D) },
    Formats { types: &[named!(CL_MEM_OBJECT_IMAGE2D)], order: Some(CL_DEPTH),
              ..of_any_format("depth_images", Requirement::Extension("cl_khr_depth_images")) },
];

pub fn cases() -> Vec<Case> {
    let probe = Source::new(include_str!("macro.cl")).language(Language::C20);
    let macro_case = |row: &'static Macro| {
        let name = format!("__opencl_c_{}", row.name);
        Case::new(format!("device.feature_macro.{}", row.name), row.rule, |t| feature_macro(t, row))
            .about(format!("Compares {name}, in a kernel and in the list, with the API's answer."))
            .declared_at(row.source)
            .family("device.feature_macro")
            .requires([V3_0])
            .program(probe.clone().define("FEATURE", name))
    };
    let formats_case = |row: &'static Formats| {
        let name = format!("device.feature_formats.{}", row.name);
        Case::new(name, FORMATS_AGREE, |t| formats(t, row))
            .about(format!(
                "Compares the image formats with the device's support of {}.",
                row.feature
            ))
            .declared_at(row.source)
            .also(row.order.iter().flat_map(|_| [NO_DEPTH_FORMATS, WRITABLE_DEPTH]))
            .call("clGetSupportedImageFormats")
            .family("device.feature_formats")
            .requires([V3_0])
            .khronos(format!("test_api:consistency_{}", row.name))
    };
    MACROS.iter().map(macro_case).chain(FORMATS.iter().map(formats_case)).collect()
}

fn feature_macro(t: &Test<'_>, row: &Macro) -> Result {
    let name = &format!("__opencl_c_{}", row.name);
    let is_there = trace::resting_on(|| (row.is_reported)(t))?;
    t.variant("list", || expect_feature_listed(t, name, is_there))?;
    t.variant("macro", || {
        let output = t.output::<i32>(1)?;
        t.launch(&t.kernel("probe")?, &NdRange::of(&[1]), &[&output])?;
        let state = if is_there { "has" } else { "lacks" };
        let what =
            format!("the macro {name} (0 if undefined), on a device that {state} its feature");
        t.expect_equal(what, &t.read(&output)?, &[is_there.into()])
    })
}

fn formats(t: &Test<'_>, row: &Formats) -> Result {
    let is_reported = t.rests_on(row.feature)?;
    let mut counts: Vec<String> = Vec::new();
    let (mut is_found, mut is_writable) = (false, false);
    for (kind, access) in
        row.types.iter().flat_map(|kind| row.accesses.iter().map(move |a| (kind, a)))
    {
        let listed = t.context.image_formats(*access, *kind)?;
        let has = listed.iter().any(|[order, _]| row.order.is_none_or(|wanted| wanted == *order));
        is_found |= has;
        is_writable |= has && access.value != CL_MEM_READ_ONLY;
        let (context, order) = (t.context.as_ref().variable, row.order.unwrap_or(0));
        counts.push(format!("has_format({context}, {}, {}, {order:#x})", access.name, kind.name));
    }
    let (state, found) = if is_reported { ("has", "no") } else { ("lacks", "a") };
    let complaint = format!(
        "the device {state} {}, but clGetSupportedImageFormats lists {found} format for it",
        row.feature
    );
    if is_found && !is_reported && row.order == Some(CL_DEPTH) {
        t.checked(1);
        t.broke(&NO_DEPTH_FORMATS, complaint);
        return Ok(());
    }
    if is_found && !is_writable && row.order == Some(CL_DEPTH) {
        t.broke(&WRITABLE_DEPTH, "formats of CL_DEPTH are listed only for CL_MEM_READ_ONLY");
    }
    t.expect_that(complaint, is_found == is_reported, || {
        trace::declaration(IS_LISTED);
        format!("({}) == {}", counts.join(" || "), u8::from(is_reported))
    })
}
