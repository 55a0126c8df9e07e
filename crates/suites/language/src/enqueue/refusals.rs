//! Invalid commands, in programs built with `-g`, under which the specification lists them.

use harness::cl::NdRange;
use harness::oracle::Allowed;
use harness::{Case, Result, Test, Value};

use super::stage::Stage;
use super::{case, source};

/// Each with its reason, and a call that is valid unless `spoil`.
const REFUSALS: [(&str, &str, &str); 8] = [
    (
        "null_queue",
        "CLK_INVALID_QUEUE",
        "enqueue_kernel(*(spoil ? &none : &queue), AT_ONCE, ONE, child)",
    ),
    (
        "partial_group",
        "CLK_INVALID_NDRANGE",
        "enqueue_kernel(queue, AT_ONCE, ndrange_1D(1 + 2 * spoil, 1 + spoil), child)",
    ),
    (
        "null_wait_list",
        "CLK_INVALID_EVENT_WAIT_LIST",
        "enqueue_kernel(queue, AT_ONCE, ONE, 1, spoil ? NULL : &user, NULL, child)",
    ),
    (
        "empty_wait_list",
        "CLK_INVALID_EVENT_WAIT_LIST",
        "enqueue_kernel(queue, AT_ONCE, ONE, 1 - spoil, &user, NULL, child)",
    ),
    (
        "null_event",
        "CLK_INVALID_EVENT_WAIT_LIST",
        "enqueue_kernel(queue, AT_ONCE, ONE, 1, spoil ? &invalid : &user, NULL, child)",
    ),
    (
        "zero_local_size",
        "CLK_INVALID_ARG_SIZE",
        "enqueue_kernel(queue, AT_ONCE, ONE, with_local, 4 - 4 * spoil)",
    ),
    (
        "marker_null_queue",
        "CLK_INVALID_QUEUE",
        "enqueue_marker(*(spoil ? &none : &queue), 1, &user, &marker)",
    ),
    (
        "marker_empty_wait_list",
        "CLK_INVALID_EVENT_WAIT_LIST",
        "enqueue_marker(queue, 1 - spoil, &user, &marker)",
    ),
];

pub fn cases() -> Vec<Case> {
    let case = |(name, reason, call): (&str, &'static str, &str)| {
        let source = source(|| include_str!("refusal.cl").into())
            .option("-g -cl-uniform-work-group-size")
            .define("CALL", call)
            .define("REASON", reason);
        let children = i32::from(!name.starts_with("marker"));
        case("refusal", name, "", move |t| run(t, reason, children)).program(source)
    };
    REFUSALS.map(case).into()
}

fn run(t: &Test<'_>, reason: &str, children: i32) -> Result {
    let (stage, kernel, out) = (Stage::shared(t)?, t.kernel("run")?, t.input(&[0i32; 3])?);
    for spoil in 0..2u32 {
        stage.run(&kernel, &NdRange::of(&[1]), &[&out, &Value(spoil)])?;
    }
    let out = t.read(&out)?;
    let what = format!("whether the code, {}, is {reason} or CLK_ENQUEUE_FAILURE", out.values()[1]);
    t.expect(what, out.view().slice(2..3), Allowed::exactly(1))?;
    t.expect("the work-items that ran", out.view().slice(0..1), Allowed::exactly(children))
}
