//! Events that are made from fence sync objects, of OpenGL and of EGL.

use fixtures::arguments::{List, handle, kept};
use fixtures::command::Submission;
use fixtures::errors::{Arguments, Row, change, context_rows, row, set};
use fixtures::events::{expect_complete, expect_status, status};
use fixtures::exchange::{Modelled, READ_WRITE};
use fixtures::query::{expect_handle, expect_value};
use fixtures::submit;
use harness::cl::arg::{Named, Null, Pointer, Spelled};
use harness::cl::sys::cl_egl::*;
use harness::cl::sys::*;
use harness::cl::{self, Event, GlFunctions, Host, Mem, create, named, trace};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Result};

use super::order::write_behind_work;
use super::{EGL_IMAGE, GL_EVENT, GL_SHARING, Scope, Valid, claims, effort, samples};
use crate::interop::{Interop, Setting};
use crate::native::{Api, Fence, FenceKind, GlContext};
use crate::shared::Shared;
use crate::wrapped::Operation::Acquire;
use crate::wrapped::Route;

/// What differs between the two kinds.
#[derive(Clone, Copy)]
struct Kind {
    fence: FenceKind,
    topic: &'static str,
    function: &'static str,
    command_type: Named<cl_command_type>,
    invalid_sync: &'static [cl_int],
    completes: Rule,
    queries: Rule,
}

