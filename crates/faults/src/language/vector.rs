//! Faults in vector types and in the work-item functions.

use std::slice;

use cl::Table;

use crate::Fault;
use crate::intercept::intercept;
use crate::source::{prepend, text_of};

/// Stands for a compiler that misreads something for which no macro can be defined.
fn rewrite(table: &mut Table, change: fn(&str) -> String) {
    intercept!(
        table.clCreateProgramWithSource,
        |next, context, count, strings, lengths, status| {
            let text = change(&text_of(count, strings, lengths));
            next(context, 1, &mut text.as_ptr().cast(), &text.len(), status)
        }
    );
}

/// Turns `(int3)(a, b);` into `(int3)(b, a);`.
fn swap_two_operands(line: &str) -> String {
    let swapped = || {
        let (start, operands) = line.strip_suffix(");")?.split_once("3)(")?;
        let (first, second) = operands.split_once(", ")?;
        (!second.contains(',')).then(|| format!("{start}3)({second}, {first});"))
    };
    swapped().unwrap_or_else(|| line.into()) + "\n"
}

fn redefine(name: &'static str, definition: &str) {
    prepend(name, &format!("#undef {name}\n#define {name}{definition}"));
}

/// For a definition that needs OpenCL C 2.0.
fn redefine_in_c20(name: &'static str, definition: &str) {
    prepend(name, &format!("#if __OPENCL_C_VERSION__ >= 200\n#define {name}{definition}\n#endif"));
}

fn pad_partial_groups(table: &mut Table, _: &str) {
    intercept!(table.clEnqueueNDRangeKernel, |next,
                                              queue,
                                              kernel,
                                              dimensions,
                                              offset,
                                              global,
                                              local,
                                              count,
                                              list,
                                              event| {
        let mut sizes = slice::from_raw_parts(global, dimensions as usize).to_vec();
        if let ([_, _, depth], false) = (&mut sizes[..], local.is_null()) {
            *depth = depth.next_multiple_of(*local.add(2));
        }
        next(queue, kernel, dimensions, offset, sizes.as_ptr(), local, count, list, event)
    });
}

pub const FAULTS: &[Fault] = &[
    Fault::bug("vload_narrows_offset", |_, _| {
        prepend("vload", "#define vload3(offset, p) vload3((uchar)(offset), p)")
    }),
    Fault::bug("vstore_rounds_address_down", |_, _| {
        prepend(
            "vstore",
            "#define vstore2(v, offset, p) vstore2(v, offset, (p) - (size_t)(p) / sizeof(*(p)) % 2)",
        )
    }),
    Fault::bug("literal_of_three_swaps_operands", |table, _| {
        rewrite(table, |text| text.lines().map(swap_two_operands).collect())
    }),
    Fault::bug("swizzle_target_is_a_mask", |table, _| {
        rewrite(table, |text| text.replace(".wzyx =", ".xyzw =").replace(".abgr =", ".rgba ="))
    }),
    Fault::bug("halves_compose_backwards", |table, _| {
        rewrite(table, |text| text.replace(".odd.even", ".even.odd"))
    }),
    Fault::bug("splat_goes_through_int", |table, _| {
        rewrite(table, |text| text.replace("= (long3)", "= (long3)(int)"))
    }),
    // As a move that is made of a sum does.
    Fault::bug("as_type_loses_minus_zero", |_, _| {
        redefine("as_uint", "(x) __builtin_astype((x) + 0, uint)")
    }),
    Fault::bug("vec_step_stops_at_64_bytes", |_, _| {
        redefine("vec_step", "(x) (sizeof(x) > 64 ? 8 : vec_step(x))")
    }),
    Fault::bug("members_align_to_16_at_most", |_, _| prepend("struct", "#pragma pack(16)")),
    Fault::bug("packed_is_ignored", |_, _| redefine("packed", " aligned(1)")),
    Fault::bug("local_size_is_the_enqueued_one", |_, _| {
        redefine_in_c20("get_local_size", " get_enqueued_local_size")
    }),
    Fault::bug("linear_id_keeps_offset", |_, _| {
        redefine_in_c20(
            "get_global_linear_id",
            "() (get_global_linear_id() + get_global_offset(0))",
        )
    }),
    Fault::bug("dimension_index_is_masked", |_, _| {
        redefine("get_num_groups", "(d) get_num_groups((d) & 3)")
    }),
    Fault::bug("partial_groups_skip_barriers", |_, _| {
        redefine_in_c20(
            "barrier",
            "(flags) if (get_local_size(0) == get_enqueued_local_size(0)) barrier(flags)",
        )
    }),
    Fault::bug("partial_groups_padded_in_depth", pad_partial_groups),
    // The order is left to the implementation where the number of lanes changes.
    Fault::oddity("as_type_splits_high_byte_first", |_, _| {
        redefine(
            "as_uchar4",
            "(x) (vec_step(x) == 1 ? __builtin_astype(x, uchar4).wzyx : __builtin_astype(x, uchar4))",
        )
    }),
];
