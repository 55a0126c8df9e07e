//! `cl_intel_unified_shared_memory`: allocations that are plain pointers, as SYCL uses them.

mod allocation;
mod commands;
mod errors;
mod kernels;

use fixtures::usm::{SECTION, USM, UsmType, requirement};
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

/// The defaults of this group's rules.
const RULE: Rule = Rule {
    id: "",
    text: "",
    section: SECTION,
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

pub fn cases() -> Vec<Case> {
    let all = [allocation::cases(), commands::cases(), kernels::cases(), errors::cases()];
    let with_extension = |mut case: Case| {
        case.requires.retain(|it| *it != USM);
        case.requires.insert(0, USM);
        case
    };
    all.into_iter().flatten().map(with_extension).collect()
}

/// The cases `usm.FAMILY.NAME.TYPE`. In `about`, `TYPE` stands for the type of allocation.
#[track_caller]
fn of_types(
    types: &[UsmType],
    [family, name]: [&str; 2],
    rule: Rule,
    about: &str,
    body: fn(&Test<'_>, UsmType) -> Result,
) -> Vec<Case> {
    let source = std::panic::Location::caller();
    let case = |&of: &UsmType| {
        Case::new(format!("usm.{family}.{name}.{}", of.name()), rule, move |t| body(t, of))
            .about(about.replace("TYPE", of.name()))
            .declared_at(source)
            .family(format!("usm.{family}"))
            .requires([requirement(of)])
    };
    types.iter().map(case).collect()
}
