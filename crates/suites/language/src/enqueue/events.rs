//! Graphs of commands and events. Each kernel must find the marks of all that it waited for.

use harness::cl::Kernel;
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Depth, Result, Rng, Test, Value};

use super::stage::Stage;
use super::{case, source};
use crate::common::{Line, here};

const WAIT_LISTS: Rule = Rule {
    id: "enqueue.wait_lists",
    text: "A child or a marker runs once, after every event in its wait list is complete, and a \
           child's event is complete only when its own children are.",
    section: opencl_c("built-in-functions-event-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const MOST_WAITS: usize = 5;
const MOST_NODES: usize = 10;

/// A node is its kind, and the numbers of the nodes that it waits for. The kinds are a **u**ser
/// event, a **m**arker, a **k**ernel, one with a **l**ocal argument, one that returns **n**o event,
/// and a **d**eep one. That leaves its work to a child, which is enqueued after the nodes that wait
/// for it, so that a driver that just runs commands in turn shows a wait that it drops.
const GRAPHS: [(&str, &str, Line); 11] = [
    ("chain", "k k0 k1 n2", here()),
    ("user_event", "u k0 k1", here()),
    ("user_event_and_local", "u l0 k1", here()),
    ("two_user_events", "u u k0 k1 k01 n23", here()),
    ("grandchild", "d k0 d1 l2", here()),
    ("long_wait_list", "u u u u d0 n01234 l43210", here()),
    ("marker_after_kernel", "u k0 m1 k2", here()),
    ("marker_after_user_event", "u m0 k1", here()),
    ("marker_after_both", "u d0 m01 k2", here()),
    ("markers_in_a_row", "k d m01 m2 m3 n4", here()),
    ("every_kind_in_a_list", "u k0 m1 n012", here()),
];

pub fn cases() -> Vec<Case> {
    let source = source(|| include_str!("events.cl").into())
        .define("MOST_WAITS", MOST_WAITS)
        .define("MOST_NODES", MOST_NODES)
        .shared();
    let fixed = |(name, graph, line): (&str, &'static str, Line)| {
        case("event", name, WAIT_LISTS, "enqueue_block", move |t| {
            let (stage, kernel) = (Stage::shared(t)?, t.kernel("run")?);
            [1, 256].into_iter().try_for_each(|items| run(t, &stage, &kernel, graph, items))
        })
        .about(format!("Has each parent enqueue kernels, markers and user events as `{graph}`."))
        .declared_at(line)
    };
    let random = case("event", "random", WAIT_LISTS, "", |t| {
        let (stage, kernel, mut rng) = (Stage::shared(t)?, t.kernel("run")?, t.rng(0));
        let count = if t.depth < Depth::Full { 20 } else { 500 };
        (0..count).try_for_each(|_| run(t, &stage, &kernel, &random_graph(&mut rng), 4))
    })
    .about("Has each parent enqueue random graphs of kernels, markers and user events.");
    GRAPHS.map(fixed).into_iter().chain([random]).map(|it| it.program(source.clone())).collect()
}

fn random_graph(rng: &mut Rng) -> String {
    let node = |me: usize| {
        let kinds = if me == 0 { "ukld" } else { "umkldd" };
        let kind = kinds.as_bytes()[rng.usize(..kinds.len())] as char;
        let mut earlier: Vec<usize> = (0..me).collect();
        rng.shuffle(&mut earlier);
        let least = usize::from(kind == 'm');
        earlier.truncate(if kind == 'u' { 0 } else { rng.usize(least..=MOST_WAITS) });
        earlier.iter().fold(kind.to_string(), |word, wait| word + &wait.to_string())
    };
    (0..MOST_NODES).map(node).collect::<Vec<String>>().join(" ")
}

/// Each node as `events.cl` has it. It needs the marks of its ancestors, but a marker leaves none.
fn nodes(graph: &str) -> Vec<[u32; 3 + MOST_WAITS]> {
    let mut nodes: Vec<[u32; 3 + MOST_WAITS]> = Vec::new();
    for word in graph.split(' ').map(str::as_bytes) {
        let mut node = [0; 3 + MOST_WAITS];
        (node[0], node[2]) = (word[0].into(), word.len() as u32 - 1);
        for (index, wait) in word[1..].iter().map(|digit| usize::from(digit - b'0')).enumerate() {
            let [kind, needs, ..] = nodes[wait];
            node[1] |= needs | (u32::from(kind != u32::from(b'm')) << wait);
            node[3 + index] = wait as u32;
        }
        nodes.push(node);
    }
    nodes
}

/// Fewer than `items` run if they could have more than the 1,024 events that every device has.
fn run(t: &Test<'_>, stage: &Stage<'_>, kernel: &Kernel, graph: &str, items: usize) -> Result {
    let nodes = nodes(graph);
    let (count, items) = (nodes.len(), items.min(60 / nodes.len() * 16));
    t.variant(format!("{}-items{items}", graph.replace(' ', "_")), || {
        let is = |at: usize, kind: u8| nodes[at % count][0] == u32::from(kind);
        let users: u32 = (0..count).map(|at| u32::from(is(at, b'u')) << at).sum();
        let (marks, missed) =
            (t.input(&vec![0u32; items * count])?, t.output::<u32>(items * count)?);
        let (table, range) = (t.input(&nodes)?, stage.parents(kernel, items)?);
        stage.run(
            kernel,
            &range,
            &[&table, &Value(count as u32), &Value(users), &marks, &missed],
        )?;
        let label = |at: usize| format!("node {} of item {}", at % count, at / count);
        let once = |at: usize| Some(Allowed::exactly(u32::from(!is(at, b'm'))));
        t.expect_each(
            "how often each child kernel (node) of the graph ran",
            &t.read(&marks)?,
            once,
            label,
        )?;
        let none = |at: usize| (!is(at, b'm') && !is(at, b'u')).then(|| Allowed::exactly(0));
        t.expect_each(
            "a mask of the nodes that each had to wait for, but ran before",
            &t.read(&missed)?,
            none,
            label,
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_needs_what_lies_behind_a_marker_and_not_the_marker() {
        let needs: Vec<u32> = nodes("u k0 k m1 k3").iter().map(|node| node[1]).collect();
        assert_eq!(needs, [0, 0b1, 0, 0b11, 0b11]);
    }
}
