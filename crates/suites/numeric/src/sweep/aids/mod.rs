//! Kernels of our own that take work off the host in a long sweep.
//!
//! They run on the driver under test, so none is trusted. Each that looks at results must find an
//! error that is planted in every block, and some blocks are also checked whole on the host. An aid
//! that is caught out fails the case, and from there on the host does everything itself.

mod comparer;
mod digester;
mod filter;
mod planter;
mod preparer;

use std::cell::{Cell, OnceCell};

use harness::cl::{View, trace};
use harness::oracle::digest;
use harness::oracle::model::Judge;
use harness::rules::general::AID;
use harness::{Requirement, Result, Source, Stop, Test};

pub use self::comparer::{Claim, Comparer, Comparison};
pub use self::digester::Digester;
pub use self::filter::{FILTERS, Filter, Filtered, Filtering};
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
    is_refused: Cell<bool>,
}

impl Aids {
    pub fn new(t: &Test<'_>, inputs: &Inputs<'_>, rig: &Rig, variant: &Variant) -> Result<Aids> {
        let none = Aids::default();
        // The rerun of one form is to be as plain as it can be.
        if inputs.plan.len() < LEAST_AIDED || variant.form.is_some() {
            return Ok(none);
        }
        Ok(none.unless_refused(t, Aids::build(t, inputs, rig))?.unwrap_or(none))
    }

    fn build(t: &Test<'_>, inputs: &Inputs<'_>, rig: &Rig) -> Result<Aids> {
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
            is_refused: Cell::new(false),
        };
        // Their buffers were filled through this queue.
        t.queue.finish()?;
        Ok(aids)
    }

    pub fn filter(&self, t: &Test<'_>, rig: &Rig, judge: Judge<'_>) -> Result<Option<&Filter>> {
        let Some(cell) = &self.filter else { return Ok(None) };
        if cell.get().is_none() {
            let _ = cell.set(self.unless_refused(t, Filter::new(t, rig, judge))?.flatten());
        }
        Ok(cell.get().and_then(Option::as_ref))
    }

    /// A driver that will not build or launch an aid may still get the operation right, so that only
    /// ends the use of aids.
    pub fn unless_refused<T>(&self, t: &Test<'_>, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(Stop::Refused { error, detail }) if error.code().is_some() => {
                t.warn(format!(
                    "the host did the work of a kernel of clproof's own, for which {error}{detail}"
                ));
                t.taint();
                self.is_refused.set(true);
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    pub fn is_refused(&self) -> bool {
        self.is_refused.get()
    }

    /// Each part reports its own worst errors.
    pub fn begin_part(&self, rig: &Rig) -> Result {
        let filter = self.filter.as_ref().and_then(OnceCell::get).and_then(Option::as_ref);
        filter.map_or(Ok(()), |filter| filter.forget_worst(rig))
    }
}

/// An aid that was caught out.
pub struct Miss {
    job: &'static str,
    block: Stretch,
    stop: Stop,
}

impl Miss {
    pub fn new(job: &'static str, block: &Stretch, how: &str) -> Miss {
        Miss { job, block: block.clone(), stop: Stop::fail(format!("{}, {how}", aid_that(job))) }
    }

    /// It names the aid, so that one bug is one cause in all sweeps.
    pub fn failure(self, t: &Test<'_>) -> Stop {
        let call = format!("the kernel that {}", self.job);
        let stop = self.stop.amended(|check| (check.rule, check.call) = (Some(AID), Some(call)));
        t.blame_variant(Variant { form: None, inputs: Some(self.block) }, stop)
    }
}

fn aid_that(job: &str) -> String {
    format!("a kernel of clproof's that {job}, on which earlier blocks relied")
}

/// The miss of an aid that has not given what the host has.
fn audit(
    t: &Test<'_>,
    job: &'static str,
    block: &Stretch,
    found: View<'_, u32>,
    expected: &[u32],
) -> Option<Miss> {
    let is_wrong = found.values() != expected;
    let checked = is_wrong.then(|| t.expect_equal(aid_that(job), found, expected));
    checked.and_then(Result::err).map(|stop| Miss { job, block: block.clone(), stop })
}

/// A reproducer checks `condition` in place of fixed values, since the results may be mended too.
fn conclude_with(declaration: &'static str, what: &str, condition: impl FnOnce() -> String) {
    trace::declaration(declaration);
    trace::conclude(|| format!("expect(\"{what}\", {});", condition()));
}
