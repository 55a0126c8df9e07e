//! Atomic steps of one counter, each of whose values must go to one work-item.

use std::collections::HashSet;

use harness::cl::sys::*;
use harness::cl::{Info, NdRange, Version, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Feature, Requirement, Result, Test};
use rspirv::spirv::{MemorySemantics, Op, Scope};

use crate::Claims;
use crate::builder::{Builder, UINT, ids};
use crate::needs::Needs;

const ATOMIC_STEP: Rule = Rule {
    id: "spirv.atomic",
    text: "OpAtomicIIncrement, OpAtomicIDecrement, OpAtomicIAdd and OpAtomicISub of Device scope \
           return the old value and store the new one in one step.",
    section: spirv_env("validation-rules"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const ANY_DEVICE: Rule = Rule {
    id: "spirv.atomic_without_scope",
    text: "OpAtomicIIncrement and OpAtomicIDecrement of Device scope work even on a device that \
           does not report that scope.",
    binds: Binds::Never,
    khronos: Khronos::Only,
    ..ATOMIC_STEP
};

const ITEMS: u32 = 1 << 16;
/// Near enough to zero for the counter to wrap on its way down.
const START: u32 = 1000;

static DEVICE_SCOPE: Feature = Feature {
    name: "atomics of device scope",
    is_there: |device, version| {
        let query = named!(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES);
        Ok(version < Version(3, 0)
            || device.get::<cl_bitfield>(query)? & CL_DEVICE_ATOMIC_SCOPE_DEVICE != 0)
    },
};

pub fn cases() -> Vec<Case> {
    vec![
        case("increment", Op::AtomicIIncrement, 1).claims(["op_atomic_inc_global"]),
        case("decrement", Op::AtomicIDecrement, -1).claims(["op_atomic_dec_global"]),
        case("add", Op::AtomicIAdd, 3),
        case("subtract", Op::AtomicISub, -5),
    ]
}

#[track_caller]
fn case(name: &str, op: Op, step: i32) -> Case {
    let has_operand = matches!(op, Op::AtomicIAdd | Op::AtomicISub);
    // The order is relaxed either way.
    let semantics = if has_operand {
        MemorySemantics::RELAXED
    } else {
        MemorySemantics::CROSS_WORKGROUP_MEMORY
    };
    let write = move |m: &Builder| {
        m.kernel("probe", &[m.global_pointer(UINT); 2], |buffers| {
            let mut operands =
                vec![buffers[1], m.uint(Scope::Device as u32), m.uint(semantics.bits())];
            if has_operand {
                operands.push(m.uint(step.unsigned_abs()));
            }
            m.put(buffers[0], m.op(op, m.ty(UINT), ids(&operands)));
        })
    };
    let body = move |t: &Test<'_>| match (DEVICE_SCOPE.is_there)(t.device, t.version)? {
        true => count(t, step),
        false => t.under(&ANY_DEVICE, || count(t, step)),
    };
    crate::case(&format!("atomic.{name}"), ATOMIC_STEP, body)
        .also((!has_operand).then_some(ANY_DEVICE))
        .about(format!("Has {ITEMS} work-items step one counter by Op{op:?}."))
        .call(format!("Op{op:?}"))
        .written(0, write)
        .requires(has_operand.then_some(Requirement::Feature(&DEVICE_SCOPE)))
}

fn count(t: &Test<'_>, step: i32) -> Result {
    let kernel = t.built_module()?.kernel(c"probe")?;
    let (seen, counter) = (t.output::<u32>(ITEMS as usize)?, t.input(&[START])?);
    t.launch(&kernel, &NdRange::of(&[seen.len]), &[&seen, &counter])?;
    let after = |steps: u32| START.wrapping_add_signed(steps as i32 * step);
    t.expect_equal("the counter", &t.read(&counter)?, &[after(ITEMS)])?;
    let seen = t.read(&seen)?;
    let mut left: HashSet<u32> = (0..ITEMS).map(after).collect();
    let is_first: Vec<bool> = seen.values().iter().map(|value| left.remove(value)).collect();
    // There are as many values left as work-items that saw a wrong one.
    let missed = left.into_iter().min();
    let allowed = |item: usize| {
        (if is_first[item] { Some(seen.values()[item]) } else { missed }).map(Allowed::exactly)
    };
    let label = |item: usize| format!("work-item {item}, in place of a value that none saw");
    t.expect_each("the counter's earlier values", &seen, allowed, label)
}
