//! Calls that must be refused.

mod command;
mod commands;
mod create;
mod immutable;
mod peers;

use fixtures::arguments::{UNKNOWN_FLAG, handle, memory_flags};
use fixtures::errors::{Call, ValidCall, change, handle_rows, row};
use fixtures::query::expect_untouched;
use harness::cl::arg::{Null, Pointer};
use harness::cl::sys::*;
use harness::cl::{self, Host, call};
use harness::rules::general::STATE_UNCHANGED;
use harness::{Case, Requirement, Result, Test};

/// No constant has this value.
pub const UNKNOWN_CONSTANT: cl_uint = 0x0fed;

pub const VALUE: &[cl_int] = &[CL_INVALID_VALUE];
pub const OPERATION: &[cl_int] = &[CL_INVALID_OPERATION];
const CONTEXT: &[cl_int] = &[CL_INVALID_CONTEXT];

pub fn cases() -> Vec<Case> {
    let groups =
        [listings(), create::cases(), commands::cases(), immutable::cases(), peers::cases()];
    // The list of calls and errors has only those that the core names today.
    let unlisted = [CL_INVALID_MIP_LEVEL, CL_INVALID_IMAGE_DESCRIPTOR];
    let mut cases: Vec<Case> = groups.into_iter().flatten().collect();
    cases.iter_mut().for_each(|case| case.provokes.retain(|(_, code)| !unlisted.contains(code)));
    cases
}

/// The rows for a function's `context`.
#[track_caller]
pub fn context_rows<C: Call>(context: fn(&mut C) -> &mut Pointer) -> [fixtures::errors::Row<C>; 2] {
    handle_rows(["null_context", "wrong_kind_context"], "context", CONTEXT, context)
}

/// A call of `clGetSupportedImageFormats`.
struct Listing {
    context: Pointer,
    flags: cl_mem_flags,
    image_type: cl_mem_object_type,
    num_entries: cl_uint,
    formats: Host<[cl_uint; 2]>,
}

impl Call for Listing {
    fn make(&mut self) -> cl::Result<()> {
        let (context, flags) = (self.context.clone(), memory_flags(self.flags));
        let (kind, entries, formats) = (self.image_type, self.num_entries, self.formats.pointer());
        // SAFETY: the block holds one format.
        unsafe { call!(clGetSupportedImageFormats(context, flags, kind, entries, formats, Null)) }
    }

    fn expect_unchanged(&mut self, t: &Test<'_>) -> Result {
        let formats = self.formats.view();
        t.under(&STATE_UNCHANGED, || expect_untouched(t, "the list after the refusal", formats))
    }
}

fn listings() -> Vec<Case> {
    type Row = fixtures::errors::Row<Listing>;
    let valid = ValidCall::new("clGetSupportedImageFormats", |t| {
        Ok(Listing {
            context: handle(t.context),
            flags: CL_MEM_READ_ONLY,
            image_type: CL_MEM_OBJECT_IMAGE2D,
            num_entries: 1,
            formats: Host::new(1),
        })
    });
    #[rustfmt::skip]
    let rows = [
        Row { name: "contradictory_flags", when: "flags exclude each other", codes: VALUE,
              change: change(|_, call: &mut Listing| call.flags |= CL_MEM_WRITE_ONLY), ..row() },
        Row { name: "unknown_flag", when: "flags has an unknown bit", codes: VALUE,
              change: change(|_, call: &mut Listing| call.flags |= UNKNOWN_FLAG), ..row() },
        Row { name: "type", when: "image_type is that of a buffer", codes: VALUE,
              change: change(|_, call: &mut Listing| call.image_type = CL_MEM_OBJECT_BUFFER),
              ..row() },
        Row { name: "no_entries", when: "num_entries is 0, but image_formats is given",
              codes: VALUE, change: change(|_, call: &mut Listing| call.num_entries = 0), ..row() },
    ];
    let rows = context_rows(|call: &mut Listing| &mut call.context).into_iter().chain(rows);
    valid.cases(
        "image.formats_error",
        rows.map(|row| Row { requires: &[Requirement::Images], ..row }),
    )
}
