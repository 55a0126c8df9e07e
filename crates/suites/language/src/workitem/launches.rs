//! The launches of each case.

use harness::Depth;
use harness::cl::NdRange;

use crate::common::shapes::{Limits, REST};

/// For each dimension: the side of a group, the whole groups, and the items of a partial last one.
pub type Shape = &'static [(usize, usize, usize)];

/// A partial group that lacks one item, where the side is a power of two.
const NEARLY_WHOLE: usize = usize::MAX;

const UNIFORM: &[Shape] = &[
    &[(1, 1, 0)],
    &[(9, 301, 0)],
    &[(64, 3, 0)],
    &[(REST, 2, 0)],
    &[(1, 3, 0), (1, 2, 0)],
    &[(16, 3, 0), (11, 2, 0)],
    &[(3, 7, 0), (5, 9, 0)],
    &[(2, 1, 0), (REST, 2, 0)],
    &[(1, 2, 0), (1, 3, 0), (1, 5, 0)],
    &[(3, 2, 0), (5, 3, 0), (2, 5, 0)],
    &[(REST, 1, 0), (4, 2, 0), (2, 1, 0)],
    &[(1, 1, 0), (1, 1, 0), (REST, 2, 0)],
];

const NON_UNIFORM: &[Shape] = &[
    &[(2, 1, 1)],
    &[(16, 0, 5)],
    &[(113, 41, 27)],
    &[(REST, 1, 1)],
    &[(REST, 1, 53)],
    &[(REST, 1, NEARLY_WHOLE)],
    &[(REST - 1, 2, 11)],
    &[(2, 2, 1), (2, 1, 1)],
    &[(13, 3, 1), (17, 2, 10)],
    &[(16, 2, 0), (11, 1, 3)],
    &[(8, 0, 3), (5, 2, 4)],
    &[(REST, 1, 1), (1, 2, 0)],
    &[(REST, 1, 2), (32, 1, 4)],
    &[(16, 1, 15), (REST, 1, 3)],
    &[(2, 1, 1), (2, 2, 1), (2, 3, 1)],
    &[(3, 4, 1), (5, 2, 3), (7, 3, 6)],
    &[(4, 2, 0), (3, 1, 0), (2, 2, 1)],
    &[(13, 1, 8), (17, 1, 13), (1, 3, 0)],
    &[(REST, 1, 1), (1, 2, 0), (1, 1, 0)],
    &[(2, 1, 1), (REST, 1, 7), (2, 0, 1)],
    &[(8, 1, 5), (4, 1, 0), (REST, 1, 3)],
];

const FEW: &[Shape] = &[&[(4, 3, 0)], &[(4, 3, 0), (2, 2, 0)], &[(4, 3, 0), (2, 2, 0), (2, 3, 0)]];

/// For full depth, in non-uniform groups and rounded down to uniform ones.
const LARGE: &[Shape] = &[
    &[(113, 580, 27)],
    &[(REST, 40, 131)],
    &[(13, 97, 1), (17, 21, 10)],
    &[(REST, 9, 2), (32, 3, 15)],
    &[(3, 37, 1), (5, 13, 3), (7, 8, 6)],
    &[(8, 4, 1), (REST, 2, 17), (4, 3, 1)],
];

/// Two million work-items, for full depth where each has few answers.
const VAST: &[Shape] = &[&[(13, 150, 1), (17, 61, 10)], &[(3, 124, 1), (5, 3, 3), (7, 40, 6)]];

/// Global sizes for which the driver chooses the groups.
const UNGROUPED: &[&[usize]] =
    &[&[1], &[8209], &[720], &[37, 61], &[64, 12], &[7, 23, 13], &[8, 6, 20]];
const LARGE_UNGROUPED: &[&[usize]] = &[&[65_537], &[1249, 311], &[113, 67, 59]];

/// The launches take these in turn.
const OFFSETS: [&[usize]; 3] = [&[], &[23, 257, 5], &[100_003, 0, 65_536]];

/// Each crosses or passes what 31 or 32 bits can hold.
const WIDE_OFFSETS: [[u64; 3]; 2] =
    [[(1 << 32) - 3, (1 << 31) - 1, 1 << 33], [(1 << 31) - 2, 1 << 40, (1 << 32) - 1]];

