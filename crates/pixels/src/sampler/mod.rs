//! What a kernel's reads may give, and what its writes may leave (OpenCL C 8).
//!
//! Reads are made at every point of a [`Grid`], so addressing is worked out once for each axis.

pub mod contents;
mod grid;
mod reads;
mod surface;
mod writes;

use std::fmt;

pub use grid::Grid;
pub use reads::{Findings, Permitted, Reads};
pub use surface::{Geometry, Precision, Surface};
pub use writes::Writes;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coordinates {
    Integer,
    Unnormalized,
    Normalized,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addressing {
    None,
    ClampToEdge,
    Clamp,
    Repeat,
    MirroredRepeat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    Nearest,
    Linear,
}

/// A sampler, with the type of the coordinates that it is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampler {
    pub coordinates: Coordinates,
    pub addressing: Addressing,
    pub filter: Filter,
}

impl Coordinates {
    pub fn name(self) -> &'static str {
        ["integer", "unnormalized", "normalized"][self as usize]
    }
}

impl Addressing {
    pub fn name(self) -> &'static str {
        ["none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"][self as usize]
    }

    pub fn repeats(self) -> bool {
        matches!(self, Addressing::Repeat | Addressing::MirroredRepeat)
    }

    /// The texel that `index` stands for; `None` for the border.
    fn texel(self, index: i64, side: usize) -> Option<usize> {
        let side = side as i64;
        let inside = match self {
            Addressing::None | Addressing::ClampToEdge => index.clamp(0, side - 1),
            Addressing::Clamp => Some(index).filter(|index| (0..side).contains(index))?,
            Addressing::Repeat => index.rem_euclid(side),
            Addressing::MirroredRepeat => {
                let in_pair = index.rem_euclid(2 * side);
                in_pair.min(2 * side - 1 - in_pair)
            }
        };
        Some(inside as usize)
    }
}

impl Filter {
    pub fn name(self) -> &'static str {
        ["nearest", "linear"][self as usize]
    }
}

impl Sampler {
    /// How a read without a sampler behaves.
    pub const ABSENT: Sampler = Sampler {
        coordinates: Coordinates::Integer,
        addressing: Addressing::None,
        filter: Filter::Nearest,
    };

    /// Every combination whose results are defined.
    pub fn all(filter: Filter) -> impl Iterator<Item = Sampler> {
        use Addressing::*;
        use Coordinates::*;
        let of_type = move |coordinates: Coordinates| {
            [None, ClampToEdge, Clamp, Repeat, MirroredRepeat].map(|addressing| Sampler {
                coordinates,
                addressing,
                filter,
            })
        };
        [Integer, Unnormalized, Normalized].into_iter().flat_map(of_type).filter(|sampler| {
            (sampler.coordinates == Normalized || !sampler.addressing.repeats())
                && (sampler.coordinates != Integer || sampler.filter == Filter::Nearest)
        })
    }

    /// Whether the specification has it find its texel without loss of precision.
    pub fn is_exact(self) -> bool {
        self.coordinates != Coordinates::Normalized && self.filter == Filter::Nearest
    }
}

impl fmt::Display for Sampler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (coordinates, addressing) = (self.coordinates.name(), self.addressing.name());
        write!(f, "{coordinates} coordinates, {addressing} and {}", self.filter.name())
    }
}

#[cfg(test)]
mod tests;
