//! Acquires and releases that must be refused.

use fixtures::Site;
use fixtures::arguments::{List, event_as_wrong_kind, handle, kept};
use fixtures::command::Submission;
use fixtures::devices::Devices;
use fixtures::errors::{
    self, Row, ValidCall, enqueue_rows, error_case, failed_event_row, row, set, variants,
};
use fixtures::exchange::{Object, READ_WRITE};
use fixtures::features::TWO_DEVICES;
use harness::cl::arg::Pointer;
use harness::cl::sys::*;
use harness::cl::{self, Context, ExternalMemoryFunctions};
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::BUFFER;
use crate::calls::Resource;
use crate::import::Operation::{self, Acquire, Release};
use crate::import::{Import, memory_handles, resource};

struct Call {
    operation: Operation,
    functions: ExternalMemoryFunctions,
    submission: Submission,
    mem_objects: List,
    /// For a release, it has been acquired.
    objects: [Object; 1],
    _resource: Resource,
}

impl Call {
    /// The import lists the device of `site`.
    fn new(t: &Test<'_>, site: &Site, operation: Operation) -> Result<Call> {
        let resource = resource(t, BUFFER.layout(), memory_handles(t)?[0])?;
        let objects =
            [Import::new(site, &resource, READ_WRITE)?.listing(site).object(&resource)?];
        if operation == Release {
            Acquire.enqueue(site, &objects, &[])?.wait()?;
        }
        Ok(Call {
            operation,
            functions: ExternalMemoryFunctions::of(t.device)?,
            submission: Submission::new(site),
            mem_objects: List::of([handle(&objects[0].memory)]),
            objects,
            _resource: resource,
        })
    }

    fn release(&self) -> Result {
        Ok(Release.enqueue(&self.submission.site, &self.objects, &[])?.wait()?)
    }
}

impl errors::Call for Call {
    fn make(&mut self) -> cl::Result<()> {
        self.operation.enqueue_list(&self.functions, &self.submission, &self.mem_objects).map(drop)
    }

    fn after_valid_call(self, _: &Test<'_>) -> Result<Option<Self>> {
        if self.operation == Acquire {
            self.release()?;
        }
        self.submission.site.queue().finish()?;
        Ok(None)
    }

    fn expect_unchanged(&mut self, _: &Test<'_>) -> Result {
        if self.operation == Release { self.release() } else { Ok(()) }
    }
}

impl errors::Enqueue for Call {
    fn submission(&mut self) -> &mut Submission {
        &mut self.submission
    }
}

/// Puts a bad object before and then after the good one.
fn first_and_last(bad: fn(&Test<'_>) -> Result<Pointer>) -> errors::Change<Call> {
    variants(move |v| {
        ["first", "last"].into_iter().enumerate().try_for_each(|(index, name)| {
            v.refuses(name, |call: &mut Call| {
                call.mem_objects.count += 1;
                bad(v.t).map(|bad| call.mem_objects.items.insert(index, bad))
            })
        })
    })
}

/// A valid call on one of two devices. The change moves it to a queue of the other.
fn on_other_device(operation: Operation, is_same_context: bool) -> errors::Change<Call> {
    variants(move |v| {
        let (t, devices) = (v.t, Devices::any(v.t)?);
        let apart = |index: usize| Site::new(Context::plain(&devices[index])?, &devices[index]);
        let sites = if is_same_context { devices.sites()? } else { vec![apart(0)?, apart(1)?] };
        t.keep_alive((sites.clone(), devices));
        v.refuses("", |call: &mut Call| {
            errors::Call::expect_unchanged(call, t)?;
            *call = Call::new(t, &sites[0], operation)?;
            set(&mut call.submission.queue, handle(sites[1].queue()))
        })
    })
}

#[rustfmt::skip]
fn cases_of(operation: Operation) -> Vec<Case> {
    let (family, function) = (format!("vulkan.{}_error", operation.name()), operation.function());
    let rows = [
        Row { name: "list_length", when: "only one of mem_objects and its length is given", codes: &[CL_INVALID_VALUE],
            change: variants(|v| {
                v.refuses("no_list", |call: &mut Call| call.mem_objects.items.clear())?;
                v.refuses("no_count", |call| call.mem_objects.count = 0)
            }), ..row() },
        Row { name: "null_object", when: "an object in mem_objects is NULL", codes: &[CL_INVALID_MEM_OBJECT],
            change: first_and_last(|_| Ok(Pointer::null())), ..row() },
        Row { name: "not_imported", when: "an object in mem_objects was not made from an external handle",
            codes: &[CL_INVALID_MEM_OBJECT],
            change: first_and_last(|t| Ok(kept(t, t.context.buffer(READ_WRITE, 64)?))), ..row() },
        Row { name: "wrong_kind_object", when: "mem_objects holds an object of another kind",
            codes: &[CL_INVALID_MEM_OBJECT], binds: Binds::Never, change: first_and_last(event_as_wrong_kind), ..row() },
        Row { name: "unlisted_device", when: "the queue's device is not among those that an import lists",
            codes: &[CL_INVALID_COMMAND_QUEUE], requires: &[TWO_DEVICES], change: on_other_device(operation, true), ..row() },
        Row { name: "foreign_device", when: "the queue's device is not of an object's context",
            codes: &[CL_INVALID_COMMAND_QUEUE], requires: &[TWO_DEVICES], change: on_other_device(operation, false), ..row() },
    ];
    // The specification gives these functions no error for an event of another context.
    let rows = rows.into_iter().chain(enqueue_rows(&[("foreign_event", "")]));
    let mut cases = ValidCall::new(function, move |t| Call::new(t, &Site::of(t)?, operation)).cases(&family, rows);
    let apart = ValidCall::new(function, move |t| Call::new(t, &Site::apart(t)?, operation));
    let failed_event = Row { when: "an event in event_wait_list has ended with an error", ..failed_event_row() };
    cases.push(error_case(&family, vec![apart], failed_event));
    cases
}

pub fn cases() -> Vec<Case> {
    [Acquire, Release]
        .into_iter()
        .flat_map(cases_of)
        .map(|case| case.family("vulkan.enqueue_error"))
        .collect()
}
