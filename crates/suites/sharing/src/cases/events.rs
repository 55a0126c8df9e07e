//! The event of an acquire or a release is an event like any other.

use harness::rules::prelude::*;
use harness::{Case, Result};

use super::{case, claim};
use crate::api::Api;
use crate::functions::Direction::{self, Acquire, Release};
use crate::interop::{Interop, each_interop};
use crate::rule::{RuleOfEach, rule_of_each};
use crate::shapes::{Shape, samples};
use crate::shared::{SHAPE, Shared};

const COUNTED: RuleOfEach = rule_of_each!(|_| Rule {
    id: "event.references",
    text: "The event of an acquire or of a release can be retained and released, before or after a wait for it.",
    section: api("clReleaseEvent"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
});

pub fn cases(api: Api) -> Vec<Case> {
    let of = |direction: Direction| {
        let each_sample = move |interop: &Interop<'_>| {
            samples(api).iter().try_for_each(|(name, shape)| {
                interop.variant(name, || let_go_of_events(interop, shape, direction))
            })
        };
        let function = api.extension.enqueue_function(direction);
        let case = case(api, ("event", direction.name()), COUNTED.of(api), move |t| {
            each_interop(t, api, each_sample)
        })
        .about(format!("Retains and releases the event of {function}, after a wait and at once."))
        .also([SHAPE.of(api)]);
        claim(case, api, if api.is_dx9() { "context_create" } else { "texture2d" })
    };
    Direction::BOTH.map(of).into()
}

fn let_go_of_events(interop: &Interop<'_>, shape: &Shape, direction: Direction) -> Result {
    let mut shared = Shared::new(interop, shape, None)?;
    for is_awaited in [true, false] {
        if direction == Release {
            shared.wrapped.submit_plainly(Acquire, shared.all())?;
        }
        let event = shared.enqueue(interop, direction, shared.all(), &[])?;
        if is_awaited {
            event.wait()?;
        }
        interop.t.checked(1);
        interop.t.must_accept(&COUNTED.of(interop.api), || {
            event.retain()?.release()?;
            Ok(event.release()?)
        })?;
        if direction == Acquire {
            shared.wrapped.submit_plainly(Release, shared.all())?;
        }
        interop.queue().finish()?;
    }
    Ok(())
}
