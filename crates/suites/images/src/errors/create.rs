//! The errors of the functions that make an image.

use fixtures::arguments::{UNKNOWN_FLAG, kept_block};
use fixtures::errors::{Arguments, Change, ValidCall, Variants, change, row, set, variants};
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{FormatArg, Host, named};
use harness::rules::{Binds, Khronos, api};
use harness::{Case, Requirement, Result, Stop, Test};
use pixels::Format;
use pixels::table::*;

use super::{OPERATION, UNKNOWN_CONSTANT, VALUE, context_rows};
use crate::creation::Creation;
use crate::creation::Entry::{self, *};
use crate::descriptor::{Descriptor, format_arg};
use crate::features::{MIPMAPS, NO_FROM_BUFFER_2D, NO_IMAGES};
use crate::formats::{COMMON, READ_ONLY, all_listed, require_kind};
use crate::kind::Kind::{self, *};

type Call = Arguments<Creation>;
type Row = fixtures::errors::Row<Call>;

const DESCRIPTOR: &[cl_int] = &[CL_INVALID_IMAGE_DESCRIPTOR];
/// The limits are also rules of the descriptor.
const SIZE: &[cl_int] = &[CL_INVALID_IMAGE_SIZE, CL_INVALID_IMAGE_DESCRIPTOR];
/// No device supports an invalid format either.
const FORMAT: &[cl_int] = &[CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, CL_IMAGE_FORMAT_NOT_SUPPORTED];
/// Without images, every format and size is unsupported too.
const IMAGELESS: &[cl_int] =
    &[CL_INVALID_OPERATION, CL_IMAGE_FORMAT_NOT_SUPPORTED, CL_INVALID_IMAGE_SIZE];

/// The last revision of OpenCL 3.0 lists no error for a descriptor that is invalid but for its size.
const WHILE_LISTED: Binds = Binds::Before(3, 0);

/// Before it is fitted to a type.
const SIDES: [usize; 3] = [8, 6, 4];

pub fn cases() -> Vec<Case> {
    let cases_of = |entry: Entry| {
        let kind = if entry == Old3d { Image3d } else { Image2d };
        let cases = |rows: Vec<Row>| {
            valid(entry, kind).cases(&format!("image.{}_error", entry.name()), rows)
        };
        let imageless = Row {
            name: "without_images",
            when: "no device has images",
            codes: IMAGELESS,
            requires: &[NO_IMAGES],
            has_valid_call: false,
            ..row()
        };
        let usual =
            cases(rows(entry, kind)).into_iter().map(|case| case.requires([Requirement::Images]));
        let all = usual.chain(cases(vec![imageless]));
        all.map(move |case| case.family("image.create_error").requires(entry.requirement()))
    };
    Entry::ALL.into_iter().flat_map(cases_of).collect()
}

#[rustfmt::skip]
fn rows(entry: Entry, kind: Kind) -> Vec<Row> {
    let has_descriptor = matches!(entry, Plain | WithProperties);
    let size = if has_descriptor { SIZE } else { &SIZE[..1] };
    let mut rows: Vec<Row> = context_rows(|call: &mut Call| &mut call.context).into();
    rows.extend([
        Row { name: "contradictory_flags", when: "flags exclude each other", codes: VALUE,
              change: variants(contradictory_flags), ..row() },
        Row { name: "unknown_flag", when: "flags has an unknown bit", codes: VALUE,
              change: change(|_, call: &mut Call| call.flags |= UNKNOWN_FLAG), ..row() },
        Row { name: "null_format", when: "image_format is NULL", codes: &FORMAT[..1],
              change: change(|_, call: &mut Call| call.format = None), ..row() },
        Row { name: "invalid_format", when: "image_format is no format", codes: FORMAT,
              change: variants(invalid_format), ..row() },
        Row { name: "unlisted_format", when: "no device lists the format", codes: &FORMAT[1..],
              change: change(move |t, call| unlisted_format(t, call, kind)), ..row() },
        Row { name: "empty", when: "a side of the image is 0", codes: size,
              change: on(entry, &Kind::ALL, |v, kind| each_side(v, kind, |_| Ok(0))), ..row() },
        Row { name: "too_large", when: "a side of the image is above its limit", codes: size,
              change: on(entry, &Kind::WITHOUT_BUFFER, too_large), ..row() },
        Row { name: "pitch", when: "a pitch is too small, is no multiple, or lacks host_ptr",
              codes: size, binds: if has_descriptor { WHILE_LISTED } else { Binds::Always },
              change: on(entry, &Kind::WITHOUT_BUFFER, pitch), ..row() },
        Row { name: "host_pointer", when: "host_ptr and flags disagree",
              codes: &[CL_INVALID_HOST_PTR], change: variants(host_pointer), ..row() },
    ]);
    rows.extend(match entry {
        Old3d => Some(Row { name: "single_slice", when: "image_depth is 1", codes: size,
            change: change(|_, call: &mut Call| call.descriptor.fields.image_depth = 1), ..row() }),
        WithProperties => Some(Row { name: "property", when: "a property is unknown",
            codes: &[CL_INVALID_PROPERTY], change: change(unknown_property), ..row() }),
        Plain | Old2d => None,
    });
    let of_descriptor = [
        Row { name: "null_descriptor", when: "image_desc is NULL", codes: DESCRIPTOR,
              change: change(|_, call: &mut Call| call.has_descriptor = false),
              binds: WHILE_LISTED, ..row() },
        Row { name: "descriptor", when: "the type, samples or mip levels in image_desc are invalid",
              codes: DESCRIPTOR, binds: WHILE_LISTED, change: variants(descriptor), ..row() },
        Row { name: "parent_flags", when: "flags clash with those of the image's buffer",
              codes: VALUE, change: on(entry, &[Buffer1d], parent_flags), ..row() },
        Row { name: "small_parent", when: "a 1D image buffer is wider than its buffer", codes: SIZE,
              change: on(entry, &[Buffer1d], small_parent), ..row() },
        Row { name: "2d_from_buffer", when: "no device makes 2D images from buffers",
              codes: OPERATION, requires: &[NO_FROM_BUFFER_2D], change: change(from_buffer),
              section: Some(api("_creating_2d_images_from_buffers")), khronos: Khronos::Also,
              claims: &["test_api:consistency_2d_image_from_buffer"], ..row() },
    ];
    rows.extend(of_descriptor.into_iter().filter(|_| has_descriptor));
    rows
}

