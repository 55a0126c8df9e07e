//! Creating, signaling and waiting.

use fixtures::arguments::{List, handle};
use fixtures::command::Submission;
use fixtures::submit;
use harness::Test;
use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::cl::{self, Context, Event, Semaphore, SemaphoreFunctions, create};

pub const BINARY: [cl_semaphore_properties_khr; 3] =
    [CL_SEMAPHORE_TYPE_KHR as _, CL_SEMAPHORE_TYPE_BINARY_KHR as _, 0];

/// An empty list of `properties` is `NULL`.
pub fn create(
    functions: &SemaphoreFunctions,
    context: &Context,
    properties: &[cl_semaphore_properties_khr],
) -> cl::Result<Semaphore> {
    assert!(properties.last().is_none_or(|end| *end == 0));
    // SAFETY: the list is null, or ends in a zero.
    unsafe { create!(functions => clCreateSemaphoreWithPropertiesKHR(context, properties)) }
        .map(|made| Semaphore::own(made, functions))
}

/// The test's context has one device, so the semaphore needs no list of devices.
pub fn binary(t: &Test<'_>) -> cl::Result<Semaphore> {
    create(&SemaphoreFunctions::of(t.device)?, t.context, &BINARY)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Signal,
    Wait,
}

impl Operation {
    /// With no payloads, which binary semaphores do not take.
    pub fn enqueue_list(
        self,
        functions: &SemaphoreFunctions,
        submission: &Submission,
        semaphores: &List,
    ) -> cl::Result<Event> {
        let (count, array) = (semaphores.count, &semaphores.array());
        // SAFETY: each array is null or as long as its count at least, and outlives the call.
        unsafe {
            match self {
                Operation::Signal => {
                    submit!(submission, functions => clEnqueueSignalSemaphoresKHR(count, array, Null))
                }
                Operation::Wait => {
                    submit!(submission, functions => clEnqueueWaitSemaphoresKHR(count, array, Null))
                }
            }
        }
    }

    /// On one semaphore. It flushes the queue.
    pub fn enqueue(self, submission: &Submission, semaphore: &Semaphore) -> cl::Result<Event> {
        let list = List::of([handle(semaphore)]);
        let event = self.enqueue_list(semaphore.functions(), submission, &list)?;
        submission.site.queue().flush().map(|()| event)
    }
}
