//! Acquires and releases that happen too early.

use std::collections::BTreeMap;
use std::ptr;
use std::sync::Mutex;

use cl::Table;
use cl::sys::*;

use super::direct3d::overtaking;
use super::{intercept_acquires, intercept_each, intercept_releases, switch_on};
use crate::Fault;
use crate::intercept::intercept;
use crate::trial::wine;

/// Leaves synchronising to the user whatever was asked for, and reports the properties as given.
fn release_does_not_hold_direct3d(table: &mut Table, _: &str) {
    static GIVEN: Mutex<BTreeMap<usize, Vec<cl_context_properties>>> = Mutex::new(BTreeMap::new());
    intercept!(table.clCreateContext, |next, properties, count, devices, notify, data, status| {
        let mut given = Vec::new();
        while !properties.is_null() && *properties.add(given.len()) != 0 {
            given.extend([*properties.add(given.len()), *properties.add(given.len() + 1)]);
        }
        let others =
            given.chunks(2).filter(|pair| pair[0] != CL_CONTEXT_INTEROP_USER_SYNC).flatten();
        let forced: Vec<cl_context_properties> =
            others.copied().chain([CL_CONTEXT_INTEROP_USER_SYNC, 1, 0]).collect();
        let context = next(
            if given.is_empty() { properties } else { forced.as_ptr() },
            count,
            devices,
            notify,
            data,
            status,
        );
        given.extend((!properties.is_null()).then_some(0));
        GIVEN.lock().expect("no holder panics").insert(context as usize, given);
        context
    });
    intercept!(table.clCreateContextFromType, |next, properties, kind, notify, data, status| {
        let context = next(properties, kind, notify, data, status);
        GIVEN.lock().expect("no holder panics").remove(&(context as usize));
        context
    });
    intercept!(table.clGetContextInfo, |next, context, query, size, value, size_ret| {
        let given = GIVEN.lock().expect("no holder panics").get(&(context as usize)).cloned();
        let Some(given) = given.filter(|_| query == CL_CONTEXT_PROPERTIES) else {
            return next(context, query, size, value, size_ret);
        };
        if !value.is_null() {
            value.cast::<u8>().copy_from(given.as_ptr().cast(), size.min(size_of_val(&given[..])));
        }
        if !size_ret.is_null() {
            *size_ret = size_of_val(&given[..]);
        }
        CL_SUCCESS
    });
}

/// Releases through a new queue, so that earlier commands are not waited for.
fn release_overtakes_its_queue(table: &mut Table, _: &str) {
    let (info, create) =
        (table.clGetCommandQueueInfo.expect("core"), table.clCreateCommandQueue.expect("core"));
    intercept_releases!(table, |next, queue, count, objects, waits, list, event| {
        let handle = |query: cl_command_queue_info| {
            let mut handle: cl_context = ptr::null_mut();
            info(queue, query, size_of::<cl_context>(), (&raw mut handle).cast(), ptr::null_mut());
            handle
        };
        let other = create(handle(CL_QUEUE_CONTEXT), handle(CL_QUEUE_DEVICE), 0, ptr::null_mut());
        next(if other.is_null() { queue } else { other }, count, objects, waits, list, event)
    });
}

const SHARED_ORDER: &str = "d3d11.sync d3d10.wait_list dx9.sync.d3d9ex dx9.wait_list.dxva";

pub const FAULTS: &[Fault] = &[
    Fault::bug("acquire_ignores_wait_list", |table, _| {
        intercept_acquires!(
            table,
            |next, queue, count, objects, waits, list, event| match waits > 0 && !list.is_null() {
                true => next(queue, count, objects, 0, ptr::null(), event),
                false => next(queue, count, objects, waits, list, event),
            }
        );
    })
    .tried(&[wine(SHARED_ORDER)]),
    // With user sync that is the user's business, so those cases must pass.
    Fault::bug("acquire_overtakes_direct3d", |table, _| {
        switch_on("delay");
        intercept_acquires!(table, |next, queue, count, objects, waits, list, event| {
            overtaking(|| next(queue, count, objects, waits, list, event))
        });
    })
    .tried(&[wine("d3d1*.sync.acquire_after_direct3d dx9.sync.d3d9ex*.acquire_after_direct3d")
        .changing("d*.sync.*acquire_after_direct3d.driver_sync")]),
    Fault::bug("release_waits_for_first_event_only", |table, _| {
        intercept_releases!(table, |next, queue, count, objects, waits, list, event| {
            next(queue, count, objects, waits.min(1), list, event)
        });
    })
    .tried(&[wine(SHARED_ORDER)]),
    Fault::bug("release_overtakes_its_queue", release_overtakes_its_queue)
        .tried(&[wine(SHARED_ORDER)]),
    Fault::bug("release_does_not_hold_direct3d", release_does_not_hold_direct3d)
        .tried(&[wine(SHARED_ORDER)]),
];
