//! The queries of an image reflect how it was made.

use fixtures::arguments::handle;
use fixtures::constants::{IMAGE_FORMAT, MEMORY_FLAGS, expect_constants};
use fixtures::memory::watch;
use fixtures::query::{Answer, expect_handle, expect_value};
use harness::cl::arg::{Named, Pointer};
use harness::cl::sys::*;
use harness::cl::{ImageInfo, Info, Mem, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Callbacks, Case, Result, Test};
use pixels::DataType;

use super::copy::tests_with;
use super::create::{Hosted, common_shape, padded};
use super::sweep::{ACCESSES, LIGHT, Shape, each_shape, each_size};
use crate::creation::Entry;
use crate::descriptor::Descriptor;
use crate::family::Family;
use crate::formats::{COMMON, all_listed};
use crate::image::allocate;
use crate::kind::Kind;
use crate::layout::{HostLayout, has_slices};

pub const DESCRIBED: Rule = Rule {
    id: "image.info",
    text: "The queries of an image give the type, format, sides and buffer that it was made \
        with, and 0 for what its type lacks.",
    section: api("image-info-table"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

/// Earlier versions do not say how a pitch is calculated.
pub const PITCHES: Rule = Rule {
    id: "image.info_pitch",
    text: "CL_IMAGE_ROW_PITCH and CL_IMAGE_SLICE_PITCH give the pitches that a padded image \
        was made with.",
    section: api("CL_IMAGE_ROW_PITCH"),
    binds: Binds::Since(3, 0),
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

pub const TIGHT_PITCHES: Rule = Rule {
    id: "image.info_tight_pitch",
    text: "CL_IMAGE_ROW_PITCH and CL_IMAGE_SLICE_PITCH of an image that was made without padding \
        are the least that hold it.",
    ..PITCHES
};

const BUFFER_PITCH: Rule = Rule {
    id: "image.info_pitch_of_buffer",
    text: "CL_IMAGE_ROW_PITCH of a 1D image buffer is its width times its element size.",
    khronos: Khronos::Not,
    ..PITCHES
};

const AS_MEMORY: Rule = Rule {
    id: "image.memory_info",
    text: "clGetMemObjectInfo gives the flags, host pointer, context and parent that an image \
        was made with, a size that holds it, and its counts.",
    section: api("clGetMemObjectInfo"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const DESTRUCTOR: Rule = Rule {
    id: "image.destructor",
    text: "A destructor callback of an image is called once, when the image is deleted.",
    section: api("clSetMemObjectDestructorCallback"),
    khronos: Khronos::Not,
    ..AS_MEMORY
};

/// Earlier revisions give these orders no size, and the Khronos suite takes the smaller.
const X_IS_STORED: Rule = Rule {
    id: "image.x_is_stored",
    text: "The x of CL_Rx and CL_RGx is a channel, which CL_IMAGE_ELEMENT_SIZE counts.",
    section: api("image-channel-order-table"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

pub fn cases() -> Vec<Case> {
    let finish = |case: Case, kind: Kind| {
        case.efforts(LIGHT, LIGHT).call("clGetImageInfo").khronos(kind.test_in("test_cl_get_info"))
    };
    let sizes = |t: &Test<'_>, kind: Kind, data_type: &'static DataType| {
        let sizes = |format| Ok([kind.sizes(t, format), kind.long_sizes(t, format)?].concat());
        each_size(t, kind, data_type, sizes, |shape| {
            if shape.turn == 0 && shape.format.unpadded() == Some(shape.format) {
                t.broke(&X_IS_STORED, format_args!("an element of {} has no x", shape.format));
            }
            described(t, shape)
        })
    };
    let pitched = |t: &Test<'_>, kind: Kind, data_type: &'static DataType| {
        each_shape(t, kind, data_type, |shape| pitches(t, shape))
    };
    let family = Family::new("info", DESCRIBED, "Asks for the type, format and sides of");
    let mut cases =
        family.by_format(&Kind::ALL, sizes, |case, kind| finish(case, kind).also([X_IS_STORED]));
    for kind in Kind::ALL {
        let family = Family::new(
            "info_pitch",
            row_rule(kind, PITCHES),
            "Asks for the pitches of tight and padded",
        );
        cases.extend(family.by_format(&[kind], pitched, |case, kind| {
            let tight = (kind != Kind::Buffer1d).then_some(TIGHT_PITCHES);
            finish(case.also([DESCRIBED]).also(tight), kind)
        }));
    }
    let family = Family::new("memory_info", AS_MEMORY, "Asks what any memory object is asked of");
    cases.extend(family.by_kind(&Kind::ALL, as_memory, |case, kind| {
        let test = memory_test(kind).unwrap_or(kind.test_in("test_samplerless_reads"));
        case.also([DESCRIBED]).khronos(test).khronos(kind.test_in("test_cl_get_info"))
    }));
    let family =
        Family::new("destructor", DESTRUCTOR, "Registers a destructor callback on, and releases,");
    cases.extend(family.by_kind(&Kind::ALL, destructor, |case, kind| {
        let copies = tests_with(kind).filter(|_| kind == Kind::Buffer1d);
        let tests = copies.chain(memory_test(kind)).chain([kind.test_in("test_cl_fill_images")]);
        tests.fold(case.call("clSetMemObjectDestructorCallback"), Case::khronos)
    }));
    cases
}

/// Khronos's test of `clGetMemObjectInfo` on this type.
pub fn memory_test(kind: Kind) -> Option<String> {
    (kind != Kind::Buffer1d).then(|| format!("test_api:get_image{}_info", kind.name()))
}

fn destructor(t: &Test<'_>, kind: Kind) -> Result {
    let (log, Shape { flags, format, size, .. }) = (Callbacks::default(), common_shape(kind));
    let (image, buffer) = allocate(t, flags, kind, format, size)?;
    watch(&image, &log, 1)?;
    drop((image, buffer));
    t.expect_calls("destructor calls", &log, &[(1, 0)])
}

fn row_rule(kind: Kind, usual: Rule) -> Rule {
    if kind == Kind::Buffer1d { BUFFER_PITCH } else { usual }
}

/// Under [`DESCRIBED`]. It goes on after a wrong answer.
pub fn expect_dimensions(t: &Test<'_>, image: &Mem, shape: Shape, mip_levels: cl_uint) -> Result {
    let (info, fields) = (ImageInfo(image), Descriptor::new(shape.kind, shape.size).arg().fields);
    let check = |checked: Result| t.go_on(t.under(&DESCRIBED, || checked));
    check(expect_value(t, image, named!(CL_MEM_TYPE), fields.image_type))?;
    let format = info.info::<[cl_uint; 2]>(named!(CL_IMAGE_FORMAT))?;
    check(expect_constants(
        t,
        "CL_IMAGE_FORMAT",
        IMAGE_FORMAT,
        format.view().cast(),
        &shape.format.values(),
    ))?;
    // The elements of a raw format have no whole size.
    if shape.format.group() == 1 {
        check(expect_value(t, &info, named!(CL_IMAGE_ELEMENT_SIZE), shape.format.bytes(1)))?;
    }
    check(expect_value(t, &info, named!(CL_IMAGE_WIDTH), fields.image_width))?;
    check(expect_value(t, &info, named!(CL_IMAGE_HEIGHT), fields.image_height))?;
    check(expect_value(t, &info, named!(CL_IMAGE_DEPTH), fields.image_depth))?;
    check(expect_value(t, &info, named!(CL_IMAGE_ARRAY_SIZE), fields.image_array_size))?;
    check(expect_value(t, &info, named!(CL_IMAGE_NUM_MIP_LEVELS), mip_levels))?;
    check(expect_value(t, &info, named!(CL_IMAGE_NUM_SAMPLES), 0u32))
}

/// Under [`PITCHES`], [`TIGHT_PITCHES`] and [`DESCRIBED`]. It goes on after a wrong answer.
pub fn expect_pitches(t: &Test<'_>, image: &Mem, layout: HostLayout) -> Result {
    let check = |rule: Rule, query: Named<cl_image_info>, pitch: usize| {
        let found = ImageInfo(image).info::<usize>(query)?;
        t.go_on(t.under(&rule, || t.expect(query.name, &found, Allowed::exactly(pitch))))
    };
    let [row, slice] = layout.pitches();
    let usual = if layout.is_tight() { TIGHT_PITCHES } else { PITCHES };
    check(row_rule(layout.kind, usual), named!(CL_IMAGE_ROW_PITCH), row)?;
    let rule = if has_slices(layout.kind) { usual } else { DESCRIBED };
    check(rule, named!(CL_IMAGE_SLICE_PITCH), slice)
}

pub fn described(t: &Test<'_>, shape: Shape) -> Result {
    let (image, buffer) = allocate(t, shape.flags, shape.kind, shape.format, shape.size)?;
    expect_dimensions(t, &image, shape, 0)?;
    let buffer = buffer.as_ref().map_or(Pointer::null(), handle);
    expect_handle(t, &ImageInfo(&image), named!(CL_IMAGE_BUFFER), buffer)
}

fn pitches(t: &Test<'_>, shape: Shape) -> Result {
    // The flags for the host pointer, and the padding. A 1D image buffer has neither of its own.
    let ways: &[(cl_mem_flags, usize)] = match shape.kind {
        Kind::Buffer1d => &[(0, 0), (CL_MEM_COPY_HOST_PTR, 1)],
        _ => &[
            (0, 0),
            (CL_MEM_ALLOC_HOST_PTR, 0),
            (CL_MEM_USE_HOST_PTR, 0),
            (CL_MEM_USE_HOST_PTR, 3),
            (CL_MEM_COPY_HOST_PTR, 0),
            (CL_MEM_COPY_HOST_PTR, 1),
            (CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR, 0),
            (CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR, 2),
        ],
    };
    // Without an element size, only a pitch that was given is known.
    let is_known =
        |(_, padding): &&(cl_mem_flags, usize)| shape.format.group() == 1 || *padding > 0;
    ways.iter().filter(is_known).try_for_each(|&(more, padding)| {
        let layout = padded(shape, padding);
        let hosted = Hosted::new(t, Entry::Plain, shape, layout, more)?;
        expect_pitches(t, &hosted.image.memory, layout)?;
        // No query may take the padding for texels.
        if padding > 0 { expect_dimensions(t, &hosted.image.memory, shape, 0) } else { Ok(()) }
    })
}

fn as_memory(t: &Test<'_>, kind: Kind) -> Result {
    let sources = [
        0,
        CL_MEM_USE_HOST_PTR,
        CL_MEM_ALLOC_HOST_PTR,
        CL_MEM_COPY_HOST_PTR,
        CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR,
    ];
    let limits = [0, CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_NO_ACCESS];
    for flags in ACCESSES {
        if !all_listed(t, flags, kind)?.contains(&COMMON) {
            continue;
        }
        for more in sources.iter().flat_map(|source| limits.map(|limit| source | limit)) {
            t.variant(format!("{:#x}", flags.value | more), || {
                with_flags(t, Shape { flags, ..common_shape(kind) }, more)
            })?;
        }
    }
    Ok(())
}

fn with_flags(t: &Test<'_>, shape: Shape, more: cl_mem_flags) -> Result {
    let layout = padded(shape, 0);
    let mut hosted = Hosted::new(t, Entry::Plain, shape, layout, more)?;
    let Hosted { image, host } = &mut hosted;
    let (memory, parent) = (&image.memory, image.buffer.as_ref());
    expect_dimensions(t, memory, shape, 0)?;
    // The queries' own cases ask only buffers for the sizes of these answers.
    let ask = |query: Named<cl_mem_info>| Answer::ask(t, memory, query);
    t.go_on(ask(named!(CL_MEM_TYPE))?.has_len::<cl_mem_object_type>(1))?;
    let size = ask(named!(CL_MEM_SIZE))?;
    t.go_on(size.has_len::<usize>(1).and_then(|()| size.at_least(layout.bytes() as u64)))?;
    t.go_on(ask(named!(CL_MEM_OFFSET))?.is_list(&[0usize]))?;
    t.go_on(ask(named!(CL_MEM_MAP_COUNT))?.is_list(&[0u32]))?;
    t.go_on(ask(named!(CL_MEM_REFERENCE_COUNT))?.is_list(&[1u32]))?;
    t.go_on(ask(named!(CL_MEM_CONTEXT))?.points_to(t.context))?;
    t.go_on(
        ask(named!(CL_MEM_ASSOCIATED_MEMOBJECT))?.points_to(parent.map_or(Pointer::null(), handle)),
    )?;
    // Whether an image shows what it inherits from its buffer is left open.
    if parent.is_some() {
        return Ok(());
    }
    t.go_on(ask(named!(CL_MEM_FLAGS))?.is_list(&[shape.flags.value | more]))?;
    let pointer = if more & CL_MEM_USE_HOST_PTR != 0 { host.pointer() } else { Pointer::null() };
    let (answer, flags) =
        (ask(named!(CL_MEM_HOST_PTR))?, MEMORY_FLAGS.show(shape.flags.value | more));
    answer.has_len::<usize>(1)?;
    t.expect_pointer(
        format_args!("CL_MEM_HOST_PTR of an image with {flags}"),
        answer.view(),
        pointer,
    )
}
