//! A context lives until its references and its objects are gone.

use std::any::Any;

use fixtures::events::ended_event;
use fixtures::features::V3_0;
use fixtures::workload::SOURCE;
use harness::cl::sys::*;
use harness::cl::{Context, Info, Program, call, named};
use harness::rules::prelude::*;
use harness::{Callbacks, Case, Requirement, Result, Test};

use super::creation::{BYTES, expect_transfer};

const COUNTED: Rule = Rule {
    id: "context.references.count",
    text: "A new context has one reference; a retain adds one, and a release takes one away.",
    section: api("clRetainContext"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const KEPT_ALIVE: Rule = Rule {
    id: "context.references.kept_alive",
    text: "The queues and buffers of a released context go on working.",
    section: api("clReleaseContext"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const DESTRUCTORS: Rule = Rule {
    id: "context.destructor",
    text: "Destructor callbacks are called once each, the newest first, and only when the \
           context's references and objects have all been released.",
    section: api("clSetContextDestructorCallback"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
};

/// Makes something that keeps a context alive.
type Holder = fn(&Test<'_>, &Context) -> Result<Box<dyn Any>>;

#[track_caller]
fn held_by(name: &str, holder: Holder) -> Case {
    let what = name.replace('_', " ");
    Case::new(format!("context.destructor.after_{name}"), DESTRUCTORS, move |t| {
        destructors(t, holder)
    })
    .about(format!("Releases a context with three destructor callbacks, and then its last {what}."))
    .call("clSetContextDestructorCallback")
    .family("context.destructor")
    .requires([V3_0])
}

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("context.references.count", COUNTED, count)
            .about("Retains a context nine times and releases it again, asking for each count.")
            .family("context.references"),
        Case::new("context.references.released_in_use", KEPT_ALIVE, released_in_use)
            .about("Releases a context, and then writes and reads its buffer through its queue.")
            .family("context.references"),
        held_by("reference", |_, context| Ok(Box::new(context.retain()?)))
            .khronos("test_api:context_destructor_callback"),
        held_by("queue", |t, context| Ok(Box::new(context.queue(t.device, named!(0))?))),
        held_by("buffer", |_, context| Ok(Box::new(context.buffer(named!(0), BYTES)?))),
        held_by("user_event", |_, context| Ok(Box::new(ended_event(context, CL_COMPLETE)?))),
        held_by("program", |_, context| Ok(Box::new(Program::from_source(context, SOURCE)?)))
            .requires([Requirement::Compiler]),
    ]
}

fn count(t: &Test<'_>) -> Result {
    let context = Context::plain(t.device)?;
    let expect = |when: &str, count: usize| {
        let found = context.info::<cl_uint>(named!(CL_CONTEXT_REFERENCE_COUNT))?;
        t.expect_equal(format_args!("the reference count {when}"), &found, &[count as cl_uint])
    };
    expect("of a new context", 1)?;
    let mut others: Vec<Context> = Vec::new();
    while others.len() < 9 {
        others.push(context.retain()?);
        expect("after a retain", others.len() + 1)?;
    }
    while let Some(other) = others.pop() {
        other.release()?;
        expect("after a release", others.len() + 1)?;
    }
    Ok(())
}

fn released_in_use(t: &Test<'_>) -> Result {
    let context = Context::plain(t.device)?;
    let (queue, buffer) = (context.queue(t.device, named!(0))?, context.buffer(named!(0), BYTES)?);
    context.release()?;
    expect_transfer(t, &queue, &buffer)
}

fn destructors(t: &Test<'_>, holder: Holder) -> Result {
    let (context, log) = (Context::plain(t.device)?, Callbacks::default());
    for tag in 1..=3 {
        let listener = log.listener(tag, Some(context.as_ref()));
        // SAFETY: the listener is never freed.
        unsafe {
            call!(clSetContextDestructorCallback(&context, Callbacks::on_object(), listener))
        }?;
    }
    let held = holder(t, &context)?;
    context.release()?;
    t.expect_equal("destructor calls while the context is held", &log.count(), &[0])?;
    drop(held);
    t.expect_calls("destructor calls", &log, &[(3, 0), (2, 0), (1, 0)])
}
