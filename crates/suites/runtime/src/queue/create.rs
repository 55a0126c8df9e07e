//! Each way of making a queue: the queries tell how it was made, and it works.

use harness::cl::arg::{Named, Properties};
use harness::cl::sys::*;
use harness::cl::{Context, Info, Profiling, Queue, Version, named};
use harness::oracle::Allowed;
use harness::{Case, Requirement, Result, Test};

use super::QUEUES;
use super::bad_handles::handle;
use super::kinds::{ON_DEVICE, OUT_OF_ORDER, keep_a_while};
use super::steps::{self, Steps};
use super::ways::{DEFAULT_QUEUE, DEVICE_QUEUE, FLAGS, List, SIZE, Way, closed, entry, value_of};
use crate::event::claiming;

const UNORDERED: cl_bitfield = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
const PROFILING: Named<cl_queue_properties> = named!(CL_QUEUE_PROFILING_ENABLE);
const PRIORITY: Named<cl_queue_properties> = named!(CL_QUEUE_PRIORITY_KHR);
const THROTTLE: Named<cl_queue_properties> = named!(CL_QUEUE_THROTTLE_KHR);

/// Lists of properties, each a variant. `None` is a null list.
type Lists = &'static [Option<&'static List>];

const HOST_QUEUES: [(&str, Option<Requirement>, Lists); 3] = [
    ("default", None, &[None, Some(&[]), Some(&[FLAGS, named!(0)])]),
    ("profiling", None, &[Some(&[FLAGS, PROFILING])]),
    (
        "out_of_order",
        Some(Requirement::Feature(&OUT_OF_ORDER)),
        &[
            Some(&[FLAGS, named!(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)]),
            Some(&[
                FLAGS,
                named!(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE),
            ]),
        ],
    ),
];

const HINTS: [(&str, &str, Lists); 2] = [
    (
        "priority",
        "cl_khr_priority_hints",
        &[
            Some(&[PRIORITY, entry!(CL_QUEUE_PRIORITY_HIGH_KHR)]),
            Some(&[PRIORITY, entry!(CL_QUEUE_PRIORITY_MED_KHR), FLAGS, PROFILING]),
            Some(&[FLAGS, PROFILING, PRIORITY, entry!(CL_QUEUE_PRIORITY_LOW_KHR)]),
        ],
    ),
    (
        "throttle",
        "cl_khr_throttle_hints",
        &[
            Some(&[THROTTLE, entry!(CL_QUEUE_THROTTLE_HIGH_KHR)]),
            Some(&[THROTTLE, entry!(CL_QUEUE_THROTTLE_MED_KHR), FLAGS, PROFILING]),
            Some(&[FLAGS, PROFILING, THROTTLE, entry!(CL_QUEUE_THROTTLE_LOW_KHR)]),
        ],
    ),
];

