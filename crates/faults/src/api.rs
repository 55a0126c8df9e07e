//! Faults in the host API.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::Mutex;
use std::{ptr, slice};

use cl::Table;
use cl::sys::*;

use crate::Fault;
use crate::intercept::intercept;
use crate::launch::{Launch, on_launch};
use crate::trial::{Intel, on};

type InfoChange = Box<dyn Fn(*mut c_void) + Send>;

/// Changes the answer to one query, whose type is `T`.
pub fn change_device_info<T: 'static>(
    table: &mut Table,
    changed: cl_device_info,
    change: fn(&mut T),
) {
    static CHANGES: Mutex<Vec<(cl_device_info, InfoChange)>> = Mutex::new(Vec::new());
    fn install(table: &mut Table) {
        intercept!(table.clGetDeviceInfo, |next, device, query, size, value, size_ret| {
            let status = next(device, query, size, value, size_ret);
            if status == CL_SUCCESS && !value.is_null() {
                let changes = CHANGES.lock().expect("no holder panics");
                changes
                    .iter()
                    .filter(|(changed, _)| *changed == query)
                    .for_each(|(_, change)| change(value));
            }
            status
        });
    }

    let mut changes = CHANGES.lock().expect("no holder panics");
    if changes.is_empty() {
        install(table);
    }
    // SAFETY: the driver has just written a `T` there.
    changes.push((changed, Box::new(move |value| change(unsafe { &mut *value.cast() }))));
}

/// Passes the wait list of each buffer command and marker through `change`, which returns how many
/// of its first events to keep.
fn change_wait_lists(
    table: &mut Table,
    change: impl Fn(cl_uint, *const cl_event) -> cl_uint + Copy + Send + Sync + 'static,
) {
    macro_rules! commands {
        ($($function:ident($($arg:ident),*);)*) => {$(
            intercept!(table.$function, |next, $($arg,)* count, list, event| {
                next($($arg,)* change(count, list), list, event)
            });
        )*};
    }
    commands! {
        clEnqueueReadBuffer(queue, buffer, blocking, offset, size, pointer);
        clEnqueueWriteBuffer(queue, buffer, blocking, offset, size, pointer);
        clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset, size);
        clEnqueueFillBuffer(queue, buffer, pattern, pattern_size, offset, size);
        clEnqueueMarkerWithWaitList(queue);
    }
}

/// Writes back only whole words of a mapped region.
fn unmap_drops_tail(table: &mut Table, _: &str) {
    /// By the address of each region: where its tail starts, and the bytes that it had.
    static TAILS: Mutex<BTreeMap<usize, (usize, Vec<u8>)>> = Mutex::new(BTreeMap::new());
    intercept!(table.clEnqueueMapBuffer, |next,
                                          queue,
                                          buffer,
                                          blocking,
                                          flags,
                                          offset,
                                          size,
                                          count,
                                          list,
                                          event,
                                          status| {
        let mapped = next(queue, buffer, blocking, flags, offset, size, count, list, event, status);
        if !mapped.is_null() && blocking == CL_TRUE && flags != CL_MAP_READ {
            let tail = slice::from_raw_parts(mapped.cast::<u8>(), size)[size - size % 4..].to_vec();
            TAILS
                .lock()
                .expect("no holder panics")
                .insert(mapped as usize, (size - size % 4, tail));
        }
        mapped
    });
    intercept!(table.clEnqueueUnmapMemObject, |next, queue, memory, mapped, count, list, event| {
        if let Some((start, tail)) =
            TAILS.lock().expect("no holder panics").remove(&(mapped as usize))
        {
            mapped.cast::<u8>().add(start).copy_from(tail.as_ptr(), tail.len());
        }
        next(queue, memory, mapped, count, list, event)
    });
}

const SMALL_GROUP: usize = 24;

fn advertise_small_groups(table: &mut Table) {
    change_device_info(table, CL_DEVICE_MAX_WORK_GROUP_SIZE, |size: &mut usize| {
        *size = SMALL_GROUP
    });
    change_device_info(table, CL_DEVICE_MAX_WORK_ITEM_SIZES, |sides: &mut [usize; 3]| {
        *sides = [SMALL_GROUP, 6, 2]
    });
    intercept!(
        table.clGetKernelWorkGroupInfo,
        |next, kernel, device, query, size, value, size_ret| {
            let status = next(kernel, device, query, size, value, size_ret);
            if query == CL_KERNEL_WORK_GROUP_SIZE && !value.is_null() {
                *value.cast() = SMALL_GROUP;
            }
            status
        }
    );
}

/// Refuses groups of more than `most` work-items with `refusal`.
fn limit_groups(table: &mut Table, most: usize, refusal: cl_int) {
    on_launch!(table, |launch| {
        let local = launch.sizes(launch.local);
        if !local.is_empty() && local.iter().product::<usize>() > most {
            refusal
        } else {
            launch.send()
        }
    });
}

const MAPS: &str = "buffer.map";
const TRANSFERS: &str = "event.wait_list.copy_buffer event.wait_list.read_buffer";
const REQUIRED: &str = "workitem.*.non_uniform_required_size";
const EXP: &str = "math.exp.f32";
const REDUCTIONS: &str = "workgroups.work_group_reduce*";
/// The inputs from about 2 to 2^17.
const PART_OF_SWEEP: &str = "math.exp.f32 --depth full --shard 9/32";

