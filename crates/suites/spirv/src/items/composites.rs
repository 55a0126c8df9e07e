//! Making vectors, arrays and structures, and taking them apart.

use harness::Case;
use harness::oracle::Type::{self, *};
use harness::rules::prelude::*;
use rspirv::dr::Operand;
use rspirv::spirv::Op;

use super::values::{ARRAY, INT_FLOAT, NESTED, sample};
use super::{Item, Items};
use crate::Claims;
use crate::builder::Shape::{self, Scalar, Vector};
use crate::builder::{Builder, UINT, Value, ids, operands};

const CONSTRUCT: Rule = Rule {
    id: "spirv.composite_construct",
    text: "OpCompositeConstruct makes a vector, array or struct of its operands in order, and a \
           vector may be made of shorter vectors.",
    section: spirv_env("_supported_spir_v_versions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const SELECT: Rule = Rule {
    id: "spirv.select",
    text: "From SPIR-V 1.4, OpSelect with one bool chooses a whole vector, array or struct.",
    section: spirv_env("_supported_spir_v_versions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const DYNAMIC: Rule = Rule {
    id: "spirv.vector_dynamic",
    text: "OpVectorExtractDynamic reads, and OpVectorInsertDynamic replaces, just the component \
           at its index.",
    section: spirv_env("_supported_spir_v_versions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const SHUFFLE: Rule = Rule {
    id: "spirv.vector_shuffle",
    text: "OpVectorShuffle takes each component from its two vectors, numbered as one list.",
    section: spirv_env("_supported_spir_v_versions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const MEMBERS: Rule = Rule {
    id: "spirv.composite_member",
    text: "OpCompositeExtract and OpCompositeInsert follow their indices through every level, and \
           leave the other members as they were.",
    section: spirv_env("_supported_spir_v_versions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const COPY_LOGICAL: Rule = Rule {
    id: "spirv.copy_logical",
    text: "OpCopyLogical copies each member between two types that have the same members.",
    section: spirv_env("_supported_spir_v_versions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    let shapes = [("int4", Vector(Int, 4)), ("struct", NESTED), ("array", ARRAY)];
    for (name, shape) in shapes {
        let test = (shape != ARRAY).then(|| format!("op_composite_construct_{name}"));
        cases.push(construct(name, shape).claims(test.clone()));
        cases.push(construct_of_constants(name, shape).claims(test));
        cases.push(select(name, shape));
    }
    for ty in [Char, Int, Long, Half, Float, Double] {
        cases.extend([extract(ty), insert(ty)]);
    }
    cases.push(select("int_float", INT_FLOAT).claims(["spirv14_select_composite"]));
    cases.extend([concatenate(), shuffle(), move_member()]);
    cases.extend([copy_logical(false), copy_logical(true)]);
    cases
}

fn all_inputs(item: Item<'_>) -> Vec<u64> {
    (0..item.inputs.len()).flat_map(|number| item.input(number)).copied().collect()
}

fn construct(name: &str, shape: Shape) -> Case {
    Items::new(&shape.parts(), shape, all_inputs)
        .case(&format!("composite.construct.{name}"), CONSTRUCT, move |m, parts| {
            m.construct(shape, parts)
        })
        .about(format!("Constructs the shape {name} from loaded parts."))
}

fn construct_of_constants(name: &str, shape: Shape) -> Case {
    let parts =
        move || shape.parts().into_iter().zip(0..).map(|(part, n)| (part, sample(part, 8 * n)));
    let code = move |m: &Builder, _: &[Value]| {
        let constants: Vec<Value> = parts().map(|(part, bits)| m.constant(part, &bits)).collect();
        m.construct(shape, &constants)
    };
    Items::new(&[], shape, move |_| parts().flat_map(|(_, bits)| bits).collect())
        .case(&format!("composite.construct.{name}_of_constants"), CONSTRUCT, code)
        .about(format!("Constructs the shape {name} from constants."))
}

/// A vector may be made of shorter vectors.
fn concatenate() -> Case {
    const WHOLE: Shape = Vector(Int, 4);
    Items::new(&[Scalar(Int), Vector(Int, 2), Scalar(Int)], WHOLE, all_inputs)
        .case("composite.construct.int4_of_vectors", CONSTRUCT, |m, parts| {
            m.construct(WHOLE, parts)
        })
        .about("Constructs an int4 from a scalar, an int2 and a scalar.")
}

/// One `bool` chooses between an input and a constant.
fn select(name: &str, shape: Shape) -> Case {
    let expect = move |item: Item<'_>| match item.uint(0) % 2 {
        1 => item.input(1).to_vec(),
        _ => sample(shape, 0),
    };
    (Items::new(&[UINT, shape], shape, expect).since(4))
        .case(&format!("composite.select.{name}"), SELECT, move |m, x| {
            m.keep_bare();
            m.select(m.is_odd(x[0]), x[1], m.constant(shape, &sample(shape, 0)))
        })
        .about(format!("Selects between an input and a constant of the shape {name}."))
}

/// `code` gets the inputs and two indices: the work-item's own, and the first work-item's, which a
/// compiler knows to be the same in all.
#[track_caller]
fn dynamic(
    action: &str,
    vector: (Type, u32),
    items: Items,
    code: impl Fn(&Builder, &[Value], [Value; 2]) -> Value + Send + Sync + 'static,
) -> Case {
    let (name, last_lane) = (format!("{}{}", vector.0.name(), vector.1), vector.1 - 1);
    let code = move |m: &Builder, buffers: &[Value]| {
        let x: Vec<Value> = buffers[1..].iter().map(|buffer| m.get(*buffer)).collect();
        let lanes = [x[1], m.load(buffers[2])].map(|index| m.low_bits(index, last_lane));
        m.put(buffers[0], code(m, &x, lanes));
    };
    (items.kernel_case(&format!("composite.{action}_dynamic.{name}"), DYNAMIC, code))
        .about(format!("Has each work-item {action} components of a {name} at loaded indices."))
        .claims([format!("op_vector_{name}_{action}")])
}

fn indices(item: Item<'_>, width: u32) -> [usize; 2] {
    [item, item.first()].map(|item| (item.uint(1) % width) as usize)
}

fn extract(ty: Type) -> Case {
    let width = 16 / ty.bytes() as u32;
    let expect =
        move |item: Item<'_>| indices(item, width).map(|lane| item.input(0)[lane]).to_vec();
    let items = Items::new(&[Vector(ty, width), UINT], Vector(ty, 2), expect);
    dynamic("extract", (ty, width), items, move |m, x, lanes| {
        let at = |lane: Value| m.op(Op::VectorExtractDynamic, m.ty(Scalar(ty)), ids(&[x[0], lane]));
        m.construct(Vector(ty, 2), &lanes.map(at))
    })
}

fn insert(ty: Type) -> Case {
    let width = 16 / ty.bytes() as u32;
    let expect = move |item: Item<'_>| {
        let (mut lanes, [own, shared]) = (item.input(0).to_vec(), indices(item, width));
        lanes[shared] = item.input(3)[0];
        lanes[own] = item.input(2)[0];
        lanes
    };
    let inputs = [Vector(ty, width), UINT, Scalar(ty), Scalar(ty)];
    dynamic(
        "insert",
        (ty, width),
        Items::new(&inputs, Vector(ty, width), expect),
        |m, x, [own, shared]| {
            let first = m.apply(Op::VectorInsertDynamic, &[x[0], x[3], shared]);
            m.apply(Op::VectorInsertDynamic, &[first, x[2], own])
        },
    )
}

fn shuffle() -> Case {
    const LANES: [u32; 8] = [7, 0, 4, 4, 3, 6, 1, 5];
    const SHUFFLED: Shape = Vector(Short, 8);
    let expect = |item: Item<'_>| LANES.map(|lane| all_inputs(item)[lane as usize]).to_vec();
    Items::new(&[Vector(Short, 4); 2], SHUFFLED, expect)
        .case("composite.shuffle.short8", SHUFFLE, |m, x| {
            m.op(
                Op::VectorShuffle,
                m.ty(SHUFFLED),
                [ids(x), LANES.map(Operand::from).into()].concat(),
            )
        })
        .about("Shuffles two short4 into a short8.")
}

/// Takes a value from two levels down in a structure, and puts it two levels down elsewhere.
fn move_member() -> Case {
    let expect = |item: Item<'_>| [2, 1, 2, 3].map(|leaf| item.input(0)[leaf]).to_vec();
    Items::new(&[NESTED], NESTED, expect)
        .case("composite.extract_and_insert.struct", MEMBERS, |m, x| {
            let member = m.op(Op::CompositeExtract, m.ty(UINT), operands![x[0], 1u32, 0u32]);
            m.op(Op::CompositeInsert, x[0].ty, operands![member, x[0], 0u32, 0u32])
        })
        .about("Moves a value from two levels down in a struct to another such place.")
}

/// To a second type with the same members, and back.
fn copy_logical(is_constant: bool) -> Case {
    let code = |m: &Builder, loaded: &[Value]| {
        let constant = || m.constant(INT_FLOAT, &sample(INT_FLOAT, 0));
        let source = loaded.first().copied().unwrap_or_else(constant);
        let twin = m.declare_anew(Op::TypeStruct, None, m.members(INT_FLOAT));
        m.op(Op::CopyLogical, source.ty, operands![m.op(Op::CopyLogical, twin, operands![source])])
    };
    let (name, items) = match is_constant {
        true => ("constant", Items::new(&[], INT_FLOAT, |_| sample(INT_FLOAT, 0))),
        false => ("struct", Items::copy(INT_FLOAT)),
    };
    (items.since(4))
        .case(&format!("composite.copy_logical.{name}"), COPY_LOGICAL, code)
        .about(format!("Copies a {name} to a second struct type with the same members, and back."))
        .claims(["spirv14_copylogical"])
}
