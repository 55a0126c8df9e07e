//! Imports that must be refused. The few descriptors that they leave open are leaked.

use fixtures::Site;
use fixtures::arguments::{buffer_as_wrong_kind, handle, kept_block};
use fixtures::devices::context_and_stranger;
use fixtures::errors::{Call, Row, ValidCall, change, error_case, row, set, variants};
use fixtures::exchange::READ_WRITE;
use fixtures::features::TWO_DEVICES;
use fixtures::properties::{Item, PropertyList, constant, number};
use harness::cl::arg::{Pointer, Spelled};
use harness::cl::sys::*;
use harness::cl::{self, Host};
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Stop, Test};

use super::{BUFFER, EXTENSION, IMAGES, Kind};
use crate::calls::Resource;
use crate::handles::MEMORY_HANDLES;
use crate::import::{
    Import, device_list, handle_of, has_undefined_layout, import, memory_handles, resource,
};

struct Creation {
    import: Import,
    resource: Resource,
}

impl Call for Creation {
    fn make(&mut self) -> cl::Result<()> {
        self.import.call().map(drop)
    }
}

impl Creation {
    fn add(&mut self, more: impl IntoIterator<Item = Item>) {
        self.import.properties = self.import.properties.and(more);
    }

    fn with_host_memory(&mut self, t: &Test<'_>, flags: cl_mem_flags) {
        self.import.flags |= flags;
        self.import.host_ptr = kept_block(t, Host::<u8>::new(self.resource.allocation_bytes()));
    }

    /// Says that the handle is of a type that the device does not import.
    fn with_unlisted_type(&mut self, t: &Test<'_>) -> Result {
        for by in MEMORY_HANDLES.into_iter().rev() {
            if !by.is_imported(t)? {
                let property = [constant(by.opencl), self.resource.export()?];
                return set(&mut self.import.properties, PropertyList::of(property));
            }
        }
        Err(Stop::Skip("the device imports every type of handle".into()))
    }
}

fn valid(kind: Kind) -> ValidCall<Creation> {
    let function = if kind.is_buffer() {
        "clCreateBufferWithProperties"
    } else {
        "clCreateImageWithProperties"
    };
    ValidCall::new(function, move |t| {
        let (site, resource) = (Site::of(t)?, resource(t, kind.layout(), memory_handles(t)?[0])?);
        if has_undefined_layout(&resource) {
            // It only warns if this is refused.
            import(&site, &resource)?;
        }
        Ok(Creation { import: Import::new(&site, &resource, READ_WRITE)?, resource })
    })
}

const OF_IMAGES: &[&str] = &[
    "test_vulkan:test_consistency_external_image",
    "test_vulkan:test_consistency_external_for_1dimage",
    "test_vulkan:test_consistency_external_for_3dimage",
];
const OF_BUFFERS: &[&str] = &["test_vulkan:test_consistency_external_buffer"];

