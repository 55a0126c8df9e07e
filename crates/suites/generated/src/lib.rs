//! Generated kernels, their right answers, and shrinking them. `docs/hunting.md` describes them.

mod evaluate;
mod generate;
mod launch;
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
use harness::{Case, Effort, Language, Requirement, Result, Source, Stop, Test};

use generate::THEMES;
pub use launch::{Build, Launch};
use print::KERNEL_NAME;
pub use shrink::{ingredients, shrink};
pub use tree::Kernel;

const ARITHMETIC: Rule = Rule {
    id: "generated.arithmetic",
    text: "Operators, conversions and built-ins on scalars and vectors give their defined values \
           however they are combined, with or without optimisation.",
    section: opencl_c("operators"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const CONTROL: Rule = Rule {
    id: "generated.control",
    text: "Branches, loops, switches and calls run as in C however they are nested, with or \
           without optimisation.",
    section: opencl_c("the-opencl-c-programming-language"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const MEMORY: Rule = Rule {
    id: "generated.memory",
    text: "A load through any mix of pointers, arrays and structs gives the value last stored \
           there, with or without optimisation.",
    section: opencl_c("address-space-qualifiers"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const BARRIERS: Rule = Rule {
    id: "generated.barriers",
    text: "Barriers and atomics order what the work-items of a work-group do in any uniform \
           control flow, with or without optimisation.",
    section: opencl_c("synchronization-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const ANY_KERNEL: Rule = Rule {
    id: "generated.any_kernel",
    text: "A kernel that has no undefined behaviour leaves in its buffers what OpenCL C defines, \
           with or without optimisation.",
    section: opencl_c("the-opencl-c-programming-language"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

/// The group's kernels are those of the seeds below this, whatever `--seed` says, so that a
/// baseline can name them.
const FIXED_SEEDS: u64 = 40;

/// The kernel of a seed. An error is a mistake of the generator's.
pub fn generate(seed: u64) -> std::result::Result<(Kernel, Launch), String> {
    let kernel = generate::kernel(seed);
    let launch =
        Launch::of(&kernel).map_err(|why| format!("the kernel of seed {seed} has {why}"))?;
    Ok((kernel, launch))
}

pub fn cases() -> Vec<Case> {
    let themes = (0..).zip(THEMES);
    let seeds = themes.flat_map(|(first, theme)| {
        (first..FIXED_SEEDS).step_by(THEMES.len()).map(move |seed| (theme, seed))
    });
    seeds.flat_map(|(theme, seed)| Build::BOTH.map(|build| fixed(theme, seed, build))).collect()
}

fn rule(seed: u64) -> Rule {
    const RULES: [Rule; THEMES.len()] = [ARITHMETIC, CONTROL, MEMORY, BARRIERS];
    RULES[seed as usize % THEMES.len()]
}

fn fixed(theme: &str, seed: u64, build: Build) -> Case {
    let body = move |t: &Test<'_>| {
        generate(seed).map_err(Stop::Error)?.1.check(t, &t.kernel(KERNEL_NAME)?)
    };
    let source = Source::generated(move || print::source(&generate::kernel(seed)).0);
    let source = source.define(KERNEL_NAME, format!("OWN({KERNEL_NAME})"));
    let effort = Effort { seconds: 0.3, ..Effort::SMALL };
    Case::new(format!("generated.{theme}.seed{seed}.{}", build.name()), rule(seed), body)
        .about(format!(
            "Runs the {theme} kernel of seed {seed}, {}, against its evaluation on the host.",
            build.name()
        ))
        .family("generated")
        .requires([Requirement::Int64])
        .program(source.language(Language::Default).option(build.options()).apart())
        .efforts(effort, effort)
}

/// Leaves a launch in a file for [`posted_case`].
pub fn post(path: &Path, launch: &Launch, build: Build) -> std::io::Result<()> {
    fs_err::write(path, serde_json::to_vec(&(launch, build))?)
}

/// A case that runs whatever was last posted to a file, so that one worker serves a whole hunt.
pub fn posted_case(path: PathBuf) -> Case {
    Case::new("generated.hunt", ANY_KERNEL, move |t| run_posted(t, &path))
        .about("Runs the kernel that a hunt has posted.")
        .requires([Requirement::Compiler, Requirement::Int64])
}

fn run_posted(t: &Test<'_>, path: &Path) -> Result {
    let read = || std::io::Result::Ok(serde_json::from_slice(&fs_err::read(path)?)?);
    let (launch, build): (Launch, Build) = read().map_err(|error| Stop::Halt(error.to_string()))?;
    let c_string = |text: &str| CString::new(text).expect("we generate no NUL");
    let program = Program::from_source(t.context, &c_string(&launch.source))?;
    program.build(t.device, &c_string(build.options())).map_err(|error| {
        let log = trace::paused(|| program.build_log(t.device)).unwrap_or_default();
        Stop::Refused { error, detail: format!(":\n{log}") }
    })?;
    launch.check(t, &program.kernel(&c_string(KERNEL_NAME))?)
}
