//! Scalar and vector types. A lane of any type is an `i128`; a float's counts in 256ths.

use std::fmt;

pub type Lanes = Vec<i128>;

/// The lane of the float 1.
pub const FLOAT_ONE: i128 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub class: Class,
    pub bits: u32,
    pub width: usize,
}

pub const INT: Type = Type { class: Class::Signed, bits: 32, width: 1 };
pub const UINT: Type = INT.unsigned();
pub const FLOAT: Type = Type { class: Class::Float, ..INT };
pub const HALF: Type = Type { bits: 16, ..FLOAT };
pub const DOUBLE: Type = Type { bits: 64, ..FLOAT };

impl Type {
    pub const fn unsigned(self) -> Type {
        Type { class: Class::Unsigned, ..self }
    }

    pub fn signed(self) -> Type {
        Type { class: Class::Signed, ..self }
    }

    pub fn with_width(self, width: usize) -> Type {
        Type { width, ..self }
    }

    pub fn is_signed(self) -> bool {
        self.class == Class::Signed
    }

    pub fn is_float(self) -> bool {
        self.class == Class::Float
    }

    /// Whether C's operators turn it into an `int`.
    pub fn is_promoted(self) -> bool {
        self.width == 1 && self.bits < 32 && !self.is_float()
    }

    /// Not of a vector of three.
    pub fn bytes(self) -> usize {
        self.width * self.bits as usize / 8
    }

    /// Whether a floating-point type has this value. None but zero is subnormal.
    pub fn holds_exactly(self, lane: i128) -> bool {
        let (digits, end) = match self.bits {
            16 => (11, FLOAT_ONE << 16),
            32 => (24, 1 << 40),
            _ => (53, 1 << 62),
        };
        lane == 0 || lane.abs() < end && lane.abs() >> lane.trailing_zeros() < 1 << digits
    }

    /// The type of a comparison of two such values.
    pub fn truth(self) -> Type {
        if self.width == 1 { INT } else { self.signed() }
    }

    pub fn least(self) -> i128 {
        if self.is_signed() { -(1 << (self.bits - 1)) } else { 0 }
    }

    pub fn most(self) -> i128 {
        self.least() + (1 << self.bits) - 1
    }

    pub fn wrap(self, lane: i128) -> i128 {
        (lane.wrapping_sub(self.least()) & ((1 << self.bits) - 1)) + self.least()
    }

    pub fn saturate(self, lane: i128) -> i128 {
        lane.clamp(self.least(), self.most())
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = self.bits.ilog2() as usize - 3;
        let integer = ["char", "short", "int", "long"][size];
        match self.class {
            Class::Signed => write!(f, "{integer}")?,
            Class::Unsigned => write!(f, "u{integer}")?,
            Class::Float => write!(f, "{}", ["half", "float", "double"][size - 1])?,
        }
        if self.width > 1 { write!(f, "{}", self.width) } else { Ok(()) }
    }
}
