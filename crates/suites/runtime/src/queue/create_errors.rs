//! Queues that must not be made.

use fixtures::arguments::{handle, kept};
use fixtures::devices::Devices;
use fixtures::errors::{
    Call, ValidCall, change, context_rows, error_case, handle_rows, row, set, variants,
};
use fixtures::features;
use fixtures::features::{DEVICE_QUEUES, PEER, TWO_DEVICES, has_out_of_order};
use harness::cl::arg::{Named, Pointer};
use harness::cl::sys::*;
use harness::cl::{self, Context, Info, named};
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Stop, Test};

use super::entry_points::EntryPoint::{self, Khr, Legacy, WithProperties};
use super::entry_points::{Creator, DEVICE_QUEUE, FLAGS, List, ONLY_HOST_QUEUES, SIZE};
use super::entry_points::{PRIORITIES, PRIORITY, THROTTLE, THROTTLES, entry, value_of};

features! {
    ONLY_IN_ORDER OnlyFor "a device without out-of-order queues"
        |device, _| Ok(!has_out_of_order(device)?);
}

/// Extensions have defined single bits, so only all of them together are surely invalid.
const ALL_BITS: Named<cl_queue_properties> = named!(0xFFFFFFFFFFFFFFFF);

struct Create {
    creator: Creator,
    context: Pointer,
    device: Pointer,
    properties: Option<Vec<Named<cl_queue_properties>>>,
    has_device_queues: bool,
}

type Row = fixtures::errors::Row<Create>;

impl Call for Create {
    fn make(&mut self) -> cl::Result<()> {
        let (context, device) = (self.context.clone(), self.device.clone());
        self.creator.create_from(context, device, self.properties.as_deref()).map(drop)
    }

    fn after_valid_call(self, _: &Test<'_>) -> Result<Option<Self>> {
        Ok(Some(self))
    }

    /// A list can be invalid and also ask for what the device lacks.
    fn other_codes(&self) -> Vec<cl_int> {
        let list = self.properties.as_deref().unwrap_or_default();
        let is_unsupported = asks_for_device_queue(list) && !self.has_device_queues;
        is_unsupported.then_some(CL_INVALID_QUEUE_PROPERTIES).into_iter().collect()
    }
}

fn asks_for_device_queue(list: &List) -> bool {
    let flags = value_of(list, FLAGS).map_or(0, |flags| flags.value);
    value_of(list, SIZE).is_some() || flags & (CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT) != 0
}

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let (all, core): (&[EntryPoint], &[EntryPoint]) =
        (&[Legacy, WithProperties, Khr], &[Legacy, WithProperties]);
    let [null_context, wrong_context]: [Row; 2] = context_rows(|call| &mut call.context);
    let [null_device, wrong_device]: [Row; 2] = handle_rows(
        ["null_device", "wrong_kind_of_device"], "device", &[CL_INVALID_DEVICE],
        |call| &mut call.device);
    let rows: Vec<(&[EntryPoint], Row)> = vec![
        (core, Row { khronos: Khronos::Also, ..null_context }),
        // No device belongs to something that is no context.
        (core, Row { codes: &[CL_INVALID_CONTEXT, CL_INVALID_DEVICE], ..wrong_context }),
        (core, Row { khronos: Khronos::Also, ..null_device }),
        (core, wrong_device),
        (core, Row { name: "foreign_device", when: "device is not in context",
            codes: &[CL_INVALID_DEVICE], requires: &[TWO_DEVICES], khronos: Khronos::Also,
            change: variants(|v| {
                let name = if v.t.has(PEER)? { "peer" } else { "sub_device" };
                v.refuses(name, |call| foreign_device(v.t, call))
            }), ..row() }),
        (&[Legacy], Row { name: "all_flags", when: "properties has every bit set",
            khronos: Khronos::Also, khronos_code: Some(CL_INVALID_VALUE),
            ..invalid(&[FLAGS, ALL_BITS]) }),
        (&[WithProperties, Khr], Row { name: "all_flags",
            when: "CL_QUEUE_PROPERTIES has every bit set", ..invalid(&[FLAGS, ALL_BITS]) }),
        (&[WithProperties], Row { name: "unknown_key", when: "a property's name is unknown",
            khronos: Khronos::Also, ..invalid(&[ALL_BITS, named!(1)]) }),
        (&[Khr], Row { name: "unknown_key", when: "a property's name is unknown",
            ..invalid(&[ALL_BITS, named!(1)]) }),
        (&[Legacy], Row { name: "on_device", when: "properties has CL_QUEUE_ON_DEVICE",
            ..invalid(&[FLAGS, DEVICE_QUEUE]) }),
        (&[WithProperties], Row { name: "on_device_in_order",
            when: "a device queue is not out of order",
            ..invalid(&[FLAGS, named!(CL_QUEUE_ON_DEVICE)]) }),
        (&[WithProperties], Row { name: "default_on_host",
            when: "CL_QUEUE_ON_DEVICE_DEFAULT is set without CL_QUEUE_ON_DEVICE",
            ..invalid(&[FLAGS, named!(CL_QUEUE_ON_DEVICE_DEFAULT)]) }),
        (&[WithProperties], Row { name: "size_on_host", when: "a host queue has CL_QUEUE_SIZE",
            ..invalid(&[FLAGS, named!(0), SIZE, named!(16384)]) }),
        (&[WithProperties], Row { name: "too_large",
            when: "CL_QUEUE_SIZE is above CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE",
            codes: &[CL_INVALID_VALUE, CL_INVALID_QUEUE_PROPERTIES], requires: &[DEVICE_QUEUES],
            khronos: Khronos::Also, change: change(too_large), ..row() }),
        (&[WithProperties], Row { name: "bad_priority", when: "the priority is unknown",
            requires: &[PRIORITIES], ..invalid(&[PRIORITY, named!(0x100)]) }),
        (&[WithProperties], Row { name: "bad_throttle", when: "the throttle hint is unknown",
            requires: &[THROTTLES], ..invalid(&[THROTTLE, named!(0x100)]) }),
        (all, Row { name: "unsupported_out_of_order", khronos: Khronos::Also,
            when: "the queue is out of order, and the device has no such queues",
            ..unsupported(&[ONLY_IN_ORDER],
                          &[FLAGS, named!(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)]) }),
        (&[WithProperties], Row { name: "unsupported_on_device",
            when: "the queue is a device queue, and the device has no such queues",
            ..unsupported(&[ONLY_HOST_QUEUES], &[FLAGS, DEVICE_QUEUE]) }),
        (&[WithProperties], Row { name: "priority_on_device", when: "a device queue has a priority",
            ..unsupported(&[DEVICE_QUEUES, PRIORITIES],
                          &[FLAGS, DEVICE_QUEUE, PRIORITY, entry!(CL_QUEUE_PRIORITY_MED_KHR)]) }),
        (&[WithProperties], Row { name: "throttle_on_device",
            when: "a device queue has a throttle hint",
            ..unsupported(&[DEVICE_QUEUES, THROTTLES],
                          &[FLAGS, DEVICE_QUEUE, THROTTLE, entry!(CL_QUEUE_THROTTLE_MED_KHR)]) }),
    ];
    let mut cases = Vec::new();
    for (entry_points, row) in rows {
        cases.extend(entry_points.iter().map(|entry_point| case(*entry_point, row.clone())));
    }
    cases
}

