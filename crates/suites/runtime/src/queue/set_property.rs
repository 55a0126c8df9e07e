//! `clSetCommandQueueProperty`, which a driver after 1.0 may refuse outright.

use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{self, Host, Info, Queue, call, named, trace};
use harness::oracle::Allowed;
use harness::{Case, Requirement, Result, Test};

use super::QUEUES;
use super::bad_handles::{Bad, Handle, Spoiler, handle};
use super::kinds::OUT_OF_ORDER;

type Flags = Named<cl_command_queue_properties>;

/// Those after the second need out-of-order queues.
const FLAGS: [Flags; 4] = [
    named!(0),
    named!(CL_QUEUE_PROFILING_ENABLE),
    named!(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
    named!(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE),
];

pub fn cases() -> Vec<Case> {
    let case = |name: &str, body: fn(&Test<'_>) -> Result, test: &str| {
        Case::new(format!("queue.set_property.{name}"), QUEUES, body)
            .family("queue.set_property")
            .khronos(format!("test_api:{test}"))
    };
    vec![
        case("changes_or_refuses", changes_or_refuses, "set_command_queue_property"),
        case("null_queue", null_queue, "negative_set_command_queue_property"),
        case("all_flags", all_flags, "negative_set_command_queue_property"),
    ]
}

/// Returns the old properties.
fn set(queue: Handle, flags: Flags, enable: bool) -> cl::Result<Host<cl_bitfield>> {
    // Headers declare it only on request.
    trace::declaration(
        "\nextern CL_API_ENTRY cl_int CL_API_CALL clSetCommandQueueProperty(cl_command_queue, \
         cl_command_queue_properties, cl_bool, cl_command_queue_properties *);\n",
    );
    let mut old = Host::new(1);
    // SAFETY: the block holds one set of flags.
    unsafe {
        call!(clSetCommandQueueProperty(queue, flags, cl_bool::from(enable), old.pointer()))
    }?;
    Ok(old)
}

fn expect_flags(t: &Test<'_>, queue: &Queue, expected: cl_bitfield) -> Result {
    let found = queue.info(named!(CL_QUEUE_PROPERTIES))?;
    t.expect("CL_QUEUE_PROPERTIES after the call", &found, Allowed::exactly(expected))
}

fn changes_or_refuses(t: &Test<'_>) -> Result {
    let supported =
        if t.has(Requirement::Feature(&OUT_OF_ORDER))? { &FLAGS[..] } else { &FLAGS[..2] };
    for first in supported {
        let (queue, mut current) = (t.context.queue(t.device, *first)?, first.value);
        for (flags, enable) in
            supported[1..].iter().flat_map(|flags| [(*flags, false), (*flags, true)])
        {
            let codes = [CL_SUCCESS, CL_INVALID_OPERATION];
            match trace::expecting(&codes, || set(handle(&queue), flags, enable)) {
                Ok(old) => {
                    t.expect("the old properties", &old, Allowed::exactly(current))?;
                    current = if enable { current | flags.value } else { current & !flags.value };
                }
                Err(error) if error.code() == Some(CL_INVALID_OPERATION) => {}
                Err(error) => return Err(error.into()),
            }
            expect_flags(t, &queue, current)?;
        }
    }
    Ok(())
}

fn null_queue(t: &Test<'_>) -> Result {
    let codes = &[CL_INVALID_COMMAND_QUEUE, CL_INVALID_OPERATION];
    Spoiler { t, bad: Bad::Null, codes }.refused(|queue| set(queue, FLAGS[1], true))
}

fn all_flags(t: &Test<'_>) -> Result {
    let queue = t.context.queue(t.device, named!(0))?;
    let set_all = || set(handle(&queue), named!(0xFFFFFFFFFFFFFFFF), true);
    t.expect_error("enabling every flag", &[CL_INVALID_VALUE, CL_INVALID_OPERATION], set_all)?;
    expect_flags(t, &queue, 0)
}
