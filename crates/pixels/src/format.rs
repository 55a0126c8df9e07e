//! A channel order with a data type: where the bits of a texel lie, and its colour.

use std::fmt;

use oracle::Allowed;

use crate::table::{DATA_TYPES, ORDERS, Storage, UNORM_INT8, UNPADDED};
use crate::{Channel, DataType, Order, Role};

/// The bits of each channel of a texel, in the order of [`Format::channels`]; the rest are zero.
pub type Stored = [u32; 4];

/// Red, green, blue and alpha as a write or a fill takes them: the bits of floats or integers.
pub type Colour = [u32; 4];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub order: &'static Order,
    pub data_type: &'static DataType,
}

impl Format {
    /// `None` if the two do not go together.
    pub fn new(order: &'static Order, data_type: &'static DataType) -> Option<Format> {
        let suits_type = data_type.orders.is_empty() || data_type.orders.contains(&order.value);
        let suits_order = !order.is_srgb || data_type == UNORM_INT8;
        (suits_type && suits_order).then_some(Format { order, data_type })
    }

    pub fn all() -> impl Iterator<Item = Format> {
        DATA_TYPES.iter().flat_map(|data_type| Format::all_of(data_type))
    }

    pub fn all_of(data_type: &'static DataType) -> impl Iterator<Item = Format> {
        ORDERS.iter().filter_map(move |order| Format::new(order, data_type))
    }

    /// The other way in which a device may store it, if there is one.
    pub fn unpadded(self) -> Option<Format> {
        let order = UNPADDED.into_iter().find(|order| order.value == self.order.value)?;
        Some(Format { order, ..self })
    }

    /// The fields of its `cl_image_format`.
    pub fn values(self) -> [u32; 2] {
        [self.order.value, self.data_type.value]
    }

    pub fn texel_bits(self) -> usize {
        let words = self.order.roles.len() + usize::from(self.order.is_padded);
        match self.data_type.storage {
            Storage::Words { word, .. } => words * word as usize,
            Storage::Packed { word, .. } => word as usize,
            Storage::Raw { bits } => bits as usize,
        }
    }

    /// The fewest texels that fill whole bytes: one, but for raw formats. Widths are multiples.
    pub fn group(self) -> usize {
        match self.data_type.storage {
            Storage::Raw { bits } => 8 / (bits as usize - 8),
            _ => 1,
        }
    }

    /// The size of so many texels, which must be whole groups.
    pub fn bytes(self, texels: usize) -> usize {
        assert!(
            texels.is_multiple_of(self.group()),
            "{texels} texels of {self} fill no whole bytes"
        );
        // By groups, since the bits of 512 MiB are too many for a 32-bit `usize`.
        texels / self.group() * (self.group() * self.texel_bits() / 8)
    }

    /// How many texels fit in so many bytes.
    pub fn texels_in(self, bytes: usize) -> usize {
        (bytes as u64 * 8 / self.texel_bits() as u64) as usize
    }

    /// In the order of memory, without padding.
    pub fn channels(self) -> impl ExactSizeIterator<Item = Channel> {
        (0..self.order.roles.len()).map(move |slot| self.channel(slot))
    }

    pub fn channel(self, slot: usize) -> Channel {
        let role = self.order.roles[slot];
        let bits = match self.data_type.storage {
            Storage::Words { bits, .. } | Storage::Raw { bits } => bits,
            Storage::Packed { fields, .. } => fields[slot].1,
        };
        let is_srgb = self.order.is_srgb && role != Role::Alpha;
        Channel { role, encoding: self.data_type.encoding, bits, is_srgb }
    }

    /// Where a channel of the texel `index` lies in little-endian memory: the first bit and the
    /// width of its high part, and of its low part. Only raw formats have a low part.
    pub fn bit_runs(self, index: usize, slot: usize) -> [(usize, u32); 2] {
        let start = index * self.texel_bits();
        match self.data_type.storage {
            Storage::Words { word, bits } => {
                [(start + (slot + 1) * word as usize - bits as usize, bits), (0, 0)]
            }
            Storage::Packed { fields, .. } => {
                [(start + fields[slot].0 as usize, fields[slot].1), (0, 0)]
            }
            Storage::Raw { bits } => {
                let (place, low) = (index % self.group(), bits - 8);
                let start = start - place * self.texel_bits();
                [(start + 8 * place, 8), (start + 8 * self.group() + place * low as usize, low)]
            }
        }
    }

    /// The texel `index` of rows that have no padding.
    pub fn load(self, bytes: &[u8], index: usize) -> Stored {
        self.by_slot(|slot| {
            let [high, low] = self.bit_runs(index, slot);
            load_bits(bytes, high) << low.1 | load_bits(bytes, low)
        })
    }

    /// Leaves unused bits as they are.
    pub fn store(self, bytes: &mut [u8], index: usize, stored: Stored) {
        for (slot, value) in stored.into_iter().enumerate().take(self.order.roles.len()) {
            let [high, low] = self.bit_runs(index, slot);
            store_bits(bytes, high, value >> low.1);
            store_bits(bytes, low, value);
        }
    }

    /// The exact red, green, blue and alpha that a read stands for. A depth is the first.
    pub fn decode(self, stored: Stored) -> [f64; 4] {
        let mut colour = [0.0, 0.0, 0.0, 1.0];
        for (channel, bits) in self.channels().zip(stored) {
            colour[channel.role.components()].fill(channel.value(bits));
        }
        colour
    }

    /// What the preferred conversion stores.
    pub fn encode(self, colour: Colour) -> Stored {
        self.by_slot(|slot| {
            let channel = self.channel(slot);
            channel.preferred(colour[channel.role.components().start])
        })
    }

