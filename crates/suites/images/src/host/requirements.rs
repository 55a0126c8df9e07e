//! `cl_ext_image_requirements_info`, and what `cl_ext_image_from_buffer` must refuse.

use harness::cl::arg::{Named, Null};
use harness::cl::sys::*;
use harness::cl::{Host, Info, Mem, named};
use harness::oracle::Allowed;
use harness::{Case, Requirement, Result, Test};

use super::alignment::{Alignments, Asker, BASE, Question, ROW, SIZE, SLICE};
use super::create::common_shape;
use super::layout::{has_slices, unit};
use super::parents::host_buffer;
use super::sweep::{ACCESSES, Shape};
use crate::answers::{Size, expect_answer, expect_exactly};
use crate::creation::spelled;
use crate::descriptor::{Descriptor, FormatArg};
use crate::features::{ANY_FROM_BUFFER, FROM_BUFFER_2D, REQUIREMENTS_INFO};
use crate::formats::{all_listed, narrowed, require_kind};
use crate::kind::Kind;

const WIDTH: Named<cl_uint> = named!(CL_IMAGE_REQUIREMENTS_MAX_WIDTH_EXT);
const HEIGHT: Named<cl_uint> = named!(CL_IMAGE_REQUIREMENTS_MAX_HEIGHT_EXT);
const DEPTH: Named<cl_uint> = named!(CL_IMAGE_REQUIREMENTS_MAX_DEPTH_EXT);
const LAYERS: Named<cl_uint> = named!(CL_IMAGE_REQUIREMENTS_MAX_ARRAY_SIZE_EXT);

