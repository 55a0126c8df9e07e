//! Integer arithmetic, bit operations, comparisons, and the hints that go with them.

use harness::oracle::Type::{self, *};
use harness::oracle::convert::{greatest, least};
use harness::oracle::integer::Builtin;
use harness::oracle::integer::Operator::{self, *};
use harness::oracle::rule::{Operands, Pattern, exact};
use harness::{Case, Requirement};
use rspirv::spirv::{Capability, Decoration, Op};

use super::{Lanes, Site, khronos_types, word};
use crate::Claims;
use crate::builder::{Value, operands};

const ARITHMETIC: &str = "SPIR-V, Arithmetic Instructions and Bit Instructions";
const SIZES: [Type; 4] = [Char, Short, Int, Long];

/// How an instruction takes the bits of its operands. Unsigned arithmetic wraps.
type Reading = fn(Type) -> Type;

const OPERATORS: [(Op, Operator, Reading); 15] = [
    (Op::IAdd, Add, Type::unsigned),
    (Op::ISub, Subtract, Type::unsigned),
    (Op::IMul, Multiply, Type::unsigned),
    (Op::SNegate, Negate, Type::unsigned),
    (Op::UDiv, Divide, Type::unsigned),
    (Op::SDiv, Divide, Type::signed),
    (Op::UMod, Remainder, Type::unsigned),
    (Op::SRem, Remainder, Type::signed),
    (Op::Not, Complement, Type::unsigned),
    (Op::BitwiseAnd, And, Type::unsigned),
    (Op::BitwiseOr, Or, Type::unsigned),
    (Op::BitwiseXor, Xor, Type::unsigned),
    (Op::ShiftLeftLogical, ShiftLeft, Type::unsigned),
    (Op::ShiftRightLogical, ShiftRight, Type::unsigned),
    (Op::ShiftRightArithmetic, ShiftRight, Type::signed),
];

const COMPARISONS: [(Op, Operator, Reading); 10] = [
    (Op::IEqual, Equal, Type::unsigned),
    (Op::INotEqual, NotEqual, Type::unsigned),
    (Op::ULessThan, Less, Type::unsigned),
    (Op::SLessThan, Less, Type::signed),
    (Op::ULessThanEqual, LessEqual, Type::unsigned),
    (Op::SLessThanEqual, LessEqual, Type::signed),
    (Op::UGreaterThan, Greater, Type::unsigned),
    (Op::SGreaterThan, Greater, Type::signed),
    (Op::UGreaterThanEqual, GreaterEqual, Type::unsigned),
    (Op::SGreaterThanEqual, GreaterEqual, Type::signed),
];

/// With the Khronos suite's word for it, and the result without wrapping.
type Unwrapped = (Op, Operator, &'static str, fn(i128, i128) -> i128);

const UNWRAPPED: [Unwrapped; 5] = [
    (Op::IAdd, Add, "fadd", |x, y| x + y),
    (Op::ISub, Subtract, "fsub", |x, y| x - y),
    (Op::IMul, Multiply, "fmul", |x, y| x * y),
    (Op::ShiftLeftLogical, ShiftLeft, "fshiftleft", |x, y| x << y),
    (Op::SNegate, Negate, "fnegate", |x, _| -x),
];

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for size in SIZES {
        cases.extend(
            OPERATORS.map(|(op, operator, reading)| arithmetic(op, operator, reading(size))),
        );
        cases.extend([modulo(size), bit_count(size), expect(size)]);
    }
    for size in [Char, Int] {
        cases.extend(COMPARISONS.map(|(op, operator, reading)| {
            lanes(operator, reading(size)).case(
                &name(op, size),
                "SPIR-V, Relational and Logical Instructions",
                move |s| s.truth(s.test(op)),
            )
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
        ..Lanes::new(&vec![ty; arity], ty, move |_| operator.rule(ty))
    }
}

fn arithmetic(op: Op, operator: Operator, ty: Type) -> Case {
    let case = lanes(operator, ty).case(&name(op, ty), ARITHMETIC, move |s| s.op(op));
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
    Lanes::new(&[ty, ty], ty, move |_| exact(pattern))
        .case(&name(Op::SMod, ty), ARITHMETIC, |s| s.op(Op::SMod))
}

fn bit_count(ty: Type) -> Case {
    Lanes::new(&[ty], ty, move |_| Builtin::Popcount.rule(ty)).case(
        &name(Op::BitCount, ty),
        ARITHMETIC,
        |s| s.op(Op::BitCount),
    )
}

/// The decorations came with an extension, and are part of SPIR-V 1.4.
fn no_wrap((op, operator, test, unwrapped): Unwrapped, ty: Type, is_core: bool) -> Case {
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
        if !is_core {
            s.m.extension("SPV_KHR_no_integer_wrap_decoration");
        }
        s.m.decorate(s.op(op), operands![decoration])
    };
    (lanes.case(&format!("integer.{}.{label}{suffix}", word(op)), "SPIR-V, Decoration", code))
        .requires((!is_core).then_some(Requirement::Extension(EXTENSION)))
        .claims([format!("{prefix}_no_integer_wrap_decoration_{test}_{}", ty.name())])
}

fn expecting(s: &Site<'_>, value: Value) -> Value {
    s.m.extension("SPV_KHR_expect_assume");
    s.m.capability(Capability::ExpectAssumeKHR);
    s.m.apply(Op::ExpectKHR, &[value, s.m.global(Op::ConstantNull, value.ty, Vec::new())])
}

/// A value stays what it is, whether or not it is the one expected.
fn expect_case(name: &str, lanes: Lanes, code: fn(&Site<'_>) -> Value) -> Case {
    Lanes { widths: vec![1, 2, 3, 4, 8, 16], ..lanes }
        .case(&format!("integer.expect.{name}"), "SPV_KHR_expect_assume", code)
        .requires([Requirement::Extension("cl_khr_expect_assume")])
        .claims(["op_expect"])
}

fn expect(ty: Type) -> Case {
    let lanes = Lanes::new(&[ty], ty, move |_| Plus.rule(ty));
    expect_case(&format!("i{}", ty.bits()), lanes, |s| expecting(s, s.operands[0]))
}

fn expect_bool() -> Case {
    expect_case("bool", lanes(Less, Int), |s| s.truth(expecting(s, s.test(Op::SLessThan))))
}
