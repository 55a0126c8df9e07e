//! The two structures that describe an image, as arguments of calls.

use harness::cl::arg::{Arg, Named, Null, Spelled};
use harness::cl::sys::*;
use harness::cl::{self, Context, Mem, create};
use pixels::Format;

use crate::kind::Kind;

/// Either structure, or `NULL`.
pub fn or_null<T>(given: Option<impl Arg<*const T>>) -> Spelled<*const T> {
    given.map_or(Spelled(std::ptr::null(), "NULL".into()), |it| Spelled(it.raw(), it.spell()))
}

/// A `cl_image_format`, valid or not.
pub struct FormatArg(cl_image_format, String);

impl FormatArg {
    pub fn new(order: Named<cl_channel_order>, data_type: Named<cl_channel_type>) -> FormatArg {
        FormatArg(
            cl_image_format {
                image_channel_order: order.value,
                image_channel_data_type: data_type.value,
            },
            format!("&(cl_image_format){{{}, {}}}", order.name, data_type.name),
        )
    }
}

impl From<Format> for FormatArg {
    fn from(Format { order, data_type }: Format) -> FormatArg {
        let order = Named { value: order.value, name: order.constant };
        // Older headers lack the extensions' constants.
        let raw = FormatArg::new(order, Named { value: data_type.value, name: data_type.constant });
        match data_type.constant.ends_with("_EXT") {
            true => FormatArg(
                raw.0,
                raw.1.replace(data_type.constant, &format!("{:#x}", data_type.value)),
            ),
            false => raw,
        }
    }
}

impl Arg<*const cl_image_format> for &FormatArg {
    fn raw(&self) -> *const cl_image_format {
        &self.0
    }

    fn spell(&self) -> String {
        self.1.clone()
    }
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

pub struct DescriptorArg {
    pub fields: cl_image_desc,
    parent: String,
}

impl Descriptor<'_> {
    pub fn new(kind: Kind, size: [usize; 3]) -> Self {
        Descriptor { kind, size, pitches: [0; 2], mip_levels: 0, parent: None }
    }

    pub fn arg(&self) -> DescriptorArg {
        let side = |axis: usize| if axis < self.kind.dimensions() { self.size[axis] } else { 0 };
        let fields = cl_image_desc {
            image_type: self.kind.constant().value,
            image_width: side(0),
            image_height: side(1),
            image_depth: side(2),
            image_array_size: if self.kind.is_array() {
                self.size[self.kind.dimensions()]
            } else {
                0
            },
            image_row_pitch: self.pitches[0],
            image_slice_pitch: self.pitches[1],
            num_mip_levels: self.mip_levels,
            num_samples: 0,
            buffer: self.parent.map_or(std::ptr::null_mut(), |parent| parent.raw()),
        };
        DescriptorArg { fields, parent: self.parent.map_or("NULL".into(), |parent| parent.spell()) }
    }

    /// Makes the image, without a host pointer.
    pub fn create(
        &self,
        context: &Context,
        flags: Named<cl_mem_flags>,
        format: Format,
    ) -> cl::Result<Mem> {
        // SAFETY: both structures outlive the call.
        unsafe {
            create!(clCreateImage(context, flags, &FormatArg::from(format), &self.arg(), Null))
        }
    }
}

impl Arg<*const cl_image_desc> for &DescriptorArg {
    fn raw(&self) -> *const cl_image_desc {
        &self.fields
    }

    fn spell(&self) -> String {
        let d = &self.fields;
        let known =
            Kind::ALL.map(Kind::constant).into_iter().find(|kind| kind.value == d.image_type);
        let kind = known.map_or(d.image_type.to_string(), |kind| kind.name.into());
        let sizes = [
            d.image_width,
            d.image_height,
            d.image_depth,
            d.image_array_size,
            d.image_row_pitch,
            d.image_slice_pitch,
        ];
        let sizes = sizes.map(|size| size.to_string()).join(", ");
        format!(
            "&(cl_image_desc){{{kind}, {sizes}, {}, {}, {{{}}}}}",
            d.num_mip_levels, d.num_samples, self.parent
        )
    }
}
