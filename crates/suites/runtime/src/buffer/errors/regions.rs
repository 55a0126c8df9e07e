//! Errors in the regions, pitches and patterns of commands on buffers.
//!
//! A valid rectangle has 2 slices of 2 rows of 8 bytes, at the origin (1, 1, 1), with pitches of 16
//! and 128. The `object` of a command is its buffer or `dst_buffer`; the `other` is host memory or
//! `src_buffer`.

use fixtures::arguments::kept;
use fixtures::command::Kind::{self, *};
use fixtures::command::{Command, Layout};
use fixtures::errors::{Change, row, variants};
use harness::cl::sys::*;
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::command_call::{BYTES, CommandCall, Row, Setting, USUAL, Variant, each};
use crate::buffer::kinds::USE_HOST_PTR;
use crate::buffer::shape::{linear, repeated};

const BAD_SLICE_PITCH: Rule = Rule {
    id: "buffer.rect_error.short_slice_pitch_not_in_rows",
    text: "A read or a write of a rectangle gives CL_INVALID_VALUE when a slice pitch is both too \
           short for its rows and no multiple of the row pitch.",
    section: api("clEnqueueReadBufferRect"),
    binds: Binds::Always,
    harm: Harm::InvalidCall,
    khronos: Khronos::Not,
};

const LINEAR: &[Kind] = &[ReadBuffer, WriteBuffer, CopyBuffer, FillBuffer, MapBuffer];
const RECTS: &[Kind] = &[ReadBufferRect, WriteBufferRect, CopyBufferRect];
const HOST_RECTS: &[Kind] = &[ReadBufferRect, WriteBufferRect];
const VALUE: &[cl_int] = &[CL_INVALID_VALUE];

/// These buffers lie between guards, so a driver that runs past their ends harms no later case.
const GUARDED: Setting = Setting { buffers: USE_HOST_PTR, ..USUAL };

const SHORT_SLICES: [Variant; 2] =
    [("buffer", |c| c.object().slice_pitch = 16), ("other", |c| c.other().slice_pitch = 16)];

pub fn cases() -> Vec<Case> {
    let mut cases = GUARDED.cases(bounds_rows());
    cases.extend(USUAL.cases(rows()));
    // Before 3.1, a read or a write had to refuse only a slice pitch that has both flaws.
    let [short, not_in_rows] = slice_pitch_rows();
    cases.extend(
        USUAL.cases([short.clone(), not_in_rows.clone()].map(|row| (&[CopyBufferRect][..], row))),
    );
    cases.extend(USUAL.cases([(HOST_RECTS, Row { binds: Binds::Since(3, 1), ..not_in_rows })]));
    let short = Row { binds: Binds::Since(3, 1), change: short_slices_of_host_rects(), ..short };
    cases.extend(
        USUAL.cases([(HOST_RECTS, short)]).into_iter().map(|it| it.also([BAD_SLICE_PITCH])),
    );
    cases
}

#[rustfmt::skip]
fn bounds_rows() -> Vec<(&'static [Kind], Row)> {
    vec![
        (LINEAR, Row { name: "out_of_bounds", when: "the region passes the end of the buffer",
            codes: VALUE, change: each([
                ("shifted", |c| linear(1, 0, BYTES).set(c)),
                ("longer", |c| linear(0, 0, BYTES + 1).set(c)),
                ("past_end", |c| linear(BYTES, 0, 1).set(c)),
            ]), ..row() }),
        (&[CopyBuffer], Row { name: "source_out_of_bounds",
            when: "the region passes the end of src_buffer", codes: VALUE, change: each([
                ("shifted", |c| linear(0, 1, BYTES).set(c)),
                ("past_end", |c| linear(0, BYTES, 1).set(c)),
            ]), ..row() }),
        (LINEAR, Row { name: "end_overflows", when: "the offset plus size wraps round",
            codes: VALUE, change: each([("offset", |c| linear(usize::MAX, 0, 2).set(c))]),
            ..row() }),
        (RECTS, Row { name: "out_of_bounds", when: "the rectangle passes the end of the buffer",
            codes: VALUE, change: each([
                ("x", |c| c.object().origin = vec![9, 6, 6]),
                ("y", |c| c.object().origin = vec![0, 7, 6]),
                ("z", |c| c.object().origin = vec![0, 0, 7]),
                ("slice_pitch", |c| c.object().slice_pitch = 512),
            ]), ..row() }),
        (&[CopyBufferRect], Row { name: "source_out_of_bounds",
            when: "the rectangle passes the end of src_buffer", codes: VALUE, change: each([
                ("x", |c| c.src.origin = vec![9, 6, 6]),
                ("z", |c| c.src.origin = vec![0, 0, 7]),
            ]), ..row() }),
    ]
}

