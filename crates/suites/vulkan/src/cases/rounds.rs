//! Rounds of data: Vulkan writes; OpenCL acquires, reads, writes and releases; and Vulkan reads.
//!
//! | Cases | Vary |
//! |---|---|
//! | `data` | The type of object, its size, its flags and its memory type, and how OpenCL reaches it |
//! | `format` | The format of 2D images |
//! | `fence`, `semaphore` | The queues, imports and contexts, and what orders the two APIs |

use std::rc::Rc;

use fixtures::Site;
use fixtures::command::Submission;
use fixtures::exchange::{
    self, Access, Bits, Exchange, Layout, READ_ONLY, READ_WRITE, WRITE_ONLY, Way,
};
use harness::cl::trace;
use harness::{Case, Depth, Effort, Requirement, Result, Stop, Test};

use super::*;
use crate::formats::FORMATS;
use crate::handles::MemoryHandle;
use crate::import::{memory_handles, resource, resource_in};
use crate::link::{Api, HANDLE, Link, Route};
use crate::shared::{ACQUIRED, Imports, RELEASED, Shared};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Users {
    OneQueue,
    /// One acquires, and the other reads and writes. They take turns to release.
    TwoQueues,
    /// Four imports of each resource take turns.
    Imports,
    /// The same, with two of them in each context.
    TwoContexts,
}

#[derive(Clone)]
struct Plan {
    /// The objects of each variant, which are shared together. They have one format, and the first
    /// and the last have one size.
    quick: Vec<Vec<Layout>>,
    /// More variants at full depth.
    full: Vec<Vec<Layout>>,
    /// One for each round.
    ways: &'static [Way],
    access: Access,
    users: Users,
    /// If not, the host waits for each API in turn.
    has_semaphores: bool,
    has_every_memory_type: bool,
}

/// Each of these objects by itself.
fn each(layouts: impl IntoIterator<Item = Layout>) -> Plan {
    Plan {
        quick: layouts.into_iter().map(|layout| vec![layout]).collect(),
        full: Vec::new(),
        ways: &[Way::Transfer, Way::Copy, Way::BufferCopy, Way::Kernel, Way::Corners],
        access: READ_WRITE,
        users: Users::OneQueue,
        has_semaphores: false,
        has_every_memory_type: false,
    }
}

#[track_caller]
fn row(name: String, about: String, tests: &str, plan: Plan) -> Case {
    let (images, semaphores) = (!plan.quick[0][0].is_buffer(), plan.has_semaphores);
    let effort = |seconds: f64| Effort { seconds, memory_mib: 256, ..Effort::SMALL };
    let full = effort(if plan.full.is_empty() { 0.3 } else { 2.0 });
    let case = Case::new(format!("vulkan.{name}"), ACQUIRED, move |t| run(t, &plan))
        .about(about)
        .also([RELEASED].into_iter().chain(semaphores.then_some(HANDLE)))
        .family("vulkan.rounds")
        .requires(images.then_some(Requirement::Images))
        .requires(SEMAPHORES.into_iter().filter(|_| semaphores))
        .efforts(effort(0.3), full);
    claims(case, tests)
}

pub fn cases() -> Vec<Case> {
    let program = exchange::program().shared();
    [data(), formats(), users()]
        .into_iter()
        .flatten()
        .map(|case| case.program(program.clone()))
        .collect()
}

#[rustfmt::skip]
fn data() -> Vec<Case> {
    let of_buffers = format!("{BUFFER_TESTS} {}", fence_twins(BUFFER_TESTS));
    let sizes: [(Kind, &[[usize; 3]], &str); 6] = [
        (BUFFER, &[[1, 1, 1], [32, 1, 1], [4096, 1, 1], [65536, 1, 1], [(2 << 20) + 3, 1, 1]],
            &format!("{of_buffers} consistency_external_buffer")),
        (IMAGE1D, &[[1, 1, 1], [256, 1, 1], [2048, 1, 1]], "consistency_external_for_1dimage"),
        (IMAGE1D_ARRAY, &[[1, 2, 1], [256, 16, 1]], ""),
        (IMAGE2D, &[[1, 1, 1], [256, 16, 1], [1024, 365, 1]], &format!("{IMAGE_TESTS} consistency_external_image")),
        (IMAGE2D_ARRAY, &[[1, 1, 2], [256, 16, 10]], ""),
        (IMAGE3D, &[[1, 1, 2], [256, 16, 10]], "consistency_external_for_3dimage"),
    ];
    let mut cases = Vec::new();
    for (kind, sizes, tests) in sizes {
        let about = format!("Passes data both ways through an imported {}, at several sizes.", kind.name);
        let layouts = [kind.size].into_iter().chain(sizes.iter().copied()).map(|size| kind.sized(size));
        cases.push(row(format!("data.{}", kind.name), about, tests, each(layouts)));
        let about = format!("Passes data both ways through maps of an imported {}.", kind.name);
        let plan = Plan { ways: &[Way::Map, Way::Map], ..each([kind.layout()]) };
        cases.push(row(format!("data.{}_mapped", kind.name), about, "", plan));
    }
    for (kind, tests) in [(BUFFER, &*of_buffers), (IMAGE2D, IMAGE_TESTS)] {
        let (name, plan) = (kind.name, each([kind.layout()]));
        for (word, access) in [("read_only", READ_ONLY), ("write_only", WRITE_ONLY)] {
            let about = format!("Passes data both ways through a {name} that is imported with {}.", access.name);
            cases.push(row(format!("data.{name}_{word}"), about, "", Plan { access, ..plan.clone() }));
        }
        let about = format!("Passes data both ways through a {name} in each of Vulkan's memory types.");
        cases.push(row(format!("data.{name}_memory_types"), about, tests, Plan { has_every_memory_type: true, ..plan }));
    }
    cases
}

