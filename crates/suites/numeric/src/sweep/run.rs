//! Runs every form on one part's inputs. While the host judges a block, the device works on the
//! next ones.

use std::collections::VecDeque;

use harness::cl::{Host, Kernel, POISON, Pending, View, trace};
use harness::oracle::model::{BATCH, Judge, stricter};
use harness::{Result, Stop, Test};
use rayon::prelude::*;

use super::comparer::{Claim, Comparer, Comparison, true_sums};
use super::findings::Findings;
use super::inputs::{Inputs, Stretch};
use super::judging::{Fetched, Operands};
use super::rig::{AIDS, Rig};
use super::variant::Variant;
use super::{Form, Operation, constants};

/// One block in this many has its inputs and all its forms read back, whatever the device claims.
const AUDIT_PERIOD: u64 = 64;

/// With fewer inputs than this, the aids save less than building them costs.
const LEAST_AIDED: u64 = 1 << 22;

/// Kept from one part to the next.
struct Equipment {
    rig: Rig,
    /// These two save transfers in a long run, until one is caught out.
    preparer: Option<Kernel>,
    comparer: Option<Comparer>,
}

/// A block that the device is working on.
struct Flight {
    block: Stretch,
    slot: usize,
    /// Empty if the device made the inputs.
    uploads: Vec<Pending<Host<u8>>>,
    /// For each result: all forms, or only the first where there is a comparison.
    results: Vec<Pending<Host<u8>>>,
    comparisons: Vec<Comparison>,
}

pub fn run(t: &Test<'_>, operation: &Operation) -> Result {
    let Some(variant) = t.wanted_variant().map_or(Some(Variant::default()), Variant::parse) else {
        return Ok(());
    };
    let (inputs, profile) = (Inputs::new(operation, t.depth, t.rng(0).u64(..)), t.profile()?);
    let mut model = t.parallel(|| operation.model(&profile));
    if let Some((rule, inputs)) = operation.exception.clone()
        && !t.is_bound_by(&rule)?
    {
        model = stricter(model, move |operands| inputs(operands));
    }
    let (operands, results) = (&operation.operands[..], &operation.results[..]);
    let mut findings =
        Findings::new(operation, Judge { model: &*model, operands, results, simd: inputs.simd });
    let swept = sweep(t, &inputs, &variant, &mut findings);
    if swept.is_ok()
        && t.inputs().start == 0
        && variant.has_form(constants::NAME)
        && variant.inputs.is_none()
        && constants::WIDTHS.iter().all(|width| t.takes_in("width", width))
    {
        constants::run(t, &inputs, &mut findings)?;
    }
    match swept {
        Err(stop @ Stop::Refused { .. }) => Err(stop),
        _ => findings.conclude(t).and(swept),
    }
}

fn sweep(
    t: &Test<'_>,
    inputs: &Inputs<'_>,
    variant: &Variant,
    findings: &mut Findings<'_>,
) -> Result {
    let narrowed = |stretches: [Stretch; 2]| -> Vec<Stretch> {
        stretches.into_iter().filter_map(|stretch| variant.narrow(stretch)).collect()
    };
    let stretches = narrowed(inputs.plan.stretches(t.inputs()));
    let forms = inputs.operation.forms.iter().filter(|form| variant.has_form(&form.name()));
    let forms: Vec<Form> = forms.filter(|form| t.takes_in("width", form.width)).cloned().collect();
    if stretches.is_empty() || forms.is_empty() {
        return Ok(());
    }
    let whole = narrowed(inputs.plan.stretches(0..inputs.plan.len()));
    let equipment =
        t.take_from_last_part().map_or_else(|| Equipment::new(t, inputs, forms, &whole), Ok)?;
    let block_len = equipment.rig.block_len;
    let mut sweep = Sweep { t, inputs, variant, equipment, findings, miss: None };

    let mut flights: VecDeque<Flight> = VecDeque::new();
    let flown =
        sweep.fly(stretches.iter().flat_map(|stretch| stretch.blocks(block_len)), &mut flights);
    let recalled = flights.into_iter().try_for_each(|flight| sweep.recall(flight));
    flown.and(recalled)?;

    let Sweep { mut equipment, miss, .. } = sweep;
    if miss.is_some() {
        (equipment.preparer, equipment.comparer) = (None, None);
    }
    // Spoiled guards would fail every later part too, so those buffers are not kept.
    equipment.rig.check_guards(t)?;
    t.leave_for_next_part(equipment);
    miss.map_or(Ok(()), Err)
}

