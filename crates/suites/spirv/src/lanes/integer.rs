//! Integer arithmetic, bit operations, comparisons, and the hints that go with them.

use harness::oracle::Type::{self, *};
use harness::oracle::convert::{greatest, least};
use harness::oracle::integer::Builtin;
use harness::oracle::integer::Operator::{self, *};
use harness::oracle::model::{Operands, Pattern, exact};
use harness::rules::prelude::*;
use harness::{Case, Requirement};
use rspirv::spirv::{Capability, Decoration, Op};

use super::{Lanes, Site, khronos_types, spelled, word};
use crate::builder::{Custom, Value, operands};
use crate::{Claims, Line, here};

const ARITHMETIC: Rule = Rule {
    id: "spirv.integer_arithmetic",
    text: "OpIAdd, OpISub, OpIMul and OpSNegate wrap at the width of their type, and OpUDiv, \
           OpSDiv, OpUMod and OpSRem divide toward zero, as unsigned or signed.",
    section: spirv_env("_supported_spir_v_versions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const MODULO: Rule = Rule {
    id: "spirv.signed_modulo",
    text: "OpSMod gives the remainder that has the sign of the divisor.",
    section: spirv_env("_supported_spir_v_versions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const BITS: Rule = Rule {
    id: "spirv.integer_bits",
    text: "OpNot, OpBitwiseAnd, OpBitwiseOr, OpBitwiseXor, OpBitCount and the shifts work on \
           exactly the bits of their type, and only OpShiftRightArithmetic copies the sign.",
    section: spirv_env("_supported_spir_v_versions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const RELATIONS: Rule = Rule {
    id: "spirv.integer_relation",
    text: "OpIEqual, OpULessThan, OpSLessThan and their kin compare each component, as unsigned \
           or signed by their name.",
    section: spirv_env("_supported_spir_v_versions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const NO_WRAP: Rule = Rule {
    id: "spirv.no_wrap",
    text: "NoSignedWrap and NoUnsignedWrap on OpIAdd, OpISub, OpIMul, OpShiftLeftLogical or \
           OpSNegate change no result that does not wrap.",
    section: spirv_env("opencl_extensions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const EXPECT: Rule = Rule {
    id: "spirv.expect",
    text: "OpExpectKHR gives back its value, whether or not that is the expected one.",
    section: spirv_env("opencl_extensions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const SIZES: [Type; 4] = [Char, Short, Int, Long];

/// How an instruction takes the bits of its operands. Unsigned arithmetic wraps.
type Reading = fn(Type) -> Type;

const OPERATORS: [(Op, Operator, Reading, Line); 15] = [
    (Op::IAdd, Add, Type::unsigned, here()),
    (Op::ISub, Subtract, Type::unsigned, here()),
    (Op::IMul, Multiply, Type::unsigned, here()),
    (Op::SNegate, Negate, Type::unsigned, here()),
    (Op::UDiv, Divide, Type::unsigned, here()),
    (Op::SDiv, Divide, Type::signed, here()),
    (Op::UMod, Remainder, Type::unsigned, here()),
    (Op::SRem, Remainder, Type::signed, here()),
    (Op::Not, Complement, Type::unsigned, here()),
    (Op::BitwiseAnd, And, Type::unsigned, here()),
    (Op::BitwiseOr, Or, Type::unsigned, here()),
    (Op::BitwiseXor, Xor, Type::unsigned, here()),
    (Op::ShiftLeftLogical, ShiftLeft, Type::unsigned, here()),
    (Op::ShiftRightLogical, ShiftRight, Type::unsigned, here()),
    (Op::ShiftRightArithmetic, ShiftRight, Type::signed, here()),
];

const COMPARISONS: [(Op, Operator, Reading, Line); 10] = [
    (Op::IEqual, Equal, Type::unsigned, here()),
    (Op::INotEqual, NotEqual, Type::unsigned, here()),
    (Op::ULessThan, Less, Type::unsigned, here()),
    (Op::SLessThan, Less, Type::signed, here()),
    (Op::ULessThanEqual, LessEqual, Type::unsigned, here()),
    (Op::SLessThanEqual, LessEqual, Type::signed, here()),
    (Op::UGreaterThan, Greater, Type::unsigned, here()),
    (Op::SGreaterThan, Greater, Type::signed, here()),
    (Op::UGreaterThanEqual, GreaterEqual, Type::unsigned, here()),
    (Op::SGreaterThanEqual, GreaterEqual, Type::signed, here()),
];

/// With the Khronos suite's word for it, and the result without wrapping.
type Unwrapped = (Op, Operator, &'static str, fn(i128, i128) -> i128, Line);

const UNWRAPPED: [Unwrapped; 5] = [
    (Op::IAdd, Add, "fadd", |x, y| x + y, here()),
    (Op::ISub, Subtract, "fsub", |x, y| x - y, here()),
    (Op::IMul, Multiply, "fmul", |x, y| x * y, here()),
    (Op::ShiftLeftLogical, ShiftLeft, "fshiftleft", |x, y| x << y, here()),
    (Op::SNegate, Negate, "fnegate", |x, _| -x, here()),
];

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for size in SIZES {
        cases.extend(OPERATORS.map(|(op, operator, reading, line)| {
            arithmetic(op, operator, reading(size)).declared_at(line)
        }));
        cases.extend([modulo(size), bit_count(size), expect(size)]);
    }
    for size in [Char, Int] {
        cases.extend(COMPARISONS.map(|(op, operator, reading, line)| {
            lanes(operator, reading(size))
                .case(&name(op, size), RELATIONS, spelled(op), move |s| s.truth(s.test(op)))
                .declared_at(line)
        }));
    }
    for (row, ty) in UNWRAPPED.into_iter().flat_map(|row| [(row, Int), (row, Uint)]) {
        // A negation takes only the signed decoration.
        if (row.0, ty) != (Op::SNegate, Uint) {
            cases.extend([no_wrap(row, ty, false), no_wrap(row, ty, true)]);
        }
    }
    cases.push(expect_bool());
    cases
}

fn name(op: Op, ty: Type) -> String {
    format!("integer.{}.i{}", word(op), ty.bits())
}

fn value(ty: Type, bits: u64) -> i128 {
    least(ty) + i128::from(ty.rank(bits))
}

fn lanes(operator: Operator, ty: Type) -> Lanes {
    let arity = if matches!(operator, Negate | Complement) { 1 } else { 2 };
    // Unlike OpenCL C, SPIR-V does not reduce the count of a shift.
    let is_shift = matches!(operator, ShiftLeft | ShiftRight);
    Lanes {
        is_defined: Box::new(move |[_, count, _]| !is_shift || count < ty.bits().into()),
        ..Lanes::new(&vec![ty; arity], ty, move |_| operator.model(ty))
    }
}

fn arithmetic(op: Op, operator: Operator, ty: Type) -> Case {
    let rule = match operator {
        Complement | And | Or | Xor | ShiftLeft | ShiftRight => BITS,
        _ => ARITHMETIC,
    };
    let case = lanes(operator, ty).case(&name(op, ty), rule, spelled(op), move |s| s.op(op));
    let test = match op {
        Op::SNegate if ty != Uchar => "neg",
        Op::Not if ty != Uchar => "not",
        _ => return case,
    };
    case.claims(khronos_types(ty.signed(), &[Int]).iter().map(|name| format!("op_{test}_{name}")))
}

/// The remainder with the sign of the divisor, which OpenCL C has no operator for.
fn modulo(ty: Type) -> Case {
    let pattern = move |[x, y, _]: Operands| match (value(ty, x), value(ty, y)) {
        (x, y) if y == 0 || (x, y) == (least(ty), -1) => Pattern::UNDEFINED,
        (x, y) => Pattern::bits(ty, ((x % y + y) % y) as u64 & ty.mask()),
    };
    Lanes::new(&[ty, ty], ty, move |_| exact(pattern)).case(
        &name(Op::SMod, ty),
        MODULO,
        "OpSMod",
        |s| s.op(Op::SMod),
    )
}

fn bit_count(ty: Type) -> Case {
    Lanes::new(&[ty], ty, move |_| Builtin::Popcount.model(ty)).case(
        &name(Op::BitCount, ty),
        BITS,
        "OpBitCount",
        |s| s.op(Op::BitCount),
    )
}

/// The decorations came with an extension, and are part of SPIR-V 1.4.
fn no_wrap((op, operator, test, unwrapped, line): Unwrapped, ty: Type, is_core: bool) -> Case {
    const EXTENSION: &str = "cl_khr_spirv_no_integer_wrap_decoration";
    let plain = lanes(operator, ty.unsigned());
    let fits = move |[x, y, _]: Operands| {
        (least(ty)..=greatest(ty)).contains(&unwrapped(value(ty, x), value(ty, y)))
    };
    let lanes = Lanes {
        minor: if is_core { 4 } else { 0 },
        is_defined: Box::new(move |x| (plain.is_defined)(x) && fits(x)),
        ..plain
    };
    let (label, decoration) = match ty {
        Int => ("no_signed_wrap", Decoration::NoSignedWrap),
        _ => ("no_unsigned_wrap", Decoration::NoUnsignedWrap),
    };
    let (suffix, prefix) = if is_core { ("", "spirv14") } else { ("_khr", "ext_cl_khr_spirv") };
    let code = move |s: &Site<'_>| {
        s.m.omit(&[Custom::NoCapture]);
        if !is_core {
            s.m.extension("SPV_KHR_no_integer_wrap_decoration");
        }
        s.m.decorate(s.op(op), operands![decoration])
    };
    (lanes.case(&format!("integer.{}.{label}{suffix}", word(op)), NO_WRAP, spelled(op), code))
        .declared_at(line)
        .requires((!is_core).then_some(Requirement::Extension(EXTENSION)))
        .claims([format!("{prefix}_no_integer_wrap_decoration_{test}_{}", ty.name())])
}

fn expecting(s: &Site<'_>, value: Value) -> Value {
    s.m.omit(&[Custom::KernelNames]);
    s.m.extension("SPV_KHR_expect_assume");
    s.m.capability(Capability::ExpectAssumeKHR);
    s.m.apply(Op::ExpectKHR, &[value, s.m.global(Op::ConstantNull, value.ty, Vec::new())])
}

/// A value stays what it is, whether or not it is the one expected.
#[track_caller]
fn expect_case(name: &str, lanes: Lanes, code: fn(&Site<'_>) -> Value) -> Case {
    Lanes { widths: vec![1, 2, 3, 4, 8, 16], ..lanes }
        .case(&format!("integer.expect.{name}"), EXPECT, "OpExpectKHR", code)
        .requires([Requirement::Extension("cl_khr_expect_assume")])
        .claims(["op_expect"])
}

fn expect(ty: Type) -> Case {
    let lanes = Lanes::new(&[ty], ty, move |_| Plus.model(ty));
    expect_case(&format!("i{}", ty.bits()), lanes, |s| expecting(s, s.operands[0]))
}

fn expect_bool() -> Case {
    expect_case("bool", lanes(Less, Int), |s| s.truth(expecting(s, s.test(Op::SLessThan))))
}
