//! A context that was made from a Direct3D device, with a queue.

use std::ops::Deref;
use std::rc::Rc;

use fixtures::Site;
use fixtures::exchange::{Access, Exchange, LazyProgram, READ_ONLY, READ_WRITE, WRITE_ONLY};
use fixtures::once::{Kept, once};
use harness::cl::arg::{Pointer, Properties};
use harness::cl::sys::*;
use harness::cl::{Context, Queue, named};
use harness::{Result, Stop, Test};

use crate::adapter::Adapter;
use crate::api::{Api, Interface};
use crate::choice::sharing_adapters;
use crate::description::{Description, Kind, misc};
use crate::direct3d::Resource;
use crate::format::{NOT_OF_NV, NV12};
use crate::functions::Wrapping;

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

thread_local! {
    static CONTEXTS: Kept<(Interface, u32), (Rc<Context>, LazyProgram)> = Kept::default();
}

pub struct Interop<'a> {
    pub exchange: Exchange<'a>,
    pub sync: UserSync,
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
        let mut interop = Interop::new(adapter, context, UserSync::Absent)?;
        interop.exchange.program = program;
        Ok(interop)
    }

    /// In a `context` that was made with `sync`.
    pub fn new(
        adapter: &Adapter<'a>,
        context: impl Into<Rc<Context>>,
        sync: UserSync,
    ) -> Result<Self> {
        let exchange = Exchange::new(adapter.t, Site::new(context, adapter.t.device)?);
        Ok(Interop { exchange, sync, adapter: adapter.clone() })
    }

    pub fn with_sync(adapter: &Adapter<'a>, sync: UserSync) -> Result<Self> {
        let properties = sync.add_to(adapter.properties(adapter.direct3d.pointer()));
        Interop::new(adapter, adapter.new_context(&properties)?, sync)
    }

    /// The same context with another queue.
    pub fn with_new_queue(&self) -> Result<Self> {
        let exchange = self.exchange.with_new_queue()?;
        Ok(Interop { exchange, sync: self.sync, adapter: self.adapter.clone() })
    }

    pub fn context(&self) -> &Context {
        self.exchange.site.context()
    }

    pub fn queue(&self) -> &Queue {
        self.exchange.site.queue()
    }

    /// Whether OpenCL has ordinary objects like these.
    pub fn supports(&self, description: &Description, access: Access) -> Result<bool> {
        for part in description.parts().iter().take(description.format.planes.len()) {
            if !self.exchange.supports(part.layout(), access)? {
                return Ok(false);
            }
        }
        Ok(true)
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
