//! The options that several commands, and the stand-ins, share.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use clap::builder::FalseyValueParser;
use clap::{Args, Parser, ValueEnum, value_parser};
use harness::Depth;
use runner::Shard;

#[derive(Clone, Copy, ValueEnum)]
pub enum ListFormat {
    Text,
    Jsonl,
}

#[derive(Args, Clone)]
pub struct LibraryArgs {
    /// Load this library instead of the system's ICD loader
    #[arg(long, env = "CLPROOF_OPENCL_LIBRARY", value_name = "PATH")]
    pub opencl_library: Option<PathBuf>,
}

#[derive(Args, Clone)]
pub struct FileArgs {
    /// Add the tests of a file or folder in piglit's format; with no filter, take only those; repeatable
    #[arg(long, env = "CLPROOF_KERNEL_TESTS", value_name = "PATH")]
    pub kernel_tests: Vec<PathBuf>,
}

impl FileArgs {
    pub fn filters(&self, given: Vec<String>) -> Vec<String> {
        if given.is_empty() && !self.kernel_tests.is_empty() { vec!["file".into()] } else { given }
    }
}

#[derive(Args)]
pub struct ReproArgs {
    /// The folder of the run
    pub dir: PathBuf,
    pub case: String,
    /// The folder to write repro.c, report.md and a kernel test to
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Use this device instead of the run's
    #[arg(long, env = "CLPROOF_DEVICE")]
    pub device: Option<String>,
    #[command(flatten)]
    pub library: LibraryArgs,
}

fn aspect(text: &str) -> Result<(String, String), String> {
    let listed = |values: &str| values.split(' ').map(String::from).collect();
    let aspects: [(&str, Vec<String>); 5] = [
        ("width", listed("1 2 3 4 8 16")),
        ("order", pixels::table::ORDERS.iter().map(|order| order.name()).collect()),
        ("pitches", listed("padded tight")),
        ("addressing", listed("none clamp clamp_to_edge repeat mirrored_repeat")),
        ("coordinates", listed("integer unnormalized normalized")),
    ];
    let (name, value) = text.split_once('=').unwrap_or((text, ""));
    let Some((_, values)) = aspects.iter().find(|(aspect, _)| *aspect == name) else {
        return Err(format!("the aspects are {}", aspects.map(|(aspect, _)| aspect).join(", ")));
    };
    match values.iter().any(|known| known.eq_ignore_ascii_case(value)) {
        true => Ok((name.into(), value.into())),
        false => Err(format!("{name} is one of {}", values.join(", "))),
    }
}

#[derive(Parser, Clone)]
#[command(name = "clproof")]
pub struct RunArgs {
    /// Whole leading segments of case names; `*` matches anything [default: every case]
    #[arg(value_name = "FILTER")]
    pub filters: Vec<String>,
    /// An index from `clproof devices`, or part of a name [default: the first device]
    #[arg(long, env = "CLPROOF_DEVICE")]
    pub device: Option<String>,
    /// The Direct3D adapter to share with: an index, or part of a name [default: each in turn]
    #[arg(long, env = "CLPROOF_ADAPTER")]
    pub adapter: Option<String>,
    /// `full` adds the exhaustive sweeps to `quick`; `smoke` is for simulators [default: quick]
    #[arg(long, env = "CLPROOF_DEPTH", value_name = "smoke|quick|full")]
    pub depth: Option<Depth>,
    /// Run only as many cases as are reckoned to fit this time, from every family in turn
    #[arg(long, env = "CLPROOF_BUDGET", value_name = "SECONDS")]
    pub budget: Option<NonZeroU64>,
    /// How many cores workers and their threads share [default: all]
    #[arg(long, env = "CLPROOF_JOBS", value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// The limit for each part of a case [default: from the speed of the device]
    #[arg(long, env = "CLPROOF_TIMEOUT", value_name = "SECONDS")]
    pub timeout: Option<NonZeroU64>,
    /// Chooses the sampled inputs [default: 1]
    #[arg(long, env = "CLPROOF_SEED", value_name = "N")]
    pub seed: Option<u64>,
    /// Run each case N times, each time with the next seed
    #[arg(long, env = "CLPROOF_REPEAT", value_name = "N", value_parser = value_parser!(u32).range(1..=100_000))]
    pub repeat: Option<u32>,
    /// Run only what failed in an earlier run, whose device and settings become the defaults
    #[arg(long, env = "CLPROOF_FAILED_IN", value_name = "DIR")]
    pub failed_in: Option<PathBuf>,
    /// Run every input, but do not judge again results that are bit for bit those judged in DIR
    #[arg(long, env = "CLPROOF_REUSE", value_name = "DIR")]
    pub reuse: Option<PathBuf>,
    /// Print a line for every case, every message, and the reasons for skips
    #[arg(long, short, env = "CLPROOF_VERBOSE", value_parser = FalseyValueParser::new())]
    pub verbose: bool,
    /// The folder for results [default: a new one under clproof-runs]
    #[arg(long, env = "CLPROOF_OUT", value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Continue the run in --out, if there is one
    #[arg(long, env = "CLPROOF_RESUME", value_parser = FalseyValueParser::new())]
    pub resume: bool,
    /// Run only share K of N, counting from 1
    #[arg(long, env = "CLPROOF_SHARD", value_name = "K/N")]
    pub shard: Option<Shard>,
    /// The form in which programs reach the driver [default: source]
    #[arg(long, env = "CLPROOF_COMPILE", value_parser = ["source", "binary", "spirv"])]
    pub compile: Option<String>,
    /// Makes SPIR-V or binaries; called as the Khronos suite calls cl_offline_compiler
    #[arg(long, env = "CLPROOF_COMPILER", value_name = "PROGRAM")]
    pub compiler: Option<PathBuf>,
    /// Add these options to every build
    #[arg(long, env = "CLPROOF_BUILD_OPTIONS", value_name = "TEXT", allow_hyphen_values = true)]
    pub build_options: Option<String>,
    /// Keep to one value of an aspect, as width=4, order=rgba or pitches=padded; repeatable
    #[arg(long, env = "CLPROOF_ONLY", value_name = "ASPECT=VALUE", value_parser = aspect, value_delimiter = ',')]
    pub only: Vec<(String, String)>,
    #[command(flatten)]
    pub files: FileArgs,
    #[command(flatten)]
    pub library: LibraryArgs,

