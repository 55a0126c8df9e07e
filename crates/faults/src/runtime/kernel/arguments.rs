//! Faults in arguments, clones and their lifetimes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::{ptr, slice};

use cl::Table;
use cl::sys::*;

use crate::intercept::intercept;

pub fn values_cut_at_16_bytes(table: &mut Table, _: &str) {
    intercept!(table.clSetKernelArg, |next, kernel, index, size, value| {
        if value.is_null() || size <= 16 {
            return next(kernel, index, size, value);
        }
        let mut kept = slice::from_raw_parts(value.cast::<u8>(), 16).to_vec();
        kept.resize(size, 0);
        next(kernel, index, size, kept.as_ptr().cast())
    });
}

pub fn null_buffer_keeps_old(table: &mut Table, _: &str) {
    intercept!(table.clSetKernelArg, |next, kernel, index, size, value| {
        let is_null = size == size_of::<cl_mem>() && value.is_null();
        if is_null { CL_SUCCESS } else { next(kernel, index, size, value) }
    });
}

/// Takes a word that follows a word at the same index to be the same.
pub fn value_is_not_updated(table: &mut Table, _: &str) {
    static SET: Mutex<BTreeSet<(usize, cl_uint)>> = Mutex::new(BTreeSet::new());
    intercept!(table.clSetKernelArg, |next, kernel, index, size, value| {
        let is_repeat =
            size == 4 && !SET.lock().expect("no holder panics").insert((kernel as usize, index));
        if is_repeat { CL_SUCCESS } else { next(kernel, index, size, value) }
    });
    intercept!(table.clReleaseKernel, |next, kernel| {
        SET.lock().expect("no holder panics").retain(|(owner, _)| *owner != kernel as usize);
        next(kernel)
    });
}

/// A kernel keeps the first sampler that it was given.
pub fn sampler_is_not_updated(table: &mut Table, _: &str) {
    static SAMPLERS: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());
    static SET: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());
    intercept!(table.clCreateSampler, |next, context, normalized, addressing, filter, status| {
        let sampler = next(context, normalized, addressing, filter, status);
        SAMPLERS.lock().expect("no holder panics").insert(sampler as usize);
        sampler
    });
    intercept!(table.clSetKernelArg, |next, kernel, index, size, value| {
        let is_repeat = size == size_of::<cl_sampler>()
            && !value.is_null()
            && SAMPLERS
                .lock()
                .expect("no holder panics")
                .contains(&value.cast::<usize>().read_unaligned())
            && !SET.lock().expect("no holder panics").insert(kernel as usize);
        if is_repeat { CL_SUCCESS } else { next(kernel, index, size, value) }
    });
}

pub fn empty_local_is_refused(table: &mut Table, _: &str) {
    intercept!(table.clSetKernelArg, |next, kernel, index, size, value| {
        if size == 0 { CL_INVALID_ARG_SIZE } else { next(kernel, index, size, value) }
    });
}

pub fn clone_is_its_source(table: &mut Table, _: &str) {
    let retain = table.clRetainKernel.expect("core");
    intercept!(table.clCloneKernel, |next, kernel, status| {
        let code = retain(kernel);
        if let Some(status) = status.as_mut() {
            *status = code;
        }
        if code == CL_SUCCESS { kernel } else { ptr::null_mut() }
    });
}

/// Hands a released buffer out again, though commands may still need it.
pub fn released_buffer_is_recycled(table: &mut Table, _: &str) {
    static SIZES: Mutex<BTreeMap<usize, usize>> = Mutex::new(BTreeMap::new());
    static FREE: Mutex<BTreeMap<usize, Vec<usize>>> = Mutex::new(BTreeMap::new());
    intercept!(table.clCreateBuffer, |next, context, flags, size, host, status| {
        let recycled = FREE.lock().expect("no holder panics").entry(size).or_default().pop();
        if let (Some(_), Some(status)) = (recycled, status.as_mut()) {
            *status = CL_SUCCESS;
        }
        let buffer =
            recycled.map_or_else(|| next(context, flags, size, host, status), |raw| raw as cl_mem);
        SIZES.lock().expect("no holder panics").insert(buffer as usize, size);
        buffer
    });
    intercept!(table.clReleaseMemObject, |next, buffer| {
        let Some(size) = SIZES.lock().expect("no holder panics").remove(&(buffer as usize)) else {
            return next(buffer);
        };
        FREE.lock().expect("no holder panics").entry(size).or_default().push(buffer as usize);
        CL_SUCCESS
    });
}
