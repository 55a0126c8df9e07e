//! An extension's functions. Their arguments are structures, so that an error case can take valid
//! ones and change one. A case may change only what the specification gives an error for.

use std::ffi::c_void;

use fixtures::arguments::List;
use fixtures::command::Submission;
use harness::Listing;
use harness::cl::arg::{Arg, Named, Pointer, Pointers, Spelled};
use harness::cl::sys::cl_dx9_media_sharing::cl_dx9_surface_info_khr;
use harness::cl::sys::*;
use harness::cl::{Function, Mem, Platform, Result, call_found, create_found, trace};

use crate::api::Extension;
use crate::description::Kind;
use crate::direct3d::declare_headers;

/// Direct3D 10 has the signatures of 11, and all three acquire and release alike.
#[derive(Clone, Copy)]
pub struct Functions {
    own: Own,
    acquire: Function<clEnqueueAcquireD3D11ObjectsKHR_fn>,
    release: Function<clEnqueueReleaseD3D11ObjectsKHR_fn>,
}

#[derive(Clone, Copy)]
enum Own {
    Dxgi {
        get_devices: Function<clGetDeviceIDsFromD3D11KHR_fn>,
        buffer: Function<clCreateFromD3D11BufferKHR_fn>,
        texture2d: Function<clCreateFromD3D11Texture2DKHR_fn>,
        texture3d: Function<clCreateFromD3D11Texture3DKHR_fn>,
    },
    Dx9 {
        get_devices: Function<clGetDeviceIDsFromDX9MediaAdapterKHR_fn>,
        surface: Function<clCreateFromDX9MediaSurfaceKHR_fn>,
    },
}

#[derive(Clone)]
pub struct DeviceQuery {
    pub platform: Pointer,
    /// The length of the two arrays that DX9 takes: one, or zero.
    pub adapters: cl_uint,
    /// `None` passes a null array, which only DX9 can.
    pub kind: Option<Named<cl_uint>>,
    pub object: Option<Pointer>,
    pub set: Named<cl_uint>,
    pub entries: cl_uint,
    pub wants_list: bool,
    pub wants_count: bool,
}

/// The arguments of a `clCreateFrom…` function.
#[derive(Clone)]
pub struct Wrapping {
    /// Chooses the function.
    pub kind: Kind,
    pub context: Pointer,
    pub flags: Named<cl_mem_flags>,
    pub adapter_type: Named<cl_uint>,
    pub resource: Pointer,
    pub handle: Pointer,
    pub index: cl_uint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Acquire,
    Release,
}

impl Direction {
    pub const BOTH: [Direction; 2] = [Direction::Acquire, Direction::Release];

    pub fn name(self) -> &'static str {
        if self == Direction::Acquire { "acquire" } else { "release" }
    }

    pub fn opposite(self) -> Direction {
        if self == Direction::Acquire { Direction::Release } else { Direction::Acquire }
    }
}

impl Functions {
    /// Fails if any is missing.
    pub fn find(platform: &Platform, extension: &Extension) -> Result<Functions> {
        declare_headers();
        if extension.is_nv {
            trace::declaration(include_str!("nv.c"));
        }
        // SAFETY: each field has the signature of the function that is named for it.
        unsafe {
            let own = match extension.dxgi {
                Some(_) => Own::Dxgi {
                    get_devices: platform.function(extension.get_devices)?,
                    buffer: platform.function(extension.create[0])?,
                    texture2d: platform.function(extension.create[1])?,
                    texture3d: platform.function(extension.create[2])?,
                },
                None => Own::Dx9 {
                    get_devices: platform.function(extension.get_devices)?,
                    surface: platform.function(extension.create[0])?,
                },
            };
            let acquire = platform.function(extension.acquire)?;
            Ok(Functions { own, acquire, release: platform.function(extension.release)? })
        }
    }

    pub fn get_devices(&self, query: &DeviceQuery, into: &mut Listing) -> Result<()> {
        let DeviceQuery { platform, adapters, kind, object, set, entries, .. } = query.clone();
        assert!(entries as usize <= into.handles.values().len());
        let null = Pointer::null();
        let list = if query.wants_list { into.handles.pointer() } else { null.cast_mut() };
        let count = if query.wants_count { into.count.pointer() } else { null.cast_mut() };
        match self.own {
            Own::Dxgi { get_devices, .. } => {
                let (kind, object) = kind.zip(object).expect("only DX9 takes arrays");
                // SAFETY: the list has room for `entries`.
                unsafe {
                    call_found!(get_devices, platform, kind, object, set, entries, list, count)
                }
            }
            Own::Dx9 { get_devices, .. } => {
                let mut value = kind.map_or(0, |kind| kind.value);
                let kinds = kind.map_or(null.cast_mut(), |kind| {
                    Spelled(&raw mut value, format!("(cl_uint[]){{{}}}", kind.name))
                });
                let objects = &Pointers::of(object);
                // SAFETY: as above, and both arrays outlive the call.
                unsafe {
                    call_found!(
                        get_devices,
                        platform,
                        adapters,
                        kinds,
                        objects,
                        set,
                        entries,
                        list,
                        count
                    )
                }
            }
        }
    }

    pub fn wrap(&self, wrapping: &Wrapping) -> Result<Mem> {
        let Wrapping { kind, context, flags, adapter_type, resource, handle, index } =
            wrapping.clone();
        // SAFETY: each object is null or alive, and the surface's structure outlives the call.
        unsafe {
            match self.own {
                Own::Dxgi { buffer, .. } if kind == Kind::Buffer => {
                    create_found!(buffer, context, flags, resource)
                }
                Own::Dxgi { texture2d, texture3d, .. } => {
                    let texture = if kind == Kind::Texture3d { texture3d } else { texture2d };
                    create_found!(texture, context, flags, resource, index)
                }
                Own::Dx9 { surface, .. } => {
                    let mut info =
                        cl_dx9_surface_info_khr { resource: resource.0, shared_handle: handle.0 };
                    let info: Pointer = Spelled(
                        (&raw mut info).cast(),
                        format!("&(cl_dx9_surface_info_khr){{{}, {}}}", resource.1, handle.1),
                    );
                    create_found!(surface, context, flags, adapter_type, info, index)
                }
            }
        }
    }

    /// Acquires or releases.
    pub fn enqueue(
        &self,
        direction: Direction,
        Submission { queue, wait_list, .. }: &Submission,
        objects: &List,
        event: impl Arg<*mut *mut c_void>,
    ) -> Result<()> {
        let function = if direction == Direction::Acquire { self.acquire } else { self.release };
        let (queue, array, events) = (queue.clone(), &objects.array(), &wait_list.array());
        // SAFETY: each array is null or as long as its count at least, and outlives the call.
        unsafe {
            call_found!(function, queue, objects.count, array, wait_list.count, events, event)
        }
    }
}
