//! Faults that show only in a second call, or where two features meet.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::c_void;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard};
use std::{ptr, slice};

use cl::Table;
use cl::sys::*;

use super::event::commands::{Command, before_commands};
use super::event::handle_of;
use crate::Fault;
use crate::intercept::intercept;
use crate::trial::{Intel, Pocl7, on};

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no holder panics")
}

/// For a sub-buffer, it works the default slice pitch out from the region and not from the row pitch.
fn sub_buffer_slices_are_packed(table: &mut Table, _: &str) {
    let ask = table.clGetMemObjectInfo.expect("core");
    intercept!(
        table.clEnqueueReadBufferRect,
        |next,
         queue,
         buffer,
         blocks,
         from,
         to,
         region,
         row,
         slice,
         host_row,
         host_slice,
         host,
         n,
         list,
         event| {
            let is_sub_buffer = !handle_of(ask, buffer, CL_MEM_ASSOCIATED_MEMOBJECT).is_null();
            let row = if is_sub_buffer && slice == 0 { 0 } else { row };
            next(
                queue, buffer, blocks, from, to, region, row, slice, host_row, host_slice, host, n,
                list, event,
            )
        }
    );
}

/// It takes the bytes at an address that it has just uploaded to be on the device already.
fn repeated_write_is_skipped(table: &mut Table, _: &str) {
    static LAST: Mutex<[usize; 4]> = Mutex::new([0; 4]);
    let marker = table.clEnqueueMarkerWithWaitList.expect("core");
    intercept!(table.clEnqueueWriteBuffer, |next,
                                            queue,
                                            buffer,
                                            blocks,
                                            offset,
                                            size,
                                            host,
                                            n,
                                            list,
                                            event| {
        let call = [buffer as usize, offset, size, host as usize];
        match std::mem::replace(&mut *locked(&LAST), call) == call && blocks == CL_FALSE {
            true => marker(queue, n, list, event),
            false => next(queue, buffer, blocks, offset, size, host, n, list, event),
        }
    });
}

/// It leaves an argument as it is if its first 64 bytes are the same.
fn argument_compared_in_part(table: &mut Table, _: &str) {
    static SET: Mutex<BTreeMap<(usize, cl_uint), Vec<u8>>> = Mutex::new(BTreeMap::new());
    intercept!(table.clSetKernelArg, |next, kernel, index, size, value| {
        if size <= 64 || value.is_null() {
            return next(kernel, index, size, value);
        }
        let start: Vec<u8> = slice::from_raw_parts(value.cast(), 64).into();
        match locked(&SET).insert((kernel as usize, index), start.clone()) == Some(start) {
            true => CL_SUCCESS,
            false => next(kernel, index, size, value),
        }
    });
    intercept!(table.clReleaseKernel, |next, kernel| {
        locked(&SET).retain(|(owner, _), _| *owner != kernel as usize);
        next(kernel)
    });
}

/// It leaves an argument as it is if that has had a sampler before.
fn first_sampler_sticks(table: &mut Table, _: &str) {
    static SAMPLERS: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());
    static SET: Mutex<BTreeSet<(usize, cl_uint)>> = Mutex::new(BTreeSet::new());
    intercept!(table.clCreateSampler, |next, context, normalized, addressing, filter, status| {
        let sampler = next(context, normalized, addressing, filter, status);
        locked(&SAMPLERS).insert(sampler as usize);
        sampler
    });
    intercept!(table.clSetKernelArg, |next, kernel, index, size, value| {
        let is_handle = size == size_of::<cl_sampler>() && !value.is_null();
        let is_sampler =
            is_handle && locked(&SAMPLERS).contains(&value.cast::<usize>().read_unaligned());
        match is_sampler && !locked(&SET).insert((kernel as usize, index)) {
            true => CL_SUCCESS,
            false => next(kernel, index, size, value),
        }
    });
}

/// Its cache knows options by their length and the sum of their bytes.
fn options_have_a_weak_hash(table: &mut Table, _: &str) {
    static SEEN: Mutex<BTreeMap<(usize, usize), std::ffi::CString>> = Mutex::new(BTreeMap::new());
    intercept!(table.clBuildProgram, |next, program, count, devices, options, notify, data| {
        let text = if options.is_null() { c"" } else { std::ffi::CStr::from_ptr(options) };
        let key = (text.count_bytes(), text.to_bytes().iter().map(|it| usize::from(*it)).sum());
        let cached = locked(&SEEN).entry(key).or_insert(text.into()).clone();
        next(program, count, devices, cached.as_ptr(), notify, data)
    });
}

