//! The errors of image commands.

use fixtures::Site;
use fixtures::arguments::{self, UNKNOWN_FLAG, event_as_wrong_kind, kept};
use fixtures::command::Kind::*;
use fixtures::errors::{
    Call, Variants, enqueue_rows, error_case, failed_event_row, handle_rows, row, set,
};
use harness::cl::arg::Pointer;
use harness::cl::sys::*;
use harness::rules::{Binds, Khronos};
use harness::{Case, Requirement, Result, Test};
use pixels::Format;
use pixels::table::{RGBA, SIGNED_INT8, UNSIGNED_INT16};

use super::command::{FUNCTIONS, Function, ImageCall, Row};
use super::{CONTEXT, OPERATION, VALUE};
use crate::descriptor::Descriptor;
use crate::features::MIPMAPS;
use crate::formats::{COMMON, READ_ONLY};
use crate::kind::Kind::{self, *};

pub const FAMILY: &str = "image.command_error";

const MEMORY: &[cl_int] = &[CL_INVALID_MEM_OBJECT];

/// A refused valid call ends a case, so the types that drivers get wrong most often come last.
const TYPES: &[Kind] = &[Image2d, Image3d, Array2d, Image1d, Array1d, Buffer1d];

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> =
        FUNCTIONS.into_iter().flat_map(|f| f.cases(FAMILY, rows(f))).collect();
    for f in FUNCTIONS.into_iter().filter(|f| f.command.can_block()) {
        let apart = Function { site: |t| Ok(Site::apart(t)?), ..f };
        cases.extend(apart.cases(FAMILY, [failed_event_row()]));
    }
    // One case has every function, so that a driver which hangs costs one time-out.
    let valid = FUNCTIONS.map(|f| f.valid(Image2d, f.sides[0]).variant(f.name));
    let row = enqueue_rows(&[]).into_iter().find(|row| row.name == "wrong_kind_event");
    cases.extend(
        row.map(|row| error_case(FAMILY, valid.into(), row).requires([Requirement::Images])),
    );
    cases
}

#[rustfmt::skip]
fn rows(f: Function) -> Vec<Row> {
    let mut rows = enqueue_rows(&[("wait_list_length", "wait_list"), ("wrong_kind_event", "")]);
    rows.extend([
        Row { name: "null_image", when: "an image is NULL", codes: MEMORY,
              change: f.on_2d(|_, call| call.image().memory = Pointer::null()), ..row() },
        Row { name: "wrong_kind_image", when: "an image is an event", codes: MEMORY,
              change: f.on_2d(|t, call| set(&mut call.image().memory, event_as_wrong_kind(t)?)),
              binds: Binds::Never, ..row() },
        Row { name: "buffer_as_image", when: "an image is a buffer", codes: MEMORY,
              change: f.on_2d(buffer_as_image), ..row() },
        Row { name: "foreign_image", when: "an image is of another context", codes: CONTEXT,
              change: f.on_2d(foreign_image), ..row() },
        Row { name: "null_origin", when: "an origin is NULL", codes: VALUE,
              change: f.on_2d(|_, call| call.image().origin.clear()),
              binds: Binds::Since(3, 0), ..row() },
        Row { name: "null_region", when: "region is NULL", codes: VALUE,
              change: f.on_2d(|_, call| call.command.region.clear()),
              binds: Binds::Since(3, 0), ..row() },
        Row { name: "out_of_bounds", when: "the region ends outside an image", codes: VALUE,
              change: f.on(TYPES, out_of_bounds), ..row() },
        Row { name: "wrapping_origin", when: "origin plus region wraps round", codes: VALUE,
              change: f.on_2d(wrapping_origin), ..row() },
        Row { name: "empty_region", when: "a value in region is 0", codes: VALUE,
              change: f.on(TYPES, empty_region), ..row() },
        Row { name: "unused_axis", when: "origin or region goes along an axis that the image lacks",
              codes: VALUE, change: f.on(&[Image2d, Image1d, Array1d, Buffer1d], unused_axis),
              ..row() },
        Row { name: "mip_level", when: "an origin names a mip level that the image lacks",
              codes: &[CL_INVALID_MIP_LEVEL], requires: &[MIPMAPS],
              change: f.on(&Kind::WITHOUT_BUFFER, mip_level), ..row() },
    ]);
    if f.command.can_block() {
        rows.push(Row { name: "host_access", when: "the image's flags deny the host that access",
                        codes: OPERATION, khronos: Khronos::Also,
                        change: f.on(&[Image2d], move |v, _| host_access(v, f)), ..row() });
    }
    rows.extend(match f.command {
        ReadImage | WriteImage => vec![
            Row { name: "null_pointer", when: "ptr is NULL", codes: VALUE,
                  change: f.on_2d(|_, call| call.other().memory = Pointer::null()), ..row() },
            Row { name: "slice_pitch", when: "a 1D or 2D image is given a slice pitch",
                  codes: VALUE, binds: Binds::Since(3, 0),
                  change: f.on(&[Image2d, Image1d], |v, _| v.refuses("", slice_pitch)), ..row() },
        ],
        FillImage => vec![
            Row { name: "null_pointer", when: "fill_color is NULL", codes: VALUE,
                  change: f.on_2d(|_, call| call.command.pattern = None), ..row() },
        ],
        CopyImage => vec![
            Row { name: "format_mismatch", when: "the two images differ in format",
                  codes: &[CL_IMAGE_FORMAT_MISMATCH],
                  change: f.on(&[Image2d], format_mismatch), ..row() },
            Row { name: "overlap", when: "the two regions overlap in one image",
                  codes: &[CL_MEM_COPY_OVERLAP], change: f.on(TYPES, overlap), ..row() },
        ],
        MapImage => vec![
            Row { name: "null_pointer", when: "image_row_pitch is NULL", codes: VALUE,
                  change: f.on_2d(|_, call| call.command.image_row_pitch = Pointer::null()),
                  ..row() },
            Row { name: "null_slice_pitch", codes: VALUE,
                  when: "image_slice_pitch is NULL for an array or a 3D image",
                  change: f.on(&[Image3d, Array2d, Array1d], null_slice_pitch), ..row() },
            Row { name: "flags", when: "map_flags exclude each other, or have an unknown bit",
                  codes: VALUE, change: f.on(&[Image2d], map_flags), ..row() },
            Row { name: "overlapping_write", when: "two maps for writing would overlap",
                  codes: OPERATION, binds: Binds::Since(2, 0),
                  change: f.on_2d(overlapping_write), ..row() },
        ],
        _ => buffer_rows(f),
    });
    rows
}

