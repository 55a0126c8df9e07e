//! Decides whether the way in which a task ended is its result.

use anyhow::Result;
use harness::Assignment;
use harness::rules::Symptom;
use report::{Attempt, Status};

use super::Supervised;
use crate::executor::Task;
use crate::worker::{Ended, Ending, Limit, Seat};

pub enum Review {
    Counts(Box<Attempt>),
    Again(Setback),
}

/// Why a task must run again, alone.
pub enum Setback {
    /// It stalled, in this function, while another stalled task had the device.
    Crowded(Option<String>),
    /// Its limit has turned out too short for this device, or for this program.
    TooLittleTime,
    /// By a signal or a suspension.
    Disturbed(Box<Attempt>),
    /// The device did not work afterwards.
    Lost(Box<Attempt>),
    /// It was under way when the device was lost, and has not been run since.
    LostEarlier,
}

impl<'a> Supervised<'a, '_> {
    /// `limit` is the one that the task had.
    pub(super) fn review(&mut self, task: Task, ended: Ended, limit: Limit) -> Result<Review> {
        if let Some(function) = &ended.usage.withheld {
            return Err(self.supervisor.withheld(function).into());
        }
        let mut spent = self.seat.take_spent();
        // A new worker needs a new context, and some drivers make only a few of those a second.
        if ended.is_harmless
            && ended.ending == Ending::ByItself
            && !self.is_news(task, &ended.attempt)
        {
            spent.into_iter().for_each(|spent| self.seat.take_back(spent));
            return Ok(Review::Counts(Box::new(ended.attempt)));
        }
        let review = match &ended.ending {
            _ if ended.is_sound || ended.attempt.status <= Status::Pass => {
                Review::Counts(Box::new(ended.attempt))
            }
            Ending::Disturbed => Review::Again(Setback::Disturbed(Box::new(ended.attempt))),
            Ending::NoWorker => self.lost(ended.attempt),
            Ending::ByItself | Ending::Late(_) => {
                self.review_trouble(task, ended, limit, spent.as_mut())?
            }
        };
        if let (Review::Counts(_), Some(spent)) = (&review, spent) {
            self.retire(spent)?;
        }
        Ok(review)
    }

    /// Whether the expectations lack its status, or one of its ways.
    fn is_news(&self, task: Task, attempt: &Attempt) -> bool {
        let supervisor = self.supervisor;
        let is_new_way =
            |case: usize| supervisor.settings.is_unexpected(supervisor.name(case), attempt);
        supervisor.is_news(task, attempt.status) || task.case().is_some_and(is_new_way)
    }

    fn lost(&self, attempt: Attempt) -> Review {
        self.supervisor.state().losses += 1;
        Review::Again(Setback::Lost(Box::new(attempt)))
    }

    /// Of a task that failed, or whose warning cost it its worker. That is `spent`, if it lives.
    fn review_trouble(
        &mut self,
        task: Task,
        ended: Ended,
        limit: Limit,
        spent: Option<&mut Seat<'a>>,
    ) -> Result<Review> {
        let (supervisor, status) = (self.supervisor, ended.attempt.status);
        let is_news = self.is_news(task, &ended.attempt);
        let hung = match (&ended.ending, task.case()) {
            (Ending::Late(Some(function)), Some(case)) if is_news => {
                supervisor.state().hangs.add(function, case, true);
                Some(function.clone())
            }
            _ => None,
        };
        // Asked at once, since a reset may be over before a new worker has started.
        let was_down = match spent.filter(|_| is_news && ended.was_refused) {
            Some(spent) => self.is_down_in(spent)?,
            None => false,
        };
        // A lost device refuses calls or hangs. A listed wrong answer is no sign of one, and nor
        // is an invalid call that succeeds.
        let failures = &ended.attempt.failures;
        let has_accepted =
            !failures.is_empty() && failures.iter().all(|it| it.symptom == Symptom::Accepted);
        let is_known = (ended.is_wrong_answer || has_accepted) && !is_news;
        if !is_known && self.sickness()?.is_some() {
            return Ok(self.lost(ended.attempt));
        }
        // The gauge may just have shown that the device is slower than was known.
        let now = supervisor.limits(task).generous;
        let was_hasty = now.call / 2 > limit.call || now.build / 2 > limit.build;
        let is_as_listed = supervisor.is_known_to_hang(task) && !is_news;
        if matches!(ended.ending, Ending::Late(_)) && was_hasty && !is_as_listed {
            return Ok(Review::Again(Setback::TooLittleTime));
        }
        hung.inspect(|function| supervisor.state().hangs.withhold_if_hopeless(function));

        // A joined build is every member's result, so it is checked even where it is expected.
        let is_shared = matches!(task, Task::Prepare(Assignment { joined: true, .. }));
        let attempt = match status.is_failure() && (is_news || is_shared) {
            true => self.recur(task, ended, was_down && supervisor.state().pace.is_gauged())?,
            false => ended.attempt,
        };
        // Another worker may have found the device lost meanwhile.
        Ok(match self.seat.losses == supervisor.state().losses {
            true => Review::Counts(Box::new(attempt)),
            false => Review::Again(Setback::Lost(Box::new(attempt))),
        })
    }
}
