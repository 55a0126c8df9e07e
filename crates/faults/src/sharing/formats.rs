//! Devices with fewer or more formats, or less exact kernels, than the driver behind the bridge.

use std::ffi::CStr;
use std::{ptr, slice};

use cl::Table;
use cl::sys::*;

use super::direct3d::describe;
use super::{intercept_each, intercept_textures, refuse, switch_on};
use crate::Fault;
use crate::advertise::advertise;
use crate::intercept::intercept;
use crate::runtime::device::{change_answers, without_word};
use crate::source::{prepend, redefine};
use crate::trial::wine;

pub const R11G11B10_FLOAT: u32 = 26;
const R10G10B10A2_UNORM: u32 = 24;
const R5G6B5: u32 = 23;

/// Beyond the tables. A driver lists those of the tables too, but no case asks for them.
const MORE_DXGI: [u32; 2] = [R11G11B10_FLOAT, R10G10B10A2_UNORM];
const MORE_DX9: [u32; 1] = [R5G6B5];

/// # Safety
/// `list` must be null or have `room`, and `count` be null or writable.
unsafe fn answer(formats: &[u32], room: cl_uint, list: *mut u32, count: *mut cl_uint) -> cl_int {
    // SAFETY: passed on to the caller.
    unsafe {
        if !list.is_null() {
            list.copy_from(formats.as_ptr(), formats.len().min(room as usize));
        }
        count.as_mut().into_iter().for_each(|count| *count = formats.len() as cl_uint);
    }
    CL_SUCCESS
}

unsafe extern "system" fn of_d3d10(
    _: cl_context,
    _: cl_mem_flags,
    _: cl_uint,
    room: cl_uint,
    list: *mut u32,
    count: *mut cl_uint,
) -> cl_int {
    // SAFETY: the caller's own arguments.
    unsafe { answer(&MORE_DXGI, room, list, count) }
}

unsafe extern "system" fn of_d3d11(
    _: cl_context,
    _: cl_mem_flags,
    _: cl_uint,
    _: cl_uint,
    room: cl_uint,
    list: *mut u32,
    count: *mut cl_uint,
) -> cl_int {
    // SAFETY: the caller's own arguments.
    unsafe { answer(&MORE_DXGI, room, list, count) }
}

unsafe extern "system" fn of_dx9(
    _: cl_context,
    _: cl_mem_flags,
    _: cl_uint,
    _: cl_uint,
    room: cl_uint,
    list: *mut u32,
    count: *mut cl_uint,
) -> cl_int {
    // SAFETY: the caller's own arguments.
    unsafe { answer(&MORE_DX9, room, list, count) }
}

