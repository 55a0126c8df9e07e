//! What a body works with, and the account of one part that it leaves behind.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::fmt::Display;
use std::ops::Range;

use crate::Rng;
use cl::sys::*;
use cl::{Code, Context, Device, Queue, Version, named, trace};
use rules::{Failure, Rule};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::patience::has_given_up;
use crate::requirement::is_embedded;
use crate::{
    Assignment, Depth, Effort, Notice, Outcome, Picture, Requirement, Result, Reuse, Session,
    Status, Stop, WorstError,
};

/// One part of one case, while it runs.
pub struct Test<'a> {
    pub device: &'a Device,
    /// Shared with the cases that run before and after this one.
    pub context: &'a Context,
    /// In order, and this part's own.
    pub queue: Queue,
    pub version: Version,
    pub depth: Depth,
    pub(crate) session: &'a Session<'a>,
    pub(crate) assignment: Assignment,
    seed: u64,
    pub(crate) earlier_digest: Option<serde_json::Value>,
    pub(crate) account: RefCell<Account>,
    /// The rule that checks now belong to.
    pub(crate) rule: Cell<Rule>,
    pub(crate) notify: &'a dyn Fn(Notice),
    kept_alive: RefCell<Vec<Box<dyn Any>>>,
}

#[derive(Default)]
pub(crate) struct Account {
    pub checks: u64,
    pub kernel_seconds: f64,
    pub reuse: Reuse,
    extension: Option<&'static str>,
    pub expected_errors: BTreeSet<(&'static str, cl_int)>,
    pub returned_errors: BTreeSet<String>,
    /// The driver ran out of resources or took a bad call, and may be damaged.
    pub is_tainted: bool,
    /// See [`Test::wrong_kind`].
    pub has_wrong_kind: bool,
    /// A call has had such a handle.
    pub has_passed_wrong_kind: bool,
    /// It was in this variant, whose checks are now about what that call did.
    pub follows_wrong_kind: bool,
    /// That call was not refused as it should be.
    pub has_missed_wrong_kind: bool,
    pictures: Vec<Picture>,
    covered: u64,
    /// `--only` has left something out.
    is_narrowed: bool,
    /// A later part's inputs may all have undefined results. The first part must make a check.
    may_check_nothing: bool,
    pub failures: Vec<Failure>,
    /// The variant under way.
    pub variant: Option<String>,
    /// Each with the variant that it happened in.
    stops: Vec<(Option<String>, Stop)>,
    worst: Option<WorstError>,
}

impl<'a> Test<'a> {
    pub(crate) fn new(
        session: &'a Session<'a>,
        assignment: Assignment,
        earlier_digest: Option<serde_json::Value>,
        notify: &'a dyn Fn(Notice),
    ) -> Result<Self> {
        let context = session.context()?;
        let parts = session.case(assignment.case).effort(session.settings.depth).parts;
        Ok(Test {
            device: &session.device,
            context,
            queue: new_queue(session, context)?,
            version: session.version,
            depth: session.settings.depth,
            session,
            assignment: Assignment { part: assignment.part % parts, ..assignment },
            seed: session.settings.seed.wrapping_add((assignment.part / parts).into()),
            earlier_digest,
            account: RefCell::default(),
            rule: Cell::new(session.case(assignment.case).rules[0]),
            notify,
            kept_alive: RefCell::default(),
        })
    }

    /// Another in-order queue in [`context`](Self::context).
    pub fn new_queue(&self) -> Result<Queue> {
        new_queue(self.session, self.context)
    }

    pub fn has(&self, requirement: Requirement) -> Result<bool> {
        self.session.has(requirement)
    }

    /// As [`has`](Self::has), where the answer is one side of the fault that may follow.
    pub fn rests_on(&self, requirement: Requirement) -> Result<bool> {
        trace::resting_on(|| self.has(requirement))
    }

    pub fn is_embedded(&self) -> Result<bool> {
        Ok(is_embedded(self.device)?)
    }

    /// Random numbers that depend only on the seed, the case, the variant under way and `stream`.
    pub fn rng(&self, stream: u64) -> Rng {
        let name = &self.session.case(self.assignment.case).name;
        let variant = self.account.borrow().variant.clone().unwrap_or_default();
        seeded(self.seed, &format!("{name} {variant} {stream}"))
    }

