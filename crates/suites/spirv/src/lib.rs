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

use std::panic::Location;

use harness::rules::Rule;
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
#[track_caller]
fn case(
    name: &str,
    rule: Rule,
    body: impl Fn(&Test<'_>) -> Result + Send + Sync + 'static,
) -> Case {
    let family = name.split('.').next().unwrap_or(name);
    Case::new(format!("spirv.{name}"), rule, body).family(format!("spirv.{family}"))
}

/// Where a row of a table stands, for [`Case::declared_at`].
type Line = &'static Location<'static>;

#[track_caller]
const fn here() -> Line {
    Location::caller()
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
