//! Live objects to pass where another kind belongs. A driver that mistakes one may damage it, so
//! each is used for nothing else, and never released.

use std::mem::ManuallyDrop;

use harness::Result;
use harness::cl::sys::*;
use harness::cl::{Context, Event, named};

use crate::buffer::raw::{Handle, handle};

pub fn buffer(context: &Context) -> Result<Handle> {
    Ok(handle(&*ManuallyDrop::new(context.buffer(named!(CL_MEM_READ_WRITE), 16)?)))
}

/// It has a reference to spare, for a driver that releases it as something else.
pub fn event(context: &Context) -> Result<Handle> {
    let event = ManuallyDrop::new(Event::user(context)?);
    event.set_status(CL_COMPLETE)?;
    Ok(handle(&*ManuallyDrop::new(event.retain()?)))
}