fn valid(entry: Entry, kind: Kind) -> ValidCall<Call> {
    let prepare = move |t: &Test<'_>| {
        if t.has(Requirement::Images)? {
            require_kind(t, kind)?;
        }
        let descriptor = Descriptor::new(kind, kind.fit(COMMON, SIDES));
        let mut creation = Creation::new(t.context, CL_MEM_READ_ONLY, COMMON, descriptor);
        if kind == Buffer1d {
            give_buffer(t, &mut creation, READ_ONLY, kind)?;
        }
        // SAFETY: a host pointer comes from `give_host`, and an image that is wrongly made is never used.
        Arguments::new(creation, move |creation| unsafe { creation.make(entry) })
    };
    ValidCall::new(entry.function(), prepare).variant(kind.name())
}

/// Changes for each of these types that the entry point makes.
fn on(
    entry: Entry,
    kinds: &'static [Kind],
    changes: fn(&Variants<'_, Call>, Kind) -> Result,
) -> Change<Call> {
    variants(move |v| {
        let mut kinds = kinds.iter().filter(|kind| entry.kinds().contains(kind));
        kinds.try_for_each(|kind| changes(&v.on(&valid(entry, *kind)), *kind))
    })
}

/// Makes the image one over a buffer that just holds it.
fn give_buffer(
    t: &Test<'_>,
    call: &mut Creation,
    flags: Named<cl_mem_flags>,
    kind: Kind,
) -> Result {
    let size = kind.fit(COMMON, SIDES);
    let buffer = t.context.buffer(flags, COMMON.bytes(size.iter().product()))?;
    call.descriptor = Descriptor { parent: Some(&buffer), ..Descriptor::new(kind, size) }.arg();
    t.keep_alive(buffer);
    Ok(())
}

/// Adds `flags`, and a host block that is large enough for any pitches that are tried.
fn give_host(t: &Test<'_>, call: &mut Creation, flags: cl_mem_flags) {
    let host: Host<u8> = Host::new(4 * COMMON.bytes(SIDES.iter().product()));
    (call.flags, call.host) = (call.flags | flags, kept_block(t, host));
}

fn contradictory_flags(v: &Variants<'_, Call>) -> Result {
    for more in [
        CL_MEM_READ_WRITE,
        CL_MEM_WRITE_ONLY,
        CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY,
        CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY,
        CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR,
        CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR,
    ] {
        v.refuses(format_args!("{:#x}", CL_MEM_READ_ONLY | more), |call| {
            match more & CL_MEM_USE_HOST_PTR {
                0 => call.flags |= more,
                _ => give_host(v.t, call, more),
            }
        })?;
    }
    Ok(())
}

fn invalid_format(v: &Variants<'_, Call>) -> Result {
    let unknown = Named { value: UNKNOWN_CONSTANT, name: "0x0fed" };
    let formats = [
        ("order", unknown, named!(CL_UNORM_INT8)),
        ("type", named!(CL_RGBA), unknown),
        ("pair", named!(CL_RGBA), named!(CL_UNORM_SHORT_565)),
    ];
    formats.into_iter().try_for_each(|(label, order, data_type)| {
        v.refuses(label, |call| call.format = Some(FormatArg::new(order, data_type)))
    })
}

fn unlisted_format(t: &Test<'_>, call: &mut Call, kind: Kind) -> Result {
    // Valid in every version, and rare.
    let candidates = [
        (RA, SIGNED_INT16),
        (RGB, UNORM_SHORT_555),
        (ARGB, SNORM_INT8),
        (INTENSITY, SNORM_INT16),
        (RGBX, UNORM_INT_101010),
    ];
    let mut known = all_listed(t, READ_ONLY, kind)?;
    known.extend(all_listed(t, named!(CL_MEM_WRITE_ONLY), kind)?);
    let mut formats = candidates.into_iter().map(|(order, data_type)| Format { order, data_type });
    match formats.find(|format| !known.contains(format)) {
        Some(format) => set(&mut call.format, Some(format_arg(format))),
        None => {
            Err(Stop::Skip("the case is only for a device that lacks some image format".into()))
        }
    }
}

fn each_side(v: &Variants<'_, Call>, kind: Kind, side: impl Fn(usize) -> Result<usize>) -> Result {
    (0..kind.axes()).try_for_each(|axis| {
        v.refuses(format_args!("side{axis}"), |call| {
            let fields = &mut call.descriptor.fields;
            let field = match axis {
                _ if axis == kind.dimensions() => &mut fields.image_array_size,
                0 => &mut fields.image_width,
                1 => &mut fields.image_height,
                _ => &mut fields.image_depth,
            };
            set(field, side(axis)?)
        })
    })
}

fn too_large(v: &Variants<'_, Call>, kind: Kind) -> Result {
    each_side(v, kind, |axis| Ok(kind.max_size(v.t)?[axis] + 1))
}

fn pitch(v: &Variants<'_, Call>, kind: Kind) -> Result {
    let size = kind.fit(COMMON, SIDES);
    let (row, texel) = (COMMON.bytes(size[0]), COMMON.bytes(1));
    let slice = row * if kind == Array1d { 1 } else { size[1] };
    let mut wrong = vec![("short_row", [row - texel, 0]), ("odd_row", [row + 1, 0])];
    if kind.is_array() || kind == Image3d {
        wrong.extend([("short_slice", [row, slice - texel]), ("odd_slice", [row, slice + texel])]);
    }
    let with = |pitches: [usize; 2]| Descriptor { pitches, ..Descriptor::new(kind, size) }.arg();
    for (label, pitches) in wrong {
        v.refuses(label, |call| {
            give_host(v.t, call, CL_MEM_COPY_HOST_PTR);
            call.descriptor = with(pitches);
        })?;
    }
    v.refuses("no_pointer", |call| call.descriptor = with([row, 0]))
}

fn host_pointer(v: &Variants<'_, Call>) -> Result {
    for bit in [CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR] {
        v.refuses(format_args!("missing{bit:#x}"), |call| call.flags |= bit)?;
    }
    v.refuses("unwanted", |call| give_host(v.t, call, 0))
}

fn unknown_property(_: &Test<'_>, call: &mut Call) {
    call.properties = vec![UNKNOWN_CONSTANT.into(), 1, 0];
}

fn descriptor(v: &Variants<'_, Call>) -> Result {
    v.refuses("type", |call| call.descriptor.fields.image_type = CL_MEM_OBJECT_BUFFER)?;
    v.refuses("samples", |call| call.descriptor.fields.num_samples = 2)?;
    if v.t.has(MIPMAPS)? {
        return Ok(());
    }
    v.refuses("levels", |call| call.descriptor.fields.num_mip_levels = 2)
}

fn parent_flags(v: &Variants<'_, Call>, kind: Kind) -> Result {
    // The buffer's flags, and the image's.
    const CLASHES: [(Named<cl_mem_flags>, cl_mem_flags); 9] = [
        (named!(CL_MEM_WRITE_ONLY), CL_MEM_READ_WRITE),
        (named!(CL_MEM_WRITE_ONLY), CL_MEM_READ_ONLY),
        (named!(CL_MEM_READ_ONLY), CL_MEM_READ_WRITE),
        (named!(CL_MEM_READ_ONLY), CL_MEM_WRITE_ONLY),
        (named!(CL_MEM_READ_WRITE), CL_MEM_ALLOC_HOST_PTR),
        (named!(CL_MEM_HOST_WRITE_ONLY), CL_MEM_HOST_READ_ONLY),
        (named!(CL_MEM_HOST_READ_ONLY), CL_MEM_HOST_WRITE_ONLY),
        (named!(CL_MEM_HOST_NO_ACCESS), CL_MEM_HOST_READ_ONLY),
        (named!(CL_MEM_HOST_NO_ACCESS), CL_MEM_HOST_WRITE_ONLY),
    ];
    CLASHES.into_iter().try_for_each(|(of_buffer, of_image)| {
        v.refuses(format_args!("{:#x}-{of_image:#x}", of_buffer.value), |call| {
            call.flags = of_image;
            give_buffer(v.t, call, of_buffer, kind)
        })
    })
}

fn small_parent(v: &Variants<'_, Call>, _: Kind) -> Result {
    v.refuses("wider", |call| call.descriptor.fields.image_width += 1)
}

fn from_buffer(t: &Test<'_>, call: &mut Call) -> Result {
    give_buffer(t, call, READ_ONLY, Image2d)
}
