//! What each atomic function does to its object. Values are bits.

use harness::oracle::model::Arithmetic;
use harness::oracle::{Rounding, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Add,
    Sub,
    Inc,
    Dec,
    And,
    Or,
    Xor,
    Min,
    Max,
    Exchange,
    Strong,
    Weak,
    Store,
    Load,
    Init,
    Set,
    Clear,
    /// Tries once to take a flag, and while it holds that, adds to the plain word after it.
    Lock,
}

use Operation::*;

impl Operation {
    /// What follows `atomic_` in its name: in OpenCL C 1.x, and in 2.0.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Add => ("add", "fetch_add"),
            Sub => ("sub", "fetch_sub"),
            Inc => ("inc", ""),
            Dec => ("dec", ""),
            And => ("and", "fetch_and"),
            Or => ("or", "fetch_or"),
            Xor => ("xor", "fetch_xor"),
            Min => ("min", "fetch_min"),
            Max => ("max", "fetch_max"),
            Exchange => ("xchg", "exchange"),
            Strong => ("cmpxchg", "compare_exchange_strong"),
            Weak => ("", "compare_exchange_weak"),
            Store => ("", "store"),
            Load => ("", "load"),
            Init => ("", "init"),
            Set | Lock => ("", "flag_test_and_set"),
            Clear => ("", "flag_clear"),
        }
    }

    pub fn is_bitwise(self) -> bool {
        matches!(self, And | Or | Xor)
    }

    /// Whether it computes in floating point, so that several results may be right.
    pub fn rounds(self, ty: Type) -> bool {
        ty.is_float() && matches!(self, Add | Sub | Min | Max)
    }

    /// What a kernel records of a call. For one that returns nothing, it is the operand.
    pub fn returned(self, old: u64, operand: u64) -> u64 {
        if matches!(self, Store | Init | Clear) { operand } else { old }
    }

    /// What the object holds afterwards; where it [`rounds`](Self::rounds), one right result.
    pub fn after(self, ty: Type, old: u64, operand: u64, compare: u64) -> u64 {
        let bits = match self {
            Add if ty.is_float() => ty.nearest(ty.value(old) + ty.value(operand)),
            Sub if ty.is_float() => ty.nearest(ty.value(old) - ty.value(operand)),
            Add | Lock => old.wrapping_add(operand),
            Sub => old.wrapping_sub(operand),
            Inc => old.wrapping_add(1),
            Dec => old.wrapping_sub(1),
            And => old & operand,
            Or => old | operand,
            Xor => old ^ operand,
            Min if ty.rank(operand) < ty.rank(old) => operand,
            Max if ty.rank(operand) > ty.rank(old) => operand,
            Strong | Weak if old == compare => operand,
            Min | Max | Strong | Weak | Load => old,
            Exchange | Store | Init => operand,
            Set => 1,
            Clear => 0,
        };
        bits & ty.mask()
    }

    /// The same in OpenCL C, where calls contend and no operand is special.
    pub fn after_in_kernel(self, is_float: bool) -> &'static str {
        match self {
            Add if is_float => "BITS((T)(VALUE(old) + VALUE(operand)))",
            Sub if is_float => "BITS((T)(VALUE(old) - VALUE(operand)))",
            Add | Lock => "old + operand",
            Sub => "old - operand",
            Inc => "old + 1",
            Dec => "old - 1",
            And => "old & operand",
            Or => "old | operand",
            Xor => "old ^ operand",
            Min => "VALUE(operand) < VALUE(old) ? operand : old",
            Max => "VALUE(operand) > VALUE(old) ? operand : old",
            Strong | Weak => "old == compare ? operand : old",
            Load => "old",
            Exchange | Store | Init => "operand",
            Set => "1",
            Clear => "0",
        }
    }

    /// Every right result of an operation that [`rounds`](Self::rounds), as ranges of bits. There
    /// are none if the result is left to the implementation.
    pub fn rounded(self, ty: Type, arithmetic: Arithmetic, a: u64, b: u64) -> Vec<(u64, u64)> {
        let one = |bits: u64| (bits, bits);
        let nans =
            |least: u64| vec![(least, ty.sign_bit() - 1), (least | ty.sign_bit(), ty.mask())];
        let (any_nan, zeros) = (nans(ty.infinity() + 1), vec![one(0), one(ty.sign_bit())]);
        if matches!(self, Min | Max) {
            let is_signalling = |bits: u64| ty.is_nan(bits) && ty.magnitude(bits) < ty.quiet_nan();
            let may_signal = is_signalling(a) || is_signalling(b);
            let number = if ty.is_nan(a) { b } else { a };
            return match (ty.is_nan(a) || ty.is_nan(b), ty.is_nan(number), may_signal) {
                (false, ..) if ty.magnitude(a | b) == 0 && a != b => zeros,
                (false, ..) => vec![one(self.after(ty, a, b, 0))],
                (true, false, false) => vec![one(number)],
                (true, false, true) => [any_nan, vec![one(number)]].concat(),
                (true, true, false) => nans(ty.quiet_nan()),
                (true, true, true) => any_nan,
            };
        }
        let (a, b) = (ty.value(a), if self == Sub { -ty.value(b) } else { ty.value(b) });
        let sum = a + b;
        let bits = if arithmetic.truncates {
            // The sum as a double may itself have been rounded away from zero.
            let error = if a.abs() > b.abs() { b - (sum - a) } else { a - (sum - b) };
            let inward = f64::from_bits(sum.to_bits() - u64::from(error * sum < 0.0));
            ty.round(inward, Rounding::TowardZero)
        } else {
            ty.nearest(sum)
        };
        match () {
            () if sum.is_nan() => any_nan,
            () if arithmetic.lacks_infinity_and_nan && !ty.is_finite(ty.nearest(sum)) => Vec::new(),
            () if arithmetic.flushes && ty.is_tiny(sum) => [zeros, vec![one(bits)]].concat(),
            () => vec![one(bits)],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allows(operation: Operation, arithmetic: Arithmetic, [a, b, result]: [f32; 3]) -> bool {
        let bits = |value: f32| u64::from(value.to_bits());
        let ranges = operation.rounded(Type::Float, arithmetic, bits(a), bits(b));
        ranges.iter().any(|(low, high)| (*low..=*high).contains(&bits(result)))
    }

    #[test]
    fn an_extreme_passes_over_a_quiet_nan_and_may_take_either_zero() {
        let (full, signalling) = (Arithmetic::default(), f32::from_bits(0x7f80_0001));
        assert!(allows(Min, full, [f32::NAN, 2.0, 2.0]));
        assert!(!allows(Min, full, [2.0, f32::NAN, f32::NAN]));
        assert!(allows(Max, full, [2.0, signalling, f32::NAN]));
        assert!(allows(Max, full, [0.0, -0.0, -0.0]));
        assert!(!allows(Max, full, [0.0, 0.0, -0.0]));
    }

    #[test]
    fn a_sum_is_rounded_and_flushed_only_as_the_device_says() {
        let full = Arithmetic::default();
        let lesser = Arithmetic { truncates: true, flushes: true, ..full };
        let (below_one, least) = (1f32.next_down(), f32::MIN_POSITIVE);
        assert!(allows(Sub, lesser, [1.0, least, below_one]));
        assert!(!allows(Sub, full, [1.0, least, below_one]));
        assert!(allows(Sub, lesser, [least.next_up(), least, 0.0]));
        assert!(!allows(Sub, full, [least.next_up(), least, 0.0]));
    }
}
