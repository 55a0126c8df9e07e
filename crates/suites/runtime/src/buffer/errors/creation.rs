//! Errors of making buffers and sub-buffers.

use harness::cl::sys::*;
use harness::cl::{self, Host, Info, Mem, Version, create, named, trace};
use harness::{Case, Requirement, Result, Stop, Test};

use super::stand_in;
use crate::buffer::CREATING;
use crate::buffer::image::Extent;
use crate::buffer::info::{access_flags, is_within};
use crate::buffer::raw::{self, Handle, UNKNOWN_FLAG, handle, memory_flags};
use crate::buffer::team::alignment_of;
use crate::buffer::tracked::{HOST_POINTER, IMMUTABLE, PLAIN, Site};

const BYTES: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Maker {
    Buffer,
    WithProperties,
    SubBuffer,
}

impl Maker {
    /// Its segment in case names, and its function.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Maker::Buffer => ("create", "clCreateBuffer"),
            Maker::WithProperties => ("create_with_properties", "clCreateBufferWithProperties"),
            Maker::SubBuffer => ("create_sub_buffer", "clCreateSubBuffer"),
        }
    }
}

const BUFFERS: &[Maker] = &[Maker::Buffer, Maker::WithProperties];
const SUB: &[Maker] = &[Maker::SubBuffer];
const ALL: &[Maker] = &[Maker::Buffer, Maker::WithProperties, Maker::SubBuffer];

#[derive(Clone)]
struct Request {
    maker: Maker,
    /// The context, or the parent.
    owner: Handle,
    flags: cl_mem_flags,
    origin: usize,
    size: usize,
    /// Memory for the flags that need some.
    block: Handle,
    /// Passes the block or the region if it is not needed, and `NULL` if it is.
    is_pointer_wrong: bool,
    properties: &'static [u64],
    kind: cl_buffer_create_type,
}

impl Request {
    fn create(&self) -> cl::Result<Mem> {
        let Request { owner, size, origin, properties, kind, .. } = self.clone();
        let needs_host = self.flags & HOST_POINTER != 0;
        let host =
            if needs_host != self.is_pointer_wrong { self.block.clone() } else { raw::null() };
        let (flags, place) = (memory_flags(self.flags), cl_buffer_region { origin, size });
        let region =
            if self.is_pointer_wrong { raw::read_only(raw::null()) } else { raw::region(&place) };
        // SAFETY: the block is never freed, and is passed only with its own size or less.
        unsafe {
            match self.maker {
                Maker::Buffer => create!(clCreateBuffer(owner, flags, size, host)),
                Maker::WithProperties => {
                    create!(clCreateBufferWithProperties(owner, properties, flags, size, host))
                }
                Maker::SubBuffer => create!(clCreateSubBuffer(owner, flags, kind, region)),
            }
        }
    }

    fn with_each(self, flags: &[cl_mem_flags]) -> Result<Vec<Request>> {
        Ok(flags.iter().map(|&flags| Request { flags, ..self.clone() }).collect())
    }
}

/// Keeps alive what a spoiled request refers to.
struct Props<'a> {
    t: &'a Test<'a>,
    parent: &'a Mem,
    kept: Vec<Mem>,
}

impl Props<'_> {
    fn keep(&mut self, memory: cl::Result<Mem>) -> Result<Handle> {
        self.kept.push(memory?);
        Ok(handle(&self.kept[self.kept.len() - 1]))
    }

    fn parent_with(&mut self, request: &Request, flags: cl_mem_flags) -> Result<Request> {
        let owner = handle(self.t.context);
        let parent = Request { maker: Maker::Buffer, owner, flags, ..request.clone() }.create();
        Ok(Request { owner: self.keep(parent)?, ..request.clone() })
    }
}

