//! Reads and writes of images, with the operands that later versions brought.

use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{ImageFormat, NdRange, named};
use harness::oracle::Type::{self, Char, Float, Uchar, Uint};
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Test};
use rspirv::dr::Operand::IdRef;
use rspirv::spirv::{
    AccessQualifier, BuiltIn, Capability, Dim, ImageOperands, Op, SamplerAddressingMode,
    SamplerFilterMode, Word,
};

use crate::Claims;
use crate::builder::{Builder, Shape, operands};
use crate::needs::Needs;

const READ_WRITE: Rule = Rule {
    id: "spirv.image",
    text: "OpImageSampleExplicitLod with a nearest sampler and OpImageWrite move float texels \
           unchanged.",
    section: spirv_env("_data_format_for_reading_and_writing_images"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const EXTEND: Rule = Rule {
    id: "spirv.image_extend",
    text: "With SignExtend or ZeroExtend, OpImageSampleExplicitLod widens integer channels with \
           or without their sign.",
    section: spirv_env("_data_format_for_reading_and_writing_images"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

/// Before 3.1, `OpImageWrite` could have no image operand.
const WRITE_OPERANDS: Rule = Rule {
    id: "spirv.image_nontemporal",
    text: "OpImageWrite and OpImageSampleExplicitLod take the operand Nontemporal, which changes \
           no texel.",
    section: spirv_env("validation-rules"),
    binds: Binds::Since(3, 1),
    harm: Harm::WrongResult,
    khronos: Khronos::Only,
};

/// One row, whose channels take every value of a byte.
const SIZE: [usize; 3] = [64, 1, 1];

pub fn cases() -> Vec<Case> {
    vec![
        case("plain", READ_WRITE, Float, ImageOperands::empty(), 0),
        case("sign_extend", EXTEND, Char, ImageOperands::SIGN_EXTEND, 4)
            .claims(["spirv14_image_operand_signextend"]),
        case("zero_extend", EXTEND, Uchar, ImageOperands::ZERO_EXTEND, 4)
            .claims(["spirv14_image_operand_zeroextend"]),
        case("nontemporal", WRITE_OPERANDS, Float, ImageOperands::NONTEMPORAL, 6)
            .claims(["spirv16_image_operand_nontemporal"]),
    ]
}

#[track_caller]
fn case(name: &str, rule: Rule, channel: Type, flags: ImageOperands, minor: u8) -> Case {
    crate::case(&format!("image.{name}"), rule, move |t| run(t, &rule, channel))
        .about(format!(
            "Reads a row of {} texels, with the image operands of `{name}`.",
            channel.name()
        ))
        .written(minor, move |m| write(m, channel, flags))
        .requires([Requirement::Images])
}

fn image_type(m: &Builder, access: AccessQualifier) -> Word {
    let (void, format) = (IdRef(m.void()), rspirv::spirv::ImageFormat::Unknown);
    m.declare(
        Op::TypeImage,
        None,
        operands![void, Dim::Dim2D, 0u32, 0u32, 0u32, 0u32, format, access],
    )
}

/// Floats go to a second image, and integers to a buffer.
fn write(m: &Builder, channel: Type, flags: ImageOperands) {
    m.capability(Capability::ImageBasic);
    m.capability(Capability::LiteralSampler);
    let texel = Shape::Vector(if channel == Float { Float } else { Uint }, 4);
    let source = image_type(m, AccessQualifier::ReadOnly);
    let target = match channel {
        Float => image_type(m, AccessQualifier::WriteOnly),
        _ => m.global_pointer(texel),
    };
    m.kernel("probe", &[target, source], |parameters| {
        let modes = operands![SamplerAddressingMode::None, 0u32, SamplerFilterMode::Nearest];
        let sampler =
            m.global(Op::ConstantSampler, m.declare(Op::TypeSampler, None, Vec::new()), modes);
        let x = m.narrowed(m.position(BuiltIn::GlobalInvocationId));
        let row = m.filled(Shape::Vector(Uint, 2), 0);
        let place = m.op(Op::CompositeInsert, row.ty, operands![x, row, 0u32]);
        let sampled = m.declare(Op::TypeSampledImage, None, vec![IdRef(source)]);
        let sampled = m.op(Op::SampledImage, sampled, operands![parameters[1], sampler]);
        let level = m.filled(Shape::Scalar(Float), 0);
        let read = operands![sampled, place, flags | ImageOperands::LOD, level];
        let value = m.op(Op::ImageSampleExplicitLod, m.ty(texel), read);
        match channel {
            Float if flags.is_empty() => {
                m.statement(Op::ImageWrite, operands![parameters[0], place, value])
            }
            Float => m.statement(Op::ImageWrite, operands![parameters[0], place, value, flags]),
            _ => m.put(parameters[0], value),
        }
    });
}

fn run(t: &Test<'_>, rule: &Rule, channel: Type) -> Result {
    let kernel = t.under(rule, || t.built_module())?.kernel(c"probe")?;
    let (data_type, widen): (Named<cl_channel_type>, fn(u8) -> u32) = match channel {
        Char => (named!(CL_SIGNED_INT8), |byte| byte as i8 as u32),
        Uchar => (named!(CL_UNSIGNED_INT8), u32::from),
        _ => (named!(CL_FLOAT), |byte| (f32::from(byte) / 3.0 - 40.1).to_bits()),
    };
    let mut expected: Vec<u32> = (0..=u8::MAX).map(widen).collect();
    t.rng(0).shuffle(&mut expected);
    let channels: Vec<u64> = expected.iter().map(|bits| (*bits).into()).collect();
    let image = |flags: Named<cl_mem_flags>| {
        let format = ImageFormat { order: named!(CL_RGBA), data_type };
        t.context.image(flags, named!(CL_MEM_OBJECT_IMAGE2D), format, SIZE)
    };
    let (source, range) = (image(named!(CL_MEM_READ_ONLY))?, NdRange::of(&SIZE[..1]));
    let (texels, out) =
        (t.input(&Shape::Scalar(channel).stored(&channels))?, t.output(expected.len())?);
    t.queue.copy_buffer_to_image(&texels.memory, &source, SIZE)?;
    if channel == Float {
        let target = image(named!(CL_MEM_WRITE_ONLY))?;
        t.queue.copy_buffer_to_image(&out.memory, &target, SIZE)?;
        t.launch(&kernel, &range, &[&target, &source])?;
        t.queue.copy_image_to_buffer(&target, &out.memory, SIZE)?;
    } else {
        t.launch(&kernel, &range, &[&out, &source])?;
    }
    t.expect_equal("the bits of each channel", &t.read::<u32>(&out)?, &expected)
}
