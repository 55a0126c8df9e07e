//! Runs every form on blocks of inputs. While the host judges one, the device works on the next.
//!
//! A block is settled in the cheapest way that will do: by an earlier run's digest, by the filter on
//! the device, by the first form's results if the others are equal, or by the results of all.

use std::collections::VecDeque;

use harness::cl::{Host, POISON, Pending};
use harness::oracle::model::Tally;
use harness::{Buffer, Result, Test};

use super::aids::{Aids, Claim, Comparison, FILTERS, Filter, Filtered, Filtering, Miss, Preparer};
use super::findings::Findings;
use super::inputs::{Inputs, Stretch};
use super::judging::{Fetched, Operands};
use super::reuse::Reuse;
use super::rig::Rig;
use super::variant::Variant;

/// One block in this many has its inputs and all its forms read back, whatever the device claims.
const AUDIT_PERIOD: u64 = 64;

pub struct Sweep<'a, 'f> {
    pub t: &'a Test<'a>,
    pub inputs: &'a Inputs<'a>,
    pub rig: &'a Rig,
    pub aids: &'a Aids,
    pub blocks: &'a [Stretch],
    /// A rerun of a few inputs does, so that it finds again what an audit found.
    pub audits_all: bool,
    pub findings: &'a mut Findings<'f>,
    pub reuse: Option<Reuse>,
    /// Set when an aid was caught out. The rest is then uploaded and read whole.
    pub miss: &'a mut Option<Miss>,
}

/// A block that the device is working on.
struct Flight {
    number: usize,
    slot: usize,
    /// Empty if the device made the inputs.
    uploads: Vec<Pending<Host<u8>>>,
    /// At most one of these three is under way.
    filtering: Option<Filtering>,
    comparisons: Vec<Comparison>,
    wholes: Vec<Pending<Host<u8>>>,
}

/// What the host has of a block. A list is empty, or has an entry for each operand or result.
struct Landed {
    slot: usize,
    uploads: Vec<Host<u8>>,
    filtering: Option<Filtering>,
    claims: Vec<Claim>,
    /// Of all forms.
    wholes: Vec<Host<u8>>,
}

fn waited(pending: Vec<Pending<Host<u8>>>) -> Result<Vec<Host<u8>>> {
    pending.into_iter().map(|pending| Ok(pending.wait()?)).collect()
}

fn claims_of(comparisons: Vec<Comparison>) -> Result<Vec<Claim>> {
    comparisons.into_iter().map(Comparison::wait).collect()
}

