//! Runs a failure again, in a new worker, with recording on.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use harness::{Assignment, Catalog, Compile, Depth};
use report::{ComesBack, EXIT, Run};

use crate::devices::Choice;
use crate::executor::{Setup, Task};
use crate::filter::{nearest, skipped};
use crate::pace::QUICK_DEVICE_LIMIT;
use crate::reproducer::{Recorded, Reproducer};
use crate::worker::{Exit, Seat};

/// The C program that shows why `name` failed in `run`. `device` and `library` replace the run's.
pub fn reproducer(
    catalog: &Catalog,
    run: &Run,
    name: &str,
    device: Option<Choice>,
    library: Option<PathBuf>,
) -> Result<Reproducer> {
    let (started, results) = (Instant::now(), run.known_results());
    let Some(result) = results.iter().find(|result| result.case == name) else {
        let failed = results.iter().filter(|result| result.attempt.status.is_failure());
        let failed: Vec<&str> = failed.map(|result| result.case.as_str()).collect();
        let hint = if failed.is_empty() {
            "nothing failed there".into()
        } else {
            format!("see its failures under {}", nearest(&failed, name))
        };
        bail!("{} has no result for {name:?}; {hint}", run.folder.display());
    };
    let status = result.attempt.status;
    ensure!(
        status.is_failure(),
        "{name} has the status {status}, so there is no fault to reproduce"
    );
    let find =
        |name: &str| catalog.find(name).with_context(|| format!("this clproof has no case {name}"));
    let settings = &run.manifest.settings;
    let form = settings.compile.as_deref().unwrap_or("source");
    let compile = Compile::new(form, settings.compiler.clone()).map_err(Error::msg)?;
    let library = library.or(settings.opencl_library.clone());
    let depth: Depth = settings
        .depth
        .parse()
        .map_err(|cause| anyhow!("the run's depth is {:?}: {cause}", settings.depth))?;
    let mut never_built = skipped(catalog, &settings.expectations);
    if settings.budget.is_some() {
        let planned: HashSet<&str> = run.manifest.plan.iter().map(|it| &*it.case).collect();
        let is_left_out = |case: &usize| !planned.contains(&*catalog.cases()[*case].name);
        never_built.extend((0..catalog.cases().len()).filter(is_left_out));
    }
    let setup = |variant: Option<String>, record: PathBuf| {
        anyhow::Ok(Setup {
            settings: harness::Settings {
                depth,
                team: None,
                seed: settings.seed,
                variant,
                cores: 1,
                compile: compile.clone(),
                build_options: settings.build_options.clone(),
                adapter: settings.adapter.clone(),
                narrow: settings.only.clone(),
                dump_programs: None,
                time_kernels: false,
                never_built: never_built.clone(),
            },
            library: library.clone(),
            kernel_tests: settings.kernel_tests.clone(),
            choice: device.clone().unwrap_or(Choice::Like(run.manifest.device.clone())),
            record: Some(record),
        })
    };

    // A recording slows a case down, and an ordinary failure must not turn into a time-out.
    let ample = QUICK_DEVICE_LIMIT.as_secs().max(4 * result.attempt.seconds.ceil() as u64);
    let seconds = result.attempt.timeout.or(settings.timeout).unwrap_or(ample);
    let (limit, stop) = (Duration::from_secs(seconds), AtomicBool::new(false));
    let joins = |case: usize| catalog.shares_build(case, depth, settings.join);
    let needs_earlier =
        name == EXIT || result.attempt.comes_back == Some(ComesBack::AfterEarlierCases);
    // Such a fault comes of all that went before, and its recording is slow to search.
    let search = if needs_earlier { Err("the fault needs the earlier cases") } else { Ok(started) };
    // A worker that is recording, and has run the cases that the failure needs.
    let recorder = |variant: Option<String>, folder: &Path| {
        let mut seat = Seat::new(catalog, setup(variant, folder.into())?, Some(limit), &stop);
        let device = seat.device()?;
        for earlier in result.attempt.ran_after.iter().filter(|_| needs_earlier) {
            let case = find(earlier)?;
            for part in 0..catalog.cases()[case].effort(depth).parts {
                let task = Task::Run(Assignment { case, part, joined: joins(case) });
                let status = seat.attempt(task, limit.max(QUICK_DEVICE_LIMIT))?.status;
                ensure!(
                    status.is_good(),
                    "{earlier} must run first, but now has the status {status}"
                );
            }
        }
        Ok((seat, device))
    };

    if name == EXIT {
        let folder = tempfile::tempdir()?;
        let (seat, device) = recorder(settings.variant.clone(), folder.path())?;
        if let Some(Exit::Failure(failure, _)) = seat.close(limit)? {
            let recorded = Recorded { folder, case: None, device, failure: *failure, limit };
            return recorded.reproducer(library.as_deref(), search);
        }
    } else {
        // From the smallest program to the very one that failed.
        let (case, variant) =
            (find(name)?, result.attempt.variant.clone().or(settings.variant.clone()));
        let mut tries = vec![(variant.clone(), false), (variant, joins(case))];
        tries.retain(|_| !needs_earlier);
        tries.push((settings.variant.clone(), joins(case)));
        tries.dedup();
        for (variant, joined) in tries {
            let folder = tempfile::tempdir()?;
            let (mut seat, device) = recorder(variant, folder.path())?;
            let again =
                seat.attempt(Task::Run(Assignment { case, part: result.part, joined }), limit)?;
            seat.renew();
            // A case that loses the device is a crash, however it ends itself.
            if again.status == status
                || (again.status.is_failure()
                    && result.attempt.comes_back == Some(ComesBack::LosesDevice))
            {
                let case = Some(&catalog.cases()[case]);
                let recorded = Recorded { folder, case, device, failure: again, limit };
                return recorded.reproducer(library.as_deref(), search);
            }
        }
    }
    bail!(
        "{name} does not {status} when it is run again alone: the driver or its environment has changed, \
         the fault comes and goes, or it needs the cases that ran before it"
    )
}
