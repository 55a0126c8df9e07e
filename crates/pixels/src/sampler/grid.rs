//! Where to read: a list of coordinates for each axis, and every combination of them.

use std::ops::Range;

use fastrand::Rng;

use super::{Addressing, Coordinates, Filter, Geometry, Sampler};
use crate::Region;

/// How far into a texel: its edge, its centre, the floats beside them, and points between.
const FRACTIONS: [f32; 8] =
    [0.5, 0.0, 0.3, 1.0 - f32::EPSILON / 2.0, 0.25, 1e-9, 0.91, 0.5 - f32::EPSILON / 4.0];

/// Keeps imprecise samplers inside an image that they may not leave.
const MARGIN: f64 = 0.125;

#[derive(Clone, Debug)]
pub struct Grid {
    pub sampler: Sampler,
    /// As the kernel gives them. Each is exactly a float or an integer.
    pub axes: [Vec<f64>; 3],
}

impl Grid {
    /// In so many passes, every texel meets each fraction forwards and backwards on every axis.
    pub const PASSES: usize = 2 * FRACTIONS.len();

    /// Visits at most `most` texels along each axis of `window`, its ends among them. The first
    /// pass also goes beyond the image. `None` if the sampler can read nowhere in so small an image.
    pub fn new(
        geometry: Geometry,
        sampler: Sampler,
        (window, most): (Region, usize),
        pass: usize,
        rng: &mut Rng,
    ) -> Option<Grid> {
        let is_confined = sampler.addressing == Addressing::None;
        let is_thin = geometry.size[..geometry.dimensions].contains(&1);
        if is_confined && is_thin && sampler.filter == Filter::Linear {
            return None;
        }
        let axes = [0, 1, 2].map(|axis| {
            let (side, first) = (geometry.size[axis] as f64, window.origin[axis]);
            let is_layer = axis >= geometry.dimensions;
            let texels = picked(first..first + window.size[axis], most, rng).into_iter();
            let mut along: Vec<f64> = match sampler.coordinates {
                Coordinates::Integer => texels.map(|texel| texel as f64).collect(),
                _ => texels.map(|texel| displaced(texel, pass + 5 * texel + 3 * axis)).collect(),
            };
            if is_confined {
                let (least, greatest) = confines(sampler, side, is_layer);
                along.iter_mut().for_each(|u| *u = u.clamp(least, greatest));
            } else if pass == 0 && axis < geometry.axes {
                along.extend(beyond(side, sampler.addressing.repeats() && !is_layer));
            }
            let given = |u: f64| match sampler.coordinates {
                Coordinates::Integer => u.floor(),
                Coordinates::Normalized if !is_layer => f64::from((u / side) as f32),
                _ => f64::from(u as f32),
            };
            along.into_iter().map(given).collect()
        });
        Some(Grid { sampler, axes })
    }

    /// Points are counted along the first axis first.
    pub fn points(&self) -> Region {
        Region::whole([0, 1, 2].map(|axis| self.axes[axis].len()))
    }

    pub fn point(&self, index: usize) -> [f64; 3] {
        let at = self.points().position(index);
        [0, 1, 2].map(|axis| self.axes[axis][at[axis]])
    }

    /// Appends the bits of the coordinates, one axis after another.
    pub fn append_to(&self, words: &mut Vec<u32>) {
        words.extend(self.axes.iter().flatten().map(|u| match self.sampler.coordinates {
            Coordinates::Integer => *u as i32 as u32,
            _ => (*u as f32).to_bits(),
        }));
    }
}

fn picked(all: Range<usize>, most: usize, rng: &mut Rng) -> Vec<usize> {
    if all.len() <= most {
        return all.collect();
    }
    let (inner, outer) = (all.start + most / 4..all.end - most / 4, all);
    // `usize` would choose others in a 32-bit build.
    let seeded = (0..most / 2).map(|_| rng.u64(inner.start as u64..inner.end as u64) as usize);
    (outer.start..inner.start).chain(seeded).chain(inner.end..outer.end).collect()
}

fn displaced(texel: usize, turn: usize) -> f64 {
    let sign = if turn % Grid::PASSES < FRACTIONS.len() { 1.0 } else { -1.0 };
    let (start, fraction) = (texel as f32, FRACTIONS[turn % FRACTIONS.len()]);
    let sum = start + sign * fraction;
    // Rounding must not carry a point that is just short of an edge or a centre onto it.
    f64::from(match (sum - start).abs() > fraction {
        true if sum > start => sum.next_down(),
        true => sum.next_up(),
        false => sum,
    })
}

/// The range in which a read without addressing touches only the image.
fn confines(sampler: Sampler, side: f64, is_layer: bool) -> (f64, f64) {
    match sampler.filter {
        _ if is_layer => (0.0, side - 1.0),
        Filter::Linear => (0.5 + MARGIN, side - 0.5 - MARGIN),
        Filter::Nearest if sampler.is_exact() => (0.0, side - MARGIN),
        Filter::Nearest => (MARGIN, side - MARGIN),
    }
}

/// On and past both edges. The far ones land inside if they are cut to 16 bits, or else lie in
/// later repeats, near enough for a float to tell texels apart.
fn beyond(side: f64, repeats: bool) -> [f64; 7] {
    let far = if repeats { 3.0 * side } else { (1 << 16) as f64 * (side / 65536.0 + 2.0).floor() };
    [-0.25, -1.5, side, side + 0.25, side + 1.5, 0.5 - far, far + 0.5]
}
