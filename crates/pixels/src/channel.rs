//! One channel: what its bits mean, and which bits a write may store (OpenCL C 8.3).

use half::f16;
use oracle::Allowed;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Red,
    Green,
    Blue,
    Alpha,
    Luminance,
    Intensity,
    Depth,
}

impl Role {
    /// The components of a colour that a read sets from it. A write takes the first.
    pub fn components(self) -> std::ops::Range<usize> {
        match self {
            Role::Red | Role::Depth => 0..1,
            Role::Green => 1..2,
            Role::Blue => 2..3,
            Role::Alpha => 3..4,
            Role::Luminance => 0..3,
            Role::Intensity => 0..4,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Unorm,
    Snorm,
    Signed,
    Unsigned,
    Half,
    Float,
}

impl Encoding {
    /// Whether colours are integers rather than floats.
    pub fn is_integer(self) -> bool {
        matches!(self, Encoding::Signed | Encoding::Unsigned)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Channel {
    pub role: Role,
    pub encoding: Encoding,
    pub bits: u32,
    /// Never so for alpha.
    pub is_srgb: bool,
}

/// How far a normalised channel may lie from the scaled colour.
const ROUNDING_BOUND: f64 = 0.6;

pub fn srgb_to_linear(value: f64) -> f64 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

pub fn linear_to_srgb(value: f64) -> f64 {
    if value < 0.0031308 { 12.92 * value } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}

impl Channel {
    /// All its bits.
    pub fn mask(self) -> u32 {
        u32::MAX >> (32 - self.bits)
    }

    /// The least and the greatest integer that its bits can hold.
    pub fn range(self) -> (i64, i64) {
        let mask = i64::from(self.mask());
        match self.encoding {
            Encoding::Snorm | Encoding::Signed => (-mask / 2 - 1, mask / 2),
            _ => (0, mask),
        }
    }

    fn integer(self, stored: u32) -> i64 {
        let unsigned = i64::from(stored);
        if unsigned > self.range().1 { unsigned - (1 << self.bits) } else { unsigned }
    }

    fn bits_of(self, integer: i64) -> u32 {
        integer as u32 & self.mask()
    }

    /// What a read stands for, before it is rounded to a float. sRGB becomes linear.
    pub fn value(self, stored: u32) -> f64 {
        let normalised = || (self.integer(stored) as f64 / self.range().1 as f64).max(-1.0);
        match self.encoding {
            Encoding::Unorm if self.is_srgb => srgb_to_linear(normalised()),
            Encoding::Unorm | Encoding::Snorm => normalised(),
            Encoding::Signed | Encoding::Unsigned => self.integer(stored) as f64,
            Encoding::Half => f16::from_bits(stored as u16).to_f64(),
            Encoding::Float => f64::from(f32::from_bits(stored)),
        }
    }

    /// Whether the bits survive a read and a write on every device. NaNs, subnormals and the
    /// second spelling of -1 need not, and infinities spoil filtering.
    pub fn is_ordinary(self, stored: u32) -> bool {
        match self.encoding {
            Encoding::Snorm => self.integer(stored) != self.range().0,
            Encoding::Half => stored == 0 || f16::from_bits(stored as u16).is_normal(),
            Encoding::Float => stored == 0 || f32::from_bits(stored).is_normal(),
            Encoding::Unorm | Encoding::Signed | Encoding::Unsigned => true,
        }
    }

    /// A float colour in units of the last place, saturated.
    fn scaled(self, colour: f32) -> f64 {
        let colour = if colour.is_nan() { 0.0 } else { f64::from(colour) };
        let encoded = if self.is_srgb { linear_to_srgb(colour) } else { colour };
        let (least, greatest) = self.range();
        (encoded * greatest as f64).clamp(least as f64, greatest as f64)
    }

    /// What the preferred conversion stores. `component` is the bits of a float or an integer.
    pub fn preferred(self, component: u32) -> u32 {
        let (least, greatest) = self.range();
        let float = f32::from_bits(component);
        match self.encoding {
            Encoding::Unorm | Encoding::Snorm => {
                self.bits_of(self.scaled(float).round_ties_even() as i64)
            }
            Encoding::Signed => self.bits_of(i64::from(component as i32).clamp(least, greatest)),
            Encoding::Unsigned => component.min(self.mask()),
            Encoding::Half => f16::from_f32(float).to_bits().into(),
            Encoding::Float => component,
        }
    }

    /// Everything that a write or a fill may store.
    pub fn written(self, component: u32) -> Allowed<u32> {
        let (float, preferred) = (f32::from_bits(component), self.preferred(component));
        match self.encoding {
            Encoding::Unorm | Encoding::Snorm => self.written_normalised(float),
            Encoding::Signed | Encoding::Unsigned => Allowed::exactly(preferred),
            Encoding::Half if float.is_nan() => self.nans(f16::INFINITY.to_bits().into()),
            Encoding::Float if float.is_nan() => self.nans(f32::INFINITY.to_bits()),
            Encoding::Half => {
                let is_away = self.value(preferred).abs() > f64::from(float.abs());
                let toward_zero = preferred - u32::from(is_away);
                let rounded = Allowed::between(toward_zero, preferred);
                self.or_flushed(rounded, float, f16::MIN_POSITIVE.to_f32())
            }
            Encoding::Float => {
                self.or_flushed(Allowed::exactly(preferred), float, f32::MIN_POSITIVE)
            }
        }
    }

    fn written_normalised(self, colour: f32) -> Allowed<u32> {
        let scaled = self.scaled(colour);
        // The rule is stated for the product as a float.
        let rounded = f64::from(scaled as f32);
        let low = (scaled.min(rounded) - ROUNDING_BOUND).ceil() as i64;
        let high = (scaled.max(rounded) + ROUNDING_BOUND).floor() as i64;
        // The two least integers both stand for -1, and hardware saturates to the upper one.
        let high = high.max(-self.range().1);
        Allowed::exactly(self.bits_of(low)).or(Allowed::exactly(self.bits_of(high)))
    }

    fn sign_bit(self) -> u32 {
        1 << (self.bits - 1)
    }

    fn nans(self, infinity: u32) -> Allowed<u32> {
        let sign = self.sign_bit();
        Allowed::between(infinity + 1, sign - 1)
            .or(Allowed::between(sign + infinity + 1, self.mask()))
    }

    fn or_flushed(self, allowed: Allowed<u32>, colour: f32, least_normal: f32) -> Allowed<u32> {
        if colour == 0.0 || colour.abs() >= least_normal {
            return allowed;
        }
        allowed.or(Allowed::exactly(0)).or(Allowed::exactly(self.sign_bit()))
    }
}

#[cfg(test)]
mod tests {
    use super::Encoding::*;
    use super::*;

    fn channel(encoding: Encoding, bits: u32) -> Channel {
        Channel { role: Role::Red, encoding, bits, is_srgb: false }
    }

    fn written(channel: Channel, colour: f32) -> Vec<u32> {
        let allowed = channel.written(colour.to_bits());
        (0..=channel.mask()).filter(|stored| allowed.contains(*stored)).collect()
    }

    #[test]
    fn normalised_colours_round_and_saturate() {
        let unorm = channel(Unorm, 8);
        assert_eq!(written(unorm, 0.999), [255]);
        assert_eq!(written(unorm, 0.0035), [1]);
        assert_eq!(written(unorm, 0.5), [127, 128]);
        assert_eq!(written(unorm, 7.0), [255]);
        assert_eq!(written(unorm, -7.0), [0]);
        assert_eq!(written(unorm, f32::NAN), [0]);
        let snorm = channel(Snorm, 8);
        assert_eq!(written(snorm, -1.0), [0x81]);
        assert_eq!(written(snorm, f32::NEG_INFINITY), [0x80, 0x81]);
        assert_eq!(written(snorm, -0.5 / 127.0), [0, 0xff]);
        let srgb = Channel { is_srgb: true, ..unorm };
        assert_eq!(written(srgb, 0.2), [123, 124]);
        assert_eq!(written(srgb, -1.0), [0]);
    }

    #[test]
    fn integers_saturate() {
        assert_eq!(channel(Signed, 8).preferred(-129i32 as u32), 0x80);
        assert_eq!(channel(Signed, 16).preferred(40_000), 0x7fff);
        assert_eq!(channel(Signed, 32).preferred(u32::MAX), u32::MAX);
        assert_eq!(channel(Unsigned, 10).preferred(1024), 1023);
    }

    #[test]
    fn halves_round_to_nearest_or_toward_zero() {
        let half = channel(Half, 16);
        assert_eq!(written(half, 1.0002), [0x3c00]);
        assert_eq!(written(half, -1.0008), [0xbc00, 0xbc01]);
        assert_eq!(written(half, 1e9), [0x7bff, 0x7c00]);
        assert_eq!(written(half, f32::INFINITY), [0x7c00]);
        assert_eq!(written(half, 2f32.powi(-24)), [0, 1, 0x8000]);
        assert_eq!(written(half, -0.0), [0x8000]);
        assert_eq!(written(half, f32::NAN).len(), 2046);
    }

    #[test]
    fn every_ordinary_value_is_written_as_it_was_read() {
        let srgb = Channel { is_srgb: true, ..channel(Unorm, 8) };
        for channel in
            [channel(Unorm, 2), channel(Unorm, 16), channel(Snorm, 16), channel(Half, 16), srgb]
        {
            for stored in (0..=channel.mask()).filter(|stored| channel.is_ordinary(*stored)) {
                let allowed = channel.written((channel.value(stored) as f32).to_bits());
                assert_eq!(allowed.bit_ranges(), [(stored.into(), stored.into())], "{channel:?}");
            }
        }
    }
}