const TIMED_QUEUE: Named<cl_queue_properties> =
    named!(CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
const TIMED_DEFAULT: Named<cl_queue_properties> = named!(
    CL_QUEUE_ON_DEVICE
        | CL_QUEUE_ON_DEVICE_DEFAULT
        | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
        | CL_QUEUE_PROFILING_ENABLE
);

/// The size is below the least maximum of any profile.
const DEVICE_QUEUES: [(&str, Lists); 3] = [
    ("on_device", &[Some(&[FLAGS, DEVICE_QUEUE]), Some(&[FLAGS, TIMED_QUEUE])]),
    ("on_device_default", &[Some(&[FLAGS, DEFAULT_QUEUE]), Some(&[FLAGS, TIMED_DEFAULT])]),
    (
        "on_device_sized",
        &[
            Some(&[SIZE, named!(16384), FLAGS, TIMED_QUEUE]),
            Some(&[FLAGS, TIMED_DEFAULT, SIZE, named!(16384)]),
        ],
    ),
];

pub fn cases() -> Vec<Case> {
    let case = |way: Way, name: &str, lists: Lists, tests: &str| {
        let name = format!("queue.create.{}.{name}", way.name());
        let case = Case::new(name, QUEUES, move |t| creates(t, way, lists)).family("queue.create");
        claiming(case.requires(way.requirement()), "test_api", tests)
    };
    let listed = "get_command_queue_info queue_properties_queries";
    let mut cases = Vec::new();
    for (way, tests) in [
        (Way::Legacy, "get_command_queue_info_compatibility"),
        (Way::WithProperties, listed),
        (Way::Khr, "queue_properties"),
    ] {
        for (name, requirement, lists) in HOST_QUEUES {
            cases
                .push(case(way, name, lists, tests).requires(requirement).program(steps::source()));
        }
    }
    for (name, extension, lists) in HINTS {
        let case = case(Way::WithProperties, name, lists, "queue_hint");
        cases.push(case.requires([Requirement::Extension(extension)]).program(steps::source()));
    }
    for (name, lists) in DEVICE_QUEUES {
        let case = case(Way::WithProperties, name, lists, listed);
        let case = case.khronos("test_device_execution:device_queue");
        cases.push(case.requires([Requirement::Feature(&ON_DEVICE)]));
    }
    cases
}

fn creates(t: &Test<'_>, way: Way, lists: Lists) -> Result {
    let maker = way.maker(t)?;
    for (index, list) in lists.iter().enumerate() {
        t.variant(format!("list{index}"), || {
            let flags = list.and_then(|list| value_of(list, FLAGS)).map_or(0, |flags| flags.value);
            let is_on_device = flags & CL_QUEUE_ON_DEVICE != 0;
            // A default queue would change the context for the cases that follow.
            let context = match is_on_device {
                true => Context::new(t.device, &Properties::default())?,
                false => t.context.retain()?,
            };
            let queue = maker.make_of(handle(&context), handle(t.device), *list)?;
            let owner = queue.info(named!(CL_QUEUE_CONTEXT))?;
            t.expect_pointer("CL_QUEUE_CONTEXT", owner.view(), &context)?;
            expect_made_so(t, &queue, flags)?;
            // The extension says nothing of this query.
            if t.version >= Version(3, 0) && way != Way::Khr {
                expect_list(t, &queue, list.filter(|_| way != Way::Legacy))?;
            }
            if is_on_device { expect_size(t, &queue, *list) } else { works(t, &queue, flags) }
        })?;
    }
    Ok(())
}

fn expect_made_so(t: &Test<'_>, queue: &Queue, flags: cl_bitfield) -> Result {
    t.expect_pointer("CL_QUEUE_DEVICE", queue.info(named!(CL_QUEUE_DEVICE))?.view(), t.device)?;
    let found = queue.info(named!(CL_QUEUE_PROPERTIES))?;
    t.expect("CL_QUEUE_PROPERTIES", &found, Allowed::exactly(flags))?;
    let references = queue.info(named!(CL_QUEUE_REFERENCE_COUNT))?;
    t.expect("CL_QUEUE_REFERENCE_COUNT", &references, Allowed::between(1, cl_uint::MAX))?;
    for (query, size) in [
        (named!(CL_QUEUE_CONTEXT), size_of::<cl_context>()),
        (named!(CL_QUEUE_DEVICE), size_of::<cl_device_id>()),
        (named!(CL_QUEUE_PROPERTIES), size_of::<cl_bitfield>()),
        (named!(CL_QUEUE_REFERENCE_COUNT), size_of::<cl_uint>()),
    ] {
        expect_info_size(t, queue, query, size)?;
    }
    Ok(())
}

fn expect_info_size(t: &Test<'_>, queue: &Queue, query: Named<cl_uint>, size: usize) -> Result {
    let (what, found) = (format!("the size of {}", query.name), queue.info_size(query)?);
    t.expect_equal(what, found.view().cast::<u8>(), &size.to_ne_bytes())
}

fn expect_list(t: &Test<'_>, queue: &Queue, list: Option<&List>) -> Result {
    let (query, expected) =
        (named!(CL_QUEUE_PROPERTIES_ARRAY), list.map(closed).unwrap_or_default());
    expect_info_size(t, queue, query, size_of_val(&expected[..]))?;
    t.expect_equal(query.name, &queue.info_list(query)?, &expected)
}

fn expect_size(t: &Test<'_>, queue: &Queue, list: Option<&List>) -> Result {
    let expected: cl_uint = match list.and_then(|list| value_of(list, SIZE)) {
        Some(size) => size.value as cl_uint,
        None => t.device.get(named!(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE))?,
    };
    t.expect("CL_QUEUE_SIZE", &queue.info(named!(CL_QUEUE_SIZE))?, Allowed::exactly(expected))
}

fn works(t: &Test<'_>, queue: &Queue, flags: cl_bitfield) -> Result {
    if flags & UNORDERED != 0 {
        keep_a_while(queue)?;
    }
    let mut steps = Steps::new(t, t.context, queue, t.kernel("advance")?)?;
    let first = steps.enqueue(queue, &[])?;
    let after = (flags & UNORDERED != 0).then_some(&first);
    steps.enqueue(queue, after.as_slice())?.wait()?;
    if flags & CL_QUEUE_PROFILING_ENABLE != 0 {
        Profiling(&first).get::<cl_ulong>(named!(CL_PROFILING_COMMAND_END))?;
    }
    steps.check(t, queue)
}
