//! Errors of `clEnqueueCommandBufferKHR`.

use std::rc::Rc;

use fixtures::arguments::{List, handle};
use fixtures::command::Submission;
use fixtures::command_buffer::{Recording, enqueue, fit_site, is_since};
use fixtures::devices::Devices;
use fixtures::errors::{
    self, ValidCall, Variants, change, enqueue_rows, error_case, row, set, variants,
};
use fixtures::features::TWO_DEVICES;
use fixtures::{Site, features};
use harness::cl::arg::Pointer;
use harness::cl::sys::*;
use harness::rules::prelude::*;
use harness::{Case, Hold, Result, Test, cl};

use super::creation::{UNFIT_QUEUES, kept_queue, unfit_properties};
use super::negative;
use crate::command_buffer::blends::{Blends, with_kernel};
use crate::command_buffer::substitution::ANY_SUBSTITUTE;

type Row = errors::Row<Call>;

features! {
    ONLY_SAME_PROPERTIES OnlyFor "a revision before 0.9.7" |d, _| Ok(!is_since(d, [0, 9, 7])?);
    HAS_PENDING_STATE OnlyFor "a revision before 0.9.8" |d, _| Ok(!is_since(d, [0, 9, 8])?);
}

struct Call {
    /// First, so that it ends before any object is released.
    hold: Option<Hold>,
    command_buffer: Pointer,
    submission: Submission,
    /// In place of a list of the submission's queue.
    queues: Option<List>,
    /// If so, `queues` is `NULL` until a row substitutes a queue.
    is_empty: bool,
    other_codes: Vec<cl_int>,
    recording: Rc<Recording>,
    blends: Blends,
}

impl Call {
    fn new(blends: Blends, is_empty: bool) -> Result<Call> {
        let recording = Recording::new(blends.site())?;
        let submission = Submission::new(&recording.site);
        let (hold, queues, other_codes) = (None, None, Vec::new());
        let command_buffer = Pointer::null();
        let mut call = Call {
            hold,
            command_buffer,
            submission,
            queues,
            is_empty,
            other_codes,
            recording,
            blends,
        };
        call.record(call.recording.clone())?;
        call.recording.finalize()?;
        Ok(call)
    }

    /// Makes `recording` the call's own, and leaves it to be finalized.
    fn record(&mut self, recording: Rc<Recording>) -> Result {
        if !self.is_empty {
            recording.record(&self.blends.command(0), &[])?;
        }
        self.command_buffer = handle(&recording.command_buffer);
        set(&mut self.recording, recording)
    }

    /// Until 0.9.7, a queue that differs in anything was incompatible.
    fn substitute(&mut self, t: &Test<'_>, site: Site) -> Result {
        if !is_since(t.device, [0, 9, 7])? {
            self.other_codes.push(CL_INCOMPATIBLE_COMMAND_QUEUE_KHR);
        }
        set(&mut self.submission.queue, kept_queue(t, site))
    }
}

impl errors::Call for Call {
    fn make(&mut self) -> cl::Result<()> {
        let queue = self.submission.queue.clone();
        let is_named = !self.is_empty || queue.0 != handle(self.recording.site.queue()).0;
        let queues = self.queues.clone().unwrap_or(List::of(is_named.then_some(queue)));
        let functions = self.recording.command_buffer.functions();
        enqueue(functions, self.command_buffer.clone(), &queues, &self.submission.wait_list)
            .map(drop)
    }

    fn after_valid_call(self, _: &Test<'_>) -> Result<Option<Self>> {
        self.recording.site.queue().finish()?;
        Ok(None)
    }

    fn other_codes(&self) -> Vec<cl_int> {
        self.other_codes.clone()
    }

    fn expect_unchanged(&mut self, t: &Test<'_>) -> Result {
        let pending = self.hold.take().map(Hold::release).transpose()?;
        self.recording.site.queue().finish()?;
        self.blends.expect_ran(t, pending.map_or(&[], |()| &[0]), "after a refused enqueue")
    }
}

