//! Faults in atomic functions and in the memory model.

use cl::Table;
use cl::sys::*;

use crate::Fault;
use crate::api::change_device_info;
use crate::intercept::intercept;
use crate::source::{misread, prepend, redefine, replace_form};
use crate::trial::{Intel, Rusticl, on};

/// The parameters of a read-modify-write function with an order and a scope.
const SCOPED: &str = "p, v, order, scope";
const EXCHANGE: &str = "p, e, v, success, failure, scope";

const OLD: &str = "atomic.legacy.inc_dec.int atomic.atom.add_sub.long atomic.counter.legacy.local \
    --no-join";
const FETCHES: &str = "atomic.c11.fetch_min_max.uint atomic.c11.fetch_xor.uint --no-join";
const EXCHANGES: &str = "atomic.c11.exchange.float atomic.c11.compare_exchange.uint --no-join";
const MIXED: &str = "atomic.c11.fetch_add_sub.uint atomic.c11.lock atomic.counter.c11.global \
    atomic.counter.c11.local atomic.litmus.message_passing.fences \
    atomic.arrival.same_scope.fences --no-join";

pub const FAULTS: &[Fault] = &[
    Fault::bug("atomic_inc_returns_new_value", |_, _| {
        replace_form("atomic_inc", "p", "atomic_inc(p) + 1")
    }).tried(&[on(Intel, OLD)]),
    Fault::bug("atomic_add_is_load_and_store", |_, _| {
        let text = "({ __typeof__(*(p) + 0) was = *(p); *(p) = was + (v); was; })";
        replace_form("atomic_add", "p, v", text)
    }).tried(&[on(Intel, OLD)]),
    Fault::bug("merged_adds_return_new_value", |_, _| {
        replace_form("atomic_add", "p, v", "atomic_add(p, v) + (__builtin_constant_p(v) ? v : 0)")
    }).tried(&[on(Intel, OLD)]),
    Fault::bug("atom_add_narrows_operand", |_, _| {
        replace_form("atom_add", "p, v", "atom_add(p, (__typeof__(v))(int)(v))")
    }).tried(&[on(Intel, OLD)]),
    Fault::bug("fetch_min_in_device_scope_is_max", |_, _| {
        let text = "scope == memory_scope_device ? atomic_fetch_max_explicit(p, v, order, scope) \
                    : atomic_fetch_min_explicit(p, v, order, scope)";
        replace_form("atomic_fetch_min_explicit", SCOPED, text)
    }).tried(&[on(Intel, FETCHES)]),
    // Right for one caller at a time.
    Fault::bug("fetch_xor_returns_earlier_load", |_, _| {
        let text = "({ __typeof__(v) was = atomic_load_explicit(p, memory_order_relaxed, scope); \
                    atomic_fetch_xor_explicit(p, v, order, scope); was; })";
        replace_form("atomic_fetch_xor_explicit", SCOPED, text)
    }).tried(&[on(Intel, "atomic.c11.fetch_xor.int --no-join")
        .saying("no serial order")]),
    Fault::bug("exchange_loses_minus_zero", |_, _| {
        let text = "atomic_exchange_explicit(p, (__typeof__(v))((v) + 0), order, scope)";
        replace_form("atomic_exchange_explicit", SCOPED, text)
    }).tried(&[on(Intel, EXCHANGES), on(Intel, "atomic.svm.exchange.double --no-join")]),
    Fault::bug("failed_exchange_keeps_expected", |_, _| {
        let text = "({ __typeof__(*(e) + 0) copy = *(e); \
                    atomic_compare_exchange_strong_explicit(p, &copy, v, success, failure, scope); })";
        replace_form("atomic_compare_exchange_strong_explicit", EXCHANGE, text)
    }).tried(&[on(Intel, EXCHANGES)]),
    Fault::bug("test_and_set_only_tests", |_, _| {
        let text =
            "atomic_load_explicit((volatile atomic_int *)(p), memory_order_relaxed, scope) != 0";
        replace_form("atomic_flag_test_and_set_explicit", "p, order, scope", text)
    }).tried(&[on(Intel, "atomic.svm.set_clear --no-join")]),
    Fault::bug("atomic_var_init_keeps_16_bits", |_, _| {
        prepend("ATOMIC_VAR_INIT", "#undef ATOMIC_VAR_INIT\n#define ATOMIC_VAR_INIT(v) (short)(v)")
    }).tried(&[on(Intel, "atomic.var_init.int --no-join")]),
    Fault::bug("atomic_var_init_keeps_32_bits", |_, _| {
        prepend("ATOMIC_VAR_INIT", "#undef ATOMIC_VAR_INIT\n#define ATOMIC_VAR_INIT(v) (int)(v)")
    }).tried(&[on(Intel, "atomic.var_init.long --no-join")]),
    // As if odd lanes took the address of the lane before.
    Fault::bug("atomic_loads_pair_up_lanes", |_, _| {
        let text = "atomic_load_explicit((p) - get_local_id(0) % 2, order, scope)";
        replace_form("atomic_load_explicit", "p, order, scope", text)
    }).tried(&[on(Intel, "atomic.local_array.long --no-join")]),
    Fault::bug("reported_scope_is_undeclared", |_, _| {
        redefine("memory_scope_all_devices", " memory_scope_unknown")
    }).tried(&[on(Intel, "atomic.reported").saying("clBuildProgram")]),
    Fault::bug("buffer_copies_its_host_memory", |table, _| {
        intercept!(table.clCreateBuffer, |next, context, flags, size, host, status| {
            let flags = if flags == CL_MEM_USE_HOST_PTR { CL_MEM_COPY_HOST_PTR } else { flags };
            next(context, flags, size, host, status)
        });
    }).tried(&[on(Intel, "atomic.svm.init.int --no-join")]),
    // As a store buffer does to a counter, but whether or not items run at the same time.
    Fault::bug("seq_cst_load_misses_last_store", |_, _| {
        let text =
            "sub_sat(atomic_load_explicit(p, order, scope), (uint)(order == memory_order_seq_cst))";
        replace_form("atomic_load_explicit", "p, order, scope", text)
    }).tried(&[on(Intel, "atomic.litmus.store_buffering.seq_cst --no-join")
        .saying("missed the other's store")]),
    // It lands a round late, so only an item that runs beside the sender misses it.
    Fault::bug("store_sinks_past_release", |_, _| {
        misread(
            "sent[i - 1] = i",
            "if (i > 1) sent[i - 2] = i - 1; if (i == rounds) sent[i - 1] = i",
        )
    }).tried(&[
    // Its lanes run in step, so this does not depend on how threads are scheduled.
on(Rusticl, "atomic.litmus.message_passing.fences --no-join")
        .saying("without its message")]),
    Fault::bug("sub_group_scope_counts_one_lane", |_, _| {
        let text = "scope == memory_scope_sub_group && get_sub_group_local_id() != 0 \
                    ? atomic_load_explicit(p, memory_order_relaxed, scope) \
                    : atomic_fetch_add_explicit(p, v, order, scope)";
        replace_form("atomic_fetch_add_explicit", SCOPED, text)
    }).tried(&[on(Intel, "atomic.arrival.same_scope.orders --no-join")]),
    Fault::oddity("weak_exchange_fails_spuriously", |_, _| {
        let name = "atomic_compare_exchange_weak_explicit";
        prepend(name, "global uint weak_exchanges;");
        let text = format!("atomic_inc(&weak_exchanges) % 3 == 0 && {name}({EXCHANGE})");
        replace_form(name, EXCHANGE, &text)
    }).tried(&[on(Intel, EXCHANGES)]),
    Fault::oddity("sub_groups_are_below_their_maximum", |_, _| {
        redefine("get_max_sub_group_size", "() (2 * get_max_sub_group_size())")
    }).tried(&[on(Intel, "atomic.arrival.same_scope.orders --no-join")]),
    Fault::oddity("fewest_atomic_capabilities", fewest_atomic_capabilities).tried(&[on(Intel, MIXED)]),
];

fn fewest_atomic_capabilities(table: &mut Table, _: &str) {
    const LEAST: cl_bitfield = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP;
    change_device_info(table, CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, |bits| *bits = LEAST);
    change_device_info(table, CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, |bits| {
        *bits = LEAST | CL_DEVICE_ATOMIC_ORDER_ACQ_REL
    });
}
