//! Lets a fault spoil the contents of shared objects as they change hands.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::{ptr, slice};

use cl::Table;
use cl::sys::*;

use super::{intercept_acquires, intercept_each, intercept_releases};
use crate::intercept::intercept;

/// All of a buffer or an image, tightly packed.
pub struct Contents {
    /// The address of its handle.
    pub object: usize,
    pub bytes: Vec<u8>,
    /// In elements; a buffer is one row of bytes.
    pub size: [usize; 3],
    pub element: usize,
    /// `None` for a buffer.
    pub order: Option<cl_channel_order>,
    pub flags: cl_mem_flags,
}

impl Contents {
    pub fn row(&self) -> usize {
        self.size[0] * self.element
    }
}

/// Changes what OpenCL has. The bytes are those that it had at the last handover, if there was one.
pub type Change = fn(&mut Contents, Option<&[u8]>);

pub const UNCHANGED: Change = |_, _| ();

static LAST_SEEN: Mutex<BTreeMap<usize, Vec<u8>>> = Mutex::new(BTreeMap::new());
static ACQUIRED: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());

/// Calls `after_acquire` and `before_release` on each object. A call with a wait list is let be,
/// since this blocks.
pub fn on_handover(table: &mut Table, after_acquire: Change, before_release: Change) {
    let driver = *table;
    intercept_acquires!(table, |next, queue, count, objects, waits, list, event| {
        let status = next(queue, count, objects, waits, list, event);
        for &object in if status == CL_SUCCESS { listed(count, objects) } else { &[] } {
            ACQUIRED.lock().expect("no holder panics").insert(object as usize);
            if waits == 0 {
                rewrite(&driver, queue, object, after_acquire);
            }
        }
        status
    });
    intercept_releases!(table, |next, queue, count, objects, waits, list, event| {
        for &object in listed(count, objects) {
            if ACQUIRED.lock().expect("no holder panics").contains(&(object as usize)) && waits == 0
            {
                rewrite(&driver, queue, object, before_release);
            }
        }
        let status = next(queue, count, objects, waits, list, event);
        for object in if status == CL_SUCCESS { listed(count, objects) } else { &[] } {
            ACQUIRED.lock().expect("no holder panics").remove(&(*object as usize));
        }
        status
    });
    // Handles are used again.
    intercept!(table.clReleaseMemObject, |next, object| {
        LAST_SEEN.lock().expect("no holder panics").remove(&(object as usize));
        next(object)
    });
}

/// # Safety
/// `objects` must be null, or have `count` entries.
unsafe fn listed<'a>(count: cl_uint, objects: *const cl_mem) -> &'a [cl_mem] {
    // SAFETY: passed on to the caller.
    if objects.is_null() { &[] } else { unsafe { slice::from_raw_parts(objects, count as usize) } }
}

/// # Safety
/// `object` must be acquired.
unsafe fn rewrite(driver: &Table, queue: cl_command_queue, object: cl_mem, change: Change) {
    macro_rules! call {
        ($function:ident($($arg:expr),*)) => {
            // SAFETY: the object is valid, and each pointer has room for all that is asked for.
            unsafe { driver.$function.expect("core")($($arg),*) }
        };
    }
    macro_rules! query {
        ($function:ident, $query:ident, $empty:expr) => {{
            let mut value = $empty;
            call!($function(
                object,
                $query,
                size_of_val(&value),
                (&raw mut value).cast(),
                ptr::null_mut()
            ));
            value
        }};
    }
    let mut contents = Contents {
        object: object as usize,
        bytes: Vec::new(),
        size: [query!(clGetMemObjectInfo, CL_MEM_SIZE, 0usize), 1, 1],
        element: 1,
        order: None,
        flags: query!(clGetMemObjectInfo, CL_MEM_FLAGS, 0u64),
    };
    if query!(clGetMemObjectInfo, CL_MEM_TYPE, 0u32) != CL_MEM_OBJECT_BUFFER {
        contents.size = [
            query!(clGetImageInfo, CL_IMAGE_WIDTH, 0usize),
            query!(clGetImageInfo, CL_IMAGE_HEIGHT, 0usize),
            query!(clGetImageInfo, CL_IMAGE_DEPTH, 0usize).max(1),
        ];
        contents.element = query!(clGetImageInfo, CL_IMAGE_ELEMENT_SIZE, 0usize);
        contents.order = Some(query!(clGetImageInfo, CL_IMAGE_FORMAT, [0u32; 2])[0]);
    }
    contents.bytes = vec![0; contents.size.iter().product::<usize>() * contents.element];

    let (origin, region, length) = ([0usize; 3], contents.size, contents.bytes.len());
    let (origin, region, no_list, no_event) =
        (origin.as_ptr(), region.as_ptr(), ptr::null(), ptr::null_mut());
    let bytes = contents.bytes.as_mut_ptr().cast();
    match contents.order {
        Some(_) => call!(clEnqueueReadImage(
            queue, object, CL_TRUE, origin, region, 0, 0, bytes, 0, no_list, no_event
        )),
        None => call!(clEnqueueReadBuffer(
            queue, object, CL_TRUE, 0, length, bytes, 0, no_list, no_event
        )),
    };
    let earlier =
        LAST_SEEN.lock().expect("no holder panics").insert(object as usize, contents.bytes.clone());
    change(&mut contents, earlier.as_deref());
    let bytes = contents.bytes.as_ptr().cast();
    match contents.order {
        Some(_) => call!(clEnqueueWriteImage(
            queue, object, CL_TRUE, origin, region, 0, 0, bytes, 0, no_list, no_event
        )),
        None => call!(clEnqueueWriteBuffer(
            queue, object, CL_TRUE, 0, length, bytes, 0, no_list, no_event
        )),
    };
}
