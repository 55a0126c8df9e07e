//! A task that a worker has begun: following it, and making a result of how it ends.

use std::process::ExitStatus;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use cl::activity;
use harness::rules::general::VALID_CALL;
use harness::rules::{self, Failure, Harm, Symptom};
use harness::{Assignment, Notice, Outcome};
use report::{Attempt, Status};

use super::clock::{Clock, Limit};
use super::crash::LastWords;
use super::process::{Heard, Process};
use super::{Pulse, Reply, Request, system};
use crate::executor::{Usage, attempt_of};
use crate::leaks::OUT_OF_MEMORY;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The task came to its end, or the driver crashed in it.
    ByItself,
    /// A time limit ended it. If it hung, this is the function to blame.
    Late(Option<String>),
    /// A signal from outside or a suspension may be why it went wrong.
    Disturbed,
    /// No worker could be started for it.
    NoWorker,
}

pub struct Ended {
    pub attempt: Attempt,
    pub ending: Ending,
    pub usage: Usage,
    /// The worker can go on.
    pub is_sound: bool,
    /// It failed a check, and the driver neither refused a valid call nor took an invalid one.
    pub is_wrong_answer: bool,
    /// That answer was a detail or an error code, and so has left no damage.
    pub is_harmless: bool,
    /// It failed because a valid call gave an error code.
    pub was_refused: bool,
    /// If it went wrong: what the worker had run before.
    pub earlier: Vec<Assignment>,
}

impl Ended {
    pub(super) fn new(attempt: Attempt, ending: Ending) -> Ended {
        let (usage, earlier) = (Usage::default(), Vec::new());
        Ended {
            attempt,
            ending,
            usage,
            is_sound: false,
            is_wrong_answer: false,
            is_harmless: false,
            was_refused: false,
            earlier,
        }
    }
}

enum End {
    Done(Box<Outcome>, Usage),
    Died(ExitStatus),
}

/// Dropping it kills the worker.
pub struct Running<'a> {
    pub(super) process: Process,
    stop: &'a AtomicBool,
    started: Instant,
    clock: Clock,
    pulse: Pulse,
    /// When that came, by the clock.
    last_progress: Duration,
    variant: Option<String>,
    /// See [`Notice::InvalidCall`].
    invalid_call: Option<(Box<Failure>, String)>,
    /// The last invalid call that the driver has accepted, if that is a failure.
    accepted: Option<Failure>,
    /// Those so far, in case the task never ends.
    failures: Vec<Failure>,
    /// The message of the first that is binding.
    first_message: Option<String>,
    last_words: LastWords,
    end: Option<End>,
}

impl<'a> Running<'a> {
    pub(super) fn new(process: Process, stop: &'a AtomicBool) -> Self {
        Running {
            process,
            stop,
            started: Instant::now(),
            clock: Clock::start(),
            pulse: Pulse::default(),
            last_progress: Duration::ZERO,
            variant: None,
            invalid_call: None,
            accepted: None,
            failures: Vec::new(),
            first_message: None,
            last_words: LastWords::default(),
            end: None,
        }
    }

    pub(super) fn is_alive(&self) -> bool {
        !self.process.is_gone()
    }

    pub fn is_excused(&self) -> bool {
        self.excuse().is_some()
    }

    fn excuse(&self) -> Option<&str> {
        let excused = self.invalid_call.as_ref().filter(|(failure, _)| !failure.binding);
        excused.map(|(_, why)| why.as_str())
    }

    /// The OpenCL function that keeps the worker waiting, if one does.
    pub fn awaited_function(&self) -> Option<&str> {
        let function = self.pulse.call.as_deref().filter(|call| call.starts_with("cl"));
        if self.pulse.awaits_launch { Some(activity::LAUNCH) } else { function }
    }

    fn stalled(&self) -> Duration {
        self.clock.elapsed - self.last_progress
    }

