//! Launches one collective in every shape, until each size of group has had all its trials.

use std::collections::HashMap;

use harness::cl::{Host, Kernel, NdRange};
use harness::oracle::collective::Operator;
use harness::oracle::{Kind, Scalar};
use harness::{Buffer, Result, Test};

use super::SIGNED_SUMS_WRAP;
use crate::common::collective::{Collective, Trial};
use crate::common::operands::Operands;
use crate::common::shapes::{Group, Limits, groups};

/// The calls of `collective.cl`.
const CALLS: [&str; 3] = ["first call", "second call", "third call, with a constant argument"];

/// The trials of one group, one for each call.
type Trials<T> = [Option<Trial<T>>; 3];

pub fn run<T: Scalar>(t: &Test<'_>, name: &str, collective: Collective) -> Result {
    let kernel = t.kernel("collective")?;
    let limits = Limits::of(t, &kernel)?;
    let ranges = limits.ranges();
    let shape =
        |range| Shape { t, name, collective, kernel: &kernel, groups: groups(range), range };
    for range in &ranges {
        // The specification does not say what too few or too many coordinates mean.
        if matches!(collective, Collective::Broadcast { dimensions } if dimensions != range.local.len())
        {
            continue;
        }
        t.variant(range, || t.at_limit(limits.demand(range), || shape(range).run::<T>()))?;
    }
    // Last, since a warning leaves no reproducer for a failure that follows it.
    for range in
        ranges.iter().filter(|range| is_signed_sum::<T>(collective) && range.local.len() == 1)
    {
        t.variant(format_args!("{range}-wrapping"), || {
            t.at_limit(limits.demand(range), || shape(range).run_wrapping::<T>())
        })?;
    }
    Ok(())
}

pub fn is_signed_sum<T: Scalar>(collective: Collective) -> bool {
    matches!((collective, T::KIND), (Collective::Combine(_, Operator::Add), Kind::Signed))
}

/// The kernel's arguments, made once for each shape.
struct Buffers<T> {
    operands: Buffer<T>,
    ids: Buffer<[u32; 4]>,
    results: Buffer<T>,
}

struct Shape<'a> {
    t: &'a Test<'a>,
    name: &'a str,
    collective: Collective,
    kernel: &'a Kernel,
    range: &'a NdRange,
    groups: Vec<Group>,
}

impl Shape<'_> {
    fn run<T: Scalar>(&self) -> Result {
        let (rng, support) = (&mut self.t.rng(0), self.t.float_support::<T>()?);
        let mut tried: HashMap<[usize; 3], usize> =
            self.groups.iter().map(|group| (group.size, 0)).collect();
        let needed =
            |size: &[usize; 3]| self.collective.trials(size.iter().product(), self.t.depth);
        let buffers = self.buffers()?;
        while tried.iter().any(|(size, tried)| *tried < needed(size)) {
            let mut trials_of = |group: &Group| {
                let generator = &mut Operands { rng, support, count: group.items.len() };
                let next = tried.entry(group.size).or_default();
                let [first, second]: [Trial<T>; 2] =
                    [*next, *next + 1].map(|n| self.collective.trial(n, generator));
                *next += 2;
                let third = self.collective.constant_trial(&first);
                [Some(first), Some(second), third]
            };
            self.launch(
                &buffers,
                &self.groups.iter().map(&mut trials_of).collect::<Vec<Trials<T>>>(),
            )?;
        }
        self.t.check_guards(&buffers.results)
    }

    /// One launch with operands from the whole range of a signed type.
    fn run_wrapping<T: Scalar>(&self) -> Result {
        let (rng, support) = (&mut self.t.rng(0), self.t.float_support::<T>()?);
        let trials_of = |group: &Group| {
            let mut generator = Operands { rng, support, count: group.items.len() };
            [true, true, false]
                .map(|is_loaded| is_loaded.then(|| Trial { operands: generator.any(), source: 0 }))
        };
        let trials: Vec<Trials<T>> = self.groups.iter().map(trials_of).collect();
        let buffers = self.buffers()?;
        self.t.under(&SIGNED_SUMS_WRAP, || self.launch(&buffers, &trials))?;
        self.t.check_guards(&buffers.results)
    }

    fn buffers<T: Scalar>(&self) -> Result<Buffers<T>> {
        let (t, items) = (self.t, self.range.global.iter().product::<usize>());
        Ok(Buffers {
            operands: t.output(2 * items)?,
            ids: t.output(2 * self.groups.len())?,
            results: t.output(CALLS.len() * items)?,
        })
    }

    fn launch<T: Scalar>(&self, buffers: &Buffers<T>, trials: &[Trials<T>]) -> Result {
        let (t, items) = (self.t, self.range.global.iter().product::<usize>());
        let mut operands = vec![T::with_bits(0); CALLS.len() * items];
        let mut expected: Vec<Option<T>> = vec![None; CALLS.len() * items];
        let mut ids: Vec<[u32; 4]> = Vec::new();
        for (group, trials) in self.groups.iter().zip(trials) {
            for (call, trial) in trials.iter().enumerate() {
                let Some(trial) = trial else { continue };
                for ((item, operand), result) in
                    group.items.iter().zip(&trial.operands).zip(self.collective.results(trial))
                {
                    (operands[call * items + item], expected[call * items + item]) =
                        (*operand, Some(result));
                }
                let [x, y, z] = group.local_id(trial.source).map(|coordinate| coordinate as u32);
                ids.extend((call < 2).then_some([x, y, z, 0]));
            }
        }

        // Nothing blocks before the read, since a wait costs more than these small commands.
        let operands = t.queue.write_later(
            &buffers.operands.memory,
            0,
            Host::of(&operands[..2 * items]),
            &[],
        )?;
        let ids = t.queue.write_later(&buffers.ids.memory, 0, Host::of(&ids), &[])?;
        t.poison(&buffers.results)?;
        t.launch(self.kernel, self.range, &[&buffers.operands, &buffers.ids, &buffers.results])?;
        let results = t.read_values(&buffers.results)?;
        operands.wait()?;
        ids.wait()?;
        t.expect_each(
            format_args!("{} on {}", self.name, T::NAME),
            &results,
            |index| expected[index].map(|result| self.collective.allowed(result)),
            |index| self.describe(trials, index / items, index % items),
        )
    }

    fn describe<T: Scalar>(&self, trials: &[Trials<T>], call: usize, item: usize) -> String {
        let locate = |(group, trials): (&'_ Group, &'_ Trials<T>)| {
            let (position, trial) =
                (group.items.binary_search(&item).ok()?, trials[call].as_ref()?);
            let place = format!(
                "{}, local ID {:?} in group {:?} of size {:?}",
                CALLS[call],
                group.local_id(position),
                group.id,
                group.size
            );
            Some(match self.collective {
                Collective::Broadcast { .. } => {
                    format!("{place}, from local ID {:?}", group.local_id(trial.source))
                }
                Collective::All(_) | Collective::Any(_) => {
                    let zeros = trial.operands.iter().filter(|operand| operand.bits() == 0).count();
                    format!(
                        "{place}, where {zeros} predicates are zero and its own is {:?}",
                        trial.operands[position]
                    )
                }
                Collective::Combine(..) if trial.operands.len() <= 8 => {
                    format!("{place}, operands {:?}", trial.operands)
                }
                Collective::Combine(..) => {
                    format!("{place}, own operand {}", trial.operands[position].show())
                }
            })
        };
        self.groups.iter().zip(trials).find_map(locate).expect("every judged item is in a group")
    }
}
