//! The ways to make a context.

use std::ffi::{c_char, c_void};
use std::ptr;

use harness::cl::arg::{Named, Null, Properties, Spelled};
use harness::cl::sys::*;
use harness::cl::{self, Context, Created, Host, Info, Made, Version, create, named, trace};
use harness::oracle::Allowed;
use harness::{Case, Requirement, Result, Test};

use super::SPEC;
use crate::device::check::{devices_in, platform_property};
use crate::device::features::{DEVICE_TYPES, is_usable};
use crate::device::ids::devices_of;
use crate::device::work::{self, expect_members, list_of, members};

type Listing = fn(&Test<'_>) -> Result<Properties>;

const LISTS: [(&str, Listing); 4] = [
    ("no_properties", |_| Ok(Properties::default())),
    ("platform", platform_property),
    ("user_sync", |t| Ok(user_sync(platform_property(t)?, CL_TRUE as isize))),
    ("platform_last", |t| {
        let platform = t.device.platform()?.as_ref().raw as isize;
        let first = user_sync(Properties::default(), CL_FALSE as isize);
        Ok(first.with(named!(CL_CONTEXT_PLATFORM), platform, "platform"))
    }),
];

pub fn user_sync(properties: Properties, value: isize) -> Properties {
    properties.with(named!(CL_CONTEXT_INTEROP_USER_SYNC), value, &value.to_string())
}

pub fn cases() -> Vec<Case> {
    let listed = |(name, list): (&str, Listing)| {
        Case::new(format!("context.create.{name}"), SPEC, move |t| with_properties(t, &list(t)?))
            .family("context.create")
            .khronos("test_api:get_context_info")
    };
    let other = |(name, body): (&str, fn(&Test<'_>) -> Result)| {
        Case::new(format!("context.create.{name}"), SPEC, body).family("context.create")
    };
    let typed = |(name, kind, khronos): (&str, Option<Named<cl_device_type>>, &str)| {
        Case::new(format!("context.create_from_type.{name}"), SPEC, move |t| from_type(t, kind))
            .family("context.create_from_type")
            .requires([Requirement::Compiler])
            .khronos(format!("test_api:create_context_from_type{khronos}"))
    };
    let others = [other(("repeated_device", repeated_device)), other(("no_status", no_status))];
    let types = [
        ("own", None, ""),
        ("all", Some(named!(CL_DEVICE_TYPE_ALL)), "_device_type_all"),
        ("default", Some(named!(CL_DEVICE_TYPE_DEFAULT)), "_device_type_default"),
    ];
    LISTS.map(listed).into_iter().chain(others).chain(types.map(typed)).collect()
}

fn expect_properties(t: &Test<'_>, context: &Context, given: &Properties) -> Result {
    let query = named!(CL_CONTEXT_PROPERTIES);
    let full = Allowed::exactly(size_of_val(given.values()));
    // Before 3.0, no properties may also be told as a lone zero.
    let allowed = match given.values() {
        [0] if t.version >= Version(3, 0) => Allowed::exactly(0),
        [0] => Allowed::exactly(0).or(full),
        _ => full,
    };
    t.expect("the size of CL_CONTEXT_PROPERTIES", &context.info_size(query)?, allowed)?;
    let found: Host<isize> = context.info_list(query)?;
    match found.values() {
        [] => Ok(()),
        [_] => t.expect_equal(query.name, &found, &[0]),
        _ => t.expect_properties(query.name, found.view(), given),
    }
}

fn expect_usable(t: &Test<'_>, context: &Context) -> Result {
    expect_members(t, context, &[*t.device])?;
    expect_transfer(t, &context.queue(t.device, named!(0))?, &context.buffer(named!(0), BYTES)?)
}

pub const BYTES: usize = 257;

pub fn expect_transfer(t: &Test<'_>, queue: &cl::Queue, buffer: &cl::Mem) -> Result {
    let bytes = crate::random_bytes(t, 0, BYTES);
    queue.write(buffer, 0, &bytes)?;
    t.expect_equal("a buffer of the context", &queue.read::<u8>(buffer, 0, BYTES)?, &bytes)
}

fn with_properties(t: &Test<'_>, properties: &Properties) -> Result {
    let context = Context::new(t.device, properties)?;
    expect_usable(t, &context)?;
    expect_properties(t, &context, properties)
}

/// Repeats are ignored.
fn repeated_device(t: &Test<'_>) -> Result {
    let list = list_of(&[*t.device; 3]);
    // SAFETY: the list holds three devices, and there is no callback.
    expect_usable(t, &unsafe { create!(clCreateContext(Null, 3, &list, Null, Null)) }?)
}

/// The pointer to the error code may be null.
fn no_status(t: &Test<'_>) -> Result {
    let make = cl::table().clCreateContext.ok_or(cl::Error::Missing("clCreateContext"))?;
    let (variable, device) = (trace::Variable::new(Context::STEM), t.device.as_ref().raw);
    trace::statement(|| {
        format!("cl_context {variable} = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);")
    });
    let (none, nowhere) = (ptr::null_mut(), ptr::null_mut());
    // SAFETY: the list holds one device, and the rest may be null.
    let raw = unsafe { make(ptr::null(), 1, &device, None, none, nowhere) };
    t.expect_that("clCreateContext must give a context", !raw.is_null(), || {
        format!("!!{variable}")
    })?;
    // SAFETY: it is a new context.
    expect_usable(t, &unsafe { Context::adopt(Made { raw, variable }) })
}

extern "C" fn ignore(_: *const c_char, _: *const c_void, _: usize, _: *mut c_void) {}

type Notify = Option<unsafe extern "C" fn(*const c_char, *const c_void, usize, *mut c_void)>;

/// A callback for a context's errors. Nothing obliges a driver to call it.
pub fn notify() -> Spelled<Notify> {
    trace::declaration(
        "static inline void CL_CALLBACK ignore(const char *a, const void *b, size_t c, void *d) {\n    \
         (void)a, (void)b, (void)c, (void)d;\n}\n",
    );
    Spelled(Some(ignore), "ignore".into())
}

/// The context may hold any of the devices of that type. `None` is the type of the device.
fn from_type(t: &Test<'_>, kind: Option<Named<cl_device_type>>) -> Result {
    let own: cl_device_type = t.device.get(named!(CL_DEVICE_TYPE))?;
    let kind = kind.or(DEVICE_TYPES.into_iter().find(|kind| kind.value & own != 0));
    let (kind, properties) = (kind.unwrap_or(named!(CL_DEVICE_TYPE_ALL)), platform_property(t)?);
    // SAFETY: the callback does nothing.
    let context: Context =
        unsafe { create!(clCreateContextFromType(&properties, kind, notify(), Null)) }?;
    expect_properties(t, &context, &properties)?;
    let (found, listed) = (members(t, &context)?, devices_of(t, kind)?);
    let most = if kind.value == CL_DEVICE_TYPE_DEFAULT { 1 } else { listed.count.values()[0] };
    t.expect("CL_CONTEXT_NUM_DEVICES", &found.count, Allowed::between(1, most))?;
    t.expect_subset(format_args!("the devices of a context of {}", kind.name), &found, &listed)?;
    let devices = devices_in(found.handles.view());
    if devices.iter().try_fold(true, |all, device| cl::Result::Ok(all && is_usable(device)?))? {
        work::run(t, &context, &devices, devices.len())?;
    }
    Ok(())
}
