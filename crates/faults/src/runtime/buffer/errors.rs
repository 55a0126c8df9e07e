//! Calls that are wrongly accepted or refused, and limits that are unusual.

use std::ffi::c_void;
use std::ptr;

use cl::Table;
use cl::sys::*;

use crate::api::change_device_info;
use crate::intercept::intercept;

const PAGE: usize = 4096;

/// # Safety
/// `status` must be null or writable.
pub unsafe fn refuse(status: *mut cl_int, code: cl_int) -> *mut c_void {
    // SAFETY: passed on to the caller.
    if let Some(status) = unsafe { status.as_mut() } {
        *status = code;
    }
    ptr::null_mut()
}

pub fn host_access_flags_dropped(table: &mut Table, _: &str) {
    const KEPT: cl_mem_flags = !CL_MEM_HOST_WRITE_ONLY;
    intercept!(table.clCreateBuffer, |next, context, flags, size, host, status| {
        next(context, flags & KEPT, size, host, status)
    });
    intercept!(table.clCreateImage, |next, context, flags, format, description, host, status| {
        next(context, flags & KEPT, format, description, host, status)
    });
}

pub fn buffer_properties_dropped(table: &mut Table, _: &str) {
    intercept!(
        table.clCreateBufferWithProperties,
        |next, context, list, flags, size, host, status| {
            next(context, ptr::null(), flags, size, host, status)
        }
    );
}

/// Says `CL_INVALID_VALUE` where the specification has a code of its own.
pub fn memory_errors_are_vague(table: &mut Table, _: &str) {
    let vague = |code: cl_int| if code == CL_SUCCESS { code } else { CL_INVALID_VALUE };
    macro_rules! makers {
        ($($function:ident($($arg:ident),*);)*) => {$(
            intercept!(table.$function, |next, $($arg,)* status| {
                let made = next($($arg,)* status);
                status.as_mut().into_iter().for_each(|status| *status = vague(*status));
                made
            });
        )*};
    }
    makers! {
        clCreateBuffer(context, flags, size, host);
        clCreateSubBuffer(parent, flags, kind, region);
        clCreatePipe(context, flags, size, packets, properties);
    }
    intercept!(table.clEnqueueCopyBuffer, |next,
                                           queue,
                                           from,
                                           to,
                                           start,
                                           at,
                                           size,
                                           n,
                                           list,
                                           event| {
        vague(next(queue, from, to, start, at, size, n, list, event))
    });
    intercept!(table.clSetMemObjectDestructorCallback, |next, memory, callback, data| {
        if callback.is_none() { CL_SUCCESS } else { next(memory, callback, data) }
    });
}

pub fn refused_write_stores_what_fits(table: &mut Table, _: &str) {
    intercept!(table.clEnqueueWriteBuffer, |next,
                                            queue,
                                            to,
                                            block,
                                            at,
                                            size,
                                            from,
                                            n,
                                            list,
                                            event| {
        let status = next(queue, to, block, at, size, from, n, list, event);
        if status == CL_INVALID_VALUE && size > 1 {
            next(queue, to, CL_TRUE, at, size - 1, from, n, list, ptr::null_mut());
        }
        status
    });
}

/// Refuses rectangles in one buffer that share a slice, though their rows only interleave.
#[rustfmt::skip]
pub fn overlap_judged_by_extent(table: &mut Table, _: &str) {
    intercept!(table.clEnqueueCopyBufferRect, |next, queue, from, to, start, origin, region, row,
        slice, to_row, to_slice, count, list, event| {
        if from == to && (*start.add(2)).abs_diff(*origin.add(2)) < *region.add(2) {
            return CL_MEM_COPY_OVERLAP;
        }
        next(queue, from, to, start, origin, region, row, slice, to_row, to_slice, count, list, event)
    });
}

pub fn sub_buffers_need_pages(table: &mut Table, _: &str) {
    change_device_info(table, CL_DEVICE_MEM_BASE_ADDR_ALIGN, |bits: &mut cl_uint| {
        *bits = 8 * PAGE as cl_uint
    });
    intercept!(table.clCreateSubBuffer, |next, parent, flags, kind, region, status| {
        match region.cast::<cl_buffer_region>().as_ref() {
            Some(region) if region.origin % PAGE != 0 => {
                refuse(status, CL_MISALIGNED_SUB_BUFFER_OFFSET)
            }
            _ => next(parent, flags, kind, region, status),
        }
    });
}

pub fn large_buffers_run_out(table: &mut Table, _: &str) {
    // Running out is excused only near the advertised maximum.
    change_device_info::<cl_ulong>(table, CL_DEVICE_MAX_MEM_ALLOC_SIZE, |most| *most = 64 << 20);
    intercept!(table.clCreateBuffer, |next, context, flags, size, host, status| {
        if size > 16 << 20 {
            return refuse(status, CL_MEM_OBJECT_ALLOCATION_FAILURE);
        }
        next(context, flags, size, host, status)
    });
}

/// Takes `CL_MEM_READ_ONLY` and `CL_MEM_WRITE_ONLY` to be about the host too.
#[rustfmt::skip]
pub fn kernel_access_binds_host(table: &mut Table, _: &str) {
    let info = table.clGetMemObjectInfo.expect("core");
    let has = move |memory: cl_mem, flag: cl_mem_flags| {
        let mut flags: cl_mem_flags = 0;
        // SAFETY: there is room for the flags.
        unsafe { info(memory, CL_MEM_FLAGS, 8, (&raw mut flags).cast(), std::ptr::null_mut()) };
        flags & flag != 0
    };
    intercept!(table.clEnqueueWriteBuffer, |next, queue, to, block, at, size, from, n, list, event| {
        if has(to, CL_MEM_READ_ONLY) {
            return CL_INVALID_OPERATION;
        }
        next(queue, to, block, at, size, from, n, list, event)
    });
    intercept!(table.clEnqueueReadBuffer, |next, queue, from, block, at, size, to, n, list, event| {
        if has(from, CL_MEM_WRITE_ONLY) {
            return CL_INVALID_OPERATION;
        }
        next(queue, from, block, at, size, to, n, list, event)
    });
}

#[rustfmt::skip]
pub fn refused_maps_return_junk(table: &mut Table, _: &str) {
    intercept!(table.clEnqueueMapBuffer, |next, queue, of, block, flags, at, size, n, list, event, status| {
        let mapped = next(queue, of, block, flags, at, size, n, list, event, status);
        if mapped.is_null() { of } else { mapped }
    });
}
