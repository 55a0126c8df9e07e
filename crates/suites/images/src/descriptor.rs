//! The two structures that describe an image, as arguments of calls.

use harness::cl::arg::{Arg, Named, Null, Spelled};
use harness::cl::sys::*;
use harness::cl::{self, Context, DescriptorArg, FormatArg, Mem, create};
use pixels::Format;

use crate::kind::Kind;

/// Either structure, or `NULL`.
pub fn or_null<T>(given: Option<impl Arg<*const T>>) -> Spelled<*const T> {
    given.map_or(Spelled(std::ptr::null(), "NULL".into()), |it| Spelled(it.raw(), it.spell()))
}

pub fn format_arg(Format { order, data_type }: Format) -> FormatArg {
    let order = Named { value: order.value, name: order.constant };
    FormatArg::new(order, Named { value: data_type.value, name: data_type.constant })
}

/// What goes into a `cl_image_desc`.
#[derive(Clone, Copy)]
pub struct Descriptor<'a> {
    pub kind: Kind,
    pub size: [usize; 3],
    /// Of rows and of slices.
    pub pitches: [usize; 2],
    pub mip_levels: cl_uint,
    pub parent: Option<&'a Mem>,
}

impl Descriptor<'_> {
    pub fn new(kind: Kind, size: [usize; 3]) -> Self {
        Descriptor { kind, size, pitches: [0; 2], mip_levels: 0, parent: None }
    }

    pub fn arg(&self) -> DescriptorArg {
        let side = |axis: usize| if axis < self.kind.dimensions() { self.size[axis] } else { 0 };
        let image_type = self.kind.constant().value;
        let mut arg = DescriptorArg::new(image_type, [0, 1, 2].map(side), self.parent);
        if self.kind.is_array() {
            arg.fields.image_array_size = self.size[self.kind.dimensions()];
        }
        [arg.fields.image_row_pitch, arg.fields.image_slice_pitch] = self.pitches;
        arg.fields.num_mip_levels = self.mip_levels;
        arg
    }

    /// Makes the image, without a host pointer.
    pub fn create(
        &self,
        context: &Context,
        flags: Named<cl_mem_flags>,
        format: Format,
    ) -> cl::Result<Mem> {
        // SAFETY: both structures outlive the call.
        unsafe { create!(clCreateImage(context, flags, &format_arg(format), &self.arg(), Null)) }
    }
}
