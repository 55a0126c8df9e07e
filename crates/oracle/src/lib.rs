//! What the right answer is. Pure functions, with no OpenCL and no I/O.

mod allowed;
pub mod collective;
pub mod common;
pub mod contraction;
pub mod convert;
pub mod digest;
pub mod geometric;
pub mod integer;
pub mod math;
pub mod model;
pub mod number;
pub mod reference;
pub mod relational;
mod rounding;
mod scalar;
pub mod simd;
mod types;
mod ulps;
mod whole;

pub use allowed::Allowed;
pub use half::f16;
pub use rounding::Rounding;
pub use scalar::{Kind, Scalar};
pub use types::Type;
pub use ulps::Ruler;
