//! Acquire and release against work that is still pending, on either side.

use std::time::Duration;

use harness::cl::sys::*;
use harness::cl::{Event, Info, named};
use harness::oracle::Allowed;
use harness::{Case, Depth, Hold, Result};

use super::{case, claim, effort, handover_section};
use crate::adapter::{Adapter, sharing_adapters};
use crate::api::Api;
use crate::description::{Description, Kind};
use crate::functions::Direction::{self, Acquire, Release};
use crate::memory::Object;
use crate::noise::Bits;
use crate::rig::{Rig, UserSync};
use crate::shapes::samples_with_shared;
use crate::shared::Shared;

/// How long OpenCL's work is held back. A release may well block for all of it.
const HELD: Duration = Duration::from_millis(100);

/// For a command that is expected to return at once, so that a busy machine still gets to see it wait.
const HELD_LONG: Duration = Duration::from_millis(500);

/// Direct3D copies this many pixels or bytes square, this often, before it writes the resource.
const BALLAST_SIDE: usize = 1024;
const QUICK_BALLAST_COPIES: usize = 64;
const FULL_BALLAST_COPIES: usize = 1024;

type Body = fn(&Rig<'_>, &mut Shared<'_>) -> Result;

const BODIES: [(&str, &str, Body); 7] = [
    ("sync", "acquire_after_direct3d", acquire_after_direct3d),
    ("sync", "release_after_write", |rig, shared| release_after_write(rig, shared, false)),
    ("sync", "release_after_other_queue", |rig, shared| release_after_write(rig, shared, true)),
    ("sync", "release_after_read", release_after_read),
    ("sync", "acquired_for_every_queue", acquired_for_every_queue),
    ("wait_list", "acquire", |rig, shared| waits(rig, shared, Acquire)),
    ("wait_list", "release", |rig, shared| waits(rig, shared, Release)),
];

pub fn cases(api: Api) -> Vec<Case> {
    let mut cases = Vec::new();
    for (topic, name, body) in BODIES {
        for (mode, sync) in [("driver_sync", UserSync::Absent), ("user_sync", UserSync::On)] {
            let each_sample = move |adapter: &Adapter<'_>| {
                let rig = Rig::with_sync(adapter, sync)?;
                samples_with_shared(api).iter().try_for_each(|(sample, shape)| {
                    rig.variant(sample, || body(&rig, &mut Shared::new(&rig, shape, None)?))
                })
            };
            let case =
                case(api, (topic, &format!("{name}.{mode}")), handover_section(api), move |t| {
                    sharing_adapters(t, api, each_sample)
                });
            let case = case.efforts(effort(0.4, 64), effort(0.4, 64));
            let is_claimed = api.is_dx9() && topic == "sync";
            cases.push(if is_claimed { claim(case, api, "interop_user_sync") } else { case });
        }
    }
    cases
}

/// The last of many unflushed Direct3D commands writes the resource.
fn acquire_after_direct3d(rig: &Rig<'_>, shared: &mut Shared<'_>) -> Result {
    let description = shared.description();
    let mut pending = Vec::new();
    // Direct3D 9 promises no copies between YUV surfaces; what a lock wrote may still be on its way.
    if description.format.is_planar() {
        shared.refill(Bits::ANY)?;
    } else {
        let size = match description.kind {
            Kind::Buffer => [BALLAST_SIDE * BALLAST_SIDE, 1, 1],
            Kind::Texture3d => [BALLAST_SIDE / 4, BALLAST_SIDE / 4, 16],
            Kind::Texture2d | Kind::Surface => [BALLAST_SIDE, BALLAST_SIDE, 1],
        };
        let large = Description { size, mips: 1, slices: 1, ..description };
        let (source, ballast) =
            (rig.create(description)?, [rig.create(large)?, rig.create(large)?]);
        let contents = rig.noise(description.bytes(), Bits::ANY);
        ballast[0].write(&rig.noise(large.bytes(), Bits::ANY))?;
        source.write(&contents)?;
        let is_full = rig.t.depth == Depth::Full;
        for copy in 0..if is_full { FULL_BALLAST_COPIES } else { QUICK_BALLAST_COPIES } {
            ballast[1 - copy % 2].copy_from(&ballast[copy % 2])?;
        }
        shared.refill_from(&source, &contents)?;
        pending.extend(ballast.into_iter().chain([source]));
    }
    shared.hand_over(Acquire, shared.all())?;
    shared.check_opencl("just after Direct3D was asked to write it")?;
    shared.hand_over(Release, shared.all())
}

fn scratches(rig: &Rig<'_>, shared: &Shared<'_>) -> Result<Vec<Object>> {
    shared.objects.iter().map(|object| rig.ordinary(object.part, shared.access)).collect()
}

/// Releases, and waits only if the context leaves that to its user.
fn release(rig: &Rig<'_>, shared: &mut Shared<'_>, after: &[&Event]) -> Result {
    let event = shared.enqueue(rig, Release, shared.all(), after)?;
    Ok(if rig.sync == UserSync::On { event.wait() } else { Ok(()) }?)
}

