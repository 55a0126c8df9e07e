//! Sub-devices: what they say of themselves, and work on them.

use std::panic::Location;

use fixtures::constants;
use fixtures::devices::{Devices, context_of, count_sub_devices, devices_in, has_domain};
use fixtures::features::TWO_SUB_DEVICES;
use fixtures::listing::expect_members;
use fixtures::query::{expect_handle, expect_value};
use fixtures::workload::{self, SOURCE, Workload};
use harness::cl::sys::*;
use harness::cl::{Device, Host, Info, Program, call, named, trace};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Depth, Effort, Requirement, Result, Stop, Test};

use super::plan::{
    BY_COUNTS, EQUALLY, LISTS_EQUALLY, NEXT_DOMAIN, Plan, Scheme, equally, units_of,
};

const UNITS: Rule = Rule {
    id: "device.partition.units",
    text: "clCreateSubDevices makes as many sub-devices, of as many compute units, as its \
           properties ask for.",
    section: api("sub-device-partition-table"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const PARENT: Rule = Rule {
    id: "device.partition.parent",
    text: "A sub-device names the device that was partitioned, and that device's platform.",
    section: api("CL_DEVICE_PARENT_DEVICE"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const PROPERTIES: Rule = Rule {
    id: "device.partition.properties",
    text: "A sub-device gives back the properties that made it, with the domain that was used in \
           place of the next partitionable one.",
    section: api("CL_DEVICE_PARTITION_TYPE"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const CONTEXT: Rule = Rule {
    id: "device.partition.context",
    text: "A context of sub-devices counts and lists each of them.",
    section: api("CL_CONTEXT_DEVICES"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const WORK: Rule = Rule {
    id: "device.partition.work",
    text: "Sub-devices run kernels and share buffers and events, as root devices do.",
    section: api("clCreateSubDevices"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const PARENTS_PROGRAM: Rule = Rule {
    id: "device.partition.parents_program",
    text: "Sub-devices run the kernels of a program that was built only for their parent.",
    section: api("clGetProgramBuildInfo"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const COUNTS_AS_BUILT: Rule = Rule {
    id: "device.partition.counts_as_built",
    text: "After a build for their parent, the build status of sub-devices is CL_BUILD_SUCCESS.",
    section: api("CL_PROGRAM_BUILD_STATUS"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

const MORE_THAN_ONE: Rule = Rule {
    id: "device.partition.more_than_one",
    text: "A partition into one sub-device of every compute unit gives CL_DEVICE_PARTITION_FAILED.",
    section: api("clCreateSubDevices"),
    binds: Binds::Never,
    harm: Harm::InvalidCall,
    khronos: Khronos::Only,
};

const COUNTED: Rule = Rule {
    id: "device.references.sub_device",
    text: "A new sub-device has one reference; a retain adds one, and a release takes one away.",
    section: api("clRetainDevice"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const KEPT_ALIVE: Rule = Rule {
    id: "device.references.kept_alive",
    text: "A released sub-device goes on working while a queue is attached to it.",
    section: api("clReleaseDevice"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const DOMAINS: [cl_device_affinity_domain; 5] = [
    CL_DEVICE_AFFINITY_DOMAIN_NUMA,
    CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE,
    CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE,
    CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE,
    CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE,
];

fixtures::features! {
    BY_NUMA "partition by NUMA node" |d, _| has_domain(d, DOMAINS[0]);
    BY_L4 "partition by level 4 cache" |d, _| has_domain(d, DOMAINS[1]);
    BY_L3 "partition by level 3 cache" |d, _| has_domain(d, DOMAINS[2]);
    BY_L2 "partition by level 2 cache" |d, _| has_domain(d, DOMAINS[3]);
    BY_L1 "partition by level 1 cache" |d, _| has_domain(d, DOMAINS[4]);
    BY_NEXT "partition by the next domain"
        |d, _| has_domain(d, CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE);
}

const SCHEMES: [(&str, Scheme, Requirement); 8] = [
    ("equally", Scheme::Equally, EQUALLY),
    ("by_counts", Scheme::ByCounts, BY_COUNTS),
    ("by_affinity_domain_numa", Scheme::ByDomain(DOMAINS[0]), BY_NUMA),
    ("by_affinity_domain_l4_cache", Scheme::ByDomain(DOMAINS[1]), BY_L4),
    ("by_affinity_domain_l3_cache", Scheme::ByDomain(DOMAINS[2]), BY_L3),
    ("by_affinity_domain_l2_cache", Scheme::ByDomain(DOMAINS[3]), BY_L2),
    ("by_affinity_domain_l1_cache", Scheme::ByDomain(DOMAINS[4]), BY_L1),
    ("by_affinity_domain_next_partitionable", NEXT_DOMAIN, BY_NEXT),
];

/// What is checked of the sub-devices of every scheme.
struct Aspect {
    name: &'static str,
    rule: Rule,
    /// Completes "Partitions the device, and".
    about: &'static str,
    /// Gets the parent, the plan and the sub-devices.
    check: fn(&Test<'_>, &Device, &Plan, &[Device]) -> Result,
    also: Option<Rule>,
    builds: bool,
    /// Whether the Khronos suite's tests of partitions check it.
    claims: bool,
    source: &'static Location<'static>,
}

#[track_caller]
const fn aspect() -> Aspect {
    let source = Location::caller();
    let (also, builds, claims) = (None, false, false);
    Aspect { name: "", rule: UNITS, about: "", check: units, also, builds, claims, source }
}

#[rustfmt::skip]
const ASPECTS: &[Aspect] = &[
    Aspect { name: "units", rule: UNITS, about: "asks each sub-device for its compute units",
             check: units, ..aspect() },
    Aspect { name: "parent", rule: PARENT, about: "asks each sub-device where it belongs",
             check: parent, ..aspect() },
    Aspect { name: "properties", rule: PROPERTIES, about: "asks each sub-device how it was made",
             check: properties, claims: true, ..aspect() },
    Aspect { name: "context", rule: CONTEXT, about: "asks a context of the sub-devices for them",
             check: |t, _, _, parts| expect_members(t, &context_of(parts)?, parts), ..aspect() },
    Aspect { name: "work", rule: WORK, about: "runs kernels on the sub-devices in one context",
             check: |t, _, _, parts| work_on(t, parts), builds: true, claims: true, ..aspect() },
    Aspect { name: "work_with_parent", rule: WORK, builds: true,
             about: "runs kernels on the sub-devices and their parent in one context",
             check: |t, parent, _, parts| work_on(t, &[parts, &[*parent]].concat()), ..aspect() },
    Aspect { name: "parents_program", rule: PARENTS_PROGRAM, also: Some(COUNTS_AS_BUILT),
        about: "runs kernels on the sub-devices, from a program built for their parent",
        check: parents_program, builds: true, claims: true, ..aspect() },
];

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for (way, scheme, feature) in SCHEMES {
        for aspect in ASPECTS {
            let name = format!("device.partition.{way}.{}", aspect.name);
            let [quick, full] = if aspect.builds { [0.3, 2.0] } else { [0.02; 2] }
                .map(|seconds| Effort { seconds, ..Effort::SMALL });
            let mut case = Case::new(name, aspect.rule, move |t| partition(t, scheme, aspect))
                .about(format!(
                    "Partitions the device {}, and {}; then does so with the first sub-device.",
                    way.replace('_', " "),
                    aspect.about
                ))
                .declared_at(aspect.source)
                .also([UNITS])
                .also(aspect.also)
                .family("device.partition")
                .requires([feature])
                .requires(aspect.builds.then_some(Requirement::Compiler))
                .efforts(quick, full);
            if aspect.claims {
                case = case
                    .khronos(format!("test_device_partition:partition_{way}"))
                    .khronos("test_device_partition:partition_all");
            }
            let is_plain = [Scheme::Equally, Scheme::ByCounts, NEXT_DOMAIN].contains(&scheme);
            if aspect.rule == CONTEXT && is_plain {
                case = case.khronos("test_api:get_context_info_mult_devices");
            }
            cases.push(case);
        }
    }
    cases.extend([
        Case::new("device.partition.one_part", UNITS, one_part)
            .about("Asks for equal sub-devices that each have all the compute units.")
            .also([MORE_THAN_ONE])
            .call("clCreateSubDevices")
            .family("device.partition")
            .requires([LISTS_EQUALLY])
            .khronos("test_api:negative_create_sub_devices"),
        Case::new("device.references.sub_device", COUNTED, references)
            .about("Asks for a sub-device's count when it is new, retained and released.")
            .family("device.references")
            .requires([TWO_SUB_DEVICES]),
        Case::new("device.references.released_in_use", KEPT_ALIVE, released_in_use)
            .about("Releases a sub-device that has a queue, and then runs kernels on that queue.")
            .family("device.references")
            .requires([TWO_SUB_DEVICES, Requirement::Compiler]),
    ]);
    cases
}

/// An aspect that builds programs gets only the first plans.
fn partition(t: &Test<'_>, scheme: Scheme, aspect: &Aspect) -> Result {
    let plans = trace::paused(|| scheme.plans(t.device))?;
    if !plans.iter().any(|plan| plan.is_possible(t.device)) {
        return Err(Stop::Skip(
            "the device cannot be partitioned in two or more by this scheme".into(),
        ));
    }
    let (most_plans, budget) = match (aspect.builds, t.depth) {
        (true, Depth::Smoke | Depth::Quick) => (1, 3),
        (true, Depth::Full) => (2, 64),
        (false, _) => (usize::MAX, 64),
    };
    for (index, plan) in plans.iter().enumerate().take(most_plans) {
        t.variant(format!("plan{index}"), || descend(t, t.device, plan, aspect, &mut { budget }))?;
    }
    Ok(())
}

/// Goes on to try every scheme on the first sub-device, until it has made `left` partitions.
fn descend(t: &Test<'_>, device: &Device, plan: &Plan, aspect: &Aspect, left: &mut u32) -> Result {
    *left -= 1;
    let parts = t.under(&UNITS, || plan.partition(t, device))?;
    (aspect.check)(t, device, plan, &parts)?;
    let part = &parts[0];
    if units_of(part)? >= units_of(device)? {
        return Ok(parts.release()?);
    }
    for (_, scheme, _) in SCHEMES {
        let plans = trace::paused(|| scheme.plans(part))?;
        if let Some(plan) = plans.first().filter(|plan| *left > 0 && plan.is_possible(part)) {
            descend(t, part, plan, aspect, left)?;
        }
    }
    Ok(parts.release()?)
}

fn units(t: &Test<'_>, device: &Device, plan: &Plan, parts: &[Device]) -> Result {
    let mut left = units_of(device)? as cl_uint;
    // Nothing says in which order counted parts come.
    let mut planned: Option<Vec<usize>> = plan.units.clone();
    for part in parts {
        let found: Host<cl_uint> = part.info(named!(CL_DEVICE_MAX_COMPUTE_UNITS))?;
        let sizes = planned.iter().flatten().map(|size| Allowed::exactly(*size as cl_uint));
        let allowed = sizes.reduce(Allowed::or).unwrap_or(Allowed::between(1, left));
        t.expect("CL_DEVICE_MAX_COMPUTE_UNITS of a sub-device", &found, allowed)?;
        let size = found.values()[0];
        left -= size;
        if let Some(planned) = &mut planned {
            planned.remove(planned.iter().position(|own| *own == size as usize).expect("allowed"));
        }
        let most: Host<cl_uint> = part.info(named!(CL_DEVICE_PARTITION_MAX_SUB_DEVICES))?;
        t.expect(
            "CL_DEVICE_PARTITION_MAX_SUB_DEVICES of a sub-device",
            &most,
            Allowed::between(0, size),
        )?;
    }
    Ok(())
}

fn parent(t: &Test<'_>, device: &Device, _: &Plan, parts: &[Device]) -> Result {
    parts.iter().try_for_each(|part| {
        expect_handle(t, part, named!(CL_DEVICE_PARENT_DEVICE), device)?;
        expect_handle(t, part, named!(CL_DEVICE_PLATFORM), &t.device.platform()?)
    })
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
        let what = "the size in bytes of CL_DEVICE_PARTITION_TYPE";
        t.expect(what, &part.info_size(query)?, sizes.clone())?;
        let found: Host<isize> = part.info_list(query)?;
        let [given, answer] = [given, found.values()].map(|list| constants::PROPERTIES.list(list));
        let what = format!("{}, which is {answer} after a partition by {given}", query.name);
        t.expect_each(what, &found, allowed, |index| format!("[{index}]"))?;
    }
    Ok(())
}

fn work_on(t: &Test<'_>, devices: &[Device]) -> Result {
    workload::run(t, &context_of(devices)?, devices, devices.len())
}

fn parents_program(t: &Test<'_>, parent: &Device, _: &Plan, parts: &[Device]) -> Result {
    let context = context_of(&[parts, &[*parent]].concat())?;
    let program = Program::from_source(&context, SOURCE)?;
    program.build(parent, c"")?;
    t.go_on(t.under(&COUNTS_AS_BUILT, || {
        let listed: Host<usize> = program.info_list(named!(CL_PROGRAM_DEVICES))?;
        devices_in(listed.view()).iter().try_for_each(|device| {
            let status = named!(CL_PROGRAM_BUILD_STATUS);
            expect_value::<cl_build_status>(t, &(&program, device), status, CL_BUILD_SUCCESS)
        })
    }))?;
    let mut workload = Workload::of_program(t, &context, &program, parts, parts.len(), 0)?;
    workload.start()?;
    workload.check(t)
}

/// The specification allows both a refusal and one sub-device.
fn one_part(t: &Test<'_>) -> Result {
    let all_units = units_of(t.device)?;
    let plan = Plan { properties: equally(all_units), units: None };
    if !plan.is_possible(t.device) {
        let count = || count_sub_devices(t.device, &plan.properties);
        return t.expect_error(
            "a partition into one sub-device",
            &[CL_DEVICE_PARTITION_FAILED],
            count,
        );
    }
    let plan = Plan { units: Some(vec![all_units]), ..plan };
    t.go_on(plan.partition(t, t.device).and_then(|parts| units(t, t.device, &plan, &parts)))?;
    let complaint = "a partition into one sub-device succeeds, where the Khronos suite wants \
                     CL_DEVICE_PARTITION_FAILED";
    t.broke(&MORE_THAN_ONE, complaint);
    Ok(())
}

fn references(t: &Test<'_>) -> Result {
    let parts = Devices::sub_devices(t)?;
    let count = || parts[0].info::<cl_uint>(named!(CL_DEVICE_REFERENCE_COUNT));
    t.expect_equal("the reference count of a new sub-device", &count()?, &[1])?;
    // SAFETY: the sub-device is alive.
    unsafe { call!(clRetainDevice(&parts[0])) }?;
    t.expect_equal("the reference count after a retain", &count()?, &[2])?;
    // SAFETY: this gives that reference back.
    unsafe { call!(clReleaseDevice(&parts[0])) }?;
    t.expect_equal("the reference count after a retain and a release", &count()?, &[1])
}

fn released_in_use(t: &Test<'_>) -> Result {
    let parts = Devices::sub_devices(t)?;
    let context = context_of(&parts[..1])?;
    let mut workload = Workload::new(t, &context, &parts[..1], 1, 0)?;
    drop(parts);
    workload.start()?;
    workload.check(t)
}
