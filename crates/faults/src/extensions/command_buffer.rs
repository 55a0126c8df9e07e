//! Faults in the functions of `cl_khr_command_buffer`, as it is from revision 0.9.5 on.

use std::ffi::{CStr, c_void};
use std::sync::Mutex;
use std::{mem, ptr};

use cl::sys::*;

use crate::Fault;
use crate::intercept::intercept;
use crate::trial::{Pocl7, on};

/// `intercept!` for a function that the platform hands out by name. `$signature` is its type.
macro_rules! intercept_found {
    ($table:ident, $function:ident: $signature:ty, $($hook:tt)*) => {{
        #[allow(non_snake_case)]
        struct Found {
            $function: $signature,
        }
        static HOOKED: Mutex<Found> = Mutex::new(Found { $function: None });

        fn hook(address: *mut c_void) -> *mut c_void {
            let mut found = HOOKED.lock().expect("no holder panics");
            if found.$function.is_none() {
                // SAFETY: the platform gave this address for the function.
                found.$function = unsafe { mem::transmute::<*mut c_void, $signature>(address) };
                intercept!(found.$function, $($hook)*);
            }
            found.$function.map_or(ptr::null_mut(), |function| function as *mut c_void)
        }

        intercept!($table.clGetExtensionFunctionAddressForPlatform, |next, platform, name| {
            let address = next(platform, name);
            let is_it =
                !address.is_null() && CStr::from_ptr(name).to_str() == Ok(stringify!($function));
            if is_it { hook(address) } else { address }
        });
    }};
}

pub const FAULTS: &[Fault] = &[
    // The default queue is not counted, as in an enqueue that passes none.
    Fault::bug("command_buffer_counts_no_queue", |table, _| {
        intercept_found!(
            table,
            clGetCommandBufferInfoKHR: clGetCommandBufferInfoKHR_fn,
            |next, buffer, query, size, value, size_ret| {
                let status = next(buffer, query, size, value, size_ret);
                if query == CL_COMMAND_BUFFER_NUM_QUEUES_KHR && !value.is_null() {
                    *value.cast::<cl_uint>() -= 1;
                }
                status
            }
        );
    })
    .tried(&[on(Pocl7, "command_buffer.info")]),
    // Only a copy whose two offsets differ shows it.
    Fault::bug("recorded_copy_keeps_one_offset", |table, _| {
        intercept_found!(
            table,
            clCommandCopyBufferKHR: clCommandCopyBufferKHR_fn,
            |next, buffer, queue, properties, src, dst, src_at, dst_at, size, count, list, point, handle| {
                let at = src_at.min(dst_at);
                next(buffer, queue, properties, src, dst, at, at, size, count, list, point, handle)
            }
        );
    })
    .tried(&[on(Pocl7, "command_buffer.replay")]),
    // As revision 0.9.0 allowed.
    Fault::bug("second_finalize_succeeds", |table, _| {
        intercept_found!(
            table,
            clFinalizeCommandBufferKHR: clFinalizeCommandBufferKHR_fn,
            |next, buffer| match next(buffer) {
                CL_INVALID_OPERATION => CL_SUCCESS,
                status => status,
            }
        );
    })
    .tried(&[on(Pocl7, "command_buffer.*_error")]),
];
