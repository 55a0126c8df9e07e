//! Faults in atomic functions and in the memory model.

use cl::Table;
use cl::sys::*;

use crate::Fault;
use crate::api::change_device_info;
use crate::source::{prepend, replace_form};

/// The parameters of a read-modify-write function with an order and a scope.
const SCOPED: &str = "p, v, order, scope";
const EXCHANGE: &str = "p, e, v, success, failure, scope";

pub const FAULTS: &[Fault] = &[
    Fault::bug("atomic_inc_returns_new_value", |_, _| {
        replace_form("atomic_inc", "p", "atomic_inc(p) + 1")
    }),
    Fault::bug("atomic_add_is_load_and_store", |_, _| {
        let text = "({ __typeof__(*(p) + 0) was = *(p); *(p) = was + (v); was; })";
        replace_form("atomic_add", "p, v", text)
    }),
    Fault::bug("merged_adds_return_new_value", |_, _| {
        replace_form("atomic_add", "p, v", "atomic_add(p, v) + (__builtin_constant_p(v) ? v : 0)")
    }),
    Fault::bug("atom_add_narrows_operand", |_, _| {
        replace_form("atom_add", "p, v", "atom_add(p, (__typeof__(v))(int)(v))")
    }),
    Fault::bug("fetch_min_in_device_scope_is_max", |_, _| {
        let text = "scope == memory_scope_device ? atomic_fetch_max_explicit(p, v, order, scope) \
                    : atomic_fetch_min_explicit(p, v, order, scope)";
        replace_form("atomic_fetch_min_explicit", SCOPED, text)
    }),
    // Right for one caller at a time.
    Fault::bug("fetch_xor_returns_earlier_load", |_, _| {
        let text = "({ __typeof__(v) was = atomic_load_explicit(p, memory_order_relaxed, scope); \
                    atomic_fetch_xor_explicit(p, v, order, scope); was; })";
        replace_form("atomic_fetch_xor_explicit", SCOPED, text)
    }),
    Fault::bug("exchange_loses_minus_zero", |_, _| {
        let text = "atomic_exchange_explicit(p, (__typeof__(v))((v) + 0), order, scope)";
        replace_form("atomic_exchange_explicit", SCOPED, text)
    }),
    Fault::bug("failed_exchange_keeps_expected", |_, _| {
        let text = "({ __typeof__(*(e) + 0) copy = *(e); \
                    atomic_compare_exchange_strong_explicit(p, &copy, v, success, failure, scope); })";
        replace_form("atomic_compare_exchange_strong_explicit", EXCHANGE, text)
    }),
    Fault::bug("test_and_set_only_tests", |_, _| {
        let text =
            "atomic_load_explicit((volatile atomic_int *)(p), memory_order_relaxed, scope) != 0";
        replace_form("atomic_flag_test_and_set_explicit", "p, order, scope", text)
    }),
    Fault::bug("atomic_var_init_keeps_16_bits", |_, _| {
        prepend("ATOMIC_VAR_INIT", "#undef ATOMIC_VAR_INIT\n#define ATOMIC_VAR_INIT(v) (short)(v)")
    }),
    // On x86 these still acquire and release, but a load may overtake a store.
    Fault::bug("atomic_accesses_are_plain", |_, _| {
        let load = "*(volatile __typeof__(atomic_load_explicit(p, order, scope)) *)(p)";
        replace_form("atomic_load_explicit", "p, order, scope", load);
        replace_form("atomic_store_explicit", SCOPED, "*(volatile __typeof__((v) + 0) *)(p) = (v)")
    }),
    Fault::bug("seq_cst_fence_is_dropped", |_, _| {
        let text =
            "order == memory_order_seq_cst ? (void)0 : atomic_work_item_fence(flags, order, scope)";
        replace_form("atomic_work_item_fence", "flags, order, scope", text)
    }),
    Fault::bug("sub_group_scope_counts_one_lane", |_, _| {
        let text = "scope == memory_scope_sub_group && get_sub_group_local_id() != 0 \
                    ? atomic_load_explicit(p, memory_order_relaxed, scope) \
                    : atomic_fetch_add_explicit(p, v, order, scope)";
        replace_form("atomic_fetch_add_explicit", SCOPED, text)
    }),
    Fault::oddity("weak_exchange_fails_spuriously", |_, _| {
        let name = "atomic_compare_exchange_weak_explicit";
        prepend(name, "global uint weak_exchanges;");
        let text = format!("atomic_inc(&weak_exchanges) % 3 == 0 && {name}({EXCHANGE})");
        replace_form(name, EXCHANGE, &text)
    }),
    Fault::oddity("fewest_atomic_capabilities", fewest_atomic_capabilities),
];

fn fewest_atomic_capabilities(table: &mut Table, _: &str) {
    const LEAST: cl_bitfield = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP;
    change_device_info(table, CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, |bits| *bits = LEAST);
    change_device_info(table, CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, |bits| {
        *bits = LEAST | CL_DEVICE_ATOMIC_ORDER_ACQ_REL
    });
}
