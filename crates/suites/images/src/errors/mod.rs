//! Calls that must be refused. Each case makes a valid call first, and then spoils one argument.

mod command;
mod commands;
mod create;
mod immutable;
mod peers;
mod scene;

use harness::cl::arg::{Null, Spelled};
use harness::cl::sys::*;
use harness::cl::{Host, call};
use harness::{Case, Requirement, Result, Test};

use crate::creation::{flags, spelled};

/// A bit that no flag of the specification or of a vendor uses.
const UNKNOWN_FLAG: cl_bitfield = 1 << 50;

/// No constant has this value.
pub const UNKNOWN_CONSTANT: cl_uint = 0x0fed;

const CONTRADICTORY_FLAGS: [cl_mem_flags; 4] = [
    CL_MEM_READ_WRITE | CL_MEM_READ_ONLY,
    CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY,
    CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY,
    CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY,
];

#[derive(Clone)]
struct Listing {
    context: Spelled<cl_context>,
    flags: cl_mem_flags,
    kind: cl_mem_object_type,
    entries: cl_uint,
}

type SpoilListing = fn(&Test<'_>, &mut Listing);

const LISTINGS: [(&str, cl_int, SpoilListing); 6] = [
    ("null_context", CL_INVALID_CONTEXT, |_, call| call.context = spelled(Null)),
    ("wrong_kind_context", CL_INVALID_CONTEXT, |t, call| {
        call.context = spelled(t.wrong_kind(&t.queue))
    }),
    ("contradictory_flags", CL_INVALID_VALUE, |_, call| call.flags = CONTRADICTORY_FLAGS[1]),
    ("unknown_flag", CL_INVALID_VALUE, |_, call| call.flags |= UNKNOWN_FLAG),
    ("type", CL_INVALID_VALUE, |_, call| call.kind = CL_MEM_OBJECT_BUFFER),
    ("no_entries", CL_INVALID_VALUE, |_, call| call.entries = 0),
];

pub fn cases() -> Vec<Case> {
    let listings = LISTINGS.map(|(name, code, spoil)| {
        Case::new(format!("image.formats_error.{name}"), "API 5.3.2", move |t| {
            list_formats(t, code, spoil)
        })
        .family("image.formats_error")
        .requires([Requirement::Images])
        .provokes("clGetSupportedImageFormats", code)
    });
    [listings.into(), create::cases(), commands::cases(), immutable::cases(), peers::cases()]
        .into_iter()
        .flatten()
        .collect()
}

fn list_formats(t: &Test<'_>, code: cl_int, spoil: SpoilListing) -> Result {
    let list = |Listing { context, flags: bits, kind, entries }: Listing, to: &mut Host<u8>| {
        // SAFETY: the block holds one format.
        unsafe {
            call!(clGetSupportedImageFormats(
                context,
                flags(bits),
                kind,
                entries,
                to.pointer(),
                Null
            ))
        }
    };
    let room = || Host::new(size_of::<cl_image_format>());
    let mut listing = Listing {
        context: spelled(t.context),
        flags: CL_MEM_READ_ONLY,
        kind: CL_MEM_OBJECT_IMAGE2D,
        entries: 1,
    };
    list(listing.clone(), &mut room())?;
    spoil(t, &mut listing);
    let mut formats = room();
    let before = formats.values().to_vec();
    t.expect_error("listing formats", &[code], || list(listing, &mut formats))?;
    t.expect_equal("the list after the refusal", &formats, &before)
}
