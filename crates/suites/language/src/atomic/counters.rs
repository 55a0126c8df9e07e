//! Counters as programs use them: one address for a whole group, constant operands, calls under a
//! condition, and results that are unused. Compilers merge such calls across items.

use harness::cl::POISON;
use harness::{Case, Depth, Language, Local, Requirement, Result, Test, Value};

use super::{ACROSS_GROUPS, C11, SPEC, excused, group_size, range, source, support};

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
}

const LEGACY: Row =
    Row { name: "", call: "atomic_KEY(p, x)", is_local: false, across: &[false], requires: &[] };
const IN_GROUP: Row = Row {
    call: "atomic_fetch_KEY_explicit(p, x, memory_order_relaxed, memory_scope_work_group)",
    requires: &[C11],
    ..LEGACY
};

const ROWS: [Row; 6] = [
    Row { name: "legacy.global", across: &[false, true], ..LEGACY },
    Row { name: "legacy.local", is_local: true, ..LEGACY },
    Row {
        name: "atom.global",
        call: "atom_KEY(p, x)",
        across: &[false, true],
        requires: &[
            Requirement::Extension("cl_khr_global_int32_base_atomics"),
            Requirement::Extension("cl_khr_global_int32_extended_atomics"),
        ],
        ..LEGACY
    },
    Row { name: "c11.global", ..IN_GROUP },
    Row { name: "c11.local", is_local: true, ..IN_GROUP },
    Row {
        name: "c11.device",
        call: "atomic_fetch_KEY_explicit(p, x, memory_order_relaxed, memory_scope_device)",
        across: &[true],
        requires: &[C11, support::DEVICE],
        ..IN_GROUP
    },
];

pub fn cases() -> Vec<Case> {
    ROWS.map(Row::case).into()
}

impl Row {
    fn is_old(self) -> bool {
        !self.requires.contains(&C11)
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
        let case = Case::new(format!("atomic.counter.{}", self.name), SPEC, move |t| self.run(t))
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
        let items = if t.depth == Depth::Full { 1 << 19 } else { 1 << 14 };
        let mut groups = vec![group_size(t, &kernel, 61, 0)?, group_size(t, &kernel, 256, 0)?];
        groups.dedup();
        for group in groups {
            for &is_across in self.across {
                let range = range(items / group, group);
                t.variant(format!("{range}{}", if is_across { "-across" } else { "" }), || {
                    let mut rng = t.rng(0);
                    let words: Vec<u32> = (0..range.global[0]).map(|_| rng.u32(..)).collect();
                    let teams = words.chunks(if is_across { words.len() } else { group });
                    let totals: Vec<[u32; COUNTERS]> = teams.clone().map(totals).collect();
                    let lists =
                        teams.zip(&totals).flat_map(|(team, totals)| lists(totals, team.len()));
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
                    let checked =
                        t.expect_equal("the counters", &counters, totals).and_then(|()| {
                            t.expect_equal("the tickets that were drawn", &taken, &lists)
                        });
                    excused((is_across && self.is_old()).then_some(ACROSS_GROUPS), checked)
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
