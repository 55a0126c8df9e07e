//! Errors of `clCreateCommandBufferKHR`.

use fixtures::arguments::{List, UNKNOWN_FLAG, handle, kept};
use fixtures::command_buffer::{
    MULTI_DEVICE, MUTABLE, OUT_OF_ORDER, create, fit_site, functions, is_capable, is_since,
    required_properties, supported_properties, with_flags,
};
use fixtures::errors::{Arguments, ValidCall, Variants, change, handle_rows, row, set, variants};
use fixtures::features::has_out_of_order;
use fixtures::properties::{PropertyList, constant, number};
use fixtures::{Site, features};
use harness::cl::sys::*;
use harness::cl::{self, Device, named};
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::negative;
use crate::command_buffer::multi_device::MULTIPLE_QUEUES;

type Creation = Arguments<(List, PropertyList)>;
type Row = fixtures::errors::Row<Creation>;

features! {
    pub ONE_QUEUE OnlyFor "a device without cl_khr_command_buffer_multi_device"
        |d, _| Ok(!MULTI_DEVICE.is_met_by(d)?);
    ONE_QUEUE_EACH OnlyFor "a device whose command-buffers take only one of its queues"
        |d, _| Ok(!is_capable(d, CL_COMMAND_BUFFER_CAPABILITY_MULTIPLE_QUEUE_KHR)?);
    NO_SIMULTANEOUS_USE OnlyFor "a device without simultaneous use of command-buffers"
        |d, _| Ok(!is_capable(d, CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR)?);
    JUDGED_AT_CREATION OnlyFor "a revision before 0.9.7" |d, _| Ok(!is_since(d, [0, 9, 7])?);
    pub UNFIT_QUEUES OnlyFor "a device with queues that command-buffers cannot run on"
        |d, _| Ok(!unfit_properties(d)?.is_empty());
}

/// Those of queues that the device has, and that lack or exceed what command-buffers take.
pub fn unfit_properties(device: &Device) -> cl::Result<Vec<(&'static str, cl_bitfield)>> {
    let required = required_properties(device)?;
    let is_unsupported =
        has_out_of_order(device)? && supported_properties(device)? & OUT_OF_ORDER == 0;
    let unfit = [
        (required != 0).then_some(("without_required", 0)),
        is_unsupported.then_some(("unsupported", required | OUT_OF_ORDER)),
    ];
    Ok(unfit.into_iter().flatten().collect())
}

