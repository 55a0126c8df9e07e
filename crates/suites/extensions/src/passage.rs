//! Data passes from one queue to another with only a semaphore between them.
//!
//! The command before the signal is held on a user event, so a wait that ends early lets the
//! command after it go first, and that leaves other data.

use std::time::Duration;

use fixtures::command::{Command, Kind, Submission};
use fixtures::events::{barrier, expect_complete, expect_status};
use fixtures::features::OUT_OF_ORDER;
use fixtures::memory::{Memory, Storage, random_bytes};
use fixtures::semaphore::Operation::{Signal, Wait};
use fixtures::semaphore::binary;
use fixtures::{Site, events};
use harness::cl::sys::*;
use harness::cl::{Event, Semaphore};
use harness::oracle::Allowed;
use harness::patience::stretched;
use harness::{Hold, Requirement, Result, Test};

const BYTES: usize = 4099;

/// A semaphore that stays signaled after a wait shows only in a later round.
const ROUNDS: usize = 3;

/// Either enqueue may block for all of it.
const HELD: Duration = Duration::from_millis(300);

#[derive(Clone, Copy)]
pub struct Passage {
    pub is_out_of_order: bool,
    pub has_one_queue: bool,
    /// The signal follows the held command, and the next command the wait, by their events. If not,
    /// they do so by the order of their queues, or by barriers.
    pub has_wait_lists: bool,
    /// With several, each round has another one behind the held command.
    pub semaphores: usize,
    pub signals_together: bool,
    pub waits_together: bool,
}

/// Two in-order queues, and one semaphore.
pub const PLAIN: Passage = Passage {
    is_out_of_order: false,
    has_one_queue: false,
    has_wait_lists: false,
    semaphores: 1,
    signals_together: false,
    waits_together: false,
};

/// Gives the object to wait on, for the semaphore of this number, once its signal is enqueued.
pub type Awaited<'a> = &'a mut dyn FnMut(usize) -> Result<Semaphore>;

impl Passage {
    pub fn requirement(self) -> Option<Requirement> {
        self.is_out_of_order.then_some(OUT_OF_ORDER)
    }

    /// The two sites may be of different contexts.
    pub fn check(
        self,
        t: &Test<'_>,
        [from, to]: [&Site; 2],
        signaled: &[Semaphore],
        awaited: Awaited<'_>,
    ) -> Result {
        let properties =
            if self.is_out_of_order { CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE } else { 0 };
        let writer = from.with_properties(properties)?;
        let reader =
            if self.has_one_queue { writer.clone() } else { to.with_properties(properties)? };
        let mut data = Data::new(t, from, to)?;
        for round in 0..ROUNDS {
            let tested = round % self.semaphores;
            let others = Vec::from_iter((0..self.semaphores).filter(|it| *it != tested));
            data.renew(t, round)?;
            let hold = Hold::at_most(from.context(), stretched(HELD))?;
            let written = enqueue(data.before(), &writer, &[hold.event()])?;
            let signal = Submission::after(&writer, &self.follow(&writer, &written)?);
            if self.signals_together {
                Signal.enqueue(&signal, &Vec::from_iter(signaled))?;
            } else {
                for other in &others {
                    Signal.enqueue(&Submission::new(from), &[&signaled[*other]])?;
                }
                Signal.enqueue(&signal, &[&signaled[tested]])?;
            }
            let all: Vec<Semaphore> =
                (0..self.semaphores).map(&mut *awaited).collect::<Result<_>>()?;
            let listed =
                if self.waits_together { Vec::from_iter(&all) } else { vec![&all[tested]] };
            let waited = Wait.enqueue(&Submission::new(&reader), &listed)?;
            enqueue(data.after(), &reader, &self.follow(&reader, &waited)?)?;

            hold.pause();
            let early = events::status(&waited)?;
            let was_held = hold.is_closed();
            hold.release()?;
            for other in others.iter().filter(|_| !self.waits_together) {
                Wait.enqueue(&Submission::new(to), &[&all[*other]])?;
            }
            [&writer, from, &reader, to].iter().try_for_each(|site| site.queue().finish())?;
            if was_held {
                // A wait may count as running while it waits.
                let what = format!("the status of wait {round}, while its signal is held back");
                t.go_on(expect_status(t, what, &early, Allowed::between(CL_RUNNING, CL_QUEUED)))?;
            }
            t.go_on(expect_complete(t, format_args!("wait {round} in the end"), &waited))?;
            t.go_on(data.expect(t, round))?;
        }
        self.lone_pair(t, from, properties)?;
        // Damage that this has left should show here, and not in the next case.
        let (fresh, submission) = (binary(from, [])?, Submission::new(from));
        for operation in [Signal, Wait] {
            operation.enqueue(&submission, &[&fresh])?.wait()?;
        }
        Ok(())
    }

