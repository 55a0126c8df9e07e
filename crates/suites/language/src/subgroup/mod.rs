//! Sub-groups.

mod arithmetic;
mod ballot;
mod barrier;
mod body;
mod call;
mod flow;
mod functions;
mod layout;
mod mapping;
mod moves;
mod progress;
mod rules;
mod votes;

use harness::rules::Rule;
use harness::{Case, Language, Result, Source, Test};

use crate::limits::SUB_GROUP_FUNCTIONS;

const EXTENSION: &str = "cl_khr_subgroups";

pub fn cases() -> Vec<Case> {
    [mapping::cases(), barrier::cases(), progress::cases(), functions::cases()]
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
    Case::new(format!("subgroup.{name}"), rule, body)
        .also([layout::PLACES, layout::SAME_PLACES])
        .requires([SUB_GROUP_FUNCTIONS])
}

/// A kernel starts with `REPORT_PLACE`, since the mapping to sub-groups is the driver's choice.
/// Only one that depends on `get_max_sub_group_size` adds `REPORT_MAX`. They are not functions, so
/// that no case leans on calling a built-in from one.
fn source(kernel: impl FnOnce() -> String + Send + 'static) -> Source {
    Source::generated(|| include_str!("prelude.cl").to_owned() + &kernel())
        .language(Language::C20)
        .define(
            "REPORT_PLACE",
            "size_t item = get_global_linear_id(); places[3 * item] = get_sub_group_id(); \
             places[3 * item + 1] = get_sub_group_local_id()",
        )
        .define("REPORT_MAX", "places[3 * item + 2] = get_max_sub_group_size()")
}

/// Khronos runs such a test twice, as core and as the extension.
fn claim_core(case: Case, test: &str) -> Case {
    case.khronos(format!("test_subgroups:{test}_core"))
        .khronos(format!("test_subgroups:{test}_ext"))
}
