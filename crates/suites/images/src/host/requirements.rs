//! `cl_ext_image_requirements_info`, and what `cl_ext_image_from_buffer` must refuse.

use fixtures::features::FROM_BUFFER_2D;
use fixtures::query::{expect_allowed, expect_untouched, expect_value};
use harness::cl::arg::{Named, Null, Pointer};
use harness::cl::sys::*;
use harness::cl::{FormatArg, Host, Info, Mem, named};
use harness::oracle::Allowed;
use harness::rules::general::STATE_UNCHANGED;
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Test};

use super::alignment::{Alignments, BASE, GetRequirements, ROW, Requirements, SIZE, SLICE};
use super::create::common_shape;
use super::parents::host_buffer;
use super::sweep::{ACCESSES, Shape};
use crate::descriptor::Descriptor;
use crate::features::{ANY_FROM_BUFFER, REQUIREMENTS_INFO};
use crate::formats::{all_listed, narrowed, require_kind};
use crate::kind::Kind;
use crate::layout::{has_slices, unit};

const WIDTH: Named<cl_uint> = named!(CL_IMAGE_REQUIREMENTS_MAX_WIDTH_EXT);
const HEIGHT: Named<cl_uint> = named!(CL_IMAGE_REQUIREMENTS_MAX_HEIGHT_EXT);
const DEPTH: Named<cl_uint> = named!(CL_IMAGE_REQUIREMENTS_MAX_DEPTH_EXT);
const LAYERS: Named<cl_uint> = named!(CL_IMAGE_REQUIREMENTS_MAX_ARRAY_SIZE_EXT);

