//! Trials of atomic functions and of the memory model.

use super::{Trial, on};
use crate::drivers::Driver::{Intel, Rusticl};

const OLD: &str = "atomic.legacy.inc_dec.int atomic.atom.add_sub.long atomic.counter.legacy.local \
    --no-join";
const EXCHANGES: &str = "atomic.c11.exchange.float atomic.c11.compare_exchange.uint --no-join";
const FETCHES: &str = "atomic.c11.fetch_min_max.uint atomic.c11.fetch_xor.uint --no-join";
const MIXED: &str = "atomic.c11.fetch_add_sub.uint atomic.c11.lock atomic.counter.c11.global \
    atomic.counter.c11.local atomic.litmus.message_passing.fences \
    atomic.arrival.same_scope.fences --no-join";

pub const TRIALS: &[Trial] = &[
    on(Intel, "atomic_inc_returns_new_value", OLD),
    on(Intel, "atom_add_narrows_operand", OLD),
    on(Intel, "merged_adds_return_new_value", OLD),
    on(Intel, "atomic_add_is_load_and_store", OLD),
    on(Intel, "fetch_min_in_device_scope_is_max", FETCHES),
    on(Intel, "fetch_xor_returns_earlier_load", "atomic.c11.fetch_xor.int --no-join")
        .saying("no serial order"),
    on(Intel, "exchange_loses_minus_zero", EXCHANGES),
    on(Intel, "exchange_loses_minus_zero", "atomic.svm.exchange.double --no-join"),
    on(Intel, "failed_exchange_keeps_expected", EXCHANGES),
    on(Intel, "weak_exchange_fails_spuriously", EXCHANGES),
    on(Intel, "test_and_set_only_tests", "atomic.svm.set_clear --no-join"),
    on(Intel, "atomic_var_init_keeps_16_bits", "atomic.var_init.int --no-join"),
    on(Intel, "seq_cst_load_misses_last_store", "atomic.litmus.store_buffering.seq_cst --no-join")
        .saying("missed the other's store"),
    // Its lanes run in step, so this does not depend on how threads are scheduled.
    on(Rusticl, "store_sinks_past_release", "atomic.litmus.message_passing.fences --no-join")
        .saying("without its message"),
    on(Intel, "sub_group_scope_counts_one_lane", "atomic.arrival.same_scope.orders --no-join"),
    on(Intel, "sub_groups_are_below_their_maximum", "atomic.arrival.same_scope.orders --no-join"),
    on(Intel, "fewest_atomic_capabilities", MIXED),
];
