//! Faults in constants, control flow, address spaces, barriers and asynchronous copies.

use std::ptr;

use cl::Table;
use cl::sys::*;

use crate::Fault;
use crate::api::change_device_info;
use crate::intercept::intercept;
use crate::launch::on_launch;
use crate::runtime::device::change_answers;
use crate::source::{misread, prepend, redefine, rewrite};
use crate::trial::{Intel, on};

/// Both extensions, made of plain copies and a barrier.
fn offer_extended_copies(table: &mut Table, _: &str) {
    change_answers(table, &[CL_DEVICE_EXTENSIONS], |listed| {
        [&b"cl_khr_extended_async_copies cl_khr_async_work_group_copy_fence "[..], &listed].concat()
    });
    let copy = |(to, from): (&str, &str)| {
        format!(
            "static event_t __attribute__((overloadable)) async_work_group_copy_3D3D({to} void *to, size_t to_at,
                 const {from} void *from, size_t from_at, size_t bytes, size_t line, size_t lines, size_t planes,
                 size_t from_line, size_t from_plane, size_t to_line, size_t to_plane, event_t event) {{
                 for (size_t p = 0; p < planes; p++) for (size_t l = 0; l < lines; l++)
                     event = async_work_group_copy(({to} uchar *)to + (to_at + p * to_plane + l * to_line) * bytes,
                         (const {from} uchar *)from + (from_at + p * from_plane + l * from_line) * bytes, line * bytes, event);
                 return event;
             }}\n"
        )
    };
    let copies = [("local", "global"), ("global", "local")].map(copy).concat();
    let text = format!(
        "#define async_work_group_copy_3D3D copy_planes\n{copies}\
         #define async_work_group_copy_2D2D(t, ta, f, fa, b, n, l, fl, tl, e) copy_planes(t, ta, f, fa, b, n, l, 1, fl, 0, tl, 0, e)\n\
         #define async_work_group_copy_fence(flags) barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"
    );
    prepend("async_work_group_copy_", &text);
}

/// An embedded device with the least local memory and the fewest constant arguments.
fn least_embedded_memories(table: &mut Table, _: &str) {
    const LOCAL_BYTES: cl_ulong = 1 << 10;
    const CONSTANTS: cl_uint = 4;
    change_answers(table, &[CL_DEVICE_PROFILE], |_| b"EMBEDDED_PROFILE\0".to_vec());
    change_device_info(table, CL_DEVICE_LOCAL_MEM_SIZE, |most: &mut cl_ulong| *most = LOCAL_BYTES);
    change_device_info(table, CL_DEVICE_MAX_CONSTANT_ARGS, |most: &mut cl_uint| *most = CONSTANTS);
    rewrite(|text| {
        let constants = text.split_whitespace().filter(|word| *word == "constant").count();
        if constants > CONSTANTS as usize { "#error too many constants".into() } else { text }
    });
    let ask = table.clGetKernelWorkGroupInfo.expect("the driver has it");
    on_launch!(table, |launch| {
        let mut used: cl_ulong = 0;
        let (size, value) = (size_of_val(&used), (&raw mut used).cast());
        ask(launch.kernel, ptr::null_mut(), CL_KERNEL_LOCAL_MEM_SIZE, size, value, ptr::null_mut());
        if used > LOCAL_BYTES { CL_OUT_OF_RESOURCES } else { launch.send() }
    });
}

const GUARDED: &str = "lang.barrier.guarded";
const LAYOUTS: &str = "vector.alignment.half vector.packed.half vector.vec_step.double";
const FACTS: &str = "lang.constants.float lang.constants.double lang.attribute.packed --no-join";
const ITEMS: &str = "lang.flow.loops lang.idiom.divide.uint --no-join";
const COPIES: &str = "lang.async.copy.int lang.async.strided_copy.int --no-join";
const VARIABLES: &str = "lang.variable.atomic_int lang.variable.largest";
const GENERIC: &str = "lang.generic.choices --no-join";
const LITTLE_ROOM: &str =
    "lang.barrier.both lang.local_space.argument lang.generic.vectors.short --no-join";

