//! Specialisation constants, left at their defaults and set by the host.

use fixtures::features::V2_2;
use harness::cl::arg::Bytes;
use harness::cl::call;
use harness::oracle::Type::{self, *};
use harness::rules::prelude::*;
use harness::{Case, Test};
use rspirv::dr::Operand;
use rspirv::spirv::{
    Decoration, FunctionControl, FunctionParameterAttribute, LinkageType, Op, StorageClass, Word,
};

use super::Items;
use super::values::sample;
use crate::Claims;
use crate::builder::Shape::{self, Scalar, Vector};
use crate::builder::{Builder, Custom, UINT, Value, ids, operands};

const DEFAULT: Rule = Rule {
    id: "spirv.specialization_default",
    text: "An OpSpecConstant, OpSpecConstantTrue or OpSpecConstantFalse that the host has not set \
           has its default, also in OpSpecConstantOp and OpSpecConstantComposite.",
    section: spirv_env("_supported_spir_v_versions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const SET: Rule = Rule {
    id: "spirv.specialization_set",
    text: "clSetProgramSpecializationConstant replaces the value of the OpSpecConstant or bool \
           with that SpecId, and of every constant that is made from it.",
    section: api("clSetProgramSpecializationConstant"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const ID: u32 = 77;
const PAIR: Shape = Vector(Uint, 2);
const TRIPLE: Shape = Vector(Uint, 3);

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for is_set in [false, true] {
        cases
            .extend([Uchar, Ushort, Uint, Ulong, Half, Float, Double].map(|ty| scalar(ty, is_set)));
        cases.extend([truth(true, is_set), truth(false, is_set), derived(is_set)]);
    }
    cases
}

/// The kernel stores what `constant` gives, which must be `expected`.
#[track_caller]
fn case(
    name: &str,
    setting: Option<Vec<u8>>,
    (shape, expected): (Shape, Vec<u64>),
    constant: impl Fn(&Builder) -> Value + Send + Sync + 'static,
) -> Case {
    let (state, rule, how) = match setting {
        Some(_) => ("set", SET, "as the host set it"),
        None => ("default", DEFAULT, "left at its default"),
    };
    let about = format!("Stores the specialization constant of `{name}`, {how}.");
    let name = format!("specialization.{state}.{name}");
    let needed = setting.as_ref().map(|_| V2_2);
    let build = move |t: &Test<'_>| {
        let program = t.module_programs()?.remove(0);
        if let Some(value) = &setting {
            // SAFETY: the size is that of the value.
            unsafe {
                call!(clSetProgramSpecializationConstant(&program, ID, value.len(), Bytes(value)))
            }?;
        }
        t.build_module(program)
    };
    Items { build: Box::new(build), ..Items::new(&[], shape, move |_| expected.clone()) }
        .case(&name, rule, move |m, _| constant(m))
        .about(about)
        .requires(needed)
}

fn settable(m: &Builder, op: Op, ty: Word, default: Vec<Operand>) -> Value {
    m.omit(&[Custom::NoCapture]);
    m.decorate(m.global(op, ty, default), operands![Decoration::SpecId, ID])
}

/// As it is, and as the initialiser of a variable.
fn scalar(ty: Type, is_set: bool) -> Case {
    let [default, other] = [0, 1].map(|seed| sample(Scalar(ty), seed)[0]);
    let setting = is_set.then(|| Scalar(ty).stored(&[other]));
    let expected = (Vector(ty, 2), vec![if is_set { other } else { default }; 2]);
    case(ty.name(), setting, expected, move |m| {
        let value =
            settable(m, Op::SpecConstant, m.ty(Scalar(ty)), vec![Builder::literal(ty, default)]);
        let variable = m.variable(StorageClass::UniformConstant, value.ty, Some(value));
        m.decorate(variable, operands![Decoration::Constant]);
        m.decorate(variable, operands![Decoration::Alignment, ty.bytes() as u32]);
        m.construct(Vector(ty, 2), &[value, m.load(variable)])
    })
    .claims([format!("op_spec_constant_{}_simple", ty.name())])
}

/// As it is, as the result of an exported function, and as the condition of a branch.
fn truth(default: bool, is_set: bool) -> Case {
    let op = if default { Op::SpecConstantTrue } else { Op::SpecConstantFalse };
    let setting = is_set.then(|| vec![u8::from(!default)]);
    let expected = (TRIPLE, vec![(default != is_set).into(); 3]);
    case(&default.to_string(), setting, expected, move |m| {
        let value = settable(m, op, m.bools(1), Vec::new());
        let function = m.function_returning(FunctionControl::NONE, value.ty, &[], |_| value);
        m.decorate(
            function,
            operands![Decoration::FuncParamAttr, FunctionParameterAttribute::Zext],
        );
        m.link_as(function.id, "setting", LinkageType::Export);
        let [taken, other, end] = m.labels();
        m.fork(value, [taken, other], &[]);
        for label in [taken, other] {
            m.begin(label);
            m.jump(end);
        }
        m.begin(end);
        let branched = m.phi(&[(m.uint(1), taken), (m.uint(0), other)]);
        m.construct(TRIPLE, &[m.one_if(value), m.one_if(m.call(function, &[])), branched])
    })
    .claims([format!("op_spec_constant_{default}_simple")])
}

/// A composite of a constant, and of an operation on it.
fn derived(is_set: bool) -> Case {
    let value: u64 = if is_set { 900 } else { 40 };
    case("derived", is_set.then(|| UINT.stored(&[value])), (PAIR, vec![value, value - 7]), |m| {
        let base = settable(m, Op::SpecConstant, m.ty(UINT), operands![40u32]);
        let subtract = Operand::LiteralSpecConstantOpInteger(Op::ISub);
        let less = m.global(Op::SpecConstantOp, base.ty, operands![subtract, base, m.uint(7)]);
        m.global(Op::SpecConstantComposite, m.ty(PAIR), ids(&[base, less]))
    })
}