/// Gives the spoiled forms of a valid request.
type Spoil = fn(&mut Props<'_>, Request) -> Result<Vec<Request>>;

const SPOILS: &[(&str, &[Maker], cl_int, Spoil)] = &[
    ("null_context", BUFFERS, CL_INVALID_CONTEXT, |_, r| {
        Ok(vec![Request { owner: raw::null(), ..r }])
    }),
    ("wrong_kind_of_context", BUFFERS, CL_INVALID_CONTEXT, |p, r| {
        Ok(vec![Request { owner: p.t.wrong_kind(stand_in::buffer(p.t.context)?), ..r }])
    }),
    ("null_buffer", SUB, CL_INVALID_MEM_OBJECT, |_, r| {
        Ok(vec![Request { owner: raw::null(), ..r }])
    }),
    ("wrong_kind_of_buffer", SUB, CL_INVALID_MEM_OBJECT, |p, r| {
        Ok(vec![Request { owner: p.t.wrong_kind(stand_in::event(p.t.context)?), ..r }])
    }),
    ("image", SUB, CL_INVALID_MEM_OBJECT, |p, r| {
        Ok(vec![Request { owner: p.keep(Extent::flat(8, 8).image(p.t.context, 0))?, ..r }])
    }),
    ("sub_buffer", SUB, CL_INVALID_MEM_OBJECT, |p, r| {
        Ok(vec![Request { owner: p.keep(p.parent.sub_buffer(0, BYTES))?, ..r }])
    }),
    ("zero_size", ALL, CL_INVALID_BUFFER_SIZE, |_, r| Ok(vec![Request { size: 0, ..r }])),
    ("too_large", BUFFERS, CL_INVALID_BUFFER_SIZE, |p, r| {
        let query = named!(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
        let said: Host<cl_ulong> = p.t.device.info(query)?;
        let most = said.values()[0];
        trace::premise(query.name, || format!("*(cl_ulong *)({}) <= {most}u", said.view().place()));
        let size = usize::try_from(most).ok().and_then(|most| most.checked_add(1));
        let lack = || Stop::Skip("the device lacks a limit that size_t can pass".into());
        Ok(vec![Request { size: size.ok_or_else(lack)?, ..r }])
    }),
    ("unknown_flag", ALL, CL_INVALID_VALUE, |_, r| r.with_each(&[UNKNOWN_FLAG])),
    ("kernel_access_flags", ALL, CL_INVALID_VALUE, |_, r| {
        r.with_each(&pairs([CL_MEM_READ_WRITE, CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY]))
    }),
    ("host_access_flags", ALL, CL_INVALID_VALUE, |_, r| {
        r.with_each(&pairs([CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_NO_ACCESS]))
    }),
    ("host_ptr_flags", BUFFERS, CL_INVALID_VALUE, |_, r| {
        r.with_each(&[HOST_POINTER, CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR])
    }),
    ("host_ptr_flags", SUB, CL_INVALID_VALUE, |_, r| {
        r.with_each(&[CL_MEM_USE_HOST_PTR, CL_MEM_ALLOC_HOST_PTR, CL_MEM_COPY_HOST_PTR])
    }),
    ("immutable_flags", BUFFERS, CL_INVALID_VALUE, |_, r| {
        let writable = WRITABLE.map(|flag| flag | CL_MEM_COPY_HOST_PTR);
        let flags = [&writable[..], &[0, CL_MEM_ALLOC_HOST_PTR]].concat();
        r.with_each(&flags.iter().map(|flag| flag | CL_MEM_IMMUTABLE_EXT).collect::<Vec<u64>>())
    }),
    ("immutable_flags", SUB, CL_INVALID_VALUE, |p, r| {
        p.parent_with(&r, CL_MEM_IMMUTABLE_EXT | CL_MEM_COPY_HOST_PTR)?.with_each(&WRITABLE)
    }),
    ("wider_access", SUB, CL_INVALID_VALUE, |p, r| {
        let mut requests = Vec::new();
        for parent in access_flags() {
            let wider: Vec<u64> = access_flags().filter(|part| !is_within(*part, parent)).collect();
            requests.extend(p.parent_with(&r, parent)?.with_each(&wider)?);
        }
        Ok(requests)
    }),
    ("missing_host_ptr", BUFFERS, CL_INVALID_HOST_PTR, |_, r| {
        Request { is_pointer_wrong: true, ..r }
            .with_each(&[CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR])
    }),
    ("unwanted_host_ptr", BUFFERS, CL_INVALID_HOST_PTR, |_, r| {
        Request { is_pointer_wrong: true, ..r }.with_each(&[0, CL_MEM_ALLOC_HOST_PTR])
    }),
    ("unknown_property", &[Maker::WithProperties], CL_INVALID_PROPERTY, |_, r| {
        Ok(vec![Request { properties: &[CL_DEVICE_NAME as u64, 1, 0], ..r }])
    }),
    ("unknown_type", SUB, CL_INVALID_VALUE, |_, r| Ok(vec![Request { kind: CL_DEVICE_NAME, ..r }])),
    ("null_region", SUB, CL_INVALID_VALUE, |_, r| {
        Ok(vec![Request { is_pointer_wrong: true, ..r }])
    }),
    ("out_of_bounds", SUB, CL_INVALID_VALUE, |p, r| {
        let unit = alignment_of(p.t.device)?;
        let regions = [(0, 2 * unit + BYTES + 1), (2 * unit, BYTES + 1), (64 * unit, 1)];
        Ok(regions.map(|(origin, size)| Request { origin, size, ..r.clone() }).into())
    }),
    ("end_overflows", SUB, CL_INVALID_VALUE, |p, r| {
        let unit = alignment_of(p.t.device)?;
        let regions = [(unit, 1usize.wrapping_sub(unit)), (unit.wrapping_neg(), unit + 1)];
        Ok(regions.map(|(origin, size)| Request { origin, size, ..r.clone() }).into())
    }),
    ("misaligned", SUB, CL_MISALIGNED_SUB_BUFFER_OFFSET, |p, r| {
        let unit = alignment_of(p.t.device)?;
        Ok([1, unit / 2, unit + 4].map(|origin| Request { origin, ..r.clone() }).into())
    }),
];

const WRITABLE: [cl_mem_flags; 3] = [CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY, CL_MEM_HOST_WRITE_ONLY];

fn pairs([a, b, c]: [cl_mem_flags; 3]) -> [cl_mem_flags; 3] {
    [a | b, a | c, b | c]
}

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for &(name, makers, code, spoil) in SPOILS {
        for &maker in makers {
            let (segment, function) = maker.names();
            let body = move |t: &Test<'_>| refuse(t, maker, code, spoil);
            let case = Case::new(format!("buffer.{segment}_error.{name}"), CREATING, body)
                .family("buffer.create_error")
                .requires(
                    (maker == Maker::WithProperties).then_some(Requirement::Version(Version(3, 0))),
                )
                .requires((name == "image").then_some(Requirement::Images))
                .requires((name == "immutable_flags").then_some(IMMUTABLE));
            cases.push(case.provokes(function, code));
        }
    }
    cases
}

fn refuse(t: &Test<'_>, maker: Maker, code: cl_int, spoil: Spoil) -> Result {
    let parent = Site::of(t).random(PLAIN, 0, 2 * alignment_of(t.device)? + BYTES)?;
    let valid = Request {
        maker,
        owner: if maker == Maker::SubBuffer { handle(&parent.memory) } else { handle(t.context) },
        flags: 0,
        origin: 0,
        size: BYTES,
        block: Box::leak(Box::new(Host::<u8>::new(BYTES))).pointer(),
        is_pointer_wrong: false,
        properties: &[],
        kind: CL_BUFFER_CREATE_TYPE_REGION,
    };
    valid.create()?;
    let mut props = Props { t, parent: &parent.memory, kept: Vec::new() };
    for (index, request) in spoil(&mut props, valid)?.iter().enumerate() {
        let (function, flags) = (maker.names().1, memory_flags(request.flags).1);
        let Request { origin, size, .. } = request;
        let what = format!("{function} of {size} bytes at {origin} with flags {flags}");
        let call = || request.create().map(std::mem::forget);
        t.variant(format!("way{index}"), || t.expect_error(what, &[code], call))?;
    }
    parent.check("a buffer after refused calls")
}
