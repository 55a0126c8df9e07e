//! Launches a probe in each shape, and judges every answer of every work-item.

use harness::cl::sys::*;
use harness::cl::{Info, Kernel, NdRange, POISON, View, named};
use harness::oracle::{Allowed, Scalar};
use harness::rules::prelude::*;
use harness::{Local, Requirement, Result, Stop, Test, Value};

use super::launches::Launches;
use super::work::{Column, INDICES, Item, Work};
use crate::common::shapes::{Limits, groups};

pub const CHOSEN_GROUPS: Rule = Rule {
    id: "workitem.chosen_groups",
    text: "Work-groups that the driver chooses are within the device's limits, and divide the \
           global size unless the program may have non-uniform ones.",
    section: api("clEnqueueNDRangeKernel"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const CHOSEN_FITS: Rule = Rule {
    id: "workitem.chosen_groups_fit",
    text: "The get_enqueued_local_size that the driver chooses is no more than the global size, \
           though no sentence says so.",
    section: opencl_c("work-item-functions"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

/// The answers before the columns: the size of a whole group.
const HEADER: usize = 3;

#[derive(Clone, Copy)]
pub struct Probe {
    pub work: Work,
    pub launches: Launches,
    /// It is OpenCL C 2.0 or newer.
    pub is_c20: bool,
}

pub fn padded(sizes: &[usize], otherwise: usize) -> [usize; 3] {
    [0, 1, 2].map(|d| sizes.get(d).copied().unwrap_or(otherwise))
}

impl Probe {
    /// `T` is the type of the answers.
    pub fn run<T: Scalar>(self, t: &Test<'_>) -> Result {
        let kernel = t.kernel("probe")?;
        // Launches that must be uniform are so by their table.
        let limits = Limits {
            group: t.work_group_size(&kernel)?,
            sides: t.work_item_sizes()?,
            non_uniform: true,
        };
        let ranges = self.launches.ranges(&limits, t.depth, self.work.has_few_answers());
        if ranges.is_empty() {
            return Err(Stop::Skip(
                "the device lacks work-groups of the kernel's reqd_work_group_size".into(),
            ));
        }
        let columns = self.work.columns(self.is_c20);
        for range in &ranges {
            let launch = Launch {
                t,
                probe: self,
                kernel: &kernel,
                limits: &limits,
                columns: &columns,
                range,
            };
            t.variant(range, || t.at_limit(limits.demand(range), || launch.run::<T>()))?;
        }
        Ok(())
    }
}

struct Launch<'a> {
    t: &'a Test<'a>,
    probe: Probe,
    kernel: &'a Kernel,
    limits: &'a Limits,
    columns: &'a [Column],
    range: &'a NdRange,
}

impl Launch<'_> {
    fn run<T: Scalar>(&self) -> Result {
        let Launch { t, range, .. } = *self;
        let (items, stride) = (range.global.iter().product::<usize>(), HEADER + self.columns.len());
        let answers = t.output::<T>((items + 1) * stride)?;
        let (indices, words) = (t.input(&INDICES)?, t.input(&vec![0u32; items + 1])?);
        let vector =
            |[x, y, z]: [usize; 3]| Value([x, y, z, range.global.len()].map(|it| it as u32));
        let (offset, size) = (vector(padded(&range.offset, 0)), vector(padded(&range.global, 1)));
        let shared = Local(size_of::<u16>() * self.shared_count(items));
        t.launch(self.kernel, range, &[&answers, &offset, &size, &indices, &words, &shared])?;

        let found = t.read(&answers)?;
        let whole = t.under(&CHOSEN_GROUPS, || self.whole_group(found.view()))?;
        let expected = self.expected::<T>(whole, items);
        let label = |index: usize| {
            let what = (index % stride).checked_sub(HEADER);
            let what = what.map_or("the local size of a whole work-group", |column| {
                &self.columns[column].text
            });
            let ([width, height, _], place) = (padded(&range.global, 1), index / stride);
            match place < items {
                true => {
                    let at = [place % width, place / width % height, place / (width * height)];
                    format!("{what} at {at:?} past the global offset, with local size {whole:?}")
                }
                false => "the spare place, written only by a work-item outside the range".into(),
            }
        };
        let allowed = |index: usize| expected[index].map(Allowed::exactly);
        t.go_on(t.expect_each("what the work-item functions returned", &found, allowed, label))?;
        match self.probe.work.words(items) {
            Some(left) => t.expect_equal(
                "each work-item's global word, then the count",
                &t.read(&words)?,
                &left,
            ),
            None => Ok(()),
        }
    }

    /// One for each work-item of the largest group that there can be.
    fn shared_count(&self, items: usize) -> usize {
        match (self.probe.work, &self.range.local[..]) {
            (Work::Barriers, []) => self.limits.group.min(items),
            (Work::Barriers, local) => local.iter().product(),
            _ => 1,
        }
    }

    /// The launch's own, or else what the first work-item says, once that is found to be legal.
    fn whole_group<T: Scalar>(&self, found: View<'_, T>) -> Result<[usize; 3]> {
        if !self.range.local.is_empty() {
            return Ok(padded(&self.range.local, 1));
        }
        let (t, global) = (self.t, padded(&self.range.global, 1));
        let mut room: usize = t.device.get(named!(CL_DEVICE_MAX_WORK_GROUP_SIZE))?;
        // Only a program made from the source of OpenCL C 1.x is sure to be uniform (API 5.10).
        let may_be_partial = (self.probe.is_c20 || !t.builds_from_source())
            && t.has(Requirement::NonUniformWorkGroups)?;
        let mut whole = [1; 3];
        for d in 0..self.range.global.len() {
            let value = |side: usize| T::with_bits(side as u64);
            let most = room.min(self.limits.sides[d]);
            let allowed = Allowed::between(value(1), value(most));
            let what = format!("the local size that the driver chose in dimension {d}");
            t.expect(&what, found.slice(d..d + 1), allowed)?;
            whole[d] = found.values()[d].bits() as usize;
            if may_be_partial {
                let allowed = Allowed::between(value(1), value(global[d]));
                t.go_on(t.under(&CHOSEN_FITS, || t.expect(&what, found.slice(d..d + 1), allowed)))?;
            } else {
                let divisor = (1..=whole[d]).rfind(|side| global[d].is_multiple_of(*side));
                let allowed = Allowed::exactly(value(divisor.unwrap_or(1)));
                let what = format!("{what}, which must divide the global size {}", global[d]);
                t.expect(what, found.slice(d..d + 1), allowed)?;
            }
            room /= whole[d];
        }
        Ok(whole)
    }

    fn expected<T: Scalar>(&self, whole: [usize; 3], items: usize) -> Vec<Option<T>> {
        let (range, stride) = (self.range, HEADER + self.columns.len());
        let poison = T::with_bits(u64::from_ne_bytes([POISON; 8]));
        let mut expected: Vec<Option<T>> = vec![Some(poison); (items + 1) * stride];
        let (global, offset) = (padded(&range.global, 1), padded(&range.offset, 0));
        let dimensions = range.global.len();
        for group in &groups(&NdRange { local: whole.to_vec(), ..range.clone() }) {
            let sum = group.items.iter().fold(0u32, |sum, place| sum.wrapping_add(*place as u32));
            for (rank, place) in group.items.iter().enumerate() {
                let local_id = group.local_id(rank);
                let item = Item { dimensions, global, offset, whole, group, sum, rank, local_id };
                let answers = self.columns.iter().map(|column| (column.answer)(&item));
                let row = &mut expected[place * stride..][..stride];
                for (slot, answer) in row.iter_mut().zip(whole.map(Some).into_iter().chain(answers))
                {
                    *slot = answer.map(|answer| T::with_bits(answer as u64));
                }
            }
        }
        expected
    }
}
