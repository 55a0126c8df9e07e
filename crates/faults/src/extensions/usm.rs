//! Faults in the functions of `cl_intel_unified_shared_memory`.

use std::ptr;
use std::sync::OnceLock;

use cl::sys::*;

use super::found::{intercept_found, wrong_code};
use crate::Fault;
use crate::trial::{Intel, Pocl7, on};

macro_rules! on_copy {
    ($table:ident, $($hook:tt)*) => { intercept_found!($table, clEnqueueMemcpyINTEL: clEnqueueMemcpyINTEL_fn, $($hook)*) };
}

macro_rules! on_query {
    ($table:ident, $($hook:tt)*) => { intercept_found!($table, clGetMemAllocInfoINTEL: clGetMemAllocInfoINTEL_fn, $($hook)*) };
}

#[rustfmt::skip]
pub const FAULTS: &[Fault] = &[
    // Small allocations share a block, in which they are aligned only to a word.
    Fault::bug("small_usm_is_packed", |table, _| {
        intercept_found!(table, clHostMemAllocINTEL: clHostMemAllocINTEL_fn,
            |next, context, properties, size, alignment, status| match size < 4 && alignment == 0 {
                true => next(context, properties, size + 8, alignment, status).wrapping_byte_add(8),
                false => next(context, properties, size, alignment, status),
            });
    }).tried(&[on(Intel, "usm.allocation.alignment")]),
    Fault::bug("usm_size_is_rounded_up", |table, _| on_query!(table, |next, context, pointer, query, size, value, size_ret| {
        let status = next(context, pointer, query, size, value, size_ret);
        if query == CL_MEM_ALLOC_SIZE_INTEL && status == CL_SUCCESS && !value.is_null() {
            *value.cast::<usize>() = (*value.cast::<usize>()).next_multiple_of(64);
        }
        status
    })).tried(&[on(Intel, "usm.info")]),
    Fault::bug("usm_type_is_wide", |table, _| on_query!(table, |next, context, pointer, query, size, value, size_ret| {
        let status = next(context, pointer, query, size, value, size_ret);
        if query == CL_MEM_ALLOC_TYPE_INTEL && !size_ret.is_null() {
            *size_ret = 8;
        }
        status
    })).tried(&[on(Intel, "usm.query")]),
    Fault::bug("usm_query_has_no_context_error", wrong_code!(
        clGetMemAllocInfoINTEL: clGetMemAllocInfoINTEL_fn, (context, pointer, query, size, value, size_ret),
        CL_INVALID_CONTEXT => CL_INVALID_VALUE
    )).tried(&[on(Intel, "usm.query_error")]),
    // It leaves the allocation for later, and so need not wait.
    Fault::bug("blocking_free_does_not_wait", |table, _| {
        intercept_found!(table, clMemBlockingFreeINTEL: clMemBlockingFreeINTEL_fn, |next, context, pointer| CL_SUCCESS);
    }).tried(&[on(Intel, "usm.free usm.blocking_free_error.inner_pointer")]),
    Fault::bug("usm_copy_drops_odd_tail", |table, _| on_copy!(table, |next, queue, blocking, dst, src, size, count, list, event| {
        let is_unaligned = (dst.addr() | src.addr()) % 4 != 0 && size > 4;
        next(queue, blocking, dst, src, if is_unaligned { size & !3 } else { size }, count, list, event)
    })).tried(&[on(Pocl7, "usm.pairs.copy usm.pairs.read")]),
    Fault::bug("usm_copy_waits_for_first_event", |table, _| on_copy!(table, |next, queue, blocking, dst, src, size, count, list, event| {
        next(queue, blocking, dst, src, size, count.min(1), list, event)
    })).tried(&[on(Intel, "usm.wait_list usm.copy_error.null_event")]),
    Fault::bug("usm_fill_is_cut_to_32_mib_and_16_bytes", |table, _| {
        intercept_found!(table, clEnqueueMemFillINTEL: clEnqueueMemFillINTEL_fn,
            |next, queue, dst, pattern, pattern_size, size, count, list, event| {
                next(queue, dst, pattern, pattern_size.min(16), size.min(32 << 20), count, list, event)
            });
    }).tried(&[on(Intel, "usm.fill usm.size.fill")]),
    // As if its contents were undefined afterwards.
    Fault::bug("usm_migration_clears", |table, _| {
        static FILL: OnceLock<clEnqueueMemFillINTEL_fn> = OnceLock::new();
        crate::intercept::intercept!(table.clGetExtensionFunctionAddressForPlatform, |next, platform, name| {
            let fill = next(platform, c"clEnqueueMemFillINTEL".as_ptr());
            FILL.get_or_init(|| std::mem::transmute::<*mut std::ffi::c_void, clEnqueueMemFillINTEL_fn>(fill));
            next(platform, name)
        });
        intercept_found!(table, clEnqueueMigrateMemINTEL: clEnqueueMigrateMemINTEL_fn,
            |next, queue, pointer, size, flags, count, list, event| {
                let fill = FILL.get().copied().flatten().expect("it was found with this one");
                fill(queue, pointer.cast_mut(), ptr::from_ref(&0_u8).cast(), 1, size % 64, count, list, ptr::null_mut());
                next(queue, pointer, size, flags, count, list, event)
            });
    }).tried(&[on(Intel, "usm.hint")]),
    Fault::bug("usm_argument_is_aligned_down", |table, _| {
        intercept_found!(table, clSetKernelArgMemPointerINTEL: clSetKernelArgMemPointerINTEL_fn,
            |next, kernel, index, pointer| next(kernel, index, pointer.map_addr(|it| it & !15)));
    }).tried(&[on(Intel, "usm.kernel.argument usm.kernel.address")]),
    Fault::bug("usm_argument_has_no_kernel_error", wrong_code!(
        clSetKernelArgMemPointerINTEL: clSetKernelArgMemPointerINTEL_fn, (kernel, index, pointer),
        CL_INVALID_KERNEL => CL_INVALID_VALUE
    )).tried(&[on(Intel, "usm.argument_error.null_kernel")]),
    Fault::bug("usm_size_is_an_invalid_value", wrong_code!(
        clDeviceMemAllocINTEL: clDeviceMemAllocINTEL_fn, (context, device, properties, size, alignment; status),
        CL_INVALID_BUFFER_SIZE => CL_INVALID_VALUE
    )).tried(&[on(Intel, "usm.device_allocate_error.*_size")]),
    // The extension defines no advice.
    Fault::oddity("usm_advice_is_refused", |table, _| {
        intercept_found!(table, clEnqueueMemAdviseINTEL: clEnqueueMemAdviseINTEL_fn,
            |next, queue, pointer, size, advice, count, list, event| CL_INVALID_VALUE);
    }).tried(&[on(Intel, "usm.hint")]),
];
