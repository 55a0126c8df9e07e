//! The queries of an image reflect how it was made.

use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::cl::{ImageInfo, Mem, named};
use harness::oracle::Allowed;
use harness::{Case, Result, Test};
use pixels::DataType;

use super::create::{Hosted, common_shape, padded};
use super::layout::Layout;
use super::sweep::{ACCESSES, LIGHT, Shape, claim, each_shape, kind_cases};
use crate::answers::{Size, expect_answer, expect_exactly, expect_list, expect_pointer};
use crate::creation::{Entry, spelled};
use crate::descriptor::Descriptor;
use crate::formats::{COMMON, all_listed, format_cases};
use crate::image::allocate;
use crate::kind::Kind;

const SPEC: &str = "API 5.3.9";

pub fn cases() -> Vec<Case> {
    let finish = |case: Case, kind: Kind, _: &DataType| {
        claim(case.efforts(LIGHT, LIGHT), "test_cl_get_info", kind)
    };
    let sizes = |t: &Test<'_>, kind: Kind, data_type: &'static DataType| {
        each_shape(t, kind, data_type, |shape| described(t, shape))
    };
    let pitched = |t: &Test<'_>, kind: Kind, data_type: &'static DataType| {
        each_shape(t, kind, data_type, |shape| pitches(t, shape))
    };
    let mut cases = format_cases("info", SPEC, &Kind::ALL, sizes, finish);
    cases.extend(format_cases("info_pitch", SPEC, &Kind::ALL, pitched, finish));
    cases.extend(kind_cases("memory_info", "API 5.5.6", &Kind::ALL, as_memory, |case, kind| {
        match kind {
            Kind::Buffer1d => case,
            _ => case.khronos(format!("test_api:get_image{}_info", kind.name())),
        }
    }));
    cases
}

pub fn expect_dimensions(t: &Test<'_>, image: &Mem, shape: Shape, mip_levels: cl_uint) -> Result {
    let (info, fields) = (ImageInfo(image), Descriptor::new(shape.kind, shape.size).arg().fields);
    expect_exactly(t, image, named!(CL_MEM_TYPE), fields.image_type)?;
    expect_list(t, &info, named!(CL_IMAGE_FORMAT), &shape.format.values())?;
    // The elements of a raw format have no whole size.
    if shape.format.group() == 1 {
        expect_exactly(t, &info, named!(CL_IMAGE_ELEMENT_SIZE), shape.format.bytes(1) as Size)?;
    }
    for (query, side) in [
        (named!(CL_IMAGE_WIDTH), fields.image_width),
        (named!(CL_IMAGE_HEIGHT), fields.image_height),
        (named!(CL_IMAGE_DEPTH), fields.image_depth),
        (named!(CL_IMAGE_ARRAY_SIZE), fields.image_array_size),
    ] {
        expect_exactly(t, &info, query, side as Size)?;
    }
    expect_exactly(t, &info, named!(CL_IMAGE_NUM_MIP_LEVELS), mip_levels)?;
    expect_exactly(t, &info, named!(CL_IMAGE_NUM_SAMPLES), 0u32)
}

pub fn expect_pitches(t: &Test<'_>, image: &Mem, layout: Layout) -> Result {
    let [row, slice] = layout.pitches();
    expect_exactly(t, &ImageInfo(image), named!(CL_IMAGE_ROW_PITCH), row as Size)?;
    expect_exactly(t, &ImageInfo(image), named!(CL_IMAGE_SLICE_PITCH), slice as Size)
}

pub fn described(t: &Test<'_>, shape: Shape) -> Result {
    let (image, buffer) = allocate(t, shape.flags, shape.kind, shape.format, shape.size)?;
    expect_dimensions(t, &image, shape, 0)?;
    expect_pointer(
        t,
        &ImageInfo(&image),
        named!(CL_IMAGE_BUFFER),
        buffer.as_ref().map_or(spelled(Null), spelled),
    )
}

fn pitches(t: &Test<'_>, shape: Shape) -> Result {
    let ways =
        [(0, 0), (CL_MEM_USE_HOST_PTR, 0), (CL_MEM_USE_HOST_PTR, 3), (CL_MEM_COPY_HOST_PTR, 1)];
    // Without an element size, only a pitch that was given is known.
    let is_known = |(_, padding): &(cl_mem_flags, usize)| shape.format.group() == 1 || *padding > 0;
    ways.into_iter().filter(is_known).try_for_each(|(more, padding)| {
        let layout = padded(shape, padding);
        expect_pitches(t, &Hosted::new(t, Entry::Plain, shape, layout, more)?.image.memory, layout)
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
    expect_answer(
        t,
        memory,
        named!(CL_MEM_SIZE),
        Allowed::between(layout.bytes() as Size, Size::MAX),
    )?;
    expect_exactly(t, memory, named!(CL_MEM_OFFSET), 0 as Size)?;
    expect_exactly(t, memory, named!(CL_MEM_MAP_COUNT), 0u32)?;
    expect_exactly(t, memory, named!(CL_MEM_REFERENCE_COUNT), 1u32)?;
    expect_pointer(t, memory, named!(CL_MEM_CONTEXT), t.context)?;
    expect_pointer(
        t,
        memory,
        named!(CL_MEM_ASSOCIATED_MEMOBJECT),
        parent.map_or(spelled(Null), spelled),
    )?;
    // Whether an image shows what it inherits from its buffer is left open.
    if parent.is_some() {
        return Ok(());
    }
    expect_exactly(t, memory, named!(CL_MEM_FLAGS), shape.flags.value | more)?;
    let pointer = if more & CL_MEM_USE_HOST_PTR != 0 { host.pointer() } else { spelled(Null) };
    expect_pointer(t, memory, named!(CL_MEM_HOST_PTR), pointer)
}
