//! An import is an ordinary memory object, beside a mapping of the memory that it stands for.

use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};
use std::os::unix::fs::MetadataExt;
use std::ptr;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use cl::Table;
use cl::sys::*;

use super::Quirk::*;
use super::lavapipe::Mapping;
use super::{driver, has};
use crate::extensions::emulation::*;
use crate::extensions::found::answer;
use crate::intercept::intercept;

const OPAQUE_FD: u64 = CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR as u64;
const DMA_BUF: u64 = CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR as u64;
const DEVICES: u64 = CL_MEM_DEVICE_HANDLE_LIST_KHR;

/// Where the bytes of an object lie in its mapping.
#[derive(Clone, Copy)]
pub enum Shape {
    Buffer(usize),
    Image { region: [usize; 3], row_pitch: usize, slice_pitch: usize },
}

pub struct Import {
    pub mapping: Mapping,
    pub shape: Shape,
    pub flags: cl_mem_flags,
    /// Those on which it may be acquired.
    pub devices: Vec<usize>,
    pub was_acquired: AtomicBool,
    properties: Vec<u64>,
    /// The inode of its file descriptor.
    payload: u64,
}

static IMPORTS: Mutex<BTreeMap<usize, Arc<Import>>> = Mutex::new(BTreeMap::new());

pub fn find(memory: cl_mem) -> Option<Arc<Import>> {
    locked(&IMPORTS).get(&memory.addr()).cloned()
}

/// A valid list of properties with an external handle.
struct Request {
    fd: c_int,
    payload: u64,
    devices: Vec<usize>,
    properties: Vec<u64>,
}

/// Reads the properties through `next`, which gives one word after another.
fn request_of(context: cl_context, mut next: impl FnMut() -> u64) -> Outcome<Request> {
    let all: [usize; 32] = ask(driver().clGetContextInfo, context, CL_CONTEXT_DEVICES)?;
    let all = Vec::from_iter(all.into_iter().filter(|device| *device != 0));
    let (mut fd, mut devices, mut properties) = (None, None::<Vec<usize>>, Vec::new());
    while let name @ 1.. = next() {
        let mut values = vec![next()];
        while name == DEVICES && values.last() != Some(&0) {
            values.push(next());
        }
        match (name, &values[..]) {
            (OPAQUE_FD, [given]) if fd.is_none() || has(LastHandleCounts) => {
                fd = Some(*given as c_int)
            }
            (DEVICES, [listed @ .., 0]) if devices.is_none() => {
                devices = Some(listed.iter().map(|device| *device as usize).collect())
            }
            _ => return Err(CL_INVALID_PROPERTY),
        }
        if name != DEVICES || !has(PropertiesLoseDevices) {
            properties.extend([name].into_iter().chain(values));
        }
    }
    properties.push(0);
    let fd = fd.ok_or(CL_INVALID_PROPERTY)?;
    let file = std::fs::metadata(format!("/proc/self/fd/{fd}")).or(Err(CL_INVALID_VALUE))?;
    let devices = devices.unwrap_or(all.clone());
    need(devices.iter().all(|device| all.contains(device)), CL_INVALID_DEVICE)?;
    Ok(Request { fd, payload: file.ino(), devices, properties })
}

fn check_host_memory(flags: cl_mem_flags, host_ptr: *mut c_void) -> Outcome {
    let allocated = if has(AllocHostPtrIsTaken) { 0 } else { CL_MEM_ALLOC_HOST_PTR };
    need(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR | allocated) == 0, CL_INVALID_VALUE)?;
    need(host_ptr.is_null(), CL_INVALID_HOST_PTR)
}

fn made(create: impl FnOnce(*mut cl_int) -> cl_mem) -> Outcome<cl_mem> {
    let mut status = CL_SUCCESS;
    let memory = create(&mut status);
    need(status == CL_SUCCESS, status).map(|()| memory)
}

