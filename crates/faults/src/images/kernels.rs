//! Faults in what kernels do with images and samplers.

use std::sync::atomic::{AtomicUsize, Ordering};

use cl::Table;
use cl::sys::*;

use crate::Fault;
use crate::intercept::intercept;
use crate::source::{prepend, replace_form};
use crate::trial::{Intel, on};

/// Replaces the forms of `builtin` that have two and three arguments by these expressions of `image`,
/// `b` and `c`, in which it is still what it was.
fn replace(builtin: &'static str, with_two: &str, with_three: &str) {
    replace_form(builtin, "image, b", with_two);
    replace_form(builtin, "image, b, c", with_three);
}

/// `change` is an expression of `image` and the result `(R)`.
fn change_result(builtin: &'static str, change: &str) {
    let of = |arguments: &str| change.replace("(R)", &format!("{builtin}({arguments})"));
    replace(builtin, &of("image, b"), &of("image, b, c"));
}

/// `change` is an expression of `image` and the colour `c`.
fn change_colour(builtin: &'static str, change: &str) {
    replace_form(builtin, "image, b, c", &format!("{builtin}(image, b, {change})"));
}

/// An expression that is `then` for images of one data type.
fn for_type(data_type: &str, then: &str, otherwise: &str) -> String {
    format!("(get_image_channel_data_type(image) == CLK_{data_type} ? {then} : {otherwise})")
}

/// `change` gets the addressing mode and the filter.
fn change_samplers(table: &mut Table, change: fn([cl_uint; 2]) -> [cl_uint; 2]) {
    intercept!(table.clCreateSampler, |next, context, normalized, addressing, filter, status| {
        let [addressing, filter] = change([addressing, filter]);
        next(context, normalized, addressing, filter, status)
    });
}

const INTEGERS: &str = "image.sample_nearest.1d.unsigned_int8 image.fetch_max.1d.unsigned_int8 \
    image.fetch.1d.signed_int16 image.store_extreme.1d.unsigned_int8 \
    image.fetch_as_sampled_max.1d.unsigned_int32";
const FENCES: &str = "image.fence_*.2d";
const ARGUMENTS: &str =
    "image.most_arguments.read_only image.most_arguments.write_only sampler.most_arguments";
const OTHERS: &str = "sampler.sample_linear_literal.1d image.describe.2d.signed_int8 \
    image.argument_error.2d image.clone_kernel";
const RAW_FORMATS: &str = "image.raw_formats image.copy_within.2d";
const FLOATS: &str = "image.sample_linear.1d.unorm_int8 image.sample_nearest.1d.unorm_int8 \
    image.fetch.1d.unorm_int8 image.store.1d.unorm_int8 image.passes.integer \
    image.sample_linear_middle.1d.unorm_int8";
const SWEEPS: &str = "image.fetch_sweep.2d.unorm_int16 image.fetch_sweep.2d.float";

