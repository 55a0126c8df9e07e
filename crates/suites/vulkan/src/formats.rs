//! Vulkan's formats that have the same channels, in the same places, as one of OpenCL's.

use ash::vk;
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{ImageFormat, named};

#[derive(Clone, Copy)]
pub struct Format {
    /// Its name lacks `VK_FORMAT_`.
    pub vulkan: Named<vk::Format>,
    pub opencl: ImageFormat,
}

impl Format {
    /// Khronos's tests have no normalised format, and none of halves.
    pub fn is_in_khronos(&self) -> bool {
        self.vulkan.name.ends_with("INT") || self.vulkan.name.ends_with("32_SFLOAT")
    }
}

macro_rules! formats {
    ($($vulkan:ident: $order:ident $data_type:ident,)*) => {
        &[$(Format {
            vulkan: Named { value: vk::Format::$vulkan, name: stringify!($vulkan) },
            opencl: ImageFormat { order: named!($order), data_type: named!($data_type) },
        }),*]
    };
}

pub const FORMATS: &[Format] = formats! {
    R8_UINT: CL_R CL_UNSIGNED_INT8,
    R8_SINT: CL_R CL_SIGNED_INT8,
    R8_UNORM: CL_R CL_UNORM_INT8,
    R8_SNORM: CL_R CL_SNORM_INT8,
    R16_UINT: CL_R CL_UNSIGNED_INT16,
    R16_SINT: CL_R CL_SIGNED_INT16,
    R16_UNORM: CL_R CL_UNORM_INT16,
    R16_SNORM: CL_R CL_SNORM_INT16,
    R16_SFLOAT: CL_R CL_HALF_FLOAT,
    R32_UINT: CL_R CL_UNSIGNED_INT32,
    R32_SINT: CL_R CL_SIGNED_INT32,
    R32_SFLOAT: CL_R CL_FLOAT,
    R8G8_UINT: CL_RG CL_UNSIGNED_INT8,
    R8G8_SINT: CL_RG CL_SIGNED_INT8,
    R8G8_UNORM: CL_RG CL_UNORM_INT8,
    R8G8_SNORM: CL_RG CL_SNORM_INT8,
    R16G16_UINT: CL_RG CL_UNSIGNED_INT16,
    R16G16_SINT: CL_RG CL_SIGNED_INT16,
    R16G16_UNORM: CL_RG CL_UNORM_INT16,
    R16G16_SNORM: CL_RG CL_SNORM_INT16,
    R16G16_SFLOAT: CL_RG CL_HALF_FLOAT,
    R32G32_UINT: CL_RG CL_UNSIGNED_INT32,
    R32G32_SINT: CL_RG CL_SIGNED_INT32,
    R32G32_SFLOAT: CL_RG CL_FLOAT,
    R8G8B8A8_UINT: CL_RGBA CL_UNSIGNED_INT8,
    R8G8B8A8_SINT: CL_RGBA CL_SIGNED_INT8,
    R8G8B8A8_UNORM: CL_RGBA CL_UNORM_INT8,
    R8G8B8A8_SNORM: CL_RGBA CL_SNORM_INT8,
    R16G16B16A16_UINT: CL_RGBA CL_UNSIGNED_INT16,
    R16G16B16A16_SINT: CL_RGBA CL_SIGNED_INT16,
    R16G16B16A16_UNORM: CL_RGBA CL_UNORM_INT16,
    R16G16B16A16_SNORM: CL_RGBA CL_SNORM_INT16,
    R16G16B16A16_SFLOAT: CL_RGBA CL_HALF_FLOAT,
    R32G32B32A32_UINT: CL_RGBA CL_UNSIGNED_INT32,
    R32G32B32A32_SINT: CL_RGBA CL_SIGNED_INT32,
    R32G32B32A32_SFLOAT: CL_RGBA CL_FLOAT,
    B8G8R8A8_UNORM: CL_BGRA CL_UNORM_INT8,
};

/// For cases that are not about formats. Every device with images has it.
pub const RGBA8: ImageFormat =
    ImageFormat { order: named!(CL_RGBA), data_type: named!(CL_UNORM_INT8) };

pub fn in_vulkan(format: ImageFormat) -> Named<vk::Format> {
    FORMATS.iter().find(|it| it.opencl == format).expect("cases use listed formats").vulkan
}
