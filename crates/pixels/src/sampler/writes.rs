//! What an image holds after a kernel has written colours to some of its texels.

use super::contents::{first_index, strip_of};
use crate::{Colour, Expected, Region, Texels};

/// Texels and colours repeat along the rows, taken end to end, with one period.
pub struct Writes<'a> {
    size: [usize; 3],
    colours: &'a [Colour],
    /// With the preferred conversions.
    best: Texels,
    keeps_gaps: bool,
}

impl<'a> Writes<'a> {
    /// One texel in so many is a gap, which the first of two launches leaves alone.
    pub const GAP: usize = 5;

    pub fn new(old: &Texels, size: [usize; 3], colours: &'a [Colour], keeps_gaps: bool) -> Self {
        assert_eq!(old.count(), colours.len());
        let mut writes = Writes { size, colours, best: old.clone(), keeps_gaps };
        for (index, colour) in colours.iter().enumerate() {
            if writes.is_written(index) {
                old.format.store(&mut writes.best.bytes, index, old.format.encode(*colour));
            }
        }
        writes
    }

    fn is_written(&self, in_period: usize) -> bool {
        !self.keeps_gaps || in_period % Self::GAP != Self::GAP - 1
    }

    /// `strip` is one of [`Region::strips`], and `index` counts within it.
    pub fn expected(&self, strip: Region, index: usize) -> Expected {
        let in_period = (first_index(self.size, strip) + index) % self.colours.len();
        match self.is_written(in_period) {
            true => Expected::Written(self.colours[in_period]),
            false => Expected::Stored(self.best.format.load(&self.best.bytes, in_period)),
        }
    }

    pub fn allows(&self, strip: Region, found: &[u8]) -> bool {
        let (format, best) = (self.best.format, strip_of(&self.best, self.size, strip).bytes);
        let pairs = found.chunks(format.bytes(1)).zip(best.chunks(format.bytes(1)));
        let is_allowed = |index: usize| {
            self.expected(strip, index).wrong_slot(format, format.load(found, index)).is_none()
        };
        found == best || pairs.enumerate().all(|(index, (a, b))| a == b || is_allowed(index))
    }
}
