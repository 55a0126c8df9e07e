//! Joins the shards of a run into the run that one machine would have made.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::{CaseResult, Device, EXIT, Extent, Folder, Manifest, Planned, Run, Settings};

/// Writes nothing unless the shards are all there, finished, and of one run.
pub fn merge(shards: Vec<Run>, out: &Path, allow_all_skipped: bool) -> Result<Run> {
    ensure!(!Folder::holds_run(out), "{} already holds a run; choose another --out", out.display());
    let shards = in_order(shards)?;
    let first = &shards[0];
    for shard in &shards {
        let differences = common(first, first).differences(&common(shard, first));
        ensure!(
            differences.is_empty(),
            "{} does not fit {}, where {}",
            shard.folder.display(),
            first.folder.display(),
            differences.join("; ")
        );
        ensure!(
            shard.manifest.whole_plan == first.manifest.whole_plan,
            "{} and {} are shares of different lists of cases: clproof or the kernel tests changed between them",
            shard.folder.display(),
            first.folder.display()
        );
        ensure!(
            shard.unfinished() == 0,
            "{} has {} unfinished cases; finish it with --resume",
            shard.folder.display(),
            shard.unfinished()
        );
    }
    let mut manifest = Manifest { plan: whole_plan(&shards)?, ..common(first, first) };
    manifest.settings.allow_all_skipped = Some(allow_all_skipped);
    for shard in &shards {
        manifest.settings.expectations.skips.include(&shard.manifest.settings.expectations.skips);
    }

    let mut folder = Folder::open(out, manifest, false)?;
    for shard in shards {
        shard.parts.into_values().flatten().try_for_each(|part| folder.add_part(part))?;
        for result in shard.results {
            if result.case == EXIT {
                folder.add_exit(result).map(drop)
            } else {
                folder.add_result(result)
            }?;
        }
        shard.exit_reports.into_iter().try_for_each(|report| folder.add_exit_report(report))?;
    }
    let run = folder.run();
    let judged = |case: &str| run.manifest.settings.conclude(run.parts_of(case), Extent::AllParts);
    let split: Vec<CaseResult> =
        run.open_cases().iter().map(|(planned, ..)| judged(&planned.case)).collect();
    split.into_iter().try_for_each(|result| folder.add_result(result))?;
    folder.close()
}

/// What all shards must share. On another machine, a like device may have another index, and a like
/// file may lie in another folder.
fn common(shard: &Run, first: &Run) -> Manifest {
    let (manifest, theirs) = (shard.manifest.clone(), &first.manifest.settings);
    let mut settings = Settings { shard: None, ..manifest.settings };
    let paths = (settings.kernel_tests.iter_mut().zip(&theirs.kernel_tests))
        .chain(settings.compiler.iter_mut().zip(&theirs.compiler))
        .chain(settings.opencl_library.iter_mut().zip(&theirs.opencl_library));
    for (own, other) in paths {
        if own.file_name() == other.file_name() {
            own.clone_from(other);
        }
    }
    Manifest {
        settings,
        device: Device { index: first.manifest.device.index, ..manifest.device },
        plan: Vec::new(),
        whole_plan: None,
        ..manifest
    }
}

fn in_order(shards: Vec<Run>) -> Result<Vec<Run>> {
    let numbered = |shard: Run| -> Result<(usize, usize, Run)> {
        let place = shard.manifest.settings.shard.as_ref().and_then(|text| text.split_once('/'));
        let (number, count) =
            place.with_context(|| format!("{} was run without --shard", shard.folder.display()))?;
        Ok((number.parse()?, count.parse()?, shard))
    };
    let mut shards = shards.into_iter().map(numbered).collect::<Result<Vec<_>>>()?;
    shards.sort_by_key(|(number, ..)| *number);
    for ((number, count, one), (next, other_count, other)) in shards.iter().zip(&shards[1..]) {
        let (one, other) = (one.folder.display(), other.folder.display());
        ensure!(
            count == other_count,
            "{one} is one of {count} shards, and {other} of {other_count}"
        );
        ensure!(number != next, "shard {number}/{count} is given twice: {one} and {other}");
    }
    let count = shards[0].1;
    if let Some(missing) = (1..=count).find(|k| shards.iter().all(|(number, ..)| number != k)) {
        bail!("shard {missing}/{count} is missing");
    }
    Ok(shards.into_iter().map(|(.., shard)| shard).collect())
}

/// Every case once. Shards without a digest may still overlap or leave parts out.
fn whole_plan(shards: &[Run]) -> Result<Vec<Planned>> {
    const CAUSE: &str = "the shards come from different builds of clproof";
    let (mut plan, mut parts) = (Vec::<Planned>::new(), HashSet::new());
    for planned in shards.iter().flat_map(|shard| &shard.manifest.plan) {
        for part in planned.own_parts() {
            ensure!(parts.insert((&planned.case, part)), "{} ran twice: {CAUSE}", planned.case);
            if part == 0 {
                plan.push(Planned { only_parts: None, ..planned.clone() });
            }
        }
    }
    for planned in shards.iter().flat_map(|shard| &shard.manifest.plan) {
        let is_whole = (0..planned.parts).all(|part| parts.contains(&(&planned.case, part)));
        ensure!(is_whole, "{} lacks parts: {CAUSE}", planned.case);
    }
    Ok(plan)
}