    /// Runs one shape, width or the like, unless `--variant` names another. Its failed check does
    /// not stop the others. `name` should be one word.
    pub fn variant(&self, name: impl Display, body: impl FnOnce() -> Result) -> Result {
        let name = name.to_string();
        if self.wanted_variant().is_some_and(|wanted| wanted != name) {
            return Ok(());
        }
        (self.notify)(Notice::Variant(name.clone()));
        self.account.borrow_mut().variant = Some(name);
        self.account.borrow_mut().follows_wrong_kind = false;
        match body() {
            Ok(()) => {}
            Err(stop) if !self.can_go_on() => return Err(stop),
            Err(stop @ (Stop::Fail(_) | Stop::Skip(_) | Stop::Warn(_))) => _ = self.stopped(stop),
            Err(stop @ (Stop::Refused { .. } | Stop::Error(_) | Stop::Halt(_))) => {
                return Err(stop);
            }
        }
        self.account.borrow_mut().variant = None;
        Ok(())
    }

    /// If not, later checks would meet a damaged driver, or wait as long again.
    pub(crate) fn can_go_on(&self) -> bool {
        !self.account.borrow().has_missed_wrong_kind && !has_given_up()
    }

    /// What `--variant` says, for a body whose variants are too many to go through.
    pub fn wanted_variant(&self) -> Option<&str> {
        self.session.settings.variant.as_deref()
    }

    /// What `--adapter` says.
    pub fn wanted_adapter(&self) -> Option<&str> {
        self.session.settings.adapter.as_deref()
    }

    /// Says which extension the case goes through, where several offer what it tests.
    pub fn uses_extension(&self, name: &'static str) {
        self.account.borrow_mut().extension = Some(name);
    }

    /// Reports what ended the work on one of several independent things, such as adapters, and
    /// goes on to the next. After a refused call the worker is replaced all the same.
    pub fn go_on_after(&self, stop: Stop) -> Result {
        let is_final = match &stop {
            Stop::Refused { error, .. } => error.code().is_none(),
            other => matches!(other, Stop::Halt(_)),
        };
        if is_final || !self.can_go_on() {
            return Err(stop);
        }
        if !self.stopped(stop) {
            self.taint();
        }
        self.account.borrow_mut().variant = None;
        Ok(())
    }

    /// Whether the run takes in this `value` of an `aspect`, such as a width or a channel order.
    pub fn takes_in(&self, aspect: &str, value: impl Display) -> bool {
        let narrow = self.session.settings.narrow.iter();
        let mut wanted = narrow.filter(|(other, _)| other == aspect).peekable();
        let is_taken = wanted.peek().is_none()
            || wanted.any(|(_, word)| word.eq_ignore_ascii_case(&value.to_string()));
        self.account.borrow_mut().is_narrowed |= !is_taken;
        is_taken
    }

    /// Such a body names the variant that would show `stop` again.
    pub fn blame_variant(&self, name: impl Display, stop: Stop) -> Stop {
        self.account.borrow_mut().variant = Some(name.to_string());
        stop
    }

    /// Reports that something could not be checked, through no fault of the driver's, and goes on.
    pub fn warn(&self, message: impl Into<String>) {
        self.note(Stop::Warn(message.into()));
    }

    /// Has the worker replaced after this part, whose harm to memory no guard could show.
    pub fn taint(&self) {
        self.account.borrow_mut().is_tainted = true;
    }

    /// The indices of the inputs that this part must judge.
    pub fn inputs(&self) -> Range<u64> {
        self.effort().inputs_of(self.assignment.part)
    }

    /// Counts inputs as done. A part that passes with fewer than planned is an error.
    pub fn covered(&self, inputs: u64) {
        self.account.borrow_mut().covered += inputs;
    }

    /// Shows a failure that is about to be returned. Only the first failure's are made and kept.
    pub fn pictures(&self, draw: impl FnOnce() -> Vec<Picture>) {
        let has_failed = |(_, stop): &(Option<String>, Stop)| matches!(stop, Stop::Fail(_));
        if !self.account.borrow().stops.iter().any(has_failed) {
            self.account.borrow_mut().pictures = draw();
        }
    }

    pub fn worst_error(&self, worst: WorstError) {
        self.account.borrow_mut().worst = Some(worst);
    }

    /// Runs `work` where rayon has this case's share of the cores, and no driver has ever touched
    /// the floating-point mode.
    pub fn parallel<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        let pool = match self.effort() {
            Effort { alone: true, .. } => &self.session.all_cores,
            Effort { threaded: true, .. } => {
                self.session.team.as_ref().unwrap_or(&self.session.all_cores)
            }
            _ => &self.session.one_core,
        };
        pool.install(work)
    }

    /// Leaves something costly, such as pinned memory, for the next part of this case.
    pub fn leave_for_next_part<T: Any>(&self, value: T) {
        self.session.kept.replace(Some((self.assignment.case, Box::new(value))));
    }

    /// What an earlier part in this process left for this one, if anything.
    pub fn take_from_last_part<T: Any>(&self) -> Option<T> {
        self.session.kept.take().and_then(|(_, value)| value.downcast().ok()).map(|value| *value)
    }

    /// Holds an object until the part ends. If the driver may be damaged by then, it is leaked.
    pub fn keep_alive(&self, object: impl Any) {
        self.kept_alive.borrow_mut().push(Box::new(object));
    }

