//! Faults in launches.

use std::ptr;

use cl::Table;
use cl::sys::*;

use crate::intercept::intercept;
use crate::launch::{Launch, on_launch};

/// The arrays of a launch. An empty one is `NULL`.
struct Sizes {
    offset: Vec<usize>,
    global: Vec<usize>,
    local: Vec<usize>,
}

fn change_sizes(table: &mut Table, change: impl Fn(cl_kernel, &mut Sizes) + Send + Sync + 'static) {
    on_launch!(table, |launch| {
        let [offset, global, local] =
            [launch.offset, launch.global, launch.local].map(|array| launch.sizes(array));
        let mut sizes = Sizes { offset, global, local };
        change(launch.kernel, &mut sizes);
        let [offset, global, local] = [&sizes.offset, &sizes.global, &sizes.local]
            .map(|array| if array.is_empty() { ptr::null() } else { array.as_ptr() });
        Launch { offset, global, local, ..launch }.send()
    });
}

/// Chooses groups of two, and forgets the remainder.
pub fn odd_launch_drops_last_item(table: &mut Table, _: &str) {
    change_sizes(table, |_, sizes| {
        if let ([first @ (3..), ..], []) = (&mut sizes.global[..], &sizes.local[..]) {
            *first &= !1;
        }
    });
}

pub fn third_offset_is_dropped(table: &mut Table, _: &str) {
    change_sizes(table, |_, sizes| sizes.offset.iter_mut().skip(2).for_each(|offset| *offset = 0));
}

pub fn empty_launch_runs_one_item(table: &mut Table, _: &str) {
    change_sizes(table, |_, sizes| {
        sizes.global.iter_mut().skip(1).for_each(|side| *side = 1.max(*side))
    });
}

pub fn absent_local_size_is_one(table: &mut Table, _: &str) {
    let ask = table.clGetKernelWorkGroupInfo.expect("core");
    change_sizes(table, move |kernel, sizes| {
        let (mut required, none) = ([0usize; 3], ptr::null_mut());
        let (query, size) = (CL_KERNEL_COMPILE_WORK_GROUP_SIZE, size_of_val(&required));
        // SAFETY: the answer has this size.
        unsafe { ask(kernel, none, query, size, required.as_mut_ptr().cast(), none.cast()) };
        if sizes.local.is_empty() && required[0] == 0 {
            sizes.local = vec![1; sizes.global.len()];
        }
    });
}

pub fn launches_block(table: &mut Table, _: &str) {
    let finish = table.clFinish.expect("core");
    on_launch!(table, |launch| {
        let status = launch.send();
        if status == CL_SUCCESS { finish(launch.queue) } else { status }
    });
}

/// Enqueues the task once more to make its event.
pub fn task_runs_twice(table: &mut Table, _: &str) {
    intercept!(table.clEnqueueTask, |next, queue, kernel, count, list, event| {
        if !event.is_null() {
            next(queue, kernel, count, list, ptr::null_mut());
        }
        next(queue, kernel, count, list, event)
    });
}

pub fn native_kernel_skips_wait_list(table: &mut Table, _: &str) {
    let finish = table.clFinish.expect("core");
    intercept!(table.clEnqueueNativeKernel, |next,
                                             queue,
                                             function,
                                             block,
                                             size,
                                             buffer_count,
                                             buffers,
                                             places,
                                             count,
                                             list,
                                             event| {
        let status = next(
            queue,
            function,
            block,
            size,
            buffer_count,
            buffers,
            places,
            0,
            ptr::null(),
            event,
        );
        if status == CL_SUCCESS { finish(queue) } else { status }
    });
}
