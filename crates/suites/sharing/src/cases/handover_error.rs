//! Arguments that acquire and release must refuse, and the empty list that they must take.

use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::{Case, Result};

use super::{case, claim, handover_section};
use crate::api::Api;
use crate::functions::Direction::{self, Acquire, Release};
use crate::functions::{Handover, null, pointer_to};
use crate::rig::{Rig, rigs};
use crate::shapes::{Shape, samples};
use crate::shared::Shared;

/// Objects in the state that `direction` needs, after a valid acquire and release.
struct Ready<'a> {
    rig: &'a Rig<'a>,
    shared: Shared<'a>,
    direction: Direction,
}

type Provoke = fn(&mut Ready<'_>) -> Result;

const ERRORS: [(&str, Provoke); 8] = [
    ("empty_list", empty_list),
    ("count", count),
    ("null_object", null_object),
    ("ordinary_object", ordinary_object),
    ("null_queue", null_queue),
    ("plain_context", plain_context),
    ("wait_list", wait_list),
    ("wrong_state", wrong_state),
];

pub fn cases(api: Api) -> Vec<Case> {
    let mut cases = Vec::new();
    for direction in Direction::BOTH {
        for (name, provoke) in ERRORS {
            let each_sample = move |rig: &Rig<'_>| {
                samples(api).iter().try_for_each(|(sample, shape)| {
                    rig.variant(sample, || spoil(rig, shape, direction, provoke))
                })
            };
            let topic = format!("{}_error", direction.name());
            let case = case(api, (&topic, name), handover_section(api), move |t| {
                rigs(t, api, each_sample)
            })
            .family("sharing.handover_error");
            let is_misc = !api.is_dx9() && name == "wrong_state";
            cases.push(if is_misc { claim(case, api, "misc") } else { case });
        }
    }
    cases
}

fn spoil(rig: &Rig<'_>, shape: &Shape, direction: Direction, provoke: Provoke) -> Result {
    let mut shared = Shared::new(rig, shape, None)?;
    shared.hand_over(Acquire, shared.all())?;
    shared.hand_over(Release, shared.all())?;
    if direction == Release {
        shared.hand_over(Acquire, shared.all())?;
    }
    provoke(&mut Ready { rig, shared, direction })
}

impl Ready<'_> {
    fn refused(&self, what: &str, codes: &[cl_int], spoil: impl FnOnce(&mut Handover)) -> Result {
        let Ready { rig, shared, direction } = self;
        let mut handover = rig.handover(&[&shared.objects[0].memory], &[]);
        spoil(&mut handover);
        rig.t.expect_error(format_args!("{} {what}", rig.function_name(*direction)), codes, || {
            rig.functions.hand_over(*direction, &handover, Null)
        })
    }

    /// The valid call, which must still work after one that did nothing.
    fn proceed(&mut self) -> Result {
        self.shared.hand_over(self.direction, self.shared.all())
    }

    fn state_error(&self) -> cl_int {
        let extension = self.rig.api.extension;
        if self.direction == Acquire { extension.already_acquired } else { extension.not_acquired }
    }
}

/// Whether a call that does nothing gives an event is not specified, so none is asked for.
fn empty_list(ready: &mut Ready<'_>) -> Result {
    ready.rig.functions.hand_over(ready.direction, &ready.rig.handover(&[], &[]), Null)?;
    ready.proceed()
}

fn count(ready: &mut Ready<'_>) -> Result {
    ready.refused("with a list and a count of zero", &[CL_INVALID_VALUE], |call| {
        call.object_count = 0
    })?;
    ready.refused("with a count and no list", &[CL_INVALID_VALUE], |call| call.objects.clear())?;
    ready.proceed()
}

fn null_object(ready: &mut Ready<'_>) -> Result {
    ready
        .refused("with a null object", &[CL_INVALID_MEM_OBJECT], |call| call.objects = vec![null()])
}

fn ordinary_object(ready: &mut Ready<'_>) -> Result {
    let ordinary = ready.rig.ordinary(ready.shared.objects[0].part, ready.shared.access)?;
    let (object, mut codes) = (pointer_to(&ordinary.memory), vec![CL_INVALID_MEM_OBJECT]);
    // It has not been acquired either.
    codes.extend((ready.direction == Release).then(|| ready.state_error()));
    ready.refused("with an ordinary object", &codes, |call| call.objects = vec![object.clone()])?;
    ready.refused("with an ordinary object after a shared one", &codes, |call| {
        call.objects.push(object);
        call.object_count += 1;
    })
}

fn null_queue(ready: &mut Ready<'_>) -> Result {
    ready.refused("with a null queue", &[CL_INVALID_COMMAND_QUEUE], |call| call.queue = null())
}

fn plain_context(ready: &mut Ready<'_>) -> Result {
    let (queue, mut codes) = (pointer_to(&ready.rig.t.queue), vec![CL_INVALID_CONTEXT]);
    // That context has not acquired the object either.
    codes.extend((ready.direction == Release).then(|| ready.state_error()));
    ready.refused("on a queue whose context shares nothing", &codes, |call| call.queue = queue)
}

fn wait_list(ready: &mut Ready<'_>) -> Result {
    let (marker, codes) = (ready.rig.queue.marker(&[])?, [CL_INVALID_EVENT_WAIT_LIST]);
    let event = pointer_to(&marker);
    ready.refused("with a count of events and no list", &codes, |call| call.wait_count = 1)?;
    ready.refused("with events and a count of zero", &codes, |call| {
        call.waits = vec![event.clone()]
    })?;
    ready.refused("with a null event after a valid one", &codes, |call| {
        (call.wait_count, call.waits) = (2, vec![event, null()]);
    })?;
    ready.proceed()
}

fn wrong_state(ready: &mut Ready<'_>) -> Result {
    let codes = [ready.state_error()];
    ready.proceed()?;
    ready.refused("for a second time", &codes, |_| ())?;

    let (rig, resource) = (ready.rig, ready.rig.create(ready.shared.description())?);
    if ready.direction == Release {
        let fresh = rig.functions.wrap(&rig.wrapping(&resource, 0, ready.shared.access))?;
        ready.refused("for an object that was never acquired", &codes, |call| {
            call.objects = vec![pointer_to(&fresh)];
        })?;
    }
    // The wrong one comes last in a list whose first object is in the right state.
    if let [first, .., last] = &ready.shared.objects[..] {
        let objects = vec![pointer_to(&first.memory), pointer_to(&last.memory)];
        let back = if ready.direction == Acquire { Release } else { Acquire };
        ready.shared.hand_over(back, 0..1)?;
        ready.refused("for a second time, for the last of two objects", &codes, |call| {
            (call.object_count, call.objects) = (2, objects);
        })?;
    }
    Ok(())
}
