//! The two calls of shared virtual memory that have no error code. [`Host::shared`](crate::Host)
//! pairs them.

use std::ffi::c_void;

use crate::arg::{Arg, Named};
use crate::sys::{cl_svm_mem_flags, cl_uint};
use crate::trace::{self, Variable};
use crate::{Error, Made, Result, activity, table};

/// `clSVMAlloc`. The pointer is null if the driver refuses.
pub fn allocate(
    context: impl Arg<*mut c_void>,
    flags: Named<cl_svm_mem_flags>,
    bytes: usize,
    alignment: cl_uint,
) -> Result<Made> {
    let function = table().clSVMAlloc.ok_or(Error::Missing("clSVMAlloc"))?;
    let variable = Variable::new("shared");
    trace::statement(|| {
        let (context, flags) = (context.spell(), flags.name);
        format!("unsigned char *{variable} = clSVMAlloc({context}, {flags}, {bytes}, {alignment});")
    });
    let raw = activity::watch("clSVMAlloc", || {
        // SAFETY: only a handle and numbers are passed.
        let raw = unsafe { function(context.raw(), flags.value, bytes, alignment) };
        (raw, !raw.is_null())
    })?;
    Ok(Made { raw, variable })
}

/// `clSVMFree`.
///
/// # Safety
/// `pointer` must be null, or an allocation of `context` that nothing uses any more.
pub unsafe fn free(context: impl Arg<*mut c_void>, pointer: impl Arg<*mut c_void>) -> Result<()> {
    let function = table().clSVMFree.ok_or(Error::Missing("clSVMFree"))?;
    trace::statement(|| format!("clSVMFree({}, {});", context.spell(), pointer.spell()));
    // SAFETY: passed on to the caller.
    activity::watch("clSVMFree", || (unsafe { function(context.raw(), pointer.raw()) }, true))
}
