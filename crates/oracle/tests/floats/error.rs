//! How far the filter for `float` is from the exact path.

use oracle::reference::Real;

const LARGEST: f64 = f64::from_bits((1023 + 130) << 52);
const LEAST: f64 = f64::from_bits((1023 - 190) << 52);

/// The relative error. It is infinite where the two differ on a NaN, zero, pole or sign.
#[inline]
pub fn filter_error(approximate: f64, exact: Real) -> f64 {
    let is_plain = |x: f64| x != 0.0 && x.is_finite();
    if !is_plain(exact.high) || !is_plain(approximate) || approximate * exact.high.signum() < 0.0 {
        let agree = approximate.to_bits() == exact.high.to_bits()
            || approximate.is_nan() && exact.high.is_nan();
        return if agree { 0.0 } else { f64::INFINITY };
    }
    let scale = f64::from_bits(((1023 + exact.scale.clamp(-1000, 1000)) as u64) << 52);
    let size = (exact.high.abs() * scale).clamp(LEAST, LARGEST);
    (approximate.abs().clamp(LEAST, LARGEST) - size).abs() / size
}
