//! What a hunt tries: a generated kernel, or a sequence of host calls.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Error, Result};
use fixtures::sequence::{self, STEPS, Sequence};
use generated::{Build, Kernel, Launch};

#[derive(Clone)]
pub enum Program {
    Kernel {
        kernel: Box<Kernel>,
        launch: Box<Launch>,
        build: Build,
    },
    /// These steps of the sequence of a seed.
    Calls {
        seed: u64,
        kept: Vec<usize>,
    },
}

/// Says whether a candidate still goes wrong. The error `None` ends the shrinking early.
pub type Judge<'a> = &'a mut dyn FnMut(Program) -> Result<bool, Option<Error>>;

impl Program {
    /// The seed's kernel, in each of `builds`.
    pub fn kernels(seed: u64, builds: impl Iterator<Item = Build>) -> Result<Vec<Program>> {
        let (kernel, launch) = generated::generate(seed).map_err(Error::msg)?;
        Ok(builds.map(|build| Program::kernel(kernel.clone(), launch.clone(), build)).collect())
    }

    fn kernel(kernel: Kernel, launch: Launch, build: Build) -> Program {
        Program::Kernel { kernel: kernel.into(), launch: launch.into(), build }
    }

    /// The seed's kernel in a group of half the size, if it is a kernel that has one.
    pub fn halved(&self, seed: u64) -> Result<Option<Program>> {
        let Program::Kernel { kernel, build, .. } = self else { return Ok(None) };
        let halved = generated::halve(seed, kernel).map_err(Error::msg)?;
        Ok(halved.map(|(kernel, launch)| Program::kernel(kernel, launch, *build)))
    }

    pub fn calls(seed: u64) -> Program {
        Program::Calls { seed, kept: (0..STEPS).collect() }
    }

    pub fn build(&self) -> Option<Build> {
        match self {
            Program::Kernel { build, .. } => Some(*build),
            Program::Calls { .. } => None,
        }
    }

    /// Leaves it for the worker.
    pub fn post(&self, mailbox: &Path) -> std::io::Result<()> {
        match self {
            Program::Kernel { launch, build, .. } => generated::post(mailbox, launch, *build),
            Program::Calls { seed, kept } => runtime::post(mailbox, *seed, kept),
        }
    }

    /// Such as "12 lines".
    pub fn size(&self) -> String {
        match self {
            Program::Kernel { launch, .. } => format!("{} lines", launch.source.lines().count()),
            Program::Calls { kept, .. } if kept.len() == 1 => "1 step".into(),
            Program::Calls { kept, .. } => format!("{} steps", kept.len()),
        }
    }

    /// The extension and the text of the file that keeps it.
    pub fn file(&self, title: &str) -> (&'static str, String) {
        match self {
            Program::Kernel { launch, build, .. } => ("cl", launch.kernel_test(title, *build)),
            Program::Calls { seed, kept } => {
                ("txt", format!("{title}{}\n", Sequence::of_seed(*seed).part(kept)))
            }
        }
    }

    /// What it is made of, by which finds are told apart.
    pub fn ingredients(&self) -> BTreeSet<String> {
        match self {
            Program::Kernel { kernel, .. } => generated::ingredients(kernel),
            Program::Calls { seed, kept } => Sequence::of_seed(*seed).part(kept).ingredients(),
        }
    }

    /// The steps that could show a find of these `known` ingredients, and the rest. `None` if it has
    /// no such steps, as a kernel never has.
    pub fn split(&self, known: &[BTreeSet<String>]) -> Option<(Program, Program)> {
        let Program::Calls { seed, kept } = self else { return None };
        let (whole, all) = (Sequence::of_seed(*seed), self.ingredients());
        let could_show = |step: &usize| {
            let own = whole.part(&[*step]).ingredients();
            known.iter().any(|find| own.is_subset(find) && find.is_subset(&all))
        };
        let (taken, rest): (Vec<usize>, Vec<usize>) = kept.iter().copied().partition(could_show);
        let calls = |kept: Vec<usize>| Program::Calls { seed: *seed, kept };
        (!taken.is_empty()).then(|| (calls(taken), calls(rest)))
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Program::Calls { kept, .. } if kept.is_empty())
    }

    /// Offers ever smaller programs to `goes_wrong`.
    pub fn shrink(self, goes_wrong: Judge<'_>) -> Result<(), Option<Error>> {
        match self {
            Program::Kernel { kernel, build, .. } => {
                let mut judge = |kernel: &Kernel, launch: Launch| {
                    goes_wrong(Program::kernel(kernel.clone(), launch, build))
                };
                generated::shrink(*kernel, &mut judge).map(drop)
            }
            Program::Calls { seed, kept } => {
                let mut ended = Ok(());
                sequence::shrink(kept, |kept| {
                    let candidate = Program::Calls { seed, kept: kept.into() };
                    ended.is_ok() && goes_wrong(candidate).map_err(|it| ended = Err(it)) == Ok(true)
                });
                ended
            }
        }
    }
}
