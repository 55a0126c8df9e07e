//! What every enqueue takes, a queue and a wait list, and the ways to spoil them.

use harness::cl::arg::{Pointer, Pointers, Properties};
use harness::cl::sys::*;
use harness::cl::{self, Context, Event, Queue, named};
use harness::{Result, Test};

use super::null;

#[derive(Clone)]
pub struct Route {
    pub queue: Pointer,
    pub count: cl_uint,
    pub list: Pointers,
}

impl Route {
    pub fn new(queue: &Queue, after: &[&Event]) -> Route {
        let list = Pointers::of(after.iter().map(|event| Pointer::of(*event)));
        Route { queue: Pointer::of(queue), count: list.count(), list }
    }
}

/// Like `cl::enqueue!`, with the queue and the wait list of a [`Route`].
macro_rules! routed {
    ($route:expr => $name:ident($($arg:expr),*)) => {{
        let (route, event) = (&$route, harness::cl::arg::Out::<harness::cl::Event>::default());
        harness::cl::call!($name(route.queue.clone(), $($arg,)* route.count, &route.list, &event))
            .and_then(|()| event.take(stringify!($name)))
    }};
}
pub(crate) use routed;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detour {
    NullQueue,
    WrongKindQueue,
    ListLength,
    NullEvent,
    WrongKindEvent,
    ForeignEvent,
}

pub const DETOURS: [(&str, Detour, cl_int); 6] = [
    ("null_queue", Detour::NullQueue, CL_INVALID_COMMAND_QUEUE),
    ("wrong_kind_queue", Detour::WrongKindQueue, CL_INVALID_COMMAND_QUEUE),
    ("wait_list_length", Detour::ListLength, CL_INVALID_EVENT_WAIT_LIST),
    ("null_event", Detour::NullEvent, CL_INVALID_EVENT_WAIT_LIST),
    ("wrong_kind_event", Detour::WrongKindEvent, CL_INVALID_EVENT_WAIT_LIST),
    ("foreign_event", Detour::ForeignEvent, CL_INVALID_CONTEXT),
];

impl Detour {
    /// `call` must refuse each route that is spoiled in this way with `code`.
    pub fn expect_refusal<T>(
        self,
        t: &Test<'_>,
        code: cl_int,
        call: impl Fn(Route) -> cl::Result<T>,
    ) -> Result {
        let done = t.queue.marker(&[])?;
        t.queue.finish()?;
        let valid = Route::new(&t.queue, &[&done]);
        let refuse = |what: &str, route: Route| t.expect_error(what, &[code], || call(route));
        let second = |event: Pointer| Route {
            count: 2,
            list: Pointers::of([Pointer::of(&done), event]),
            ..valid.clone()
        };
        match self {
            Detour::NullQueue => refuse("a null queue", Route { queue: null(), ..valid }),
            Detour::WrongKindQueue => {
                refuse("a buffer as the queue", Route { queue: impostor(t)?, ..valid })
            }
            Detour::ListLength => {
                refuse("a wait list with a length of 0", Route { count: 0, ..valid.clone() })?;
                refuse("a null wait list of length 1", Route { list: Pointers::default(), ..valid })
            }
            Detour::NullEvent => refuse("a null event in the wait list", second(null())),
            Detour::WrongKindEvent => refuse("a buffer in the wait list", second(impostor(t)?)),
            Detour::ForeignEvent => {
                let context = Context::new(t.device, &Properties::default())?;
                let event = Event::user(&context)?;
                event.set_status(CL_COMPLETE)?;
                refuse("an event of another context", second(Pointer::of(&event)))
            }
        }
    }
}

/// A buffer, to stand for a handle of another kind. It has two references that are never given up,
/// so that a driver that is taken in cannot harm later cases through it.
pub fn impostor(t: &Test<'_>) -> Result<Pointer> {
    let buffer = t.context.buffer(named!(CL_MEM_READ_WRITE), 4)?;
    let pointer = Pointer::of(&buffer);
    std::mem::forget((buffer.retain()?, buffer));
    Ok(t.wrong_kind(pointer))
}

/// Makes an invalid handle.
pub type Invalid = fn(&Test<'_>) -> Result<Pointer>;

pub const INVALID_HANDLES: [(&str, Invalid); 2] =
    [("null", |_| Ok(null())), ("wrong_kind", impostor)];