fn case(entry_point: EntryPoint, row: Row) -> Case {
    let valid = ValidCall::new(entry_point.function(), move |t| {
        let (creator, has_device_queues) = (entry_point.creator(t)?, t.has(DEVICE_QUEUES)?);
        let (context, device) = (handle(t.context), handle(t.device));
        Ok(Create { creator, context, device, properties: None, has_device_queues })
    });
    let prefix = format!("queue.create_error.{}", entry_point.name());
    let case = error_case(&prefix, vec![valid], row)
        .family("queue.create_error")
        .requires(entry_point.requirement());
    let claim = "test_api:negative_create_command_queue";
    match entry_point {
        Legacy => case.khronos(claim),
        WithProperties => case.khronos(format!("{claim}_with_properties")),
        Khr => {
            let mut case = case.khronos(format!("{claim}_with_properties_khr"));
            // The list of errors has only the core functions.
            case.provokes.clear();
            case
        }
    }
}

#[track_caller]
fn invalid(list: &'static List) -> Row {
    let change = change(move |t, call: &mut Create| {
        if asks_for_device_queue(list) {
            // Without device queues, another code is right as well.
            t.rests_on(DEVICE_QUEUES)?;
        }
        set(&mut call.properties, Some(list.into()))
    });
    Row { codes: &[CL_INVALID_VALUE], change, ..row() }
}

#[track_caller]
fn unsupported(requires: &'static [Requirement], list: &'static List) -> Row {
    let change = change(move |t, call: &mut Create| {
        // A driver may also be mended by changing what it says that it supports.
        requires.iter().try_for_each(|requirement| t.rests_on(*requirement).map(drop))?;
        set(&mut call.properties, Some(list.into()))
    });
    Row { codes: &[CL_INVALID_QUEUE_PROPERTIES], requires, change, ..row() }
}

fn foreign_device(t: &Test<'_>, call: &mut Create) -> Result {
    let devices = Devices::any(t)?;
    let (own, foreign) = (devices[0], devices[1]);
    t.keep_alive(devices);
    call.context = kept(t, Context::plain(&own)?);
    call.device = handle(&own);
    call.make()?;
    set(&mut call.device, handle(&foreign))
}

fn too_large(t: &Test<'_>, call: &mut Create) -> Result {
    let most: cl_uint = t.device.get(named!(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE))?;
    let size = most.checked_add(1).ok_or_else(|| {
        Stop::Skip("no cl_uint is above CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE".into())
    })?;
    call.properties = Some(vec![FLAGS, DEVICE_QUEUE]);
    call.make()?;
    let size = Named { value: size.into(), name: size.to_string().leak() };
    set(&mut call.properties, Some(vec![FLAGS, DEVICE_QUEUE, SIZE, size]))
}
