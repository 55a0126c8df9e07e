//! Faults in queries, and in the calls about platforms, devices and contexts.

use std::ffi::{CStr, c_void};
use std::sync::Mutex;
use std::{ptr, slice};

use cl::Table;
use cl::sys::*;

use crate::Fault;
use crate::api::change_device_info;
use crate::intercept::intercept;
use crate::launch::{Launch, on_launch};
use crate::trial::{Intel, Pocl3, on};

/// Gets a size, a buffer and a place for the size.
type Ask<'a> = &'a dyn Fn(usize, *mut c_void, *mut usize) -> cl_int;

/// One call of a `clGet…Info`.
struct Query<'a> {
    name: cl_uint,
    room: usize,
    value: *mut u8,
    size_ret: *mut usize,
    ask: Ask<'a>,
}

impl Query<'_> {
    fn pass_on(&self) -> cl_int {
        (self.ask)(self.room, self.value.cast(), self.size_ret)
    }

    /// The whole answer, unless it is refused or is one that reads its buffer.
    fn answer(&self) -> Option<Vec<u8>> {
        let mut size = 0;
        // A driver that refuses may leave any number in the size.
        if (self.ask)(0, ptr::null_mut(), &mut size) != CL_SUCCESS {
            return None;
        }
        // Words, since a driver may store them.
        let mut words = vec![0u64; size.div_ceil(8)];
        let is_there = self.name != CL_PROGRAM_BINARIES
            && (size == 0 || (self.ask)(size, words.as_mut_ptr().cast(), ptr::null_mut()) == 0);
        is_there.then(|| words.iter().flat_map(|word| word.to_ne_bytes()).take(size).collect())
    }

    /// Stores as much as fits, and refuses if that is not all.
    fn reply(&self, answer: &[u8]) -> cl_int {
        // SAFETY: the caller's pointers are null or have room.
        unsafe {
            if !self.value.is_null() {
                self.value.copy_from(answer.as_ptr(), answer.len().min(self.room));
            }
            self.size_ret.as_mut().into_iter().for_each(|size| *size = answer.len());
        }
        if self.value.is_null() || answer.len() <= self.room {
            CL_SUCCESS
        } else {
            CL_INVALID_VALUE
        }
    }
}