impl errors::Enqueue for Call {
    fn submission(&mut self) -> &mut Submission {
        &mut self.submission
    }
}

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let function = "clEnqueueCommandBufferKHR";
    let valid = ValidCall::new(function, |t| Call::new(Blends::new(t, 1)?, false));
    let empty = ValidCall::new(function, |t| Call::new(Blends::new(t, 1)?, true)).variant("empty");
    let mut rows = vec![
        Row { name: "null_command_buffer", when: "command_buffer is NULL",
            codes: &[CL_INVALID_COMMAND_BUFFER_KHR], claims: negative!("enqueue_command_buffer_invalid_command_buffer"),
            change: change(|_, call: &mut Call| call.command_buffer = Pointer::null()), ..row() },
        Row { name: "not_finalized", when: "command_buffer has not been finalized",
            codes: &[CL_INVALID_OPERATION], claims: negative!("enqueue_command_buffer_not_finalized"),
            change: change(not_finalized), ..row() },
        Row { name: "pending", when: "command_buffer is pending, and was not made for simultaneous use",
            codes: &[CL_INVALID_OPERATION], requires: &[HAS_PENDING_STATE], change: change(pending), ..row() },
        Row { name: "queue_count", when: "only one of queues and num_queues is given",
            codes: &[CL_INVALID_VALUE], claims: negative!("enqueue_command_buffer_null_queues_num_queues"),
            change: variants(|v| {
                v.refuses("no_list", |call: &mut Call| call.queues = Some(List { count: 1, items: Vec::new() }))?;
                v.refuses("no_count", |call| {
                    call.queues = Some(List { count: 0, items: vec![call.submission.queue.clone()] })
                })
            }), ..row() },
        Row { name: "more_queues", when: "num_queues is more than command_buffer was created with",
            codes: &[CL_INVALID_VALUE],
            claims: negative!("enqueue_command_buffer_num_queues_not_zero_different_while_buffer_creation"),
            change: change(|t, call: &mut Call| {
                let second = kept_queue(t, fit_site(call.blends.site(), 0)?);
                set(&mut call.queues, Some(List::of([call.submission.queue.clone(), second])))
            }), ..row() },
        Row { name: "foreign_queue", when: "a queue is of another context", codes: &[CL_INVALID_CONTEXT],
            claims: negative!("enqueue_queue_with_different_context"),
            change: change(|t, call: &mut Call| call.substitute(t, fit_site(&Site::apart(t)?, 0)?)), ..row() },
        Row { name: "unfit_queue", when: "a queue lacks a required property, or has an unsupported one",
            codes: &[CL_INCOMPATIBLE_COMMAND_QUEUE_KHR], requires: &[UNFIT_QUEUES],
            claims: negative!("enqueue_queue_without_reqd_properties", "enqueue_with_unsupported_queue_property"),
            change: variants(unfit_queues), ..row() },
        // The specification speaks only of the queues that are given.
        Row { name: "unfit_own_queue", when: "queues is NULL, and the command-buffer was created with an unfit queue",
            codes: &[CL_INCOMPATIBLE_COMMAND_QUEUE_KHR], requires: &[UNFIT_QUEUES, ANY_SUBSTITUTE],
            binds: Binds::Never, khronos: Khronos::Only,
            claims: negative!("enqueue_queue_without_reqd_properties", "enqueue_with_unsupported_queue_property"),
            change: variants(|v| unfit_own_queues(v, false)), ..row() },
        Row { name: "other_properties", when: "a queue has other properties than the one that it stands for",
            codes: &[CL_INCOMPATIBLE_COMMAND_QUEUE_KHR], requires: &[ONLY_SAME_PROPERTIES],
            change: change(other_properties), ..row() },
    ];
    rows.extend(enqueue_rows(&[]).into_iter().map(|row| {
        let claims: &[&str] = match row.name {
            "null_queue" => negative!("enqueue_command_buffer_not_valid_queue_in_queues"),
            "wait_list_length" | "null_event" => negative!("enqueue_event_wait_list_null_or_events_null"),
            "foreign_event" => negative!("enqueue_command_buffer_different_context_than_event"),
            _ => &[],
        };
        Row { claims, ..row }
    }));
    let family = "command_buffer.enqueue_error";
    let case = |row: Row| match (row.claims, row.khronos) {
        ([], _) => error_case(family, vec![valid.clone()], row),
        (_, Khronos::Only) => error_case(family, vec![valid.clone(), empty.clone()], row),
        _ => error_case(family, vec![valid.clone(), empty.clone()], Row { khronos: Khronos::Also, ..row }),
    };
    let mut cases = Vec::from_iter(rows.into_iter().map(case).map(with_kernel));

    let beside_another = ValidCall::new(function, |t| {
        let devices = Devices::any(t)?;
        let sites = devices.sites()?;
        let call = Call::new(Blends::in_context(t, &sites[0], 1)?, false)?;
        t.keep_alive(devices);
        Ok(Call { submission: Submission { site: sites[1].clone(), ..call.submission.clone() }, ..call })
    });
    // Khronos's test expects another code, but always skips, since its context has one device.
    let other_device = Row { name: "other_device", when: "a queue is of another device than the one that it stands for",
        codes: &[CL_INVALID_DEVICE], requires: &[TWO_DEVICES, harness::Requirement::Compiler],
        claims: negative!("enqueue_inconsistent_device"),
        change: change(|t, call: &mut Call| call.substitute(t, fit_site(&call.submission.site, 0)?)), ..row() };
    cases.push(error_case(family, vec![beside_another], other_device));
    cases
}

fn not_finalized(_: &Test<'_>, call: &mut Call) -> Result {
    call.record(Recording::on(&[&call.recording.site], &Default::default())?)
}

fn pending(t: &Test<'_>, call: &mut Call) -> Result {
    let hold = Hold::new(t.context)?;
    call.recording.enqueue(&[hold.event()])?;
    if !hold.is_closed() {
        return Err(harness::Stop::Warn("the enqueue blocked, so nothing was left pending".into()));
    }
    set(&mut call.hold, Some(hold))
}

fn unfit_queues(v: &Variants<'_, Call>) -> Result {
    unfit_properties(v.t.device)?.into_iter().try_for_each(|(name, properties)| {
        v.refuses(name, |call| {
            call.substitute(v.t, call.blends.site().with_properties(properties)?)
        })
    })?;
    if v.t.has(ANY_SUBSTITUTE)? { unfit_own_queues(v, true) } else { Ok(()) }
}

fn unfit_own_queues(v: &Variants<'_, Call>, is_named: bool) -> Result {
    unfit_properties(v.t.device)?.into_iter().try_for_each(|(name, properties)| {
        v.refuses(format_args!("own_{name}"), |call| {
            let site = call.blends.site().with_properties(properties)?;
            call.record(Recording::on(&[&site], &Default::default())?)?;
            call.recording.finalize()?;
            set(&mut call.queues, Some(List::of(is_named.then(|| handle(site.queue())))))
        })
    })
}

fn other_properties(t: &Test<'_>, call: &mut Call) -> Result {
    let required = fixtures::command_buffer::required_properties(t.device)?;
    let site = call.blends.site().with_properties(required ^ CL_QUEUE_PROFILING_ENABLE)?;
    call.substitute(t, site)
}
