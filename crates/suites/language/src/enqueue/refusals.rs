//! Invalid commands, in programs built with `-g`, under which the specification lists them. It
//! does not say that a driver must notice them.

use harness::cl::sys::CL_SUCCESS;
use harness::cl::{Host, NdRange};
use harness::oracle::Allowed;
use harness::{Case, Result, Stop, Test, Value};

use super::stage::Stage;
use super::{case, source};

/// Each with its reason, what spoils the call, and whether a marker can be spoiled so.
const REFUSALS: [(&str, &str, &str, bool); 6] = [
    ("null_queue", "CLK_INVALID_QUEUE", "queue = CLK_NULL_QUEUE", true),
    ("partial_group", "CLK_INVALID_NDRANGE", "items = 3, side = 2", false),
    ("null_wait_list", "CLK_INVALID_EVENT_WAIT_LIST", "list = NULL", true),
    ("empty_wait_list", "CLK_INVALID_EVENT_WAIT_LIST", "count = 0", true),
    ("null_event", "CLK_INVALID_EVENT_WAIT_LIST", "waited = CLK_NULL_EVENT", true),
    ("zero_local_size", "CLK_INVALID_ARG_SIZE", "bytes = 0", false),
];

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (command, is_marker) in [("kernel", false), ("marker", true)] {
        for (name, reason, spoil, _) in REFUSALS.into_iter().filter(|row| row.3 || !is_marker) {
            let source = source(|| include_str!("refusal.cl").into())
                .option("-g")
                .option("-cl-uniform-work-group-size")
                .define("IS_MARKER", u8::from(is_marker))
                .define("SPOIL", spoil)
                .define("REASON", reason);
            let body = move |t: &Test<'_>| run(t, reason, i32::from(!is_marker));
            cases.push(
                case("refusal", &format!("{command}.{name}"), "", body).program(source.apart()),
            );
        }
    }
    cases
}

fn run(t: &Test<'_>, reason: &str, children: i32) -> Result {
    let (stage, kernel, out) = (Stage::shared(t)?, t.kernel("run")?, t.input(&[0i32; 3])?);
    for spoil in 0..2u32 {
        stage.run(&kernel, &NdRange::of(&[1]), &[&out, &Value(spoil)])?;
    }
    expect_refusal(t, &t.read(&out)?, reason, children)
}

/// `out` has the work-items that ran, the call's code, and whether that is one of the two allowed.
pub fn expect_refusal(t: &Test<'_>, out: &Host<i32>, reason: &str, children: i32) -> Result {
    if out.values()[1] == CL_SUCCESS {
        return Err(Stop::Warn(format!("the call succeeded, where it may give {reason}")));
    }
    let what = format!("whether the code, {}, is {reason} or CLK_ENQUEUE_FAILURE", out.values()[1]);
    t.expect(what, out.view().slice(2..3), Allowed::exactly(1))?;
    t.expect("the work-items that ran", out.view().slice(0..1), Allowed::exactly(children))
}
