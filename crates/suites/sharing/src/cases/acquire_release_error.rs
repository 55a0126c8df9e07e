//! Arguments that acquire and release must refuse, and the empty list that they must take.

use std::slice;

use fixtures::arguments::{List, handle, kept};
use fixtures::command::Submission;
use fixtures::errors::{self, Variants, change, enqueue_rows, row, set, variants};
use harness::cl::arg::{Null, Pointer};
use harness::cl::sys::*;
use harness::rules::prelude::*;
use harness::{Case, Result, Test, cl};

use super::{case, error_case, misc};
use crate::adapter::{Adapter, AdapterId};
use crate::api::Api;
use crate::choice::sharing_adapters;
use crate::functions::Direction::{self, Acquire, Release};
use crate::interop::Interop;
use crate::rule::{RuleOfEach, rule_of_each};
use crate::shapes::{Shape, samples};
use crate::shared::{SHAPE, Shared};
use crate::wrapped::Wrapped;

/// Its name is released.
const FAMILY: &str = "sharing.handover_error";

const EMPTY_LIST: RuleOfEach = rule_of_each!(|extension| Rule {
    id: "empty_list",
    text: "An acquire or a release of no objects succeeds, and does nothing.",
    section: api(extension.acquire),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Not,
});

/// A call on the first of some objects, which are all in the state that `direction` needs.
struct Call {
    direction: Direction,
    submission: Submission,
    mem_objects: List,
    wrapped: Wrapped,
    adapter: AdapterId,
}

type Row = errors::Row<Call>;

#[rustfmt::skip]
fn rows(api: Api, direction: Direction) -> Vec<Row> {
    let extension = api.extension;
    let (wrong_state_code, state) = match direction {
        Acquire => (&extension.already_acquired, "an object is acquired already"),
        Release => (&extension.not_acquired, "an object is not acquired"),
    };
    // What is wrong in these ways has not been acquired either.
    let or_unacquired = |code: cl_int| -> &'static [cl_int] {
        if direction == Release { vec![code, extension.not_acquired] } else { vec![code] }.leak()
    };
    let own = [
        Row { name: "count", when: "only one of mem_objects and num_objects is given",
            codes: &[CL_INVALID_VALUE], change: variants(count), ..row() },
        Row { name: "null_object", when: "an object in mem_objects is NULL",
            codes: &[CL_INVALID_MEM_OBJECT],
            change: change(|_, call: &mut Call| call.mem_objects.items[0] = Pointer::null()), ..row() },
        Row { name: "ordinary_object", when: "an object in mem_objects is not shared",
            codes: or_unacquired(CL_INVALID_MEM_OBJECT), change: variants(ordinary_object), ..row() },
        Row { name: "plain_context", when: "the context of command_queue shares nothing",
            codes: or_unacquired(CL_INVALID_CONTEXT),
            change: change(|t, call: &mut Call| call.submission.queue = handle(&t.queue)), ..row() },
        Row { name: "wrong_state", when: state, codes: slice::from_ref(wrong_state_code),
            claims: misc(api), change: variants(move |v| wrong_state(v, direction)), ..row() },
    ];
    let inherited = |name: &str| {
        enqueue_rows(&[]).into_iter().find(|row: &Row| row.name == name).expect("every enqueue has it")
    };
    let wait_list = Row { name: "wait_list",
        when: "event_wait_list disagrees with its length, or holds NULL",
        codes: &[CL_INVALID_EVENT_WAIT_LIST],
        change: inherited("wait_list_length").change.and(inherited("null_event").change), ..row() };
    own.into_iter().chain([inherited("null_queue"), wait_list]).collect()
}

pub fn cases(api: Api) -> Vec<Case> {
    let mut cases = Vec::new();
    for direction in Direction::BOTH {
        let topic = &format!("{}_error", direction.name());
        let function = api.extension.enqueue_function(direction);
        let body = move |t: &Test<'_>| sharing_adapters(t, api, |it| empty_list(it, direction));
        cases.push(
            case(api, (topic, "empty_list"), EMPTY_LIST.of(api), body)
                .about(format!("Calls {function} with no objects, and then with some."))
                .call(function),
        );
        let each_sample = move |adapter: AdapterId| {
            let valid = |(name, shape): (&str, Shape)| {
                adapter.valid_call(function, name, move |it| Call::new(it, &shape, direction))
            };
            Vec::from(samples(api).map(valid))
        };
        let of = |row: Row| error_case(api, topic, &[function], row, each_sample);
        cases.extend(rows(api, direction).into_iter().map(of));
    }
    cases.into_iter().map(|case| case.also([SHAPE.of(api)]).family(FAMILY)).collect()
}