fn register(
    memory: cl_mem,
    mapping: Mapping,
    shape: Shape,
    flags: cl_mem_flags,
    request: Request,
) -> cl_mem {
    extern "system" fn forget(memory: cl_mem, _: *mut c_void) {
        locked(&IMPORTS).remove(&memory.addr());
    }
    let Request { payload, devices, properties, .. } = request;
    let was_acquired = false.into();
    let import = Import { mapping, shape, flags, devices, was_acquired, properties, payload };
    locked(&IMPORTS).insert(memory.addr(), import.into());
    // SAFETY: the object is alive.
    unsafe {
        driver().clSetMemObjectDestructorCallback.expect("core")(
            memory,
            Some(forget),
            ptr::null_mut(),
        )
    };
    memory
}

fn buffer(
    context: cl_context,
    request: Request,
    flags: cl_mem_flags,
    size: usize,
) -> Outcome<cl_mem> {
    let is_same = |it: &(&usize, &Arc<Import>)| it.1.payload == request.payload;
    let earlier = locked(&IMPORTS).iter().find(is_same).map(|it| *it.0 as cl_mem);
    if let Some(earlier) = earlier.filter(|_| has(ImportsAreOneObject)) {
        // SAFETY: an object is listed for as long as it is alive.
        unsafe { driver().clRetainMemObject.expect("core")(earlier) };
        return Ok(earlier);
    }
    let create = |flags: cl_mem_flags, host_ptr: usize| {
        let create = driver().clCreateBuffer.expect("core");
        // SAFETY: a host pointer has this size, and outlives the buffer.
        made(|status| unsafe { create(context, flags, size, host_ptr as *mut c_void, status) })
    };
    let mut memory = create(flags, 0)?;
    let mapping = Mapping::of(request.fd, size).ok_or(CL_INVALID_PROPERTY)?;
    if has(BuffersAreNotCopied) {
        // SAFETY: it has just been made.
        unsafe { driver().clReleaseMemObject.expect("core")(memory) };
        memory = create(flags | CL_MEM_USE_HOST_PTR, mapping.start)?;
    }
    Ok(register(memory, mapping, Shape::Buffer(size), flags, request))
}

/// Gives the shape of an image, and the bytes that it spans.
fn shape_of(given: &cl_image_desc, pixel_bytes: usize) -> (Shape, usize) {
    let (width, height, layers) = (given.image_width, given.image_height, given.image_array_size);
    let (mut region, rows, slices) = match given.image_type {
        CL_MEM_OBJECT_IMAGE1D => ([width, 1, 1], 1, 1),
        CL_MEM_OBJECT_IMAGE1D_ARRAY => ([width, layers, 1], 1, layers),
        CL_MEM_OBJECT_IMAGE2D => ([width, height, 1], height, 1),
        CL_MEM_OBJECT_IMAGE2D_ARRAY => ([width, height, layers], height, layers),
        _ => ([width, height, given.image_depth], height, given.image_depth),
    };
    let row_pitch = match given.image_row_pitch {
        _ if has(LayoutIsItsOwn) || has(RowPitchIsIgnored) => width * pixel_bytes,
        // Without pitches, it takes those of lavapipe's optimal tiling.
        0 => (width.next_multiple_of(4) * pixel_bytes).next_multiple_of(64),
        pitch => pitch,
    };
    let is_1d = matches!(given.image_type, CL_MEM_OBJECT_IMAGE1D | CL_MEM_OBJECT_IMAGE1D_ARRAY);
    let slice_pitch = match given.image_slice_pitch {
        _ if has(LayoutIsItsOwn) || has(SlicePitchIsIgnored) => row_pitch * rows,
        0 => row_pitch * if is_1d { 1 } else { rows.next_multiple_of(4) },
        pitch => pitch,
    };
    let bytes = (slices - 1) * slice_pitch + (rows - 1) * row_pitch + width * pixel_bytes;
    if has(PixelsHaveFourBytesAtMost) {
        region[0] = (width * pixel_bytes.min(4)).div_ceil(pixel_bytes);
    }
    let is_flat = matches!(given.image_type, CL_MEM_OBJECT_IMAGE1D | CL_MEM_OBJECT_IMAGE2D);
    (Shape::Image { region, row_pitch, slice_pitch: if is_flat { 0 } else { slice_pitch } }, bytes)
}

