//! The three extensions, and the kinds of device that they share with, as tables.

use harness::cl::arg::Named;
use harness::cl::named;
use harness::cl::sys::cl_d3d10::*;
use harness::cl::sys::cl_d3d11::*;
use harness::cl::sys::cl_dx9_media_sharing::*;
use harness::cl::sys::{cl_int, cl_uint};
use harness::rules::{Section, vendor};
use harness::{Feature, Requirement, Result, Test};

use crate::description::Kind;
use crate::functions::Direction;

/// What an extension calls the things that all three have.
pub struct Extension {
    pub name: &'static str,
    /// It is NVIDIA's earlier form of a Khronos extension.
    pub is_nv: bool,
    pub group: &'static str,
    pub khronos_executable: &'static str,
    pub get_devices: &'static str,
    /// For buffers, 2D textures and 3D textures; or for surfaces.
    pub create: &'static [&'static str],
    pub acquire: &'static str,
    pub release: &'static str,
    pub all_devices: Named<cl_uint>,
    pub preferred_devices: Named<cl_uint>,
    pub resource_query: Named<cl_uint>,
    pub index_query: Named<cl_uint>,
    pub acquire_command: Named<cl_uint>,
    pub release_command: Named<cl_uint>,
    pub invalid_device: cl_int,
    pub invalid_resource: cl_int,
    pub already_acquired: cl_int,
    pub not_acquired: cl_int,
    /// `None` for DX9.
    pub dxgi: Option<Dxgi>,
}

/// What only Direct3D 10 and 11 have.
pub struct Dxgi {
    pub adapter_source: Named<cl_uint>,
    pub prefer_shared_query: Named<cl_uint>,
}

pub const D3D11_SHARING: Extension = Extension {
    name: "cl_khr_d3d11_sharing",
    is_nv: false,
    group: "d3d11",
    khronos_executable: "test_d3d11",
    get_devices: "clGetDeviceIDsFromD3D11KHR",
    create: &[
        "clCreateFromD3D11BufferKHR",
        "clCreateFromD3D11Texture2DKHR",
        "clCreateFromD3D11Texture3DKHR",
    ],
    acquire: "clEnqueueAcquireD3D11ObjectsKHR",
    release: "clEnqueueReleaseD3D11ObjectsKHR",
    all_devices: named!(CL_ALL_DEVICES_FOR_D3D11_KHR),
    preferred_devices: named!(CL_PREFERRED_DEVICES_FOR_D3D11_KHR),
    resource_query: named!(CL_MEM_D3D11_RESOURCE_KHR),
    index_query: named!(CL_IMAGE_D3D11_SUBRESOURCE_KHR),
    acquire_command: named!(CL_COMMAND_ACQUIRE_D3D11_OBJECTS_KHR),
    release_command: named!(CL_COMMAND_RELEASE_D3D11_OBJECTS_KHR),
    invalid_device: CL_INVALID_D3D11_DEVICE_KHR,
    invalid_resource: CL_INVALID_D3D11_RESOURCE_KHR,
    already_acquired: CL_D3D11_RESOURCE_ALREADY_ACQUIRED_KHR,
    not_acquired: CL_D3D11_RESOURCE_NOT_ACQUIRED_KHR,
    dxgi: Some(Dxgi {
        adapter_source: named!(CL_D3D11_DXGI_ADAPTER_KHR),
        prefer_shared_query: named!(CL_CONTEXT_D3D11_PREFER_SHARED_RESOURCES_KHR),
    }),
};

pub const D3D10_SHARING: Extension = Extension {
    name: "cl_khr_d3d10_sharing",
    is_nv: false,
    group: "d3d10",
    khronos_executable: "test_d3d10",
    get_devices: "clGetDeviceIDsFromD3D10KHR",
    create: &[
        "clCreateFromD3D10BufferKHR",
        "clCreateFromD3D10Texture2DKHR",
        "clCreateFromD3D10Texture3DKHR",
    ],
    acquire: "clEnqueueAcquireD3D10ObjectsKHR",
    release: "clEnqueueReleaseD3D10ObjectsKHR",
    all_devices: named!(CL_ALL_DEVICES_FOR_D3D10_KHR),
    preferred_devices: named!(CL_PREFERRED_DEVICES_FOR_D3D10_KHR),
    resource_query: named!(CL_MEM_D3D10_RESOURCE_KHR),
    index_query: named!(CL_IMAGE_D3D10_SUBRESOURCE_KHR),
    acquire_command: named!(CL_COMMAND_ACQUIRE_D3D10_OBJECTS_KHR),
    release_command: named!(CL_COMMAND_RELEASE_D3D10_OBJECTS_KHR),
    invalid_device: CL_INVALID_D3D10_DEVICE_KHR,
    invalid_resource: CL_INVALID_D3D10_RESOURCE_KHR,
    already_acquired: CL_D3D10_RESOURCE_ALREADY_ACQUIRED_KHR,
    not_acquired: CL_D3D10_RESOURCE_NOT_ACQUIRED_KHR,
    dxgi: Some(Dxgi {
        adapter_source: named!(CL_D3D10_DXGI_ADAPTER_KHR),
        prefer_shared_query: named!(CL_CONTEXT_D3D10_PREFER_SHARED_RESOURCES_KHR),
    }),
};

