//! What goes into the lanes, as bits.

use harness::oracle::Type;
use harness::{Rng, cl};

use crate::common::moves::nan_or_subnormal;

#[derive(Clone, Copy)]
pub enum Values {
    /// Each differs from its neighbours and from the poison, and every device can hold it.
    Distinct,
    /// The edges of the type, then any bits and numbers of every magnitude.
    Any,
    NanOrSubnormal,
    /// A value that the compiler cannot see.
    Fixed(u64),
}

/// No value comes twice within this many.
const DISTINCT_RUN: usize = 128;

pub fn poison(ty: Type) -> u64 {
    u64::from_ne_bytes([cl::POISON; 8]) & ty.mask()
}

fn edges(ty: Type) -> Vec<u64> {
    let mut edges = vec![0, 1, ty.sign_bit(), ty.sign_bit() - 1, ty.mask()];
    if ty.is_float() {
        edges.extend([ty.infinity(), ty.infinity() - 1, ty.infinity() + 1, ty.quiet_nan()]);
        edges.extend([0.75, -0.75, 1.5, 2.5, -100.5].map(|value| ty.nearest(value)));
    }
    edges
}

/// Of few enough bits that it often fits a narrower type.
fn number(ty: Type, rng: &mut Rng) -> u64 {
    let integer = rng.i64(..) >> rng.u32(64 - ty.bits()..64);
    match ty.is_float() {
        true => ty.nearest(integer as f64 + rng.f64()),
        false => integer as u64 & ty.mask(),
    }
}

impl Values {
    pub fn generate(self, ty: Type, count: usize, rng: &mut Rng) -> Vec<u64> {
        let mut values: Vec<u64> = if matches!(self, Values::Any) { edges(ty) } else { Vec::new() };
        while values.len() < count {
            let bits = rng.u64(..) & ty.mask();
            match self {
                Values::Fixed(value) => values.push(value),
                Values::Any => values.push(if rng.u8(..3) == 0 { bits } else { number(ty, rng) }),
                Values::NanOrSubnormal => values.push(nan_or_subnormal(ty, bits)),
                Values::Distinct => {
                    let is_plain = !ty.is_float() || (ty.is_finite(bits) && !ty.is_subnormal(bits));
                    let recent = &values[values.len().saturating_sub(DISTINCT_RUN)..];
                    if is_plain && bits != poison(ty) && !recent.contains(&bits) {
                        values.push(bits);
                    }
                }
            }
        }
        values.truncate(count);
        values
    }
}
