//! What no driver at hand has, so that its cases can be proved.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ptr;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use cl::Table;
use cl::sys::*;

use crate::intercept::intercept;

type Callback = unsafe extern "system" fn(cl_program, *mut c_void);

struct Watched {
    /// Its references and kernels. It must have had one and none at its first callback.
    holders: usize,
    callbacks: Vec<(Callback, usize)>,
}

static WATCHED: Mutex<BTreeMap<usize, Watched>> = Mutex::new(BTreeMap::new());
static IS_OLDEST_FIRST: AtomicBool = AtomicBool::new(false);

/// # Safety
/// `program` must still be alive.
unsafe fn count_holders(program: cl_program, change: isize) {
    let mut all = WATCHED.lock().expect("no holder panics");
    let Some(watched) = all.get_mut(&program.addr()) else { return };
    watched.holders = watched.holders.saturating_add_signed(change);
    if watched.holders == 0 {
        let mut callbacks = all.remove(&program.addr()).expect("it was just found").callbacks;
        drop(all);
        if !IS_OLDEST_FIRST.load(Ordering::Relaxed) {
            callbacks.reverse();
        }
        for (callback, data) in callbacks {
            // SAFETY: the application gave the two together.
            unsafe { callback(program, data as *mut c_void) };
        }
    }
}

pub fn programs_have_release_callbacks(table: &mut Table, _: &str) {
    let ask = table.clGetKernelInfo.expect("every driver has it");
    intercept!(table.clSetProgramReleaseCallback, |next, program, notify, data| {
        let Some(notify) = notify else { return CL_INVALID_VALUE };
        let mut all = WATCHED.lock().expect("no holder panics");
        let new = Watched { holders: 1, callbacks: Vec::new() };
        all.entry(program.addr()).or_insert(new).callbacks.push((notify, data as usize));
        CL_SUCCESS
    });
    intercept!(table.clRetainProgram, |next, program| {
        count_holders(program, 1);
        next(program)
    });
    intercept!(table.clCreateKernel, |next, program, name, status| {
        let kernel = next(program, name, status);
        count_holders(program, (!kernel.is_null()).into());
        kernel
    });
    intercept!(table.clReleaseProgram, |next, program| {
        count_holders(program, -1);
        next(program)
    });
    intercept!(table.clReleaseKernel, |next, kernel| {
        let (mut program, size): (cl_program, usize) = (ptr::null_mut(), size_of::<cl_program>());
        ask(kernel, CL_KERNEL_PROGRAM, size, (&raw mut program).cast(), ptr::null_mut());
        count_holders(program, -1);
        next(kernel)
    });
}

pub fn release_callbacks_come_oldest_first(_: &mut Table, _: &str) {
    IS_OLDEST_FIRST.store(true, Ordering::Relaxed);
}
