//! Invalid commands, in programs built with `-g`, under which the specification lists them. It
//! does not say that a driver must notice them.

use harness::cl::sys::CL_SUCCESS;
use harness::cl::{Host, NdRange};
use harness::oracle::Allowed;
use harness::rules::Symptom;
use harness::rules::prelude::*;
use harness::{Case, FailedCheck, Result, Test, Value};

use super::stage::Stage;
use super::{case, source};
use crate::common::{Line, here};

pub const REFUSAL_CODE: Rule = Rule {
    id: "enqueue.refusal_code",
    text: "An invalid enqueue_kernel or enqueue_marker that is refused gives CLK_ENQUEUE_FAILURE \
           or the code for its mistake, and runs nothing.",
    section: opencl_c("built-in-functions-enqueuing-a-kernel"),
    binds: Binds::Always,
    harm: Harm::InvalidCall,
    khronos: Khronos::Not,
};

pub const NOTICED: Rule = Rule {
    id: "enqueue.refusal_noticed",
    text: "An enqueue_kernel or enqueue_marker with an invalid queue, range, wait list or size is \
           refused, though no sentence makes a driver notice.",
    section: opencl_c("built-in-functions-enqueuing-a-kernel"),
    binds: Binds::Never,
    harm: Harm::InvalidCall,
    khronos: Khronos::Not,
};

#[derive(Clone, Copy)]
struct Row {
    name: &'static str,
    /// The code that it may give.
    reason: &'static str,
    /// What makes the valid call invalid.
    change: &'static str,
    fits_marker: bool,
    line: Line,
}

#[track_caller]
const fn row(name: &'static str, reason: &'static str, change: &'static str) -> Row {
    Row { name, reason, change, fits_marker: true, line: here() }
}

const REFUSALS: [Row; 6] = [
    row("null_queue", "CLK_INVALID_QUEUE", "queue = CLK_NULL_QUEUE"),
    Row {
        fits_marker: false,
        ..row("partial_group", "CLK_INVALID_NDRANGE", "items = 3, side = 2")
    },
    row("null_wait_list", "CLK_INVALID_EVENT_WAIT_LIST", "list = NULL"),
    row("empty_wait_list", "CLK_INVALID_EVENT_WAIT_LIST", "count = 0"),
    row("null_event", "CLK_INVALID_EVENT_WAIT_LIST", "waited = CLK_NULL_EVENT"),
    Row { fits_marker: false, ..row("zero_local_size", "CLK_INVALID_ARG_SIZE", "bytes = 0") },
];

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (command, is_marker) in [("kernel", false), ("marker", true)] {
        let rows = REFUSALS.into_iter().filter(|row| row.fits_marker || !is_marker);
        for Row { name, reason, change, line, .. } in rows {
            let source = source(|| include_str!("refusal.cl").into())
                .option("-g")
                .option("-cl-uniform-work-group-size")
                .define("IS_MARKER", u8::from(is_marker))
                .define("CHANGE", change)
                .define("REASON", reason);
            let body = move |t: &Test<'_>| run(t, reason, i32::from(!is_marker));
            cases.push(
                case("refusal", &format!("{command}.{name}"), REFUSAL_CODE, "", body)
                    .also([NOTICED])
                    .about(format!("Makes a valid enqueue_{command}, and again with `{change}`."))
                    .call(format!("enqueue_{command}"))
                    .declared_at(line)
                    .program(source.apart()),
            );
        }
    }
    cases
}

fn run(t: &Test<'_>, reason: &str, children: i32) -> Result {
    let (stage, kernel, out) = (Stage::shared(t)?, t.kernel("run")?, t.input(&[0i32; 3])?);
    for is_invalid in 0..2u32 {
        stage.run(&kernel, &NdRange::of(&[1]), &[&out, &Value(is_invalid)])?;
    }
    expect_refusal(t, &t.read(&out)?, reason, children)
}

/// `out` has the work-items that ran, the call's code, and whether that is one of the two allowed.
pub fn expect_refusal(t: &Test<'_>, out: &Host<i32>, reason: &str, children: i32) -> Result {
    if out.values()[1] == CL_SUCCESS {
        let message = format!("an invalid device-side call succeeded, where it may give {reason}");
        return t.under(&NOTICED, || Err(FailedCheck::new(Symptom::Accepted, message).into()));
    }
    let what = format!(
        "whether the call's code, {}, is {reason} or CLK_ENQUEUE_FAILURE (1 if so)",
        out.values()[1]
    );
    t.expect(what, out.view().slice(2..3), Allowed::exactly(1))?;
    t.expect(
        "the number of child work-items that ran",
        out.view().slice(0..1),
        Allowed::exactly(children),
    )
}
