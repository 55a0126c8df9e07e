//! The kernels that applications write round local memory.

use harness::Case;
use harness::rules::prelude::*;

use super::groups::{Group, Row, sum};

const AS_WRITTEN: Rule = Rule {
    id: "lang.everyday",
    text: "A kernel whose work-items take turns at local memory between barriers computes what \
           running each stretch between two barriers to its end would.",
    section: opencl_c("synchronization-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const FILE: &str = include_str!("everyday.cl");

const ROWS: &[Row] = &[
    Row::new(
        FILE,
        "everyday.reduce.extremes",
        "Finds the least and greatest float by a tree.",
        extremes,
    )
    .largest(""),
    // A call of `get_local_size` at the top would replace those in the loops.
    Row {
        items: "get_global_size(0) / get_num_groups(0)",
        ..Row::new(
            FILE,
            "everyday.reduce.bounds",
            "Finds extremes by a tree whose loops call get_local_size.",
            extremes,
        )
        .largest("")
    },
    Row::new(FILE, "everyday.reduce.halving", "Sums words by halving the active items.", |g| {
        vec![sum(g.words.iter().map(|word| word % 1000))]
    }),
    Row::new(
        FILE,
        "everyday.reduce.place_of_least",
        "Finds the least word and its place.",
        place_of_least,
    ),
    Row::new(FILE, "everyday.reduce.moments", "Reduces four quantities at once.", moments),
    Row::new(FILE, "everyday.scan.doubling", "Makes running sums by doubling a stride.", |g| {
        g.each(|me| sum(g.words[..=me].iter().copied()))
    }),
    Row::new(FILE, "everyday.scan.two_buffers", "Makes running maxima between two buffers.", |g| {
        g.each(|me| g.words[..=me].iter().copied().fold(0, u32::max))
    }),
    Row::new(
        FILE,
        "everyday.scan.up_and_down",
        "Makes an exclusive scan by sweeping a tree up and down.",
        |g| (0..1 << (2 * g.n).ilog2()).map(|end| sum(g.words[..end].iter().copied())).collect(),
    ),
    Row::new(FILE, "everyday.scan.compact", "Compacts the words that pass a test.", |g| {
        g.words[..g.n].iter().copied().filter(|word| word % 3 != 0).collect()
    }),
    Row::new(FILE, "everyday.tile.transpose", "Transposes a tile.", |g| {
        g.each(|at| g.words[at % g.height * g.width + at / g.height])
    })
    .planes(),
    Row::new(FILE, "everyday.tile.product", "Multiplies matrices tile by tile.", product).planes(),
    Row::new(FILE, "everyday.tile.all_pairs", "Ranks each word among all others.", |g| {
        g.each(|me| g.words.iter().filter(|word| **word < g.words[me]).count() as u32)
    }),
    Row::new(FILE, "everyday.stencil.halo", "Applies three taps to a row with a halo.", |g| {
        g.each(|me| sum((0..3).map(|tap| g.words[me + tap].wrapping_mul([1, 5, 9][tap]))))
    }),
    Row::new(
        FILE,
        "everyday.stencil.relax",
        "Averages the neighbours in a plane three times.",
        relax,
    )
    .planes(),
    Row::new(
        FILE,
        "everyday.histogram.atomic",
        "Counts words into bins by local atomics.",
        histogram,
    ),
    Row::new(
        FILE,
        "everyday.histogram.columns",
        "Counts words into a column of bins for each item.",
        histogram,
    ),
    Row::new(FILE, "everyday.sort.bitonic", "Sorts words by a bitonic network.", |g| {
        sorted(&g.words[..1 << (2 * g.n).ilog2()], |word| word)
    }),
    Row::new(FILE, "everyday.sort.odd_even", "Sorts words by odd-even transposition.", |g| {
        sorted(&g.words[..2 * g.n], |word| word)
    }),
    Row::new(FILE, "everyday.sort.radix", "Sorts words by their low four bits.", |g| {
        sorted(&g.words[..g.n], |word| word % 16)
    }),
];

pub fn cases() -> Vec<Case> {
    ROWS.iter().map(|row| row.case(AS_WRITTEN)).collect()
}

fn extremes(g: &Group<'_>) -> Vec<u32> {
    let values = g.words[..g.n + g.n / 2].iter().map(|word| (*word as i32 >> 12) as f32);
    [f32::min, f32::max]
        .iter()
        .filter_map(|pick| values.clone().reduce(pick))
        .map(f32::to_bits)
        .collect()
}

fn place_of_least(g: &Group<'_>) -> Vec<u32> {
    let least = (0..).zip(&g.words[..g.n]).map(|(place, word)| (word % 32, place)).min();
    least.map_or(Vec::new(), |(value, place)| vec![value, place])
}

fn moments(g: &Group<'_>) -> Vec<u32> {
    let words = || g.words[..g.n].iter().copied();
    let squares = words().map(|word| word.wrapping_mul(word));
    vec![
        sum(words()),
        sum(squares),
        sum(words().map(|word| word % 2)),
        words().fold(0, |all, word| all ^ word),
    ]
}

/// Two tiles of each factor, as deep as the shorter side of the group.
fn product(g: &Group<'_>) -> Vec<u32> {
    let (depth, (left, right)) = (2 * g.width.min(g.height), g.words.split_at(2 * g.n));
    g.each(|at| {
        let (row, column) = (at / g.width, at % g.width);
        sum((0..depth).map(|k| left[row * depth + k].wrapping_mul(right[k * g.width + column])))
    })
}

fn relax(g: &Group<'_>) -> Vec<u32> {
    let step = |cells: Vec<u32>, _| {
        g.each(|at| {
            let (x, y) = (at % g.width, at / g.width);
            let cell =
                |x: usize, y: usize| cells[y.min(g.height - 1) * g.width + x.min(g.width - 1)];
            (cell(x.saturating_sub(1), y)
                + cell(x + 1, y)
                + cell(x, y.saturating_sub(1))
                + cell(x, y + 1))
                / 4
        })
    };
    (0..3).fold(g.each(|at| g.words[at] >> 8), step)
}

fn histogram(g: &Group<'_>) -> Vec<u32> {
    (0..4).map(|bin| g.words.iter().filter(|word| *word >> 30 == bin).count() as u32).collect()
}

fn sorted(words: &[u32], key: fn(u32) -> u32) -> Vec<u32> {
    let mut words = words.to_vec();
    words.sort_by_key(|word| key(*word));
    words
}
