//! Queues that must not be made.

use harness::cl::arg::{Named, Properties};
use harness::cl::sys::*;
use harness::cl::{Context, Info, named};
use harness::{Case, Feature, Requirement, Result, Stop, Test};

use super::QUEUES;
use super::bad_handles::{Bad, Spoiler, handle};
use super::devices::{TWO_DEVICES, TwoDevices};
use super::kinds::{ON_DEVICE, ONLY_ON_HOST, OUT_OF_ORDER};
use super::ways::{DEVICE_QUEUE, FLAGS, List, Maker, SIZE, Way, entry, value_of};

const UNSUPPORTED: cl_int = CL_INVALID_QUEUE_PROPERTIES;
const UNORDERED: Named<cl_queue_properties> = named!(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);

const ONLY_IN_ORDER: Feature = Feature {
    name: "a restriction to in-order queues",
    is_there: |device, version| Ok(!(OUT_OF_ORDER.is_there)(device, version)?),
};

#[derive(Clone, Copy)]
enum Spoiled {
    Context(Bad),
    Device(Bad),
    ForeignDevice,
    List(&'static List),
    TooLarge,
}

struct Row {
    name: &'static str,
    ways: &'static [Way],
    spoiled: Spoiled,
    code: cl_int,
    requires: &'static [Requirement],
}

const CORE: &[Way] = &[Way::Legacy, Way::WithProperties];
const ALL: &[Way] = &[Way::Legacy, Way::WithProperties, Way::Khr];
const LISTED: &[Way] = &[Way::WithProperties];
const DEVICE_QUEUES: Requirement = Requirement::Feature(&ON_DEVICE);

const fn row(name: &'static str, ways: &'static [Way], spoiled: Spoiled, code: cl_int) -> Row {
    Row { name, ways, spoiled, code, requires: &[] }
}

const fn invalid(name: &'static str, ways: &'static [Way], list: &'static List) -> Row {
    row(name, ways, Spoiled::List(list), CL_INVALID_VALUE)
}

const fn unsupported(name: &'static str, ways: &'static [Way], list: &'static List) -> Row {
    row(name, ways, Spoiled::List(list), UNSUPPORTED)
}

impl Row {
    const fn with(self, requires: &'static [Requirement]) -> Row {
        Row { requires, ..self }
    }
}

const PRIORITIES: Requirement = Requirement::Extension("cl_khr_priority_hints");
const THROTTLES: Requirement = Requirement::Extension("cl_khr_throttle_hints");

const ROWS: &[Row] = &[
    row("null_context", CORE, Spoiled::Context(Bad::Null), CL_INVALID_CONTEXT),
    row("wrong_kind_of_context", CORE, Spoiled::Context(Bad::WrongKind), CL_INVALID_CONTEXT),
    row("null_device", CORE, Spoiled::Device(Bad::Null), CL_INVALID_DEVICE),
    row("wrong_kind_of_device", CORE, Spoiled::Device(Bad::WrongKind), CL_INVALID_DEVICE),
    row("foreign_device", CORE, Spoiled::ForeignDevice, CL_INVALID_DEVICE)
        .with(&[Requirement::Feature(&TWO_DEVICES)]),
    // Extensions have defined single bits, so only all of them together are surely invalid.
    invalid("all_flags", ALL, &[FLAGS, named!(0xFFFFFFFFFFFFFFFF)]),
    invalid(
        "unknown_key",
        &[Way::WithProperties, Way::Khr],
        &[named!(0xFFFFFFFFFFFFFFFF), named!(1)],
    ),
    invalid("on_device", &[Way::Legacy], &[FLAGS, DEVICE_QUEUE]),
    invalid("on_device_in_order", LISTED, &[FLAGS, named!(CL_QUEUE_ON_DEVICE)]),
    invalid("default_on_host", LISTED, &[FLAGS, named!(CL_QUEUE_ON_DEVICE_DEFAULT)]),
    invalid("size_on_host", LISTED, &[FLAGS, named!(0), SIZE, named!(16384)]),
    row("too_large", LISTED, Spoiled::TooLarge, CL_INVALID_VALUE).with(&[DEVICE_QUEUES]),
    invalid("bad_priority", LISTED, &[named!(CL_QUEUE_PRIORITY_KHR), named!(0x100)])
        .with(&[PRIORITIES]),
    invalid("bad_throttle", LISTED, &[named!(CL_QUEUE_THROTTLE_KHR), named!(0x100)])
        .with(&[THROTTLES]),
    unsupported("unsupported_out_of_order", ALL, &[FLAGS, UNORDERED])
        .with(&[Requirement::Feature(&ONLY_IN_ORDER)]),
    unsupported("unsupported_on_device", LISTED, &[FLAGS, DEVICE_QUEUE])
        .with(&[Requirement::Feature(&ONLY_ON_HOST)]),
    unsupported(
        "priority_on_device",
        LISTED,
        &[FLAGS, DEVICE_QUEUE, named!(CL_QUEUE_PRIORITY_KHR), entry!(CL_QUEUE_PRIORITY_MED_KHR)],
    )
    .with(&[DEVICE_QUEUES, PRIORITIES]),
    unsupported(
        "throttle_on_device",
        LISTED,
        &[FLAGS, DEVICE_QUEUE, named!(CL_QUEUE_THROTTLE_KHR), entry!(CL_QUEUE_THROTTLE_MED_KHR)],
    )
    .with(&[DEVICE_QUEUES, THROTTLES]),
];

pub fn cases() -> Vec<Case> {
    let case = |row: &'static Row, way: Way| {
        let name = format!("queue.create_error.{}.{}", way.name(), row.name);
        let case = Case::new(name, QUEUES, move |t| refuses(t, way, row))
            .family("queue.create_error")
            .requires(way.requirement())
            .requires(row.requires.iter().copied());
        match way {
            Way::Legacy => case.khronos("test_api:negative_create_command_queue"),
            Way::WithProperties => {
                case.khronos("test_api:negative_create_command_queue_with_properties")
            }
            // The list of errors has only the core functions.
            Way::Khr => {
                return case.khronos("test_api:negative_create_command_queue_with_properties_khr");
            }
        }
        .provokes(way.function(), row.code)
    };
    ROWS.iter().flat_map(|row| row.ways.iter().map(move |way| case(row, *way))).collect()
}