#[rustfmt::skip]
fn rows() -> Vec<(&'static [Kind], Row)> {
    let same_buffer = "the regions overlap within one buffer";
    let same_parent = "the regions overlap in two sub-buffers of one parent";
    let (overlap, section) = (&[CL_MEM_COPY_OVERLAP], Some(api("check-copy-overlap")));
    vec![
        (&[MapBuffer], Row { name: "zero_size", when: "size is 0", codes: VALUE,
            change: each([("size", |c| linear(0, 0, 0).set(c))]), ..row() }),
        (&[FillBuffer], Row { name: "pattern_size",
            when: "pattern_size is not a power of two up to 128", codes: VALUE, change: each([
                ("zero", |c| c.pattern_size = 0),
                ("three", |c| repeated(3, 4, 8).set(c)),
                ("twelve", |c| repeated(12, 4, 8).set(c)),
                ("too_long", |c| repeated(256, 1, 2).set(c)),
            ]), ..row() }),
        (&[FillBuffer], Row { name: "not_in_patterns",
            when: "offset or size is no multiple of pattern_size", codes: VALUE,
            change: each([("offset", |c| c.dst.origin[0] += 2), ("size", |c| c.region[0] += 2)]),
            ..row() }),
        (RECTS, Row { name: "null_array", when: "an origin or region is NULL", codes: VALUE,
            binds: Binds::Since(3, 0), change: each([
                ("origin", |c| c.object().origin.clear()),
                ("other_origin", |c| c.other().origin.clear()),
                ("region", |c| c.region.clear()),
            ]), ..row() }),
        (RECTS, Row { name: "zero_size", when: "an element of region is 0", codes: VALUE,
            change: each([
                ("width", |c| c.region[0] = 0),
                ("height", |c| c.region[1] = 0),
                ("depth", |c| c.region[2] = 0),
            ]), ..row() }),
        (RECTS, Row { name: "short_row_pitch", when: "a row pitch is less than region[0]",
            codes: VALUE, change: each([
                ("buffer", |c| c.object().row_pitch = 4),
                ("other", |c| c.other().row_pitch = 4),
            ]), ..row() }),
        (&[CopyBufferRect], Row { name: "unequal_pitches",
            when: "both the row pitches and the slice pitches differ within one buffer",
            codes: VALUE, change: each([("both", |c| copy_within(c, 8, 120))]), ..row() }),
        (&[CopyBufferRect], Row { name: "one_unequal_pitch",
            when: "either the row pitches or the slice pitches differ within one buffer",
            codes: VALUE, binds: Binds::Since(3, 1), change: each([
                ("row", |c| copy_within(c, 8, 128)),
                ("slice", |c| copy_within(c, 16, 112)),
            ]), ..row() }),
        (&[CopyBuffer], Row { name: "overlap", when: same_buffer, codes: overlap,
            change: overlaps(one_buffer, &OVERLAPS[..3]), ..row() }),
        (&[CopyBuffer], Row { name: "overlap_in_parent", when: same_parent, codes: overlap,
            change: overlaps(two_sub_buffers, &OVERLAPS[..3]), ..row() }),
        (&[CopyBufferRect], Row { name: "overlap", when: same_buffer, codes: overlap, section,
            change: overlaps(one_buffer, OVERLAPS), ..row() }),
        (&[CopyBufferRect], Row { name: "overlap_in_parent", when: same_parent, codes: overlap,
            section, change: overlaps(two_sub_buffers, OVERLAPS), ..row() }),
    ]
}

