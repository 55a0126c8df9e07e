//! Images that share their texels with a buffer or with another image.

use harness::cl::arg::Spelled;
use harness::cl::sys::*;
use harness::cl::{Host, Info, Mem, Version, create, named};
use harness::{Case, Requirement, Result, Stop, Test};
use pixels::table::*;
use pixels::{DataType, Format, Order, Texels};

use super::alignment::{Alignments, Asker};
use super::create::common_shape;
use super::fill::plain_colour;
use super::info::{expect_dimensions, expect_pitches};
use super::layout::Layout;
use super::routes::Place;
use super::sweep::{DEEPER, LIGHT, Shape, each_size, kind_cases, regions};
use crate::answers::expect_pointer;
use crate::descriptor::Descriptor;
use crate::features::{ANY_FROM_BUFFER, FROM_BUFFER_2D};
use crate::formats::{READ_ONLY, all_listed, format_cases, narrowed};
use crate::image::Image;
use crate::judge::expect_texels;
use crate::kind::Kind;
use crate::transfer;

const SPEC: &str = "API 5.3.1.2";

const READ_WRITE: super::sweep::Flags = named!(CL_MEM_READ_WRITE);

/// The order of a view, and that of the image under it.
const VIEWS: [(&Order, &Order); 9] = [
    (SRGBA, RGBA),
    (RGBA, SRGBA),
    (SBGRA, BGRA),
    (BGRA, SBGRA),
    (SRGB, RGB),
    (RGB, SRGB),
    (SRGBX, RGBX),
    (RGBX, SRGBX),
    (DEPTH, R),
];

#[derive(Clone, Copy)]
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
    let mut cases = format_cases("from_buffer", SPEC, &Kind::ALL, every_format, |case, kind, _| {
        let tests = [
            "imageInfo_image_from_buffer",
            "memInfo_image_from_buffer",
            "image_from_buffer_fill",
            "image_from_buffer_read",
        ];
        let case = case.efforts(LIGHT, DEEPER).requires(requirement(kind));
        tests
            .iter()
            .fold(case, |case, test| case.khronos(format!("test_image_streams:{test}_positive")))
    });
    for (name, parent) in
        [("from_sub_buffer", Parent::SubBuffer), ("from_host_buffer", Parent::HostMemory)]
    {
        let body = move |t: &Test<'_>, kind: Kind| {
            shared(t, Asker::if_there(t)?.as_ref(), common_shape(kind), parent)
        };
        cases.extend(kind_cases(name, SPEC, &Kind::ALL, body, |case, kind| {
            case.requires(requirement(kind))
        }));
    }
    cases.extend(VIEWS.map(|(view, base)| {
        Case::new(format!("image.from_image.{}_of_{}", view.name(), base.name()), SPEC, move |t| {
            views(t, view, base)
        })
        .family("image.from_image")
        .requires([
            Requirement::Images,
            Requirement::Version(Version(2, 0)),
            FROM_BUFFER_2D,
        ])
    }));
    cases
}

fn every_format(t: &Test<'_>, kind: Kind, data_type: &'static DataType) -> Result {
    let asker = Asker::if_there(t)?;
    // The last is so wide that it seldom needs a pitch.
    let sizes =
        |format: Format| Ok([kind.sizes(t, format), vec![kind.fit(format, [256, 4, 2])]].concat());
    each_size(t, kind, data_type, sizes, |shape| shared(t, asker.as_ref(), shape, Parent::Plain))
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
    let bits: cl_uint = t.device.get(named!(CL_DEVICE_MEM_BASE_ADDR_ALIGN))?;
    let alignment = alignment.next_multiple_of(bits as usize / 8);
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
fn shared(t: &Test<'_>, asker: Option<&Asker>, shape: Shape, parent: Parent) -> Result {
    let Shape { kind, format, size, .. } = shape;
    let alignments = Alignments::of(t, asker, shape)?;
    let layout: Layout = alignments.layout(shape, shape.turn % 2);
    let mut descriptor =
        Descriptor { pitches: layout.given_pitches(), ..Descriptor::new(kind, size) };
    let needed = asker.map(|asker| asker.size(t, shape, descriptor)).transpose()?.unwrap_or(0);
    let (_host, buffer);
    (buffer, _host) = parent_buffer(t, parent, layout.bytes().max(needed), alignments.base)?;
    let random = |size: [usize; 3], stream: u64| Texels::random(format, size, &mut t.rng(stream));

    let model = random(size, 0);
    t.queue.write(&buffer, 0, &layout.spread(&model.bytes))?;
    descriptor.parent = Some(&buffer);
    let mut image = Image {
        memory: descriptor.create(t.context, shape.flags, format)?,
        kind,
        model,
        buffer: None,
    };
    image.expect_model(t, "an image over a buffer")?;
    expect_pointer(t, &image.memory, named!(CL_MEM_ASSOCIATED_MEMOBJECT), &buffer)?;
    if !layout.is_tight() {
        expect_pitches(t, &image.memory, layout)?;
    }

    let regions = regions(t, format, size);
    let (written, filled) = (regions[regions.len() / 2], regions[regions.len() - 1]);
    let (texels, (colour, stored)) = (random(written.size, 1), plain_colour(format, &mut t.rng(2)));
    transfer::write(t, &image.memory, &written.origin, &texels)?;
    Place::from(&image).fill(t, filled, colour, &[])?;
    t.queue.finish()?;
    image.model.paste(written.origin, &texels);
    image.model.fill(filled, stored);
    let found = layout.strip(t, t.queue.read(&buffer, 0, layout.bytes())?)?;
    expect_texels(
        t,
        "the buffer after a write and a fill of its image",
        found.view(),
        &image.model,
    )?;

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
            let memory = descriptor.create(t.context, READ_ONLY, format)?;
            let mut over = Image {
                memory,
                kind: shape.kind,
                model: Texels { format, ..under.model.clone() },
                buffer: None,
            };
            expect_dimensions(t, &over.memory, shape, 0)?;
            expect_pointer(t, &over.memory, named!(CL_MEM_ASSOCIATED_MEMOBJECT), &under.memory)?;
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
