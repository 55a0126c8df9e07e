//! What images hold before they are read, and the colours that are written to them.

use fastrand::Rng;
use half::f16;

use crate::{Channel, Colour, Encoding, Format, Region, Texels, srgb_to_linear};

const EXTREME_FLOATS: [f32; 13] = [
    0.0,
    1.0,
    1.0 + f32::EPSILON,
    1.0 - f32::EPSILON / 2.0,
    2.0,
    65504.0,
    65520.0,
    3e9,
    3e-6,
    1e-40,
    f32::MIN_POSITIVE,
    f32::MAX,
    f32::INFINITY,
];

/// The bytes of `strip`, which [`Region::strips`] cut from an image that repeats `period`.
pub fn strip_of(period: &Texels, size: [usize; 3], strip: Region) -> Texels {
    let (format, length) = (period.format, period.format.bytes(strip.texels()));
    let mut bytes = Vec::with_capacity(length);
    let mut rest = &period.bytes[format.bytes(first_index(size, strip) % period.count())..];
    while bytes.len() < length {
        bytes.extend_from_slice(&rest[..rest.len().min(length - bytes.len())]);
        rest = &period.bytes;
    }
    Texels { format, size: strip.size, bytes }
}

pub(super) fn first_index([width, height, _]: [usize; 3], strip: Region) -> usize {
    (strip.origin[2] * height + strip.origin[1]) * width + strip.origin[0]
}

/// Random texels for the linear filter: floats are of like size, so that each counts in a sum.
pub fn blendable(format: Format, count: usize, rng: &mut Rng) -> Texels {
    if !matches!(format.data_type.encoding, Encoding::Half | Encoding::Float) {
        return Texels::random(format, [count, 1, 1], rng);
    }
    let mut float = || (rng.f32() * 7.0 + 0.0625).copysign(rng.f32() - 0.5).to_bits();
    Texels::from_fn(format, [count, 1, 1], |_| format.encode([(); 4].map(|()| float())))
}

fn widest(format: Format) -> u32 {
    format.channels().map(|channel| channel.bits).max().unwrap_or(0)
}

/// The side of a square that has a texel for every value of a channel of up to 16 bits.
pub fn sweep_side(format: Format) -> usize {
    1 << widest(format).min(16).div_ceil(2)
}

/// Each channel takes every value. One of 32 bits takes every top half, over telling bottom halves.
pub fn every_value(format: Format, rng: &mut Rng) -> Texels {
    Texels::from_fn(format, [sweep_side(format).pow(2), 1, 1], |index| {
        std::array::from_fn(|slot| {
            let value = (index + slot * 0x5433) as u32;
            let bottom = [0, 1, 0xffff, rng.u32(..0xffff)][value as usize % 4];
            if widest(format) == 32 { value << 16 | bottom } else { value }
        })
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Palette {
    /// Within the range of each channel.
    Ordinary,
    /// At and beyond the ends of the range, infinities and subnormals.
    Extreme,
    /// NaNs of both signs, beside ordinary components.
    Nan,
    /// Each value of a channel of up to 16 bits, and what lies between it and the next. It takes
    /// four colours for each value.
    EveryValue,
}

impl Palette {
    /// With `is_half`, each float is exactly a half, and none is subnormal.
    pub fn colours(
        self,
        format: Format,
        count: usize,
        is_half: bool,
        rng: &mut Rng,
    ) -> Vec<Colour> {
        let channels = [0, 1, 2, 3].map(|component| {
            let taken = format.channels().find(|c| c.role.components().start == component);
            taken.unwrap_or(format.channel(0))
        });
        let mut component = |index: usize, c: usize| {
            let bits = match self {
                Palette::Ordinary => ordinary(channels[c], rng),
                Palette::Extreme => extreme(channels[c], index + 5 * c),
                Palette::Nan => match (index + c) % 3 {
                    0 => f32::NAN.to_bits(),
                    1 => (-f32::NAN).to_bits(),
                    _ => ordinary(channels[c], rng),
                },
                Palette::EveryValue => swept(channels[c], index + c * 0x5433, rng),
            };
            if is_half { as_half(f32::from_bits(bits)).to_bits() } else { bits }
        };
        (0..count).map(|index| [0, 1, 2, 3].map(|c| component(index, c))).collect()
    }
}

fn as_half(float: f32) -> f32 {
    if float.abs() < f16::MIN_POSITIVE.to_f32() { 0.0 } else { f16::from_f32(float).to_f32() }
}

fn ordinary(channel: Channel, rng: &mut Rng) -> u32 {
    let (least, greatest) = channel.range();
    let signed = rng.f32() * 2.0 - 1.0;
    match channel.encoding {
        Encoding::Signed | Encoding::Unsigned => rng.i64(least..=greatest) as u32,
        Encoding::Unorm => signed.abs().to_bits(),
        Encoding::Snorm => signed.to_bits(),
        Encoding::Half | Encoding::Float => (signed * (1 << rng.u32(..16)) as f32).to_bits(),
    }
}

fn extreme(channel: Channel, turn: usize) -> u32 {
    if !channel.encoding.is_integer() {
        let float = EXTREME_FLOATS[turn / 2 % EXTREME_FLOATS.len()];
        return if turn.is_multiple_of(2) { float } else { -float }.to_bits();
    }
    let (least, greatest) = channel.range();
    let edges = [least, greatest, 0, 1 << 8, 1 << 16, -(1 << 16), 1 << 31];
    (edges[turn / 3 % edges.len()] + turn as i64 % 3 - 1) as u32
}

fn swept(channel: Channel, turn: usize, rng: &mut Rng) -> u32 {
    // The third is a tie. The second and the last may round only one way, unless to a half.
    let (stored, fraction) = ((turn / 4) as u32 & channel.mask(), [0.0, 0.38, 0.5, 0.62][turn % 4]);
    let float = match channel.encoding {
        _ if channel.bits == 32 => return rng.u32(..),
        // From beyond one end of the range to beyond the other.
        Encoding::Signed | Encoding::Unsigned => {
            let values = 4 << channel.bits;
            return (turn as u32 % values).wrapping_sub(values / 2);
        }
        Encoding::Unorm | Encoding::Snorm => {
            let plain = Channel { is_srgb: false, ..channel };
            let between = plain.value(stored) + fraction / channel.range().1 as f64;
            if channel.is_srgb { srgb_to_linear(between) } else { between }
        }
        Encoding::Half | Encoding::Float => {
            let (value, next) = (channel.value(stored), channel.value(stored + 1));
            if fraction == 0.0 { value } else { value + fraction * (next - value) }
        }
    };
    (float as f32).to_bits()
}
