//! The default device queue. Each case has its own context, of which that queue is a part.

use harness::cl::arg::{Arg, Null, Properties};
use harness::cl::sys::*;
use harness::cl::{self, Context, Info, Queue, Version, call, named};
use harness::oracle::Allowed;
use harness::{Case, Feature, Requirement, Result, Test};

use super::QUEUES;
use super::bad_handles::{Bad, Handle, Spoiler, handle};
use super::devices::{TWO_DEVICES, TwoDevices};
use super::kinds::{ON_DEVICE, ONLY_ON_HOST, OUT_OF_ORDER, REPLACEABLE_DEFAULT};
use super::ways::{DEFAULT_QUEUE, DEVICE_QUEUE, FLAGS, Maker};

const SET: &str = "clSetDefaultDeviceCommandQueue";
const SINCE: Requirement = Requirement::Version(Version(2, 1));
const REPLACEABLE: Requirement = Requirement::Feature(&REPLACEABLE_DEFAULT);

const FIXED_DEFAULT: Feature = Feature {
    name: "a restriction on replacing the default device queue",
    is_there: |device, version| Ok(!(REPLACEABLE_DEFAULT.is_there)(device, version)?),
};

#[derive(Clone, Copy)]
enum Spoiled {
    /// The argument at this index.
    Handle(usize, Bad),
    ForeignDevice,
    HostQueue,
    Nothing,
}

const ERRORS: [(&str, Spoiled, cl_int); 9] = [
    ("null_context", Spoiled::Handle(0, Bad::Null), CL_INVALID_CONTEXT),
    ("wrong_kind_of_context", Spoiled::Handle(0, Bad::WrongKind), CL_INVALID_CONTEXT),
    ("null_device", Spoiled::Handle(1, Bad::Null), CL_INVALID_DEVICE),
    ("wrong_kind_of_device", Spoiled::Handle(1, Bad::WrongKind), CL_INVALID_DEVICE),
    ("foreign_device", Spoiled::ForeignDevice, CL_INVALID_DEVICE),
    ("null_queue", Spoiled::Handle(2, Bad::Null), CL_INVALID_COMMAND_QUEUE),
    ("wrong_kind_of_queue", Spoiled::Handle(2, Bad::WrongKind), CL_INVALID_COMMAND_QUEUE),
    ("host_queue", Spoiled::HostQueue, CL_INVALID_COMMAND_QUEUE),
    ("not_replaceable", Spoiled::Nothing, CL_INVALID_OPERATION),
];

pub fn cases() -> Vec<Case> {
    let case = |name: &str, body: fn(&Test<'_>, &Context) -> Result| {
        let body = move |t: &Test<'_>| body(t, &Context::new(t.device, &Properties::default())?);
        Case::new(format!("queue.device_default.{name}"), QUEUES, body)
            .family("queue.device_default")
    };
    let error_case = |(name, spoiled, code): (&str, Spoiled, cl_int)| {
        let needs = match spoiled {
            Spoiled::ForeignDevice => Some(Requirement::Feature(&TWO_DEVICES)),
            Spoiled::Nothing => Some(Requirement::Feature(&FIXED_DEFAULT)),
            _ => None,
        };
        let body = move |t: &Test<'_>| refuses(t, spoiled, code);
        Case::new(format!("queue.device_default_error.{name}"), QUEUES, body)
            .family("queue.device_default_error")
            .requires([SINCE].into_iter().chain(needs))
            .provokes(SET, code)
            .khronos("test_api:negative_set_default_device_command_queue")
    };
    let valid = [
        case("none", none).requires([SINCE, Requirement::Feature(&ONLY_ON_HOST)]),
        case("made_once", made_once).requires([Requirement::Feature(&ON_DEVICE)]),
        case("replaced", replaced)
            .requires([REPLACEABLE])
            .khronos("test_api:set_default_device_command_queue"),
    ];
    valid.into_iter().chain(ERRORS.map(error_case)).collect()
}

fn set_default([context, device, queue]: [Handle; 3]) -> cl::Result<()> {
    // SAFETY: only handles are passed.
    unsafe { call!(clSetDefaultDeviceCommandQueue(context, device, queue)) }
}

