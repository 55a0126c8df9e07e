//! Gives `cl_ext_image_requirements_info` to a driver that makes no 2D images from buffers.

use std::ffi::{CStr, c_void};

use cl::Table;
use cl::sys::*;

use crate::Fault;
use crate::advertise::advertise;
use crate::intercept::intercept;
use crate::trial::{Pocl7, on};

/// Every side of every type may be this long in a full profile.
const LONGEST: cl_uint = 2048;
const WIDEST_TEXEL: usize = 16;
const KNOWN_FLAGS: cl_mem_flags = 0x13ff;

fn is_valid_format(format: &cl_image_format) -> bool {
    let packed = [CL_UNORM_SHORT_565, CL_UNORM_SHORT_555, CL_UNORM_INT_101010];
    !packed.contains(&format.image_channel_data_type)
        || [CL_RGB, CL_RGBx].contains(&format.image_channel_order)
}

fn answer(
    query: cl_uint,
    format: Option<&cl_image_format>,
    descriptor: Option<&cl_image_desc>,
    checks_sides: bool,
) -> Result<Vec<u8>, cl_int> {
    const TYPES: [cl_mem_object_type; 6] = [
        CL_MEM_OBJECT_IMAGE1D,
        CL_MEM_OBJECT_IMAGE1D_BUFFER,
        CL_MEM_OBJECT_IMAGE2D,
        CL_MEM_OBJECT_IMAGE3D,
        CL_MEM_OBJECT_IMAGE2D_ARRAY,
        CL_MEM_OBJECT_IMAGE1D_ARRAY,
    ];
    if !format.is_none_or(is_valid_format) {
        return Err(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    }
    let is_among = |types: &[cl_mem_object_type]| {
        descriptor.is_none_or(|given| types.contains(&given.image_type))
    };
    if !is_among(&TYPES) || descriptor.is_some_and(|given| given.image_width == 0) {
        return Err(CL_INVALID_IMAGE_DESCRIPTOR);
    }
    let side_of = |types: &[cl_mem_object_type]| match checks_sides && !is_among(types) {
        true => Err(CL_INVALID_IMAGE_DESCRIPTOR),
        false => Ok(LONGEST.to_ne_bytes().into()),
    };
    match query {
        CL_IMAGE_REQUIREMENTS_BASE_ADDRESS_ALIGNMENT_EXT
        | CL_IMAGE_REQUIREMENTS_ROW_PITCH_ALIGNMENT_EXT => Ok(1usize.to_ne_bytes().into()),
        CL_IMAGE_REQUIREMENTS_SIZE_EXT => {
            let given = format.and(descriptor).ok_or(CL_INVALID_VALUE)?;
            let sides =
                [given.image_width, given.image_height, given.image_depth, given.image_array_size];
            let texels: usize = sides.map(|side| side.max(1)).iter().product();
            Ok((texels * WIDEST_TEXEL).to_ne_bytes().into())
        }
        CL_IMAGE_REQUIREMENTS_MAX_WIDTH_EXT => side_of(&TYPES),
        CL_IMAGE_REQUIREMENTS_MAX_HEIGHT_EXT => side_of(&TYPES[2..5]),
        CL_IMAGE_REQUIREMENTS_MAX_DEPTH_EXT => side_of(&[CL_MEM_OBJECT_IMAGE3D]),
        CL_IMAGE_REQUIREMENTS_MAX_ARRAY_SIZE_EXT => side_of(&TYPES[4..]),
        _ => Err(CL_INVALID_VALUE),
    }
}

/// # Safety
/// As the extension demands of its callers.
unsafe extern "system" fn requirements<const CHECKS_SIDES: bool>(
    context: cl_context,
    _properties: *const cl_mem_properties,
    flags: cl_mem_flags,
    format: *const cl_image_format,
    descriptor: *const cl_image_desc,
    query: cl_uint,
    size: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> cl_int {
    // SAFETY: each pointer is null or valid, and `value` has room for `size` bytes.
    unsafe {
        match answer(query, format.as_ref(), descriptor.as_ref(), CHECKS_SIDES) {
            _ if context.is_null() => CL_INVALID_CONTEXT,
            _ if flags & !KNOWN_FLAGS != 0 => CL_INVALID_VALUE,
            Err(code) => code,
            Ok(bytes) if !value.is_null() && size < bytes.len() => CL_INVALID_VALUE,
            Ok(bytes) => {
                if !value.is_null() {
                    value.cast::<u8>().copy_from(bytes.as_ptr(), bytes.len());
                }
                size_ret.as_mut().into_iter().for_each(|size| *size = bytes.len());
                CL_SUCCESS
            }
        }
    }
}

fn emulate(table: &mut Table, function: clGetImageRequirementsInfoEXT_fn) {
    advertise(table, "cl_ext_image_requirements_info");
    intercept!(table.clGetExtensionFunctionAddressForPlatform, |next, platform, name| {
        match function {
            Some(own)
                if !name.is_null() && CStr::from_ptr(name) == c"clGetImageRequirementsInfoEXT" =>
            {
                own as *mut c_void
            }
            _ => next(platform, name),
        }
    });
}

const REQUIREMENTS: &str = "image.requirements* image.copy_within.2d --only order=RGBA";

pub const FAULTS: &[Fault] = &[
    Fault::oddity("has_image_requirements", |table, _| emulate(table, Some(requirements::<true>)))
        .tried(&[on(Pocl7, REQUIREMENTS)]),
    Fault::bug("requirements_give_any_side", |table, _| {
        emulate(table, Some(requirements::<false>))
    })
    .tried(&[on(Pocl7, REQUIREMENTS).against("has_image_requirements")]),
];
