//! Judges reads by the rules for addressing and filtering (OpenCL C 8.2 and 8.4).
//!
//! Those rules set no precision for normalised coordinates or the linear filter. A result of theirs
//! is *right* within the bounds that Khronos's suite demands, *wrong* if it cannot come from any
//! texels near the coordinate, and *doubtful* between the two.

use half::f16;
use oracle::Allowed;

use super::surface::{Texel, states_conversion};
use super::{Addressing, Coordinates, Filter, Grid, Surface};
use crate::table::Storage;
use crate::{Colour, Encoding, linear_to_srgb};

/// In texels: how far a normalised coordinate of a right nearest read may be off.
const RIGHT_DRIFT: f64 = 0.1;
/// The same for any read that is not wrong. It is short of a half, so a centre keeps its texel.
const MOST_DRIFT: f64 = 0.45;
/// The error of a right result of an imprecise sampler, over the largest texel that goes into it.
const RELATIVE_ERROR: f32 = 1.0 / 128.0 + 2.0 * f32::EPSILON;

/// Every value that one component of a result may have.
#[derive(Clone, Debug)]
pub enum Permitted {
    Float(Allowed<f32>),
    Integer(Allowed<u32>),
}

impl Permitted {
    pub fn contains(&self, bits: u32) -> bool {
        match self {
            Permitted::Float(allowed) => allowed.contains(f32::from_bits(bits)),
            Permitted::Integer(allowed) => allowed.contains(bits),
        }
    }

    fn or(self, other: Permitted) -> Permitted {
        match (self, other) {
            (Permitted::Float(one), Permitted::Float(other)) => Permitted::Float(one.or(other)),
            (Permitted::Integer(one), Permitted::Integer(other)) => {
                Permitted::Integer(one.or(other))
            }
            _ => unreachable!("the texels of an image have one type"),
        }
    }
}

/// The indices of the points whose results are not right.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Findings {
    pub doubtful: Vec<usize>,
    pub wrong: Vec<usize>,
}

/// What one coordinate selects on its axis, as offsets in the surface.
#[derive(Clone, Copy)]
struct Taps {
    /// For the linear filter, both texels. Otherwise the best one, and the other that is right.
    right: [usize; 2],
    /// Of the second.
    weight: f32,
    /// Every texel that a result which is not wrong may come from.
    near: [usize; 3],
}

/// The reads of a surface at the points of a grid.
pub struct Reads<'a> {
    surface: &'a Surface,
    grid: &'a Grid,
    taps: [Vec<Taps>; 3],
    /// What the linear filter may be off by: over its largest texel, and whatever the texels.
    relative_error: f32,
    step: f32,
    /// The part of the step that a right result may be off by.
    right_step: f32,
}

