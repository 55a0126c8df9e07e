//! Asynchronous copies between a group's part of a buffer and its local memory.

use harness::cl::NdRange;
use harness::oracle::{Allowed, Type};
use harness::rules::prelude::*;
use harness::{Case, Depth, Effort, Language, Local, Requirement, Result, Source, Test, Value};

use super::{movable, needs, with_type};
use crate::common::moves::MOVES_KEEP_BITS;
use crate::common::shapes::{Limits, REST, groups};
use crate::common::text::{framed, room, section, typed};
use crate::common::{Line, claiming, here};
use crate::limits::local_memory;
use Direction::{Export, Import};

pub const COPY: Rule = Rule {
    id: "lang.async_copy",
    text: "Once wait_group_events has returned, async_work_group_copy has put exactly its \
           elements from src into dst, with vectors of three as far apart as those of four.",
    section: opencl_c("async-copies"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const STRIDED: Rule = Rule {
    id: "lang.async_strided_copy",
    text: "async_work_group_strided_copy gathers from or scatters to global memory at its stride \
           in elements, and leaves the elements between alone.",
    section: opencl_c("async-copies"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

/// A footnote says so, in every version.
const FOURTH_COMPONENT: Rule = Rule {
    id: "lang.async_fourth_component",
    text: "An asynchronous copy of vectors of three acts as one of vectors of four, so it moves \
           the fourth component too.",
    section: opencl_c("async-copies"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const PREFETCH: Rule = Rule {
    id: "lang.prefetch",
    text: "prefetch takes a pointer to any scalar or vector type, and changes no value that the \
           kernel reads.",
    section: opencl_c("async-copies"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const BOXES: Rule = Rule {
    id: "lang.async_copy_2d_3d",
    text: "async_work_group_copy_2D2D and _3D3D copy exactly the lines and planes that their \
           offsets, lengths and areas describe.",
    section: opencl_c("extended-async-copies"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const FENCE: Rule = Rule {
    id: "lang.async_copy_fence",
    text: "A copy after async_work_group_copy_fence touches the named memories only when the \
           copies before the fence have finished with them.",
    section: opencl_c("cl_khr_async_work_group_copy_fence"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

/// For each dimension: the side of a group, the whole groups, and the items of a partial last one.
const SHAPES: &[&[(usize, usize, usize)]] = &[
    &[(1, 2, 0)],
    &[(REST, 1, 0), (1, 2, 0)],
    &[(7, 1, 3)],
    &[(1, 2, 0), (5, 1, 0)],
    &[(5, 1, 0), (3, 2, 0)],
    &[(5, 1, 3), (3, 1, 2)],
    &[(2, 1, 0), (3, 1, 0), (5, 2, 0)],
    &[(3, 1, 0), (2, 1, 1), (4, 1, 3)],
    &[(REST, 1, 0), (4, 1, 0), (2, 1, 0)],
];

const GROUPS: usize = 2;
const LANES: [usize; 6] = [1, 2, 3, 4, 8, 16];
pub const FENCE_EXTENSION: &str = "cl_khr_async_work_group_copy_fence";
const BOX_EXTENSION: &str = "cl_khr_extended_async_copies";
/// Of the widest type, which each region starts at a multiple of.
const ALIGNMENT: usize = 128;
/// The most local memory that a launch takes.
const LOCAL_BYTES: usize = 28 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Import,
    Export,
}

struct Move {
    direction: Direction,
    global: usize,
    local: usize,
    bytes: usize,
    /// The size of an element, if that is a vector of three.
    vector3: Option<usize>,
}

/// One launch: the lanes of its argument `p`, and the bytes that it moves, in order.
pub struct Plan {
    name: String,
    p: Vec<usize>,
    moves: Vec<Move>,
}

/// Two copies with `async_work_group_copy_fence` between them.
#[derive(Clone, Copy)]
pub struct Fence {
    first: Direction,
    /// Which memories the second copy shares with the first.
    shares: Shares,
    line: Line,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shares {
    Local,
    Global,
    Both,
}

pub const FENCES: [Fence; 6] = [
    Fence { first: Import, shares: Shares::Local, line: here() },
    Fence { first: Import, shares: Shares::Global, line: here() },
    Fence { first: Import, shares: Shares::Both, line: here() },
    Fence { first: Export, shares: Shares::Local, line: here() },
    Fence { first: Export, shares: Shares::Global, line: here() },
    Fence { first: Export, shares: Shares::Both, line: here() },
];

pub fn cases() -> Vec<Case> {
    let both =
        |stem: &str, end: &str| format!("{stem}_global_to_local{end} {stem}_local_to_global{end}");
    let mut cases: Vec<Case> = Vec::new();
    for (name, rule, strides) in
        [("copy", COPY, &[1][..]), ("strided_copy", STRIDED, &[1, 3, 4, 5])]
    {
        let (builtin, tests) =
            (format!("async_work_group_{name}"), both(&format!("async_{name}"), ""));
        cases.extend(Type::all().map(|ty| {
            let plans = move || of_each_width(ty, strides, &[Import, Export]);
            case(&format!("{name}.{}", ty.name()), rule, source(name, ty), ty, plans, &tests)
                .also([FOURTH_COMPONENT])
                .about(format!("Copies each width of {} both ways by {builtin}.", ty.name()))
                .call(&builtin)
        }));
    }
    cases.extend(Type::all().map(|ty| {
        let plans = move || of_each_width(ty, &[1], &[Import]);
        let name = format!("prefetch.{}", ty.name());
        case(&name, PREFETCH, source("prefetch", ty), ty, plans, "prefetch")
            .about(format!("Prefetches each width of {}, and then reads it.", ty.name()))
            .call("prefetch")
    }));
    for (name, planes, shape) in [("copy_2d", 1, "2D"), ("copy_3d", 3, "3D")] {
        let (ty, builtin) = (Type::Uchar, format!("async_work_group_copy_{shape}{shape}"));
        let case = case(
            name,
            BOXES,
            source(name, ty).extension(BOX_EXTENSION),
            ty,
            move || boxes(planes),
            &both("async_copy", shape),
        )
        .about(format!("Copies elements of many sizes both ways by {builtin}, with gaps."))
        .call(builtin);
        cases.push(case.requires([Requirement::Extension(BOX_EXTENSION)]));
    }
    cases.extend(FENCES.into_iter().flat_map(|fence| Type::all().map(move |ty| fence.case(ty))));
    cases.extend(IN_EVERY_SHAPE.iter().map(ShapeRow::case));
    cases
}

/// A section of `copies.cl`, with a few of its plans.
struct ShapeRow {
    name: &'static str,
    section: &'static str,
    call: &'static str,
    rule: Rule,
    extension: Option<&'static str>,
    plans: fn() -> Vec<Plan>,
    line: Line,
}

const IN_EVERY_SHAPE: [ShapeRow; 5] = [
    ShapeRow {
        name: "copy",
        section: "copy",
        call: "async_work_group_copy",
        rule: COPY,
        extension: None,
        plans: || of_each_width(Type::Uchar, &[1], &[Import, Export]),
        line: here(),
    },
    ShapeRow {
        name: "strided_copy",
        section: "strided_copy",
        call: "async_work_group_strided_copy",
        rule: STRIDED,
        extension: None,
        plans: || of_each_width(Type::Uchar, &[3], &[Import, Export]),
        line: here(),
    },
    ShapeRow {
        name: "copy_2d",
        section: "copy_2d",
        call: "async_work_group_copy_2D2D",
        rule: BOXES,
        extension: Some(BOX_EXTENSION),
        plans: || boxes(1).into_iter().step_by(23).collect(),
        line: here(),
    },
    ShapeRow {
        name: "copy_3d",
        section: "copy_3d",
        call: "async_work_group_copy_3D3D",
        rule: BOXES,
        extension: Some(BOX_EXTENSION),
        plans: || boxes(3).into_iter().step_by(199).collect(),
        line: here(),
    },
    ShapeRow {
        name: "fence",
        section: "export after import",
        call: "async_work_group_copy_fence",
        rule: FENCE,
        extension: Some(FENCE_EXTENSION),
        plans: || FENCES[0].of_each_width(Type::Uchar),
        line: here(),
    },
];

impl ShapeRow {
    fn case(&self) -> Case {
        let (ty, plans) = (Type::Uchar, self.plans);
        // Only a program of OpenCL C 2.0 or later may have partial groups.
        let source = source(self.section, ty)
            .define("FLAGS", "CLK_LOCAL_MEM_FENCE")
            .language(Language::Newest);
        let effort = Effort { seconds: 0.5, ..Effort::SMALL };
        let name = format!("lang.async.shapes.{}", self.name);
        Case::new(name, self.rule, move |t| run(t, ty, &plans(), &shapes, false))
            .about(format!(
                "Calls {} in groups of one to three dimensions, from one work-item to the largest, \
                 and in partial ones.",
                self.call
            ))
            .call(self.call)
            .declared_at(self.line)
            .family("lang.async_shapes")
            .requires(
                local_memory(32).into_iter().chain(self.extension.map(Requirement::Extension)),
            )
            .program(source)
            .efforts(effort, effort)
    }
}

impl Fence {
    /// Its section of `copies.cl`.
    pub fn order(self) -> &'static str {
        if self.first == Import { "export after import" } else { "import after export" }
    }

    /// The shared memories in words, and as flags.
    pub fn memories(self) -> (&'static str, &'static str) {
        match self.shares {
            Shares::Local => ("local", "CLK_LOCAL_MEM_FENCE"),
            Shares::Global => ("global", "CLK_GLOBAL_MEM_FENCE"),
            Shares::Both => ("global and local", "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE"),
        }
    }

    pub fn name(self) -> String {
        format!("{} aliased {}", self.order(), self.memories().0).replace(' ', "_")
    }

    fn case(self, ty: Type) -> Case {
        let (order, (memory, flags), stem) = (self.order(), self.memories(), self.name());
        let name = format!("fence.{stem}.{}", ty.name());
        let source = source(order, ty).extension(FENCE_EXTENSION).define("FLAGS", flags);
        let plans = move || self.of_each_width(ty);
        case(&name, FENCE, source, ty, plans, &format!("async_work_group_copy_fence_{stem}"))
            .about(format!("Fences an {order} of {} in the same {memory} memory.", ty.name()))
            .call("async_work_group_copy_fence")
            .declared_at(self.line)
            .requires([Requirement::Extension(FENCE_EXTENSION)])
    }

    fn of_each_width(self, ty: Type) -> Vec<Plan> {
        counts(2 * 35 * ty.bytes()).map(|count| self.plan(ty, &LANES, count)).into()
    }

    /// Two copies for each width. The second has a region of its own in a memory that it does not
    /// share.
    pub fn plan(self, ty: Type, widths: &[usize], count: usize) -> Plan {
        let (first, second) = (self.first, if self.first == Import { Export } else { Import });
        let (shares_local, shares_global) =
            (self.shares != Shares::Global, self.shares != Shares::Local);
        let regions: Vec<Region> = regions(ty, widths, count + 1, 2).collect();
        let moves = regions.chunks(2).flat_map(|pair| {
            let (Region { start, bytes: size, vector3 }, own) = (pair[0], pair[1].start);
            // Where both are shared, the second is one element further on, or it would change nothing.
            let global = if shares_global { start + size * usize::from(shares_local) } else { own };
            let (local, bytes) = (if shares_local { start } else { own }, count * size);
            [
                Move { direction: first, global: start, local: start, bytes, vector3 },
                Move { direction: second, global, local, bytes, vector3 },
            ]
        });
        let p = vec![count, shares_local.into(), shares_global.into()];
        Plan { name: format!("count{count}"), p, moves: moves.collect() }
    }
}

fn source(name: &'static str, ty: Type) -> Source {
    source_of_widths(name, ty, "$")
}

/// `widths` is the suffix of one width, or `$` for all.
pub fn source_of_widths(name: &'static str, ty: Type, widths: &'static str) -> Source {
    let frame = section(include_str!("frames.cl"), "copies");
    let body = section(include_str!("copies.cl"), name);
    let text = move || typed(&framed(frame, &body.replace('$', widths)), ty);
    with_type(Source::generated(text), "T", ty)
}

#[track_caller]
fn case(
    name: &str,
    rule: Rule,
    source: Source,
    ty: Type,
    plans: impl Fn() -> Vec<Plan> + Send + Sync + 'static,
    tests: &str,
) -> Case {
    let effort = Effort { seconds: 0.2, ..Effort::SMALL };
    let has_fourth = rule == COPY || rule == STRIDED;
    let moves_halves = has_fourth && ty == Type::Half;
    let case = Case::new(format!("lang.async.{name}"), rule, move |t| {
        run(t, ty, &plans(), &lines, has_fourth)?;
        let Some(last) = moves_halves.then(|| plans().pop()).flatten() else { return Ok(()) };
        // Any bits, and so NaNs and subnormals too.
        let plan = Plan { name: format!("{}-any_bits", last.name), ..last };
        t.under(&MOVES_KEEP_BITS, || run(t, Type::Ushort, &[plan], &lines, false))
    })
    .also(moves_halves.then_some(MOVES_KEEP_BITS))
    .family("lang.async")
    .requires(local_memory(32).into_iter().chain(needs(ty)))
    .program(source)
    .efforts(effort, effort);
    claiming(case, "test_basic", tests)
}

/// One element, a few, and as many as fit, when each takes `bytes` of local memory.
fn counts(bytes: usize) -> [usize; 3] {
    [1, 13, (((LOCAL_BYTES - 12 * 2 * ALIGNMENT) / bytes).min(600) - 1) | 1]
}

/// The memory of one copy.
#[derive(Clone, Copy)]
struct Region {
    start: usize,
    /// Of an element.
    bytes: usize,
    vector3: Option<usize>,
}

/// `each` regions of `count` elements for each width, as `copies.cl` steps on.
fn regions(ty: Type, widths: &[usize], count: usize, each: usize) -> impl Iterator<Item = Region> {
    let widths = widths.iter().flat_map(move |lanes| std::iter::repeat_n(*lanes, each));
    widths.scan(0, move |next: &mut usize, lanes| {
        let (start, bytes) = (*next, room(lanes) * ty.bytes());
        *next += (count * bytes + 1).next_multiple_of(ALIGNMENT);
        Some(Region { start, bytes, vector3: (lanes == 3).then_some(bytes) })
    })
}

/// One copy for each width and direction.
pub fn plan(
    ty: Type,
    widths: &[usize],
    count: usize,
    stride: usize,
    directions: &[Direction],
) -> Plan {
    let each = directions.len();
    let pairs = regions(ty, widths, count * stride, each).zip(regions(ty, widths, count, each));
    let moves = pairs.zip(directions.iter().cycle()).flat_map(
        |((global, Region { start: local, bytes, vector3 }), &direction)| {
            (0..count).map(move |i| Move {
                direction,
                global: global.start + i * stride * bytes,
                local: local + i * bytes,
                bytes,
                vector3,
            })
        },
    );
    Plan {
        name: format!("count{count}-stride{stride}"),
        p: vec![count, stride],
        moves: moves.collect(),
    }
}

fn of_each_width(ty: Type, strides: &[usize], directions: &[Direction]) -> Vec<Plan> {
    let counts = counts(2 * 35 * ty.bytes());
    let plans = |stride: &usize| counts.map(|count| plan(ty, &LANES, count, *stride, directions));
    strides.iter().flat_map(plans).collect()
}

/// An import and an export. `gaps` follow a global and a local line, and a global and a local plane.
fn box_plan(name: String, bytes: usize, lines: usize, planes: usize, gaps: [usize; 4]) -> Plan {
    const LINE: usize = 5;
    let (global_line, local_line) = (LINE + gaps[0], LINE + gaps[1]);
    let (global_plane, local_plane) = (lines * global_line + gaps[2], lines * local_line + gaps[3]);
    let starts = [(Import, 3, 1), (Export, 5 + planes * global_plane, 2 + planes * local_plane)];
    let moves = starts.into_iter().flat_map(|(direction, global, local)| {
        (0..planes * lines).map(move |line| {
            let (plane, line) = (line / lines, line % lines);
            let global = (global + plane * global_plane + line * global_line) * bytes;
            let local = (local + plane * local_plane + line * local_line) * bytes;
            Move { direction, global, local, bytes: LINE * bytes, vector3: None }
        })
    });
    let mut p =
        vec![bytes, LINE, lines, planes, global_line, global_plane, local_line, local_plane];
    p.extend(starts.iter().flat_map(|(_, global, local)| [*global, *local]));
    Plan { name: format!("bytes{bytes}-{name}"), p, moves: moves.collect() }
}

/// Each size of element, with and without gaps after lines and planes; then wide gaps, and many
/// lines or planes.
fn boxes(planes: usize) -> Vec<Plan> {
    let small = |bytes: usize, gaps: usize| {
        let each = [0, 1, 2, 3].map(|place| [0, 1, 7][gaps / 3usize.pow(place) % 3]);
        box_plan(format!("gaps{gaps}"), bytes, 4, planes, each)
    };
    let sizes = (1..=8).chain([13, 16, 32, 47, 64]);
    let gaps = if planes == 1 { 9 } else { 81 };
    let (many_lines, many_planes) = if planes == 1 { (1030, 1) } else { (13, 70) };
    let large = [
        box_plan("wide_gaps".into(), 1, 4, planes, [300, 270, 7000, 290]),
        box_plan("wide_gaps".into(), 13, 4, planes, [6500, 1, 6500, 1]),
        box_plan("many_lines".into(), 2, many_lines, many_planes, [11, 0, 3, 0]),
    ];
    sizes.flat_map(|bytes| (0..gaps).map(move |gaps| small(bytes, gaps))).chain(large).collect()
}

impl Plan {
    /// Marks the bytes of a group's memory where `direction` puts the fourth component of a vector
    /// of three.
    fn fourth_components(&self, direction: Direction, bytes: usize) -> Vec<bool> {
        let mut is_fourth = vec![false; bytes];
        for each in self.moves.iter().filter(|each| each.direction == direction) {
            let Some(element) = each.vector3 else { continue };
            let start = if direction == Import { each.local } else { each.global };
            for vector in is_fourth[start..][..each.bytes].chunks_mut(element) {
                vector[element / 4 * 3..].fill(true);
            }
        }
        is_fourth
    }
}

/// The launches of a case, each with the end of its variants' names.
pub type Launches<'a> = &'a dyn Fn(&Limits, Depth) -> Vec<(String, NdRange)>;

fn lines(limits: &Limits, depth: Depth) -> Vec<(String, NdRange)> {
    let wanted: &[usize] = if depth < Depth::Full { &[37] } else { &[1, 37, 64, 1024] };
    let mut sizes: Vec<usize> =
        wanted.iter().map(|size| limits.group.min(limits.sides[0]).min(*size)).collect();
    sizes.dedup();
    let line = |size: usize| NdRange { local: vec![size], ..NdRange::of(&[GROUPS * size]) };
    sizes.into_iter().map(|size| (format!("local{size}"), line(size))).collect()
}

fn shapes(limits: &Limits, _: Depth) -> Vec<(String, NdRange)> {
    let ranges = SHAPES.iter().filter_map(|shape| limits.fit(shape));
    ranges.map(|range| (range.to_string(), range)).collect()
}

/// Judges the fourth components of vectors of three only if it `has_fourth`, and after all else.
pub fn run(
    t: &Test<'_>,
    ty: Type,
    plans: &[Plan],
    launches: Launches<'_>,
    has_fourth: bool,
) -> Result {
    let kernel = t.kernel("copy")?;
    let limits = Limits::of(t, &kernel)?;
    let launches = launches(&limits, t.depth);
    for ((shape, range), plan) in
        launches.iter().flat_map(|it| plans.iter().map(move |plan| (it, plan)))
    {
        t.variant(format_args!("{}-{shape}", plan.name), || {
            let groups = groups(range).len();
            let extent = |start: fn(&Move) -> usize| {
                let end = plan.moves.iter().map(|each| start(each) + each.bytes).max();
                (end.unwrap_or(0) + 1).next_multiple_of(ALIGNMENT)
            };
            let (global_bytes, local_bytes) =
                (extent(|each| each.global), extent(|each| each.local));
            let [mut global, mut local] =
                [(0, global_bytes), (1, local_bytes)].map(|(stream, bytes)| {
                    let mut values: Vec<u8> = vec![0; groups * bytes];
                    t.rng(stream).fill(&mut values);
                    if ty.is_float() {
                        // Each byte is fit to be the top one, whatever the byte order.
                        let top = |byte: u8| movable(Type::Half, u64::from(byte) << 8) >> 8;
                        let tops: Vec<u8> = (0..=255).map(|byte| top(byte) as u8).collect();
                        values.iter_mut().for_each(|byte| *byte = tops[usize::from(*byte)]);
                    }
                    values
                });
            let (global_buffer, mirror) = (t.input(&global)?, t.input(&local)?);
            let p: [u32; 16] =
                std::array::from_fn(|lane| plan.p.get(lane).map_or(0, |value| *value as u32));
            let (global_size, local_size) = (Value(global_bytes as u32), Value(local_bytes as u32));
            let (room, p) = (Local(local_bytes), Value(p));
            t.at_limit(limits.demand(range), || {
                t.launch(
                    &kernel,
                    range,
                    &[&global_buffer, &mirror, &room, &global_size, &local_size, &p],
                )?;
                Ok(t.queue.finish()?)
            })?;
            for (global, local) in
                global.chunks_mut(global_bytes).zip(local.chunks_mut(local_bytes))
            {
                for each in &plan.moves {
                    let (global, local) = (
                        &mut global[each.global..][..each.bytes],
                        &mut local[each.local..][..each.bytes],
                    );
                    match each.direction {
                        Import => local.copy_from_slice(global),
                        Export => global.copy_from_slice(local),
                    }
                }
            }
            let memories = [
                ("local", t.read(&mirror)?, local, plan.fourth_components(Import, local_bytes)),
                (
                    "global",
                    t.read(&global_buffer)?,
                    global,
                    plan.fourth_components(Export, global_bytes),
                ),
            ];
            let judge = |what: &str, fourth: bool| {
                memories.iter().try_for_each(|(space, found, expected, is_fourth)| {
                    let place = |at: usize| at % is_fourth.len();
                    t.expect_each(
                        format_args!("the {what} of {space} memory after the copies"),
                        found,
                        |at| {
                            (is_fourth[place(at)] == fourth).then(|| Allowed::exactly(expected[at]))
                        },
                        |at| format!("byte {} of group {}", place(at), at / is_fourth.len()),
                    )
                })
            };
            judge("bytes", false)?;
            match has_fourth {
                true => t.under(&FOURTH_COMPONENT, || judge("bytes in fourth components", true)),
                false => Ok(()),
            }
        })?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_quarter_of_each_vector_of_three_is_a_fourth_component() {
        let plan = &of_each_width(Type::Short, &[1], &[Import])[0];
        let is_fourth = plan.fourth_components(Import, 6 * ALIGNMENT);
        let marked: Vec<usize> = (0..is_fourth.len()).filter(|at| is_fourth[*at]).collect();
        assert_eq!(marked, [2 * ALIGNMENT + 6, 2 * ALIGNMENT + 7]);
    }
}
