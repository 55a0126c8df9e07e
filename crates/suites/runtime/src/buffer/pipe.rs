//! Pipes as the host sees them: making them, and asking about them.

use std::ffi::c_void;

use harness::cl::arg::{Arg, Named};
use harness::cl::sys::*;
use harness::cl::{self, Context, Device, Info, Mem, Version, call, create, named};
use harness::{Case, Feature, Requirement, Result, Test};

use super::errors::stand_in;
use super::info::{expect_answer, expect_properties};
use super::raw::{self, Handle, UNKNOWN_FLAG, handle};

const SECTION: &str = "API 5.4.1";
const FLAGS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS;

pub const PIPES: Requirement =
    Requirement::Feature(&Feature { name: "pipes", is_there: has_pipes });

const NO_PIPES: Requirement = Requirement::Feature(&Feature {
    name: "OpenCL 3.0 without pipes",
    is_there: |device, version| Ok(version >= Version(3, 0) && !has_pipes(device, version)?),
});

fn has_pipes(device: &Device, version: Version) -> cl::Result<bool> {
    match version {
        Version(..3, _) => Ok(version >= Version(2, 0)),
        Version(3.., _) => Ok(device.get::<cl_bool>(named!(CL_DEVICE_PIPE_SUPPORT))? != CL_FALSE),
    }
}

#[derive(Clone)]
pub struct Request {
    context: Handle,
    flags: cl_mem_flags,
    packet_size: cl_uint,
    packets: cl_uint,
    properties: &'static [isize],
}

impl Request {
    pub fn valid(context: &Context) -> Request {
        Request {
            context: handle(context),
            flags: FLAGS,
            packet_size: 12,
            packets: 7,
            properties: &[],
        }
    }

    pub fn create(&self) -> cl::Result<Mem> {
        let Request { context, flags, packet_size, packets, properties } = self.clone();
        let flags = raw::memory_flags(flags);
        // SAFETY: the list is null or closed.
        unsafe { create!(clCreatePipe(context, flags, packet_size, packets, properties)) }
    }
}

struct PipeInfo<'a>(&'a Mem);

impl Info for PipeInfo<'_> {
    unsafe fn raw_info(
        &self,
        query: Named<cl_uint>,
        size: impl Arg<usize>,
        value: impl Arg<*mut c_void>,
        size_ret: impl Arg<*mut usize>,
    ) -> cl::Result<()> {
        // SAFETY: the object is alive; the rest is passed on to the caller.
        unsafe { call!(clGetPipeInfo(self.0, query, size, value, size_ret)) }
    }
}

/// Gives the spoiled forms of a valid request.
type Spoil = fn(&Test<'_>, Request) -> Result<Vec<Request>>;

const SPOILS: [(&str, cl_int, Spoil); 8] = [
    ("null_context", CL_INVALID_CONTEXT, |_, r| Ok(vec![Request { context: raw::null(), ..r }])),
    ("wrong_kind_of_context", CL_INVALID_CONTEXT, |t, r| {
        Ok(vec![Request { context: t.wrong_kind(stand_in::buffer(t.context)?), ..r }])
    }),
    ("kernel_access_flags", CL_INVALID_VALUE, |_, r| {
        Ok([CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY].map(|flags| Request { flags, ..r.clone() }).into())
    }),
    ("other_flags", CL_INVALID_VALUE, |_, r| {
        let bad = [
            CL_MEM_HOST_READ_ONLY,
            CL_MEM_HOST_WRITE_ONLY,
            FLAGS | CL_MEM_USE_HOST_PTR,
            FLAGS | CL_MEM_ALLOC_HOST_PTR,
            FLAGS | CL_MEM_COPY_HOST_PTR,
            FLAGS | CL_MEM_IMMUTABLE_EXT,
            FLAGS | UNKNOWN_FLAG,
        ];
        Ok(bad.map(|flags| Request { flags, ..r.clone() }).into())
    }),
    ("properties", CL_INVALID_VALUE, |_, r| Ok(vec![Request { properties: &[1, 1, 0], ..r }])),
    ("zero_packet_size", CL_INVALID_PIPE_SIZE, |_, r| Ok(vec![Request { packet_size: 0, ..r }])),
    ("zero_packets", CL_INVALID_PIPE_SIZE, |_, r| Ok(vec![Request { packets: 0, ..r }])),
    ("packet_too_large", CL_INVALID_PIPE_SIZE, |t, r| {
        let most: cl_uint = t.device.get(named!(CL_DEVICE_PIPE_MAX_PACKET_SIZE))?;
        let lack = || harness::Stop::Skip("the device lacks a limit on packets".into());
        Ok(vec![Request { packet_size: most.checked_add(1).ok_or_else(lack)?, packets: 1, ..r }])
    }),
];

pub fn cases() -> Vec<Case> {
    let error_case = |(name, code, spoil): (&str, cl_int, Spoil)| {
        let body = move |t: &Test<'_>| {
            let valid = Request::valid(t.context);
            valid.create()?;
            spoil(t, valid)?.iter().enumerate().try_for_each(|(index, request)| {
                let what =
                    format!("clCreatePipe with flags {}", raw::memory_flags(request.flags).1);
                t.variant(format!("way{index}"), || {
                    t.expect_error(what, &[code], || request.create())
                })
            })
        };
        Case::new(format!("pipe.create_error.{name}"), SECTION, body)
            .family("pipe.create_error")
            .requires([PIPES])
            .provokes("clCreatePipe", code)
    };
    let unsupported = Case::new("pipe.create_error.unsupported", SECTION, |t| {
        let create = || Request::valid(t.context).create();
        t.expect_error("clCreatePipe without pipes", &[CL_INVALID_OPERATION], create)
    });
    let unsupported = unsupported
        .family("pipe.create_error")
        .requires([NO_PIPES])
        .provokes("clCreatePipe", CL_INVALID_OPERATION);
    let created = Case::new("pipe.create.sizes", SECTION, created)
        .requires([PIPES])
        .khronos("test_api:pipe_properties_queries")
        .khronos("test_pipes:pipe_info");
    SPOILS.map(error_case).into_iter().chain([unsupported, created]).collect()
}

/// Queries give back what a pipe was made with.
fn created(t: &Test<'_>) -> Result {
    let ways =
        [(0, 1, 1), (CL_MEM_READ_WRITE, 12, 7), (CL_MEM_HOST_NO_ACCESS, 4, 1021), (FLAGS, 1024, 3)];
    ways.into_iter().try_for_each(|(flags, packet_size, packets)| {
        t.variant(format!("{packets}x{packet_size}"), || {
            let pipe =
                Request { flags, packet_size, packets, ..Request::valid(t.context) }.create()?;
            expect_answer(t, &pipe, named!(CL_MEM_TYPE), CL_MEM_OBJECT_PIPE)?;
            expect_answer(t, &PipeInfo(&pipe), named!(CL_PIPE_PACKET_SIZE), packet_size)?;
            expect_answer(t, &PipeInfo(&pipe), named!(CL_PIPE_MAX_PACKETS), packets)?;
            if t.version >= Version(3, 0) {
                expect_properties(t, &PipeInfo(&pipe), named!(CL_PIPE_PROPERTIES), &[])?;
            }
            Ok(())
        })
    })
}
