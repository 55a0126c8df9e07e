//! Destructor callbacks that come at the wrong time, and lifetimes that are unusual.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::thread;
use std::time::Duration;

use cl::Table;
use cl::sys::*;

use crate::intercept::intercept;

/// A function and its user data.
type Callback = (unsafe extern "system" fn(cl_mem, *mut c_void), usize);

/// The callbacks of each object, in the order of their registration.
fn stacks() -> MutexGuard<'static, BTreeMap<usize, Vec<Callback>>> {
    static STACKS: Mutex<BTreeMap<usize, Vec<Callback>>> = Mutex::new(BTreeMap::new());
    STACKS.lock().expect("no holder panics")
}

fn call<'a>(memory: usize, callbacks: impl Iterator<Item = &'a Callback>) {
    for (function, data) in callbacks {
        // SAFETY: the application registered this function with this data.
        unsafe { function(memory as cl_mem, *data as *mut c_void) }
    }
}

/// Keeps the callbacks from the driver, and hands them to `deliver` when an object is deleted.
fn take_over(table: &mut Table, deliver: fn(usize, Vec<Callback>)) {
    static DELIVER: OnceLock<fn(usize, Vec<Callback>)> = OnceLock::new();
    unsafe extern "system" fn on_deletion(memory: cl_mem, _: *mut c_void) {
        let callbacks = stacks().remove(&(memory as usize)).unwrap_or_default();
        DELIVER.wait()(memory as usize, callbacks);
    }

    DELIVER.get_or_init(|| deliver);
    intercept!(table.clSetMemObjectDestructorCallback, |next, memory, callback, data| {
        let Some(function) = callback else { return next(memory, callback, data) };
        let status = next(memory, Some(on_deletion), data);
        if status == CL_SUCCESS {
            stacks().entry(memory as usize).or_default().push((function, data as usize));
        }
        status
    });
}

pub fn destructors_run_in_order(table: &mut Table, _: &str) {
    take_over(table, |memory, callbacks| call(memory, callbacks.iter()));
}

pub fn destructors_run_twice(table: &mut Table, _: &str) {
    take_over(table, |memory, callbacks| {
        call(memory, callbacks.iter().rev().chain(callbacks.last()))
    });
}

pub fn destructors_run_late(table: &mut Table, _: &str) {
    take_over(table, |memory, callbacks| {
        thread::spawn(move || {
            thread::sleep(Duration::from_millis(30));
            call(memory, callbacks.iter().rev());
        });
    });
}

/// Calls them at the first release, whatever still needs the object.
pub fn destructors_run_at_release(table: &mut Table, _: &str) {
    take_over(table, |_, _| {});
    intercept!(table.clReleaseMemObject, |next, memory| {
        let callbacks = stacks().remove(&(memory as usize)).unwrap_or_default();
        call(memory as usize, callbacks.iter().rev());
        next(memory)
    });
}

/// Reads the list of a held migration when a user event is next set, and dies if it has changed.
pub fn migration_reads_its_list_late(table: &mut Table, _: &str) {
    /// The address of the list, and its first entry.
    static HELD: Mutex<Option<(usize, usize)>> = Mutex::new(None);
    intercept!(
        table.clEnqueueMigrateMemObjects,
        |next, queue, len, objects, flags, n, list, event| {
            if n > 0 {
                *HELD.lock().expect("no holder panics") =
                    Some((objects as usize, *objects as usize));
            }
            next(queue, len, objects, flags, n, list, event)
        }
    );
    intercept!(table.clSetUserEventStatus, |next, event, status| {
        if let Some((list, first)) = HELD.lock().expect("no holder panics").take() {
            assert_eq!(*(list as *const usize), first, "the list of a migration is gone");
        }
        next(event, status)
    });
}

pub fn images_take_no_destructors(table: &mut Table, _: &str) {
    let info = table.clGetMemObjectInfo.expect("core");
    intercept!(table.clSetMemObjectDestructorCallback, |next, memory, callback, data| {
        let mut kind = CL_MEM_OBJECT_BUFFER;
        info(memory, CL_MEM_TYPE, 4, (&raw mut kind).cast(), std::ptr::null_mut());
        if kind == CL_MEM_OBJECT_BUFFER {
            next(memory, callback, data)
        } else {
            CL_INVALID_MEM_OBJECT
        }
    });
}
