//! Math built-ins.

mod comparer;
mod findings;
mod inputs;
mod rig;
mod sweep;
mod variant;

use harness::oracle::math::{self, Unary};
use harness::{Case, Effort, Source};

/// A function of one argument, with its bounds in ulps from the tables of OpenCL C 7.4.
struct Function {
    name: &'static str,
    reference: &'static Unary,
    ulps: f32,
    embedded_ulps: f32,
    /// Of a full sweep; see [`Effort::seconds`].
    seconds: f64,
}

static FUNCTIONS: [Function; 1] =
    [Function { name: "exp", reference: &math::EXP, ulps: 3.0, embedded_ulps: 4.0, seconds: 40.0 }];

const WIDTHS: [usize; 6] = [1, 2, 3, 4, 8, 16];

pub fn cases() -> Vec<Case> {
    FUNCTIONS.iter().map(case).collect()
}

fn case(function: &'static Function) -> Case {
    let quick = Effort { seconds: 0.3, inputs: inputs::SAMPLE_LEN as u64, ..Effort::SMALL };
    let full = Effort {
        seconds: function.seconds,
        memory_mib: 1024,
        alone: true,
        inputs: 1 << 32,
        parts: 32,
    };
    Case::new(format!("math.{}.f32", function.name), "OpenCL C 7.4", |t| sweep::run(t, function))
        .family("math.unary.f32")
        .program(Source::new(include_str!("unary.cl")).define("FUNCTION", function.name))
        .program(Source::new(include_str!("aids.cl")).define("CAPACITY", comparer::CAPACITY))
        .efforts(quick, full)
}
