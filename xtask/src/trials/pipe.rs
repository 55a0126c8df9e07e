//! Trials for the group `pipe`.

use super::{Trial, on};
use crate::drivers::Driver::Intel;

const TRANSFERS: &str =
    "pipe.transfer.work_item.one_pipe pipe.transfer.work_group.one_pipe --no-join";
const REFUSALS: &str = "pipe.sequence.plain.never_* pipe.sequence.work_item";
const EXACT_FITS: &str = "pipe.crowd.work_item pipe.order.*.work_item --no-join";
const RESERVATIONS: &str = "pipe.reservations.work_item --no-join";
const PLAIN_CALLS: &str = "pipe.sequence.plain pipe.sequence.mixed pipe.crowd.plain";
const WORK_GROUPS: &str = "pipe.transfer.work_group.one_pipe pipe.sequence.work_group \
    pipe.crowd.work_group pipe.order.program.work_group pipe.reservations.work_group --no-join";
const SUB_GROUPS: &str = "pipe.transfer.*sub_group*.one_pipe pipe.sequence.sub_group \
    pipe.crowd.work_item pipe.crowd.sub_group pipe.order.*.sub_group --no-join";

pub const TRIALS: &[Trial] = &[
    on(Intel, "pipe_index_has_five_bits", TRANSFERS),
    on(Intel, "pipe_group_reserves_whole_groups", TRANSFERS),
    on(Intel, "pipe_write_hides_full", REFUSALS),
    on(Intel, "pipe_read_refuses_with_one", REFUSALS),
    on(Intel, "pipe_reservation_length_has_16_bits", REFUSALS),
    on(Intel, "pipe_refuses_with_other_codes", REFUSALS),
    on(Intel, "pipe_keeps_an_entry_free", EXACT_FITS),
    on(Intel, "pipe_keeps_an_entry_free", RESERVATIONS),
    on(Intel, "pipe_has_one_reservation", RESERVATIONS),
    on(Intel, "pipe_sub_groups_of_one", SUB_GROUPS),
    on(Intel, "pipe_sub_groups_of_one,pipe_keeps_an_entry_free", SUB_GROUPS)
        .against("pipe_sub_groups_of_one"),
    on(Intel, "pipe_plain_calls_reserve", PLAIN_CALLS),
    on(Intel, "pipe_plain_calls_reserve,pipe_keeps_an_entry_free", PLAIN_CALLS)
        .against("pipe_plain_calls_reserve"),
    on(Intel, "pipe_first_item_reserves", WORK_GROUPS),
    on(Intel, "pipe_first_item_reserves,pipe_keeps_an_entry_free", WORK_GROUPS)
        .against("pipe_first_item_reserves"),
    on(Intel, "pipe_count_wraps", "pipe.count"),
];
