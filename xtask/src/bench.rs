//! `cargo xtask bench`.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Instant;

use anyhow::{Context, Result};

use crate::drivers::Driver;
use crate::parity::khronos;
use crate::results::{self, Results};
use crate::run::any_driver;
use crate::shell::{build, output};

struct Work {
    args: String,
    /// The executable within a Khronos build, and the arguments that give it the same work.
    khronos: Option<(&'static str, String)>,
}

const NUMERIC: &str = "math convert half integer common geometric relational contraction";

impl Work {
    fn named(name: &str) -> Work {
        match name {
            "workgroups" => Work {
                args: name.into(),
                khronos: Some(("workgroups/test_workgroups", String::new())),
            },
            "numeric" => Work { args: NUMERIC.into(), khronos: None },
            functions => {
                let (functions, ty) = functions.split_once('.').unwrap_or((functions, "f32"));
                let cases: String =
                    functions.split('+').map(|name| format!("math.{name}.{ty} ")).collect();
                // Without relaxed math. For doubles, without floats, and `-d` undoes the toggle below.
                let toggles = if ty == "f64" { "-r -f -d" } else { "-r" };
                let theirs = format!("{toggles} {}", functions.replace('+', " "));
                Work {
                    args: cases + "--depth full",
                    khronos: Some(("math_brute_force/test_bruteforce", theirs)),
                }
            }
        }
    }
}

/// These options of `test_bruteforce` toggle a type, so each is given only if the device has it.
const TYPE_TOGGLES: [(&str, &str); 2] = [("cl_khr_fp64", "-d"), ("cl_khr_fp16", "-g")];

const NO_CACHES: [(&str, &str); 2] =
    [("POCL_KERNEL_CACHE", "0"), ("MESA_SHADER_CACHE_DISABLE", "true")];

struct Measured {
    seconds: f64,
    /// Of the largest process.
    peak_mib: u64,
    status: ExitStatus,
}

fn measure(command: &mut Command) -> Result<Measured> {
    // Turning NVIDIA's cache off instead would add a second to every context.
    let empty_cache = tempfile::tempdir()?;
    command.env("CUDA_CACHE_PATH", empty_cache.path());
    let started = Instant::now();
    let child = command
        .envs(NO_CACHES)
        .stdout(Stdio::null())
        .spawn()
        .with_context(|| format!("cannot start {command:?}"))?;
    let (status, peak_mib) = wait(child).with_context(|| format!("cannot wait for {command:?}"))?;
    Ok(Measured { seconds: started.elapsed().as_secs_f64(), peak_mib, status })
}

/// How it ended, and its peak memory in MiB.
#[cfg(unix)]
fn wait(child: Child) -> Option<(ExitStatus, u64)> {
    use std::os::unix::process::ExitStatusExt;
    // SAFETY: zeroes are a valid `rusage`, and the child is ours to wait for.
    unsafe {
        let (mut status, mut usage): (i32, libc::rusage) = std::mem::zeroed();
        (libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage) > 0)
            .then(|| (ExitStatus::from_raw(status), usage.ru_maxrss as u64 >> 10))
    }
}

#[cfg(not(unix))]
fn wait(_: Child) -> Option<(ExitStatus, u64)> {
    None
}

pub fn bench(khronos: Option<&Path>, clproof: Option<PathBuf>, work: &[String]) -> Result<()> {
    let work: Vec<Work> = work.iter().map(|name| Work::named(name)).collect();
    let theirs = |work: &Work| {
        let both = khronos.zip(work.khronos.clone());
        both.map(|(build, (name, args))| Ok((khronos::executable(build, name)?, args))).transpose()
    };
    let executables: Vec<Option<(PathBuf, String)>> =
        work.iter().map(theirs).collect::<Result<_>>()?;
    let clproof =
        clproof.map_or_else(|| build("-p clproof").map(|built| built.join("clproof")), Ok)?;
    let driver = any_driver(&clproof)?;
    let ours = || {
        let mut command = Command::new(&clproof);
        command.envs(driver.clone());
        command
    };
    let devices = output(ours().arg("devices"))?;
    let extensions =
        devices.lines().find(|line| line.trim().starts_with("extensions")).unwrap_or_default();
    println!("{}", devices.lines().take(5).collect::<Vec<&str>>().join("\n"));

    for (work, executable) in work.iter().zip(executables) {
        let folder = tempfile::tempdir()?;
        let run =
            measure(ours().arg("run").args(work.args.split(' ')).arg("--out").arg(folder.path()))?;
        let results = results::read(&clproof, folder.path())?;
        println!("\nclproof run {}", work.args);
        if results.values().all(|result| result["status"] == "skip") {
            println!("  every case skips on this device");
            continue;
        }
        let not_passed = results.values().filter(|result| result["status"] != "pass").count();
        println!(
            "  clproof      {:8.2} s  peak {} MiB, {} checks, {not_passed} of {} cases not passed",
            run.seconds,
            run.peak_mib,
            sum(&results, "checks"),
            results.len()
        );

        if work.khronos.is_none() {
            continue;
        }
        // One worker, so that no kernel shares the device with another.
        let device = sum(
            &results::of_run(&clproof, ours(), &format!("{} --time-kernels --jobs 1", work.args))?,
            "kernel_seconds",
        );
        println!(
            "  device alone {device:8.2} s  clproof takes {:.2} times this",
            run.seconds / device
        );

        if let Some((executable, args)) = executable {
            let mut theirs = Command::new(&executable);
            if executable.ends_with("test_bruteforce") {
                let present = TYPE_TOGGLES.iter().filter(|(name, _)| extensions.contains(name));
                theirs.args(present.map(|(_, toggle)| toggle));
            }
            theirs.args(args.split_whitespace()).envs(driver.clone()).stderr(Stdio::null());
            if !driver.is_empty() {
                theirs.env("LD_LIBRARY_PATH", Driver::Intel.folder().join("lib"));
            }
            let Measured { seconds, peak_mib, status } = measure(&mut theirs)?;
            println!(
                "  Khronos      {seconds:8.2} s  peak {peak_mib} MiB, {:.1} times clproof's time ({status})",
                seconds / run.seconds
            );
        }
    }
    Ok(())
}

fn sum(results: &Results, field: &str) -> f64 {
    results.values().filter_map(|result| result[field].as_f64()).sum()
}
