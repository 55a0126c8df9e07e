//! Refuses commands that use an object while it is not acquired. DX9 and NVIDIA's extensions
//! require this.

use std::collections::BTreeMap;
use std::ffi::{c_char, c_void};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Weak};

use bridge_core::registry::Registry;
use bridge_core::{call, count_references, ffi};
use cl::Table;
use cl::sys::*;
use parking_lot::Mutex;

use crate::api::DX9;
use crate::memory::{SHARED, Shared};
use crate::offered;

/// The shared objects among a kernel's arguments, by index. A kernel does not keep them alive.
type Arguments = BTreeMap<cl_uint, Weak<Shared>>;

pub static KERNELS: Registry<Mutex<Arguments>> = Registry::new();

fn refusal(shared: Arc<Shared>) -> Option<cl_int> {
    let api = shared.origin.api;
    ((api == DX9 || offered::has_nv(api)) && !shared.acquired.load(SeqCst))
        .then_some(api.not_acquired)
}

fn of_objects(objects: &[cl_mem]) -> Option<cl_int> {
    objects.iter().filter_map(|&object| SHARED.get(object)).find_map(refusal)
}

fn of_arguments(kernel: cl_kernel) -> Option<cl_int> {
    KERNELS.get(kernel)?.lock().values().filter_map(Weak::upgrade).find_map(refusal)
}

/// Patches enqueue functions to fail with a refusal, if there is one. The queue and the three event parameters,
/// which they all have, are left out of each list.
macro_rules! refuse {
    ($table:ident; $($name:ident($($parameter:ident: $type:ty),*) => $refusal:expr;)*) => {$({
        unsafe extern "system" fn guarded(
            queue: cl_command_queue,
            $($parameter: $type,)*
            event_count: cl_uint,
            events: *const cl_event,
            event_ret: *mut cl_event,
        ) -> cl_int {
            // SAFETY: the application's own call.
            unsafe {
                if let Some(code) = $refusal {
                    return code;
                }
                call!($name(queue, $($parameter,)* event_count, events, event_ret))
            }
        }
        $table.$name = Some(guarded);
    })*};
}

/// An origin, a region or a work size.
type Sizes = *const usize;

pub fn patch(table: &mut Table) {
    refuse! { table;
        clEnqueueReadBuffer(
            buffer: cl_mem, blocking: cl_bool, offset: usize, size: usize, data: *mut c_void
        ) => of_objects(&[buffer]);
        clEnqueueWriteBuffer(
            buffer: cl_mem, blocking: cl_bool, offset: usize, size: usize, data: *const c_void
        ) => of_objects(&[buffer]);
        clEnqueueFillBuffer(
            buffer: cl_mem, pattern: *const c_void, pattern_size: usize, offset: usize, size: usize
        ) => of_objects(&[buffer]);
        clEnqueueCopyBuffer(source: cl_mem, target: cl_mem, from: usize, to: usize, size: usize)
            => of_objects(&[source, target]);
        clEnqueueReadImage(
            image: cl_mem, blocking: cl_bool, origin: Sizes, region: Sizes,
            row_pitch: usize, slice_pitch: usize, data: *mut c_void
        ) => of_objects(&[image]);
        clEnqueueWriteImage(
            image: cl_mem, blocking: cl_bool, origin: Sizes, region: Sizes,
            row_pitch: usize, slice_pitch: usize, data: *const c_void
        ) => of_objects(&[image]);
        clEnqueueFillImage(image: cl_mem, colour: *const c_void, origin: Sizes, region: Sizes)
            => of_objects(&[image]);
        clEnqueueCopyImage(source: cl_mem, target: cl_mem, from: Sizes, to: Sizes, region: Sizes)
            => of_objects(&[source, target]);
        clEnqueueCopyImageToBuffer(
            image: cl_mem, buffer: cl_mem, from: Sizes, region: Sizes, to: usize
        ) => of_objects(&[image, buffer]);
        clEnqueueCopyBufferToImage(
            buffer: cl_mem, image: cl_mem, from: usize, to: Sizes, region: Sizes
        ) => of_objects(&[buffer, image]);
        clEnqueueUnmapMemObject(object: cl_mem, mapped: *mut c_void) => of_objects(&[object]);
        clEnqueueMigrateMemObjects(
            count: cl_uint, objects: *const cl_mem, flags: cl_mem_migration_flags
        ) => ffi::list(count, objects).and_then(of_objects);
        clEnqueueNDRangeKernel(
            kernel: cl_kernel, dimensions: cl_uint, offset: Sizes, global: Sizes, local: Sizes
        ) => of_arguments(kernel);
        clEnqueueTask(kernel: cl_kernel) => of_arguments(kernel);
    }
    table.clEnqueueMapBuffer = Some(map_buffer);
    table.clEnqueueMapImage = Some(map_image);
    table.clCreateKernel = Some(create_kernel);
    table.clCreateKernelsInProgram = Some(create_kernels);
    table.clCloneKernel = Some(clone_kernel);
    table.clSetKernelArg = Some(set_argument);
    count_references!(table, KERNELS, clRetainKernel, clReleaseKernel);
}

