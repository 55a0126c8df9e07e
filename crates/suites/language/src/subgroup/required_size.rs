//! `cl_intel_required_subgroup_size`: the attribute, and its queries.

use std::cell::Cell;

use fixtures::arguments::declared;
use fixtures::query::Answer;
use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::cl::{self, Function, Host, Info, Kernel, Version, call_found, named, trace};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::rules::{Section, vendor};
use harness::{Case, Effort, Requirement, Result, Stop, Test};

use super::layout::{Layout, Reports};
use super::{case_with, intel_source};
use crate::common::shapes::Limits;

const EXTENSION: &str = "cl_intel_required_subgroup_size";

const fn section(title: &'static str) -> Section {
    vendor(EXTENSION, "intel/cl_intel_required_subgroup_size.html", title)
}

const HOLDS: Rule = Rule {
    id: "subgroup.intel_required_size",
    text: "In a kernel with intel_reqd_sub_group_size, get_max_sub_group_size returns that size, \
           whatever the size of the work-group.",
    section: section("6.7.2"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

/// The text lets a kernel fail to build with one size, if not with all.
const BUILDS: Rule = Rule {
    id: "subgroup.intel_required_size_builds",
    text: "A kernel that only stores its sub-group IDs builds with each size that the device lists.",
    binds: Binds::Never,
    harm: Harm::ValidProgramFails,
    ..HOLDS
};

const LISTED: Rule = Rule {
    id: "subgroup.intel_sizes_listed",
    text: "CL_DEVICE_SUB_GROUP_SIZES_INTEL is a list of size_t, each a size that a sub-group can \
           have.",
    section: section("Table 4.3"),
    harm: Harm::Detail,
    ..HOLDS
};

const COMPILE_SIZE: Rule = Rule {
    id: "subgroup.intel_compile_size",
    text: "CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL is the size that the kernel's attribute \
           requires, or 0 if it has none.",
    section: section("Table 5.22"),
    ..LISTED
};

const SPILL_SIZE: Rule = Rule {
    id: "subgroup.intel_spill_size",
    text: "clGetKernelWorkGroupInfo answers CL_KERNEL_SPILL_MEM_SIZE_INTEL with a cl_ulong.",
    section: section("Table 5.21"),
    ..LISTED
};

/// Each size takes a build, and a device may list every number up to its largest work-group.
const MOST_SIZES: usize = 12;

pub fn cases() -> Vec<Case> {
    #[track_caller]
    fn case(name: &str, rule: Rule, body: fn(&Test<'_>) -> Result) -> Case {
        let effort = Effort { seconds: 1.0, ..Effort::SMALL };
        case_with(
            Requirement::Extension(EXTENSION),
            &format!("intel_required_size.{name}"),
            rule,
            body,
        )
        .also([BUILDS])
        .family("subgroup.intel_required_size")
        .requires([Requirement::Compiler])
        .efforts(effort, effort)
    }
    vec![
        case("listed", LISTED, listed).about("Asks for the device's sub-group sizes."),
        case("holds", HOLDS, holds)
            .about("Requires each listed sub-group size, in work-groups that it divides or not."),
        case("compile_query", COMPILE_SIZE, compile_query)
            .about("Asks for the required sub-group size of kernels with each, and with none."),
        case("spill_query", SPILL_SIZE, spill_query).about("Asks for a kernel's spill memory."),
    ]
}

fn listed(t: &Test<'_>) -> Result {
    let answer = Answer::ask(t, t.device, declared(named!(CL_DEVICE_SUB_GROUP_SIZES_INTEL)))?;
    let sizes = answer.view::<usize>();
    answer.has_len::<usize>(sizes.values().len().max(1))?;
    let allowed = |_| Some(Allowed::between(1, u32::MAX as usize));
    t.expect_each(answer.name, sizes, allowed, |index| format!("entry {index}"))
}

/// Those listed. Of a long list, the powers of two and then the least of the others.
fn sizes(t: &Test<'_>) -> Result<Vec<usize>> {
    let query = named!(CL_DEVICE_SUB_GROUP_SIZES_INTEL);
    let listed: Host<usize> = trace::unless_at_fault(|| t.device.info_list(declared(query)))?;
    let mut sizes: Vec<usize> = listed.values().iter().copied().filter(|it| *it > 0).collect();
    sizes.sort_by_key(|size| (!size.is_power_of_two() || *size > 256, *size));
    sizes.dedup();
    sizes.truncate(MOST_SIZES);
    Ok(sizes)
}

fn build(t: &Test<'_>, size: Option<usize>) -> Result<Kernel> {
    let attribute = size.map(|size| format!("__attribute__((intel_reqd_sub_group_size({size})))"));
    let text = "ATTRIBUTE kernel void report(global uint *places) { REPORT_PLACE; REPORT_MAX; }";
    let source = intel_source(|| text.into()).define("ATTRIBUTE", attribute.unwrap_or_default());
    let label = size.map_or("none".into(), |size| size.to_string());
    Ok(t.labelled_program(&label, t.context, &source)?.kernel(c"report")?)
}

/// A variant for each size, with its kernel.
fn each_size(t: &Test<'_>, check: impl Fn(&Kernel, usize) -> Result) -> Result {
    let (sizes, has_built) = (sizes(t)?, Cell::new(false));
    let first = *sizes.first().ok_or(Stop::Warn("the device lists no sub-group size".into()))?;
    for size in sizes {
        t.variant(format!("size{size}"), || {
            let kernel = t.under(&BUILDS, || build(t, Some(size)))?;
            has_built.set(true);
            check(&kernel, size)
        })?;
    }
    // Now a refusal is a failure.
    t.variant("any_size", || if has_built.get() { Ok(()) } else { build(t, Some(first)).map(drop) })
}

fn holds(t: &Test<'_>) -> Result {
    each_size(t, |kernel, size| {
        let limits = Limits::of(t, kernel)?;
        let most = limits.group.min(limits.sides[0]);
        let mut sides = [size, 3 * size, 2 * size + 1].map(|side| side.min(most)).to_vec();
        sides.dedup();
        for range in sides.into_iter().filter_map(|side| limits.fit(&[(side, 2, 0)])) {
            t.at_limit(limits.demand(&range), || {
                let layout = Layout::learn(t, kernel, &range, Reports::IdsAndMax, &[])?;
                let what = format!("get_max_sub_group_size with {size} required, in {range}");
                t.expect(what, layout.found.view().slice(2..3), Allowed::exactly(size as u32))
            })?;
        }
        Ok(())
    })
}

fn compile_query(t: &Test<'_>) -> Result {
    let function: Function<clGetKernelSubGroupInfoKHR_fn> = if t.version >= Version(2, 1) {
        Function { name: "clGetKernelSubGroupInfo", pointer: cl::table().clGetKernelSubGroupInfo }
    } else {
        // SAFETY: the extension's function has the signature of the core one.
        unsafe { t.device.platform()?.function("clGetKernelSubGroupInfoKHR") }?
    };
    let check = |kernel: &Kernel, expected: usize| {
        let query = declared(named!(CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL));
        let (mut answer, mut size) = (Host::<usize>::new(1), Host::<usize>::new(1));
        let (bytes, room, size_ret) = (size_of::<usize>(), answer.pointer(), size.pointer());
        // SAFETY: the query has no input, and the answer has the size that is passed.
        unsafe { call_found!(function, kernel, t.device, query, 0, Null, bytes, room, size_ret) }?;
        t.check_host_guards(&answer)?;
        t.expect_equal(format_args!("the size in bytes of {}", query.name), &size, &[bytes])?;
        t.expect_equal(query.name, &answer, &[expected])
    };
    t.variant("none", || check(&build(t, None)?, 0))?;
    each_size(t, check)
}

/// Any amount is allowed, since the driver chooses its meaning.
fn spill_query(t: &Test<'_>) -> Result {
    let (kernel, query) = (build(t, None)?, declared(named!(CL_KERNEL_SPILL_MEM_SIZE_INTEL)));
    let answer = Answer::ask(t, &(&kernel, t.device), query)?;
    answer.has_len::<cl_ulong>(1)?;
    let poison = u64::from_ne_bytes([cl::POISON; 8]);
    answer.within(&[(0, poison - 1), (poison + 1, u64::MAX)])
}
