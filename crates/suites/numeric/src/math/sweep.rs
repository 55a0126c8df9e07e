//! Runs a function at every width on one part's inputs. While the host judges a block, the device
//! works on the next ones.

use std::collections::VecDeque;

use harness::cl::{Host, Kernel, Pending};
use harness::oracle::math::Judge;
use harness::{Depth, Result, Stop, Test};
use rayon::prelude::*;

use super::comparer::{Comparer, Comparison};
use super::findings::Findings;
use super::inputs::{Inputs, SAMPLE_LEN, sample};
use super::rig::{AIDS, Rig};
use super::variant::Variant;
use super::{Function, WIDTHS};

/// One block in this many has its inputs and all its widths read back, whatever the device claims.
const AUDIT_PERIOD: u64 = 64;

/// Kept from one part to the next.
struct Equipment {
    rig: Rig,
    /// These two save transfers in a full sweep, until one is caught out.
    preparer: Option<Kernel>,
    comparer: Option<Comparer>,
}

/// A block that the device is working on.
struct Flight {
    block: Inputs,
    slot: usize,
    /// Whether the device made the inputs.
    is_prepared: bool,
    /// Every width's; only the scalar ones where there is a comparison.
    results: Vec<Pending<Host<f32>>>,
    comparison: Option<Comparison>,
}

pub fn run(t: &Test<'_>, function: &Function) -> Result {
    let Some(variant) = t.wanted_variant().map_or(Some(Variant::default()), Variant::parse) else {
        return Ok(());
    };
    let stretches: Vec<Inputs> =
        stretches(t, function).into_iter().filter_map(|inputs| variant.narrow(inputs)).collect();
    let Some(longest) = stretches.iter().map(Inputs::len).max() else { return Ok(()) };
    let equipment = t.take_kept().map_or_else(|| Equipment::new(t, &variant, longest), Ok)?;
    let judge = Judge {
        function: function.reference,
        ulps: if t.is_embedded()? { function.embedded_ulps } else { function.ulps },
        flushes: !t.float_support::<f32>()?.subnormals,
    };
    let (block_len, slots) = (equipment.rig.block_len, equipment.rig.slots.len());
    let mut sweep =
        Sweep { t, equipment, findings: Findings::new(function.name, judge), miss: None };

    let mut flights: VecDeque<Flight> = VecDeque::new();
    for (number, block) in stretches.iter().flat_map(|inputs| inputs.blocks(block_len)).enumerate()
    {
        if flights.len() == slots {
            sweep.land(flights.pop_front().expect("there is a slot"))?;
        }
        flights.push_back(sweep.launch(block, number % slots)?);
    }
    flights.into_iter().try_for_each(|flight| sweep.land(flight))?;

    let Sweep { mut equipment, findings, miss, .. } = sweep;
    if miss.is_some() {
        (equipment.preparer, equipment.comparer) = (None, None);
    }
    let verdict = findings.conclude(t);
    // Spoiled guards would fail every later part too, so those buffers are not kept.
    let guards = equipment.rig.check_guards(t).map(|()| t.keep(equipment));
    verdict.and(guards).and(miss.map_or(Ok(()), Err))
}

/// The sample goes with the first part.
fn stretches(t: &Test<'_>, function: &Function) -> Vec<Inputs> {
    let sampled = (t.inputs().start == 0).then(|| {
        let rng = t.rng(0);
        Inputs {
            sample: Some(t.parallel(|| sample(function.reference.landmarks, rng))),
            indices: 0..SAMPLE_LEN as u64,
        }
    });
    let every = (t.depth == Depth::Full).then(|| Inputs { sample: None, indices: t.inputs() });
    sampled.into_iter().chain(every).collect()
}

impl Equipment {
    fn new(t: &Test<'_>, variant: &Variant, longest: usize) -> Result<Equipment> {
        let rig = Rig::new(t, variant.width.map_or(WIDTHS.into(), |width| vec![width]), longest)?;
        let is_aided = longest > SAMPLE_LEN && variant.width.is_none();
        let preparer = is_aided.then(|| t.kernel_of(AIDS, "prepare")).transpose()?;
        let comparer = (is_aided && !rig.is_cpu).then(|| Comparer::new(t, &rig)).transpose()?;
        Ok(Equipment { rig, preparer, comparer })
    }
}

struct Sweep<'a> {
    t: &'a Test<'a>,
    equipment: Equipment,
    findings: Findings,
    /// Set when an aid was caught out. The rest is then uploaded and read whole.
    miss: Option<Stop>,
}

