//! Markers, barriers and waits that must be refused, for their list of events or for their queue.

use fixtures::Site;
use fixtures::arguments::{List, kept};
use fixtures::command::Submission;
use fixtures::errors::{Call, Enqueue, ValidCall, change, enqueue_rows, row};
use fixtures::events::{ended_event, expect_complete};
use fixtures::one_handle::host_queue_rows;
use harness::cl::arg::{Null, Pointer, Spelled};
use harness::cl::sys::*;
use harness::cl::{self, Host, call};
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use Function::*;

const NO_EVENT: Rule = Rule {
    id: "event.error.no_event",
    text: "A refused enqueue gives no event, and later commands of the queue still complete.",
    section: api("event-objects"),
    binds: Binds::Always,
    harm: Harm::InvalidCall,
    khronos: Khronos::Also,
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Function {
    Marker,
    Barrier,
    LegacyMarker,
    LegacyBarrier,
    EnqueueWait,
    Wait,
}

/// Each function takes some of the arguments.
struct Synchronize {
    function: Function,
    submission: Submission,
    event: Pointer,
    /// What `event` points to.
    returned: Host<usize>,
}

type Row = fixtures::errors::Row<Synchronize>;

impl Call for Synchronize {
    fn make(&mut self) -> cl::Result<()> {
        let Submission { queue, wait_list, .. } = &self.submission;
        let (queue, count, list) = (queue.clone(), wait_list.count, &wait_list.array());
        let event = self.event.cast_mut();
        // SAFETY: the list is null or holds its count, and the event is null or has room.
        unsafe {
            match self.function {
                Marker => call!(clEnqueueMarkerWithWaitList(queue, count, list, event)),
                Barrier => call!(clEnqueueBarrierWithWaitList(queue, count, list, event)),
                LegacyMarker => call!(clEnqueueMarker(queue, event)),
                LegacyBarrier => call!(clEnqueueBarrier(queue)),
                EnqueueWait => call!(clEnqueueWaitForEvents(queue, count, list)),
                Wait => call!(clWaitForEvents(count, list)),
            }
        }
    }

    fn after_valid_call(self, _: &Test<'_>) -> Result<Option<Self>> {
        let spelling = format!("*(cl_event *)({})", self.returned.view().place());
        let event: Pointer = Spelled(self.returned.values()[0] as cl_event, spelling);
        if !event.0.is_null() {
            // SAFETY: the call gave this reference.
            unsafe { call!(clReleaseEvent(event)) }?;
        }
        Ok(None)
    }

    fn expect_unchanged(&mut self, t: &Test<'_>) -> Result {
        t.under(&NO_EVENT, || {
            t.expect_pointer("the event of a refused call", self.returned.view(), Null)?;
            let marker = t.queue.marker(&[])?;
            marker.wait()?;
            expect_complete(t, "a marker after the refused call", &marker)
        })
    }
}

impl Enqueue for Synchronize {
    fn submission(&mut self) -> &mut Submission {
        &mut self.submission
    }
}

impl Function {
    /// The word in the names of its cases, and its own name.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Marker => ("marker", "clEnqueueMarkerWithWaitList"),
            Barrier => ("barrier", "clEnqueueBarrierWithWaitList"),
            LegacyMarker => ("legacy_marker", "clEnqueueMarker"),
            LegacyBarrier => ("legacy_barrier", "clEnqueueBarrier"),
            EnqueueWait => ("enqueue_wait", "clEnqueueWaitForEvents"),
            Wait => ("wait", "clWaitForEvents"),
        }
    }

    fn cases(self, family: &str, rows: impl IntoIterator<Item = Row>) -> Vec<Case> {
        let (word, name) = self.names();
        let valid = ValidCall::new(name, move |t| {
            let complete = || ended_event(t.context, CL_COMPLETE).map(|event| kept(t, event));
            let wait_list = List::of([complete()?, complete()?]);
            let submission = Submission { wait_list, ..Submission::new(&Site::of(t)?) };
            let returned = Host::of(&[0]);
            Ok(Synchronize { function: self, submission, event: returned.address(0), returned })
        });
        // Khronos tries only markers, and no handle of the wrong kind or device queue.
        let claim = |row: Row| match (self, row.binds, row.requires) {
            (Marker, Binds::Always, []) => {
                let claims = &["test_api:negative_enqueue_marker_with_wait_list"];
                Row { khronos: Khronos::Also, claims, ..row }
            }
            _ => row,
        };
        let cases = valid.cases(&format!("{family}.{word}"), rows.into_iter().map(claim));
        cases.into_iter().map(|case| case.family(family).also([NO_EVENT])).collect()
    }
}

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for function in [Marker, Barrier, LegacyMarker, LegacyBarrier, EnqueueWait] {
        let [null, wrong_kind, mut on_device]: [Row; 3] =
            host_queue_rows(|call| &mut call.submission.queue);
        // Before 3.0, the deprecated functions are described only by texts without device queues.
        if !matches!(function, Marker | Barrier) {
            on_device.binds = Binds::Since(3, 0);
        }
        cases.extend(function.cases("queue.error", [null, wrong_kind, on_device]));
    }
    for function in [Marker, Barrier, EnqueueWait, Wait] {
        cases.extend(function.cases("event.error", list_rows(function)));
    }
    let null_event = Row {
        name: "null_event",
        when: "event is NULL, though the description of that parameter allows it",
        codes: &[CL_INVALID_VALUE],
        change: change(|_, call: &mut Synchronize| call.event = Pointer::null()),
        binds: Binds::Never,
        ..row()
    };
    cases.extend(LegacyMarker.cases("event.error", [null_event]));
    cases
}

#[rustfmt::skip]
fn list_rows(function: Function) -> Vec<Row> {
    let has_wait_list = matches!(function, Marker | Barrier);
    let codes = if has_wait_list { &[CL_INVALID_EVENT_WAIT_LIST] } else { &[CL_INVALID_VALUE] };
    let mut rows = vec![
        Row { name: "null_list", when: "the list of events is NULL, and its count is not 0", codes,
              change: change(|_, call: &mut Synchronize| call.submission.wait_list.items.clear()),
              ..row() },
        Row { name: "zero_count", when: "a list of events is given, with a count of 0", codes,
              change: change(|_, call: &mut Synchronize| call.submission.wait_list.count = 0),
              ..row() },
    ];
    // `errors` has the bad events of `clWaitForEvents`, and `clEnqueueWaitForEvents` lists none.
    let [null_event, wrong_kind_event] =
        if has_wait_list { ["null_event", "wrong_kind_of_event"] } else { ["", ""] };
    rows.extend(enqueue_rows(&[
        ("null_queue", ""), ("wrong_kind_queue", ""), ("wait_list_length", ""),
        ("null_event", null_event), ("wrong_kind_event", wrong_kind_event),
        ("foreign_event", "other_context"),
    ]));
    rows
}
