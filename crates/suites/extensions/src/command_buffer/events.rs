//! The wait list and the event of an enqueued command-buffer.

use std::time::Instant;

use fixtures::command_buffer::fit_site;
use fixtures::events::{
    expect_complete, expect_one_call, expect_to_complete, listen, release_unstarted, wait_for_all,
};
use fixtures::profiling::{END, START, expect_times, time};
use fixtures::properties::PropertyList;
use fixtures::query::{expect_allowed, expect_handle, expect_value};
use harness::cl::sys::*;
use harness::cl::{Event, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Hold, Result, Test, expect_gap};

use super::blends::{Blends, case};
use super::claims;
use super::substitution::ANY_SUBSTITUTE;

const WAITS: Rule = Rule {
    id: "command_buffer.event.waits",
    text: "A command-buffer starts only once every event of its wait list is complete.",
    section: api("clEnqueueCommandBufferKHR"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const COMPLETES: Rule = Rule {
    id: "command_buffer.event.completes",
    text: "The event of a flushed command-buffer completes, and calls its callbacks, once all of \
           its commands are done.",
    ..WAITS
};

const INFO: Rule = Rule {
    id: "command_buffer.event.info",
    text: "The event of a command-buffer has the type CL_COMMAND_COMMAND_BUFFER_KHR, and the queue \
           and the context that it was enqueued in.",
    section: api("CL_COMMAND_COMMAND_BUFFER_KHR"),
    harm: Harm::Detail,
    ..WAITS
};

const TIMES: Rule = Rule {
    id: "command_buffer.event.times",
    text: "On a profiling queue, each enqueue of a command-buffer has four times of its own, in order.",
    section: api("event-profiling-info-table"),
    harm: Harm::Detail,
    ..WAITS
};

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    vec![
        claims(case("event", "wait_list", WAITS, wait_list)
            .about("Enqueues behind three user events, of which each in turn is completed last."),
            "user_event_wait user_events_wait user_event_callback"),
        claims(case("event", "flush", COMPLETES, flush)
            .about("Flushes a command-buffer, and only asks for its status until it is complete."),
            "explicit_flush event_info_execution_status"),
        claims(case("event", "wait_for_events", COMPLETES, wait_for_events)
            .about("Waits for the events of one and of two command-buffers, and reads in another queue."),
            "clwaitforevents clwaitforevents_single"),
        claims(case("event", "callback", COMPLETES, callback)
            .about("Waits for the callback on the event of a command-buffer."),
            "return_event_callback"),
        claims(case("event", "info", INFO, info)
            .about("Asks the event of a command-buffer for its type, queue, context and count."),
            "event_info_command_type event_info_command_queue event_info_context \
             event_info_reference_count"),
        claims(case("event", "profiling", TIMES, |t| profiling(t, false))
            .about("Compares the times of two enqueues of a command-buffer."),
            "profiling"),
        claims(case("event", "profiling_substitute", TIMES, |t| profiling(t, true))
            .about("Compares the times of two enqueues, on a substitute queue that alone profiles.")
            .requires([ANY_SUBSTITUTE]),
            "profiling_substitute_queue"),
    ]
}

fn wait_list(t: &Test<'_>) -> Result {
    (0..3).try_for_each(|place: usize| {
        t.variant(format_args!("held{place}"), || {
            let mut blends = Blends::new(t, 1)?;
            let (recording, hold) = (blends.recorded(0)?, Hold::new(t.context)?);
            let others = [Hold::new(t.context)?, Hold::new(t.context)?];
            let called = listen(hold.event(), named!(CL_COMPLETE))?;
            let mut after: Vec<&Event> = others.iter().map(Hold::event).collect();
            after.insert(place, hold.event());
            let event = recording.enqueue(&after)?;
            recording.site.queue().flush()?;
            others.into_iter().try_for_each(Hold::release)?;
            t.go_on(release_unstarted(t, "a command-buffer", hold, &[&event]))?;
            event.wait()?;
            expect_one_call(
                t,
                "the user event's callback",
                &called,
                Allowed::exactly(CL_COMPLETE),
            )?;
            blends.expect_ran(t, &[0], "after the wait")
        })
    })
}

fn flush(t: &Test<'_>) -> Result {
    let mut blends = Blends::new(t, 1)?;
    let recording = blends.recorded(0)?;
    for number in 1..=2 {
        let event = recording.enqueue(&[])?;
        recording.site.queue().flush()?;
        expect_to_complete(t, "a flushed command-buffer", &event)?;
        blends.expect_ran(t, &[0], &format!("once enqueue {number} is complete"))?;
        recording.site.queue().finish()?;
    }
    Ok(())
}

fn wait_for_events(t: &Test<'_>) -> Result {
    let (mut one, mut other) = (Blends::new(t, 1)?, Blends::new(t, 2)?);
    let (first, second) = (one.recorded(0)?, other.recorded(1)?);
    let event = first.enqueue(&[])?;
    event.wait()?;
    t.go_on(expect_complete(t, "a command-buffer that was waited for", &event))?;
    one.expect_ran(t, &[0], "after a wait for one event")?;
    first.site.queue().finish()?;
    let events = [first.enqueue(&[])?, second.enqueue(&[])?];
    wait_for_all(&[&events[0], &events[1]])?;
    events
        .iter()
        .try_for_each(|it| t.go_on(expect_complete(t, "one of two command-buffers", it)))?;
    one.expect_ran(t, &[0], "of the first, after a wait for both")?;
    other.expect_ran(t, &[1], "of the second, after a wait for both")
}

fn callback(t: &Test<'_>) -> Result {
    let mut blends = Blends::new(t, 1)?;
    let (recording, hold) = (blends.recorded(0)?, Hold::new(t.context)?);
    let event = recording.enqueue(&[hold.event()])?;
    let called = listen(&event, named!(CL_COMPLETE))?;
    recording.site.queue().flush()?;
    hold.release()?;
    expect_one_call(t, "the command-buffer's callback", &called, Allowed::exactly(CL_COMPLETE))?;
    blends.expect_ran(t, &[0], "after the callback")
}

fn info(t: &Test<'_>) -> Result {
    let blends = Blends::new(t, 1)?;
    let recording = blends.recorded(0)?;
    let substitute = fit_site(blends.site(), 0)?;
    for (name, site, given) in
        [("own_queue", &recording.site, &[][..]), ("substitute", &substitute, &[&substitute])]
    {
        t.variant(name, || {
            let event = &recording.enqueue_on(given, &[])?;
            event.wait()?;
            site.queue().finish()?;
            let (query, kind) = (named!(CL_EVENT_COMMAND_TYPE), CL_COMMAND_COMMAND_BUFFER_KHR);
            t.go_on(expect_value(t, event, query, kind))?;
            t.go_on(expect_handle(t, event, named!(CL_EVENT_COMMAND_QUEUE), site.queue()))?;
            t.go_on(expect_handle(t, event, named!(CL_EVENT_CONTEXT), t.context))?;
            let held = Allowed::between(1, cl_uint::MAX);
            expect_allowed(t, event, named!(CL_EVENT_REFERENCE_COUNT), held)
        })?;
    }
    Ok(())
}

fn profiling(t: &Test<'_>, is_substitute: bool) -> Result {
    let blends = Blends::new(t, 1)?;
    let site = fit_site(blends.site(), CL_QUEUE_PROFILING_ENABLE)?;
    let own = if is_substitute { blends.site() } else { &site };
    let (recording, began) =
        (blends.recorded_on(own, &PropertyList::default(), 0)?, Instant::now());
    let run = || -> Result<Event> {
        let event = recording.enqueue_on(&[&site][..usize::from(is_substitute)], &[])?;
        event.wait()?;
        site.queue().finish()?;
        Ok(event)
    };
    let (first, second) = (run()?, run()?);
    t.go_on(expect_times(t, "the first enqueue", &first, began))?;
    t.go_on(expect_times(t, "the second enqueue", &second, began))?;
    let what = "the end of the first enqueue to the start of the second";
    expect_gap(
        t,
        what,
        [&time(&first, END)?, &time(&second, START)?],
        Allowed::between(0, i64::MAX),
    )
}