/// Direct3D must see what a held command writes, be it earlier in the queue or in the wait list.
fn release_after_write(rig: &Rig<'_>, shared: &mut Shared<'_>, is_elsewhere: bool) -> Result {
    let (other, sources) = (rig.with_new_queue()?, scratches(rig, shared)?);
    for (index, source) in sources.iter().enumerate() {
        let contents = rig.noise(source.part.rows.bytes(), Bits::ANY);
        rig.write(source, &contents)?;
        shared.expected_mut(index).copy_from_slice(contents.values());
    }
    shared.hand_over(Acquire, shared.all())?;
    rig.queue.finish()?;

    let (writer, hold) =
        (if is_elsewhere { &other } else { rig }, Hold::at_most(rig.own_context(), HELD)?);
    let copy = |(from, to): (&Object, &Object)| writer.copy(from, to, &[hold.event()]);
    let copies: Vec<Event> =
        sources.iter().zip(&shared.objects).map(copy).collect::<Result<_>>()?;
    if is_elsewhere {
        other.queue.flush()?;
    }
    let after: Vec<&Event> = copies.iter().filter(|_| is_elsewhere).collect();
    release(rig, shared, &after)?;
    let seen = shared.check_direct3d("just after a release that followed a held write");
    hold.release()?;
    other.queue.finish()?;
    seen
}

/// A held command must not see what Direct3D writes after the release.
fn release_after_read(rig: &Rig<'_>, shared: &mut Shared<'_>) -> Result {
    let targets = scratches(rig, shared)?;
    let before: Vec<Vec<u8>> = shared.all().map(|index| shared.expected(index).to_vec()).collect();
    shared.hand_over(Acquire, shared.all())?;
    let hold = Hold::at_most(rig.own_context(), HELD)?;
    for (from, to) in shared.objects.iter().zip(&targets) {
        rig.copy(from, to, &[hold.event()])?;
    }
    release(rig, shared, &[])?;
    shared.refill(Bits::ANY)?;
    rig.direct3d.finish()?;
    hold.release()?;
    for (target, expected) in targets.iter().zip(&before) {
        let what = "as a held command read it before the release";
        shared.compare(what, &target.part, &rig.read(target)?, expected)?;
    }
    rig.queue.finish()?;
    shared.check_direct3d("after Direct3D wrote it, just after a release")
}

/// It is the context that acquires, so another of its queues may use and release the objects.
fn acquired_for_every_queue(rig: &Rig<'_>, shared: &mut Shared<'_>) -> Result {
    let other = rig.with_new_queue()?;
    shared.enqueue(rig, Acquire, shared.all(), &[])?.wait()?;
    for index in shared.all() {
        let object = &shared.objects[index];
        let (found, what) = (other.read(object)?, "read on another queue than acquired it");
        shared.compare(what, &object.part, &found, shared.expected(index))?;
        let contents = rig.noise(object.part.rows.bytes(), Bits::ANY);
        other.write(object, &contents)?;
        shared.expected_mut(index).copy_from_slice(contents.values());
    }
    release(&other, shared, &[])?;
    shared.check_direct3d("after a release on another queue than acquired it")?;
    Ok(other.queue.finish()?)
}

/// The command must wait for an incomplete event, wherever that stands in its list.
fn waits(rig: &Rig<'_>, shared: &mut Shared<'_>, direction: Direction) -> Result {
    let completed = [rig.queue.marker(&[])?, rig.queue.marker(&[])?];
    let patience = if direction == Release && rig.sync != UserSync::On { HELD } else { HELD_LONG };
    for held in 0..=completed.len() {
        shared.refill(Bits::ANY)?;
        if direction == Release {
            shared.hand_over(Acquire, shared.all())?;
        }
        rig.queue.finish()?;
        let hold = Hold::at_most(rig.own_context(), patience)?;
        let mut list: Vec<&Event> = completed.iter().collect();
        list.insert(held, hold.event());
        let event = shared.enqueue(rig, direction, shared.all(), &list)?;
        rig.queue.flush()?;
        hold.pause();
        let status = || event.info::<cl_int>(named!(CL_EVENT_COMMAND_EXECUTION_STATUS));
        let early = status()?;
        // A driver may block until the event is complete.
        if hold.is_closed() {
            let name = rig.function_name(direction);
            let what = format!("the status of {name}, whose event at index {held} is incomplete");
            rig.t.expect(what, &early, Allowed::between(CL_SUBMITTED, CL_QUEUED))?;
        }
        hold.release()?;
        event.wait()?;
        rig.t.expect("the status after waiting", &status()?, Allowed::exactly(CL_COMPLETE))?;
        if direction == Acquire {
            shared.check_opencl("after an acquire that had to wait")?;
            shared.hand_over(Release, shared.all())?;
        }
        shared.check_direct3d("after a command that had to wait")?;
    }
    Ok(())
}
