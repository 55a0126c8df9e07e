//! One hook in front of every image command.

use std::ptr;

use cl::Table;
use cl::sys::*;

use crate::intercept::intercept;

/// The arguments that a fault may change. Those that a command lacks are zero.
pub struct Command {
    pub function: &'static str,
    /// Each with its origin. Only a copy between images has a second.
    pub images: Vec<(cl_mem, [usize; 4])>,
    pub region: [usize; 3],
    pub slice_pitch: usize,
    pub buffer_offset: usize,
    pub wait_count: cl_uint,
}

/// # Safety
/// `T` must be the type of the answer. It is zero if the query fails.
pub unsafe fn image_info<T>(table: &Table, image: cl_mem, query: cl_image_info) -> T {
    // SAFETY: passed on to the caller; every answer is plain data.
    unsafe {
        let mut value: T = std::mem::zeroed();
        table.clGetImageInfo.expect("core")(
            image,
            query,
            size_of::<T>(),
            (&raw mut value).cast(),
            ptr::null_mut(),
        );
        value
    }
}

/// `entries` says how many entries of an image's origin may be read. A command with a null origin
/// or region is refused here.
pub fn change_commands(
    table: &mut Table,
    entries: fn(cl_mem) -> usize,
    change: impl Fn(&mut Command) -> Result<(), cl_int> + Copy + Send + Sync + 'static,
) {
    let changed = move |function: &'static str,
                        images: &[(cl_mem, *const usize)],
                        region: *const usize,
                        [slice_pitch, buffer_offset]: [usize; 2],
                        wait_count: cl_uint| {
        if region.is_null() || images.iter().any(|(_, origin)| origin.is_null()) {
            return Err(CL_INVALID_VALUE);
        }
        // SAFETY: the caller of the command gave so many entries.
        let entry = |array: *const usize, index: usize| unsafe { *array.add(index) };
        let read = |&(image, origin): &(cl_mem, *const usize)| {
            (
                image,
                [0, 1, 2, 3]
                    .map(|index| if index < entries(image) { entry(origin, index) } else { 0 }),
            )
        };
        let (images, region) =
            (images.iter().map(read).collect(), [0, 1, 2].map(|index| entry(region, index)));
        let mut command =
            Command { function, images, region, slice_pitch, buffer_offset, wait_count };
        change(&mut command).map(|()| command)
    };
    macro_rules! transfers {
        ($($function:ident)*) => {$(
            intercept!(table.$function, |next, queue, image, blocks, origin, region, row, slice, host, count, list, event| {
                changed(stringify!($function), &[(image, origin)], region, [slice, 0], count).map_or_else(|code| code, |c| {
                    let (image, origin) = c.images[0];
                    next(queue, image, blocks, origin.as_ptr(), c.region.as_ptr(), row, c.slice_pitch, host, c.wait_count, list, event)
                })
            });
        )*};
    }
    transfers!(clEnqueueReadImage clEnqueueWriteImage);
    intercept!(table.clEnqueueFillImage, |next,
                                          queue,
                                          image,
                                          colour,
                                          origin,
                                          region,
                                          count,
                                          list,
                                          event| {
        changed("clEnqueueFillImage", &[(image, origin)], region, [0; 2], count).map_or_else(
            |code| code,
            |c| {
                let (image, origin) = c.images[0];
                next(
                    queue,
                    image,
                    colour,
                    origin.as_ptr(),
                    c.region.as_ptr(),
                    c.wait_count,
                    list,
                    event,
                )
            },
        )
    });
    intercept!(table.clEnqueueCopyImage, |next,
                                          queue,
                                          from,
                                          to,
                                          source,
                                          target,
                                          region,
                                          count,
                                          list,
                                          event| {
        changed("clEnqueueCopyImage", &[(from, source), (to, target)], region, [0; 2], count)
            .map_or_else(
                |code| code,
                |c| {
                    let ((from, source), (to, target)) = (c.images[0], c.images[1]);
                    next(
                        queue,
                        from,
                        to,
                        source.as_ptr(),
                        target.as_ptr(),
                        c.region.as_ptr(),
                        c.wait_count,
                        list,
                        event,
                    )
                },
            )
    });
    intercept!(
        table.clEnqueueCopyImageToBuffer,
        |next, queue, image, buffer, origin, region, offset, count, list, event| {
            changed("clEnqueueCopyImageToBuffer", &[(image, origin)], region, [0, offset], count)
                .map_or_else(
                    |code| code,
                    |c| {
                        let (image, origin) = c.images[0];
                        next(
                            queue,
                            image,
                            buffer,
                            origin.as_ptr(),
                            c.region.as_ptr(),
                            c.buffer_offset,
                            c.wait_count,
                            list,
                            event,
                        )
                    },
                )
        }
    );
    intercept!(
        table.clEnqueueCopyBufferToImage,
        |next, queue, buffer, image, offset, origin, region, count, list, event| {
            changed("clEnqueueCopyBufferToImage", &[(image, origin)], region, [0, offset], count)
                .map_or_else(
                    |code| code,
                    |c| {
                        let (image, origin) = c.images[0];
                        next(
                            queue,
                            buffer,
                            image,
                            c.buffer_offset,
                            origin.as_ptr(),
                            c.region.as_ptr(),
                            c.wait_count,
                            list,
                            event,
                        )
                    },
                )
        }
    );
    intercept!(table.clEnqueueMapImage, |next,
                                         queue,
                                         image,
                                         blocks,
                                         flags,
                                         origin,
                                         region,
                                         row,
                                         slice,
                                         count,
                                         list,
                                         event,
                                         status| {
        match changed("clEnqueueMapImage", &[(image, origin)], region, [0; 2], count) {
            Ok(c) => {
                let (image, origin) = c.images[0];
                next(
                    queue,
                    image,
                    blocks,
                    flags,
                    origin.as_ptr(),
                    c.region.as_ptr(),
                    row,
                    slice,
                    c.wait_count,
                    list,
                    event,
                    status,
                )
            }
            Err(code) => refuse(status, code),
        }
    });
}

/// What a function that returns an object does when it fails.
///
/// # Safety
/// `status` must be null or writable.
pub unsafe fn refuse(status: *mut cl_int, code: cl_int) -> cl_mem {
    // SAFETY: passed on to the caller.
    if let Some(status) = unsafe { status.as_mut() } {
        *status = code;
    }
    ptr::null_mut()
}
