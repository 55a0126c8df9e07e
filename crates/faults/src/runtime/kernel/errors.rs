//! Faults in the errors of kernels and shared virtual memory.

use cl::Table;
use cl::sys::*;

use crate::intercept::intercept;
use crate::launch::on_launch;

/// Gives `CL_OUT_OF_RESOURCES` in place of the code that the parameter is.
pub fn confused(table: &mut Table, code: &str) {
    let code: cl_int = code.parse().expect("an error code");
    let confuse = move |status: cl_int| if status == code { CL_OUT_OF_RESOURCES } else { status };
    macro_rules! functions {
        ($($function:ident($($arg:ident),*);)*) => {$(
            intercept!(table.$function, |next, $($arg),*| confuse(next($($arg),*)));
        )*};
    }
    functions! {
        clRetainKernel(kernel);
        clSetKernelArg(kernel, index, size, value);
        clSetKernelArgSVMPointer(kernel, index, pointer);
        clGetKernelArgInfo(kernel, index, query, size, value, size_ret);
        clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count, list, event);
        clEnqueueNativeKernel(queue, function, block, size, buffer_count, buffers, places, count, list, event);
        clEnqueueSVMMemcpy(queue, blocking, to, from, size, count, list, event);
    }
    intercept!(table.clCreateBuffer, |next, context, flags, size, host, status| {
        let buffer = next(context, flags, size, host, status);
        if let Some(status) = status.as_mut() {
            *status = confuse(*status);
        }
        buffer
    });
}

pub fn alloc_ignores_bad_flags(table: &mut Table, _: &str) {
    intercept!(table.clSVMAlloc, |next, context, flags, size, alignment| {
        let is_fine = flags & CL_MEM_SVM_FINE_GRAIN_BUFFER != 0;
        next(context, if is_fine { flags } else { flags & !CL_MEM_SVM_ATOMICS }, size, alignment)
    });
}

/// Where a side is too long and the group too large, gives the code for the group.
pub fn long_side_blames_group(table: &mut Table, _: &str) {
    let ask = table.clGetKernelWorkGroupInfo.expect("core");
    on_launch!(table, |launch| {
        let status = launch.send();
        if status != CL_INVALID_WORK_ITEM_SIZE {
            return status;
        }
        let (mut most, none) = (usize::MAX, std::ptr::null_mut());
        ask(
            launch.kernel,
            none,
            CL_KERNEL_WORK_GROUP_SIZE,
            size_of::<usize>(),
            (&raw mut most).cast(),
            none.cast(),
        );
        let items: usize = launch.sizes(launch.local).iter().product();
        if items > most { CL_INVALID_WORK_GROUP_SIZE } else { status }
    });
}
