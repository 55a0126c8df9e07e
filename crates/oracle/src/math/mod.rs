//! Math built-ins: an exact path that says what is allowed, and a vector filter in front of it.
//!
//! The filter may only accept a result. Whatever it doubts goes to the exact path, which alone may
//! fail one.

mod exp;
mod filter;
mod judge;
mod real;

pub use exp::EXP;
pub use filter::FILTER_ERROR;
pub use judge::{Judge, Tally, Worst};
pub use real::Real;

/// A function of one `float`.
pub struct Unary {
    /// The infinitely precise result.
    pub exact: fn(f32) -> Real,
    /// The one result that the edge-case rules leave, for inputs that have one.
    pub prescribed: fn(f32) -> Option<f32>,
    /// Within [`FILTER_ERROR`] of `exact`, relative to the larger of the result and the least
    /// normal float. Past 2^129 it need only be past 2^129 too.
    pub approximate: fn(f32) -> f64,
    /// [`filter::estimate`] over `approximate`.
    estimate: fn(inputs: &[f32], results: &[f32], errors: &mut [f32]),
    /// Whether it only rises or only falls on each side of zero.
    monotonic: bool,
    /// Inputs at which this function changes its behaviour.
    pub landmarks: &'static [f32],
}
