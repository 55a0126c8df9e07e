//! Faults in Intel's extensions for sub-groups.

use cl::sys::*;

use super::subgroup::replace;
use crate::Fault;
use crate::api::change_device_info;
use crate::intercept::intercept;
use crate::source::{misread, prepend, replace_form};
use crate::trial::{Intel, on};

const SHUFFLES: &str =
    "subgroup.intel_shuffle.uint subgroup.intel_shuffle_all_active.uint --no-join";

const EDGES: &str = "subgroup.intel_block_*.image_edges.uint --no-join";
const CHECKS_BOUNDS: &str = "image_blocks_check_bounds";

/// Moves blocks of uints in RGBA8 images pixel by pixel, for a driver that checks no bounds. A pixel
/// is written if `is_written` holds.
fn check_bounds(is_written: &str) {
    let helpers = include_str!("image_blocks.cl").replace("IS_WRITTEN", is_written);
    prepend("intel_sub_group_block_", &helpers);
    for (read, write, width) in [
        ("intel_sub_group_block_read", "intel_sub_group_block_write", 1),
        ("intel_sub_group_block_read2", "intel_sub_group_block_write2", 2),
        ("intel_sub_group_block_read4", "intel_sub_group_block_write4", 4),
        ("intel_sub_group_block_read8", "intel_sub_group_block_write8", 8),
    ] {
        let rows = |call: &dyn Fn(usize) -> String| Vec::from_iter((0..width).map(call)).join(", ");
        let reads = rows(&|row| format!("read_block_row(image, at, {row})"));
        let writes = rows(&|row| {
            let part = if width == 1 { String::new() } else { format!(".s{row}") };
            format!("write_block_row(image, at, {row}, (data){part})")
        });
        let whole = if width == 1 { "uint".into() } else { format!("uint{width}") };
        // A driver may run both sides of the choice, so the other one stays inside the image.
        let by_pixel = "IS_RGBA8(image) && (at).x % 4 == 0";
        let other = format!("{read}(image, {by_pixel} ? (int2)0 : (at))");
        replace_form(read, "image, at", &format!("{by_pixel} ? ({whole})({reads}) : {other}"));
        let writes = format!("IS_RGBA8(image) ? ({writes}) : {write}(image, at, data)");
        replace_form(write, "image, at, data", &writes);
    }
}

pub const FAULTS: &[Fault] = &[
    // It differs only in a partial sub-group.
    Fault::bug("intel_shuffle_down_turns_at_own_size", |_, _| {
        let delta = "(by) + (LANE + (by) < SIZE ? 0 : get_max_sub_group_size() - SIZE)";
        let wrong = format!("$(x, next, LANE + (by) < get_max_sub_group_size() ? (by) : {delta})");
        replace("intel_sub_group_shuffle_down", "x, next, by", &wrong)
    })
    .tried(&[on(Intel, SHUFFLES)]),
    Fault::bug("intel_shuffle_up_masks_delta", |_, _| {
        let wrong = "$(previous, x, (by) & (get_max_sub_group_size() - 1))";
        replace("intel_sub_group_shuffle_up", "previous, x, by", wrong)
    })
    .tried(&[on(Intel, SHUFFLES)]),
    Fault::bug("intel_wide_shuffle_has_one_source", |_, _| {
        let wrong = "$(x, sizeof(x) > 32 ? (x) : (next), by)";
        replace("intel_sub_group_shuffle_down", "x, next, by", wrong)
    })
    .tried(&[on(Intel, "subgroup.intel_shuffle_vector.float --no-join").saying("width16")]),
    Fault::bug("intel_char_max_is_unsigned", |_, _| {
        replace("intel_sub_group_reduce_max", "x", "$((uchar)(x))")
    })
    .tried(&[on(Intel, "subgroup.intel_reduce.char --no-join")]),
    Fault::bug("block_read_needs_16_bytes", |_, _| {
        let wrong = "intel_sub_group_block_read4((const global uint *)((uintptr_t)(p) & ~15ul))";
        replace_form("intel_sub_group_block_read4", "p", wrong)
    })
    .tried(&[on(Intel, "subgroup.intel_block_read.buffer.uint --no-join")]),
    Fault::bug("block_write_is_not_strided", |_, _| {
        let wrong = "vstore2(data, get_sub_group_local_id(), p)";
        replace_form("intel_sub_group_block_write_us2", "p, data", wrong)
    })
    .tried(&[on(Intel, "subgroup.intel_block_write.buffer.us --no-join")]),
    Fault::bug("image_block_read_needs_4_bytes", |_, _| {
        let wrong = "intel_sub_group_block_read_us2(image, (at) & (int2)(~3, ~0))";
        replace_form("intel_sub_group_block_read_us2", "image, at", wrong)
    })
    .tried(&[on(Intel, "subgroup.intel_block_read.image.us --no-join").saying("any_byte")]),
    Fault::oddity(CHECKS_BOUNDS, |_, _| check_bounds("all(inside == at)"))
        .tried(&[on(Intel, "subgroup.intel_block_*.image.uint --no-join")]),
    Fault::bug("image_block_writes_are_clamped", |_, _| check_bounds("true"))
        .tried(&[on(Intel, EDGES).against(CHECKS_BOUNDS)]),
    Fault::bug("required_sub_group_size_stops_at_32", |_, _| {
        misread("intel_reqd_sub_group_size(64)", "intel_reqd_sub_group_size(32)")
    })
    .tried(&[on(
        Intel,
        "subgroup.intel_required_size.holds subgroup.intel_required_size.compile_query",
    )]),
    Fault::bug("sub_group_sizes_start_at_zero", |table, _| {
        change_device_info(table, CL_DEVICE_SUB_GROUP_SIZES_INTEL, |first: &mut usize| *first = 0)
    })
    .tried(&[on(Intel, "subgroup.intel_required_size.listed")]),
    Fault::bug("spill_size_has_32_bits", |table, _| {
        intercept!(
            table.clGetKernelWorkGroupInfo,
            |next, kernel, device, query, size, value, size_ret| {
                if query != CL_KERNEL_SPILL_MEM_SIZE_INTEL {
                    return next(kernel, device, query, size, value, size_ret);
                }
                size_ret.as_mut().into_iter().for_each(|size| *size = size_of::<cl_uint>());
                value.cast::<cl_uint>().as_mut().into_iter().for_each(|spilled| *spilled = 0);
                CL_SUCCESS
            }
        );
    })
    .tried(&[on(Intel, "subgroup.intel_required_size.spill_query")]),
    Fault::oddity("one_sub_group_size_does_not_build", |_, _| {
        misread("intel_reqd_sub_group_size(64)", "intel_reqd_sub_group_size(unsupported)")
    })
    .tried(&[on(Intel, "subgroup.intel_required_size.holds")]),
];
