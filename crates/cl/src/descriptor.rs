//! The two structures that describe an image, as arguments of calls.

use std::ptr;

use crate::arg::{Arg, Named};
use crate::sys::*;
use crate::{Mem, named};

pub const IMAGE_TYPES: [Named<cl_mem_object_type>; 6] = [
    named!(CL_MEM_OBJECT_IMAGE2D),
    named!(CL_MEM_OBJECT_IMAGE3D),
    named!(CL_MEM_OBJECT_IMAGE1D),
    named!(CL_MEM_OBJECT_IMAGE1D_BUFFER),
    named!(CL_MEM_OBJECT_IMAGE1D_ARRAY),
    named!(CL_MEM_OBJECT_IMAGE2D_ARRAY),
];

/// A `cl_image_format`, valid or not.
pub struct FormatArg(cl_image_format, String);

impl FormatArg {
    pub fn new(order: Named<cl_channel_order>, data_type: Named<cl_channel_type>) -> FormatArg {
        let fields = cl_image_format {
            image_channel_order: order.value,
            image_channel_data_type: data_type.value,
        };
        // Older headers lack the extensions' constants.
        let data_type = match data_type.name.ends_with("_EXT") {
            true => format!("{:#x}", data_type.value),
            false => data_type.name.into(),
        };
        FormatArg(fields, format!("&(cl_image_format){{{}, {data_type}}}", order.name))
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

/// A `cl_image_desc`, valid or not.
pub struct DescriptorArg {
    pub fields: cl_image_desc,
    parent: String,
}

impl DescriptorArg {
    /// The other fields are zero.
    pub fn new(
        image_type: cl_mem_object_type,
        [image_width, image_height, image_depth]: [usize; 3],
        parent: Option<&Mem>,
    ) -> DescriptorArg {
        let fields = cl_image_desc {
            image_type,
            image_width,
            image_height,
            image_depth,
            buffer: parent.map_or(ptr::null_mut(), |parent| parent.raw()),
            // SAFETY: the other fields are numbers, for which zero means none.
            ..unsafe { std::mem::zeroed() }
        };
        DescriptorArg { fields, parent: parent.map_or("NULL".into(), |parent| parent.spell()) }
    }
}

impl Arg<*const cl_image_desc> for &DescriptorArg {
    fn raw(&self) -> *const cl_image_desc {
        &self.fields
    }

    fn spell(&self) -> String {
        let d = &self.fields;
        let known = IMAGE_TYPES.into_iter().find(|kind| kind.value == d.image_type);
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