impl<'a> Reads<'a> {
    pub fn new(surface: &'a Surface, grid: &'a Grid) -> Reads<'a> {
        let along =
            |axis: usize| grid.axes[axis].iter().map(move |u| taps(surface, grid, axis, *u));
        let rounding = if surface.precision.is_half { f16::EPSILON.to_f32() } else { 0.0 };
        let (relative_error, step) = (RELATIVE_ERROR + rounding, surface.step());
        let has_ten_bits =
            matches!(surface.format.data_type.storage, Storage::Packed { word: 32, .. });
        Reads {
            surface,
            grid,
            taps: [0, 1, 2].map(|axis| along(axis).collect()),
            relative_error,
            step,
            right_step: if has_ten_bits { 0.0 } else { step },
        }
    }

    /// `found` has a result for each point.
    pub fn judge(&self, found: &[Colour]) -> Findings {
        assert_eq!(found.len(), self.grid.points().texels());
        let ([xs, ys, zs], mut findings) = (&self.taps, Findings::default());
        for (row, results) in found.chunks(xs.len()).enumerate() {
            let (y, z) = (&ys[row % ys.len()], &zs[row / ys.len()]);
            for (column, (x, result)) in xs.iter().zip(results).enumerate() {
                if !self.is_right([x, y, z], *result) {
                    let index = row * xs.len() + column;
                    match self.wrong_component(index, *result) {
                        Some(_) => findings.wrong.push(index),
                        None => findings.doubtful.push(index),
                    }
                }
            }
        }
        findings
    }

    pub fn wrong_component(&self, index: usize, found: Colour) -> Option<usize> {
        (0..4).find(|component| !self.permitted(index, *component).contains(found[*component]))
    }

    /// What is not wrong.
    pub fn permitted(&self, index: usize, component: usize) -> Permitted {
        let [x, y, z] = self.taps_of(index);
        let offset = |n: usize| x.near[n % 3] + y.near[n / 3 % 3] + z.near[n / 9];
        let texels = (0..27).map(|n| self.surface.texel(offset(n)));
        if self.grid.sampler.filter == Filter::Linear {
            let widen = |[low, high]: [f32; 2], [a, b]: [f32; 2]| [low.min(a), high.max(b)];
            let bounds = texels.map(|texel| texel.bounds(component));
            let [low, high] = bounds.fold([f32::MAX, f32::MIN], widen);
            let error = self.filter_error(low.abs().max(high.abs()), self.step);
            return Permitted::Float(Allowed::between(low - error, high + error));
        }
        let unstated = if states_conversion(self.surface.format) { 0.0 } else { self.step / 2.0 };
        let each = texels.map(|texel| self.nearest(texel, component, unstated));
        each.reduce(Permitted::or).expect("there are texels")
    }

    /// The result of the specification's formulas.
    pub fn best(&self, index: usize) -> Colour {
        let taps = self.taps_of(index);
        match self.grid.sampler.filter {
            Filter::Nearest => self.corner(taps, 0).best,
            Filter::Linear => self.blend(taps).0.map(f32::to_bits),
        }
    }

    /// A result as numbers.
    pub fn values(&self, result: Colour) -> [f64; 4] {
        result.map(|bits| match self.surface.format.data_type.encoding {
            Encoding::Signed => f64::from(bits as i32),
            Encoding::Unsigned => f64::from(bits),
            _ => f64::from(f32::from_bits(bits)),
        })
    }

    fn taps_of(&self, index: usize) -> [&Taps; 3] {
        let at = self.grid.points().position(index);
        [0, 1, 2].map(|axis| &self.taps[axis][at[axis]])
    }

    /// Each bit of `corner` chooses between the two taps of an axis.
    #[inline]
    fn corner(&self, [x, y, z]: [&Taps; 3], corner: usize) -> &Texel {
        self.surface
            .texel(x.right[corner & 1] + y.right[corner >> 1 & 1] + z.right[corner >> 2 & 1])
    }

    #[inline]
    fn is_right(&self, taps: [&Taps; 3], found: Colour) -> bool {
        if self.grid.sampler.filter == Filter::Linear {
            let (best, largest) = self.blend(taps);
            let is_close = |c: usize| {
                (f32::from_bits(found[c]) - best[c]).abs()
                    <= self.filter_error(largest[c], self.right_step)
            };
            let looks_alike = |c: usize| is_same_srgb(f32::from_bits(found[c]), best[c]);
            return is_close(0) & is_close(1) & is_close(2) & is_close(3)
                && (!self.surface.format.order.is_srgb || (0..3).all(looks_alike));
        }
        let texels = || (0..1 << self.surface.geometry.dimensions).map(|n| self.corner(taps, n));
        let gives = |texel: &Texel| (0..4).all(|c| self.nearest(texel, c, 0.0).contains(found[c]));
        texels().any(|texel| texel.surely_gives(found)) || texels().any(gives)
    }

    fn nearest(&self, texel: &Texel, component: usize, leeway: f32) -> Permitted {
        let relative = if self.grid.sampler.is_exact() { 0.0 } else { RELATIVE_ERROR };
        let size = f32::from_bits(texel.best[component]).abs();
        self.surface.permitted(texel, component, leeway.max(relative * size))
    }

    #[inline]
    fn filter_error(&self, largest: f32, step: f32) -> f32 {
        (self.relative_error * largest).max(step).max(f32::MIN_POSITIVE)
    }

    /// The weighted sum, and the largest magnitude that goes into each component.
    #[inline]
    fn blend(&self, taps: [&Taps; 3]) -> ([f32; 4], [f32; 4]) {
        let (mut sum, mut largest) = ([0f32; 4], [0f32; 4]);
        let [x, y, z] = taps.map(|taps| [1.0 - taps.weight, taps.weight]);
        for n in 0..1 << self.surface.geometry.dimensions {
            let (weight, texel) = (x[n & 1] * y[n >> 1 & 1] * z[n >> 2 & 1], self.corner(taps, n));
            for c in 0..4 {
                let value = f32::from_bits(texel.best[c]);
                sum[c] += weight * value;
                largest[c] = if value.abs() > largest[c] { value.abs() } else { largest[c] };
            }
        }
        (sum, largest)
    }
}

/// Whether two linear values are within half a step of each other in 8-bit sRGB.
fn is_same_srgb(one: f32, other: f32) -> bool {
    const HALF_STEP: f64 = 0.5 / 255.0;
    const STEEPEST: f64 = 12.92;
    let (one, other) = (f64::from(one), f64::from(other));
    (one - other).abs() * STEEPEST <= HALF_STEP
        || (linear_to_srgb(one) - linear_to_srgb(other)).abs() <= HALF_STEP
}

/// A normalised coordinate in texels, with each step of its formula rounded to a float.
fn in_floats(addressing: Addressing, s: f32, side: usize) -> f32 {
    let inside = match addressing {
        Addressing::Repeat => s - s.floor(),
        Addressing::MirroredRepeat => (s - 2.0 * (0.5 * s).round_ties_even()).abs(),
        _ => s,
    };
    inside * side as f32
}

fn taps(surface: &Surface, Grid { sampler, .. }: &Grid, axis: usize, given: f64) -> Taps {
    let side = surface.geometry.size[axis];
    let only = |offset: usize| Taps { right: [offset; 2], weight: 0.0, near: [offset; 3] };
    if axis >= surface.geometry.dimensions {
        let layer = given.round_ties_even().clamp(0.0, side as f64 - 1.0);
        return only(surface.offset(axis, Some(layer as usize)));
    }
    let at = |u: f64| surface.offset(axis, sampler.addressing.texel(u.floor() as i64, side));
    let u =
        if sampler.coordinates == Coordinates::Normalized { given * side as f64 } else { given };
    match sampler.filter {
        Filter::Nearest if sampler.is_exact() => only(at(u)),
        Filter::Nearest => {
            let towards_edge = if u - u.floor() < 0.5 { -1.0 } else { 1.0 };
            let [other, farthest] = [RIGHT_DRIFT, MOST_DRIFT].map(|by| at(u + towards_edge * by));
            let right = match surface.precision.has_no_drift {
                true => [at(in_floats(sampler.addressing, given as f32, side).into()); 2],
                false => [at(u), other],
            };
            Taps { right, weight: 0.0, near: [at(u), other, farthest] }
        }
        Filter::Linear => Taps {
            right: [at(u - 0.5), at(u + 0.5)],
            weight: (u - 0.5 - (u - 0.5).floor()) as f32,
            near: [at(u - 0.5 - MOST_DRIFT), at(u), at(u + 0.5 + MOST_DRIFT)],
        },
    }
}
