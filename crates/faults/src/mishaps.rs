//! Crashes, hangs and the like, which the runner must survive.
//!
//! The parameter is text that a kernel's name, or a program's source, must hold for it to happen.

use std::ffi::{CStr, c_void};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{self, Command};
use std::sync::atomic::AtomicIsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Once, OnceLock};
use std::time::Duration;
use std::{ptr, thread};

use cl::Table;
use cl::sys::*;

use crate::Fault;
use crate::api::change_device_info;
use crate::intercept::intercept;
use crate::launch::on_launch;
use crate::source::rewrite;

/// Runs `mishap` before each launch of a kernel whose name holds `part`.
pub fn before_launch(table: &mut Table, part: &'static str, mishap: fn()) {
    on_named_launch(table, part, move || {
        mishap();
        None
    });
}

/// The same, where `mishap` may refuse the launch with an error.
fn on_named_launch(
    table: &mut Table,
    part: &'static str,
    mishap: impl Fn() -> Option<cl_int> + Send + Sync + 'static,
) {
    let info = table.clGetKernelInfo.expect("core");
    on_launch!(table, |launch| {
        let mut name = [0u8; 1024];
        info(
            launch.kernel,
            CL_KERNEL_FUNCTION_NAME,
            name.len() - 1,
            name.as_mut_ptr().cast(),
            ptr::null_mut(),
        );
        let is_named = CStr::from_ptr(name.as_ptr().cast()).to_string_lossy().contains(part);
        is_named.then(&mishap).flatten().unwrap_or_else(|| launch.send())
    });
}

/// Passes each program that holds every one of the `+`-separated `parts` through `mishap`. A
/// part that starts with `!` must be absent.
fn on_source(parts: &'static str, mishap: fn(&mut String)) {
    rewrite(move |mut text| {
        if parts
            .split('+')
            .all(|part| text.contains(part.trim_start_matches('!')) != part.starts_with('!'))
        {
            mishap(&mut text);
        }
        text
    });
}

fn crash() {
    eprintln!("assertion failed: \x1b[31m*/ the driver's last words");
    process::abort();
}

/// On a thread of the driver's, once the call has returned.
fn crash_later() {
    thread::spawn(|| (thread::sleep(Duration::from_millis(100)), crash()));
}

pub fn hang() {
    loop {
        thread::park();
    }
}

/// The file through which processes share a mishap.
pub fn shared_file() -> PathBuf {
    std::env::var_os("CLPROOF_FAULT_ONCE").expect("a path").into()
}

/// Runs `mishap` as the process exits, if it has launched a kernel whose name holds `part`.
fn at_exit(table: &mut Table, part: &'static str, mishap: extern "C" fn()) {
    unsafe extern "C" {
        safe fn atexit(function: extern "C" fn()) -> i32;
    }
    static MISHAP: OnceLock<extern "C" fn()> = OnceLock::new();
    static REGISTERED: Once = Once::new();
    MISHAP.get_or_init(|| mishap);
    before_launch(table, part, || REGISTERED.call_once(|| _ = MISHAP.get().map(|it| atexit(*it))));
}

/// Starts a process that outlives its parent unless someone kills it.
fn start_helper() {
    let helper = Command::new("sleep").arg("600").spawn().map(|helper| helper.id());
    println!("helper {}", helper.expect("sleep starts"));
}

/// Prints what looks like a worker's replies, and bytes that are not text.
fn babble(megabytes: usize) {
    let line = b"{\"Done\":{\"status\":\"Pass\",\"checks\":1,\"tainted\":false}}\n\xff\0";
    let _ = std::io::stdout().write_all(&line.repeat((megabytes << 20) / line.len()));
}

/// A formula, markup, ends of comments and literals, control characters and bytes that are not UTF-8.
const UNRULY: &CStr = c"=1+1,\"</script><!--<b id='x'>&amp;]]>*/??/\x1b[2J\x07\r\u{9b}\u{202e}\u{ffff}\xff\xe2\x82 $(x)%n\n@forged\\";

