//! Sub-devices: what they say of themselves, and work on them.

use harness::cl::sys::*;
use harness::cl::{Device, Host, Info, call, named, trace};
use harness::oracle::Allowed;
use harness::{Case, Depth, Effort, Requirement, Result, Stop, Test};

use super::check::expect_count;
use super::features::*;
use super::parts::{NEXT_DOMAIN, Parts, Plan, Scheme, units_of};
use super::work::{self, Load, context_of};
use crate::queries;

pub const SPEC: &str = "API 4.3";

const DOMAINS: [cl_device_affinity_domain; 5] = [
    CL_DEVICE_AFFINITY_DOMAIN_NUMA,
    CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE,
    CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE,
    CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE,
    CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE,
];

const WAYS: [(&str, Scheme, Requirement); 8] = [
    ("equally", Scheme::Equally, EQUAL_PARTS),
    ("by_counts", Scheme::ByCounts, COUNTED_PARTS),
    ("by_affinity_domain_numa", Scheme::ByDomain(DOMAINS[0]), NUMA_PARTS),
    ("by_affinity_domain_l4_cache", Scheme::ByDomain(DOMAINS[1]), L4_PARTS),
    ("by_affinity_domain_l3_cache", Scheme::ByDomain(DOMAINS[2]), L3_PARTS),
    ("by_affinity_domain_l2_cache", Scheme::ByDomain(DOMAINS[3]), L2_PARTS),
    ("by_affinity_domain_l1_cache", Scheme::ByDomain(DOMAINS[4]), L1_PARTS),
    ("by_affinity_domain_next_partitionable", NEXT_DOMAIN, NEXT_PARTS),
];

/// Gets the parent, the plan and the parts.
type Aspect = fn(&Test<'_>, &Device, &Plan, &[Device]) -> Result;

const ASPECTS: [(&str, Aspect, &[Requirement]); 6] = [
    ("units", units, &[]),
    ("parent", parent, &[]),
    ("properties", properties, &[]),
    ("context", |t, _, _, parts| work::expect_members(t, &context_of(parts)?, parts), &[]),
    ("work", |t, _, _, parts| work_on(t, parts), &[Requirement::Compiler]),
    ("work_with_parent", work_with_parent, &[Requirement::Compiler]),
];

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for (way, scheme, feature) in WAYS {
        for (name, aspect, requires) in ASPECTS {
            let body = move |t: &Test<'_>| partition(t, scheme, aspect, requires.is_empty());
            let seconds = |work: f64| if requires.is_empty() { 0.02 } else { work };
            let effort = |work: f64| Effort { seconds: seconds(work), ..Effort::SMALL };
            let case = Case::new(format!("device.partition.{way}.{name}"), SPEC, body)
                .family("device.partition")
                .requires([feature])
                .requires(requires.iter().copied())
                .efforts(effort(0.3), effort(2.0))
                .khronos(format!("test_device_partition:partition_{way}"))
                .khronos("test_device_partition:partition_all");
            cases.push(match name {
                "context" => case.khronos("test_api:get_context_info_mult_devices"),
                _ => case,
            });
        }
    }
    let single = |name: &str, family: &str, body: fn(&Test<'_>) -> Result, feature: Requirement| {
        Case::new(format!("{family}.{name}"), SPEC, body).family(family).requires([feature])
    };
    cases.extend([
        single("inherited", "device.partition", inherited, SUB_DEVICES),
        single("one_part", "device.partition", one_part, EQUAL_PARTS)
            .khronos("test_api:negative_create_sub_devices"),
        single("sub_device", "device.references", references, SUB_DEVICES),
        single("released_in_use", "device.references", released_in_use, SUB_DEVICES)
            .requires([Requirement::Compiler]),
    ]);
    cases
}

/// An aspect that builds programs gets only the first plan.
fn partition(t: &Test<'_>, scheme: Scheme, aspect: Aspect, is_cheap: bool) -> Result {
    let plans = trace::paused(|| scheme.plans(t.device))?;
    if !plans.iter().any(|plan| plan.is_possible(t.device)) {
        return Err(Stop::Skip("the device lacks two such parts".into()));
    }
    // Every scheme is tried on the parts, as deep as the budget of splits allows.
    let splits = if is_cheap || t.depth == Depth::Full { 64 } else { 3 };
    for (index, plan) in plans.iter().enumerate().take(if is_cheap { plans.len() } else { 1 }) {
        t.variant(format!("plan{index}"), || descend(t, t.device, plan, aspect, &mut { splits }))?;
    }
    Ok(())
}

fn descend(t: &Test<'_>, device: &Device, plan: &Plan, aspect: Aspect, left: &mut u32) -> Result {
    *left -= 1;
    let parts: Parts = plan.split(t, device)?;
    aspect(t, device, plan, &parts.0)?;
    let part = &parts.0[0];
    if units_of(part)? >= units_of(device)? {
        return Ok(());
    }
    for (_, scheme, _) in WAYS {
        let plans = trace::paused(|| scheme.plans(part))?;
        if let Some(plan) = plans.first().filter(|plan| *left > 0 && plan.is_possible(part)) {
            descend(t, part, plan, aspect, left)?;
        }
    }
    Ok(())
}

