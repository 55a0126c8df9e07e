//! Conversions, with their rounding modes and saturation.

use harness::Case;
use harness::oracle::Rounding;
use harness::oracle::Type::{self, *};
use harness::oracle::convert::Conversion;
use harness::oracle::rule::Profile;
use rspirv::spirv::{Decoration, FPRoundingMode, Op};

use super::{Lanes, Site};
use crate::Claims;
use crate::builder::operands;

type Mode = (&'static str, Rounding, FPRoundingMode);

const MODES: [Mode; 4] = [
    ("rte", Rounding::NearestEven, FPRoundingMode::RTE),
    ("rtz", Rounding::TowardZero, FPRoundingMode::RTZ),
    ("rtp", Rounding::Up, FPRoundingMode::RTP),
    ("rtn", Rounding::Down, FPRoundingMode::RTN),
];

/// From the first type to the second. A narrowing wraps, as it does to an unsigned type.
const PLAIN: [(Type, Type); 14] = [
    (Char, Int),
    (Uchar, Uint),
    (Int, Long),
    (Uint, Ulong),
    (Int, Uchar),
    (Ulong, Ushort),
    (Int, Float),
    (Uint, Float),
    (Ulong, Double),
    (Float, Int),
    (Float, Uint),
    (Half, Float),
    (Float, Double),
    (Double, Float),
];

const ROUNDED: [(Type, Type); 6] =
    [(Half, Short), (Float, Int), (Double, Long), (Int, Float), (Double, Float), (Float, Half)];

const SATURATED: [(Type, Type); 12] = [
    (Half, Char),
    (Half, Uchar),
    (Float, Char),
    (Float, Uchar),
    (Float, Short),
    (Float, Ushort),
    (Double, Int),
    (Double, Uint),
    (Int, Char),
    (Uint, Uchar),
    (Int, Uchar),
    (Uint, Char),
];

pub fn cases() -> Vec<Case> {
    let rounded = |(from, to): (Type, Type)| {
        MODES.map(|mode| {
            let test =
                format!("decorate_fp_rounding_mode_{}_{}_{}", mode.0, from.name(), to.name());
            case(from, to, Some(mode), false).claims((!to.is_float()).then_some(test))
        })
    };
    let saturated = |(from, to): (Type, Type)| {
        let test = format!("decorate_saturated_conversion_{}_to_{}", from.name(), to.name());
        case(from, to, None, true).claims(from.is_float().then_some(test))
    };
    (PLAIN.map(|(from, to)| case(from, to, None, false)).into_iter())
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
    let rule =
        move |profile: &Profile| Conversion::new(from, to, rounding, saturates, profile).rule();
    let code = move |s: &Site<'_>| {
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
    Lanes { widths: vec![1, 3], ..Lanes::new(&[from], to, rule) }.case(
        &name,
        "SPIR-V Environment, Rounding Modes for Conversions and Out-of-Range Conversions",
        code,
    )
}
