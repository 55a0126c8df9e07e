//! Events, and memory that is lent to a command until its event completes.

use std::mem::ManuallyDrop;

use crate::arg::Handles;
use crate::sys::cl_int;
use crate::{Context, Event, Result, call, create};

impl Event {
    pub fn user(context: &Context) -> Result<Event> {
        // SAFETY: only a handle is passed.
        unsafe { create!(clCreateUserEvent(context)) }
    }

    pub fn set_status(&self, status: cl_int) -> Result<()> {
        // SAFETY: only a handle and a number are passed.
        unsafe { call!(clSetUserEventStatus(self, status)) }
    }

    pub fn wait(&self) -> Result<()> {
        let events = Handles::of(&[self]);
        // SAFETY: the list holds one event.
        unsafe { call!(clWaitForEvents(1, &events)) }
    }
}

/// Host memory that a command may still be using.
///
/// Dropped without [`wait`](Self::wait), it leaks the memory, since the driver may yet touch it.
#[must_use]
pub struct Pending<T> {
    event: Event,
    lent: ManuallyDrop<T>,
}

impl<T> Pending<T> {
    pub(crate) fn new(event: Event, lent: ManuallyDrop<T>) -> Self {
        Pending { event, lent }
    }

    pub fn event(&self) -> &Event {
        &self.event
    }

    pub fn wait(self) -> Result<T> {
        self.event.wait()?;
        Ok(ManuallyDrop::into_inner(self.lent))
    }
}
