//! What the shared body needs of Direct3D 10 or 11.

use bridge_core::ffi::Handle;
use cl::sys::{cl_mem_object_type, cl_uint};
use windows::Win32::Graphics::Dxgi::Common::DXGI_FORMAT;
use windows::core::{Interface, Result};

use crate::api::Extension;
use crate::layout::{Layout, Mapping};
use crate::properties::DeviceKind;

/// A whole buffer or texture.
pub struct Description {
    pub size: [u32; 3],
    pub levels: u32,
    pub slices: u32,
    pub samples: u32,
    pub format: DXGI_FORMAT,
    pub immutable: bool,
}

/// A resource and the index of one of its sub-resources.
pub type Part<'a, V> = (&'a <V as Version>::Resource, u32);

pub trait Version: Extension + 'static {
    type Device: Interface;
    type Resource: Interface + Send + Sync;

    const KIND: DeviceKind;
    /// The two kinds of object that devices can be enumerated for.
    const DEVICE_SOURCE: cl_uint;
    const ADAPTER_SOURCE: cl_uint;

    /// `None` unless the pointer is the kind of resource that makes this type of object.
    unsafe fn describe(
        object_type: cl_mem_object_type,
        pointer: Handle,
    ) -> Option<(Self::Resource, Description)>;

    fn device(resource: &Self::Resource) -> Result<Self::Device>;

    fn is_single_threaded(device: &Self::Device) -> bool;

    /// A resource of one sub-resource, which the CPU can read and write.
    fn staging(
        device: &Self::Device,
        layout: Layout,
        format: DXGI_FORMAT,
    ) -> Result<Self::Resource>;

    /// Submits a copy between two equal sub-resources, whatever predicate the application has set.
    fn copy(device: &Self::Device, target: Part<Self>, source: Part<Self>) -> Result<()>;

    /// Waits for earlier work on a staging resource, and shows its memory to `body`.
    fn mapped(
        device: &Self::Device,
        staging: &Self::Resource,
        body: impl FnOnce(Mapping),
    ) -> Result<()>;
}

/// The methods of [`Version`] that read the same in both versions but for the digits in the names.
///
/// The invoking module imports its types and constants without the digits, and supplies
/// `immediate`, `create_2d` and `create_3d`.
macro_rules! common_methods {
    () => {
        unsafe fn describe(
            object_type: cl_mem_object_type,
            pointer: Handle,
        ) -> Option<(Self::Resource, Description)> {
            let plain = |size: [u32; 3], levels: u32, format: DXGI_FORMAT, usage| Description {
                size,
                levels,
                slices: 1,
                samples: 1,
                format,
                immutable: usage == USAGE_IMMUTABLE,
            };
            // SAFETY: the application's pointer to a Direct3D object, which `interface` checks.
            unsafe {
                Some(match object_type {
                    CL_MEM_OBJECT_BUFFER => {
                        let buffer: Buffer = com::interface(pointer)?;
                        let mut it = BufferDesc::default();
                        buffer.GetDesc(&mut it);
                        let size = [it.ByteWidth, 1, 1];
                        (buffer.into(), plain(size, 1, DXGI_FORMAT_UNKNOWN, it.Usage))
                    }
                    CL_MEM_OBJECT_IMAGE2D => {
                        let texture: Texture2d = com::interface(pointer)?;
                        let mut it = Texture2dDesc::default();
                        texture.GetDesc(&mut it);
                        let one =
                            plain([it.Width, it.Height, 1], it.MipLevels, it.Format, it.Usage);
                        let (slices, samples) = (it.ArraySize, it.SampleDesc.Count);
                        (texture.into(), Description { slices, samples, ..one })
                    }
                    _ => {
                        let texture: Texture3d = com::interface(pointer)?;
                        let mut it = Texture3dDesc::default();
                        texture.GetDesc(&mut it);
                        let size = [it.Width, it.Height, it.Depth];
                        (texture.into(), plain(size, it.MipLevels, it.Format, it.Usage))
                    }
                })
            }
        }

        fn device(resource: &Self::Resource) -> Result<Self::Device> {
            // SAFETY: the resource is alive.
            unsafe { resource.GetDevice() }
        }

        fn is_single_threaded(device: &Self::Device) -> bool {
            // SAFETY: the device is alive.
            unsafe { device.GetCreationFlags() & SINGLETHREADED.0 as u32 != 0 }
        }

        fn staging(
            device: &Self::Device,
            layout: Layout,
            format: DXGI_FORMAT,
        ) -> Result<Self::Resource> {
            let [width, height, depth] = layout.size.map(|length| length as u32);
            let access = (CPU_ACCESS_READ.0 | CPU_ACCESS_WRITE.0) as u32;
            match layout.object_type {
                CL_MEM_OBJECT_BUFFER => {
                    let description = BufferDesc {
                        ByteWidth: width,
                        Usage: USAGE_STAGING,
                        CPUAccessFlags: access,
                        ..Default::default()
                    };
                    // SAFETY: the device is alive, and both pointers outlive the call.
                    com::created(|out| unsafe {
                        device.CreateBuffer(&description, None, Some(out))
                    })
                    .map(Buffer::into)
                }
                CL_MEM_OBJECT_IMAGE2D => {
                    let description = Texture2dDesc {
                        Width: width,
                        Height: height,
                        MipLevels: 1,
                        ArraySize: 1,
                        Format: format,
                        SampleDesc: DXGI_SAMPLE_DESC { Count: 1, Quality: 0 },
                        Usage: USAGE_STAGING,
                        CPUAccessFlags: access,
                        ..Default::default()
                    };
                    create_2d(device, &description).map(Texture2d::into)
                }
                _ => {
                    let description = Texture3dDesc {
                        Width: width,
                        Height: height,
                        Depth: depth,
                        MipLevels: 1,
                        Format: format,
                        Usage: USAGE_STAGING,
                        CPUAccessFlags: access,
                        ..Default::default()
                    };
                    create_3d(device, &description).map(Texture3d::into)
                }
            }
        }

        fn copy(device: &Self::Device, target: Part<Self>, source: Part<Self>) -> Result<()> {
            let context = immediate(device)?;
            let (mut predicate, mut value) = (None, false.into());
            // SAFETY: all three objects are alive and of one device, and the two parts are equal.
            unsafe {
                context.GetPredication(Some(&mut predicate), Some(&mut value));
                context.SetPredication(None, false);
                context
                    .CopySubresourceRegion(target.0, target.1, 0, 0, 0, source.0, source.1, None);
                context.SetPredication(predicate.as_ref(), value.as_bool());
                context.Flush();
            }
            Ok(())
        }
    };
}
pub(super) use common_methods;
