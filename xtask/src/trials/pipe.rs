//! Trials for the group `pipe`.

use super::{Trial, on};
use crate::drivers::Driver::Intel;

const TRANSFERS: &str =
    "pipe.transfer.work_item.one_pipe pipe.transfer.work_group.one_pipe --no-join";
const REFUSALS: &str = "pipe.sequence.plain.never_* pipe.sequence.work_item";
const EXACT_FITS: &str = "pipe.crowd.work_item pipe.order.*.work_item --no-join";
const RESERVATIONS: &str = "pipe.reservations.work_item --no-join";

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
    on(Intel, "pipe_count_wraps", "pipe.count"),
];
