//! Blocks of values, each made by one vectorised pass.
//!
//! A function is several short passes, because the processor overlaps the turns of a short loop but
//! waits on each step of a long one.

use super::float::lift;
use super::pair::Pair;
use crate::simd::Simd;

pub const LANES: usize = 64;

pub type Operands = [f64; LANES];

/// The numbers `(high + low) * 2^scale`.
pub struct Block {
    pub high: [f64; LANES],
    pub low: [f64; LANES],
    pub scale: [f64; LANES],
}

impl Block {
    #[inline(always)]
    pub fn from_fn(value: impl Fn(usize) -> (Pair, f64)) -> Block {
        let mut block = Block { high: [0.0; LANES], low: [0.0; LANES], scale: [0.0; LANES] };
        for lane in 0..LANES {
            (Pair { high: block.high[lane], low: block.low[lane] }, block.scale[lane]) =
                value(lane);
        }
        block
    }

    /// The value without its scale.
    #[inline(always)]
    pub fn pair(&self, lane: usize) -> Pair {
        Pair::new(self.high[lane], self.low[lane])
    }
}

pub use crate::simd::vectorised;

/// The block of a pair and a scale for each lane.
macro_rules! pass {
    ($simd:expr, |$lane:ident| $value:expr) => {
        $crate::reference::wide::filter::block::vectorised(
            $simd,
            #[inline(always)]
            || {
                $crate::reference::wide::filter::block::Block::from_fn(
                    #[inline(always)]
                    |$lane| $value,
                )
            },
        )
    };
}

pub(super) use pass;

/// Each operand, by [`lift`].
pub fn lifted(simd: Simd, x: &Operands, floor: f64) -> Block {
    pass!(simd, |i| {
        let (factor, scale) = lift(x[i], floor);
        (factor.into(), scale)
    })
}