impl Equipment {
    fn new(
        t: &Test<'_>,
        inputs: &Inputs<'_>,
        forms: Vec<Form>,
        stretches: &[Stretch],
    ) -> Result<Equipment> {
        let is_aided = inputs.plan.len() >= LEAST_AIDED && forms.len() > 1;
        let longest = stretches.iter().map(Stretch::len).max().unwrap_or(BATCH);
        let rig = Rig::new(t, inputs.operation, forms, longest)?;
        let can_prepare = matches!(inputs.operation.operands[..], [only] if only.bits() == 32);
        let preparer =
            (is_aided && can_prepare).then(|| t.kernel_of(AIDS, "prepare")).transpose()?;
        let comparer = (is_aided && !rig.is_cpu).then(|| Comparer::new(t, &rig)).transpose()?;
        Ok(Equipment { rig, preparer, comparer })
    }
}

struct Sweep<'a, 'f> {
    t: &'a Test<'a>,
    inputs: &'a Inputs<'a>,
    variant: &'a Variant,
    equipment: Equipment,
    findings: &'a mut Findings<'f>,
    /// Set when an aid was caught out. The rest is then uploaded and read whole.
    miss: Option<Stop>,
}

impl Sweep<'_, '_> {
    /// If it ends early, blocks are left in `flights`.
    fn fly(
        &mut self,
        blocks: impl Iterator<Item = Stretch>,
        flights: &mut VecDeque<Flight>,
    ) -> Result {
        let slots = self.equipment.rig.slots.len();
        for (number, block) in blocks.enumerate() {
            if flights.len() == slots {
                self.land(flights.pop_front().expect("there is a slot"))?;
            }
            if self.findings.gave_up() {
                return Ok(());
            }
            flights.push_back(self.launch(block, number % slots)?);
        }
        std::iter::from_fn(|| flights.pop_front()).try_for_each(|flight| self.land(flight))
    }

    /// Takes back the memory of a block that will not be judged, which dropping it would leak.
    fn recall(&self, flight: Flight) -> Result {
        let rig = &self.equipment.rig;
        for upload in flight.uploads {
            rig.spare(upload.wait()?);
        }
        for comparison in flight.comparisons {
            rig.spare(comparison.wait()?.sums);
        }
        flight.results.into_iter().try_for_each(|result| rig.release(result.wait()?))
    }

    fn launch(&self, block: Stretch, slot: usize) -> Result<Flight> {
        let (t, Equipment { rig, preparer, comparer }) = (self.t, &self.equipment);
        let buffers = &rig.slots[slot];
        let uploads = match preparer.as_ref().filter(|_| self.miss.is_none() && !block.is_sample) {
            Some(preparer) => {
                rig.prepare(buffers, preparer, block.indices.start as u32).map(|()| Vec::new())?
            }
            None => rig.upload(buffers, rig.generate(t, self.inputs, &block)?)?,
        };
        rig.launch_forms(t, buffers)?;
        let comparer = comparer.as_ref().filter(|_| self.miss.is_none());
        let (mut results, mut comparisons) = (Vec::new(), Vec::new());
        for (result, output) in buffers.outputs.iter().enumerate() {
            let share = if comparer.is_some() { rig.forms.len() } else { 1 };
            results.push(rig.fetch(t, buffers, output, output.bytes() / share)?);
            if let Some(comparer) = comparer {
                let planted_at = t.rng(block.indices.start + 1).u32(..) as usize;
                comparisons.push(comparer.enqueue(t, rig, (slot, result), planted_at)?);
            }
        }
        buffers.queue.flush()?;
        Ok(Flight { block, slot, uploads, results, comparisons })
    }

