//! Joins the shards of a run into the run that one machine would have made.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::{CaseResult, Device, EXIT, Extent, Folder, Manifest, Planned, Run, Settings};

pub struct Merged {
    pub run: Run,
    /// A sentence for each shard that is missing or unfinished.
    pub losses: Vec<String>,
}

/// Writes nothing unless the `shards`, of which there must be one, are of one run. If some are
/// missing, `replan` is asked for the work of all, given the manifest of one.
pub fn merge(
    shards: Vec<Run>,
    out: &Path,
    allow_all_skipped: bool,
    replan: impl FnOnce(&Manifest) -> Option<Vec<Planned>>,
) -> Result<Merged> {
    ensure!(!Folder::holds_run(out), "{} already holds a run; choose another --out", out.display());
    let (shards, missing) = in_order(shards)?;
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
    }
    let count = shards.len() + missing.len();
    let mut plan = joined_plan(&shards, missing.is_empty())?;
    if !missing.is_empty() {
        // Where its cases cannot be named, one entry stands for each shard.
        let stand_in = |number: &usize| Planned {
            case: format!("missing_shard.{number}_of_{count}"),
            spec: String::new(),
            parts: 1,
            only_parts: None,
        };
        plan.extend(missing.iter().map(stand_in));
        plan = replan(&first.manifest).unwrap_or(plan);
    }
    let unfinished = shards
        .iter()
        .filter(|shard| shard.unfinished() > 0)
        .map(|shard| format!("{} is unfinished; finish it with --resume.", shard.folder.display()));
    let missing = missing.iter().map(|number| format!("Shard {number}/{count} is missing."));
    let losses: Vec<String> = missing.chain(unfinished).collect();
    let mut manifest = Manifest { plan, ..common(first, first) };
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
        shard.stoppages.into_iter().try_for_each(|stoppage| folder.add_stoppage(stoppage))?;
    }
    let run = folder.run();
    let judged = |case: &str| run.manifest.settings.conclude(run.parts_of(case), Extent::AllParts);
    let open = run.open_cases();
    let whole = open.iter().filter(|(planned, done, _)| *done == planned.parts as usize);
    let split: Vec<CaseResult> = whole.map(|(planned, ..)| judged(&planned.case)).collect();
    split.into_iter().try_for_each(|result| folder.add_result(result))?;
    Ok(Merged { run: folder.close()?, losses })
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

/// With the numbers of those that are missing.
fn in_order(shards: Vec<Run>) -> Result<(Vec<Run>, Vec<usize>)> {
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
    let is_missing = |k: &usize| shards.iter().all(|(number, ..)| number != k);
    let missing: Vec<usize> = (1..=shards[0].1).filter(is_missing).collect();
    Ok((shards.into_iter().map(|(.., shard)| shard).collect(), missing))
}

/// Every case of `shards` once. Shards without a digest may still overlap or leave parts out.
fn joined_plan(shards: &[Run], are_all: bool) -> Result<Vec<Planned>> {
    const CAUSE: &str = "the shards come from different builds of clproof";
    let (mut plan, mut cases, mut parts) = (Vec::<Planned>::new(), HashSet::new(), HashSet::new());
    for planned in shards.iter().flat_map(|shard| &shard.manifest.plan) {
        for part in planned.own_parts() {
            ensure!(parts.insert((&planned.case, part)), "{} ran twice: {CAUSE}", planned.case);
        }
        if cases.insert(&planned.case) {
            plan.push(Planned { only_parts: None, ..planned.clone() });
        }
    }
    for planned in plan.iter().filter(|_| are_all) {
        let is_whole = (0..planned.parts).all(|part| parts.contains(&(&planned.case, part)));
        ensure!(is_whole, "{} lacks parts: {CAUSE}", planned.case);
    }
    Ok(plan)
}
