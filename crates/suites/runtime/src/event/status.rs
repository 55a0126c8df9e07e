//! What the event of each command says of it, and the ways to see it complete.

use fixtures::Site;
use fixtures::command::Kind;
use fixtures::command::table::{
    COMMANDS, Row, WORK_IS_DONE, copying_kernel, enqueue, expect_work_done, legacy_marker,
};
use fixtures::events::{
    backlog, expect_complete, expect_status, expect_to_complete, status, wait_for_all,
};
use fixtures::query::{expect_allowed, expect_handle, expect_size, expect_value};
use harness::cl::sys::*;
use harness::cl::{self, Event, Info, Version, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Hold, Result, Test};

const COMPLETES: Rule = Rule {
    id: "event.command.completes",
    text: "A command's event has a valid status from the start, and has CL_COMPLETE after \
           clWaitForEvents, after clFinish, and in the end after clFlush.",
    section: api("CL_EVENT_COMMAND_EXECUTION_STATUS"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
};

const OWNERS: Rule = Rule {
    id: "event.command.owners",
    text: "A command's event gives the command's queue and context, and has a reference.",
    section: api("event-info-table"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const COMMAND_TYPE: Rule = Rule {
    id: "event.command.type",
    text: "CL_EVENT_COMMAND_TYPE is the type listed for the function that made the event.",
    section: api("event-command-type-table"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

type Wait = fn(&Test<'_>, &Event) -> Result;

const WAITS: [(&str, Wait); 3] = [
    ("wait", |_, event| Ok(event.wait()?)),
    ("finish", |t, _| Ok(t.queue.finish()?)),
    ("flush", |t, event| {
        t.queue.flush()?;
        expect_to_complete(t, "a flushed command", event)?;
        // Seeing the status is no synchronization point.
        Ok(event.wait()?)
    }),
];

pub fn cases() -> Vec<Case> {
    let case = |row: &'static Row| {
        let tests = match row.kind {
            Kind::NdRangeKernel => {
                "get_execute_status get_info wait_for_execute flush finish_execute"
            }
            Kind::ReadBuffer => "get_read_array_status wait_for_array finish_array",
            Kind::WriteBuffer => "get_write_array_status wait_for_array finish_array",
            _ => "",
        };
        let case = row.case("event.command", COMPLETES, completes).about(format!(
            "Waits for {} in three ways, and then checks its event and its work.",
            row.kind.function()
        ));
        let claims = tests.split_whitespace().map(|test| format!("test_events:event_{test}"));
        claims.fold(case.also([WORK_IS_DONE, OWNERS, COMMAND_TYPE]), Case::khronos)
    };
    let legacy = Case::new("event.command.legacy_marker", COMPLETES, |t| {
        let event = legacy_marker(&t.queue)?;
        event.wait()?;
        t.go_on(expect_complete(t, "a marker that was waited for", &event))?;
        expect_queries(t, &event, Kind::Marker)
    })
    .about("Waits for the event of clEnqueueMarker, and then queries it.")
    .also([OWNERS, COMMAND_TYPE])
    .call("clEnqueueMarker")
    .family("event.command");
    let held = Case::new("event.command.while_held", OWNERS, while_held)
        .about("Queries the event of each command while that is held, and again once it is done.")
        .also([COMMAND_TYPE, WORK_IS_DONE])
        .program(copying_kernel())
        .family("event.command");
    COMMANDS.iter().map(case).chain([legacy, held]).collect()
}

/// Which type is right is for the command's own case to judge.
fn while_held(t: &Test<'_>) -> Result {
    for row in COMMANDS {
        if !row.is_supported(t)? {
            continue;
        }
        t.variant(row.name, || {
            let (mut prepared, hold) = (row.prepare(t)?, Hold::new(t.context)?);
            let event = enqueue(&mut prepared, &t.queue, &[hold.event()])?;
            let (owners, query) = (expect_owners(t, &event), named!(CL_EVENT_COMMAND_TYPE));
            let early = event.info::<cl_command_type>(query);
            hold.release()?;
            event.wait()?;
            let (early, late): (_, cl_command_type) = (early?, event.get(query)?);
            let what = "CL_EVENT_COMMAND_TYPE of a held command, beside its later answer";
            t.go_on(t.under(&COMMAND_TYPE, || t.expect_equal(what, &early, &[late])))?;
            expect_work_done(t, prepared).and(owners)
        })?;
    }
    Ok(())
}

fn completes(t: &Test<'_>, row: &'static Row) -> Result {
    for (name, wait) in WAITS {
        t.variant(name, || {
            let mut prepared = row.prepare(t)?;
            let event = prepared.enqueue()?;
            let first_status = status(&event)?;
            wait(t, &event)?;
            let any_status = Allowed::between(CL_COMPLETE, CL_QUEUED);
            t.go_on(expect_status(
                t,
                "the status right after the enqueue",
                &first_status,
                any_status,
            ))?;
            expect_complete(t, format_args!("the command after {name}"), &event)?;
            expect_work_done(t, prepared)?;
            expect_queries(t, &event, row.kind)
        })?;
    }
    if matches!(row.kind, Kind::NdRangeKernel | Kind::ReadBuffer | Kind::WriteBuffer) {
        t.variant("wait_behind_work", || behind_work(t, row, wait_for_all))?;
        t.variant("finish_behind_work", || behind_work(t, row, |_| t.queue.finish()))?;
    }
    Ok(())
}

/// A small command may be over before a wait that does not wait has returned.
fn behind_work(t: &Test<'_>, row: &Row, wait: impl Fn(&[&Event]) -> cl::Result<()>) -> Result {
    let (mut prepared, first) = (row.prepare_large(t)?, t.queue.marker(&[])?);
    backlog(&Site::of(t)?)?;
    let event = prepared.enqueue()?;
    let answers = [
        (named!(CL_EVENT_COMMAND_QUEUE), size_of::<usize>()),
        (named!(CL_EVENT_CONTEXT), size_of::<usize>()),
        (named!(CL_EVENT_COMMAND_TYPE), 4),
        (named!(CL_EVENT_REFERENCE_COUNT), 4),
    ];
    for (query, bytes) in answers {
        t.go_on(t.under(&OWNERS, || expect_size(t, &event, query, bytes)))?;
    }
    t.go_on(expect_queries(t, &event, row.kind))?;
    wait(&[&first, &event])?;
    let verdict = expect_complete(t, "a command behind other work, after the wait", &event);
    event.wait()?;
    expect_work_done(t, prepared).and(verdict)
}

fn expect_owners(t: &Test<'_>, event: &Event) -> Result {
    t.under(&OWNERS, || {
        expect_handle(t, event, named!(CL_EVENT_COMMAND_QUEUE), &t.queue)?;
        expect_handle(t, event, named!(CL_EVENT_CONTEXT), t.context)?;
        let some = Allowed::between(1, cl_uint::MAX);
        expect_allowed(t, event, named!(CL_EVENT_REFERENCE_COUNT), some)
    })
}

fn expect_queries(t: &Test<'_>, event: &Event, kind: Kind) -> Result {
    t.go_on(expect_owners(t, event))?;
    // Before 3.0 this command may have any type.
    if kind == Kind::SvmMigrate && t.version < Version(3, 0) {
        return Ok(());
    }
    let expected = kind.command_type().value;
    t.under(&COMMAND_TYPE, || expect_value(t, event, named!(CL_EVENT_COMMAND_TYPE), expected))
}
