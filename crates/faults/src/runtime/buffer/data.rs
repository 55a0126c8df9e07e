//! Wrong contents and wrong answers.

use std::{ptr, slice};

use cl::Table;
use cl::sys::*;

use crate::api::change_device_info;
use crate::intercept::intercept;

#[rustfmt::skip]
pub fn rect_ignores_host_origin_z(table: &mut Table, _: &str) {
    intercept!(table.clEnqueueWriteBufferRect, |next, queue, buffer, blocking, origin, host_origin,
        region, row, slice, host_row, host_slice, host, count, list, event| {
        let flat = [*host_origin, *host_origin.add(1), 0];
        next(queue, buffer, blocking, origin, flat.as_ptr(), region, row, slice, host_row,
            host_slice, host, count, list, event)
    });
}

pub fn fill_pattern_cut_at_64(table: &mut Table, _: &str) {
    intercept!(table.clEnqueueFillBuffer, |next,
                                           queue,
                                           to,
                                           pattern,
                                           step,
                                           at,
                                           size,
                                           n,
                                           list,
                                           event| {
        next(queue, to, pattern, step.min(64), at, size, n, list, event)
    });
}

/// Keeps origins in units of twice the advertised alignment of 128 bytes.
pub fn sub_buffer_origin_rounds_down(table: &mut Table, _: &str) {
    intercept!(table.clCreateSubBuffer, |next, parent, flags, kind, region, status| {
        let cl_buffer_region { origin, size } = region.cast::<cl_buffer_region>().read();
        let rounded = cl_buffer_region { origin: origin & !255, size };
        next(parent, flags, kind, (&raw const rounded).cast(), status)
    });
}

pub fn migration_to_host_loses_start(table: &mut Table, _: &str) {
    let info = table.clGetMemObjectInfo.expect("core");
    let fill = table.clEnqueueFillBuffer.expect("core");
    let fill_image = table.clEnqueueFillImage.expect("core");
    intercept!(
        table.clEnqueueMigrateMemObjects,
        |next, queue, len, objects, flags, n, list, event| {
            if flags & CL_MIGRATE_MEM_OBJECT_HOST != 0 {
                let (last, mut kind, zero) = (*objects.add(len as usize - 1), 0, [0u32; 4]);
                let (zero, none) = (zero.as_ptr().cast(), ptr::null_mut());
                info(last, CL_MEM_TYPE, 4, (&raw mut kind).cast(), ptr::null_mut());
                match kind {
                    CL_MEM_OBJECT_BUFFER => fill(queue, last, zero, 4, 0, 4, n, list, none),
                    _ => fill_image(
                        queue,
                        last,
                        zero,
                        [0; 3].as_ptr(),
                        [1; 3].as_ptr(),
                        n,
                        list,
                        none,
                    ),
                };
            }
            next(queue, len, objects, flags, n, list, event)
        }
    );
}

/// Keeps the offset of a write in 23 bits, and stops a word short of a staging block of 128 KiB.
pub fn large_writes_wrap(table: &mut Table, _: &str) {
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
        let size = if size % (1 << 17) == 0 { size.saturating_sub(4) } else { size };
        next(queue, to, block, at % (1 << 23), size, from, n, list, event)
    });
}

/// Takes no local argument of 64 KiB, and stores late arguments over early ones.
pub fn argument_limits_overstated(table: &mut Table, _: &str) {
    intercept!(table.clSetKernelArg, |next, kernel, index, size, value| {
        if value.is_null() && size >= 1 << 16 {
            return CL_INVALID_ARG_SIZE;
        }
        if index > 128 {
            next(kernel, index - 128, size, value);
        }
        next(kernel, index, size, value)
    });
}

pub fn map_count_is_a_flag(table: &mut Table, _: &str) {
    intercept!(table.clGetMemObjectInfo, |next, memory, query, size, value, size_ret| {
        let status = next(memory, query, size, value, size_ret);
        if status == CL_SUCCESS && query == CL_MEM_MAP_COUNT && !value.is_null() {
            *value.cast::<cl_uint>() = value.cast::<cl_uint>().read().min(1);
        }
        status
    });
}

pub fn constant_memory_too_small(table: &mut Table, _: &str) {
    change_device_info(table, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, |size: &mut u64| *size = 0xFFFF);
}

pub fn pipe_capacity_rounds_up(table: &mut Table, _: &str) {
    intercept!(table.clCreatePipe, |next, context, flags, size, packets, properties, status| {
        next(context, flags, size, packets.next_multiple_of(2), properties, status)
    });
}

pub fn invalidated_maps_hold_junk(table: &mut Table, _: &str) {
    intercept!(table.clEnqueueMapBuffer, |next,
                                          queue,
                                          of,
                                          block,
                                          flags,
                                          at,
                                          size,
                                          n,
                                          list,
                                          event,
                                          status| {
        let mapped = next(queue, of, block, flags, at, size, n, list, event, status);
        if !mapped.is_null() && block == CL_TRUE && flags == CL_MAP_WRITE_INVALIDATE_REGION {
            slice::from_raw_parts_mut(mapped.cast::<u8>(), size).fill(0xDD);
        }
        mapped
    });
}

/// Copies host memory that it cannot share with the device, and then forgets where it came from.
pub fn unaligned_host_ptr_is_copied(table: &mut Table, _: &str) {
    intercept!(table.clCreateBuffer, |next, context, flags, size, host, status| {
        let is_copied = flags & CL_MEM_USE_HOST_PTR != 0 && !host.addr().is_multiple_of(128);
        let swapped = if is_copied { CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR } else { 0 };
        next(context, flags ^ swapped, size, host, status)
    });
}

pub fn never_uses_svm_pointer(table: &mut Table, _: &str) {
    intercept!(table.clGetMemObjectInfo, |next, memory, query, size, value, size_ret| {
        let status = next(memory, query, size, value, size_ret);
        if status == CL_SUCCESS && query == CL_MEM_USES_SVM_POINTER && !value.is_null() {
            *value.cast::<cl_bool>() = CL_FALSE;
        }
        status
    });
}

#[rustfmt::skip]
pub fn svm_free_takes_one_pointer(table: &mut Table, _: &str) {
    intercept!(table.clEnqueueSVMFree, |next, queue, len, pointers, function, data, n, list, event| {
        if len > 1 && function.is_none() {
            return CL_INVALID_VALUE;
        }
        next(queue, len, pointers, function, data, n, list, event)
    });
}
