//! Floating-point arithmetic and comparisons.

use harness::oracle::Type::{self, *};
use harness::oracle::math::{Bounded, Rounded, operations as rules};
use harness::oracle::reference::Function;
use harness::oracle::relational::Relation::{self, *};
use harness::oracle::rule::{Operands, Profile, Rule, finite_only};
use harness::oracle::with_scalar;
use harness::{Case, Result, Source, Test};
use rspirv::spirv::{Decoration, FPFastMathMode, Op};

use super::{Customary, Lanes, Site, khronos_types, word};
use crate::Claims;
use crate::builder::{Shape, operands};

const ACCURACY: &str = "SPIR-V Environment, Relative Error as ULPs";

type ChooseRule = fn(Type, &Profile) -> Box<dyn Rule>;

/// With the Khronos suite's word for each.
const ARITHMETIC: [(Op, &str, ChooseRule); 4] = [
    (Op::FAdd, "fadd", |ty, profile| basic(rules::add(), ty, profile)),
    (Op::FSub, "fsub", |ty, profile| basic(rules::subtract(), ty, profile)),
    (Op::FMul, "fmul", |ty, profile| basic(rules::multiply(), ty, profile)),
    (Op::FDiv, "fdiv", quotient),
];

/// Each is the relation, or with `false` its opposite.
const TESTS: [(Op, Relation, bool); 19] = [
    (Op::FOrdEqual, Equal, true),
    (Op::FOrdNotEqual, LessGreater, true),
    (Op::FOrdLessThan, Less, true),
    (Op::FOrdLessThanEqual, LessEqual, true),
    (Op::FOrdGreaterThan, Greater, true),
    (Op::FOrdGreaterThanEqual, GreaterEqual, true),
    (Op::FUnordEqual, LessGreater, false),
    (Op::FUnordNotEqual, NotEqual, true),
    (Op::FUnordLessThan, GreaterEqual, false),
    (Op::FUnordLessThanEqual, Greater, false),
    (Op::FUnordGreaterThan, LessEqual, false),
    (Op::FUnordGreaterThanEqual, Less, false),
    (Op::Ordered, Ordered, true),
    (Op::Unordered, Unordered, true),
    (Op::IsNan, Nan, true),
    (Op::IsInf, Infinite, true),
    (Op::IsFinite, Finite, true),
    (Op::IsNormal, Normal, true),
    (Op::SignBitSet, SignBit, true),
];

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for ty in Type::FLOATS {
        cases.extend(ARITHMETIC.map(|row| arithmetic(row, ty)));
        cases.extend([negate(ty), times_scalar(ty)]);
    }
    cases.extend(ARITHMETIC.map(finite));
    cases.extend(TESTS.map(test));
    cases
}

fn name(op: Op, ty: Type) -> String {
    format!("float.{}.{}", word(op), ty.label())
}

fn basic(operation: Rounded, ty: Type, profile: &Profile) -> Box<dyn Rule> {
    let rule = operation.of(ty, profile.of(ty));
    // The API's chapter on the embedded profile.
    Box::new(if profile.is_embedded && ty == Float { rule.ignoring_zero_sign() } else { rule })
}

fn quotient(ty: Type, profile: &Profile) -> Box<dyn Rule> {
    let ulps = match (ty, profile.is_embedded) {
        (Double, false) => return basic(rules::divide(), ty, profile),
        (Half, _) => 1.0,
        (_, false) => 2.5,
        (_, true) => 3.0,
    };
    let (flushes, truncates) = (profile.of(ty).flushes, profile.of(ty).truncates);
    Box::new(Bounded { flushes, truncates, ..Bounded::new(ty, Function::Divide, ulps) })
}

