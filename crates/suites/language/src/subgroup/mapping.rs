//! The work-item functions, the rules of the mapping to sub-groups, and the host's queries of it.

use std::ffi::c_void;

use fixtures::features::V2_1;
use harness::cl::arg::{Arg, Named, Spelled};
use harness::cl::sys::*;
use harness::cl::{self, Function, Host, Kernel, NdRange, call_found, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Source, Stop, Test};

use super::layout::{self, Layout, REPORTED, Reports, SubGroup, items};
use super::{EXTENSION, claim_core, source};
use crate::common::shapes::{Group, Limits};

pub const COUNTS_AGREE: Rule = Rule {
    id: "subgroup.counts",
    text: "get_sub_group_size and get_num_sub_groups count the work-items and sub-groups that are \
           really there, and get_enqueued_num_sub_groups those of a whole work-group.",
    section: opencl_c("table-subgroup-work-item-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const WHOLE_GROUPS_ALIKE: Rule = Rule {
    id: "subgroup.whole_groups_alike",
    text: "Sub-group IDs run from 0 without a gap, and all work-groups of the enqueued size are \
           divided into sub-groups alike.",
    section: api("_mapping_work_items_onto_an_nd_range"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const EQUAL_SIZES: Rule = Rule {
    id: "subgroup.equal_sizes",
    text: "The sub-groups of a work-group have one size, except that the last may be smaller.",
    section: api("_mapping_work_items_onto_an_nd_range"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const MAX_FITS: Rule = Rule {
    id: "subgroup.max_fits",
    text: "get_max_sub_group_size is no more than CL_KERNEL_WORK_GROUP_SIZE, though no sentence \
           bounds it.",
    section: opencl_c("table-subgroup-work-item-functions"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

const PARTIAL_GROUP_HAS_NO_MORE: Rule = Rule {
    id: "subgroup.partial_group_has_no_more",
    text: "A smaller work-group at the edge of a launch has no more sub-groups than a whole one, \
           though its mapping is left to the driver.",
    section: api("_mapping_work_items_onto_an_nd_range"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

pub const QUERY: Rule = Rule {
    id: "subgroup.query",
    text: "clGetKernelSubGroupInfo gives, as a size_t, the greatest size and the number of the \
           sub-groups that a launch with that local size really has.",
    section: api("clGetKernelSubGroupInfo"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const KERNEL: &str = "kernel void OWN(counts)(global uint *places, global uint *counts) {
    REPORT_PLACE;
    QUESTIONS
}";

const SIZE: &str = "counts[3 * item] = get_sub_group_size();";
const MAX: &str = "REPORT_MAX;";
const NUMBER: &str = "counts[3 * item + 1] = get_num_sub_groups();";
const ENQUEUED: &str = "counts[3 * item + 2] = get_enqueued_num_sub_groups();";

const COUNTS: [&str; 3] =
    ["get_sub_group_size", "get_num_sub_groups", "get_enqueued_num_sub_groups"];

/// Non-uniform even where groups are small.
const SMALL_PARTIAL: [(usize, usize, usize); 3] = [(2, 1, 1), (1, 2, 0), (1, 3, 0)];

/// The rows of the partial group are longer than a sub-group, and no multiple of one.
const RAGGED_ROWS: [(usize, usize, usize); 3] = [(128, 1, 67), (2, 1, 0), (1, 2, 0)];

/// Several sub-groups, of which the last is smaller unless they have at most 8 work-items.
pub const USUAL_SIDE: usize = 200;

/// Each case asks only what it is about.
fn program(questions: &[&str]) -> Source {
    source(|| KERNEL.into()).define("QUESTIONS", questions.join(" "))
}

pub fn asking_all() -> Source {
    program(&[MAX, SIZE, NUMBER, ENQUEUED])
}

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (kind, is_uniform) in [("uniform", true), ("non_uniform", false)] {
        for dimensions in 1..=3 {
            let is_wanted = move |range: &NdRange| {
                let mut sides = range.global.iter().zip(&range.local);
                range.local.len() == dimensions
                    && sides.all(|(global, local)| global % local == 0) == is_uniform
            };
            let suffix = format!("{kind}_{dimensions}d");
            let launches = format!("{} {dimensions}D launches", kind.replace('_', "-"));
            let ids = move |t: &Test<'_>| each_launch(t, Reports::IdsAndMax, is_wanted, check_ids);
            let ids = super::case(&format!("ids.{suffix}"), COUNTS_AGREE, ids)
                .also([WHOLE_GROUPS_ALIKE, MAX_FITS, PARTIAL_GROUP_HAS_NO_MORE])
                .about(format!(
                    "Compares the six work-item functions of sub-groups, in {launches}."
                ))
                .program(asking_all());
            let sizes = move |t: &Test<'_>| each_launch(t, Reports::Ids, is_wanted, check_sizes);
            let sizes = super::case(&format!("sizes.{suffix}"), EQUAL_SIZES, sizes)
                .about(format!("Compares the sizes of a work-group's sub-groups, in {launches}."))
                .program(program(&[SIZE]));
            cases.extend([ids, sizes].map(|case| {
                let non_uniform = (!is_uniform).then_some(Requirement::NonUniformWorkGroups);
                claim_core(
                    case.family("subgroup.mapping").requires(non_uniform),
                    "work_item_functions",
                )
            }));
        }
    }
    cases.extend([
        query("core", "clGetKernelSubGroupInfo", core_function)
            .requires([V2_1])
            .khronos("test_subgroups:sub_group_info_core")
            .program(program(&[MAX, NUMBER])),
        query("khr", "clGetKernelSubGroupInfoKHR", khr_function)
            .requires([Requirement::Extension(EXTENSION)])
            .khronos("test_subgroups:sub_group_info_ext")
            .program(program(&[MAX, NUMBER]).extension(EXTENSION)),
    ]);
    cases
}

#[track_caller]
fn query(name: &str, function: &str, find: Find) -> Case {
    super::case(&format!("query.{name}"), QUERY, move |t| check_queries(t, find(t)?))
        .about(format!("Compares the answers of {function} with the sub-groups of real launches."))
        .call(function)
        .family("subgroup.query")
}

/// What the work-items of one launch said.
pub struct Launch<'a> {
    kernel: &'a Kernel,
    range: &'a NdRange,
    pub layout: Layout<'a>,
    counts: Host<u32>,
}

impl<'a> Launch<'a> {
    pub fn new(
        t: &'a Test<'a>,
        kernel: &'a Kernel,
        range: &'a NdRange,
        reports: Reports,
    ) -> Result<Self> {
        let counts = t.output::<u32>(COUNTS.len() * items(range))?;
        let layout = Layout::learn(t, kernel, range, reports, &[&counts])?;
        Ok(Launch { kernel, range, layout, counts: t.read(&counts)? })
    }

    /// Each work-group, with its sub-groups in the order of their IDs.
    fn groups(&self) -> impl Iterator<Item = (&Group, &[SubGroup])> {
        self.layout.groups.iter().zip(self.layout.sub_groups.chunk_by(|a, b| a.group == b.group))
    }

    /// A launch of one whole group.
    fn one_group(&self) -> NdRange {
        NdRange { local: self.range.local.clone(), ..NdRange::of(&self.range.local) }
    }

    fn is_whole(&self, group: &Group) -> bool {
        group.size.starts_with(&self.range.local)
    }

    /// A whole work-group has `enqueued` sub-groups. A launch without one has no such number.
    pub fn check_counts(&self, t: &Test<'_>, enqueued: usize) -> Result {
        let has_whole = self.groups().any(|(group, _)| self.is_whole(group));
        let enqueued = only(enqueued).filter(|_| has_whole);
        self.expect_counts(
            t,
            "sizes and counts of sub-groups, against those that the sub-group IDs give",
            |_, all, own| [only(own.items.len()), only(all.len()), enqueued],
        )
    }

    /// `allowed` gives the least and the greatest of each count, or `None`, for a sub-group.
    fn expect_counts(
        &self,
        t: &Test<'_>,
        what: &str,
        allowed: impl Fn(&Group, &[SubGroup], &SubGroup) -> [Option<(usize, usize)>; 3],
    ) -> Result {
        let mut ranges = vec![[None; 3]; items(self.range)];
        for (group, all) in self.groups() {
            for sub_group in all {
                let allowed = allowed(group, all, sub_group);
                sub_group.items.iter().for_each(|item| ranges[*item] = allowed);
            }
        }
        t.expect_each(
            what,
            &self.counts,
            |at| {
                ranges[at / 3][at % 3].map(|(low, high)| Allowed::between(low as u32, high as u32))
            },
            |at| format!("{} at {}", COUNTS[at % 3], self.layout.describe(at / 3)),
        )
    }
}

fn only(value: usize) -> Option<(usize, usize)> {
    Some((value, value))
}

fn each_launch(
    t: &Test<'_>,
    reports: Reports,
    is_wanted: impl Fn(&NdRange) -> bool,
    check: impl Fn(&Test<'_>, &Launch<'_>) -> Result,
) -> Result {
    let kernel = t.kernel("counts")?;
    let limits = Limits::of(t, &kernel)?;
    let mut ranges = limits.ranges();
    for sides in [SMALL_PARTIAL, RAGGED_ROWS] {
        ranges.extend((1..=3).filter_map(|dimensions| limits.fit(&sides[..dimensions])));
    }
    let side = USUAL_SIDE.min(limits.group).min(limits.sides[0]);
    for range in
        [0, side * 3 / 4].into_iter().filter_map(|partial| limits.fit(&[(side, 5, partial)]))
    {
        ranges.extend(Some(range).filter(|range| !ranges.contains(range)));
    }
    ranges.retain(is_wanted);
    if ranges.is_empty() {
        return Err(Stop::Skip("the device lacks work-groups of the case's sizes".into()));
    }
    ranges.iter().try_for_each(|range| {
        layout::variant(t, range, (&limits, range), || {
            check(t, &Launch::new(t, &kernel, range, reports)?)
        })
    })
}

/// The functions agree with each other, and every whole group is mapped as a lone one is.
fn check_ids(t: &Test<'_>, launch: &Launch<'_>) -> Result {
    let (layout, one_group) = (&launch.layout, launch.one_group());
    let lone = Launch::new(t, launch.kernel, &one_group, Reports::IdsAndMax)?.layout;
    let enqueued = lone.sub_groups.len();
    t.go_on(launch.check_counts(t, enqueued))?;

    let mut expected = layout.found.values().to_vec();
    for (group, all) in launch.groups() {
        for (id, sub_group) in (0..).zip(all) {
            sub_group.items.iter().for_each(|item| expected[3 * item] = id);
        }
        if launch.is_whole(group) {
            for (item, place) in group.items.iter().zip(lone.found.values().chunks(3)) {
                expected[3 * item..][..3].copy_from_slice(place);
            }
        }
    }
    t.under(&WHOLE_GROUPS_ALIKE, || {
        t.expect_each(
            "sub-group IDs, which must have no gaps and be alike in all whole work-groups",
            &layout.found,
            |index| Some(Allowed::exactly(expected[index])),
            |index| format!("{} at {}", REPORTED[index % 3], layout.describe(index / 3)),
        )
    })?;

    let most = t.stated_work_group_size(launch.kernel)?;
    if layout.max > most {
        t.broke(
            &MAX_FITS,
            format!(
                "get_max_sub_group_size is {}, but CL_KERNEL_WORK_GROUP_SIZE {most}",
                layout.max
            ),
        );
    }
    if let Some(count) = launch.groups().map(|(_, all)| all.len()).find(|count| *count > enqueued) {
        let message =
            format!("a partial work-group has {count} sub-groups, and a whole one only {enqueued}");
        t.broke(&PARTIAL_GROUP_HAS_NO_MORE, message);
    }
    Ok(())
}

fn check_sizes(t: &Test<'_>, launch: &Launch<'_>) -> Result {
    let what = "sub-groups of one size, but for a smaller last one";
    launch.expect_counts(t, what, |_, all, own| {
        let (first, is_last) = (all[0].items.len(), own.id == all[all.len() - 1].id);
        [Some((if is_last { 1 } else { first }, first)), None, None]
    })
}

pub type Query = Function<clGetKernelSubGroupInfoKHR_fn>;
pub type Find = fn(&Test<'_>) -> Result<Query>;

pub fn core_function(_: &Test<'_>) -> Result<Query> {
    Ok(Function { name: "clGetKernelSubGroupInfo", pointer: cl::table().clGetKernelSubGroupInfo })
}

pub fn khr_function(t: &Test<'_>) -> Result<Query> {
    // SAFETY: the extension's function has the signature of the core one.
    Ok(unsafe { t.device.platform()?.function("clGetKernelSubGroupInfoKHR") }?)
}

/// Asks about a launch with these `local` sizes.
pub fn ask(
    t: &Test<'_>,
    function: Query,
    (kernel, local): (&Kernel, &[usize]),
    query: Named<cl_uint>,
) -> Result<Host<usize>> {
    let (mut answer, mut size) = (Host::<usize>::new(1), Host::<usize>::new(1));
    let input = Spelled(local.raw().cast::<c_void>(), local.spell());
    // SAFETY: the input and the answer have the sizes that are passed.
    unsafe {
        call_found!(
            function,
            kernel,
            t.device,
            query,
            size_of_val(local),
            input,
            size_of::<usize>(),
            answer.pointer(),
            size.pointer()
        )
    }?;
    t.check_host_guards(&answer)?;
    let what = format_args!("the size in bytes of {}", query.name);
    t.expect_equal(what, &size, &[size_of::<usize>()])?;
    Ok(answer)
}

fn check_queries(t: &Test<'_>, function: Query) -> Result {
    each_launch(
        t,
        Reports::IdsAndMax,
        |_| true,
        |t, launch| {
            let ask = |query| ask(t, function, (launch.kernel, &launch.range.local), query);
            let max = ask(named!(CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE))?;
            let what = "CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, against get_max_sub_group_size";
            t.go_on(t.expect_equal(what, &max, &[launch.layout.max]))?;
            let count = ask(named!(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE))?;
            let one_group = launch.one_group();
            let lone = Launch::new(t, launch.kernel, &one_group, Reports::IdsAndMax)?;
            let what =
                "CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, against the sub-groups seen in a launch";
            t.expect_equal(what, &count, &[lone.layout.sub_groups.len()])?;
            let what = "get_num_sub_groups, against CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE";
            lone.expect_counts(t, what, |_, all, _| [None, only(all.len()), None])
        },
    )
}