/// # Safety
/// `format` must be null, or point to one.
unsafe fn image(
    context: cl_context,
    request: Request,
    flags: cl_mem_flags,
    format: *const cl_image_format,
    given: Option<&cl_image_desc>,
) -> Outcome<cl_mem> {
    let given = given.ok_or(CL_INVALID_IMAGE_DESCRIPTOR)?;
    let plain = cl_image_desc { image_row_pitch: 0, image_slice_pitch: 0, ..*given };
    let create = driver().clCreateImage.expect("core");
    // SAFETY: passed on to the caller.
    let memory =
        made(|status| unsafe { create(context, flags, format, &plain, ptr::null_mut(), status) })?;
    let (shape, bytes) =
        shape_of(given, ask(driver().clGetImageInfo, memory, CL_IMAGE_ELEMENT_SIZE)?);
    let mapping = Mapping::of(request.fd, bytes).ok_or(CL_INVALID_PROPERTY)?;
    Ok(register(memory, mapping, shape, flags, request))
}

/// Gives what `create` makes of a request, or `None` if the list does not begin like one.
///
/// # Safety
/// As for a function that creates an object with `properties`.
unsafe fn import(
    (context, properties): (cl_context, *const u64),
    (flags, host_ptr): (cl_mem_flags, *mut c_void),
    status: *mut cl_int,
    create: impl FnOnce(Request) -> Outcome<cl_mem>,
) -> Option<cl_mem> {
    // SAFETY: passed on to the caller.
    unsafe {
        properties.as_ref().filter(|first| matches!(**first, OPAQUE_FD..=DMA_BUF | DEVICES))?;
        let request = request_of(context, words_of(properties));
        let made = check_host_memory(flags, host_ptr).and(request).and_then(create);
        status.as_mut().into_iter().for_each(|status| *status = code(made.map(drop)));
        Some(made.unwrap_or(ptr::null_mut()))
    }
}

pub fn install(table: &mut Table) {
    intercept!(
        table.clCreateBufferWithProperties,
        |next, context, list, flags, size, host, status| {
            import((context, list), (flags, host), status, |it| buffer(context, it, flags, size))
                .unwrap_or_else(|| next(context, list, flags, size, host, status))
        }
    );
    intercept!(
        table.clCreateImageWithProperties,
        |next, context, list, flags, format, given, host, status| {
            let create = |it| image(context, it, flags, format, given.as_ref());
            import((context, list), (flags, host), status, create)
                .unwrap_or_else(|| next(context, list, flags, format, given, host, status))
        }
    );
    intercept!(table.clGetMemObjectInfo, |next, memory, query, size, value, size_ret| {
        let Some(import) = find(memory).filter(|_| query == CL_MEM_PROPERTIES) else {
            return next(memory, query, size, value, size_ret);
        };
        let bytes = Vec::from_iter(import.properties.iter().flat_map(|it| it.to_ne_bytes()));
        answer(&bytes, size, value, size_ret)
    });
    if has(DeletionClearsPayload) {
        intercept!(table.clReleaseMemObject, |next, memory| {
            let count = ask::<cl_uint>(driver().clGetMemObjectInfo, memory, CL_MEM_REFERENCE_COUNT);
            if let Some(import) = find(memory).filter(|_| count == Ok(1))
                && let Shape::Buffer(size) = import.shape
            {
                (import.mapping.start as *mut u8).write_bytes(0, size);
            }
            next(memory)
        });
    }
}
