//! A sample of `OpenCL.std`. The numeric groups reach all of it under `--compile spirv`.

use harness::Case;
use harness::oracle::Type::{self, *};
use harness::oracle::integer::Builtin;
use harness::oracle::math::{Bounded, Rounded, operations as rules};
use harness::oracle::model::Profile;
use harness::oracle::reference::Function;
use harness::rules::prelude::*;
use rspirv::spirv::CLOp;

use super::Lanes;
use crate::{Line, here};

const INTEGERS: Rule = Rule {
    id: "spirv.extended_integer",
    text: "The integer instructions of OpenCL.std, called by OpExtInst, give exact results, \
           taking their operands as signed or unsigned by their prefix.",
    section: spirv_env("_extended_instruction_sets"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const EXACT_FLOATS: Rule = Rule {
    id: "spirv.extended_exact",
    text: "OpExtInst fabs, copysign, floor, rint, round, fmax, fma and ldexp give the exact or \
           correctly rounded result.",
    section: spirv_env("ulp_values_for_math_instructions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const WITHIN_ULPS: Rule = Rule {
    id: "spirv.extended_ulps",
    text: "OpExtInst sqrt, exp, log and sin are within their bounds in ulps, and right at special \
           values.",
    section: spirv_env("ulp_values_for_math_instructions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

/// With the number of operands.
const INTEGER: [(CLOp, Builtin, Type, usize, Line); 12] = [
    (CLOp::s_abs_diff, Builtin::AbsDiff, Short, 2, here()),
    (CLOp::s_add_sat, Builtin::AddSat, Char, 2, here()),
    (CLOp::u_sub_sat, Builtin::SubSat, Ushort, 2, here()),
    (CLOp::s_hadd, Builtin::Hadd, Int, 2, here()),
    (CLOp::s_max, Builtin::Max, Int, 2, here()),
    (CLOp::u_min, Builtin::Min, Uint, 2, here()),
    (CLOp::s_mul_hi, Builtin::MulHi, Long, 2, here()),
    (CLOp::u_mul_hi, Builtin::MulHi, Uint, 2, here()),
    (CLOp::s_clamp, Builtin::Clamp, Int, 3, here()),
    (CLOp::clz, Builtin::Clz, Uchar, 1, here()),
    (CLOp::ctz, Builtin::Ctz, Uint, 1, here()),
    (CLOp::rotate, Builtin::Rotate, Ulong, 2, here()),
];

type Exact = (CLOp, fn() -> Rounded, Line);

const EXACT: [Exact; 8] = [
    (CLOp::fabs, rules::fabs, here()),
    (CLOp::copysign, rules::copysign, here()),
    (CLOp::floor, rules::floor, here()),
    (CLOp::rint, rules::rint, here()),
    (CLOp::round, rules::round, here()),
    (CLOp::fmax, rules::fmax, here()),
    (CLOp::fma, rules::fma, here()),
    (CLOp::ldexp, rules::ldexp, here()),
];

/// With the ulps of the full profile. The embedded profile has 4 for each.
const BOUNDED: [(CLOp, Function, f64, Line); 4] = [
    (CLOp::sqrt, Function::Sqrt, 3.0, here()),
    (CLOp::exp, Function::Exp, 3.0, here()),
    (CLOp::log, Function::Log, 3.0, here()),
    (CLOp::sin, Function::Sin, 4.0, here()),
];

pub fn cases() -> Vec<Case> {
    let integer = |(op, builtin, ty, arity, line): (CLOp, Builtin, Type, usize, Line)| {
        case(op, INTEGERS, line, Lanes::new(&vec![ty; arity], ty, move |_| builtin.model(ty)))
    };
    let exact = |(op, rule, line): Exact| {
        let operands = rule().of(Float, Default::default()).operands;
        case(
            op,
            EXACT_FLOATS,
            line,
            Lanes::new(&operands, Float, move |p| Box::new(rule().of(Float, p.float))),
        )
    };
    let bounded = |(op, function, ulps, line): (CLOp, Function, f64, Line)| {
        let rule = move |profile: &Profile| {
            let bounded =
                Bounded::new(Float, function, if profile.is_embedded { 4.0 } else { ulps });
            Box::new(Bounded { flushes: profile.float.flushes, ..bounded }) as Box<_>
        };
        case(op, WITHIN_ULPS, line, Lanes::new(&[Float], Float, rule))
    };
    INTEGER.map(integer).into_iter().chain(EXACT.map(exact)).chain(BOUNDED.map(bounded)).collect()
}

fn case(op: CLOp, rule: Rule, line: Line, lanes: Lanes) -> Case {
    let name = format!("extended.{op:?}.{}", lanes.result.label());
    lanes
        .case(&name, rule, format!("OpExtInst {op:?}"), move |s| {
            s.m.extended(op, s.m.ty(s.result), s.operands)
        })
        .declared_at(line)
}