/// It counts on having copied the bytes, which it does only for a write that waits for nothing.
fn waiting_write_returns_early(table: &mut Table, _: &str) {
    intercept!(table.clEnqueueWriteBuffer, |next,
                                            queue,
                                            buffer,
                                            blocks,
                                            offset,
                                            size,
                                            host,
                                            n,
                                            list,
                                            event| {
        let blocks = if n > 0 { CL_FALSE } else { blocks };
        next(queue, buffer, blocks, offset, size, host, n, list, event)
    });
}

/// It drops from a wait list every event that has ended, however it did.
fn failed_events_count_as_complete(table: &mut Table, _: &str) {
    let ask = table.clGetEventInfo.expect("core");
    before_commands(table, move |command: &mut Command| {
        command.waits.retain(|event| {
            let mut status: cl_int = CL_QUEUED;
            let (query, answer) = (CL_EVENT_COMMAND_EXECUTION_STATUS, (&raw mut status).cast());
            // SAFETY: there is room for a status.
            unsafe { ask(*event, query, size_of_val(&status), answer, ptr::null_mut()) };
            status > CL_COMPLETE
        });
    });
}

/// To release anything but an event is undefined while a command waits for a user event.
fn release_while_held_is_fatal(table: &mut Table, _: &str) {
    /// Each user event that is not set yet.
    static UNSET: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());
    /// Those of them that a valid command may be waiting for.
    static AWAITED: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());
    intercept!(table.clCreateUserEvent, |next, context, status| {
        let event: *mut c_void = next(context, status);
        locked(&UNSET).insert(event as usize);
        event
    });
    intercept!(table.clSetUserEventStatus, |next, event, status| {
        [&UNSET, &AWAITED].into_iter().for_each(|set| _ = locked(set).remove(&(event as usize)));
        next(event, status)
    });
    before_commands(table, |command: &mut Command| {
        let unset = locked(&UNSET);
        locked(&AWAITED)
            .extend(command.waits.iter().map(|it| *it as usize).filter(|it| unset.contains(it)));
    });
    macro_rules! releases {
        ($($function:ident)*) => {$(
            intercept!(table.$function, |next, object| {
                assert!(locked(&AWAITED).is_empty(), "{} while a command is held", stringify!($function));
                next(object)
            });
        )*};
    }
    releases!(clReleaseMemObject clReleaseKernel clReleaseProgram clReleaseSampler clReleaseCommandQueue clReleaseContext);
}

/// It takes the bytes of a small write as that is enqueued, as it may.
fn small_writes_are_copied_at_once(table: &mut Table, _: &str) {
    intercept!(table.clEnqueueWriteBuffer, |next,
                                            queue,
                                            buffer,
                                            blocks,
                                            offset,
                                            size,
                                            host,
                                            n,
                                            list,
                                            event| {
        let host = match size <= 4096 && !host.is_null() {
            true => slice::from_raw_parts(host.cast::<u8>(), size).to_vec().leak().as_ptr().cast(),
            false => host,
        };
        next(queue, buffer, blocks, offset, size, host, n, list, event)
    });
}

/// It drops the low bits of the host's pointer, as an engine that copies words does.
fn rect_pointer_is_rounded(table: &mut Table, _: &str) {
    intercept!(
        table.clEnqueueWriteBufferRect,
        |next, a, b, c, d, e, f, g, h, i, j, host, n, list, event| {
            next(a, b, c, d, e, f, g, h, i, j, host.map_addr(|it| it & !3), n, list, event)
        }
    );
}

/// It works out an event's times only after its callbacks have returned.
fn times_come_after_callbacks(table: &mut Table, _: &str) {
    type Callback = unsafe extern "system" fn(cl_event, cl_int, *mut c_void);
    thread_local!(static IS_INSIDE: Cell<bool> = const { Cell::new(false) });
    unsafe extern "system" fn wrapper(event: cl_event, status: cl_int, data: *mut c_void) {
        IS_INSIDE.set(true);
        // SAFETY: the hook below made this of the application's own callback.
        unsafe {
            let (callback, data) = *data.cast::<(Callback, *mut c_void)>();
            callback(event, status, data)
        }
        IS_INSIDE.set(false);
    }
    intercept!(table.clSetEventCallback, |next, event, status, callback, data| match callback {
        Some(it) => next(event, status, Some(wrapper), Box::into_raw(Box::new((it, data))).cast()),
        None => next(event, status, callback, data),
    });
    intercept!(table.clGetEventProfilingInfo, |next, event, name, size, value, size_ret| {
        match IS_INSIDE.get() {
            true => CL_PROFILING_INFO_NOT_AVAILABLE,
            false => next(event, name, size, value, size_ret),
        }
    });
}

