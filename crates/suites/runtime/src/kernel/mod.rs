//! Kernels: arguments and launches.

mod arg_info;
mod arguments;
mod attributes;
mod clone;
mod empty;
mod group_info;
mod handle_errors;
mod images;
mod launch_errors;
mod lifetime;
mod native;
mod optional_types;
mod query_errors;
mod required;
mod second_call;
mod set_errors;
mod sizes;
mod sub_groups;
mod suggested;
mod values;

use std::fmt::Display;

use harness::cl::Info;
use harness::cl::arg::Named;
use harness::cl::sys::cl_uint;
use harness::{Case, Result, Source, Test};

/// Prime, so that no group size but one and itself divides it.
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
        query_errors::cases(),
        handle_errors::cases(),
        launch_errors::cases(),
        values::cases(),
        suggested::cases(),
        sizes::cases(),
        arg_info::cases(),
        attributes::cases(),
        second_call::cases(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn common() -> Source {
    Source::new(include_str!("common.cl"))
}

fn expect_text(
    t: &Test<'_>,
    of: impl Display,
    object: &impl Info,
    query: Named<cl_uint>,
    text: &str,
) -> Result {
    let answer = fixtures::query::Answer::ask(t, object, query)?;
    let what = format!("{} of {of}, which must be {text:?} and is {:?}", query.name, answer.text());
    let expected: Vec<u8> = [text.as_bytes(), &[0]].concat();
    t.expect_equal(format_args!("the size in bytes of {what}"), &answer.size, &[expected.len()])?;
    t.expect_equal(what, answer.view(), &expected)
}