    fn effort(&self) -> Effort {
        self.session.case(self.assignment.case).effort(self.depth)
    }

    /// Notes what ended a check, a variant or the body. Says whether the driver is still sound.
    pub(crate) fn stopped(&self, stop: Stop) -> bool {
        let stop = self.judged(stop);
        match &stop {
            Stop::Fail(_) => trace::refuse("what the case expected is not recorded as data"),
            Stop::Refused { error: cl::Error::Missing(_), .. } => {
                trace::refuse("an entry point is missing")
            }
            Stop::Refused { error: cl::Error::Absurd { .. }, .. } => {
                trace::refuse("it happens in a step that is not recorded")
            }
            Stop::Refused { .. } => trace::stop(),
            Stop::Skip(_) | Stop::Warn(_) | Stop::Error(_) | Stop::Halt(_) => {}
        }
        trace::confirm(!matches!(stop, Stop::Warn(_)));
        let is_sound = matches!(stop, Stop::Skip(_) | Stop::Warn(_));
        self.note(stop);
        is_sound
    }

    fn note(&self, stop: Stop) {
        let mut account = self.account.borrow_mut();
        let variant = account.variant.clone();
        account.stops.push((variant, stop));
    }

    fn ran_whole(&self) -> bool {
        self.account.borrow().stops.is_empty() && self.wanted_variant().is_none()
    }

    /// An error that the case claims to provoke, and did not try for though nothing stopped it.
    fn unprovoked(&self) -> Option<(&'static str, cl_int)> {
        let account = self.account.borrow();
        let claimed = self.session.case(self.assignment.case).provokes.iter();
        // NVIDIA's form of a function stands in for Khronos's.
        let is_expected = |(function, code): &(&str, cl_int)| {
            let of_nvidia = function.strip_suffix("KHR").map(|stem| format!("{stem}NV"));
            account.expected_errors.iter().any(|(called, expected)| {
                expected == code && (called == function || Some(*called) == of_nvidia.as_deref())
            })
        };
        claimed.copied().find(|pair| self.ran_whole() && !is_expected(pair))
    }

    pub(crate) fn run(self) -> Outcome {
        let body = &self.session.case(self.assignment.case).body;
        let is_sound = body(&self).map_or_else(|stop| self.stopped(stop), |()| true);
        let Account { has_wrong_kind, has_passed_wrong_kind, .. } = *self.account.borrow();
        if has_wrong_kind && !has_passed_wrong_kind && self.ran_whole() {
            self.note(Stop::Error(
                "the case gave its handle of the wrong kind to no invalid call".into(),
            ));
        }
        self.account.borrow_mut().follows_wrong_kind = false;
        // A worker that goes on must have no work pending, in case it is told to exit.
        let is_harmless = {
            let Account { failures, is_tainted, .. } = &*self.account.borrow();
            !is_tainted && !failures.is_empty() && failures.iter().all(Failure::is_harmless)
        };
        if (is_sound || is_harmless) && !self.account.borrow().has_missed_wrong_kind {
            self.queue.finish().unwrap_or_else(|error| _ = self.stopped(error.into()));
        }
        let kept_alive = self.kept_alive.take();
        match is_sound && !self.account.borrow().is_tainted {
            true => kept_alive.into_iter().rev().for_each(drop),
            false => std::mem::forget(kept_alive),
        }
        if let Some((function, code)) = self.unprovoked() {
            self.note(Stop::Error(format!("the case never expected {} of {function}", Code(code))));
        }
        let planned = self.inputs().end - self.inputs().start;
        self.account.borrow_mut().may_check_nothing = self.assignment.part > 0 && planned > 0;
        let mut outcome = self.account.borrow().settle(planned, self.wanted_variant());
        let conflict = &self.session.case(self.assignment.case).khronos_conflict;
        if let (Some(message), Some(conflict), false) =
            (&mut outcome.message, conflict, outcome.failures.is_empty())
        {
            *message += &format!("\n{conflict}");
        }
        if self.session.settings.time_kernels {
            outcome.kernel_seconds = Some(self.account.borrow().kernel_seconds);
        }
        outcome
    }
}

fn new_queue(session: &Session<'_>, context: &Context) -> Result<Queue> {
    let properties =
        if session.settings.time_kernels { named!(CL_QUEUE_PROFILING_ENABLE) } else { named!(0) };
    Ok(context.queue(&session.device, properties)?)
}

fn seeded(seed: u64, label: &str) -> Rng {
    Rng::with_seed(xxh3_64_with_seed(label.as_bytes(), seed))
}

