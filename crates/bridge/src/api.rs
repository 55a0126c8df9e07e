//! The names and numbers in which the three extensions differ.

use cl::sys::cl_d3d10::*;
use cl::sys::cl_d3d11::*;
use cl::sys::cl_dx9_media_sharing::*;
use cl::sys::{cl_command_type, cl_image_info, cl_int};

#[derive(Debug, PartialEq)]
pub struct Api {
    pub extension: &'static str,
    /// NVIDIA's form of it, which has the same numbers.
    pub nv_extension: Option<&'static str>,
    /// The preferred devices, and all of them.
    pub device_sets: [u32; 2],
    /// Asks an image for its sub-resource or plane.
    pub index_query: cl_image_info,
    pub acquire_command: cl_command_type,
    pub release_command: cl_command_type,
    pub invalid_device: cl_int,
    pub invalid_resource: cl_int,
    pub already_acquired: cl_int,
    pub not_acquired: cl_int,
}

pub const ALL: [&Api; 3] = [D3D10, D3D11, DX9];

pub const D3D10: &Api = &Api {
    extension: "cl_khr_d3d10_sharing",
    nv_extension: Some("cl_nv_d3d10_sharing"),
    device_sets: [CL_PREFERRED_DEVICES_FOR_D3D10_KHR, CL_ALL_DEVICES_FOR_D3D10_KHR],
    index_query: CL_IMAGE_D3D10_SUBRESOURCE_KHR,
    acquire_command: CL_COMMAND_ACQUIRE_D3D10_OBJECTS_KHR,
    release_command: CL_COMMAND_RELEASE_D3D10_OBJECTS_KHR,
    invalid_device: CL_INVALID_D3D10_DEVICE_KHR,
    invalid_resource: CL_INVALID_D3D10_RESOURCE_KHR,
    already_acquired: CL_D3D10_RESOURCE_ALREADY_ACQUIRED_KHR,
    not_acquired: CL_D3D10_RESOURCE_NOT_ACQUIRED_KHR,
};

pub const D3D11: &Api = &Api {
    extension: "cl_khr_d3d11_sharing",
    nv_extension: Some("cl_nv_d3d11_sharing"),
    device_sets: [CL_PREFERRED_DEVICES_FOR_D3D11_KHR, CL_ALL_DEVICES_FOR_D3D11_KHR],
    index_query: CL_IMAGE_D3D11_SUBRESOURCE_KHR,
    acquire_command: CL_COMMAND_ACQUIRE_D3D11_OBJECTS_KHR,
    release_command: CL_COMMAND_RELEASE_D3D11_OBJECTS_KHR,
    invalid_device: CL_INVALID_D3D11_DEVICE_KHR,
    invalid_resource: CL_INVALID_D3D11_RESOURCE_KHR,
    already_acquired: CL_D3D11_RESOURCE_ALREADY_ACQUIRED_KHR,
    not_acquired: CL_D3D11_RESOURCE_NOT_ACQUIRED_KHR,
};

pub const DX9: &Api = &Api {
    extension: "cl_khr_dx9_media_sharing",
    nv_extension: None,
    device_sets: [
        CL_PREFERRED_DEVICES_FOR_DX9_MEDIA_ADAPTER_KHR,
        CL_ALL_DEVICES_FOR_DX9_MEDIA_ADAPTER_KHR,
    ],
    index_query: CL_IMAGE_DX9_MEDIA_PLANE_KHR,
    acquire_command: CL_COMMAND_ACQUIRE_DX9_MEDIA_SURFACES_KHR,
    release_command: CL_COMMAND_RELEASE_DX9_MEDIA_SURFACES_KHR,
    invalid_device: CL_INVALID_DX9_MEDIA_ADAPTER_KHR,
    invalid_resource: CL_INVALID_DX9_MEDIA_SURFACE_KHR,
    already_acquired: CL_DX9_MEDIA_SURFACE_ALREADY_ACQUIRED_KHR,
    not_acquired: CL_DX9_MEDIA_SURFACE_NOT_ACQUIRED_KHR,
};

/// One of the extensions as a type, so that a generic function yields an entry point for each.
pub trait Extension {
    const API: &'static Api;
}
