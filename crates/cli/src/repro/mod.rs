//! `clproof repro`. `docs/reproducers.md` describes it.

mod report;

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use ::report::text::printable;
use ::report::{Attempt, Run};
use anyhow::Result;
use harness::rules::Symptom;
use runner::devices::Choice;
use runner::{KernelTest, Probe, Reproducer};

use crate::args::ReproArgs;
use crate::catalog::catalog;

const PROGRAM: &str = "repro.c";
const REPORT: &str = "report.md";

pub fn repro(args: ReproArgs) -> Result<String> {
    let run = Run::read(&args.dir)?;
    let settings = &run.manifest.settings;
    let device = args.device.as_deref().map(|text| Choice::new(Some(text))).transpose()?;
    let library = args.library.opencl_library.or(settings.opencl_library.clone());
    let catalog = catalog(&settings.kernel_tests)?;
    let mut made = runner::reproducer(&catalog, &run, &args.case, device.clone(), library.clone())?;
    let device = device.unwrap_or(Choice::Like(made.device.clone()));
    // The program is worth having even if the kernel test cannot be run.
    let kernel_test = made.kernel_test.take();
    made.kernel_test =
        kernel_test.filter(|test| fails_alike(test, &made, (library, device)).unwrap_or(false));

    fs_err::create_dir_all(&args.out)?;
    fs_err::write(args.out.join(PROGRAM), &made.source)?;
    fs_err::write(args.out.join(REPORT), report::markdown(&args.case, &made))?;
    remove_earlier_kernel_test(&args.out)?;
    let kernel_test = made.kernel_test.as_ref().map(|test| write(test, &args.out)).transpose()?;

    let (path, lines) = (args.out.join(PROGRAM), made.source.lines().count());
    let mut said = format!(
        "Wrote {} ({lines} lines); its first lines say how to build and run it.\n",
        path.display()
    );
    if let Some(cause) = &made.whole_because {
        said += &format!("It is the whole replay: {cause}.\n");
    }
    said += &format!("Beside it, {REPORT} is the text for a bug report");
    if let Some(name) = kernel_test {
        said += &format!(", and {name} shows the fault as a kernel test");
    }
    Ok(printable(&(said + ".")))
}

/// Whether the kernel test fails on the driver as the case did.
fn fails_alike(
    test: &KernelTest,
    made: &Reproducer,
    driver: (Option<PathBuf>, Choice),
) -> Result<bool> {
    let (folder, never) = (tempfile::tempdir()?, AtomicBool::new(false));
    let path = folder.path().join(write(test, folder.path())?);
    let catalog = catalog(std::slice::from_ref(&path))?;
    let Some(case) = catalog.cases().iter().position(|case| case.name.starts_with("file.")) else {
        return Ok(false);
    };
    let tried =
        Probe::start((&catalog, path, case), driver, Some(made.limit), &never)?.attempt()?;
    let way = |attempt: &Attempt| {
        let first = attempt.failures.iter().find(|failure| failure.binding);
        let refusal = first.filter(|failure| failure.symptom == Symptom::Refused);
        (attempt.status, refusal.map(|failure| (failure.call.clone(), failure.code.clone())))
    };
    Ok(tried.is_some_and(|tried| way(&tried) == way(&made.failure)))
}

/// Gives the name of the file to run.
fn write(test: &KernelTest, folder: &Path) -> Result<&'static str> {
    let files = test.files();
    files.iter().try_for_each(|(name, contents)| fs_err::write(folder.join(name), contents))?;
    Ok(files[0].0)
}

/// One that is left from another failure would pass for a part of this report.
fn remove_earlier_kernel_test(folder: &Path) -> Result<()> {
    let [with_source, sections, module] = KernelTest::FILES.map(|name| folder.join(name));
    let is_ours = |path: &Path| {
        fs_err::read_to_string(path).is_ok_and(|text| text.contains(Reproducer::SIGNATURE))
    };
    for paths in
        [vec![with_source], vec![sections, module]].iter().filter(|paths| is_ours(&paths[0]))
    {
        paths.iter().filter(|path| path.exists()).try_for_each(fs_err::remove_file)?;
    }
    Ok(())
}
