//! The wait list and the event of an enqueued command-buffer.

use std::time::Instant;

use fixtures::Site;
use fixtures::command_buffer::{OUT_OF_ORDER, OUT_OF_ORDER_RECORDING, Recording, fit_site};
use fixtures::events::{
    expect_complete, expect_one_call, expect_status, expect_to_complete, listen, release_unstarted,
    status, wait_for_all,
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
use super::submission::while_pending;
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

const ONE_AFTER_THE_OTHER: Rule = Rule {
    id: "command_buffer.event.times_in_turn",
    text: "An enqueue of a command-buffer starts no earlier than the one that it follows has ended.",
    khronos: Khronos::Not,
    ..TIMES
};

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    vec![
        claims(case("event", "wait_list", WAITS, wait_list)
            .about("Enqueues behind three user events, of which each in turn is completed last."),
            "user_event_wait user_events_wait user_event_callback"),
        claims(case("event", "flush", COMPLETES, flush)
            .about("Flushes a command-buffer, and only asks for its status until it is complete."),
            "explicit_flush"),
        claims(case("event", "wait_for_events", COMPLETES, wait_for_events)
            .about("Waits for the events of one and of two command-buffers, and reads in another queue."),
            "clwaitforevents clwaitforevents_single"),
        claims(case("event", "callback", COMPLETES, callback)
            .about("Waits for the callback on the event of a command-buffer."),
            "return_event_callback"),
        case("event", "info", INFO, info)
            .about("Asks the event of a command-buffer for its type, queue, context and count."),
        claims(case("event", "info_of_empty", INFO, info_of_empty).also([COMPLETES])
            .about("Asks the same, and the status, of an empty one's event before and after a wait."),
            "event_info_command_type event_info_command_queue event_info_context \
             event_info_reference_count event_info_execution_status"),
        claims(case("event", "profiling", TIMES, |t| profiling(t, false)).also([ONE_AFTER_THE_OTHER])
            .about("Compares the times of two enqueues of a command-buffer."),
            "profiling"),
        claims(case("event", "profiling_substitute", TIMES, |t| profiling(t, true)).also([ONE_AFTER_THE_OTHER])
            .about("Compares the times of two enqueues, on a substitute queue that alone profiles.")
            .requires([ANY_SUBSTITUTE]),
            "profiling_substitute_queue"),
    ]
}

/// A variant with a new queue of each kind that command-buffers run on.
fn in_each_queue(t: &Test<'_>, name: &str, body: impl Fn(&Site) -> Result) -> Result {
    t.variant(name, || body(&fit_site(&Site::of(t)?, 0)?))?;
    if t.has(OUT_OF_ORDER_RECORDING)? {
        let name = format_args!("{name}-out_of_order");
        t.variant(name, || body(&fit_site(&Site::of(t)?, OUT_OF_ORDER)?))?;
    }
    Ok(())
}

