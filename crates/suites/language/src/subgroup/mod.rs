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
mod progress;
mod routes;
mod votes;

use harness::cl::sys::{CL_DEVICE_MAX_NUM_SUB_GROUPS, cl_uint};
use harness::cl::{Info, Version, named};
use harness::{Case, Feature, Language, Requirement, Result, Source, Test};

const EXTENSION: &str = "cl_khr_subgroups";

/// Before 3.0, OpenCL C has them only through the extension, even where the API has them in core.
pub const SUB_GROUPS: Requirement = Requirement::Feature(&Feature {
    name: "sub-groups in OpenCL C",
    is_there: |device, version| {
        Ok((version >= Version(2, 0) && device.has_extension(EXTENSION)?)
            || version >= Version(3, 1)
            || (version >= Version(3, 0)
                && device.get::<cl_uint>(named!(CL_DEVICE_MAX_NUM_SUB_GROUPS))? > 0))
    },
});

pub fn cases() -> Vec<Case> {
    [mapping::cases(), barrier::cases(), progress::cases(), functions::cases()]
        .into_iter()
        .flatten()
        .collect()
}

fn case(
    name: &str,
    spec: &'static str,
    body: impl Fn(&Test<'_>) -> Result + Send + Sync + 'static,
) -> Case {
    Case::new(format!("subgroup.{name}"), spec, body).requires([SUB_GROUPS])
}

fn source(kernel: impl FnOnce() -> String + Send + 'static) -> Source {
    Source::generated(|| include_str!("prelude.cl").to_owned() + &kernel()).language(Language::C20)
}

/// Khronos runs such a test twice, as core and as the extension.
fn claim_core(case: Case, test: &str) -> Case {
    case.khronos(format!("test_subgroups:{test}_core"))
        .khronos(format!("test_subgroups:{test}_ext"))
}
