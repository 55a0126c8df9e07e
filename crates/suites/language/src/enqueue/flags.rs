//! When a child may start: each flag, with each form of `enqueue_kernel`.

use harness::cl::{NdRange, POISON};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Local, Result, Test};

use super::stage::Stage;
use super::{case, source};

const NO_WAIT: Rule = Rule {
    id: "enqueue.no_wait",
    text: "A child that is enqueued with CLK_ENQUEUE_FLAGS_NO_WAIT runs, and has ended when its \
           parent is complete.",
    section: opencl_c("determining-when-a-child-kernel-begins-execution"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const WAIT_KERNEL: Rule = Rule {
    id: "enqueue.wait_kernel",
    text: "With CLK_ENQUEUE_FLAGS_WAIT_KERNEL, a child starts after all work-items of its parent \
           have ended, and sees their stores.",
    section: opencl_c("determining-when-a-child-kernel-begins-execution"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const WAIT_WORK_GROUP: Rule = Rule {
    id: "enqueue.wait_work_group",
    text: "With CLK_ENQUEUE_FLAGS_WAIT_WORK_GROUP, a child starts after the work-group that \
           enqueued it has ended, and sees that group's stores.",
    section: opencl_c("determining-when-a-child-kernel-begins-execution"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const LEVELS: usize = 28;
const GROUPS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wait {
    Nothing,
    Kernel,
    Group,
}

const FLAGS: [(&str, Wait); 3] =
    [("no_wait", Wait::Nothing), ("wait_kernel", Wait::Kernel), ("wait_work_group", Wait::Group)];

/// Each with whether it has events, and a local argument.
const FORMS: [(&str, bool, bool); 4] = [
    ("plain", false, false),
    ("events", true, false),
    ("local", false, true),
    ("events_and_local", true, true),
];

pub fn cases() -> Vec<Case> {
    let of_flag = |(flag, wait): (&'static str, Wait)| {
        FORMS.map(|(form, has_events, has_local)| {
            let source = source(|| include_str!("flags.cl").into())
                .define("FLAG", format!("CLK_ENQUEUE_FLAGS_{}", flag.to_uppercase()))
                .define("LEVELS", LEVELS)
                .define("WAITS", u8::from(wait != Wait::Nothing))
                .define("BY_GROUP", u8::from(wait == Wait::Group))
                .define("HAS_EVENTS", u8::from(has_events))
                .define("HAS_LOCAL", u8::from(has_local));
            let rule = match wait {
                Wait::Nothing => NO_WAIT,
                Wait::Kernel => WAIT_KERNEL,
                Wait::Group => WAIT_WORK_GROUP,
            };
            case("flags", &format!("{flag}.{form}"), rule, "enqueue_flags", move |t| run(t, wait))
                .about(format!(
                    "Enqueues a chain of {LEVELS} kernels with the flag {flag}, in the form {form}."
                ))
                .call("enqueue_kernel")
                .program(source)
        })
    };
    FLAGS.into_iter().flat_map(of_flag).collect()
}

fn run(t: &Test<'_>, wait: Wait) -> Result {
    let (stage, kernel, mut rng) = (Stage::shared(t)?, t.kernel("run")?, t.rng(0));
    let side = stage.group(&kernel, 16)?;
    let items = GROUPS * side;
    let mut rows: Vec<u32> = (0..items).map(|_| rng.u32(..)).collect();
    let unwritten = vec![u32::from_ne_bytes([POISON; 4]); LEVELS * items];
    let buffer = t.input(&[&rows[..], &unwritten].concat())?;
    for (level, me) in (0..LEVELS).flat_map(|level| (0..items).map(move |me| (level, me))) {
        let last = &rows[if wait == Wait::Nothing { 0 } else { level * items }..];
        let (first, lane) = (me / side * side, me % side);
        let far = last[if wait == Wait::Group { first + side - 1 - lane } else { items - 1 - me }];
        let neighbour = last[first + (lane + 1) % side];
        rows.push(far.wrapping_mul(3).wrapping_add(neighbour).wrapping_add(level as u32));
    }
    let range = NdRange { local: vec![side], ..NdRange::of(&[items]) };
    stage.run(&kernel, &range, &[&buffer, &Local(side * size_of::<u32>())])?;
    t.expect_each(
        "the rows, of which the parent wrote row 1 and each descendant the next",
        &t.read(&buffer)?,
        |at| Some(Allowed::exactly(rows[at])),
        |at| format!("item {} of row {}", at % items, at / items),
    )
}
