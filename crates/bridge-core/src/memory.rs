//! What holds for every memory object that stands for a graphics API's.

use cl::sys::*;

use crate::call;
use crate::ffi::{self, Result, require};

pub fn check_flags(flags: cl_mem_flags) -> Result<()> {
    let valid = matches!(flags, 0 | CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
    require(valid, CL_INVALID_VALUE)
}

/// Refuses a format that the driver does not list for such an image.
pub unsafe fn check_format(
    context: cl_context,
    flags: cl_mem_flags,
    image_type: cl_mem_object_type,
    format: cl_image_format,
) -> Result<()> {
    let access = match flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY) {
        0 => CL_MEM_READ_WRITE,
        access => access,
    };
    // SAFETY: the caller's context, and `ask_list` gives the room that it names.
    let supported = ffi::ask_list(format, |room, list, count| unsafe {
        call!(clGetSupportedImageFormats(context, access, image_type, room, list, count))
    })?;
    let pair = |it: &cl_image_format| (it.image_channel_order, it.image_channel_data_type);
    require(
        supported.iter().any(|it| pair(it) == pair(&format)),
        CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
    )
}