impl Sweep<'_> {
    fn launch(&self, block: Inputs, slot: usize) -> Result<Flight> {
        let (t, Equipment { rig, preparer, comparer }) = (self.t, &self.equipment);
        let is_aided = self.miss.is_none() && block.sample.is_none();
        let (preparer, comparer) =
            (preparer.as_ref().filter(|_| is_aided), comparer.as_ref().filter(|_| is_aided));
        let buffers = &rig.slots[slot];
        rig.enqueue(t, buffers, &block, preparer)?;
        let fetched = if comparer.is_some() { &buffers.outputs[..1] } else { &buffers.outputs };
        let results =
            fetched.iter().map(|output| rig.fetch(t, buffers, output)).collect::<Result<_>>()?;
        let planted_at = || t.rng(block.indices.start + 1).usize(..block.len());
        let comparison =
            comparer.map(|comparer| comparer.enqueue(t, rig, slot, planted_at())).transpose()?;
        buffers.queue.flush()?;
        Ok(Flight { block, slot, is_prepared: preparer.is_some(), results, comparison })
    }

    fn is_audited(&self, block: &Inputs) -> bool {
        let number = block.indices.start / self.equipment.rig.block_len as u64;
        self.t.rng(u64::MAX - number / AUDIT_PERIOD).u64(..AUDIT_PERIOD) == number % AUDIT_PERIOD
    }

    fn land(&mut self, flight: Flight) -> Result {
        let Flight { block, slot, is_prepared, results, comparison } = flight;
        let (t, len, is_audited) = (self.t, block.len(), self.is_audited(&block));
        let Equipment { rig, comparer, .. } = &self.equipment;
        let buffers = &rig.slots[slot];
        // One wait for the whole block, since each costs a sleep and a wake.
        buffers.queue.finish()?;
        let mut results: Vec<Host<f32>> =
            results.into_iter().map(Pending::wait).collect::<std::result::Result<_, _>>()?;
        let mut wrong = self.findings.judge(t, &block, &values(&results, len));

        if let Some((comparer, comparison)) = comparer.as_ref().zip(comparison) {
            let claim = comparer.collect(comparison, len)?;
            let listed = claim.credible().filter(|_| !is_audited && wrong[0].is_empty());
            if !listed.is_some_and(|differences| self.findings.accepts(t, &block, differences)) {
                for output in &buffers.outputs[1..] {
                    results.push(rig.fetch(t, buffers, output)?.wait()?);
                }
                let values = values(&results, len);
                wrong = self.findings.judge(t, &block, &values);
                if !t.parallel(|| claim.is_true_of(&values)) {
                    self.miss.get_or_insert(missed("lists where two buffers differ", &block));
                }
            }
        }

        // Before blaming the function, make sure that it was given the right inputs.
        if is_prepared
            && (is_audited || wrong.iter().any(|places| !places.is_empty()))
            && !self.has_right_inputs(&block, slot)?
        {
            self.miss.get_or_insert(missed("stores consecutive integers", &block));
            results.into_iter().try_for_each(|host| rig.recycle(host))?;
            return self.land(self.launch(block, slot)?);
        }
        for ((width, results), wrong) in rig.widths.iter().zip(&results).zip(&wrong) {
            self.findings.note_wrong(t, &block, *width, results.view(), wrong);
        }
        t.checked((len * rig.widths.len()) as u64);
        // At full depth the sample comes on top of the plan.
        t.covered(if block.sample.is_some() && t.depth == Depth::Full { 0 } else { len as u64 });
        results.into_iter().try_for_each(|host| rig.recycle(host))
    }

    fn has_right_inputs(&self, block: &Inputs, slot: usize) -> Result<bool> {
        let (rig, first) = (&self.equipment.rig, block.indices.start as u32);
        let host = rig.fetch(self.t, &rig.slots[slot], &rig.slots[slot].input)?.wait()?;
        let inputs = &host.values()[..block.len()];
        let is_right = |(place, input): (usize, &f32)| input.to_bits() == first + place as u32;
        let are_right = self.t.parallel(|| inputs.par_iter().enumerate().all(is_right));
        rig.recycle(host).map(|()| are_right)
    }
}

/// Each width's results, without the padding.
fn values(results: &[Host<f32>], len: usize) -> Vec<&[f32]> {
    results.iter().map(|results| &results.values()[..len]).collect()
}

fn missed(job: &str, block: &Inputs) -> Stop {
    Stop::Fail(format!(
        "an integer kernel that {job} went wrong on the block of inputs from {:#x}. \
         The rest was judged without it, but earlier blocks relied on it",
        block.indices.start
    ))
}