    fn note(&mut self, notice: Notice) {
        match notice {
            Notice::Variant(name) => self.variant = Some(name),
            Notice::InvalidCall(failure, why) => self.invalid_call = Some((failure, why)),
            Notice::ValidAgain => self.invalid_call = None,
            Notice::Accepted(failure) => self.accepted = Some(*failure),
            Notice::Failed(failure, message) => {
                self.first_message =
                    self.first_message.take().or(failure.binding.then_some(message));
                self.failures.push(*failure);
            }
        }
    }

    /// Says whether the task ends within `limit`. If not, it is still running.
    pub fn ends_within(&mut self, limit: Limit) -> Result<bool> {
        self.clock.skip();
        while self.end.is_none() {
            let heard = self.process.listen(self.stop)?;
            self.clock.tick();
            match heard {
                Heard::Reply(Reply::Pulse(pulse)) => {
                    (self.pulse, self.last_progress) = (pulse, self.clock.elapsed);
                }
                Heard::Reply(Reply::Notice(notice)) => self.note(notice),
                Heard::Reply(Reply::Crash(word)) => self.last_words.hear(word),
                Heard::Reply(Reply::Done(outcome, usage)) => {
                    self.end = Some(End::Done(outcome, usage));
                }
                Heard::Reply(other) => bail!("a worker said {other:?}"),
                Heard::Ended(status) => self.end = Some(End::Died(status)),
                Heard::Nothing => {}
            }
            let for_call = match self.pulse.call.as_deref() {
                _ if self.is_excused() => limit.excused,
                Some(call) if activity::is_build(call) => limit.build,
                Some(_) => limit.call,
                // Other threads, or the offline compiler, may be doing either.
                None => limit.build.max(limit.call),
            };
            if self.end.is_none() && (self.clock.elapsed > limit.task || self.stalled() > for_call)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The result. A task that has not ended is cut short, since it has outlasted `limit`.
    pub(super) fn conclude(&mut self, limit: Limit) -> Result<Ended> {
        let is_over_all = self.clock.elapsed > limit.task;
        let timeout = match is_over_all {
            true => limit.task.as_secs(),
            false => self.clock.elapsed.as_secs() + 1,
        };
        let is_late = self.end.is_none();
        // Otherwise the limit has only happened to fall in this call.
        let is_stuck = !is_over_all || self.stalled() > limit.task / 2;
        let function = self.awaited_function().filter(|_| is_stuck).map(String::from);
        let complaint = self.complaint(timeout, is_over_all, is_stuck);
        if is_late && is_stuck && function.is_none() && self.pulse.call.is_some() {
            self.process.send(&Request::GiveUp)?;
            let grace = limit.excused.min(limit.task);
            self.ends_within(Limit::of_task(self.clock.elapsed + grace))?;
        }

        if self.end.is_none() {
            self.process.kill();
        }
        let output = self.process.output.take();
        let mut ended = match self.end.take() {
            Some(End::Done(outcome, usage)) => {
                let (is_tainted, was_refused) = (outcome.tainted, outcome.was_refused);
                let attempt =
                    Attempt { reach: usage.reach(), ..attempt_of(*outcome, self.started)? };
                // A call that was never made has done no harm, and the worker keeps its programs.
                let is_unharmed =
                    usage.withheld.is_some() || (attempt.status.is_good() && !is_tainted);
                let is_sound = is_unharmed && !is_late;
                let is_wrong_answer = attempt.status == Status::Fail && !is_tainted && !is_late;
                let is_harmless =
                    is_wrong_answer && attempt.failures.iter().all(Failure::is_harmless);
                let ended = Ended::new(attempt, Ending::ByItself);
                Ended { usage, is_sound, is_wrong_answer, is_harmless, was_refused, ..ended }
            }
            Some(End::Died(how)) => {
                let attempt =
                    self.cut_short(Status::Crash, &format!("the worker died ({how})"), &output);
                let is_disturbed = system::was_told_to_end(how);
                Ended::new(attempt, if is_disturbed { Ending::Disturbed } else { Ending::ByItself })
            }
            None => {
                Ended::new(self.cut_short(Status::Timeout, &complaint, &output), Ending::ByItself)
            }
        };
        let attempt = &mut ended.attempt;
        attempt.output = output;
        if attempt.status == Status::Crash && attempt.output.contains(OUT_OF_MEMORY) {
            (attempt.status, attempt.message) = (Status::Error, Some(OUT_OF_MEMORY.into()));
            attempt.failures.clear();
        }
        if is_late && attempt.status.is_failure() {
            (attempt.timeout, ended.ending) = (Some(timeout), Ending::Late(function));
        }
        if self.clock.was_suspended {
            // Its times say nothing of the device.
            ended.usage.forget_times();
            if attempt.status > Status::Pass && !is_late {
                ended.ending = Ending::Disturbed;
            }
        }
        Ok(ended)
    }

    fn complaint(&self, timeout: u64, is_over_all: bool, is_stuck: bool) -> String {
        let start =
            format!("no end after {timeout} s{}", if is_over_all { " (--timeout)" } else { "" });
        match self.pulse.call.as_ref().filter(|_| is_stuck) {
            Some(call) => format!("{start}: {call} did not return"),
            None => start,
        }
    }

    /// The result of a task whose worker is gone.
    fn cut_short(&mut self, status: Status, what: &str, output: &str) -> Attempt {
        let (symptom, call) = match status {
            Status::Timeout => (Symptom::Hang, self.awaited_function().map(String::from)),
            _ if self.last_words.is_in_kernel => (Symptom::Crash, Some(activity::LAUNCH.into())),
            _ => (Symptom::Crash, self.process.note.call()),
        };
        let invalid = self.invalid_call.as_ref().map(|(failure, _)| &**failure);
        let mut when = match (&call, invalid) {
            _ if status == Status::Timeout => String::new(),
            (Some(call), Some(_)) => format!(" in an invalid call of {call}"),
            (None, Some(_)) => " in an invalid call".into(),
            (Some(call), None) if call == activity::LAUNCH => {
                format!(" in a valid call of {call}, or in its kernel")
            }
            (Some(call), None) => format!(" in a valid call of {call}"),
            (None, None) => String::new(),
        };
        let failure = match (invalid, &self.accepted) {
            (Some(invalid), _) => {
                Failure { symptom, call, harm: Harm::InvalidCall, ..invalid.clone() }
            }
            // The driver has not been in a valid state since.
            (None, Some(accepted)) => {
                let function = accepted.call.as_deref().unwrap_or("the driver");
                when += &format!(", after {function} had accepted an invalid call");
                Failure { symptom, ..accepted.clone() }
            }
            (None, None) => Failure { call, ..Failure::new(&VALID_CALL, true, symptom) },
        };
        let inputs = self.variant.iter().map(|name| format!("variant={name}")).collect();
        let failure = self.last_words.failure(Failure { inputs, ..failure }, output);
        let place = self.variant.as_ref().map(|name| format!("in variant {name}: "));
        let why = self.excuse().map(|why| format!("{why}: "));
        let (place, why) = (place.unwrap_or_default(), why.unwrap_or_default());
        let mut message = format!("{place}{why}{what}{when}{}", self.last_words.frame_lines());
        message.extend(self.first_message.iter().map(|first| format!("\nBefore that: {first}")));
        let status = if self.is_excused() { excused(&self.failures) } else { status };
        Attempt {
            failures: rules::merged([failure].into_iter().chain(self.failures.iter().cloned())),
            seconds: self.started.elapsed().as_secs_f64(),
            variant: self.variant.clone().filter(|_| status != Status::Fail),
            ..Attempt::new(status, Some(message))
        }
    }
}

/// The status of a task that an excused crash or hang has ended. That excuses no `earlier` failure.
fn excused(earlier: &[Failure]) -> Status {
    if earlier.iter().any(|failure| failure.binding) { Status::Fail } else { Status::Warn }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excused_crash_excuses_no_wrong_answer_before_it() {
        let wrong = |binding| Failure::new(&VALID_CALL, binding, Symptom::Refused);
        assert_eq!(excused(&[]), Status::Warn);
        assert_eq!(excused(&[wrong(false)]), Status::Warn);
        assert_eq!(excused(&[wrong(false), wrong(true)]), Status::Fail);
    }
}
