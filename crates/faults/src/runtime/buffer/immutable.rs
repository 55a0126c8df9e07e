//! `cl_ext_immutable_memory_objects` for buffers, on a driver that lacks it.

use std::collections::BTreeSet;
use std::ptr;
use std::sync::{Mutex, MutexGuard};

use cl::Table;
use cl::sys::*;

use super::errors::refuse;
use crate::intercept::intercept;

const EXTENSION: &[u8] = b" cl_ext_immutable_memory_objects\0";
const WRITABLE: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_HOST_WRITE_ONLY;

fn immutables() -> MutexGuard<'static, BTreeSet<usize>> {
    static BUFFERS: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());
    BUFFERS.lock().expect("no holder panics")
}

fn is_immutable(buffer: cl_mem) -> bool {
    immutables().contains(&(buffer as usize))
}

/// A new buffer may have the address of a deleted one.
fn noted(buffer: cl_mem, is_immutable: bool) -> cl_mem {
    match is_immutable && !buffer.is_null() {
        true => immutables().insert(buffer as usize),
        false => immutables().remove(&(buffer as usize)),
    };
    buffer
}

pub fn has_immutable_buffers(table: &mut Table, _: &str) {
    advertise(table);
    create(table);
    refuse_changes(table);
}

fn advertise(table: &mut Table) {
    intercept!(table.clGetDeviceInfo, |next, device, query, size, value, size_ret| {
        if query != CL_DEVICE_EXTENSIONS {
            return next(device, query, size, value, size_ret);
        }
        let mut own = 0;
        let status = next(device, query, size, value, &raw mut own);
        let all = own + EXTENSION.len() - 1;
        size_ret.as_mut().into_iter().for_each(|size_ret| *size_ret = all);
        if status != CL_SUCCESS || value.is_null() {
            return status;
        }
        if size < all {
            return CL_INVALID_VALUE;
        }
        ptr::copy(EXTENSION.as_ptr(), value.cast::<u8>().add(own - 1), EXTENSION.len());
        status
    });
}

fn create(table: &mut Table) {
    macro_rules! makers {
        ($($function:ident($($arg:ident),*);)*) => {$(
            intercept!(table.$function, |next, $($arg,)* flags, size, host, status| {
                let wanted = flags & CL_MEM_IMMUTABLE_EXT != 0;
                let has_contents = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) != 0;
                if wanted && (flags & WRITABLE != 0 || !has_contents) {
                    return refuse(status, CL_INVALID_VALUE);
                }
                noted(next($($arg,)* flags & !CL_MEM_IMMUTABLE_EXT, size, host, status), wanted)
            });
        )*};
    }
    makers! {
        clCreateBuffer(context);
        clCreateBufferWithProperties(context, properties);
    }
    intercept!(table.clCreateSubBuffer, |next, parent, flags, kind, region, status| {
        if is_immutable(parent) && flags & WRITABLE != 0 {
            return refuse(status, CL_INVALID_VALUE);
        }
        noted(next(parent, flags, kind, region, status), is_immutable(parent))
    });
}

fn refuse_changes(table: &mut Table) {
    macro_rules! commands {
        ($($function:ident($($arg:ident),*) to $target:ident;)*) => {$(
            intercept!(table.$function, |next, queue, $($arg,)* count, list, event| {
                if is_immutable($target) {
                    return CL_INVALID_OPERATION;
                }
                next(queue, $($arg,)* count, list, event)
            });
        )*};
    }
    commands! {
        clEnqueueWriteBuffer(buffer, blocking, offset, size, host) to buffer;
        clEnqueueWriteBufferRect(buffer, blocking, at, start, size, a, b, c, d, host) to buffer;
        clEnqueueCopyBuffer(source, buffer, start, at, size) to buffer;
        clEnqueueCopyBufferRect(source, buffer, start, at, size, a, b, c, d) to buffer;
        clEnqueueFillBuffer(buffer, pattern, step, offset, size) to buffer;
    }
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
        if is_immutable(of) && flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION) != 0 {
            return refuse(status, CL_INVALID_OPERATION);
        }
        next(queue, of, block, flags, at, size, n, list, event, status)
    });
}
