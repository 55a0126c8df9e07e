//! One valid use of each command, whose arguments a case may spoil; and that each waits its turn.

use harness::cl::arg::{Named, Pointer, Pointers};
use harness::cl::sys::*;
use harness::cl::{self, Context, Event, Queue, Version, named};
use harness::{Case, Requirement, Result, Test};

use super::memory::{Grain, Shared, map, unmap};
use super::transfers::MIGRATION;
use super::{SHARING, claim};
use crate::kernel::empty::expect_held;
use crate::kernel::route::{Route, routed};
use crate::random_bytes;

pub const BYTES: usize = 1024;
pub const SIZE: usize = 256;
const SOURCE: usize = 512;
const PATTERN: [u8; 4] = [1, 2, 3, 4];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Command {
    Memcpy,
    Fill,
    Map,
    Unmap,
    Migrate,
    Free,
}

pub const COMMANDS: [Command; 6] =
    [Command::Memcpy, Command::Fill, Command::Map, Command::Unmap, Command::Migrate, Command::Free];

impl Command {
    /// Its name in cases, its function, and its type.
    pub fn names(self) -> (&'static str, &'static str, cl_command_type) {
        match self {
            Command::Memcpy => ("memcpy", "clEnqueueSVMMemcpy", CL_COMMAND_SVM_MEMCPY),
            Command::Fill => ("fill", "clEnqueueSVMMemFill", CL_COMMAND_SVM_MEMFILL),
            Command::Map => ("map", "clEnqueueSVMMap", CL_COMMAND_SVM_MAP),
            Command::Unmap => ("unmap", "clEnqueueSVMUnmap", CL_COMMAND_SVM_UNMAP),
            Command::Migrate => ("migrate", "clEnqueueSVMMigrateMem", CL_COMMAND_SVM_MIGRATE_MEM),
            Command::Free => ("free", "clEnqueueSVMFree", CL_COMMAND_SVM_FREE),
        }
    }

    pub fn requirements(self) -> impl Iterator<Item = Requirement> {
        [Grain::Coarse.requirement()]
            .into_iter()
            .chain((self == Command::Migrate).then_some(MIGRATION))
    }
}

/// The arguments of any command; each takes some.
#[derive(Clone)]
pub struct Call {
    command: Command,
    pub route: Route,
    pub blocking: Named<cl_bool>,
    pub target: Pointer,
    /// Also a fill's pattern.
    pub source: Pointer,
    pub size: usize,
    pub pattern_size: usize,
    pub flags: cl_bitfield,
    pub count: cl_uint,
    pub list: Pointers,
}

impl Call {
    pub fn make(&self) -> cl::Result<Event> {
        let Call {
            command,
            route,
            blocking,
            target,
            source,
            size,
            pattern_size,
            flags,
            count,
            list,
        } = self.clone();
        let (source, none) = (source.cast(), || cl::arg::Null);
        // The specification does not say when these lists may be freed.
        let (list, sizes): (&Pointers, &[usize]) = (Box::leak(Box::new(list)), vec![size].leak());
        // SAFETY: each argument is valid, or spoiled in a way for which an error is defined.
        unsafe {
            match command {
                Command::Memcpy => {
                    routed!(route => clEnqueueSVMMemcpy(blocking, target, source, size))
                }
                Command::Fill => {
                    routed!(route => clEnqueueSVMMemFill(target, source, pattern_size, size))
                }
                Command::Map => routed!(route => clEnqueueSVMMap(blocking, flags, target, size)),
                Command::Unmap => routed!(route => clEnqueueSVMUnmap(target)),
                Command::Migrate => {
                    routed!(route => clEnqueueSVMMigrateMem(count, list, sizes, flags))
                }
                Command::Free => routed!(route => clEnqueueSVMFree(count, list, none(), none())),
            }
        }
    }
}

/// Memory that is ready for one command.
pub struct Rig {
    pub memory: Shared<u8>,
    pub call: Call,
    model: Vec<u8>,
    queue: Queue,
    grain: Grain,
    _pattern: cl::Host<u8>,
}

impl Rig {
    pub fn new(
        t: &Test<'_>,
        place: (&Context, &Queue),
        grain: Grain,
        command: Command,
    ) -> Result<Rig> {
        let (model, pattern) = (random_bytes(t, 0, BYTES), cl::Host::of(&PATTERN.repeat(64)));
        let memory = Shared::new_in(place, grain, &model)?;
        if command == Command::Unmap && grain == Grain::Coarse {
            map(place.1, named!(CL_MAP_READ), memory.at(0), SIZE)?;
        }
        let call = Call {
            command,
            route: Route::new(place.1, &[]),
            blocking: named!(CL_FALSE),
            target: memory.at(0),
            source: if command == Command::Fill { pattern.address(0) } else { memory.at(SOURCE) },
            size: SIZE,
            pattern_size: PATTERN.len(),
            flags: if command == Command::Map { CL_MAP_READ } else { 0 },
            count: 1,
            list: Pointers::of([memory.at(0)]),
        };
        Ok(Rig { memory, call, model, queue: place.1.retain()?, grain, _pattern: pattern })
    }

    /// The command was enqueued, and must have done its work.
    pub fn expect_done(mut self, t: &Test<'_>) -> Result {
        self.queue.finish()?;
        match self.call.command {
            Command::Memcpy => self.model.copy_within(SOURCE..SOURCE + SIZE, 0),
            Command::Fill => {
                self.model[..SIZE].copy_from_slice(&PATTERN.repeat(SIZE / PATTERN.len()))
            }
            Command::Map => {
                t.expect_equal(
                    "a mapped region",
                    self.memory.host.view().slice(0..SIZE),
                    &self.model[..SIZE],
                )?;
                unmap(&self.queue, self.memory.at(0))?;
            }
            Command::Unmap | Command::Migrate => {}
            Command::Free => {
                self.memory.host.disown();
                return Ok(());
            }
        }
        self.memory.expect(t, "memory after the command", &self.model)
    }

    /// The command was refused, as `verdict` says, and must have changed nothing.
    pub fn expect_unchanged(mut self, t: &Test<'_>, verdict: Result) -> Result {
        if verdict.is_err() {
            // The driver may yet use the memory, or free it.
            std::mem::forget(self);
            return verdict;
        }
        if self.call.command == Command::Unmap && self.grain == Grain::Coarse {
            unmap(&self.queue, self.memory.at(0))?;
        }
        self.memory.expect(t, "memory after a refused command", &self.model)
    }
}

pub fn cases() -> Vec<Case> {
    let case = |command: Command| {
        Case::new(format!("svm.wait_list.{}", command.names().0), SHARING, move |t| {
            waits(t, command)
        })
        .family("svm.wait_list")
        .requires(command.requirements())
        .khronos(claim(if command == Command::Migrate {
            "migrate"
        } else {
            "enqueue_api"
        }))
    };
    COMMANDS.map(case).into()
}

fn waits(t: &Test<'_>, command: Command) -> Result {
    let rig = Rig::new(t, (t.context, &t.queue), Grain::Coarse, command)?;
    // A migration had no type of its own before OpenCL 3.0.
    let kind =
        (command != Command::Migrate || t.version >= Version(3, 0)).then_some(command.names().2);
    let enqueue =
        |after: &[&Event]| Call { route: Route::new(&t.queue, after), ..rig.call.clone() }.make();
    match expect_held(t, &t.queue, kind, enqueue) {
        Ok(()) => rig.expect_done(t),
        failure => rig.expect_unchanged(t, failure),
    }
}