    /// A signal and a wait in new queues, with no command behind them to drive them on.
    fn lone_pair(
        self,
        t: &Test<'_>,
        site: &Site,
        properties: cl_command_queue_properties,
    ) -> Result {
        let (semaphore, writer) = (binary(site, [])?, site.with_properties(properties)?);
        let reader =
            if self.has_one_queue { writer.clone() } else { site.with_properties(properties)? };
        let signaled = Signal.enqueue(&Submission::new(&writer), &[&semaphore])?;
        let waited = Wait.enqueue(&Submission::new(&reader), &[&semaphore])?;
        [&writer, &reader].iter().try_for_each(|site| site.queue().finish())?;
        t.go_on(expect_complete(t, "a lone signal after clFinish", &signaled))?;
        t.go_on(expect_complete(t, "a lone wait after clFinish", &waited))
    }

    /// Gives the wait list of what must come after `event` in the queue of `site`.
    fn follow<'e>(self, site: &Site, event: &'e Event) -> Result<Vec<&'e Event>> {
        if self.is_out_of_order && !self.has_wait_lists {
            barrier(site.queue(), &[])?;
        }
        Ok(if self.has_wait_lists { vec![event] } else { Vec::new() })
    }
}

fn enqueue(mut command: Command, site: &Site, after: &[&Event]) -> Result<Event> {
    command.submission = Submission::after(site, after);
    // SAFETY: host memory that has not been checked is never freed.
    let event = unsafe { command.enqueue() }?.event;
    site.queue().flush()?;
    Ok(event)
}

/// In one context, a copy reads what a copy wrote. Two contexts share only host memory, so there
/// each reads a buffer of its own into one block, in which the later read must stand.
struct Data {
    src: Memory,
    middle: Memory,
    dst: Memory,
}

impl Data {
    fn new(t: &Test<'_>, from: &Site, to: &Site) -> Result<Data> {
        let is_one_context = from.context().as_ref().raw == to.context().as_ref().raw;
        let last = if is_one_context { Storage::BUFFER } else { Storage::Host };
        let memory = |site: &Site, storage, stream| Memory::random(t, site, storage, stream, BYTES);
        let (src, middle) = (memory(from, Storage::BUFFER, 0)?, memory(to, Storage::BUFFER, 1)?);
        Ok(Data { src, middle, dst: memory(to, last, 2)? })
    }

    fn renew(&mut self, t: &Test<'_>, round: usize) -> Result {
        for (stream, memory) in (3 + 2 * round as u64..).zip([&mut self.src, &mut self.middle]) {
            memory.rewrite(memory.site.clone().queue(), &random_bytes(t, stream, BYTES))?;
        }
        Ok(())
    }

    fn before(&self) -> Command {
        match self.dst.storage {
            Storage::Host => Command::between(Kind::ReadBuffer, &self.src, &self.dst),
            _ => Command::between(Kind::CopyBuffer, &self.src, &self.middle),
        }
    }

    fn after(&self) -> Command {
        let kind =
            if self.dst.storage == Storage::Host { Kind::ReadBuffer } else { Kind::CopyBuffer };
        Command::between(kind, &self.middle, &self.dst)
    }

    fn expect(&mut self, t: &Test<'_>, round: usize) -> Result {
        let last = if self.dst.storage == Storage::Host { &self.middle } else { &self.src };
        self.dst.bytes_mut().copy_from_slice(last.bytes());
        self.dst.expect(t, &format!("what the command after wait {round} left"))
    }
}
