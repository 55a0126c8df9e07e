//! Acquires and releases as commands: their events, and their order against pending work on either side.

use std::time::Duration;

use fixtures::events::{expect_complete, expect_one_call, listen, release_unstarted};
use fixtures::exchange::{Modelled, Object, READ_WRITE, Way};
use fixtures::query::{expect_handle, expect_value};
use harness::cl::sys::*;
use harness::cl::{Event, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Hold, Result};

use super::rounds::{ACQUIRED, RELEASED, round};
use super::{GL_EVENT, Scope, claims, effort, samples};
use crate::description::BUFFER;
use crate::interop::Interop;
use crate::native::{Api, GlContext};
use crate::shared::Shared;
use crate::wrapped::Operation::{self, Acquire, Release};
use crate::wrapped::Route;

const WAIT_LIST: Rule = Rule {
    id: "gl.order.wait_list",
    text: "An acquire or a release starts only when every event in its wait list is complete.",
    section: api("clEnqueueAcquireGLObjects"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const RELEASE_FOLLOWS: Rule = Rule {
    id: "gl.order.release",
    text: "Once a release is complete, so are the earlier commands of its in-order queue and those of its wait list.",
    section: api("clEnqueueReleaseGLObjects"),
    ..WAIT_LIST
};

const EVERY_QUEUE: Rule = Rule {
    id: "gl.order.every_queue",
    text: "It is the context that acquires an object, so any of its queues may use and release it.",
    ..WAIT_LIST
};

const NO_CURRENT_CONTEXT: Rule = Rule {
    id: "gl.order.no_current_context",
    text: "A thread on which no OpenGL context is current may acquire, use and release an object.",
    section: api("_synchronizing_access_to_memory_objects_shared_with_egl_or_opengl"),
    khronos: Khronos::Also,
    ..WAIT_LIST
};

const IMPLICIT_ACQUIRE: Rule = Rule {
    id: "gl.order.implicit_acquire",
    text: "With cl_khr_gl_event, commands after an acquire follow the earlier commands of the current OpenGL context.",
    khronos: Khronos::Also,
    ..WAIT_LIST
};

const IMPLICIT_RELEASE: Rule = Rule {
    id: "gl.order.implicit_release",
    text: "With cl_khr_gl_event, later commands of the current OpenGL context follow those before a release.",
    khronos: Khronos::Also,
    ..RELEASE_FOLLOWS
};

const NO_OBJECTS: Rule = Rule {
    id: "gl.order.no_objects",
    text: "An acquire or a release of no objects succeeds, and does nothing.",
    harm: Harm::ValidProgramFails,
    ..WAIT_LIST
};

const EVENT: Rule = Rule {
    id: "gl.event.command",
    text: "The event of an acquire or of a release has the type, the queue and the context of that command, and completes.",
    section: api("CL_COMMAND_ACQUIRE_GL_OBJECTS"),
    harm: Harm::Detail,
    ..WAIT_LIST
};

/// How long OpenCL's work is held back. A release may well block for all of it.
const HELD: Duration = Duration::from_millis(100);

type Body = fn(&mut Shared<'_>) -> Result;

/// Who makes OpenGL wait for a release.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Waiter {
    Application,
    Driver,
}

#[rustfmt::skip]
const ORDERS: [(&str, Rule, &str, Body); 5] = [
    ("release_after_write", RELEASE_FOLLOWS, "Releases behind a held write in the same queue, waits, and reads through OpenGL",
        |it| release_after_write(it, false, Waiter::Application)),
    ("release_after_other_queue", RELEASE_FOLLOWS, "Releases after the event of a held write in another queue, waits, and reads through OpenGL",
        |it| release_after_write(it, true, Waiter::Application)),
    ("release_after_read", RELEASE_FOLLOWS, "Releases behind a held read, waits, and writes through OpenGL",
        |it| release_after_read(it, Waiter::Application)),
    ("every_queue", EVERY_QUEUE, "Acquires on one queue, and writes and releases on another", every_queue),
    ("no_current_context", NO_CURRENT_CONTEXT, "Acquires, writes and releases while no OpenGL context is current", no_current_context),
];

#[rustfmt::skip]
const IMPLICIT: [(&str, Rule, &str, Body); 3] = [
    ("implicit_acquire", IMPLICIT_ACQUIRE, "Acquires just after much unflushed work of OpenGL, the last of which writes the object", implicit_acquire),
    ("implicit_release_after_write", IMPLICIT_RELEASE, "Releases behind a held write, and reads through OpenGL at once",
        |it| release_after_write(it, false, Waiter::Driver)),
    ("implicit_release_after_read", IMPLICIT_RELEASE, "Releases behind a held read, and writes through OpenGL at once",
        |it| release_after_read(it, Waiter::Driver)),
];

pub fn cases(api: Api) -> Vec<Case> {
    let scope = Scope::Gl(api);
    let of = |(name, rule, about, body): (&str, Rule, &str, Body)| {
        on_samples(scope, &format!("order.{name}"), rule, body).about(format!("{about}."))
    };
    let implicit = IMPLICIT.map(|row| claims(of(row).requires([GL_EVENT]), api, ["fence_sync"; 2]));
    let commands =
        [(scope, "order.", "event."), (Scope::EglImage(api), "egl_image.", "egl_image.event_of_")];
    let commands = commands.into_iter().flat_map(|(scope, order, event)| {
        Operation::BOTH.into_iter().flat_map(move |it| command_cases(scope, [order, event], it))
    });
    let of_order = |row: (&str, Rule, &str, Body)| {
        claims(of(row), api, [if row.1.id == NO_CURRENT_CONTEXT.id { "fence_sync" } else { "" }; 2])
    };
    ORDERS.map(of_order).into_iter().chain(implicit).chain(commands).collect()
}

fn command_cases(scope: Scope, [order, event]: [&str; 2], operation: Operation) -> [Case; 3] {
    let (name, function) = (operation.name(), operation.function(scope.route()));
    [
        on_samples(scope, &format!("{order}{name}_waits"), WAIT_LIST, move |it| {
            waits(it, operation)
        })
        .about(format!(
            "Calls {function} with an incomplete event at each place in a wait list of three."
        )),
        on_samples(scope, &format!("{order}{name}_no_objects"), NO_OBJECTS, move |it| {
            no_objects(it, operation)
        })
        .about(format!("Calls {function} with no objects, and then with some.")),
        on_samples(scope, &format!("{event}{name}"), EVENT, move |it| check_event(it, operation))
            .about(format!("Asks the event of {function} what it is, and sets a callback on it.")),
    ]
    .map(|case| case.call(function))
}

#[track_caller]
fn on_samples(
    scope: Scope,
    name: &str,
    rule: Rule,
    body: impl Fn(&mut Shared<'_>) -> Result + Send + Sync + 'static,
) -> Case {
    let each = move |interop: &Interop<'_>| {
        let variant = |it| interop.variant(it, || body(&mut Shared::new(interop, it)?));
        samples(scope.route()).into_iter().try_for_each(variant)
    };
    scope
        .case(name, rule, each)
        .also([ACQUIRED, RELEASED])
        .efforts(effort(0.5, 64), effort(0.5, 64))
}

/// Does `act` in place of `operation`, in a round in which OpenCL only reads.
fn in_round(
    shared: &mut Shared<'_>,
    operation: Operation,
    act: impl FnOnce(&mut Shared<'_>) -> Result,
) -> Result {
    let t = shared.interop.t;
    shared.refill()?;
    GlContext::finish()?;
    if operation == Release {
        shared.acquire(shared.all())?;
    }
    shared.interop.queue().finish()?;
    act(shared)?;
    if operation == Acquire {
        t.under(&ACQUIRED, || shared.check_opencl("after the acquire"))?;
        shared.release(shared.all())?;
    }
    shared.interop.queue().finish()?;
    t.under(&RELEASED, || shared.check_opengl("after the release"))
}

/// The command must wait for an incomplete event, wherever that stands in its list.
fn waits(shared: &mut Shared<'_>, operation: Operation) -> Result {
    let (interop, name) = (shared.interop, operation.function(shared.route));
    let completed = [interop.queue().marker(&[])?, interop.queue().marker(&[])?];
    (0..=completed.len()).try_for_each(|held| {
        in_round(shared, operation, |shared| {
            // With none current, a release has no reason to block.
            GlContext::release_current()?;
            let hold = Hold::at_most(interop.context(), 3 * HELD)?;
            let mut list: Vec<&Event> = completed.iter().collect();
            list.insert(held, hold.event());
            let event = shared.wrapped.enqueue(operation, &interop.exchange.site, &list)?;
            interop.queue().flush()?;
            let what = format!("{name}, whose event at index {held} is incomplete");
            interop.t.go_on(release_unstarted(interop.t, &what, hold, &[&event]))?;
            event.wait()?;
            interop.gl.make_current()?;
            expect_complete(interop.t, format_args!("{name} after the wait"), &event)
        })
    })
}

/// Whether a call that does nothing gives an event is not specified, so none is asked for.
fn no_objects(shared: &mut Shared<'_>, operation: Operation) -> Result {
    in_round(shared, operation, |shared| {
        shared
            .interop
            .t
            .must_accept(&NO_OBJECTS, || Ok(shared.wrapped.submit_plainly(operation, 0..0)?))?;
        Ok(shared.wrapped.submit_plainly(operation, shared.all())?)
    })
}

fn check_event(shared: &mut Shared<'_>, operation: Operation) -> Result {
    let (interop, t) = (shared.interop, shared.interop.t);
    in_round(shared, operation, |shared| {
        let event = &shared.wrapped.enqueue(operation, &interop.exchange.site, &[])?;
        let log = listen(event, named!(CL_COMPLETE))?;
        event.wait()?;
        let command_type = operation.command_type(shared.route).value;
        t.go_on(expect_value(t, event, named!(CL_EVENT_COMMAND_TYPE), command_type))?;
        t.go_on(expect_handle(t, event, named!(CL_EVENT_COMMAND_QUEUE), interop.queue()))?;
        t.go_on(expect_handle(t, event, named!(CL_EVENT_CONTEXT), interop.context()))?;
        t.go_on(expect_complete(t, "the command after the wait", event))?;
        t.go_on(expect_one_call(t, "its callback", &log, Allowed::exactly(CL_COMPLETE)))
    })
}

fn ordinary_objects(shared: &Shared<'_>) -> Result<Vec<Object>> {
    shared
        .objects
        .iter()
        .map(|it| shared.interop.exchange.ordinary(it.layout, READ_WRITE))
        .collect()
}

/// Ordinary objects with new contents, which the model takes on.
fn new_sources(shared: &mut Shared<'_>) -> Result<Vec<Object>> {
    let (sources, bits) = (ordinary_objects(shared)?, shared.description().format.bits());
    for (index, source) in sources.iter().enumerate() {
        let contents = shared.noise(source.layout.rows.bytes(), bits);
        shared.interop.exchange.write(source, &contents)?;
        shared.object_and_model(index).1.copy_from_slice(contents.values());
    }
    // Even a blocking write need not be complete, and another queue may read these.
    shared.interop.queue().finish()?;
    Ok(sources)
}

fn release(shared: &mut Shared<'_>, after: &[&Event], waiter: Waiter) -> Result {
    let event = shared.wrapped.enqueue(Release, &shared.interop.exchange.site, after)?;
    Ok(if waiter == Waiter::Application { event.wait() } else { Ok(()) }?)
}

/// OpenGL must see what a held command writes, be it earlier in the queue or in the wait list.
fn release_after_write(shared: &mut Shared<'_>, is_elsewhere: bool, waiter: Waiter) -> Result {
    let (interop, other) = (shared.interop, shared.interop.with_new_queue()?);
    let sources = new_sources(shared)?;
    shared.acquire(shared.all())?;
    interop.queue().finish()?;

    let (writer, hold) =
        (if is_elsewhere { &other } else { interop }, Hold::at_most(interop.context(), HELD)?);
    let copy = |(src, dst): (&Object, &Object)| writer.exchange.copy(src, dst, &[hold.event()]);
    let copies: Vec<Event> =
        sources.iter().zip(&shared.objects).map(copy).collect::<Result<_>>()?;
    other.queue().flush()?;
    let after: Vec<&Event> = copies.iter().filter(|_| is_elsewhere).collect();
    release(shared, &after, waiter)?;
    let seen = shared.check_opengl("just after a release that followed a held write");
    hold.release()?;
    other.queue().finish()?;
    seen
}

/// A held command must not see what OpenGL writes after the release.
fn release_after_read(shared: &mut Shared<'_>, waiter: Waiter) -> Result {
    let (interop, targets) = (shared.interop, ordinary_objects(shared)?);
    let before: Vec<Vec<u8>> =
        shared.all().map(|index| shared.object_and_model(index).1.to_vec()).collect();
    // A driver that shares by copying reads the object in the acquire, so that is held too.
    let hold = Hold::at_most(interop.context(), HELD)?;
    shared.wrapped.enqueue(Acquire, &interop.exchange.site, &[hold.event()])?;
    for (src, dst) in shared.objects.iter().zip(&targets) {
        interop.exchange.copy(src, dst, &[hold.event()])?;
    }
    release(shared, &[], waiter)?;
    shared.refill()?;
    GlContext::finish()?;
    hold.release()?;
    for (index, (target, expected)) in targets.iter().zip(&before).enumerate() {
        let what = "as a held command read it before the release";
        shared.compare_object(index, what, &interop.exchange.read(target)?, expected)?;
    }
    interop.queue().finish()?;
    shared.check_opengl("after OpenGL wrote it, just after a release")
}

/// Reads each acquired object, and writes it anew.
fn rewrite(shared: &mut Shared<'_>, interop: &Interop<'_>, when: &str) -> Result {
    for index in shared.all() {
        let (object, model) = shared.object_and_model(index);
        let (found, expected) = (interop.exchange.read(object)?, model.to_vec());
        shared.compare_object(index, &format!("read {when}"), &found, &expected)?;
    }
    let sources = new_sources(shared)?;
    for (src, dst) in sources.iter().zip(&shared.objects) {
        interop.exchange.copy(src, dst, &[])?;
    }
    Ok(shared.wrapped.enqueue(Release, &interop.exchange.site, &[])?.wait()?)
}

fn every_queue(shared: &mut Shared<'_>) -> Result {
    let (interop, other) = (shared.interop, shared.interop.with_new_queue()?);
    shared.wrapped.enqueue(Acquire, &interop.exchange.site, &[])?.wait()?;
    rewrite(shared, &other, "on another queue than acquired it")?;
    shared.check_opengl("after a release on another queue than acquired it")
}

fn no_current_context(shared: &mut Shared<'_>) -> Result {
    let interop = shared.interop;
    GlContext::release_current()?;
    shared.wrapped.submit_plainly(Acquire, shared.all())?;
    rewrite(shared, interop, "while no OpenGL context was current")?;
    interop.gl.make_current()?;
    shared.check_opengl("after a release while no context was current")?;
    shared.refill()?;
    round(shared, Way::Transfer)
}

fn implicit_acquire(shared: &mut Shared<'_>) -> Result {
    write_behind_work(shared, 32)?;
    shared.wrapped.submit_plainly(Acquire, shared.all())?;
    shared.check_opencl("just after OpenGL was asked to write it")?;
    shared.release(shared.all())
}

/// Gives the object new contents, which will most likely not be there for a while.
pub fn write_behind_work(shared: &mut Shared<'_>, draws: usize) -> Result {
    shared.interop.gl.keep_busy(draws)?;
    let is_drawn = shared.description().target != BUFFER && shared.route != Route::EglImage;
    if is_drawn { shared.redraw() } else { shared.refill() }
}
