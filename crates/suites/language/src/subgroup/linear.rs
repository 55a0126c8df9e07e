//! What a program assumes when it works out its sub-groups from the host's queries alone. Each
//! Khronos test does so, and each has a row here that skips just where that test does.

use fixtures::features::{PIPES, V2_1};
use harness::cl::named;
use harness::cl::sys::*;
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Test};

use super::EXTENSION;
use super::functions::{EXTENSIONS, Origin};
use super::layout::{self, REPORTED, Reports};
use super::mapping::{
    COUNTS_AGREE, Find, Launch, QUERY, USUAL_SIDE, ask, asking_all, core_function, khr_function,
};
use super::progress::PROGRESS;
use crate::common::claiming;
use crate::common::shapes::Limits;

const LINEAR: Rule = Rule {
    id: "subgroup.linear",
    text: "In one dimension, work-items fill sub-groups of the greatest size in the order of their \
           local IDs, though the mapping is left to the driver.",
    section: api("_mapping_work_items_onto_an_nd_range"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

const PRAGMA_BUILDS: Rule = Rule {
    id: "subgroup.pragma_builds",
    text: "A kernel that enables cl_khr_subgroups builds on any device with sub-groups, though one \
           that lacks the extension may refuse it.",
    section: opencl_c("sub-group-functions"),
    binds: Binds::Never,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Only,
};

pub fn cases() -> Vec<Case> {
    let plain = asking_all();
    let (enabling, plain) = (plain.clone().extension(EXTENSION).shared(), plain.shared());
    let case = |name: &str, is_core: bool, need: Requirement| {
        let (function, find, source): (_, Find, _) = match is_core {
            true => ("clGetKernelSubGroupInfo", core_function, &enabling),
            false => ("clGetKernelSubGroupInfoKHR", khr_function, &plain),
        };
        super::case(&format!("linear.{name}"), QUERY, move |t| run(t, find, is_core))
            .also([COUNTS_AGREE, LINEAR, PRAGMA_BUILDS])
            .about(format!("Works out the sub-groups of 1D launches from {function} alone."))
            .family("subgroup.query")
            .requires([if is_core { V2_1 } else { Requirement::Extension(EXTENSION) }, need])
            .program(source.clone())
    };
    let claims = |case: Case, tests: &str| claiming(case, "test_subgroups", tests);
    let mut cases = vec![
        claims(
            case("core", true, V2_1),
            "subgroup_functions_core barrier_functions_core work_item_functions_core sub_group_info_core",
        ),
        claims(
            case("khr", false, Requirement::Extension(EXTENSION)),
            "subgroup_functions_ext barrier_functions_ext ifp_ext",
        ),
        claims(case("progress", true, Requirement::Feature(&PROGRESS)), "ifp_core"),
        case("pipes", false, PIPES).khronos("test_pipes:pipe_subgroups_divergence"),
    ];
    for origin in EXTENSIONS {
        if let Origin::Extension(extension, test) = origin {
            let case = case(test, true, Requirement::Extension(extension));
            cases.push(claims(case, &format!("subgroup_functions_{test}")));
        }
    }
    cases
}

fn run(t: &Test<'_>, find: Find, is_enabling: bool) -> Result {
    let build = || t.kernel("counts");
    let kernel = if is_enabling { t.under(&PRAGMA_BUILDS, build) } else { build() }?;
    let (function, limits) = (find(t)?, Limits::of(t, &kernel)?);
    let side = |wanted: usize| wanted.min(limits.group).min(limits.sides[0]);
    let partial = if limits.non_uniform { 42 } else { 0 };
    let shapes = [(side(USUAL_SIDE), 10, 0), (side(64), 2, partial)];
    shapes.into_iter().filter_map(|shape| limits.fit(&[shape])).try_for_each(|range| {
        layout::variant(t, &range, (&limits, &range), || {
            let launch = Launch::new(t, &kernel, &range, Reports::IdsAndMax)?;
            let layout = &launch.layout;
            let seen = layout.sub_groups.iter().filter(|it| it.group == 0).count();
            t.go_on(t.under(&COUNTS_AGREE, || launch.check_counts(t, seen)))?;
            let ask = |query| ask(t, function, (&kernel, &range.local), query);
            let max = ask(named!(CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE))?;
            t.expect_equal("CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE", &max, &[layout.max])?;
            let count = ask(named!(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE))?;
            t.expect_equal("CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE", &count, &[seen])?;
            let place = |at: usize| {
                let id = at / 3 % range.local[0];
                [id / layout.max, id % layout.max, layout.max][at % 3] as u32
            };
            t.under(&LINEAR, || {
                t.expect_each(
                    "the places of work-items, against the order of their local IDs",
                    &layout.found,
                    |at| Some(Allowed::exactly(place(at))),
                    |at| format!("{} in work-item {}", REPORTED[at % 3], at / 3),
                )
            })
        })
    })
}
