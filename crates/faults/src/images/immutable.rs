//! Gives a driver what `cl_ext_immutable_memory_objects` says of image commands.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard};

use cl::Table;
use cl::sys::*;

use super::hooks::{change_commands, refuse};
use crate::Fault;
use crate::advertise::advertise;
use crate::intercept::intercept;
use crate::trial::{Pocl7, on};

fn immutables() -> MutexGuard<'static, BTreeSet<usize>> {
    static OBJECTS: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());
    OBJECTS.lock().expect("no holder panics")
}

fn is_immutable(memory: cl_mem) -> bool {
    immutables().contains(&(memory as usize))
}

/// A new object may have the address of a deleted one.
fn noted(memory: cl_mem, flags: cl_mem_flags) -> cl_mem {
    match flags & CL_MEM_IMMUTABLE_EXT {
        0 => immutables().remove(&(memory as usize)),
        _ => immutables().insert(memory as usize),
    };
    memory
}

fn for_the_driver(flags: cl_mem_flags) -> cl_mem_flags {
    match flags & CL_MEM_IMMUTABLE_EXT {
        0 => flags,
        _ => flags & !CL_MEM_IMMUTABLE_EXT | CL_MEM_READ_ONLY,
    }
}

/// A map with one of the flags `writing` is refused.
fn emulate(table: &mut Table, writing: cl_map_flags) {
    const CHANGING: [&str; 4] = [
        "clEnqueueWriteImage",
        "clEnqueueFillImage",
        "clEnqueueCopyImage",
        "clEnqueueCopyBufferToImage",
    ];
    advertise(table, "cl_ext_immutable_memory_objects");
    intercept!(table.clGetSupportedImageFormats, |next, context, flags, kind, room, to, count| {
        next(context, for_the_driver(flags), kind, room, to, count)
    });
    intercept!(table.clCreateImage, |next, context, flags, format, descriptor, host, status| {
        noted(next(context, for_the_driver(flags), format, descriptor, host, status), flags)
    });
    intercept!(table.clCreateBuffer, |next, context, flags, size, host, status| {
        noted(next(context, for_the_driver(flags), size, host, status), flags)
    });
    change_commands(
        table,
        |_| 3,
        |command| {
            let is_change = CHANGING.contains(&command.function);
            let (target, _) = command.images[command.images.len() - 1];
            if is_change && is_immutable(target) { Err(CL_INVALID_OPERATION) } else { Ok(()) }
        },
    );
    intercept!(
        table.clEnqueueCopyImageToBuffer,
        |next, q, from, to, at, size, start, n, list, event| {
            if is_immutable(to) {
                return CL_INVALID_OPERATION;
            }
            next(q, from, to, at, size, start, n, list, event)
        }
    );
    intercept!(table.clEnqueueMapImage, |next,
                                         q,
                                         of,
                                         b,
                                         flags,
                                         at,
                                         size,
                                         r,
                                         s,
                                         n,
                                         list,
                                         e,
                                         code| {
        if is_immutable(of) && flags & writing != 0 {
            return refuse(code, CL_INVALID_OPERATION);
        }
        next(q, of, b, flags, at, size, r, s, n, list, e, code)
    });
}

const IMMUTABLE: &str = "image.*_error.immutable image.copy_*_immutable \
    image.copy_within.2d --only order=RGBA";

pub const FAULTS: &[Fault] = &[
    Fault::oddity("has_immutable_images", |table, _| {
        emulate(table, CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)
    })
    .tried(&[on(Pocl7, IMMUTABLE)]),
    Fault::bug("immutable_image_can_be_invalidated", |table, _| emulate(table, CL_MAP_WRITE))
        .tried(&[on(Pocl7, IMMUTABLE).against("has_immutable_images")]),
];