pub const FAULTS: &[Fault] = &[
    Fault::bug("partial_groups_dropped", |table, _| {
        on_launch!(table, |launch| {
            let mut global = launch.sizes(launch.global);
            if let Some(&side) = launch.local.as_ref().filter(|side| global[0] > **side) {
                global[0] -= global[0] % side;
            }
            Launch { global: global.as_ptr(), ..launch }.send()
        });
    })
    .tried(&[on(Intel, REDUCTIONS)]),
    Fault::bug("refused_context_is_returned", |table, _| {
        intercept!(table.clCreateContext, |next,
                                           properties,
                                           count,
                                           devices,
                                           notify,
                                           data,
                                           status| {
            let context = next(properties, count, devices, notify, data, status);
            if context.is_null() && devices.is_null() { ptr::dangling_mut() } else { context }
        });
    })
    .tried(&[on(Intel, "context.create_error.no_devices").saying("is not NULL")]),
    Fault::bug("unmap_drops_tail", unmap_drops_tail)
        .tried(&[on(Intel, MAPS).short(), on(Intel, "buffer")]),
    Fault::bug("map_aligns_offset", |table, _| {
        intercept!(
            table.clEnqueueMapBuffer,
            |next, queue, buffer, blocking, flags, offset, size, count, list, event, status| {
                next(queue, buffer, blocking, flags, offset & !3, size, count, list, event, status)
            }
        );
    })
    .tried(&[on(Intel, MAPS), on(Intel, "buffer")]),
    Fault::bug("map_wrong_error", |table, _| {
        intercept!(
            table.clEnqueueMapBuffer,
            |next, queue, buffer, blocking, flags, offset, size, count, list, event, status| {
                let mapped =
                    next(queue, buffer, blocking, flags, offset, size, count, list, event, status);
                if !status.is_null() && *status == CL_INVALID_VALUE && offset > 0 {
                    *status = CL_INVALID_BUFFER_SIZE;
                }
                mapped
            }
        );
    })
    .tried(&[on(Intel, "buffer.map_error.out_of_bounds"), on(Intel, "buffer")]),
    Fault::bug("wait_list_cut_at_two", |table, _| {
        change_wait_lists(table, |count, _| count.min(2))
    })
    .tried(&[on(Intel, TRANSFERS).short()]),
    Fault::bug("copy_reads_when_enqueued", |table, _| {
        let (read, write) =
            (table.clEnqueueReadBuffer.expect("core"), table.clEnqueueWriteBuffer.expect("core"));
        intercept!(
            table.clEnqueueCopyBuffer,
            |next, queue, from, to, from_offset, to_offset, size, count, list, event| {
                let staged = vec![0u8; size].leak().as_mut_ptr().cast();
                read(
                    queue,
                    from,
                    CL_TRUE,
                    from_offset,
                    size,
                    staged,
                    0,
                    ptr::null(),
                    ptr::null_mut(),
                );
                write(queue, to, CL_FALSE, to_offset, size, staged, count, list, event)
            }
        );
    })
    .tried(&[on(Intel, TRANSFERS)]),
    Fault::bug("copy_drops_tail", |table, _| {
        intercept!(
            table.clEnqueueCopyBuffer,
            |next, queue, from, to, from_offset, to_offset, size, count, list, event| {
                next(
                    queue,
                    from,
                    to,
                    from_offset,
                    to_offset,
                    (size & !3).max(1),
                    count,
                    list,
                    event,
                )
            }
        );
    }),
    Fault::oddity("enqueues_block", |table, _| {
        let wait = table.clWaitForEvents.expect("core");
        change_wait_lists(table, move |count, list| {
            if count > 0 {
                // SAFETY: the list is the caller's.
                unsafe { wait(count, list) };
            }
            count
        });
    })
    .tried(&[
        on(Intel, "event.wait_list.copy_buffer").beside("copy_drops_tail"),
        on(Intel, TRANSFERS),
    ]),
    Fault::oddity("small_groups", |table, _| {
        advertise_small_groups(table);
        limit_groups(table, SMALL_GROUP, CL_INVALID_WORK_GROUP_SIZE);
    })
    .tried(&[
        on(Intel, "workgroups math.exp.f32"),
        on(Intel, "subgroup.ids subgroup.barrier.plain.local subgroup.rotate.int --no-join"),
        on(Intel, REQUIRED),
    ]),
    Fault::oddity("small_groups_run_out", |table, _| {
        advertise_small_groups(table);
        limit_groups(table, SMALL_GROUP / 2, CL_OUT_OF_RESOURCES);
    })
    .tried(&[on(Intel, EXP).short()]),
    // The parameter is the largest group that works.
    Fault::oddity("large_groups_run_out", |table, most| {
        limit_groups(table, most.parse().expect("a number of work-items"), CL_OUT_OF_RESOURCES);
    })
    .tried(&[on(Intel, REDUCTIONS).given("5000")]),
    Fault::oddity("uniform_groups_only", |table, _| {
        change_device_info(
            table,
            CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT,
            |support: &mut cl_bool| *support = CL_FALSE,
        );
        on_launch!(table, |launch| {
            let mut sides = launch.sizes(launch.global).into_iter().zip(launch.sizes(launch.local));
            if sides.any(|(global, local)| !global.is_multiple_of(local)) {
                return CL_INVALID_WORK_GROUP_SIZE;
            }
            launch.send()
        });
    })
    .tried(&[on(Intel, "workgroups math.exp.f32"), on(Intel, "workitem.functions.c20_3d")]),
    // Sends a sweep down the path that is otherwise taken only on real GPUs.
    Fault::oddity("calls_itself_a_gpu", |table, _| {
        change_device_info(table, CL_DEVICE_TYPE, |kind: &mut cl_device_type| {
            *kind = CL_DEVICE_TYPE_GPU
        });
    })
    .tried(&[on(Intel, PART_OF_SWEEP)]),
];
