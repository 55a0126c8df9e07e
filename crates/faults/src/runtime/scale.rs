//! Faults that show only past some size or count, or after a long run.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{ptr, thread};

use cl::Table;
use cl::sys::*;

use super::event::commands::{Command, before_commands};
use crate::Fault;
use crate::intercept::intercept;
use crate::launch::{Launch, on_launch};
use crate::trial::{Intel, on};

/// Cuts a large copy into pieces, and forgets what is left over.
fn large_copy_loses_rest(table: &mut Table, _: &str) {
    const PIECE: usize = 64 << 20;
    intercept!(table.clEnqueueCopyBuffer, |next,
                                           queue,
                                           src,
                                           dst,
                                           from,
                                           to,
                                           size,
                                           n,
                                           list,
                                           event| {
        let size = if size > PIECE { size / PIECE * PIECE } else { size };
        next(queue, src, dst, from, to, size, n, list, event)
    });
}

fn rect_height_has_16_bits(table: &mut Table, _: &str) {
    intercept!(
        table.clEnqueueCopyBufferRect,
        |next, queue, src, dst, from, to, region, a, b, c, d, n, list, event| {
            let cut = region.cast::<[usize; 3]>().as_ref().map(|[x, y, z]| [*x, y & 0xFFFF, *z]);
            let region = cut.as_ref().map_or(region, |cut| cut.as_ptr());
            next(queue, src, dst, from, to, region, a, b, c, d, n, list, event)
        }
    );
}

fn fill_offset_has_32_bits(table: &mut Table, _: &str) {
    intercept!(table.clEnqueueFillBuffer, |next,
                                           queue,
                                           buffer,
                                           pattern,
                                           len,
                                           offset,
                                           size,
                                           n,
                                           list,
                                           event| {
        next(queue, buffer, pattern, len, offset as u32 as usize, size, n, list, event)
    });
}

/// `change` gets the global size and the local size of each dimension but the first `skipped`.
fn change_range(table: &mut Table, skipped: usize, change: fn(usize, usize) -> usize) {
    on_launch!(table, |launch| {
        let (mut global, local) = (launch.sizes(launch.global), launch.sizes(launch.local));
        for (size, local) in global.iter_mut().zip(local).skip(skipped) {
            *size = change(*size, local);
        }
        Launch { global: if global.is_empty() { ptr::null() } else { global.as_ptr() }, ..launch }
            .send()
    });
}

/// It finds that the private memory of a large group does not fit only at the launch.
fn group_size_ignores_private_memory(table: &mut Table, _: &str) {
    let ask = table.clGetKernelWorkGroupInfo.expect("core");
    on_launch!(table, |launch| {
        let mut bytes: cl_ulong = 0;
        let (query, answer) = (CL_KERNEL_PRIVATE_MEM_SIZE, (&raw mut bytes).cast());
        ask(launch.kernel, ptr::null_mut(), query, size_of_val(&bytes), answer, ptr::null_mut());
        match bytes * launch.sizes(launch.local).iter().product::<usize>() as cl_ulong {
            0..=0x10_0000 => launch.send(),
            _ => CL_INVALID_WORK_GROUP_SIZE,
        }
    });
}

/// A table has 256 places, and a buffer that finds none shares that of another.
fn buffer_table_wraps(table: &mut Table, _: &str) {
    static LIVE: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());
    let retain = table.clRetainMemObject.expect("core");
    intercept!(table.clCreateBuffer, |next, context, flags, size, host, status| {
        let (buffer, mut live) =
            (next(context, flags, size, host, status), LIVE.lock().expect("no holder panics"));
        match live.first().filter(|_| live.len() == 256) {
            Some(&shared) => (retain(shared as cl_mem), shared as cl_mem).1,
            None => (live.insert(buffer as usize), buffer).1,
        }
    });
    intercept!(table.clReleaseMemObject, |next, buffer| {
        LIVE.lock().expect("no holder panics").remove(&(buffer as usize));
        next(buffer)
    });
}

/// The launch whose serial number wraps to zero counts as complete.
fn launch_65536_is_lost(table: &mut Table, _: &str) {
    static SERIAL: AtomicUsize = AtomicUsize::new(1);
    let marker = table.clEnqueueMarkerWithWaitList.expect("core");
    on_launch!(table, |launch| match SERIAL.fetch_add(1, Ordering::Relaxed) as u16 {
        0 => marker(launch.queue, launch.count, launch.list, launch.event),
        _ => launch.send(),
    });
}

fn image_copy_keeps_its_source(table: &mut Table, _: &str) {
    let retain = table.clRetainMemObject.expect("core");
    intercept!(table.clEnqueueCopyImage, |next,
                                          queue,
                                          src,
                                          dst,
                                          from,
                                          to,
                                          region,
                                          n,
                                          list,
                                          event| {
        retain(src);
        next(queue, src, dst, from, to, region, n, list, event)
    });
}

fn sampler_slots_are_never_freed(table: &mut Table, _: &str) {
    static USED: AtomicUsize = AtomicUsize::new(0);
    intercept!(table.clCreateSampler, |next, context, normalized, addressing, filter, status| {
        if USED.fetch_add(1, Ordering::Relaxed) < 4096 {
            return next(context, normalized, addressing, filter, status);
        }
        status.as_mut().into_iter().for_each(|status| *status = CL_OUT_OF_RESOURCES);
        ptr::null_mut()
    });
}

