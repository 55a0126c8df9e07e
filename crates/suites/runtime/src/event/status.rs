//! What the event of each command says of it, and the ways to see it complete.

use harness::cl::sys::*;
use harness::cl::{Event, Info, Version, named};
use harness::oracle::Allowed;
use harness::{Case, Result, Test};

use super::calls::{expect_complete, expect_to_complete, legacy_marker, status};
use super::commands::{COMMANDS, Command};
use super::stage::Stage;
use super::{EVENTS, claiming};

type Ending = fn(&Test<'_>, &Event) -> Result;

const ENDINGS: [(&str, Ending); 3] = [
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
    let case = |command: &'static Command| {
        let tests = match command.name {
            "kernel" => {
                "event_get_execute_status event_get_info event_wait_for_execute event_flush \
                 event_finish_execute"
            }
            "read_buffer" => "event_get_read_array_status event_wait_for_array event_finish_array",
            "write_buffer" => {
                "event_get_write_array_status event_wait_for_array event_finish_array"
            }
            _ => "",
        };
        claiming(command.case("event.command", EVENTS, completes), "test_events", tests)
    };
    let legacy = Case::new("event.command.legacy_marker", "API 5.12", |t| {
        let event = legacy_marker(&t.queue)?;
        event.wait()?;
        expect_complete(t, "a marker that was waited for", &event)?;
        expect_origin(t, &event, Some(CL_COMMAND_MARKER))
    });
    let legacy = legacy.family("event.command").khronos("test_events:event_enqueue_marker");
    COMMANDS.iter().map(case).chain([legacy]).collect()
}

fn completes(t: &Test<'_>, command: &'static Command) -> Result {
    let is_type_free =
        command.kind.value == CL_COMMAND_SVM_MIGRATE_MEM && t.version < Version(3, 0);
    for (name, ending) in ENDINGS {
        t.variant(name, || {
            let stage = Stage::new(t, command)?;
            let event = stage.enqueue(&t.queue, &[])?;
            let first_status = status(&event)?;
            ending(t, &event)?;
            t.expect("the first status", &first_status, Allowed::between(CL_COMPLETE, CL_QUEUED))?;
            expect_complete(t, format_args!("the command after {name}"), &event)?;
            Stage::check(stage, t)?;
            expect_origin(t, &event, (!is_type_free).then_some(command.kind.value))
        })?;
    }
    Ok(())
}

fn expect_origin(t: &Test<'_>, event: &Event, kind: Option<cl_command_type>) -> Result {
    let queue = event.info(named!(CL_EVENT_COMMAND_QUEUE))?;
    t.expect_pointer("CL_EVENT_COMMAND_QUEUE", queue.view(), &t.queue)?;
    t.expect_pointer("CL_EVENT_CONTEXT", event.info(named!(CL_EVENT_CONTEXT))?.view(), t.context)?;
    let references = event.info(named!(CL_EVENT_REFERENCE_COUNT))?;
    t.expect("CL_EVENT_REFERENCE_COUNT", &references, Allowed::between(1, cl_uint::MAX))?;
    let found = event.info(named!(CL_EVENT_COMMAND_TYPE))?;
    kind.map_or(Ok(()), |kind| t.expect("CL_EVENT_COMMAND_TYPE", &found, Allowed::exactly(kind)))
}
