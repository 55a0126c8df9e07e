//! The optional features that only these groups depend on, and their absence.

use fixtures::features;
use fixtures::features::has_2d_from_buffer;
use harness::Requirement;

pub const MIPMAPS: Requirement = Requirement::Extension("cl_khr_mipmap_image");
pub const REQUIREMENTS_INFO: Requirement = Requirement::Extension("cl_ext_image_requirements_info");
pub const ANY_FROM_BUFFER: Requirement = Requirement::Extension("cl_ext_image_from_buffer");

features! {
    pub NO_FROM_BUFFER_2D OnlyFor "an OpenCL 3 device without 2D images from buffers"
        |d, v| Ok(v.0 >= 3 && !has_2d_from_buffer(d, v)?);
    pub NO_IMAGES OnlyFor "a device without images" |d, _| Ok(!Requirement::Images.is_met_by(d)?);
}
