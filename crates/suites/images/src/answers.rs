//! Checks of what an object says about itself.

use harness::cl::arg::{Arg, Named};
use harness::cl::sys::*;
use harness::cl::{Host, Info};
use harness::oracle::{Allowed, Scalar};
use harness::{Result, Test};

/// Asks once, and checks the size that comes with the answer.
fn ask<T: Scalar>(
    t: &Test<'_>,
    object: &impl Info,
    query: Named<cl_uint>,
    len: usize,
) -> Result<Host<T>> {
    let (mut value, mut size) = (Host::<T>::new(len), Host::<usize>::new(1));
    let bytes = len * size_of::<T>();
    // SAFETY: each block holds what is asked for.
    unsafe { object.raw_info(query, bytes, value.pointer(), size.pointer()) }?;
    expect_size(t, format_args!("the size of {}", query.name), &size, bytes)?;
    Ok(value)
}

pub fn expect_size(
    t: &Test<'_>,
    what: impl std::fmt::Display,
    found: &Host<usize>,
    size: usize,
) -> Result {
    t.expect(what, found.view().cast::<Size>(), Allowed::exactly(size as Size))
}

/// `size_t`, as a type that checks know.
#[cfg(target_pointer_width = "64")]
pub type Size = u64;
#[cfg(target_pointer_width = "32")]
pub type Size = u32;

pub fn expect_answer<T: Scalar>(
    t: &Test<'_>,
    object: &impl Info,
    query: Named<cl_uint>,
    allowed: Allowed<T>,
) -> Result {
    t.expect(query.name, &ask(t, object, query, 1)?, allowed)
}

pub fn expect_exactly<T: Scalar>(
    t: &Test<'_>,
    object: &impl Info,
    query: Named<cl_uint>,
    value: T,
) -> Result {
    expect_answer(t, object, query, Allowed::exactly(value))
}

/// An empty list has the size zero.
pub fn expect_list<T: Scalar>(
    t: &Test<'_>,
    object: &impl Info,
    query: Named<cl_uint>,
    values: &[T],
) -> Result {
    let what = format_args!("the size of {}", query.name);
    expect_size(t, what, &object.info_size(query)?, size_of_val(values))?;
    if values.is_empty() {
        return Ok(());
    }
    t.expect_equal(query.name, &ask(t, object, query, values.len())?, values)
}

/// For a handle or a pointer, whose value differs in a reproducer.
pub fn expect_pointer(
    t: &Test<'_>,
    object: &impl Info,
    query: Named<cl_uint>,
    expected: impl Arg<*mut std::ffi::c_void>,
) -> Result {
    let found: Host<Size> = ask(t, object, query, 1)?;
    let holds = found.values()[0] as usize == expected.raw() as usize;
    let condition =
        || format!("*(void **)({}) == (void *){}", found.view().place(), expected.spell());
    let wanted = if expected.raw().is_null() { "NULL" } else { "the one that was given" };
    t.expect_that(format!("expected that {} is {wanted}", query.name), holds, condition)
}
