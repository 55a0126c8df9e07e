//! Programs: building, compiling, linking and binaries.
//!
//! Most cases show what a program holds by running its kernel `probe`; see [`toolchain::probe`].

mod answers;
mod arguments;
mod binary;
mod built_in;
mod callback;
mod cxx;
mod devices;
mod errors;
mod extension_macros;
mod feature_macros;
mod folder;
mod header;
mod il;
mod kernels;
mod language;
mod large;
mod lifetime;
mod link;
mod options;
mod preprocessor;
mod rebuild;
mod second_call;
mod source;
mod spirv;
mod state;
mod toolchain;
mod unload;

use harness::rules::Rule;
use harness::{Case, Effort, Requirement, Result};

use toolchain::Toolchain;

pub fn cases() -> Vec<Case> {
    [
        source::cases(),
        state::cases(),
        options::cases(),
        preprocessor::cases(),
        language::cases(),
        cxx::cases(),
        feature_macros::cases(),
        extension_macros::cases(),
        header::cases(),
        link::cases(),
        large::cases(),
        rebuild::cases(),
        second_call::cases(),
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

trait Body: Fn(&Toolchain<'_>) -> Result + Send + Sync + 'static {}

impl<F: Fn(&Toolchain<'_>) -> Result + Send + Sync + 'static> Body for F {}

/// The case `program.NAME`, which works in the test's own context.
#[track_caller]
fn case_without_compiler(name: &str, rule: Rule, body: impl Body) -> Case {
    Case::new(format!("program.{name}"), rule, move |t| body(&Toolchain::of(t)?))
}

/// The same for a case that builds.
#[track_caller]
fn case(name: &str, rule: Rule, body: impl Body) -> Case {
    let case = case_without_compiler(name, rule, body);
    case.requires([Requirement::Compiler]).efforts(seconds(0.3), seconds(0.3))
}

/// The case `program.FAMILY.NAME`, one row of a table.
#[track_caller]
fn family_case(family: &str, name: &str, rule: Rule, body: impl Body) -> Case {
    case(&format!("{family}.{name}"), rule, body).family(format!("program.{family}"))
}

fn seconds(seconds: f64) -> Effort {
    Effort { seconds, memory_mib: 256, ..Effort::SMALL }
}
