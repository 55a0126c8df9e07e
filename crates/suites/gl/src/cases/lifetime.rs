//! A memory object and its object of OpenGL each end by themselves.

use fixtures::exchange::Way;
use fixtures::query::expect_counted;
use harness::cl::arg::Spelled;
use harness::cl::sys::*;
use harness::cl::{Context, Mem, call, named, trace};
use harness::rules::prelude::*;
use harness::{Callbacks, Case, Result};

use super::rounds::{ACQUIRED, RELEASED, rounds};
use super::{Scope, samples};
use crate::description::Description;
use crate::interop::Interop;
use crate::native::{Api, GlContext};
use crate::shared::{Shared, Sharing};
use crate::wrapped::{Operation, Route};

const COUNTED: Rule = Rule {
    id: "gl.lifetime.references",
    text: "A shared object is retained and released like any other, and is deleted when no reference and no command is left.",
    section: api("clReleaseMemObject"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const INDEPENDENT: Rule = Rule {
    id: "gl.lifetime.opengl_object",
    text: "An object of OpenGL outlives its memory objects, with its data, and a new memory object wraps what has the name then.",
    section: api("lifetime-of-shared-opencl-opengl-memory-objects"),
    harm: Harm::WrongResult,
    ..COUNTED
};

const DELETED: Rule = Rule {
    id: "gl.lifetime.deleted",
    text: "Using a memory object whose OpenGL object has been deleted may give errors or wrong data, but does not end the program.",
    harm: Harm::InvalidCall,
    ..INDEPENDENT
};

type Body = fn(&Interop<'_>, Sharing) -> Result;

#[rustfmt::skip]
const ROWS: [(&str, Rule, &str, Body); 5] = [
    ("references", COUNTED, "Retains and releases a shared object, uses it, and waits for its destructor callback", references),
    ("wrapped_again", INDEPENDENT, "Releases the memory objects, reads through OpenGL, and wraps the object again", wrapped_again),
    ("wrapped_twice", INDEPENDENT, "Has two memory objects of one object take turns, and releases one of them", wrapped_twice),
    ("redefined", INDEPENDENT, "Releases the memory objects, gives the object new storage of another size, and wraps it again", redefined),
    ("deleted", DELETED, "Deletes the object in OpenGL, and then acquires, reads and releases its memory objects", deleted),
];

pub fn cases(api: Api) -> Vec<Case> {
    let of = |(name, rule, about, body): (&str, Rule, &str, Body)| {
        let each = move |interop: &Interop<'_>| {
            samples(Route::Gl)
                .into_iter()
                .try_for_each(|it| interop.variant(it, || body(interop, it)))
        };
        Scope::Gl(api)
            .case(&format!("lifetime.{name}"), rule, each)
            .about(format!("{about}."))
            .also([ACQUIRED, RELEASED])
    };
    ROWS.map(of).into()
}

fn transfer(shared: &mut Shared<'_>) -> Result {
    rounds(shared, &[Way::Transfer])
}

fn references(interop: &Interop<'_>, sharing: Sharing) -> Result {
    let (t, mut shared, log) = (interop.t, Shared::new(interop, sharing)?, Callbacks::default());
    let memory = &shared.objects[0].memory;
    expect_counted(t, memory, named!(CL_MEM_REFERENCE_COUNT), Mem::retain, Mem::release)?;
    let listener = log.listener(1, Some(memory.as_ref()));
    // SAFETY: the listener is never freed.
    unsafe { call!(clSetMemObjectDestructorCallback(memory, Callbacks::on_object(), listener)) }?;
    t.under(&ACQUIRED, || round_of_transfers(&mut shared))?;
    drop(shared);
    t.expect_calls("the destructor callback of a shared object", &log, &[(1, 0)])
}

/// With no kernel, which might keep the object.
fn round_of_transfers(shared: &mut Shared<'_>) -> Result {
    super::rounds::round(shared, Way::Transfer)
}

/// Releases the memory objects.
fn unwrap(shared: &mut Shared<'_>) -> Result {
    let contents = shared.contents();
    shared.wrapped.parts.clear();
    shared.wrapped.objects.drain(..).try_for_each(|object| object.memory.release())?;
    shared.now_holds(&contents);
    shared.interop.queue().finish()?;
    let Spelled(exists, in_c) = shared.resource.exists()?;
    shared.interop.t.expect_that(
        "releasing the memory object deleted the OpenGL object",
        exists,
        || in_c,
    )
}

fn wrapped_again(interop: &Interop<'_>, sharing: Sharing) -> Result {
    let mut first = Shared::new(interop, sharing)?;
    round_of_transfers(&mut first)?;
    unwrap(&mut first)?;
    first.check_opengl("after its memory objects were released")?;
    transfer(&mut Shared::of(interop, first.resource.clone(), sharing)?)
}

fn wrapped_twice(interop: &Interop<'_>, sharing: Sharing) -> Result {
    let mut first = Shared::new(interop, sharing)?;
    let mut second = Shared::of(interop, first.resource.clone(), sharing)?;
    round_of_transfers(&mut second)?;
    first.now_holds(&second.contents());
    round_of_transfers(&mut first)?;
    second.now_holds(&first.contents());
    unwrap(&mut first)?;
    transfer(&mut second)
}

/// A driver must not remember what the name stood for.
fn redefined(interop: &Interop<'_>, sharing: Sharing) -> Result {
    let mut first = Shared::new(interop, sharing)?;
    round_of_transfers(&mut first)?;
    unwrap(&mut first)?;
    let Description { target, format, size, .. } = sharing.description;
    let larger = Description::new(target, format, size.map(|side| 2 * side + 1));
    transfer(&mut Shared::of(interop, first.resource.redefined(larger)?, larger.into())?)
}

/// In a context of its own, which this may leave unusable.
fn deleted(interop: &Interop<'_>, sharing: Sharing) -> Result {
    let own = interop.with_context(Context::new(interop.t.device, &interop.properties()?)?)?;
    let mut shared = Shared::new(&own, sharing)?;
    round_of_transfers(&mut shared)?;
    shared.wrapped.resource.delete()?;
    GlContext::finish()?;
    interop.t.taint();
    let any: Vec<cl_int> = (CL_INVALID_PROPERTY..=CL_SUCCESS).collect();
    let all = shared.all();
    if trace::expecting(&any, || shared.wrapped.submit_plainly(Operation::Acquire, all.clone()))
        .is_ok()
    {
        let _ = trace::expecting(&any, || own.exchange.read(&shared.objects[0]));
        let _ = trace::expecting(&any, || shared.wrapped.submit_plainly(Operation::Release, all));
    }
    let _ = trace::expecting(&any, || own.queue().finish());
    interop.t.checked(1);
    Ok(())
}
