//! How cases are to be run.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    pub depth: Depth,
    pub seed: u64,
    /// Run only the variant of this name.
    pub variant: Option<String>,
    /// How many threads a case that runs alone has.
    pub cores: usize,
    /// How many a threaded case has, if not all.
    pub team: Option<usize>,
    pub compile: Compile,
    /// Follows the options of each build.
    pub build_options: Option<String>,
    /// The one graphics adapter to share with: its index, or part of its name.
    pub adapter: Option<String>,
    /// Aspects, each with a value to keep to. See [`Test::takes_in`](crate::Test::takes_in).
    pub narrow: Vec<(String, String)>,
    pub dump_programs: Option<PathBuf>,
    /// Wait for each kernel, and add up the device's own time.
    pub time_kernels: bool,
    /// Cases to leave out of joined programs. A case is often skipped because its build hangs.
    pub never_built: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Depth {
    /// For simulators. A case that is already small does what it does at quick depth.
    Smoke,
    Quick,
    Full,
}

impl Depth {
    pub fn pick<T>(self, smoke: T, quick: T, full: T) -> T {
        match self {
            Depth::Smoke => smoke,
            Depth::Quick => quick,
            Depth::Full => full,
        }
    }
}

impl fmt::Display for Depth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.pick("smoke", "quick", "full"))
    }
}

impl FromStr for Depth {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        [Depth::Smoke, Depth::Quick, Depth::Full]
            .into_iter()
            .find(|depth| depth.to_string() == text)
            .ok_or("use smoke, quick or full")
    }
}

/// The form in which programs reach the driver.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Compile {
    #[default]
    Source,
    /// Built from source, saved, and built again from that binary.
    Binary,
    /// Made into the device's binary by this program.
    OfflineBinary(PathBuf),
    /// Made into SPIR-V by this program.
    Spirv(PathBuf),
}

impl Compile {
    /// From `--compile` and `--compiler`.
    pub fn new(form: &str, compiler: Option<PathBuf>) -> std::result::Result<Compile, String> {
        match (form, compiler) {
            ("source", None) => Ok(Compile::Source),
            ("binary", None) => Ok(Compile::Binary),
            ("binary", Some(compiler)) => Ok(Compile::OfflineBinary(compiler)),
            ("spirv", Some(compiler)) => Ok(Compile::Spirv(compiler)),
            ("spirv", None) => Err("--compile spirv needs --compiler PROGRAM".into()),
            ("source", Some(_)) => Err("--compiler needs --compile spirv or binary".into()),
            _ => Err(format!("--compile is {form:?}; use source, binary or spirv")),
        }
    }

    /// What [`new`](Self::new) takes, but nothing for the default.
    pub fn options(&self) -> (Option<&'static str>, Option<&PathBuf>) {
        match self {
            Compile::Source => (None, None),
            Compile::Binary => (Some("binary"), None),
            Compile::OfflineBinary(compiler) => (Some("binary"), Some(compiler)),
            Compile::Spirv(compiler) => (Some("spirv"), Some(compiler)),
        }
    }
}
