//! Kernels: arguments and launches.

mod arg_info;
mod arguments;
mod attributes;
pub mod clone;
pub mod empty;
mod group_info;
mod images;
mod launch_errors;
mod lifetime;
mod native;
mod object_errors;
mod optional_types;
pub mod pair;
mod required;
pub mod route;
mod set_errors;
mod sizes;
pub mod stamp;
mod sub_groups;
mod suggested;
mod values;

use std::fmt::Display;

use harness::cl::arg::{Named, Null, Pointer};
use harness::cl::sys::cl_uint;
use harness::cl::{Info, Kernel};
use harness::{Case, Result, Source, Test};

pub const ARGUMENTS: &str = "API 5.9.2";
pub const COPYING: &str = "API 5.9.3";
const OBJECTS: &str = "API 5.9.1";
const QUERIES: &str = "API 5.9.4";
const EXECUTING: &str = "API 5.10";

/// Odd, so that no group size but one and itself divides it.
const LEN: usize = 257;

pub fn cases() -> Vec<Case> {
    [
        arguments::cases(),
        group_info::cases(),
        clone::cases(),
        empty::cases(),
        lifetime::cases(),
        native::cases(),
        images::cases(),
        required::cases(),
        sub_groups::cases(),
        set_errors::cases(),
        object_errors::cases(),
        launch_errors::cases(),
        values::cases(),
        suggested::cases(),
        sizes::cases(),
        arg_info::cases(),
        attributes::cases(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

pub trait Sharing {
    /// Gives a case a program that is built once for all the cases that have it.
    fn sharing(self, source: Source) -> Case;

    /// Claims tests of `test_api`.
    fn claims(self, tests: &[&str]) -> Case;
}

impl Sharing for Case {
    /// The text of a first program names its case, so it serves only for `Test::program_in`.
    fn sharing(self, source: Source) -> Case {
        self.program(source.clone().apart()).program(source)
    }

    fn claims(self, tests: &[&str]) -> Case {
        tests.iter().fold(self, |case, test| case.khronos(format!("test_api:{test}")))
    }
}

/// A kernel of the program given to [`Sharing::sharing`].
pub fn kernel(t: &Test<'_>, name: &str) -> Result<Kernel> {
    t.kernel_of(1, name)
}

fn common() -> Source {
    Source::new(include_str!("common.cl"))
}

pub fn null() -> Pointer {
    Pointer::of(Null)
}

/// Seeded words; each `stream` gives others.
pub fn random_words(t: &Test<'_>, stream: u64, len: usize) -> Vec<u32> {
    let mut rng = t.rng(stream);
    (0..len).map(|_| rng.u32(..)).collect()
}

/// What the kernel `add` makes of `values`.
pub fn added(values: &[u32], addend: u32) -> Vec<u32> {
    values.iter().map(|value| value.wrapping_add(addend)).collect()
}

fn expect_text(
    t: &Test<'_>,
    of: impl Display,
    object: &impl Info,
    query: Named<cl_uint>,
    text: &str,
) -> Result {
    let found = String::from_utf8_lossy(object.info_list::<u8>(query)?.values()).into_owned();
    let what = format!("{} of {of}, which must be {text:?} and is {found:?}", query.name);
    let expected = [text.as_bytes(), &[0]].concat();
    t.expect_equal(
        format_args!("the size of {what}"),
        &object.info_size(query)?,
        &[expected.len()],
    )?;
    t.expect_equal(what, &object.info_list::<u8>(query)?, &expected)
}
