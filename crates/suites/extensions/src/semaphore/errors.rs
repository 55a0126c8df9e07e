//! Calls on semaphores that must be refused.

use fixtures::Site;
use fixtures::arguments::{List, buffer_as_wrong_kind, handle, kept};
use fixtures::command::Submission;
use fixtures::devices::{Devices, context_and_stranger};
use fixtures::errors::{self, Arguments, Row, ValidCall, change, context_rows, enqueue_rows};
use fixtures::errors::{error_case, failed_event_row, row, set, variants};
use fixtures::features::{TWO_DEVICES, TWO_SUB_DEVICES};
use fixtures::properties::{PropertyList, constant, number};
use fixtures::semaphore::Operation::{self, Signal, Wait};
use fixtures::semaphore::{binary, binary_type, create, device_list};
use harness::cl::arg::Pointer;
use harness::cl::sys::*;
use harness::cl::{self, Semaphore, SemaphoreFunctions, call, named};
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::claims;
use super::queries::DEVICE_LIST;

/// The context and the properties of a new semaphore.
type Creation = Arguments<(Pointer, PropertyList)>;

/// A signal of a new semaphore, or a wait on a signaled one. Neither hangs if it is wrongly taken.
struct Call {
    operation: Operation,
    submission: Submission,
    sema_objects: List,
    semaphore: Semaphore,
}

pub fn cases() -> Vec<Case> {
    [creation_cases(), enqueue_cases(Signal), enqueue_cases(Wait), counting_cases()]
        .into_iter()
        .flatten()
        .collect()
}

/// `test` is the end of the name of the Khronos test that demands it, if any.
fn case<C: errors::Call>(family: &str, valid: &ValidCall<C>, row: Row<C>, test: &str) -> Case {
    // Khronos's tests never ask for the revision.
    let khronos = match (test, row.binds) {
        ("", _) => Khronos::Not,
        (_, Binds::Always) => Khronos::Also,
        _ => Khronos::Only,
    };
    let case =
        error_case(&format!("semaphore.{family}"), vec![valid.clone()], Row { khronos, ..row });
    if test.is_empty() { case } else { claims(case, &format!("negative_{test}")) }
}

/// Two sites in a new context, which lasts until the case ends.
fn two_devices(t: &Test<'_>) -> Result<Vec<Site>> {
    let devices = Devices::any(t)?;
    let sites = devices.sites()?;
    t.keep_alive(devices);
    t.keep_alive(sites.clone());
    Ok(sites)
}