unsafe extern "system" fn map_buffer(
    queue: cl_command_queue,
    buffer: cl_mem,
    blocking: cl_bool,
    flags: cl_map_flags,
    offset: usize,
    size: usize,
    event_count: cl_uint,
    events: *const cl_event,
    event_ret: *mut cl_event,
    errcode_ret: *mut cl_int,
) -> *mut c_void {
    // SAFETY: the application's own call.
    unsafe {
        if let Some(code) = of_objects(&[buffer]) {
            return ffi::give(errcode_ret, Err(code));
        }
        call!(clEnqueueMapBuffer(
            queue,
            buffer,
            blocking,
            flags,
            offset,
            size,
            event_count,
            events,
            event_ret,
            errcode_ret
        ))
    }
}

unsafe extern "system" fn map_image(
    queue: cl_command_queue,
    image: cl_mem,
    blocking: cl_bool,
    flags: cl_map_flags,
    origin: Sizes,
    region: Sizes,
    row_pitch: *mut usize,
    slice_pitch: *mut usize,
    event_count: cl_uint,
    events: *const cl_event,
    event_ret: *mut cl_event,
    errcode_ret: *mut cl_int,
) -> *mut c_void {
    // SAFETY: the application's own call.
    unsafe {
        if let Some(code) = of_objects(&[image]) {
            return ffi::give(errcode_ret, Err(code));
        }
        call!(clEnqueueMapImage(
            queue,
            image,
            blocking,
            flags,
            origin,
            region,
            row_pitch,
            slice_pitch,
            event_count,
            events,
            event_ret,
            errcode_ret
        ))
    }
}

fn track(kernel: cl_kernel, arguments: Arguments) -> cl_kernel {
    if !kernel.is_null() {
        KERNELS.insert(kernel, Mutex::new(arguments));
    }
    kernel
}

unsafe extern "system" fn create_kernel(
    program: cl_program,
    name: *const c_char,
    errcode_ret: *mut cl_int,
) -> cl_kernel {
    // SAFETY: the application's own call.
    track(unsafe { call!(clCreateKernel(program, name, errcode_ret)) }, Arguments::new())
}

unsafe extern "system" fn clone_kernel(source: cl_kernel, errcode_ret: *mut cl_int) -> cl_kernel {
    let arguments = KERNELS.get(source).map(|it| it.lock().clone()).unwrap_or_default();
    // SAFETY: the application's own call.
    track(unsafe { call!(clCloneKernel(source, errcode_ret)) }, arguments)
}

unsafe extern "system" fn create_kernels(
    program: cl_program,
    room: cl_uint,
    kernels: *mut cl_kernel,
    count_ret: *mut cl_uint,
) -> cl_int {
    let mut count = 0;
    // SAFETY: the application's own call, after which `count` kernels are there.
    ffi::status(|| unsafe {
        ffi::check(call!(clCreateKernelsInProgram(program, room, kernels, &mut count)))?;
        for &kernel in ffi::list(count, kernels).unwrap_or_default() {
            track(kernel, Arguments::new());
        }
        ffi::store(count_ret, count);
        Ok(())
    })
}

unsafe extern "system" fn set_argument(
    kernel: cl_kernel,
    index: cl_uint,
    size: usize,
    value: *const c_void,
) -> cl_int {
    // SAFETY: the application's own call.
    let code = unsafe { call!(clSetKernelArg(kernel, index, size, value)) };
    if let (CL_SUCCESS, Some(arguments)) = (code, KERNELS.get(kernel)) {
        let may_be_object = size == size_of::<cl_mem>() && !value.is_null();
        // SAFETY: `value` has the size of a handle.
        let object = may_be_object.then(|| unsafe { value.cast::<cl_mem>().read_unaligned() });
        match object.and_then(|object| SHARED.get(object)) {
            Some(shared) => arguments.lock().insert(index, Arc::downgrade(&shared)),
            None => arguments.lock().remove(&index),
        };
    }
    code
}
