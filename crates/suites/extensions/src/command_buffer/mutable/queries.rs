//! What a mutable command says about itself, before and after an update.

use fixtures::Site;
use fixtures::command::Command;
use fixtures::command_buffer::{Slot, fit_site, updatable_fields};
use fixtures::kernels::kernel;
use fixtures::properties::PropertyList;
use fixtures::query::{Answer, expect_handle, expect_value};
use harness::cl::sys::*;
use harness::cl::{NdRange, named};
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::claims;
use super::dispatch::{Change, Dispatches, State, case, mutable, updatable};

const IDENTITY: Rule = Rule {
    id: "command_buffer.mutable_info.identity",
    text: "A mutable command gives the queue, command-buffer, type, kernel and properties that it \
           was recorded with.",
    section: api("mutable-command-info-table"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const RANGE: Rule = Rule {
    id: "command_buffer.mutable_info.range",
    text: "A mutable command gives, for each of its dimensions, the offset and sizes of its \
           recording or of its latest update.",
    ..IDENTITY
};

const NOT_GIVEN: Rule = Rule {
    id: "command_buffer.mutable_info.not_given",
    text: "A mutable command gives no properties, and zeros for its offset and local size, if it \
           was given none.",
    khronos: Khronos::Not,
    ..IDENTITY
};

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let cases = [
        claims(case("mutable_info", "identity", IDENTITY, &[], identity)
            .about("Asks each of two launches what it is, and what it belongs to."),
            "mutable_command_info_queue mutable_command_info_buffer mutable_command_info_type \
             mutable_command_kernel"),
        claims(case("mutable_info", "properties", IDENTITY, &[], properties)
            .about("Asks for the properties of launches with all updatable fields, and with one."),
            "mutable_command_properties_array"),
        claims(case("mutable_info", "range", RANGE, &[], range)
            .about("Asks for the range of a launch, before and after an update."),
            "mutable_command_dimensions mutable_command_info_global_work_offset \
             mutable_command_info_global_work_size mutable_command_info_local_work_size \
             mutable_dispatch_global_offset mutable_dispatch_global_size mutable_dispatch_local_size \
             mutable_command_full_dispatch"),
        case("mutable_info", "no_properties", NOT_GIVEN, &[], |t| expect_properties(t, PropertyList::default()))
            .about("Asks for the properties of a launch that was given none."),
        case("mutable_info", "range_not_given", NOT_GIVEN, &[], range_not_given)
            .about("Asks for the offset and the local size of a launch that was given neither."),
    ];
    cases.map(|case| case.call("clGetMutableCommandInfoKHR")).into()
}

fn identity(t: &Test<'_>) -> Result {
    let mut all = Dispatches::empty(t, &fit_site(&Site::of(t)?, 0)?, &mutable())?;
    all.record(t, State::first(1), updatable(updatable_fields(t.device)?))?;
    all.record_kernel(kernel(t, "nothing")?, State::bare(1), PropertyList::default())?;
    expect_identities(t, &all)?;
    all.recording.finalize()?;
    expect_identities(t, &all)
}

fn expect_identities(t: &Test<'_>, all: &Dispatches) -> Result {
    let recording = &all.recording;
    for (command, kernel) in all.commands.iter().zip(&all.kernels) {
        let query = named!(CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR);
        t.go_on(expect_handle(t, command, query, recording.site.queue()))?;
        let query = named!(CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR);
        t.go_on(expect_handle(t, command, query, &recording.command_buffer))?;
        let query = named!(CL_MUTABLE_COMMAND_COMMAND_TYPE_KHR);
        t.go_on(expect_value(t, command, query, CL_COMMAND_NDRANGE_KERNEL))?;
        t.go_on(expect_handle(t, command, named!(CL_MUTABLE_DISPATCH_KERNEL_KHR), kernel))?;
    }
    Ok(())
}

fn properties(t: &Test<'_>) -> Result {
    let fields = updatable_fields(t.device)?;
    let lowest = fields & fields.wrapping_neg();
    [("all_fields", fields), ("one_field", lowest)]
        .into_iter()
        .try_for_each(|(name, fields)| t.variant(name, || expect_properties(t, updatable(fields))))
}

fn expect_properties(t: &Test<'_>, list: PropertyList) -> Result {
    let mut all = Dispatches::empty(t, &fit_site(&Site::of(t)?, 0)?, &mutable())?;
    all.record(t, State::first(1), list.clone())?;
    let query = fixtures::arguments::declared(named!(CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR));
    Answer::ask(t, &all.commands[0], query)?.is_properties(&list)
}

/// An empty part of `range` is not asked for.
fn expect_range(t: &Test<'_>, command: &impl harness::cl::Info, range: &NdRange) -> Result {
    let dimensions = range.global.len() as cl_uint;
    t.go_on(expect_value(t, command, named!(CL_MUTABLE_DISPATCH_DIMENSIONS_KHR), dimensions))?;
    for (query, sizes) in [
        (named!(CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR), &range.offset),
        (named!(CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR), &range.global),
        (named!(CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR), &range.local),
    ] {
        if !sizes.is_empty() {
            t.go_on(Answer::ask(t, command, query)?.is_list(sizes))?;
        }
    }
    Ok(())
}

fn range(t: &Test<'_>) -> Result {
    let fields = updatable_fields(t.device)?;
    let mut changes =
        vec![Change::Offset([5, 2, 0]), Change::Global([8, 12, 4]), Change::Local([1, 2, 2])];
    changes.retain(|change| change.field() & fields != 0);
    let check = |first: State, properties: PropertyList| {
        let mut all = Dispatches::empty(t, &fit_site(&Site::of(t)?, 0)?, &mutable())?;
        all.record(t, first, properties)?;
        expect_range(t, &all.commands[0], &first.given_range())?;
        all.recording.finalize()?;
        expect_range(t, &all.commands[0], &first.given_range())?;
        all.update(&[(0, &changes)])?;
        let updated =
            if first.is_bare { all.config(0, &changes).range } else { all.states[0].range() };
        expect_range(
            t,
            &all.commands[0],
            &NdRange { global: all.states[0].range().global, ..updated },
        )
    };
    (1..=3).try_for_each(|it| {
        t.variant(format_args!("{it}d"), || check(State::first(it), updatable(fields)))?;
        t.variant(format_args!("{it}d-bare"), || check(State::bare(it), PropertyList::default()))
    })
}

fn range_not_given(t: &Test<'_>) -> Result {
    let all = Dispatches::empty(t, &fit_site(&Site::of(t)?, 0)?, &mutable())?;
    let (kernel, range) = (all.kernel(t, &State::first(2))?, NdRange::of(&[6, 4]));
    let launch = Command::launch(&all.recording.site, &kernel, range.clone());
    let (_, command) = Slot::after(&all.recording, &[]).record_mutable(&launch)?;
    expect_range(t, &command, &NdRange { local: vec![0; 2], offset: vec![0; 2], ..range })
}