    fn by_slot(self, bits: impl Fn(usize) -> u32) -> Stored {
        std::array::from_fn(|slot| if slot < self.order.roles.len() { bits(slot) } else { 0 })
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}", self.order.constant, self.data_type.constant)
    }
}

fn load_bits(bytes: &[u8], (first, bits): (usize, u32)) -> u32 {
    let touched = &bytes[first / 8..(first + bits as usize).div_ceil(8)];
    let word = touched.iter().rev().fold(0, |word: u64, byte| word << 8 | u64::from(*byte));
    (word >> (first % 8) & ((1 << bits) - 1)) as u32
}

fn store_bits(bytes: &mut [u8], (first, bits): (usize, u32), value: u32) {
    let mask: u64 = ((1 << bits) - 1) << (first % 8);
    let word = u64::from(value) << (first % 8) & mask;
    let touched = &mut bytes[first / 8..(first + bits as usize).div_ceil(8)];
    for ((byte, mask), new) in touched.iter_mut().zip(mask.to_le_bytes()).zip(word.to_le_bytes()) {
        *byte = *byte & !mask | new;
    }
}

/// What one texel must hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expected {
    Stored(Stored),
    Written(Colour),
}

impl Expected {
    pub fn allowed(self, format: Format, slot: usize) -> Allowed<u32> {
        match self {
            Expected::Stored(stored) => Allowed::exactly(stored[slot]),
            Expected::Written(colour) => {
                let channel = format.channel(slot);
                channel.written(colour[channel.role.components().start])
            }
        }
    }

    pub fn preferred(self, format: Format) -> Stored {
        match self {
            Expected::Stored(stored) => stored,
            Expected::Written(colour) => format.encode(colour),
        }
    }

    /// The first channel of `found` that is not allowed.
    pub fn wrong_slot(self, format: Format, found: Stored) -> Option<usize> {
        if found == self.preferred(format) {
            return None;
        }
        (0..format.order.roles.len())
            .find(|slot| !self.allowed(format, *slot).contains(found[*slot]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::*;

    fn format(order: &'static Order, data_type: &'static DataType) -> Format {
        Format::new(order, data_type).unwrap()
    }

    #[test]
    fn the_x_of_an_order_need_not_be_stored() {
        let format = |order| Format { order, data_type: crate::table::FLOAT };
        let (padded, plain) = (format(crate::table::RGX), format(crate::table::RG));
        let unpadded = padded.unpadded().unwrap();
        assert_eq!((padded.bytes(1), unpadded.bytes(1), plain.unpadded()), (12, 8, None));
        assert!(unpadded.values() == padded.values() && unpadded.order.has_x());
    }

    #[test]
    fn special_types_keep_to_their_orders() {
        assert!(Format::new(RGBA, UNORM_SHORT_565).is_none());
        assert!(Format::new(SRGBA, FLOAT).is_none());
        assert!(Format::new(RG, UNSIGNED_INT_RAW10).is_none());
    }

    #[test]
    fn padding_takes_room_unless_the_texel_is_packed() {
        assert_eq!(format(SRGBX, UNORM_INT8).bytes(1), 4);
        assert_eq!(format(RGBX, UNORM_SHORT_555).bytes(1), 2);
        assert_eq!(format(R, UNSIGNED_INT_RAW10).bytes(8), 10);
    }

    #[test]
    fn channels_lie_where_the_specification_draws_them() {
        assert_eq!(format(RGB, UNORM_SHORT_565).load(&0xf822u16.to_le_bytes(), 0), [31, 1, 2, 0]);
        let abgr = format(ABGR, UNORM_INT_2_101010);
        assert_eq!(abgr.decode(abgr.load(&0x3ffu32.to_le_bytes(), 0)), [1.0, 0.0, 0.0, 0.0]);
        assert_eq!(format(RG, UNORM_INT10X6).load(&[0x7f, 0, 0x80, 0], 0), [1, 2, 0, 0]);
        let raw10 =
            |index| format(R, UNSIGNED_INT_RAW10).load(&[1, 2, 3, 4, 0b11_10_01_00], index)[0];
        assert_eq!([0, 1, 2, 3].map(raw10), [4, 9, 14, 19]);
        assert_eq!(format(R, UNSIGNED_INT_RAW12).load(&[0, 0, 0, 0x12, 0x45, 0x63], 3)[0], 0x456);
    }

    #[test]
    fn missing_and_repeated_channels_decode() {
        let decode = |order| format(order, SIGNED_INT8).decode([0xfe, 3, 4, 5]);
        assert_eq!(decode(A), [0.0, 0.0, 0.0, -2.0]);
        assert_eq!(decode(LUMINANCE), [-2.0, -2.0, -2.0, 1.0]);
        assert_eq!(decode(INTENSITY), [-2.0; 4]);
        assert_eq!(decode(ARGB), [3.0, 4.0, 5.0, -2.0]);
    }

    #[test]
    fn texels_are_loaded_as_they_were_stored() {
        let mut rng = fastrand::Rng::with_seed(1);
        for format in Format::all() {
            let masks = format.by_slot(|slot| format.channel(slot).mask());
            let texels: Vec<Stored> =
                (0..8).map(|_| masks.map(|mask| rng.u32(..) & mask)).collect();
            let mut bytes = vec![0xa5; format.bytes(8)];
            (0..8).for_each(|index| format.store(&mut bytes, index, texels[index]));
            assert!((0..8).all(|index| format.load(&bytes, index) == texels[index]), "{format}");
        }
    }
}
