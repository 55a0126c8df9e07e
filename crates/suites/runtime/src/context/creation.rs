//! The ways to make a context.

use std::ffi::{c_char, c_void};
use std::ptr;

use fixtures::devices::{DEVICE_TYPES, context_of, devices_in, is_usable, platform_property};
use fixtures::listing::{devices_of, expect_among, expect_members, members};
use fixtures::memory::random_bytes;
use fixtures::workload;
use harness::cl::arg::{Handles, Named, Null, Properties, Spelled};
use harness::cl::sys::*;
use harness::cl::{
    self, Context, Created, Device, Host, Info, Made, Version, create, named, trace,
};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Test};

const WORKS: Rule = Rule {
    id: "context.create",
    text: "A new context holds just the device that it was given, and its queues and buffers work.",
    section: api("clCreateContext"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
};

const IGNORES_REPEATS: Rule = Rule {
    id: "context.create.repeated_device",
    text: "clCreateContext takes a device that is listed several times, and holds it once.",
    section: api("clCreateContext"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Not,
};

const TAKES_USER_SYNC: Rule = Rule {
    id: "context.create.user_sync",
    text: "clCreateContext takes CL_CONTEXT_INTEROP_USER_SYNC, anywhere in its properties.",
    section: api("CL_CONTEXT_INTEROP_USER_SYNC"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Not,
};

const KEEPS_PROPERTIES: Rule = Rule {
    id: "context.create.properties",
    text: "CL_CONTEXT_PROPERTIES gives back the properties as they were passed; for none, it is \
        empty or a lone 0.",
    section: api("CL_CONTEXT_PROPERTIES"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const NONE_IS_EMPTY: Rule = Rule {
    id: "context.create.no_properties",
    text: "CL_CONTEXT_PROPERTIES has the size 0 for a context that was given none.",
    section: api("CL_CONTEXT_PROPERTIES"),
    binds: Binds::Since(3, 0),
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const HOLDS_OWN: Rule = Rule {
    id: "context.create_from_type.holds_device",
    text: "A context of a device's type holds that device, though it may hold only some of them.",
    section: api("clCreateContextFromType"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

const FROM_TYPE: Rule = Rule {
    id: "context.create_from_type",
    text: "clCreateContextFromType makes a working context of devices that clGetDeviceIDs lists \
           for that type.",
    section: api("clCreateContextFromType"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
};

/// Earlier versions speak of the default device of the system, which may be another platform's.
const FROM_DEFAULT: Rule = Rule {
    id: "context.create_from_type.default",
    text: "Every platform can make a context of CL_DEVICE_TYPE_DEFAULT.",
    section: api("CL_DEVICE_TYPE_DEFAULT"),
    binds: Binds::Since(3, 0),
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Only,
};

pub fn user_sync(properties: Properties, value: isize) -> Properties {
    properties.with(named!(CL_CONTEXT_INTEROP_USER_SYNC), value, &value.to_string())
}

#[track_caller]
fn with_properties(
    name: &str,
    rule: Rule,
    which: &str,
    list: fn(&Test<'_>) -> Result<Properties>,
) -> Case {
    let body = move |t: &Test<'_>| {
        let properties = list(t)?;
        let context = t.must_accept(&rule, || Ok(Context::new(t.device, &properties)?))?;
        t.go_on(t.under(&WORKS, || expect_usable(t, &context)))?;
        t.under(&KEEPS_PROPERTIES, || expect_properties(t, &context, &properties))
    };
    Case::new(format!("context.create.{name}"), rule, body)
        .about(format!("Makes a context with {which}, uses it, and asks for its properties."))
        .also([WORKS, KEEPS_PROPERTIES])
}

/// `None` is the type of the device under test.
#[track_caller]
fn of_type(name: &str, device_type: Option<Named<cl_device_type>>) -> Case {
    let which = device_type.map_or("the device's own type", |kind| kind.name);
    let is_default = device_type.is_some_and(|kind| kind.value == CL_DEVICE_TYPE_DEFAULT);
    let found_under = if is_default { FROM_DEFAULT } else { FROM_TYPE };
    let body = move |t: &Test<'_>| from_type(t, device_type, &found_under);
    Case::new(format!("context.create_from_type.{name}"), FROM_TYPE, body)
        .about(format!("Makes a context of {which}, and runs kernels on each of its devices."))
        .also([found_under, KEEPS_PROPERTIES])
        .call("clCreateContextFromType")
        .family("context.create_from_type")
        .requires([Requirement::Compiler])
}

pub fn cases() -> Vec<Case> {
    let listed = [
        with_properties("no_properties", WORKS, "no properties", |_| Ok(Properties::default()))
            .also([NONE_IS_EMPTY])
            .khronos("test_api:get_context_info"),
        with_properties("platform", WORKS, "CL_CONTEXT_PLATFORM", platform_property),
        with_properties("user_sync", TAKES_USER_SYNC, "user sync after the platform", |t| {
            Ok(user_sync(platform_property(t)?, CL_TRUE as isize))
        }),
        with_properties("platform_last", TAKES_USER_SYNC, "user sync before the platform", |t| {
            let platform = t.device.platform()?.as_ref().raw as isize;
            let first = user_sync(Properties::default(), CL_FALSE as isize);
            Ok(first.with(named!(CL_CONTEXT_PLATFORM), platform, "platform"))
        }),
        Case::new("context.create.repeated_device", IGNORES_REPEATS, repeated_device)
            .about("Makes a context from a list that holds the device three times, and uses it."),
        Case::new("context.create.no_status", WORKS, no_status)
            .about("Makes a context with NULL for errcode_ret, and uses it."),
    ];
    let typed = [
        of_type("own", None).also([HOLDS_OWN]).khronos("test_api:create_context_from_type"),
        of_type("all", Some(named!(CL_DEVICE_TYPE_ALL)))
            .khronos("test_api:create_context_from_type_device_type_all"),
        of_type("default", Some(named!(CL_DEVICE_TYPE_DEFAULT)))
            .khronos("test_api:create_context_from_type_device_type_default"),
    ];
    let listed = listed.map(|case| case.family("context.create").call("clCreateContext"));
    listed.into_iter().chain(typed).collect()
}

fn expect_properties(t: &Test<'_>, context: &Context, given: &Properties) -> Result {
    let query = named!(CL_CONTEXT_PROPERTIES);
    let full = Allowed::exactly(size_of_val(given.values()));
    let allowed = match given.values() {
        [0] => Allowed::exactly(0).or(full),
        _ => full,
    };
    t.expect("the size in bytes of CL_CONTEXT_PROPERTIES", &context.info_size(query)?, allowed)?;
    let found: Host<isize> = context.info_list(query)?;
    match found.values() {
        [] => Ok(()),
        [_] => {
            t.expect_equal(query.name, &found, &[0])?;
            if t.version < Version(3, 0) {
                return Ok(());
            }
            let (what, size) = ("the size in bytes of no properties", context.info_size(query)?);
            t.under(&NONE_IS_EMPTY, || t.expect(what, &size, Allowed::exactly(0)))
        }
        _ => t.expect_properties(query.name, found.view(), given),
    }
}

fn expect_usable(t: &Test<'_>, context: &Context) -> Result {
    expect_members(t, context, &[*t.device])?;
    expect_transfer(t, &context.queue(t.device, named!(0))?, &context.buffer(named!(0), BYTES)?)
}

pub const BYTES: usize = 257;

pub fn expect_transfer(t: &Test<'_>, queue: &cl::Queue, buffer: &cl::Mem) -> Result {
    let bytes = random_bytes(t, 0, BYTES);
    queue.write(buffer, 0, &bytes)?;
    t.expect_equal("a buffer of the context", &queue.read::<u8>(buffer, 0, BYTES)?, &bytes)
}

fn repeated_device(t: &Test<'_>) -> Result {
    expect_usable(t, &t.must_accept(&IGNORES_REPEATS, || Ok(context_of(&[*t.device; 3])?))?)
}

fn no_status(t: &Test<'_>) -> Result {
    let make = cl::table().clCreateContext.ok_or(cl::Error::Missing("clCreateContext"))?;
    let (variable, device) = (trace::Variable::new(Context::STEM), t.device.as_ref().raw);
    trace::statement(|| {
        format!("cl_context {variable} = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);")
    });
    let (none, nowhere) = (ptr::null_mut(), ptr::null_mut());
    // SAFETY: the list holds one device, and the rest may be null.
    let raw = unsafe { make(ptr::null(), 1, &device, None, none, nowhere) };
    t.expect_that("clCreateContext returned NULL for valid arguments", !raw.is_null(), || {
        format!("!!{variable}")
    })?;
    // SAFETY: it is a new context.
    expect_usable(t, &unsafe { Context::adopt(Made { raw, variable }) })
}

extern "system" fn ignore(_: *const c_char, _: *const c_void, _: usize, _: *mut c_void) {}

type Notify = Option<unsafe extern "system" fn(*const c_char, *const c_void, usize, *mut c_void)>;

/// A callback for a context's errors. Nothing obliges a driver to call it.
fn notify() -> Spelled<Notify> {
    trace::declaration(
        "static inline void CL_CALLBACK ignore(const char *a, const void *b, size_t c, void *d) {\n    \
         (void)a, (void)b, (void)c, (void)d;\n}\n",
    );
    Spelled(Some(ignore), "ignore".into())
}

pub fn context_with_callback(devices: &[Device]) -> cl::Result<Context> {
    let list = Handles::of(&devices.iter().collect::<Vec<&Device>>());
    // SAFETY: the count is that of the list, and the callback does nothing.
    unsafe { create!(clCreateContext(Null, list.count(), &list, notify(), Null)) }
}

/// The context may hold any of the devices of that type. `found_under` demands that there is one.
fn from_type(t: &Test<'_>, kind: Option<Named<cl_device_type>>, found_under: &Rule) -> Result {
    let (own, is_own): (cl_device_type, bool) =
        (t.device.get(named!(CL_DEVICE_TYPE))?, kind.is_none());
    let kind = kind.or(DEVICE_TYPES.into_iter().find(|kind| kind.value & own != 0));
    let (kind, properties) = (kind.unwrap_or(named!(CL_DEVICE_TYPE_ALL)), platform_property(t)?);
    let context: Context = t.must_accept(found_under, || {
        // SAFETY: the callback does nothing.
        Ok(unsafe { create!(clCreateContextFromType(&properties, kind, notify(), Null)) }?)
    })?;
    t.go_on(t.under(&KEEPS_PROPERTIES, || expect_properties(t, &context, &properties)))?;
    let (found, listed) = (members(t, &context)?, devices_of(t, kind)?);
    let most = if kind.value == CL_DEVICE_TYPE_DEFAULT { 1 } else { listed.count.values()[0] };
    t.expect("CL_CONTEXT_NUM_DEVICES", &found.count, Allowed::between(1, most))?;
    t.expect_subset(format_args!("the devices of a context of {}", kind.name), &found, &listed)?;
    if is_own {
        t.go_on(t.under(&HOLDS_OWN, || expect_among(t, "the context", t.device, &found)))?;
    }
    let devices = devices_in(found.handles.view());
    if devices.iter().try_fold(true, |all, device| cl::Result::Ok(all && is_usable(device)?))? {
        workload::run(t, &context, &devices, devices.len())?;
    }
    Ok(())
}