// NVIDIA's constants have the values of Khronos's, whose names are the ones that headers declare.
const NV_D3D11_SHARING: Extension = Extension {
    name: "cl_nv_d3d11_sharing",
    is_nv: true,
    get_devices: "clGetDeviceIDsFromD3D11NV",
    create: &[
        "clCreateFromD3D11BufferNV",
        "clCreateFromD3D11Texture2DNV",
        "clCreateFromD3D11Texture3DNV",
    ],
    acquire: "clEnqueueAcquireD3D11ObjectsNV",
    release: "clEnqueueReleaseD3D11ObjectsNV",
    ..D3D11_SHARING
};

const NV_D3D10_SHARING: Extension = Extension {
    name: "cl_nv_d3d10_sharing",
    is_nv: true,
    get_devices: "clGetDeviceIDsFromD3D10NV",
    create: &[
        "clCreateFromD3D10BufferNV",
        "clCreateFromD3D10Texture2DNV",
        "clCreateFromD3D10Texture3DNV",
    ],
    acquire: "clEnqueueAcquireD3D10ObjectsNV",
    release: "clEnqueueReleaseD3D10ObjectsNV",
    ..D3D10_SHARING
};

pub const DX9_SHARING: Extension = Extension {
    name: "cl_khr_dx9_media_sharing",
    is_nv: false,
    group: "dx9",
    khronos_executable: "test_media_surface_sharing",
    get_devices: "clGetDeviceIDsFromDX9MediaAdapterKHR",
    create: &["clCreateFromDX9MediaSurfaceKHR"],
    acquire: "clEnqueueAcquireDX9MediaSurfacesKHR",
    release: "clEnqueueReleaseDX9MediaSurfacesKHR",
    all_devices: named!(CL_ALL_DEVICES_FOR_DX9_MEDIA_ADAPTER_KHR),
    preferred_devices: named!(CL_PREFERRED_DEVICES_FOR_DX9_MEDIA_ADAPTER_KHR),
    resource_query: named!(CL_MEM_DX9_MEDIA_SURFACE_INFO_KHR),
    index_query: named!(CL_IMAGE_DX9_MEDIA_PLANE_KHR),
    acquire_command: named!(CL_COMMAND_ACQUIRE_DX9_MEDIA_SURFACES_KHR),
    release_command: named!(CL_COMMAND_RELEASE_DX9_MEDIA_SURFACES_KHR),
    invalid_device: CL_INVALID_DX9_MEDIA_ADAPTER_KHR,
    invalid_resource: CL_INVALID_DX9_MEDIA_SURFACE_KHR,
    already_acquired: CL_DX9_MEDIA_SURFACE_ALREADY_ACQUIRED_KHR,
    not_acquired: CL_DX9_MEDIA_SURFACE_NOT_ACQUIRED_KHR,
    dxgi: None,
};

impl Extension {
    pub fn functions(&self) -> impl Iterator<Item = &'static str> {
        [self.get_devices, self.acquire, self.release]
            .into_iter()
            .chain(self.create.iter().copied())
    }

    /// Its own form of a Khronos extension's function. Any other function keeps its name.
    pub fn own(&self, function: &'static str) -> &'static str {
        let stem = function.strip_suffix("KHR");
        let is_it = |own: &&str| stem.is_some() && own.strip_suffix("NV") == stem;
        self.functions().find(is_it).unwrap_or(function)
    }

    pub fn create_function(&self, kind: Kind) -> &'static str {
        match kind {
            Kind::Buffer | Kind::Surface => self.create[0],
            Kind::Texture2d => self.create[1],
            Kind::Texture3d => self.create[2],
        }
    }

    pub fn enqueue_function(&self, direction: Direction) -> &'static str {
        if direction == Direction::Acquire { self.acquire } else { self.release }
    }
}

/// The interface of the device that a context is made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Interface {
    D3d11,
    /// Direct3D 11, at feature level 10_0.
    D3d11Level10,
    D3d10,
    D3d9,
    D3d9Ex,
    Dxva,
}