#[rustfmt::skip]
fn creation_cases() -> Vec<Case> {
    let valid = ValidCall::new("clCreateSemaphoreWithPropertiesKHR", |t| {
        let functions = SemaphoreFunctions::of(t.device)?;
        Creation::new((handle(t.context), binary_type()), move |it| create(&functions, it.0.clone(), &it.1))
    });
    let type_name = || constant(named!(CL_SEMAPHORE_TYPE_KHR));
    let [null_context, wrong_context] = context_rows(|call: &mut Creation| &mut call.0);
    let rows = [
        ("create_invalid_context", null_context),
        ("", wrong_context),
        ("create_invalid_value", Row { name: "no_type", when: "sema_props does not give CL_SEMAPHORE_TYPE_KHR",
            codes: &[CL_INVALID_VALUE], change: variants(|v| {
                v.refuses("null", |call: &mut Creation| call.1 = PropertyList::default())?;
                v.refuses("empty", |call| call.1 = PropertyList::of([]))
            }), ..row() }),
        ("create_invalid_property", Row { name: "invalid_property", codes: &[CL_INVALID_PROPERTY],
            when: "a property has an unknown name or value, or is given twice", change: variants(move |v| {
                v.refuses("name", |call: &mut Creation| call.1 = call.1.and([number(0xFED), number(1)]))?;
                v.refuses("value", |call| call.1 = PropertyList::of([type_name(), number(0xFED)]))?;
                v.refuses("twice", |call| call.1 = call.1.and([type_name(), number(1)]))
            }), ..row() }),
        ("create_multi_device_property", Row { name: "no_device_list", codes: &[CL_INVALID_PROPERTY],
            when: "the context has several devices, and there is no list of devices", requires: &[TWO_DEVICES],
            binds: Binds::SinceRevision(SemaphoreFunctions::EXTENSION, [1, 0, 0]),
            change: change(|t, call: &mut Creation| set(&mut call.0, handle(two_devices(t)?[0].context()))),
            ..row() }),
        ("", Row { name: "empty_device_list", when: "the list of devices is empty", codes: &[CL_INVALID_DEVICE],
            requires: &[DEVICE_LIST], binds: Binds::SinceRevision(SemaphoreFunctions::EXTENSION, [1, 0, 0]),
            change: change(|_, call: &mut Creation| call.1 = call.1.and(device_list([]))), ..row() }),
        ("create_invalid_device", Row { name: "two_devices", when: "the list has two devices",
            codes: &[CL_INVALID_DEVICE], requires: &[DEVICE_LIST, TWO_DEVICES],
            binds: Binds::SinceRevision(SemaphoreFunctions::EXTENSION, [1, 0, 0]),
            change: change(|t, call: &mut Creation| {
                let sites = two_devices(t)?;
                call.1 = call.1.and(device_list([0, 1].map(|it| handle(&sites[it].device))));
                set(&mut call.0, handle(sites[0].context()))
            }), ..row() }),
        ("create_invalid_device", Row { name: "with_sub_device", when: "the list has a device and its sub-device",
            codes: &[CL_INVALID_DEVICE], requires: &[DEVICE_LIST, TWO_SUB_DEVICES],
            binds: Binds::SinceRevision(SemaphoreFunctions::EXTENSION, [1, 0, 0]),
            change: change(|t, call: &mut Creation| {
                let parts = Devices::sub_devices(t)?;
                call.1 = call.1.and(device_list([handle(t.device), handle(&parts[0])]));
                t.keep_alive(parts);
                Ok(())
            }), ..row() }),
        ("create_invalid_device", Row { name: "parent_device", when: "the context has only a sub-device of the listed device",
            codes: &[CL_INVALID_DEVICE], requires: &[DEVICE_LIST, TWO_SUB_DEVICES],
            change: change(|t, call: &mut Creation| {
                let parts = Devices::sub_devices(t)?;
                let context = kept(t, cl::Context::plain(&parts[0])?);
                t.keep_alive(parts);
                set(&mut **call, (context, binary_type().and(device_list([handle(t.device)]))))
            }), ..row() }),
        ("create_invalid_device", Row { name: "foreign_device", when: "the listed device is not of the context",
            codes: &[CL_INVALID_DEVICE], requires: &[DEVICE_LIST, TWO_DEVICES],
            change: change(|t, call: &mut Creation| {
                let (context, device) = context_and_stranger(t)?;
                set(&mut **call, (context, binary_type().and(device_list([device]))))
            }), ..row() }),
    ];
    rows.map(|(test, row)| case("create_error", &valid, row, test)).into()
}

