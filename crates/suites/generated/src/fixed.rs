//! The kernels that `run` tries. They are the same whatever `--seed` says, so that a baseline can
//! name them.

use harness::rules::prelude::*;
use harness::{Case, Effort, Source, Stop, Test};

use crate::generate::{self, FIRST_OF_ALL_THEMES, Theme};
use crate::launch::{Build, Launch, allows};
use crate::need::{self, Need, Need::*};
use crate::print::{self, KERNEL_NAME};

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

const FLOATS: Rule = Rule {
    id: "generated.exact_floats",
    text: "Floating-point operators, conversions and built-ins that are correctly rounded give a \
           result that needs no rounding exactly, with or without optimisation.",
    section: opencl_c("relative-error-as-ulps"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const UNIONS: Rule = Rule {
    id: "generated.unions",
    text: "A member of a union reads the bytes that were last stored through any member, with or \
           without optimisation.",
    section: opencl_c("reinterpreting-types-using-unions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const GENERIC: Rule = Rule {
    id: "generated.generic",
    text: "A generic pointer reaches its object in private, local or global memory wherever it is \
           copied or passed, with or without optimisation.",
    section: opencl_c("the-generic-address-space"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const WORK_GROUP: Rule = Rule {
    id: "generated.work_group",
    text: "Work-group functions combine the operands of all work-items in any uniform control \
           flow, with or without optimisation.",
    section: opencl_c("work-group-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const SUB_GROUP: Rule = Rule {
    id: "generated.sub_group",
    text: "Sub-group functions take in the operand of each work-item once in any uniform control \
           flow, with or without optimisation.",
    section: opencl_c("sub-group-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

/// The seeds of the later themes, each with what its kernel needs. Every process lists every case,
/// and so cannot wait for the kernels to be made.
pub const LATER_SEEDS: &[(u64, &[Need])] = &[
    (40, &[LittleEndian]),
    (41, &[Int64, Generic]),
    (42, &[WorkGroups]),
    (43, &[SubGroups]),
    (44, &[LocalMemory]),
    (49, &[Half]),
    (50, &[]),
    (51, &[Int64, Double, LittleEndian]),
    (52, &[Int64, Double]),
    (53, &[]),
    (54, &[LittleEndian]),
    (55, &[Int64, LittleEndian]),
    (56, &[Generic]),
    (57, &[LittleEndian, WorkGroups]),
    (58, &[Int64, SubGroups]),
    (59, &[LocalMemory]),
    (64, &[Half]),
    (65, &[]),
    (66, &[Int64, Double]),
    (67, &[]),
    (68, &[]),
    (69, &[Int64]),
];

pub fn cases() -> Vec<Case> {
    let mut seeds: Vec<(u64, &[Need])> =
        (0..FIRST_OF_ALL_THEMES).map(|seed| (seed, &[Int64][..])).collect();
    seeds.extend(LATER_SEEDS);
    seeds.sort_by_key(|(seed, _)| Theme::of(*seed));
    let builds = |(seed, needs)| Build::BOTH.map(|build| case(seed, needs, build));
    seeds.into_iter().flat_map(builds).collect()
}

fn rule(theme: Theme) -> Rule {
    match theme {
        Theme::Arithmetic => ARITHMETIC,
        Theme::Control | Theme::Goto => CONTROL,
        Theme::Memory => MEMORY,
        Theme::Barriers | Theme::Live | Theme::Guards | Theme::Largest => BARRIERS,
        Theme::Half | Theme::Float | Theme::Double => FLOATS,
        Theme::Unions => UNIONS,
        Theme::Generic => GENERIC,
        Theme::WorkGroup => WORK_GROUP,
        Theme::SubGroup => SUB_GROUP,
    }
}

fn case(seed: u64, needs: &[Need], build: Build) -> Case {
    let body = move |t: &Test<'_>| {
        let (built, mut kernel) = (t.kernel(KERNEL_NAME)?, generate::kernel(seed));
        while !allows(t, &built, &kernel.group)?
            && let Some(halved) = kernel.halved()
        {
            kernel = halved;
        }
        let launch = Launch::of(&kernel).map_err(|why| Stop::Error(crate::mistake(seed, why)))?;
        launch.check(t, &built)
    };
    let source = Source::generated(move || print::print(&generate::kernel(seed)).source);
    let source = source.define(KERNEL_NAME, format!("OWN({KERNEL_NAME})"));
    let (theme, effort) = (Theme::of(seed), Effort { seconds: 0.3, ..Effort::SMALL });
    Case::new(format!("generated.{}.seed{seed}.{}", theme.name(), build.name()), rule(theme), body)
        .about(format!(
            "Runs the {} kernel of seed {seed}, {}, against its evaluation on the host.",
            theme.name(),
            build.name()
        ))
        .family("generated")
        .requires(needs.iter().map(|need| need.requirement()))
        .program(source.language(need::language(needs)).option(build.options()).apart())
        .efforts(effort, effort)
}
