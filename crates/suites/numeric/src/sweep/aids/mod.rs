//! Kernels of our own that take work off the host in a long sweep.
//!
//! They run on the driver under test, so none is trusted. Each must find an error that is planted
//! in every block, and some blocks are also checked whole on the host. An aid that is caught out
//! fails the case, and from there on the host does everything itself.

mod comparer;
mod digester;
mod filter;
mod planter;
mod preparer;

use std::cell::OnceCell;

use harness::cl::{View, trace};
use harness::oracle::digest;
use harness::oracle::model::Judge;
use harness::rules::general::AID;
use harness::{Requirement, Result, Source, Stop, Test};

pub use self::comparer::{Claim, Comparer, Comparison};
pub use self::digester::Digester;
pub use self::filter::{Filter, Filtered, Filtering};
pub use self::preparer::Preparer;
#[cfg(test)]
pub use self::preparer::{long_stretch, program as maker_program};
use super::inputs::{Inputs, Stretch};
use super::rig::Rig;
use super::variant::Variant;

/// The number of the program `aids.cl`.
const PROGRAM: usize = 1;

/// With fewer inputs than this, the aids of that program save less than building it costs.
const LEAST_AIDED: u64 = 1 << 22;

/// The same for those that are written for each operation.
const LEAST_WORTH_A_BUILD: u64 = 1 << 26;

pub fn source() -> Source {
    Source::generated(|| {
        let factors = digest::FACTORS.map(|factor| format!("{factor:#x}")).join(", ");
        let (columns, steps) = (digest::COLUMNS, digest::STEPS);
        let text = include_str!("aids.cl");
        format!(
            "#define COLUMNS {columns}\n#define STEPS {steps}\n#define FACTORS {factors}\n{text}"
        )
    })
}

/// The default is none.
#[derive(Default)]
pub struct Aids {
    pub preparer: Option<Preparer>,
    pub comparer: Option<Comparer>,
    pub digester: Option<Digester>,
    /// Built on first use, since results that are as before need no judging.
    filter: Option<OnceCell<Option<Filter>>>,
}

impl Aids {
    pub fn new(t: &Test<'_>, inputs: &Inputs<'_>, rig: &Rig, variant: &Variant) -> Result<Aids> {
        // The rerun of one form is to be as plain as it can be.
        if inputs.plan.len() < LEAST_AIDED || variant.form.is_some() {
            return Ok(Aids::default());
        }
        // A CPU device would do these on the host's own cores, and no faster.
        let may_build = !rig.is_cpu && t.has(Requirement::Int64)?;
        let may_filter = may_build
            && inputs.plan.len() >= LEAST_WORTH_A_BUILD
            && !inputs.operation.has_no_bound
            // They could loosen the filter's own arithmetic.
            && !t.has_added_build_options()
            && t.has(Requirement::Fp64)?;
        let compares = !rig.is_cpu && rig.forms.len() > 1;
        let aids = Aids {
            preparer: Preparer::new(t, inputs, may_build)?,
            comparer: compares.then(|| Comparer::new(t, rig)).transpose()?,
            digester: Some(Digester::new(t, rig)?),
            filter: may_filter.then(OnceCell::new),
        };
        // Their buffers were filled through this queue.
        t.queue.finish()?;
        Ok(aids)
    }

    pub fn filter(&self, t: &Test<'_>, rig: &Rig, judge: Judge<'_>) -> Result<Option<&Filter>> {
        let Some(cell) = &self.filter else { return Ok(None) };
        if cell.get().is_none() {
            let _ = cell.set(Filter::new(t, rig, judge)?);
        }
        Ok(cell.get().and_then(Option::as_ref))
    }

    /// Each part reports its own worst errors.
    pub fn begin_part(&self, rig: &Rig) -> Result {
        let filter = self.filter.as_ref().and_then(OnceCell::get).and_then(Option::as_ref);
        filter.map_or(Ok(()), |filter| filter.forget_worst(rig))
    }
}

/// The failure of an aid that was caught out in `block`.
pub fn missed(t: &Test<'_>, block: &Stretch, stop: Stop) -> Stop {
    let variant = Variant { form: None, inputs: Some(block.clone()) };
    t.blame_variant(variant, stop.amended(|check| check.rule = Some(AID)))
}

/// Names an aid by its job.
pub fn aid_that(job: &str) -> String {
    format!("a kernel of clproof's that {job}, on which earlier blocks relied")
}

/// That failure, if an aid has not given what the host has.
fn audit(
    t: &Test<'_>,
    job: &str,
    block: &Stretch,
    found: View<'_, u32>,
    expected: &[u32],
) -> Option<Stop> {
    let is_wrong = found.values() != expected;
    let checked = is_wrong.then(|| t.expect_equal(aid_that(job), found, expected));
    checked.and_then(Result::err).map(|stop| missed(t, block, stop))
}

/// A reproducer checks `condition` in place of fixed values, since the results may be mended too.
fn conclude_with(declaration: &'static str, what: &str, condition: impl FnOnce() -> String) {
    trace::declaration(declaration);
    trace::conclude(|| format!("expect(\"{what}\", {});", condition()));
}
