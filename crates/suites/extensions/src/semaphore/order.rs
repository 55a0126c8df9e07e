//! Data passes from one queue to another with only a semaphore between them.
//!
//! The copy before the signal is held on a user event, so a wait that ends early lets the copy
//! after it read old bytes.

use std::time::Duration;

use fixtures::command::{Command, Kind, Submission};
use fixtures::events::expect_status;
use fixtures::memory::{Memory, Storage, random_bytes};
use fixtures::{Site, events};
use harness::cl::sys::*;
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Hold, Result, Test};

use super::calls::Operation::{Signal, Wait};
use super::calls::binary;

const ORDER: Rule = Rule {
    id: "semaphore.order",
    text: "A wait ends only after its own signal, also when the semaphore has been signaled and waited on before, and a signal only after the commands that it follows.",
    section: api("_waiting_on_and_signaling_semaphores"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const BYTES: usize = 4099;

/// A semaphore that stays signaled after a wait shows only in a later round.
const ROUNDS: u64 = 3;

/// Either enqueue may block for all of it.
const HELD: Duration = Duration::from_millis(300);

/// How the signal comes to follow the held copy.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Link {
    InOrderQueue,
    WaitList,
}

pub fn cases() -> Vec<Case> {
    let cases = [
        Case::new("semaphore.order.in_order_queue", ORDER, |t| order(t, Link::InOrderQueue))
            .about("Signals behind a held copy in its queue, and waits on a second queue, thrice."),
        Case::new("semaphore.order.wait_list", ORDER, |t| order(t, Link::WaitList))
            .about("Signals after the event of a held copy, and waits on a third queue, thrice."),
    ];
    cases.map(|case| case.family("semaphore.order")).into()
}

fn order(t: &Test<'_>, link: Link) -> Result {
    let (semaphore, writer) = (binary(t)?, Site::of(t)?);
    let signaler = if link == Link::WaitList { writer.on(t.device)? } else { writer.clone() };
    let reader = writer.on(t.device)?;
    let mut src = Memory::random(t, &writer, Storage::BUFFER, 0, BYTES)?;
    let middle = Memory::random(t, &writer, Storage::BUFFER, 1, BYTES)?;
    let mut dst = Memory::random(t, &reader, Storage::BUFFER, 2, BYTES)?;
    for round in 1..=ROUNDS {
        src.rewrite(writer.queue(), &random_bytes(t, 2 + round, BYTES))?;
        let hold = Hold::at_most(t.context, HELD)?;
        let write = Command::between(Kind::CopyBuffer, &src, &middle).after(&[hold.event()]);
        // SAFETY: a copy between buffers uses no host memory.
        let written = unsafe { write.enqueue() }?.event;
        writer.queue().flush()?;
        let mut signal = Submission::new(&signaler);
        if link == Link::WaitList {
            signal.wait_for(&[&written]);
        }
        Signal.enqueue(&signal, &semaphore)?;
        let waited = Wait.enqueue(&Submission::new(&reader), &semaphore)?;
        // SAFETY: as above.
        unsafe { Command::between(Kind::CopyBuffer, &middle, &dst).enqueue() }?;
        reader.queue().flush()?;

        hold.pause();
        let early = events::status(&waited)?;
        let was_held = hold.is_closed();
        hold.release()?;
        [&writer, &signaler, &reader].iter().try_for_each(|site| site.queue().finish())?;
        if was_held {
            // A wait may count as running while it waits.
            let what = format!("the status of wait {round}, while its signal is held back");
            t.go_on(expect_status(t, what, &early, Allowed::between(CL_RUNNING, CL_QUEUED)))?;
        }
        dst.bytes_mut().copy_from_slice(src.bytes());
        t.go_on(dst.expect(t, &format!("what a copy read after wait {round}")))?;
    }
    Ok(())
}
