//! Floating-point arithmetic and comparisons.

use harness::oracle::Type::{self, *};
use harness::oracle::math::{Bounded, Rounded, operations as rules};
use harness::oracle::model::{Model, Operands, Profile, finite_only};
use harness::oracle::reference::Function;
use harness::oracle::relational::Relation::{self, *};
use harness::oracle::with_scalar;
use harness::rules::prelude::*;
use harness::{Case, Result, Source, Test};
use rspirv::spirv::{Decoration, FPFastMathMode, Op};

use super::{Lanes, Site, Usual, khronos_types, spelled, word};
use crate::builder::{Shape, operands};
use crate::{Claims, Line, here};

const ACCURACY: Rule = Rule {
    id: "spirv.float_arithmetic",
    text: "OpFAdd, OpFSub and OpFMul are correctly rounded, and OpFDiv is within its bound in \
           ulps.",
    section: spirv_env("relative-error-as-ulps"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const SAME_QUOTIENT: Rule = Rule {
    id: "spirv.same_quotient",
    text: "OpFDiv gives the same bits as / in OpenCL C, though any result within the bound is \
           allowed.",
    section: spirv_env("relative-error-as-ulps"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

const FAST_MATH_MODE: Rule = Rule {
    id: "spirv.fast_math_mode",
    text: "FPFastMathMode with NotNaN and NotInf leaves OpFAdd, OpFSub, OpFMul and OpFDiv as \
           accurate as ever on finite values.",
    section: spirv_env("relative-error-as-ulps"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const NEGATION: Rule = Rule {
    id: "spirv.float_negate",
    text: "OpFNegate gives the same magnitude with the other sign.",
    section: spirv_env("relative-error-as-ulps"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const ONLY_SIGN_FLIPS: Rule = Rule {
    id: "spirv.half_negate_bits",
    text: "OpFNegate changes only the sign bit of a half, though a NaN may change and a subnormal \
           may be flushed.",
    section: spirv_env("relative-error-as-ulps"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

const TIMES_SCALAR: Rule = Rule {
    id: "spirv.vector_times_scalar",
    text: "OpVectorTimesScalar gives the correctly rounded product of each component and the \
           scalar.",
    section: spirv_env("relative-error-as-ulps"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const RELATIONS: Rule = Rule {
    id: "spirv.float_relation",
    text: "OpFOrdEqual and its kin are false with a NaN, OpFUnordEqual and its kin true, and \
           OpIsNan and the other tests classify each component exactly.",
    section: spirv_env("_supported_spir_v_versions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

type ChooseModel = fn(Type, &Profile) -> Box<dyn Model>;

/// With the Khronos suite's word for each.
const ARITHMETIC: [(Op, &str, ChooseModel, Line); 4] = [
    (Op::FAdd, "fadd", |ty, profile| basic(rules::add(), ty, profile), here()),
    (Op::FSub, "fsub", |ty, profile| basic(rules::subtract(), ty, profile), here()),
    (Op::FMul, "fmul", |ty, profile| basic(rules::multiply(), ty, profile), here()),
    (Op::FDiv, "fdiv", quotient, here()),
];

/// Each is the relation, or with `false` its opposite.
const TESTS: [(Op, Relation, bool, Line); 19] = [
    (Op::FOrdEqual, Equal, true, here()),
    (Op::FOrdNotEqual, LessGreater, true, here()),
    (Op::FOrdLessThan, Less, true, here()),
    (Op::FOrdLessThanEqual, LessEqual, true, here()),
    (Op::FOrdGreaterThan, Greater, true, here()),
    (Op::FOrdGreaterThanEqual, GreaterEqual, true, here()),
    (Op::FUnordEqual, LessGreater, false, here()),
    (Op::FUnordNotEqual, NotEqual, true, here()),
    (Op::FUnordLessThan, GreaterEqual, false, here()),
    (Op::FUnordLessThanEqual, Greater, false, here()),
    (Op::FUnordGreaterThan, LessEqual, false, here()),
    (Op::FUnordGreaterThanEqual, Less, false, here()),
    (Op::Ordered, Ordered, true, here()),
    (Op::Unordered, Unordered, true, here()),
    (Op::IsNan, Nan, true, here()),
    (Op::IsInf, Infinite, true, here()),
    (Op::IsFinite, Finite, true, here()),
    (Op::IsNormal, Normal, true, here()),
    (Op::SignBitSet, SignBit, true, here()),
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

fn basic(operation: Rounded, ty: Type, profile: &Profile) -> Box<dyn Model> {
    let model = operation.of(ty, profile.of(ty));
    // The API's chapter on the embedded profile.
    Box::new(if profile.is_embedded && ty == Float { model.ignoring_zero_sign() } else { model })
}

fn quotient(ty: Type, profile: &Profile) -> Box<dyn Model> {
    let ulps = match (ty, profile.is_embedded) {
        (Double, false) => return basic(rules::divide(), ty, profile),
        (Half, _) => 1.0,
        (_, false) => 2.5,
        (_, true) => 3.0,
    };
    let (flushes, truncates) = (profile.of(ty).flushes, profile.of(ty).truncates);
    Box::new(Bounded { flushes, truncates, ..Bounded::new(ty, Function::Divide, ulps) })
}

fn arithmetic((op, test, model, line): (Op, &str, ChooseModel, Line), ty: Type) -> Case {
    // A correctly rounded result is the same from any language.
    let has_twin = op == Op::FDiv && ty != Double;
    let lanes = Lanes::new(&[ty, ty], ty, move |profile| model(ty, profile));
    let vector = format!("{}{}", ty.name(), lanes.widths[1]);
    let types = khronos_types(ty, &[Float, Double]);
    // The Khronos suite builds and checks the two modes alike.
    let tests = types
        .iter()
        .flat_map(|ty| ["regular", "fast"].map(|mode| format!("op_{test}_{ty}_{mode}")));
    let case =
        Lanes { usual: has_twin.then_some((SAME_QUOTIENT, as_from_source as Usual)), ..lanes }
            .case(&name(op, ty), ACCURACY, spelled(op), move |s| s.op(op))
            .declared_at(line)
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
fn finite((op, _, model, line): (Op, &str, ChooseModel, Line)) -> Case {
    let model = move |profile: &Profile| {
        finite_only(model(Float, profile), &[Float; 2], &[Float], |_| true)
    };
    let code = move |s: &Site<'_>| {
        let mode = FPFastMathMode::NOT_NAN | FPFastMathMode::NOT_INF;
        s.m.decorate(s.op(op), operands![Decoration::FPFastMathMode, mode])
    };
    let name = format!("float.{}.finite_f32", word(op));
    Lanes::new(&[Float; 2], Float, model)
        .case(&name, FAST_MATH_MODE, spelled(op), code)
        .declared_at(line)
}

fn negate(ty: Type) -> Case {
    // The Khronos suite compares the bits of halves, NaNs and subnormals too.
    let flipped: Usual =
        |_, _, _, inputs| Ok(inputs.iter().map(|[x, ..]| Some(x ^ Half.sign_bit())).collect());
    let lanes =
        Lanes::new(&[ty], ty, move |profile| Box::new(rules::negation().of(ty, profile.of(ty))));
    Lanes { usual: (ty == Half).then_some((ONLY_SIGN_FLIPS, flipped)), ..lanes }
        .case(&name(Op::FNegate, ty), NEGATION, "OpFNegate", |s| s.op(Op::FNegate))
        .claims(khronos_types(ty, &[Float]).iter().map(|ty| format!("op_neg_{ty}")))
}

fn times_scalar(ty: Type) -> Case {
    let lanes = Lanes::new(&[ty, ty], ty, move |profile| basic(rules::multiply(), ty, profile));
    let code = move |s: &Site<'_>| {
        let scalar = s.m.extract(s.operands[1], 0, Shape::Scalar(ty));
        s.m.apply(Op::VectorTimesScalar, &[s.operands[0], scalar])
    };
    Lanes { widths: vec![3, 4], shares_second: true, ..lanes }
        .case(&name(Op::VectorTimesScalar, ty), TIMES_SCALAR, "OpVectorTimesScalar", code)
        .claims([format!("op_vector_times_scalar_{}", ty.name())])
}

fn test((op, relation, holds, line): (Op, Relation, bool, Line)) -> Case {
    let arity = if matches!(relation, Nan | Infinite | Finite | Normal | SignBit) { 1 } else { 2 };
    let code = move |s: &Site<'_>| match holds {
        true => s.truth(s.test(op)),
        false => s.truth(s.m.apply(Op::LogicalNot, &[s.test(op)])),
    };
    Lanes::new(&vec![Float; arity], Int, move |profile| relation.model(Float, profile))
        .case(&name(op, Float), RELATIONS, spelled(op), code)
        .declared_at(line)
}