pub const FAULTS: &[Fault] = &[
    Fault::bug("unorm8_is_read_over_256", |_, _| {
        let scale = for_type("UNORM_INT8", "255.0f / 256", "1.0f");
        change_result("read_imagef", &format!("(R) * {scale}"));
    }).tried(&[on(Intel, FLOATS)]),
    // Only the value 0x8000.
    Fault::bug("unorm16_middle_is_read_as_half", |_, _| {
        let middle = "((R) > 0.5f && (R) < 0.50001f ? 0.5f : (R))";
        change_result("read_imagef", &for_type("UNORM_INT16", middle, "(R)"));
    }).tried(&[on(Intel, SWEEPS)]),
    Fault::bug("signed_read_is_not_extended", |_, _| {
        change_result("read_imagei", &for_type("SIGNED_INT16", "(R) & 0xffff", "(R)"));
    }).tried(&[on(Intel, INTEGERS)]),
    // As rounding to fixed point does.
    Fault::bug("nearest_rounds_coordinates", |_, _| {
        let moved = "read_imageui(image, b, (c) + (__typeof__(c))0x1p-20f)";
        replace("read_imageui", "read_imageui(image, b)", moved);
    }).tried(&[on(Intel, INTEGERS)]),
    // Unnormalised coordinates in this range all stay in the first texel.
    Fault::oddity("normalized_coordinates_drift", |_, _| {
        let [low, high, drift] = ["0.01f", "0.99f", "0x1p-20f"].map(|it| format!("(__typeof__(c)){it}"));
        let moved = format!("read_imageui(image, b, (c) > {low} && (c) < {high} ? (c) - {drift} : (c))");
        replace("read_imageui", "read_imageui(image, b)", &moved);
    }).tried(&[on(Intel, INTEGERS)]),
    Fault::bug("fetch_coordinates_have_13_bits", |_, _| {
        replace("read_imageui", "read_imageui(image, (b) & 0x1fff)", "read_imageui(image, b, c)");
    }).tried(&[on(Intel, INTEGERS)]),
    Fault::bug("mirrored_repeat_repeats", |table, _| {
        change_samplers(table, |modes| match modes {
            [CL_ADDRESS_MIRRORED_REPEAT, filter] => [CL_ADDRESS_REPEAT, filter],
            other => other,
        });
    }).tried(&[on(Intel, FLOATS)]),
    Fault::bug("linear_filter_has_no_border", |table, _| {
        change_samplers(table, |modes| match modes {
            [CL_ADDRESS_CLAMP, CL_FILTER_LINEAR] => [CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR],
            other => other,
        });
    }).tried(&[on(Intel, FLOATS)]),
    Fault::bug("literal_sampler_loses_mirroring", |_, _| {
        prepend(
            "sampler_t",
            "#undef CLK_ADDRESS_MIRRORED_REPEAT\n#define CLK_ADDRESS_MIRRORED_REPEAT CLK_ADDRESS_REPEAT",
        );
    }).tried(&[on(Intel, OTHERS)]),
    Fault::bug("unorm8_write_truncates", |_, _| {
        change_colour("write_imagef", &for_type("UNORM_INT8", "floor((c) * 255) / 255", "(c)"));
    }).tried(&[on(Intel, FLOATS).saying("was given the colour").short()]),
    Fault::bug("half_write_ties_go_to_zero", |_, _| {
        change_colour("write_imagef", &for_type("HALF_FLOAT", "(c) * 0x1.fffffep-1f", "(c)"));
    }).tried(&[on(Intel, "image.store_ties.1d")]),
    Fault::bug("unsigned_write_wraps", |_, _| {
        change_colour("write_imageui", &for_type("UNSIGNED_INT8", "(c) & 0xffu", "(c)"));
    }).tried(&[on(Intel, INTEGERS)]),
    Fault::bug("unsigned_write_saturates_as_signed", |_, _| {
        change_colour("write_imageui", "min(c, (uint)INT_MAX)");
    }).tried(&[on(Intel, FENCES)]),
    Fault::bug("image_barrier_is_dropped", |_, _| {
        prepend(
            "CLK_IMAGE_MEM_FENCE",
            "#define work_group_barrier(flags) if ((flags) != CLK_IMAGE_MEM_FENCE) work_group_barrier(flags)",
        );
    }).tried(&[on(Intel, FENCES)]),
    Fault::bug("image_height_is_even", |_, _| {
        prepend(
            "get_image_height",
            "#define get_image_height(image) (get_image_height(image) + 1 & ~1)",
        );
    }).tried(&[on(Intel, OTHERS)]),
    Fault::bug("late_handle_arguments_alias", |table, _| {
        const LAST_SLOT: cl_uint = 12;
        static HANDLE: AtomicUsize = AtomicUsize::new(0);
        intercept!(table.clSetKernelArg, |next, kernel, index, size, value| {
            if index < LAST_SLOT || size != size_of::<cl_mem>() || value.is_null() {
                return next(kernel, index, size, value);
            }
            if index == LAST_SLOT {
                HANDLE.store(value.cast::<usize>().read_unaligned(), Ordering::Relaxed);
            }
            next(kernel, index, size, HANDLE.as_ptr().cast_const().cast())
        });
    }).tried(&[on(Intel, ARGUMENTS)]),
    Fault::bug("buffer_for_image_wrong_error", |table, _| {
        intercept!(table.clSetKernelArg, |next, kernel, index, size, value| {
            match next(kernel, index, size, value) {
                CL_INVALID_MEM_OBJECT => CL_INVALID_ARG_VALUE,
                status => status,
            }
        });
    }).tried(&[on(Intel, OTHERS)]),
    // It only lists them, after the driver's own.
    Fault::oddity("lists_raw_formats", |table, _| {
        crate::advertise::advertise(table, "cl_ext_image_raw10_raw12");
        intercept!(
            table.clGetSupportedImageFormats,
            |next, context, flags, kind, room, formats, count| {
                const RAW: [cl_channel_type; 2] = [0x10e3, 0x10e4];
                let mut own = 0;
                let status = next(context, flags, kind, room, formats, &mut own);
                for (slot, image_channel_data_type) in
                    (own..room).zip(RAW).filter(|_| !formats.is_null())
                {
                    *formats.add(slot as usize) =
                        cl_image_format { image_channel_order: CL_R, image_channel_data_type };
                }
                count.as_mut().into_iter().for_each(|count| *count = own + RAW.len() as cl_uint);
                status
            }
        );
    }).tried(&[on(Intel, RAW_FORMATS)]),
    Fault::bug("raw_formats_are_only_advertised", |table, _| {
        crate::advertise::advertise(table, "cl_ext_image_raw10_raw12");
    }).tried(&[on(Intel, RAW_FORMATS).against("lists_raw_formats")]),
    Fault::oddity("filter_weights_have_8_bits", |_, _| {
        prepend("read_imagef", include_str!("coarse_weights.cl"));
        replace(
            "read_imagef",
            "read_imagef(image, b)",
            "differs(read_imagef(image, b, c), SNAPPED(image, b, c, -1)) \
             && differs(read_imagef(image, b, c), SNAPPED(image, b, c, 2)) \
             ? SNAPPED(image, b, c, 0) : read_imagef(image, b, c)",
        );
    }).tried(&[on(Intel, FLOATS)]),
    Fault::bug("filter_weights_have_no_bits", |table, _| {
        change_samplers(table, |[addressing, _]| [addressing, CL_FILTER_NEAREST]);
    }).tried(&[on(Intel, FLOATS)]),
    Fault::oddity("image_reads_flush_subnormals", |_, _| {
        change_result("read_imagef", "(fabs((R)) < FLT_MIN ? (R) * 0.0f : (R))");
    }).tried(&[on(Intel, SWEEPS)]),
];
