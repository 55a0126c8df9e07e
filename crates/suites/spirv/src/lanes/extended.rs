//! A sample of `OpenCL.std`. The numeric groups reach all of it under `--compile spirv`.

use harness::Case;
use harness::oracle::Type::{self, *};
use harness::oracle::integer::Builtin;
use harness::oracle::math::{Bounded, Rounded, operations as rules};
use harness::oracle::reference::Function;
use harness::oracle::rule::Profile;
use rspirv::spirv::CLOp;

use super::Lanes;

/// With the number of operands.
const INTEGER: [(CLOp, Builtin, Type, usize); 12] = [
    (CLOp::s_abs_diff, Builtin::AbsDiff, Short, 2),
    (CLOp::s_add_sat, Builtin::AddSat, Char, 2),
    (CLOp::u_sub_sat, Builtin::SubSat, Ushort, 2),
    (CLOp::s_hadd, Builtin::Hadd, Int, 2),
    (CLOp::s_max, Builtin::Max, Int, 2),
    (CLOp::u_min, Builtin::Min, Uint, 2),
    (CLOp::s_mul_hi, Builtin::MulHi, Long, 2),
    (CLOp::u_mul_hi, Builtin::MulHi, Uint, 2),
    (CLOp::s_clamp, Builtin::Clamp, Int, 3),
    (CLOp::clz, Builtin::Clz, Uchar, 1),
    (CLOp::ctz, Builtin::Ctz, Uint, 1),
    (CLOp::rotate, Builtin::Rotate, Ulong, 2),
];

type Exact = (CLOp, fn() -> Rounded);

const EXACT: [Exact; 8] = [
    (CLOp::fabs, rules::fabs),
    (CLOp::copysign, rules::copysign),
    (CLOp::floor, rules::floor),
    (CLOp::rint, rules::rint),
    (CLOp::round, rules::round),
    (CLOp::fmax, rules::fmax),
    (CLOp::fma, rules::fma),
    (CLOp::ldexp, rules::ldexp),
];

/// With the ulps of the full profile. The embedded profile has 4 for each.
const BOUNDED: [(CLOp, Function, f64); 4] = [
    (CLOp::sqrt, Function::Sqrt, 3.0),
    (CLOp::exp, Function::Exp, 3.0),
    (CLOp::log, Function::Log, 3.0),
    (CLOp::sin, Function::Sin, 4.0),
];

pub fn cases() -> Vec<Case> {
    let integer = |(op, builtin, ty, arity): (CLOp, Builtin, Type, usize)| {
        case(op, Lanes::new(&vec![ty; arity], ty, move |_| builtin.rule(ty)))
    };
    let exact = |(op, rule): Exact| {
        let operands = rule().of(Float, Default::default()).operands;
        case(op, Lanes::new(&operands, Float, move |p| Box::new(rule().of(Float, p.float))))
    };
    let bounded = |(op, function, ulps): (CLOp, Function, f64)| {
        let rule = move |profile: &Profile| {
            let bounded =
                Bounded::new(Float, function, if profile.is_embedded { 4.0 } else { ulps });
            Box::new(Bounded { flushes: profile.float.flushes, ..bounded }) as Box<_>
        };
        case(op, Lanes::new(&[Float], Float, rule))
    };
    INTEGER.map(integer).into_iter().chain(EXACT.map(exact)).chain(BOUNDED.map(bounded)).collect()
}

fn case(op: CLOp, lanes: Lanes) -> Case {
    let name = format!("extended.{op:?}.{}", lanes.result.label());
    lanes.case(
        &name,
        "OpenCL Extended Instruction Set, and SPIR-V Environment, Relative Error as ULPs",
        move |s| s.m.extended(op, s.m.ty(s.result), s.operands),
    )
}
