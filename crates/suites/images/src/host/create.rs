//! Images that are made from host memory, through each entry point.

use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{Host, Mem, Version, create, named};
use harness::{Case, Requirement, Result, Stop, Test};
use pixels::{DataType, Region, Texels};

use super::info::expect_dimensions;
use super::layout::Layout;
use super::mapping::Mapped;
use super::routes::Place;
use super::sweep::{DEEPER, LIGHT, Shape, each_shape, kind_cases, paddings, regions};
use crate::answers::expect_list;
use crate::creation::{Creation, Entry, flags};
use crate::descriptor::Descriptor;
use crate::formats::{COMMON, READ_ONLY, format_cases};
use crate::image::Image;
use crate::judge::{expect_part, expect_texels};
use crate::kind::Kind;
use crate::transfer;

const SPEC: &str = "API 5.3.1";

const COPYING: [cl_mem_flags; 2] =
    [CL_MEM_COPY_HOST_PTR, CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR];

pub fn cases() -> Vec<Case> {
    let light = |case: Case, _: Kind, _: &DataType| case.efforts(LIGHT, DEEPER);
    let copying = |t: &Test<'_>, kind: Kind, data_type: &'static DataType| {
        each_shape(t, kind, data_type, |shape| {
            paddings(t, &[0, 2])?.into_iter().try_for_each(|padding| {
                copied(t, Entry::Plain, shape, padded(shape, padding)).map(drop)
            })
        })
    };
    let using = |t: &Test<'_>, kind: Kind, data_type: &'static DataType| {
        each_shape(t, kind, data_type, |shape| {
            paddings(t, &[0, 2])?
                .into_iter()
                .try_for_each(|padding| used(t, shape, padded(shape, padding)))
        })
    };
    let mut cases = format_cases("create", SPEC, &Kind::ALL, copying, light);
    cases.extend(format_cases("use_host_ptr", SPEC, &Kind::ALL, using, light));
    for entry in &Entry::ALL[1..] {
        let body = move |t: &Test<'_>, kind: Kind| through(t, *entry, kind);
        let finish =
            |case: Case, _: Kind| case.requires(entry.requirement()).family("image.entry_point");
        cases.extend(kind_cases(entry.name(), SPEC, entry.kinds(), body, finish));
    }
    cases.extend(kind_cases(
        "create_slice_pitch",
        SPEC,
        &[Kind::Array1d],
        spaced_layers,
        |case, _| case,
    ));
    cases.extend(kind_cases("create_one_slice", SPEC, &[Kind::Image3d], one_slice, |case, _| case));
    cases.extend(kind_cases("properties", "API 5.5.6", &Kind::ALL, properties, |case, _| {
        case.requires([Requirement::Version(Version(3, 0))])
            .khronos("test_api:image_properties_queries")
    }));
    cases
}

pub fn common_shape(kind: Kind) -> Shape {
    Shape { kind, flags: READ_ONLY, format: COMMON, size: kind.fit(COMMON, [13, 7, 5]), turn: 0 }
}

/// A 1D image buffer takes no pitch.
pub fn padded(Shape { kind, format, size, .. }: Shape, padding: usize) -> Layout {
    Layout::padded(kind, format, size, if kind == Kind::Buffer1d { 0 } else { padding })
}

/// An image with the host memory that it was made from.
pub struct Hosted {
    /// Comes first, to be released first.
    pub image: Image,
    pub host: Host<u8>,
}

impl Hosted {
    /// `more` holds the flags for the host pointer. For a 1D image buffer they go to its buffer.
    pub fn new(
        t: &Test<'_>,
        entry: Entry,
        shape: Shape,
        layout: Layout,
        more: cl_mem_flags,
    ) -> Result<Hosted> {
        Hosted::of_stream(t, entry, shape, (layout, more), 0)
    }

    /// With padding it lives in host memory, and without it is the driver's own.
    pub fn seeded(t: &Test<'_>, shape: Shape, padding: usize, stream: u64) -> Result<Hosted> {
        let layout = padded(shape, padding);
        if !layout.is_tight() {
            return Hosted::of_stream(
                t,
                Entry::Plain,
                shape,
                (layout, CL_MEM_USE_HOST_PTR),
                stream,
            );
        }
        let image = Image::seeded(t, shape.flags, shape.kind, shape.format, shape.size, stream)?;
        Ok(Hosted { image, host: Host::new(1) })
    }

    fn of_stream(
        t: &Test<'_>,
        entry: Entry,
        shape: Shape,
        (layout, more): (Layout, cl_mem_flags),
        stream: u64,
    ) -> Result<Hosted> {
        let Shape { kind, format, size, .. } = shape;
        let model = Texels::random(format, size, &mut t.rng(stream));
        let (mut host, bits) = (layout.host(&model), flags(shape.flags.value | more));
        let descriptor =
            Descriptor { pitches: layout.given_pitches(), ..Descriptor::new(kind, size) };
        let mut creation = Creation::new(t.context, bits.clone(), format, descriptor);
        if more & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) != 0 {
            creation.host = host.pointer();
        }
        let mut buffer: Option<Mem> = None;
        if kind == Kind::Buffer1d {
            // SAFETY: the block has this size, and outlives the buffer.
            buffer = Some(unsafe {
                create!(clCreateBuffer(t.context, bits, layout.bytes(), creation.host))
            }?);
            creation = Creation::new(
                t.context,
                shape.flags,
                format,
                Descriptor { parent: buffer.as_ref(), ..descriptor },
            );
        }
        // SAFETY: the block has the layout's size, and outlives the image.
        let memory = unsafe { creation.make(entry) }?;
        Ok(Hosted { image: Image { memory, kind, model, buffer }, host })
    }
}

