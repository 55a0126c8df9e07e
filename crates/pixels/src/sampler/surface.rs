//! An image as reads see it: the results that each texel may be converted to (OpenCL C 8.3).

use half::f16;
use oracle::Allowed;

use super::Permitted;
use crate::table::{SRGB, Storage};
use crate::{Channel, Encoding, Format, Region, Role, Texels, srgb_to_linear};

#[derive(Clone, Copy, Debug)]
pub struct Geometry {
    pub size: [usize; 3],
    /// How many entries of the size are in use.
    pub axes: usize,
    /// How many of those are filtered. Any other counts layers.
    pub dimensions: usize,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Precision {
    /// The read is `read_imageh`, and its result is widened to floats.
    pub is_half: bool,
    pub is_embedded: bool,
    /// A nearest read is right only for the texel that the formulas give when computed in floats.
    pub has_no_drift: bool,
}

/// Each component may have the bits from `least` to `least + span`.
#[derive(Clone, Copy)]
pub(super) struct Texel {
    least: [u32; 4],
    span: [u32; 4],
    /// The bits of the best result.
    pub best: [u32; 4],
}

impl Texel {
    /// Zero, but for alpha.
    fn blank(alpha: u32) -> Texel {
        Texel { least: [0, 0, 0, alpha], span: [0; 4], best: [0, 0, 0, alpha] }
    }

    /// Misses the other zero, other NaNs and flushed results, which [`Surface::permitted`] has.
    #[inline]
    pub fn surely_gives(&self, found: [u32; 4]) -> bool {
        let is_in = |c: usize| found[c].wrapping_sub(self.least[c]) <= self.span[c];
        is_in(0) & is_in(1) & is_in(2) & is_in(3)
    }

    /// The least and the greatest float of a component.
    pub fn bounds(&self, component: usize) -> [f32; 2] {
        let least = self.least[component];
        let [near, far] = [least, least + self.span[component]].map(f32::from_bits);
        if far < near { [far, near] } else { [near, far] }
    }
}

pub struct Surface {
    pub format: Format,
    pub geometry: Geometry,
    pub(super) precision: Precision,
    /// They repeat along the rows, taken end to end.
    texels: Vec<Texel>,
    border: Texel,
}

/// An offset that stands for the border, even with others added to it.
const BORDER: usize = 1 << 29;

impl Surface {
    /// The image holds the texels of `period`, over and over.
    pub fn new(period: &Texels, geometry: Geometry, precision: Precision) -> Surface {
        let format = period.format;
        let one = if format.data_type.encoding.is_integer() { 1 } else { 1f32.to_bits() };
        let channels: Vec<Channel> = format.channels().collect();
        let ulps = match (states_conversion(format), precision.is_embedded) {
            (false, _) => 4.0,
            (true, true) => 2.0,
            (true, false) => 1.5,
        };
        let convert = |index: usize| {
            let mut texel = Texel::blank(one);
            for (channel, stored) in channels.iter().zip(format.load(&period.bytes, index)) {
                let [best, first, last] = converted(*channel, stored, ulps, precision.is_half);
                for c in channel.role.components() {
                    (texel.least[c], texel.span[c]) = (first.min(last), first.abs_diff(last));
                    texel.best[c] = best;
                }
            }
            texel
        };
        let has_alpha = |role: &Role| matches!(role, Role::Alpha | Role::Intensity);
        let is_clear = format.order.has_x() || format.order.roles.iter().any(has_alpha);
        let mut border = Texel::blank(if is_clear { 0 } else { one });
        // The specification lists no border for this order, so it may be clear or opaque.
        if format.order == SRGB {
            (border.least[3], border.span[3]) = (0, one);
        }
        let texels = (0..period.count()).map(convert).collect();
        Surface { format, geometry, precision, texels, border }
    }

    pub fn whole(&self) -> Region {
        Region::whole(self.geometry.size)
    }

