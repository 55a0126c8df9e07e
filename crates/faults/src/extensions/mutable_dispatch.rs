//! Faults in `cl_khr_command_buffer_mutable_dispatch`, as it is from revision 0.9.2 on.

use std::ffi::c_void;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::{mem, ptr};

use cl::Table;
use cl::sys::*;

use super::found::{intercept_found, listed, report_revision};
use crate::Fault;
use crate::intercept::intercept;
use crate::trial::{Intel, Pocl7, on};

type Config = cl_mutable_dispatch_config_khr;

/// Lets `$edit` change copies of the configs of each update.
macro_rules! on_update {
    ($table:ident, |$configs:ident| $edit:expr) => {
        intercept_found!(
            $table,
            clUpdateMutableCommandsKHR: clUpdateMutableCommandsKHR_fn,
            |next, buffer, count, types, given| {
                let all = listed(given.cast_const(), count);
                if all.is_empty() || all.contains(&ptr::null()) {
                    return next(buffer, count, types, given);
                }
                let mut $configs: Vec<Config> = all.iter().map(|it| *it.cast::<Config>()).collect();
                $edit;
                let mut pointers = Vec::from_iter($configs.iter().map(|it| ptr::from_ref(it).cast()));
                next(buffer, pointers.len() as cl_uint, types, pointers.as_mut_ptr())
            }
        )
    };
}

/// The structures of revision 0.9.1.
#[repr(C)]
struct Linked<T> {
    structure_type: cl_uint,
    next: *const c_void,
    rest: T,
}

#[repr(C)]
struct Base {
    count: cl_uint,
    list: *const Linked<Config>,
}

static WITH_ARRAYS: OnceLock<clUpdateMutableCommandsKHR_fn> = OnceLock::new();

unsafe extern "system" fn update_by_list(
    buffer: cl_command_buffer_khr,
    base: *const Linked<Base>,
) -> cl_int {
    // SAFETY: the caller passes that revision's structures.
    unsafe {
        let all = listed((*base).rest.list, (*base).rest.count);
        if (*base).structure_type != 0 || all.iter().any(|it| it.structure_type != 1) {
            return CL_INVALID_VALUE;
        }
        let mut configs = Vec::from_iter(all.iter().map(|it| ptr::from_ref(&it.rest).cast()));
        let types = vec![CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR; all.len()];
        let update = WITH_ARRAYS.get().copied().flatten().expect("it was found with this one");
        update(buffer, all.len() as cl_uint, types.as_ptr(), configs.as_mut_ptr())
    }
}

/// No driver at hand has a revision before 0.9.2.
fn updates_take_a_list(table: &mut Table, _: &str) {
    report_revision(table, &["cl_khr_command_buffer_mutable_dispatch"], [0, 9, 1]);
    intercept!(table.clGetExtensionFunctionAddressForPlatform, |next, platform, name| {
        let address = next(platform, name);
        if address.is_null() || std::ffi::CStr::from_ptr(name) != c"clUpdateMutableCommandsKHR" {
            return address;
        }
        WITH_ARRAYS
            .get_or_init(|| mem::transmute::<*mut c_void, clUpdateMutableCommandsKHR_fn>(address));
        update_by_list as *mut c_void
    });
}

/// An enqueue that has to wait is passed on only later, and so sees the updates in between.
fn held_enqueue_sees_updates(table: &mut Table, _: &str) {
    /// The event that it waits for, which stands for its own.
    static DEFERRED: Mutex<Option<usize>> = Mutex::new(None);
    static DRIVER: OnceLock<Table> = OnceLock::new();
    DRIVER.get_or_init(|| *table);
    intercept_found!(table, clEnqueueCommandBufferKHR: clEnqueueCommandBufferKHR_fn,
        |next, count, queues, buffer, waits, list, event| {
            let mut deferred = DEFERRED.lock().expect("no holder panics");
            match deferred.take() {
                None if waits == 1 && count == 0 => {
                    (*deferred, *event) = (Some((*list).addr()), *list);
                    DRIVER.get().and_then(|it| it.clRetainEvent).expect("core")(*list)
                }
                held => {
                    if let Some(held) = held {
                        next(0, ptr::null_mut(), buffer, 1, &(held as cl_event), ptr::null_mut());
                    }
                    next(count, queues, buffer, waits, list, event)
                }
            }
        }
    );
}

