//! Images that share their texels with a buffer or with another image.

use fixtures::devices::alignment_of;
use fixtures::features::{FROM_BUFFER_2D, V2_0};
use fixtures::query::expect_handle;
use harness::cl::arg::Spelled;
use harness::cl::sys::*;
use harness::cl::{Host, Mem, create, named};
use harness::rules::prelude::*;
use harness::{Case, Result, Stop, Test};
use pixels::{DataType, Format, Order, Texels};

use super::alignment::{Alignments, GetRequirements};
use super::create::common_shape;
use super::fill::fill_seeded;
use super::info::{DESCRIBED, PITCHES, TIGHT_PITCHES, expect_dimensions, expect_pitches};
use super::place::Place;
use super::sweep::{ACCESSES, DEEPER, LIGHT, Shape, each_size, regions};
use crate::descriptor::Descriptor;
use crate::family::Family;
use crate::features::{ANY_FROM_BUFFER, REQUIREMENTS_INFO};
use crate::formats::{READ_ONLY, VIEWS, all_listed, narrowed};
use crate::image::Image;
use crate::judge::expect_texels;
use crate::kind::Kind;
use crate::layout::HostLayout;
use crate::transfer;

const FROM_BUFFER: Rule = Rule {
    id: "image.from_buffer",
    text: "An image over any buffer shares its bytes at the given pitches: after a \
        synchronization point each shows the changes to the other.",
    section: api("image-descriptor"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const FROM_IMAGE: Rule = Rule {
    id: "image.from_image",
    text: "A 2D image can be made over another of a compatible channel order, and the two then \
        share their texels.",
    section: api("compatibile-image-channel-orders-table"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const READ_WRITE: super::sweep::Flags = named!(CL_MEM_READ_WRITE);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Parent {
    Plain,
    SubBuffer,
    HostMemory,
}

pub fn cases() -> Vec<Case> {
    let requirement = |kind: Kind| match kind {
        Kind::Buffer1d => None,
        Kind::Image2d => Some(FROM_BUFFER_2D),
        _ => Some(ANY_FROM_BUFFER),
    };
    let finish = |case: Case, kind: Kind| {
        case.also([DESCRIBED, PITCHES, TIGHT_PITCHES]).requires(requirement(kind))
    };
    let family = Family::new("from_buffer", FROM_BUFFER, "Changes in turn a buffer and, over it,");
    let mut cases = family.by_format(&Kind::ALL, every_format, |case, kind| {
        finish(case, kind).efforts(LIGHT, DEEPER)
    });
    let about = "Fills a buffer, and copies, queries and fills an image over it, in each format of";
    cases.extend(Family::new("from_any_buffer", FROM_BUFFER, about).by_kind(
        &Kind::ALL,
        any_buffer,
        |case, _| {
            let tests = [
                "imageInfo_image_from_buffer",
                "memInfo_image_from_buffer",
                "image_from_buffer_fill",
                "image_from_buffer_read",
            ];
            let case = case
                .also([DESCRIBED, PITCHES, TIGHT_PITCHES])
                .requires([REQUIREMENTS_INFO, ANY_FROM_BUFFER]);
            let tests = tests.map(|test| format!("test_image_streams:{test}_positive"));
            tests.into_iter().fold(case.family("image.from_buffer"), Case::khronos)
        },
    ));
    let over = |parent: Parent| {
        move |t: &Test<'_>, kind: Kind| {
            shared(t, GetRequirements::if_there(t)?.as_ref(), common_shape(kind), parent)
        }
    };
    let family =
        Family::new("from_sub_buffer", FROM_BUFFER, "Changes in turn a sub-buffer and, over it,");
    cases.extend(family.by_kind(&Kind::ALL, over(Parent::SubBuffer), finish));
    let family = Family::new(
        "from_host_buffer",
        FROM_BUFFER,
        "Changes in turn a buffer in host memory and, over it,",
    );
    cases.extend(family.by_kind(&Kind::ALL, over(Parent::HostMemory), finish));
    let family =
        Family::new("from_image", FROM_IMAGE, "Changes in turn a 2D image and a view of it:");
    cases.extend(VIEWS.map(|(view, base)| {
        let ending = format!("{}_of_{}", view.name(), base.name());
        let images = format!("{} over {}", view.constant, base.constant);
        let case = family.case(&ending, &images, move |t| views(t, view, base));
        case.also([DESCRIBED]).requires([V2_0, FROM_BUFFER_2D])
    }));
    cases
}

fn expect_parent(t: &Test<'_>, image: &Mem, parent: &Mem) -> Result {
    let query = named!(CL_MEM_ASSOCIATED_MEMOBJECT);
    t.go_on(t.under(&DESCRIBED, || expect_handle(t, image, query, parent)))
}

fn every_format(t: &Test<'_>, kind: Kind, data_type: &'static DataType) -> Result {
    let function = GetRequirements::if_there(t)?;
    // The last is so wide that it seldom needs a pitch.
    let sizes =
        |format: Format| Ok([kind.sizes(t, format), vec![kind.fit(format, [256, 4, 2])]].concat());
    each_size(t, kind, data_type, sizes, |shape| shared(t, function.as_ref(), shape, Parent::Plain))
}

fn any_buffer(t: &Test<'_>, kind: Kind) -> Result {
    let function = GetRequirements::new(t)?;
    for flags in ACCESSES {
        for format in narrowed(t, all_listed(t, flags, kind)?, |format| *format)? {
            let shape = Shape { kind, flags, format, size: kind.fit(format, [21, 7, 5]), turn: 0 };
            let (order, data_type) = (format.order.name(), format.data_type.name());
            t.variant(format!("{order}-{data_type}-{:#x}", flags.value), || {
                t.go_on(copied_out(t, &function, shape))?;
                shared(t, Some(&function), Shape { turn: 1, ..shape }, Parent::Plain)
            })?;
        }
    }
    Ok(())
}

/// The pitches are the least that are allowed, and are given even where they are tight.
fn copied_out(t: &Test<'_>, function: &GetRequirements, shape: Shape) -> Result {
    const BYTE: u8 = 0x35;
    let Shape { kind, flags, format, size, .. } = shape;
    let layout = Alignments::of(t, Some(function), shape)?.layout(shape, 0);
    let pitches = if kind.axes() > 1 { layout.pitches() } else { [0; 2] };
    let descriptor = Descriptor { pitches, ..Descriptor::new(kind, size) };
    let bytes = layout.bytes().max(function.size(t, shape, descriptor)?);
    let buffer = t.context.buffer(flags, bytes)?;
    t.queue.fill(&buffer, &BYTE, 0, bytes, &[])?;
    t.queue.finish()?;
    let src =
        Descriptor { parent: Some(&buffer), ..descriptor }.create(t.context, flags, format)?;
    if kind.axes() > 1 {
        expect_pitches(t, &src, layout)?;
    }
    let mut dst = Image::seeded(t, flags, kind, format, size, 0)?;
    Place::new(&src, kind, format).copy(t, dst.model.whole(), Place::from(&dst).at([0; 3]))?;
    dst.model.bytes.fill(BYTE);
    dst.expect_model(t, "the copy of an image over a filled buffer")
}

/// A buffer over host memory that starts `past` bytes after a multiple of `alignment`. The memory
/// comes last, to be dropped last.
pub fn host_buffer(
    t: &Test<'_>,
    bytes: usize,
    alignment: usize,
    past: usize,
) -> Result<(Mem, Host<u8>)> {
    let mut host: Host<u8> = Host::new(bytes + alignment + past);
    let Spelled(start, text): Spelled<*mut std::ffi::c_void> = host.pointer();
    let pointer = Spelled(
        start.map_addr(|address| address.next_multiple_of(alignment) + past),
        format!(
            "(void *)(((uintptr_t){text} + {alignment} - 1) / {alignment} * {alignment} + {past})"
        ),
    );
    // SAFETY: the block holds so many bytes from there on, and outlives the buffer.
    let buffer = unsafe {
        create!(clCreateBuffer(
            t.context,
            named!(CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR),
            bytes,
            pointer
        ))
    }?;
    Ok((buffer, host))
}

fn parent_buffer(
    t: &Test<'_>,
    parent: Parent,
    bytes: usize,
    alignment: usize,
) -> Result<(Mem, Host<u8>)> {
    let alignment = alignment.next_multiple_of(alignment_of(t.device)?);
    match parent {
        Parent::Plain => Ok((t.context.buffer(READ_WRITE, bytes)?, Host::new(0))),
        Parent::SubBuffer => Ok((
            t.context.buffer(READ_WRITE, alignment + bytes)?.sub_buffer(alignment, bytes)?,
            Host::new(0),
        )),
        Parent::HostMemory => host_buffer(t, bytes, alignment, 0),
    }
}

/// Changes go both ways, and leave the padding alone. The image keeps its buffer alive.
fn shared(
    t: &Test<'_>,
    function: Option<&GetRequirements>,
    shape: Shape,
    parent: Parent,
) -> Result {
    let Shape { kind, format, size, .. } = shape;
    let alignments = Alignments::of(t, function, shape)?;
    let layout: HostLayout = alignments.layout(shape, shape.turn % 2);
    let mut descriptor =
        Descriptor { pitches: layout.given_pitches(), ..Descriptor::new(kind, size) };
    let needed =
        function.map(|function| function.size(t, shape, descriptor)).transpose()?.unwrap_or(0);
    let (_host, buffer);
    (buffer, _host) = parent_buffer(t, parent, layout.bytes().max(needed), alignments.base)?;
    let random = |size: [usize; 3], stream: u64| Texels::random(format, size, &mut t.rng(stream));

    let model = random(size, 0);
    t.queue.write(&buffer, 0, &layout.spread(&model.bytes))?;
    descriptor.parent = Some(&buffer);
    let mut image = Image {
        memory: t.must_accept(&FROM_BUFFER, || {
            Ok(descriptor.create(t.context, shape.flags, format)?)
        })?,
        kind,
        model,
        buffer: None,
    };
    image.expect_model(t, "an image over a buffer")?;
    expect_parent(t, &image.memory, &buffer)?;
    if !layout.is_tight() {
        expect_pitches(t, &image.memory, layout)?;
    }

    let regions = regions(t, format, size);
    let (written, filled) = (regions[regions.len() / 2], regions[regions.len() - 1]);
    let texels = random(written.size, 1);
    transfer::write(t, &image.memory, &written.origin, &texels)?;
    image.model.paste(written.origin, &texels);
    // `image.fill_region` fills a 1D image buffer, but only over a plain buffer.
    if kind != Kind::Buffer1d || parent != Parent::Plain {
        let stored = fill_seeded(t, (&image).into(), filled, &mut t.rng(2))?;
        image.model.fill(filled, stored);
    }
    t.queue.finish()?;
    let found = layout.strip(t, t.queue.read(&buffer, 0, layout.bytes())?)?;
    expect_texels(t, "the buffer after changes to its image", found.view(), &image.model)?;

    image.model = random(size, 3);
    t.queue.write(&buffer, 0, &layout.spread(&image.model.bytes))?;
    t.queue.finish()?;
    buffer.release()?;
    image.expect_model(t, "the image after a write to its buffer")
}

fn views(t: &Test<'_>, view: &'static Order, base: &'static Order) -> Result {
    let formats = all_listed(t, READ_ONLY, Kind::Image2d)?;
    let has_base = |format: &&Format| {
        format.order == view && formats.contains(&Format { order: base, ..**format })
    };
    let viewed: Vec<&Format> = formats.iter().filter(has_base).collect();
    if viewed.is_empty() {
        return Err(Stop::Skip(format!(
            "the device lists no data type for both {} and {}",
            view.constant, base.constant
        )));
    }
    narrowed(t, viewed, |format| **format)?.into_iter().try_for_each(|&format| {
        t.variant(format!("{}-{}", view.name(), format.data_type.name()), || {
            let shape = Shape { format, ..common_shape(Kind::Image2d) };
            let mut under = Image::seeded(
                t,
                READ_ONLY,
                shape.kind,
                Format { order: base, ..format },
                shape.size,
                0,
            )?;
            let descriptor = Descriptor {
                parent: Some(&under.memory),
                ..Descriptor::new(shape.kind, shape.size)
            };
            let memory =
                t.must_accept(
                    &FROM_IMAGE,
                    || Ok(descriptor.create(t.context, READ_ONLY, format)?),
                )?;
            let mut over = Image {
                memory,
                kind: shape.kind,
                model: Texels { format, ..under.model.clone() },
                buffer: None,
            };
            expect_dimensions(t, &over.memory, shape, 0)?;
            expect_parent(t, &over.memory, &under.memory)?;
            over.expect_model(t, "a view of an image")?;
            write_and_see(t, &mut over, &mut under, 1)?;
            write_and_see(t, &mut under, &mut over, 2)
        })
    })
}

fn write_and_see(t: &Test<'_>, written: &mut Image, seen: &mut Image, stream: u64) -> Result {
    let (origin, texels) =
        ([2, 1, 0], Texels::random(written.model.format, [7, 3, 1], &mut t.rng(stream)));
    transfer::write(t, &written.memory, &origin, &texels)?;
    t.queue.finish()?;
    written.model.paste(origin, &texels);
    seen.model.paste(origin, &texels);
    seen.expect_model(t, "an image after a write to the one that shares its texels")
}