pub const FAULTS: &[Fault] = &[
    // The exponent of the least normal number, which C counts from one higher.
    Fault::bug("least_exponent_is_one_less", |_, _| redefine("FLT_MIN_EXP", " -126")).tried(&[on(Intel, FACTS)]),
    Fault::bug("double_pi_has_float_precision", |_, _| redefine("M_PI", " ((double)M_PI_F)")).tried(&[on(Intel, FACTS)]),
    Fault::bug("packed_is_ignored", |_, _| redefine("packed", " unused")).tried(&[on(Intel, FACTS), on(Intel, LAYOUTS)]),
    Fault::bug("to_local_rounds_down", |_, _| {
        redefine("to_local", "(p) ((local void *)((uintptr_t)to_local(p) & ~7))")
    }).tried(&[on(Intel, GENERIC)]),
    Fault::bug("continue_leaves_loop", |_, _| redefine("continue", " break")).tried(&[on(Intel, "enqueue.block.control_flow --no-join"), on(Intel, ITEMS)]),
    // As a multiplication by a reciprocal that is too short: right for small values.
    Fault::bug("division_by_seven_in_float", |_, _| misread(" / 7)", " / 7.0f)")).tried(&[on(Intel, ITEMS)]),
    Fault::bug("barrier_without_local_flag_is_dropped", |_, _| {
        redefine(
            "barrier",
            "(flags) do { if ((flags) & CLK_LOCAL_MEM_FENCE) barrier(flags); } while (0)",
        )
    }).tried(&[on(Intel, "lang.barrier.global lang.barrier.order.*.global --no-join")]),
    // A group of one needs no loop over its items, and with that loop goes the rest of the kernel.
    Fault::bug("lone_item_stops_at_barrier", |_, _| {
        redefine("barrier", "(flags) do { if (get_local_size(0) == 1) return; barrier(flags); } while (0)")
    }).tried(&[on(Intel, GUARDED).changing(GUARDED)]),
    Fault::bug("async_copy_drops_odd_tail", |_, _| {
        redefine(
            "async_work_group_copy",
            "(to, from, n, event) async_work_group_copy(to, from, (n) > get_local_size(0) ? (n) & ~1 : (n), event)",
        )
    }).tried(&[on(Intel, COPIES)]),
    Fault::bug("async_copy_count_has_twelve_bits", |_, _| {
        redefine("async_work_group_copy", "(to, from, n, event) async_work_group_copy(to, from, (n) & 4095, event)")
    }).tried(&[on(Intel, "lang.async.large.copy.uchar lang.async.copy.uchar --no-join").changing("lang.async.large.copy.uchar")]),
    // As if the private memory of one sub-group were all that it knew.
    Fault::bug("to_private_knows_32_items", |_, _| {
        redefine("to_private", "(p) (get_local_id(0) < 32 ? to_private(p) : 0)")
    }).tried(&[on(Intel, "lang.generic.large_groups lang.generic.casts --no-join").changing("lang.generic.large_groups.known lang.generic.large_groups.chosen")]),
    // Each row of the group gets an equal share, and nobody the rest.
    Fault::bug("async_copy_shared_among_rows", |_, _| {
        redefine(
            "async_work_group_copy",
            "(to, from, n, event) async_work_group_copy(to, from, (n) - (n) % get_local_size(1), event)",
        )
    }).tried(&[on(Intel, "lang.async.shapes.copy lang.async.copy.int --no-join").changing("lang.async.shapes.copy")]),
    Fault::bug("strided_copy_takes_even_strides_as_odd", |_, _| {
        redefine(
            "async_work_group_strided_copy",
            "(to, from, n, stride, event) async_work_group_strided_copy(to, from, n, (stride) - 1 | 1, event)",
        )
    }).tried(&[on(Intel, COPIES)]),
    Fault::bug("atomic_variables_start_at_zero", |_, _| redefine("ATOMIC_VAR_INIT", "(value) 0")).tried(&[on(Intel, VARIABLES)]),
    Fault::bug("variables_counted_in_words", |table, _| {
        intercept!(
            table.clGetProgramBuildInfo,
            |next, program, device, query, size, value, size_ret| {
                let status = next(program, device, query, size, value, size_ret);
                if query == CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE
                    && status == CL_SUCCESS
                    && !value.is_null()
                {
                    *value.cast::<usize>() /= 4;
                }
                status
            }
        );
    }).tried(&[on(Intel, VARIABLES)]),
    Fault::oddity("one_fence_for_all_spaces", |_, _| {
        redefine("get_fence", "(p) (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)")
    }).tried(&[on(Intel, GENERIC)]),
    Fault::oddity("offers_extended_copies", offer_extended_copies).tried(&[on(
        Intel,
        "lang.async.copy_2d lang.async.copy_3d lang.async.fence.*.int lang.async.large.fence lang.async.shapes --no-join",
    )]),
    Fault::oddity("least_embedded_memories", least_embedded_memories).tried(&[on(Intel, LITTLE_ROOM)]),
];