fn copied(t: &Test<'_>, entry: Entry, shape: Shape, layout: Layout) -> Result<Image> {
    let Hosted { image, mut host } = Hosted::new(t, entry, shape, layout, COPYING[shape.turn % 2])?;
    host.write(0, &vec![0; layout.bytes()]);
    image.expect_model(
        t,
        format_args!("an image copied from the host with the pitches {:?}", layout.given_pitches()),
    )?;
    Ok(image)
}

/// A map of such an image is its own host memory, with the latest texels.
fn used(t: &Test<'_>, shape: Shape, layout: Layout) -> Result {
    let mut hosted = Hosted::new(t, Entry::Plain, shape, layout, CL_MEM_USE_HOST_PTR)?;
    let Hosted { image, host } = &mut hosted;
    image.expect_model(
        t,
        format_args!("an image in host memory with the pitches {:?}", layout.given_pitches()),
    )?;
    let region = *regions(t, shape.format, shape.size).last().expect("the whole is one");
    let texels = Texels::random(shape.format, region.size, &mut t.rng(1));
    transfer::write(t, &image.memory, &region.origin, &texels)?;
    image.model.paste(region.origin, &texels);

    let map = |region: Region, access: Named<cl_map_flags>| {
        Mapped::enqueue(t, Place::from(&*image), region, access, true, &[])
    };
    map(region, named!(CL_MAP_READ | CL_MAP_WRITE))?.with(t, |mapped| {
        expect_part(
            t,
            format_args!("the map of {region}"),
            mapped.load().view(),
            &texels,
            region.origin,
        )?;
        let (offset, pointer) = (layout.offset(shape.format, region.origin), mapped.pointer.0);
        let holds = pointer.raw.cast_const().cast() == host.values()[offset..].as_ptr();
        let what = format!("the map of {region} starts {offset} bytes into the host memory");
        t.expect_that(format!("expected that {what}"), holds, || {
            format!("{} == {} + {offset}", pointer.variable, host.view().place())
        })
        .map_err(|stop| unless_inherited(shape.kind, stop))
    })?;
    map(image.model.whole(), named!(CL_MAP_READ))?.with(t, |_| {
        expect_texels(
            t,
            "the host memory of a mapped image",
            layout.gather(host.view()).view(),
            &image.model,
        )
        .map_err(|stop| unless_inherited(shape.kind, stop))
    })?;
    t.check_host_guards(host)
}

/// A map must use the host pointer that the image was made with, and a 1D image buffer has none.
fn unless_inherited(kind: Kind, stop: Stop) -> Stop {
    match stop {
        Stop::Fail(why) if kind == Kind::Buffer1d => {
            Stop::Warn(format!("no rule maps an image to the host memory of its buffer: {why}"))
        }
        other => other,
    }
}

fn through(t: &Test<'_>, entry: Entry, kind: Kind) -> Result {
    let shape = common_shape(kind);
    paddings(t, &[0, 3])?.into_iter().try_for_each(|padding| {
        t.variant(format!("padding{padding}"), || {
            let image = copied(t, entry, shape, padded(shape, padding))?;
            expect_dimensions(t, &image.memory, shape, 0)?;
            let hosted = Hosted::new(t, entry, shape, padded(shape, padding), CL_MEM_USE_HOST_PTR)?;
            hosted.image.expect_model(t, "an image in host memory")
        })
    })
}

/// The layers of a 1D array lie a slice pitch apart, and not a row pitch.
fn spaced_layers(t: &Test<'_>, kind: Kind) -> Result {
    let shape = common_shape(kind);
    let layout = Layout { slice_pitch: 3 * padded(shape, 1).row_pitch, ..padded(shape, 1) };
    t.variant("copied", || copied(t, Entry::Plain, shape, layout).map(drop))?;
    t.variant("used", || used(t, shape, layout))
}

fn one_slice(t: &Test<'_>, kind: Kind) -> Result {
    let shape = Shape { size: [13, 7, 1], ..common_shape(kind) };
    expect_dimensions(t, &copied(t, Entry::Plain, shape, padded(shape, 0))?.memory, shape, 0)
}

fn properties(t: &Test<'_>, kind: Kind) -> Result {
    let ways: [(&str, Entry, &[cl_mem_properties]); 3] = [
        ("plain", Entry::Plain, &[]),
        ("null", Entry::WithProperties, &[]),
        ("empty", Entry::WithProperties, &[0]),
    ];
    let size = common_shape(kind).size;
    let buffer = t.context.buffer(READ_ONLY, COMMON.bytes(size[0]))?;
    let descriptor = Descriptor {
        parent: (kind == Kind::Buffer1d).then_some(&buffer),
        ..Descriptor::new(kind, size)
    };
    ways.into_iter().try_for_each(|(name, entry, properties)| {
        t.variant(name, || {
            let creation = Creation {
                properties: properties.into(),
                ..Creation::new(t.context, READ_ONLY, COMMON, descriptor)
            };
            // SAFETY: there is no host pointer.
            let memory = unsafe { creation.make(entry) }?;
            expect_list(t, &memory, named!(CL_MEM_PROPERTIES), properties)?;
            let model = Texels::random(COMMON, size, &mut t.rng(0));
            transfer::write(t, &memory, &[0; 3], &model)?;
            Image { memory, kind, model, buffer: None }.expect_model(t, "the image")
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_image_with_its_own_host_pointer_must_be_mapped_there() {
        for kind in Kind::ALL {
            let stop = unless_inherited(kind, Stop::fail("elsewhere"));
            assert_eq!(matches!(stop, Stop::Warn(_)), kind == Kind::Buffer1d, "{kind:?}");
        }
    }
}
