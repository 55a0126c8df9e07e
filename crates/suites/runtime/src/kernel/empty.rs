//! Launches of no work-items.

use fixtures::events::expect_to_wait;
use fixtures::features::{OUT_OF_ORDER, V2_1};
use fixtures::kernels::{CommonProgram, ReadyKernel};
use fixtures::out_of_order_queue;
use fixtures::query::expect_value;
use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::cl::{Event, Queue, enqueue, named};
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::newest_common;

const RUNS_NOTHING: Rule = Rule {
    id: "kernel.empty",
    text: "A launch whose global size is NULL or holds a 0 runs no work-item, waits for its wait \
           list, and completes.",
    section: api("clEnqueueNDRangeKernel"),
    binds: Binds::Since(2, 1),
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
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
    let mut cases = Vec::new();
    for (name, shapes) in [("zero_size", ZERO_SIZES), ("null_size", NULL_SIZES)] {
        let in_order = move |t: &Test<'_>| runs_nothing(t, &t.new_queue()?, shapes);
        let out_of_order =
            move |t: &Test<'_>| runs_nothing(t, &out_of_order_queue(t.context, t.device)?, shapes);
        cases.extend([
            Case::new(format!("kernel.empty.{name}.in_order"), RUNS_NOTHING, in_order),
            Case::new(format!("kernel.empty.{name}.out_of_order"), RUNS_NOTHING, out_of_order)
                .requires([OUT_OF_ORDER]),
        ]);
    }
    let finish = |case: Case| {
        case.about("Launches no work-items in 1 to 3 dimensions, and once behind a user event.")
            .call("clEnqueueNDRangeKernel")
            .family("kernel.empty")
            .requires([V2_1])
            .common_program(newest_common())
            .khronos("test_api:zero_sized_enqueue")
    };
    cases.into_iter().map(finish).collect()
}

fn runs_nothing(t: &Test<'_>, queue: &Queue, shapes: Shapes) -> Result {
    let ready = ReadyKernel::new(t)?;
    t.queue.finish()?;
    // SAFETY: the sizes are null or have one entry per dimension.
    let launch = |(work_dim, global): (cl_uint, &[usize]), after: &[&Event]| unsafe {
        enqueue!(clEnqueueNDRangeKernel(queue, &ready.kernel, work_dim, Null, global, Null), after)
    };
    for shape in shapes {
        launch(*shape, &[])?;
        queue.finish()?;
        ready.expect_not_run(t)?;
    }
    let event = expect_to_wait(t, queue, |after| launch(shapes[0], after))?;
    t.go_on(expect_value(t, &event, named!(CL_EVENT_COMMAND_TYPE), CL_COMMAND_NDRANGE_KERNEL))?;
    ready.expect_not_run(t)
}
