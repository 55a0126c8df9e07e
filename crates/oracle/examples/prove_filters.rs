//! Checks, for all 2^32 inputs, what the oracle takes for granted about each function of a float.
//!
//! Usage: `prove_filters [--step N] [FUNCTION...]`

#[path = "../tests/floats/error.rs"]
mod error;

use std::process::ExitCode;

use oracle::reference::narrow::{self, DECLINED, FILTER_ERROR};
use oracle::reference::{Function, Real};
use oracle::simd;
use rayon::prelude::*;

/// As in a sweep, the filter gets so many consecutive inputs at a time.
const SLICE: usize = 512;
const SLICES: usize = 1 << (32 - SLICE.ilog2());

#[derive(Default)]
struct Findings {
    inputs: u64,
    /// Infinite where the two paths differ on a NaN, zero, pole or sign.
    error: f64,
    worst_input: f64,
    declined: u64,
    /// Results that pass for a float and cannot be one.
    wrongly_exact: u64,
}

impl Findings {
    fn join(self, other: Findings) -> Findings {
        let worse = if other.error > self.error { &other } else { &self };
        Findings {
            inputs: self.inputs + other.inputs,
            error: worse.error,
            worst_input: worse.worst_input,
            declined: self.declined + other.declined,
            wrongly_exact: self.wrongly_exact + other.wrongly_exact,
        }
    }

    fn hold(&self) -> bool {
        self.error <= FILTER_ERROR
            && self.wrongly_exact == 0
            && self.declined * 10_000 < self.inputs
    }
}

/// Whether the function of `x`, which is not zero, can be exactly the float `result`.
fn can_be(function: Function, x: f64, result: f64) -> bool {
    use Function::*;
    match function {
        Sqrt => result * result == x,
        Rsqrt => (result * result).mul_add(x, -1.0) == 0.0,
        Cbrt => (result * result).mul_add(result, -x) == 0.0,
        Reciprocal => result * x == 1.0,
        Exp2 | Exp10 | Tgamma => x.fract() == 0.0,
        Log2 => result.fract() == 0.0 && 2f64.powi(result as i32) == x,
        Log10 => result.fract() == 0.0 && 10f64.powi(result as i32) == x,
        Sinpi | Cospi | Tanpi => (4.0 * x).fract() == 0.0,
        Acospi | Asinpi | Atanpi => x.abs() == 1.0,
        _ => false,
    }
}

fn passes_for_a_float(real: Real) -> bool {
    let is_plain = real.low == 0.0 && real.scale == 0 && real.high.is_normal();
    is_plain && f64::from(real.high as f32) == real.high
}

fn examine(function: Function, slice: usize) -> Findings {
    let x: [f64; SLICE] =
        std::array::from_fn(|index| f32::from_bits((slice * SLICE + index) as u32).into());
    let mut values = [0.0; SLICE];
    narrow::approximate(simd::best(), function, &x, &x, &mut values);
    let mut findings = Findings { inputs: SLICE as u64, ..Findings::default() };
    // The filter's value for a zero or an infinity is never used.
    for (&x, &value) in x.iter().zip(&values).filter(|&(&x, _)| x != 0.0 && !x.is_infinite()) {
        let exact = narrow::exact(function, x, x);
        if passes_for_a_float(exact) && !can_be(function, x, exact.high) {
            findings.wrongly_exact += 1;
        }
        let error = error::filter_error(value, exact);
        if value == DECLINED {
            findings.declined += 1;
        } else if error > findings.error {
            (findings.error, findings.worst_input) = (error, x);
        }
    }
    findings
}

fn name(function: Function) -> String {
    format!("{function:?}").to_lowercase()
}

fn prove(function: Function, step: usize) -> bool {
    let findings = (0..SLICES)
        .into_par_iter()
        .step_by(step)
        .map(|slice| examine(function, slice))
        .reduce(Findings::default, Findings::join);
    println!(
        "{}: {} on {} inputs{}; error 2^{:.2} at {:e} (stated: 2^{}), {} declined, {} wrongly exact",
        name(function),
        if findings.hold() { "holds" } else { "FAILS" },
        findings.inputs,
        if step > 1 { " (a thinned trial, not a proof)" } else { "" },
        findings.error.log2(),
        findings.worst_input as f32,
        FILTER_ERROR.log2(),
        findings.declined,
        findings.wrongly_exact,
    );
    findings.hold()
}

fn functions_and_step() -> Result<(Vec<Function>, usize), String> {
    let (mut functions, mut step) = (Vec::new(), 1);
    let mut args = std::env::args().skip(1);
    while let Some(arg) = args.next() {
        if arg == "--step" {
            let number = args.next().and_then(|text| text.parse().ok());
            step = number.filter(|&step| step > 0).ok_or("--step needs a positive number")?;
        } else {
            let found = Function::UNARY.into_iter().find(|&function| name(function) == arg);
            functions.push(found.ok_or_else(|| {
                format!("{arg:?} is none of {}", Function::UNARY.map(name).join(", "))
            })?);
        }
    }
    Ok((if functions.is_empty() { Function::UNARY.into() } else { functions }, step))
}

fn main() -> ExitCode {
    match functions_and_step() {
        Ok((functions, step)) => {
            let failures = functions.into_iter().filter(|&function| !prove(function, step)).count();
            ExitCode::from(u8::from(failures > 0))
        }
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::from(2)
        }
    }
}
