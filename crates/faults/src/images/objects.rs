//! Faults in making images and samplers, and in what is said about them.

use std::ptr;

use cl::Table;
use cl::sys::*;

use super::hooks::{image_info, refuse};
use crate::Fault;
use crate::intercept::intercept;
use crate::trial::{Intel, Pocl7, on};

/// `change` may refuse the image.
fn change_descriptors(table: &mut Table, change: fn(&mut cl_image_desc) -> Result<(), cl_int>) {
    intercept!(table.clCreateImage, |next, context, flags, format, descriptor, host, status| {
        let Some(mut changed) = descriptor.as_ref().copied() else {
            return next(context, flags, format, descriptor, host, status);
        };
        match change(&mut changed) {
            Ok(()) => next(context, flags, format, &changed, host, status),
            Err(code) => refuse(status, code),
        }
    });
}

fn swap_creation_error(table: &mut Table, from: cl_int, to: cl_int) {
    intercept!(table.clCreateImage, |next, context, flags, format, descriptor, host, status| {
        let image = next(context, flags, format, descriptor, host, status);
        if status.as_ref() == Some(&from) { refuse(status, to) } else { image }
    });
}

/// Lists only the orders that `keep` takes. `counted` gets their number and the caller's room.
fn change_format_lists(
    table: &mut Table,
    keep: impl Fn(cl_channel_order) -> bool + Send + Sync + 'static,
    counted: fn(usize, usize) -> usize,
) {
    intercept!(
        table.clGetSupportedImageFormats,
        |next, context, flags, kind, room, formats, count| {
            if room == 0 && !formats.is_null() {
                return CL_INVALID_VALUE;
            }
            let (mut all, mut listed) = (vec![[0 as cl_uint; 2]; 1024], 0);
            let status = next(
                context,
                flags,
                kind,
                all.len() as cl_uint,
                all.as_mut_ptr().cast(),
                &mut listed,
            );
            all.truncate(listed as usize);
            all.retain(|[order, _]| keep(*order));
            let room = if formats.is_null() { usize::MAX } else { room as usize };
            if !formats.is_null() {
                formats.cast::<[cl_uint; 2]>().copy_from(all.as_ptr(), all.len().min(room));
            }
            count
                .as_mut()
                .into_iter()
                .for_each(|count| *count = counted(all.len(), room) as cl_uint);
            status
        }
    );
}

const PITCHES: &str = "image.create.2d.float image.use_host_ptr.2d.float image.create_2d \
    image.info_pitch.2d.float image.from_buffer.2d.float image.from_*_buffer.2d image.create_slice_pitch";

pub const FAULTS: &[Fault] =
    &[
        Fault::bug("destructors_are_only_for_buffers", |table, _| {
            let driver = *table;
            intercept!(table.clSetMemObjectDestructorCallback, |next, memory, callback, data| {
                match image_info::<usize>(&driver, memory, CL_IMAGE_WIDTH) {
                    0 => next(memory, callback, data),
                    _ => CL_INVALID_MEM_OBJECT,
                }
            });
        })
        .tried(&[on(Intel, "image.destructor.2d")]),
        Fault::bug("image_creation_ignores_pitches", |table, _| {
            change_descriptors(table, |descriptor| {
                (descriptor.image_row_pitch, descriptor.image_slice_pitch) = (0, 0);
                Ok(())
            });
            intercept!(
                table.clCreateImage2D,
                |next, context, flags, format, width, height, row, host, status| {
                    next(context, flags, format, width, height, 0, host, status)
                }
            );
        })
        .tried(&[on(Intel, PITCHES)]),
        Fault::bug("image_needs_two_slices", |table, _| {
            change_descriptors(table, |descriptor| {
                match (descriptor.image_type, descriptor.image_depth) {
                    (CL_MEM_OBJECT_IMAGE3D, 1) => Err(CL_INVALID_IMAGE_SIZE),
                    _ => Ok(()),
                }
            });
        })
        .tried(&[on(Intel, "image.create_one_slice")]),
        Fault::bug("image_forgets_properties", |table, _| {
            intercept!(
                table.clCreateImageWithProperties,
                |next, context, properties, flags, format, descriptor, host, status| {
                    next(context, ptr::null(), flags, format, descriptor, host, status)
                }
            );
        })
        .tried(&[on(Intel, "image.properties.2d")]),
        Fault::bug("flat_image_has_depth_one", |table, _| {
            intercept!(table.clGetImageInfo, |next, image, query, size, value, size_ret| {
                let status = next(image, query, size, value, size_ret);
                if let (CL_SUCCESS, CL_IMAGE_DEPTH, Some(depth)) =
                    (status, query, value.cast::<usize>().as_mut())
                {
                    *depth = 1.max(*depth);
                }
                status
            });
        })
        .tried(&[on(Intel, "image.info.2d.float image.info_max.2d.float image.memory_info.2d")]),
        Fault::bug("image_flags_wrong_error", |table, _| {
            swap_creation_error(table, CL_INVALID_VALUE, CL_INVALID_OPERATION)
        })
        .tried(&[on(Intel, "image.create_error.contradictory_flags")]),
        // The parameter is an order's value, in hexadecimal.
        Fault::bug("formats_omit_order", |table, order| {
            let omitted = cl_channel_order::from_str_radix(order, 16).expect("a hexadecimal order");
            change_format_lists(table, move |order| order != omitted, |all, _| all);
        })
        .tried(&[on(Intel, "image.minimum_formats.2d image.consistency").given("10BD")]),
        Fault::bug("format_count_is_what_fits", |table, _| {
            change_format_lists(table, |_| true, usize::min)
        })
        .tried(&[on(Pocl7, "image.format_count.2d")]),
        Fault::bug("formats_accept_no_entries", |table, _| {
            intercept!(
                table.clGetSupportedImageFormats,
                |next, context, flags, kind, room, formats, count| {
                    next(
                        context,
                        flags,
                        kind,
                        room,
                        if room == 0 { ptr::null_mut() } else { formats },
                        count,
                    )
                }
            );
        })
        .tried(&[on(Intel, "image.formats_error.no_entries")]),
        Fault::bug("sampler_falls_back_to_repeat", |table, _| {
            intercept!(
                table.clCreateSampler,
                |next, context, normalized, addressing, filter, status| {
                    let known = (CL_ADDRESS_NONE..=CL_ADDRESS_REPEAT).contains(&addressing);
                    next(
                        context,
                        normalized,
                        if known { addressing } else { CL_ADDRESS_REPEAT },
                        filter,
                        status,
                    )
                }
            );
        })
        .tried(&[on(Intel, "sampler.create.plain sampler.create_error.addressing_mode")]),
        Fault::bug("sampler_release_does_nothing", |table, _| {
            intercept!(table.clReleaseSampler, |next, sampler| CL_SUCCESS);
        })
        .tried(&[on(Intel, "sampler.references sampler.release_error.null")]),
        Fault::oddity("few_image_formats", |table, _| {
            const REQUIRED: &[cl_channel_order] = &[CL_R, CL_RGBA, CL_BGRA, CL_DEPTH];
            change_format_lists(table, |order| REQUIRED.contains(&order), |all, _| all);
        })
        .tried(&[on(Intel, "image.minimum_formats image.consistency image.read.2d")]),
        Fault::oddity("image_size_is_a_descriptor_error", |table, _| {
            swap_creation_error(table, CL_INVALID_IMAGE_SIZE, CL_INVALID_IMAGE_DESCRIPTOR);
        })
        .tried(&[on(Intel, "image.create_error.too_large")]),
    ];
