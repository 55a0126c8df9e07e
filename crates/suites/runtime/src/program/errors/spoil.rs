//! Ways to spoil a call that take more than a line.

use std::mem::ManuallyDrop;

use harness::Result;
use harness::cl::arg::{Arg, Null, Properties, Spelled};
use harness::cl::sys::*;
use harness::cl::{Context, Host, Program, named};

use super::targets::FIRST;
use crate::program::Site;
use crate::program::binary::reload;
use crate::program::call::{Call, List, Pointer, c_text, pointer};
use crate::program::site::probe;
use crate::program::state::State;

/// A buffer, to pass where another kind of object belongs. It is never released, since a driver
/// that takes it for something else may have damaged it.
pub fn wrong_kind(s: &Site<'_>) -> Result<Pointer> {
    let buffer = ManuallyDrop::new(s.context.buffer(named!(CL_MEM_READ_WRITE), 64)?);
    Ok(s.t.wrong_kind(Spelled((&*buffer).raw(), format!("(void *){}", (&*buffer).spell()))))
}

pub fn null_handle(_: &Site<'_>, call: &mut Call) -> Result {
    call.handle = pointer(Null);
    Ok(())
}

/// Makes the call on another program.
pub fn on(call: &mut Call, program: Program) -> Result {
    call.handle = call.keep(program);
    Ok(())
}

/// Makes `program` the only header or input.
pub fn with_item(call: &mut Call, program: Program) -> Result {
    call.items = List::of([call.keep(program)]);
    Ok(())
}

pub fn fresh(s: &Site<'_>) -> Result<Program> {
    s.source(&probe(FIRST))
}

pub fn broken(s: &Site<'_>) -> Result<Program> {
    s.source(&probe("undeclared"))
}

pub fn after_failed_build(s: &Site<'_>) -> Result<Program> {
    State::FailedBuild.reach(s)
}

pub fn object(s: &Site<'_>) -> Result<Program> {
    s.compiled(&probe(FIRST), "")
}

pub fn from_binary(s: &Site<'_>) -> Result<Program> {
    reload(s, &s.built(&probe(FIRST), "")?)
}

/// A program of another context, which it keeps alive.
pub fn foreign(s: &Site<'_>, make: fn(&Site<'_>) -> Result<Program>) -> Result<Program> {
    let context = Context::new(s.device, &Properties::default())?;
    make(&Site::new(s.t, &context, s.device)?)
}

/// On a new program, since a driver may find bad options only after it has begun.
pub fn unknown_option(s: &Site<'_>, call: &mut Call) -> Result {
    call.text = Some(c_text("-cl-no-such-option"));
    on(call, fresh(s)?)
}

/// The kernel must go on as it was, which the check of the subject then shows.
pub fn attach_kernel(_: &Site<'_>, call: &mut Call) -> Result {
    let kernel = Call::on(call.handle.clone()).text("probe").kernel()?;
    call.keep(kernel);
    call.text = Some(c_text("-D probe=renamed"));
    Ok(())
}

pub fn compile_with_kernel(s: &Site<'_>, call: &mut Call) -> Result {
    on(call, s.built(&probe(FIRST), "")?)?;
    attach_kernel(s, call)
}

pub fn data_without_callback(_: &Site<'_>, call: &mut Call) -> Result {
    call.set_data(&[0; 4]);
    Ok(())
}

pub fn source_among_objects(s: &Site<'_>, call: &mut Call) -> Result {
    let inputs = [call.keep(object(s)?), call.keep(s.source("uint other(void) { return 1; }\n")?)];
    (call.items, call.count) = (List::of(inputs), 2);
    Ok(())
}

pub fn room_for_one(_: &Site<'_>, call: &mut Call) -> Result {
    (call.count, call.data) = (1, call.keep_block(Host::<usize>::new(2)));
    Ok(())
}
