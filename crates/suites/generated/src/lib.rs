//! Generated kernels, their right answers, and shrinking them. `docs/hunting.md` describes them.

mod evaluate;
mod fixed;
mod generate;
mod launch;
mod math;
mod need;
mod operation;
mod print;
mod shrink;
#[cfg(test)]
mod tests;
mod tree;
mod types;

use std::ffi::CString;
use std::path::{Path, PathBuf};

use harness::cl::{Program, trace};
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Stop, Test};

pub use fixed::cases;
pub use launch::{Build, Launch};
use print::KERNEL_NAME;
pub use shrink::{ingredients, shrink};
pub use tree::Kernel;

const ANY_KERNEL: Rule = Rule {
    id: "generated.any_kernel",
    text: "A kernel that has no undefined behaviour leaves in its buffers what OpenCL C defines, \
           with or without optimisation.",
    section: opencl_c("the-opencl-c-programming-language"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

/// The kernel of a seed. An error is a mistake of the generator's.
pub fn generate(seed: u64) -> std::result::Result<(Kernel, Launch), String> {
    with_launch(seed, generate::kernel(seed))
}

/// A seed's kernel in a group of half the size, for a device that does not allow its own.
pub fn halve(seed: u64, kernel: &Kernel) -> std::result::Result<Option<(Kernel, Launch)>, String> {
    kernel.halved().map(|halved| with_launch(seed, halved)).transpose()
}

fn with_launch(seed: u64, kernel: Kernel) -> std::result::Result<(Kernel, Launch), String> {
    let launch = Launch::of(&kernel).map_err(|why| mistake(seed, why))?;
    Ok((kernel, launch))
}

fn mistake(seed: u64, why: operation::Undefined) -> String {
    format!("the kernel of seed {seed} has {why}")
}

/// Leaves a launch in a file for [`posted_case`].
pub fn post(path: &Path, launch: &Launch, build: Build) -> std::io::Result<()> {
    fs_err::write(path, serde_json::to_vec(&(launch, build))?)
}

/// A case that runs whatever was last posted to a file, so that one worker serves a whole hunt.
pub fn posted_case(path: PathBuf) -> Case {
    Case::new("generated.hunt", ANY_KERNEL, move |t| run_posted(t, &path))
        .about("Runs the kernel that a hunt has posted.")
        .requires([Requirement::Compiler])
}

fn run_posted(t: &Test<'_>, path: &Path) -> Result {
    let read = || std::io::Result::Ok(serde_json::from_slice(&fs_err::read(path)?)?);
    let (launch, build): (Launch, Build) = read().map_err(|error| Stop::Halt(error.to_string()))?;
    for requirement in launch.needs.iter().map(|need| need.requirement()) {
        if !trace::paused(|| t.has(requirement))? {
            return Err(Stop::Skip(format!("the device lacks {requirement}")));
        }
    }
    let options =
        format!("{} {}", need::language(&launch.needs).option(t.version), build.options());
    let c_string = |text: &str| CString::new(text).expect("we generate no NUL");
    let program = Program::from_source(t.context, &c_string(&launch.source))?;
    program.build(t.device, &c_string(&options)).map_err(|error| {
        let log = trace::paused(|| program.build_log(t.device)).unwrap_or_default();
        Stop::Refused { error, detail: format!(":\n{log}") }
    })?;
    launch.check(t, &program.kernel(&c_string(KERNEL_NAME))?)
}
