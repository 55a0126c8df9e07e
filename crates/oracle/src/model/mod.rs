//! What an operation on single values may give, whatever its types.
//!
//! A [`Model`] has an exact path, which alone may fail a result, and in front of it a vector filter,
//! which may only accept one. A [`Judge`] takes results through both.

mod answer;
mod exact;
mod finite;
mod guess;
mod judge;
mod tally;

pub use answer::{Answer, Measure, Span};
pub use exact::{exact, stricter};
pub(crate) use finite::finite_mask;
pub use finite::finite_only;
pub(crate) use guess::share_of_bound;
pub use guess::{Guess, Near, Pattern, Patterns};
pub(crate) use judge::DOUBTED;
pub use judge::{ACCEPTED, Judge, NEGLIGIBLE, Results, Scratch};
pub use tally::{Class, Flaw, RANGES, Sighting, Tally, Worst};

use crate::Type;
use crate::math::Filter;
use crate::simd::Simd;

/// Inputs are made and judged this many at a time: a multiple of every vector width, and few enough
/// to stay in the first-level cache.
pub const BATCH: usize = 384;

pub type Column<T = u64> = [T; BATCH];

/// Vector instructions are slow on a column that straddles cache lines.
#[repr(align(64))]
pub struct Aligned<T>(pub T);

/// The bits of each operand; zero for one that the operation lacks.
pub type Operands = [u64; 3];

/// The operands of one input, and the bits of its results.
pub type Sample = (Operands, [u64; 2]);

pub trait Model: Send + Sync {
    /// Everything that the specification allows.
    fn answer(&self, operands: Operands) -> Answer;

    /// Fills a guess for each result. It must accept nothing that [`answer`](Self::answer) refuses
    /// or remarks on, and should accept nearly all that drivers give, as the exact path is slow.
    fn guess(&self, simd: Simd, operands: &[Column; 3], guesses: &mut [Guess; 2]);

    /// A quicker filter for the consecutive 32-bit operands from `first` on, if the model has one: the
    /// greatest error of `results` as a share of the bound, were they taken through a guess.
    fn glance(&self, _simd: Simd, _first: u32, _results: &[Results<'_>]) -> Option<f64> {
        None
    }

    /// The filter in a form that a device can run, if the model has one.
    fn filter(&self) -> Option<Filter> {
        None
    }

    /// Whether an answer takes so long that a judge should stop counting many wrong results.
    fn is_costly(&self) -> bool {
        false
    }
}

/// What a device promises of one floating-point type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Arithmetic {
    /// Subnormals may become zero (OpenCL C 7.5.3).
    pub flushes: bool,
    /// The default rounding is toward zero, not to nearest.
    pub truncates: bool,
    pub lacks_infinity_and_nan: bool,
}

/// What models depend on. The default is a device of the full profile with all of IEEE 754.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Profile {
    pub is_embedded: bool,
    pub half: Arithmetic,
    pub float: Arithmetic,
    pub double: Arithmetic,
}

impl Profile {
    /// Nothing is missing from an integer type.
    pub fn of(&self, ty: Type) -> Arithmetic {
        match ty {
            Type::Half => self.half,
            Type::Float => self.float,
            Type::Double => self.double,
            _ => Arithmetic::default(),
        }
    }
}
