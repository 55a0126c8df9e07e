//! Launches that must be refused, through each of the three calls that take a kernel and a queue.

mod devices;
mod ranges;

use harness::cl::arg::{Pointer, Properties};
use harness::cl::sys::*;
use harness::cl::{self, Context, Host, Kernel, NdRange, named, trace};
use harness::{Case, Requirement, Result, Stop, Test};

use super::route::{DETOURS, Detour, INVALID_HANDLES, Route, routed};
use super::stamp::Stamp;
use super::suggested::{self, SUGGESTIONS, Suggester};
use super::{EXECUTING, QUERIES, Sharing, common, kernel, null};
use crate::svm::memory::{BUFFERS_ONLY, set_pointer};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Entry {
    Range,
    Task,
    Suggest,
}

const ENTRIES: [Entry; 3] = [Entry::Range, Entry::Task, Entry::Suggest];

/// The arguments of any entry. A task takes only the first two.
#[derive(Clone)]
struct Launch {
    route: Route,
    kernel: Pointer,
    dimensions: cl_uint,
    range: NdRange,
    room: Pointer,
}

impl Launch {
    fn over(&mut self, range: NdRange) {
        (self.dimensions, self.range) = (range.global.len() as cl_uint, range);
    }
}

struct Rig<'a> {
    t: &'a Test<'a>,
    entry: Entry,
    suggester: Option<Suggester>,
    stamp: Stamp,
    valid: Launch,
    /// The error that the case aims at.
    code: cl_int,
}

impl Rig<'_> {
    fn call(&self, launch: Launch) -> cl::Result<()> {
        let Launch { route, kernel, dimensions, range, room } = launch;
        let (offset, global, local) = (&range.offset[..], &range.global[..], &range.local[..]);
        // SAFETY: each array is null or has at least one entry per dimension.
        unsafe {
            match (&self.suggester, self.entry) {
                (Some(suggester), _) => suggester.call([route.queue, kernel], dimensions, &range, room),
                (_, Entry::Task) => routed!(route => clEnqueueTask(kernel)).map(drop),
                _ => routed!(route => clEnqueueNDRangeKernel(kernel, dimensions, offset, global, local)).map(drop),
            }
        }
    }

    /// `also` are further errors that apply to the spoiled launch.
    fn refuse_any(&self, what: &str, also: &[cl_int], spoil: impl FnOnce(&mut Launch)) -> Result {
        let mut launch = self.valid.clone();
        spoil(&mut launch);
        self.t.expect_error(what, &[&[self.code], also].concat(), || self.call(launch))
    }

    fn refuse(&self, what: &str, spoil: impl FnOnce(&mut Launch)) -> Result {
        self.refuse_any(what, &[], spoil)
    }

    fn refuse_kernel(&self, what: &str, kernel: &Kernel) -> Result {
        self.refuse(what, |launch| launch.kernel = Pointer::of(kernel))
    }
}