/// A queue that lives until the case ends.
pub fn kept_queue(t: &Test<'_>, site: Site) -> cl::arg::Pointer {
    let queue = handle(site.queue());
    t.keep_alive(site);
    queue
}

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let valid = ValidCall::new("clCreateCommandBufferKHR", |t| {
        let (functions, site) = (functions(t.device)?, fit_site(&Site::of(t)?, 0)?);
        let queues = List::of([kept(t, site.queue().retain()?)]);
        Creation::new((queues, with_flags(0)), move |it| create(&functions, &it.0, &it.1))
    });
    let second_queue = |site: fn(&Test<'_>) -> cl::Result<Site>| change(move |t, call: &mut Creation| {
        call.0.items.push(kept_queue(t, fit_site(&site(t)?, 0)?));
        set(&mut call.0.count, 2)
    });
    let rows = [
        Row { name: "no_queues", when: "num_queues is 0", codes: &[CL_INVALID_VALUE],
            change: change(|_, call: &mut Creation| call.0.count = 0), ..row() },
        Row { name: "null_queues", when: "queues is NULL", codes: &[CL_INVALID_VALUE],
            khronos: Khronos::Also, claims: negative!("create_command_buffer_null_queues"),
            change: change(|_, call: &mut Creation| call.0.items.clear()), ..row() },
        Row { name: "two_queues", when: "num_queues is 2, without cl_khr_command_buffer_multi_device",
            codes: &[CL_INVALID_VALUE], requires: &[ONE_QUEUE],
            khronos: Khronos::Also, claims: negative!("create_command_buffer_num_queues"),
            change: second_queue(Site::of), ..row() },
        Row { name: "two_queues_of_a_device", when: "two queues are of a device that takes only one",
            codes: &[CL_INCOMPATIBLE_COMMAND_QUEUE_KHR], requires: &[MULTI_DEVICE, ONE_QUEUE_EACH],
            change: second_queue(Site::of), ..row() },
        Row { name: "two_contexts", when: "two queues are of different contexts",
            codes: &[CL_INVALID_CONTEXT], requires: &[MULTI_DEVICE, MULTIPLE_QUEUES],
            change: second_queue(Site::apart), ..row() },
        Row { name: "unfit_queue", when: "a queue lacks a required property, or has an unsupported one",
            codes: &[CL_INCOMPATIBLE_COMMAND_QUEUE_KHR], requires: &[JUDGED_AT_CREATION, UNFIT_QUEUES],
            change: variants(unfit_queues), ..row() },
        Row { name: "invalid_property", when: "a property has an unknown name or flag",
            codes: &[CL_INVALID_VALUE], khronos: Khronos::Also,
            claims: negative!("create_command_buffer_repeated_properties"),
            change: variants(|v| {
                v.refuses("name", |call: &mut Creation| call.1 = PropertyList::of([number(0xFED), number(0)]))?;
                v.refuses("flag", |call| call.1 = with_flags(UNKNOWN_FLAG))
            }), ..row() },
        Row { name: "repeated_property", when: "a property is given twice", codes: &[CL_INVALID_VALUE],
            khronos: Khronos::Also, claims: negative!("create_command_buffer_repeated_properties"),
            change: variants(repeated_flags), ..row() },
        Row { name: "every_flag", when: "every bit of the flags is set", codes: &[CL_INVALID_VALUE, CL_INVALID_PROPERTY],
            khronos: Khronos::Also, khronos_code: Some(CL_INVALID_VALUE),
            claims: negative!("create_command_buffer_repeated_properties"),
            change: change(|_, call: &mut Creation| call.1 = with_flags(!0)), ..row() },
        // Where the flag belongs to an extension that the device lacks, it is no valid value either.
        Row { name: "unsupported_flag", when: "the flags ask for simultaneous use, which the device lacks",
            codes: &[CL_INVALID_PROPERTY, CL_INVALID_VALUE], requires: &[NO_SIMULTANEOUS_USE],
            khronos: Khronos::Also, khronos_code: Some(CL_INVALID_PROPERTY),
            claims: negative!("create_command_buffer_not_supported_properties"),
            change: change(|_, call: &mut Creation| call.1 = with_flags(CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR)),
            ..row() },
    ];
    let queue = handle_rows(["null_queue", "wrong_kind_queue"], "a queue in queues",
        &[CL_INVALID_COMMAND_QUEUE], |call: &mut Creation| &mut call.0.items[0]);
    valid.cases("command_buffer.create_error", rows.into_iter().chain(queue))
}

fn repeated_flags(v: &Variants<'_, Creation>) -> Result {
    let mutable = v.t.has(MUTABLE)?.then_some(("mutable", CL_COMMAND_BUFFER_MUTABLE_KHR));
    [("", 0)].into_iter().chain(mutable).try_for_each(|(name, flags)| {
        let again = [constant(named!(CL_COMMAND_BUFFER_FLAGS_KHR)), number(flags)];
        v.refuses(name, |call| call.1 = with_flags(flags).and(again))
    })
}

fn unfit_queues(v: &Variants<'_, Creation>) -> Result {
    unfit_properties(v.t.device)?.into_iter().try_for_each(|(name, properties)| {
        v.refuses(name, |call| {
            set(&mut call.0.items[0], kept_queue(v.t, Site::of(v.t)?.with_properties(properties)?))
        })
    })
}
