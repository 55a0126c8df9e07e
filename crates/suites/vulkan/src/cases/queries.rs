//! The lists of handle types that the device and the platform give. These cases need no Vulkan.

use fixtures::arguments::declared;
use fixtures::external_semaphore::{self, EXPORTED, IMPORTED};
use fixtures::features;
use fixtures::query::Answer;
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{Info, Platform, named, trace};
use harness::rules::prelude::*;
use harness::{Case, Result, Stop, Test};

use super::{BUFFER_TESTS, EXTENSION, IMAGE_TESTS, SEMAPHORES, claims, fence_twins};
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

features! {
    LINEAR_QUERY "the query for linear images, of revision 0.9.3"
        |d, _| Ok(d.extension_revision(EXTENSION)? >= Some([0, 9, 3]));
}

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
            .requires([LINEAR_QUERY]), &format!("{of_images} {IMAGE_TESTS}")),
        claims(Case::new("vulkan.query.platform", PLATFORM, platform)
            .about("Compares the platform's types of memory handle with the device's."), "platform_info"),
        claims(Case::new("vulkan.query.device_semaphores", SEMAPHORE_LISTS, |t| semaphores(t, t.device, [IMPORTED, EXPORTED]))
            .about("Asks the device for the types of semaphore handle that it imports and exports.")
            .requires(SEMAPHORES), "device_info"),
        claims(Case::new("vulkan.query.platform_semaphores", SEMAPHORE_LISTS, platform_semaphores)
            .about("Asks the platform for the types of semaphore handle that it imports and exports.")
            .requires(SEMAPHORES), "platform_info"),
        claims(Case::new("vulkan.query.semaphore_import", LISTED, |t| has_semaphore_types(t, IMPORTED))
            .about("Looks for each semaphore extension's type among those that the device imports.")
            .requires(SEMAPHORES), &format!("consistency_external_semaphore {with_semaphores}")),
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
        &list(t, &LINEAR, t.device, LINEAR_IMAGES)?,
        &list(t, &LINEAR, t.device, IMPORTED_MEMORY)?,
    )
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