#[rustfmt::skip]
fn common_rows() -> Vec<Row<Creation>> {
    let since = |revision: [u32; 3]| Binds::SinceRevision(EXTENSION, revision);
    vec![
        Row { name: "two_handles", when: "two external memory handles are given", codes: &[CL_INVALID_PROPERTY],
            binds: since([1, 0, 1]),
            change: change(|_, call: &mut Creation| handle_of(&call.resource).map(|more| call.add(more))), ..row() },
        Row { name: "only_device_list", when: "a list of devices is given with no external memory handle",
            codes: &[CL_INVALID_PROPERTY], binds: since([0, 9, 1]),
            change: change(|t, call: &mut Creation| {
                call.import.properties = PropertyList::of(device_list([handle(t.device)]));
                // Without a handle, pitches would be another error.
                let fields = &mut call.import.descriptor.as_mut().expect("it is valid").fields;
                (fields.image_row_pitch, fields.image_slice_pitch) = (0, 0);
            }), ..row() },
        Row { name: "two_device_lists", when: "the list of devices is given twice", codes: &[CL_INVALID_PROPERTY],
            change: change(|t, call: &mut Creation| call.add([(); 2].map(|()| device_list([handle(t.device)])).concat())),
            ..row() },
        Row { name: "unknown_property", when: "a property that does not exist follows the handle",
            codes: &[CL_INVALID_PROPERTY],
            change: change(|_, call: &mut Creation| call.add([number(0x7FFF), number(1)])), ..row() },
        Row { name: "foreign_device", when: "a listed device is not of the context", codes: &[CL_INVALID_DEVICE],
            requires: &[TWO_DEVICES], change: change(|t, call: &mut Creation| {
                let (context, device) = context_and_stranger(t)?;
                call.add(device_list([device]));
                set(&mut call.import.context, context)
            }), ..row() },
        Row { name: "wrong_kind_device", when: "the list of devices holds an object of another kind",
            codes: &[CL_INVALID_DEVICE], binds: Binds::Never,
            change: change(|t, call: &mut Creation| buffer_as_wrong_kind(t).map(|it| call.add(device_list([it])))), ..row() },
        // To a platform with no device that imports it, the type is no supported property.
        Row { name: "unlisted_type", when: "the device does not import the type of handle",
            codes: &[CL_INVALID_DEVICE, CL_INVALID_PROPERTY], change: variants(|v| {
                v.refuses("no_list", |call: &mut Creation| call.with_unlisted_type(v.t))?;
                v.refuses("listed", |call| call.with_unlisted_type(v.t).map(|()| call.add(device_list([handle(v.t.device)]))))
            }), ..row() },
        Row { name: "host_flags", when: "memory is imported with CL_MEM_ALLOC_HOST_PTR", codes: &[CL_INVALID_VALUE],
            change: change(|_, call: &mut Creation| call.import.flags |= CL_MEM_ALLOC_HOST_PTR), ..row() },
        Row { name: "host_memory", when: "memory is imported with host memory to use or to copy",
            codes: &[CL_INVALID_VALUE, CL_INVALID_HOST_PTR], change: variants(|v| {
                v.refuses("use", |call: &mut Creation| call.with_host_memory(v.t, CL_MEM_USE_HOST_PTR))?;
                v.refuses("copy", |call| call.with_host_memory(v.t, CL_MEM_COPY_HOST_PTR))
            }), ..row() },
        Row { name: "host_ptr", when: "memory is imported and host_ptr is not NULL", codes: &[CL_INVALID_HOST_PTR],
            change: change(|t, call: &mut Creation| call.with_host_memory(t, 0)), ..row() },
        Row { name: "contradictory_flags", when: "memory is imported with flags that exclude each other",
            codes: &[CL_INVALID_VALUE],
            change: change(|_, call: &mut Creation| call.import.flags |= CL_MEM_READ_ONLY), ..row() },
        Row { name: "null_context", when: "memory is imported and context is NULL", codes: &[CL_INVALID_CONTEXT],
            change: change(|_, call: &mut Creation| call.import.context = Pointer::null()), ..row() },
    ]
}

/// The specification has only the first code, and the Khronos suite takes only the second.
#[rustfmt::skip]
fn invalid_handle_row() -> Row<Creation> {
    Row { name: "invalid_handle", when: "the handle is a negative file descriptor, or NULL on Windows",
        codes: &[CL_INVALID_PROPERTY, CL_INVALID_VALUE],
        change: change(|t, call: &mut Creation| {
            let value: i64 = if cfg!(windows) { 0 } else { -64 };
            let property = [constant(call.resource.description.by.opencl), Spelled(value as u64, format!("(cl_ulong){value}"))];
            call.import.properties = PropertyList::of(property).and(device_list([handle(t.device)]));
        }), ..row() }
}

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let of_buffers = [
        Row { khronos: Khronos::Also, khronos_code: Some(CL_INVALID_VALUE), claims: OF_BUFFERS, ..invalid_handle_row() },
        Row { name: "empty", when: "memory is imported and size is 0", codes: &[CL_INVALID_BUFFER_SIZE],
            khronos: Khronos::Also, claims: OF_BUFFERS,
            change: change(|_, call: &mut Creation| call.import.size = Some(0)), ..row() },
    ];
    let of_images = [
        invalid_handle_row(),
        Row { name: "null_format", when: "memory is imported and image_format is NULL",
            codes: &[CL_INVALID_IMAGE_FORMAT_DESCRIPTOR], khronos: Khronos::Also, claims: OF_IMAGES,
            change: change(|_, call: &mut Creation| call.import.format = None), ..row() },
        // The last revision of OpenCL 3.0 lists no error for this.
        Row { name: "null_descriptor", when: "memory is imported and image_desc is NULL",
            codes: &[CL_INVALID_IMAGE_DESCRIPTOR], binds: Binds::Never, khronos: Khronos::Only, claims: OF_IMAGES,
            change: change(|_, call: &mut Creation| call.import.descriptor = None), ..row() },
    ];
    let mut cases = valid(BUFFER).cases("vulkan.buffer_error", common_rows().into_iter().chain(of_buffers));
    cases.extend(common_rows().into_iter().chain(of_images).map(|row| {
        let valid = IMAGES.map(|kind| valid(kind).variant(kind.name));
        error_case("vulkan.image_error", valid.into(), row).requires([Requirement::Images])
    }));
    cases.into_iter().map(|case| case.family("vulkan.import_error")).collect()
}
