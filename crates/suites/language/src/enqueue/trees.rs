//! Trees of kernels that the host plans. Every item of every descendant must run once.

use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Depth, Requirement, Result, Rng, Test, Value};

use super::stage::Stage;
use super::{case, source};
use crate::common::{Line, here};

const GENERATIONS: Rule = Rule {
    id: "enqueue.generations",
    text: "Children may enqueue children of their own, and every work-item of every generation \
           runs once, in the range that its parent gave.",
    section: opencl_c("built-in-functions-enqueuing-a-kernel"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

#[derive(Clone, Copy)]
struct Growth {
    name: &'static str,
    /// One item in so many has a child; in any kernel, at least one.
    every: usize,
    /// The most items in a child, at each depth.
    items: [usize; 2],
    /// Branches end in different generations.
    is_uneven: bool,
    line: Line,
}

#[rustfmt::skip]
const GROWTHS: [Growth; 5] = [
    Growth { name: "one", every: usize::MAX, items: [1 << 13, 1 << 18],
             is_uneven: false, line: here() },
    Growth { name: "some", every: 32, items: [64, 128], is_uneven: false, line: here() },
    Growth { name: "some_uneven", every: 32, items: [128, 512], is_uneven: true, line: here() },
    Growth { name: "all", every: 1, items: [8, 8], is_uneven: false, line: here() },
    Growth { name: "all_uneven", every: 1, items: [8, 10], is_uneven: true, line: here() },
];

/// Each with the dimensions of children, and whether their groups are set.
const SHAPES: [(&str, &[usize], bool); 5] = [
    ("any_groups", &[1, 2, 3], false),
    ("1d", &[1], true),
    ("2d", &[2], true),
    ("3d", &[3], true),
    ("mixed", &[1, 2, 3], true),
];

pub fn cases() -> Vec<Case> {
    let source = source(|| include_str!("trees.cl").into()).shared();
    let of_growth = |growth: Growth| {
        SHAPES.map(|(shape, dimensions, has_groups)| {
            let test = if has_groups { "enqueue_wg_size" } else { "enqueue_nested_blocks" };
            // Only these have children that are large in several dimensions at once.
            let tests = if growth.every == usize::MAX {
                format!("{test} enqueue_ndrange")
            } else {
                test.into()
            };
            let body = move |t: &Test<'_>| run(t, growth, dimensions, has_groups);
            let parents = match growth.every {
                1 => "every work-item",
                usize::MAX => "one work-item of each kernel",
                _ => "some work-items",
            };
            case("tree", &format!("{}.{shape}", growth.name), GENERATIONS, &tests, body)
                .about(format!("Runs generations of kernels in which {parents} enqueued a child."))
                .declared_at(growth.line)
                .program(source.clone())
        })
    };
    GROWTHS.into_iter().flat_map(of_growth).collect()
}

struct Tree {
    growth: Growth,
    most_items: usize,
    dimensions: &'static [usize],
    /// The longest sides of a group; zeros leave groups to the driver.
    longest: [usize; 3],
    /// As `trees.cl` has them.
    nodes: Vec<[u32; 8]>,
    /// For each item of each node.
    children: Vec<u32>,
}

impl Tree {
    fn add(&mut self, sides: &[usize], wish: (usize, usize), generations: usize, rng: &mut Rng) {
        let (first, items) = (self.children.len(), sides.iter().product::<usize>());
        let [x, y, z] = [0, 1, 2].map(|d| sides.get(d).copied().unwrap_or(1));
        let node = [first, sides.len(), x, y, z, wish.0, wish.1, rng.usize(..2)];
        self.nodes.push(node.map(|number| number as u32));
        self.children.resize(first + items, 0);
        if generations == 0 {
            return;
        }
        let every = self.growth.every;
        for item in (rng.usize(..every.min(items))..items).step_by(every) {
            self.children[first + item] = self.nodes.len() as u32;
            // The first branch always reaches the last generation.
            let ends_here = self.growth.is_uneven && item >= every && rng.usize(..3) > 0;
            self.add_child(if ends_here { 0 } else { generations - 1 }, rng);
        }
    }

    fn add_child(&mut self, generations: usize, rng: &mut Rng) {
        let dimensions = self.dimensions[rng.usize(..self.dimensions.len())];
        let mut left = self.most_items;
        let mut side = |still: usize| {
            let even = (left as f64).powf(1.0 / still as f64).round() as usize;
            let side = rng.usize((3 * even).div_ceil(4)..=even);
            left /= side;
            side
        };
        let mut sides: Vec<usize> = (1..=dimensions).rev().map(&mut side).collect();
        rng.shuffle(&mut sides);
        let axis = rng.usize(..dimensions);
        let wish = rng.usize(1..=sides[axis]).min(self.longest[axis]);
        self.add(&sides, (axis, wish), generations, rng);
    }
}

fn run(t: &Test<'_>, growth: Growth, dimensions: &'static [usize], has_groups: bool) -> Result {
    let (stage, kernel) = (Stage::shared(t)?, t.kernel("run")?);
    let is_full = t.depth == Depth::Full;
    // Trees without set groups are one generation deeper, and so must be thinner.
    let (generations, thinning) = if has_groups { (3, 1) } else { (4, 2) };
    let mut tree = Tree {
        growth,
        most_items: growth.items[usize::from(is_full)] / thinning,
        dimensions,
        longest: if has_groups { t.work_item_sizes()? } else { [0; 3] },
        nodes: Vec::new(),
        children: Vec::new(),
    };
    let parents = match (growth.every, is_full) {
        (1, false) => 8,
        (1, true) => 80,
        _ => 64,
    };
    tree.add(&[parents], (0, 0), generations, &mut t.rng(0));
    let (nodes, children) = (t.input(&tree.nodes)?, t.input(&tree.children)?);
    let (visits, sides) = (t.input(&vec![0u32; children.len])?, t.output::<u32>(nodes.len)?);
    let may_be_partial = Value(u32::from(t.has(Requirement::NonUniformWorkGroups)?));
    let range = stage.parents(&kernel, parents)?;
    stage.run(&kernel, &range, &[&nodes, &children, &visits, &sides, &may_be_partial])?;
    let label = |at: usize| {
        let node = tree.nodes.partition_point(|node| node[0] as usize <= at) - 1;
        let [first, dimensions, x, y, z, ..] = tree.nodes[node].map(|number| number as usize);
        format!("item {} of kernel {node}, of size {:?}", at - first, &[x, y, z][..dimensions])
    };
    let what = "how often each work-item ran, counting 1000 for a run in a wrong ND-range";
    t.expect_each(what, &t.read(&visits)?, |_| Some(Allowed::exactly(1)), label)
}
