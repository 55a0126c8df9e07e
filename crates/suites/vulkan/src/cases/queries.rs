//! The lists of handle types that the device and the platform give. These cases need no Vulkan.

use fixtures::Site;
use fixtures::arguments::declared;
use fixtures::exchange::{Exchange, Layout, READ_WRITE};
use fixtures::external_semaphore::{self, EXPORTED, IMPORTED};
use fixtures::features::OUT_OF_ORDER;
use fixtures::query::Answer;
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{Info, Platform, named, trace};
use harness::rules::prelude::*;
use harness::{Case, Result, Stop, Test};

use super::{
    BUFFER_TESTS, EXTENSION, IMAGE_TESTS, IMAGE2D, SEMAPHORES, claims, claims_of_semaphores,
    fence_twins,
};
use crate::formats;
use crate::handles::{
    IMPORTED_MEMORY, LINEAR_IMAGES, MEMORY_HANDLES, SEMAPHORE_HANDLES, is_listed,
};

const DEVICE: Rule = Rule {
    id: "vulkan.query.device_types",
    text: "A device lists the types of memory handle that it imports, and some device of the platform has one.",
    section: api("CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const LINEAR: Rule = Rule {
    id: "vulkan.query.linear_types",
    text: "The types of handle whose images are taken to be linear are among those that the device imports.",
    section: api("CL_DEVICE_EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES_KHR"),
    khronos: Khronos::Not,
    ..DEVICE
};

const PLATFORM: Rule = Rule {
    id: "vulkan.query.platform_types",
    text: "A platform lists the types of memory handle that all of its devices import.",
    section: api("CL_PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR"),
    ..DEVICE
};

const SEMAPHORE_LISTS: Rule = Rule {
    id: "vulkan.query.semaphore_types",
    text: "A device or a platform gives the lists of semaphore handles that it imports and exports, even if empty.",
    section: api("CL_DEVICE_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR"),
    ..DEVICE
};

const LISTED: Rule = Rule {
    id: "vulkan.query.khronos_types",
    text: "What lists an extension for a type of handle lists that type too, and a semaphore handle \
           for both import and export.",
    section: api("cl_khr_external_memory"),
    binds: Binds::Never,
    khronos: Khronos::Only,
    ..DEVICE
};

const LINEAR_QUERY: Rule = Rule {
    id: "vulkan.query.linear_query",
    text: "A device answers the query for the types of handle whose images are taken to be linear.",
    binds: Binds::SinceRevision(EXTENSION, [0, 9, 3]),
    khronos: Khronos::Only,
    ..LINEAR
};

const FORMATS: Rule = Rule {
    id: "vulkan.query.khronos_formats",
    text: "A device that imports linear images has every format of one, two and four channels of \
           integers or floats, which the Khronos suite uses unasked.",
    ..LISTED
};

const QUEUES: Rule = Rule {
    id: "vulkan.query.khronos_queues",
    text: "A device with external semaphores has out-of-order queues, which the Khronos suite uses \
           unasked.",
    section: api("cl_khr_external_semaphore"),
    ..LISTED
};

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let of_images = "consistency_external_image consistency_external_for_1dimage consistency_external_for_3dimage";
    let with_semaphores = format!("{BUFFER_TESTS} {IMAGE_TESTS}");
    let cases = [
        claims(Case::new("vulkan.query.device", DEVICE, device)
            .about("Asks the device for the types of memory handle that it imports."),
            &format!("device_info consistency_external_buffer {of_images} {with_semaphores} {}", fence_twins(BUFFER_TESTS))),
        claims(Case::new("vulkan.query.linear_images", LINEAR, linear)
            .about("Asks the device for the types of handle whose images it takes to be linear.")
            .also([LINEAR_QUERY]), &format!("{of_images} {IMAGE_TESTS}")),
        claims(Case::new("vulkan.query.formats", FORMATS, formats)
            .about("Looks for the formats of the Khronos suite's images among those of the device."), IMAGE_TESTS),
        claims_of_semaphores(Case::new("vulkan.query.queues", QUEUES, queues)
            .about("Asks whether the device has out-of-order queues.").requires(SEMAPHORES),
            "simple_1 reuse multi_signal multi_wait cross_queues_ooo"),
        claims(Case::new("vulkan.query.platform", PLATFORM, platform)
            .about("Compares the platform's types of memory handle with the device's."), "platform_info"),
        claims_of_semaphores(claims(Case::new("vulkan.query.device_semaphores", SEMAPHORE_LISTS, |t| semaphores(t, t.device, [IMPORTED, EXPORTED]))
            .about("Asks the device for the types of semaphore handle that it imports and exports.")
            .requires(SEMAPHORES), "device_info"), "import_export cross_context"),
        claims(Case::new("vulkan.query.platform_semaphores", SEMAPHORE_LISTS, platform_semaphores)
            .about("Asks the platform for the types of semaphore handle that it imports and exports.")
            .requires(SEMAPHORES), "platform_info"),
        claims_of_semaphores(claims(Case::new("vulkan.query.semaphore_import", LISTED, |t| has_semaphore_types(t, IMPORTED))
            .about("Looks for each semaphore extension's type among those that the device imports.")
            .requires(SEMAPHORES), &format!("consistency_external_semaphore {with_semaphores}")),
            "queries simple_1 reuse multi_signal multi_wait cross_queues_io cross_queues_io2 cross_queues_ooo"),
        claims(Case::new("vulkan.query.semaphore_export", LISTED, |t| has_semaphore_types(t, EXPORTED))
            .about("Looks for each semaphore extension's type among those that the device exports.")
            .requires(SEMAPHORES), &with_semaphores),
    ];
    cases.map(|case| case.also([LISTED]).family("vulkan.query")).into()
}