impl Interface {
    pub fn name(self) -> &'static str {
        match self {
            Interface::D3d11 => "d3d11",
            Interface::D3d11Level10 => "d3d11_level_10",
            Interface::D3d10 => "d3d10",
            Interface::D3d9 => "d3d9",
            Interface::D3d9Ex => "d3d9ex",
            Interface::Dxva => "dxva",
        }
    }
}

/// One way to share: an extension and a kind of device.
#[derive(Clone, Copy)]
pub struct Api {
    pub extension: &'static Extension,
    /// NVIDIA's form of it, and the section there that is about acquiring.
    pub nv: Option<(&'static Extension, Section)>,
    /// That the device has one of them.
    pub requirement: Requirement,
    pub interface: Interface,
    pub context_property: Named<cl_uint>,
    /// What calls name this kind of device: a device source, or a media adapter type.
    pub device_kind: Named<cl_uint>,
    /// DX9 surfaces are made with a shared handle, which OpenCL is given.
    pub uses_handles: bool,
}

pub const D3D11: Api = Api {
    extension: &D3D11_SHARING,
    nv: Some((
        &NV_D3D11_SHARING,
        vendor(NV_D3D11_SHARING.name, "nv/cl_nv_d3d11_sharing.txt", "9.13.6"),
    )),
    requirement: Requirement::Feature(&Feature {
        name: "cl_khr_d3d11_sharing (or cl_nv_d3d11_sharing)",
        is_there: |device, _| {
            Ok(device.has_extension(D3D11_SHARING.name)?
                || device.has_extension(NV_D3D11_SHARING.name)?)
        },
    }),
    interface: Interface::D3d11,
    context_property: named!(CL_CONTEXT_D3D11_DEVICE_KHR),
    device_kind: named!(CL_D3D11_DEVICE_KHR),
    uses_handles: false,
};

pub const D3D11_LEVEL_10: Api = Api { interface: Interface::D3d11Level10, ..D3D11 };

pub const D3D10: Api = Api {
    extension: &D3D10_SHARING,
    nv: Some((
        &NV_D3D10_SHARING,
        vendor(NV_D3D10_SHARING.name, "nv/cl_nv_d3d10_sharing.txt", "9.13.6"),
    )),
    requirement: Requirement::Feature(&Feature {
        name: "cl_khr_d3d10_sharing (or cl_nv_d3d10_sharing)",
        is_there: |device, _| {
            Ok(device.has_extension(D3D10_SHARING.name)?
                || device.has_extension(NV_D3D10_SHARING.name)?)
        },
    }),
    interface: Interface::D3d10,
    context_property: named!(CL_CONTEXT_D3D10_DEVICE_KHR),
    device_kind: named!(CL_D3D10_DEVICE_KHR),
    uses_handles: false,
};

const D3D9: Api = Api {
    extension: &DX9_SHARING,
    nv: None,
    requirement: Requirement::Extension(DX9_SHARING.name),
    interface: Interface::D3d9,
    context_property: named!(CL_CONTEXT_ADAPTER_D3D9_KHR),
    device_kind: named!(CL_ADAPTER_D3D9_KHR),
    uses_handles: false,
};

const D3D9EX: Api = Api {
    interface: Interface::D3d9Ex,
    context_property: named!(CL_CONTEXT_ADAPTER_D3D9EX_KHR),
    device_kind: named!(CL_ADAPTER_D3D9EX_KHR),
    ..D3D9
};

pub const DXVA: Api = Api {
    interface: Interface::Dxva,
    context_property: named!(CL_CONTEXT_ADAPTER_DXVA_KHR),
    device_kind: named!(CL_ADAPTER_DXVA_KHR),
    ..D3D9
};

pub const APIS: [Api; 7] = [
    D3D11,
    D3D10,
    D3D9,
    D3D9EX,
    Api { uses_handles: true, ..D3D9EX },
    DXVA,
    Api { uses_handles: true, ..DXVA },
];

impl Api {
    pub fn is_dx9(self) -> bool {
        self.extension.dxgi.is_none()
    }

    /// The same through NVIDIA's extension, if there is one.
    pub fn of_nv(self) -> Option<Api> {
        let (extension, _) = self.nv?;
        Some(Api { extension, requirement: Requirement::Extension(extension.name), ..self })
    }

    /// Through the extension that the device has. Of two, that is Khronos's.
    pub fn on_device(self, t: &Test<'_>) -> Result<Api> {
        let has_it = t.has(Requirement::Extension(self.extension.name))?;
        Ok(self.of_nv().filter(|_| !has_it).unwrap_or(self))
    }
}