#[rustfmt::skip]
fn slice_pitch_rows() -> [Row; 2] {
    [
        Row { name: "short_slice_pitch", when: "a slice pitch is less than region[1] rows",
            codes: VALUE, change: each(SHORT_SLICES), ..row() },
        Row { name: "slice_pitch_not_in_rows",
            when: "a slice pitch is no multiple of its row pitch", codes: VALUE, change: each([
                ("buffer", |c| c.object().slice_pitch = 129),
                ("other", |c| c.other().slice_pitch = 129),
            ]), ..row() },
    ]
}

fn short_slices_of_host_rects() -> Change<CommandCall> {
    let with_both_flaws: [Variant; 2] = [
        ("buffer_not_in_rows", |c| c.object().slice_pitch = 17),
        ("other_not_in_rows", |c| c.other().slice_pitch = 17),
    ];
    variants(move |v| {
        let refuses = |(name, change): Variant| {
            v.refuses(name, |call: &mut CommandCall| change(call.command()))
        };
        v.t.under(&BAD_SLICE_PITCH, || with_both_flaws.into_iter().try_for_each(refuses))?;
        SHORT_SLICES.into_iter().try_for_each(refuses)
    })
}

/// Copies within `dst_buffer`, from a region that lies far from the other.
fn copy_within(copy: &mut Command, row_pitch: usize, slice_pitch: usize) {
    copy.src.memory = copy.dst.memory.clone();
    copy.src.place(Layout::new([0, 0, 5], row_pitch, slice_pitch));
}

/// Each starts with `src` equal to `dst`. The first three suit a linear copy too.
///
/// In the others an origin lies beyond a pitch, and so wraps into a later slice or row. Their
/// rectangles share bytes, though as boxes they lie apart.
const OVERLAPS: &[Variant] = &[
    ("same_region", |_| ()),
    ("last_byte", |c| move_to_last_byte(&mut c.src.origin, &c.region)),
    ("first_byte", |c| move_to_last_byte(&mut c.dst.origin, &c.region)),
    ("beyond_row_pitch", |c| c.dst.origin = vec![18, 0, 1]),
    ("beyond_slice_pitch", |c| c.dst.origin = vec![2, 9, 0]),
    ("beyond_default_slice_pitch", |c| {
        c.src.place(Layout::new([1, 2, 1], 16, 0));
        c.dst.place(Layout::new([2, 5, 0], 16, 0));
    }),
];

fn move_to_last_byte(origin: &mut [usize], region: &[usize]) {
    origin.iter_mut().zip(region).for_each(|(start, size)| *start += size - 1);
}

fn one_buffer(_: &Test<'_>, _: &mut CommandCall) -> Result {
    Ok(())
}

fn two_sub_buffers(t: &Test<'_>, call: &mut CommandCall) -> Result {
    call.command().src.memory = kept(t, call.buffer.sub_buffer(0, BYTES)?);
    call.command().dst.memory = kept(t, call.buffer.sub_buffer(0, BYTES)?);
    Ok(())
}

fn overlaps(
    objects: fn(&Test<'_>, &mut CommandCall) -> Result,
    all: &'static [Variant],
) -> Change<CommandCall> {
    variants(move |v| {
        all.iter().try_for_each(|(name, change)| {
            v.refuses(name, |call: &mut CommandCall| {
                call.command().src = call.command().dst.clone();
                change(call.command());
                objects(v.t, call)
            })
        })
    })
}
