//! Calls about contexts that must be refused.

use std::mem;

use fixtures::arguments::{List, buffer_as_wrong_kind, handle, kept};
use fixtures::devices::{missing_type, platform_property};
use fixtures::errors::{self, Arguments, Call, ValidCall, change, handle_rows, row, set, variants};
use fixtures::features::{A_TYPE_MISSING, V3_0};
use harness::cl::arg::{Named, Null, Pointer, Properties, Spelled};
use harness::cl::sys::*;
use harness::cl::{self, Context, Platform, call, create, named, trace};
use harness::rules::prelude::*;
use harness::{Callbacks, Case, Result, Test};

use super::creation::user_sync;

fixtures::features! {
    LONE_PLATFORM OnlyFor "the only platform, which a call without properties must choose"
        |_, _| Ok(Platform::all()?.len() == 1);
}

pub fn cases() -> Vec<Case> {
    let listed = ValidCall::new("clCreateContext", |t| Create::valid(t, None))
        .cases("context.create_error", property_rows(false).into_iter().chain(device_rows()));
    let all = Some(named!(CL_DEVICE_TYPE_ALL));
    let typed = ValidCall::new("clCreateContextFromType", move |t| Create::valid(t, all)).cases(
        "context.create_from_type_error",
        property_rows(true).into_iter().chain(type_rows()),
    );
    let retain = ValidCall::new("clRetainContext", |t| {
        // SAFETY: only a handle is passed.
        Arguments::new(handle(t.context), |it| unsafe { call!(clRetainContext(it.clone())) })
    });
    let release = ValidCall::new("clReleaseContext", |t| {
        mem::forget(t.context.retain()?);
        // SAFETY: the handle is null, or has a reference to spare.
        Arguments::new(handle(t.context), |it| unsafe { call!(clReleaseContext(it.clone())) })
    });
    let rows = || context_rows(|call: &mut Arguments<Pointer>| call);
    let families = [
        (listed, "test_api:negative_create_context"),
        (typed, "test_api:negative_create_context_from_type"),
        (retain.cases("context.retain_error", rows()), "test_api:negative_retain_context"),
        (release.cases("context.release_error", rows()), "test_api:negative_release_context"),
        (destructor_cases(), "test_api:negative_set_context_destructor_callback"),
    ];
    let claim = |(cases, test): (Vec<Case>, &'static str)| {
        cases.into_iter().map(move |case| case.khronos(test))
    };
    families.into_iter().flat_map(claim).collect()
}

#[track_caller]
fn context_rows<C: Call>(context: fn(&mut C) -> &mut Pointer) -> [errors::Row<C>; 2] {
    let [null, wrong_kind] =
        handle_rows(["null_handle", "wrong_kind"], "context", &[CL_INVALID_CONTEXT], context);
    [errors::Row { khronos: Khronos::Also, ..null }, wrong_kind]
}

struct Create {
    properties: Properties,
    /// With one the function is `clCreateContextFromType`, and without it `clCreateContext`.
    device_type: Option<Named<cl_device_type>>,
    devices: List,
    user_data: Pointer,
}

impl Create {
    fn valid(t: &Test<'_>, device_type: Option<Named<cl_device_type>>) -> Result<Create> {
        let (properties, devices) = (platform_property(t)?, List::of([handle(t.device)]));
        Ok(Create { properties, device_type, devices, user_data: Pointer::null() })
    }

    fn add_platform(&mut self, Spelled(platform, spelling): Pointer) {
        let others = mem::take(&mut self.properties);
        self.properties = others.with(named!(CL_CONTEXT_PLATFORM), platform as isize, &spelling);
    }

    fn without_properties(&mut self) -> &mut Create {
        self.properties = Properties::default();
        self
    }

    fn set_platform(&mut self, platform: Pointer) -> Result {
        self.properties = Properties::default();
        self.add_platform(platform);
        Ok(())
    }
}

impl Call for Create {
    fn make(&mut self) -> cl::Result<()> {
        let (properties, list, data) = (&self.properties, &self.devices, self.user_data.clone());
        // SAFETY: the list is null or as long as its count, and there is no callback.
        let made: cl::Result<Context> = unsafe {
            match self.device_type {
                Some(kind) => create!(clCreateContextFromType(properties, kind, Null, data)),
                None => create!(clCreateContext(properties, list.count, &list.array(), Null, data)),
            }
        };
        made.map(drop)
    }
}

