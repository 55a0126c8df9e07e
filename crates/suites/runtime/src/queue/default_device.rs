//! The default device queue. Each case has its own context, of which that queue is a part.

use fixtures::arguments::handle;
use fixtures::devices::Devices;
use fixtures::errors::{Call, ValidCall, change, context_rows, handle_rows, row, set, variants};
use fixtures::features;
use fixtures::features::{DEVICE_QUEUES, OUT_OF_ORDER, PEER, REPLACEABLE_DEFAULT, TWO_DEVICES};
use fixtures::features::{V2_1, can_enqueue};
use fixtures::query::expect_handle;
use harness::cl::arg::{Arg, Named, Null, Pointer};
use harness::cl::sys::*;
use harness::cl::{self, Context, Device, Info, Queue, Version, call, named};
use harness::oracle::Allowed;
use harness::rules::general::STATE_UNCHANGED;
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::entry_points::{Creator, DEFAULT_QUEUE, DEVICE_QUEUE, FLAGS, ONLY_HOST_QUEUES};

const NONE: Rule = Rule {
    id: "queue.device_default.none",
    text: "CL_QUEUE_DEVICE_DEFAULT is NULL on a device without device queues.",
    section: api("_device_side_enqueue"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const MADE_ONCE: Rule = Rule {
    id: "queue.device_default.made_once",
    text: "A device has one default queue in a context, which CL_QUEUE_DEVICE_DEFAULT gives; \
           creating it again retains and returns the same queue.",
    section: api("CL_QUEUE_ON_DEVICE_DEFAULT"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const REPLACED: Rule = Rule {
    id: "queue.device_default.replaced",
    text: "After clSetDefaultDeviceCommandQueue, CL_QUEUE_DEVICE_DEFAULT of every queue of the \
           device gives the new default.",
    section: api("clSetDefaultDeviceCommandQueue"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

features! {
    FIXED_DEFAULT OnlyFor "a device without a replaceable default device queue"
        |d, v| Ok(!can_enqueue(d, v, Version(2, 1), CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT)?);
}

pub fn cases() -> Vec<Case> {
    let valid = [
        case("none", NONE, none)
            .about("Asks a host queue for the default queue of a device that can have none.")
            .requires([V2_1, ONLY_HOST_QUEUES])
            .khronos("test_api:consistency_device_enqueue"),
        case("made_once", MADE_ONCE, made_once)
            .about("Creates the default device queue twice.")
            .requires([DEVICE_QUEUES]),
        case("replaced", REPLACED, replaced)
            .about("Makes each of two device queues the default in turn.")
            .requires([REPLACEABLE_DEFAULT])
            .khronos("test_api:set_default_device_command_queue"),
    ];
    valid.into_iter().chain(error_cases()).collect()
}

#[track_caller]
fn case(name: &str, rule: Rule, body: fn(&Test<'_>, &Context) -> Result) -> Case {
    let body = move |t: &Test<'_>| body(t, &Context::plain(t.device)?);
    Case::new(format!("queue.device_default.{name}"), rule, body).family("queue.device_default")
}

fn set_default(context: Pointer, device: Pointer, queue: Pointer) -> cl::Result<()> {
    // SAFETY: only handles are passed.
    unsafe { call!(clSetDefaultDeviceCommandQueue(context, device, queue)) }
}

fn expect_default(t: &Test<'_>, asked: &Queue, expected: impl Arg<cl_command_queue>) -> Result {
    expect_handle(t, asked, named!(CL_QUEUE_DEVICE_DEFAULT), expected)
}

/// Of a device that could have a default queue and has none yet, the specification says nothing.
fn none(t: &Test<'_>, context: &Context) -> Result {
    expect_default(t, &context.queue(t.device, named!(0))?, Null)
}

fn made_once(t: &Test<'_>, context: &Context) -> Result {
    let make = || Creator::with_properties().create(context, t.device, &[FLAGS, DEFAULT_QUEUE]);
    let first = make()?;
    let count = || first.info::<cl_uint>(named!(CL_QUEUE_REFERENCE_COUNT));
    let before = count()?.values()[0];
    let second = make()?;
    t.expect(
        "the default device queue's reference count after a second create",
        &count()?,
        Allowed::exactly(before + 1),
    )?;
    if t.has(V2_1)? {
        let host_queue = context.queue(t.device, named!(0))?;
        expect_default(t, &host_queue, &first)?;
        expect_default(t, &host_queue, &second)?;
    }
    Ok(())
}

fn replaced(t: &Test<'_>, context: &Context) -> Result {
    let make = |flags| Creator::with_properties().create(context, t.device, &[FLAGS, flags]);
    let timed = |flags: Named<cl_queue_properties>| Named {
        value: flags.value | CL_QUEUE_PROFILING_ENABLE,
        name: format!("{} | CL_QUEUE_PROFILING_ENABLE", flags.name).leak(),
    };
    let (first, second) = (make(timed(DEFAULT_QUEUE))?, make(timed(DEVICE_QUEUE))?);
    let host_queue = context.queue(t.device, named!(0))?;
    for chosen in [&first, &second, &first] {
        set_default(handle(context), handle(t.device), handle(chosen))?;
        for asked in [&first, &second, &host_queue] {
            expect_default(t, asked, chosen)?;
        }
    }
    Ok(())
}

struct SetDefault {
    context: Pointer,
    device: Pointer,
    queue: Pointer,
    is_replaceable: bool,
    /// Whether a host queue stands in for a device queue, which is a second error.
    has_stand_in: bool,
    /// If the device can have one.
    default_queue: Option<Queue>,
    host_queue: Queue,
    _context: Context,
}

type Row = fixtures::errors::Row<SetDefault>;

impl SetDefault {
    /// Makes the valid call too, if the device has one.
    fn new(t: &Test<'_>, device: &Device) -> Result<SetDefault> {
        let context = Context::plain(device)?;
        // As like a device queue as a host queue can be.
        let flags = match t.has(OUT_OF_ORDER)? {
            true => named!(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
            false => named!(0),
        };
        let host_queue = context.queue(device, flags)?;
        let create =
            || Creator::with_properties().create(&context, device, &[FLAGS, DEFAULT_QUEUE]);
        let default_queue = t.has(DEVICE_QUEUES)?.then(create).transpose()?;
        let mut call = SetDefault {
            context: handle(&context),
            device: handle(device),
            queue: handle(default_queue.as_ref().unwrap_or(&host_queue)),
            is_replaceable: t.has(REPLACEABLE_DEFAULT)?,
            has_stand_in: default_queue.is_none(),
            default_queue,
            host_queue,
            _context: context,
        };
        if call.is_replaceable {
            call.make()?;
        }
        Ok(call)
    }

    /// For the rows which insist that another error comes first.
    fn with_host_queue(&mut self) -> &mut SetDefault {
        (self.queue, self.has_stand_in) = (handle(&self.host_queue), false);
        self
    }
}

impl Call for SetDefault {
    fn make(&mut self) -> cl::Result<()> {
        set_default(self.context.clone(), self.device.clone(), self.queue.clone())
    }

    fn other_codes(&self) -> Vec<cl_int> {
        let fixed = (!self.is_replaceable).then_some(CL_INVALID_OPERATION);

        let stand_in = self.has_stand_in.then_some(CL_INVALID_COMMAND_QUEUE);
        fixed.into_iter().chain(stand_in).collect()
    }

    fn expect_unchanged(&mut self, t: &Test<'_>) -> Result {
        let Some(queue) = &self.default_queue else { return Ok(()) };
        t.under(&STATE_UNCHANGED, || expect_default(t, &self.host_queue, queue))
    }
}

#[rustfmt::skip]
fn error_cases() -> Vec<Case> {
    let handles: [[Row; 2]; 3] = [
        context_rows(|call| &mut call.context),
        handle_rows(["null_device", "wrong_kind_of_device"], "device", &[CL_INVALID_DEVICE],
                    |call| &mut call.device),
        handle_rows(["null_queue", "wrong_kind_of_queue"], "command_queue",
                    &[CL_INVALID_COMMAND_QUEUE], |call| &mut call.queue),
    ];
    let others = [
        // The queue is not one for that device either.
        Row { name: "foreign_device", when: "device is not in context", requires: &[TWO_DEVICES],
              codes: &[CL_INVALID_DEVICE, CL_INVALID_COMMAND_QUEUE],
              change: change(foreign_device), ..row() },
        Row { name: "host_queue", when: "command_queue is a host queue",
              codes: &[CL_INVALID_COMMAND_QUEUE],
              change: change(|_, call: &mut SetDefault| call.queue = handle(&call.host_queue)),
              ..row() },
        Row { name: "not_replaceable", when: "the device's default queue cannot be replaced",
              codes: &[CL_INVALID_OPERATION], requires: &[FIXED_DEFAULT], khronos: Khronos::Also,
            ..row() },
    ];
    // Any error that applies is right, but the Khronos suite takes none for the queue.
    let firsts = [
        Row { name: "context_before_queue",
            when: "context is NULL, even if command_queue is a host queue",
            codes: &[CL_INVALID_CONTEXT, CL_INVALID_OPERATION],
            change: change(|_, call: &mut SetDefault| {
                call.with_host_queue().context = Pointer::null()
            }), ..row() },
        Row { name: "device_before_queue",
            when: "device is NULL or not in context, even if command_queue is a host queue",
            codes: &[CL_INVALID_DEVICE, CL_INVALID_OPERATION],
            change: variants(device_before_queue), ..row() },
    ].map(|row| Row { binds: Binds::Never, khronos: Khronos::Only, ..row });
    let handles = handles.into_iter()
        .flat_map(|[null, wrong_kind]| [Row { khronos: Khronos::Also, ..null }, wrong_kind]);
    let rows = handles.chain(others).chain(firsts).map(|row| Row {
        claims: &["test_api:negative_set_default_device_command_queue"],
        has_valid_call: false,
        ..row
    });
    let valid = ValidCall::new("clSetDefaultDeviceCommandQueue", |t| SetDefault::new(t, t.device));
    let cases = valid.cases("queue.device_default_error", rows);
    cases.into_iter().map(|case| case.requires([V2_1])).collect()
}

fn device_before_queue(v: &fixtures::errors::Variants<'_, SetDefault>) -> Result {
    v.refuses("null", |call| call.with_host_queue().device = Pointer::null())?;
    if !v.t.has(PEER)? {
        return Ok(());
    }
    v.refuses("peer", |call| foreign_device(v.t, call).map(|()| _ = call.with_host_queue()))
}

fn foreign_device(t: &Test<'_>, call: &mut SetDefault) -> Result {
    let devices = Devices::any(t)?;
    let (own, foreign) = (devices[0], devices[1]);
    t.keep_alive(devices);
    set(call, SetDefault { device: handle(&foreign), ..SetDefault::new(t, &own)? })
}
