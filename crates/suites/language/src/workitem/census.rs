//! Launches of too many work-items to record, in which the kernel counts what it finds.

use fixtures::features::V2_0;
use harness::cl::NdRange;
use harness::oracle::Allowed;
use harness::{Case, Depth, Effort, Language, Requirement, Result, Source, Test, Value};

use super::body::padded;
use super::launches::{Shape, rounded_down, with_offset};
use super::{FUNCTIONS, WORK_IN_GROUPS};
use crate::common::shapes::{Limits, REST};

struct Launches {
    quick: Shape,
    full: &'static [Shape],
    /// For full depth too, in groups that the driver chooses.
    ungrouped: &'static [usize],
}

/// By the number of dimensions.
const LAUNCHES: [Launches; 3] = [
    Launches { quick: &[(113, 580, 27)], full: &[&[(REST, 300, 1)]], ungrouped: &[1_000_003] },
    Launches {
        quick: &[(16, 64, 0), (11, 93, 1)],
        full: &[&[(16, 1025, 0), (11, 1490, 5)], &[(REST, 1, 1), (1, 8192, 0)]],
        ungrouped: &[8209, 1699],
    },
    Launches {
        quick: &[(3, 37, 1), (5, 13, 3), (7, 8, 6)],
        full: &[&[(REST, 1, 1), (1, 170, 0), (1, 170, 0)], &[(8, 1, 5), (4, 64, 0), (REST, 33, 7)]],
        ungrouped: &[1033, 29, 131],
    },
];

const COUNTS: [&str; 4] = [
    "the sum of the sizes of the work-groups that ran",
    "the sum of their linear IDs",
    "the work-items that got a wrong answer from a work-item function",
    "the work-items that missed a local store before a barrier",
];

pub fn cases() -> Vec<Case> {
    let claiming_case = |dimensions: usize| {
        let case = case(&format!("{dimensions}d"), dimensions, "CHECK(0) CHECK(1) CHECK(2)").about(
            format!("Has each work-item of large {dimensions}D launches check its own IDs."),
        );
        let kinds = [format!("{dimensions}d"), "other".into()];
        let tests = kinds.iter().flat_map(|kind| {
            WORK_IN_GROUPS
                .map(|(_, word)| format!("test_non_uniform_work_group:non_uniform_{kind}_{word}"))
        });
        let enqueued = (dimensions == 2).then(|| "test_basic:enqueued_local_size".into());
        tests.chain(enqueued).fold(case, Case::khronos)
    };
    let in_loop = case("in_loop", 1, "for (uint d = 0; d < 3; d++) CHECK(d)")
        .about("Has each work-item check its own IDs in a loop over the dimensions.");
    (1..=3).map(claiming_case).chain([in_loop]).collect()
}

#[track_caller]
fn case(label: &str, dimensions: usize, checks: &str) -> Case {
    let source = Source::new(include_str!("census.cl")).define("CHECKS", checks);
    let body = move |t: &Test<'_>| run(t, &LAUNCHES[dimensions - 1]);
    Case::new(format!("workitem.census.{label}"), FUNCTIONS, body)
        .family("workitem.census")
        .requires([V2_0])
        .program(source.language(Language::C20))
        .efforts(Effort::SMALL, Effort { seconds: 5.0, ..Effort::SMALL })
}

fn run(t: &Test<'_>, launches: &Launches) -> Result {
    let kernel = t.kernel("census")?;
    let limits = Limits { non_uniform: true, ..Limits::of(t, &kernel)? };
    // A device with small groups has at least these.
    let ones: Vec<(usize, usize, usize)> = launches.quick.iter().map(|_| (1, 41, 0)).collect();
    let mut ranges: Vec<NdRange> = Vec::from_iter(limits.fit(launches.quick).or(limits.fit(&ones)));
    if t.depth == Depth::Full {
        ranges.extend(launches.full.iter().filter_map(|shape| limits.fit(shape)));
        ranges.push(NdRange::of(launches.ungrouped));
    }
    let may_be_partial = t.has(Requirement::NonUniformWorkGroups)?;
    for range in ranges {
        let range = if may_be_partial { range } else { rounded_down(range) };
        let range = with_offset(range, &[19, 300, 7]);
        t.variant(&range, || {
            let (global, counts) = (padded(&range.global, 1), t.input(&[0u32; COUNTS.len()])?);
            let whole = if range.local.is_empty() { [0; 3] } else { padded(&range.local, 1) };
            let [size, given, offset] = [global, whole, padded(&range.offset, 0)]
                .map(|[x, y, z]| Value([x, y, z, range.global.len()].map(|it| it as u32)));
            t.at_limit(limits.demand(&range), || {
                t.launch(&kernel, &range, &[&counts, &size, &given, &offset])?;
                Ok(t.queue.finish()?)
            })?;
            let groups: Option<u64> = (!range.local.is_empty())
                .then(|| (0..3).map(|d| global[d].div_ceil(whole[d]) as u64).product());
            let items: u64 = global.iter().map(|side| *side as u64).product();
            let expected = [Some(items), groups.map(|n| n * (n - 1) / 2), Some(0), Some(0)];
            t.expect_each(
                "the kernel's counts",
                &t.read(&counts)?,
                |index| expected[index].map(|count| Allowed::exactly(count as u32)),
                |index| COUNTS[index].into(),
            )
        })?;
    }
    Ok(())
}
