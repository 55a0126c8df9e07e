//! Barriers in every kind of place where they are legal, and local memory of both kinds.

use harness::rules::prelude::*;
use harness::{Case, Requirement};

use super::groups::{Group, Row, sum};

const LOCAL_MEMORY: Rule = Rule {
    id: "lang.local_memory",
    text: "Each local variable and local argument is separate memory that one work-group's \
           work-items share, and no other work-group touches.",
    section: opencl_c("local-or-local"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const BARRIER: Rule = Rule {
    id: "lang.barrier",
    text: "No work-item passes a barrier until all in its work-group have reached it, and each \
           then sees what the others stored in the memories that the flags name.",
    section: opencl_c("synchronization-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const BARRIER_ANYWHERE: Rule = Rule {
    id: "lang.barrier_in_control_flow",
    text: "A barrier works in any loop, branch or function where the whole work-group reaches it \
           equally often, and each work-item keeps its private values across it.",
    section: opencl_c("synchronization-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const UNREACHED_BARRIER: Rule = Rule {
    id: "lang.unreached_barrier",
    text: "A barrier that no work-item executes changes nothing, even where the work-items take \
           different paths round it.",
    section: opencl_c("synchronization-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const NOT_MOVED: Rule = Rule {
    id: "lang.access_stays_beside_barrier",
    text: "A load or store takes effect on its own side of a barrier that fences its memory: it is \
           not moved across, merged with one beyond, or made again there.",
    section: opencl_c("synchronization-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const FILE: &str = include_str!("barriers.cl");

const GLOBAL_SUM: Row =
    Row::new(FILE, "barrier.global", "Sums words in global memory across BARRIER.", total);
const BOTH: Row =
    Row::new(FILE, "barrier.both", "Passes words through both memories across BARRIER.", |g| {
        g.passed_round(g.words, 2)
    });

const LOCAL_SPACES: &[Row] = &[
    Row::new(FILE, "local_space.argument", "Sums words in a local argument.", total)
        .largest("local_arg_def"),
    Row::new(
        FILE,
        "local_space.kernel_scope",
        "Sums and mirrors words in local arrays of kernel scope.",
        |g| [total(g), mirrored(g)].concat(),
    )
    .largest("local_kernel_def local_kernel_scope"),
    Row::new(
        FILE,
        "local_space.mixed",
        "Fills local arrays, a local scalar and a local argument together.",
        mixed,
    ),
];

const EXCHANGES: &[Row] = &[
    GLOBAL_SUM.largest("barrier"),
    BOTH,
    GLOBAL_SUM
        .largest("wg_barrier")
        .with_barrier("work_group_barrier.global", "work_group_barrier(flags)"),
    BOTH.with_barrier("work_group_barrier.both", "work_group_barrier(flags)"),
    BOTH.with_barrier(
        "work_group_barrier.group_scope",
        "work_group_barrier(flags, memory_scope_work_group)",
    ),
    Row {
        needs: Some(Requirement::LanguageFeature("__opencl_c_atomic_scope_device")),
        ..BOTH.with_barrier(
            "work_group_barrier.device_scope",
            "work_group_barrier(flags, memory_scope_device)",
        )
    },
    Row::new(
        FILE,
        "barrier.fences",
        "Calls the memory fences of OpenCL C 1.x beside barriers.",
        |g| g.passed_round(g.words, 1),
    ),
];

const IN_CONTROL_FLOW: &[Row] = &[
    Row::new(
        FILE,
        "barrier.in_loop",
        "Has barriers in a loop whose length differs by group.",
        |g| g.passed_round(g.words, g.words[0] % 4 + 1),
    ),
    Row::new(FILE, "barrier.in_nested_loops", "Has barriers in nested loops.", |g| {
        g.passed_round(g.words, 3 + 3 * (g.words[0] % 3))
    }),
    Row::new(
        FILE,
        "barrier.in_branches",
        "Has barriers in branches that whole groups take.",
        |g| g.passed_round(g.words, g.words[0] % 2 + g.words[1] % 3),
    ),
    Row::new(
        FILE,
        "barrier.in_function",
        "Has barriers in a function that the kernel calls.",
        |g| g.passed_round(g.words, 2 + g.words[0] % 3),
    ),
    Row::new(
        FILE,
        "barrier.break_and_continue",
        "Has barriers in a loop with break and continue.",
        break_and_continue,
    ),
    Row::new(FILE, "barrier.group_returns", "Has whole groups return between barriers.", |g| {
        g.passed_round(g.words, g.words[0] % 3)
    }),
    Row::new(
        FILE,
        "barrier.until_all_agree",
        "Loops over barriers until a local flag stays clear.",
        |g| vec![g.each(|me| g.words[me] % 9).into_iter().max().unwrap_or(0); g.n],
    ),
    Row::new(
        FILE,
        "barrier.private_values",
        "Keeps private arrays, vectors and pointers across barriers.",
        private_values,
    ),
    Row::new(
        FILE,
        "barrier.after_uneven_loops",
        "Has a barrier after loops whose length differs by item.",
        |g| g.passed_round(&uneven(g), 1),
    ),
    Row::new(
        FILE,
        "barrier.same_count_by_item",
        "Has barriers in a loop with equal turns but unequal bounds.",
        |g| g.passed_round(g.words, 3),
    ),
    Row::new(
        FILE,
        "barrier.same_branch_by_item",
        "Has barriers behind conditions on the item that all agree.",
        |g| g.passed_round(g.words, 1),
    ),
];

const UNREACHED: &[Row] = &[
    Row::new(
        FILE,
        "barrier.unreached.in_uneven_loop",
        "Has a barrier that nobody reaches in a divergent loop.",
        uneven,
    ),
    Row::new(
        FILE,
        "barrier.unreached.in_uneven_branch",
        "Has a barrier that nobody reaches in a divergent branch.",
        |g| g.each(|me| if g.words[me] % 2 == 1 { g.words[me] / 2 + 7 } else { !g.words[me] }),
    ),
    Row::new(
        FILE,
        "barrier.unreached.after_early_return",
        "Has a barrier that nobody reaches after some items return.",
        |g| g.each(|me| g.words[me] >> (me % 2)),
    ),
];

/// Each is tried with all of [`GUARDS`].
const NESTS: &[Row] = &[
    Row::new(FILE, "barrier.guarded.one_loop", "Tallies in a loop round `GUARDS`.", |g| {
        tally(g, 3)
    }),
    Row::new(FILE, "barrier.guarded.two_loops", "Tallies in two loops round `GUARDS`.", |g| {
        tally(g, 4)
    }),
    Row::new(
        FILE,
        "barrier.guarded.three_loops",
        "Tallies in three loops, whose lengths differ by group, round `GUARDS`.",
        |g| tally(g, 2 * (1 + g.words[2] % 2) * (1 + g.words[3] % 3)),
    ),
];

/// `p` and `q` are 0, 1 or 2, and the same in a whole group.
const GUARDS: [(&str, &str); 4] = [
    ("single", "if (p) SYNC;"),
    ("in_a_row", "if (p < q) SYNC; if (p) SYNC;"),
    ("either_arm", "if (p < q) SYNC; else if (q) SYNC;"),
    ("nested", "if (p) { SYNC; if (q) SYNC; }"),
];

/// Each is tried with all of [`MEMORIES`].
const ACCESSES: &[Row] = &[
    Row::new(
        FILE,
        "barrier.order.load_store",
        "Loads words from SPACE memory, and overwrites them after a barrier.",
        |g| [g.each(|me| g.words[me] & 0xff), next(g, 0), vec![g.words[0]; g.n]].concat(),
    ),
    Row::new(
        FILE,
        "barrier.order.store_load",
        "Stores to SPACE memory, and loads what a neighbour has made of it between two barriers.",
        |g| g.each(|me| g.words[me] ^ g.words[g.n + (me + g.n - 1) % g.n]),
    ),
    Row::new(
        FILE,
        "barrier.order.load_load",
        "Loads a word from SPACE memory before and after barriers between which it changes.",
        |g| [next(g, 0), next(g, 1)].concat(),
    ),
    Row::new(
        FILE,
        "barrier.order.store_store",
        "Stores twice to a word of SPACE memory, which only a neighbour reads in between.",
        |g| [next(g, 0), next(g, 1)].concat(),
    ),
    Row::new(
        FILE,
        "barrier.order.in_loop",
        "Loads one word of SPACE memory in each turn of a loop, where one item stores it.",
        |g| vec![sum(g.words[..=g.words[0] as usize % 4].iter().copied()); g.n],
    ),
];

/// The address space, the argument that points into it, and its flag.
const MEMORIES: [(&str, &str, &str); 2] =
    [("global", "scratch", "CLK_GLOBAL_MEM_FENCE"), ("local", "shared", "CLK_LOCAL_MEM_FENCE")];

pub fn cases() -> Vec<Case> {
    let tables = [
        (LOCAL_SPACES, LOCAL_MEMORY),
        (EXCHANGES, BARRIER),
        (IN_CONTROL_FLOW, BARRIER_ANYWHERE),
        (UNREACHED, UNREACHED_BARRIER),
    ];
    let plain =
        tables.into_iter().flat_map(|(rows, rule)| rows.iter().map(move |row| row.case(rule)));
    let guarded = NESTS.iter().flat_map(|row| {
        GUARDS.map(|(name, guards)| {
            row.case_with(BARRIER_ANYWHERE, &format!(".{name}"), &[("GUARDS", guards)])
        })
    });
    let accesses = ACCESSES.iter().flat_map(|row| {
        MEMORIES.map(|(space, words, flag)| {
            let macros = [("SPACE", space), ("WORDS", words), ("FLAG", flag)];
            row.case_with(NOT_MOVED, &format!(".{space}"), &macros)
        })
    });
    plain.chain(guarded).chain(accesses).collect()
}

/// A store that is lost or made twice changes it.
fn tally(g: &Group<'_>, turns: u32) -> Vec<u32> {
    g.each(|me| (0..turns).fold(g.words[me], |word, _| word.wrapping_mul(3).wrapping_add(7)))
}

/// Each item's neighbour's word, in one of the four rows.
fn next(g: &Group<'_>, row: usize) -> Vec<u32> {
    g.each(|me| g.words[row * g.n + (me + 1) % g.n])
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
