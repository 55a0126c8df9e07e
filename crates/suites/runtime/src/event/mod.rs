//! Events and wait lists.

use harness::cl::sys::*;
use harness::cl::{Event, Host, Info, POISON, Pending, named};
use harness::oracle::Allowed;
use harness::{Buffer, Case, Hold, Result, Stop, Test};

use crate::random_bytes;

const BYTES: usize = 1021;
const FILL: u8 = 0x3C;
const LIST_LENGTH: usize = 3;

#[derive(Clone, Copy)]
enum Command {
    Copy,
    Fill,
    Read,
    Write,
    Marker,
}

const COMMANDS: [(&str, Command); 5] = [
    ("copy_buffer", Command::Copy),
    ("fill_buffer", Command::Fill),
    ("read_buffer", Command::Read),
    ("write_buffer", Command::Write),
    ("marker", Command::Marker),
];

pub fn cases() -> Vec<Case> {
    let case = |(name, command): (&str, Command)| {
        let body = move |t: &Test<'_>| {
            (0..LIST_LENGTH)
                .try_for_each(|held| t.variant(format!("held{held}"), || waits(t, command, held)))
        };
        Case::new(format!("event.wait_list.{name}"), "API 5.11", body).family("event.wait_list")
    };
    COMMANDS.map(case).into()
}

/// An enqueued command, which may have borrowed host memory.
enum Enqueued {
    Plain(Event),
    Lent(Pending<Host<u8>>),
}

/// A command must wait for every event of its list, and then work on memory as it is by then.
fn waits(t: &Test<'_>, command: Command, held: usize) -> Result {
    let [old_source, new_source, new_target, written] =
        [0, 1, 2, 3].map(|stream| random_bytes(t, stream, BYTES));
    let (source, target): (Buffer<u8>, Buffer<u8>) = (t.input(&old_source)?, t.output(BYTES)?);
    let other_queue = t.new_queue()?;
    let completed = [t.queue.marker(&[])?, other_queue.marker(&[])?];
    t.queue.finish()?;
    other_queue.finish()?;

    let hold = Hold::new(t.context)?;
    let mut list: Vec<&Event> = completed.iter().collect();
    list.insert(held, hold.event());
    let enqueued = match command {
        Command::Copy => {
            Enqueued::Plain(t.queue.copy((&source.memory, 0), (&target.memory, 0), BYTES, &list)?)
        }
        Command::Fill => Enqueued::Plain(t.queue.fill(&target.memory, &FILL, 0, BYTES, &list)?),
        Command::Read => {
            Enqueued::Lent(t.queue.read_later(&source.memory, 0, Host::new(BYTES), &list)?)
        }
        Command::Write => {
            Enqueued::Lent(t.queue.write_later(&target.memory, 0, Host::of(&written), &list)?)
        }
        Command::Marker => Enqueued::Plain(t.queue.marker(&list)?),
    };
    let event = match &enqueued {
        Enqueued::Plain(event) => event.retain()?,
        Enqueued::Lent(pending) => pending.event().retain()?,
    };
    t.queue.flush()?;
    hold.pause();

    let status = || event.info::<cl_int>(named!(CL_EVENT_COMMAND_EXECUTION_STATUS));
    let early_status = status()?;
    let is_rewritten = hold.is_closed();
    if is_rewritten {
        let what = format!(
            "the status of a command whose wait list has an incomplete user event at index {held}"
        );
        t.expect(what, &early_status, Allowed::between(CL_SUBMITTED, CL_QUEUED))?;
        other_queue.write(&source.memory, 0, &new_source)?;
        other_queue.write(&target.memory, 0, &new_target)?;
        other_queue.finish()?;
    }
    // A driver may block any of these calls until the event completes.
    let is_order_known = !is_rewritten || hold.is_closed();
    hold.release()?;

    event.wait()?;
    t.expect(
        "the status of a command that was waited for",
        &status()?,
        Allowed::exactly(CL_COMPLETE),
    )?;
    let host = match enqueued {
        Enqueued::Lent(pending) => Some(pending.wait()?),
        Enqueued::Plain(_) => None,
    };
    if !is_order_known {
        return Err(Stop::Warn(
            "a write through another queue waited for the held command, so the data was not judged"
                .into(),
        ));
    }
    let (source_bytes, target_bytes) =
        if is_rewritten { (new_source, new_target) } else { (old_source, vec![POISON; BYTES]) };
    let (found, expected) = match (command, host) {
        (Command::Read, Some(host)) => (host, source_bytes),
        (Command::Copy, _) => (t.read(&target)?, source_bytes),
        (Command::Fill, _) => (t.read(&target)?, vec![FILL; BYTES]),
        (Command::Write, _) => (t.read(&target)?, written),
        (Command::Marker | Command::Read, _) => (t.read(&target)?, target_bytes),
    };
    t.check_host_guards(&found)?;
    t.expect_equal(
        "the result of a command, by its buffers as they were when its wait ended",
        &found,
        &expected,
    )
}
