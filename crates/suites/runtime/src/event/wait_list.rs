//! Every command waits for every event of its list, and then works on memory as it is by then.

use harness::cl::sys::*;
use harness::cl::{Event, named};
use harness::oracle::Allowed;
use harness::{Case, Effort, Hold, Result, Stop, Test};

use super::EVENTS;
use super::calls::{expect_complete, status};
use super::commands::{COMMANDS, Command};
use super::stage::Stage;
use crate::queue::kinds::loosest_queue;

const EFFORT: Effort = Effort { seconds: 0.13, ..Effort::SMALL };

/// Which event of a list of three is incomplete.
#[derive(Clone, Copy)]
enum Blocker {
    UserEventAt(usize),
    /// That of a held command in another queue.
    OtherQueue,
    /// That of a held command in the same queue, which is out of order if it can be.
    SameQueue,
}

const BLOCKERS: [(&str, Blocker); 5] = [
    ("held0", Blocker::UserEventAt(0)),
    ("held1", Blocker::UserEventAt(1)),
    ("held2", Blocker::UserEventAt(2)),
    ("other_queue", Blocker::OtherQueue),
    ("same_queue", Blocker::SameQueue),
];

pub fn cases() -> Vec<Case> {
    let body = |t: &Test<'_>, command: &'static Command| {
        let run = |(name, blocker): (&str, Blocker)| t.variant(name, || waits(t, command, blocker));
        BLOCKERS.into_iter().try_for_each(run)
    };
    let case = |command: &'static Command| {
        let case = command.case("event.wait_list", EVENTS, body).efforts(EFFORT, EFFORT);
        case.khronos("test_events:waitlists")
    };
    COMMANDS.iter().map(case).collect()
}

fn waits(t: &Test<'_>, command: &'static Command, blocker: Blocker) -> Result {
    let mut stage = Stage::new(t, command)?;
    let queue = match blocker {
        Blocker::SameQueue => loosest_queue(t.context, t.device)?,
        _ => t.queue.retain()?,
    };
    let (other_queue, writing_queue) = (t.new_queue()?, t.new_queue()?);
    let scratch = t.context.buffer(named!(CL_MEM_READ_WRITE), 4)?;
    let completed = [queue.marker(&[])?, other_queue.marker(&[])?];
    queue.finish()?;
    other_queue.finish()?;

    let hold = Hold::new(t.context)?;
    let (index, incomplete) = match blocker {
        Blocker::UserEventAt(index) => (index, hold.event().retain()?),
        Blocker::OtherQueue => (1, other_queue.fill(&scratch, &0u32, 0, 4, &[hold.event()])?),
        Blocker::SameQueue => (1, queue.fill(&scratch, &0u32, 0, 4, &[hold.event()])?),
    };
    other_queue.flush()?;
    let mut list: Vec<&Event> = completed.iter().collect();
    list.insert(index, &incomplete);
    let event = stage.enqueue(&queue, &list)?;
    queue.flush()?;
    hold.pause();

    let early_status = status(&event)?;
    let was_held = hold.is_closed();
    if was_held {
        let what = format!(
            "the status of a command whose wait list has an incomplete event at index {index}"
        );
        t.expect(what, &early_status, Allowed::between(CL_SUBMITTED, CL_QUEUED))?;
        stage.restock(t, &writing_queue)?;
    }
    // A driver may block any of these calls until the event completes.
    let is_order_known = !was_held || hold.is_closed();
    hold.release()?;

    event.wait()?;
    expect_complete(t, "a command that was waited for", &event)?;
    if !is_order_known {
        return Err(Stop::Warn(
            "a write through another queue waited for the held command, so the data was not judged"
                .into(),
        ));
    }
    Stage::check(stage, t)
}
