//! The contents of an image on the host.

use std::ops::Range;

use fastrand::Rng;

use crate::{Encoding, Format, Region, Stored};

/// Rows without padding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Texels {
    pub format: Format,
    pub size: [usize; 3],
    pub bytes: Vec<u8>,
}

impl Texels {
    pub fn zeroed(format: Format, size: [usize; 3]) -> Texels {
        Texels { format, size, bytes: vec![0; format.bytes(size[0]) * size[1] * size[2]] }
    }

    /// `stored` gets the index of each texel.
    pub fn from_fn(
        format: Format,
        size: [usize; 3],
        mut stored: impl FnMut(usize) -> Stored,
    ) -> Texels {
        let mut texels = Texels::zeroed(format, size);
        for index in 0..texels.count() {
            format.store(&mut texels.bytes, index, stored(index));
        }
        texels
    }

    /// Random bits, of which every channel is [ordinary](crate::Channel::is_ordinary).
    pub fn random(format: Format, size: [usize; 3], rng: &mut Rng) -> Texels {
        let mut texels = Texels::zeroed(format, size);
        rng.fill(&mut texels.bytes);
        let channel = format.channel(0);
        // These fill their words. The flipped bit is in the exponent, or just under the sign.
        let mend = |stored: u32| match channel.is_ordinary(stored) {
            true => stored,
            false => stored ^ 1 << (channel.bits - 2),
        };
        match (channel.encoding, channel.bits) {
            (Encoding::Unorm | Encoding::Signed | Encoding::Unsigned, _) => {}
            (_, 8) => change_words::<1>(&mut texels.bytes, mend),
            (_, 16) => change_words::<2>(&mut texels.bytes, mend),
            _ => change_words::<4>(&mut texels.bytes, mend),
        }
        texels
    }

    pub fn count(&self) -> usize {
        self.whole().texels()
    }

    pub fn whole(&self) -> Region {
        Region::whole(self.size)
    }

    pub fn index(&self, [x, y, z]: [usize; 3]) -> usize {
        (z * self.size[1] + y) * self.size[0] + x
    }

    pub fn stored(&self, at: [usize; 3]) -> Stored {
        self.format.load(&self.bytes, self.index(at))
    }

    /// See [`Format::decode`].
    pub fn colour(&self, at: [usize; 3]) -> [f64; 4] {
        self.format.decode(self.stored(at))
    }

    /// The bytes of each row of a region.
    fn rows(&self, region: Region) -> impl Iterator<Item = Range<usize>> + use<> {
        let ([x, y, z], [width, height, depth]) = (region.origin, region.size);
        assert!(self.whole().contains(region.position(region.texels() - 1)), "{region} lie inside");
        let [left, length, row] = [x, width, self.size[0]].map(|texels| self.format.bytes(texels));
        let rows_per_slice = self.size[1];
        (0..height * depth).map(move |n| {
            let start = ((z + n / height) * rows_per_slice + y + n % height) * row + left;
            start..start + length
        })
    }

    pub fn crop(&self, region: Region) -> Texels {
        let mut bytes = Vec::with_capacity(self.format.bytes(region.texels()));
        self.rows(region).for_each(|row| bytes.extend_from_slice(&self.bytes[row]));
        Texels { format: self.format, size: region.size, bytes }
    }

    pub fn paste(&mut self, origin: [usize; 3], part: &Texels) {
        let sources = part.bytes.chunks(self.format.bytes(part.size[0]));
        for (row, source) in self.rows(Region { origin, size: part.size }).zip(sources) {
            self.bytes[row].copy_from_slice(source);
        }
    }

    pub fn fill(&mut self, region: Region, stored: Stored) {
        let group = Texels::from_fn(self.format, [self.format.group(), 1, 1], |_| stored);
        let filled = group.bytes.repeat(region.size[0] / self.format.group());
        self.rows(region).for_each(|row| self.bytes[row].copy_from_slice(&filled));
    }
}

fn change_words<const BYTES: usize>(bytes: &mut [u8], change: impl Fn(u32) -> u32) {
    for word in bytes.as_chunks_mut::<BYTES>().0 {
        let mut wide = [0; 4];
        wide[..BYTES].copy_from_slice(word);
        word.copy_from_slice(&change(u32::from_le_bytes(wide)).to_le_bytes()[..BYTES]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn random_texels_are_ordinary() {
        for format in Format::all() {
            let texels = Texels::random(format, [512, 2, 1], &mut Rng::with_seed(1));
            for index in 0..texels.count() {
                let mut channels = format.channels().zip(format.load(&texels.bytes, index));
                assert!(channels.all(|(channel, bits)| channel.is_ordinary(bits)), "{format}");
            }
        }
    }

    #[test]
    fn pasting_and_filling_change_only_their_region() {
        let region = Region { origin: [4, 1, 1], size: [4, 2, 1] };
        for format in Format::all() {
            let random = |seed| Texels::random(format, [12, 4, 3], &mut Rng::with_seed(seed));
            let (old, new, mut pasted, mut filled) = (random(1), random(2), random(1), random(1));
            pasted.paste(region.origin, &new.crop(region));
            filled.fill(region, new.stored([0; 3]));
            for at in (0..old.count()).map(|index| old.whole().position(index)) {
                let inside = region.contains(at);
                assert_eq!(pasted.stored(at), if inside { new.stored(at) } else { old.stored(at) });
                assert_eq!(
                    filled.stored(at),
                    if inside { new.stored([0; 3]) } else { old.stored(at) }
                );
            }
        }
    }
}
