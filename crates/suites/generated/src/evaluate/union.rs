//! The bytes of a value in a union, on a little-endian device.

use harness::oracle::f16;

use crate::math::SIGN_OF_ZERO;
use crate::operation::Undefined;
use crate::types::{FLOAT_ONE, Lanes, Type};

pub fn to_bytes(ty: Type, lanes: &[i128]) -> Result<Vec<u8>, Undefined> {
    let mut bytes = Vec::new();
    for &lane in lanes {
        let value = lane as f64 / FLOAT_ONE as f64;
        let bits: u64 = match ty.bits {
            _ if !ty.is_float() => lane as u64,
            _ if lane == 0 => return Err(SIGN_OF_ZERO),
            16 => f16::from_f64(value).to_bits().into(),
            32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        };
        bytes.extend(&bits.to_le_bytes()[..ty.bits as usize / 8]);
    }
    Ok(bytes)
}

pub fn from_bytes(ty: Type, bytes: &[u8]) -> Result<Lanes, Undefined> {
    if ty.is_float() {
        return Err("a float that is made of bytes");
    }
    let lane = |bytes: &[u8]| bytes.iter().rfold(0, |high, byte| high << 8 | i128::from(*byte));
    Ok(bytes.chunks(ty.bits as usize / 8).map(|bytes| ty.wrap(lane(bytes))).collect())
}
