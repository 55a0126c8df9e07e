//! `cargo xtask`: set-up, tests and benchmarks, on Debian or Ubuntu.

mod anchors;
mod bench;
mod cross;
mod dist;
mod drivers;
mod gl_bridge;
mod glibc;
mod judging;
mod mutate;
mod neon;
mod parity;
mod replay;
mod reproduce;
mod results;
mod run;
mod shell;
mod test;
mod test_wine;
mod trials;
mod windows;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask", bin_name = "cargo xtask")]
enum Task {
    /// Build clproof and run it on this machine's driver; without one, install a CPU driver first
    #[command(disable_help_flag = true)]
    Run {
        /// Filters and options of `clproof run`, or another clproof command
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
    /// Install what is needed, then lint and test, on real drivers
    Test,
    /// Run every case at quick depth on real drivers, against their baselines
    Drivers {
        /// Only these
        drivers: Vec<drivers::Driver>,
    },
    /// Run the cases against drivers that are broken on purpose, and show which catch which
    Mutate {
        /// Only the faults aimed at these cases, or the fault of this name
        filters: Vec<String>,
        /// Also check that reproducers show each fault, and pass without it
        #[arg(long)]
        reproduce: bool,
        /// Only the trials that are marked as short
        #[arg(long, conflicts_with = "reproduce")]
        short: bool,
        /// Only count the bugs that `clproof run --budget SECONDS` catches
        #[arg(long, value_name = "SECONDS", conflicts_with_all = ["filters", "reproduce", "short"])]
        budget: Option<u64>,
        /// Use the unoptimised build, which is quicker to make
        #[arg(long)]
        debug: bool,
    },
    /// Write, build and run the reproducers of a baseline's failures
    Reproduce(reproduce::Args),
    /// Set the Khronos suite's traces and verdicts beside our claims and our forecast
    Parity(parity::Args),
    /// Measure our time, the device's own, and peak memory
    Bench {
        /// A build folder of the Khronos suite, to time on the same work
        #[arg(value_name = "KHRONOS_BUILD")]
        khronos: Option<PathBuf>,
        /// Measure this executable instead of building one
        #[arg(long, value_name = "PATH")]
        clproof: Option<PathBuf>,
        /// What to measure: `workgroups`, `numeric` (quick), or full sweeps such as `exp+log` or `sin+cos.f64`
        #[arg(long, value_delimiter = ',', default_value = "workgroups,exp")]
        work: Vec<String>,
    },
    /// Run clproof.exe under Wine, with the bridge, over a Linux driver
    #[command(disable_help_flag = true)]
    Wine {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
    /// Check the stated error of each vector filter, over all 2^32 inputs
    Filters {
        /// Only these functions, such as `exp`
        functions: Vec<String>,
        /// A trial instead of a proof: take one slice of inputs in N
        #[arg(long, value_name = "N", default_value_t = 1)]
        step: usize,
    },
    /// Make archives for Linux and Windows, and Debian packages, in target/dist
    Dist,
    /// Make lists/spec-anchors.tsv, the places that a rule can link to
    Anchors {
        /// A checkout of KhronosGroup/OpenCL-Docs
        sources: PathBuf,
    },
    /// Check the NEON form of the vector filters, under QEMU
    Neon,
}

fn perform(task: Task) -> Result<ExitCode> {
    ensure!(
        cfg!(target_os = "linux") || matches!(task, Task::Run { .. } | Task::Anchors { .. }),
        "this task needs Debian or Ubuntu; here, use `cargo build` and `cargo test` (see docs/platforms.md)"
    );
    match task {
        Task::Run { args } => return run::run(args),
        Task::Wine { args } => return windows::run(&args),
        Task::Test => test::test(),
        Task::Drivers { drivers } => test::drivers(&drivers),
        Task::Mutate { filters, reproduce, short, budget, debug } => {
            let built = if debug {
                shell::debug_build()?
            } else {
                shell::build("-p clproof -p clproof-faults -p clproof-gl-bridge")?
            };
            let filters: Vec<&str> = filters.iter().map(String::as_str).collect();
            match (budget, reproduce, short) {
                (Some(seconds), ..) => mutate::under_budget(&built, seconds),
                (_, true, _) => mutate::mutate(&built, &filters, mutate::Scope::Reproducers),
                (.., true) => mutate::mutate(&built, &filters, mutate::Scope::Short),
                _ => mutate::mutate(&built, &filters, mutate::Scope::All),
            }
        }
        Task::Reproduce(args) => reproduce::reproduce(args),
        Task::Parity(args) => parity::parity(&args),
        Task::Bench { khronos, clproof, work } => bench::bench(khronos.as_deref(), clproof, &work),
        Task::Anchors { sources } => anchors::write_list(&sources),
        Task::Dist => dist::dist(),
        Task::Neon => neon::test(),
        Task::Filters { functions, step } => {
            shell::apt(test::MPFR)?;
            shell::run(
                shell::cargo("run --release -p clproof-oracle --example prove_filters")
                    .args(["--quiet", "--", "--step", &step.to_string()])
                    .args(functions),
            )
        }
    }
    .map(|()| ExitCode::SUCCESS)
}

fn main() -> ExitCode {
    let task = Task::parse();
    // Where the exit status is clproof's, 1 would read as a failure of the driver.
    let code = if matches!(task, Task::Run { .. } | Task::Wine { .. }) { 2 } else { 1 };
    perform(task).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(code)
    })
}