type Row = errors::Row<Create>;

#[rustfmt::skip]
fn property_rows(is_from_type: bool) -> [Row; 7] {
    let also_if = |is_tried: bool| if is_tried { Khronos::Also } else { Khronos::Not };
    [
        Row { name: "null_platform", when: "CL_CONTEXT_PLATFORM is NULL",
              codes: &[CL_INVALID_PLATFORM, CL_INVALID_PROPERTY],
              khronos: Khronos::Also, khronos_code: Some(CL_INVALID_PLATFORM),
              change: change(|_, call: &mut Create| call.set_platform(Pointer::null())), ..row() },
        Row { name: "platform_of_wrong_kind",
              when: "CL_CONTEXT_PLATFORM is an object of another kind",
              codes: &[CL_INVALID_PLATFORM, CL_INVALID_PROPERTY], binds: Binds::Never,
              change: change(|t, call: &mut Create| call.set_platform(buffer_as_wrong_kind(t)?)),
              ..row() },
        Row { name: "unknown_property", when: "a property has an unknown name",
              codes: &[CL_INVALID_PROPERTY], khronos: Khronos::Also,
              change: change(|t, call: &mut Create| {
                  set(&mut call.properties, platform_property(t)?.with(named!(0x7FFF), 0, "0"))
              }), ..row() },
        Row { name: "bad_user_sync", when: "CL_CONTEXT_INTEROP_USER_SYNC is -1",
              codes: &[CL_INVALID_PROPERTY], khronos: Khronos::Also,
              change: change(|_, call: &mut Create| {
                  call.properties = user_sync(call.properties.clone(), -1)
              }), ..row() },
        Row { name: "repeated_user_sync", when: "CL_CONTEXT_INTEROP_USER_SYNC is given twice",
            codes: &[CL_INVALID_PROPERTY], khronos: also_if(!is_from_type),
              change: change(|t, call: &mut Create| {
                  set(&mut call.properties, user_sync(user_sync(platform_property(t)?, 0), 0))
              }), ..row() },
        Row { name: "repeated_platform", when: "CL_CONTEXT_PLATFORM is given twice",
            codes: &[CL_INVALID_PROPERTY], khronos: also_if(is_from_type),
              change: change(|t, call: &mut Create| {
                  call.add_platform(handle(&t.device.platform()?));
                  Result::Ok(())
              }), ..row() },
        Row { name: "user_data_without_callback", when: "pfn_notify is NULL and user_data is not",
              codes: &[CL_INVALID_VALUE], khronos: Khronos::Also,
              change: change(|t, call: &mut Create| call.user_data = handle(t.device)), ..row() },
    ]
}

#[rustfmt::skip]
fn device_rows() -> [Row; 7] {
    let [null, wrong_kind] = handle_rows(["null_device", "device_of_wrong_kind"], "a device",
        &[CL_INVALID_DEVICE], |call: &mut Create| &mut call.devices.items[0]);
    [
        Row { name: "no_devices", when: "devices is NULL", codes: &[CL_INVALID_VALUE],
              change: change(|_, call: &mut Create| call.devices.items.clear()), ..row() },
        Row { name: "zero_count", when: "num_devices is 0", codes: &[CL_INVALID_VALUE],
              change: change(|_, call: &mut Create| call.devices.count = 0), ..row() },
        null,
        // Without a platform, a loader must look at the devices to find the driver.
        Row { name: "bad_value_and_no_properties", codes: &[CL_INVALID_VALUE],
            when: "properties is NULL, and there are no devices, or user_data lacks a callback",
            khronos: Khronos::Also,
            change: variants(|v: &errors::Variants<'_, Create>| {
                v.refuses("no_devices", |call| call.without_properties().devices.items.clear())?;
                v.refuses("zero_count", |call| call.without_properties().devices.count = 0)?;
                let data = handle(v.t.device);
                v.refuses("user_data", |call| call.without_properties().user_data = data)
            }), ..row() },
        Row { name: "null_device_and_no_properties", when: "properties and a device are NULL",
            codes: &[CL_INVALID_DEVICE], khronos: Khronos::Also,
            change: change(|_, call: &mut Create| {
                call.without_properties().devices.items[0] = Pointer::null()
            }), ..row() },
        Row { name: "null_second_device", when: "the second device is NULL",
              codes: &[CL_INVALID_DEVICE],
              change: change(|t, call: &mut Create| {
                  call.devices = List::of([handle(t.device), Pointer::null()])
              }), ..row() },
        wrong_kind,
    ]
}

