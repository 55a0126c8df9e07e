//! Events and queues that are released while commands still need them.
//!
//! Only events may be released while a user event holds a command, so a queue's commands are just
//! many.

use harness::cl::arg::{Named, Properties};
use harness::cl::sys::*;
use harness::cl::{self, Context, Event, Info, Queue, named};
use harness::oracle::Allowed;
use harness::{Case, Hold, Result, Test};

use super::EVENTS;
use super::calls::{expect_complete, expect_one_call, listen, release_unstarted};
use crate::queue::steps::{self, Steps};

const MANY: usize = 40;

pub fn cases() -> Vec<Case> {
    let case = |name: &str, spec: &'static str, body: fn(&Test<'_>) -> Result| {
        Case::new(name, spec, body).family("event.lifetime").program(steps::source())
    };
    let counted = |name: &str, spec: &'static str, body: fn(&Test<'_>) -> Result| {
        Case::new(name, spec, body).family("event.references")
    };
    vec![
        case("event.lifetime.released_in_wait_list", EVENTS, released_in_wait_list)
            .khronos("test_events:event_release_before_done"),
        case("event.lifetime.released_with_callback", EVENTS, released_with_callback),
        case("event.lifetime.outlives_queue", EVENTS, outlives_queue),
        case("queue.lifetime.released_with_commands", "API 5.1", released_with_commands),
        case("queue.lifetime.outlives_context", "API 5.1", outlives_context),
        counted("event.lifetime.references", EVENTS, |t| {
            let event = Event::user(t.context)?;
            event.set_status(CL_COMPLETE)?;
            counts(t, event, named!(CL_EVENT_REFERENCE_COUNT), Event::retain, Event::release)
        }),
        counted("queue.lifetime.references", "API 5.1", |t| {
            let query = named!(CL_QUEUE_REFERENCE_COUNT);
            counts(t, t.new_queue()?, query, Queue::retain, Queue::release)
        })
        .khronos("test_api:retain_queue_single")
        .khronos("test_api:retain_queue_multiple"),
    ]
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
    let mut steps = Steps::new(t, t.context, &t.queue, t.kernel("advance")?)?;
    let hold = Hold::new(t.context)?;
    let mut last = hold.event().retain()?;
    for queue in queues.iter().cycle().take(MANY) {
        let next = steps.enqueue(queue, &[&last])?;
        queue.flush()?;
        std::mem::replace(&mut last, next).release()?;
    }
    release_unstarted(t, "a command behind released events", hold, &[&last])?;
    last.release()?;
    queues.iter().try_for_each(|queue| queue.marker(&[])?.wait())?;
    steps.check(t, &t.queue)
}

fn released_with_callback(t: &Test<'_>) -> Result {
    let mut steps = Steps::new(t, t.context, &t.queue, t.kernel("advance")?)?;
    let hold = Hold::new(t.context)?;
    let event = steps.enqueue(&t.queue, &[hold.event()])?;
    let log = listen(&event, named!(CL_COMPLETE))?;
    event.release()?;
    hold.release()?;
    steps.check(t, &t.queue)?;
    expect_one_call(t, "the callback of a released event", &log, Allowed::exactly(CL_COMPLETE))
}

/// Returns the last of many commands in a queue that is gone.
fn abandon(t: &Test<'_>, steps: &mut Steps) -> Result<Event> {
    let queue = t.new_queue()?;
    (1..MANY).try_for_each(|_| steps.enqueue(&queue, &[]).map(drop))?;
    let last = steps.enqueue(&queue, &[])?;
    queue.release()?;
    Ok(last)
}

fn released_with_commands(t: &Test<'_>) -> Result {
    let mut steps = Steps::new(t, t.context, &t.queue, t.kernel("advance")?)?;
    abandon(t, &mut steps)?.wait()?;
    steps.check(t, &t.queue)
}

fn outlives_queue(t: &Test<'_>) -> Result {
    let mut steps = Steps::new(t, t.context, &t.queue, t.kernel("advance")?)?;
    let event = abandon(t, &mut steps)?;
    steps.enqueue(&t.queue, &[&event])?;
    steps.check(t, &t.queue)?;
    expect_complete(t, "a command whose queue was released", &event)?;
    t.expect_pointer("CL_EVENT_CONTEXT", event.info(named!(CL_EVENT_CONTEXT))?.view(), t.context)
}

/// A context lasts until the objects that are attached to it are released.
fn outlives_context(t: &Test<'_>) -> Result {
    let context = Context::new(t.device, &Properties::default())?;
    let queue = context.queue(t.device, named!(0))?;
    let mut steps = Steps::new(t, &context, &queue, t.kernel_in(&context, "advance")?)?;
    steps.enqueue(&queue, &[])?;
    context.release()?;
    steps.enqueue(&queue, &[])?;
    steps.check(t, &queue)
}