    /// What a position on one axis adds to the argument of [`texel`](Self::texel).
    pub(super) fn offset(&self, axis: usize, position: Option<usize>) -> usize {
        let stride: usize = self.geometry.size[..axis].iter().product();
        position.map_or(BORDER, |position| position * stride % self.texels.len())
    }

    #[inline]
    pub(super) fn texel(&self, mut offset: usize) -> &Texel {
        if offset >= BORDER {
            return &self.border;
        }
        while offset >= self.texels.len() {
            offset -= self.texels.len();
        }
        &self.texels[offset]
    }

    /// The distance between two values of the coarsest normalised channel; zero for other types.
    pub(super) fn step(&self) -> f32 {
        let steps = self.format.channels().map(|channel| match channel.encoding {
            Encoding::Unorm | Encoding::Snorm => 1.0 / channel.range().1 as f32,
            _ => 0.0,
        });
        steps.fold(0.0, f32::max)
    }

    /// Every result for a component of a texel, with `leeway` more on each side of a float.
    pub(super) fn permitted(&self, texel: &Texel, component: usize, leeway: f32) -> Permitted {
        let encoding = self.format.data_type.encoding;
        if encoding.is_integer() {
            return Permitted::Integer(Allowed::exactly(texel.best[component]));
        }
        let ([low, high], best) = (texel.bounds(component), f32::from_bits(texel.best[component]));
        let allowed = match best.is_finite() {
            true if leeway > 0.0 => Allowed::between(low - leeway, high + leeway),
            true => Allowed::between(low, high),
            false => Allowed::exactly(best),
        };
        let Precision { is_half, is_embedded, .. } = self.precision;
        let may_flush_halves = is_half || (is_embedded && encoding == Encoding::Half);
        let normal = if may_flush_halves { f16::MIN_POSITIVE.to_f32() } else { f32::MIN_POSITIVE };
        // Only a stored minus zero has a sign that must be kept.
        let may_be_zero = best.abs() < normal && best.to_bits() != (-0f32).to_bits();
        Permitted::Float(if may_be_zero { allowed.or(Allowed::equal_to(0.0)) } else { allowed })
    }
}

/// Of the packed types, the specification gives a precision only for `CL_UNORM_INT_101010`.
pub(super) fn states_conversion(format: Format) -> bool {
    !matches!(format.data_type.storage, Storage::Packed { .. })
        || format.channels().all(|channel| channel.bits == 10)
}

/// The bits of the best result, and of the two ends of those that are allowed.
fn converted(channel: Channel, stored: u32, ulps: f64, is_half: bool) -> [u32; 3] {
    let exact = channel.value(stored);
    let error = || {
        let binade = f64::from_bits(exact.to_bits() & f64::INFINITY.to_bits());
        let half_ulp = || binade.max(f16::MIN_POSITIVE.to_f64()) * f16::EPSILON.to_f64();
        ulps * if is_half { half_ulp() } else { binade * f64::from(f32::EPSILON) }
    };
    let [low, high] = match channel.encoding {
        Encoding::Signed | Encoding::Unsigned => return [exact as i64 as u32; 3],
        Encoding::Half | Encoding::Float => return [(exact as f32).to_bits(); 3],
        _ if channel.is_srgb => [-1.0, 1.0].map(|side: f64| {
            let half_a_step_off = srgb_to_linear((f64::from(stored) + side / 2.0) / 255.0);
            (half_a_step_off + side * error()).clamp(0.0, 1.0)
        }),
        _ if exact == 0.0 || exact.abs() == 1.0 => [exact; 2],
        _ if exact > 0.0 => [(exact - error()).max(0.0), exact + error()],
        _ => [exact - error(), exact + error()],
    };
    let (first, last) = (low as f32, high as f32);
    let first = if f64::from(first) < low { first.next_up() } else { first };
    let last = if f64::from(last) > high { last.next_down() } else { last };
    [exact as f32, first, last].map(f32::to_bits)
}
