//! A sharing context with a queue: where resources are wrapped, acquired and released.

use std::cell::OnceCell;
use std::ffi::CStr;
use std::ops::Deref;
use std::rc::Rc;

use harness::cl::arg::{Named, Out, Properties};
use harness::cl::sys::*;
use harness::cl::{Context, Event, ImageFormat, Info, Kernel, Mem, Program, Queue, named, trace};
use harness::oracle::Allowed;
use harness::{Requirement, Result, Stop, Test};

use crate::adapter::{Adapter, Kept, once, sharing_adapters};
use crate::api::{Api, Interface};
use crate::description::{Description, Kind};
use crate::direct3d::Resource;
use crate::format::NV12;
use crate::functions::{Direction, Handover, Wrapping, pointer_to};

pub type Access = Named<cl_mem_flags>;

pub const READ_WRITE: Access = named!(CL_MEM_READ_WRITE);
pub const READ_ONLY: Access = named!(CL_MEM_READ_ONLY);
pub const WRITE_ONLY: Access = named!(CL_MEM_WRITE_ONLY);

pub const ACCESSES: [(&str, Access); 4] = [
    ("default", named!(0)),
    ("read_write", READ_WRITE),
    ("read_only", READ_ONLY),
    ("write_only", WRITE_ONLY),
];

/// What a context's properties say of `CL_CONTEXT_INTEROP_USER_SYNC`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UserSync {
    Absent,
    Off,
    On,
}

impl UserSync {
    pub fn add_to(self, properties: Properties) -> Properties {
        let key = named!(CL_CONTEXT_INTEROP_USER_SYNC);
        match self {
            UserSync::Absent => properties,
            UserSync::Off => properties.with(key, CL_FALSE as isize, "CL_FALSE"),
            UserSync::On => properties.with(key, CL_TRUE as isize, "CL_TRUE"),
        }
    }
}

struct Built {
    context: Context,
    program: OnceCell<Program>,
}

thread_local! {
    static CONTEXTS: Kept<(Interface, u32), Rc<Built>> = Kept::default();
}

pub struct Rig<'a> {
    pub queue: Queue,
    pub sync: UserSync,
    built: Rc<Built>,
    adapter: &'a Adapter<'a>,
}

impl<'a> Deref for Rig<'a> {
    type Target = Adapter<'a>;

    fn deref(&self) -> &Adapter<'a> {
        self.adapter
    }
}

/// Runs `body` on each adapter that the device shares with, in a context that cases take turns in.
pub fn rigs(t: &Test<'_>, api: Api, body: impl Fn(&Rig<'_>) -> Result) -> Result {
    sharing_adapters(t, api, |adapter| {
        let built = once(&CONTEXTS, (api.interface, adapter.index), || {
            let context = adapter.context(&adapter.properties(adapter.direct3d.pointer()))?;
            Ok(Rc::new(Built { context, program: OnceCell::new() }))
        })?;
        body(&Rig::around(adapter, built, UserSync::Absent)?)
    })
}

impl<'a> Rig<'a> {
    /// A rig in a context of its own, which was made with `sync`.
    pub fn new(adapter: &'a Adapter<'a>, context: Context, sync: UserSync) -> Result<Self> {
        Rig::around(adapter, Rc::new(Built { context, program: OnceCell::new() }), sync)
    }

    pub fn with_sync(adapter: &'a Adapter<'a>, sync: UserSync) -> Result<Self> {
        let properties = sync.add_to(adapter.properties(adapter.direct3d.pointer()));
        Rig::new(adapter, adapter.context(&properties)?, sync)
    }

    /// The same context with another queue.
    pub fn with_new_queue(&self) -> Result<Self> {
        Rig::around(self.adapter, self.built.clone(), self.sync)
    }

    fn around(adapter: &'a Adapter<'a>, built: Rc<Built>, sync: UserSync) -> Result<Self> {
        let queue = built.context.queue(adapter.t.device, named!(0))?;
        Ok(Rig { queue, sync, built, adapter })
    }

    pub fn own_context(&self) -> &Context {
        &self.built.context
    }