impl<'a> Sweep<'a, '_> {
    pub fn run(&mut self, numbers: impl IntoIterator<Item = usize>) -> Result {
        let (mut flights, slots) = (VecDeque::new(), self.rig.slots.len());
        let fly = || {
            for (turn, number) in numbers.into_iter().enumerate() {
                if flights.len() == slots {
                    self.land(flights.pop_front().expect("there is a slot"))?;
                }
                if self.findings.gave_up() {
                    return Ok(());
                }
                flights.push_back(self.launch(number, turn % slots)?);
            }
            std::iter::from_fn(|| flights.pop_front()).try_for_each(|flight| self.land(flight))
        };
        let flown = fly();
        // Dropping a block that will not be judged would leak its memory.
        flown.and(flights.into_iter().try_for_each(|flight| self.release(self.wait(flight)?)))
    }

    fn aids(&self) -> Option<&'a Aids> {
        (self.miss.is_none() && !self.aids.is_refused()).then_some(self.aids)
    }

    /// `None` if there is no such aid, or the driver refuses it.
    fn with_aid<A, T>(
        &self,
        aid: Option<&A>,
        enqueue: impl FnOnce(&A) -> Result<T>,
    ) -> Result<Option<T>> {
        aid.map_or(Ok(None), |aid| self.aids.unless_refused(self.t, enqueue(aid)))
    }

    fn enqueue_filter(&self, slot: usize, block: &Stretch) -> Result<Option<Filtering>> {
        let of_sweep = (self.inputs, self.findings.judge);
        self.with_aid(self.filter()?, |it| it.enqueue(self.t, of_sweep, self.rig, slot, block))
    }

    fn enqueue_comparer(&self, slot: usize, block: &Stretch) -> Result<Vec<Comparison>> {
        let comparer = self.aids().and_then(|aids| aids.comparer.as_ref());
        Ok(self
            .with_aid(comparer, |it| it.enqueue(self.t, self.rig, slot, block))?
            .unwrap_or_default())
    }

    fn filter(&self) -> Result<Option<&'a Filter>> {
        self.aids().map_or(Ok(None), |aids| aids.filter(self.t, self.rig, self.findings.judge))
    }

    fn note(&mut self, miss: Option<Miss>) {
        *self.miss = self.miss.take().or(miss);
    }

    fn launch(&self, number: usize, slot: usize) -> Result<Flight> {
        let Sweep { t, inputs, rig, .. } = *self;
        let (block, buffers) = (&self.blocks[number], &rig.slots[slot]);
        let preparer = self.aids().and_then(|aids| aids.preparer.as_ref());
        let uploads = match self.with_aid(preparer, |it| it.enqueue(inputs, buffers, block))? {
            Some(true) => Vec::new(),
            _ => rig.upload(buffers, rig.generate(t, inputs, block)?)?,
        };
        rig.launch_forms(t, buffers)?;
        let digester = self.aids().and_then(|aids| aids.digester.as_ref());
        self.with_aid(digester, |it| it.enqueue(t, rig, slot, block))?;
        let (comparisons, wholes) = (Vec::new(), Vec::new());
        let mut flight = Flight { number, slot, uploads, filtering: None, comparisons, wholes };
        if rig.is_cpu || !self.reuse.as_ref().is_some_and(Reuse::is_hopeful) {
            flight.filtering = self.enqueue_filter(slot, block)?;
            if flight.filtering.is_none() {
                flight.comparisons = self.enqueue_comparer(slot, block)?;
            }
            if flight.filtering.is_none() && flight.comparisons.is_empty() {
                flight.wholes = self.fetch_wholes(slot)?;
            }
        }
        buffers.queue.flush()?;
        Ok(flight)
    }

    fn fetch_wholes(&self, slot: usize) -> Result<Vec<Pending<Host<u8>>>> {
        let buffers = &self.rig.slots[slot];
        let fetch = |output: &Buffer<u8>| self.rig.fetch(self.t, buffers, output, output.bytes());
        buffers.outputs.iter().map(fetch).collect()
    }

    fn need_wholes(&self, landed: &mut Landed) -> Result {
        if landed.wholes.is_empty() {
            landed.wholes = waited(self.fetch_wholes(landed.slot)?)?;
        }
        Ok(())
    }

    fn wait(&self, flight: Flight) -> Result<Landed> {
        let Flight { slot, uploads, filtering, comparisons, wholes, .. } = flight;
        // One wait for the whole block, since each costs a sleep and a wake.
        self.rig.slots[slot].queue.finish()?;
        let (uploads, claims, wholes) =
            (waited(uploads)?, claims_of(comparisons)?, waited(wholes)?);
        Ok(Landed { slot, uploads, filtering, claims, wholes })
    }

    fn release(&self, Landed { uploads, claims, wholes, .. }: Landed) -> Result {
        let compared = claims.into_iter().flat_map(|claim| [claim.first_form, claim.sums]);
        uploads.into_iter().chain(compared).for_each(|host| self.rig.spare(host));
        wholes.into_iter().try_for_each(|host| self.rig.release(host))
    }

    fn land(&mut self, flight: Flight) -> Result {
        let (number, slot) = (flight.number, flight.slot);
        let mut landed = self.wait(flight)?;
        let had_right_inputs = self.settle(number, &mut landed);
        self.release(landed)?;
        if had_right_inputs? { Ok(()) } else { self.land(self.launch(number, slot)?) }
    }

    /// Says whether the device has made the right inputs. If not, the results count for nothing.
    fn settle(&mut self, number: usize, landed: &mut Landed) -> Result<bool> {
        let (t, block) = (self.t, &self.blocks[number]);
        let is_audited = self.is_audited(block);
        if is_audited {
            self.need_wholes(landed)?;
            if !self.has_right_inputs(block, landed)? {
                return Ok(false);
            }
        }
        let digest = self.digest(block, landed)?;
        if self.reuse.as_mut().is_some_and(|reuse| reuse.puts_off(number, digest)) {
            return Ok(true);
        }
        match self.filtered(block, landed)? {
            Filtered::Clean(tally) if !is_audited => self.findings.enter(t, block, &[], tally),
            filtered => {
                if !self.judge_on_host(block, landed, filtered)? {
                    return Ok(false);
                }
            }
        }
        t.covered(block.len() as u64);
        Ok(true)
    }

    fn digest(&mut self, block: &Stretch, landed: &Landed) -> Result<Option<u128>> {
        let Some(digester) = self.aids().and_then(|aids| aids.digester.as_ref()) else {
            return Ok(None);
        };
        let digest = digester.conclude(self.t, self.rig, landed.slot, block, &landed.wholes)?;
        Ok(digest.map_err(|miss| self.note(Some(miss))).ok())
    }

    /// It too says whether the inputs were right.
    fn judge_on_host(
        &mut self,
        block: &Stretch,
        landed: &mut Landed,
        filtered: Filtered,
    ) -> Result<bool> {
        match filtered {
            Filtered::Missed(_) => self.need_wholes(landed)?,
            Filtered::Clean(_) | Filtered::Unsure => self.fetch_distinct(block, landed)?,
        }
        let (t, fetched) = (self.t, fetched(self.rig, landed));
        let tally = self.judge(block, landed, &fetched);
        let miss = match filtered {
            Filtered::Missed(miss) => Some(miss),
            Filtered::Clean(_) if !tally.is_clean() => {
                Some(Miss::new(FILTERS, block, "passed results that the host does not"))
            }
            Filtered::Clean(_) | Filtered::Unsure => None,
        };
        // Before blaming the operation or the filter, make sure that they were given the right inputs.
        if (tally.wrong > 0 || miss.is_some()) && !self.has_right_inputs(block, landed)? {
            return Ok(false);
        }
        self.note(miss);
        self.findings.enter(t, block, &fetched, tally);
        for form in &fetched {
            if self.inputs.operation.has_no_bound {
                self.findings.check_written(t, block, form);
            }
            check_gaps(t, self.rig, block, form)?;
        }
        Ok(true)
    }

    fn is_audited(&self, block: &Stretch) -> bool {
        let number = block.indices.start / self.rig.block_len as u64;
        let chosen = self.t.rng(u64::MAX - number / AUDIT_PERIOD).u64(..AUDIT_PERIOD);
        chosen == number % AUDIT_PERIOD
            || block.indices.start == 0
            || self.audits_all
            || self.aids().is_none()
    }

    fn has_right_inputs(&mut self, block: &Stretch, landed: &Landed) -> Result<bool> {
        if !landed.uploads.is_empty() {
            return Ok(true);
        }
        let miss =
            Preparer::audit(self.t, self.inputs, self.rig, &self.rig.slots[landed.slot], block)?;
        let are_right = miss.is_none();
        self.note(miss);
        Ok(are_right)
    }

    /// A block that was expected to be as before has not been through the filter yet.
    fn filtered(&self, block: &Stretch, landed: &mut Landed) -> Result<Filtered> {
        if landed.filtering.is_none() {
            landed.filtering = self.enqueue_filter(landed.slot, block)?;
        }
        let Some((filter, filtering)) = self.filter()?.zip(landed.filtering.take()) else {
            return Ok(Filtered::Unsure);
        };
        filter.conclude(self.t, self.findings.judge, self.rig, (landed.slot, block), filtering)
    }

    /// Fetches the first form's results if the comparer finds the others equal, or else all.
    fn fetch_distinct(&mut self, block: &Stretch, landed: &mut Landed) -> Result {
        let t = self.t;
        if landed.claims.is_empty() {
            landed.claims = claims_of(self.enqueue_comparer(landed.slot, block)?)?;
        }
        let are_equal =
            !landed.claims.is_empty() && landed.claims.iter().all(Claim::finds_forms_equal);
        if !are_equal || self.aids().is_none() {
            self.need_wholes(landed)?;
        }
        if self.miss.is_none() {
            let mut claims = landed.claims.iter().zip(&landed.wholes);
            *self.miss = claims.find_map(|(claim, whole)| claim.audit(t, block, whole.view()));
        }
        Ok(())
    }

    fn judge(&self, block: &Stretch, landed: &Landed, fetched: &[Fetched<'_>]) -> Tally {
        let operands = match landed.uploads.is_empty() {
            true => Operands::Derived(self.inputs, block),
            false => Operands::Stored(landed.uploads.iter().map(Host::values).collect()),
        };
        self.findings.judge(self.t, block.len(), &operands, fetched)
    }
}

/// Each form's results, or the first form's for all.
fn fetched<'a>(rig: &'a Rig, Landed { claims, wholes, .. }: &'a Landed) -> Vec<Fetched<'a>> {
    let forms = &rig.forms;
    if wholes.is_empty() {
        let widths = forms.iter().map(|form| form.width).collect();
        let views = claims.iter().map(|claim| claim.first_form.view()).collect();
        return vec![Fetched { form: &forms[0], times: forms.len() as u64, widths, views }];
    }
    let of_form = |index: usize| {
        let view = |whole: &'a Host<u8>| {
            let stride = whole.values().len() / forms.len();
            whole.view().slice(index * stride..(index + 1) * stride)
        };
        let (form, views) = (&forms[index], wholes.iter().map(view).collect());
        Fetched { form, times: 1, widths: vec![form.width], views }
    };
    (0..forms.len()).map(of_form).collect()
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