#[rustfmt::skip]
fn buffer_rows(f: Function) -> Vec<Row> {
    let mut rows = vec![
        Row { name: "image_as_buffer", when: "the buffer is an image", codes: MEMORY,
              change: f.on_2d(image_as_buffer), ..row() },
        Row { name: "own_buffer", when: "the image was made from the buffer", codes: MEMORY,
              change: f.on(&[Buffer1d], |v, _| v.refuses("", |call| own_buffer(v.t, call))),
              ..row() },
        Row { name: "foreign_buffer", when: "the buffer is of another context", codes: CONTEXT,
              change: f.on_2d(foreign_buffer), ..row() },
        Row { name: "buffer_bounds", when: "the copy ends outside the buffer", codes: VALUE,
              change: f.on(TYPES, buffer_bounds), ..row() },
    ];
    let buffer: fn(&mut ImageCall) -> &mut Pointer = |call| &mut call.other().memory;
    rows.extend(handle_rows(["null_buffer", "wrong_kind_buffer"], "the buffer", MEMORY, buffer));
    rows
}

fn buffer_as_image(t: &Test<'_>, call: &mut ImageCall) -> Result {
    call.pass(t, t.context.buffer(READ_ONLY, call.linear.bytes().len()))
}

fn foreign_image(t: &Test<'_>, call: &mut ImageCall) -> Result {
    call.pass(t, call.descriptor().create(Site::foreign(t)?.context(), READ_ONLY, COMMON))
}

fn image_as_buffer(t: &Test<'_>, call: &mut ImageCall) -> Result {
    let image = call.descriptor().create(t.context, READ_ONLY, COMMON)?;
    set(&mut call.other().memory, kept(t, image))
}

fn foreign_buffer(t: &Test<'_>, call: &mut ImageCall) -> Result {
    let buffer = arguments::foreign_buffer(t, call.linear.bytes().len())?;
    set(&mut call.other().memory, buffer)
}

/// The range in the buffer follows that of the image, so the two do not overlap.
fn own_buffer(t: &Test<'_>, call: &mut ImageCall) -> Result {
    call.other().origin[0] = COMMON.bytes(call.size[0]);
    let descriptor = Descriptor { parent: Some(call.linear.object()), ..call.descriptor() };
    call.pass(t, descriptor.create(t.context, READ_ONLY, COMMON))
}

fn out_of_bounds(v: &Variants<'_, ImageCall>, kind: Kind) -> Result {
    (0..kind.axes()).try_for_each(|axis| {
        v.refuses(format_args!("origin{axis}"), |call| {
            call.image().origin[axis] = call.size[axis] - call.command.region[axis] + 1
        })?;
        v.refuses(format_args!("region{axis}"), |call| {
            call.command.region[axis] = call.size[axis] + 1
        })
    })
}

