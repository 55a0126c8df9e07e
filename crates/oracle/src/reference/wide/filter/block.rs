//! Blocks of values, each made by one vectorised pass.
//!
//! A function is several short passes, because the processor overlaps the turns of a short loop but
//! waits on each step of a long one.

use super::float::lift;
use super::pair::Pair;
use crate::number::Double;
use crate::simd::Simd;

pub const LANES: usize = 64;

pub type Operands<F> = [F; LANES];

/// The numbers `(high + low) * 2^scale`.
pub struct Block<F> {
    pub high: [F; LANES],
    pub low: [F; LANES],
    pub scale: [F; LANES],
}

impl<F: Double> Block<F> {
    #[inline(always)]
    pub fn from_fn<S: Into<F>>(simd: Simd, value: impl Fn(usize) -> (Pair<F>, S)) -> Block<F> {
        F::vectorised(
            simd,
            #[inline(always)]
            || {
                let zeros = [F::from(0.0); LANES];
                let mut block = Block { high: zeros, low: zeros, scale: zeros };
                for lane in 0..LANES {
                    let (Pair { high, low }, scale) = value(lane);
                    (block.high[lane], block.low[lane], block.scale[lane]) =
                        (high, low, scale.into());
                }
                block
            },
        )
    }

    /// The value without its scale.
    #[inline(always)]
    pub fn pair(&self, lane: usize) -> Pair<F> {
        Pair::new(self.high[lane], self.low[lane])
    }
}

/// The block of a pair and a scale for each lane, in a function that is generic over `F`.
macro_rules! pass {
    ($simd:expr, |$lane:ident| $value:expr) => {
        $crate::reference::wide::filter::block::Block::<F>::from_fn(
            $simd,
            #[inline(always)]
            |$lane| $value,
        )
    };
}

pub(super) use pass;

/// Each operand, by [`lift`].
pub fn lifted<F: Double>(simd: Simd, x: &Operands<F>, floor: f64) -> Block<F> {
    pass!(simd, |i| {
        let (factor, scale) = lift(x[i], floor);
        (Pair::from(factor), scale)
    })
}