const BY_LIST: &str = "updates_take_a_list";
const OFFSETS: &str = "command_buffer.update.global_offset command_buffer.update.several_commands";

#[rustfmt::skip]
pub const FAULTS: &[Fault] = &[
    Fault::bug("update_takes_only_the_first_config", |table, _| on_update!(table, |configs| configs.truncate(1)))
        .tried(&[on(Pocl7, OFFSETS), on(Intel, OFFSETS)]),
    // An offset of zero is taken for none, and so for no change.
    Fault::bug("update_ignores_zero_offset", |table, _| on_update!(table, |configs| {
        for config in configs.iter_mut().filter(|it| it.global_work_offset.as_ref() == Some(&0)) {
            config.global_work_offset = ptr::null();
        }
    })).tried(&[on(Intel, OFFSETS)]),
    Fault::bug("update_ignores_null_values", |table, _| on_update!(table, |configs| {
        for config in &mut configs {
            let given = listed(config.arg_list, config.num_args).iter().copied();
            let kept = Vec::from_iter(given.filter(|it| !it.arg_value.is_null())).leak();
            config.num_args = kept.len() as cl_uint;
            config.arg_list = if kept.is_empty() { ptr::null() } else { kept.as_ptr() };
        }
    })).tried(&[on(Intel, "command_buffer.update.null_buffer")]),
    Fault::bug("update_ignores_svm_arguments", |table, _| on_update!(table, |configs| {
        configs.iter_mut().for_each(|it| (it.num_svm_args, it.arg_svm_list) = (0, ptr::null()))
    })).tried(&[on(Intel, "command_buffer.update_argument")]),
    Fault::bug("update_ignores_work_dim", |table, _| on_update!(table, |configs| {
        configs.iter_mut().for_each(|it| it.work_dim = 0)
    })).tried(&[on(Intel, "command_buffer.update_error.work_dim")]),
    // A launch that was recorded with no offset has no room for one.
    Fault::bug("update_needs_a_recorded_offset", |table, _| {
        static HAD_OFFSET: AtomicBool = AtomicBool::new(false);
        intercept_found!(table, clCommandNDRangeKernelKHR: clCommandNDRangeKernelKHR_fn,
            |next, buffer, queue, properties, kernel, dimensions, offset, global, local, count, list, point, handle| {
                HAD_OFFSET.store(!offset.is_null(), Relaxed);
                next(buffer, queue, properties, kernel, dimensions, offset, global, local, count, list, point, handle)
            });
        on_update!(table, |configs| {
            configs.iter_mut().filter(|_| !HAD_OFFSET.load(Relaxed)).for_each(|it| it.global_work_offset = ptr::null())
        })
    }).tried(&[on(Intel, "command_buffer.update.global_offset")]),
    Fault::bug("held_enqueue_sees_updates", held_enqueue_sees_updates)
        .tried(&[on(Intel, "command_buffer.update_pending.in_order")]),
    Fault::bug("mutable_command_mixes_up_sizes", |table, _| {
        intercept_found!(table, clGetMutableCommandInfoKHR: clGetMutableCommandInfoKHR_fn,
            |next, command, query, size, value, size_ret| {
                let is_local = query == CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR;
                let query = if is_local { CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR } else { query };
                next(command, query, size, value, size_ret)
            });
    }).tried(&[on(Intel, "command_buffer.mutable_info")]),
    Fault::oddity(BY_LIST, updates_take_a_list).tried(&[on(Intel, "command_buffer.update command_buffer.update_argument")]),
];
