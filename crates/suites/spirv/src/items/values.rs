//! Constants, copies, undefined values and arguments of every kind of type; and every version.

use std::f64::consts::PI;

use harness::Case;
use harness::oracle::Type::{self, *};
use harness::rules::prelude::*;
use rspirv::spirv::{BuiltIn, Op};

use super::{Extra, Item, Items};
use crate::Claims;
use crate::builder::Shape::{self, Array, Scalar, Struct, Vector};
use crate::builder::{Builder, Custom, UINT, Value, operands};
use crate::needs;

const CONSTANTS: Rule = Rule {
    id: "spirv.constant",
    text: "OpConstant, OpConstantTrue, OpConstantFalse and OpConstantComposite have exactly the \
           bits that the module gives them.",
    section: spirv_env("_supported_types"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const NULL: Rule = Rule {
    id: "spirv.constant_null",
    text: "OpConstantNull is zero in every component and member.",
    section: spirv_env("_supported_types"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const COPY: Rule = Rule {
    id: "spirv.copy_object",
    text: "OpCopyObject gives an equal value, of any scalar, vector, array or struct.",
    section: spirv_env("_supported_types"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const UNDEFINED: Rule = Rule {
    id: "spirv.undef",
    text: "Storing a value from OpUndef does not disturb the work-items that take another branch.",
    section: spirv_env("_supported_types"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const BY_VALUE: Rule = Rule {
    id: "spirv.argument",
    text: "A scalar or vector OpFunctionParameter of a kernel has the bits that clSetKernelArg \
           was given.",
    section: spirv_env("_kernel_arguments"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const VERSIONS: Rule = Rule {
    id: "spirv.version",
    text: "The OpEntryPoint of a module runs, for every version of SPIR-V that \
           CL_DEVICE_IL_VERSION lists.",
    section: spirv_env("_supported_spir_v_versions"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
};

pub const INT_FLOAT: Shape = Struct(&[Scalar(Int), Scalar(Float)]);
pub const INT_CHAR: Shape = Struct(&[Scalar(Int), Scalar(Char)]);
pub const NESTED: Shape = Struct(&[Vector(Int, 2), INT_CHAR]);
pub const ARRAY: Shape = Array(&INT_CHAR, 3);

const COMPOSITES: [(&str, Shape); 6] = [
    ("int3", Vector(Int, 3)),
    ("int4", Vector(Int, 4)),
    ("struct_int_float", INT_FLOAT),
    ("struct_int_char", INT_CHAR),
    ("struct_struct", NESTED),
    ("array", ARRAY),
];

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for (name, shape) in Type::all().map(|ty| (ty.name(), Scalar(ty))).chain(COMPOSITES) {
        let test = |op: &str| (shape != ARRAY).then(|| format!("op_{op}_{name}_simple"));
        cases.push(constant(name, shape).claims(test("constant")));
        cases.push(copy(name, shape).claims(test("copy")));
        cases.push(undefined(name, shape).claims(test("undef")));
    }
    cases.extend([("double", Scalar(Double)), COMPOSITES[0], COMPOSITES[5]].map(null));
    let scalars = [Char, Short, Int, Long, Half, Float, Double].map(|ty| (ty.name(), Scalar(ty)));
    cases.extend(scalars.into_iter().chain(COMPOSITES[..2].to_vec()).map(argument));
    cases.extend([truth(true), truth(false), undefined_bool(), widened_half()]);
    cases.extend((0..=6).map(version));
    cases
}

/// Bits for each leaf, which fill it and differ from those of the others. Integer types have no
/// sign in SPIR-V, so the top bit is all that tells the signed from the unsigned.
pub fn sample(shape: Shape, seed: u32) -> Vec<u64> {
    let leaf = |(ty, n): (Type, u32)| {
        let bits = 0x9e37_79b9_7f4a_7c15u64.wrapping_mul((2 * n + 1).into()) & ty.mask();
        match ty {
            Half | Float | Double => ty.nearest(-PI * f64::from(n + 1)),
            _ if ty.is_signed_integer() => bits & !ty.sign_bit(),
            _ => bits | ty.sign_bit(),
        }
    };
    shape.types().zip(seed..).map(leaf).collect()
}

fn constant(name: &str, shape: Shape) -> Case {
    Items::new(&[], shape, move |_| sample(shape, 0))
        .case(&format!("value.constant.{name}"), CONSTANTS, move |m, _| {
            m.constant(shape, &sample(shape, 0))
        })
        .about(format!("Stores a constant of the shape {name}."))
}

fn null((name, shape): (&str, Shape)) -> Case {
    Items::new(&[], shape, move |_| vec![0; shape.leaves().len()])
        .case(&format!("value.null.{name}"), NULL, move |m, _| {
            m.global(Op::ConstantNull, m.ty(shape), Vec::new())
        })
        .about(format!("Stores OpConstantNull of the shape {name}."))
}

fn truth(is_true: bool) -> Case {
    let op = if is_true { Op::ConstantTrue } else { Op::ConstantFalse };
    Items::new(&[], UINT, move |_| vec![is_true.into()])
        .case(&format!("value.constant.{is_true}"), CONSTANTS, move |m, _| {
            m.one_if(m.global(op, m.bools(1), Vec::new()))
        })
        .about(format!("Stores whether Op{op:?} is true."))
        .claims([format!("op_constant_{is_true}_simple")])
}

/// Odd work-items store `odd`, and even ones their input.
fn alternate(m: &Builder, buffers: &[Value], odd: Value, input: Value) {
    let is_odd = m.is_odd(m.narrowed(m.position(BuiltIn::GlobalInvocationId)));
    m.either(is_odd, || m.put(buffers[0], odd), || m.put(buffers[0], input));
}

fn alternating(shape: Shape, odd: impl Fn() -> Vec<u64> + Send + Sync + 'static) -> Items {
    let expect =
        move |item: Item<'_>| if item.index % 2 == 1 { odd() } else { item.input(0).to_vec() };
    Items::new(&[shape], shape, expect)
}

fn copy(name: &str, shape: Shape) -> Case {
    let code = move |m: &Builder, buffers: &[Value]| {
        let values = [m.constant(shape, &sample(shape, 1)), m.get(buffers[1])];
        let [constant, input] = values.map(|value| m.apply(Op::CopyObject, &[value]));
        alternate(m, buffers, constant, input);
    };
    alternating(shape, move || sample(shape, 1))
        .kernel_case(&format!("value.copy.{name}"), COPY, code)
        .about(format!(
            "Stores copies of a constant and an input of the shape {name}, in two branches."
        ))
}

/// Storing an undefined value must not disturb the work-items that do not.
fn undefined(name: &str, shape: Shape) -> Case {
    alternating(shape, Vec::new)
        .kernel_case(&format!("value.undef.{name}"), UNDEFINED, move |m, buffers| {
            alternate(m, buffers, m.op(Op::Undef, m.ty(shape), Vec::new()), m.get(buffers[1]))
        })
        .about(format!("Stores an undefined {name} in odd work-items, and an input in even ones."))
}

fn undefined_bool() -> Case {
    let code = |m: &Builder, buffers: &[Value]| {
        let unknown = m.one_if(m.global(Op::Undef, m.bools(1), Vec::new()));
        alternate(m, buffers, unknown, m.get(buffers[1]));
    };
    alternating(UINT, Vec::new)
        .kernel_case("value.undef.bool", UNDEFINED, code)
        .about("Uses an undefined bool in odd work-items, and an input in even ones.")
        .claims(["op_undef_true_simple", "op_undef_false_simple"])
}

/// A reader may convert these by itself, as they are known before the kernel runs.
fn widened_half() -> Case {
    const HALF: Shape = Scalar(Half);
    const PAIR: Shape = Vector(Float, 2);
    let code = |m: &Builder, buffers: &[Value]| {
        let widened = |halves: [Value; 2]| {
            let convert = |half: Value| m.op(Op::FConvert, m.ty(Scalar(Float)), operands![half]);
            m.construct(PAIR, &halves.map(convert))
        };
        let constant = m.constant(HALF, &sample(HALF, 0));
        let known = widened([constant, m.apply(Op::CopyObject, &[constant])]);
        let unknown = widened([m.op(Op::Undef, m.ty(HALF), Vec::new()); 2]);
        alternate(m, buffers, unknown, known);
    };
    let expect = |item: Item<'_>| match item.index % 2 {
        0 => vec![Float.nearest(Half.value(sample(HALF, 0)[0])); 2],
        _ => Vec::new(),
    };
    Items::new(&[], PAIR, expect)
        .kernel_case("value.constant.half_as_float", CONSTANTS, code)
        .about("Converts a constant half, its copy and an undefined half to float.")
        .requires(needs::of_types([Half]))
        .claims(["constant", "copy", "undef"].map(|op| format!("op_{op}_half_simple")))
}

fn argument((name, shape): (&str, Shape)) -> Case {
    let items = Items::new(&[shape], shape, |item| item.first().input(0).to_vec());
    Items { extra: Some(Extra::Value), ..items }
        .kernel_case(&format!("value.argument.{name}"), BY_VALUE, |m, parameters| {
            m.put(parameters[0], parameters[2])
        })
        .about(format!("Stores an argument of the shape {name} that is passed by value."))
}

fn version(minor: u8) -> Case {
    (Items::copy(UINT).since(minor))
        .case(&format!("value.version.1_{minor}"), VERSIONS, |m, x| {
            m.omit(&[Custom::KernelNames, Custom::NoCapture]);
            x[0]
        })
        .about(format!("Copies a buffer by a module of SPIR-V 1.{minor}."))
        .claims(["basic_versions"])
}
