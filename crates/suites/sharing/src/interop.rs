//! A context that was made from a Direct3D device, with a queue.

use std::cell::OnceCell;
use std::ffi::CStr;
use std::ops::Deref;
use std::rc::Rc;

use fixtures::Site;
use harness::cl::arg::{Named, Pointer, Properties};
use harness::cl::sys::*;
use harness::cl::{Context, ImageFormat, Kernel, Program, Queue, named, trace};
use harness::{Requirement, Result, Stop, Test};

use crate::adapter::{Adapter, Kept, once};
use crate::api::{Api, Interface};
use crate::choice::sharing_adapters;
use crate::description::{Description, Kind, misc};
use crate::direct3d::Resource;
use crate::format::{NOT_OF_NV, NV12};
use crate::functions::Wrapping;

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
    False,
    True,
}

impl UserSync {
    pub fn add_to(self, properties: Properties) -> Properties {
        let key = named!(CL_CONTEXT_INTEROP_USER_SYNC);
        match self {
            UserSync::Absent => properties,
            UserSync::False => properties.with(key, CL_FALSE as isize, "CL_FALSE"),
            UserSync::True => properties.with(key, CL_TRUE as isize, "CL_TRUE"),
        }
    }
}

/// The one program that all sharing cases declare, built when it is first needed.
type LazyProgram = Rc<OnceCell<Program>>;

thread_local! {
    static CONTEXTS: Kept<(Interface, u32), (Rc<Context>, LazyProgram)> = Kept::default();
}

pub struct Interop<'a> {
    pub site: Site,
    pub sync: UserSync,
    program: LazyProgram,
    adapter: Adapter<'a>,
}

impl<'a> Deref for Interop<'a> {
    type Target = Adapter<'a>;

    fn deref(&self) -> &Adapter<'a> {
        &self.adapter
    }
}

/// Runs `body` in the [`common`](Interop::common) context of each adapter that the device shares with.
pub fn each_interop(t: &Test<'_>, api: Api, body: impl Fn(&Interop<'_>) -> Result) -> Result {
    sharing_adapters(t, api, |adapter| body(&Interop::common(adapter)?))
}

impl<'a> Interop<'a> {
    /// In the context that the cases of one worker take turns in.
    pub fn common(adapter: &Adapter<'a>) -> Result<Self> {
        let (context, program) = once(&CONTEXTS, (adapter.api.interface, adapter.index), || {
            let context = adapter.new_context(&adapter.properties(adapter.direct3d.pointer()))?;
            Ok((Rc::new(context), LazyProgram::default()))
        })?;
        Ok(Interop { program, ..Interop::new(adapter, context, UserSync::Absent)? })
    }

    /// In a `context` that was made with `sync`.
    pub fn new(
        adapter: &Adapter<'a>,
        context: impl Into<Rc<Context>>,
        sync: UserSync,
    ) -> Result<Self> {
        let site = Site::new(context, adapter.t.device)?;
        Ok(Interop { site, sync, program: LazyProgram::default(), adapter: adapter.clone() })
    }

    pub fn with_sync(adapter: &Adapter<'a>, sync: UserSync) -> Result<Self> {
        let properties = sync.add_to(adapter.properties(adapter.direct3d.pointer()));
        Interop::new(adapter, adapter.new_context(&properties)?, sync)
    }

    /// The same context with another queue.
    pub fn with_new_queue(&self) -> Result<Self> {
        let (site, program) = (self.site.on(self.t.device)?, self.program.clone());
        Ok(Interop { site, sync: self.sync, program, adapter: self.adapter.clone() })
    }

    pub fn context(&self) -> &Context {
        self.site.context()
    }

    pub fn queue(&self) -> &Queue {
        self.site.queue()
    }

    pub fn kernel(&self, name: &CStr) -> Result<Kernel> {
        if self.program.get().is_none() {
            let built = self.t.program_in(self.context())?;
            self.program.get_or_init(|| built);
        }
        Ok(self.program.get().expect("it has just been built").kernel(name)?)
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
        let ask = || self.context().image_formats(access, description.kind.object_type());
        let supported = trace::unless_at_fault(ask)?;
        let is_supported = |plane: &ImageFormat| supported.contains(&plane.values());
        Ok(description.format.planes.iter().all(is_supported))
    }

    /// `wanted`, or else read-write, or else read-only. Skips if the device lacks that.
    pub fn access_for(&self, description: &Description, wanted: Option<Access>) -> Result<Access> {
        if self.api.extension.is_nv && description.format == NOT_OF_NV {
            let (extension, format) = (self.api.extension.name, description.format.c_name);
            return Err(Stop::Skip(format!("{extension} lacks {format}")));
        }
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
        let misc = if self.api.uses_handles { misc::SHARED } else { description.misc };
        self.direct3d.create(Description { misc, ..description })
    }

    /// The arguments that wrap one part.
    pub fn wrapping(&self, resource: &Resource, index: cl_uint, flags: Access) -> Wrapping {
        Wrapping {
            kind: resource.description().kind,
            context: Pointer::of(self.context()),
            flags,
            adapter_type: self.api.device_kind,
            resource: resource.pointer(),
            handle: resource.handle(),
            index,
        }
    }
}
