//! Faults in where an image command goes, and when.

use cl::Table;
use cl::sys::*;

use super::hooks::{Command, change_commands};
use crate::Fault;
use crate::intercept::intercept;
use crate::trial::{Intel, on};

/// The parameter of such a fault names one function; without it, all are changed.
fn change(table: &mut Table, only: &'static str, change: fn(&mut Command)) {
    change_commands(
        table,
        |_| 3,
        move |command| {
            if only.is_empty() || only == command.function {
                change(command);
            }
            Ok(())
        },
    );
}

fn change_mapped_pitches(table: &mut Table, change: fn(&mut usize, &mut usize)) {
    intercept!(table.clEnqueueMapImage, |next,
                                         queue,
                                         image,
                                         blocks,
                                         flags,
                                         origin,
                                         region,
                                         row,
                                         slice,
                                         count,
                                         list,
                                         event,
                                         status| {
        let mapped = next(
            queue, image, blocks, flags, origin, region, row, slice, count, list, event, status,
        );
        if let (false, Some(row), Some(slice)) = (mapped.is_null(), row.as_mut(), slice.as_mut()) {
            change(row, slice);
        }
        mapped
    });
}

const REGIONS: &str = "image.read.2d.float image.write.2d.float image.map_*.2d.float \
    image.copy_*_buffer.2d.float image.copy.2d_to_3d.float image.copy_within.2d \
    image.fill_region.2d.float image.from_image.srgba_of_rgba image.map_hosted.2d";
const LARGEST: &str = "image.read_max.2d.float image.write_max.2d.float image.fill_max.2d.float \
    image.copy_*_buffer_max.2d.float image.copy_max.2d_to_2d.float";

pub const FAULTS: &[Fault] =
    &[
        Fault::bug("image_origin_is_even", |table, only| {
            change(table, only, |command| {
                command.images.iter_mut().for_each(|(_, origin)| origin[1] &= !1)
            });
        })
        .tried(&[on(Intel, REGIONS)]),
        Fault::bug("image_coordinates_have_10_bits", |table, only| {
            change(table, only, |command| {
                command.region = command.region.map(|side| side.min(1 << 10));
                command.images.iter_mut().for_each(|(_, origin)| origin[0] %= 1 << 10);
            });
        })
        .tried(&[on(Intel, LARGEST), on(Intel, "image.limits.2d").given("clEnqueueWriteImage")]),
        // As when only the first piece goes through a staging buffer.
        Fault::bug("image_commands_stop_after_200000_texels", |table, only| {
            change(table, only, |command| {
                let [width, height, depth] = command.region;
                command.region[1] = height.min((200_000 / (width * depth).max(1)).max(1));
            });
        })
        .tried(&[on(Intel, "image.read_large.2d image.copy_large.3d")]),
        Fault::bug("image_slice_pitch_is_ignored", |table, only| {
            change(table, only, |command| command.slice_pitch = 0)
        })
        .tried(&[on(Intel, "image.read_slice_pitch.3d image.write_slice_pitch.3d")]),
        Fault::bug("image_buffer_offset_is_aligned", |table, only| {
            change(table, only, |command| command.buffer_offset &= !3)
        })
        .tried(&[on(Intel, "image.*_odd_offset.2d")]),
        Fault::bug("image_wait_list_cut_at_two", |table, only| {
            change(table, only, |command| command.wait_count = command.wait_count.min(2));
        })
        .tried(&[on(Intel, "image.wait_list")]),
        Fault::bug("mapped_row_pitch_has_15_bits", |table, _| {
            change_mapped_pitches(table, |row, _| *row %= 1 << 15)
        })
        .tried(&[on(Intel, "image.map_*_max.2d.float")]),
        Fault::bug("mapped_slice_pitch_is_never_zero", |table, _| {
            change_mapped_pitches(table, |row, slice| *slice = *row.max(slice))
        })
        .tried(&[on(Intel, "image.map_pitches.2d")]),
        Fault::bug("image_copy_overlap_wrong_error", |table, _| {
            intercept!(
                table.clEnqueueCopyImage,
                |next, queue, from, to, source, target, region, count, list, event| {
                    match next(queue, from, to, source, target, region, count, list, event) {
                        CL_MEM_COPY_OVERLAP => CL_INVALID_VALUE,
                        status => status,
                    }
                }
            );
        })
        .tried(&[on(Intel, "image.copy_error.overlap")]),
    ];
