//! Acquire and release against work that is still pending, on either side.

use std::panic::Location;
use std::time::Duration;

use fixtures::events::{expect_complete, release_unstarted};
use fixtures::exchange::{Bits, Modelled, check_opencl};
use harness::cl::Event;
use harness::rules::prelude::*;
use harness::{Case, Depth, Hold, Result};

use super::{case, claim, data_tests, effort};
use crate::adapter::Adapter;
use crate::api::Api;
use crate::choice::sharing_adapters;
use crate::description::{Description, Kind};
use crate::functions::Direction::{self, Acquire, Release};
use crate::interop::{Interop, UserSync};
use crate::memory::Object;
use crate::rule::{RuleOfEach, rule_of_each};
use crate::shapes::samples_with_shared;
use crate::shared::{SHAPE, Shared};

const ACQUIRE_FOLLOWS: RuleOfEach = rule_of_each!(|extension| Rule {
    id: "sync.acquire",
    text: "Commands after an acquire follow all earlier Direct3D calls; with user sync, those that the user has finished.",
    section: api(extension.acquire),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
});

const RELEASE_PRECEDES: RuleOfEach = rule_of_each!(|extension| Rule {
    id: "sync.release",
    text: "Direct3D calls after a release follow its wait list and the work in its queue; with user sync, once its event is complete.",
    section: api(extension.release),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
});

const EVERY_QUEUE: RuleOfEach = rule_of_each!(|extension| Rule {
    id: "sync.every_queue",
    text: "It is the context that acquires an object, so any of its queues may use and release it.",
    section: api(extension.acquire),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
});

const WAIT_LIST: RuleOfEach = rule_of_each!(|extension| Rule {
    id: "wait_list.every_event",
    text: "An acquire or a release starts only when every event in its wait list is complete.",
    section: api(extension.acquire),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
});

/// How long OpenCL's work is held back. A release may well block for all of it.
const HELD: Duration = Duration::from_millis(100);

/// For a command that is expected to return at once, so that a busy machine still gets to see it wait.
const HELD_LONG: Duration = Duration::from_millis(500);

/// To keep it busy, Direct3D copies this many pixels or bytes square, this often.
const BUSY_SIDE: usize = 1024;
const QUICK_BUSY_COPIES: usize = 64;
const FULL_BUSY_COPIES: usize = 1024;

type Body = fn(&Interop<'_>, &mut Shared<'_>) -> Result;

pub fn cases(api: Api) -> Vec<Case> {
    let both = [
        in_both_modes(
            api,
            ("sync", "acquire_after_direct3d"),
            ACQUIRE_FOLLOWS,
            "Acquires just after many unflushed Direct3D copies, the last of which writes the resource",
            acquire_after_direct3d,
        ),
        in_both_modes(
            api,
            ("sync", "release_after_write"),
            RELEASE_PRECEDES,
            "Releases behind a held write in the same queue, and reads through Direct3D",
            |interop, shared| release_after_write(interop, shared, false),
        ),
        in_both_modes(
            api,
            ("sync", "release_after_other_queue"),
            RELEASE_PRECEDES,
            "Releases after the event of a held write in another queue, and reads through Direct3D",
            |interop, shared| release_after_write(interop, shared, true),
        ),
        in_both_modes(
            api,
            ("sync", "release_after_read"),
            RELEASE_PRECEDES,
            "Releases behind a held read, and writes through Direct3D",
            release_after_read,
        ),
        in_both_modes(
            api,
            ("sync", "acquired_for_every_queue"),
            EVERY_QUEUE,
            "Acquires on one queue, and reads, writes and releases on another",
            acquired_for_every_queue,
        ),
        in_both_modes(
            api,
            ("wait_list", "acquire"),
            WAIT_LIST,
            "Acquires with an incomplete event at each place in a wait list of three",
            |interop, shared| waits(interop, shared, Acquire),
        ),
        in_both_modes(
            api,
            ("wait_list", "release"),
            WAIT_LIST,
            "Releases with an incomplete event at each place in a wait list of three",
            |interop, shared| waits(interop, shared, Release),
        ),
    ];
    both.into_iter().flatten().collect()
}

