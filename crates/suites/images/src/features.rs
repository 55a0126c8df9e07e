//! The optional features that these groups depend on, and their absence.

use harness::cl::{self, Device, Version};
use harness::{Feature, Requirement};

pub const MIPMAPS: Requirement = Requirement::Extension("cl_khr_mipmap_image");
pub const IMMUTABLE: Requirement = Requirement::Extension("cl_ext_immutable_memory_objects");
pub const REQUIREMENTS_INFO: Requirement = Requirement::Extension("cl_ext_image_requirements_info");
pub const ANY_FROM_BUFFER: Requirement = Requirement::Extension("cl_ext_image_from_buffer");

fn has_2d_from_buffer(device: &Device, version: Version) -> cl::Result<bool> {
    Ok(version.0 == 2 || device.has_extension("cl_khr_image2d_from_buffer")?)
}

pub const FROM_BUFFER_2D: Requirement =
    Requirement::Feature(&Feature { name: "2D images from buffers", is_there: has_2d_from_buffer });

pub const NO_FROM_BUFFER_2D: Requirement = Requirement::Feature(&Feature {
    name: "a reason to refuse 2D images from buffers",
    is_there: |device, version| Ok(version.0 >= 3 && !has_2d_from_buffer(device, version)?),
});

pub const NO_IMAGES: Requirement = Requirement::Feature(&Feature {
    name: "a reason to refuse images",
    is_there: |device, _| Ok(!Requirement::Images.is_met_by(device)?),
});
