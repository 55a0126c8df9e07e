//! Reproducers: the failure is run again, in a new worker, with recording on.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use cl::trace::{self, Heading};
use harness::{Assignment, Case, Catalog, Compile};
use report::{Attempt, Device, Run, Status};

use crate::devices::Choice;
use crate::executor::{Executor, Setup, Task};
use crate::filter::{nearest, skipped};
use crate::worker::Seat;

/// The C program that shows why `name` failed in `run`. `device` and `library` replace the run's.
pub fn reproducer(
    catalog: &Catalog,
    run: &Run,
    name: &str,
    device: Option<Choice>,
    library: Option<PathBuf>,
) -> Result<String> {
    let results = run.known_results();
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
    let case = catalog.find(name).with_context(|| format!("this clproof has no case {name}"))?;
    let settings = &run.manifest.settings;
    let form = settings.compile.as_deref().unwrap_or("source");
    let compile = Compile::new(form, settings.compiler.clone()).map_err(Error::msg)?;
    let setup = |variant: Option<String>, record: PathBuf| {
        let depth = settings
            .depth
            .parse()
            .map_err(|cause| anyhow!("the run's depth is {:?}: {cause}", settings.depth))?;
        anyhow::Ok(Setup {
            settings: harness::Settings {
                depth,
                team: None,
                seed: settings.seed,
                variant,
                cores: 1,
                compile: compile.clone(),
                narrow: settings.only.clone(),
                dump_programs: None,
                time_kernels: false,
                never_built: skipped(catalog, &settings.expectations),
            },
            library: library.clone().or(settings.opencl_library.clone()),
            kernel_tests: settings.kernel_tests.clone(),
            choice: device.clone().unwrap_or(Choice::Like(run.manifest.device.clone())),
            record: Some(record),
        })
    };

    // From the smallest program to the very one that failed.
    let variant = result.attempt.variant.clone().or(settings.variant.clone());
    let mut tries = vec![
        (variant.clone(), false),
        (variant, settings.join),
        (settings.variant.clone(), settings.join),
    ];
    tries.dedup();
    let stop = AtomicBool::new(false);
    for (variant, joined) in tries {
        let folder = tempfile::tempdir()?;
        let mut seat = Seat::new(
            catalog,
            setup(variant, folder.path().into())?,
            Duration::from_secs(settings.timeout),
            &stop,
        );
        let device = seat.device()?;
        let again = seat.attempt(Task::Run(Assignment { case, part: result.part, joined }))?;
        seat.renew();
        if again.status == status {
            return program(
                folder.path(),
                &catalog.cases()[case],
                &device,
                &again,
                settings.timeout,
            );
        }
    }
    bail!(
        "{name} does not {status} when it is run again alone: the driver or its environment has changed, \
         the fault comes and goes, or it needs the cases that ran before it"
    )
}

/// The C program for the `recording` of a `failure`.
pub(crate) fn program(
    recording: &Path,
    case: &Case,
    device: &Device,
    failure: &Attempt,
    timeout_seconds: u64,
) -> Result<String> {
    let mut description = describe(case, device, failure);
    match (failure.status, trace::ends_at_a_check(recording)) {
        (Status::Crash, false) => trace::await_crash(recording, failure.seconds.ceil() as u64 + 1)?,
        (Status::Crash | Status::Timeout, true) => {
            description +=
                "\n\nThe driver gave a wrong answer before that, and this program ends there.";
        }
        _ => {}
    }
    let (platform, device) = (&device.platform, &device.name);
    let heading = Heading { description: &description, platform, device, timeout_seconds };
    Ok(trace::program(recording, &heading)?)
}

fn describe(case: &Case, device: &Device, failure: &Attempt) -> String {
    let (name, spec) = (&case.name, case.spec);
    let needs = case.requires.iter().map(ToString::to_string).collect::<Vec<String>>().join(", ");
    let build = if cfg!(windows) {
        "-lOpenCL -ld3d11 -ld3d10 -ld3d9 -ldxgi -ldxguid -luuid"
    } else {
        "-lOpenCL"
    };
    format!(
        "Written by clproof for {name} ({spec}),\non {device}.\n\n{}: {}\n\n\
         Needs:  {needs}\n\
         Build:  cc repro.c -o repro {build}\n\
         Run:    ./repro [PART OF A DEVICE NAME]\n\
         It exits with 1 while the fault is there, 0 once it is gone, and 2 if it finds no device.",
        failure.status,
        failure.message.as_deref().unwrap_or_default(),
    )
}
