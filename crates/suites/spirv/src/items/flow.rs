//! Blocks, branches, switches, loops and their controls.

use harness::oracle::Type;
use harness::rules::prelude::*;
use harness::{Case, Requirement};
use rspirv::dr::Operand::{self, IdRef};
use rspirv::spirv::{Capability, LoopControl, Op, SelectionControl, StorageClass, Word};

use super::Items;
use crate::builder::{Builder, Custom, Shape, UINT, Value, operands};
use crate::{Claims, Line, here};

const BRANCH: Rule = Rule {
    id: "spirv.branch",
    text: "OpBranch and OpBranchConditional go to the block that they select, whatever the \
           weights or the control of OpSelectionMerge.",
    section: spirv_env("_supported_spir_v_versions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const UNREACHABLE: Rule = Rule {
    id: "spirv.unreachable",
    text: "An OpUnreachable that is never executed changes nothing.",
    section: spirv_env("_supported_spir_v_versions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const ASSUME: Rule = Rule {
    id: "spirv.assume",
    text: "OpAssumeTrueKHR of a true condition changes no result.",
    section: spirv_env("opencl_extensions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const SWITCH: Rule = Rule {
    id: "spirv.switch",
    text: "OpSwitch goes to the target whose literal equals its selector in every bit, or else to \
           the default.",
    section: spirv_env("_supported_spir_v_versions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const LOOP: Rule = Rule {
    id: "spirv.loop",
    text: "A loop runs as often as its branches say, whatever true control its OpLoopMerge has, \
           and all OpPhi of its header take the last turn's values together.",
    section: spirv_env("_supported_spir_v_versions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const PHI: Rule = Rule {
    id: "spirv.phi",
    text: "OpPhi gives the value that is paired with the block that control came from, in \
           whatever order the pairs stand.",
    section: spirv_env("_supported_spir_v_versions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const SELECTIONS: [(&str, SelectionControl, Line); 3] = [
    ("none", SelectionControl::NONE, here()),
    ("flatten", SelectionControl::FLATTEN, here()),
    ("dont_flatten", SelectionControl::DONT_FLATTEN, here()),
];

const LOOPS: [(&str, LoopControl, Line); 3] = [
    ("none", LoopControl::NONE, here()),
    ("unroll", LoopControl::UNROLL, here()),
    ("dont_unroll", LoopControl::DONT_UNROLL, here()),
];

/// Of SPIR-V 1.4, each with a number that is true of a loop that runs 4, 6, 8 or 10 times.
const COUNTED_LOOPS: [(&str, LoopControl, u32, Line); 5] = [
    ("min_iterations", LoopControl::MIN_ITERATIONS, 4, here()),
    ("max_iterations", LoopControl::MAX_ITERATIONS, 10, here()),
    ("iteration_multiple", LoopControl::ITERATION_MULTIPLE, 2, here()),
    ("peel_count", LoopControl::PEEL_COUNT, 3, here()),
    ("partial_count", LoopControl::PARTIAL_COUNT, 4, here()),
];

pub fn cases() -> Vec<Case> {
    let mut cases = vec![
        chain(),
        unreachable(),
        assume(),
        distance("conditional.plain", None, &[]).claims(["op_branch_conditional"]),
        distance("conditional.weighted", None, &[1, 9]).claims(["op_branch_conditional_weighted"]),
        switch("plain", None, Type::Uint),
        switch("long", None, Type::Ulong),
    ];
    for (name, control, line) in SELECTIONS {
        let tests = ["if", "swith"].map(|form| [format!("op_selection_merge_{form}_{name}")]);
        cases.push(
            distance(&format!("selection.{name}"), Some(control), &[])
                .declared_at(line)
                .claims(&tests[0]),
        );
        cases.push(switch(name, Some(control), Type::Uint).declared_at(line).claims(&tests[1]));
    }
    for (name, control, line) in LOOPS {
        let tests = ["", "conditional_"].map(|form| [format!("op_loop_merge_branch_{form}{name}")]);
        cases.push(
            repeat(name, operands![control], Exit::Latch, 0).declared_at(line).claims(&tests[0]),
        );
        cases.push(
            repeat(name, operands![control], Exit::Header, 0).declared_at(line).claims(&tests[1]),
        );
    }
    for (name, control, count, line) in COUNTED_LOOPS {
        let test = format!("spirv14_loop_control_{}", name.replace('_', ""));
        cases.extend([Exit::Latch, Exit::Header].map(|exit| {
            repeat(name, operands![control, count], exit, 4).declared_at(line).claims([&test])
        }));
    }
    cases.extend([2, 3, 4].map(phi));
    cases
}

fn chain() -> Case {
    let code = |m: &Builder, x: &[Value]| {
        m.enter(m.id());
        let difference = m.apply(Op::ISub, x);
        m.enter(m.id());
        m.apply(Op::BitwiseXor, &[difference, x[0]])
    };
    Items::of_uints(|x, y| x.wrapping_sub(y) ^ x)
        .case("flow.branch.chain", BRANCH, code)
        .about("Computes across a chain of blocks.")
        .claims(["op_label_simple", "op_branch_simple"])
}

/// One block that nothing leads to, and one behind a condition that never holds.
fn unreachable() -> Case {
    let code = |m: &Builder, x: &[Value]| {
        let [orphan, never, end] = m.labels();
        // A square leaves 0 or 1 when divided by 4.
        let rest = m.low_bits(m.apply(Op::IMul, &[x[0], x[0]]), 3);
        m.fork(m.test(Op::UGreaterThan, &[rest, m.uint(1)]), [never, end], &[]);
        for label in [never, orphan] {
            m.begin(label);
            m.statement(Op::Unreachable, Vec::new());
        }
        m.begin(end);
        m.apply(Op::IAdd, &[rest, x[1]])
    };
    Items::of_uints(|x, y| y.wrapping_add(x % 2))
        .case("flow.branch.unreachable", UNREACHABLE, code)
        .about("Has OpUnreachable in an orphan block, and behind a branch that is never taken.")
        .claims(["op_unreachable_simple"])
}

fn assume() -> Case {
    let code = |m: &Builder, x: &[Value]| {
        m.omit(&[Custom::KernelNames, Custom::NoCapture]);
        m.extension("SPV_KHR_expect_assume");
        m.capability(Capability::ExpectAssumeKHR);
        let divisor = m.apply(Op::BitwiseOr, &[x[1], m.uint(1)]);
        m.statement(Op::AssumeTrueKHR, operands![m.test(Op::UGreaterThan, &[divisor, m.uint(0)])]);
        m.apply(Op::UMod, &[x[0], divisor])
    };
    Items::of_uints(|x, y| x % (y | 1))
        .case("flow.branch.assume", ASSUME, code)
        .about("Divides by a value that is assumed not to be zero.")
        .requires([Requirement::Extension("cl_khr_expect_assume")])
        .claims(["op_assume"])
}

fn merge(m: &Builder, end: Word, control: Option<SelectionControl>) {
    if let Some(control) = control {
        m.statement(Op::SelectionMerge, operands![IdRef(end), control]);
    }
}

#[track_caller]
fn distance(name: &str, control: Option<SelectionControl>, weights: &'static [u32]) -> Case {
    Items::of_uints(u32::abs_diff)
        .case(&format!("flow.{name}"), BRANCH, move |m, x| {
            let (result, [less, more, end]) =
                (m.variable(StorageClass::Function, x[0].ty, None), m.labels());
            let is_less = m.test(Op::ULessThan, x);
            merge(m, end, control);
            m.fork(is_less, [less, more], weights);
            for (label, operands) in [(less, [x[1], x[0]]), (more, [x[0], x[1]])] {
                m.begin(label);
                m.store(result, m.apply(Op::ISub, &operands));
                m.jump(end);
            }
            m.begin(end);
            m.load(result)
        })
        .about(format!("Subtracts the lesser of two inputs by a branch, in the form {name}."))
}

/// Has two literals for one target, an arm that falls into the next, and a default.
#[track_caller]
fn switch(name: &str, control: Option<SelectionControl>, ty: Type) -> Case {
    let expect = |x: u32, y: u32| {
        y.wrapping_add(match x % 8 {
            0 | 5 => 1,
            1 => 10 + 100,
            2 => 100,
            7 => 1000,
            _ => 10_000,
        })
    };
    let code = move |m: &Builder, x: &[Value]| {
        let sum = m.variable(StorageClass::Function, x[1].ty, None);
        m.store(sum, x[1]);
        let (mut selector, shift) = (m.low_bits(x[0], 7), ty.bits() - 32);
        if ty == Type::Ulong {
            let long = Shape::Scalar(ty);
            let wide = m.op(Op::UConvert, m.ty(long), operands![selector]);
            selector = m.apply(Op::ShiftLeftLogical, &[wide, m.filled(long, shift.into())]);
        }
        let [a, b, c, d, default, end] = m.labels();
        let arms = [(0, a), (5, a), (1, b), (2, c), (7, d)];
        let arms =
            arms.map(|(key, to): (u64, Word)| [Builder::literal(ty, key << shift), IdRef(to)]);
        merge(m, end, control);
        m.statement(Op::Switch, [operands![selector, IdRef(default)], arms.concat()].concat());
        let blocks =
            [(a, 1, end), (b, 10, c), (c, 100, end), (d, 1000, end), (default, 10_000, end)];
        for (label, addend, next) in blocks {
            m.begin(label);
            m.store(sum, m.apply(Op::IAdd, &[m.load(sum), m.uint(addend)]));
            m.jump(next);
        }
        m.begin(end);
        m.load(sum)
    };
    Items::of_uints(expect)
        .case(&format!("flow.switch.{name}"), SWITCH, code)
        .about(format!(
            "Switches with a shared target, a fall-through and a default, in the form {name}."
        ))
        .requires(Requirement::of_type_named(ty.name()))
}

/// Where a loop tests whether to go on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Header,
    Latch,
}

/// Steps a pair `(a, b)` to `(b, a + b)`, so that one `OpPhi` takes another's earlier value.
fn repeat(name: &str, control: Vec<Operand>, exit: Exit, minor: u8) -> Case {
    let form = if exit == Exit::Header { "while" } else { "do" };
    let is_counted = control.len() > 1;
    let (mask, least) = if exit == Exit::Header && !is_counted { (7, 0) } else { (6, 4) };
    let expect = move |x: u32, y: u32| {
        (0..least + (x & mask)).fold((x, y), |(a, b), _| (b, a.wrapping_add(b))).1
    };
    let code = move |m: &Builder, x: &[Value]| {
        let [before, header, body, latch, end] = m.labels();
        m.enter(before);
        let count = m.apply(Op::IAdd, &[m.low_bits(x[0], mask), m.uint(least)]);
        let [sum, next] = [(); 2].map(|()| m.reserve(m.ty(UINT)));
        m.enter(header);
        let index = m.phi(&[(m.uint(0), before), (next, latch)]);
        let b = m.phi(&[(x[1], before), (sum, latch)]);
        let a = m.phi(&[(x[0], before), (b, latch)]);
        let goes_on = |done: Value| m.test(Op::SLessThan, &[done, count]);
        let enters = (exit == Exit::Header).then(|| goes_on(index));
        m.statement(Op::LoopMerge, [vec![IdRef(end), IdRef(latch)], control.clone()].concat());
        match enters {
            Some(enters) => m.fork(enters, [body, end], &[]),
            None => m.jump(body),
        }
        m.begin(body);
        m.define(sum, Op::IAdd, operands![a, b]);
        m.enter(latch);
        m.define(next, Op::IAdd, operands![index, m.uint(1)]);
        match exit {
            Exit::Header => m.jump(header),
            Exit::Latch => m.fork(goes_on(next), [header, end], &[]),
        }
        m.begin(end);
        if exit == Exit::Header { b } else { sum }
    };
    Items::of_uints(expect)
        .since(minor)
        .case(&format!("flow.{form}.{name}"), LOOP, code)
        .about(format!("Steps a pair of OpPhi in a {form} loop with the control {name}."))
}

/// Tests one bit after another. The first that is set, or none, chooses the way to the `OpPhi`.
fn phi(ways: u32) -> Case {
    let expect = move |x: u32, y: u32| y.wrapping_mul(3 + 2 * x.trailing_zeros().min(ways - 1));
    let code = move |m: &Builder, x: &[Value]| {
        let (end, mut sources) = (m.id(), Vec::new());
        for way in 0..ways {
            let [taken, onward] = m.labels();
            let is_last = way == ways - 1;
            if is_last {
                m.jump(taken);
            } else {
                let is_set = m.test(Op::INotEqual, &[m.low_bits(x[0], 1 << way), m.uint(0)]);
                m.fork(is_set, [taken, onward], &[]);
            }
            m.begin(taken);
            sources.push((m.apply(Op::IMul, &[x[1], m.uint(3 + 2 * way)]), taken));
            m.jump(end);
            m.begin(if is_last { end } else { onward });
        }
        // The order of the pairs has no meaning.
        sources.rotate_left(1);
        m.phi(&sources)
    };
    Items::of_uints(expect)
        .case(&format!("flow.phi.of_{ways}"), PHI, code)
        .about(format!("Joins {ways} ways in one OpPhi."))
        .claims([format!("op_phi_{ways}_blocks")])
}