/// A case without user sync, and one with it.
#[track_caller]
fn in_both_modes(
    api: Api,
    (topic, name): (&str, &str),
    rule: RuleOfEach,
    about: &str,
    body: Body,
) -> [Case; 2] {
    let source = Location::caller();
    [("driver_sync", UserSync::Absent), ("user_sync", UserSync::True)].map(|(mode, sync)| {
        let each_sample = move |adapter: &Adapter<'_>| {
            let interop = &Interop::with_sync(adapter, sync)?;
            samples_with_shared(api).iter().try_for_each(|(sample, shape)| {
                interop.variant(sample, || body(interop, &mut Shared::new(interop, shape, None)?))
            })
        };
        let case = case(api, (topic, &format!("{name}.{mode}")), rule.of(api), move |t| {
            sharing_adapters(t, api, each_sample)
        })
        .about(format!("{about}, with user sync {sync:?}."))
        .declared_at(source)
        .also([SHAPE.of(api)])
        .efforts(effort(0.4, 64), effort(0.4, 64));
        let is_usual = ["acquire_after_direct3d", "release_after_write"].contains(&name);
        let tests = match sync {
            UserSync::Absent if is_usual => data_tests(api),
            _ if api.is_dx9() && topic == "sync" => &["interop_user_sync"],
            _ => &[],
        };
        tests.iter().fold(case, |case, test| claim(case, api, test))
    })
}

/// The last of many unflushed Direct3D commands writes the resource.
fn acquire_after_direct3d(interop: &Interop<'_>, shared: &mut Shared<'_>) -> Result {
    let description = shared.description();
    let mut pending = Vec::new();
    // Direct3D 9 promises no copies between YUV surfaces; what a lock wrote may still be on its way.
    if description.format.is_planar() {
        shared.refill(Bits::ANY)?;
    } else {
        let size = match description.kind {
            Kind::Buffer => [BUSY_SIDE * BUSY_SIDE, 1, 1],
            Kind::Texture3d => [BUSY_SIDE / 4, BUSY_SIDE / 4, 16],
            Kind::Texture2d | Kind::Surface => [BUSY_SIDE, BUSY_SIDE, 1],
        };
        let large = Description { size, mips: 1, slices: 1, ..description };
        let (source, busy) =
            (interop.create(description)?, [interop.create(large)?, interop.create(large)?]);
        let contents = interop.noise(description.bytes(), Bits::ANY);
        busy[0].write(&interop.noise(large.bytes(), Bits::ANY))?;
        source.write(&contents)?;
        let is_full = interop.t.depth == Depth::Full;
        for copy in 0..if is_full { FULL_BUSY_COPIES } else { QUICK_BUSY_COPIES } {
            busy[1 - copy % 2].copy_from(&busy[copy % 2])?;
        }
        shared.refill_from(&source, &contents)?;
        pending.extend(busy.into_iter().chain([source]));
    }
    shared.acquire(shared.all())?;
    check_opencl(&interop.exchange, shared, "just after Direct3D was asked to write it")?;
    shared.release(shared.all())
}

fn ordinary_objects(interop: &Interop<'_>, shared: &Shared<'_>) -> Result<Vec<Object>> {
    shared.objects.iter().map(|object| interop.ordinary(object.part, shared.access)).collect()
}

/// Releases, and waits only if the context leaves that to its user.
fn release(interop: &Interop<'_>, shared: &mut Shared<'_>, after: &[&Event]) -> Result {
    let event = shared.enqueue(interop, Release, shared.all(), after)?;
    Ok(if interop.sync == UserSync::True { event.wait() } else { Ok(()) }?)
}

