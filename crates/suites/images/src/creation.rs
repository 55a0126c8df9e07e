//! One call that makes an image, through any entry point, with arguments that may be invalid.

use fixtures::arguments::{handle, memory_flags};
use fixtures::features::V3_0;
use harness::Requirement;
use harness::cl::arg::Pointer;
use harness::cl::sys::*;
use harness::cl::{self, Context, DescriptorArg, FormatArg, Mem, create};
use pixels::Format;

use crate::descriptor::{Descriptor, format_arg, or_null};
use crate::kind::Kind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Entry {
    Plain,
    WithProperties,
    Old2d,
    Old3d,
}

impl Entry {
    pub const ALL: [Entry; 4] = [Entry::Plain, Entry::WithProperties, Entry::Old2d, Entry::Old3d];

    /// As in the names of cases.
    pub fn name(self) -> &'static str {
        ["create", "create_with_properties", "create_2d", "create_3d"][self as usize]
    }

    pub fn function(self) -> &'static str {
        ["clCreateImage", "clCreateImageWithProperties", "clCreateImage2D", "clCreateImage3D"]
            [self as usize]
    }

    pub fn requirement(self) -> Option<Requirement> {
        (self == Entry::WithProperties).then_some(V3_0)
    }

    pub fn kinds(self) -> &'static [Kind] {
        match self {
            Entry::Plain | Entry::WithProperties => &Kind::ALL,
            Entry::Old2d => &[Kind::Image2d],
            Entry::Old3d => &[Kind::Image3d],
        }
    }
}

pub struct Creation {
    pub context: Pointer,
    /// With the closing zero. Empty stands for `NULL`.
    pub properties: Vec<cl_mem_properties>,
    pub flags: cl_mem_flags,
    pub format: Option<FormatArg>,
    pub descriptor: DescriptorArg,
    pub has_descriptor: bool,
    pub host: Pointer,
}

impl Creation {
    pub fn new(
        context: &Context,
        flags: cl_mem_flags,
        format: Format,
        descriptor: Descriptor<'_>,
    ) -> Creation {
        Creation {
            context: handle(context),
            properties: Vec::new(),
            flags,
            format: Some(format_arg(format)),
            descriptor: descriptor.arg(),
            has_descriptor: true,
            host: Pointer::null(),
        }
    }

    /// # Safety
    /// The host pointer must cover the image, for as long as the flags let the driver use it.
    pub unsafe fn make(&self, entry: Entry) -> cl::Result<Mem> {
        let (context, flags, host) =
            (self.context.clone(), memory_flags(self.flags), self.host.clone());
        let format = or_null(self.format.as_ref());
        let descriptor = or_null(self.has_descriptor.then_some(&self.descriptor));
        let d = &self.descriptor.fields;
        let (width, height, depth) = (d.image_width, d.image_height, d.image_depth);
        let (row, slice, properties) =
            (d.image_row_pitch, d.image_slice_pitch, &self.properties[..]);
        // SAFETY: the structures outlive the call; the rest is passed on to the caller.
        unsafe {
            match entry {
                Entry::Plain => create!(clCreateImage(context, flags, format, descriptor, host)),
                Entry::WithProperties => {
                    create!(clCreateImageWithProperties(
                        context, properties, flags, format, descriptor, host
                    ))
                }
                Entry::Old2d => {
                    create!(clCreateImage2D(context, flags, format, width, height, row, host))
                }
                Entry::Old3d => {
                    create!(clCreateImage3D(
                        context, flags, format, width, height, depth, row, slice, host
                    ))
                }
            }
        }
    }
}
