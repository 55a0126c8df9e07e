//! Asynchronous copies between a group's part of a buffer, `far`, and its local memory, `near`.

use harness::cl::NdRange;
use harness::oracle::Type;
use harness::{Case, Depth, Effort, Local, Requirement, Result, Source, Test, Value};

use super::text::{WIDTHS, framed, room, section, typed};
use super::{claiming, movable, needs, with_type};
use crate::limits::local_memory;
use Direction::{Export, Import};

const GROUPS: usize = 2;
/// Of the widest type, which each region starts at a multiple of.
const ALIGNMENT: usize = 128;
/// The most local memory that a launch takes.
const NEAR_BYTES: usize = 28 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Import,
    Export,
}

struct Move {
    direction: Direction,
    far: usize,
    near: usize,
    bytes: usize,
}

/// One launch: the lanes of its argument `p`, and the bytes that it moves, in order.
struct Plan {
    name: String,
    p: Vec<usize>,
    moves: Vec<Move>,
}

/// Which way the first copy goes, and whether the second shares its local and its global memory.
const FENCES: [(&str, Direction, bool, bool); 6] = [
    ("export_after_import_aliased_local", Import, true, false),
    ("export_after_import_aliased_global", Import, false, true),
    ("export_after_import_aliased_global_and_local", Import, true, true),
    ("import_after_export_aliased_local", Export, true, false),
    ("import_after_export_aliased_global", Export, false, true),
    ("import_after_export_aliased_global_and_local", Export, true, true),
];

pub fn cases() -> Vec<Case> {
    let both =
        |stem: &str, end: &str| format!("{stem}_global_to_local{end} {stem}_local_to_global{end}");
    let mut cases: Vec<Case> = Vec::new();
    for (name, strides, directions, tests) in [
        ("copy", &[1][..], &[Import, Export][..], both("async_copy", "")),
        ("strided_copy", &[1, 3, 4, 5], &[Import, Export], both("async_strided_copy", "")),
        ("prefetch", &[1], &[Import], "prefetch".into()),
    ] {
        cases.extend(Type::all().map(|ty| {
            let plans = move || of_each_width(ty, strides, directions);
            case(&format!("{name}.{}", ty.name()), name, ty, plans, &tests)
        }));
    }
    for (name, planes, tests) in
        [("copy_2d", 1, both("async_copy", "2D")), ("copy_3d", 3, both("async_copy", "3D"))]
    {
        let case = case(name, name, Type::Uchar, move || boxes(planes), &tests);
        cases.push(case.requires([Requirement::Extension("cl_khr_extended_async_copies")]));
    }
    for (name, first, shares_near, shares_far) in FENCES {
        let test = format!("async_work_group_copy_fence_{name}");
        cases.extend(Type::all().map(|ty| {
            let plans = move || fenced(ty, first, shares_near, shares_far);
            let text = if first == Import { "export after import" } else { "import after export" };
            case(&format!("fence.{name}.{}", ty.name()), text, ty, plans, &test)
                .requires([Requirement::Extension("cl_khr_async_work_group_copy_fence")])
        }));
    }
    cases
}

fn case(
    name: &str,
    text: &'static str,
    ty: Type,
    plans: impl Fn() -> Vec<Plan> + Send + Sync + 'static,
    tests: &str,
) -> Case {
    let frame = section(include_str!("frames.cl"), "copies");
    let source = Source::generated(move || {
        typed(&framed(frame, section(include_str!("copies.cl"), text)), ty)
    });
    let flags = match name.rsplit_once("aliased_").and_then(|(_, end)| end.split('.').next()) {
        Some("local") => "CLK_LOCAL_MEM_FENCE",
        Some("global") => "CLK_GLOBAL_MEM_FENCE",
        _ => "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE",
    };
    let effort = Effort { seconds: 0.2, ..Effort::SMALL };
    let case =
        Case::new(format!("lang.async.{name}"), "OpenCL C 6.15.11", move |t| run(t, ty, &plans()))
            .family("lang.async")
            .requires(local_memory(32).into_iter().chain(needs(ty)))
            .program(with_type(source, "T", ty).define("FLAGS", flags))
            .efforts(effort, effort);
    claiming(case, "test_basic", tests)
}

/// One element, a few, and as many as fit, when each takes `bytes` of local memory.
fn counts(bytes: usize) -> [usize; 3] {
    [1, 13, (((NEAR_BYTES - 12 * 2 * ALIGNMENT) / bytes).min(600) - 1) | 1]
}

/// Where each width's region starts, for regions of `count` elements, as `copies.cl` steps on.
fn regions(ty: Type, count: usize, each: usize) -> impl Iterator<Item = (usize, usize)> {
    let sizes = WIDTHS.map(|(_, lanes)| room(lanes) * ty.bytes());
    let sizes = sizes.into_iter().flat_map(move |bytes| std::iter::repeat_n(bytes, each));
    sizes.scan(0, move |next: &mut usize, bytes| {
        let start = *next;
        *next += (count * bytes + 1).next_multiple_of(ALIGNMENT);
        Some((start, bytes))
    })
}

fn of_each_width(ty: Type, strides: &[usize], directions: &[Direction]) -> Vec<Plan> {
    let plan = |count: usize, stride: usize| {
        let each = directions.len();
        let pairs = regions(ty, count * stride, each).zip(regions(ty, count, each));
        let moves = pairs.zip(directions.iter().cycle()).flat_map(
            |(((far, bytes), (near, _)), &direction)| {
                (0..count).map(move |i| Move {
                    direction,
                    far: far + i * stride * bytes,
                    near: near + i * bytes,
                    bytes,
                })
            },
        );
        Plan {
            name: format!("count{count}-stride{stride}"),
            p: vec![count, stride],
            moves: moves.collect(),
        }
    };
    let counts = counts(2 * 35 * ty.bytes());
    strides.iter().flat_map(|stride| counts.map(|count| plan(count, *stride))).collect()
}

