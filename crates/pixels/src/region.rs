//! Boxes of texels.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub origin: [usize; 3],
    pub size: [usize; 3],
}

impl Region {
    pub fn whole(size: [usize; 3]) -> Region {
        Region { origin: [0; 3], size }
    }

    pub fn texels(self) -> usize {
        self.size.iter().product()
    }

    pub fn contains(self, at: [usize; 3]) -> bool {
        (0..3).all(|axis| {
            (self.origin[axis]..self.origin[axis] + self.size[axis]).contains(&at[axis])
        })
    }

    /// The position of its texel `index`, counted along rows.
    pub fn position(self, index: usize) -> [usize; 3] {
        let ([x, y, z], [width, height, _]) = (self.origin, self.size);
        [x + index % width, y + index / width % height, z + index / width / height]
    }

    pub fn intersection(self, other: Region) -> Option<Region> {
        let origin = [0, 1, 2].map(|axis| self.origin[axis].max(other.origin[axis]));
        let end = |region: Region, axis: usize| region.origin[axis] + region.size[axis];
        let size = [0, 1, 2]
            .map(|axis| end(self, axis).min(end(other, axis)).saturating_sub(origin[axis]));
        (!size.contains(&0)).then_some(Region { origin, size })
    }

    /// Where it lies if `from` is moved to `to`.
    pub fn moved(self, from: [usize; 3], to: [usize; 3]) -> Region {
        Region { origin: [0, 1, 2].map(|axis| self.origin[axis] + to[axis] - from[axis]), ..self }
    }

    /// Cuts it into regions of at most `most` texels: whole slices if they fit, else whole rows.
    pub fn strips(self, most: usize) -> impl Iterator<Item = Region> {
        let width = self.size[0].min(most);
        let height = self.size[1].min(most / width);
        let step = [width, height, self.size[2].min(most / width / height)];
        let grid = Region::whole([0, 1, 2].map(|axis| self.size[axis].div_ceil(step[axis])));
        (0..grid.texels()).filter_map(move |index| {
            let cell = grid.position(index);
            let origin = [0, 1, 2].map(|axis| self.origin[axis] + cell[axis] * step[axis]);
            self.intersection(Region { origin, size: step })
        })
    }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "origin {:?} and region {:?}", self.origin, self.size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strips_are_small_and_hold_each_texel_once() {
        let region = Region { origin: [2, 1, 3], size: [7, 5, 3] };
        for most in [1, 4, 7, 20, 35, 80, 1000] {
            assert!(region.strips(most).all(|strip| strip.texels() <= most));
            let texels =
                |region: Region| (0..region.texels()).map(move |index| region.position(index));
            assert!(region.strips(most).flat_map(texels).eq(texels(region)), "{most}");
        }
    }
}
