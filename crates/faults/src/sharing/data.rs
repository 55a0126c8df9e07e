//! Wrong data: pitches, planes, sub-resources and stale copies.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;

use cl::Table;
use cl::sys::cl_d3d10::CL_IMAGE_D3D10_SUBRESOURCE_KHR;
use cl::sys::cl_d3d11::CL_IMAGE_D3D11_SUBRESOURCE_KHR;
use cl::sys::cl_dx9_media_sharing::CL_IMAGE_DX9_MEDIA_PLANE_KHR;
use cl::sys::*;

use super::contents::{Contents, UNCHANGED, on_handover};
use super::{intercept_each, intercept_textures};
use crate::Fault;
use crate::intercept::intercept;
use crate::trial::wine;

/// Leaves these bytes as they were at the last handover.
fn keep(contents: &mut Contents, earlier: Option<&[u8]>, range: Range<usize>) {
    if let Some(earlier) = earlier {
        contents.bytes[range.clone()].copy_from_slice(&earlier[range]);
    }
}

fn swap_red_and_blue(contents: &mut Contents, _: Option<&[u8]>) {
    if contents.order == Some(CL_BGRA) {
        contents.bytes.chunks_mut(4).for_each(|texel| texel.swap(0, 2));
    }
}

/// The index or plane that each image was asked for, whichever it got.
static ASKED_FOR: Mutex<BTreeMap<usize, cl_uint>> = Mutex::new(BTreeMap::new());

fn remember(image: cl_mem, asked_for: cl_uint) -> cl_mem {
    ASKED_FOR.lock().expect("no holder panics").insert(image as usize, asked_for);
    image
}

/// Keeps the queries from giving a mix-up away, so that only the data shows it.
fn answer_as_asked(table: &mut Table) {
    const QUERIES: [cl_image_info; 3] = [
        CL_IMAGE_D3D11_SUBRESOURCE_KHR,
        CL_IMAGE_D3D10_SUBRESOURCE_KHR,
        CL_IMAGE_DX9_MEDIA_PLANE_KHR,
    ];
    intercept!(table.clGetImageInfo, |next, image, query, size, value, size_ret| {
        let status = next(image, query, size, value, size_ret);
        let asked_for = ASKED_FOR.lock().expect("no holder panics").get(&(image as usize)).copied();
        if let Some(asked_for) = asked_for
            .filter(|_| status == CL_SUCCESS && !value.is_null() && QUERIES.contains(&query))
        {
            *value.cast() = asked_for;
        }
        status
    });
}

const SHARED_ACCESS: &str = "d3d11.access.buffer d3d10.access.texture2d dx9.access.d3d9.nv12";
const SHARED_DATA: &str = "d3d1*.texture*d.r8_unorm d3d1*.texture2d.b8g8r8a8_unorm d3d1*.buffer.vertex \
    dx9.surface.d3d9ex.nv12 dx9.surface.d3d9ex.yv12 dx9.surface.dxva.a8r8g8b8 dx9.kernel.d3d9";

