//! An update between two enqueues, while the first is held and has yet to start.

use fixtures::command_buffer::{MUTABLE_DISPATCH, SIMULTANEOUS_USE, with_flags};
use fixtures::events::wait_for_all;
use harness::cl::sys::*;
use harness::rules::prelude::*;
use harness::{Case, Hold, Result, Stop, Test};

use super::claims;
use super::dispatch::{Change, Dispatches, MOVABLE, State, case, updatable};
use crate::command_buffer::submission::Link;

const ONLY_LATER: Rule = Rule {
    id: "command_buffer.update.only_later_enqueues",
    text: "A command-buffer can be updated while an enqueue of it has yet to start (before mutable \
           dispatch 0.9.4, only with simultaneous use), and the update does not change that enqueue.",
    section: api("clUpdateMutableCommandsKHR"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    #[track_caller]
    fn row(name: &str, link: Link, is_simultaneous: bool, words: &str, test: &str) -> Case {
        let needs = [MOVABLE, SIMULTANEOUS_USE];
        let needs = &needs[..1 + usize::from(is_simultaneous)];
        let case = case("update_pending", name, ONLY_LATER, needs, move |t| twice(t, link, is_simultaneous));
        claims(case.about(format!("Updates between a held enqueue and another, {words}.")), test)
    }
    vec![
        row("in_order", Link::InOrderQueue, false, "in one in-order queue", "mutable_dispatch_in_order"),
        row("event", Link::Event, false, "which waits for its event", "mutable_dispatch_out_of_order"),
        row("other_queue", Link::EventOfOtherQueue, false, "which waits for it in another queue",
            "mutable_dispatch_cross_queue"),
        row("simultaneous_in_order", Link::InOrderQueue, true, "in order, with simultaneous use allowed",
            "mutable_dispatch_simultaneous_in_order"),
        row("simultaneous_out_of_order", Link::Event, true, "with no order between them",
            "mutable_dispatch_simultaneous_out_of_order"),
        row("simultaneous_other_queue", Link::EventOfOtherQueue, true, "in two queues with no order between them",
            "mutable_dispatch_simultaneous_cross_queue"),
    ]
}

fn twice(t: &Test<'_>, link: Link, is_simultaneous: bool) -> Result {
    // Earlier revisions leave an update of a pending command-buffer undefined without the flag.
    let is_early = MUTABLE_DISPATCH.revision(t.device)? < Some([0, 9, 4]);
    if is_early && !t.has(SIMULTANEOUS_USE)? {
        return Err(Stop::Skip(
            "the device lacks simultaneous use, which this needs before 0.9.4".into(),
        ));
    }
    let simultaneous =
        if is_simultaneous || is_early { CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR } else { 0 };
    let ([one, other], change) = (link.sites(t)?, Change::elsewhere(t, 0)?);
    let mut all =
        Dispatches::empty(t, &one, &with_flags(CL_COMMAND_BUFFER_MUTABLE_KHR | simultaneous))?;
    // Two queues may not write one buffer at once, so with only one buffer they stay in order.
    let change = if t.has(super::dispatch::NEW_ARGUMENTS)? { Change::Out(1) } else { change };
    let with_others = [change, Change::Src(Some(1)), Change::Value(1)];
    let changes = if matches!(change, Change::Out(_)) { &with_others } else { &with_others[..1] };
    all.record(t, State::first(2), updatable(change.field()))?;
    all.recording.finalize()?;
    let hold = Hold::new(t.context)?;
    let earlier = all.recording.enqueue(&[hold.event()])?;
    all.ran(all.states[0]);
    t.must_accept(&ONLY_LATER, || all.update(&[(0, changes)]))?;
    let is_shared = !matches!(change, Change::Out(_)) && link == Link::EventOfOtherQueue;
    let after =
        if is_simultaneous && !is_shared { Vec::new() } else { link.follow(&one, &earlier)? };
    let later = all.recording.enqueue_on(&[&other], &after)?;
    all.ran(all.states[0]);
    [&one, &other].iter().try_for_each(|site| site.queue().flush())?;
    hold.pause();
    hold.release()?;
    wait_for_all(&[&earlier, &later])?;
    [&one, &other].iter().try_for_each(|site| site.queue().finish())?;
    all.expect(t, "after both enqueues")
}
