//! What a case declares before it runs.

use std::borrow::Cow;
use std::ops::Range;
use std::panic::Location;

use cl::Version;
use cl::sys::cl_int;
use rules::Rule;

use crate::{Depth, Module, Requirement, Result, Source, Test};

/// What a case takes at one depth.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// Roughly, on two cores of a CPU device. It balances shards, fills a budget, foretells the
    /// time left, and enters the time limit on a slow device.
    pub seconds: f64,
    /// Host and device memory together.
    pub memory_mib: u64,
    /// Nothing else runs meanwhile, and [`Test::parallel`] has every core.
    pub alone: bool,
    /// [`Test::parallel`] has a team of cores: all of them, or a share while other such cases run.
    pub threaded: bool,
    /// How many inputs the body must report to [`Test::covered`]; zero if it does not count them.
    pub inputs: u64,
    /// The inputs are cut into this many equal ranges, each scheduled and saved by itself.
    pub parts: u32,
    /// Each part starts at a multiple of this.
    pub grain: u64,
}

impl Effort {
    pub const SMALL: Effort = Effort {
        seconds: 0.05,
        memory_mib: 64,
        alone: false,
        threaded: false,
        inputs: 0,
        parts: 1,
        grain: 1,
    };

    pub fn part_seconds(&self) -> f64 {
        self.seconds / f64::from(self.parts)
    }

    pub fn inputs_of(&self, part: u32) -> Range<u64> {
        let edge = |part: u32| {
            let even = (u128::from(self.inputs) * u128::from(part) / u128::from(self.parts)) as u64;
            even.next_multiple_of(self.grain).min(self.inputs)
        };
        edge(part)..edge(part + 1)
    }
}

type Body = Box<dyn Fn(&Test<'_>) -> Result + Send + Sync>;

pub struct Case {
    pub name: String,
    /// The cases that share one body.
    pub family: String,
    /// What it does, in a sentence.
    pub about: Cow<'static, str>,
    /// Where it is declared: its row, if it has one.
    pub source: &'static Location<'static>,
    /// Its checks belong to the first, unless they are made [`under`](Test::under) another.
    pub rules: Vec<Rule>,
    /// The function or built-in under test, if there is just one.
    pub call: Option<String>,
    pub requires: Vec<Requirement>,
    /// The Khronos tests that the claiming cases cover together, as `executable:test`.
    pub khronos: Vec<String>,
    /// Says which Khronos test demands the opposite. It ends the message of a failure.
    pub khronos_conflict: Option<String>,
    /// The calls that it makes invalid, each with the error that it aims at.
    pub provokes: Vec<(&'static str, cl_int)>,
    /// The first may be joined with those of its family; the rest are built apart, on demand.
    pub programs: Vec<Source>,
    /// Programs in SPIR-V, which are never joined.
    pub modules: Vec<Module>,
    /// A hash of the user's files that it was read from, or 0. It enters the catalog's fingerprint.
    pub files_hash: u64,
    /// Each part has a worker of its own, which then exits. If that goes wrong, the part warns.
    pub leaves_work_pending: bool,
    pub(crate) needs_source: bool,
    pub(crate) joins_at_full_depth: bool,
    smoke: Option<Effort>,
    quick: Effort,
    full: Effort,
    pub(crate) body: Body,
}

impl Case {
    #[track_caller]
    pub fn new(
        name: impl Into<String>,
        rule: Rule,
        body: impl Fn(&Test<'_>) -> Result + Send + Sync + 'static,
    ) -> Case {
        let name = name.into();
        Case {
            family: name.clone(),
            name,
            about: Cow::Borrowed(""),
            source: Location::caller(),
            rules: vec![rule],
            call: None,
            // The harness itself fills buffers and enqueues markers.
            requires: vec![Requirement::Version(Version(1, 2))],
            khronos: Vec::new(),
            khronos_conflict: None,
            provokes: Vec::new(),
            programs: Vec::new(),
            modules: Vec::new(),
            files_hash: 0,
            leaves_work_pending: false,
            needs_source: false,
            joins_at_full_depth: true,
            smoke: None,
            quick: Effort::SMALL,
            full: Effort::SMALL,
            body: Box::new(body),
        }
    }

    pub fn about(mut self, sentence: impl Into<Cow<'static, str>>) -> Case {
        self.about = sentence.into();
        self
    }

    /// For a case that is made from a row of a table.
    pub fn declared_at(mut self, row: &'static Location<'static>) -> Case {
        self.source = row;
        self
    }

    /// More rules, for [`Test::under`] and [`Test::broke`].
    pub fn also(mut self, rules: impl IntoIterator<Item = Rule>) -> Case {
        for rule in rules {
            self.rules.extend((!self.rules.contains(&rule)).then_some(rule));
        }
        self
    }

    pub fn call(mut self, function: impl Into<String>) -> Case {
        self.call = Some(function.into());
        self
    }

    /// The sections that its rules stand in, such as "OpenCL C 6.15.2; OpenCL C 7.4".
    pub fn spec(&self) -> String {
        let mut citations: Vec<String> = Vec::new();
        for citation in self.rules.iter().filter_map(|rule| rule.section.citation()) {
            citations.extend((!citations.contains(&citation)).then_some(citation));
        }
        citations.join("; ")
    }

    pub fn family(mut self, family: impl Into<String>) -> Case {
        self.family = family.into();
        self
    }

    pub fn requires(mut self, requirements: impl IntoIterator<Item = Requirement>) -> Case {
        self.requires.extend(requirements);
        self
    }

    pub fn khronos(mut self, test: impl Into<String>) -> Case {
        self.khronos.push(test.into());
        self
    }

    /// The case is an error if it passes, with no variant skipped, and never expected this.
    pub fn provokes(mut self, function: &'static str, code: cl_int) -> Case {
        self.provokes.push((function, code));
        self
    }

    /// At full depth its program is built by itself, as an application's would be.
    pub fn alone_at_full_depth(mut self) -> Case {
        self.joins_at_full_depth = false;
        self
    }

    /// Its programs ignore `--compile`, since what it checks holds only of those made from source.
    pub fn needing_source(mut self) -> Case {
        self.needs_source = true;
        self
    }

    pub fn leaving_work_pending(mut self) -> Case {
        self.leaves_work_pending = true;
        self
    }

    pub fn program(mut self, source: Source) -> Case {
        if self.programs.is_empty() {
            self.requires.push(Requirement::Compiler);
        }
        self.programs.push(source);
        self
    }

    pub fn module(mut self, module: Module) -> Case {
        if self.modules.is_empty() {
            self.requires.push(Requirement::Compiler);
        }
        self.modules.push(module);
        self
    }

    pub fn efforts(mut self, quick: Effort, full: Effort) -> Case {
        (self.quick, self.full) = (quick, full);
        self
    }

    /// For a case that does less at smoke depth than at quick depth.
    pub fn smoke_effort(mut self, smoke: Effort) -> Case {
        self.smoke = Some(smoke);
        self
    }

    pub fn effort(&self, depth: Depth) -> Effort {
        depth.pick(self.smoke.unwrap_or(self.quick), self.quick, self.full)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_tile_the_inputs() {
        let effort = Effort { inputs: 1000, parts: 7, grain: 48, ..Effort::SMALL };
        assert_eq!(effort.inputs_of(1), 144..288);
        assert!((0..7).flat_map(|part| effort.inputs_of(part)).eq(0..1000));
    }
}