    fn land(&mut self, flight: Flight) -> Result {
        let Flight { block, slot, uploads, results, comparisons } = flight;
        let (t, rig, is_prepared) = (self.t, &self.equipment.rig, uploads.is_empty());
        let buffers = &rig.slots[slot];
        // One wait for the whole block, since each costs a sleep and a wake.
        buffers.queue.finish()?;
        let waited = |pending: Vec<Pending<Host<u8>>>| -> Result<Vec<Host<u8>>> {
            pending.into_iter().map(|pending| Ok(pending.wait()?)).collect()
        };
        let (uploads, firsts) = (waited(uploads)?, waited(results)?);
        let claims: Vec<Claim> =
            comparisons.into_iter().map(Comparison::wait).collect::<Result<_>>()?;

        let is_audited = self.is_audited(&block);
        let are_equal = claims
            .iter()
            .zip(&firsts)
            .all(|(claim, first)| claim.finds_forms_equal(first.values()));
        let mut wholes: Vec<Host<u8>> = Vec::new();
        if !claims.is_empty() && (is_audited || !are_equal) {
            for (output, claim) in buffers.outputs.iter().zip(&claims) {
                let whole = rig.fetch(t, buffers, output, output.bytes())?.wait()?;
                self.miss =
                    self.miss.take().or_else(|| audit_claim(t, &block, claim, whole.view()));
                wholes.push(whole);
            }
        }

        let operands = match is_prepared {
            true => Operands::InTurn(block.indices.start as u32),
            false => Operands::Stored(uploads.iter().map(Host::values).collect()),
        };
        let fetched = fetched(rig, &firsts, &wholes, !claims.is_empty());
        let tally = self.findings.judge(t, block.len(), &operands, &fetched);
        // Before blaming the operation, make sure that it was given the right inputs.
        let wrong_inputs = match is_prepared && (is_audited || tally.wrong > 0) {
            true => self.audit_inputs(&block, slot)?,
            false => None,
        };
        if wrong_inputs.is_none() {
            self.findings.enter(t, &block, &fetched, tally);
            for form in &fetched {
                if self.inputs.operation.has_no_bound {
                    self.findings.check_written(t, &block, form);
                }
                check_gaps(t, rig, &block, form)?;
            }
            t.covered(block.len() as u64);
        }
        claims.into_iter().map(|claim| claim.sums).chain(uploads).for_each(|host| rig.spare(host));
        firsts.into_iter().chain(wholes).try_for_each(|host| rig.release(host))?;
        let Some(miss) = wrong_inputs else { return Ok(()) };
        self.miss.get_or_insert(miss);
        self.land(self.launch(block, slot)?)
    }

    /// A rerun of a few inputs audits them all, so that it finds again what an audit found.
    fn is_audited(&self, block: &Stretch) -> bool {
        let number = block.indices.start / self.equipment.rig.block_len as u64;
        let chosen = self.t.rng(u64::MAX - number / AUDIT_PERIOD).u64(..AUDIT_PERIOD);
        chosen == number % AUDIT_PERIOD || block.indices.start == 0 || self.variant.inputs.is_some()
    }

