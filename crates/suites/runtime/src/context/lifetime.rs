//! A context lives until its references and its objects are gone.

use std::any::Any;

use harness::cl::arg::Properties;
use harness::cl::sys::*;
use harness::cl::{Context, Event, Program, call, named};
use harness::{Callbacks, Case, Requirement, Result, Test};

use super::SPEC;
use super::creation::{BYTES, expect_transfer};
use crate::device::check::expect_count;
use crate::device::features::V3_0;
use crate::device::work::SOURCE;

/// Makes something that keeps a context alive.
type Holder = fn(&Test<'_>, &Context) -> Result<Box<dyn Any>>;

const HOLDERS: [(&str, Holder, &[Requirement]); 5] = [
    ("reference", |_, context| Ok(Box::new(context.retain()?)), &[]),
    ("queue", |t, context| Ok(Box::new(context.queue(t.device, named!(0))?)), &[]),
    ("buffer", |_, context| Ok(Box::new(context.buffer(named!(0), BYTES)?)), &[]),
    ("user_event", user_event, &[]),
    (
        "program",
        |_, context| Ok(Box::new(Program::from_source(context, SOURCE)?)),
        &[Requirement::Compiler],
    ),
];

fn user_event(_: &Test<'_>, context: &Context) -> Result<Box<dyn Any>> {
    let event = Event::user(context)?;
    event.set_status(CL_COMPLETE)?;
    Ok(Box::new(event))
}

pub fn cases() -> Vec<Case> {
    let held = |(name, holder, requires): (&str, Holder, &[Requirement])| {
        Case::new(format!("context.destructor.after_{name}"), SPEC, move |t| destructors(t, holder))
            .family("context.destructor")
            .requires([V3_0])
            .requires(requires.iter().copied())
            .khronos("test_api:context_destructor_callback")
    };
    let references = [
        Case::new("context.references.count", SPEC, count),
        Case::new("context.references.released_in_use", SPEC, released_in_use),
    ];
    let references = references.map(|case| case.family("context.references"));
    references.into_iter().chain(HOLDERS.map(held)).collect()
}

fn count(t: &Test<'_>) -> Result {
    let context = Context::new(t.device, &Properties::default())?;
    let expect = |when: &str, count: usize| {
        expect_count(t, &context, named!(CL_CONTEXT_REFERENCE_COUNT), when, count)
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
    let context = Context::new(t.device, &Properties::default())?;
    let (queue, buffer) = (context.queue(t.device, named!(0))?, context.buffer(named!(0), BYTES)?);
    context.release()?;
    expect_transfer(t, &queue, &buffer)
}

/// They are called once each, the last first, and only when the holder has gone too.
fn destructors(t: &Test<'_>, holder: Holder) -> Result {
    let (context, log) = (Context::new(t.device, &Properties::default())?, Callbacks::default());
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
