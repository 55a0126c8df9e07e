//! The last item to arrive sees what all the others wrote: a release sequence, in one scope or in
//! two that include each other.

use fixtures::features::{V2_0, V3_1};
use harness::rules::prelude::*;

use harness::{Case, Demand, Depth, Language, Result, Test, Value};

use super::forms::Scope;
use super::subjects::{all_tests, claiming};
use super::support::{ACQ_REL, Need, guarded, supported};
use super::{group_size, range, source};

const RELEASE_SEQUENCE: Rule = Rule {
    id: "atomic.release_sequence",
    text: "A work-item that acquires the last of a chain of read-modify-write operations sees \
           what every work-item stored before it released its own.",
    section: api("memory-ordering-rules"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const INCLUSIVE_SCOPES: Rule = Rule {
    id: "atomic.inclusive_scopes",
    text: "A release and an acquire with different scopes synchronize if each scope holds both \
           work-items.",
    section: api("memory-ordering-rules"),
    binds: Binds::Since(3, 1),
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

/// In both, the items that count themselves have the scope `WRITER`, and the last has `READER`.
const BY_ORDERS: &str = "atomic_fetch_add_explicit(count, 1u, memory_order_release, WRITER);
        is_last = atomic_compare_exchange_strong_explicit(count, &complete, 0u,
            memory_order_acquire, memory_order_relaxed, READER);";
const BY_FENCES: &str =
    "atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, WRITER);
        atomic_fetch_add_explicit(count, 1u, memory_order_relaxed, WRITER);
        is_last = atomic_compare_exchange_strong_explicit(count, &complete, 0u,
            memory_order_relaxed, memory_order_relaxed, READER);
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, READER);";

#[derive(Clone, Copy)]
struct Row {
    has_fences: bool,
    /// Whether the two scopes may differ, as they may from OpenCL 3.1 on.
    is_inclusive: bool,
}

pub fn cases() -> Vec<Case> {
    let rows =
        |is_inclusive| [false, true].map(|has_fences| Row { has_fences, is_inclusive }.case());
    [false, true].into_iter().flat_map(rows).collect()
}

impl Row {
    fn case(self) -> Case {
        let (means, test) = if self.has_fences { ("fences", "fence") } else { ("orders", "op") };
        let scopes = if self.is_inclusive { "inclusive_scopes" } else { "same_scope" };
        let name = format!("atomic.arrival.{scopes}.{means}");
        let (rule, which) = match self.is_inclusive {
            true => (INCLUSIVE_SCOPES, "each pair of scopes"),
            false => (RELEASE_SEQUENCE, "each scope"),
        };
        let case = Case::new(name, rule, move |t| self.run(t))
            .about(format!(
                "Has the last item to arrive read what all wrote, by {means} in {which}."
            ))
            .family("atomic.arrival")
            .requires([if self.is_inclusive { V3_1 } else { V2_0 }])
            .requires((!self.has_fences).then_some(ACQ_REL))
            .program(source(Language::C20, move || self.text()));
        match self.is_inclusive {
            true => case.khronos(format!("test_c11_atomics:inclusive_scopes_global_{test}")),
            // Each reads its results at program scope in the last work-item to finish.
            false if !self.has_fences => claiming(case, all_tests()),
            false => case,
        }
    }

    /// The scopes of the writers and of the reader.
    fn sites(self) -> Vec<[Scope; 2]> {
        let scopes = [Scope::SubGroup, Scope::WorkGroup, Scope::Device, Scope::AllSvmDevices];
        let all = scopes.into_iter().flat_map(|one| scopes.map(|other| [one, other]));
        all.filter(|[one, other]| self.is_inclusive || one == other).collect()
    }

    fn needs(self, scopes: &[Scope; 2]) -> Vec<Need> {
        scopes.iter().flat_map(|scope| scope.needs(self.has_fences)).collect()
    }

    fn text(self) -> String {
        let label = |(index, scopes): (usize, [Scope; 2])| {
            let [writer, reader] = scopes.map(|scope| format!("memory_scope_{}", scope.word()));
            let calls = if self.has_fences { BY_FENCES } else { BY_ORDERS };
            let calls = calls.replace("WRITER", &writer).replace("READER", &reader);
            guarded(
                &self.needs(&scopes),
                &format!("    case {index}:\n        {calls}\n        break;"),
            )
        };
        let labels: String = self.sites().into_iter().enumerate().map(label).collect();
        include_str!("arrival.cl").replace("SITES", &labels)
    }

    fn run(self, t: &Test<'_>) -> Result {
        let kernel = t.kernel("arrive")?;
        let group = group_size(t, &kernel, if self.is_inclusive { 8192 } else { 1024 }, 0)?;
        let range = range(8192 / group, group);
        let (items, launches) = (range.global[0], if t.depth == Depth::Full { 64 } else { 2 });
        for (site, [writer, reader]) in supported(t, self.sites(), |scopes| self.needs(scopes))? {
            let launch = |stream: u64| {
                let (mut rng, zeros) = (t.rng(stream), vec![0u32; items]);
                let words: Vec<u32> = (0..items).map(|_| rng.u32(..)).collect();
                let (input, counts) = (t.input(&words)?, t.input(&zeros)?);
                let (written, echoed) = (t.output::<u32>(items)?, t.output::<u32>(items)?);
                let (site, reach) = (Value(site), Value(writer.min(reader) as u32));
                t.launch(&kernel, &range, &[&site, &reach, &input, &written, &counts, &echoed])?;
                t.expect_equal(
                    "the counts, which the last item resets",
                    &t.read(&counts)?,
                    &zeros,
                )?;
                t.expect_equal("the words that the last item saw", &t.read(&echoed)?, &words)
            };
            t.variant(format!("{}-to-{}", writer.word(), reader.word()), || {
                let demand = Demand::of_group(group, t.work_group_size(&kernel)?);
                t.at_limit(demand, || (0..launches).try_for_each(launch))
            })?;
        }
        Ok(())
    }
}