const ALIGNMENTS: Rule = Rule {
    id: "image.required_alignments",
    text: "The alignments that an image requires are powers of two, within those of the \
        device's queries, and no larger than those for any image.",
    section: api("image-requirements-info-table"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const LIMITS: Rule = Rule {
    id: "image.required_limits",
    text: "The largest sides of an image are within the device's limits, and no smaller than \
        those for any format.",
    section: api("CL_IMAGE_REQUIREMENTS_MAX_WIDTH_EXT"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const ENOUGH: Rule = Rule {
    id: "image.required_size",
    text: "A buffer of CL_IMAGE_REQUIREMENTS_SIZE_EXT bytes holds the image, whose CL_MEM_SIZE \
        is then that size.",
    section: api("CL_IMAGE_REQUIREMENTS_SIZE_EXT"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const ARGUMENTS: Rule = Rule {
    id: "image.requirements_error.arguments",
    text: "clGetImageRequirementsInfoEXT refuses an invalid context, flags, format, descriptor, \
        query or size, each with its own code.",
    section: api("clGetImageRequirementsInfoEXT"),
    binds: Binds::Always,
    harm: Harm::InvalidCall,
    khronos: Khronos::Also,
};

const INCOMPLETE: Rule = Rule {
    id: "image.requirements_error.size",
    text: "The query for the size gives CL_INVALID_VALUE without a format or a descriptor.",
    ..ARGUMENTS
};

const MISSING_SIDE: Rule = Rule {
    id: "image.requirements_error.missing_side",
    text: "The query for a side that the type lacks gives CL_INVALID_IMAGE_DESCRIPTOR.",
    ..ARGUMENTS
};

const MISALIGNED: Rule = Rule {
    id: "image.from_buffer_error.alignment",
    text: "clCreateImage gives CL_INVALID_IMAGE_FORMAT_DESCRIPTOR when a pitch, or the host \
        memory of its buffer, is misaligned.",
    section: api("clCreateImage"),
    binds: Binds::Always,
    harm: Harm::InvalidCall,
    khronos: Khronos::Also,
};

const TOO_SMALL: Rule = Rule {
    id: "image.from_buffer_error.small_buffer",
    text: "clCreateImage gives CL_INVALID_IMAGE_SIZE when its buffer is below the required size.",
    ..MISALIGNED
};

pub fn cases() -> Vec<Case> {
    let claim = |test: &str| format!("test_image_streams:{test}");
    vec![
        case("requirements.alignments", ALIGNMENTS, |t, function| {
            each_format(t, function, alignments)
        })
        .about("Asks for the alignments of each listed format, and of any image.")
        .khronos(claim("image2d_from_buffer_positive")),
        case("requirements.limits", LIMITS, limits)
            .about("Asks for the largest sides of each type, with a format and without.")
            .khronos(claim("cl_image_requirements_max_val_ext_positive")),
        case("requirements.size", ENOUGH, |t, function| each_format(t, function, size))
            .about("Makes an image of each listed format over a buffer of the required size.")
            .requires([ANY_FROM_BUFFER])
            .khronos(claim("cl_image_requirements_size_ext_consistency")),
        case("requirements_error.arguments", ARGUMENTS, arguments)
            .about("Makes a valid query of requirements, and then each argument invalid in turn.")
            .khronos(claim("clGetImageRequirementsInfoEXT_negative")),
        case("requirements_error.size", INCOMPLETE, incomplete_size)
            .about("Asks for the required size without a format, and without a descriptor.")
            .khronos(claim("cl_image_requirements_size_ext_negative")),
        case("requirements_error.missing_side", MISSING_SIDE, missing_side)
            .about("Asks for the limit of each side that a type of image lacks.")
            .khronos(claim("cl_image_requirements_max_val_ext_negative")),
        case("from_buffer_error.alignment", MISALIGNED, |t, function| {
            each_format(t, function, misaligned)
        })
        .about("Makes images over a buffer with a pitch or an address that is one byte off.")
        .requires([ANY_FROM_BUFFER])
        .khronos(claim("image_from_buffer_alignment_negative")),
        case("from_buffer_error.small_buffer", TOO_SMALL, |t, function| {
            each_format(t, function, small_buffer)
        })
        .about("Makes images over a buffer that is one byte short.")
        .requires([ANY_FROM_BUFFER])
        .khronos(claim("image_from_small_buffer_negative")),
    ]
}

#[track_caller]
fn case(name: &str, rule: Rule, body: fn(&Test<'_>, &GetRequirements) -> Result) -> Case {
    Case::new(format!("image.{name}"), rule, move |t| body(t, &GetRequirements::new(t)?))
        .family("image.requirements")
        .requires([Requirement::Images, REQUIREMENTS_INFO])
}

fn kinds(t: &Test<'_>) -> impl Iterator<Item = Kind> {
    Kind::ALL.into_iter().filter(|kind| require_kind(t, *kind).is_ok())
}

/// A variant for each type, access and listed format, at a size that needs no pitches.
fn each_format(
    t: &Test<'_>,
    function: &GetRequirements,
    body: fn(&Test<'_>, &GetRequirements, Shape) -> Result,
) -> Result {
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
                body(
                    t,
                    function,
                    Shape { kind, flags, format, size: kind.fit(format, [256, 16, 2]), turn: 0 },
                )
            })?;
        }
    }
    Ok(())
}

fn powers_of_two(least: usize, most: usize) -> Allowed<usize> {
    let powers = (0..32).map(|bit| 1usize << bit).filter(|power| (least..=most).contains(power));
    powers.fold(Allowed::nan(), |allowed, power| allowed.or(Allowed::exactly(power)))
}

/// They are powers of two, within the older queries. An answer for any image is no smaller.
fn alignments(t: &Test<'_>, function: &GetRequirements, shape: Shape) -> Result {
    let (requirements, older) = (function.about(t, shape), Alignments::of(t, None, shape)?);
    let is_bound = shape.kind == Kind::Image2d
        && t.has(FROM_BUFFER_2D)?
        && unit(shape.format).is_power_of_two();
    let bound = |bytes: usize| if is_bound { bytes } else { usize::MAX };
    let slice = t.has(ANY_FROM_BUFFER)?.then_some((SLICE, usize::MAX));
    let any = Requirements { flags: 0, format: None, descriptor: None, ..function.about(t, shape) };
    [(BASE, bound(older.base)), (ROW, bound(older.row))].into_iter().chain(slice).try_for_each(
        |(query, most)| {
            expect_allowed(t, &requirements, query, powers_of_two(1, most))?;
            expect_allowed(t, &any, query, powers_of_two(requirements.get(query)?, usize::MAX))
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

fn limits(t: &Test<'_>, function: &GetRequirements) -> Result {
    for kind in kinds(t) {
        let requirements = function.about(t, common_shape(kind));
        let any_format = Requirements { format: None, ..function.about(t, common_shape(kind)) };
        for (query, most) in side_queries(kind).into_iter().zip(kind.max_size(t)?) {
            t.variant(format!("{}-{}", kind.name(), query.name), || {
                expect_allowed(
                    t,
                    &requirements,
                    query,
                    Allowed::between(1, most.try_into().unwrap_or(cl_uint::MAX)),
                )?;
                expect_allowed(
                    t,
                    &any_format,
                    query,
                    Allowed::between(1, requirements.get::<cl_uint>(query)?),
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

fn size(t: &Test<'_>, function: &GetRequirements, shape: Shape) -> Result {
    let (requirements, texels) = (function.about(t, shape), shape.size.iter().product());
    expect_allowed(
        t,
        &requirements,
        SIZE,
        Allowed::between(shape.format.bytes(texels), usize::MAX),
    )?;
    let bytes: usize = requirements.get(SIZE)?;
    let image = over(t, shape, &t.context.buffer(shape.flags, bytes)?, [0; 2])?;
    expect_value(t, &image, named!(CL_MEM_SIZE), bytes)
}

fn small_buffer(t: &Test<'_>, function: &GetRequirements, shape: Shape) -> Result {
    let bytes: usize = function.about(t, shape).get(SIZE)?;
    over(t, shape, &t.context.buffer(shape.flags, bytes)?, [0; 2])?;
    let short = t.context.buffer(shape.flags, bytes - 1)?;
    t.expect_error(
        "an image from a buffer that is one byte short",
        &[CL_INVALID_IMAGE_SIZE],
        || over(t, shape, &short, [0; 2]),
    )
}

fn misaligned(t: &Test<'_>, function: &GetRequirements, shape: Shape) -> Result {
    const CODE: &[cl_int] = &[CL_INVALID_IMAGE_FORMAT_DESCRIPTOR];
    let alignments = Alignments::of(t, Some(function), shape)?;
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
        1 => expect_value(t, &make()?, named!(CL_MEM_TYPE), shape.kind.constant().value),
        _ => t.expect_error("misaligned host memory", CODE, make),
    }
}

fn refuses(
    t: &Test<'_>,
    label: &str,
    code: cl_int,
    requirements: &Requirements<'_>,
    query: Named<cl_uint>,
    size: usize,
) -> Result {
    t.variant(label, || {
        let mut value: Host<u8> = Host::new(size_of::<usize>());
        // SAFETY: the block has room for every answer.
        t.expect_error(query.name, &[code], || unsafe {
            requirements.raw_info(query, size, value.pointer(), Null)
        })?;
        t.under(&STATE_UNCHANGED, || {
            expect_untouched(t, "the answer after the refusal", value.view())
        })
    })
}

const WORD: usize = size_of::<usize>();

type Change = fn(&mut Requirements<'_>);

fn arguments(t: &Test<'_>, function: &GetRequirements) -> Result {
    let changes: [(&str, cl_int, Change); 5] = [
        ("context", CL_INVALID_CONTEXT, |requirements| requirements.context = Pointer::null()),
        ("flags", CL_INVALID_VALUE, |requirements| requirements.flags = cl_mem_flags::MAX),
        ("format", CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, |requirements| {
            requirements.format = Some(FormatArg::new(named!(CL_RG), named!(CL_UNORM_SHORT_565)))
        }),
        ("type", CL_INVALID_IMAGE_DESCRIPTOR, |requirements| {
            requirements
                .descriptor
                .iter_mut()
                .for_each(|given| given.fields.image_type = CL_MEM_OBJECT_BUFFER)
        }),
        ("width", CL_INVALID_IMAGE_DESCRIPTOR, |requirements| {
            requirements.descriptor.iter_mut().for_each(|given| given.fields.image_width = 0)
        }),
    ];
    let valid = || function.about(t, common_shape(Kind::Image2d));
    valid().get::<usize>(ROW)?;
    for (label, code, change) in changes {
        let mut requirements = valid();
        change(&mut requirements);
        refuses(t, label, code, &requirements, ROW, WORD)?;
    }
    refuses(t, "query", CL_INVALID_VALUE, &valid(), named!(CL_IMAGE_WIDTH), WORD)?;
    refuses(t, "short_alignment", CL_INVALID_VALUE, &valid(), ROW, WORD - 1)?;
    refuses(t, "short_limit", CL_INVALID_VALUE, &valid(), HEIGHT, size_of::<cl_uint>() - 1)
}

fn incomplete_size(t: &Test<'_>, function: &GetRequirements) -> Result {
    let valid = || function.about(t, common_shape(Kind::Image2d));
    valid().get::<usize>(SIZE)?;
    refuses(t, "format", CL_INVALID_VALUE, &Requirements { format: None, ..valid() }, SIZE, WORD)?;
    refuses(
        t,
        "descriptor",
        CL_INVALID_VALUE,
        &Requirements { descriptor: None, ..valid() },
        SIZE,
        WORD,
    )
}

fn missing_side(t: &Test<'_>, function: &GetRequirements) -> Result {
    for kind in kinds(t) {
        let requirements = function.about(t, common_shape(kind));
        requirements.get::<cl_uint>(WIDTH)?;
        for query in
            [HEIGHT, DEPTH, LAYERS].into_iter().filter(|query| !side_queries(kind).contains(query))
        {
            refuses(
                t,
                &format!("{}-{}", kind.name(), query.name),
                CL_INVALID_IMAGE_DESCRIPTOR,
                &requirements,
                query,
                WORD,
            )?;
        }
    }
    Ok(())
}