impl Call {
    fn new(adapter: &Adapter<'_>, shape: &Shape, direction: Direction) -> Result<Call> {
        let interop = Interop::common(adapter)?;
        let mut wrapped = Shared::new(&interop, shape, None)?.wrapped;
        // Objects that have been through both calls, which new ones have not.
        let earlier = [Acquire, Release, Acquire];
        for earlier in &earlier[..if direction == Acquire { 2 } else { 3 }] {
            wrapped.submit_plainly(*earlier, wrapped.all())?;
        }
        let (submission, mem_objects) =
            (Submission::new(&interop.exchange.site), wrapped.list(0..1));
        Ok(Call { direction, submission, mem_objects, wrapped, adapter: adapter.id() })
    }

    /// The valid call on every object.
    fn make_on_all(&mut self) -> Result {
        Ok(self.wrapped.submit_plainly(self.direction, self.wrapped.all())?)
    }

    fn interop<'a>(&self, t: &'a Test<'a>) -> Result<Interop<'a>> {
        Interop::common(&self.adapter.open(t)?)
    }
}

impl errors::Call for Call {
    fn make(&mut self) -> cl::Result<()> {
        self.wrapped.functions.enqueue(self.direction, &self.submission, &self.mem_objects, Null)
    }

    fn after_valid_call(mut self, _: &Test<'_>) -> Result<Option<Self>> {
        self.wrapped.submit_plainly(self.direction.opposite(), 0..1)?;
        Ok(Some(self))
    }

    /// The valid call must still work. But nothing says what becomes of the valid objects of a
    /// list that is refused for another.
    fn expect_unchanged(&mut self, _: &Test<'_>) -> Result {
        let is_done = self.wrapped.is_acquired.contains(&(self.direction == Acquire));
        if is_done || self.mem_objects.count > 1 { Ok(()) } else { self.make_on_all() }
    }
}

impl errors::Enqueue for Call {
    fn submission(&mut self) -> &mut Submission {
        &mut self.submission
    }
}

/// Whether a call that does nothing gives an event is not specified, so none is asked for.
fn empty_list(adapter: &Adapter<'_>, direction: Direction) -> Result {
    samples(adapter.api).iter().try_for_each(|(name, shape)| {
        adapter.variant(name, || {
            let mut call = Call::new(adapter, shape, direction)?;
            adapter.t.checked(1);
            adapter.t.must_accept(&EMPTY_LIST.of(adapter.api), || {
                call.wrapped.submit_plainly(direction, 0..0)?;
                call.make_on_all()
            })
        })
    })
}

fn count(v: &Variants<'_, Call>) -> Result {
    v.refuses("no_count", |call| call.mem_objects.count = 0)?;
    v.refuses("no_list", |call| call.mem_objects.items.clear())
}

fn ordinary_object(v: &Variants<'_, Call>) -> Result {
    [("alone", 0), ("after_shared", 1)].into_iter().try_for_each(|(name, shared)| {
        v.refuses(name, |call| {
            let (part, access) = (call.wrapped.objects[0].part, call.wrapped.access);
            let ordinary =
                kept(v.t, call.interop(v.t)?.exchange.ordinary(part.layout(), access)?.memory);
            let items = call.wrapped.list(0..shared).items.into_iter().chain([ordinary]);
            set(&mut call.mem_objects, List::of(items))
        })
    })
}

fn wrong_state(v: &Variants<'_, Call>, direction: Direction) -> Result {
    v.refuses("second_time", Call::make_on_all)?;
    if direction == Release {
        v.refuses("never_acquired", |call| {
            let interop = call.interop(v.t)?;
            let resource = interop.create(call.wrapped.resource.description())?;
            let wrapping = interop.wrapping(&resource, 0, call.wrapped.access);
            v.t.keep_alive(resource);
            set(&mut call.mem_objects.items[0], kept(v.t, interop.functions.wrap(&wrapping)?))
        })?;
    }
    // The first object is in the right state, where there are several.
    v.refuses("last_of_list", |call| {
        let last = call.wrapped.objects.len() - 1;
        call.wrapped.submit_plainly(direction, last..last + 1)?;
        set(&mut call.mem_objects, call.wrapped.list(call.wrapped.all()))
    })
}
