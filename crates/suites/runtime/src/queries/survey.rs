//! What a tool that lists devices asks of each, and not only of the device under test.

use fixtures::arguments::declared;
use fixtures::devices::devices_in;
use fixtures::listing::devices_of;
use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::cl::{Context, Device, Host, IMAGE_TYPES, Info, Version, call, named, trace};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Test};

use super::asked_by::COMPUTEINFO;
use super::asking::expect_same_size;
use super::kinds::DEVICE;
use super::table::{Query, Shape};

const ANSWERS: Rule = Rule {
    id: "device.survey",
    text: "Every device of the platform answers the core queries of its version, with the size \
        of their types, and counts its image formats.",
    section: api("clGetDeviceInfo"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

pub fn case() -> Case {
    Case::new("device.survey", ANSWERS, survey)
        .about("Asks every device of the platform each core query, and for its number of formats.")
        .khronos(COMPUTEINFO)
}

fn survey(t: &Test<'_>) -> Result {
    let is_core = |query: &&Query| {
        !["_KHR", "_EXT", "_INTEL", "_SPIR_VERSIONS"]
            .iter()
            .any(|end| query.name.name.ends_with(end))
    };
    for device in devices_in(devices_of(t, named!(CL_DEVICE_TYPE_ALL))?.handles.view()) {
        let has = |feature: Requirement| trace::unless_at_fault(|| feature.is_met_by(&device));
        if !has(Requirement::Version(Version(1, 2)))? {
            continue;
        }
        for query in DEVICE.queries.iter().filter(is_core) {
            if query.requires.map_or(Ok(true), has)? {
                let body = || t.must_accept(&ANSWERS, || ask(t, &device, query));
                t.variant(DEVICE.word_for(query), body)?;
            }
        }
        if device.is_set(named!(CL_DEVICE_AVAILABLE))? {
            let is_2_0 = has(Requirement::Version(Version(2, 0)))?;
            t.variant("formats", || count_formats(&device, is_2_0))?;
        }
    }
    Ok(())
}

fn ask(t: &Test<'_>, device: &Device, query: &Query) -> Result {
    let name = declared(query.name);
    let size = device.info_size(name)?;
    if let (Shape::One(bytes), Khronos::Also) = (query.shape, query.khronos_of_size) {
        t.expect(
            format_args!("the size in bytes of {}", name.name),
            &size,
            Allowed::exactly(bytes),
        )?;
    }
    if size.values() == [0] {
        return Ok(());
    }
    let ((mut room, bytes), mut again) = (Host::<u8>::of_size(&size, 0), Host::<usize>::new(1));
    // SAFETY: the block has this room.
    unsafe { device.raw_info(name, bytes, room.pointer(), again.pointer()) }?;
    expect_same_size(t, name.name, "with a buffer", &size, &again)
}

/// Even without images. With no list, `num_entries` is ignored.
fn count_formats(device: &Device, is_2_0: bool) -> Result {
    let (context, mut count) = (Context::plain(device)?, Host::<cl_uint>::new(1));
    let accesses = [named!(CL_MEM_READ_ONLY), named!(CL_MEM_WRITE_ONLY), named!(CL_MEM_READ_WRITE)];
    for flags in accesses.into_iter().chain(is_2_0.then_some(named!(CL_MEM_KERNEL_READ_AND_WRITE)))
    {
        for kind in IMAGE_TYPES {
            // SAFETY: only the count is written.
            unsafe {
                call!(clGetSupportedImageFormats(&context, flags, kind, 999, Null, count.pointer()))
            }?;
        }
    }
    Ok(context.release()?)
}