/// Answers a query for a string with `UNRULY`.
///
/// # Safety
/// `value` must be null or have room for `size` bytes; `size_ret` must be null or writable.
unsafe fn answer_unruly(size: usize, value: *mut c_void, size_ret: *mut usize) -> cl_int {
    let bytes = UNRULY.to_bytes_with_nul();
    if !value.is_null() && size < bytes.len() {
        return CL_INVALID_VALUE;
    }
    // SAFETY: the caller vouches for both, and the size was checked.
    unsafe {
        if !value.is_null() {
            value.cast::<u8>().copy_from(bytes.as_ptr(), bytes.len());
        }
        if let Some(size_ret) = size_ret.as_mut() {
            *size_ret = bytes.len();
        }
    }
    CL_SUCCESS
}

/// Makes `UNRULY` the device's name and each build log, and prints it as a build fails.
fn unruly_text(table: &mut Table, parts: &'static str) {
    intercept!(table.clGetDeviceInfo, |next, device, query, size, value, size_ret| match query {
        CL_DEVICE_NAME => answer_unruly(size, value, size_ret),
        _ => next(device, query, size, value, size_ret),
    });
    intercept!(
        table.clGetProgramBuildInfo,
        |next, program, device, query, size, value, size_ret| {
            match query {
                CL_PROGRAM_BUILD_LOG => answer_unruly(size, value, size_ret),
                _ => next(program, device, query, size, value, size_ret),
            }
        }
    );
    on_source(parts, |text| {
        let _ = std::io::stderr().write_all(UNRULY.to_bytes());
        break_build(text);
    });
}

/// Runs `mishap` at a release that undoes no retain.
fn at_end_of_context(table: &mut Table, mishap: fn()) {
    static RETAINS: AtomicIsize = AtomicIsize::new(0);
    intercept!(table.clRetainContext, |next, context| {
        RETAINS.fetch_add(1, Relaxed);
        next(context)
    });
    intercept!(table.clReleaseContext, |next, context| {
        if RETAINS.fetch_sub(1, Relaxed) == 0 {
            mishap();
        }
        next(context)
    })
}

fn report_leak() {
    eprintln!("ERROR: LeakSanitizer: detected memory leaks");
    process::exit(23)
}

fn break_build(text: &mut String) {
    text.push_str("\n#error broken\n");
}