fn wait_list(t: &Test<'_>) -> Result {
    (0..3).try_for_each(|place: usize| {
        in_each_queue(t, &format!("held{place}"), |site| {
            let mut blends = Blends::new(t, 1)?;
            let recording = blends.recorded_on(site, &PropertyList::default(), 0)?;
            let hold = Hold::new(t.context)?;
            let others = [Hold::new(t.context)?, Hold::new(t.context)?];
            let called = listen(hold.event(), named!(CL_COMPLETE))?;
            let mut after: Vec<&Event> = others.iter().map(Hold::event).collect();
            after.insert(place, hold.event());
            let event = recording.enqueue(&after)?;
            site.queue().flush()?;
            others.into_iter().try_for_each(Hold::release)?;
            t.go_on(release_unstarted(t, "a command-buffer", hold, &[&event]))?;
            event.wait()?;
            let complete = Allowed::exactly(CL_COMPLETE);
            expect_one_call(t, "the user event's callback", &called, complete)?;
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
    in_each_queue(t, "one_queue", |site| wait_for_both(t, [site, site]))?;
    in_each_queue(t, "two_queues", |site| wait_for_both(t, [site, &fit_site(site, 0)?]))
}

fn wait_for_both(t: &Test<'_>, sites: [&Site; 2]) -> Result {
    let (mut one, mut other) = (Blends::new(t, 1)?, Blends::new(t, 2)?);
    let none = &PropertyList::default();
    let (first, second) =
        (one.recorded_on(sites[0], none, 0)?, other.recorded_on(sites[1], none, 1)?);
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
    in_each_queue(t, "held", |site| {
        let mut blends = Blends::new(t, 1)?;
        let recording = blends.recorded_on(site, &PropertyList::default(), 0)?;
        let hold = Hold::new(t.context)?;
        let event = recording.enqueue(&[hold.event()])?;
        let called = listen(&event, named!(CL_COMPLETE))?;
        site.queue().flush()?;
        hold.release()?;
        let complete = Allowed::exactly(CL_COMPLETE);
        expect_one_call(t, "the command-buffer's callback", &called, complete)?;
        blends.expect_ran(t, &[0], "after the callback")
    })
}

fn expect_info(t: &Test<'_>, event: &Event, site: &Site) -> Result {
    let (query, kind) = (named!(CL_EVENT_COMMAND_TYPE), CL_COMMAND_COMMAND_BUFFER_KHR);
    t.go_on(expect_value(t, event, query, kind))?;
    t.go_on(expect_handle(t, event, named!(CL_EVENT_COMMAND_QUEUE), site.queue()))?;
    t.go_on(expect_handle(t, event, named!(CL_EVENT_CONTEXT), t.context))?;
    let held = Allowed::between(1, cl_uint::MAX);
    t.go_on(expect_allowed(t, event, named!(CL_EVENT_REFERENCE_COUNT), held))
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
            expect_info(t, event, site)
        })?;
    }
    Ok(())
}

fn info_of_empty(t: &Test<'_>) -> Result {
    let recording = Recording::new(&Site::of(t)?)?;
    recording.finalize()?;
    let event = &recording.enqueue(&[])?;
    t.variant("enqueued", || expect_info(t, event, &recording.site))?;
    t.under(&COMPLETES, || {
        let sound = Allowed::between(CL_COMPLETE, CL_QUEUED);
        expect_status(t, "the status of an empty command-buffer", &status(event)?, sound)?;
        event.wait()?;
        expect_complete(t, "an empty command-buffer that was waited for", event)
    })?;
    t.variant("complete", || expect_info(t, event, &recording.site))
}

fn profiling(t: &Test<'_>, is_substitute: bool) -> Result {
    t.variant("one_by_one", || two_profiled(t, is_substitute, false))?;
    t.variant("pending", || two_profiled(t, is_substitute, true))
}

fn two_profiled(t: &Test<'_>, is_substitute: bool, is_pending: bool) -> Result {
    let blends = Blends::new(t, 1)?;
    let site = fit_site(blends.site(), CL_QUEUE_PROFILING_ENABLE)?;
    let own = if is_substitute { blends.site() } else { &site };
    let properties = if is_pending { while_pending(t)? } else { PropertyList::default() };
    let (recording, began) = (blends.recorded_on(own, &properties, 0)?, Instant::now());
    let given = &[&site][..usize::from(is_substitute)];
    let first = recording.enqueue_on(given, &[])?;
    if !is_pending {
        site.queue().finish()?;
    }
    let second = recording.enqueue_on(given, &[&first])?;
    site.queue().finish()?;
    for (what, event) in [("the first enqueue", &first), ("the second enqueue", &second)] {
        expect_complete(t, what, event)?;
        t.go_on(expect_times(t, what, event, began))?;
    }
    let what = "the end of the first enqueue to the start of the second";
    let times = [&time(&first, END)?, &time(&second, START)?];
    t.under(&ONE_AFTER_THE_OTHER, || expect_gap(t, what, times, Allowed::between(0, i64::MAX)))
}
