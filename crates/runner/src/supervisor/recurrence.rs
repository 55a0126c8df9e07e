//! Finding the least that brings a failure back, so that the command printed with it does.

use anyhow::Result;
use harness::Assignment;
use report::{Attempt, ComesBack};

use super::Supervised;
use crate::executor::Task;
use crate::worker::{Ended, Seat, names};

/// The last 1, 8, 64 … of `history`, and then all of it. Together they cost little more than that.
pub(super) fn tails(history: &[Assignment]) -> impl Iterator<Item = &[Assignment]> {
    let lengths = std::iter::successors(Some(1), |length: &usize| Some(length * 8));
    let shorter = lengths.take_while(|length| *length < history.len());
    let all = (!history.is_empty()).then_some(history.len());
    shorter.chain(all).map(|length| &history[history.len() - length..])
}

impl<'a> Supervised<'a, '_> {
    /// A new worker, which runs only `variant` and has already run `earlier`. `None` if those fail.
    pub(super) fn after(
        &self,
        variant: Option<&String>,
        earlier: &[Assignment],
    ) -> Result<Option<Seat<'a>>> {
        let mut seat = self.seat.another_for(variant);
        for task in earlier.iter().copied().map(Task::Run) {
            let limit = self.supervisor.brief_limit(task);
            if !seat.perform(task, self.supervisor.conditions(), limit)?.is_sound {
                return Ok(None);
            }
        }
        Ok(Some(seat))
    }

    fn again(
        &self,
        task: Task,
        variant: Option<&String>,
        earlier: &[Assignment],
    ) -> Result<Option<Attempt>> {
        let (conditions, limit) = (self.supervisor.conditions(), self.supervisor.brief_limit(task));
        let seat = self.after(variant, earlier)?;
        seat.map(|mut seat| Ok(seat.perform(task, conditions, limit)?.attempt)).transpose()
    }

    /// The result of a `task` that has failed, with what brings that back. `was_down` says that
    /// nothing else worked in its worker afterwards.
    pub(super) fn recur(&self, task: Task, failed: Ended, was_down: bool) -> Result<Attempt> {
        let (catalog, mut attempt) = (self.supervisor.catalog, failed.attempt);
        let found =
            |attempt: Attempt, how: ComesBack| Ok(Attempt { comes_back: Some(how), ..attempt });
        if let Task::Run(assignment) = task {
            let own = Task::Run(Assignment { joined: false, ..assignment });
            let has_own = assignment.joined && !catalog.is_verbatim(assignment.case);
            let narrower = [
                has_own.then_some((own, ComesBack::OwnProgram)),
                attempt.variant.as_ref().map(|_| (task, ComesBack::Variant)),
            ];
            for (task, how) in narrower.into_iter().flatten() {
                let again = self.again(task, attempt.variant.as_ref(), &[])?;
                if again.is_some_and(|again| again.status == attempt.status) {
                    return found(attempt, how);
                }
            }
        }
        // It has just hung in a new worker, and another wait would tell no more. A joined build is
        // the result of many cases, though.
        let is_shared = matches!(task, Task::Prepare(Assignment { joined: true, .. }));
        if attempt.timeout.is_some() && failed.earlier.is_empty() && !is_shared {
            return found(attempt, ComesBack::WholeCase);
        }
        let Some(mut alone) = self.again(task, None, &[])?.filter(|it| it.status.is_good()) else {
            return found(attempt, ComesBack::WholeCase);
        };
        for earlier in tails(&failed.earlier) {
            if self.again(task, None, earlier)?.is_some_and(|again| again.status.is_failure()) {
                // A race may have let it pass by itself once.
                let fails_alone =
                    self.again(task, None, &[])?.is_some_and(|it| it.status.is_failure());
                let needed = names(catalog, earlier, task.case());
                if fails_alone || needed.is_empty() {
                    return found(attempt, ComesBack::WholeCase);
                }
                attempt.ran_after = needed;
                attempt.note(
                    "It passes by itself, and needs the earlier cases of its worker to fail.",
                );
                return found(attempt, ComesBack::AfterEarlierCases);
            }
        }
        // A reset can be over before the device is checked. It leaves only this trace.
        if was_down {
            let first = attempt.message.as_deref().and_then(|message| message.lines().next());
            alone.note(&format!(
                "run again after a reset of the device ({})",
                first.unwrap_or_default()
            ));
            return Ok(alone);
        }
        attempt.note(
            "It did not fail again, by itself or after the same cases: the fault comes and goes.",
        );
        found(attempt, ComesBack::NotAgain)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tails_grow_to_the_whole_history() {
        let lengths = |count: usize| {
            let history = vec![Assignment { case: 0, part: 0, joined: false }; count];
            tails(&history).map(<[Assignment]>::len).collect::<Vec<usize>>()
        };
        assert_eq!([0, 1, 8, 70].map(lengths), [&[][..], &[1], &[1, 8], &[1, 8, 64, 70]]);
    }
}