pub const FAULTS: &[Fault] = &[
    Fault::mishap("crash", |table, part| before_launch(table, part, crash)),
    Fault::mishap("crash_later", |table, part| before_launch(table, part, crash_later)),
    Fault::mishap("exit", |table, part| before_launch(table, part, || process::exit(0))),
    Fault::mishap("hang", |table, part| before_launch(table, part, hang)),
    Fault::mishap("launches_run_out", |table, part| {
        on_named_launch(table, part, || Some(CL_OUT_OF_RESOURCES))
    }),
    Fault::mishap("crash_with_helper", |table, part| {
        before_launch(table, part, || (start_helper(), crash()).1)
    }),
    Fault::mishap("hang_with_helper", |table, part| {
        before_launch(table, part, || (start_helper(), hang()).1)
    }),
    Fault::mishap("babble", |table, part| before_launch(table, part, || babble(1))),
    Fault::mishap("flood", |table, part| {
        before_launch(table, part, || {
            loop {
                babble(1)
            }
        })
    }),
    // The first process to make the file in `CLPROOF_FAULT_ONCE` is the only one to crash.
    Fault::mishap("crash_once", |table, part| {
        before_launch(table, part, || {
            if std::fs::File::create_new(shared_file()).is_ok() {
                crash();
            }
        });
    }),
    Fault::mishap("hang_once", |table, part| {
        before_launch(table, part, || {
            if std::fs::File::create_new(shared_file()).is_ok() {
                hang();
            }
        });
    }),
    // The parameter is the number of the one process whose reads are wrong.
    Fault::mishap("reads_wrong_once", |table, number| {
        let mut count = std::fs::File::options()
            .create(true)
            .append(true)
            .open(shared_file())
            .expect("it can be made");
        count.write_all(b".").expect("it can be written");
        let is_chosen = count.metadata().is_ok_and(|count| count.len().to_string() == number);
        intercept!(
            table.clEnqueueReadBuffer,
            |next, queue, buffer, blocks, offset, size, to, count, after, event| {
                let status = next(queue, buffer, blocks, offset, size, to, count, after, event);
                if is_chosen && status == CL_SUCCESS && blocks == CL_TRUE {
                    *to.cast::<u8>() ^= 1;
                }
                status
            }
        );
    }),
    Fault::mishap("build_error", |_, parts| on_source(parts, break_build)),
    Fault::mishap("unruly_text", unruly_text),
    Fault::mishap("build_crash", |_, parts| on_source(parts, |_| crash())),
    Fault::mishap("build_hang", |_, parts| on_source(parts, |_| hang())),
    Fault::mishap("build_hang_once", |_, parts| {
        on_source(parts, |_| {
            if std::fs::File::create_new(shared_file()).is_ok() {
                hang();
            }
        })
    }),
    Fault::mishap("large_build_hang", |_, bytes| {
        let most: usize = bytes.parse().expect("a size");
        rewrite(move |text| {
            (
                if text.len() > most {
                    hang()
                },
                text,
            )
                .1
        })
    }),
    Fault::mishap("crash_at_context", |table, _| {
        intercept!(table.clCreateContext, |next, a, b, c, d, e, f| (crash(), ptr::null_mut()).1)
    }),
    Fault::mishap("crash_at_exit", |table, part| {
        extern "C" fn mishap() {
            crash()
        }
        at_exit(table, part, mishap)
    }),
    Fault::mishap("hang_at_exit", |table, part| {
        extern "C" fn mishap() {
            hang()
        }
        at_exit(table, part, mishap)
    }),
    Fault::mishap("crash_at_end", |table, _| at_end_of_context(table, crash)),
    Fault::mishap("crash_at_image_fill", |table, _| {
        intercept!(table.clEnqueueFillImage, |next, a, b, c, d, e, f, g, h| (crash(), CL_SUCCESS).1)
    }),
    Fault::mishap("large_buffers_refused", |table, _| {
        intercept!(table.clCreateBuffer, |next, context, flags, size, host, status| {
            if size <= 1 << 20 {
                return next(context, flags, size, host, status);
            }
            if let Some(status) = status.as_mut() {
                *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
            }
            ptr::null_mut()
        })
    }),
    Fault::mishap("crash_at_queue_end", |table, _| {
        intercept!(table.clReleaseCommandQueue, |next, queue| (crash(), CL_SUCCESS).1)
    }),
    Fault::mishap("leak_report", |table, _| at_end_of_context(table, report_leak)),
    Fault::mishap("crash_at_start", |_, _| crash()),
    Fault::mishap("reads_stdin_at_start", |_, _| _ = io::copy(&mut io::stdin(), &mut io::sink())),
    Fault::mishap("collectives_query_fails", |table, _| {
        intercept!(
            table.clGetDeviceInfo,
            |next, device, query, size, value, size_ret| match query {
                CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT => CL_INVALID_VALUE,
                _ => next(device, query, size, value, size_ret),
            }
        );
    }),
    Fault::mishap("build_options_are_refused", |table, _| {
        intercept!(table.clBuildProgram, |next, a, b, c, d, e, f| CL_INVALID_BUILD_OPTIONS)
    }),
    Fault::mishap("calls_itself_opencl_1_2", |table, _| {
        change_device_info(table, CL_DEVICE_VERSION, |start: &mut [u8; 10]| {
            *start = *b"OpenCL 1.2"
        });
        intercept!(table.clCreateProgramWithIL, |next, a, b, c, d| (crash(), ptr::null_mut()).1)
    }),
    Fault::mishap("other_device_name", |table, _| {
        change_device_info(table, CL_DEVICE_NAME, |first: &mut u8| *first = b'#')
    }),
    Fault::mishap("other_driver_version", |table, _| {
        change_device_info(table, CL_DRIVER_VERSION, |first: &mut u8| *first = b'X')
    }),
];
