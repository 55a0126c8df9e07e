//! The optional kinds of queue.

use std::collections::VecDeque;
use std::sync::Mutex;

use harness::Feature;
use harness::cl::sys::*;
use harness::cl::{self, Context, Device, Queue, Version, named, trace};

pub const OUT_OF_ORDER: Feature =
    Feature { name: "out-of-order queues", is_there: |device, _| has_out_of_order(device) };

pub const ON_DEVICE: Feature = Feature {
    name: "device queues",
    is_there: |device, version| can(device, version, Version(2, 0), CL_DEVICE_QUEUE_SUPPORTED),
};

pub const ONLY_ON_HOST: Feature = Feature {
    name: "a restriction to host queues",
    is_there: |device, version| Ok(!(ON_DEVICE.is_there)(device, version)?),
};

pub const REPLACEABLE_DEFAULT: Feature = Feature {
    name: "a replaceable default device queue",
    is_there: |device, version| {
        can(device, version, Version(2, 1), CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT)
    },
};

fn has_out_of_order(device: &Device) -> cl::Result<bool> {
    device.has_bits(named!(CL_DEVICE_QUEUE_PROPERTIES), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
}

/// A capability that is required from the version `since`, and optional from 3.0.
fn can(device: &Device, version: Version, since: Version, bit: cl_bitfield) -> cl::Result<bool> {
    if version < Version(3, 0) {
        return Ok(version >= since);
    }
    device.has_bits(named!(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES), bit)
}

pub fn out_of_order_queue(context: &Context, device: &Device) -> cl::Result<Queue> {
    let queue = context.queue(device, named!(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))?;
    keep_a_while(&queue).map(|()| queue)
}

/// Puts off the last release of an out-of-order queue. If that comes just after a kernel, a
/// driver's thread may deadlock, and the case that then hangs is some later one, by chance.
pub fn keep_a_while(queue: &Queue) -> cl::Result<()> {
    const MOST_KEPT: usize = 32;
    static KEPT: Mutex<VecDeque<Queue>> = Mutex::new(VecDeque::new());
    let mut kept = KEPT.lock().expect("no holder panics");
    kept.push_back(queue.retain()?);
    if kept.len() > MOST_KEPT {
        kept.pop_front();
    }
    Ok(())
}

/// Out of order if the device can do that, and otherwise in order.
pub fn loosest_queue(context: &Context, device: &Device) -> cl::Result<Queue> {
    match trace::paused(|| has_out_of_order(device))? {
        true => out_of_order_queue(context, device),
        false => context.queue(device, named!(0)),
    }
}