fn change_queries(
    table: &mut Table,
    change: impl Fn(Query<'_>) -> cl_int + Copy + Send + Sync + 'static,
) {
    macro_rules! functions {
        ($($function:ident($($object:ident),*))*) => {$(
            intercept!(table.$function, |next, $($object,)* name, room, value, size_ret| {
                let ask = |room, value, size_ret| next($($object,)* name, room, value, size_ret);
                change(Query { name, room, value: value.cast(), size_ret, ask: &ask })
            });
        )*};
    }
    functions! {
        clGetPlatformInfo(a) clGetDeviceInfo(a) clGetContextInfo(a) clGetCommandQueueInfo(a)
        clGetMemObjectInfo(a) clGetImageInfo(a) clGetPipeInfo(a) clGetSamplerInfo(a)
        clGetProgramInfo(a) clGetProgramBuildInfo(a, b) clGetKernelInfo(a) clGetEventInfo(a)
        clGetEventProfilingInfo(a)
    }
}

pub fn change_answers(
    table: &mut Table,
    names: &'static [cl_uint],
    change: impl Fn(Vec<u8>) -> Vec<u8> + Copy + Send + Sync + 'static,
) {
    change_queries(table, move |query| match names.contains(&query.name).then(|| query.answer()) {
        Some(Some(answer)) => query.reply(&change(answer)),
        _ => query.pass_on(),
    });
}

pub fn without_word(text: Vec<u8>, word: &str) -> Vec<u8> {
    String::from_utf8_lossy(&text).replace(word, "").into_bytes()
}

/// Each refusal gets a code that is an error of some other call.
fn setup_errors_are_mixed_up(table: &mut Table, _: &str) {
    fn mixed_up(code: cl_int) -> cl_int {
        match code {
            CL_SUCCESS => CL_SUCCESS,
            CL_INVALID_OPERATION => CL_INVALID_VALUE,
            _ => CL_INVALID_OPERATION,
        }
    }
    macro_rules! calls {
        ($($function:ident($($arg:ident),*))*) => {$(
            intercept!(table.$function, |next, $($arg),*| mixed_up(next($($arg),*)));
        )*};
    }
    macro_rules! creations {
        ($($function:ident($($arg:ident),*))*) => {$(
            intercept!(table.$function, |next, $($arg,)* status| {
                let made = next($($arg,)* status);
                status.as_mut().into_iter().for_each(|status| *status = mixed_up(*status));
                made
            });
        )*};
    }
    calls! {
        clGetPlatformIDs(a, b, c) clGetDeviceIDs(a, b, c, d, e) clCreateSubDevices(a, b, c, d, e)
        clRetainDevice(a) clReleaseDevice(a) clRetainContext(a) clReleaseContext(a)
        clSetContextDestructorCallback(a, b, c) clGetHostTimer(a, b) clGetDeviceAndHostTimer(a, b, c)
    }
    creations! {
        clCreateContext(a, b, c, d, e) clCreateContextFromType(a, b, c, d) clCreatePipe(a, b, c, d, e)
    }
}

fn id_count_is_the_room(table: &mut Table, _: &str) {
    macro_rules! listings {
        ($($function:ident($($arg:ident),*))*) => {$(
            intercept!(table.$function, |next, $($arg,)* room, slots, count| {
                let status = next($($arg,)* room, slots, count);
                if status == CL_SUCCESS && !slots.is_null() && !count.is_null() {
                    *count = room;
                }
                status
            });
        )*};
    }
    listings! { clGetPlatformIDs() clGetDeviceIDs(platform, kind) }
}

/// The first release runs them, whatever else holds the context.
fn context_destructors_run_early(table: &mut Table, _: &str) {
    type Callback = unsafe extern "system" fn(cl_context, *mut c_void);
    static STACK: Mutex<Vec<(usize, Callback, usize)>> = Mutex::new(Vec::new());
    intercept!(table.clSetContextDestructorCallback, |next, context, callback, data| {
        let Some(callback) = callback else { return CL_INVALID_VALUE };
        STACK.lock().expect("no holder panics").push((context as usize, callback, data as usize));
        CL_SUCCESS
    });
    intercept!(table.clReleaseContext, |next, context| {
        let mut stack = STACK.lock().expect("no holder panics");
        let own: Vec<_> = stack.extract_if(.., |entry| entry.0 == context as usize).collect();
        own.into_iter()
            .rev()
            .for_each(|(_, callback, data)| callback(context, data as *mut c_void));
        next(context)
    });
}

/// The scheduler has room for 64 queues, and completes the kernels of others without running them.
fn late_queues_skip_kernels(table: &mut Table, _: &str) {
    static QUEUES: Mutex<Vec<usize>> = Mutex::new(Vec::new());
    let marker = table.clEnqueueMarkerWithWaitList.expect("core");
    on_launch!(table, |launch| {
        let Launch { queue, count, list, event, .. } = launch;
        let mut queues = QUEUES.lock().expect("no holder panics");
        if queues.len() < 64 && !queues.contains(&(queue as usize)) {
            queues.push(queue as usize);
        }
        match queues.contains(&(queue as usize)) {
            true => launch.send(),
            false => marker(queue, count, list, event),
        }
    });
}

fn full_profile_without_compiler(table: &mut Table, _: &str) {
    for query in [CL_DEVICE_COMPILER_AVAILABLE, CL_DEVICE_LINKER_AVAILABLE] {
        change_device_info(table, query, |is_there: &mut cl_bool| *is_there = CL_FALSE);
    }
    intercept!(table.clBuildProgram, |next, a, b, c, d, e, f| CL_COMPILER_NOT_AVAILABLE);
    intercept!(table.clCompileProgram, |next, a, b, c, d, e, f, g, h, i| CL_COMPILER_NOT_AVAILABLE);
    intercept!(table.clLinkProgram, |next, a, b, c, d, e, f, g, h, status| {
        status.as_mut().into_iter().for_each(|status| *status = CL_LINKER_NOT_AVAILABLE);
        ptr::null_mut()
    });
}

fn least_limits(table: &mut Table, _: &str) {
    change_device_info(table, CL_DEVICE_MAX_CONSTANT_ARGS, |most: &mut cl_uint| *most = 8);
    change_device_info(table, CL_DEVICE_MAX_SAMPLERS, |most: &mut cl_uint| *most = 16);
    change_device_info(table, CL_DEVICE_MAX_READ_IMAGE_ARGS, |most: &mut cl_uint| *most = 128);
    change_device_info(table, CL_DEVICE_MAX_WRITE_IMAGE_ARGS, |most: &mut cl_uint| *most = 64);
    change_device_info(table, CL_DEVICE_MAX_PARAMETER_SIZE, |most: &mut usize| *most = 1024);
    change_device_info(table, CL_DEVICE_LOCAL_MEM_SIZE, |most: &mut cl_ulong| *most = 32 << 10);
    change_device_info(table, CL_DEVICE_PRINTF_BUFFER_SIZE, |most: &mut usize| *most = 1 << 20);
}

const REFERENCE_COUNTS: &str = "*.query.reference_count platform.query.name image.query.width \
    pipe.query.packet_size";
const SETUP_ERRORS: &str = "platform.ids_error device.ids_error.no_* device.re*_error.null_handle \
    device.partition_error.no_room device.*timer_error.no_host_time context.create*_error.*sync \
    context.re*_error.null_handle context.destructor_error.no_callback";

pub const FAULTS: &[Fault] = &[
    Fault::bug("query_size_is_the_room", |table, _| {
        change_queries(table, |query| {
            let status = query.pass_on();
            if status == CL_SUCCESS && !query.value.is_null() && !query.size_ret.is_null() {
                // SAFETY: the pointer is the caller's.
                unsafe { *query.size_ret = query.room };
            }
            status
        });
    })
    .tried(&[on(Intel, REFERENCE_COUNTS)]),
    Fault::bug("short_query_is_cut", |table, _| {
        change_queries(table, |query| match query.answer() {
            Some(answer) if query.room > 0 => query.reply(&answer).max(CL_SUCCESS),
            _ => query.pass_on(),
        });
    })
    .tried(&[on(Intel, "*.query_error.short_buffer")]),
    Fault::bug("query_writes_half_a_size", |table, _| {
        change_queries(table, |query| {
            if query.name != CL_DEVICE_PROFILING_TIMER_RESOLUTION || query.value.is_null() {
                return query.pass_on();
            }
            let mut size: usize = 0;
            let status = (query.ask)(query.room, (&raw mut size).cast(), query.size_ret);
            if status == CL_SUCCESS {
                // SAFETY: the driver found room for a whole size.
                unsafe { query.value.cast::<u32>().write_unaligned(size as u32) };
            }
            status
        });
    })
    .tried(&[on(Intel, "device.query.profiling_timer_resolution")]),
    Fault::bug("property_lists_lose_their_zero", |table, _| {
        change_answers(table, &[CL_CONTEXT_PROPERTIES, CL_DEVICE_PARTITION_TYPE], |list| {
            list[..list.len().saturating_sub(size_of::<isize>())].to_vec()
        });
    })
    .tried(&[on(
        Intel,
        "context.create context.create_from_type.own device.partition.*.properties",
    )]),
    // The parameter of these two is the extension.
    Fault::bug("device_extension_unlisted", |table, name| {
        change_answers(table, &[CL_DEVICE_EXTENSIONS], move |text| without_word(text, name));
    })
    .tried(&[
        on(Intel, "device.feature_formats").given("cl_khr_3d_image_writes"),
        on(Intel, "device.required_extensions").given("cl_khr_subgroup_rotate"),
    ]),
    Fault::bug("platform_extension_unlisted", |table, name| {
        change_answers(table, &[CL_PLATFORM_EXTENSIONS], move |text| without_word(text, name));
    })
    .tried(&[on(Intel, "platform.extensions").given("cl_khr_fp16")]),
    Fault::bug("last_spirv_capability_unlisted", |table, _| {
        change_answers(table, &[CL_DEVICE_SPIRV_CAPABILITIES_KHR], |list| {
            list[..list.len().saturating_sub(size_of::<cl_uint>())].to_vec()
        });
    })
    .tried(&[on(Intel, "device.spirv")]),
    Fault::bug("context_count_stops_at_eight", |table, _| {
        change_answers(table, &[CL_CONTEXT_REFERENCE_COUNT], |count| {
            let count = cl_uint::from_ne_bytes(count.try_into().expect("a count"));
            count.min(8).to_ne_bytes().into()
        });
    })
    .tried(&[on(Intel, "context.references")]),
    Fault::bug("constant_arguments_too_few", |table, _| {
        change_device_info(table, CL_DEVICE_MAX_CONSTANT_ARGS, |most: &mut cl_uint| *most = 7);
    })
    .tried(&[on(Intel, "device.query.max_constant_args")]),
    Fault::bug("dimensions_overstated", |table, _| {
        change_device_info(table, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, |most: &mut cl_uint| {
            *most += 1
        });
    })
    .tried(&[on(Intel, "device.most_dimensions")]),
    Fault::bug("strongest_order_untold", |table, _| {
        change_device_info(
            table,
            CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES,
            |bits: &mut cl_bitfield| *bits &= !CL_DEVICE_ATOMIC_ORDER_SEQ_CST,
        );
    })
    .tried(&[on(Intel, "device.feature_macro.atomic*")]),
    Fault::bug("sub_devices_are_not_counted", |table, _| {
        intercept!(table.clRetainDevice, |next, device| CL_SUCCESS);
        intercept!(table.clReleaseDevice, |next, device| CL_SUCCESS);
    })
    .tried(&[on(Intel, "device.references")]),
    Fault::bug("device_timer_runs_slow", |table, _| {
        intercept!(table.clGetDeviceAndHostTimer, |next, device, device_time, host_time| {
            let status = next(device, device_time, host_time);
            if status == CL_SUCCESS {
                *device_time -= *device_time / 4;
            }
            status
        });
    })
    .tried(&[on(Intel, "device.timer")]),
    Fault::bug("function_lookup_matches_prefix", |table, _| {
        intercept!(table.clGetExtensionFunctionAddressForPlatform, |next, platform, name| {
            let known = c"clIcdGetPlatformIDsKHR";
            let matches = CStr::from_ptr(name).to_bytes().starts_with(known.to_bytes());
            next(platform, if matches { known.as_ptr() } else { name })
        });
    })
    .tried(&[on(Intel, "platform.unknown_function")]),
    Fault::bug("setup_errors_are_mixed_up", setup_errors_are_mixed_up)
        .tried(&[on(Intel, SETUP_ERRORS), on(Pocl3, "device.absent.pipe device.absent.*_timer")]),
    Fault::bug("id_count_is_the_room", id_count_is_the_room)
        .tried(&[on(Intel, "platform.ids device.ids")]),
    Fault::bug("context_destructors_run_early", context_destructors_run_early)
        .tried(&[on(Intel, "context.destructor")]),
    Fault::bug("late_queues_skip_kernels", late_queues_skip_kernels)
        .tried(&[on(Intel, "context.several.hundred_queues")]),
    Fault::bug("full_profile_without_compiler", full_profile_without_compiler)
        .tried(&[on(Intel, "device.query.*_available")]),
    Fault::oddity("least_limits", least_limits).tried(&[on(Intel, "device.query")]),
    Fault::oddity("refused_queries_clear_their_buffers", |table, _| {
        change_queries(table, |query| {
            let status = query.pass_on();
            if status != CL_SUCCESS && !query.value.is_null() {
                // SAFETY: the buffer has this room.
                unsafe { query.value.write_bytes(0, query.room) };
            }
            status
        });
    })
    .tried(&[on(Intel, "device.query_error queue.query_error")]),
    // A long buffer is cleared past the answer, and a short one gets what fits.
    Fault::oddity("queries_fill_their_buffers", |table, _| {
        change_queries(table, |query| match query.answer() {
            Some(answer) if !answer.is_empty() && !query.value.is_null() => {
                // SAFETY: the buffer has this room.
                unsafe { slice::from_raw_parts_mut(query.value, query.room) }.fill(0);
                query.reply(&answer)
            }
            _ => query.pass_on(),
        });
    })
    .tried(&[on(Intel, "device.query *.query_error.short_buffer")]),
];