fn formats() -> Vec<Case> {
    let case = |format: &crate::formats::Format| {
        let sized = |[width, height]: [usize; 2]| {
            Layout::image(IMAGE2D.constant, format.opencl, [width, height, 1])
        };
        let larger = [4, 64, 183, 1024].into_iter().flat_map(|width| [[width, 64], [width, 365]]);
        let plan = Plan {
            full: larger.map(|size| vec![sized(size)]).collect(),
            ways: &[Way::Transfer, Way::Kernel],
            ..each([[4, 4], [183, 37], [1024, 4], [5, 365]].map(sized))
        };
        let name = format.vulkan.name;
        let about = format!("Passes data both ways through 2D images of VK_FORMAT_{name}.");
        row(
            format!("format.{}", name.to_lowercase()),
            about,
            if format.is_in_khronos() { IMAGE_TESTS } else { "" },
            plan,
        )
    };
    FORMATS.iter().map(case).collect()
}

#[rustfmt::skip]
fn users() -> Vec<Case> {
    let rows = [
        ("one_queue", Users::OneQueue, "in one queue", "buffer_single_queue", "image_single_queue"),
        ("two_queues", Users::TwoQueues, "with acquires and releases in a queue of their own",
            "buffer_multiple_queue", "image_multiple_queue"),
        ("imports", Users::Imports, "each imported four times", "buffer_multiImport_sameCtx", ""),
        ("two_contexts", Users::TwoContexts, "each imported twice into each of two contexts",
            "buffer_multiImport_diffCtx", ""),
    ];
    let buffers = |sizes: [usize; 5]| vec![sizes.map(Layout::buffer).to_vec()];
    let images = |sizes: [[usize; 2]; 4]| vec![sizes.map(|[x, y]| IMAGE2D.sized([x, y, 1])).to_vec()];
    let mut cases = Vec::new();
    for (name, users, words, buffer_test, image_test) in rows {
        for (sync, has_semaphores) in [("fence", false), ("semaphore", true)] {
            let plan = Plan { ways: &[Way::Kernel, Way::Transfer, Way::Kernel, Way::Copy, Way::Kernel], users, has_semaphores, ..each([]) };
            let about = |what: &str| format!("Passes data both ways through {what}, {words}, ordered by {sync}s.");
            let tests = if has_semaphores { buffer_test.into() } else { fence_twins(buffer_test) };
            cases.push(row(format!("{sync}.buffer.{name}"), about("five buffers"), &tests, Plan {
                quick: buffers([4096, 65536, 4099, 17, 4096]), full: buffers([2 << 20; 5]), ..plan.clone()
            }));
            let tests = if has_semaphores { image_test } else { "" };
            cases.push(row(format!("{sync}.image2d.{name}"), about("four images"), tests, Plan {
                quick: images([[64, 64], [183, 4], [4, 365], [64, 64]]), full: images([[1024, 365]; 4]), ..plan
            }));
        }
    }
    cases
}

/// How the work of each API is put before that of the other. Without a route, the host waits.
#[derive(Clone, Copy)]
struct Routes {
    to_opencl: Option<Route>,
    to_vulkan: Option<Route>,
}

/// Each route in each direction is in some pair.
fn pairs_of_routes(t: &Test<'_>) -> Result<Vec<Routes>> {
    let (to_opencl, to_vulkan) = (Route::all(t, Api::Vulkan)?, Route::all(t, Api::OpenCl)?);
    let nth = |routes: &[Route], index: usize| routes.iter().cycle().nth(index).copied();
    let pair =
        |index| Routes { to_opencl: nth(&to_opencl, index), to_vulkan: nth(&to_vulkan, index) };
    match to_opencl.len().max(to_vulkan.len()) {
        0 => Err(Stop::Skip("OpenCL and Vulkan have no type of semaphore handle in common".into())),
        count => Ok((0..count).map(pair).collect()),
    }
}