impl Account {
    /// The gravest thing that happened, with the first variant that it happened in.
    fn settle(&self, planned: u64, wanted_variant: Option<&str>) -> Outcome {
        let outcomes: Vec<Outcome> = self
            .stops
            .iter()
            .map(|(variant, stop)| Outcome { variant: variant.clone(), ..stop.clone().into() })
            .collect();
        let first = |status: Status| {
            let mut alike = outcomes.iter().filter(|outcome| outcome.status == status);
            let mut first = alike.next()?.clone();
            if let (Some(variant), Some(message), false) =
                (&first.variant, &mut first.message, status == Status::Skip)
            {
                let more = match alike.count() {
                    0 => String::new(),
                    others => format!(" (the first of {} findings)", others + 1),
                };
                *message = format!("in variant {variant}{more}: {message}");
            }
            Some(first)
        };
        let unfinished = || match (self.checks, wanted_variant) {
            (0, Some(name)) => first(Status::Warn).or(first(Status::Skip)).or(Some(
                Stop::Skip(format!("the case has no variant {name} at this depth")).into(),
            )),
            (0, None) if self.may_check_nothing && self.covered == planned => None,
            (0, None) if self.is_narrowed => first(Status::Warn)
                .or(Some(Stop::Skip("--only leaves nothing of it".into()).into())),
            (0, None) => first(Status::Warn)
                .or(first(Status::Skip))
                .or(Some(Stop::Error("the case made no check".into()).into())),
            (_, None) if self.covered != planned => Some(
                Stop::Error(format!("the case ran {} of {planned} planned inputs", self.covered))
                    .into(),
            ),
            _ => None,
        };
        let passed = || {
            let skips = outcomes.iter().filter(|outcome| outcome.status == Status::Skip).count();
            let reason = first(Status::Skip).and_then(|skip| skip.message);
            Outcome {
                message: reason.map(|reason| format!("variants skipped: {skips}; {reason}")),
                ..Outcome::passed()
            }
        };
        let outcome = first(Status::Halt)
            .or(first(Status::Error))
            .or(first(Status::Fail))
            .or_else(unfinished)
            .or(first(Status::Warn));
        Outcome {
            checks: self.checks,
            failures: rules::merged(self.failures.iter().cloned()),
            worst: self.worst.clone(),
            reuse: self.reuse.clone(),
            extension: self.extension.map(String::from),
            errors_returned: self.returned_errors.clone(),
            pictures: self.pictures.clone(),
            tainted: self.is_tainted || outcomes.iter().any(|outcome| outcome.tainted),
            ..outcome.unwrap_or_else(passed)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settled(checks: u64, covered: u64, stops: &[Stop], wanted: Option<&str>) -> Outcome {
        let stops = stops
            .iter()
            .enumerate()
            .map(|(n, stop)| (Some(format!("v{n}")), stop.clone()))
            .collect();
        Account { checks, covered, stops, ..Account::default() }.settle(10, wanted)
    }

    #[test]
    fn a_pass_needs_a_check_and_every_planned_input() {
        assert_eq!(settled(1, 10, &[], None).status, Status::Pass);
        assert_eq!(settled(0, 10, &[], None).status, Status::Error);
        assert_eq!(settled(1, 9, &[], None).status, Status::Error);
        assert_eq!(settled(1, 9, &[Stop::Warn("w".into())], None).status, Status::Error);
    }

    #[test]
    fn a_later_part_needs_only_its_planned_inputs() {
        let later = |covered| Account { covered, may_check_nothing: true, ..Account::default() };
        assert_eq!(later(10).settle(10, None).status, Status::Pass);
        assert_eq!(later(9).settle(10, None).status, Status::Error);
    }

    #[test]
    fn a_case_skips_only_if_nothing_was_checked() {
        let skip = [Stop::Skip("no such format".into())];
        assert_eq!(settled(0, 0, &skip, None).status, Status::Skip);
        assert_eq!(settled(1, 10, &skip, None).status, Status::Pass);
        assert_eq!(
            settled(1, 10, &skip, None).message.unwrap(),
            "variants skipped: 1; no such format"
        );
        assert_eq!(settled(0, 0, &[], Some("other")).status, Status::Skip);
    }

    #[test]
    fn the_first_failure_is_named_and_a_refused_call_taints() {
        let stops = [Stop::Warn("w".into()), Stop::fail("f"), cl::Error::Null("clX").into()];
        let outcome = settled(1, 0, &stops, None);
        assert_eq!(outcome.message.as_deref(), Some("in variant v1 (the first of 2 findings): f"));
        assert!(outcome.status == Status::Fail && outcome.tainted);
    }

    /// A failure recorded by one build must come back in the next.
    #[test]
    fn seeded_inputs_do_not_change_with_our_dependencies() {
        let mut rng = seeded(1, "a.b c 0");
        assert_eq!((rng.u64(..), rng.u32(..1000)), (8177534709356466072, 36));
    }
}
