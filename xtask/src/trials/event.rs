//! Trials of the groups `queue` and `event`.

use super::{Trial, on};
use crate::drivers::Driver::Intel;

const TRANSFERS: &str = "event.wait_list.copy_buffer event.wait_list.read_buffer";
const CALLBACKS: &str = "event.callback.user_event event.callback.status_passed";
const TIMES: &str =
    "event.profiling.kernel event.profiling.copy_image_2d event.profiled_transfer.uint_image";
const CLOCKS: &str = "event.clock";
const ERRORS: &str =
    "queue.error.finish.null queue.device_default_error.host_queue event.error.set_status.twice";
/// All of them, since whether one chain shows a missed wait depends on how threads are scheduled.
const SEQUENCES: &str = "queue.sequence";

pub const TRIALS: &[Trial] = &[
    on(Intel, "wait_list_cut_at_two", TRANSFERS).short(),
    on(Intel, "copy_reads_when_enqueued", TRANSFERS),
    on(Intel, "copy_drops_tail,enqueues_block", "event.wait_list.copy_buffer"),
    on(Intel, "enqueues_block", TRANSFERS),
    on(Intel, "wait_list_ignored:clEnqueueCopyImage", "event.wait_list.copy_image_2d"),
    on(
        Intel,
        "wait_list_ignored:clEnqueueBarrierWithWaitList",
        "event.order.two_queues.barrier_of_list",
    ),
    on(Intel, "wait_list_ignored:clEnqueueNDRangeKernel", "event.lifetime.released_in_wait_list"),
    on(Intel, "wait_list_ignored:clEnqueueCopyBufferRect", SEQUENCES).saying("CopyRect"),
    on(Intel, "flush_forgotten:clReleaseCommandQueue", "queue.flush.release --timeout 20"),
    on(Intel, "finish_only_flushes", "queue.wait.finish"),
    on(Intel, "set_property_never_refuses", "queue.set_property"),
    on(Intel, "rect_events_have_plain_types", "event.command.*_rect"),
    on(Intel, "submitted_reads_as_queued", "event.user.state"),
    on(Intel, "user_event_error_is_lost", "event.terminated"),
    on(Intel, "running_callbacks_come_at_once", CALLBACKS),
    on(Intel, "profiling_swaps_submit_and_start", TIMES),
    on(Intel, "profiling_counts_ticks", CLOCKS),
    on(Intel, "queue_forgets_profiling_flag", "queue.create.with_properties.on_device"),
    on(Intel, "queue_references_wrap_at_eight", "queue.lifetime.references"),
    on(Intel, "queue_creation_masks_flags", "queue.create_error.legacy.all_flags"),
    on(Intel, "default_queue_is_not_replaced", "queue.device_default"),
    on(Intel, "queue_and_event_errors_are_blurred", ERRORS),
    on(Intel, "contexts_are_bound_to_threads", "queue.threads.own_queues"),
    on(Intel, "queues_are_lazy", "queue.flush queue.sequence.mixed event.order.two_queues"),
    on(Intel, "callbacks_come_late", CALLBACKS),
    on(Intel, "profiling_is_coarse", CLOCKS),
];