    /// Expected failures, as NAME,STATUS lines
    #[arg(long, env = "CLPROOF_BASELINE", value_name = "FILE", help_heading = "Expectations")]
    pub baseline: Option<PathBuf>,
    /// Cases not to run, as a regular expression a line; repeatable
    #[arg(long, env = "CLPROOF_SKIPS", value_name = "FILE", help_heading = "Expectations")]
    pub skips: Vec<PathBuf>,
    /// Cases whose failures are forgiven, as a regular expression a line; repeatable
    #[arg(long, env = "CLPROOF_FLAKES", value_name = "FILE", help_heading = "Expectations")]
    pub flakes: Vec<PathBuf>,
    /// Run an unexpected failure again in a new worker; if that is good, it is a flake
    #[arg(
        long,
        env = "CLPROOF_RETRIES",
        default_value = "0",
        value_name = "N",
        help_heading = "Expectations"
    )]
    pub retries: u32,
    /// Stop after this many unexpected results
    #[arg(long, env = "CLPROOF_MAX_FAILS", value_name = "N", help_heading = "Expectations")]
    pub max_fails: Option<NonZeroUsize>,
    /// Exit with 0 even if every case skipped
    #[arg(long, env = "CLPROOF_ALLOW_ALL_SKIPPED", value_parser = FalseyValueParser::new(), help_heading = "Expectations")]
    pub allow_all_skipped: bool,

    /// Use no workers, for gdb, ASan or rr; there is then no time-out
    #[arg(long, env = "CLPROOF_IN_PROCESS", value_parser = FalseyValueParser::new(), help_heading = "Debugging")]
    pub in_process: bool,
    /// For `git bisect run`: exit with 125 if the run could not be made
    #[arg(long, env = "CLPROOF_BISECT", value_parser = FalseyValueParser::new(), help_heading = "Debugging")]
    pub bisect: bool,
    /// Run only one shape, width or input range, as a failure names it
    #[arg(long, env = "CLPROOF_VARIANT", help_heading = "Debugging")]
    pub variant: Option<String>,
    /// Build each case's program by itself
    #[arg(long, env = "CLPROOF_NO_JOIN", value_parser = FalseyValueParser::new(), help_heading = "Debugging")]
    pub no_join: bool,
    /// Write each program here before it is built
    #[arg(long, env = "CLPROOF_DUMP_PROGRAMS", value_name = "DIR", help_heading = "Debugging")]
    pub dump_programs: Option<PathBuf>,
    /// Wait for each kernel, and record the device's own time as kernel_seconds
    #[arg(long, env = "CLPROOF_TIME_KERNELS", value_parser = FalseyValueParser::new(), help_heading = "Debugging")]
    pub time_kernels: bool,
}

impl RunArgs {
    pub fn depth(&self) -> Depth {
        self.depth.unwrap_or(Depth::Quick)
    }

    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or(1)
    }
}
