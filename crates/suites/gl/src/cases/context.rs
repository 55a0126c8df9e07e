//! Making a context from an OpenGL context, and asking which devices go with one.

use std::ffi::c_void;

use fixtures::arguments::kept_block;
use fixtures::errors::{Arguments, Row, change, row, set};
use fixtures::exchange::Way;
use fixtures::listing::expect_among;
use fixtures::query::Answer;
use harness::cl::arg::{Arg, Named, Null, Properties};
use harness::cl::sys::*;
use harness::cl::{self, Context, GlFunctions, Host, Info, call, named, trace};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Listing, Result, Stop, Test};

use super::rounds::{ACQUIRED, RELEASED, rounds, variant};
use super::{EVERY_TEST, Scope, Valid, claims, effort, samples};
use crate::description::Description;
use crate::interop::{self, Interop, Setting};
use crate::native::{Api, Binding, GlContext};
use crate::shared::Shared;
use crate::wrapped::Route;

const SHARES: Rule = Rule {
    id: "gl.context.shares",
    text: "A context that is made from an OpenGL context shares objects with every context of its share group.",
    section: api("specifying-gl-context"),
    ..ACQUIRED
};

const PROPERTIES: Rule = Rule {
    id: "gl.context.properties",
    text: "CL_CONTEXT_PROPERTIES gives the properties that a context was made with.",
    section: api("CL_CONTEXT_PROPERTIES"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const DEVICES: Rule = Rule {
    id: "gl.context_info.devices",
    text: "The devices for an OpenGL context include each that shares with it, and the current device, if there is one.",
    section: api("gl-context-info-table"),
    ..PROPERTIES
};

const CURRENT_DEVICE: Rule = Rule {
    id: "gl.context_info.current_device",
    text: "The current device for an OpenGL context is the device under test.",
    binds: Binds::Never,
    khronos: Khronos::Only,
    ..DEVICES
};

type Body = fn(&Interop<'_>) -> Result;

#[rustfmt::skip]
const CONTEXTS: [(&str, &str, Body); 5] = [
    ("from_devices", "a context of clCreateContext", |it| works(it, Context::new(it.t.device, &it.properties()?)?)),
    ("from_type", "a context of clCreateContextFromType", |it| works(it, Context::of_type(own_type(it)?, &it.properties()?)?)),
    ("not_current", "a context that is made while no OpenGL context is current", not_current),
    ("share_group", "a context, with objects of another OpenGL context of the share group", share_group),
    ("two_contexts", "two contexts of one OpenGL context, which take turns on one object", two_contexts),
];

pub fn cases(api: Api) -> Vec<Case> {
    let mut cases = Vec::new();
    for &binding in api.bindings() {
        cases.extend(CONTEXTS.map(|(name, words, body)| {
            let case = Scope::Binding(api, binding)
                .case(&format!("context.{}.{name}", binding.name()), SHARES, body)
                .about(format!(
                    "Passes data both ways in {words}, through {}.",
                    binding.name().to_uppercase()
                ))
                .also([RELEASED, PROPERTIES])
                .efforts(effort(0.3, 64), effort(0.3, 64));
            // Khronos's test takes the properties for its query from the context.
            claims(case, api, [if name == "from_devices" { "queries" } else { "" }, ""])
        }));
    }
    let info = Scope::Gl(api)
        .case("context_info.devices", DEVICES, |it| it.variant("devices", || devices(it)))
        .about("Asks for the devices of an OpenGL context, and for its current device.")
        .also([CURRENT_DEVICE])
        .call("clGetGLContextInfoKHR");
    // Each test for OpenGL ES begins with both queries.
    cases.push(claims(info, api, ["queries", EVERY_TEST[1]]));
    cases.extend(error_cases(api));
    cases
}

fn works(interop: &Interop<'_>, context: Context) -> Result {
    let (t, own) = (interop.t, interop.with_context(context)?);
    let given = interop.properties()?;
    t.go_on(t.under(&PROPERTIES, || {
        let found = Answer::ask(t, own.context(), named!(CL_CONTEXT_PROPERTIES))?;
        found.has_len::<cl_context_properties>(given.values().len())?;
        t.expect_properties(found.name, found.view(), &given)
    }))?;
    samples(Route::Gl).into_iter().take(2).try_for_each(|it| variant(&own, it, &[Way::Transfer]))
}

/// Skips unless every device of that type can share, since only then must a context of them work.
fn own_type(interop: &Interop<'_>) -> Result<cl_device_type> {
    trace::paused(|| {
        let kind = interop.t.device.get::<cl_device_type>(named!(CL_DEVICE_TYPE))?
            & !CL_DEVICE_TYPE_DEFAULT;
        let alike = interop.t.device.platform()?.devices(kind)?;
        let can_share =
            |device: &cl::Device| Ok(Context::new(device, &interop.properties()?).is_ok());
        match alike.len() == 1
            || alike.iter().map(can_share).collect::<Result<Vec<bool>>>()?.iter().all(|it| *it)
        {
            true => Ok(kind),
            false => Err(Stop::Skip(
                "another device of this type lacks sharing with the OpenGL context".into(),
            )),
        }
    })
}

fn not_current(interop: &Interop<'_>) -> Result {
    GlContext::release_current()?;
    works(interop, Context::new(interop.t.device, &interop.properties()?)?)
}

fn share_group(interop: &Interop<'_>) -> Result {
    let mut other = interop.clone();
    other.gl = interop.gl.sibling()?;
    samples(Route::Gl).into_iter().try_for_each(|it| variant(&other, it, &[Way::Transfer]))
}

fn two_contexts(interop: &Interop<'_>) -> Result {
    let second = interop.with_context(Context::new(interop.t.device, &interop.properties()?)?)?;
    interop.variant("buffer", || {
        let description = Description::buffer(4099);
        let mut of_first = Shared::new(interop, description)?;
        let mut of_second = Shared::of(&second, of_first.resource.clone(), description.into())?;
        for _ in 0..2 {
            rounds(&mut of_second, &[Way::Transfer])?;
            of_first.now_holds(&of_second.contents());
            rounds(&mut of_first, &[Way::Transfer])?;
            of_second.now_holds(&of_first.contents());
        }
        Ok(())
    })
}

struct ContextInfo<'a>(GlFunctions, &'a Properties);

impl Info for ContextInfo<'_> {
    unsafe fn raw_info(
        &self,
        query: Named<cl_uint>,
        size: impl Arg<usize>,
        value: impl Arg<*mut c_void>,
        size_ret: impl Arg<*mut usize>,
    ) -> cl::Result<()> {
        // SAFETY: passed on to the caller.
        unsafe { call!(self.0 => clGetGLContextInfoKHR(self.1, query, size, value, size_ret)) }
    }
}

fn devices(interop: &Interop<'_>) -> Result {
    let (t, properties) = (interop.t, interop.properties()?);
    let info = ContextInfo(interop.functions, &properties);
    let listing = |query: Named<cl_uint>, most: usize| -> Result<Listing> {
        let (size, what) = (info.info_size(query)?, format!("the size in bytes of {}", query.name));
        let sizes = (0..=most).map(|count| Allowed::exactly(count * size_of::<cl_device_id>()));
        t.expect(what, &size, sizes.reduce(Allowed::or).expect("zero is allowed"))?;
        let handles: Host<usize> = info.info_list(query)?;
        t.check_host_guards(&handles)?;
        Ok(Listing { count: Host::of(&[handles.values().len() as cl_uint]), handles })
    };
    let of_platform = trace::paused(|| t.device.platform()?.devices(CL_DEVICE_TYPE_ALL))?;
    let all = listing(named!(CL_DEVICES_FOR_GL_CONTEXT_KHR), of_platform.len())?;
    t.go_on(expect_among(t, "CL_DEVICES_FOR_GL_CONTEXT_KHR", t.device, &all))?;
    let current = listing(named!(CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR), 1)?;
    let what = "the current device, against all devices for the OpenGL context";
    t.go_on(t.expect_subset(what, &current, &all))?;
    t.under(&CURRENT_DEVICE, || {
        expect_among(t, "CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR", t.device, &current)
    })
}

/// The arguments of a function that takes the properties of a context.
struct Creation {
    properties: Properties,
    param_name: Named<cl_uint>,
    param_value_size: usize,
    setting: Setting,
}

type Call = Arguments<Creation>;

fn valid_call(function: &'static str, name: &str) -> Valid<Call> {
    const ROOM: usize = 256;
    Valid::new(function, name, move |interop| {
        let (device, functions) = (*interop.t.device, interop.functions);
        let kind =
            (function == "clCreateContextFromType").then(|| own_type(interop)).transpose()?;
        let creation = Creation {
            properties: interop.properties()?,
            param_name: named!(CL_DEVICES_FOR_GL_CONTEXT_KHR),
            param_value_size: ROOM * size_of::<cl_device_id>(),
            setting: interop.setting,
        };
        Call::new(creation, move |it| match kind {
            Some(kind) => Context::of_type(kind, &it.properties).map(drop),
            None if function == "clCreateContext" => {
                Context::new(&device, &it.properties).map(drop)
            }
            // SAFETY: the block has at least this room.
            None => unsafe {
                let mut devices = Host::<usize>::new(ROOM);
                ContextInfo(functions, &it.properties).raw_info(
                    it.param_name,
                    it.param_value_size,
                    devices.pointer(),
                    Null,
                )
            },
        })
    })
}

fn add(call: &mut Call, name: Named<cl_context_properties>, value: isize) {
    call.properties = call.properties.clone().with(name, value, &value.to_string());
}

/// Adds a property whose value is the display.
fn add_handle(t: &Test<'_>, call: &mut Call, name: Named<cl_context_properties>) -> Result {
    let display = Interop::open(t, call.setting)?.gl.display();
    let properties = call.properties.clone().with(name, display.0 as isize, &display.1);
    set(&mut call.properties, properties)
}

fn not_a_context(t: &Test<'_>, call: &mut Call) -> Result {
    if call.setting.binding == Binding::Glx {
        return Err(Stop::Skip(
            "GLX lacks a safe way to tell a context from another pointer".into(),
        ));
    }
    let (gl, zeros) = (Interop::open(t, call.setting)?.gl, kept_block(t, Host::of(&[0_u8; 4096])));
    set(&mut call.properties, interop::properties(t, &gl, zeros)?)
}

fn two_displays(t: &Test<'_>, call: &mut Call) -> Result {
    let other = if call.setting.binding == Binding::Egl { Binding::Glx } else { Binding::Egl };
    add_handle(t, call, other.property())
}

#[rustfmt::skip]
fn error_cases(api: Api) -> Vec<Case> {
    // The added handle is invalid too.
    const TWO_BINDINGS: &[cl_int] = &[CL_INVALID_OPERATION, CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR];
    let of_both = || [
        Row { name: "not_a_context", when: "CL_GL_CONTEXT_KHR is no OpenGL context",
            codes: &[CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR], change: change(not_a_context), ..row() },
        Row { name: "two_displays", when: "the properties name the displays of two window systems",
            codes: TWO_BINDINGS, change: change(two_displays), ..row() },
        Row { name: "share_group_too", when: "the properties name both a context and a CGL share group",
            codes: TWO_BINDINGS, change: change(|t, call| add_handle(t, call, named!(CL_CGL_SHAREGROUP_KHR))), ..row() },
    ];
    let of_creation = Row { name: "user_sync", when: "the properties have CL_CONTEXT_INTEROP_USER_SYNC beside those of OpenGL",
        codes: &[CL_INVALID_PROPERTY], binds: Binds::Since(2, 0),
        change: change(|_, call| add(call, named!(CL_CONTEXT_INTEROP_USER_SYNC), 1)), ..row() };
    let of_info = [
        Row { name: "unknown_property", when: "a property has an unknown name", codes: &[CL_INVALID_VALUE],
            change: change(|_, call| add(call, named!(0x7FFF), 1)), ..row() },
        Row { name: "param_name", when: "param_name is not a query of OpenGL contexts", codes: &[CL_INVALID_VALUE],
            change: change(|_, call: &mut Call| call.param_name = named!(CL_CONTEXT_DEVICES)), ..row() },
        Row { name: "param_value_size", when: "param_value_size is too small", codes: &[CL_INVALID_VALUE],
            change: change(|_, call: &mut Call| call.param_value_size = size_of::<cl_device_id>() - 1), ..row() },
    ];
    let creations = [valid_call("clCreateContext", "from_devices"), valid_call("clCreateContextFromType", "from_type")];
    let info = [valid_call("clGetGLContextInfoKHR", "info")];
    let scope = Scope::Gl(api);
    // These two functions have it for any value that is not valid, and for a name that they do not know.
    let or_property = |row: Row<Call>| Row { codes: [row.codes, &[CL_INVALID_PROPERTY]].concat().leak(), ..row };
    let creations = of_both().map(or_property).into_iter().chain([of_creation]).map(|row| scope.error_case("context_error", &creations, row));
    creations.chain(of_both().into_iter().chain(of_info).map(|row| scope.error_case("context_info_error", &info, row))).collect()
}
