//! Images that are made from host memory, through each entry point.

use fixtures::arguments::memory_flags;
use fixtures::features::V3_0;
use fixtures::query::Answer;
use harness::cl::sys::*;
use harness::cl::{Host, Mem, create, named};
use harness::rules::prelude::*;
use harness::{Case, Result, Test};
use pixels::{DataType, Region, Texels};

use super::info::{DESCRIBED, expect_dimensions, memory_test};
use super::mapping::Mapping;
use super::operations::{MAP_READ, READ};
use super::sweep::{DEEPER, LIGHT, Shape, each_shape, paddings, regions};
use crate::creation::{Creation, Entry};
use crate::descriptor::Descriptor;
use crate::family::Family;
use crate::formats::{COMMON, READ_ONLY};
use crate::image::Image;
use crate::judge::{expect_part, expect_texels};
use crate::kind::Kind;
use crate::layout::HostLayout;
use crate::transfer;

const FROM_HOST: Rule = Rule {
    id: "image.from_host",
    text: "An image that is made from host memory holds the texels that lie there at the given \
        row and slice pitch.",
    section: api("image-descriptor"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const MAPPED_IN_PLACE: Rule = Rule {
    id: "image.mapped_in_place",
    text: "A map of an image of CL_MEM_USE_HOST_PTR points into that host memory, which then \
        holds the latest texels.",
    section: api("clEnqueueMapImage"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

/// The text speaks only of the host pointer that an image was made with, and this type has none.
const MAPPED_IN_BUFFER: Rule = Rule {
    id: "image.mapped_in_buffer",
    text: "A map of a 1D image buffer points into the host memory of its buffer.",
    section: api("clEnqueueMapImage"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const PROPERTIES: Rule = Rule {
    id: "image.properties",
    text: "CL_MEM_PROPERTIES gives the list that an image was made with, and nothing if it had \
        none.",
    section: api("CL_MEM_PROPERTIES"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const COPYING: [cl_mem_flags; 2] =
    [CL_MEM_COPY_HOST_PTR, CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR];

pub fn cases() -> Vec<Case> {
    let copying = |t: &Test<'_>, kind: Kind, data_type: &'static DataType| {
        each_layout(t, kind, data_type, |shape, layout| {
            copied(t, Entry::Plain, shape, layout).map(drop)
        })
    };
    let using = |t: &Test<'_>, kind: Kind, data_type: &'static DataType| {
        each_layout(t, kind, data_type, |shape, layout| used(t, shape, layout))
    };
    let mut cases = Family::new(
        "create",
        FROM_HOST,
        "Copies tight and padded host memory into new",
    )
    .by_format(&Kind::ALL, copying, |case, _| case.efforts(LIGHT, DEEPER).call("clCreateImage"));
    let family = Family::new("use_host_ptr", FROM_HOST, "Reads, writes and maps, in host memory,");
    cases.extend(family.by_format(&Kind::ALL, using, |case, kind| {
        case.efforts(LIGHT, DEEPER).also([map_rule(kind)])
    }));
    for entry in &Entry::ALL[1..] {
        let about = format!("Calls {} to make from host memory", entry.function());
        let body = move |t: &Test<'_>, kind: Kind| through(t, *entry, kind);
        cases.extend(Family::new(entry.name(), FROM_HOST, about).by_kind(
            entry.kinds(),
            body,
            |case, kind| {
                let case = case.also([DESCRIBED]).requires(entry.requirement());
                let test = (kind == Kind::Image2d).then_some("test_api:image_properties_queries");
                test.into_iter().fold(case.family("image.entry_point"), Case::khronos)
            },
        ));
    }
    let family =
        Family::new("create_slice_pitch", FROM_HOST, "Makes, from layers three rows apart,");
    cases.extend(
        family.by_kind(&[Kind::Array1d], spaced_layers, |case, _| case.also([MAPPED_IN_PLACE])),
    );
    let family = Family::new("create_one_slice", FROM_HOST, "Makes, with a depth of 1,");
    cases.extend(family.by_kind(&[Kind::Image3d], one_slice, |case, _| case.also([DESCRIBED])));
    let about = "Gives tight pitches, and 1 for each side that is not used, to make";
    cases.extend(Family::new("create_spelled_out", FROM_HOST, about).by_kind(
        &Kind::WITHOUT_BUFFER,
        spelled_out,
        |case, kind| {
            let executables =
                ["test_image_streams", "test_kernel_image_methods", "test_cl_read_write_images"];
            let has_ones = kind.dimensions() == 1 || kind.is_array();
            let tests = executables.into_iter().filter(|_| has_ones).map(|of| kind.test_in(of));
            let tests = tests.chain([kind.test_in("test_cl_get_info")]);
            let basic = ["simple_read_image_pitch", "simple_write_image_pitch", "image_param"];
            let basic = basic.into_iter().filter(|_| kind == Kind::Image2d);
            let tests =
                tests.chain(memory_test(kind)).chain(basic.map(|it| format!("test_basic:{it}")));
            let case = case.also((kind == Kind::Image2d).then_some(MAP_READ));
            tests.fold(case.call("clCreateImage").family("image.create"), Case::khronos)
        },
    ));
    let family = Family::new("properties", PROPERTIES, "Asks for the null or empty properties of");
    cases.extend(family.by_kind(&Kind::ALL, properties, |case, _| {
        case.also([READ]).requires([V3_0]).khronos("test_api:image_properties_queries")
    }));
    cases
}

fn map_rule(kind: Kind) -> Rule {
    if kind == Kind::Buffer1d { MAPPED_IN_BUFFER } else { MAPPED_IN_PLACE }
}

/// Each shape, tight and padded.
fn each_layout(
    t: &Test<'_>,
    kind: Kind,
    data_type: &'static DataType,
    body: impl Fn(Shape, HostLayout) -> Result,
) -> Result {
    each_shape(t, kind, data_type, |shape| {
        paddings(t, &[0, 2])?
            .into_iter()
            .try_for_each(|padding| body(shape, padded(shape, padding)))
    })
}

pub fn common_shape(kind: Kind) -> Shape {
    Shape { kind, flags: READ_ONLY, format: COMMON, size: kind.fit(COMMON, [13, 7, 5]), turn: 0 }
}

/// A 1D image buffer takes no pitch.
pub fn padded(Shape { kind, format, size, .. }: Shape, padding: usize) -> HostLayout {
    HostLayout::padded(kind, format, size, if kind == Kind::Buffer1d { 0 } else { padding })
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
        layout: HostLayout,
        more: cl_mem_flags,
    ) -> Result<Hosted> {
        Hosted::of_stream(t, entry, shape, (layout, more), 0)
    }

    /// With padding it lives in host memory, and without it is the driver's own.
    pub fn seeded(t: &Test<'_>, shape: Shape, padding: usize, stream: u64) -> Result<Hosted> {
        let layout = padded(shape, padding);
        if !layout.is_tight() {
            let hosted =
                Hosted::of_stream(t, Entry::Plain, shape, (layout, CL_MEM_USE_HOST_PTR), stream)?;
            // Whether creation finds the slices is for `image.use_host_ptr` to judge.
            if shape.kind.axes() == 3 {
                transfer::write(t, &hosted.image.memory, &[0; 3], &hosted.image.model)?;
            }
            return Ok(hosted);
        }
        let image = Image::seeded(t, shape.flags, shape.kind, shape.format, shape.size, stream)?;
        Ok(Hosted { image, host: Host::new(1) })
    }

    fn of_stream(
        t: &Test<'_>,
        entry: Entry,
        shape: Shape,
        (layout, more): (HostLayout, cl_mem_flags),
        stream: u64,
    ) -> Result<Hosted> {
        let Shape { kind, format, size, .. } = shape;
        let model = Texels::random(format, size, &mut t.rng(stream));
        let (mut host, bits) = (layout.host(&model), shape.flags.value | more);
        let descriptor =
            Descriptor { pitches: layout.given_pitches(), ..Descriptor::new(kind, size) };
        let mut creation = Creation::new(t.context, bits, format, descriptor);
        if more & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) != 0 {
            creation.host = host.pointer();
        }
        let mut buffer: Option<Mem> = None;
        if kind == Kind::Buffer1d {
            // SAFETY: the block has this size, and outlives the buffer.
            buffer = Some(unsafe {
                create!(clCreateBuffer(
                    t.context,
                    memory_flags(bits),
                    layout.bytes(),
                    creation.host
                ))
            }?);
            creation = Creation::new(
                t.context,
                shape.flags.value,
                format,
                Descriptor { parent: buffer.as_ref(), ..descriptor },
            );
        }
        // SAFETY: the block has the layout's size, and outlives the image.
        let memory = unsafe { creation.make(entry) }?;
        Ok(Hosted { image: Image { memory, kind, model, buffer }, host })
    }
}

fn copied(t: &Test<'_>, entry: Entry, shape: Shape, layout: HostLayout) -> Result<Image> {
    let Hosted { image, mut host } = Hosted::new(t, entry, shape, layout, COPYING[shape.turn % 2])?;
    host.write(0, &vec![0; layout.bytes()]);
    image.expect_model(
        t,
        format_args!(
            "an image copied from the host with row and slice pitch {:?}",
            layout.given_pitches()
        ),
    )?;
    Ok(image)
}

/// A map of such an image is its own host memory, with the latest texels.
fn used(t: &Test<'_>, shape: Shape, layout: HostLayout) -> Result {
    let mut hosted = Hosted::new(t, Entry::Plain, shape, layout, CL_MEM_USE_HOST_PTR)?;
    let Hosted { image, host } = &mut hosted;
    image.expect_model(
        t,
        format_args!(
            "an image in host memory with row and slice pitch {:?}",
            layout.given_pitches()
        ),
    )?;
    let region = *regions(t, shape.format, shape.size).last().expect("the whole is one");
    let texels = Texels::random(shape.format, region.size, &mut t.rng(1));
    transfer::write(t, &image.memory, &region.origin, &texels)?;
    image.model.paste(region.origin, &texels);

    let map = |region: Region, flags: cl_map_flags| {
        Mapping::new(t, (&*image).into(), region, flags, true)
    };
    let in_place = |check: &dyn Fn() -> Result| t.go_on(t.under(&map_rule(shape.kind), check));
    map(region, CL_MAP_READ | CL_MAP_WRITE)?.with(t, |mapping| {
        let what = format!("the map of {region}");
        t.go_on(expect_part(t, &what, mapping.load().view(), &texels, region.origin))?;
        let (offset, pointer) = (layout.offset(shape.format, region.origin), &mapping.pointer);
        let complaint = format!(
            "{what} must start at host_ptr + {offset}, {:p}, but is at {:p}",
            host.address(offset).0,
            pointer.0
        );
        let condition = || format!("{} == {} + {offset}", pointer.1, host.view().place());
        in_place(&|| t.expect_that(&complaint, pointer.0 == host.address(offset).0, condition))
    })?;
    map(image.model.whole(), CL_MAP_READ)?.with(t, |_| {
        let found = layout.gather(host.view());
        in_place(&|| {
            expect_texels(t, "the host memory of a mapped image", found.view(), &image.model)
        })
    })?;
    t.check_host_guards(host)
}

fn through(t: &Test<'_>, entry: Entry, kind: Kind) -> Result {
    let shape = common_shape(kind);
    paddings(t, &[0, 3])?.into_iter().try_for_each(|padding| {
        t.variant(format!("padding{padding}"), || {
            let image = copied(t, entry, shape, padded(shape, padding))?;
            expect_dimensions(t, &image.memory, shape, 0)?;
            // The copy has shown that the slice pitch gets through this entry point.
            let layout = padded(shape, padding);
            let layout =
                HostLayout { slice_pitch: layout.row_pitch * layout.rows.size[1], ..layout };
            let hosted = Hosted::new(t, entry, shape, layout, CL_MEM_USE_HOST_PTR)?;
            hosted.image.expect_model(t, "an image in host memory")
        })
    })
}

/// The layers of a 1D array lie a slice pitch apart, and not a row pitch.
fn spaced_layers(t: &Test<'_>, kind: Kind) -> Result {
    let shape = common_shape(kind);
    let layout = HostLayout { slice_pitch: 3 * padded(shape, 1).row_pitch, ..padded(shape, 1) };
    t.variant("copied", || copied(t, Entry::Plain, shape, layout).map(drop))?;
    t.variant("used", || used(t, shape, layout))
}

fn one_slice(t: &Test<'_>, kind: Kind) -> Result {
    let shape = Shape { size: [13, 7, 1], ..common_shape(kind) };
    expect_dimensions(t, &copied(t, Entry::Plain, shape, padded(shape, 0))?.memory, shape, 0)
}

fn spelled_out(t: &Test<'_>, kind: Kind) -> Result {
    let Shape { flags, format, size, .. } = common_shape(kind);
    let layout = HostLayout::tight(kind, format, size);
    [("copied", CL_MEM_COPY_HOST_PTR), ("used", CL_MEM_USE_HOST_PTR)].into_iter().try_for_each(
        |(name, source)| {
            t.variant(name, || {
                let model = Texels::random(format, size, &mut t.rng(0));
                let mut host = layout.host(&model);
                let descriptor =
                    Descriptor { pitches: layout.pitches(), ..Descriptor::new(kind, size) };
                let mut creation =
                    Creation::new(t.context, flags.value | source, format, descriptor);
                let fields = &mut creation.descriptor.fields;
                (fields.image_height, fields.image_depth) =
                    (fields.image_height.max(1), fields.image_depth.max(1));
                creation.host = host.pointer();
                // SAFETY: the block holds the image, and outlives it.
                let memory = unsafe { creation.make(Entry::Plain) }?;
                Image { memory, kind, model, buffer: None }.expect_model(t, "the image")
            })
        },
    )?;
    if kind == Kind::Image2d { t.variant("rewritten", || rewritten(t, kind)) } else { Ok(()) }
}

/// A map shows a later write, and not the texels that the image was made with.
fn rewritten(t: &Test<'_>, kind: Kind) -> Result {
    let Shape { flags, format, size, .. } = common_shape(kind);
    let image = Image::copied(t, flags, kind, Texels::random(format, size, &mut t.rng(0)))?;
    let texels = Texels::random(format, size, &mut t.rng(1));
    transfer::write(t, &image.memory, &[0; 3], &texels)?;
    Mapping::new(t, (&image).into(), texels.whole(), CL_MAP_READ, true)?.with(t, |mapping| {
        t.under(&MAP_READ, || expect_texels(t, "the map", mapping.load().view(), &texels))
    })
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
    let old = [Entry::Old2d, Entry::Old3d].into_iter().filter(|entry| entry.kinds() == [kind]);
    ways.into_iter().chain(old.map(|entry| ("old", entry, &[][..]))).try_for_each(
        |(name, entry, properties)| {
            t.variant(name, || {
                let creation = Creation {
                    properties: properties.into(),
                    ..Creation::new(t.context, CL_MEM_READ_ONLY, COMMON, descriptor)
                };
                // SAFETY: there is no host pointer.
                let memory = unsafe { creation.make(entry) }?;
                t.go_on(Answer::ask(t, &memory, named!(CL_MEM_PROPERTIES))?.is_list(properties))?;
                let model = Texels::random(COMMON, size, &mut t.rng(0));
                transfer::seed(t, (&memory, descriptor.parent), &[0; 3], &model)?;
                t.under(&READ, || {
                    Image { memory, kind, model, buffer: None }.expect_model(t, "the image")
                })
            })
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_image_with_its_own_host_pointer_must_be_mapped_there() {
        for kind in Kind::ALL {
            assert_eq!(map_rule(kind).binds == Binds::Never, kind == Kind::Buffer1d, "{kind:?}");
        }
    }
}
