//! One image command, with arguments that may be spoiled.

use std::ffi::c_void;

use harness::cl::arg::{Null, Spelled};
use harness::cl::sys::*;
use harness::cl::{self, call, create, named};

use crate::creation::flags;
use crate::host::MappedPointer;

/// A copy between images is two commands here, since either image can be the spoiled one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Read,
    Write,
    Fill,
    Map,
    CopyFrom,
    CopyTo,
    ToBuffer,
    FromBuffer,
}

use Command::*;

pub struct Function {
    /// As in the names of cases.
    pub name: &'static str,
    pub symbol: &'static str,
    pub spec: &'static str,
    pub commands: &'static [Command],
}

const fn function(
    name: &'static str,
    symbol: &'static str,
    spec: &'static str,
    commands: &'static [Command],
) -> Function {
    Function { name, symbol, spec, commands }
}

pub const FUNCTIONS: &[Function] = &[
    function("read", "clEnqueueReadImage", "API 5.3.4", &[Read]),
    function("write", "clEnqueueWriteImage", "API 5.3.4", &[Write]),
    function("copy", "clEnqueueCopyImage", "API 5.3.4", &[CopyFrom, CopyTo]),
    function("fill", "clEnqueueFillImage", "API 5.3.5", &[Fill]),
    function("copy_to_buffer", "clEnqueueCopyImageToBuffer", "API 5.3.6", &[ToBuffer]),
    function("copy_from_buffer", "clEnqueueCopyBufferToImage", "API 5.3.6", &[FromBuffer]),
    function("map", "clEnqueueMapImage", "API 5.3.7", &[Map]),
];

type Pointer = Spelled<*mut c_void>;

/// An empty origin or region stands for `NULL`. Reads, writes and maps block.
#[derive(Clone)]
pub struct Call {
    pub command: Command,
    pub queue: Pointer,
    pub image: Pointer,
    pub origin: Vec<usize>,
    pub region: Vec<usize>,
    /// The second image of a copy, or the buffer.
    pub other: Pointer,
    pub other_origin: Vec<usize>,
    pub offset: usize,
    /// The texels, the colour, or where a map leaves its row pitch.
    pub pointer: Pointer,
    pub slice_pitch: usize,
    pub mapped_slice_pitch: Spelled<*mut usize>,
    pub map_flags: cl_map_flags,
    pub wait_count: cl_uint,
    pub wait_list: Spelled<*const cl_event>,
}

impl Call {
    /// Returns the pointer, if it is a map.
    ///
    /// # Safety
    /// Each pointer must be null, or have room for what the command would do with it.
    pub unsafe fn make(self) -> cl::Result<Option<MappedPointer>> {
        let Call { queue, image, other, offset, pointer, slice_pitch, .. } = self;
        let (origin, region, other_origin) =
            (&self.origin[..], &self.region[..], &self.other_origin[..]);
        let (count, list, yes) = (self.wait_count, self.wait_list, named!(CL_TRUE));
        let source = Spelled(pointer.0.cast_const(), pointer.1.clone());
        macro_rules! command {
            ($name:ident($($argument:expr),*)) => {
                call!($name(queue, $($argument,)* count, list, Null)).map(|()| None)
            };
        }
        // SAFETY: passed on to the caller.
        unsafe {
            match self.command {
                Read => command!(clEnqueueReadImage(
                    image,
                    yes,
                    origin,
                    region,
                    0,
                    slice_pitch,
                    pointer
                )),
                Write => command!(clEnqueueWriteImage(
                    image,
                    yes,
                    origin,
                    region,
                    0,
                    slice_pitch,
                    source
                )),
                Fill => command!(clEnqueueFillImage(image, source, origin, region)),
                CopyFrom => {
                    command!(clEnqueueCopyImage(image, other, origin, other_origin, region))
                }
                CopyTo => command!(clEnqueueCopyImage(other, image, other_origin, origin, region)),
                ToBuffer => {
                    command!(clEnqueueCopyImageToBuffer(image, other, origin, region, offset))
                }
                FromBuffer => {
                    command!(clEnqueueCopyBufferToImage(other, image, offset, origin, region))
                }
                Map => {
                    let (row, slice) =
                        (Spelled(pointer.0.cast(), pointer.1), self.mapped_slice_pitch);
                    let access = flags(self.map_flags);
                    create!(clEnqueueMapImage(
                        queue, image, yes, access, origin, region, row, slice, count, list, Null
                    ))
                    .map(Some)
                }
            }
        }
    }
}