/// The answer must be a list of handle types.
fn list<'a>(
    t: &'a Test<'a>,
    rule: &Rule,
    object: &impl Info,
    query: Named<cl_uint>,
) -> Result<Answer<'a>> {
    let answer = t.must_accept(rule, || Answer::ask(t, object, declared(query)))?;
    let bytes = answer.size.values()[0];
    let words = format!("be a whole number of handle types, but has {bytes} bytes");
    answer.must(words, bytes.is_multiple_of(size_of::<cl_uint>())).map(|()| answer)
}

fn types(answer: &Answer<'_>) -> Vec<cl_uint> {
    answer.view::<cl_uint>().values().to_vec()
}

fn expect_within(part: &Answer<'_>, whole: &Answer<'_>) -> Result {
    let (own, all) = (types(part), types(whole));
    let words = format!("list only what {} does, {all:#x?}, but lists {own:#x?}", whole.name);
    let words = Vec::from_iter(words.split_whitespace()).join(" ");
    part.must_beside(words, own.iter().all(|it| all.contains(it)), &[whole.view()])
}

fn is_only_device(t: &Test<'_>) -> Result<bool> {
    Ok(trace::paused(|| t.device.platform()?.devices(CL_DEVICE_TYPE_ALL))?.len() == 1)
}

/// A query of the platform belongs to its own list of extensions.
fn platform_with(t: &Test<'_>, extension: &str) -> Result<Platform> {
    let platform = t.device.platform()?;
    let listed = trace::unless_at_fault(|| platform.text(named!(CL_PLATFORM_EXTENSIONS)))?;
    match listed.split_whitespace().any(|name| name == extension) {
        true => Ok(platform),
        false => Err(Stop::Skip(format!("the platform lacks {extension}"))),
    }
}

fn device(t: &Test<'_>) -> Result {
    let answer = list(t, &DEVICE, t.device, IMPORTED_MEMORY)?;
    let rule = if is_only_device(t)? { &DEVICE } else { &LISTED };
    t.under(rule, || answer.must("list some type", !types(&answer).is_empty()))?;
    for by in MEMORY_HANDLES {
        if trace::unless_at_fault(|| t.device.has_extension(by.opencl_extension))? {
            let words =
                format!("list {}, since the device has {}", by.opencl.name, by.opencl_extension);
            t.go_on(
                t.under(&LISTED, || answer.must(words, types(&answer).contains(&by.opencl.value))),
            )?;
        }
    }
    Ok(())
}

fn linear(t: &Test<'_>) -> Result {
    expect_within(
        &list(t, &LINEAR_QUERY, t.device, LINEAR_IMAGES)?,
        &list(t, &LINEAR, t.device, IMPORTED_MEMORY)?,
    )
}

fn formats(t: &Test<'_>) -> Result {
    if !MEMORY_HANDLES.iter().any(|by| is_listed(t, LINEAR_IMAGES, by.opencl)) {
        return Err(Stop::Skip("the device lacks imports of linear images".into()));
    }
    let (exchange, mut missing) = (Exchange::new(t, Site::of(t)?), Vec::new());
    for format in formats::FORMATS.iter().filter(|it| it.is_in_khronos()) {
        let layout = Layout::image(IMAGE2D.constant, format.opencl, IMAGE2D.size);
        missing.extend((!exchange.supports(layout, READ_WRITE)?).then_some(format.vulkan.name));
    }
    let complaint = format!("the device lacks 2D images of {}", missing.join(", "));
    t.expect_that(complaint, missing.is_empty(), || "0".into())
}

fn queues(t: &Test<'_>) -> Result {
    t.expect_that("the device lacks out-of-order queues", t.has(OUT_OF_ORDER)?, || "0".into())
}

fn platform(t: &Test<'_>) -> Result {
    let query = named!(CL_PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR);
    let of_all = list(t, &PLATFORM, &platform_with(t, EXTENSION)?, query)?;
    let own = list(t, &PLATFORM, t.device, IMPORTED_MEMORY)?;
    expect_within(&of_all, &own)?;
    if is_only_device(t)? {
        expect_within(&own, &of_all)?;
    }
    t.under(&LISTED, || of_all.must("list some type", !types(&of_all).is_empty()))
}

fn semaphores(t: &Test<'_>, object: &impl Info, [import, export]: [Named<cl_uint>; 2]) -> Result {
    let (imported, exported) =
        (list(t, &SEMAPHORE_LISTS, object, import)?, list(t, &SEMAPHORE_LISTS, object, export)?);
    let has_any = !types(&imported).is_empty() || !types(&exported).is_empty();
    let words = format!("list some type if {} lists none", export.name);
    t.under(&LISTED, || imported.must_beside(words, has_any, &[exported.size.view().cast()]))
}

fn platform_semaphores(t: &Test<'_>) -> Result {
    let queries = [
        named!(CL_PLATFORM_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR),
        named!(CL_PLATFORM_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR),
    ];
    semaphores(t, &platform_with(t, external_semaphore::EXTENSION)?, queries)
}

fn has_semaphore_types(t: &Test<'_>, query: Named<cl_uint>) -> Result {
    let mut has_any = false;
    for by in SEMAPHORE_HANDLES.map(|it| it.opencl) {
        let extension = format!("cl_khr_external_semaphore_{}", by.name.trim_end_matches("_kmt"));
        if t.device.has_extension(&extension)? {
            has_any = true;
            let complaint = format!(
                "the device has {extension}, but {} lacks {}",
                query.name, by.constant.name
            );
            t.go_on(t.expect_that(complaint, is_listed(t, query, by.constant), || "0".into()))?;
        }
    }
    t.expect_that("the device has no extension for a type of semaphore handle", has_any, || {
        "0".into()
    })
}
