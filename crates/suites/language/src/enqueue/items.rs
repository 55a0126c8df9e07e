//! Each work-item turns two numbers into one: with blocks that it calls, or with a child kernel.

use harness::oracle::Allowed;
use harness::{Case, Depth, Result, Test, Value};

use super::stage::Stage;
use super::{case, source};
use crate::lang::text::{framed, section};
use crate::pipe::{SUB_GROUP_PRAGMA, SUB_GROUPS};

/// Of `x` and `y`, which lie in 1..1000.
type Model = fn(u32, u32) -> u32;

const BLOCKS: [(&str, Model); 12] = [
    ("program_scope", |x, y| 11 * x + 2 * y + 27),
    ("captured_by_value", |x, y| 4 * x + 3 * y + 105),
    ("in_functions", |x, y| 3 * x + 19 * y + 43),
    ("nested", |x, y| 2 * x + 13 * y + 10),
    ("in_loops", |x, y| [63, 45, 35, 49][x as usize % 4] + (y % 8) * (y % 8 + 1) + 6 * x),
    ("in_branches", |x, y| match (x % 2, y % 2) {
        (0, 0) => 3 * y + 21 + 2 * x,
        (1, 0) => y + 21 + x + 5,
        (0, _) => 3 * y + 11,
        _ => y + 1012,
    }),
    ("control_flow", |x, y| match x % 12 {
        count @ ..9 => 2 * [0, 1, 1, 2, 2, 6, 6, 12, 12][count as usize],
        _ => 2 * [21, 500][y as usize % 2],
    }),
    ("arguments", |x, y| 6 * x + 21 * y + 723),
    ("pointers", |x, y| x + 2 * y + 11 + x % 3),
    ("results", |x, y| 2 * x + 2 * y + 9),
    ("typedefs", |x, y| 4 * x + 4 * y + 9),
    ("built_ins", u32::abs_diff),
];

const CHILDREN: [(&str, Model); 18] = [
    ("literal", |x, y| 3 * x + y),
    ("variable", |x, y| 2 * x + y),
    ("in_loop", |x, y| 6 * x + 8 * y),
    ("scalars", |x, y| x % 256 + 4 * x + 4 * y + 1 + x % 2),
    ("vectors", |x, y| x % 256 + x + 17 * y + 9),
    ("structure", |x, y| x + 2 * y + 10),
    ("program_scope", |x, y| 5 + x % 3 + y),
    ("kernel_function", |x, y| 6 * x + y),
    ("captured_queue", |x, y| 2 * x + y),
    ("one_local", |x, y| (x..=x + y % 16).sum()),
    ("two_locals", |x, y| 3 * x + y + 3),
    ("many_locals", |x, y| 2 * x + 4 * y + 403),
    ("barriers", |x, y| x + 256 * (1..=y % 8).sum::<u32>()),
    ("largest_group", |x, _| x),
    ("largest_group_with_local", |x, _| x),
    ("preferred_multiple", |x, _| x),
    ("valid_events", |x, _| x + 5),
    ("most_events", |x, _| x),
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
        move |(name, model): (&'static str, Model)| {
            case(family, name, test, move |t| run(t, model)).program(program("", file, name))
        }
    };
    // What few programs use stands apart, so that a compiler that trips on it spoils no joined build.
    let rare = |prefix: &'static str, name: &'static str| {
        case("child", name, "", |t| run(t, |x, _| x))
            .program(program(prefix, children, name).apart())
    };
    let mut cases: Vec<Case> = BLOCKS.map(table("block", blocks, "execute_block")).into();
    cases.extend(CHILDREN.map(table("child", children, "enqueue_block")));
    cases.push(rare("", "null_event"));
    cases.push(rare(SUB_GROUP_PRAGMA, "sub_group_queries").requires([SUB_GROUPS]));
    cases
}

fn run(t: &Test<'_>, model: Model) -> Result {
    let (stage, kernel) = (Stage::shared(t)?, t.kernel("run")?);
    let widest = Value(u32::try_from(t.work_item_sizes()?[0]).unwrap_or(u32::MAX));
    // One item finds room in any queue, so a refusal of its command cannot pass for a full one.
    for items in [1, if t.depth == Depth::Quick { 64 } else { 256 }] {
        t.variant(format!("items{items}"), || {
            let mut rng = t.rng(0);
            let numbers: Vec<u32> = (0..2 * items).map(|_| rng.u32(1..1000)).collect();
            let (input, output) = (t.input(&numbers)?, t.output::<u32>(items)?);
            stage.run(&kernel, &stage.parents(&kernel, items)?, &[&input, &output, &widest])?;
            let pair = |item: usize| (numbers[2 * item], numbers[2 * item + 1]);
            t.expect_each(
                "the results",
                &t.read(&output)?,
                |item| Some(Allowed::exactly(model(pair(item).0, pair(item).1))),
                |item| format!("item {item} with (x, y) = {:?}", pair(item)),
            )
        })?;
    }
    Ok(())
}
