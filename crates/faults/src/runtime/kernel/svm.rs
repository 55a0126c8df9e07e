//! Faults in shared virtual memory.

use std::collections::BTreeSet;
use std::ffi::c_void;
use std::ptr;
use std::sync::Mutex;

use cl::Table;
use cl::sys::*;

use crate::api::change_device_info;
use crate::intercept::intercept;

pub fn memcpy_drops_tail(table: &mut Table, _: &str) {
    intercept!(table.clEnqueueSVMMemcpy, |next,
                                          queue,
                                          blocking,
                                          to,
                                          from,
                                          size,
                                          count,
                                          list,
                                          event| {
        next(
            queue,
            blocking,
            to,
            from,
            if size > 4096 { size & !3 } else { size },
            count,
            list,
            event,
        )
    });
}

pub fn fill_cuts_pattern(table: &mut Table, _: &str) {
    intercept!(table.clEnqueueSVMMemFill, |next,
                                           queue,
                                           to,
                                           pattern,
                                           pattern_size,
                                           size,
                                           count,
                                           list,
                                           event| {
        next(queue, to, pattern, pattern_size.min(64), size, count, list, event)
    });
}

pub fn pointer_is_rounded_down(table: &mut Table, _: &str) {
    intercept!(table.clSetKernelArgSVMPointer, |next, kernel, index, pointer| {
        next(kernel, index, pointer.map_addr(|address| address & !3))
    });
}

/// Keeps a header of 64 bytes before memory that asks for no alignment.
pub fn alloc_is_misaligned(table: &mut Table, _: &str) {
    intercept!(table.clSVMAlloc, |next, context, flags, size, alignment| {
        let header = if alignment == 0 { 64 } else { 0 };
        let start = next(context, flags, size + header, 128);
        if start.is_null() { start } else { start.byte_add(header) }
    });
    intercept!(table.clSVMFree, |next, context, pointer| {
        next(context, pointer.map_addr(|address| address & !64))
    });
}

pub fn buffer_is_a_copy(table: &mut Table, _: &str) {
    intercept!(table.clCreateBuffer, |next, context, flags, size, host, status| {
        let flags = if flags == CL_MEM_USE_HOST_PTR { CL_MEM_COPY_HOST_PTR } else { flags };
        next(context, flags, size, host, status)
    });
}

pub fn free_skips_wait_list(table: &mut Table, _: &str) {
    let finish = table.clFinish.expect("core");
    intercept!(table.clEnqueueSVMFree, |next,
                                        queue,
                                        pointer_count,
                                        pointers,
                                        function,
                                        data,
                                        count,
                                        list,
                                        event| {
        let status = next(queue, pointer_count, pointers, function, data, 0, ptr::null(), event);
        if status == CL_SUCCESS { finish(queue) } else { status }
    });
}

/// The callback gets the caller's own list, whatever that holds by then.
pub fn free_keeps_list(table: &mut Table, _: &str) {
    type Free = unsafe extern "system" fn(cl_command_queue, cl_uint, *mut *mut c_void, *mut c_void);
    type Kept = (Free, *mut *mut c_void, *mut c_void);
    unsafe extern "system" fn relay(
        queue: cl_command_queue,
        count: cl_uint,
        _: *mut *mut c_void,
        kept: *mut c_void,
    ) {
        // SAFETY: the box was made below, and a command calls back once.
        unsafe {
            let (function, pointers, data) = *Box::from_raw(kept.cast::<Kept>());
            function(queue, count, pointers, data)
        }
    }
    intercept!(table.clEnqueueSVMFree, |next,
                                        queue,
                                        pointer_count,
                                        pointers,
                                        function,
                                        data,
                                        count,
                                        list,
                                        event| {
        let (function, data) = function.map_or((None, data), |function: Free| {
            let kept: Box<Kept> = Box::new((function, pointers, data));
            (Some(relay as Free), Box::into_raw(kept).cast())
        });
        next(queue, pointer_count, pointers, function, data, count, list, event)
    });
}

/// A parameter that has had a pointer ignores a buffer.
pub fn pointer_outlasts_buffer(table: &mut Table, _: &str) {
    static SET: Mutex<BTreeSet<(usize, cl_uint)>> = Mutex::new(BTreeSet::new());
    let set = || SET.lock().expect("no holder panics");
    intercept!(table.clSetKernelArgSVMPointer, |next, kernel, index, pointer| {
        set().insert((kernel as usize, index));
        next(kernel, index, pointer)
    });
    intercept!(table.clSetKernelArg, |next, kernel, index, size, value| {
        let is_ignored = set().contains(&(kernel as usize, index));
        if is_ignored { CL_SUCCESS } else { next(kernel, index, size, value) }
    });
    intercept!(table.clReleaseKernel, |next, kernel| {
        set().retain(|(owner, _)| *owner != kernel as usize);
        next(kernel)
    });
}

pub fn coarse_only(table: &mut Table, _: &str) {
    change_device_info(
        table,
        CL_DEVICE_SVM_CAPABILITIES,
        |has: &mut cl_device_svm_capabilities| *has &= CL_DEVICE_SVM_COARSE_GRAIN_BUFFER,
    );
    intercept!(table.clSVMAlloc, |next, context, flags, size, alignment| {
        let is_fine = flags & CL_MEM_SVM_FINE_GRAIN_BUFFER != 0;
        if is_fine { ptr::null_mut() } else { next(context, flags, size, alignment) }
    });
}