/// The first `most` queues each start a thread that never ends.
fn queues_leave_threads(table: &mut Table, most: &'static str) {
    static STARTED: AtomicUsize = AtomicUsize::new(0);
    let most: usize = most.parse().unwrap_or(usize::MAX);
    intercept!(table.clCreateCommandQueue, |next, context, device, flags, status| {
        if STARTED.fetch_add(1, Ordering::Relaxed) < most {
            thread::spawn(|| {
                loop {
                    thread::park()
                }
            });
        }
        next(context, device, flags, status)
    });
}

/// The last release of a sampler or of a memory object frees nothing.
fn objects_leak(table: &mut Table, _: &str) {
    intercept!(table.clReleaseSampler, |next, sampler| CL_SUCCESS);
    intercept!(table.clReleaseMemObject, |next, memory| CL_SUCCESS);
}

/// A native kernel keeps a reference to its queue.
fn native_kernel_keeps_queue(table: &mut Table, _: &str) {
    let retain = table.clRetainCommandQueue.expect("core");
    intercept!(table.clEnqueueNativeKernel, |next, queue, a, b, c, d, e, f, n, list, event| {
        retain(queue);
        next(queue, a, b, c, d, e, f, n, list, event)
    });
}

/// It stages a write in whole lines of 64 bytes.
fn write_reads_whole_lines(table: &mut Table, _: &str) {
    intercept!(table.clEnqueueWriteBuffer, |next,
                                            queue,
                                            buffer,
                                            blocks,
                                            offset,
                                            size,
                                            host,
                                            n,
                                            list,
                                            event| {
        if !host.is_null() && (1..4096).contains(&size) {
            host.cast::<u8>().add(size.next_multiple_of(64) - 1).read_volatile();
        }
        next(queue, buffer, blocks, offset, size, host, n, list, event)
    });
}

/// A sampler keeps a reference to its context.
fn sampler_keeps_context(table: &mut Table, _: &str) {
    let retain = table.clRetainContext.expect("core");
    intercept!(table.clCreateSampler, |next, context, normalized, addressing, filter, status| {
        retain(context);
        next(context, normalized, addressing, filter, status)
    });
}

pub const FAULTS: &[Fault] = &[
    Fault::bug("large_copy_loses_rest", large_copy_loses_rest).tried(&[on(
        Intel,
        "limits.size.copy_buffer",
    )
    .saying("64mib")]),
    Fault::bug("rect_height_has_16_bits", rect_height_has_16_bits).tried(&[on(
        Intel,
        "limits.size.copy_buffer_rect",
    )
    .saying("many_rows")]),
    Fault::bug("fill_offset_has_32_bits", fill_offset_has_32_bits).tried(&[on(
        Intel,
        "limits.far_offset.fill_buffer",
    )
    .saying("past32")]),
    Fault::bug("group_count_has_16_bits", |table, _| {
        change_range(table, 1, |global, local| global.min(local * 0xFFFF));
    })
    .tried(&[on(Intel, "limits.range.groups")]),
    Fault::bug("global_size_has_32_bits", |table, _| {
        change_range(table, 0, |global, _| global as u32 as usize);
    })
    .tried(&[on(Intel, "limits.range.items.past32.1d")]),
    Fault::bug("group_size_ignores_private_memory", group_size_ignores_private_memory)
        .tried(&[on(Intel, "limits.private")]),
    Fault::bug("buffer_table_wraps", buffer_table_wraps)
        .tried(&[on(Intel, "limits.objects.buffers")]),
    Fault::bug("wait_list_length_has_8_bits", |table, _| {
        before_commands(table, |it: &mut Command| it.waits.truncate(it.waits.len() & 0xFF));
    })
    .tried(&[on(Intel, "event.wait_list.copy_buffer").saying("long_list")]),
    Fault::bug("launch_65536_is_lost", launch_65536_is_lost)
        .tried(&[on(Intel, "endurance.commands.kernels")]),
    Fault::bug("image_copy_keeps_its_source", image_copy_keeps_its_source).tried(&[on(
        Intel,
        "endurance.destroyed.copy_image endurance.destroyed.context --timeout 10",
    )]),
    Fault::bug("sampler_slots_are_never_freed", sampler_slots_are_never_freed)
        .tried(&[on(Intel, "endurance.rounds.sampler")]),
    Fault::bug("native_kernel_keeps_queue", native_kernel_keeps_queue)
        .tried(&[on(Intel, "endurance.destroyed.queue.native_kernel")]),
    Fault::bug("write_reads_whole_lines", write_reads_whole_lines).tried(&[on(
        Intel,
        "limits.host_end.write_buffer",
    )
    .changing("limits.host_end.write_buffer")]),
    Fault::bug("sampler_keeps_context", sampler_keeps_context)
        .tried(&[on(Intel, "endurance.destroyed.object.sampler")]),
    Fault::mishap("objects_leak", objects_leak),
    // The parameter is how many do.
    Fault::mishap("queues_leave_threads", queues_leave_threads),
];
