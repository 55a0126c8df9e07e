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
mod vector_buffers;

use std::fmt::Display;

use harness::cl::arg::Named;
use harness::cl::sys::cl_uint;
use harness::cl::{Host, Info};
use harness::{Case, Language, Result, Source, Test};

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
        vector_buffers::cases(),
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

/// In the newest OpenCL C, where a driver may choose groups that are not uniform.
fn newest_common() -> Source {
    common().language(Language::Newest)
}

/// Asks for an answer and its size in one call, with room to spare.
fn expect_size(t: &Test<'_>, object: &impl Info, query: Named<cl_uint>, bytes: usize) -> Result {
    let (mut room, mut size) = (Host::<u8>::new(bytes + 64), Host::<usize>::new(1));
    // SAFETY: the block has this room.
    unsafe { object.raw_info(query, bytes + 64, room.pointer(), size.pointer()) }?;
    t.expect_equal(format_args!("the size in bytes of {}", query.name), &size, &[bytes])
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
