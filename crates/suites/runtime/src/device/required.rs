//! What a device owes because of its version or its own answers.

use fixtures::query::expect_of_answers;
use harness::cl::sys::*;
use harness::cl::{Host, Info, NdRange, Version, named, text_of, trace};
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Source, Test};

const PROMOTED: Rule = Rule {
    id: "device.required_extensions",
    text: "CL_DEVICE_EXTENSIONS holds the extensions that the device's version requires.",
    section: api("required-opencl-extensions"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

/// The texts of 1.2 and 3.0 require these names, and those of 2.0 and 2.2 do not.
const ATOMICS_IN_2: Rule = Rule {
    id: "device.required_extensions.atomics_in_2",
    text: "An OpenCL 2.x device lists the four extensions for 32-bit atomics too.",
    section: api("required-opencl-extensions"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

const IMAGES_IN_2: Rule = Rule {
    id: "device.required_extensions.images_in_2",
    text: "An OpenCL 2.x device lists three extensions for images, even if it is embedded or has \
        no images.",
    ..ATOMICS_IN_2
};

const INT64_WITH_FP64: Rule = Rule {
    id: "device.required_extensions.int64",
    text: "An embedded device with double precision lists cles_khr_int64.",
    section: api("opencl-embedded-profile"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const DIMENSIONS: Rule = Rule {
    id: "device.most_dimensions",
    text: "A kernel runs over as many dimensions as CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS says.",
    section: api("CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const ATOMICS: &str = "global_int32_base_atomics global_int32_extended_atomics \
    local_int32_base_atomics local_int32_extended_atomics";
const IMAGES_OF_2: &str = "3d_image_writes depth_images image2d_from_buffer";
const SINCE_3_1: &str = "device_uuid extended_bit_ops integer_dot_product spirv_queries \
    subgroup_extended_types subgroup_rotate subgroup_shuffle subgroup_shuffle_relative \
    suggested_local_work_size";

pub fn cases() -> Vec<Case> {
    let count = Source::new("kernel void OWN(count)(global uint *out) { *out = get_work_dim(); }");
    vec![
        Case::new("device.required_extensions", PROMOTED, required_extensions)
            .about("Looks for each extension that the device's version requires.")
            .also([ATOMICS_IN_2, IMAGES_IN_2, INT64_WITH_FP64])
            .khronos("test_api:min_max_device_version")
            .khronos("test_api:get_device_info_31"),
        Case::new("device.most_dimensions", DIMENSIONS, most_dimensions)
            .about("Launches one work-item in the most dimensions, and reads get_work_dim.")
            .program(count)
            .khronos("test_api:min_max_thread_dimensions"),
    ]
}

fn required_extensions(t: &Test<'_>) -> Result {
    let listed: Host<u8> = t.device.info_list(named!(CL_DEVICE_EXTENSIONS))?;
    let expect = |rule: &Rule, names: &str| {
        names.split(' ').map(|name| format!("cl_khr_{name}")).try_for_each(|name| {
            let check = || t.expect_word("CL_DEVICE_EXTENSIONS", listed.view(), &name);
            t.variant(&name, || t.under(rule, check))
        })
    };
    expect(&PROMOTED, "byte_addressable_store")?;
    if t.version.0 == 2 {
        let is_bound = t.has(Requirement::Images)? && !t.is_embedded()?;
        expect(if is_bound { &PROMOTED } else { &IMAGES_IN_2 }, IMAGES_OF_2)?;
    }
    if t.version >= Version(3, 1) {
        expect(&PROMOTED, SINCE_3_1)?;
    }
    t.variant("cles_khr_int64", || {
        let complaint = format!("doubles need 64-bit integers: {}", text_of(listed.values()));
        let holds = !t.has(Requirement::Fp64)? || t.has(Requirement::Int64)?;
        t.under(&INT64_WITH_FP64, || expect_of_answers(t, complaint, holds, &[listed.view()]))
    })?;
    expect(if t.version.0 == 2 { &ATOMICS_IN_2 } else { &PROMOTED }, ATOMICS)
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
