//! Runs one part of a sweep: sets it up, has its blocks run and judged, and tells the findings.

use harness::oracle::model::{BATCH, Judge, stricter};
use harness::{Result, Stop, Test};

use super::aids::{Aids, Miss};
use super::blocks::Sweep;
use super::findings::Findings;
use super::inputs::{Inputs, Stretch};
use super::reuse::Reuse;
use super::rig::Rig;
use super::variant::Variant;
use super::{Form, Operation, constants};

/// Kept from one part to the next.
struct Equipment {
    rig: Rig,
    aids: Aids,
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
    let mut miss = None;
    let swept = sweep(t, &inputs, &variant, &mut findings, &mut miss);
    if swept.is_ok()
        && t.inputs().start == 0
        && variant.has_form(constants::NAME)
        && variant.inputs.is_none()
        && constants::WIDTHS.iter().all(|width| t.takes_in("width", width))
    {
        constants::run(t, &inputs, &mut findings)?;
    }
    if !matches!(swept, Err(Stop::Refused { .. })) {
        t.go_on(findings.conclude(t))?;
    }
    t.go_on(miss.map_or(Ok(()), |miss| Err(miss.failure(t))))?;
    swept
}

fn sweep(
    t: &Test<'_>,
    inputs: &Inputs<'_>,
    variant: &Variant,
    findings: &mut Findings<'_>,
    miss: &mut Option<Miss>,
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
    let equip = || -> Result<Equipment> {
        let whole = narrowed(inputs.plan.stretches(0..inputs.plan.len()));
        let longest = whole.iter().map(Stretch::len).max().unwrap_or(BATCH);
        let rig = Rig::new(t, inputs.operation, forms, longest)?;
        Ok(Equipment { aids: Aids::new(t, inputs, &rig, variant)?, rig })
    };
    let Equipment { rig, aids } = t.take_from_last_part().map_or_else(equip, Ok)?;
    aids.begin_part(&rig)?;
    let blocks: Vec<Stretch> = stretches.iter().flat_map(|it| it.blocks(rig.block_len)).collect();
    let reuse =
        aids.digester.is_some().then(|| Reuse::new(t, inputs, &rig, &blocks)).transpose()?;
    let audits_all = variant.inputs.is_some();
    let mut sweep = Sweep {
        t,
        inputs,
        rig: &rig,
        aids: &aids,
        blocks: &blocks,
        audits_all,
        findings,
        reuse,
        miss,
    };

    sweep.run(0..blocks.len())?;
    let judge = sweep.findings.judge;
    match sweep.reuse.as_mut().map(|reuse| t.parallel(|| reuse.conclude(judge))) {
        Some(Ok(tally)) => {
            t.reused(tally.checks);
            t.covered(blocks.iter().map(|block| block.len() as u64).sum());
            sweep.findings.enter(t, &blocks[0], &[], tally);
        }
        Some(Err(unjudged)) => sweep.run(unjudged)?,
        None => {}
    }

    let Sweep { reuse, .. } = sweep;
    // Spoiled guards would fail every later part too, so those buffers are not kept.
    rig.check_guards(t)?;
    if let Some(reuse) = reuse.filter(|_| miss.is_none() && findings.tally().is_clean()) {
        reuse.keep(t, judge, findings.tally());
    }
    t.leave_for_next_part(Equipment {
        rig,
        aids: if miss.is_some() { Aids::default() } else { aids },
    });
    Ok(())
}
