//! Calls about contexts that must be refused.

use std::ffi::c_void;
use std::mem;

use harness::cl::arg::{Named, Null, Properties, Spelled};
use harness::cl::sys::*;
use harness::cl::{self, Context, call, create, named};
use harness::{Callbacks, Case, Result, Test};

use super::SPEC;
use super::creation::user_sync;
use crate::device::check::{Handle, handle, null, platform_property, stranger};
use crate::device::features::{A_TYPE_MISSING, V3_0};
use crate::device::ids::absent_type;
use crate::device::refusal::{Call, Refusal, handle_call, refusals, set};

pub fn cases() -> Vec<Case> {
    let (listed, typed) = ("context.create_error", "context.create_from_type_error");
    let destructor = "negative_set_context_destructor_callback";
    let lists = [
        refusals(listed, SPEC, "negative_create_context", &of_both::<false>()),
        refusals(listed, SPEC, "negative_create_context", BAD_LISTS),
        refusals(typed, SPEC, "negative_create_context_from_type", &of_both::<true>()),
        refusals(typed, SPEC, "negative_create_context_from_type", BAD_TYPES),
        refusals("context.retain_error", SPEC, "negative_retain_context", BAD_RETAINS),
        refusals("context.release_error", SPEC, "negative_release_context", BAD_RELEASES),
        refusals("context.destructor_error", SPEC, destructor, BAD_DESTRUCTORS),
    ];
    lists.into_iter().flatten().collect()
}

/// A call of `clCreateContextFromType` if `TYPED`, and otherwise of `clCreateContext`.
struct Creation<const TYPED: bool> {
    properties: Properties,
    kind: Named<cl_device_type>,
    count: cl_uint,
    devices: Vec<Handle>,
    user_data: Handle,
}

impl<const TYPED: bool> Call for Creation<TYPED> {
    const FUNCTION: &str = if TYPED { "clCreateContextFromType" } else { "clCreateContext" };

    fn valid(t: &Test<'_>) -> Result<Self> {
        let (properties, kind) = (platform_property(t)?, named!(CL_DEVICE_TYPE_ALL));
        Ok(Creation {
            properties,
            kind,
            count: 1,
            devices: vec![handle(t.device)],
            user_data: null(),
        })
    }

    fn make(&mut self) -> cl::Result<()> {
        let raw: Vec<*mut c_void> = self.devices.iter().map(|device| device.0).collect();
        let devices = Spelled(
            if raw.is_empty() { std::ptr::null() } else { raw.as_ptr() },
            cl::trace::c_array("cl_device_id", self.devices.iter().map(|device| &device.1)),
        );
        let (properties, data) = (&self.properties, self.user_data.clone());
        // SAFETY: the list is null or as long as its count, and there is no callback.
        let made: cl::Result<Context> = unsafe {
            match TYPED {
                true => create!(clCreateContextFromType(properties, self.kind, Null, data)),
                false => create!(clCreateContext(properties, self.count, devices, Null, data)),
            }
        };
        made.map(drop)
    }
}

fn with_platform(platform: Handle) -> Properties {
    Properties::default().with(named!(CL_CONTEXT_PLATFORM), platform.0 as isize, &platform.1)
}

const BAD_PLATFORM: &[cl_int] = &[CL_INVALID_PLATFORM, CL_INVALID_PROPERTY];

fn of_both<const TYPED: bool>() -> [Refusal<Creation<TYPED>>; 7] {
    [
        ("null_platform", &[], BAD_PLATFORM, |_, c| set(&mut c.properties, with_platform(null()))),
        ("platform_of_wrong_kind", &[], BAD_PLATFORM, |t, c| {
            set(&mut c.properties, with_platform(stranger(t)?))
        }),
        ("unknown_property", &[], &[CL_INVALID_PROPERTY], |t, c| {
            set(&mut c.properties, platform_property(t)?.with(named!(0x7FFF), 0, "0"))
        }),
        ("bad_user_sync", &[], &[CL_INVALID_PROPERTY], |t, c| {
            set(&mut c.properties, user_sync(platform_property(t)?, -1))
        }),
        ("repeated_user_sync", &[], &[CL_INVALID_PROPERTY], |t, c| {
            set(&mut c.properties, user_sync(user_sync(platform_property(t)?, 0), 0))
        }),
        ("repeated_platform", &[], &[CL_INVALID_PROPERTY], |t, c| {
            let (once, platform) = (platform_property(t)?, c.properties.values()[1]);
            set(&mut c.properties, once.with(named!(CL_CONTEXT_PLATFORM), platform, "platform"))
        }),
        ("user_data_without_callback", &[], &[CL_INVALID_VALUE], |t, c| {
            set(&mut c.user_data, handle(t.device))
        }),
    ]
}

