//! The order of a command-buffer and of what is enqueued before or after it.
//!
//! The first of two submissions is held on a user event, so a second that fails to wait for it
//! starts early, and leaves other data.

use fixtures::Site;
use fixtures::command_buffer::{
    IN_ORDER_RECORDING, OUT_OF_ORDER, OUT_OF_ORDER_RECORDING, SIMULTANEOUS_USE, fit_site, is_since,
    with_flags,
};
use fixtures::events::{barrier, release_unstarted};
use fixtures::properties::PropertyList;
use harness::cl::Event;
use harness::cl::sys::*;
use harness::rules::prelude::*;
use harness::{Case, Hold, Result, Stop, Test};

use super::blends::{Blends, case};
use super::claims;
use super::replay::NOT_BEFORE;

pub const LIKE_A_COMMAND: Rule = Rule {
    id: "command_buffer.submission_order",
    text: "An enqueued command-buffer waits, and is waited for, as any command is: in an in-order \
           queue, through events, and at barriers.",
    section: api("clEnqueueCommandBufferKHR"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const NO_EFFECT: Rule = Rule {
    id: "command_buffer.interleaved",
    text: "Recording has no effect on a queue, which may take other commands and other \
           command-buffers meanwhile.",
    section: api("_command_buffers"),
    ..LIKE_A_COMMAND
};

/// What makes the second submission follow the first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Link {
    InOrderQueue,
    Event,
    Barrier,
    EventOfOtherQueue,
}

impl Link {
    pub const ALL: [(&str, Link); 4] = [
        ("in_order_queue", Link::InOrderQueue),
        ("event", Link::Event),
        ("barrier", Link::Barrier),
        ("other_queue", Link::EventOfOtherQueue),
    ];

    /// Of the first submission, and of the second. Their queues have the same properties.
    pub fn sites(self, t: &Test<'_>) -> Result<[Site; 2]> {
        if self == Link::InOrderQueue && !t.has(IN_ORDER_RECORDING)? {
            return Err(Stop::Skip("the device lacks command-buffers on in-order queues".into()));
        }
        let is_loose =
            matches!(self, Link::Event | Link::Barrier) && t.has(OUT_OF_ORDER_RECORDING)?;
        let new = || fit_site(&Site::of(t)?, if is_loose { OUT_OF_ORDER } else { 0 });
        let first = new()?;
        Ok([first.clone(), if self == Link::EventOfOtherQueue { new()? } else { first }])
    }

    /// Comes between the two, and gives the wait list of the second.
    pub fn follow<'e>(self, site: &Site, first: &'e Event) -> Result<Vec<&'e Event>> {
        if self == Link::Barrier {
            barrier(site.queue(), &[])?;
        }
        site.queue().flush()?;
        Ok(if matches!(self, Link::Event | Link::EventOfOtherQueue) { vec![first] } else { vec![] })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pair {
    AfterLaunch,
    BeforeLaunch,
    AfterAnother,
    AfterItself,
}

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    #[track_caller]
    fn pair(name: &str, pair: Pair, about: &'static str, tests: &str) -> Case {
        let body = move |t: &Test<'_>| {
            Link::ALL.iter().try_for_each(|(name, link)| t.variant(name, || in_turn(t, pair, *link)))
        };
        claims(case("submission", name, LIKE_A_COMMAND, body).about(about), tests)
    }
    vec![
        pair("after_launch", Pair::AfterLaunch, "Enqueues a command-buffer behind a held launch.",
            "command_buffer_wait_for_regular pipeline_in_order_deps pipeline_event_deps pipeline_barrier_deps"),
        pair("before_launch", Pair::BeforeLaunch, "Enqueues a launch behind a held command-buffer.",
            "regular_wait_for_command_buffer wait_for_sec_queue_event pipeline_in_order_deps \
             pipeline_event_deps pipeline_barrier_deps"),
        pair("after_another", Pair::AfterAnother, "Enqueues a command-buffer behind another, which is held.",
            "command_buffer_wait_for_sec_command_buffer wait_for_sec_queue_event"),
        pair("after_itself", Pair::AfterItself, "Enqueues a command-buffer again while it is held.",
            "command_buffer_wait_for_command_buffer pipeline_in_order_deps pipeline_event_deps \
             pipeline_barrier_deps"),
        claims(case("submission", "interleaved", NO_EFFECT, interleaved).also([NOT_BEFORE])
            .about("Enqueues launches and a command-buffer in a queue that is being recorded to."),
            "interleaved_enqueue"),
    ]
}

/// For a command-buffer that is to be enqueued while it is pending.
pub fn while_pending(t: &Test<'_>) -> Result<PropertyList> {
    if is_since(t.device, [0, 9, 8])? {
        Ok(PropertyList::default())
    } else if t.has(SIMULTANEOUS_USE)? {
        Ok(with_flags(CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR))
    } else {
        Err(Stop::Skip("the device lacks simultaneous use, which this needs before 0.9.8".into()))
    }
}

fn in_turn(t: &Test<'_>, pair: Pair, link: Link) -> Result {
    let (mut blends, [one, other]) = (Blends::new(t, 2)?, link.sites(t)?);
    let properties = if pair == Pair::AfterItself { while_pending(t)? } else { Default::default() };
    let first = blends.recorded_on(&one, &properties, 0)?;
    let second = blends.recorded_on(&other, &properties, 1)?;
    let hold = Hold::new(t.context)?;
    let earlier = match pair {
        Pair::AfterLaunch => blends.enqueue(&one, 0, &[hold.event()])?,
        _ => first.enqueue(&[hold.event()])?,
    };
    let after = link.follow(&one, &earlier)?;
    let later = match pair {
        Pair::BeforeLaunch => blends.enqueue(&other, 1, &after)?,
        Pair::AfterItself => first.enqueue_on(&[&other], &after)?,
        Pair::AfterLaunch | Pair::AfterAnother => second.enqueue(&after)?,
    };
    other.queue().flush()?;
    t.go_on(release_unstarted(
        t,
        "two submissions behind a user event",
        hold,
        &[&earlier, &later],
    ))?;
    later.wait()?;
    let ran = [0, usize::from(pair != Pair::AfterItself)];
    blends.expect_ran(t, &ran, "once the second submission is complete")?;
    Ok([one, other].iter().try_for_each(|site| site.queue().finish())?)
}

fn interleaved(t: &Test<'_>) -> Result {
    let mut blends = Blends::new(t, 4)?;
    let (site, none) = (fit_site(blends.site(), 0)?, PropertyList::default());
    let recording = fixtures::command_buffer::Recording::on(&[&site], &none)?;
    let first = recording.record(&blends.command(0), &[])?;
    blends.enqueue(&site, 1, &[])?.wait()?;
    let other = blends.recorded_on(&site, &none, 2)?;
    other.run()?;
    recording.record(&blends.command(3), &[&first])?;
    site.queue().finish()?;
    t.under(&NOT_BEFORE, || blends.expect_ran(t, &[1, 2], "while the first is being recorded"))?;
    recording.run()?;
    blends.expect_ran(t, &[0, 3], "after the first command-buffer")
}