#[rustfmt::skip]
fn enqueue_cases(operation: Operation) -> Vec<Case> {
    let (family, function) = (format!("{}_error", operation.name()), operation.function());
    let valid = ValidCall::new(function, move |t| Call::new(&Site::of(t)?, operation, false));
    let apart = ValidCall::new(function, move |t| Call::new(&Site::apart(t)?, operation, false));
    let listed = ValidCall::new(function, move |t| {
        let sites = two_devices(t)?;
        let call = Call::new(&sites[0], operation, true)?;
        Ok(Call { submission: Submission { site: sites[1].clone(), ..call.submission.clone() }, ..call })
    });
    let mut rows = vec![
        (&valid, "value", Row::<Call> { name: "no_semaphores", when: "num_sema_objects is 0", codes: &[CL_INVALID_VALUE],
            change: change(|_, call: &mut Call| call.sema_objects.count = 0), ..row() }),
        (&valid, "semaphore", Row { name: "null_semaphore", when: "a semaphore in sema_objects is NULL",
            codes: &[CL_INVALID_SEMAPHORE_KHR], change: variants(|v| {
                v.refuses("only", |call: &mut Call| call.sema_objects.items[0] = Pointer::null())?;
                v.refuses("second", |call| call.sema_objects = List::of([handle(&call.semaphore), Pointer::null()]))
            }), ..row() }),
        (&valid, "", Row { name: "wrong_kind_semaphore", when: "sema_objects holds an object of another kind",
            codes: &[CL_INVALID_SEMAPHORE_KHR], binds: Binds::Never,
            change: change(|t, call: &mut Call| set(&mut call.sema_objects.items[0], buffer_as_wrong_kind(t)?)),
            ..row() }),
        (&valid, "context", Row { name: "foreign_semaphore", when: "a semaphore is of another context",
            codes: &[CL_INVALID_CONTEXT], change: change(move |t, call: &mut Call| {
                let other = Call::new(&Site::foreign(t)?, operation, false)?;
                set(&mut call.sema_objects.items[0], kept(t, other.semaphore))
            }), ..row() }),
        (&listed, "command_queue", Row { name: "other_device", codes: &[CL_INVALID_COMMAND_QUEUE],
            when: "the queue's device is not the one that a semaphore lists", requires: &[DEVICE_LIST, TWO_DEVICES],
            binds: Binds::SinceRevision(SemaphoreFunctions::EXTENSION, [1, 0, 1]),
            change: change(|_, call: &mut Call| call.submission.queue = handle(call.submission.site.queue())),
            ..row() }),
        (&apart, "event_status", Row { when: "an event in event_wait_list has ended with an error", ..failed_event_row() }),
    ];
    rows.extend(enqueue_rows(&[]).into_iter().map(|row| {
        let test = match row.name {
            "wait_list_length" | "null_event" => "event_wait_list",
            "foreign_event" => "context",
            _ => "",
        };
        (&valid, test, row)
    }));
    let full = |test: &str| if test.is_empty() { String::new() } else { format!("{}_invalid_{test}", operation.name()) };
    let each = |(valid, test, row)| case(&family, valid, row, &full(test)).family("semaphore.enqueue_error");
    rows.into_iter().map(each).collect()
}

impl Call {
    fn new(site: &Site, operation: Operation, lists_device: bool) -> Result<Call> {
        let listed = if lists_device { device_list([handle(&site.device)]) } else { Vec::new() };
        let (semaphore, submission) = (binary(site, listed)?, Submission::new(site));
        if operation == Wait {
            Signal.enqueue(&submission, &[&semaphore])?.wait()?;
        }
        Ok(Call { operation, submission, sema_objects: List::of([handle(&semaphore)]), semaphore })
    }
}

impl errors::Call for Call {
    fn make(&mut self) -> cl::Result<()> {
        let functions = self.semaphore.functions();
        self.operation.enqueue_list(functions, &self.submission, &self.sema_objects, &[]).map(drop)
    }

    fn after_valid_call(self, _: &Test<'_>) -> Result<Option<Self>> {
        // SAFETY: only a handle is passed, and the valid call has just taken it.
        unsafe { call!(clFinish(self.submission.queue.clone())) }?;
        Ok(None)
    }
}

impl errors::Enqueue for Call {
    fn submission(&mut self) -> &mut Submission {
        &mut self.submission
    }
}

fn counting_cases() -> Vec<Case> {
    let each = |(word, function): (&'static str, &'static str)| {
        let valid = ValidCall::new(function, move |t| {
            let semaphore = binary(&Site::of(t)?, [])?;
            // The valid release takes this one. After a valid retain, the semaphore is leaked.
            let table = *std::mem::ManuallyDrop::new(semaphore.retain()?).functions();
            // SAFETY: only a handle is passed.
            Arguments::new(kept(t, semaphore), move |it| unsafe {
                match word {
                    "retain" => call!(table => clRetainSemaphoreKHR(it.clone())),
                    _ => call!(table => clReleaseSemaphoreKHR(it.clone())),
                }
            })
        });
        let null = Row {
            name: "null_semaphore",
            when: "sema_object is NULL",
            codes: &[CL_INVALID_SEMAPHORE_KHR],
            change: change(|_, call: &mut Arguments<Pointer>| **call = Pointer::null()),
            ..row()
        };
        case(&format!("{word}_error"), &valid, null, word).family("semaphore.handle_error")
    };
    [("retain", "clRetainSemaphoreKHR"), ("release", "clReleaseSemaphoreKHR")].map(each).into()
}
