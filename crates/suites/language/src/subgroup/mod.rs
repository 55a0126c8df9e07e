//! Sub-groups.

mod arithmetic;
mod ballot;
mod barrier;
mod blocks;
mod body;
mod call;
mod flow;
mod functions;
mod intel;
mod layout;
mod linear;
mod mapping;
mod moves;
mod progress;
mod required_size;
mod rules;
mod votes;

use harness::rules::Rule;
use harness::{Case, Language, Requirement, Result, Source, Test};

use crate::limits::SUB_GROUP_FUNCTIONS;

const EXTENSION: &str = "cl_khr_subgroups";

pub fn cases() -> Vec<Case> {
    [
        mapping::cases(),
        linear::cases(),
        barrier::cases(),
        progress::cases(),
        functions::cases(),
        intel::cases(),
        blocks::cases(),
        required_size::cases(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

#[track_caller]
fn case(
    name: &str,
    rule: Rule,
    body: impl Fn(&Test<'_>) -> Result + Send + Sync + 'static,
) -> Case {
    case_with(SUB_GROUP_FUNCTIONS, name, rule, body)
}

/// `sub_groups` is what gives the device its sub-groups.
#[track_caller]
fn case_with(
    sub_groups: Requirement,
    name: &str,
    rule: Rule,
    body: impl Fn(&Test<'_>) -> Result + Send + Sync + 'static,
) -> Case {
    Case::new(format!("subgroup.{name}"), rule, body)
        .also([layout::PLACES, layout::SAME_PLACES])
        .requires([sub_groups])
}

/// A kernel starts with `REPORT_PLACE`, since the mapping to sub-groups is the driver's choice.
/// Only one that depends on `get_max_sub_group_size` adds `REPORT_MAX`. They are not functions, so
/// that no case leans on calling a built-in from one.
fn source(kernel: impl FnOnce() -> String + Send + 'static) -> Source {
    source_in(Language::C20, "get_global_linear_id()", kernel)
}

/// The same for Intel's extensions, which a device of OpenCL 1.2 may have.
fn intel_source(kernel: impl FnOnce() -> String + Send + 'static) -> Source {
    let linear_id = "get_global_id(0) - get_global_offset(0) + get_global_size(0) * \
        (get_global_id(1) - get_global_offset(1) + get_global_size(1) * \
        (get_global_id(2) - get_global_offset(2)))";
    source_in(Language::Newest, linear_id, kernel)
}

fn source_in(
    language: Language,
    linear_id: &str,
    kernel: impl FnOnce() -> String + Send + 'static,
) -> Source {
    Source::generated(|| include_str!("prelude.cl").to_owned() + &kernel())
        .language(language)
        .define(
            "REPORT_PLACE",
            format!(
                "size_t item = {linear_id}; places[3 * item] = get_sub_group_id(); \
                 places[3 * item + 1] = get_sub_group_local_id()"
            ),
        )
        .define("REPORT_MAX", "places[3 * item + 2] = get_max_sub_group_size()")
}

/// Khronos runs such a test twice, as core and as the extension.
fn claim_core(case: Case, test: &str) -> Case {
    case.khronos(format!("test_subgroups:{test}_core"))
        .khronos(format!("test_subgroups:{test}_ext"))
}
