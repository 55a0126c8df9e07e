//! Each work-item turns two numbers into one: with blocks that it calls, or with a child kernel.

use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Depth, Result, Test, Value};

use super::stage::Stage;
use super::{case, source};
use crate::common::text::{framed, section};
use crate::common::{Line, here};
use crate::limits::{SUB_GROUP_FUNCTIONS, SUB_GROUP_PRAGMA};

const CALLED: Rule = Rule {
    id: "enqueue.block_call",
    text: "A block that is called runs like a function, with copies of the variables that it \
           captured where its literal was evaluated.",
    section: opencl_c("blocks"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const CAPTURES: Rule = Rule {
    id: "enqueue.child_captures",
    text: "A block given to enqueue_kernel runs once for each work-item of its range, with the \
           values that it captured at the call.",
    section: opencl_c("built-in-functions-enqueuing-a-kernel"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const LOCAL_ARGUMENTS: Rule = Rule {
    id: "enqueue.local_arguments",
    text: "Each local argument of a child is separate, aligned memory of the size given to \
           enqueue_kernel, which the work-items of one work-group share.",
    section: opencl_c("arguments-that-are-a-pointer-type-to-local-address-space"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const QUERIES: Rule = Rule {
    id: "enqueue.block_queries",
    text: "The kernel query functions give a block's sizes within the device's limits, and a \
           child can have a work-group of get_kernel_work_group_size.",
    section: opencl_c("built-in-functions-kernel-query-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const EVENTS: Rule = Rule {
    id: "enqueue.valid_events",
    text: "A kernel can hold as many events as every device must have, and is_valid_event is true \
           of each.",
    section: opencl_c("built-in-functions-event-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const NULL_EVENT: Rule = Rule {
    id: "enqueue.null_event",
    text: "CLK_NULL_EVENT is an event value for which is_valid_event is false.",
    section: opencl_c("built-in-functions-event-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const SUB_GROUP_QUERIES: Rule = Rule {
    id: "enqueue.sub_group_queries",
    text: "get_kernel_sub_group_count_for_ndrange and get_kernel_max_sub_group_size_for_ndrange \
           describe the sub-groups that the child then has.",
    section: opencl_c("sub-group-functions"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

/// Of `x` and `y`, which lie in 1..1000.
type Model = fn(u32, u32) -> u32;

#[derive(Clone, Copy)]
struct Row {
    /// Also that of its section.
    name: &'static str,
    rule: Rule,
    about: &'static str,
    model: Model,
    line: Line,
}

#[track_caller]
const fn row(name: &'static str, rule: Rule, about: &'static str, model: Model) -> Row {
    Row { name, rule, about, model, line: here() }
}

const BLOCKS: [Row; 12] = [
    row("program_scope", CALLED, "Calls blocks that are declared at program scope.", |x, y| {
        11 * x + 2 * y + 27
    }),
    row(
        "captured_by_value",
        CALLED,
        "Changes variables after a block has captured them.",
        |x, y| 4 * x + 3 * y + 105,
    ),
    row("in_functions", CALLED, "Declares and calls blocks inside functions.", |x, y| {
        3 * x + 19 * y + 43
    }),
    row("nested", CALLED, "Calls blocks that are declared inside blocks.", |x, y| {
        2 * x + 13 * y + 10
    }),
    row("in_loops", CALLED, "Declares and calls blocks in loops.", |x, y| {
        [63, 45, 35, 49][x as usize % 4] + (y % 8) * (y % 8 + 1) + 6 * x
    }),
    row("in_branches", CALLED, "Declares and calls blocks in branches.", |x, y| {
        match (x % 2, y % 2) {
            (0, 0) => 3 * y + 21 + 2 * x,
            (1, 0) => y + 21 + x + 5,
            (0, _) => 3 * y + 11,
            _ => y + 1012,
        }
    }),
    row("control_flow", CALLED, "Calls blocks with control flow of their own.", |x, y| {
        match x % 12 {
            count @ ..9 => 2 * [0, 1, 1, 2, 2, 6, 6, 12, 12][count as usize],
            _ => 2 * [21, 500][y as usize % 2],
        }
    }),
    row("arguments", CALLED, "Calls blocks with arguments of several types.", |x, y| {
        6 * x + 21 * y + 723
    }),
    row("pointers", CALLED, "Calls blocks that work through pointers.", |x, y| {
        x + 2 * y + 11 + x % 3
    }),
    row("results", CALLED, "Calls blocks with results of several types.", |x, y| 2 * x + 2 * y + 9),
    row("typedefs", CALLED, "Calls blocks whose types have typedef names.", |x, y| {
        4 * x + 4 * y + 9
    }),
    row("built_ins", CALLED, "Calls built-in functions inside a block.", u32::abs_diff),
];

const CHILDREN: [Row; 18] = [
    row("literal", CAPTURES, "Enqueues a block literal.", |x, y| 3 * x + y),
    row("variable", CAPTURES, "Enqueues a block variable.", |x, y| 2 * x + y),
    row("in_loop", CAPTURES, "Enqueues a child in each turn of a loop.", |x, y| 6 * x + 8 * y),
    row("scalars", CAPTURES, "Enqueues a child that captures scalars.", |x, y| {
        x % 256 + 4 * x + 4 * y + 1 + x % 2
    }),
    row("vectors", CAPTURES, "Enqueues a child that captures vectors.", |x, y| {
        x % 256 + x + 17 * y + 9
    }),
    row("structure", CAPTURES, "Enqueues a child that captures a struct.", |x, y| x + 2 * y + 10),
    row("program_scope", CAPTURES, "Enqueues a child that uses program-scope data.", |x, y| {
        5 + x % 3 + y
    }),
    row("kernel_function", CAPTURES, "Enqueues a child that calls a kernel function.", |x, y| {
        6 * x + y
    }),
    row(
        "captured_queue",
        CAPTURES,
        "Enqueues a child that captures a queue and uses it.",
        |x, y| 2 * x + y,
    ),
    row("one_local", LOCAL_ARGUMENTS, "Enqueues a child with one local argument.", |x, y| {
        (x..=x + y % 16).sum()
    }),
    row("two_locals", LOCAL_ARGUMENTS, "Enqueues a child with two local arguments.", |x, y| {
        3 * x + y + 3
    }),
    row("many_locals", LOCAL_ARGUMENTS, "Enqueues a child with five local arguments.", |x, y| {
        2 * x + 4 * y + 403
    }),
    row(
        "barriers",
        LOCAL_ARGUMENTS,
        "Enqueues a child whose work-items meet at barriers.",
        |x, y| x + 256 * (1..=y % 8).sum::<u32>(),
    ),
    row("largest_group", QUERIES, "Enqueues the largest work-group that a block allows.", |x, _| x),
    row(
        "largest_group_with_local",
        QUERIES,
        "Enqueues the largest work-group of a block with a local argument.",
        |x, _| x,
    ),
    row(
        "preferred_multiple",
        QUERIES,
        "Asks for a block's preferred multiple of work-group size.",
        |x, _| x,
    ),
    row(
        "valid_events",
        EVENTS,
        "Calls is_valid_event on a new event, and after a retain and a release.",
        |x, _| x + 5,
    ),
    row("most_events", EVENTS, "Makes and releases 1,024 user events, three times.", |x, _| x),
];

pub fn cases() -> Vec<Case> {
    let (blocks, children) = (include_str!("blocks.cl"), include_str!("children.cl"));
    let program = move |prefix: &'static str, file: &'static str, name: &'static str| {
        let text =
            move || format!("{prefix}{}", framed(section(blocks, "frame"), section(file, name)));
        // The widest integer that every device has.
        source(text).define("WIDE", "ptrdiff_t")
    };
    let table = |family: &'static str, file: &'static str, test: &'static str| {
        move |Row { name, rule, about, model, line }: Row| {
            let case = case(family, name, rule, test, move |t| run(t, model));
            case.about(about).declared_at(line).program(program("", file, name))
        }
    };
    // What few programs use is built apart, so that a compiler that crashes on it fails no others.
    let rare = |prefix: &'static str, Row { name, rule, about, model, line }: Row| {
        let case = case("child", name, rule, "", move |t| run(t, model));
        case.about(about).declared_at(line).program(program(prefix, children, name).apart())
    };
    let mut cases: Vec<Case> = BLOCKS.map(table("block", blocks, "execute_block")).into();
    cases.extend(CHILDREN.map(table("child", children, "enqueue_block")));
    cases.push(rare(
        "",
        row("null_event", NULL_EVENT, "Tests CLK_NULL_EVENT for validity.", |x, _| x),
    ));
    let about = "Asks for the number and size of a block's sub-groups.";
    let queries = row("sub_group_queries", SUB_GROUP_QUERIES, about, |x, _| x);
    cases.push(rare(SUB_GROUP_PRAGMA, queries).requires([SUB_GROUP_FUNCTIONS]));
    cases
}

fn run(t: &Test<'_>, model: Model) -> Result {
    let (stage, kernel) = (Stage::shared(t)?, t.kernel("run")?);
    let widest = Value(u32::try_from(t.work_item_sizes()?[0]).unwrap_or(u32::MAX));
    // One item finds room in any queue, so a refusal of its command cannot pass for a full one.
    for items in [1, if t.depth < Depth::Full { 64 } else { 256 }] {
        t.variant(format!("items{items}"), || {
            let mut rng = t.rng(0);
            let numbers: Vec<u32> = (0..2 * items).map(|_| rng.u32(1..1000)).collect();
            let (input, output) = (t.input(&numbers)?, t.output::<u32>(items)?);
            stage.run(&kernel, &stage.parents(&kernel, items)?, &[&input, &output, &widest])?;
            let pair = |item: usize| (numbers[2 * item], numbers[2 * item + 1]);
            t.expect_each(
                "the kernel's results",
                &t.read(&output)?,
                |item| Some(Allowed::exactly(model(pair(item).0, pair(item).1))),
                |item| format!("item {item} with (x, y) = {:?}", pair(item)),
            )
        })?;
    }
    Ok(())
}
