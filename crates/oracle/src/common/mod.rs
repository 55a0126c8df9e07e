//! The models of the common functions (OpenCL C 6.15.4), but for `degrees` and `radians`.

mod blend;
mod choice;

pub use blend::{mix, smoothstep};
pub use choice::{clamp, max, min, sign, step};

use crate::model::Span;
use crate::{Rounding, Type};

/// The values of `ty` from `least` to `greatest`, with both zeros or neither.
pub(crate) fn values_between(ty: Type, least: f64, greatest: f64) -> Span {
    let (least, greatest) = (ty.round(least, Rounding::Up), ty.round(greatest, Rounding::Down));
    Span::Between(
        if least == 0 { ty.sign_bit() } else { least },
        if greatest == ty.sign_bit() { 0 } else { greatest },
    )
}
