//! Seeded contents for an image that is too large to keep on the host.

use fastrand::Rng;

use crate::{Format, Region, Texels};

/// In groups of texels. A prime, so that no offset which wraps at a power of two finds its like.
const PERIOD: usize = 4093;

/// Random texels that repeat along the rows, taken end to end.
pub struct Pattern {
    period: Texels,
    size: [usize; 3],
}

impl Pattern {
    pub fn new(format: Format, size: [usize; 3], rng: &mut Rng) -> Pattern {
        Pattern { period: Texels::random(format, [PERIOD * format.group(), 1, 1], rng), size }
    }

    pub fn crop(&self, region: Region) -> Texels {
        let (format, period) = (self.period.format, &self.period.bytes);
        let (row_bytes, [width, height, _]) = (format.bytes(region.size[0]), self.size);
        let mut bytes = Vec::with_capacity(format.bytes(region.texels()));
        for first in (0..region.texels()).step_by(region.size[0]) {
            let [x, y, z] = region.position(first);
            let mut start = format.bytes(((z * height + y) * width + x) % self.period.size[0]);
            let end = bytes.len() + row_bytes;
            while bytes.len() < end {
                let length = (period.len() - start).min(end - bytes.len());
                bytes.extend_from_slice(&period[start..start + length]);
                start = 0;
            }
        }
        Texels { format, size: region.size, bytes }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_is_the_same_however_it_is_reached() {
        let (size, part) = ([9000, 3, 2], Region { origin: [4000, 1, 1], size: [4400, 2, 1] });
        for format in Format::all().step_by(7).chain(Format::all().last()) {
            let pattern = Pattern::new(format, size, &mut Rng::with_seed(1));
            let whole = pattern.crop(Region::whole(size));
            assert_eq!(pattern.crop(part), whole.crop(part));
            assert_ne!(pattern.crop(part), whole.crop(part.moved([0, 0, 1], [0; 3])));
        }
    }
}