    /// A kernel of the one program that all sharing cases declare.
    pub fn kernel(&self, name: &CStr) -> Result<Kernel> {
        let Built { context, program } = &*self.built;
        if program.get().is_none() {
            let built = self.t.program_in(context)?;
            program.get_or_init(|| built);
        }
        Ok(program.get().expect("it has just been built").kernel(name)?)
    }

    /// Whether OpenCL has ordinary objects like these.
    pub fn supports(&self, description: &Description, access: Access) -> Result<bool> {
        if description.kind == Kind::Buffer {
            return Ok(true);
        }
        if !self.t.has(Requirement::Images)? {
            return Ok(false);
        }
        let access = if access.value == 0 { READ_WRITE } else { access };
        let ask = || self.own_context().image_formats(access, description.kind.object_type());
        let supported = trace::paused(ask).or_else(|_| ask())?;
        let is_supported = |plane: &ImageFormat| supported.contains(&plane.values());
        Ok(description.format.planes.iter().all(is_supported))
    }

    /// `wanted`, or else read-write, or else read-only. Skips if the device lacks that.
    pub fn access_for(&self, description: &Description, wanted: Option<Access>) -> Result<Access> {
        let choices = wanted.map_or(vec![READ_WRITE, READ_ONLY], |wanted| vec![wanted]);
        for access in choices {
            if self.supports(description, access)? {
                return Ok(access);
            }
        }
        // A driver must share NV12 and whatever else the adapter has, even with no ordinary image of it.
        let is_unlisted = || Ok::<bool, Stop>(!self.supports(description, READ_ONLY)?);
        if description.kind == Kind::Surface && (description.format == NV12 || is_unlisted()?) {
            return Ok(wanted.unwrap_or(READ_WRITE));
        }
        let (format, kind) = (description.format.name(), description.kind.object_type().name);
        let access = wanted.map_or(String::new(), |wanted| format!(" with flags {}", wanted.name));
        Err(Stop::Skip(format!("the device lacks the format of {format} for {kind}{access}")))
    }

    /// A resource with undefined contents, which has a shared handle if this way of sharing does.
    pub fn create(&self, description: Description) -> Result<Resource> {
        let shareable = description.shareable || self.api.uses_handles;
        self.direct3d.create(Description { shareable, ..description })
    }

    /// The arguments that wrap one part.
    pub fn wrapping(&self, resource: &Resource, index: cl_uint, flags: Access) -> Wrapping {
        Wrapping {
            kind: resource.description().kind,
            context: pointer_to(self.own_context()),
            flags,
            adapter_type: self.api.device_kind,
            resource: resource.pointer(),
            handle: resource.handle(),
            index,
        }
    }

    /// The arguments that acquire or release `objects`.
    pub fn handover(&self, objects: &[&Mem], after: &[&Event]) -> Handover {
        Handover {
            queue: pointer_to(&self.queue),
            object_count: objects.len() as cl_uint,
            objects: objects.iter().copied().map(pointer_to).collect(),
            wait_count: after.len() as cl_uint,
            waits: after.iter().copied().map(pointer_to).collect(),
        }
    }

    /// Enqueues an acquire or a release, and waits for nothing.
    pub fn enqueue(
        &self,
        direction: Direction,
        objects: &[&Mem],
        after: &[&Event],
    ) -> Result<Event> {
        let event = Out::default();
        self.functions.hand_over(direction, &self.handover(objects, after), &event)?;
        Ok(event.take(self.function_name(direction))?)
    }

    pub fn function_name(&self, direction: Direction) -> &'static str {
        let extension = self.api.extension;
        if direction == Direction::Acquire { extension.acquire } else { extension.release }
    }

    pub fn check_command_type(&self, direction: Direction, event: &Event) -> Result {
        let expected = match direction {
            Direction::Acquire => self.api.extension.acquire_command,
            Direction::Release => self.api.extension.release_command,
        };
        self.t.expect(
            format_args!("CL_EVENT_COMMAND_TYPE, which should be {}", expected.name),
            &event.info(named!(CL_EVENT_COMMAND_TYPE))?,
            Allowed::exactly(expected.value),
        )
    }
}