    fn audit_inputs(&self, block: &Stretch, slot: usize) -> Result<Option<Stop>> {
        let (t, rig) = (self.t, &self.equipment.rig);
        let input = &rig.slots[slot].inputs[0];
        let host = rig.fetch(t, &rig.slots[slot], input, input.bytes())?.wait()?;
        let (found, first) = (host.view().cast::<u32>(), block.indices.start as u32);
        let right = |place: usize| first.wrapping_add(place as u32);
        let values = found.values();
        let is_spoiled = |(n, piece): (usize, &[u32])| {
            piece.iter().zip(n << 12..).fold(0, |any, (bits, place)| any | (bits ^ right(place)))
                != 0
        };
        let is_wrong = t.parallel(|| values.par_chunks(1 << 12).enumerate().any(is_spoiled));
        let wrong = (0..values.len())
            .take_while(|_| is_wrong)
            .find(|place| values[*place] != right(*place));
        let miss = wrong.and_then(|place| {
            missed(
                t,
                "stores consecutive integers",
                block,
                found.slice(place..place + 1),
                &[right(place)],
            )
        });
        rig.release(host).map(|()| miss)
    }
}

/// Each form's results. After a comparison the first form's are in `firsts`, and the others are
/// either in `wholes` or equal to them.
fn fetched<'a>(
    rig: &'a Rig,
    firsts: &'a [Host<u8>],
    wholes: &'a [Host<u8>],
    is_compared: bool,
) -> Vec<Fetched<'a>> {
    let forms = rig.forms.len();
    let distinct = if is_compared && wholes.is_empty() { 1 } else { forms };
    let of_form = |(index, form): (usize, &'a Form)| {
        let (hosts, held) = match (is_compared, index) {
            (false, _) => (firsts, forms),
            (true, 0) => (firsts, 1),
            (true, _) => (wholes, forms),
        };
        let view = |host: &'a Host<u8>| {
            let stride = host.values().len() / held;
            host.view().slice(index * stride..(index + 1) * stride)
        };
        let alike = if distinct < forms { &rig.forms[..] } else { std::slice::from_ref(form) };
        let widths = alike.iter().map(|form| form.width).collect();
        Fetched { form, times: alike.len() as u64, widths, views: hosts.iter().map(view).collect() }
    };
    rig.forms.iter().enumerate().take(distinct).map(of_form).collect()
}

fn check_gaps(t: &Test<'_>, rig: &Rig, block: &Stretch, fetched: &Fetched<'_>) -> Result {
    for view in &fetched.views {
        let len = view.values().len();
        let gap = view.slice(len / rig.stride * rig.block_len..len);
        if gap.values().iter().fold(0, |changed, byte| changed | (byte ^ POISON)) != 0 {
            let what = format!("the guard bytes after the results of {}", fetched.form.name());
            let variant = Variant { form: Some(fetched.form.name()), inputs: Some(block.clone()) };
            let poison = vec![POISON; gap.values().len()];
            t.expect_equal(what, gap, &poison).map_err(|stop| t.blame_variant(variant, stop))?;
        }
    }
    Ok(())
}

fn audit_claim(t: &Test<'_>, block: &Stretch, claim: &Claim, whole: View<'_, u8>) -> Option<Stop> {
    let claimed = claim.sums.view().cast::<u32>();
    let forms = claimed.values().len() / 3;
    let truth = t.parallel(|| true_sums(whole.values(), forms));
    if claimed.values() == truth {
        return None;
    }
    // A reproducer works out its own sums, since the results may be mended too.
    trace::declaration(include_str!("sums.c"));
    trace::conclude(|| {
        let (claimed, words) = (claimed.place(), whole.values().len() / 4 / forms);
        let sums = format!("are_true_sums({claimed}, {}, {forms}, {words})", whole.place());
        format!("expect(\"the sums of where two buffers differ\", {sums});")
    });
    missed(t, "sums up where two buffers differ", block, claimed, &truth)
}

fn missed(
    t: &Test<'_>,
    job: &str,
    block: &Stretch,
    found: View<'_, u32>,
    expected: &[u32],
) -> Option<Stop> {
    let what = format!("an integer kernel that {job}, on which earlier blocks relied");
    let variant = Variant { form: None, inputs: Some(block.clone()) };
    t.expect_equal(what, found, expected).err().map(|stop| t.blame_variant(variant, stop))
}
