//! Cases for the numeric built-ins.

mod math;

pub fn cases() -> Vec<harness::Case> {
    math::cases()
}