#[rustfmt::skip]
fn type_rows() -> [Row; 5] {
    const DEFAULT: Option<Named<cl_device_type>> = Some(named!(CL_DEVICE_TYPE_DEFAULT));
    [
        // Before 3.0, the default device may be another platform's.
        Row { name: "unknown_property_for_default",
            when: "a property has an unknown name, and device_type is CL_DEVICE_TYPE_DEFAULT",
            codes: &[CL_INVALID_PROPERTY, CL_DEVICE_NOT_FOUND],
            khronos: Khronos::Also, khronos_code: Some(CL_INVALID_PROPERTY),
            change: change(|t, call: &mut Create| {
                call.device_type = DEFAULT;
                set(&mut call.properties, platform_property(t)?.with(named!(0x7FFF), 0, "0"))
            }), ..row() },
        // A driver need not choose a platform by itself.
        Row { name: "user_data_and_no_properties", requires: &[LONE_PLATFORM],
            when: "properties and pfn_notify are NULL, and user_data is not",
            codes: &[CL_INVALID_VALUE, CL_INVALID_PLATFORM, CL_DEVICE_NOT_FOUND],
            khronos: Khronos::Also, khronos_code: Some(CL_INVALID_VALUE),
            change: change(|t, call: &mut Create| {
                call.device_type = DEFAULT;
                call.without_properties().user_data = handle(t.device)
            }), ..row() },
        Row { name: "absent_type_and_no_properties", requires: &[LONE_PLATFORM, A_TYPE_MISSING],
            when: "properties is NULL, and the platform has no device of device_type",
            codes: &[CL_DEVICE_NOT_FOUND, CL_INVALID_PLATFORM],
            khronos: Khronos::Also, khronos_code: Some(CL_DEVICE_NOT_FOUND),
            change: change(|t, call: &mut Create| {
                let missing = trace::paused(|| missing_type(t.device))?;
                set(&mut call.without_properties().device_type, missing)
            }), ..row() },
        Row { name: "no_type", when: "device_type is 0",
              codes: &[CL_INVALID_DEVICE_TYPE], khronos: Khronos::Also,
              change: change(|_, call: &mut Create| call.device_type = Some(named!(0))), ..row() },
        Row { name: "absent_type", when: "the platform has no device of device_type",
              codes: &[CL_DEVICE_NOT_FOUND], requires: &[A_TYPE_MISSING], khronos: Khronos::Also,
              change: change(|t, call: &mut Create| {
                  set(&mut call.device_type, trace::paused(|| missing_type(t.device))?)
              }), ..row() },
    ]
}

struct SetDestructor {
    context: Pointer,
    has_callback: bool,
}

fn destructor_cases() -> Vec<Case> {
    let valid = ValidCall::new("clSetContextDestructorCallback", |t| {
        let context = kept(t, Context::plain(t.device)?);
        Arguments::new(SetDestructor { context, has_callback: true }, |call| {
            let (context, listener) =
                (call.context.clone(), Callbacks::default().listener(0, None));
            let none = Spelled(None, "NULL".into());
            let callback = if call.has_callback { Callbacks::on_object() } else { none };
            // SAFETY: the listener is never freed.
            unsafe { call!(clSetContextDestructorCallback(context, callback, listener)) }
        })
    });
    let no_callback = errors::Row::<Arguments<SetDestructor>> {
        name: "no_callback",
        when: "pfn_notify is NULL",
        codes: &[CL_INVALID_VALUE],
        khronos: Khronos::Also,
        change: change(|_, call: &mut Arguments<SetDestructor>| call.has_callback = false),
        ..row()
    };
    let rows = context_rows(|call: &mut Arguments<SetDestructor>| &mut call.context);
    let cases = valid.cases("context.destructor_error", rows.into_iter().chain([no_callback]));
    cases.into_iter().map(|case| case.requires([V3_0])).collect()
}