/// Adds `cl_intel_sharing_format_query`. A resource of a further format is wrapped as an ordinary
/// image of its size, divided by `narrowing` in width, which cannot be acquired.
pub fn offer_more_formats(table: &mut Table, narrowing: usize) {
    advertise(table, "cl_intel_sharing_format_query");
    intercept!(table.clGetExtensionFunctionAddressForPlatform, |next, platform, name| {
        match CStr::from_ptr(name).to_bytes() {
            b"clGetSupportedD3D10TextureFormatsINTEL" => of_d3d10 as *mut _,
            b"clGetSupportedD3D11TextureFormatsINTEL" => of_d3d11 as *mut _,
            b"clGetSupportedDX9MediaSurfaceFormatsINTEL" => of_dx9 as *mut _,
            _ => next(platform, name),
        }
    });
    let create = table.clCreateImage.expect("core");
    let stand_in = move |more: &[u32], context, flags, resource, status: *mut cl_int| {
        // SAFETY: the bridge has found the resource valid but for its format. Zeros describe no image.
        unsafe {
            let is_for_format = status.as_ref() == Some(&CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
            let resource = is_for_format.then(|| describe(resource)).flatten();
            let Some(resource) = resource.filter(|it| more.contains(&it.format)) else {
                return ptr::null_mut();
            };
            let [width, image_height, image_depth] = resource.size.map(|length| length as usize);
            let image_type =
                if image_depth > 1 { CL_MEM_OBJECT_IMAGE3D } else { CL_MEM_OBJECT_IMAGE2D };
            let image_width = width / narrowing;
            let shape = cl_image_desc {
                image_type,
                image_width,
                image_height,
                image_depth,
                ..std::mem::zeroed()
            };
            let format = cl_image_format {
                image_channel_order: CL_RGBA,
                image_channel_data_type: CL_UNORM_INT8,
            };
            create(context, flags, &format, &shape, ptr::null_mut(), status)
        }
    };
    intercept_textures!(table, |next, context, flags, texture, index, status| {
        let image = next(context, flags, texture, index, status);
        if image.is_null() { stand_in(&MORE_DXGI, context, flags, texture, status) } else { image }
    });
    intercept!(
        table.clCreateFromDX9MediaSurfaceKHR,
        |next, context, flags, adapter, surface, plane, status| {
            let image = next(context, flags, adapter, surface, plane, status);
            if image.is_null() && !surface.is_null() {
                stand_in(&MORE_DX9, context, flags, *surface.cast(), status)
            } else {
                image
            }
        }
    );
}

/// Ordinary images of two channels are no longer listed.
fn hide_two_channels(table: &mut Table) {
    intercept!(
        table.clGetSupportedImageFormats,
        |next, context, flags, kind, room, list, count| {
            let status = next(context, flags, kind, room, list, count);
            if status == CL_SUCCESS && !list.is_null() {
                let formats = slice::from_raw_parts_mut(list, room as usize).iter_mut();
                formats
                    .filter(|it| it.image_channel_order == CL_RG)
                    .for_each(|it| it.image_channel_order = CL_R);
            }
            status
        }
    );
}

/// Nor are textures of them shared. Media surfaces must be, all the same.
fn lacks_two_channels(table: &mut Table, _: &str) {
    hide_two_channels(table);
    let (info, release) =
        (table.clGetImageInfo.expect("core"), table.clReleaseMemObject.expect("core"));
    intercept_textures!(table, |next, context, flags, texture, index, status| {
        let (image, mut format) = (next(context, flags, texture, index, status), [0_u32; 2]);
        if image.is_null() {
            return image;
        }
        info(
            image,
            CL_IMAGE_FORMAT,
            size_of_val(&format),
            format.as_mut_ptr().cast(),
            ptr::null_mut(),
        );
        if format[0] != CL_RG {
            return image;
        }
        release(image);
        refuse(status, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)
    });
}

/// It cannot write 3D images, and rounds 8-bit normalised channels towards zero.
fn small_embedded_device(table: &mut Table, _: &str) {
    change_answers(table, &[CL_DEVICE_PROFILE, CL_DEVICE_EXTENSIONS], |text| {
        match text.starts_with(b"FULL_PROFILE") {
            true => b"EMBEDDED_PROFILE\0".to_vec(),
            false => without_word(text, "cl_khr_3d_image_writes"),
        }
    });
    prepend(
        "write_imagef",
        "static float4 truncated(int type, float4 colour) {
             return type == CLK_UNORM_INT8 ? trunc(colour * 255.0f - 0.001f) / 255.0f : colour;
         }
         static void __attribute__((overloadable)) write_truncated(write_only image2d_t image, int2 at, float4 colour) {
             write_imagef(image, at, truncated(get_image_channel_data_type(image), colour));
         }
         #undef cl_khr_3d_image_writes",
    );
    redefine("write_imagef", " write_truncated");
}

const TWO_CHANNELS: &str = "d3d1*.texture*d.r8g8_unorm d3d1*.texture2d.r8_unorm d3d1*.texture2d.shape.15x37 \
    d3d1*.create_error.format dx9.surface.d3d9ex.nv12 dx9.surface.d3d9ex.a8l8 dx9.kernel.d3d9ex";
const KERNELS: &str =
    "d3d11.texture*d.r8_unorm d3d11.texture3d.r16g16_s* d3d11.access.texture3d dx9.kernel.d3d9ex";

pub const FAULTS: &[Fault] = &[
    Fault::oddity("lacks_two_channels", lacks_two_channels)
        .tried(&[wine(TWO_CHANNELS).changing("d3d1*.texture*d.r8g8_unorm dx9.kernel.d3d9ex.nv12")]),
    Fault::bug("shares_formats_that_it_lacks", |table, _| hide_two_channels(table))
        .tried(&[wine(TWO_CHANNELS).changing("d3d1*.create_error.format")]),
    Fault::oddity("adapter_lacks_formats", |_, _| switch_on("few_formats"))
        .tried(&[wine("d3d1*.texture*d.r16_*norm d3d11.feature_level")
            .changing("d3d1*.texture*d.r16_snorm")]),
    Fault::oddity("small_embedded_device", small_embedded_device).tried(&[wine(KERNELS)]),
    Fault::bug("extra_format_is_half_as_wide", |table, _| offer_more_formats(table, 2))
        .tried(&[wine("d*.extra_formats").against("intel")]),
];