fn refuses(t: &Test<'_>, way: Way, row: &Row) -> Result {
    // What the device says that it lacks may be mended too.
    for requirement in row.requires.iter().filter(|_| row.code == CL_INVALID_QUEUE_PROPERTIES) {
        t.rests_on(*requirement)?;
    }
    let (maker, codes) = (way.maker(t)?, &[row.code]);
    maker.make(t.context, t.device, &[FLAGS, named!(0)])?;
    match row.spoiled {
        Spoiled::Context(bad) => {
            // No device belongs to something that is no context.
            let codes = if bad == Bad::Null { &codes[..] } else { &[row.code, CL_INVALID_DEVICE] };
            Spoiler { t, bad, codes }
                .refused(|context| maker.make_of(context, handle(t.device), None))
        }
        Spoiled::Device(bad) => Spoiler { t, bad, codes }
            .refused(|device| maker.make_of(handle(t.context), device, None)),
        Spoiled::ForeignDevice => {
            let devices = TwoDevices::find(t)?;
            let [own, foreign] = &devices.0;
            let context = Context::new(own, &Properties::default())?;
            maker.make(&context, own, &[])?;
            t.expect_error("a device outside the context", codes, || {
                maker.make(&context, foreign, &[])
            })
        }
        Spoiled::List(list) => refuses_list(t, &maker, list, row.code),
        Spoiled::TooLarge => too_large(t, &maker),
    }
}

fn refuses_list(t: &Test<'_>, maker: &Maker, list: &List, code: cl_int) -> Result {
    let flags = value_of(list, FLAGS).map_or(0, |flags| flags.value);
    let asks_for_device_queue = value_of(list, SIZE).is_some()
        || flags & (CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT) != 0;
    // A list can be invalid and also ask for what the device lacks.
    let is_also_unsupported =
        code != UNSUPPORTED && asks_for_device_queue && !t.has(DEVICE_QUEUES)?;
    let codes = if is_also_unsupported { vec![code, UNSUPPORTED] } else { vec![code] };
    let names: Vec<&str> = list.iter().map(|entry| entry.name).collect();
    let what = format!("the properties {}", names.join(", "));
    t.expect_error(what, &codes, || maker.make(t.context, t.device, list))
}

fn too_large(t: &Test<'_>, maker: &Maker) -> Result {
    let most: cl_uint = t.device.get(named!(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE))?;
    let size = most.checked_add(1).ok_or_else(|| {
        Stop::Skip("the device lacks a limit to the size of a device queue".into())
    })?;
    maker.make(t.context, t.device, &[FLAGS, DEVICE_QUEUE])?;
    let size = Named { value: size.into(), name: size.to_string().leak() };
    let make = || maker.make(t.context, t.device, &[FLAGS, DEVICE_QUEUE, SIZE, size]);
    t.expect_error("a size above the maximum", &[CL_INVALID_VALUE, UNSUPPORTED], make)
}
