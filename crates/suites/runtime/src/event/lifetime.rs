//! Events and queues that are released while commands still need them.
//!
//! Only events may be released while a user event holds a command. So a queue that is to be
//! released gets many commands instead, of which some are likely to be pending.

use fixtures::Site;
use fixtures::events::{
    backlog, ended_event, expect_complete, expect_one_call, listen, release_unstarted, status,
};
use fixtures::ordered_kernels::{self, OrderedKernels, first_values};
use fixtures::query::expect_handle;
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{self, Context, Event, Info, Queue, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Hold, Result, Test};

use super::callbacks::CALLED_ONCE;

const EVENT_STAYS: Rule = Rule {
    id: "event.lifetime.stays",
    text: "A released event goes on ordering commands until its own is complete and none waits \
           for it.",
    section: api("clReleaseEvent"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const QUEUE_STAYS: Rule = Rule {
    id: "queue.lifetime.stays",
    text: "The commands of a released queue all run, and their events stay valid.",
    section: api("clReleaseCommandQueue"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const CONTEXT_STAYS: Rule = Rule {
    id: "queue.lifetime.context_stays",
    text: "A released context lasts as long as the queues and other objects that were made in it.",
    section: api("clReleaseContext"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Not,
};

const EVENT_REFERENCES: Rule = Rule {
    id: "event.lifetime.references",
    text: "A new event has one reference; clRetainEvent adds one, and clReleaseEvent takes one.",
    section: api("clRetainEvent"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const QUEUE_REFERENCES: Rule = Rule {
    id: "queue.lifetime.references",
    text: "A new queue has one reference; clRetainCommandQueue adds one, and \
           clReleaseCommandQueue takes one.",
    section: api("clRetainCommandQueue"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const MANY: usize = 40;

pub fn cases() -> Vec<Case> {
    let released = [
        Case::new("event.lifetime.released_in_wait_list", EVENT_STAYS, released_in_wait_list)
            .about("Releases the events of 40 held kernels, each once the next waits for it."),
        Case::new("event.lifetime.released_while_pending", EVENT_STAYS, released_while_pending)
            .about("Releases the events of 130 kernels behind other work, and finishes the queue.")
            .khronos("test_events:event_release_before_done"),
        Case::new("event.lifetime.released_with_callback", EVENT_STAYS, released_with_callback)
            .about("Releases the event of a held kernel, which has a callback.")
            .also([CALLED_ONCE]),
        Case::new("event.lifetime.outlives_queue", QUEUE_STAYS, outlives_queue)
            .about("Puts an event in a wait list, and queries it, after its queue is released."),
        Case::new("queue.lifetime.released_with_commands", QUEUE_STAYS, released_with_commands)
            .about("Releases a queue just after enqueuing 40 kernels in it."),
        Case::new("queue.lifetime.outlives_context", CONTEXT_STAYS, outlives_context)
            .about("Runs a kernel in a queue whose context has been released."),
    ];
    let counted = [
        Case::new("event.lifetime.references", EVENT_REFERENCES, |t| {
            let event = ended_event(t.context, CL_COMPLETE)?;
            counts(t, event, named!(CL_EVENT_REFERENCE_COUNT), Event::retain, Event::release)
        })
        .about("Retains and releases a user event, and asks for its reference count."),
        Case::new("queue.lifetime.references", QUEUE_REFERENCES, |t| {
            let query = named!(CL_QUEUE_REFERENCE_COUNT);
            counts(t, t.new_queue()?, query, Queue::retain, Queue::release)
        })
        .about("Retains and releases an empty queue, and asks for its reference count.")
        .khronos("test_api:retain_queue_single")
        .khronos("test_api:retain_queue_multiple"),
    ];
    let released =
        released.map(|case| case.family("event.lifetime").program(ordered_kernels::source()));
    released.into_iter().chain(counted.map(|case| case.family("event.references"))).collect()
}

/// The object is idle, so that nothing else can change its count meanwhile.
fn counts<T: Info>(
    t: &Test<'_>,
    object: T,
    query: Named<cl_uint>,
    retain: fn(&T) -> cl::Result<T>,
    release: fn(T) -> cl::Result<()>,
) -> Result {
    let mut more: Vec<T> = Vec::new();
    for wanted in [0, 9, 4, 7, 0] {
        while more.len() < wanted {
            more.push(retain(&object)?);
        }
        more.drain(wanted..).try_for_each(release)?;
        let what = format!("{} with {wanted} more references than the first", query.name);
        t.expect(what, &object.info(query)?, Allowed::exactly(1 + wanted as cl_uint))?;
    }
    Ok(release(object)?)
}

/// Each event is released once the next command, in the other queue, has it in its list.
fn released_in_wait_list(t: &Test<'_>) -> Result {
    let queues = [t.new_queue()?, t.new_queue()?];
    let mut kernels = OrderedKernels::new(t, &t.queue)?;
    let hold = Hold::new(t.context)?;
    let mut last = hold.event().retain()?;
    for queue in queues.iter().cycle().take(MANY) {
        let next = kernels.enqueue(queue, &[&last])?;
        queue.flush()?;
        std::mem::replace(&mut last, next).release()?;
    }
    release_unstarted(t, "a command behind released events", hold, &[&last])?;
    last.release()?;
    queues.iter().try_for_each(|queue| queue.marker(&[])?.wait())?;
    kernels.expect_done(t, &t.queue)
}

fn released_while_pending(t: &Test<'_>) -> Result {
    let mut kernels = OrderedKernels::new(t, &t.queue)?;
    backlog(&Site::of(t)?)?;
    let mut events: Vec<Event> =
        (0..130).map(|_| kernels.enqueue(&t.queue, &[])).collect::<cl::Result<_>>()?;
    let last = events.pop().expect("there are kernels");
    events.into_iter().try_for_each(Event::release)?;
    status(&last)?;
    last.release()?;
    t.queue.finish()?;
    kernels.expect_done(t, &t.queue)
}

fn released_with_callback(t: &Test<'_>) -> Result {
    let mut kernels = OrderedKernels::new(t, &t.queue)?;
    let hold = Hold::new(t.context)?;
    let event = kernels.enqueue(&t.queue, &[hold.event()])?;
    let log = listen(&event, named!(CL_COMPLETE))?;
    event.release()?;
    hold.release()?;
    kernels.expect_done(t, &t.queue)?;
    let what = "the callback of a released event";
    t.under(&CALLED_ONCE, || expect_one_call(t, what, &log, Allowed::exactly(CL_COMPLETE)))
}

/// Returns the last of many commands in a queue that is gone.
fn enqueue_and_release_queue(t: &Test<'_>, kernels: &mut OrderedKernels) -> Result<Event> {
    let queue = t.new_queue()?;
    (1..MANY).try_for_each(|_| kernels.enqueue(&queue, &[]).map(drop))?;
    let last = kernels.enqueue(&queue, &[])?;
    queue.release()?;
    Ok(last)
}

fn released_with_commands(t: &Test<'_>) -> Result {
    let mut kernels = OrderedKernels::new(t, &t.queue)?;
    enqueue_and_release_queue(t, &mut kernels)?.wait()?;
    kernels.expect_done(t, &t.queue)
}

fn outlives_queue(t: &Test<'_>) -> Result {
    let mut kernels = OrderedKernels::new(t, &t.queue)?;
    let event = enqueue_and_release_queue(t, &mut kernels)?;
    kernels.enqueue(&t.queue, &[&event])?;
    kernels.expect_done(t, &t.queue)?;
    expect_complete(t, "a command whose queue was released", &event)?;
    expect_handle(t, &event, named!(CL_EVENT_CONTEXT), t.context)
}

fn outlives_context(t: &Test<'_>) -> Result {
    let context = Context::plain(t.device)?;
    let queue = context.queue(t.device, named!(0))?;
    let kernel = t.kernel_in(&context, "advance")?;
    let mut kernels = OrderedKernels::in_context(first_values(t, 0), &context, &queue, kernel)?;
    kernels.enqueue(&queue, &[])?;
    context.release()?;
    kernels.enqueue(&queue, &[])?;
    kernels.expect_done(t, &queue)
}
