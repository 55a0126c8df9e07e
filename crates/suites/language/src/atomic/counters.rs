//! Counters as programs use them: one address for a whole group, constant operands, calls under a
//! condition, and results that are unused. Compilers merge such calls across items.

use fixtures::features::V2_0;
use harness::cl::POISON;
use harness::{Case, Depth, Language, Local, Requirement, Result, Test, Value};

use super::{group_size, range, rules, source, support};
use crate::common::{Line, here};

/// Three counters hand out tickets under conditions, and the rest of these for bins.
const LISTS: usize = 8;
const COUNTERS: usize = LISTS + 4;
const STEP: u32 = 7;

#[derive(Clone, Copy)]
struct Row {
    name: &'static str,
    /// A call of the function `KEY` on `p` with `x`.
    call: &'static str,
    is_local: bool,
    /// Whether groups share counters, in each launch.
    across: &'static [bool],
    requires: &'static [Requirement],
    line: Line,
}

#[track_caller]
const fn legacy(name: &'static str) -> Row {
    Row {
        name,
        call: "atomic_KEY(p, x)",
        is_local: false,
        across: &[false],
        requires: &[],
        line: here(),
    }
}

#[track_caller]
const fn c11(name: &'static str) -> Row {
    let call = "atomic_fetch_KEY_explicit(p, x, memory_order_relaxed, memory_scope_work_group)";
    Row { call, requires: &[V2_0], ..legacy(name) }
}

const ROWS: [Row; 6] = [
    Row { across: &[false, true], ..legacy("legacy.global") },
    Row { is_local: true, ..legacy("legacy.local") },
    Row {
        call: "atom_KEY(p, x)",
        across: &[false, true],
        requires: &[
            Requirement::Extension("cl_khr_global_int32_base_atomics"),
            Requirement::Extension("cl_khr_global_int32_extended_atomics"),
        ],
        ..legacy("atom.global")
    },
    c11("c11.global"),
    Row { is_local: true, ..c11("c11.local") },
    Row {
        call: "atomic_fetch_KEY_explicit(p, x, memory_order_relaxed, memory_scope_device)",
        across: &[true],
        requires: &[V2_0, support::DEVICE],
        ..c11("c11.device")
    },
];

pub fn cases() -> Vec<Case> {
    ROWS.map(Row::case).into()
}

impl Row {
    fn is_old(self) -> bool {
        !self.requires.contains(&V2_0)
    }

    fn case(self) -> Case {
        let language = if self.is_old() { Language::C12 } else { Language::C20 };
        let call = |key: &str| self.call.replace("KEY", key).replace(", x", ", (uint)(x)");
        let source = source(language, || include_str!("counters.cl").into())
            .define("A", if self.is_old() { "uint" } else { "atomic_uint" })
            .define("IS_LOCAL", u8::from(self.is_local))
            .define("LISTS", LISTS)
            .define("COUNTERS", COUNTERS)
            .define("ADD(p, x)", call("add"))
            .define("SUB(p, x)", call("sub"))
            .define("MOST(p, x)", call("max"))
            .define("XOR(p, x)", call("xor"));
        let rule = if self.is_old() { rules::LEGACY } else { rules::FETCH };
        let (add, memory) =
            (self.call.replace("KEY", "add"), if self.is_local { "local" } else { "global" });
        let case = Case::new(format!("atomic.counter.{}", self.name), rule, move |t| self.run(t))
            .also((self.is_old() && !self.is_local).then_some(rules::ACROSS_GROUPS))
            .about(format!("Draws tickets from counters in {memory} memory, by {add} and its kin."))
            .declared_at(self.line)
            .family("atomic.counter")
            .requires(self.requires.iter().copied())
            .program(source);
        match self.is_old() {
            true => case
                .khronos("test_atomics:atomic_add_index")
                .khronos("test_atomics:atomic_add_index_bin"),
            false => case,
        }
    }

    fn run(self, t: &Test<'_>) -> Result {
        let kernel = t.kernel("count")?;
        let items = if t.depth == Depth::Full { 1 << 20 } else { 1 << 14 };
        let mut groups = vec![group_size(t, &kernel, 61, 0)?, group_size(t, &kernel, 256, 0)?];
        groups.dedup();
        for group in groups {
            for &is_across in self.across {
                let range = range(items / group, group);
                t.variant(format!("{range}{}", if is_across { "-across" } else { "" }), || {
                    let mut rng = t.rng(0);
                    let words: Vec<u32> = (0..range.global[0]).map(|_| rng.u32(..)).collect();
                    let sharers = words.chunks(if is_across { words.len() } else { group });
                    let totals: Vec<[u32; COUNTERS]> = sharers.clone().map(totals).collect();
                    let lists =
                        sharers.zip(&totals).flat_map(|(words, totals)| lists(totals, words.len()));
                    let (lists, totals): (Vec<u32>, _) = (lists.collect(), totals.as_flattened());
                    let (words, counters) = (t.input(&words)?, t.input(&vec![0u32; totals.len()])?);
                    let (taken, scratch) = (t.output::<u32>(lists.len())?, Local(4 * COUNTERS));
                    let (across, step) = (Value(u32::from(is_across)), Value(STEP));
                    t.launch(
                        &kernel,
                        &range,
                        &[&across, &step, &words, &counters, &taken, &scratch],
                    )?;
                    let (counters, taken) = (t.read(&counters)?, t.read(&taken)?);
                    let check = || {
                        t.expect_equal("the counters", &counters, totals)?;
                        t.expect_equal("the tickets that were drawn", &taken, &lists)
                    };
                    match is_across && self.is_old() {
                        true => t.under(&rules::ACROSS_GROUPS, check),
                        false => check(),
                    }
                })?;
            }
        }
        Ok(())
    }
}

fn totals(words: &[u32]) -> [u32; COUNTERS] {
    let mut totals = [0u32; COUNTERS];
    for &word in words {
        totals[0] += 1;
        totals[1] += 3 * (word & 1);
        totals[2] = totals[2].wrapping_sub(if word & 2 != 0 { STEP } else { 0 });
        totals[3 + (word >> 8) as usize % (LISTS - 3)] += 1;
        totals[LISTS] = totals[LISTS].wrapping_add(word);
        totals[LISTS + 1] = totals[LISTS + 1].max(word);
        totals[LISTS + 2] ^= word;
        totals[LISTS + 3] ^= if word & 4 != 0 { 5 } else { 0 };
    }
    totals
}

/// Each list has a 1 for every ticket that was drawn, and nothing after those.
fn lists(totals: &[u32; COUNTERS], members: usize) -> Vec<u32> {
    let mut lists = vec![u32::from_ne_bytes([POISON; 4]); LISTS * members];
    for (index, list) in lists.chunks_mut(members).enumerate() {
        let drawn = match index {
            1 => totals[1] / 3,
            2 => totals[2].wrapping_neg() / STEP,
            _ => totals[index],
        };
        list[..drawn as usize].fill(1);
    }
    lists
}
