//! Decorations of arguments, variables, types and values.

use harness::Case;
use harness::oracle::Type::{Char, Int, Short};
use harness::rules::prelude::*;
use rspirv::dr::Operand;
use rspirv::spirv::{
    BuiltIn, Capability, Decoration, FunctionParameterAttribute, Op, Scope, StorageClass,
};

use super::values::{INT_FLOAT, sample};
use super::{Extra, Item, Items};
use crate::Claims;
use crate::builder::Shape::{self, Array, Packed, Scalar, Vector};
use crate::builder::{Builder, UINT, Value, operands};

const ARGUMENTS: Rule = Rule {
    id: "spirv.argument_decoration",
    text: "Restrict, Alignment, Volatile and FuncParamAttr NoCapture may stand on a kernel's \
           OpFunctionParameter, directly or by OpGroupDecorate, and change no result.",
    section: spirv_env("_kernel_arguments"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const CONSTANT_ARGUMENT: Rule = Rule {
    id: "spirv.constant_argument",
    text: "Constant may stand on a kernel's OpFunctionParameter, though SPIR-V has it only for \
           variables.",
    section: spirv_env("_kernel_arguments"),
    binds: Binds::Never,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Only,
};

const ALIASED: Rule = Rule {
    id: "spirv.aliased",
    text: "An OpStore through one parameter decorated Aliased is seen by a later OpLoad through \
           another.",
    section: spirv_env("_supported_spir_v_versions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const INITIALISER: Rule = Rule {
    id: "spirv.read_only_variable",
    text: "An OpVariable that is decorated Constant or NonWritable holds its initialiser.",
    section: spirv_env("_supported_spir_v_versions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const PACKED_STRUCT: Rule = Rule {
    id: "spirv.packed",
    text: "An OpTypeStruct that is decorated CPacked has no padding in memory.",
    section: spirv_env("_alignment_of_types"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const SEMANTIC: Rule = Rule {
    id: "spirv.user_semantic",
    text: "A UserSemantic from OpDecorateString or OpMemberDecorateString changes no result.",
    section: spirv_env("_supported_spir_v_versions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const UNIFORM: Rule = Rule {
    id: "spirv.uniform",
    text: "Uniform from OpDecorate and UniformId from OpDecorateId change no result, though no \
           device need have the capability UniformDecoration.",
    section: spirv_env("required-capabilities"),
    binds: Binds::Never,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Only,
};

const TABLE: Shape = Array(&UINT, 8);

pub fn cases() -> Vec<Case> {
    use Decoration::*;
    let attribute = operands![FuncParamAttr, FunctionParameterAttribute::NoCapture];
    let scopes = &[Scope::CrossDevice, Scope::Device, Scope::Workgroup, Scope::Subgroup];
    vec![
        arguments("restrict", operands![Restrict]).claims(["decorate_restrict"]),
        arguments("alignment", operands![Alignment, 4u32]).claims(["decorate_alignment"]),
        arguments("volatile", operands![Volatile]),
        arguments("no_capture", attribute),
        arguments("constant_argument", operands![Constant]).claims(["decorate_constant"]),
        aliased(),
        table("constant", StorageClass::UniformConstant, Constant, 0).claims(["decorate_constant"]),
        table("non_writable", StorageClass::Function, NonWritable, 4)
            .claims(["spirv14_nonwriteable_decoration"]),
        packed(),
        semantic(),
        member_semantic(),
        uniform("uniform", &[]).claims(["spirv16_uniformdecoration_uniform"]),
        uniform("uniform_id", scopes).claims(["spirv16_uniformdecoration_uniformid"]),
    ]
}

/// The specification has `Constant` only for variables.
#[track_caller]
fn arguments(name: &str, decoration: Vec<Operand>) -> Case {
    let is_constant = decoration[0] == Decoration::Constant.into();
    let code = move |m: &Builder, buffers: &[Value]| {
        m.decorate_all(&buffers[usize::from(is_constant)..], decoration.clone());
        m.put(buffers[0], m.apply(Op::ISub, &[m.get(buffers[1]), m.get(buffers[2])]));
    };
    let rule = if is_constant { CONSTANT_ARGUMENT } else { ARGUMENTS };
    Items::of_uints(u32::wrapping_sub)
        .kernel_case(&format!("decoration.{name}"), rule, code)
        .about(format!("Subtracts two buffers whose parameters have the decoration of `{name}`."))
}

/// Two arguments are one buffer, so a store through one is seen through the other.
fn aliased() -> Case {
    let code = |m: &Builder, buffers: &[Value]| {
        m.decorate_all(buffers, operands![Decoration::Aliased]);
        let [out, x, y, alias] = [0, 1, 2, 3].map(|index| buffers[index]);
        m.put(out, m.get(x));
        m.put(alias, m.get(y));
        m.put(out, m.apply(Op::ISub, &[m.get(x), m.get(out)]));
    };
    Items { extra: Some(Extra::Alias), ..Items::of_uints(u32::wrapping_sub) }
        .kernel_case("decoration.aliased", ALIASED, code)
        .about("Stores and loads through two Aliased parameters that are one buffer.")
        .claims(["decorate_aliased"])
}

/// A variable that keeps its initialiser.
#[track_caller]
fn table(name: &str, class: StorageClass, decoration: Decoration, minor: u8) -> Case {
    let code = move |m: &Builder, x: &[Value]| {
        let table = m.variable(class, m.ty(TABLE), Some(m.constant(TABLE, &sample(TABLE, 0))));
        m.decorate(table, operands![decoration]);
        m.load(m.chain(Op::InBoundsAccessChain, table, &[m.low_bits(x[0], 7)], UINT))
    };
    Items::new(&[UINT], UINT, |item| vec![sample(TABLE, 0)[item.uint(0) as usize % 8]])
        .since(minor)
        .case(&format!("decoration.{name}"), INITIALISER, code)
        .about(format!("Indexes an initialised {class:?} array that is decorated {decoration:?}."))
}

/// A constant, of which one member is replaced.
fn packed() -> Case {
    const PACKED: Shape = Packed(&[Scalar(Char), Scalar(Int), Scalar(Short)]);
    let expect = |item: Item<'_>| [&sample(PACKED, 0)[..2], &item.input(0)[2..]].concat();
    let code = |m: &Builder, x: &[Value]| {
        let (member, constant) =
            (m.extract(x[0], 2, Scalar(Short)), m.constant(PACKED, &sample(PACKED, 0)));
        m.op(Op::CompositeInsert, constant.ty, operands![member, constant, 2u32])
    };
    Items::new(&[PACKED], PACKED, expect)
        .case("decoration.packed", PACKED_STRUCT, code)
        .about("Loads, changes and stores a CPacked struct.")
        .claims(["decorate_cpacked"])
}

/// Takes a value through a variable, which it returns too.
fn through_variable(m: &Builder, value: Value) -> (Value, Value) {
    let variable = m.variable(StorageClass::Function, value.ty, None);
    m.store(variable, value);
    (variable, m.load(variable))
}

fn semantic() -> Case {
    let code = |m: &Builder, x: &[Value]| {
        let (variable, value) = through_variable(m, x[0]);
        let built_in = m.built_in_variable(BuiltIn::GlobalInvocationId, Vector(m.size_type(), 3));
        for id in [variable.id, built_in.id] {
            for note in ["note", "a second note", "Is it {the last}? Yes: it is!"] {
                m.annotate(Op::DecorateString, id, operands![Decoration::UserSemantic, note]);
            }
        }
        value
    };
    (Items::copy(UINT).since(4))
        .case("decoration.user_semantic", SEMANTIC, code)
        .about("Passes a value through a variable that, like a built-in, has three UserSemantic.")
        .claims(["spirv14_usersemantic_decoratestring"])
}

fn member_semantic() -> Case {
    let code = |m: &Builder, x: &[Value]| {
        let decoration = operands![0u32, Decoration::UserSemantic, "a note"];
        m.annotate(Op::MemberDecorateString, x[0].ty, decoration);
        let variable = through_variable(m, x[0]).0;
        m.load(m.chain(Op::InBoundsPtrAccessChain, variable, &[m.uint(0), m.uint(0)], UINT))
    };
    (Items::new(&[INT_FLOAT], UINT, |item| vec![item.input(0)[0]]).since(4))
        .case("decoration.member_user_semantic", SEMANTIC, code)
        .about("Loads a member that has a UserSemantic.")
        .claims(["spirv14_usersemantic_memberdecoratestring"])
}

/// A constant, an argument, a load and a sum are the same in every work-item. The environment does
/// not require the capability for saying so.
#[track_caller]
fn uniform(name: &str, scopes: &'static [Scope]) -> Case {
    let code = move |m: &Builder, parameters: &[Value]| {
        m.keep_bare();
        m.capability(Capability::UniformDecoration);
        let (constant, argument, loaded) = (m.uint(99), parameters[3], m.load(parameters[2]));
        let sum = m.apply(Op::IAdd, &[m.apply(Op::IAdd, &[constant, argument]), loaded]);
        for (index, value) in
            [constant, argument, loaded, sum, parameters[0]].into_iter().enumerate()
        {
            match scopes.iter().cycle().nth(index) {
                Some(scope) => {
                    let decoration = operands![Decoration::UniformId, m.uint(*scope as u32)];
                    m.annotate(Op::DecorateId, value.id, decoration);
                }
                None => m.annotate(Op::Decorate, value.id, operands![Decoration::Uniform]),
            }
        }
        m.put(parameters[0], m.apply(Op::ISub, &[sum, m.get(parameters[1])]));
    };
    let expect = |item: Item<'_>| {
        let sum = item.first().uint(0).wrapping_add(item.first().uint(1)).wrapping_add(99);
        vec![sum.wrapping_sub(item.uint(0)).into()]
    };
    let items = Items::new(&[UINT, UINT], UINT, expect).since(6);
    Items { extra: Some(Extra::Value), ..items }
        .kernel_case(&format!("decoration.{name}"), UNIFORM, code)
        .about("Decorates a constant, an argument, a load, their sum and a pointer as uniform.")
}