fn expect_default(t: &Test<'_>, asked: &Queue, expected: impl Arg<cl_command_queue>) -> Result {
    let found = asked.info(named!(CL_QUEUE_DEVICE_DEFAULT))?;
    t.expect_pointer("CL_QUEUE_DEVICE_DEFAULT", found.view(), expected)
}

/// Of a device that could have a default queue and has none yet, the specification says nothing.
fn none(t: &Test<'_>, context: &Context) -> Result {
    expect_default(t, &context.queue(t.device, named!(0))?, Null)
}

/// Asking for a default queue again gives one more reference to the first.
fn made_once(t: &Test<'_>, context: &Context) -> Result {
    let make = || Maker::with_properties().make(context, t.device, &[FLAGS, DEFAULT_QUEUE]);
    let first = make()?;
    let count = || first.info::<cl_uint>(named!(CL_QUEUE_REFERENCE_COUNT));
    let before = count()?.values()[0];
    let second = make()?;
    t.expect("the references after asking again", &count()?, Allowed::exactly(before + 1))?;
    if t.has(SINCE)? {
        let host_queue = context.queue(t.device, named!(0))?;
        expect_default(t, &host_queue, &first)?;
        expect_default(t, &host_queue, &second)?;
    }
    Ok(())
}

fn replaced(t: &Test<'_>, context: &Context) -> Result {
    let make = |flags| Maker::with_properties().make(context, t.device, &[FLAGS, flags]);
    let (first, second) = (make(DEFAULT_QUEUE)?, make(DEVICE_QUEUE)?);
    let host_queue = context.queue(t.device, named!(0))?;
    for chosen in [&first, &second, &first] {
        set_default([handle(context), handle(t.device), handle(chosen)])?;
        for asked in [&first, &second, &host_queue] {
            expect_default(t, asked, chosen)?;
        }
    }
    Ok(())
}

fn refuses(t: &Test<'_>, spoiled: Spoiled, code: cl_int) -> Result {
    let devices =
        matches!(spoiled, Spoiled::ForeignDevice).then(|| TwoDevices::find(t)).transpose()?;
    let device = devices.as_ref().map_or(t.device, |devices| &devices.0[0]);
    let context = Context::new(device, &Properties::default())?;
    // As like a device queue as a host queue can be.
    let flags = if t.has(Requirement::Feature(&OUT_OF_ORDER))? {
        named!(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
    } else {
        named!(0)
    };
    let host_queue = context.queue(device, flags)?;
    let (has_device_queues, is_replaceable) =
        (t.has(Requirement::Feature(&ON_DEVICE))?, t.has(REPLACEABLE)?);
    let queue = match has_device_queues {
        true => Maker::with_properties().make(&context, device, &[FLAGS, DEFAULT_QUEUE])?,
        false => host_queue.retain()?,
    };
    let valid = [handle(&context), handle(device), handle(&queue)];
    let mut codes = vec![code];
    if is_replaceable {
        set_default(valid.clone())?;
    } else if code != CL_INVALID_OPERATION {
        codes.push(CL_INVALID_OPERATION);
    }
    let with = |index: usize, other: Handle| {
        let mut arguments = valid.clone();
        arguments[index] = other;
        set_default(arguments)
    };
    match (spoiled, &devices) {
        (Spoiled::Handle(index, bad), _) => {
            Spoiler { t, bad, codes: &codes }.refused(|other| with(index, other))
        }
        (_, Some(devices)) => {
            // The queue is not one for that device either.
            codes.push(CL_INVALID_COMMAND_QUEUE);
            t.expect_error("a device outside the context", &codes, || {
                with(1, handle(&devices.0[1]))
            })
        }
        (Spoiled::HostQueue, _) => {
            t.expect_error("a host queue", &codes, || with(2, handle(&host_queue)))
        }
        _ => t.expect_error("a default that cannot be replaced", &codes, || {
            set_default(valid.clone())
        }),
    }?;
    if has_device_queues { expect_default(t, &host_queue, &queue) } else { Ok(()) }
}
