//! Launches of no work-items.

use harness::cl::sys::*;
use harness::cl::{self, Event, Info, Queue, Version, enqueue, named};
use harness::oracle::Allowed;
use harness::{Case, Feature, Hold, Requirement, Result, Test};

use super::stamp::Stamp;
use super::{EXECUTING, Sharing, common};

static OUT_OF_ORDER: Feature = Feature {
    name: "out-of-order queues",
    is_there: |device, _| {
        let properties: cl_bitfield = device.get(named!(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES))?;
        Ok(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0)
    },
};

/// Dimensions and global sizes.
type Shapes = &'static [(cl_uint, &'static [usize])];

const NULL_SIZES: Shapes = &[(1, &[]), (2, &[]), (3, &[])];
const ZERO_SIZES: Shapes = &[
    (1, &[0]),
    (2, &[0, 0]),
    (2, &[5, 0]),
    (2, &[0, 5]),
    (3, &[0, 0, 0]),
    (3, &[5, 0, 0]),
    (3, &[0, 5, 0]),
    (3, &[0, 0, 5]),
    (3, &[0, 1, 5]),
    (3, &[5, 0, 1]),
    (3, &[1, 5, 0]),
];

pub fn cases() -> Vec<Case> {
    let orders = [
        ("in_order", named!(0), None),
        (
            "out_of_order",
            named!(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
            Some(Requirement::Feature(&OUT_OF_ORDER)),
        ),
    ];
    let mut cases = Vec::new();
    for (name, shapes) in [("zero_size", ZERO_SIZES), ("null_size", NULL_SIZES)] {
        for (order, properties, needs) in orders {
            let body = move |t: &Test<'_>| {
                runs_nothing(t, &t.context.queue(t.device, properties)?, shapes)
            };
            let case = Case::new(format!("kernel.empty.{name}.{order}"), EXECUTING, body);
            let case = case.requires([Requirement::Version(Version(2, 1))]).requires(needs);
            cases.push(
                case.family("kernel.empty").sharing(common()).claims(&["zero_sized_enqueue"]),
            );
        }
    }
    cases
}

fn runs_nothing(t: &Test<'_>, queue: &Queue, shapes: Shapes) -> Result {
    let stamp = Stamp::new(t)?;
    t.queue.finish()?;
    let launch = |(dimensions, global): (cl_uint, &[usize]), after: &[&Event]| {
        let none: &[usize] = &[];
        // SAFETY: the sizes are null or have one entry per dimension.
        unsafe {
            enqueue!(
                clEnqueueNDRangeKernel(queue, &stamp.kernel, dimensions, none, global, none),
                after
            )
        }
    };
    for shape in shapes {
        launch(*shape, &[])?;
        queue.finish()?;
        stamp.expect_not_run(t)?;
    }
    expect_held(t, queue, Some(CL_COMMAND_NDRANGE_KERNEL), |after| launch(shapes[0], after))?;
    stamp.expect_not_run(t)
}

/// A command must wait for the second event of its list, then complete, and be of type `kind`.
pub fn expect_held(
    t: &Test<'_>,
    queue: &Queue,
    kind: Option<cl_command_type>,
    enqueue: impl FnOnce(&[&Event]) -> cl::Result<Event>,
) -> Result {
    let (done, hold) = (queue.marker(&[])?, Hold::new(t.context)?);
    done.wait()?;
    let event = enqueue(&[&done, hold.event()])?;
    queue.flush()?;
    hold.pause();
    let status = || event.info::<cl_int>(named!(CL_EVENT_COMMAND_EXECUTION_STATUS));
    let early = status()?;
    if hold.is_closed() {
        t.expect(
            "the status of a held command",
            &early,
            Allowed::between(CL_SUBMITTED, CL_QUEUED),
        )?;
    }
    hold.release()?;
    event.wait()?;
    t.expect_equal("the status of a command that was waited for", &status()?, &[CL_COMPLETE])?;
    let found = event.info(named!(CL_EVENT_COMMAND_TYPE))?;
    kind.map_or(Ok(()), |kind| t.expect_equal("CL_EVENT_COMMAND_TYPE", &found, &[kind]))
}
