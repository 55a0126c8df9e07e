//! The launches that every collective meets, and which work-items make up each group.

use harness::cl::{Kernel, NdRange};
use harness::{Demand, Requirement, Result, Test};

pub struct Limits {
    /// The most work-items in a group of this kernel.
    pub group: usize,
    /// The most in each dimension.
    pub sides: [usize; 3],
    pub non_uniform: bool,
}

/// A side of a group that takes what the other sides leave of the largest group.
pub const REST: usize = usize::MAX;

/// The largest one-dimensional groups get at least this many work-items.
const LEAST_ITEMS: usize = 1 << 14;

/// For each dimension: the side of a group, the whole groups, and the items of a partial last one.
const SHAPES: &[&[(usize, usize, usize)]] = &[
    &[(1, 5, 0)],
    &[(2, 5, 0)],
    &[(3, 5, 0)],
    &[(31, 5, 0)],
    &[(33, 5, 0)],
    &[(64, 256, 0)],
    &[(127, 5, 0)],
    &[(257, 5, 0)],
    &[(REST, 3, 0)],
    &[(REST - 1, 3, 0)],
    &[(7, 2, 1)],
    &[(64, 2, 37)],
    &[(16, 0, 5)],
    &[(REST, 1, 131)],
    &[(1, 2, 0), (1, 3, 0)],
    &[(1, 3, 0), (5, 2, 0)],
    &[(3, 2, 0), (5, 3, 0)],
    &[(16, 3, 0), (4, 2, 0)],
    &[(7, 1, 0), (REST, 3, 0)],
    &[(REST, 2, 0), (2, 1, 0)],
    &[(5, 2, 3), (3, 1, 2)],
    &[(16, 1, 9), (8, 2, 1)],
    &[(1, 2, 0), (1, 1, 0), (1, 3, 0)],
    &[(2, 3, 0), (3, 2, 0), (5, 2, 0)],
    &[(8, 1, 0), (4, 2, 0), (2, 3, 0)],
    &[(1, 1, 0), (1, 1, 0), (REST, 2, 0)],
    &[(REST, 1, 0), (8, 2, 0), (4, 1, 0)],
    &[(4, 1, 3), (3, 2, 2), (5, 1, 1)],
];

impl Limits {
    pub fn of(t: &Test<'_>, kernel: &Kernel) -> Result<Limits> {
        Ok(Limits {
            group: t.work_group_size(kernel)?,
            sides: t.work_item_sizes()?,
            non_uniform: t.has(Requirement::NonUniformWorkGroups)?,
        })
    }

    pub fn demand(&self, range: &NdRange) -> Demand {
        Demand::of_group(range.local.iter().product(), self.group)
    }

    /// Every shape that fits. Every other one has a global offset, which must change nothing.
    /// A partial group of one dimension is also met without one.
    pub fn ranges(&self) -> Vec<NdRange> {
        let mut ranges: Vec<NdRange> = Vec::new();
        for (index, shape) in SHAPES.iter().enumerate() {
            let offset = if index % 2 == 1 { &[5, 1, 2][..shape.len()] } else { &[] };
            let range = self.fit(shape).map(|range| NdRange { offset: offset.to_vec(), ..range });
            ranges.extend(range.filter(|range| !ranges.contains(range)));
            if matches!(shape, [(_, _, 1..)]) {
                ranges.extend(self.fit(shape).filter(|range| !ranges.contains(range)));
            }
        }
        ranges
    }

    pub fn fit(&self, shape: &[(usize, usize, usize)]) -> Option<NdRange> {
        let is_rest = |side: usize| side >= REST - 1;
        let fixed: usize =
            shape.iter().map(|(side, ..)| *side).filter(|side| !is_rest(*side)).product();
        let mut range = NdRange::default();
        for (&(side, groups, partial), &most) in shape.iter().zip(&self.sides) {
            let local = if is_rest(side) {
                (self.group / fixed).min(most).checked_sub(REST - side)?
            } else {
                side
            };
            if !(1..=most).contains(&local)
                || fixed > self.group
                || (partial > 0 && !self.non_uniform)
            {
                return None;
            }
            let groups = if shape == [(REST, groups, 0)] {
                groups.max(LEAST_ITEMS.div_ceil(local))
            } else {
                groups
            };
            range.local.push(local);
            range.global.push(groups * local + partial % local);
        }
        Some(range)
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Group {
    pub id: [usize; 3],
    pub size: [usize; 3],
    /// The linear global IDs of its work-items, in the order of a scan.
    pub items: Vec<usize>,
}

impl Group {
    /// The local ID of the work-item at `position` in the order of a scan.
    pub fn local_id(&self, position: usize) -> [usize; 3] {
        let [width, height, _] = self.size;
        [position % width, position / width % height, position / (width * height)]
    }
}

/// Every ID in a box, the first coordinate changing fastest.
fn ids([width, height, depth]: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
}

/// The groups of a launch, in the order of their linear IDs.
pub fn groups(range: &NdRange) -> Vec<Group> {
    let padded = |sizes: &[usize]| [0, 1, 2].map(|d| sizes.get(d).copied().unwrap_or(1));
    let (global, local) = (padded(&range.global), padded(&range.local));
    let group = |id: [usize; 3]| {
        let first = [0, 1, 2].map(|d| id[d] * local[d]);
        let size = [0, 1, 2].map(|d| local[d].min(global[d] - first[d]));
        let linear = |[x, y, z]: [usize; 3]| {
            ((first[2] + z) * global[1] + first[1] + y) * global[0] + first[0] + x
        };
        Group { id, size, items: ids(size).map(linear).collect() }
    };
    ids([0, 1, 2].map(|d| global[d].div_ceil(local[d]))).map(group).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn partial_groups_lie_at_the_far_edges() {
        let groups = groups(&NdRange { global: vec![3, 3], local: vec![2, 2], offset: vec![] });
        let items: Vec<&[usize]> = groups.iter().map(|group| &group.items[..]).collect();
        assert_eq!(items, [&[0, 1, 3, 4][..], &[2, 5], &[6, 7], &[8]]);
        assert_eq!(groups[0].local_id(2), [0, 1, 0]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn every_launch_is_legal_and_the_largest_is_there(group in prop_oneof![1..9usize, 1..2000usize], sides in [1..2000usize, 1..300, 1..70], non_uniform: bool) {
            let ranges = Limits { group, sides, non_uniform }.ranges();
            for NdRange { global, local, .. } in &ranges {
                prop_assert!(local.iter().product::<usize>() <= group);
                for d in 0..local.len() {
                    prop_assert!(local[d] <= sides[d] && global[d] > 0 && (non_uniform || global[d] % local[d] == 0));
                }
            }
            prop_assert!(ranges.iter().any(|range| range.local == [group.min(sides[0])] && range.global[0] >= LEAST_ITEMS));
            prop_assert!((1..=3).all(|dimensions| ranges.iter().any(|range| range.local.len() == dimensions)));
        }
    }
}
