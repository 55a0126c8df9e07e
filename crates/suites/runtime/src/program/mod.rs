//! Programs: building, compiling, linking and binaries.

mod binary;
mod built_in;
mod call;
mod callback;
mod devices;
mod errors;
mod extensions;
mod features;
mod folder;
mod header;
mod il;
mod kernels;
mod language;
mod large;
mod lifetime;
mod link;
mod needs;
mod options;
mod pair;
mod preprocessor;
mod rebuild;
mod site;
mod source;
mod spirv;
mod state;
mod text;
mod unload;

use harness::{Case, Effort, Requirement, Result};

use site::Site;

const CREATING: &str = "API 5.8.1";
const RETAINING: &str = "API 5.8.2";
const SPECIALIZING: &str = "API 5.8.3";
const BUILDING: &str = "API 5.8.4";
const LINKING: &str = "API 5.8.5";
const OPTIONS: &str = "API 5.8.6";
const UNLOADING: &str = "API 5.8.8";
const QUERIES: &str = "API 5.8.9";
const KERNELS: &str = "API 5.9.1";
const PREPROCESSOR: &str = "OpenCL C 6.12";

pub fn cases() -> Vec<Case> {
    [
        source::cases(),
        state::cases(),
        options::cases(),
        preprocessor::cases(),
        language::cases(),
        features::cases(),
        extensions::cases(),
        header::cases(),
        link::cases(),
        large::cases(),
        rebuild::cases(),
        callback::cases(),
        binary::cases(),
        il::cases(),
        built_in::cases(),
        kernels::cases(),
        unload::cases(),
        lifetime::cases(),
        devices::cases(),
        errors::cases(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

type Body = fn(&Site<'_>) -> Result;

/// The case `program.NAME`, which works in the shared context and needs no compiler.
fn plain_case(
    name: &str,
    spec: &'static str,
    body: impl Fn(&Site<'_>) -> Result + Send + Sync + 'static,
) -> Case {
    Case::new(format!("program.{name}"), spec, move |t| body(&Site::shared(t)?))
}

/// The same for a case that builds.
fn case(
    name: &str,
    spec: &'static str,
    body: impl Fn(&Site<'_>) -> Result + Send + Sync + 'static,
) -> Case {
    plain_case(name, spec, body).requires([Requirement::Compiler]).taking(0.3, 0.3)
}

/// The case `program.FAMILY.NAME`, one row of a table.
fn row(
    family: &str,
    name: &str,
    spec: &'static str,
    body: impl Fn(&Site<'_>) -> Result + Send + Sync + 'static,
) -> Case {
    case(&format!("{family}.{name}"), spec, body).family(format!("program.{family}"))
}

trait Declare {
    /// Claims Khronos tests, between spaces. A name with no executable is one of `test_compiler`.
    fn claiming(self, tests: &str) -> Case;

    fn taking(self, quick_seconds: f64, full_seconds: f64) -> Case;
}

impl Declare for Case {
    fn claiming(self, tests: &str) -> Case {
        tests.split_whitespace().fold(self, |case, test| match test.contains(':') {
            true => case.khronos(test),
            false => case.khronos(format!("test_compiler:{test}")),
        })
    }

    fn taking(self, quick_seconds: f64, full_seconds: f64) -> Case {
        let effort = |seconds: f64| Effort { seconds, memory_mib: 256, ..Effort::SMALL };
        self.efforts(effort(quick_seconds), effort(full_seconds))
    }
}

pub(crate) use crate::only_warn;
