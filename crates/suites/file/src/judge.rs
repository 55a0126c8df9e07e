//! Compares an output with what its file expects.

use harness::cl::{Host, POISON, View, trace};
use harness::oracle::{Allowed, Scalar, with_scalar};
use harness::{Result, Stop, Test};

use crate::argument::Output;
use crate::tolerance::Span;

pub struct Expectation<'a> {
    pub output: &'a Output,
    /// The file, line and argument.
    what: String,
    /// For each value of the pattern.
    spans: Vec<Option<Span>>,
}

impl<'a> Expectation<'a> {
    pub fn new(t: &Test<'_>, output: &'a Output, what: String) -> Self {
        let span = |bits: &u64| output.tolerance.span(output.layout.scalar, *bits);
        Expectation {
            output,
            what,
            spans: t.parallel(|| output.pattern.iter().map(span).collect()),
        }
    }

    /// What the output starts as. The usual poison is a tiny float, which many tolerances accept.
    pub fn poison(&self) -> Vec<u8> {
        let candidates = [POISON, !POISON, 0xff, 0].map(|byte| u64::from_ne_bytes([byte; 8]));
        let rejected = |span: &Option<Span>| {
            let is_rejected = |bits: &u64| {
                with_scalar!(self.output.layout.scalar, T => {
                    span.is_some_and(|span| !span.allowed().contains(T::with_bits(*bits)))
                })
            };
            candidates.into_iter().find(is_rejected).unwrap_or(candidates[0])
        };
        self.output.layout.fill(&self.spans.iter().map(rejected).collect::<Vec<u64>>())
    }

    fn allowed<T: Scalar>(&self, slot: usize) -> Option<Allowed<T>> {
        Some(self.spans[self.output.layout.listed(slot)? % self.spans.len()]?.allowed())
    }

    pub fn confirm(&self, t: &Test<'_>, found: &Host<u8>) -> Result {
        let label =
            |slot: usize| format!("value {}", self.output.layout.listed(slot).unwrap_or(slot));
        with_scalar!(self.output.layout.scalar, T => {
            t.expect_each(&self.what, found.view().cast::<T>(), |slot| self.allowed(slot), label)
        })
    }

    /// For `expect_test_fail`: some value must be wrong.
    pub fn refute(&self, t: &Test<'_>, found: &Host<u8>) -> Result {
        t.checked(1);
        if with_scalar!(self.output.layout.scalar, T => self.has_wrong_value::<T>(found.view().cast()))
        {
            return Ok(());
        }
        let wanted = format!("{}: some value is wrong, as expect_test_fail says", self.what);
        trace::conclude(|| {
            let (place, bytes) = (found.view().place(), found.values());
            let (data, text) = (trace::data(bytes), trace::c_string(wanted.as_bytes()));
            format!("expect({text}, memcmp({place}, {data}, {}) != 0);", bytes.len())
        });
        Err(Stop::fail(format!(
            "{}: every value is as listed, despite expect_test_fail",
            self.what
        )))
    }

    fn has_wrong_value<T: Scalar>(&self, found: View<'_, T>) -> bool {
        let is_wrong = |(slot, value): (usize, &T)| {
            self.allowed(slot).is_some_and(|allowed| !allowed.contains(*value))
        };
        found.values().iter().enumerate().any(is_wrong)
    }
}