const BAD_LISTS: &[Refusal<Creation<false>>] = &[
    ("no_devices", &[], &[CL_INVALID_VALUE], |_, c| set(&mut c.devices, Vec::new())),
    ("zero_count", &[], &[CL_INVALID_VALUE], |_, c| set(&mut c.count, 0)),
    ("null_device", &[], &[CL_INVALID_DEVICE], |_, c| set(&mut c.devices[0], null())),
    ("null_second_device", &[], &[CL_INVALID_DEVICE], |_, c| {
        c.devices.push(null());
        set(&mut c.count, 2)
    }),
    ("device_of_wrong_kind", &[], &[CL_INVALID_DEVICE], |t, c| {
        set(&mut c.devices[0], stranger(t)?)
    }),
];

const BAD_TYPES: &[Refusal<Creation<true>>] = &[
    ("no_type", &[], &[CL_INVALID_DEVICE_TYPE], |_, c| set(&mut c.kind, named!(0))),
    ("absent_type", &[A_TYPE_MISSING], &[CL_DEVICE_NOT_FOUND], |t, c| {
        set(&mut c.kind, absent_type(t)?)
    }),
];

/// The shared context, with a reference that the call may take.
fn spare(t: &Test<'_>) -> Result<Handle> {
    mem::forget(t.context.retain()?);
    Ok(handle(t.context))
}

handle_call!(Retain, clRetainContext, |t| handle(t.context));
handle_call!(Release, clReleaseContext, |t| spare(t)?);

const BAD_RETAINS: &[Refusal<Retain>] = &[
    ("null_handle", &[], &[CL_INVALID_CONTEXT], |_, c| set(&mut c.0, null())),
    ("wrong_kind", &[], &[CL_INVALID_CONTEXT], |t, c| set(&mut c.0, stranger(t)?)),
];

const BAD_RELEASES: &[Refusal<Release>] = &[
    ("null_handle", &[], &[CL_INVALID_CONTEXT], |_, c| set(&mut c.0, null())),
    ("wrong_kind", &[], &[CL_INVALID_CONTEXT], |t, c| set(&mut c.0, stranger(t)?)),
];

struct Destructor {
    context: Handle,
    has_callback: bool,
    _own: Context,
}

impl Call for Destructor {
    const FUNCTION: &str = "clSetContextDestructorCallback";

    fn valid(t: &Test<'_>) -> Result<Self> {
        let own = Context::new(t.device, &Properties::default())?;
        Ok(Destructor { context: handle(&own), has_callback: true, _own: own })
    }

    fn make(&mut self) -> cl::Result<()> {
        let (context, listener) = (self.context.clone(), Callbacks::default().listener(0, None));
        let callback =
            if self.has_callback { Callbacks::on_object() } else { Spelled(None, "NULL".into()) };
        // SAFETY: the listener is never freed.
        unsafe { call!(clSetContextDestructorCallback(context, callback, listener)) }
    }
}

const BAD_DESTRUCTORS: &[Refusal<Destructor>] = &[
    ("null_handle", &[V3_0], &[CL_INVALID_CONTEXT], |_, c| set(&mut c.context, null())),
    ("wrong_kind", &[V3_0], &[CL_INVALID_CONTEXT], |t, c| set(&mut c.context, stranger(t)?)),
    ("no_callback", &[V3_0], &[CL_INVALID_VALUE], |_, c| set(&mut c.has_callback, false)),
];
