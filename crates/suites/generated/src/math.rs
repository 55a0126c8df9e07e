//! Floating-point built-ins whose error every profile bounds at zero, where the result is exact.
//!
//! A lane has no sign of zero, so whatever would show that sign is refused.

use crate::operation::{INEXACT, Undefined};
use crate::types::{FLOAT_ONE, Type};

pub const SIGN_OF_ZERO: Undefined = "the sign of a zero";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Math {
    Copysign,
    Fdim,
    Fmod,
    Ilogb,
    Ldexp,
    Logb,
    Maxmag,
    Minmag,
    Remainder,
    Round,
    Sign,
    /// Only that of a `double` is correctly rounded.
    Sqrt,
    Step,
}

impl Math {
    pub fn name(self) -> &'static str {
        match self {
            Math::Copysign => "copysign",
            Math::Fdim => "fdim",
            Math::Fmod => "fmod",
            Math::Ilogb => "ilogb",
            Math::Ldexp => "ldexp",
            Math::Logb => "logb",
            Math::Maxmag => "maxmag",
            Math::Minmag => "minmag",
            Math::Remainder => "remainder",
            Math::Round => "round",
            Math::Sign => "sign",
            Math::Sqrt => "sqrt",
            Math::Step => "step",
        }
    }

    /// The caller checks that `ty` holds the result.
    pub fn of(self, ty: Type, x: i128, y: i128) -> Result<i128, Undefined> {
        let exponent = || i128::from(x.abs().ilog2()) - i128::from(FLOAT_ONE.ilog2());
        Ok(match self {
            Math::Copysign if y == 0 => return Err(SIGN_OF_ZERO),
            Math::Copysign => x.abs() * y.signum(),
            Math::Fdim => (x - y).max(0),
            Math::Fmod | Math::Remainder if y == 0 => return Err("division by zero"),
            Math::Fmod => x % y,
            Math::Remainder => {
                let (rest, is_odd) = (x % y, x / y % 2 != 0);
                let goes_on = 2 * rest.abs() + i128::from(is_odd) > y.abs();
                if goes_on { rest - x.signum() * y.abs() } else { rest }
            }
            Math::Ilogb | Math::Logb if x == 0 => return Err("the exponent of zero"),
            Math::Ilogb => exponent(),
            Math::Logb => exponent() * FLOAT_ONE,
            Math::Ldexp if (0..32).contains(&y) => x << y,
            Math::Ldexp if (-32..0).contains(&y) && x % (1 << -y) == 0 => x >> -y,
            Math::Maxmag | Math::Minmag if x.abs() != y.abs() => {
                [y, x][usize::from((x.abs() > y.abs()) == (self == Math::Maxmag))]
            }
            Math::Maxmag => x.max(y),
            Math::Minmag => x.min(y),
            Math::Round => x.signum() * ((x.abs() + FLOAT_ONE / 2) / FLOAT_ONE * FLOAT_ONE),
            Math::Sign => x.signum() * FLOAT_ONE,
            Math::Sqrt if ty.bits == 64 => {
                let square = x * FLOAT_ONE;
                square.checked_isqrt().filter(|root| root * root == square).ok_or(INEXACT)?
            }
            Math::Ldexp | Math::Sqrt => return Err(INEXACT),
            Math::Step => i128::from(y >= x) * FLOAT_ONE,
        })
    }
}
