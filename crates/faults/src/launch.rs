//! A call of `clEnqueueNDRangeKernel`, as a value that a fault can change and pass on.

use std::slice;

use cl::sys::*;

type Enqueue = unsafe extern "system" fn(
    cl_command_queue,
    cl_kernel,
    cl_uint,
    *const usize,
    *const usize,
    *const usize,
    cl_uint,
    *const cl_event,
    *mut cl_event,
) -> cl_int;

/// The pointers must be as the specification demands of the caller.
#[derive(Clone, Copy)]
pub struct Launch {
    pub next: Enqueue,
    pub queue: cl_command_queue,
    pub kernel: cl_kernel,
    pub dimensions: cl_uint,
    pub offset: *const usize,
    pub global: *const usize,
    pub local: *const usize,
    pub count: cl_uint,
    pub list: *const cl_event,
    pub event: *mut cl_event,
}

impl Launch {
    /// Hands it to the driver.
    pub unsafe fn send(self) -> cl_int {
        let Launch { next, queue, kernel, dimensions, offset, global, local, count, list, event } =
            self;
        // SAFETY: see `Launch`.
        unsafe { next(queue, kernel, dimensions, offset, global, local, count, list, event) }
    }

    /// The contents of one of its three arrays; nothing for `NULL`.
    pub unsafe fn sizes(self, array: *const usize) -> Vec<usize> {
        if array.is_null() {
            return Vec::new();
        }
        // SAFETY: see `Launch`.
        unsafe { slice::from_raw_parts(array, self.dimensions as usize) }.to_vec()
    }
}

/// `on_launch!(table, |launch| launch.send())`, under the rules of `intercept!`.
macro_rules! on_launch {
    ($table:ident, |$launch:ident| $body:expr) => {
        $crate::intercept::intercept!(
            $table.clEnqueueNDRangeKernel,
            |next, queue, kernel, dimensions, offset, global, local, count, list, event| {
                let $launch = $crate::launch::Launch {
                    next,
                    queue,
                    kernel,
                    dimensions,
                    offset,
                    global,
                    local,
                    count,
                    list,
                    event,
                };
                $body
            }
        )
    };
}
pub(crate) use on_launch;
