//! Multisample and depth-stencil images, which the driver lacks, as ordinary images of the driver.
//!
//! Only kernels may use such images, so they can be held in any way that a kernel can read. A
//! depth-stencil image is held as its depths, in floats. `multisample.cl` says how samples are held.

use std::ffi::{CStr, c_char};
use std::ptr::null;

use bridge_core::ffi::{self, Reply, Result};
use bridge_core::{advertise, ask};
use cl::Table;
use cl::sys::*;
use forward::intercept;

use crate::context::CONTEXTS;
use crate::formats::{CL_DEPTH_STENCIL, CL_UNORM_INT24, DEPTH_FLOAT, Format};
use crate::gl::Layout;
use crate::memory::SHARED;

const PRELUDE: &str = include_str!("multisample.cl");

/// A program gets the prelude only if its source has one of these.
const NEEDS_PRELUDE: [&str; 3] = ["_msaa_", "get_image_num_samples", "cl_khr_gl_depth_images"];

const MAX_DEPTH24: f64 = 0xFF_FFFF as f64;

/// Whether the device gains `cl_khr_gl_depth_images`, and `cl_khr_gl_msaa_sharing` which needs it.
pub unsafe fn has_depth_images(device: cl_device_id) -> bool {
    // SAFETY: the driver judges the device.
    let own = unsafe { ask!(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS)) }.unwrap_or_default();
    advertise::names(&own).contains(&b"cl_khr_depth_images".as_slice())
}

/// The layout of the driver's object.
pub fn held(layout: Layout) -> Layout {
    let mut held = Layout { samples: 0, ..layout };
    held.format = layout.format.map(|it| if it.has_stencil() { DEPTH_FLOAT } else { it });
    if layout.samples > 0 {
        held.object_type = CL_MEM_OBJECT_IMAGE2D_ARRAY;
        held.size[2] = (2 * layout.size[2] - 1) * layout.samples;
    }
    held
}

/// The layout that the application sees, if it is not that of the driver's object.
pub fn emulated(handle: cl_mem) -> Option<Layout> {
    SHARED.get(handle).map(|shared| shared.layout).filter(|&layout| held(layout) != layout)
}

/// Turns GL's bytes into those of the driver's object.
pub fn hold(layout: Layout, mut bytes: Vec<u8>) -> Vec<u8> {
    if let Some(format) = layout.format.filter(|format| format.has_stencil()) {
        let depth = |texel: &[u8]| {
            let word = *texel.first_chunk::<4>().expect("a texel has one or two words");
            match format.data_type {
                CL_UNORM_INT24 => {
                    ((f64::from(u32::from_ne_bytes(word) >> 8) / MAX_DEPTH24) as f32).to_ne_bytes()
                }
                _ => word,
            }
        };
        bytes = bytes.chunks(format.texel_size()).flat_map(depth).collect();
    }
    bytes.resize(held(layout).bytes(), 0);
    bytes
}

/// Puts held depths into GL's texels, whose stencil values stay.
pub fn merge_depths(format: Format, depths: &[u8], texels: &mut [u8]) {
    for (texel, &depth) in texels.chunks_mut(format.texel_size()).zip(depths.as_chunks::<4>().0) {
        let word = texel.first_chunk_mut::<4>().expect("a texel has one or two words");
        *word = match format.data_type {
            CL_UNORM_INT24 => {
                let scaled = f64::from(f32::from_ne_bytes(depth).clamp(0.0, 1.0)) * MAX_DEPTH24;
                ((scaled.round() as u32) << 8 | u32::from_ne_bytes(*word) & 0xFF).to_ne_bytes()
            }
            _ => depth,
        };
    }
}

pub fn patch(table: &mut Table) {
    patch_queries(table);
    intercept!(table.clCreateProgramWithSource, |next, context, count, strings, lengths, code| {
        let is_offered = CONTEXTS.get(context).is_some_and(|it| it.has_depth_images());
        match source(count, strings, lengths).filter(|text| is_offered && needs_prelude(text)) {
            Some(text) => {
                let text = [PRELUDE.as_bytes(), &text, b"\0"].concat();
                next(context, 1, &mut text.as_ptr().cast(), null(), code)
            }
            None => next(context, count, strings, lengths, code),
        }
    });
    intercept!(table.clGetProgramInfo, |next, program, query, room, value, size_ret| {
        let text: Option<Result<Vec<u8>>> =
            (query == CL_PROGRAM_SOURCE).then(|| ask!(clGetProgramInfo(program, query)));
        match text.iter().flatten().find_map(|text| text.strip_prefix(PRELUDE.as_bytes())) {
            Some(own) => Reply(room, value, size_ret).send(own),
            None => next(program, query, room, value, size_ret),
        }
    });
}

