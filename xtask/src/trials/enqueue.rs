//! Trials for the group `enqueue`.

use super::{Trial, on};
use crate::drivers::Driver::Intel;

const CHAINS: &str = "enqueue.flags.wait_kernel.plain enqueue.tree.one.1d --no-join";
const QUEUES: &str = "enqueue.queue.most enqueue.queue.replaced_default";

pub const TRIALS: &[Trial] = &[
    on(Intel, "continue_leaves_loop", "enqueue.block.control_flow --no-join"),
    on(Intel, "child_range_rounds_up_to_eight", "enqueue.child.kernel_function --no-join"),
    on(Intel, "child_loses_its_offset", "enqueue.ndrange.2d"),
    on(Intel, "child_groups_have_at_most_eight", CHAINS),
    on(Intel, "child_groups_have_at_most_eight", "enqueue.child.largest_group* --no-join"),
    on(Intel, "child_does_not_wait_for_kernel", CHAINS),
    on(Intel, "child_wait_list_cut_at_four", "enqueue.event.long_wait_list"),
    on(Intel, "device_marker_waits_for_one", "enqueue.event.marker_after_both"),
    on(Intel, "device_marker_is_refused", "enqueue.event.marker_after_user_event"),
    on(Intel, "captured_times_land_one_late", "enqueue.capture"),
    on(Intel, "parent_completes_at_its_start", "enqueue.host.profiling"),
    on(Intel, "enqueue_failure_has_another_code", "enqueue.refusal.kernel.partial_group"),
    on(Intel, "enqueue_failure_has_another_code", "enqueue.queue.no_default"),
    on(Intel, "default_queue_is_not_replaced", QUEUES),
    on(Intel, "one_device_queue", QUEUES),
    on(
        Intel,
        "device_queue_fills_early",
        "enqueue.event.chain enqueue.tree.all.1d enqueue.capture",
    ),
];