fn run(t: &Test<'_>, plan: &Plan) -> Result {
    let handles = memory_handles(t)?;
    let pairs = match plan.has_semaphores {
        true => pairs_of_routes(t)?,
        false => vec![Routes { to_opencl: None, to_vulkan: None }],
    };
    let mut contexts =
        vec![Exchange { t, site: Site::of(t)?, program: Rc::new(t.program()?.into()) }];
    if plan.users == Users::TwoContexts {
        contexts.push(Exchange::new(t, Site::apart(t)?));
    }
    let all_layouts = plan.quick.iter().chain(plan.full.iter().filter(|_| t.depth == Depth::Full));
    for (by, layouts) in handles.iter().flat_map(|by| all_layouts.clone().map(move |it| (*by, it)))
    {
        let count =
            || trace::paused(|| resource(t, layouts[0], by)).map_or(1, |it| it.memory_types());
        for memory_type in 0..if plan.has_every_memory_type { count() } else { 1 } {
            for routes in &pairs {
                t.variant(variant_name(by, layouts[0], memory_type, *routes), || {
                    let made = layouts.iter().map(|it| resource_in(t, *it, by, memory_type));
                    let shared = Shared::new(t, made.collect::<Result<_>>()?)?;
                    rounds(t, plan, shared, &contexts, *routes)
                })?;
            }
        }
    }
    Ok(())
}

fn variant_name(by: MemoryHandle, first: Layout, memory_type: usize, routes: Routes) -> String {
    let lengths = first.rows.size[..first.coordinates()].iter().map(usize::to_string);
    let mut words = vec![by.name.to_string(), Vec::from_iter(lengths).join("x")];
    words.extend((memory_type > 0).then(|| format!("memory{memory_type}")));
    words.extend([routes.to_opencl, routes.to_vulkan].iter().flatten().map(Route::to_string));
    words.join("-")
}

/// What one context has.
struct User<'a> {
    imports: Vec<Imports<'a>>,
    to_opencl: Option<Link<'a>>,
    to_vulkan: Option<Link<'a>>,
}

impl<'a> User<'a> {
    fn new(
        plan: &Plan,
        shared: &Shared<'a>,
        exchange: &Exchange<'a>,
        routes: Routes,
    ) -> Result<Self> {
        let count = match plan.users {
            Users::OneQueue | Users::TwoQueues => 1,
            Users::Imports => 4,
            Users::TwoContexts => 2,
        };
        let (t, site) = (exchange.t, &exchange.site);
        let mut imports: Vec<Imports<'a>> =
            (0..count).map(|_| shared.import(exchange, plan.access)).collect::<Result<_>>()?;
        imports[0].other_queue =
            (plan.users == Users::TwoQueues).then(|| site.on(t.device)).transpose()?;
        let link = |route: Option<Route>| route.map(|it| Link::new(t, site, it)).transpose();
        Ok(User { imports, to_opencl: link(routes.to_opencl)?, to_vulkan: link(routes.to_vulkan)? })
    }

    fn site(&self) -> Site {
        self.imports[0].site().clone()
    }
}

fn rounds<'a>(
    t: &Test<'_>,
    plan: &Plan,
    mut shared: Shared<'a>,
    contexts: &[Exchange<'a>],
    routes: Routes,
) -> Result {
    let made = contexts.iter().map(|exchange| User::new(plan, &shared, exchange, routes));
    let mut users: Vec<User<'a>> = made.collect::<Result<_>>()?;
    if plan.has_semaphores {
        // If Vulkan's own work never ends, that must show before OpenCL waits for it.
        shared.refill(Bits::ANY)?;
        shared.start_reading()?;
        shared.vulkan.finish()?;
    }
    shared.agree_on_layout(&users[0].imports[0])?;
    for (round, &way) in plan.ways.iter().enumerate() {
        if !contexts[0].applies(way, shared.layout(0))? {
            continue;
        }
        let when = format!("in round {round}, of {}", way.words());
        shared.refill(way.bits(shared.layout(0)))?;
        let wait = Submission::new(&users[0].site());
        match &mut users[0].to_opencl {
            Some(link) => link.pass_to_opencl(&wait).map(drop)?,
            None => shared.vulkan.finish()?,
        }
        for (index, user) in users.iter().enumerate() {
            if index > 0 {
                users[index - 1].site().queue().finish()?;
            }
            user.imports.iter().try_for_each(|imports| shared.take_turn(imports, way, &when))?;
            if way == Way::Kernel && shared.resources.len() > 1 {
                shared.displace_first_to_last(&user.imports[0])?;
            }
        }

        let last = &users[users.len() - 1];
        t.under(&RELEASED, || {
            let site = last.site();
            if let Some(link) = &last.to_vulkan {
                link.pass_to_vulkan(&Submission::new(&site))?;
                shared.start_reading()?;
                site.queue().finish()?;
                shared.vulkan.finish_after_signal(t)?;
            } else {
                site.queue().finish()?;
                shared.start_reading()?;
                shared.vulkan.finish()?;
            }
            shared.check_vulkan(&contexts[0], &when)
        })?;
        // So that each context both waits and signals.
        users.reverse();
    }
    Ok(())
}