fn units(t: &Test<'_>, device: &Device, plan: &Plan, parts: &[Device]) -> Result {
    let mut left = units_of(device)? as cl_uint;
    // Nothing says in which order counted parts come.
    let mut planned: Option<Vec<usize>> = plan.units.clone();
    for part in parts {
        let found: Host<cl_uint> = part.info(named!(CL_DEVICE_MAX_COMPUTE_UNITS))?;
        let sizes = planned.iter().flatten().map(|size| Allowed::exactly(*size as cl_uint));
        let allowed = sizes.reduce(Allowed::or).unwrap_or(Allowed::between(1, left));
        t.expect("the compute units of a sub-device", &found, allowed)?;
        let size = found.values()[0];
        left -= size;
        if let Some(planned) = &mut planned {
            planned.remove(planned.iter().position(|own| *own == size as usize).expect("allowed"));
        }
        let most: Host<cl_uint> = part.info(named!(CL_DEVICE_PARTITION_MAX_SUB_DEVICES))?;
        t.expect("the most sub-devices of a sub-device", &most, Allowed::between(0, size))?;
    }
    Ok(())
}

fn parent(t: &Test<'_>, device: &Device, _: &Plan, parts: &[Device]) -> Result {
    for part in parts {
        let found: Host<usize> = part.info(named!(CL_DEVICE_PARENT_DEVICE))?;
        t.expect_pointer("CL_DEVICE_PARENT_DEVICE", found.view(), device)?;
        let found: Host<usize> = part.info(named!(CL_DEVICE_PLATFORM))?;
        t.expect_pointer("the platform of a sub-device", found.view(), &t.device.platform()?)?;
    }
    Ok(())
}

fn properties(t: &Test<'_>, _: &Device, plan: &Plan, parts: &[Device]) -> Result {
    let (query, given) = (named!(CL_DEVICE_PARTITION_TYPE), &plan.properties);
    let is_next =
        plan.units.is_none() && given[1] == CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE as isize;
    // Counts end in two zeros, and the specification lets the first end the list.
    let shortest = given.iter().position(|property| *property == 0).expect("it ends") + 1;
    let sizes = Allowed::exactly(size_of_val(&given[..shortest]))
        .or(Allowed::exactly(size_of_val(&given[..])));
    let allowed = |index: usize| match index {
        1 if is_next => {
            DOMAINS.map(|domain| Allowed::exactly(domain as isize)).into_iter().reduce(Allowed::or)
        }
        _ => Some(Allowed::exactly(given[index])),
    };
    for part in parts {
        let what = "the size of CL_DEVICE_PARTITION_TYPE";
        t.expect(what, &part.info_size(query)?, sizes.clone())?;
        let found: Host<isize> = part.info_list(query)?;
        t.expect_each(query.name, &found, allowed, |index| format!("[{index}]"))?;
    }
    Ok(())
}

fn work_on(t: &Test<'_>, devices: &[Device]) -> Result {
    work::run(t, &context_of(devices)?, devices, devices.len())
}

fn work_with_parent(t: &Test<'_>, device: &Device, _: &Plan, parts: &[Device]) -> Result {
    work_on(t, &[parts, &[*device]].concat())
}

/// The specification only says that these answers should be the parent's.
fn inherited(t: &Test<'_>) -> Result {
    let parts = Plan::any(t.device)?.split(t, t.device)?;
    for query in queries::inherited(t)? {
        let (own, parents): (Host<u8>, Host<u8>) =
            (parts.0[0].info_list(query)?, t.device.info_list(query)?);
        t.checked(1);
        if own.values() != parents.values() {
            t.warn(format!("a sub-device's {} is not its parent's", query.name));
        }
    }
    Ok(())
}

/// One part with every unit is a valid answer, though Khronos's tests want a refusal.
fn one_part(t: &Test<'_>) -> Result {
    let properties = vec![CL_DEVICE_PARTITION_EQUALLY, units_of(t.device)? as isize, 0];
    let plan = Plan { properties, units: None };
    if !plan.is_possible(t.device) {
        return t.expect_error("one part", &[CL_DEVICE_PARTITION_FAILED], || plan.count(t.device));
    }
    let plan = Plan { units: Some(vec![units_of(t.device)?]), ..plan };
    units(t, t.device, &plan, &plan.split(t, t.device)?.0)?;
    t.warn("a partition into one part succeeds; Khronos's tests want CL_DEVICE_PARTITION_FAILED");
    Ok(())
}

fn references(t: &Test<'_>) -> Result {
    let parts = Plan::any(t.device)?.split(t, t.device)?;
    let (part, query) = (&parts.0[0], named!(CL_DEVICE_REFERENCE_COUNT));
    expect_count(t, part, query, "of a new sub-device", 1)?;
    // SAFETY: the sub-device is alive.
    unsafe { call!(clRetainDevice(part)) }?;
    expect_count(t, part, query, "after a retain", 2)?;
    // SAFETY: this gives that reference back.
    unsafe { call!(clReleaseDevice(part)) }?;
    expect_count(t, part, query, "after a retain and a release", 1)
}

/// A sub-device lives on while a queue is attached to it.
fn released_in_use(t: &Test<'_>) -> Result {
    let parts = Plan::any(t.device)?.split(t, t.device)?;
    let context = context_of(&parts.0[..1])?;
    let mut load = Load::new(t, &context, &parts.0[..1], 1, 0)?;
    drop(parts);
    load.start()?;
    load.check(t)
}