/// Two copies for each width. The second has a region of its own in a memory that it does not share.
fn fenced(ty: Type, first: Direction, shares_near: bool, shares_far: bool) -> Vec<Plan> {
    let second = if first == Import { Export } else { Import };
    let plan = |count: usize| {
        let regions: Vec<(usize, usize)> = regions(ty, count + 1, 2).collect();
        let moves = regions.chunks(2).flat_map(|pair| {
            let ((start, size), (own, _)) = (pair[0], pair[1]);
            // Where both are shared, the second is one element further on, or it would change nothing.
            let far = if shares_far { start + size * usize::from(shares_near) } else { own };
            let (near, bytes) = (if shares_near { start } else { own }, count * size);
            [
                Move { direction: first, far: start, near: start, bytes },
                Move { direction: second, far, near, bytes },
            ]
        });
        let p = vec![count, shares_near.into(), shares_far.into()];
        Plan { name: format!("count{count}"), p, moves: moves.collect() }
    };
    counts(2 * 35 * ty.bytes()).map(plan).into()
}

/// An import and an export of each size of element, with and without gaps after lines and planes.
fn boxes(planes: usize) -> Vec<Plan> {
    const LINE: usize = 5;
    const LINES: usize = 4;
    let plan = |bytes: usize, gaps: usize| {
        let gap = |place: u32| [0, 1, 7][gaps / 3usize.pow(place) % 3];
        let (far_line, near_line) = (LINE + gap(0), LINE + gap(1));
        let (far_plane, near_plane) = (LINES * far_line + gap(2), LINES * near_line + gap(3));
        let starts = [(Import, 3, 1), (Export, 5 + planes * far_plane, 2 + planes * near_plane)];
        let moves = starts.into_iter().flat_map(|(direction, far, near)| {
            (0..planes * LINES).map(move |line| {
                let (plane, line) = (line / LINES, line % LINES);
                let far = (far + plane * far_plane + line * far_line) * bytes;
                let near = (near + plane * near_plane + line * near_line) * bytes;
                Move { direction, far, near, bytes: LINE * bytes }
            })
        });
        let mut p = vec![bytes, LINE, LINES, planes, far_line, far_plane, near_line, near_plane];
        p.extend(starts.iter().flat_map(|(_, far, near)| [*far, *near]));
        Plan { name: format!("bytes{bytes}-gaps{gaps}"), p, moves: moves.collect() }
    };
    let sizes = (1..=8).chain([13, 16, 32, 47, 64]);
    sizes
        .flat_map(|bytes| (0..if planes == 1 { 9 } else { 81 }).map(move |gaps| plan(bytes, gaps)))
        .collect()
}

fn run(t: &Test<'_>, ty: Type, plans: &[Plan]) -> Result {
    let kernel = t.kernel("copy")?;
    let most = t.work_group_size(&kernel)?.min(t.work_item_sizes()?[0]);
    let wanted: &[usize] = if t.depth == Depth::Quick { &[37] } else { &[1, 37, 64, 1024] };
    let mut sizes: Vec<usize> = wanted.iter().map(|size| most.min(*size)).collect();
    sizes.dedup();
    for (size, plan) in sizes.iter().flat_map(|size| plans.iter().map(move |plan| (*size, plan))) {
        t.variant(format_args!("{}-local{size}", plan.name), || {
            let extent = |start: fn(&Move) -> usize| {
                let end = plan.moves.iter().map(|each| start(each) + each.bytes).max();
                (end.unwrap_or(0) + 1).next_multiple_of(ALIGNMENT)
            };
            let (far_bytes, near_bytes) = (extent(|each| each.far), extent(|each| each.near));
            let [mut far, mut near] = [(0, far_bytes), (1, near_bytes)].map(|(stream, bytes)| {
                let mut values: Vec<u8> = vec![0; GROUPS * bytes];
                t.rng(stream).fill(&mut values);
                if ty.is_float() {
                    // Each byte is fit to be the top one, whatever the byte order.
                    let top = |byte: u8| movable(Type::Half, u64::from(byte) << 8) >> 8;
                    let tops: Vec<u8> = (0..=255).map(|byte| top(byte) as u8).collect();
                    values.iter_mut().for_each(|byte| *byte = tops[usize::from(*byte)]);
                }
                values
            });
            let (far_buffer, mirror) = (t.input(&far)?, t.input(&near)?);
            let p: [u32; 16] =
                std::array::from_fn(|lane| plan.p.get(lane).map_or(0, |value| *value as u32));
            let range = NdRange { local: vec![size], ..NdRange::of(&[GROUPS * size]) };
            let (far_size, near_size) = (Value(far_bytes as u32), Value(near_bytes as u32));
            t.launch(
                &kernel,
                &range,
                &[&far_buffer, &mirror, &Local(near_bytes), &far_size, &near_size, &Value(p)],
            )?;
            for (far, near) in far.chunks_mut(far_bytes).zip(near.chunks_mut(near_bytes)) {
                for each in &plan.moves {
                    let (far, near) =
                        (&mut far[each.far..][..each.bytes], &mut near[each.near..][..each.bytes]);
                    match each.direction {
                        Import => near.copy_from_slice(far),
                        Export => far.copy_from_slice(near),
                    }
                }
            }
            t.expect_equal("the bytes of local memory after the copies", &t.read(&mirror)?, &near)?;
            t.expect_equal(
                "the bytes of global memory after the copies",
                &t.read(&far_buffer)?,
                &far,
            )
        })?;
    }
    Ok(())
}
