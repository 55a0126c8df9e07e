//! The commands of `clproof`.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use crate::args::{FileArgs, LibraryArgs, ListFormat, ReproArgs, RunArgs};
use crate::coverage::CoverageArgs;
use crate::hunt::HuntArgs;
use crate::khronos::TreeArgs;
use crate::reports::{BaselineCommand, DiffArgs, MergeArgs, ReportArgs};

const EXIT_STATUS: &str =
    "Exit status: 0 all as expected, 1 something failed, 2 the run could not be made.";

/// Tells whether an OpenCL driver does what the specification says.
#[derive(Parser)]
#[command(name = "clproof", version, after_help = EXIT_STATUS)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Show every platform and device
    Devices(LibraryArgs),
    /// Print the names of cases; needs no driver
    List {
        /// Whole leading segments of case names; `*` matches anything
        #[arg(value_name = "FILTER")]
        filters: Vec<String>,
        #[arg(long, value_enum, default_value = "text")]
        format: ListFormat,
        #[command(flatten)]
        files: FileArgs,
    },
    /// Show what a case does, its rules, its source and its kernels; needs no driver
    Explain {
        /// The name of a case
        case: String,
        #[command(flatten)]
        files: FileArgs,
    },
    /// Run cases
    #[command(after_help = EXIT_STATUS)]
    Run(Box<RunArgs>),
    /// Print a finished or partial run
    Report(ReportArgs),
    /// Show what changed between two runs; exits with 1 if a status did, or a case fails differently
    Diff(DiffArgs),
    /// Keep a list of expected failures
    #[command(subcommand)]
    Baseline(BaselineCommand),
    /// Join the shards of a run, and judge the cases that were split between them
    Merge(MergeArgs),
    /// Show what of the specification and of the Khronos suite is tested; needs no driver
    Coverage(CoverageArgs),
    /// Lay out stand-ins for the Khronos suite's executables
    KhronosTree(TreeArgs),
    /// Generate kernels until told to stop, and shrink those that go wrong
    Hunt(HuntArgs),
    /// Write repro.c, a stand-alone program that shows why a case failed
    Repro(ReproArgs),
    /// Write manual pages and shell completions
    #[command(hide = true)]
    Manuals { dir: PathBuf },
    #[command(name = runner::WORKER_COMMAND, hide = true)]
    Worker { kernel_tests: Vec<PathBuf> },
}
