//! The models of the math built-ins and the floating-point operators.

mod bounded;
mod edges;
mod filter;
mod near;
pub mod operations;
mod remainders;
mod rounded;

pub use bounded::{Bound, Bounded};
pub use edges::Flavour;
pub use filter::Filter;
pub use rounded::Rounded;

use crate::model::{BATCH, Column};
use crate::{Type, with_constant_float};

/// Fills `values` with the values of operands of a floating-point type, or of `int`.
#[inline(always)]
fn decode(ty: Type, bits: &Column, values: &mut Column<f64>) {
    match ty {
        Type::Int => (0..BATCH).for_each(|i| values[i] = Type::Int.value(bits[i])),
        _ => with_constant_float!(ty, TYPE => for i in 0..BATCH {
            values[i] = TYPE.value(bits[i]);
        }),
    }
}

/// Support for these is optional (OpenCL C 7.2), and where it exists they give NaN.
fn is_signalling(ty: Type, bits: u64) -> bool {
    ty.is_float() && ty.is_nan(bits) && ty.magnitude(bits) < ty.quiet_nan()
}