/// Of a kernel with `reqd_work_group_size`.
pub const REQUIRED_SIZE: [usize; 3] = [3, 2, 2];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Launches {
    /// In this many dimensions.
    Uniform(usize),
    NonUniform(usize),
    /// Non-uniform, in groups of [`REQUIRED_SIZE`].
    Required,
    /// Uniform, in such groups.
    UniformRequired,
    /// A small one in each number of dimensions.
    Few,
    WideOffsets,
}

pub fn with_offset(range: NdRange, offset: &[usize]) -> NdRange {
    NdRange { offset: offset.iter().copied().take(range.global.len()).collect(), ..range }
}

pub fn rounded_down(mut range: NdRange) -> NdRange {
    range
        .global
        .iter_mut()
        .zip(&range.local)
        .for_each(|(global, local)| *global -= *global % local);
    range
}

impl Launches {
    pub fn are_uniform(self) -> bool {
        !matches!(self, Launches::NonUniform(_) | Launches::Required)
    }

    pub fn in_words(self) -> String {
        match self {
            Launches::Uniform(dimensions) => format!("{dimensions}D launches of uniform groups"),
            Launches::NonUniform(dimensions) => {
                format!("{dimensions}D launches with smaller groups at their edges")
            }
            Launches::Required => "non-uniform launches with reqd_work_group_size".into(),
            Launches::UniformRequired => "a uniform launch with reqd_work_group_size".into(),
            Launches::Few => "small 1D, 2D and 3D launches".into(),
            Launches::WideOffsets => "launches whose offsets pass 31 and 32 bits".into(),
        }
    }

    /// Those that fit.
    pub fn ranges(self, limits: &Limits, depth: Depth, has_few_answers: bool) -> Vec<NdRange> {
        let fitted = |shapes: &[Shape]| -> Vec<NdRange> {
            shapes.iter().filter_map(|shape| limits.fit(shape)).collect()
        };
        let ungrouped = |sizes: &[&[usize]]| -> Vec<NdRange> {
            sizes.iter().map(|global| NdRange::of(global)).collect()
        };
        let few = || {
            let mut ranges = fitted(FEW);
            ranges.extend(ungrouped(&[&[5], &[5, 3], &[5, 3, 2]]));
            ranges
        };
        let ranges: Vec<NdRange> = match self {
            Launches::Uniform(dimensions) | Launches::NonUniform(dimensions) => {
                let mut ranges = fitted(if self.are_uniform() { UNIFORM } else { NON_UNIFORM });
                ranges.extend(ungrouped(UNGROUPED));
                if depth == Depth::Full {
                    let vast = fitted(if has_few_answers { VAST } else { &[] });
                    let large = fitted(LARGE).into_iter().chain(vast);
                    ranges.extend(
                        large.map(|it| if self.are_uniform() { rounded_down(it) } else { it }),
                    );
                    ranges.extend(ungrouped(LARGE_UNGROUPED));
                }
                ranges.retain(|range| range.global.len() == dimensions);
                ranges
            }
            Launches::Required => {
                let [x, y, z] = REQUIRED_SIZE;
                let shapes = [[(x, 4, 1), (y, 6, 1), (z, 9, 1)], [(x, 2, 2), (y, 2, 0), (z, 0, 1)]];
                shapes.iter().filter_map(|shape| limits.fit(shape)).collect()
            }
            Launches::UniformRequired => {
                let [x, y, z] = REQUIRED_SIZE;
                limits.fit(&[(x, 4, 0), (y, 6, 0), (z, 9, 0)]).into_iter().collect()
            }
            Launches::Few => few(),
            Launches::WideOffsets => {
                let shifted = |offset: [u64; 3]| {
                    few()
                        .into_iter()
                        .map(move |range| with_offset(range, &offset.map(|it| it as usize)))
                };
                return WIDE_OFFSETS.into_iter().flat_map(shifted).collect();
            }
        };
        let offsets = OFFSETS.iter().cycle();
        ranges.into_iter().zip(offsets).map(|(range, offset)| with_offset(range, offset)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn launches_are_uniform_where_they_say_so_and_stay_small() {
        let limits = Limits { group: 8192, sides: [8192; 3], non_uniform: true };
        for launches in (1..=3).flat_map(|d| [Launches::Uniform(d), Launches::NonUniform(d)]) {
            for NdRange { global, local, .. } in launches.ranges(&limits, Depth::Full, false) {
                let divides = global.iter().zip(&local).all(|(global, local)| global % local == 0);
                assert!(local.is_empty() || divides == launches.are_uniform());
                assert!(global.iter().product::<usize>() < 1 << 19);
            }
        }
    }
}
