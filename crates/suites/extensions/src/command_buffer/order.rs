//! The order of the commands within one command-buffer.

use fixtures::command::{Command, Kind};
use fixtures::command_buffer::{
    IN_ORDER_RECORDING, KNOWN_SIGNATURES, OUT_OF_ORDER, OUT_OF_ORDER_RECORDING, Recording,
    SyncPoint, fit_site,
};
use fixtures::properties::PropertyList;
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::blends::{Blends, case};
use super::claims;

pub const AS_IF_IN_TURN: Rule = Rule {
    id: "command_buffer.order",
    text: "Recorded commands that are ordered by an in-order queue, by sync-points or by barriers \
           give the same data as if they ran one at a time.",
    section: api("_command_buffers"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

/// Past what 8 bits can count.
const COMMANDS: usize = 300;

/// Each launch takes one of so many sources.
const SOURCES: usize = 7;

/// What makes a launch follow the one before it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Link {
    Queue,
    /// It stands last in a list of three, of which the others are of earlier launches.
    SyncPoint,
    Barrier,
    BarrierWithList,
    /// The launch waits for the barrier's own sync-point, too.
    SyncPointOfBarrier,
}

pub fn cases() -> Vec<Case> {
    #[track_caller]
    fn linked(name: &str, link: Link, words: &str) -> Case {
        let about = format!("Records {COMMANDS} launches that do not commute, ordered by {words}.");
        case("order", name, AS_IF_IN_TURN, move |t| chain(t, link)).about(about)
    }
    let barrier = |case: Case| claims(case.requires([KNOWN_SIGNATURES]), "barrier_wait_list");
    vec![
        linked("in_order_queue", Link::Queue, "their queue").requires([IN_ORDER_RECORDING]),
        claims(linked("sync_points", Link::SyncPoint, "sync-points"), "out_of_order"),
        barrier(linked("barrier", Link::Barrier, "barriers without a list")),
        barrier(linked("barrier_with_list", Link::BarrierWithList, "barriers with a list")),
        barrier(linked(
            "barrier_sync_point",
            Link::SyncPointOfBarrier,
            "the sync-points of barriers",
        )),
    ]
}

/// The queue is out of order wherever it can be, so that nothing but the link orders the launches.
fn chain(t: &Test<'_>, link: Link) -> Result {
    let mut blends = Blends::new(t, SOURCES as u64)?;
    let is_loose = link != Link::Queue && t.has(OUT_OF_ORDER_RECORDING)?;
    let site = fit_site(blends.site(), if is_loose { OUT_OF_ORDER } else { 0 })?;
    let recording = Recording::on(&[&site], &PropertyList::default())?;
    let (barrier, mut rng) = (Command::bare(Kind::Barrier, &site), t.rng(0));
    let ran: Vec<usize> = (0..COMMANDS).map(|_| rng.u32(..SOURCES as u32) as usize).collect();
    let mut sync_points: Vec<SyncPoint> = Vec::new();
    for n in &ran {
        let latest = Vec::from_iter(&sync_points[sync_points.len().saturating_sub(3)..]);
        let of_barrier = match link {
            Link::Queue | Link::SyncPoint => None,
            Link::BarrierWithList => Some(recording.record(&barrier, &latest)?),
            Link::Barrier | Link::SyncPointOfBarrier => Some(recording.record(&barrier, &[])?),
        };
        let after = match link {
            Link::SyncPoint => latest,
            Link::SyncPointOfBarrier => Vec::from_iter(&of_barrier),
            Link::Queue | Link::Barrier | Link::BarrierWithList => Vec::new(),
        };
        sync_points.push(recording.record(&blends.command(*n), &after)?);
    }
    (1..=2).try_for_each(|number| {
        recording.run()?;
        blends.expect_ran(t, &ran, &format!("after enqueue {number}"))
    })
}
