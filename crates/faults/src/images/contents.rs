//! Faults in the texels that fills and reads give.

use std::slice;

use cl::Table;
use cl::sys::*;

use super::hooks::image_info;
use crate::Fault;
use crate::intercept::intercept;
use crate::trial::{Intel, on};

/// Passes each component of a four-component fill colour through `change`, with the data type.
fn change_fill_colours(table: &mut Table, change: fn(cl_channel_type, u32) -> u32) {
    let driver = *table;
    intercept!(table.clEnqueueFillImage, |next,
                                          queue,
                                          image,
                                          colour,
                                          origin,
                                          region,
                                          count,
                                          list,
                                          event| {
        let [order, data_type]: [cl_uint; 2] = image_info(&driver, image, CL_IMAGE_FORMAT);
        if colour.is_null() || [CL_DEPTH, CL_sRGBA, CL_sBGRA].contains(&order) {
            return next(queue, image, colour, origin, region, count, list, event);
        }
        let changed = colour
            .cast::<[u32; 4]>()
            .read_unaligned()
            .map(|component| change(data_type, component));
        next(queue, image, changed.as_ptr().cast(), origin, region, count, list, event)
    });
}

/// Rounds a component of a normalised type to a whole step with `round`.
fn rounded(data_type: cl_channel_type, component: u32, round: fn(f64) -> f64) -> u32 {
    let steps = match data_type {
        CL_UNORM_INT8 => 255.0,
        CL_UNORM_INT16 => 65535.0,
        CL_SNORM_INT8 => 127.0,
        CL_SNORM_INT16 => 32767.0,
        _ => return component,
    };
    ((round(f64::from(f32::from_bits(component).clamp(-1.0, 1.0)) * steps) / steps) as f32)
        .to_bits()
}

const FILLS: &str = "image.fill.2d image.fill_extreme.2d.signed_int8";

pub const FAULTS: &[Fault] = &[
    Fault::oddity("fill_truncates", |table, _| {
        change_fill_colours(table, |data_type, component| rounded(data_type, component, f64::trunc))
    })
    .tried(&[on(Intel, FILLS)]),
    Fault::bug("fill_has_half_precision", |table, _| {
        change_fill_colours(table, |data_type, component| match data_type {
            CL_UNORM_INT16 | CL_SNORM_INT16 => component & !0x1fff,
            _ => component,
        });
    })
    .tried(&[on(Intel, FILLS).saying("was given the colour")]),
    Fault::oddity("fill_wraps_integers", |table, _| {
        change_fill_colours(table, |data_type, component| match data_type {
            CL_SIGNED_INT8 => i32::from(component as i8) as u32,
            CL_SIGNED_INT16 => i32::from(component as i16) as u32,
            CL_UNSIGNED_INT8 => component & 0xff,
            CL_UNSIGNED_INT16 => component & 0xffff,
            _ => component,
        });
    })
    .tried(&[on(Intel, FILLS)]),
    Fault::bug("image_read_loses_minus_zero", |table, _| {
        let driver = *table;
        intercept!(table.clEnqueueReadImage, |next,
                                              queue,
                                              image,
                                              blocks,
                                              origin,
                                              region,
                                              row,
                                              slice,
                                              host,
                                              count,
                                              list,
                                              event| {
            let status =
                next(queue, image, blocks, origin, region, row, slice, host, count, list, event);
            let format: [cl_uint; 2] = image_info(&driver, image, CL_IMAGE_FORMAT);
            if status == CL_SUCCESS && blocks == CL_TRUE && format == [CL_RGBA, CL_FLOAT] {
                slice::from_raw_parts_mut(host.cast::<f32>(), 4 * *region)
                    .iter_mut()
                    .for_each(|value| *value += 0.0);
            }
            status
        });
    })
    .tried(&[on(Intel, "image.special_bits")]),
    Fault::oddity("fill_rounds_up_at_the_bound", |table, _| {
        change_fill_colours(table, |data_type, component| {
            rounded(data_type, component, |steps| (steps + 0.599).floor())
        });
    })
    .tried(&[on(Intel, FILLS)]),
];
