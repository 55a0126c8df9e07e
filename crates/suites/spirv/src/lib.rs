//! Cases for SPIR-V modules, which are written in code for the device at hand.

mod atomics;
mod builder;
mod images;
mod items;
mod lanes;
mod needs;
mod printf;
mod query;
mod sub_groups;
#[cfg(test)]
mod tests;

use harness::{Case, Result, Test};

pub fn cases() -> Vec<Case> {
    [
        lanes::cases(),
        items::cases(),
        atomics::cases(),
        images::cases(),
        sub_groups::cases(),
        printf::cases(),
        query::cases(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// The case `spirv.NAME`. The first segment of `name` is its family.
fn case(
    name: &str,
    spec: &'static str,
    body: impl Fn(&Test<'_>) -> Result + Send + Sync + 'static,
) -> Case {
    let family = name.split('.').next().unwrap_or(name);
    Case::new(format!("spirv.{name}"), spec, body).family(format!("spirv.{family}"))
}

trait Claims {
    /// Claims these tests of the Khronos suite's SPIR-V executable.
    fn claims(self, tests: impl IntoIterator<Item = impl AsRef<str>>) -> Case;
}

impl Claims for Case {
    fn claims(self, tests: impl IntoIterator<Item = impl AsRef<str>>) -> Case {
        (tests.into_iter())
            .fold(self, |case, test| case.khronos(format!("test_spirv_new:{}", test.as_ref())))
    }
}
