//! Calls, under each function control.

use harness::Case;
use harness::oracle::Type::Float;
use harness::rules::prelude::*;
use rspirv::spirv::{FunctionControl, Op};

use super::values::NESTED;
use super::{Item, Items};
use crate::builder::{Builder, Shape, UINT, Value, operands};
use crate::{Claims, Line, here};

const CALL: Rule = Rule {
    id: "spirv.function_call",
    text: "OpFunctionCall passes its arguments and gives the value of OpReturnValue, whatever \
           true function control the OpFunction has.",
    section: spirv_env("_supported_spir_v_versions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const FLOAT: Shape = Shape::Scalar(Float);

const CONTROLS: [(&str, FunctionControl, Line); 5] = [
    ("none", FunctionControl::NONE, here()),
    ("inline", FunctionControl::INLINE, here()),
    ("noinline", FunctionControl::DONT_INLINE, here()),
    ("pure", FunctionControl::PURE, here()),
    ("const", FunctionControl::CONST, here()),
];

pub fn cases() -> Vec<Case> {
    CONTROLS.map(controlled).into_iter().chain([pure_of_pointer(), of_struct()]).collect()
}

/// A function that takes an integer from the bits of a negated float.
pub fn callee(m: &Builder, control: FunctionControl) -> Value {
    m.function(control, UINT, &[m.ty(FLOAT), m.ty(UINT)], |x| {
        let negated = m.op(Op::Bitcast, x[1].ty, operands![m.apply(Op::FNegate, &x[..1])]);
        m.apply(Op::ISub, &[negated, x[1]])
    })
}

/// For a kernel that calls [`callee`], and then again with the first result.
pub fn called_twice() -> Items {
    let callee = |item: Item<'_>, y: u32| (item.uint(0) ^ 1 << 31).wrapping_sub(y);
    let expect = move |item: Item<'_>| vec![callee(item, !callee(item, item.uint(1))).into()];
    Items::new(&[FLOAT, UINT], UINT, expect)
}

pub fn call_twice(m: &Builder, [first, second]: [Value; 2], x: &[Value]) -> Value {
    m.call(second, &[x[0], m.apply(Op::Not, &[m.call(first, x)])])
}

fn controlled((name, control, line): (&str, FunctionControl, Line)) -> Case {
    called_twice()
        .case(&format!("function.{name}"), CALL, move |m, x| {
            call_twice(m, [callee(m, control); 2], x)
        })
        .about(format!("Calls a function with the control {name} twice."))
        .declared_at(line)
        .claims([format!("function_{name}")])
}

/// A pure function may read memory, so two calls with a store between them differ.
fn pure_of_pointer() -> Case {
    let code = |m: &Builder, buffers: &[Value]| {
        let out = m.own(buffers[0]);
        let read = m.function(FunctionControl::PURE, UINT, &[out.ty], |p| {
            m.apply(Op::Not, &[m.load(p[0])])
        });
        let write = m.procedure(&[out.ty, m.ty(UINT)], |p| m.store(p[0], p[1]));
        let results = [buffers[1], buffers[2]].map(|input| {
            m.call(write, &[out, m.get(input)]);
            m.call(read, &[out])
        });
        m.store(out, m.apply(Op::ISub, &results));
    };
    Items::of_uints(|x, y| (!x).wrapping_sub(!y))
        .kernel_case("function.pure_of_pointer", CALL, code)
        .about("Calls a Pure function twice on a pointer, and between them one that stores.")
        .claims(["function_pure_ptr"])
}

fn of_struct() -> Case {
    Items::copy(NESTED)
        .case("function.of_struct", CALL, |m, x| {
            m.call(m.function(FunctionControl::DONT_INLINE, NESTED, &[x[0].ty], |x| x[0]), x)
        })
        .about("Passes a nested struct to a function and back.")
}
