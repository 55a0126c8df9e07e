//! Pointers, access chains, copies and variables.

use harness::oracle::Type::{Uint, Ulong};
use harness::rules::prelude::*;
use harness::{Case, Requirement};
use rspirv::dr::Operand;
use rspirv::spirv::{BuiltIn, MemoryAccess, Op, StorageClass};

use super::values::INT_FLOAT;
use super::{Extra, Item, Items};
use crate::builder::Shape::{self, Array, Scalar, Vector};
use crate::builder::{Builder, UINT, Value, ids, operands};
use crate::{Claims, Line, here};

const ACCESS_CHAIN: Rule = Rule {
    id: "spirv.access_chain",
    text: "OpAccessChain, OpPtrAccessChain and their InBounds forms point at the element of an \
           array or vector that their indices name.",
    section: spirv_env("required-capabilities"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const SIGNED_ELEMENT: Rule = Rule {
    id: "spirv.signed_element",
    text: "The Element of OpPtrAccessChain is signed, even if it is narrower than an address.",
    section: spirv_env("required-capabilities"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const COPY: Rule = Rule {
    id: "spirv.copy_memory",
    text: "OpCopyMemory and OpCopyMemorySized copy the whole source, with no, one or, from SPIR-V \
           1.4, two memory operands.",
    section: spirv_env("required-capabilities"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const LIFETIME: Rule = Rule {
    id: "spirv.lifetime",
    text: "Between OpLifetimeStart and OpLifetimeStop a variable keeps what is stored in it, and \
           it may start again.",
    section: spirv_env("_supported_spir_v_versions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const POINTER_RELATION: Rule = Rule {
    id: "spirv.pointer_relation",
    text: "OpPtrEqual and OpPtrNotEqual compare addresses, and OpPtrDiff counts the elements \
           between two.",
    section: spirv_env("required-capabilities"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const POINTER_TO_INTEGER: Rule = Rule {
    id: "spirv.pointer_to_integer",
    text: "OpConvertUToPtr gives back the pointer that OpConvertPtrToU made a wide enough integer \
           of.",
    section: spirv_env("required-capabilities"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const POINTER_BITS: Rule = Rule {
    id: "spirv.pointer_bitcast",
    text: "From SPIR-V 1.5, OpBitcast between a pointer and a vector of 32-bit integers keeps \
           every bit.",
    section: spirv_env("required-capabilities"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const CHAINS: [(&str, Op, Line); 4] = [
    ("access_chain", Op::AccessChain, here()),
    ("access_chain_inbounds", Op::InBoundsAccessChain, here()),
    ("ptr_access_chain", Op::PtrAccessChain, here()),
    ("ptr_access_chain_inbounds", Op::InBoundsPtrAccessChain, here()),
];

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for (name, shape) in [("array", Array(&UINT, 4)), ("vector", Vector(Uint, 4))] {
        cases.extend(CHAINS.map(|chain| access(chain, name, shape)));
    }
    for op in [Op::CopyMemory, Op::CopyMemorySized] {
        cases.extend([copy(op, 0), copy(op, 1), copy(op, 2)]);
    }
    cases.extend([backward(), lifetime(), to_long(), to_vector()]);
    cases.extend([
        compare("equal", Op::PtrEqual, |x, y| (x == y).into()),
        compare("not_equal", Op::PtrNotEqual, |x, y| (x != y).into()),
        compare("difference", Op::PtrDiff, u32::wrapping_sub),
    ]);
    cases
}

fn access((chain, op, line): (&str, Op, Line), name: &str, shape: Shape) -> Case {
    let code = move |m: &Builder, buffers: &[Value]| {
        m.keep_bare();
        let index = m.low_bits(m.get(buffers[2]), 3);
        // The first and the last chain go nowhere.
        let (base, nowhere, indices) = match op {
            Op::AccessChain | Op::InBoundsAccessChain => (m.own(buffers[1]), vec![], vec![index]),
            _ => {
                (buffers[1], vec![m.uint(0)], vec![m.position(BuiltIn::GlobalInvocationId), index])
            }
        };
        let element = m.chain(op, m.chain(op, base, &nowhere, shape), &indices, UINT);
        let element = m.chain(op, element, &nowhere, UINT);
        m.put(buffers[0], m.load(element));
    };
    Items::new(&[shape, UINT], UINT, |item| vec![item.input(0)[item.uint(1) as usize % 4]])
        .kernel_case(&format!("memory.{chain}.{name}"), ACCESS_CHAIN, code)
        .about(format!("Loads an element of each {name} through Op{op:?}."))
        .declared_at(line)
        .claims([format!("{chain}_{name}")])
}

/// An element count is signed, even if it is narrower than an address.
fn backward() -> Case {
    let code = |m: &Builder, buffers: &[Value]| {
        let last = m.chain(Op::AccessChain, m.own(buffers[1]), &[m.uint(3)], UINT);
        let back = m.apply(Op::SNegate, &[m.low_bits(m.get(buffers[2]), 3)]);
        m.put(buffers[0], m.load(m.chain(Op::PtrAccessChain, last, &[back], UINT)));
    };
    let expect = |item: Item<'_>| vec![item.input(0)[3 - item.uint(1) as usize % 4]];
    Items::new(&[Array(&UINT, 4), UINT], UINT, expect)
        .kernel_case("memory.ptr_access_chain.backward", SIGNED_ELEMENT, code)
        .about("Steps a pointer back by a negative 32-bit element.")
}

/// Into a function's variable and out again, with this many memory operands. Two came with 1.4.
fn copy(op: Op, masks: usize) -> Case {
    let code = move |m: &Builder, buffers: &[Value]| {
        let between = m.variable(StorageClass::Function, m.ty(INT_FLOAT), None);
        let size = (op == Op::CopyMemorySized).then(|| m.size(INT_FLOAT.bytes() as u64));
        let aligned = operands![MemoryAccess::VOLATILE | MemoryAccess::ALIGNED, 4u32];
        let accesses: [Vec<Operand>; 2] = [aligned, operands![MemoryAccess::VOLATILE]];
        for ends in [[between, m.own(buffers[1])], [m.own(buffers[0]), between]] {
            m.statement(
                op,
                [ids(&ends), ids(size.as_slice()), accesses[..masks].concat()].concat(),
            );
        }
    };
    let form = if op == Op::CopyMemory { "copy" } else { "copy_sized" };
    let name = format!("memory.{form}.{}", ["plain", "one_operand", "two_operands"][masks]);
    (Items::copy(INT_FLOAT).since(if masks == 2 { 4 } else { 0 }))
        .kernel_case(&name, COPY, code)
        .about(format!("Copies a struct twice by Op{op:?}, with {masks} of two memory operands."))
        .claims(["spirv14_copymemory_memory_operands"])
}

/// A variable lives twice, and holds what was stored in each life.
fn lifetime() -> Case {
    let code = |m: &Builder, x: &[Value]| {
        let variable = m.variable(StorageClass::Function, x[0].ty, None);
        let kept = [x[0], x[1]].map(|value| {
            m.statement(Op::LifetimeStart, operands![variable, 0u32]);
            m.store(variable, value);
            let kept = m.load(variable);
            m.statement(Op::LifetimeStop, operands![variable, 0u32]);
            kept
        });
        m.apply(Op::ISub, &kept)
    };
    Items::of_uints(u32::wrapping_sub)
        .case("memory.variable.lifetime", LIFETIME, code)
        .about("Uses one variable in two lifetimes.")
        .claims(["op_lifetime_simple"])
}

/// Two elements of the output, reached through two arguments. Only equality is defined of pointers
/// into two buffers, and the second result has that.
#[track_caller]
fn compare(name: &str, op: Op, relation: fn(u32, u32) -> u32) -> Case {
    const RESULTS: Shape = Array(&UINT, 2);
    let expect = move |item: Item<'_>| {
        vec![relation(item.uint(0) % 2, item.uint(1) % 2).into(), relation(1, 0).into()]
    };
    let code = move |m: &Builder, buffers: &[Value]| {
        let element =
            |array: Value, index: Value| m.chain(Op::AccessChain, m.own(array), &[index], UINT);
        let [x, y] = [1, 2].map(|input| m.low_bits(m.get(buffers[input]), 1));
        let [first, second] = [0, 1].map(|index| element(buffers[0], m.uint(index)));
        let related = |pointers: [Value; 2]| match op {
            Op::PtrDiff => m.narrowed(m.op(op, m.ty(Scalar(m.size_type())), ids(&pointers))),
            _ => m.one_if(m.test(op, &pointers)),
        };
        m.store(first, related([element(buffers[0], x), element(buffers[3], y)]));
        m.store(
            second,
            related([second, if op == Op::PtrDiff { first } else { m.own(buffers[1]) }]),
        );
    };
    Items { extra: Some(Extra::Alias), ..Items::new(&[UINT, UINT], RESULTS, expect).since(4) }
        .kernel_case(&format!("memory.pointer.{name}"), POINTER_RELATION, code)
        .about(format!("Applies Op{op:?} to pointers that come from two arguments."))
        .claims(["spirv14_ptrops"])
}

/// A pointer becomes an integer and a pointer again.
fn to_long() -> Case {
    let code = |m: &Builder, buffers: &[Value]| {
        let address = m.op(Op::ConvertPtrToU, m.ty(Scalar(Ulong)), operands![m.own(buffers[1])]);
        m.put(buffers[0], m.load(m.op(Op::ConvertUToPtr, buffers[1].ty, operands![address])));
    };
    Items::copy(UINT)
        .kernel_case("memory.pointer.to_integer", POINTER_TO_INTEGER, code)
        .about("Loads through a pointer that has been a 64-bit integer.")
        .requires([Requirement::Int64])
}

/// A pointer's bits as a vector are its bits as one integer, and lead back to what it points to.
fn to_vector() -> Case {
    const RESULTS: Shape = Vector(Uint, 4);
    let code = |m: &Builder, buffers: &[Value]| {
        m.keep_bare();
        let (global, size) = (m.own(buffers[1]), m.ty(Scalar(m.size_type())));
        let private = m.variable(StorageClass::Function, m.ty(UINT), None);
        m.store(private, m.load(global));
        let cast = |ty, value: Value| m.op(Op::Bitcast, ty, operands![value]);
        let results = [global, private].map(|pointer| {
            // A vector of 32-bit lanes is the only kind allowed, so a 32-bit address stays a scalar.
            let lanes = cast(m.ty(Shape::lanes(Uint, m.address_bits / 32)), pointer);
            let joined = if lanes.ty == size { lanes } else { cast(size, lanes) };
            let agree = m.one_if(m.test(Op::IEqual, &[joined, cast(size, pointer)]));
            [agree, m.load(cast(pointer.ty, lanes))]
        });
        m.put(buffers[0], m.construct(RESULTS, &results.concat()));
    };
    (Items::new(&[UINT], RESULTS, |item| [1, item.input(0)[0]].repeat(2)).since(5))
        .kernel_case("memory.pointer.bitcast", POINTER_BITS, code)
        .about("Casts a global and a private pointer to a vector of 32-bit integers, and back.")
        .claims(["spirv15_ptr_bitcast"])
}
