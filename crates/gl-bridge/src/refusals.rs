//! What the core API's commands may not be given: an event that is linked to a fence, and a
//! multisample or depth-stencil image.

use bridge_core::ffi;
use cl::Table;
use cl::sys::*;
use forward::intercept;

use crate::emulation::emulated;
use crate::fence::is_linked;

unsafe fn of_events(count: cl_uint, events: *const cl_event) -> Option<cl_int> {
    // SAFETY: the application's list.
    let events = unsafe { ffi::list(count, events) }?;
    events.iter().any(|&event| is_linked(event)).then_some(CL_INVALID_EVENT)
}

fn of_images(images: &[cl_mem]) -> Option<cl_int> {
    images.iter().find_map(|&image| emulated(image)).map(|_| CL_INVALID_OPERATION)
}

pub fn patch(table: &mut Table) {
    // The queue and the three event parameters, which they all have, are left out of each list.
    macro_rules! refuse {
        ($($function:ident($($parameter:ident),*) $(images $($image:ident),*)?;)*) => {$(
            intercept!(table.$function, |next, queue, $($parameter,)* count, events, event_ret| {
                of_events(count, events)
                    .or_else(|| of_images(&[$($($image),*)?]))
                    .unwrap_or_else(|| next(queue, $($parameter,)* count, events, event_ret))
            });
        )*};
    }
    refuse! {
        clEnqueueReadBuffer(buffer, blocking, offset, size, data);
        clEnqueueWriteBuffer(buffer, blocking, offset, size, data);
        clEnqueueReadBufferRect(buffer, blocking, from, to, region, row, slice, host_row, host_slice, data);
        clEnqueueWriteBufferRect(buffer, blocking, to, from, region, row, slice, host_row, host_slice, data);
        clEnqueueFillBuffer(buffer, pattern, pattern_size, offset, size);
        clEnqueueCopyBuffer(src, dst, from, to, size);
        clEnqueueCopyBufferRect(src, dst, from, to, region, src_row, src_slice, dst_row, dst_slice);
        clEnqueueReadImage(image, blocking, origin, region, row, slice, data) images image;
        clEnqueueWriteImage(image, blocking, origin, region, row, slice, data) images image;
        clEnqueueFillImage(image, colour, origin, region) images image;
        clEnqueueCopyImage(src, dst, from, to, region) images src, dst;
        clEnqueueCopyImageToBuffer(image, buffer, from, region, to) images image;
        clEnqueueCopyBufferToImage(buffer, image, from, to, region) images image;
        clEnqueueUnmapMemObject(object, mapped);
        clEnqueueMigrateMemObjects(object_count, objects, flags);
        clEnqueueNDRangeKernel(kernel, dimensions, offset, global, local);
        clEnqueueTask(kernel);
        clEnqueueNativeKernel(function, arguments, size, object_count, objects, places);
        clEnqueueMarkerWithWaitList();
        clEnqueueBarrierWithWaitList();
        clEnqueueSVMFree(pointer_count, pointers, function, data);
        clEnqueueSVMMemcpy(blocking, dst, src, size);
        clEnqueueSVMMemFill(pointer, pattern, pattern_size, size);
        clEnqueueSVMMap(blocking, flags, pointer, size);
        clEnqueueSVMUnmap(pointer);
        clEnqueueSVMMigrateMem(pointer_count, pointers, sizes, flags);
    }
    macro_rules! refuse_map {
        ($($function:ident($($parameter:ident),*) $(images $($image:ident),*)?;)*) => {$(
            intercept!(table.$function, |next, queue, $($parameter,)* count, events, event_ret, code| {
                match of_events(count, events).or_else(|| of_images(&[$($($image),*)?])) {
                    Some(refusal) => ffi::give(code, Err(refusal)),
                    None => next(queue, $($parameter,)* count, events, event_ret, code),
                }
            });
        )*};
    }
    refuse_map! {
        clEnqueueMapBuffer(buffer, blocking, flags, offset, size);
        clEnqueueMapImage(image, blocking, flags, origin, region, row, slice) images image;
    }
    intercept!(table.clEnqueueWaitForEvents, |next, queue, count, events| {
        of_events(count, events).unwrap_or_else(|| next(queue, count, events))
    });
    intercept!(table.clSetUserEventStatus, |next, event, status| {
        if is_linked(event) { CL_INVALID_EVENT } else { next(event, status) }
    });
}