fn arithmetic((op, test, rule): (Op, &str, ChooseRule), ty: Type) -> Case {
    // A correctly rounded result is the same from any language.
    let has_twin = op == Op::FDiv && ty != Double;
    let lanes = Lanes::new(&[ty, ty], ty, move |profile| rule(ty, profile));
    let vector = format!("{}{}", ty.name(), lanes.widths[1]);
    let types = khronos_types(ty, &[Float, Double]);
    // The Khronos suite builds and checks the two modes alike.
    let tests = types
        .iter()
        .flat_map(|ty| ["regular", "fast"].map(|mode| format!("op_{test}_{ty}_{mode}")));
    let case = Lanes { customary: has_twin.then_some(as_from_source as Customary), ..lanes }
        .case(&name(op, ty), ACCURACY, move |s| s.op(op))
        .claims(tests);
    if !has_twin {
        return case;
    }
    let source = Source::new(include_str!("divide.cl")).define("VECTOR", vector).apart();
    case.program(with_scalar!(ty, T => source.define_type::<T>("T")))
}

/// The same quotients from OpenCL C.
fn as_from_source(
    t: &Test<'_>,
    lanes: &Lanes,
    width: u32,
    inputs: &[Operands],
) -> Result<Vec<Option<u64>>> {
    let kernel = t.kernel(if width == 1 { "scalars" } else { "vectors" })?;
    let results = lanes.launch(t, &kernel, width, inputs)?;
    let results = Shape::Scalar(lanes.result).loaded(results.values());
    Ok(results.into_iter().map(|bits| (!lanes.result.is_nan(bits)).then_some(bits)).collect())
}

/// A promise of no infinity and no NaN leaves every other result as it was.
fn finite((op, _, rule): (Op, &str, ChooseRule)) -> Case {
    let rule =
        move |profile: &Profile| finite_only(rule(Float, profile), &[Float; 2], &[Float], |_| true);
    let code = move |s: &Site<'_>| {
        let mode = FPFastMathMode::NOT_NAN | FPFastMathMode::NOT_INF;
        s.m.decorate(s.op(op), operands![Decoration::FPFastMathMode, mode])
    };
    let name = format!("float.{}.finite_f32", word(op));
    Lanes::new(&[Float; 2], Float, rule).case(&name, "SPIR-V, FP Fast Math Mode", code)
}

fn negate(ty: Type) -> Case {
    // The Khronos suite compares the bits of halves, NaNs and subnormals too.
    let flipped: Customary =
        |_, _, _, inputs| Ok(inputs.iter().map(|[x, ..]| Some(x ^ Half.sign_bit())).collect());
    let lanes =
        Lanes::new(&[ty], ty, move |profile| Box::new(rules::negation().of(ty, profile.of(ty))));
    Lanes { customary: (ty == Half).then_some(flipped), ..lanes }
        .case(&name(Op::FNegate, ty), "SPIR-V, OpFNegate", |s| s.op(Op::FNegate))
        .claims(khronos_types(ty, &[Float]).iter().map(|ty| format!("op_neg_{ty}")))
}

fn times_scalar(ty: Type) -> Case {
    let lanes = Lanes::new(&[ty, ty], ty, move |profile| basic(rules::multiply(), ty, profile));
    let code = move |s: &Site<'_>| {
        let scalar = s.m.extract(s.operands[1], 0, Shape::Scalar(ty));
        s.m.apply(Op::VectorTimesScalar, &[s.operands[0], scalar])
    };
    Lanes { widths: vec![3, 4], shares_second: true, ..lanes }
        .case(&name(Op::VectorTimesScalar, ty), "SPIR-V, OpVectorTimesScalar", code)
        .claims([format!("op_vector_times_scalar_{}", ty.name())])
}

fn test((op, relation, holds): (Op, Relation, bool)) -> Case {
    let arity = if matches!(relation, Nan | Infinite | Finite | Normal | SignBit) { 1 } else { 2 };
    let code = move |s: &Site<'_>| match holds {
        true => s.truth(s.test(op)),
        false => s.truth(s.m.apply(Op::LogicalNot, &[s.test(op)])),
    };
    Lanes::new(&vec![Float; arity], Int, move |profile| relation.rule(Float, profile)).case(
        &name(op, Float),
        "SPIR-V, Relational and Logical Instructions",
        code,
    )
}
