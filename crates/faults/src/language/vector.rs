//! Faults in vector types and in the work-item functions.

use cl::Table;

use crate::Fault;
use crate::launch::{Launch, on_launch};
use crate::source::{misread, prepend, redefine, rewrite};
use crate::trial::{Intel, on};

/// Turns `(int3)(a, b);` into `(int3)(b, a);`.
fn swap_two_operands(line: &str) -> String {
    let swapped = || {
        let (start, operands) = line.strip_suffix(");")?.split_once("3)(")?;
        let (first, second) = operands.split_once(", ")?;
        (!second.contains(',')).then(|| format!("{start}3)({second}, {first});"))
    };
    swapped().unwrap_or_else(|| line.into()) + "\n"
}

/// For a definition that needs OpenCL C 2.0.
fn redefine_in_c20(name: &'static str, definition: &str) {
    prepend(name, &format!("#if __OPENCL_C_VERSION__ >= 200\n#define {name}{definition}\n#endif"));
}

fn pad_partial_groups(table: &mut Table, _: &str) {
    on_launch!(table, |launch| {
        let mut global = launch.sizes(launch.global);
        if let ([_, _, depth], [_, _, side]) = (&mut global[..], &launch.sizes(launch.local)[..]) {
            *depth = depth.next_multiple_of(*side);
        }
        Launch { global: global.as_ptr(), ..launch }.send()
    });
}

const MEMORY: &str = "vector.vload.local.half vector.vstore.local.half";
const SWIZZLES: &str = "vector.swizzle.*.half";
const LAYOUTS: &str = "vector.alignment.half vector.packed.half vector.vec_step.double";
const GROUPS: &str = "workitem.*.non_uniform_3d";
const AS_TYPE: &str = "vector.as_type.float";

pub const FAULTS: &[Fault] = &[
    Fault::bug("vload_narrows_offset", |_, _| {
        prepend("vload", "#define vload3(offset, p) vload3((uchar)(offset), p)")
    }).tried(&[on(Intel, MEMORY)]),
    Fault::bug("vstore_rounds_address_down", |_, _| {
        prepend(
            "vstore",
            "#define vstore2(v, offset, p) vstore2(v, offset, (p) - (size_t)(p) / sizeof(*(p)) % 2)",
        )
    }).tried(&[on(Intel, MEMORY)]),
    Fault::bug("literal_of_three_swaps_operands", |_, _| {
        rewrite(|text| text.lines().map(swap_two_operands).collect())
    }).tried(&[on(Intel, "vector.literal.half")]),
    Fault::bug("swizzle_target_is_a_mask", |_, _| {
        rewrite(|text| text.replace(".wzyx =", ".xyzw =").replace(".abgr =", ".rgba ="))
    }).tried(&[on(Intel, SWIZZLES)]),
    Fault::bug("halves_compose_backwards", |_, _| misread(".odd.even", ".even.odd")).tried(&[on(Intel, SWIZZLES)]),
    Fault::bug("splat_goes_through_int", |_, _| misread("= (long3)", "= (long3)(int)")).tried(&[on(Intel, "vector.splat.long")]),
    // As a move that is made of a sum does.
    Fault::bug("as_type_loses_minus_zero", |_, _| {
        redefine("as_uint", "(x) __builtin_astype((x) + 0, uint)")
    }).tried(&[on(Intel, AS_TYPE)]),
    Fault::bug("vec_step_stops_at_64_bytes", |_, _| {
        redefine("vec_step", "(x) (sizeof(x) > 64 ? 8 : vec_step(x))")
    }).tried(&[on(Intel, LAYOUTS)]),
    Fault::bug("members_align_to_16_at_most", |_, _| prepend("struct", "#pragma pack(16)")).tried(&[on(Intel, LAYOUTS)]),
    Fault::bug("local_size_is_the_enqueued_one", |_, _| {
        redefine_in_c20("get_local_size", " get_enqueued_local_size")
    }).tried(&[on(Intel, GROUPS)]),
    Fault::bug("linear_id_keeps_offset", |_, _| {
        redefine_in_c20(
            "get_global_linear_id",
            "() (get_global_linear_id() + get_global_offset(0))",
        )
    }).tried(&[on(Intel, GROUPS)]),
    Fault::bug("dimension_index_is_masked", |_, _| {
        redefine("get_num_groups", "(d) get_num_groups((d) & 3)")
    }).tried(&[on(Intel, "workitem.out_of_range.loaded")]),
    Fault::bug("partial_groups_skip_barriers", |_, _| {
        redefine_in_c20(
            "barrier",
            "(flags) if (get_local_size(0) == get_enqueued_local_size(0)) barrier(flags)",
        )
    }).tried(&[on(Intel, GROUPS)]),
    Fault::bug("partial_groups_padded_in_depth", pad_partial_groups).tried(&[on(Intel, GROUPS)]),
    Fault::bug("group_ids_have_six_bits", |_, _| {
        redefine("get_group_id", "(d) (get_group_id(d) & 63)")
    }).tried(&[on(Intel, "workitem.census.2d")]),
    // As a load of halves that goes through floats may. It only warns.
    Fault::oddity("vload_changes_sign_of_nan", |_, _| {
        prepend(
            "vload",
            "#define vload2(at, p) ({ __typeof__(vload2(at, p)) v = vload2(at, p); v != v ? -v : v; })",
        )
    }).tried(&[on(Intel, "vector.vload.global.half --no-join")]),
    // The order is left to the implementation where the number of lanes changes.
    Fault::oddity("as_type_splits_high_byte_first", |_, _| {
        redefine(
            "as_uchar4",
            "(x) (vec_step(x) == 1 ? __builtin_astype(x, uchar4).wzyx : __builtin_astype(x, uchar4))",
        )
    }).tried(&[on(Intel, AS_TYPE)]),
];
