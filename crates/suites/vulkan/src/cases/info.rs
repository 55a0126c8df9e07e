//! What imported objects say about themselves.

use std::collections::BTreeSet;

use fixtures::Site;
use fixtures::arguments::{declared, handle};
use fixtures::exchange::{READ_ONLY, READ_WRITE};
use fixtures::external_semaphore::signaled_fd;
use fixtures::properties::{PropertyList, constant};
use fixtures::query::{Answer, expect_counted, expect_handle, expect_value};
use fixtures::semaphore::{self, binary};
use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::cl::{ImageInfo, Mem, Semaphore, create, named};
use harness::rules::prelude::*;
use harness::{Case, Result, Stop, Test};

use super::{BUFFER, IMAGES, Kind, SEMAPHORES, UUIDS, claims};
use crate::calls::{Vulkan, VulkanSemaphore, has_vulkan};
use crate::import::{Import, device_list, handle_of, import, memory_handles, resource};
use crate::link::{Api, Route};

const ANSWERS: Rule = Rule {
    id: "vulkan.object_info",
    text: "An imported memory object gives the properties, flags, context and size that it was made with.",
    section: api("CL_MEM_PROPERTIES"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const DISTINCT: Rule = Rule {
    id: "vulkan.distinct_objects",
    text: "Each import of the same memory makes a memory object of its own.",
    section: api("external-memory-handle-types"),
    harm: Harm::ValidProgramFails,
    ..ANSWERS
};

const SEMAPHORE: Rule = Rule {
    id: "vulkan.semaphore_info",
    text: "A semaphore that is imported from Vulkan is a binary one of its context and its \
           device, and counts its references.",
    section: api("semaphore-info-table"),
    khronos: Khronos::Also,
    ..ANSWERS
};

const PAYLOAD: Rule = Rule {
    id: "vulkan.semaphore_payload",
    text: "The payload of an imported semaphore is 0 before any signal, and 1 for the sync fd -1.",
    section: api("CL_SEMAPHORE_PAYLOAD_KHR"),
    // No text says that a driver can see into an external payload.
    binds: Binds::Never,
    khronos: Khronos::Only,
    ..ANSWERS
};

const UUID: Rule = Rule {
    id: "vulkan.khronos_uuid",
    text: "Some device of Vulkan has the UUID of a device with external memory and semaphores.",
    section: api("CL_DEVICE_UUID_KHR"),
    ..PAYLOAD
};

/// Each test of `test_vulkan` that any of `others` claims begins by finding that device.
pub fn uuid_case(others: &[Case]) -> Case {
    let mut case = Case::new("vulkan.info.uuid", UUID, uuid)
        .about("Looks for the device of Vulkan that has the same UUID.")
        .family("vulkan.info");
    let claimed = others.iter().flat_map(|case| case.khronos.clone());
    case.khronos.extend(BTreeSet::from_iter(claimed.filter(|it| it.starts_with("test_vulkan:"))));
    case
}

fn uuid(t: &Test<'_>) -> Result {
    let lack = match t.has(UUIDS)?.then(|| Vulkan::of(t)) {
        Some(Ok(_)) => None,
        Some(Err(Stop::Skip(lack))) => Some(lack),
        Some(Err(other)) => return Err(other),
        None => Some("the device has no UUID".into()),
    };
    if lack.is_some() && !has_vulkan() {
        return Err(Stop::Skip("the machine has no driver for Vulkan 1.1".into()));
    }
    t.checked(1);
    lack.inspect(|lack| t.broke(&UUID, lack));
    Ok(())
}

pub fn cases() -> Vec<Case> {
    let of_kind = |kind: Kind| {
        let case = Case::new(format!("vulkan.info.{}", kind.name), ANSWERS, move |t| {
            answers(t, kind)
        })
        .about("Imports with a list of devices in each place and with none, and asks the object.")
        .requires(kind.requirement());
        // Khronos's tests of consistency put the list of devices first.
        let test = match kind.name {
            "buffer" => "consistency_external_buffer",
            "image1d" => "consistency_external_for_1dimage",
            "image2d" => "consistency_external_image",
            "image3d" => "consistency_external_for_3dimage",
            _ => "",
        };
        claims(case, test)
    };
    let others = [
        Case::new("vulkan.info.distinct", DISTINCT, distinct).about("Imports one buffer twice."),
        claims(
            Case::new("vulkan.info.semaphore", SEMAPHORE, semaphores)
                .also([PAYLOAD])
                .khronos("test_cl_khr_external_semaphore:external_semaphores_queries")
                .about("Imports two semaphores, one with a list of devices, and asks and releases them.")
                .requires(SEMAPHORES),
            "consistency_external_semaphore",
        ),
    ];
    let all = [BUFFER].into_iter().chain(IMAGES).map(of_kind).chain(others);
    all.map(|case| case.family("vulkan.info")).collect()
}

fn answers(t: &Test<'_>, kind: Kind) -> Result {
    let (site, layout) = (Site::of(t)?, kind.layout());
    let places = [("no_list", READ_WRITE), ("list_first", READ_WRITE), ("list_last", READ_ONLY)];
    for (by, (place, access)) in
        memory_handles(t)?.into_iter().flat_map(|by| places.map(|it| (by, it)))
    {
        t.variant(format!("{}-{place}", by.name), || {
            let resource = resource(t, layout, by)?;
            let (own, list) = (handle_of(&resource)?.to_vec(), device_list([handle(t.device)]));
            let properties = PropertyList::of(match place {
                "no_list" => own,
                "list_first" => [list, own].concat(),
                _ => [own, list].concat(),
            });
            let import = Import::with(properties, &site, &resource, access);
            let memory = &import.object(&resource)?.memory;
            t.go_on(expect_value(t, memory, named!(CL_MEM_TYPE), kind.constant.value))?;
            t.go_on(expect_value(t, memory, named!(CL_MEM_FLAGS), access.value))?;
            t.go_on(expect_handle(t, memory, named!(CL_MEM_CONTEXT), t.context))?;
            t.go_on(expect_handle(t, memory, named!(CL_MEM_HOST_PTR), Null))?;
            if kind.is_buffer() {
                t.go_on(expect_value(t, memory, named!(CL_MEM_SIZE), layout.rows.bytes()))?;
            } else {
                let image = &ImageInfo(memory);
                let format = Answer::ask(t, image, named!(CL_IMAGE_FORMAT))?;
                t.go_on(format.is_list(&layout.format.values()))?;
                for (query, length) in layout.image_sizes() {
                    t.go_on(expect_value(t, image, query, length))?;
                }
            }
            Answer::ask(t, memory, named!(CL_MEM_PROPERTIES))?.is_properties(&import.properties)
        })?;
    }
    if kind.is_buffer() {
        t.variant("no_properties", || without_import(t))?;
    }
    Ok(())
}

/// The same function still makes ordinary buffers.
fn without_import(t: &Test<'_>) -> Result {
    // SAFETY: there is no list, and no host memory.
    let memory: Mem =
        unsafe { create!(clCreateBufferWithProperties(t.context, Null, READ_WRITE, 32, Null)) }?;
    expect_value(t, &memory, named!(CL_MEM_SIZE), 32_usize)
}

fn distinct(t: &Test<'_>) -> Result {
    let site = Site::of(t)?;
    memory_handles(t)?.into_iter().try_for_each(|by| {
        t.variant(by.name, || {
            let resource = resource(t, BUFFER.layout(), by)?;
            let objects = [import(&site, &resource)?, import(&site, &resource)?];
            let [first, second] = objects.each_ref().map(|it| handle(&it.memory));
            let complaint = "a second import of the same memory gives the object of the first";
            t.expect_that(complaint, first.0 != second.0, || format!("{} != {}", first.1, second.1))
        })
    })
}

fn semaphores(t: &Test<'_>) -> Result {
    let (site, mut routes) = (Site::of(t)?, Route::all(t, Api::Vulkan)?);
    routes.retain(|route| route.exporter == Api::Vulkan);
    if routes.is_empty() {
        return Err(Stop::Skip("the device imports no type of semaphore that Vulkan has".into()));
    }
    routes.into_iter().try_for_each(|Route { by, .. }| {
        t.variant(by.opencl.name, || {
            let mut pairs = Vec::new();
            for list in [semaphore::device_list([handle(t.device)]), Vec::new()] {
                let exported = VulkanSemaphore::new(Vulkan::of(t)?, by, true)?;
                let property = match by.opencl.is_sync_fd() {
                    true => by.opencl.importing(signaled_fd()),
                    false => [constant(by.opencl.constant), exported.export()?],
                };
                pairs.push((binary(&site, property.into_iter().chain(list))?, exported));
            }
            for (imported, _exported) in pairs {
                t.go_on(expect_handle(t, &imported, named!(CL_SEMAPHORE_CONTEXT_KHR), t.context))?;
                let (query, binary) = (named!(CL_SEMAPHORE_TYPE_KHR), CL_SEMAPHORE_TYPE_BINARY_KHR);
                t.go_on(expect_value(t, &imported, query, binary))?;
                let query = declared(named!(CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR));
                t.go_on(Answer::ask(t, &imported, query)?.points_to(t.device))?;
                let query = named!(CL_SEMAPHORE_REFERENCE_COUNT_KHR);
                expect_counted(t, &imported, query, Semaphore::retain, Semaphore::release)?;
                let (query, payload) =
                    (named!(CL_SEMAPHORE_PAYLOAD_KHR), u64::from(by.opencl.is_sync_fd()));
                t.go_on(t.must_accept(&PAYLOAD, || expect_value(t, &imported, query, payload)))?;
                imported.release()?;
            }
            Ok(())
        })
    })
}
