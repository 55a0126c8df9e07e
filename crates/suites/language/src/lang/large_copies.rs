//! Asynchronous copies of one type that fill most of local memory, in the largest groups.

use harness::cl::sys::*;
use harness::cl::{NdRange, named};
use harness::oracle::Type;
use harness::rules::Rule;
use harness::{Case, Depth, Effort, Requirement, Source, Test};

use super::copies::Direction::{Export, Import};
use super::copies::{self, COPY, FENCE, FENCE_EXTENSION, FENCES, Plan, STRIDED, source_of_widths};
use crate::common::claiming;
use crate::common::shapes::Limits;

/// Enough for a count of bytes to pass 16 bits.
const MOST_LOCAL_BYTES: cl_ulong = 256 << 10;
/// Of local memory, in all the groups of a launch at full depth.
const FULL_BYTES: usize = 16 << 20;

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for (name, rule, stride) in [("copy", COPY, 1), ("strided_copy", STRIDED, 3)] {
        for (ty, suffix, lanes) in [(Type::Uchar, "", 1), (Type::Uint, "16", 16)] {
            let element = format!("{}{suffix}", ty.name());
            let plan = move |count| copies::plan(ty, &[lanes], count, stride, &[Import, Export]);
            let source = source_of_widths(name, ty, suffix);
            let case = case(&format!("{name}.{element}"), rule, source, lanes * ty.bytes(), plan)
                .about(format!("Copies most of local memory both ways, as {element}."))
                .call(format!("async_work_group_{name}"));
            let tests = format!("async_{name}_global_to_local async_{name}_local_to_global");
            cases.push(claiming(case, "test_basic", &tests));
        }
    }
    for fence in FENCES {
        let (name, order, (memory, flags)) = (fence.name(), fence.order(), fence.memories());
        let source = source_of_widths(order, Type::Uchar, "").extension(FENCE_EXTENSION);
        let plan = move |count| fence.plan(Type::Uchar, &[1], count);
        let case = case(&format!("fence.{name}"), FENCE, source.define("FLAGS", flags), 1, plan)
            .about(format!("Fences a long {order} in the same {memory} memory."))
            .call("async_work_group_copy_fence")
            .requires([Requirement::Extension(FENCE_EXTENSION)]);
        cases.push(case.khronos(format!("test_basic:async_work_group_copy_fence_{name}")));
    }
    cases
}

/// `plan` gives two copies of a count of elements, each of which has `element_bytes`.
#[track_caller]
fn case(
    name: &str,
    rule: Rule,
    source: Source,
    element_bytes: usize,
    plan: impl Fn(usize) -> Plan + Send + Sync + 'static,
) -> Case {
    let body = move |t: &Test<'_>| {
        let local_bytes: cl_ulong = t.device.positive(named!(CL_DEVICE_LOCAL_MEM_SIZE))?;
        let local_bytes = local_bytes.min(MOST_LOCAL_BYTES) as usize;
        let launches = |limits: &Limits, depth: Depth| {
            let size = limits.group.min(limits.sides[0]);
            let groups = if depth < Depth::Full { 2 } else { (FULL_BYTES / local_bytes).min(2000) };
            let range = NdRange { local: vec![size], ..NdRange::of(&[groups * size]) };
            vec![(range.to_string(), range)]
        };
        let count = (local_bytes * 3 / 8 / element_bytes) | 1;
        copies::run(t, Type::Uchar, &[plan(count)], &launches, false)
    };
    let quick = Effort { seconds: 0.2, ..Effort::SMALL };
    Case::new(format!("lang.async.large.{name}"), rule, body)
        .family("lang.async_large")
        .program(source)
        .efforts(quick, Effort { seconds: 2.0, memory_mib: 512, ..quick })
}
