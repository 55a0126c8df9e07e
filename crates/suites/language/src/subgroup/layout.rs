//! Which work-items make up each sub-group, as a kernel reports it.

use std::collections::BTreeMap;

use harness::cl::{Host, Kernel, NdRange};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Argument, Buffer, Result, Test};

use crate::common::shapes::{Group, Limits, groups};

pub const PLACES: Rule = Rule {
    id: "subgroup.places",
    text: "The work-items of a sub-group have the local IDs from 0 up, each once, and \
           get_max_sub_group_size is one number for a launch that no sub-group exceeds.",
    section: opencl_c("table-subgroup-work-item-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const SAME_PLACES: Rule = Rule {
    id: "subgroup.same_places",
    text: "Launches of one kernel with the same sizes map work-items to sub-groups in the same \
           way.",
    section: api("_mapping_work_items_onto_an_nd_range"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

/// What `REPORT_PLACE` and `REPORT_MAX` report of each work-item.
pub const REPORTED: [&str; 3] =
    ["get_sub_group_id", "get_sub_group_local_id", "get_max_sub_group_size"];

/// Whether a kernel has `REPORT_MAX`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reports {
    Ids,
    IdsAndMax,
}

pub struct SubGroup {
    /// An index into [`Layout::groups`].
    pub group: usize,
    pub id: u32,
    /// The linear global IDs of its work-items, by sub-group local ID.
    pub items: Vec<usize>,
}

pub struct Layout<'a> {
    t: &'a Test<'a>,
    kernel: &'a Kernel,
    range: &'a NdRange,
    places: Buffer<u32>,
    /// What the first launch wrote to `places`.
    pub found: Host<u32>,
    pub groups: Vec<Group>,
    pub sub_groups: Vec<SubGroup>,
    /// What `get_max_sub_group_size` returns; if it is not reported, the largest sub-group.
    pub max: usize,
}

pub fn items(range: &NdRange) -> usize {
    range.global.iter().product()
}

/// Runs one variant, in which a group near the kernel's limit may run out of resources.
pub fn variant(
    t: &Test<'_>,
    name: impl std::fmt::Display,
    (limits, range): (&Limits, &NdRange),
    body: impl FnOnce() -> Result,
) -> Result {
    t.variant(name, || t.at_limit(limits.demand(range), body))
}

impl<'a> Layout<'a> {
    /// Launches the kernel, whose `arguments` follow the places. It demands only what any use of
    /// sub-groups rests on; the other rules of the mapping have cases of their own.
    pub fn learn(
        t: &'a Test<'a>,
        kernel: &'a Kernel,
        range: &'a NdRange,
        reports: Reports,
        arguments: &[&dyn Argument],
    ) -> Result<Self> {
        let places = t.output::<u32>(REPORTED.len() * items(range))?;
        t.launch(kernel, range, &[&[&places as &dyn Argument], arguments].concat())?;
        let found = t.read(&places)?;
        let (reported, groups) = (found.values(), groups(range));

        let mut allowed = vec![(0, 0); reported.len()];
        let mut sub_groups = Vec::new();
        for (index, group) in groups.iter().enumerate() {
            let mut members: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
            for item in &group.items {
                members.entry(reported[3 * item]).or_default().push(*item);
            }
            for (id, mut items) in members {
                items.sort_by_key(|item| reported[3 * item + 1]);
                for (lane, item) in (0..).zip(&items) {
                    allowed[3 * item] = (0, group.items.len() as u32 - 1);
                    allowed[3 * item + 1] = (lane, lane);
                    allowed[3 * item + 2] = (reported[2], reported[2]);
                }
                sub_groups.push(SubGroup { group: index, id, items });
            }
        }
        let largest = sub_groups.iter().map(|sub_group| sub_group.items.len()).max().unwrap_or(1);
        allowed[2] = (largest as u32, i32::MAX as u32);
        let has_max = reports == Reports::IdsAndMax;
        t.under(&PLACES, || {
            t.expect_each(
                "the places of work-items in their sub-groups",
                &found,
                |at| {
                    (has_max || at % 3 < 2).then(|| Allowed::between(allowed[at].0, allowed[at].1))
                },
                |at| format!("{} in work-item {}", REPORTED[at % 3], at / 3),
            )
        })?;
        found.view().rest_on("the places of work-items in their sub-groups");
        let max = if has_max { reported[2] as usize } else { largest };
        Ok(Layout { t, kernel, range, places, found, groups, sub_groups, max })
    }

    /// Launches the kernel again, and holds it to the same mapping.
    pub fn launch(&self, arguments: &[&dyn Argument]) -> Result {
        let t = self.t;
        t.poison(&self.places)?;
        t.launch(self.kernel, self.range, &[&[&self.places as &dyn Argument], arguments].concat())?;
        let what = "the places of work-items in their sub-groups, against an equal launch";
        let again = t.read_values(&self.places)?;
        t.under(&SAME_PLACES, || t.expect_equal(what, &again, self.found.values()))
    }

    /// The sub-group of a work-item, and its local ID there.
    pub fn find(&self, item: usize) -> (&SubGroup, usize) {
        let lane = self.found.values()[3 * item + 1] as usize;
        let found = self.sub_groups.iter().find(|it| it.items.get(lane) == Some(&item));
        (found.expect("every work-item is in a sub-group"), lane)
    }

    pub fn describe(&self, item: usize) -> String {
        let (SubGroup { group, id, items }, lane) = self.find(item);
        format!(
            "sub-group local ID {lane} in sub-group {id} (size {}, max size {}) of work-group {:?}",
            items.len(),
            self.max,
            self.groups[*group].id
        )
    }
}
