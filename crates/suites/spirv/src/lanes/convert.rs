//! Conversions, with their rounding modes and saturation.

use harness::Case;
use harness::oracle::Rounding;
use harness::oracle::Type::{self, *};
use harness::oracle::convert::Conversion;
use harness::oracle::model::Profile;
use harness::rules::prelude::*;
use rspirv::spirv::{Decoration, FPRoundingMode, Op};

use super::{Lanes, Site, spelled};
use crate::builder::{Custom, operands};
use crate::{Claims, Line, here};

const DEFAULT_ROUNDING: Rule = Rule {
    id: "spirv.convert",
    text: "OpSConvert and OpUConvert extend or cut an integer, OpConvertFToS and OpConvertFToU \
           round toward zero, and OpConvertSToF, OpConvertUToF and OpFConvert round in the \
           default mode.",
    section: spirv_env("_rounding_modes_for_conversions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const ROUNDING_MODE: Rule = Rule {
    id: "spirv.convert_rounding_mode",
    text: "OpConvertFToS, OpConvertSToF and OpFConvert round in the mode that an FPRoundingMode \
           decoration names.",
    section: spirv_env("_rounding_modes_for_conversions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const SATURATION: Rule = Rule {
    id: "spirv.convert_saturated",
    text: "OpSatConvertSToU, OpSatConvertUToS and a conversion decorated SaturatedConversion \
           clamp to the range of the result, and turn NaN into 0.",
    section: spirv_env("_out_of_range_conversions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

type Mode = (&'static str, Rounding, FPRoundingMode);

const MODES: [Mode; 4] = [
    ("rte", Rounding::NearestEven, FPRoundingMode::RTE),
    ("rtz", Rounding::TowardZero, FPRoundingMode::RTZ),
    ("rtp", Rounding::Up, FPRoundingMode::RTP),
    ("rtn", Rounding::Down, FPRoundingMode::RTN),
];

/// From the first type to the second. A narrowing wraps, as it does to an unsigned type.
const PLAIN: [(Type, Type, Line); 14] = [
    (Char, Int, here()),
    (Uchar, Uint, here()),
    (Int, Long, here()),
    (Uint, Ulong, here()),
    (Int, Uchar, here()),
    (Ulong, Ushort, here()),
    (Int, Float, here()),
    (Uint, Float, here()),
    (Ulong, Double, here()),
    (Float, Int, here()),
    (Float, Uint, here()),
    (Half, Float, here()),
    (Float, Double, here()),
    (Double, Float, here()),
];

const ROUNDED: [(Type, Type, Line); 6] = [
    (Half, Short, here()),
    (Float, Int, here()),
    (Double, Long, here()),
    (Int, Float, here()),
    (Double, Float, here()),
    (Float, Half, here()),
];

const SATURATED: [(Type, Type, Line); 12] = [
    (Half, Char, here()),
    (Half, Uchar, here()),
    (Float, Char, here()),
    (Float, Uchar, here()),
    (Float, Short, here()),
    (Float, Ushort, here()),
    (Double, Int, here()),
    (Double, Uint, here()),
    (Int, Char, here()),
    (Uint, Uchar, here()),
    (Int, Uchar, here()),
    (Uint, Char, here()),
];

pub fn cases() -> Vec<Case> {
    let rounded = |(from, to, line): (Type, Type, Line)| {
        MODES.map(|mode| {
            let test =
                format!("decorate_fp_rounding_mode_{}_{}_{}", mode.0, from.name(), to.name());
            case(from, to, Some(mode), false)
                .declared_at(line)
                .claims((!to.is_float()).then_some(test))
        })
    };
    let saturated = |(from, to, line): (Type, Type, Line)| {
        let test = format!("decorate_saturated_conversion_{}_to_{}", from.name(), to.name());
        // In spite of its name, that test converts to a signed integer.
        let misnamed = (from, to) == (Double, Int);
        case(from, to, None, true)
            .declared_at(line)
            .claims(from.is_float().then_some(test))
            .claims(misnamed.then_some("decorate_saturated_conversion_double_to_uint"))
    };
    (PLAIN.map(|(from, to, line)| case(from, to, None, false).declared_at(line)).into_iter())
        .chain(ROUNDED.into_iter().flat_map(rounded))
        .chain(SATURATED.map(saturated))
        .collect()
}

fn instruction(from: Type, to: Type, saturates: bool) -> Op {
    let is_signed = (from.is_signed_integer(), to.is_signed_integer());
    match (from.is_float(), to.is_float(), is_signed) {
        (true, true, _) => Op::FConvert,
        (true, false, (_, true)) => Op::ConvertFToS,
        (true, false, (_, false)) => Op::ConvertFToU,
        (false, true, (true, _)) => Op::ConvertSToF,
        (false, true, (false, _)) => Op::ConvertUToF,
        (false, false, (true, false)) if saturates => Op::SatConvertSToU,
        (false, false, (false, true)) if saturates => Op::SatConvertUToS,
        (false, false, (true, _)) => Op::SConvert,
        (false, false, (false, _)) => Op::UConvert,
    }
}

fn case(from: Type, to: Type, mode: Option<Mode>, saturates: bool) -> Case {
    let (op, rounding) = (instruction(from, to, saturates), mode.map(|mode| mode.1));
    let model =
        move |profile: &Profile| Conversion::new(from, to, rounding, saturates, profile).model();
    let code = move |s: &Site<'_>| {
        if mode.is_some() || saturates {
            s.m.omit(&[Custom::NoCapture]);
        }
        let result = s.op(op);
        if let Some((_, _, mode)) = mode {
            s.m.decorate(result, operands![Decoration::FPRoundingMode, mode]);
        }
        if saturates && !matches!(op, Op::SatConvertSToU | Op::SatConvertUToS) {
            s.m.decorate(result, operands![Decoration::SaturatedConversion]);
        }
        result
    };
    let modifier = mode.map_or(if saturates { "sat" } else { "default" }, |mode| mode.0);
    let name = format!("convert.{modifier}.{}_to_{}", from.label(), to.label());
    let rule = match (mode, saturates) {
        (Some(_), _) => ROUNDING_MODE,
        (None, true) => SATURATION,
        (None, false) => DEFAULT_ROUNDING,
    };
    Lanes { widths: vec![1, 3], ..Lanes::new(&[from], to, model) }.case(
        &name,
        rule,
        spelled(op),
        code,
    )
}