fn case(
    entry: Entry,
    name: &str,
    code: cl_int,
    provoke: impl Fn(&Rig<'_>) -> Result + Send + Sync + 'static,
) -> Case {
    let body = move |t: &Test<'_>| {
        let suggester = (entry == Entry::Suggest).then(|| Suggester::new(t)).transpose()?;
        let (stamp, room) = (Stamp::new(t)?, Host::<usize>::new(64));
        let valid = Launch {
            route: Route::new(&t.queue, &[]),
            kernel: Pointer::of(&stamp.kernel),
            dimensions: 1,
            range: NdRange::of(&[1]),
            room: room.address(0),
        };
        let rig = Rig { t, entry, suggester, stamp, valid, code };
        rig.call(rig.valid.clone())?;
        if entry != Entry::Suggest {
            rig.stamp.expect_ran(t, "after a valid launch")?;
        }
        provoke(&rig)?;
        rig.stamp.expect_not_run(t)?;
        rig.stamp.expect_intact(t)
    };
    let (segment, function, section) = match entry {
        Entry::Range => ("nd_range", "clEnqueueNDRangeKernel", EXECUTING),
        Entry::Task => ("task", "clEnqueueTask", EXECUTING),
        Entry::Suggest => ("suggested_size", suggested::FUNCTION, QUERIES),
    };
    Case::new(format!("kernel.launch_error.{segment}.{name}"), section, body)
        .family("kernel.launch_error")
        .requires((entry == Entry::Suggest).then_some(Requirement::Feature(&SUGGESTIONS)))
        .provokes(function, code)
        .sharing(common())
}

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for entry in ENTRIES {
        for (name, detour, code) in DETOURS {
            if entry != Entry::Suggest
                || matches!(detour, Detour::NullQueue | Detour::WrongKindQueue)
            {
                cases.push(case(entry, name, code, move |rig| {
                    detour.expect_refusal(rig.t, code, |route| {
                        rig.call(Launch { route, ..rig.valid.clone() })
                    })
                }));
            }
        }
        cases.extend(INVALID_HANDLES.map(|(name, invalid)| {
            case(entry, &format!("{name}_kernel"), CL_INVALID_KERNEL, move |rig| {
                let kernel = invalid(rig.t)?;
                rig.refuse("an invalid kernel", |launch| launch.kernel = kernel)
            })
        }));
        cases.extend([
            case(entry, "foreign_queue", CL_INVALID_CONTEXT, foreign_queue),
            case(entry, "unset_argument", CL_INVALID_KERNEL_ARGS, unset_argument),
            case(entry, "system_pointer", CL_INVALID_OPERATION, system_pointer)
                .requires([Requirement::Feature(&BUFFERS_ONLY)]),
        ]);
        cases.extend(ranges::cases(entry));
        cases.extend(devices::cases(entry));
    }
    cases.push(case(Entry::Suggest, "null_result", CL_INVALID_VALUE, |rig| {
        rig.refuse("no room for the suggestion", |launch| launch.room = null())
    }));
    cases
}

fn foreign_queue(rig: &Rig<'_>) -> Result {
    let context = Context::new(rig.t.device, &Properties::default())?;
    let queue = context.queue(rig.t.device, named!(0))?;
    rig.refuse("a queue of another context", |launch| launch.route = Route::new(&queue, &[]))?;
    Ok(queue.finish()?)
}

fn unset_argument(rig: &Rig<'_>) -> Result {
    let without_value = kernel(rig.t, "stamp")?;
    without_value.set_memory(0, &rig.stamp.out.memory)?;
    rig.refuse_kernel("a kernel whose value is not set", &without_value)?;
    let without_local = kernel(rig.t, "ignore_local")?;
    without_local.set_memory(0, &rig.stamp.out.memory)?;
    rig.refuse_kernel("a kernel whose local memory is not set", &without_local)?;
    let (without_buffer, out) = (kernel(rig.t, "find_nulls")?, rig.t.output::<u32>(2)?);
    without_buffer.set_memory(0, &out.memory)?;
    without_buffer.set_memory(2, &rig.stamp.out.memory)?;
    rig.refuse_kernel("a kernel whose second buffer is not set", &without_buffer)
}

/// The kernel never follows the pointer, so a driver that runs it comes to no harm.
fn system_pointer(rig: &Rig<'_>) -> Result {
    let (kernel, out, system) =
        (kernel(rig.t, "find_nulls")?, rig.t.output::<u32>(2)?, Host::of(&[0u32]));
    harness::set_arguments(&kernel, &[&out, &rig.stamp.out, &rig.stamp.out])?;
    match trace::expecting(&[CL_SUCCESS, CL_INVALID_ARG_VALUE], || {
        set_pointer(&kernel, 1, system.address(0))
    }) {
        Err(error) if error.code() == Some(CL_INVALID_ARG_VALUE) => {
            Err(Stop::Warn("a system pointer is refused when it is set, not at the launch".into()))
        }
        other => {
            other?;
            rig.refuse_kernel("a system pointer, without fine-grained system sharing", &kernel)
        }
    }
}
