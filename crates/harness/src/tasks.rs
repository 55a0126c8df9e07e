//! What a worker asks of its session.

use std::panic::{self, AssertUnwindSafe};

use crate::{Assignment, Notice, Outcome, Result, Session, Stop, Test, gauge};

impl Session<'_> {
    /// Only checks the requirements and builds the first program, so that trouble in a joined
    /// build can be told from trouble in a case.
    pub fn prepare(&self, assignment: Assignment) -> Outcome {
        guarded(|| {
            self.check_requirements(assignment.case)?;
            self.program(assignment, 0)?;
            Ok(Outcome::passed())
        })
    }

    /// Does a small, fixed piece of work that belongs to no case.
    pub fn gauge(&self) -> Outcome {
        guarded(|| gauge::run(self.context()?, &self.device).map(|()| Outcome::passed()))
    }

    pub fn run(
        &self,
        assignment: Assignment,
        earlier_digest: Option<serde_json::Value>,
        notify: &dyn Fn(Notice),
    ) -> Outcome {
        guarded(|| {
            self.kept.borrow_mut().take_if(|(case, _)| *case != assignment.case);
            self.check_requirements(assignment.case)?;
            Ok(Test::new(self, assignment, earlier_digest, notify)?.run())
        })
    }
}

/// Turns a stop, or a panic of ours, into an outcome.
fn guarded(act: impl FnOnce() -> Result<Outcome>) -> Outcome {
    let result = panic::catch_unwind(AssertUnwindSafe(act)).unwrap_or_else(|payload| {
        let text = payload
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(payload.downcast_ref::<&str>().copied());
        Err(Stop::Error(format!("clproof panicked: {}", text.unwrap_or("no message"))))
    });
    result.unwrap_or_else(Outcome::from)
}