/// The end of the region wraps round to one. Taken as it is, it still lies within the image's memory.
fn wrapping_origin(_: &Test<'_>, call: &mut ImageCall) {
    (call.image().origin, call.command.region) = (vec![usize::MAX, 1, 0], vec![2, 1, 1]);
}

fn empty_region(v: &Variants<'_, ImageCall>, _: Kind) -> Result {
    (0..3).try_for_each(|axis| {
        v.refuses(format_args!("region{axis}"), |call| call.command.region[axis] = 0)
    })
}

fn unused_axis(v: &Variants<'_, ImageCall>, kind: Kind) -> Result {
    let has_levels = v.t.has(MIPMAPS)?;
    (kind.axes()..3).try_for_each(|axis| {
        v.refuses(format_args!("origin{axis}"), |call| {
            call.other_codes
                .extend((has_levels && axis == kind.axes()).then_some(CL_INVALID_MIP_LEVEL));
            call.image().origin[axis] = 1;
        })?;
        v.refuses(format_args!("region{axis}"), |call| call.command.region[axis] = 2)
    })
}

fn mip_level(v: &Variants<'_, ImageCall>, kind: Kind) -> Result {
    v.refuses("level2", |call| {
        (call.image().origin, call.command.region) = (kind.origin_at_level([0; 3], 2), vec![1; 3]);
        let descriptor = Descriptor { mip_levels: 2, ..call.descriptor() };
        call.pass(v.t, descriptor.create(v.t.context, READ_ONLY, COMMON))
    })
}

fn host_access(v: &Variants<'_, ImageCall>, f: Function) -> Result {
    let accesses: &[cl_map_flags] = match f.command {
        ReadImage => &[CL_MAP_READ],
        WriteImage => &[CL_MAP_WRITE],
        _ => &[CL_MAP_READ, CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION],
    };
    for &access in accesses {
        let opposite =
            if access == CL_MAP_READ { CL_MEM_HOST_WRITE_ONLY } else { CL_MEM_HOST_READ_ONLY };
        for limit in [opposite, CL_MEM_HOST_NO_ACCESS] {
            v.refuses(format_args!("flags{limit:#x}-access{access}"), |call| {
                call.command.flags = access;
                call.pass_image(v.t, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR | limit, COMMON)
            })?;
        }
    }
    Ok(())
}

fn slice_pitch(call: &mut ImageCall) {
    call.other().slice_pitch = COMMON.bytes(call.size[0] * call.size[1]);
}

fn format_mismatch(v: &Variants<'_, ImageCall>, _: Kind) -> Result {
    // The first has texels of the same size.
    [SIGNED_INT8, UNSIGNED_INT16].into_iter().try_for_each(|data_type| {
        let format = Format { order: RGBA, data_type };
        v.refuses(data_type.name(), |call| {
            call.pass(v.t, call.descriptor().create(v.t.context, READ_ONLY, format))
        })
    })
}

/// The two regions share all texels, or one.
fn overlap(v: &Variants<'_, ImageCall>, kind: Kind) -> Result {
    v.refuses("same", |call| call.other().memory = call.image().memory.clone())?;
    v.refuses("corner", |call| {
        call.other().memory = call.image().memory.clone();
        call.command.region[..kind.axes()].fill(2);
        call.image().origin[..kind.axes()].fill(1);
    })
}

fn null_slice_pitch(v: &Variants<'_, ImageCall>, _: Kind) -> Result {
    v.refuses("", |call| call.command.image_slice_pitch = Pointer::null())
}

fn map_flags(v: &Variants<'_, ImageCall>, _: Kind) -> Result {
    let invalidating = [CL_MAP_READ, CL_MAP_WRITE].map(|bit| bit | CL_MAP_WRITE_INVALIDATE_REGION);
    let mut wrong = invalidating.into_iter().chain([CL_MAP_READ | UNKNOWN_FLAG]);
    wrong
        .try_for_each(|bits| v.refuses(format_args!("{bits:#x}"), |call| call.command.flags = bits))
}

fn overlapping_write(_: &Test<'_>, call: &mut ImageCall) -> Result {
    call.make()?;
    (call.image().origin[0], call.command.region[0]) = (1, 2);
    Ok(())
}

fn buffer_bounds(v: &Variants<'_, ImageCall>, _: Kind) -> Result {
    v.refuses("one_texel", |call| {
        // Every layer counts, though the valid copy of a 1D array has one.
        call.command.region = call.size.into();
        let texels: usize = call.size.iter().product();
        call.other().origin[0] = call.linear.bytes().len() - COMMON.bytes(texels - 1);
    })?;
    v.refuses("all", |call| call.other().origin[0] = call.linear.bytes().len())
}