pub const FAULTS: &[Fault] = &[
    // Takes rows for tightly packed, where Direct3D pads them to four bytes.
    Fault::bug("acquire_ignores_row_pitch", |table, _| {
        let shear = |contents: &mut Contents, _: Option<&[u8]>| {
            let (row, length) = (contents.row(), contents.bytes.len());
            let padded = contents
                .bytes
                .chunks(row)
                .flat_map(|row| [row, &[0; 3][..row.len().next_multiple_of(4) - row.len()]]);
            contents.bytes = padded.flatten().copied().take(length).collect();
        };
        on_handover(table, shear, UNCHANGED);
    })
    .tried(&[wine(SHARED_DATA)]),
    Fault::bug("release_drops_odd_row", |table, _| {
        on_handover(table, UNCHANGED, |contents, earlier| {
            let end = contents.bytes.len();
            if contents.order.is_some() && contents.size[1] % 2 == 1 {
                keep(contents, earlier, end - contents.row()..end);
            }
        });
    })
    .tried(&[wine(SHARED_DATA)]),
    Fault::bug("release_drops_buffer_tail", |table, _| {
        on_handover(table, UNCHANGED, |contents, earlier| {
            let end = contents.bytes.len();
            if contents.order.is_none() {
                keep(contents, earlier, end - end % 4..end);
            }
        });
    })
    .tried(&[wine(SHARED_DATA)]),
    Fault::bug("acquire_repeats_middle_slice", |table, _| {
        let repeat = |contents: &mut Contents, _: Option<&[u8]>| {
            let (slice, middle) = (contents.row() * contents.size[1], contents.size[2] / 2);
            if middle > 2 {
                contents.bytes.copy_within((middle - 1) * slice..middle * slice, middle * slice);
            }
        };
        on_handover(table, repeat, UNCHANGED);
    })
    .tried(&[wine(SHARED_DATA)]),
    Fault::bug("release_loses_one_inner_byte", |table, _| {
        on_handover(table, UNCHANGED, |contents, earlier| {
            let place = contents.bytes.len() / 2 + contents.row() / 3;
            if contents.bytes.len() > 4096 {
                keep(contents, earlier, place..place + 1);
            }
        });
    })
    .tried(&[
        wine(SHARED_DATA),
        wine("d3d1*.render.sampled.r8g8b8a8_unorm").saying("as a Direct3D shader read it"),
        wine("d3d11.texture*d.r8_unorm d3d11.buffer.index").beside("nvidia").against("nvidia"),
    ]),
    // A round trip hides it.
    Fault::bug("bgra_shared_as_rgba", |table, _| {
        on_handover(table, swap_red_and_blue, swap_red_and_blue)
    })
    .tried(&[wine(SHARED_DATA)]),
    Fault::bug("second_acquire_is_stale", |table, _| {
        on_handover(
            table,
            |contents, earlier| keep(contents, earlier, 0..contents.bytes.len()),
            UNCHANGED,
        );
    })
    .tried(&[wine(SHARED_DATA)]),
    // The flag limits kernels; what a kernel does not write must stay.
    Fault::bug("write_only_is_not_copied_in", |table, _| {
        let forget = |contents: &mut Contents, _: Option<&[u8]>| {
            if contents.flags & CL_MEM_WRITE_ONLY != 0 {
                contents.bytes.fill(0);
            }
        };
        on_handover(table, forget, UNCHANGED);
    })
    .tried(&[wine(SHARED_ACCESS)]),
    // Right for the first slices of an array, and for every mip level of them.
    Fault::bug("subresource_wraps_at_1152", |table, _| {
        intercept_textures!(table, |next, context, flags, texture, index, status| {
            remember(
                next(
                    context,
                    flags,
                    texture,
                    if index < 2304 { index % 1152 } else { index },
                    status,
                ),
                index,
            )
        });
        answer_as_asked(table);
    })
    .tried(&[wine("d3d11.texture2d.shape.256x256*")]),
    Fault::bug("yv12_planes_swapped", |table, _| {
        let release = table.clReleaseMemObject.expect("core");
        intercept!(
            table.clCreateFromDX9MediaSurfaceKHR,
            |next, context, flags, adapter, surface, plane, status| {
                let third = if plane == 1 {
                    next(context, flags, adapter, surface, 2, status)
                } else {
                    std::ptr::null_mut()
                };
                let image = match plane {
                    1 if !third.is_null() => third,
                    2 => {
                        let asked_for = next(context, flags, adapter, surface, 2, status);
                        if asked_for.is_null() {
                            return asked_for;
                        }
                        release(asked_for);
                        next(context, flags, adapter, surface, 1, status)
                    }
                    _ => next(context, flags, adapter, surface, plane, status),
                };
                remember(image, plane)
            }
        );
        answer_as_asked(table);
    })
    .tried(&[wine(SHARED_DATA)]),
    Fault::oddity("handovers_block", |table, _| on_handover(table, UNCHANGED, UNCHANGED))
        .tried(&[wine(SHARED_DATA)]),
];
