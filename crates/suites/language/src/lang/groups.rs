//! Kernels in which the items of a group work together on 4n words, for n items.

use fixtures::features::V2_0;
use harness::cl::sys::{CL_DEVICE_LOCAL_MEM_SIZE, cl_ulong};
use harness::cl::{Info, Kernel, NdRange, POISON, named};
use harness::oracle::Allowed;
use harness::rules::Rule;
use harness::{
    Case, Demand, Depth, Effort, Language, Local, Requirement, Result, Source, Test, Value,
};

use crate::common::text::{framed, section};
use crate::common::{Line, claiming, here};
use crate::limits::local_memory;

/// About so many items run in all. A lost word changes an extreme only if it is the extreme.
const ITEMS: usize = 4096;
/// The usual length of the local arrays in kernel scope, and so the most items in most groups.
const MOST: usize = 1024;
/// Twice what an item has of the argument `shared`, to leave room for variables in kernel scope.
const LOCAL_BYTES_EACH: usize = 32;

pub struct Group<'a> {
    pub words: &'a [u32],
    pub n: usize,
    pub width: usize,
    pub height: usize,
}

/// The first words of the group's output. The rest must stay as they were.
pub type Model = fn(&Group<'_>) -> Vec<u32>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shapes {
    Lines,
    /// Also the largest group, at either depth.
    UpToLargest,
    Planes,
}

#[derive(Clone, Copy)]
pub struct Row {
    pub file: &'static str,
    pub name: &'static str,
    /// The section, if it has another name.
    pub section: &'static str,
    pub about: &'static str,
    pub line: Line,
    pub model: Model,
    pub shapes: Shapes,
    /// How a kernel of one dimension learns `n`.
    pub items: &'static str,
    /// What `BARRIER(flags)` stands for.
    pub barrier: &'static str,
    pub needs: Option<Requirement>,
    pub tests: &'static str,
}

impl Row {
    #[track_caller]
    pub const fn new(
        file: &'static str,
        name: &'static str,
        about: &'static str,
        model: Model,
    ) -> Row {
        let (shapes, items, barrier) = (Shapes::Lines, "get_local_size(0)", "barrier(flags)");
        Row {
            file,
            name,
            section: name,
            about,
            line: here(),
            model,
            shapes,
            items,
            barrier,
            needs: None,
            tests: "",
        }
    }

    /// The same kernel under another name, with `BARRIER(flags)` standing for `barrier`.
    #[track_caller]
    pub const fn with_barrier(self, name: &'static str, barrier: &'static str) -> Row {
        Row { name, barrier, line: here(), ..self }
    }

    pub const fn largest(self, tests: &'static str) -> Row {
        Row { shapes: Shapes::UpToLargest, tests, ..self }
    }

    pub const fn planes(self) -> Row {
        Row { shapes: Shapes::Planes, ..self }
    }

    pub fn case(self, rule: Rule) -> Case {
        self.case_with(rule, "", &[])
    }

    fn is_newer(&self) -> bool {
        self.barrier.starts_with("work_group")
    }

    fn has_arrays(&self) -> bool {
        section(self.file, self.section).contains("MOST")
    }

    /// With local arrays for `most` items.
    fn source(self, most: usize) -> Source {
        let frame = section(include_str!("frames.cl"), "groups");
        let (items, me) = match self.shapes {
            Shapes::Planes => (
                "get_local_size(0) * get_local_size(1)",
                "get_local_id(1) * get_local_size(0) + get_local_id(0)",
            ),
            _ => (self.items, "get_local_id(0)"),
        };
        Source::generated(move || framed(frame, section(self.file, self.section)))
            .language(if self.is_newer() { Language::C20 } else { Language::C12 })
            .define("ITEMS", items)
            .define("ME", me)
            .define("MOST", most)
            .define("BARRIER(flags)", self.barrier)
            .define("SYNC", "BARRIER(CLK_LOCAL_MEM_FENCE)")
    }

