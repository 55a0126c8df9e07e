//! The errors of the functions that make, retain and release a sampler.

use std::mem;

use fixtures::arguments::handle;
use fixtures::errors::{Arguments, Call, ValidCall, change, row};
use fixtures::query::expect_value;
use harness::cl::arg::Pointer;
use harness::cl::sys::*;
use harness::cl::{self, Mem, call, named};
use harness::rules::Binds;
use harness::{Case, Requirement, Result, Test};

use super::{Creation, DEFAULTS, Entry};
use crate::errors::{OPERATION, UNKNOWN_CONSTANT, VALUE, context_rows};
use crate::features::NO_IMAGES;

pub fn cases() -> Vec<Case> {
    let creations = [Entry::Plain, Entry::WithProperties].map(creation_errors);
    creations.into_iter().chain([true, false].map(handle_errors)).flatten().collect()
}

#[rustfmt::skip]
fn creation_errors(entry: Entry) -> Vec<Case> {
    type Made = Arguments<Creation>;
    type Row = fixtures::errors::Row<Made>;
    let mut rows: Vec<Row> = context_rows(|call: &mut Made| &mut call.context).into();
    rows.extend([
        Row { name: "normalized_coords", when: "normalized_coords is no boolean", codes: VALUE,
              change: change(|_, call: &mut Made| call.settings[0] = UNKNOWN_CONSTANT), ..row() },
        Row { name: "addressing_mode", when: "the addressing mode is a filter mode", codes: VALUE,
              change: change(|_, call: &mut Made| call.settings[1] = CL_FILTER_LINEAR), ..row() },
        Row { name: "filter_mode", when: "the filter mode is an addressing mode", codes: VALUE,
              change: change(|_, call: &mut Made| call.settings[2] = CL_ADDRESS_CLAMP), ..row() },
    ]);
    let adding = |pair: [cl_uint; 2]| change(move |_, call: &mut Made| call.more = Some(pair));
    let of_properties = [
        Row { name: "unknown_property", when: "a property is unknown", codes: VALUE,
              change: adding([UNKNOWN_CONSTANT, 1]), ..row() },
        Row { name: "repeated_property", when: "a property is given twice", codes: VALUE,
              change: adding([CL_SAMPLER_FILTER_MODE, DEFAULTS[2]]), ..row() },
    ];
    rows.extend(of_properties.into_iter().filter(|_| entry == Entry::WithProperties));
    rows.iter_mut().for_each(|row| row.requires = &[Requirement::Images]);
    rows.push(Row { name: "without_images", when: "no device has images", codes: OPERATION,
                    requires: &[NO_IMAGES], has_valid_call: false, ..row() });

    let prefix = match entry {
        Entry::Plain => "sampler.create_error",
        Entry::WithProperties => "sampler.create_with_properties_error",
    };
    let prepare = move |t: &Test<'_>| Made::new(Creation::new(t, DEFAULTS), move |it| it.make(entry));
    let cases = ValidCall::new(entry.function(), prepare).cases(prefix, rows).into_iter();
    cases.map(|case| case.family("sampler.create_error").requires(entry.requirement())).collect()
}

/// A call of `clRetainSampler` or `clReleaseSampler`.
struct Reference {
    retains: bool,
    handle: Pointer,
    /// What is passed for a sampler. It has two references.
    buffer: Option<Mem>,
}

impl Call for Reference {
    fn make(&mut self) -> cl::Result<()> {
        let handle = self.handle.clone();
        // SAFETY: the handle is null, or an object with a reference to spare.
        unsafe {
            if self.retains {
                call!(clRetainSampler(handle))
            } else {
                call!(clReleaseSampler(handle))
            }
        }
    }

    fn expect_unchanged(&mut self, t: &Test<'_>) -> Result {
        let count = named!(CL_MEM_REFERENCE_COUNT);
        self.buffer.iter().try_for_each(|buffer| expect_value(t, buffer, count, 2u32))
    }
}

#[rustfmt::skip]
fn handle_errors(retains: bool) -> Vec<Case> {
    type Row = fixtures::errors::Row<Reference>;
    let (prefix, function) = match retains {
        true => ("sampler.retain_error", "clRetainSampler"),
        false => ("sampler.release_error", "clReleaseSampler"),
    };
    let valid = ValidCall::new(function, move |t| {
        // Its one reference is the call's to release.
        let sampler = mem::ManuallyDrop::new(Creation::new(t, DEFAULTS).make(Entry::Plain)?);
        Ok(Reference { retains, handle: handle(&*sampler), buffer: None })
    });
    let rows = [
        Row { name: "null", when: "sampler is NULL", codes: &[CL_INVALID_SAMPLER],
              change: change(|_, call: &mut Reference| call.handle = Pointer::null()), ..row() },
        Row { name: "wrong_kind", when: "sampler is a buffer", codes: &[CL_INVALID_SAMPLER],
              change: change(buffer_as_sampler), binds: Binds::Never, ..row() },
    ];
    let cases = valid.cases(prefix, rows).into_iter();
    cases.map(|case| case.family("sampler.handle_error").requires([Requirement::Images])).collect()
}

fn buffer_as_sampler(t: &Test<'_>, call: &mut Reference) -> Result {
    let buffer = t.context.buffer(named!(CL_MEM_READ_WRITE), 64)?;
    mem::forget(buffer.retain()?);
    (call.handle, call.buffer) = (t.wrong_kind(handle(&buffer)), Some(buffer));
    Ok(())
}