const GL_COMPLETES: Rule = Rule {
    id: "gl.fence.completes",
    text: "An event that is made from a fence completes when the fence does, and an acquire can wait for it.",
    section: api("clCreateEventFromGLsyncKHR"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const GL_QUERIES: Rule = Rule {
    id: "gl.fence.queries",
    text: "An event that is made from a fence has the command type of a fence and no queue, and is submitted or complete.",
    harm: Harm::Detail,
    khronos: Khronos::Not,
    ..GL_COMPLETES
};

const OF_GL: Kind = Kind {
    fence: FenceKind::Gl,
    topic: "fence",
    function: "clCreateEventFromGLsyncKHR",
    command_type: named!(CL_COMMAND_GL_FENCE_SYNC_OBJECT_KHR),
    invalid_sync: &[CL_INVALID_GL_OBJECT],
    completes: GL_COMPLETES,
    queries: GL_QUERIES,
};

const OF_EGL: Kind = Kind {
    fence: FenceKind::Egl,
    topic: "egl_event",
    function: "clCreateEventFromEGLSyncKHR",
    command_type: named!(CL_COMMAND_EGL_FENCE_SYNC_OBJECT_KHR),
    invalid_sync: &[CL_INVALID_EGL_OBJECT_KHR],
    completes: Rule {
        id: "gl.egl_event.completes",
        section: api("clCreateEventFromEGLSyncKHR"),
        khronos: Khronos::Not,
        ..GL_COMPLETES
    },
    queries: Rule {
        id: "gl.egl_event.queries",
        section: api("clCreateEventFromEGLSyncKHR"),
        ..GL_QUERIES
    },
};

/// The arguments of the function.
struct Linking {
    fence: FenceKind,
    context: Pointer,
    sync: Pointer,
    display: Pointer,
    functions: GlFunctions,
}

impl Linking {
    fn new(interop: &Interop<'_>, fence: &Fence) -> Linking {
        let (sync, display) = (fence.sync.clone(), fence.display.clone());
        Linking {
            fence: fence.kind,
            context: handle(interop.context()),
            sync,
            display,
            functions: interop.functions,
        }
    }

    fn make(&self) -> cl::Result<Event> {
        let (context, sync, table) = (self.context.clone(), self.sync.clone(), self.functions);
        // SAFETY: only handles are passed.
        unsafe {
            match self.fence {
                FenceKind::Gl => {
                    create!(table => clCreateEventFromGLsyncKHR(context, sync.cast_mut()))
                }
                FenceKind::Egl => {
                    create!(table => clCreateEventFromEGLSyncKHR(context, sync, self.display.clone()))
                }
            }
        }
    }
}

/// A fence after the commands of the current context, and its event.
fn linked(interop: &Interop<'_>, kind: Kind) -> Result<(Fence, Event)> {
    link(interop, Fence::new(kind.fence, &interop.gl)?)
}

fn link(interop: &Interop<'_>, fence: Fence) -> Result<(Fence, Event)> {
    match Linking::new(interop, &fence).make() {
        // The specification asks for a context that shares, though the extension needs none.
        Err(error) if !interop.setting.shares && error.code() == Some(CL_INVALID_CONTEXT) => {
            Err(harness::Stop::Skip(format!("the device lacks {GL_SHARING}: {error}")))
        }
        made => Ok((fence, made?)),
    }
}

/// Only a fence that is still pending can show an event that completes too early. So `attempt` is
/// given more draws to put before its fence, until one is. If none is, the last will do.
fn pending(mut attempt: impl FnMut(usize) -> Result<(Fence, Event)>) -> Result<(Fence, Event)> {
    for draws in [8, 64] {
        let (fence, event) = attempt(draws)?;
        if !trace::paused(|| fence.is_signaled())?.0 {
            return Ok((fence, event));
        }
        fence.delete()?;
    }
    attempt(512)
}

fn behind_work(interop: &Interop<'_>, kind: Kind) -> Result<(Fence, Event)> {
    pending(|draws| interop.gl.keep_busy(draws).and_then(|()| linked(interop, kind)))
}

type Body = fn(&Interop<'_>, Kind) -> Result;

pub fn cases(api: Api) -> Vec<Case> {
    let mut cases = Vec::new();
    for (kind, scope) in [(OF_GL, Scope::Gl(api)), (OF_EGL, Scope::EglEvent(api))] {
        #[rustfmt::skip]
        let rows: [(&str, Rule, &str, Body); 5] = [
            ("queries", kind.queries, "and asks it what it is", queries),
            ("wait", kind.completes, "behind much work, and waits for it", wait),
            ("status", kind.completes, "behind much work, and compares its status with that of the fence", early_status),
            ("deleted", kind.completes, "behind much work, deletes the fence, and waits for the event", deleted),
            ("acquire", kind.completes, "behind a write in another OpenGL context, and acquires after it", acquire),
        ];
        let valid_cases = rows.map(|(name, rule, words, body)| {
            let case = scope
                .case(&format!("{}.{name}", kind.topic), rule, move |it| body(it, kind))
                .about(format!("Makes an event by {} {words}.", kind.function))
                .call(kind.function)
                .efforts(effort(0.5, 96), effort(0.5, 96));
            let is_claimed = kind.fence == FenceKind::Gl && ["acquire", "deleted"].contains(&name);
            claims(case, api, if is_claimed { ["fence_sync"; 2] } else { [""; 2] })
        });
        let more = (kind.fence == FenceKind::Gl).then_some(GL_EVENT);
        cases.extend(
            valid_cases.into_iter().chain(error_cases(scope, kind)).map(|it| it.requires(more)),
        );
    }
    cases
}

fn queries(interop: &Interop<'_>, kind: Kind) -> Result {
    interop.variant("queries", || {
        let (t, (fence, event)) = (interop.t, linked(interop, kind)?);
        t.go_on(expect_value(t, &event, named!(CL_EVENT_COMMAND_TYPE), kind.command_type.value))?;
        t.go_on(expect_handle(t, &event, named!(CL_EVENT_COMMAND_QUEUE), Null))?;
        t.go_on(expect_handle(t, &event, named!(CL_EVENT_CONTEXT), interop.context()))?;
        let allowed = Allowed::exactly(CL_SUBMITTED).or(Allowed::exactly(CL_COMPLETE));
        t.go_on(expect_status(t, "the status of the new event", &status(&event)?, allowed))?;
        event.wait()?;
        Ok(fence.delete()?)
    })
}

fn expect_signaled(interop: &Interop<'_>, fence: &Fence, when: &str) -> Result {
    let Spelled(is_signaled, in_c) = fence.is_signaled()?;
    interop.t.expect_that(format!("the fence is not signaled {when}"), is_signaled, || in_c)
}

fn wait(interop: &Interop<'_>, kind: Kind) -> Result {
    interop.variant("wait", || {
        let (fence, event) = behind_work(interop, kind)?;
        event.wait()?;
        expect_signaled(interop, &fence, "after a wait for its event")?;
        expect_complete(interop.t, "the event after the wait", &event)?;
        Ok(fence.delete()?)
    })
}

fn early_status(interop: &Interop<'_>, kind: Kind) -> Result {
    interop.variant("status", || {
        let (fence, event) = behind_work(interop, kind)?;
        let early = status(&event)?;
        if early.values()[0] == CL_COMPLETE {
            early.view().rest_on("the early status of the event");
            expect_signaled(interop, &fence, "though its event is complete")?;
        } else {
            expect_status(
                interop.t,
                "the status of a pending event",
                &early,
                Allowed::exactly(CL_SUBMITTED),
            )?;
        }
        event.wait()?;
        Ok(fence.delete()?)
    })
}

/// The event holds a reference to the fence.
fn deleted(interop: &Interop<'_>, kind: Kind) -> Result {
    interop.variant("deleted", || {
        let (fence, event) = behind_work(interop, kind)?;
        fence.delete()?;
        event.wait()?;
        expect_complete(interop.t, "the event of a deleted fence, after the wait", &event)
    })
}

/// The other context is not current at the acquire, so only the event can order the two.
fn acquire(interop: &Interop<'_>, kind: Kind) -> Result {
    let mut other = interop.clone();
    other.gl = interop.gl.sibling()?;
    let has_egl_images = kind.fence == FenceKind::Egl && interop.t.has(EGL_IMAGE)?;
    let routes = [(Route::Gl, interop.setting.shares), (Route::EglImage, has_egl_images)];
    for (route, _) in routes.into_iter().filter(|it| it.1) {
        for sharing in samples(route).into_iter().take(2) {
            let name = if route == Route::EglImage {
                format!("{sharing}-egl_image")
            } else {
                sharing.to_string()
            };
            other.variant(name, || {
                let mut shared = Shared::new(&other, sharing)?;
                let (fence, event) = pending(|draws| {
                    other.gl.make_current()?;
                    write_behind_work(&mut shared, draws)?;
                    let fence = Fence::new(kind.fence, &other.gl)?;
                    interop.gl.make_current()?;
                    link(interop, fence)
                })?;
                shared.wrapped.enqueue(Acquire, &interop.exchange.site, &[&event])?.wait()?;
                interop.t.go_on(expect_signaled(
                    interop,
                    &fence,
                    "after an acquire that waited for its event",
                ))?;
                shared.check_opencl("after an acquire that waited for a fence")?;
                shared.release(shared.all())?;
                Ok(fence.delete()?)
            })?;
        }
    }
    Ok(())
}

/// A command that is no acquire or release, and the fence whose event it must refuse.
struct Command {
    submission: Submission,
    buffer: Mem,
    setting: Setting,
}

type Enqueue = fn(&Command) -> cl::Result<Event>;

#[rustfmt::skip]
const COMMANDS: [(&str, &str, Enqueue); 3] = [
    // SAFETY: only handles are passed.
    ("clEnqueueMarkerWithWaitList", "marker", |it| unsafe { submit!(it.submission, clEnqueueMarkerWithWaitList()) }),
    // SAFETY: only handles are passed.
    ("clEnqueueBarrierWithWaitList", "barrier", |it| unsafe { submit!(it.submission, clEnqueueBarrierWithWaitList()) }),
    ("clEnqueueReadBuffer", "read", |it| {
        let mut host = Host::<u8>::new(4);
        // SAFETY: the block has this room, and the read blocks.
        unsafe { submit!(it.submission, clEnqueueReadBuffer(&it.buffer, named!(CL_TRUE), 0, 4, host.pointer())) }
    }),
];

#[rustfmt::skip]
fn error_cases(scope: Scope, kind: Kind) -> Vec<Case> {
    type Call = Arguments<Linking>;
    let link = [Valid::new(kind.function, "link", move |interop| {
        // This skips where no call is valid.
        let (fence, event) = linked(interop, kind)?;
        event.wait()?;
        Call::new(Linking::new(interop, &fence), |it| it.make())
    })];
    let rows = [
        Row { name: "plain_context", when: "context was not made from an OpenGL context", codes: &[CL_INVALID_CONTEXT],
            // A device may have EGL's fences without any context that shares.
            binds: if kind.fence == FenceKind::Egl { Binds::Never } else { Binds::Always }, requires: &[GL_SHARING],
            change: change(|t, call: &mut Call| call.context = handle(&t.context)), ..row() },
        Row { name: "null_sync", when: "sync is NULL", codes: kind.invalid_sync,
            change: change(|_, call: &mut Call| call.sync = Pointer::null()), ..row() },
    ];
    let commands = COMMANDS.map(|(function, name, enqueue)| {
        Valid::new(function, name, move |interop| {
            let (submission, buffer) = (Submission::new(&interop.exchange.site), interop.context().buffer(READ_WRITE, 4)?);
            let command = Command { submission, buffer, setting: interop.setting };
            Arguments::new(command, move |it| enqueue(it))
        })
    });
    let other_command = Row { name: "other_command", when: "event_wait_list holds an event that is made from a fence",
        codes: &[CL_INVALID_EVENT], section: Some(api(kind.function)),
        change: change(move |t, call: &mut Arguments<Command>| {
            let (_, event) = linked(&Interop::open(t, call.setting)?, kind)?;
            GlContext::finish()?;
            set(&mut call.submission.wait_list, List::of([kept(t, event)]))
        }), ..row() };
    let topic = &format!("{}_error", kind.topic);
    let of_link = context_rows(|call: &mut Call| &mut call.context).into_iter().chain(rows);
    of_link.map(|row| scope.error_case(topic, &link, row)).chain([scope.error_case(topic, &commands, other_command)]).collect()
}