/// Direct3D must see what a held command writes, be it earlier in the queue or in the wait list.
fn release_after_write(
    interop: &Interop<'_>,
    shared: &mut Shared<'_>,
    is_elsewhere: bool,
) -> Result {
    let (other, sources) = (interop.with_new_queue()?, ordinary_objects(interop, shared)?);
    for (index, source) in sources.iter().enumerate() {
        let contents = interop.noise(source.part.rows.bytes(), Bits::ANY);
        interop.exchange.write(source, &contents)?;
        shared.expected_mut(index).copy_from_slice(contents.values());
    }
    shared.acquire(shared.all())?;
    interop.queue().finish()?;

    let (writer, hold) =
        (if is_elsewhere { &other } else { interop }, Hold::at_most(interop.context(), HELD)?);
    let copy = |(src, dst): (&Object, &Object)| writer.exchange.copy(src, dst, &[hold.event()]);
    let copies: Vec<Event> =
        sources.iter().zip(&shared.objects).map(copy).collect::<Result<_>>()?;
    if is_elsewhere {
        other.queue().flush()?;
    }
    let after: Vec<&Event> = copies.iter().filter(|_| is_elsewhere).collect();
    release(interop, shared, &after)?;
    let seen = shared.check_direct3d("just after a release that followed a held write");
    hold.release()?;
    other.queue().finish()?;
    seen
}

/// A held command must not see what Direct3D writes after the release.
fn release_after_read(interop: &Interop<'_>, shared: &mut Shared<'_>) -> Result {
    let targets = ordinary_objects(interop, shared)?;
    let before: Vec<Vec<u8>> = shared.all().map(|index| shared.expected(index).to_vec()).collect();
    shared.acquire(shared.all())?;
    let hold = Hold::at_most(interop.context(), HELD)?;
    for (src, dst) in shared.objects.iter().zip(&targets) {
        interop.exchange.copy(src, dst, &[hold.event()])?;
    }
    release(interop, shared, &[])?;
    shared.refill(Bits::ANY)?;
    interop.direct3d.finish()?;
    hold.release()?;
    for (target, expected) in targets.iter().zip(&before) {
        let what = "as a held command read it before the release";
        shared.compare(what, &target.part, &interop.exchange.read(target)?, expected)?;
    }
    interop.queue().finish()?;
    shared.check_direct3d("after Direct3D wrote it, just after a release")
}

fn acquired_for_every_queue(interop: &Interop<'_>, shared: &mut Shared<'_>) -> Result {
    let other = interop.with_new_queue()?;
    shared.enqueue(interop, Acquire, shared.all(), &[])?.wait()?;
    for index in shared.all() {
        let object = &shared.objects[index];
        let (found, what) =
            (other.exchange.read(object)?, "read on another queue than acquired it");
        shared.compare(what, &object.part, &found, shared.expected(index))?;
        let contents = interop.noise(object.part.rows.bytes(), Bits::ANY);
        other.exchange.write(object, &contents)?;
        shared.expected_mut(index).copy_from_slice(contents.values());
    }
    release(&other, shared, &[])?;
    shared.check_direct3d("after a release on another queue than acquired it")?;
    Ok(other.queue().finish()?)
}

/// The command must wait for an incomplete event, wherever that stands in its list.
fn waits(interop: &Interop<'_>, shared: &mut Shared<'_>, direction: Direction) -> Result {
    let completed = [interop.queue().marker(&[])?, interop.queue().marker(&[])?];
    let patience =
        if direction == Release && interop.sync != UserSync::True { HELD } else { HELD_LONG };
    for held in 0..=completed.len() {
        shared.refill(Bits::ANY)?;
        if direction == Release {
            shared.acquire(shared.all())?;
        }
        interop.queue().finish()?;
        let hold = Hold::at_most(interop.context(), patience)?;
        let mut list: Vec<&Event> = completed.iter().collect();
        list.insert(held, hold.event());
        let event = shared.enqueue(interop, direction, shared.all(), &list)?;
        interop.queue().flush()?;
        let name = interop.api.extension.enqueue_function(direction);
        let what = format!("{name}, whose event at index {held} is incomplete");
        interop.t.go_on(release_unstarted(interop.t, &what, hold, &[&event]))?;
        event.wait()?;
        expect_complete(interop.t, format_args!("{name} after the wait"), &event)?;
        if direction == Acquire {
            check_opencl(&interop.exchange, shared, "after an acquire that had to wait")?;
            shared.release(shared.all())?;
        }
        shared.check_direct3d("after a command that had to wait")?;
    }
    Ok(())
}
