//! Arguments that creating, signaling and waiting must refuse.

use fixtures::Site;
use fixtures::arguments::{List, handle};
use fixtures::command::Submission;
use fixtures::errors::{self, Arguments, Row, ValidCall};
use fixtures::errors::{change, enqueue_rows, error_case, row, variants};
use harness::cl::arg::Pointer;
use harness::cl::sys::*;
use harness::cl::{self, Semaphore, SemaphoreFunctions};
use harness::rules::Khronos;
use harness::{Case, Result, Test};

use super::calls::{BINARY, Operation, binary, create};

/// The properties of a new semaphore.
type Creation = Arguments<Vec<cl_semaphore_properties_khr>>;

/// A signal of a new semaphore, or a wait on a signaled one. Neither hangs if it is wrongly taken.
struct Call {
    operation: Operation,
    submission: Submission,
    sema_objects: List,
    semaphore: Semaphore,
}

pub fn cases() -> Vec<Case> {
    [creation_cases(), enqueue_cases()].into_iter().flatten().collect()
}

fn creation_cases() -> Vec<Case> {
    let valid = ValidCall::new("clCreateSemaphoreWithPropertiesKHR", |t| {
        let (functions, context) = (SemaphoreFunctions::of(t.device)?, t.context.retain()?);
        Creation::new(BINARY.into(), move |properties| create(&functions, &context, properties))
    });
    let no_type = Row::<Creation> {
        name: "no_type",
        when: "sema_props does not give CL_SEMAPHORE_TYPE_KHR",
        codes: &[CL_INVALID_VALUE],
        khronos: Khronos::Also,
        change: variants(|v| {
            v.refuses("null", |properties: &mut Creation| properties.clear())?;
            v.refuses("empty", |properties| **properties = vec![0])
        }),
        ..row()
    };
    valid.cases("semaphore.create_error", [no_type])
}

fn enqueue_cases() -> Vec<Case> {
    let valid = vec![
        ValidCall::new("clEnqueueSignalSemaphoresKHR", |t| Call::new(t, Operation::Signal))
            .variant("signal"),
        ValidCall::new("clEnqueueWaitSemaphoresKHR", |t| Call::new(t, Operation::Wait))
            .variant("wait"),
    ];
    #[rustfmt::skip]
    let own = [
        Row::<Call> { name: "no_semaphores", when: "num_sema_objects is 0",
            codes: &[CL_INVALID_VALUE], khronos: Khronos::Also,
            change: change(|_, call: &mut Call| call.sema_objects.count = 0), ..row() },
        Row { name: "null_semaphore", when: "a semaphore in sema_objects is NULL",
            codes: &[CL_INVALID_SEMAPHORE_KHR], khronos: Khronos::Also,
            change: change(|_, call: &mut Call| call.sema_objects.items[0] = Pointer::null()),
            ..row() },
    ];
    let inherited =
        enqueue_rows(&[("wrong_kind_queue", ""), ("wrong_kind_event", ""), ("foreign_event", "")]);
    let case = |row: Row<Call>| error_case("semaphore.enqueue_error", valid.clone(), row);
    own.into_iter().chain(inherited).map(case).collect()
}

impl Call {
    fn new(t: &Test<'_>, operation: Operation) -> Result<Call> {
        let (semaphore, submission) = (binary(t)?, Submission::new(&Site::of(t)?));
        if operation == Operation::Wait {
            Operation::Signal.enqueue(&submission, &semaphore)?.wait()?;
        }
        Ok(Call { operation, submission, sema_objects: List::of([handle(&semaphore)]), semaphore })
    }
}

impl errors::Call for Call {
    fn make(&mut self) -> cl::Result<()> {
        let functions = self.semaphore.functions();
        self.operation.enqueue_list(functions, &self.submission, &self.sema_objects).map(drop)
    }

    fn after_valid_call(self, _: &Test<'_>) -> Result<Option<Self>> {
        self.submission.site.queue().finish()?;
        Ok(None)
    }
}

impl errors::Enqueue for Call {
    fn submission(&mut self) -> &mut Submission {
        &mut self.submission
    }
}
