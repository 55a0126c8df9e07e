//! Faults in kernels that enqueue kernels.

use cl::sys::*;

use crate::Fault;
use crate::api::change_device_info;
use crate::intercept::intercept;
use crate::source::{prepend, replace_form};
use crate::trial::{Intel, on};

const CHAINS: &str = "enqueue.flags.wait_kernel.plain enqueue.tree.one.1d --no-join";
const QUEUES: &str = "enqueue.queue.most enqueue.queue.replaced_default";

pub const FAULTS: &[Fault] = &[
    Fault::bug("child_loses_its_offset", |_, _| {
        replace_form("ndrange_2D", "offset, all, group", "ndrange_2D(all, group)")
    })
    .tried(&[on(Intel, "enqueue.ndrange.2d")]),
    Fault::bug("child_groups_have_at_most_eight", |_, _| {
        replace_form("ndrange_1D", "all, group", "ndrange_1D(all, min((size_t)(group), (size_t)8))")
    })
    .tried(&[on(Intel, CHAINS), on(Intel, "enqueue.child.largest_group* --no-join")]),
    Fault::bug("child_range_rounds_up_to_eight", |_, _| {
        replace_form("ndrange_1D", "all", "ndrange_1D((all) > 1 ? ((all) + 7) / 8 * 8 : 1)")
    })
    .tried(&[on(Intel, "enqueue.child.kernel_function --no-join")]),
    Fault::bug("child_wait_list_cut_at_four", |_, _| {
        let call = "enqueue_kernel(q, f, r, min((uint)(n), 4u), list, event, b)";
        replace_form("enqueue_kernel", "q, f, r, n, list, event, b", call)
    })
    .tried(&[on(Intel, "enqueue.event.long_wait_list")]),
    Fault::bug("child_does_not_wait_for_kernel", |_, _| {
        let flag = "CLK_ENQUEUE_FLAGS_WAIT_KERNEL";
        prepend(flag, &format!("#undef {flag}\n#define {flag} CLK_ENQUEUE_FLAGS_NO_WAIT"))
    })
    .tried(&[on(Intel, CHAINS)]),
    // The compiler's header and the runtime disagree.
    Fault::bug("enqueue_failure_has_another_code", |_, _| {
        prepend(
            "CLK_ENQUEUE_FAILURE",
            "#undef CLK_ENQUEUE_FAILURE\n#define CLK_ENQUEUE_FAILURE -53",
        )
    })
    .tried(&[
        on(Intel, "enqueue.refusal.kernel.partial_group"),
        on(Intel, "enqueue.queue.no_default"),
    ]),
    Fault::bug("device_marker_waits_for_one", |_, _| {
        let call = "enqueue_marker(q, min((uint)(n), 1u), list, event)";
        replace_form("enqueue_marker", "q, n, list, event", call)
    })
    .tried(&[on(Intel, "enqueue.event.marker_after_both")]),
    Fault::bug("device_marker_is_refused", |_, _| {
        replace_form("enqueue_marker", "q, n, list, event", "CLK_ENQUEUE_FAILURE")
    })
    .tried(&[on(Intel, "enqueue.event.marker_after_user_event")]),
    Fault::bug("captured_times_land_one_late", |_, _| {
        let call = "capture_event_profiling_info(event, name, (global ulong *)(to) + 1)";
        replace_form("capture_event_profiling_info", "event, name, to", call)
    })
    .tried(&[on(Intel, "enqueue.capture")]),
    Fault::bug("parent_completes_at_its_start", |table, _| {
        intercept!(table.clGetEventProfilingInfo, |next, event, query, size, value, size_ret| {
            let is_complete = query == CL_PROFILING_COMMAND_COMPLETE;
            let query = if is_complete { CL_PROFILING_COMMAND_START } else { query };
            next(event, query, size, value, size_ret)
        });
    })
    .tried(&[on(Intel, "enqueue.host.profiling")]),
    Fault::bug("device_queue_size_is_signed", |table, _| {
        intercept!(
            table.clCreateCommandQueueWithProperties,
            |next, context, device, list, status| {
                let pairs = (0..).step_by(2).map(|at| list.wrapping_add(at));
                let mut pairs = pairs.take_while(|pair| !list.is_null() && **pair != 0);
                if pairs.any(|pair| *pair == CL_QUEUE_SIZE.into() && (*pair.add(1) as i32) < 0) {
                    status.as_mut().into_iter().for_each(|status| *status = CL_INVALID_VALUE);
                    return std::ptr::null_mut();
                }
                next(context, device, list, status)
            }
        );
    })
    .tried(&[on(Intel, "enqueue.queue.largest")]),
    Fault::oddity("device_queue_fills_early", |_, _| {
        let is_full = "get_global_id(0) == 5 ? CLK_ENQUEUE_FAILURE :";
        prepend("enqueue_kernel", &format!("#define enqueue_kernel {is_full} enqueue_kernel"))
    })
    .tried(&[on(Intel, "enqueue.event.chain enqueue.tree.all.1d enqueue.capture")]),
    Fault::oddity("one_device_queue", |table, _| {
        change_device_info(table, CL_DEVICE_MAX_ON_DEVICE_QUEUES, |most: &mut cl_uint| *most = 1)
    })
    .tried(&[on(Intel, QUEUES)]),
];