type Body = fn(&Test<'_>, &Asker) -> Result;

/// The name, what else it needs, the test of `test_image_streams`, and the body.
const CASES: [(&str, Option<Requirement>, &str, Body); 8] = [
    ("requirements.alignments", None, "image2d_from_buffer_positive", |t, asker| {
        each_format(t, |shape| alignments(t, asker, shape))
    }),
    ("requirements.limits", None, "cl_image_requirements_max_val_ext_positive", limits),
    (
        "requirements.size",
        Some(ANY_FROM_BUFFER),
        "cl_image_requirements_size_ext_consistency",
        |t, asker| each_format(t, |shape| size(t, asker, shape)),
    ),
    ("requirements_error.arguments", None, "clGetImageRequirementsInfoEXT_negative", arguments),
    ("requirements_error.size", None, "cl_image_requirements_size_ext_negative", incomplete_size),
    (
        "requirements_error.missing_side",
        None,
        "cl_image_requirements_max_val_ext_negative",
        missing_side,
    ),
    (
        "from_buffer_error.alignment",
        Some(ANY_FROM_BUFFER),
        "image_from_buffer_alignment_negative",
        |t, asker| each_format(t, |shape| misaligned(t, asker, shape)),
    ),
    (
        "from_buffer_error.small_buffer",
        Some(ANY_FROM_BUFFER),
        "image_from_small_buffer_negative",
        |t, asker| each_format(t, |shape| small_buffer(t, asker, shape)),
    ),
];

pub fn cases() -> Vec<Case> {
    let case = |(name, requirement, test, body): (&str, Option<Requirement>, &str, Body)| {
        Case::new(format!("image.{name}"), "API 5.3.15", move |t| body(t, &Asker::new(t)?))
            .family("image.requirements")
            .requires([Requirement::Images, REQUIREMENTS_INFO].into_iter().chain(requirement))
            .khronos(format!("test_image_streams:{test}"))
    };
    CASES.map(case).into()
}

fn kinds(t: &Test<'_>) -> impl Iterator<Item = Kind> {
    Kind::ALL.into_iter().filter(|kind| require_kind(t, *kind).is_ok())
}

/// A variant for each type, access and listed format, at a size that needs no pitches.
fn each_format(t: &Test<'_>, body: impl Fn(Shape) -> Result) -> Result {
    for (kind, flags) in kinds(t).flat_map(|kind| ACCESSES.map(|flags| (kind, flags))) {
        for format in narrowed(t, all_listed(t, flags, kind)?, |format| *format)? {
            let name = format!(
                "{}-{}-{}-{:#x}",
                format.order.name(),
                format.data_type.name(),
                kind.name(),
                flags.value
            );
            t.variant(name, || {
                body(Shape { kind, flags, format, size: kind.fit(format, [256, 16, 2]), turn: 0 })
            })?;
        }
    }
    Ok(())
}

fn powers_of_two(least: usize, most: usize) -> Allowed<Size> {
    let powers = (0..32).map(|bit| 1usize << bit).filter(|power| (least..=most).contains(power));
    powers.fold(Allowed::nan(), |allowed, power| allowed.or(Allowed::exactly(power as Size)))
}

/// They are powers of two, within the older queries. An answer for any image is no smaller.
fn alignments(t: &Test<'_>, asker: &Asker, shape: Shape) -> Result {
    let (question, older) = (asker.about(t, shape), Alignments::of(t, None, shape)?);
    let is_bound = shape.kind == Kind::Image2d
        && t.has(FROM_BUFFER_2D)?
        && unit(shape.format).is_power_of_two();
    let bound = |bytes: usize| if is_bound { bytes } else { usize::MAX };
    let slice = t.has(ANY_FROM_BUFFER)?.then_some((SLICE, usize::MAX));
    let any = Question { flags: 0, format: None, descriptor: None, ..asker.about(t, shape) };
    [(BASE, bound(older.base)), (ROW, bound(older.row))].into_iter().chain(slice).try_for_each(
        |(query, most)| {
            expect_answer(t, &question, query, powers_of_two(1, most))?;
            expect_answer(t, &any, query, powers_of_two(question.get(query)?, usize::MAX))
        },
    )
}

/// The query for each entry of a size that the type uses.
fn side_queries(kind: Kind) -> Vec<Named<cl_uint>> {
    [WIDTH, HEIGHT, DEPTH]
        .into_iter()
        .take(kind.dimensions())
        .chain(kind.is_array().then_some(LAYERS))
        .collect()
}

fn limits(t: &Test<'_>, asker: &Asker) -> Result {
    for kind in kinds(t) {
        let question = asker.about(t, common_shape(kind));
        let any_format = Question { format: None, ..asker.about(t, common_shape(kind)) };
        for (query, most) in side_queries(kind).into_iter().zip(kind.max_size(t)?) {
            t.variant(format!("{}-{}", kind.name(), query.name), || {
                expect_answer(
                    t,
                    &question,
                    query,
                    Allowed::between(1, most.try_into().unwrap_or(cl_uint::MAX)),
                )?;
                expect_answer(
                    t,
                    &any_format,
                    query,
                    Allowed::between(1, question.get::<cl_uint>(query)?),
                )
            })?;
        }
    }
    Ok(())
}

fn over(t: &Test<'_>, shape: Shape, buffer: &Mem, pitches: [usize; 2]) -> harness::cl::Result<Mem> {
    Descriptor { parent: Some(buffer), pitches, ..Descriptor::new(shape.kind, shape.size) }.create(
        t.context,
        shape.flags,
        shape.format,
    )
}

fn size(t: &Test<'_>, asker: &Asker, shape: Shape) -> Result {
    let (question, texels) = (asker.about(t, shape), shape.size.iter().product());
    expect_answer(
        t,
        &question,
        SIZE,
        Allowed::between(shape.format.bytes(texels) as Size, Size::MAX),
    )?;
    let bytes: usize = question.get(SIZE)?;
    let image = over(t, shape, &t.context.buffer(shape.flags, bytes)?, [0; 2])?;
    expect_exactly(t, &image, named!(CL_MEM_SIZE), bytes as Size)
}

fn small_buffer(t: &Test<'_>, asker: &Asker, shape: Shape) -> Result {
    let bytes: usize = asker.about(t, shape).get(SIZE)?;
    over(t, shape, &t.context.buffer(shape.flags, bytes)?, [0; 2])?;
    let short = t.context.buffer(shape.flags, bytes - 1)?;
    t.expect_error("a buffer that is one byte short", &[CL_INVALID_IMAGE_SIZE], || {
        over(t, shape, &short, [0; 2])
    })
}

fn misaligned(t: &Test<'_>, asker: &Asker, shape: Shape) -> Result {
    const CODE: &[cl_int] = &[CL_INVALID_IMAGE_FORMAT_DESCRIPTOR];
    let alignments = Alignments::of(t, Some(asker), shape)?;
    let layout = alignments.layout(shape, 0);
    let ([row, slice], bytes) = (layout.pitches(), 2 * layout.bytes());
    let buffer = t.context.buffer(shape.flags, bytes)?;
    over(t, shape, &buffer, layout.given_pitches())?;
    if alignments.row > 1 && shape.kind.axes() > 1 {
        t.expect_error("a misaligned row pitch", CODE, || over(t, shape, &buffer, [row + 1, 0]))?;
    }
    if alignments.slice > 1 && has_slices(shape.kind) {
        t.expect_error("a misaligned slice pitch", CODE, || {
            over(t, shape, &buffer, [row, slice + 1])
        })?;
    }
    let (_host, parent);
    (parent, _host) = host_buffer(t, bytes, alignments.base, 1)?;
    let make = || over(t, shape, &parent, layout.given_pitches());
    match alignments.base {
        1 => expect_exactly(t, &make()?, named!(CL_MEM_TYPE), shape.kind.constant().value),
        _ => t.expect_error("misaligned host memory", CODE, make),
    }
}

fn refuses(
    t: &Test<'_>,
    label: &str,
    code: cl_int,
    question: &Question<'_>,
    query: Named<cl_uint>,
    size: usize,
) -> Result {
    t.variant(label, || {
        let mut value: Host<u8> = Host::new(size_of::<usize>());
        let before = value.values().to_vec();
        // SAFETY: the block has room for every answer.
        t.expect_error(query.name, &[code], || unsafe {
            question.raw_info(query, size, value.pointer(), Null)
        })?;
        t.expect_equal("the answer after the refusal", &value, &before)
    })
}

const WORD: usize = size_of::<usize>();

type Spoil = fn(&mut Question<'_>);

fn arguments(t: &Test<'_>, asker: &Asker) -> Result {
    let spoils: [(&str, cl_int, Spoil); 5] = [
        ("context", CL_INVALID_CONTEXT, |question| question.context = spelled(Null)),
        ("flags", CL_INVALID_VALUE, |question| question.flags = cl_mem_flags::MAX),
        ("format", CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, |question| {
            question.format = Some(FormatArg::new(named!(CL_RG), named!(CL_UNORM_SHORT_565)))
        }),
        ("type", CL_INVALID_IMAGE_DESCRIPTOR, |question| {
            question
                .descriptor
                .iter_mut()
                .for_each(|given| given.fields.image_type = CL_MEM_OBJECT_BUFFER)
        }),
        ("width", CL_INVALID_IMAGE_DESCRIPTOR, |question| {
            question.descriptor.iter_mut().for_each(|given| given.fields.image_width = 0)
        }),
    ];
    let valid = || asker.about(t, common_shape(Kind::Image2d));
    valid().get::<usize>(ROW)?;
    for (label, code, spoil) in spoils {
        let mut question = valid();
        spoil(&mut question);
        refuses(t, label, code, &question, ROW, WORD)?;
    }
    refuses(t, "query", CL_INVALID_VALUE, &valid(), named!(CL_IMAGE_WIDTH), WORD)?;
    refuses(t, "short_alignment", CL_INVALID_VALUE, &valid(), ROW, WORD - 1)?;
    refuses(t, "short_limit", CL_INVALID_VALUE, &valid(), HEIGHT, size_of::<cl_uint>() - 1)
}

fn incomplete_size(t: &Test<'_>, asker: &Asker) -> Result {
    let valid = || asker.about(t, common_shape(Kind::Image2d));
    valid().get::<usize>(SIZE)?;
    refuses(t, "format", CL_INVALID_VALUE, &Question { format: None, ..valid() }, SIZE, WORD)?;
    refuses(
        t,
        "descriptor",
        CL_INVALID_VALUE,
        &Question { descriptor: None, ..valid() },
        SIZE,
        WORD,
    )
}

fn missing_side(t: &Test<'_>, asker: &Asker) -> Result {
    for kind in kinds(t) {
        let question = asker.about(t, common_shape(kind));
        question.get::<cl_uint>(WIDTH)?;
        for query in
            [HEIGHT, DEPTH, LAYERS].into_iter().filter(|query| !side_queries(kind).contains(query))
        {
            refuses(
                t,
                &format!("{}-{}", kind.name(), query.name),
                CL_INVALID_IMAGE_DESCRIPTOR,
                &question,
                query,
                WORD,
            )?;
        }
    }
    Ok(())
}
