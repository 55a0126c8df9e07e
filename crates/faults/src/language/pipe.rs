//! Faults in what kernels do with pipes.

use cl::sys::*;

use crate::Fault;
use crate::api::change_device_info;
use crate::intercept::intercept;
use crate::source::{prepend, replace_form};
use crate::trial::{Intel, on};

/// Programs may paste a scope before `builtin`, so they need not mention the whole name.
fn redefine(scope: &str, builtin: &'static str, definition: &str) {
    prepend(builtin, &format!("#define {scope}{builtin}{definition}"));
}

/// In programs that use pipes, each work-item is a sub-group, which reserves as an item does.
fn sub_groups_of_one() {
    let queries = [
        ("get_sub_group_id", "get_local_linear_id()"),
        ("get_num_sub_groups", "(get_local_size(0) * get_local_size(1) * get_local_size(2))"),
        ("get_sub_group_local_id", "0"),
        ("get_sub_group_size", "1"),
    ];
    for (query, answer) in queries {
        prepend("reserve_write_pipe", &format!("#define {query}() {answer}"));
    }
    for builtin in
        ["reserve_write_pipe", "reserve_read_pipe", "commit_write_pipe", "commit_read_pipe"]
    {
        redefine("sub_group_", builtin, &format!(" {builtin}"));
    }
}

/// A call without a reservation makes one of its own.
fn reserve_for_plain_calls() {
    for (builtin, verb) in [("read_pipe", "read"), ("write_pipe", "write")] {
        let statements = format!(
            "{{ int moved = -1; reserve_id_t own = reserve_{verb}_pipe(p, 1); \
            if (is_valid_reserve_id(own)) \
            {{ moved = {builtin}(p, own, 0, packet); commit_{verb}_pipe(p, own); }} moved; }}"
        );
        replace_form(builtin, "p, packet", &statements);
    }
}

/// The first item of a group reserves and commits for all.
fn let_first_item_reserve() {
    for (reserve, commit) in
        [("reserve_read_pipe", "commit_read_pipe"), ("reserve_write_pipe", "commit_write_pipe")]
    {
        let (first, bits) = ("get_local_linear_id() == 0", "*(volatile ulong *)&own");
        let shared = format!(
            "(p, n) ({{ reserve_id_t own; {bits} = 0; if ({first}) own = {reserve}(p, n); \
            {bits} = work_group_broadcast({bits}, 0); own; }})"
        );
        redefine("work_group_", reserve, &shared);
        let joint =
            format!("(p, id) ({{ barrier(CLK_GLOBAL_MEM_FENCE); if ({first}) {commit}(p, id); }})");
        redefine("work_group_", commit, &joint);
    }
}

const EXACT_FITS: &str = "pipe.crowd.work_item pipe.order.*.work_item --no-join";
const TRANSFERS: &str =
    "pipe.transfer.work_item.one_pipe pipe.transfer.work_group.one_pipe --no-join";
const REFUSALS: &str = "pipe.sequence.plain.never_* pipe.sequence.work_item";
const PLAIN_CALLS: &str = "pipe.sequence.plain pipe.sequence.mixed pipe.crowd.plain";
const WORK_GROUPS: &str = "pipe.transfer.work_group.one_pipe pipe.sequence.work_group \
    pipe.crowd.work_group pipe.order.program.work_group pipe.reservations.work_group --no-join";
const SUB_GROUPS: &str = "pipe.transfer.*sub_group*.one_pipe pipe.sequence.sub_group \
    pipe.crowd.work_item pipe.crowd.sub_group pipe.order.*.sub_group --no-join";
const RESERVATIONS: &str = "pipe.reservations.work_item --no-join";

pub const FAULTS: &[Fault] = &[
    Fault::bug("pipe_index_has_five_bits", |_, _| {
        replace_form("read_pipe", "p, id, index, to", "read_pipe(p, id, (index) % 32, to)")
    })
    .tried(&[on(Intel, TRANSFERS)]),
    Fault::bug("pipe_write_hides_full", |_, _| {
        replace_form("write_pipe", "p, from", "max(write_pipe(p, from), 0)")
    })
    .tried(&[on(Intel, REFUSALS)]),
    Fault::bug("pipe_read_refuses_with_one", |_, _| {
        replace_form("read_pipe", "p, to", "(int)(read_pipe(p, to) != 0)")
    })
    .tried(&[on(Intel, REFUSALS)]),
    Fault::bug("pipe_reservation_length_has_16_bits", |_, _| {
        let short = "(p, n) reserve_write_pipe(p, (n) & 0xffff ? (n) & 0xffff : (n))";
        redefine("", "reserve_write_pipe", short)
    })
    .tried(&[on(Intel, REFUSALS)]),
    Fault::bug("pipe_keeps_an_entry_free", |table, _| {
        intercept!(table.clCreatePipe, |next, context, flags, size, packets, list, status| {
            next(
                context,
                flags,
                size,
                if packets > 1 { packets - 1 } else { packets },
                list,
                status,
            )
        });
    })
    .tried(&[
        on(Intel, EXACT_FITS),
        on(Intel, "pipe.transfer.plain.struct --no-join"),
        on(Intel, RESERVATIONS),
        on(Intel, SUB_GROUPS).against("pipe_sub_groups_of_one").beside("pipe_sub_groups_of_one"),
        on(Intel, PLAIN_CALLS)
            .against("pipe_plain_calls_reserve")
            .beside("pipe_plain_calls_reserve"),
        on(Intel, WORK_GROUPS)
            .against("pipe_first_item_reserves")
            .beside("pipe_first_item_reserves"),
    ]),
    // As if a driver's count had only so many bits.
    Fault::bug("pipe_count_wraps", |_, _| {
        redefine("", "get_pipe_num_packets", "(p) (get_pipe_num_packets(p) % 2048)")
    })
    .tried(&[on(Intel, "pipe.count")]),
    Fault::bug("pipe_group_reserves_whole_groups", |_, _| {
        let whole =
            "(p, n) work_group_reserve_write_pipe(p, max((uint)(n), (uint)get_local_size(0)))";
        redefine("work_group_", "reserve_write_pipe", whole)
    })
    .tried(&[on(Intel, TRANSFERS)]),
    Fault::oddity("pipe_refuses_with_other_codes", |_, _| {
        replace_form("read_pipe", "p, to", "read_pipe(p, to) ? INT_MIN : 0");
        replace_form("write_pipe", "p, from", "write_pipe(p, from) ? -7 : 0");
    })
    .tried(&[on(Intel, REFUSALS)]),
    Fault::oddity("pipe_plain_calls_reserve", |_, _| reserve_for_plain_calls())
        .tried(&[on(Intel, PLAIN_CALLS)]),
    Fault::oddity("pipe_first_item_reserves", |_, _| let_first_item_reserve())
        .tried(&[on(Intel, WORK_GROUPS)]),
    Fault::oddity("pipe_sub_groups_of_one", |_, _| sub_groups_of_one())
        .tried(&[on(Intel, SUB_GROUPS)]),
    Fault::oddity("pipe_has_one_reservation", |table, _| {
        change_device_info(table, CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, |most: &mut cl_uint| {
            *most = 1
        })
    })
    .tried(&[on(Intel, RESERVATIONS)]),
];