    /// One of several cases of the row, whose name ends in `suffix`.
    pub fn case_with(self, rule: Rule, suffix: &str, macros: &[(&'static str, &str)]) -> Case {
        let source =
            macros.iter().fold(self.source(MOST), |source, (name, text)| source.define(name, text));
        let about = macros
            .iter()
            .fold(self.about.into(), |about: String, (name, text)| about.replace(name, text));
        let effort = Effort { seconds: 0.2, ..Effort::SMALL };
        let case = Case::new(format!("lang.{}{suffix}", self.name), rule, move |t| self.run(t))
            .about(about.replace("BARRIER", self.barrier))
            .declared_at(self.line)
            .family("lang.group")
            .requires(self.is_newer().then_some(V2_0))
            .requires(
                local_memory(if self.has_arrays() { 32 } else { 1 }).into_iter().chain(self.needs),
            )
            .program(source)
            .efforts(effort, effort);
        claiming(case, "test_basic", self.tests)
    }

    /// Some drivers compile a kernel again for each shape, so the quick depth has few.
    fn wanted_shapes(&self, depth: Depth) -> &'static [(usize, usize)] {
        match (self.shapes, depth) {
            (Shapes::Planes, Depth::Smoke | Depth::Quick) => &[(1, 1), (5, 3), (8, 8)],
            (Shapes::Planes, Depth::Full) => {
                &[(1, 1), (1, 7), (7, 1), (5, 3), (8, 8), (3, 33), (32, 32)]
            }
            (Shapes::Lines, Depth::Smoke | Depth::Quick) => &[(1, 1), (13, 1), (64, 1)],
            (Shapes::UpToLargest, Depth::Smoke | Depth::Quick) => &[(1, 1), (13, 1), (32, 1)],
            (_, Depth::Full) => &[
                (1, 1),
                (2, 1),
                (3, 1),
                (8, 1),
                (13, 1),
                (32, 1),
                (64, 1),
                (97, 1),
                (256, 1),
                (MOST, 1),
            ],
        }
    }

    /// The kernel, and the most items that its local memory has room for.
    fn kernel(&self, t: &Test<'_>) -> Result<(Kernel, usize)> {
        let kernel = t.kernel("run")?;
        let local_bytes: cl_ulong = t.device.get(named!(CL_DEVICE_LOCAL_MEM_SIZE))?;
        let room = t.work_group_size(&kernel)?.min(local_bytes as usize / LOCAL_BYTES_EACH);
        Ok(match (self.has_arrays() && room > MOST, self.shapes, t.depth) {
            (false, ..) => (kernel, room),
            (true, Shapes::UpToLargest, Depth::Full) => (
                t.labelled_program("largest", t.context, &self.source(room))?.kernel(c"run")?,
                room,
            ),
            (true, ..) => (kernel, MOST),
        })
    }

    fn run(&self, t: &Test<'_>) -> Result {
        let (kernel, room) = self.kernel(t)?;
        let (largest, sides) = (t.work_group_size(&kernel)?, t.work_item_sizes()?);
        let most = largest.min(room);
        let fit = |&(width, height): &(usize, usize)| {
            let width = width.min(sides[0]).min(most);
            (width, height.min(sides[1]).min(most / width))
        };
        let mut shapes: Vec<(usize, usize)> = self.wanted_shapes(t.depth).iter().map(fit).collect();
        shapes.extend((self.shapes == Shapes::UpToLargest).then(|| fit(&(usize::MAX, 1))));
        shapes.sort_unstable();
        shapes.dedup();
        for (width, height) in shapes {
            let groups = (ITEMS / (width * height)).clamp(3, 128);
            let dimensions = if self.shapes == Shapes::Planes { 2 } else { 1 };
            let local = [width, height][..dimensions].to_vec();
            let range = NdRange { local, ..NdRange::of(&[groups * width, height][..dimensions]) };
            t.variant(&range, || {
                let (n, mut rng) = (width * height, t.rng(0));
                let words: Vec<u32> = (0..groups * 4 * n).map(|_| rng.u32(..)).collect();
                let mut expected: Vec<u32> = Vec::new();
                for words in words.chunks(4 * n) {
                    let end = expected.len() + 4 * n;
                    expected.extend((self.model)(&Group { words, n, width, height }));
                    assert!(expected.len() <= end, "a model stays inside its group's output");
                    expected.resize(end, u32::from_ne_bytes([POISON; 4]));
                }
                let (input, output) = (t.input(&words)?, t.output::<u32>(words.len())?);
                let (scratch, shared) =
                    (t.output::<u32>(words.len())?, Local(4 * n * size_of::<u32>()));
                t.at_limit(Demand::of_group(n, largest), || {
                    t.launch(&kernel, &range, &[&input, &output, &scratch, &shared, &Value(0u32)])?;
                    Ok(t.queue.finish()?)
                })?;
                t.check_guards(&scratch)?;
                t.expect_each(
                    "the kernel's output",
                    &t.read(&output)?,
                    |index| Some(Allowed::exactly(expected[index])),
                    |index| format!("out[{}] of work-group {}", index % (4 * n), index / (4 * n)),
                )
            })?;
        }
        Ok(())
    }
}

impl Group<'_> {
    /// One word for each item.
    pub fn each(&self, word: impl Fn(usize) -> u32) -> Vec<u32> {
        (0..self.n).map(word).collect()
    }

    /// What each item holds after `rounds` of tripling its own value and adding its neighbour's.
    pub fn passed_round(&self, first: &[u32], rounds: u32) -> Vec<u32> {
        let pass = |held: Vec<u32>, _| {
            self.each(|me| held[me].wrapping_mul(3).wrapping_add(held[(me + 1) % self.n]))
        };
        (0..rounds).fold(first[..self.n].to_vec(), pass)
    }
}

pub fn sum(words: impl IntoIterator<Item = u32>) -> u32 {
    words.into_iter().fold(0, u32::wrapping_add)
}
