//! Puts closures in front of the functions of GL and EGL sharing.

use std::ffi::{CStr, c_void};

use cl::Table;
use cl::sys::*;

use crate::extensions::found::{answer, listed};
use crate::intercept::intercept;

/// Makes the platform hand out the table's functions by name, and not those of the layer below.
pub fn hand_out_functions(table: &mut Table) {
    macro_rules! named {
        ($($field:ident)*) => { [$((stringify!($field), table.$field.map(|it| it as usize))),*] };
    }
    let own = named! {
        clGetGLContextInfoKHR clCreateFromGLBuffer clCreateFromGLTexture clCreateFromGLTexture2D
        clCreateFromGLTexture3D clCreateFromGLRenderbuffer clGetGLObjectInfo clGetGLTextureInfo
        clEnqueueAcquireGLObjects clEnqueueReleaseGLObjects clCreateEventFromGLsyncKHR
        clCreateFromEGLImageKHR clEnqueueAcquireEGLObjectsKHR clEnqueueReleaseEGLObjectsKHR
        clCreateEventFromEGLSyncKHR
    };
    if table.clGetExtensionFunctionAddressForPlatform.is_none() {
        return;
    }
    intercept!(table.clGetExtensionFunctionAddressForPlatform, |next, platform, name| {
        let below = next(platform, name);
        let is_it = |it: &&(&str, _)| !below.is_null() && CStr::from_ptr(name).to_str() == Ok(it.0);
        own.iter().find(is_it).and_then(|it| it.1).map_or(below, |it| it as *mut c_void)
    });
}

type Enqueue = unsafe extern "system" fn(
    cl_command_queue,
    cl_uint,
    *const cl_mem,
    cl_uint,
    *const cl_event,
    *mut cl_event,
) -> cl_int;

/// A call that acquires or releases. A fault changes its fields, and then makes it.
#[derive(Clone, Copy)]
pub struct Call {
    next: Enqueue,
    pub queue: cl_command_queue,
    pub objects: (cl_uint, *const cl_mem),
    pub wait_list: (cl_uint, *const cl_event),
    pub event_ret: *mut cl_event,
}

// SAFETY: the caller waits while another thread has its call.
unsafe impl Send for Call {}

impl Call {
    pub fn make(self) -> cl_int {
        let Call { next, queue, objects, wait_list, event_ret } = self;
        // SAFETY: the application's arguments, or a fault's that are as good.
        unsafe { next(queue, objects.0, objects.1, wait_list.0, wait_list.1, event_ret) }
    }

    /// On a thread that has no GL context, so that the driver does not synchronise with one.
    pub fn make_elsewhere(self) -> cl_int {
        std::thread::spawn(move || self.make()).join().expect("the driver does not panic")
    }

    pub fn objects(&self) -> &[cl_mem] {
        // SAFETY: the application's list.
        unsafe { listed(self.objects.1, self.objects.0) }
    }

    pub fn events(&self) -> &[cl_event] {
        // SAFETY: the application's list.
        unsafe { listed(self.wait_list.1, self.wait_list.0) }
    }

    /// The same call, with `events` for its wait list unless that is malformed.
    pub fn waiting_for(self, events: &[cl_event]) -> cl_int {
        let list = if events.is_empty() { std::ptr::null() } else { events.as_ptr() };
        let wait_list =
            if self.events().is_empty() { self.wait_list } else { (events.len() as cl_uint, list) };
        Call { wait_list, ..self }.make()
    }
}

macro_rules! on_calls {
    ($($name:ident: $function:ident,)*) => {$(
        pub fn $name(table: &mut Table, hook: impl Fn(Call) -> cl_int + Send + Sync + 'static) {
            intercept!(table.$function, |next, queue, count, objects, event_count, events, event_ret| {
                hook(Call { next, queue, objects: (count, objects), wait_list: (event_count, events), event_ret })
            });
        }
    )*};
}
on_calls! {
    on_acquire: clEnqueueAcquireGLObjects,
    on_release: clEnqueueReleaseGLObjects,
    on_egl_acquire: clEnqueueAcquireEGLObjectsKHR,
    on_egl_release: clEnqueueReleaseEGLObjectsKHR,
}

/// Refuses to make an object.
///
/// # Safety
/// `status` must be null or writable.
pub unsafe fn refuse(status: *mut cl_int, code: cl_int) -> *mut c_void {
    // SAFETY: passed on to the caller.
    unsafe { status.as_mut() }.into_iter().for_each(|status| *status = code);
    std::ptr::null_mut()
}

/// Takes extensions from the lists of the platform and of its devices, and their functions too.
pub fn withdraw(table: &mut Table, extensions: &'static [&str], functions: &'static [&str]) {
    macro_rules! lists {
        ($function:ident, $names:ident, $versions:ident) => {
            intercept!(table.$function, |next, object, query, size, value, size_ret| {
                let (mut list, mut len) = (vec![0_u8; 1 << 16], 0);
                if ![$names, $versions].contains(&query)
                    || next(object, query, list.len(), list.as_mut_ptr().cast(), &mut len)
                        != CL_SUCCESS
                {
                    return next(object, query, size, value, size_ret);
                }
                let kept: Vec<u8> = if query == $names {
                    let text = cl::text_of(&list[..len]);
                    let names: Vec<&str> =
                        text.split(' ').filter(|it| !extensions.contains(it)).collect();
                    (names.join(" ") + "\0").into_bytes()
                } else {
                    let stays = |entry: &&[u8]| {
                        !extensions.contains(&&*cl::text_of(&entry[size_of::<cl_version>()..]))
                    };
                    list[..len]
                        .chunks(size_of::<cl_name_version>())
                        .filter(stays)
                        .flatten()
                        .copied()
                        .collect()
                };
                answer(&kept, size, value, size_ret)
            })
        };
    }
    lists!(clGetPlatformInfo, CL_PLATFORM_EXTENSIONS, CL_PLATFORM_EXTENSIONS_WITH_VERSION);
    lists!(clGetDeviceInfo, CL_DEVICE_EXTENSIONS, CL_DEVICE_EXTENSIONS_WITH_VERSION);
    intercept!(table.clGetExtensionFunctionAddressForPlatform, |next, platform, name| {
        let is_gone =
            !name.is_null() && functions.contains(&&*CStr::from_ptr(name).to_string_lossy());
        if is_gone { std::ptr::null_mut() } else { next(platform, name) }
    });
}
