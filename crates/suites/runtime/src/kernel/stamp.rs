//! A kernel that is ready to run, with which an error case sees that a refusal changed nothing.

use std::ffi::c_void;

use harness::cl::arg::Arg;
use harness::cl::sys::cl_uint;
use harness::cl::{self, Kernel, NdRange, POISON, call};
use harness::{Buffer, Result, Test, Value, set_arguments};

use super::kernel;

const VALUE: u32 = 0x1234_5678;

pub struct Stamp {
    pub kernel: Kernel,
    pub out: Buffer<u32>,
}

impl Stamp {
    /// The case's shared program must have `stamp(global uint *out, uint value)`.
    pub fn new(t: &Test<'_>) -> Result<Stamp> {
        let stamp = Stamp { kernel: kernel(t, "stamp")?, out: t.output(1)? };
        set_arguments(&stamp.kernel, &[&stamp.out, &Value(VALUE)])?;
        Ok(stamp)
    }

    /// The kernel must have run. Its result is then poisoned again.
    pub fn expect_ran(&self, t: &Test<'_>, when: &str) -> Result {
        t.expect_equal(format_args!("the kernel's result {when}"), &t.read(&self.out)?, &[VALUE])?;
        t.poison(&self.out)?;
        Ok(t.queue.finish()?)
    }

    pub fn expect_not_run(&self, t: &Test<'_>) -> Result {
        let what = "the result of a kernel that must not have run";
        t.expect_equal(what, &t.read(&self.out)?, &[u32::from_ne_bytes([POISON; 4])])
    }

    /// The kernel must still work, with the arguments that it was given.
    pub fn expect_intact(&self, t: &Test<'_>) -> Result {
        t.queue.launch(&self.kernel, &NdRange::of(&[1]), &[])?;
        self.expect_ran(t, "with the arguments that were last accepted")
    }
}

/// `clSetKernelArg`.
///
/// # Safety
/// `value` must be null, or point to at least `size` bytes.
pub unsafe fn set_raw(
    kernel: impl Arg<*mut c_void>,
    index: cl_uint,
    size: usize,
    value: impl Arg<*const c_void>,
) -> cl::Result<()> {
    // SAFETY: passed on to the caller.
    unsafe { call!(clSetKernelArg(kernel, index, size, value)) }
}
