//! Pipes as the host sees them: making them, and asking about them.

use std::ffi::c_void;

use fixtures::arguments::{UNKNOWN_FLAG, handle, memory_flags};
use fixtures::errors::{self, Call, ValidCall, change, context_rows, row, set};
use fixtures::features::{NO_PIPES, PIPES};
use fixtures::query::{Answer, expect_value};
use harness::cl::arg::{Arg, Named, Pointer};
use harness::cl::sys::*;
use harness::cl::{self, Info, Mem, Version, call, create, named};
use harness::rules::prelude::*;
use harness::{Case, Result, Stop, Test};

use super::errors::with_flags;

type Row = errors::Row<CreatePipe>;

const AS_MADE: Rule = Rule {
    id: "pipe.create.as_made",
    text: "A pipe reports its type, and the packet size, capacity and properties that it was made \
           with.",
    section: api("clGetPipeInfo"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const FLAGS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS;

pub struct CreatePipe {
    context: Pointer,
    flags: cl_mem_flags,
    packet_size: cl_uint,
    max_packets: cl_uint,
    properties: &'static [isize],
    /// It is kept, since what an invalid call makes may not be safe to release.
    made: Option<Mem>,
}

impl CreatePipe {
    pub fn valid(t: &Test<'_>) -> CreatePipe {
        let context = handle(t.context);
        CreatePipe {
            context,
            flags: FLAGS,
            packet_size: 12,
            max_packets: 7,
            properties: &[],
            made: None,
        }
    }

    pub fn create(&self) -> cl::Result<Mem> {
        let CreatePipe { packet_size, max_packets, properties, .. } = *self;
        let (context, flags) = (self.context.clone(), memory_flags(self.flags));
        // SAFETY: the list is null or closed.
        unsafe { create!(clCreatePipe(context, flags, packet_size, max_packets, properties)) }
    }
}

impl Call for CreatePipe {
    fn make(&mut self) -> cl::Result<()> {
        self.create().map(|made| self.made = Some(made))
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

pub fn cases() -> Vec<Case> {
    let valid = ValidCall::new("clCreatePipe", |t| Ok(CreatePipe::valid(t)));
    let unsupported = Row {
        name: "unsupported",
        when: "no device of context supports pipes",
        codes: &[CL_INVALID_OPERATION],
        requires: &[NO_PIPES],
        khronos: Khronos::Also,
        has_valid_call: false,
        ..row()
    };
    let sizes = Case::new("pipe.create.sizes", AS_MADE, sizes)
        .about("Makes pipes with several flags and sizes, and asks about each.")
        .requires([PIPES])
        .khronos("test_api:pipe_properties_queries")
        .khronos("test_pipes:pipe_info");
    let rows = rows().map(|row| Row { requires: &[PIPES], ..row }).chain([unsupported]);
    valid.cases("pipe.create_error", rows).into_iter().chain([sizes]).collect()
}

#[rustfmt::skip]
fn rows() -> impl Iterator<Item = Row> {
    let context = context_rows(|call: &mut CreatePipe| &mut call.context);
    let set_flags = |call: &mut CreatePipe, flags| call.flags = flags;
    let added = [CL_MEM_USE_HOST_PTR, CL_MEM_ALLOC_HOST_PTR, CL_MEM_COPY_HOST_PTR,
        CL_MEM_IMMUTABLE_EXT, UNKNOWN_FLAG];
    let others = [CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY].into_iter()
        .chain(added.map(|flag| FLAGS | flag));
    context.into_iter().chain([
        Row { name: "kernel_access_flags", when: "flags is CL_MEM_READ_ONLY or CL_MEM_WRITE_ONLY",
              codes: &[CL_INVALID_VALUE],
              change: with_flags([CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY], set_flags), ..row() },
        Row { name: "other_flags",
              when: "flags has more than CL_MEM_READ_WRITE and CL_MEM_HOST_NO_ACCESS",
              codes: &[CL_INVALID_VALUE], change: with_flags(others, set_flags), ..row() },
        Row { name: "properties", when: "properties is not NULL", codes: &[CL_INVALID_VALUE],
              change: change(|_, call: &mut CreatePipe| call.properties = &[1, 1, 0]), ..row() },
        Row { name: "zero_packet_size", when: "pipe_packet_size is 0",
              codes: &[CL_INVALID_PIPE_SIZE],
              change: change(|_, call: &mut CreatePipe| call.packet_size = 0), ..row() },
        Row { name: "zero_packets", when: "pipe_max_packets is 0", codes: &[CL_INVALID_PIPE_SIZE],
              change: change(|_, call: &mut CreatePipe| call.max_packets = 0), ..row() },
        Row { name: "packet_too_large",
              when: "pipe_packet_size is more than CL_DEVICE_PIPE_MAX_PACKET_SIZE",
              codes: &[CL_INVALID_PIPE_SIZE], change: change(packet_too_large), ..row() },
    ])
}

fn packet_too_large(t: &Test<'_>, call: &mut CreatePipe) -> Result {
    let most: cl_uint = t.device.get(named!(CL_DEVICE_PIPE_MAX_PACKET_SIZE))?;
    let lack = || Stop::Skip("no cl_uint is above CL_DEVICE_PIPE_MAX_PACKET_SIZE".into());
    call.max_packets = 1;
    set(&mut call.packet_size, most.checked_add(1).ok_or_else(lack)?)
}

fn sizes(t: &Test<'_>) -> Result {
    let pipes =
        [(0, 1, 1), (CL_MEM_READ_WRITE, 12, 7), (CL_MEM_HOST_NO_ACCESS, 4, 1021), (FLAGS, 1024, 3)];
    pipes.into_iter().try_for_each(|(flags, packet_size, max_packets)| {
        t.variant(format!("{max_packets}x{packet_size}"), || {
            let pipe =
                CreatePipe { flags, packet_size, max_packets, ..CreatePipe::valid(t) }.create()?;
            let info = PipeInfo(&pipe);
            t.go_on(expect_value(t, &pipe, named!(CL_MEM_TYPE), CL_MEM_OBJECT_PIPE))?;
            t.go_on(expect_value(t, &info, named!(CL_PIPE_PACKET_SIZE), packet_size))?;
            t.go_on(expect_value(t, &info, named!(CL_PIPE_MAX_PACKETS), max_packets))?;
            if t.version >= Version(3, 0) {
                Answer::ask(t, &info, named!(CL_PIPE_PROPERTIES))?.has_len::<isize>(0)?;
            }
            Ok(())
        })
    })
}
