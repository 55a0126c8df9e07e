//! Every command waits for every event of its list, and then works on memory as it is by then.

use fixtures::command::table::{COMMANDS, Row, copying_kernel, enqueue};
use fixtures::command::{Kind, Prepared};
use fixtures::events::{expect_complete, expect_status, status};
use fixtures::loosest_queue;
use fixtures::memory::{Storage, random_bytes};
use harness::cl::sys::*;
use harness::cl::{self, Event, Queue, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Effort, Hold, Result, Stop, Test};

use super::{is_main_command, main_commands};

pub const WAITS_FOR_LIST: Rule = Rule {
    id: "event.wait_list.waits",
    text: "A command starts only when every event in its wait list is complete, and works on \
           memory as it is by then.",
    section: api("_execution_model"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const EFFORT: Effort = Effort { seconds: 0.16, ..Effort::SMALL };

/// Past what 8 bits can count.
const LONG_LIST: usize = 300;

/// Which event of a list is incomplete. The list has three, unless that index needs a long one.
#[derive(Clone, Copy)]
enum Blocker {
    UserEventAt(usize),
    /// That of a held command in another queue.
    OtherQueue,
    /// That of a held command in the same queue, which is out of order if it can be.
    SameQueue,
    /// The same for a kernel, and with large memory for the command that waits.
    Kernel,
}

const BLOCKERS: [(&str, Blocker); 6] = [
    ("held0", Blocker::UserEventAt(0)),
    ("held1", Blocker::UserEventAt(1)),
    ("held2", Blocker::UserEventAt(2)),
    ("long_list", Blocker::UserEventAt(LONG_LIST - 2)),
    ("other_queue", Blocker::OtherQueue),
    ("same_queue", Blocker::SameQueue),
];

pub fn cases() -> Vec<Case> {
    let body = |t: &Test<'_>, row: &'static Row| {
        let run = |(name, blocker): (&str, Blocker)| t.variant(name, || waits(t, row, blocker));
        BLOCKERS.into_iter().try_for_each(run)
    };
    let case = |row: &'static Row| {
        let case = row
            .case("event.wait_list", WAITS_FOR_LIST, body)
            .about(format!(
                "Holds {} on one event of a list, and meanwhile rewrites its memory.",
                row.kind.function()
            ))
            .efforts(EFFORT, EFFORT);
        match row.kind {
            Kind::Task => case.khronos("test_events:userevents"),
            _ if is_main_command(row) => case.khronos("test_events:waitlists"),
            _ => case,
        }
    };
    let effort = Effort { seconds: 0.6, ..Effort::SMALL };
    let behind_kernel = Case::new("event.wait_list.behind_kernel", WAITS_FOR_LIST, |t| {
        let run = |row: &'static Row| t.variant(row.name, || waits(t, row, Blocker::Kernel));
        main_commands(t)?.into_iter().try_for_each(run)
    })
    .about("Holds transfers and maps of 1 MiB on the event of a kernel in the same queue.")
    .family("event.wait_list")
    .program(copying_kernel())
    .efforts(effort, effort)
    .khronos("test_events:waitlists");
    COMMANDS.iter().map(case).chain([behind_kernel]).collect()
}

fn waits(t: &Test<'_>, row: &'static Row, blocker: Blocker) -> Result {
    let (mut prepared, mut kernel) = match blocker {
        Blocker::Kernel => {
            let launch = COMMANDS.iter().find(|row| row.kind == Kind::NdRangeKernel);
            (row.prepare_large(t)?, Some(launch.expect("the table has one").prepare(t)?))
        }
        _ => (row.prepare(t)?, None),
    };
    let queue = match blocker {
        Blocker::SameQueue | Blocker::Kernel => loosest_queue(t.context, t.device)?,
        _ => t.queue.retain()?,
    };
    let (other_queue, writing_queue) = (t.new_queue()?, t.new_queue()?);
    let scratch = t.context.buffer(named!(CL_MEM_READ_WRITE), 4)?;
    let count = if matches!(blocker, Blocker::UserEventAt(3..)) { LONG_LIST - 1 } else { 2 };
    let markers = [&queue, &other_queue].into_iter().cycle().take(count).map(|it| it.marker(&[]));
    let completed: Vec<Event> = markers.collect::<cl::Result<_>>()?;
    queue.finish()?;
    other_queue.finish()?;

    let hold = Hold::new(t.context)?;
    let (index, incomplete) = match blocker {
        Blocker::UserEventAt(index) => (index, hold.event().retain()?),
        Blocker::OtherQueue => (1, other_queue.fill(&scratch, &0u32, 0, 4, &[hold.event()])?),
        Blocker::SameQueue => (1, queue.fill(&scratch, &0u32, 0, 4, &[hold.event()])?),
        Blocker::Kernel => {
            (1, enqueue(kernel.as_mut().expect("it is prepared"), &queue, &[hold.event()])?)
        }
    };
    other_queue.flush()?;
    let mut list: Vec<&Event> = completed.iter().collect();
    list.insert(index, &incomplete);
    let event = enqueue(&mut prepared, &queue, &list)?;
    queue.flush()?;
    hold.pause();

    let early_status = status(&event)?;
    let was_held = hold.is_closed();
    if was_held {
        let what = format!(
            "the status of a command whose wait list has an incomplete event at index {index}"
        );
        expect_status(t, what, &early_status, Allowed::between(CL_SUBMITTED, CL_QUEUED))?;
        rewrite_operands(t, &mut prepared, &writing_queue)?;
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
    prepared.expect_done(t)
}

/// Gives the memory of a held command other contents, which it must then work on.
fn rewrite_operands(t: &Test<'_>, prepared: &mut Prepared, queue: &Queue) -> Result {
    let kind = prepared.command.kind;
    if kind.is_map() || kind.is_unmap() || kind == Kind::SvmFree {
        return Ok(());
    }
    for (stream, memory) in [(2, &mut prepared.src), (3, &mut prepared.dst)] {
        // Host memory belongs to the command from the moment that it is enqueued.
        if memory.storage != Storage::Host {
            memory.rewrite(queue, &random_bytes(t, stream, memory.bytes().len()))?;
        }
    }
    Ok(())
}
