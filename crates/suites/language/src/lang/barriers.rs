//! Barriers in every kind of place where they are legal, and local memory of both kinds.

use harness::{Case, Requirement};

use super::groups::{Group, Row, sum};

const FILE: &str = include_str!("barriers.cl");

const GLOBAL_SUM: Row = Row::new(FILE, "barrier.global", total);
const NEWER: Row = Row { barrier: "work_group_barrier(flags)", ..GLOBAL_SUM.largest("wg_barrier") };
const BOTH: Row = Row::new(FILE, "barrier.both", |g| g.passed_round(g.words, 2));

const ROWS: &[Row] = &[
    Row::new(FILE, "local_space.argument", total).largest("local_arg_def"),
    Row::new(FILE, "local_space.kernel_scope", |g| [total(g), mirrored(g)].concat())
        .largest("local_kernel_def local_kernel_scope"),
    Row::new(FILE, "local_space.mixed", mixed),
    GLOBAL_SUM.largest("barrier"),
    BOTH,
    Row { name: "work_group_barrier.global", ..NEWER },
    Row { name: "work_group_barrier.both", barrier: NEWER.barrier, ..BOTH },
    Row {
        name: "work_group_barrier.group_scope",
        barrier: "work_group_barrier(flags, memory_scope_work_group)",
        ..BOTH
    },
    Row {
        name: "work_group_barrier.device_scope",
        barrier: "work_group_barrier(flags, memory_scope_device)",
        needs: Some(Requirement::LanguageFeature("__opencl_c_atomic_scope_device")),
        ..BOTH
    },
    Row::new(FILE, "barrier.fences", |g| g.passed_round(g.words, 1)),
    Row::new(FILE, "barrier.in_loop", |g| g.passed_round(g.words, g.words[0] % 4 + 1)),
    Row::new(FILE, "barrier.in_nested_loops", |g| {
        g.passed_round(g.words, 3 + 3 * (g.words[0] % 3))
    }),
    Row::new(FILE, "barrier.in_branches", |g| {
        g.passed_round(g.words, g.words[0] % 2 + g.words[1] % 3)
    }),
    Row::new(FILE, "barrier.in_function", |g| g.passed_round(g.words, 2 + g.words[0] % 3)),
    Row::new(FILE, "barrier.break_and_continue", break_and_continue),
    Row::new(FILE, "barrier.group_returns", |g| g.passed_round(g.words, g.words[0] % 3)),
    Row::new(FILE, "barrier.until_all_agree", |g| {
        vec![g.each(|me| g.words[me] % 9).into_iter().max().unwrap_or(0); g.n]
    }),
    Row::new(FILE, "barrier.private_values", private_values),
    Row::new(FILE, "barrier.after_uneven_loops", |g| g.passed_round(&uneven(g), 1)),
    Row::new(FILE, "barrier.same_count_by_item", |g| g.passed_round(g.words, 3)),
    Row::new(FILE, "barrier.same_branch_by_item", |g| g.passed_round(g.words, 1)),
    Row::new(FILE, "barrier.unreached.in_uneven_loop", uneven),
    Row::new(FILE, "barrier.unreached.in_uneven_branch", |g| {
        g.each(|me| if g.words[me] % 2 == 1 { g.words[me] / 2 + 7 } else { !g.words[me] })
    }),
    Row::new(FILE, "barrier.unreached.after_early_return", |g| {
        g.each(|me| g.words[me] >> (me % 2))
    }),
];

pub fn cases() -> Vec<Case> {
    ROWS.iter().copied().map(Row::case).collect()
}

fn total(g: &Group<'_>) -> Vec<u32> {
    vec![sum(g.words.iter().copied())]
}

fn mirrored(g: &Group<'_>) -> Vec<u32> {
    g.each(|me| g.words[g.n - 1 - me])
}

fn mixed(g: &Group<'_>) -> Vec<u32> {
    let parts = [0xff, u32::MAX, 0xffff, u32::MAX].into_iter().zip(g.words.chunks(g.n));
    parts.flat_map(|(mask, words)| g.each(|me| words[(me + 1) % g.n] & mask ^ g.words[0])).collect()
}

fn break_and_continue(g: &Group<'_>) -> Vec<u32> {
    let rounds = (0..2 + g.words[1] % 5).filter(|round| g.words[0] >> round & 1 == 1).count();
    g.passed_round(g.words, rounds as u32)
}

fn private_values(g: &Group<'_>) -> Vec<u32> {
    let passed = g.passed_round(g.words, 2);
    let kept = |me: usize| g.words[g.n * (passed[me] as usize % 4) + me];
    let odd = |me: usize| if g.words[me] % 2 == 1 { g.words[g.n + me] & 0xff } else { 300 };
    [g.each(kept), g.each(odd), g.each(|me| g.words[me] ^ g.words[3 * g.n + me])].concat()
}

/// Each item adds up as many words as its place says.
fn uneven(g: &Group<'_>) -> Vec<u32> {
    g.each(|me| sum((0..=me % 4).map(|row| g.words[row * g.n + me])))
}
