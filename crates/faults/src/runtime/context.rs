//! Faults that show only with several contexts, sub-devices or large objects.

use std::collections::BTreeSet;
use std::ffi::c_void;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};
use std::{ptr, slice};

use cl::Table;
use cl::sys::*;

use crate::Fault;
use crate::api::change_device_info;
use crate::intercept::intercept;
use crate::launch::on_launch;
use crate::trial::{Intel, on};

/// # Safety
/// `status` must be null or writable.
unsafe fn refuse(status: *mut cl_int, code: cl_int) -> *mut c_void {
    // SAFETY: passed on to the caller.
    unsafe { status.as_mut() }.into_iter().for_each(|status| *status = code);
    ptr::null_mut()
}

/// The parameter is the number of slots, or else there are 256.
fn context_slots_are_never_freed(table: &mut Table, slots: &str) {
    static MADE: AtomicUsize = AtomicUsize::new(0);
    let slots: usize = slots.parse().unwrap_or(256);
    intercept!(table.clCreateContext, |next, properties, count, devices, notify, data, status| {
        if MADE.fetch_add(1, Ordering::Relaxed) >= slots {
            return refuse(status, CL_OUT_OF_RESOURCES);
        }
        next(properties, count, devices, notify, data, status)
    });
}

/// Mappings are staged, and only those of the first context to map are copied to and fro.
fn maps_serve_one_context(table: &mut Table, _: &str) {
    static FIRST: OnceLock<usize> = OnceLock::new();
    static STAGED: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());
    let driver = *table;
    let ask = driver.clGetMemObjectInfo.expect("core");
    let marker = driver.clEnqueueMarkerWithWaitList.expect("core");
    intercept!(table.clEnqueueMapBuffer, |next,
                                          queue,
                                          buffer,
                                          blocks,
                                          flags,
                                          at,
                                          size,
                                          a,
                                          b,
                                          c,
                                          status| {
        let mut context: usize = 0;
        ask(buffer, CL_MEM_CONTEXT, size_of::<usize>(), (&raw mut context).cast(), ptr::null_mut());
        if *FIRST.get_or_init(|| context) == context {
            return next(queue, buffer, blocks, flags, at, size, a, b, c, status);
        }
        let staged = vec![u128::MAX; size.div_ceil(16)].leak().as_mut_ptr();
        STAGED.lock().expect("no holder panics").insert(staged as usize);
        refuse(status, marker(queue, a, b, c));
        staged.cast()
    });
    intercept!(table.clEnqueueUnmapMemObject, |next, queue, memory, mapped, count, list, event| {
        match STAGED.lock().expect("no holder panics").remove(&(mapped as usize)) {
            true => marker(queue, count, list, event),
            false => next(queue, memory, mapped, count, list, event),
        }
    });
}

/// After a build for listed devices, no other device has an executable.
fn sub_devices_need_their_own_build(table: &mut Table, _: &str) {
    static LISTED: Mutex<Vec<usize>> = Mutex::new(Vec::new());
    let ask = table.clGetCommandQueueInfo.expect("core");
    intercept!(table.clBuildProgram, |next, program, count, devices, options, notify, data| {
        let listed: &[usize] =
            if count == 0 { &[] } else { slice::from_raw_parts(devices.cast(), count as usize) };
        *LISTED.lock().expect("no holder panics") = listed.to_vec();
        next(program, count, devices, options, notify, data)
    });
    on_launch!(table, |launch| {
        let (mut device, size) = (0usize, size_of::<usize>());
        ask(launch.queue, CL_QUEUE_DEVICE, size, (&raw mut device).cast(), ptr::null_mut());
        let listed = LISTED.lock().expect("no holder panics").clone();
        match listed.is_empty() || listed.contains(&device) {
            true => launch.send(),
            false => CL_INVALID_PROGRAM_EXECUTABLE,
        }
    });
}

/// Where the driver refuses to make one equal part, it is made by counts.
fn one_part_is_a_partition(table: &mut Table, _: &str) {
    intercept!(table.clCreateSubDevices, |next, device, properties, room, out, count| {
        match next(device, properties, room, out, count) {
            CL_DEVICE_PARTITION_FAILED if *properties == CL_DEVICE_PARTITION_EQUALLY => {
                let counts = [CL_DEVICE_PARTITION_BY_COUNTS, *properties.add(1), 0, 0];
                next(device, counts.as_ptr(), room, out, count)
            }
            status => status,
        }
    });
}

pub const FAULTS: &[Fault] = &[
    Fault::bug("context_slots_are_never_freed", context_slots_are_never_freed).tried(&[on(
        Intel,
        "context.several.many_contexts",
    )
    .given("10")]),
    Fault::bug("maps_serve_one_context", maps_serve_one_context)
        .tried(&[on(Intel, "context.several.two_contexts")]),
    Fault::bug("sub_devices_need_their_own_build", sub_devices_need_their_own_build)
        .tried(&[on(Intel, "device.partition.equally.parents_program")]),
    Fault::bug("large_sizes_are_invalid", |table, _| {
        intercept!(table.clCreateBuffer, |next, context, flags, size, host, status| {
            if size > 256 << 20 {
                return refuse(status, CL_INVALID_BUFFER_SIZE);
            }
            next(context, flags, size, host, status)
        });
    })
    .tried(&[on(Intel, "limits.large_buffer")]),
    Fault::bug("formats_need_a_list", |table, _| {
        intercept!(
            table.clGetSupportedImageFormats,
            |next, context, flags, kind, room, list, count| {
                match room > 0 && list.is_null() {
                    true => CL_INVALID_VALUE,
                    false => next(context, flags, kind, room, list, count),
                }
            }
        );
    })
    .tried(&[on(Intel, "device.survey")]),
    Fault::oddity("one_part_is_a_partition", one_part_is_a_partition)
        .tried(&[on(Intel, "device.partition.one_part")]),
    Fault::oddity("alignment_is_no_power_of_two", |table, _| {
        change_device_info(table, CL_DEVICE_MEM_BASE_ADDR_ALIGN, |bits: &mut cl_uint| *bits *= 3);
    })
    .tried(&[on(Intel, "device.query.mem_base_addr_align")]),
];
