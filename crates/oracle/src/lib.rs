//! What the right answer is. Pure functions, with no OpenCL and no I/O.

mod allowed;
pub mod collective;
pub mod math;
pub mod reference;
mod scalar;
pub mod simd;

pub use allowed::Allowed;
pub use half::f16;
pub use scalar::{Kind, Scalar};