/// A blocking write returns once it has copied the host's bytes.
fn blocking_write_only_copies(table: &mut Table, _: &str) {
    intercept!(table.clEnqueueWriteBuffer, |next,
                                            queue,
                                            buffer,
                                            blocks,
                                            offset,
                                            size,
                                            host,
                                            n,
                                            list,
                                            event| {
        if event.is_null() || host.is_null() || size > 4096 {
            return next(queue, buffer, blocks, offset, size, host, n, list, event);
        }
        let copy = slice::from_raw_parts(host.cast::<u8>(), size).to_vec().leak();
        next(queue, buffer, CL_FALSE, offset, size, copy.as_ptr().cast(), n, list, event)
    });
}

/// It copies from a mapped buffer as from a buffer, and so knows no pitch.
fn pinned_rows_are_packed(table: &mut Table, _: &str) {
    static MAPPED: Mutex<Range<usize>> = Mutex::new(0..0);
    intercept!(table.clEnqueueMapBuffer, |next, a, b, c, d, e, size, n, list, event, status| {
        let start = next(a, b, c, d, e, size, n, list, event, status);
        *locked(&MAPPED) = start as usize..start as usize + size;
        start
    });
    intercept!(table.clEnqueueWriteImage, |next,
                                           a,
                                           b,
                                           c,
                                           d,
                                           e,
                                           row,
                                           slice,
                                           host,
                                           n,
                                           list,
                                           event| {
        let row = if locked(&MAPPED).contains(&(host as usize)) { 0 } else { row };
        next(a, b, c, d, e, row, slice, host, n, list, event)
    });
}

/// It frees the memory under a buffer as that is released, which spoils the first byte.
fn buffer_frees_host_ptr(table: &mut Table, _: &str) {
    let ask = table.clGetMemObjectInfo.expect("core");
    intercept!(table.clReleaseMemObject, |next, memory| {
        if let Some(first) = handle_of(ask, memory, CL_MEM_HOST_PTR).cast::<u8>().as_mut() {
            *first = !*first;
        }
        next(memory)
    });
}

pub const FAULTS: &[Fault] = &[
    Fault::bug("sub_buffer_slices_are_packed", sub_buffer_slices_are_packed)
        .tried(&[on(Intel, "queue.pairs.read_buffer_rect"), on(Intel, "queue.sequence.any_memory")]),
    Fault::bug("repeated_write_is_skipped", repeated_write_is_skipped)
        .tried(&[on(Intel, "queue.second_call.write_buffer").saying("src_anew")]),
    Fault::bug("argument_compared_in_part", argument_compared_in_part)
        .tried(&[on(Intel, "kernel.second_call").changing("kernel.second_call.last_byte")]),
    Fault::bug("first_sampler_sticks", first_sampler_sticks)
        .tried(&[on(Intel, "sampler.launch.replaced")]),
    Fault::bug("options_have_a_weak_hash", options_have_a_weak_hash)
        .tried(&[on(Intel, "program.second_call.option program.second_call.folder_order")]),
    Fault::bug("waiting_write_returns_early", waiting_write_returns_early)
        .tried(&[on(Intel, "event.blocking.write_buffer")]),
    Fault::bug("failed_events_count_as_complete", failed_events_count_as_complete)
        .tried(&[on(Intel, "event.failed_list.already_failed")]),
    Fault::bug("rect_pointer_is_rounded", rect_pointer_is_rounded)
        .tried(&[on(Intel, "queue.pairs.write_buffer_rect")]),
    Fault::bug("times_come_after_callbacks", times_come_after_callbacks)
        .tried(&[on(Intel, "event.in_callback").changing("event.in_callback.profiling_info")]),
    Fault::bug("blocking_write_only_copies", blocking_write_only_copies)
        .tried(&[on(Pocl7, "event.blocking_status.write_buffer")]),
    Fault::bug("pinned_rows_are_packed", pinned_rows_are_packed)
        .tried(&[on(Intel, "queue.pinned.write_image")]),
    Fault::bug("buffer_frees_host_ptr", buffer_frees_host_ptr)
        .tried(&[on(Intel, "svm.outlives_buffer")]),
    Fault::oddity("small_writes_are_copied_at_once", small_writes_are_copied_at_once)
        .tried(&[on(Intel, "queue.sequence queue.second_call.write_buffer event.wait_list event.order")]),
    Fault::oddity("release_while_held_is_fatal", release_while_held_is_fatal).tried(&[on(
        Intel,
        "buffer.lifetime kernel.release kernel.argument program.lifetime queue.sequence event.order \
         event.lifetime event.user event.wait_list",
    )]),
];