fn needs_prelude(source: &[u8]) -> bool {
    let source = String::from_utf8_lossy(source);
    NEEDS_PRELUDE.iter().any(|word| source.contains(word))
}

/// The strings joined, or `None` if the driver must refuse them.
unsafe fn source(
    count: cl_uint,
    strings: *const *const c_char,
    lengths: *const usize,
) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    // SAFETY: the application's strings, each with a length or a closing zero.
    unsafe {
        for (index, &string) in ffi::list(count, strings)?.iter().enumerate() {
            string.as_ref()?;
            text.extend(match ffi::list(count, lengths).map_or(0, |lengths| lengths[index]) {
                0 => CStr::from_ptr(string).to_bytes(),
                length => std::slice::from_raw_parts(string.cast(), length),
            });
        }
    }
    Some(text)
}

fn patch_queries(table: &mut Table) {
    intercept!(table.clGetMemObjectInfo, |next, handle, query, room, value, size_ret| {
        match (query, emulated(handle)) {
            (CL_MEM_TYPE, Some(layout)) => Reply(room, value, size_ret).send(&[layout.object_type]),
            (CL_MEM_SIZE, Some(layout)) => Reply(room, value, size_ret).send(&[layout.bytes()]),
            // A driver may give that of the buffer behind a buffer texture.
            (CL_MEM_HOST_PTR, _) if SHARED.get(handle).is_some() => {
                Reply(room, value, size_ret).send(&[0_usize])
            }
            _ => next(handle, query, room, value, size_ret),
        }
    });
    intercept!(table.clGetImageInfo, |next, handle, query, room, value, size_ret| {
        emulated(handle)
            .and_then(|layout| image_info(layout, query, Reply(room, value, size_ret)))
            .unwrap_or_else(|| next(handle, query, room, value, size_ret))
    });
    intercept!(
        table.clGetSupportedImageFormats,
        |next, context, flags, kind, room, list, count_ret| {
            ffi::status(|| {
                ffi::check(next(context, flags, kind, room, list, count_ret))?;
                let blank = DEPTH_FLOAT.image_format();
                let mut all = ffi::ask_list(blank, |room, list, count| {
                    next(context, flags, kind, room, list, count)
                })?;
                if all.iter().any(|it| {
                    (it.image_channel_order, it.image_channel_data_type) == (CL_DEPTH, CL_FLOAT)
                }) && CONTEXTS.get(context).is_some_and(|it| it.gl.is_some())
                {
                    all.extend([CL_UNORM_INT24, CL_FLOAT].map(|image_channel_data_type| {
                        cl_image_format {
                            image_channel_order: CL_DEPTH_STENCIL,
                            image_channel_data_type,
                        }
                    }));
                    if !list.is_null() {
                        list.copy_from_nonoverlapping(all.as_ptr(), all.len().min(room as usize));
                    }
                    ffi::store(count_ret, all.len() as cl_uint);
                }
                Ok(())
            })
        }
    );
}

/// `None` for what the driver's object has right.
unsafe fn image_info(layout: Layout, query: cl_image_info, reply: Reply) -> Option<cl_int> {
    let (format, [width, height, layers]) = (layout.format?, layout.size);
    let of_array =
        |value: usize| value * usize::from(layout.object_type == CL_MEM_OBJECT_IMAGE2D_ARRAY);
    // SAFETY: the application's outputs.
    unsafe {
        Some(match query {
            CL_IMAGE_FORMAT => reply.send(&[format.image_format()]),
            CL_IMAGE_ELEMENT_SIZE => reply.send(&[format.texel_size()]),
            CL_IMAGE_ROW_PITCH => reply.send(&[format.texel_size() * width]),
            CL_IMAGE_SLICE_PITCH => reply.send(&[of_array(format.texel_size() * width * height)]),
            CL_IMAGE_ARRAY_SIZE if layout.samples > 0 => reply.send(&[of_array(layers)]),
            CL_IMAGE_NUM_SAMPLES => reply.send(&[layout.samples as cl_uint]),
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_24_bit_depth_comes_back_with_its_bits_and_keeps_the_stencil() {
        let format = Format::of(glow::DEPTH24_STENCIL8).unwrap();
        let depths = (0..1 << 24).step_by(997).chain(0xFF_FF00..1 << 24);
        let texels: Vec<u8> = depths.flat_map(|it: u32| (it << 8 | 0x5A).to_ne_bytes()).collect();
        let layout =
            Layout::image(CL_MEM_OBJECT_IMAGE2D, Some(format), [texels.len() as i32 / 4, 1, 1]);
        let mut merged = vec![0x5A; texels.len()];
        merge_depths(format, &hold(layout.unwrap(), texels.clone()), &mut merged);
        assert!(merged == texels);
    }
}
