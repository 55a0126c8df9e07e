//! Each way of making a queue: the queries tell how it was made, and it works.

use fixtures::arguments::handle;
use fixtures::features::{DEVICE_QUEUES, OUT_OF_ORDER};
use fixtures::keep_a_while;
use fixtures::ordered_kernels::{self, OrderedKernels};
use fixtures::query::{Answer, expect_value};
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{Context, Info, Profiling, Queue, Version, named};
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::entry_points::EntryPoint::{self, Khr, Legacy, WithProperties};
use super::entry_points::{DEFAULT_QUEUE, DEVICE_QUEUE, FLAGS, List, PRIORITIES, PRIORITY};
use super::entry_points::{SIZE, THROTTLE, THROTTLES, closed, entry, value_of};

const AS_CREATED: Rule = Rule {
    id: "queue.create.as_created",
    text: "A new queue has a reference, and gives the context, device and flags that it was \
           created with.",
    section: api("command-queue-info-table"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const PROPERTIES_ARRAY: Rule = Rule {
    id: "queue.create.properties_array",
    text: "CL_QUEUE_PROPERTIES_ARRAY is the list that the queue was created with, closing zero \
           and all, and is empty only if there was no list.",
    section: api("CL_QUEUE_PROPERTIES_ARRAY"),
    binds: Binds::Since(3, 0),
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const DEVICE_QUEUE_SIZE: Rule = Rule {
    id: "queue.create.size",
    text: "A device queue has the size that was asked for, or else \
           CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE.",
    section: api("CL_QUEUE_SIZE"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const RUNS_KERNELS: Rule = Rule {
    id: "queue.create.runs_kernels",
    text: "A host queue runs kernels in the order that it or their wait lists give them, whatever \
           its other properties.",
    section: api("queue-properties-table"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const UNORDERED: Named<cl_queue_properties> = named!(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
const PROFILING: Named<cl_queue_properties> = named!(CL_QUEUE_PROFILING_ENABLE);
const BOTH: Named<cl_queue_properties> =
    named!(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);

/// Lists of properties, each a variant. `None` is a null list.
type Lists = &'static [Option<&'static List>];

const PRIORITY_LISTS: Lists = &[
    Some(&[PRIORITY, entry!(CL_QUEUE_PRIORITY_HIGH_KHR)]),
    Some(&[PRIORITY, entry!(CL_QUEUE_PRIORITY_MED_KHR), FLAGS, PROFILING]),
    Some(&[FLAGS, PROFILING, PRIORITY, entry!(CL_QUEUE_PRIORITY_LOW_KHR)]),
];
const THROTTLE_LISTS: Lists = &[
    Some(&[THROTTLE, entry!(CL_QUEUE_THROTTLE_HIGH_KHR)]),
    Some(&[THROTTLE, entry!(CL_QUEUE_THROTTLE_MED_KHR), FLAGS, PROFILING]),
    Some(&[FLAGS, PROFILING, THROTTLE, entry!(CL_QUEUE_THROTTLE_LOW_KHR)]),
];

const TIMED_QUEUE: Named<cl_queue_properties> =
    named!(CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
const TIMED_DEFAULT: Named<cl_queue_properties> = named!(
    CL_QUEUE_ON_DEVICE
        | CL_QUEUE_ON_DEVICE_DEFAULT
        | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
        | CL_QUEUE_PROFILING_ENABLE
);

/// Too few bytes for any use, which a driver may round up.
const TINY: Named<cl_queue_properties> = named!(100);

/// The sizes are below the least maximum of any profile.
const SIZED_LISTS: Lists = &[
    Some(&[SIZE, named!(16384), FLAGS, TIMED_QUEUE]),
    Some(&[FLAGS, TIMED_DEFAULT, SIZE, named!(16384)]),
    Some(&[FLAGS, TIMED_QUEUE, SIZE, TINY]),
    Some(&[FLAGS, TIMED_DEFAULT, SIZE, TINY]),
];

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for entry in [Legacy, WithProperties, Khr] {
        let plain = [
            on_host(entry, "default", &[None, Some(&[]), Some(&[FLAGS, named!(0)])]),
            on_host(entry, "profiling", &[Some(&[FLAGS, PROFILING])]),
            on_host(entry, "out_of_order", &[Some(&[FLAGS, UNORDERED]), Some(&[FLAGS, BOTH])])
                .requires([OUT_OF_ORDER]),
        ];
        cases.extend(plain.map(|case| claims(entry).iter().copied().fold(case, Case::khronos)));
    }
    cases.extend([
        on_host(WithProperties, "priority", PRIORITY_LISTS)
            .requires([PRIORITIES]).khronos("test_api:queue_hint"),
        on_host(WithProperties, "throttle", THROTTLE_LISTS)
            .requires([THROTTLES]).khronos("test_api:queue_hint"),
        on_device("on_device", &[Some(&[FLAGS, DEVICE_QUEUE]), Some(&[FLAGS, TIMED_QUEUE])]),
        on_device("on_device_default",
                  &[Some(&[FLAGS, DEFAULT_QUEUE]), Some(&[FLAGS, TIMED_DEFAULT])]),
        on_device("on_device_sized", SIZED_LISTS),
    ]);
    cases
}

fn claims(entry_point: EntryPoint) -> &'static [&'static str] {
    match entry_point {
        Legacy => &["test_api:get_command_queue_info_compatibility"],
        WithProperties => &["test_api:get_command_queue_info", "test_api:queue_properties_queries"],
        Khr => &["test_api:queue_properties"],
    }
}

#[track_caller]
fn case(entry_point: EntryPoint, name: &str, lists: Lists) -> Case {
    let function = entry_point.function();
    let about = format!("Creates and queries queues with {function}: {}.", name.replace('_', " "));
    let name = format!("queue.create.{}.{name}", entry_point.name());
    Case::new(name, AS_CREATED, move |t| creates(t, entry_point, lists))
        .about(about)
        .also((entry_point != Khr).then_some(PROPERTIES_ARRAY))
        .call(function)
        .family("queue.create")
        .requires(entry_point.requirement())
}

#[track_caller]
fn on_host(entry_point: EntryPoint, name: &str, lists: Lists) -> Case {
    case(entry_point, name, lists).also([RUNS_KERNELS]).program(ordered_kernels::source())
}

#[track_caller]
fn on_device(name: &str, lists: Lists) -> Case {
    let case = case(WithProperties, name, lists).also([DEVICE_QUEUE_SIZE]);
    let case = claims(WithProperties).iter().copied().fold(case, Case::khronos);
    case.requires([DEVICE_QUEUES]).khronos("test_device_execution:device_queue")
}

fn creates(t: &Test<'_>, entry_point: EntryPoint, lists: Lists) -> Result {
    let creator = entry_point.creator(t)?;
    for (index, list) in lists.iter().enumerate() {
        t.variant(format!("list{index}"), || {
            let flags = list.and_then(|list| value_of(list, FLAGS)).map_or(0, |flags| flags.value);
            let is_on_device = flags & CL_QUEUE_ON_DEVICE != 0;
            // A default queue would change the context for the cases that follow.
            let context = match is_on_device {
                true => Context::plain(t.device)?,
                false => t.context.retain()?,
            };
            let queue = creator.create_from(handle(&context), handle(t.device), *list)?;
            let ask = |query: Named<cl_uint>| Answer::ask(t, &queue, query);
            t.go_on(ask(named!(CL_QUEUE_CONTEXT))?.points_to(&context))?;
            t.go_on(ask(named!(CL_QUEUE_DEVICE))?.points_to(t.device))?;
            t.go_on(ask(named!(CL_QUEUE_PROPERTIES))?.is_list(&[flags]))?;
            let references = ask(named!(CL_QUEUE_REFERENCE_COUNT))?;
            t.go_on(references.has_len::<cl_uint>(1).and_then(|()| references.at_least(1)))?;
            // The query is new in 3.0, and the extension says nothing of it.
            if t.version >= Version(3, 0) && entry_point != Khr {
                let given = list.filter(|_| entry_point != Legacy).map(closed).unwrap_or_default();
                let array = ask(named!(CL_QUEUE_PROPERTIES_ARRAY))?;
                t.go_on(t.under(&PROPERTIES_ARRAY, || array.is_list(&given)))?;
            }
            match is_on_device {
                true => t.under(&DEVICE_QUEUE_SIZE, || expect_size(t, &queue, *list)),
                false => t.under(&RUNS_KERNELS, || works(t, &queue, flags)),
            }
        })?;
    }
    Ok(())
}

fn expect_size(t: &Test<'_>, queue: &Queue, list: Option<&List>) -> Result {
    let expected: cl_uint = match list.and_then(|list| value_of(list, SIZE)) {
        Some(size) if size.value == TINY.value => {
            return Answer::ask(t, queue, named!(CL_QUEUE_SIZE))?.at_least(size.value);
        }
        Some(size) => size.value as cl_uint,
        None => t.device.get(named!(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE))?,
    };
    expect_value(t, queue, named!(CL_QUEUE_SIZE), expected)
}

fn works(t: &Test<'_>, queue: &Queue, flags: cl_bitfield) -> Result {
    if flags & UNORDERED.value != 0 {
        keep_a_while(queue)?;
    }
    let mut kernels = OrderedKernels::new(t, queue)?;
    let first = kernels.enqueue(queue, &[])?;
    let after = (flags & UNORDERED.value != 0).then_some(&first);
    kernels.enqueue(queue, after.as_slice())?.wait()?;
    if flags & CL_QUEUE_PROFILING_ENABLE != 0 {
        Profiling(&first).get::<cl_ulong>(named!(CL_PROFILING_COMMAND_END))?;
    }
    kernels.expect_done(t, queue)
}
