//! Gives the shared resources of Direct3D 10 and 11 their handles and keyed mutexes.

use std::ffi::c_void;

use parking_lot::Mutex;
use windows::Win32::Foundation::{E_INVALIDARG, E_NOINTERFACE, E_NOTIMPL, HANDLE};
use windows::Win32::Graphics::Direct3D10::*;
use windows::Win32::Graphics::Direct3D11::*;
use windows::Win32::Graphics::Dxgi::*;
use windows::Win32::Security::SECURITY_ATTRIBUTES;
use windows::Win32::System::Threading::CreateEventW;
use windows_core::{AsImpl, GUID, HRESULT, IUnknown, Interface, PCWSTR, Ref, Result, implement};

use crate::commands::describe;
use crate::handles::{Handle, resolve};
use crate::hook::{Object, hook, query};
use crate::switch::report;

/// Names the private data in which a resource keeps its [`Shared`].
const SHARED: GUID = GUID::from_u128(0x5d1c_0a53_7f0e_4c6b_9a41_2c1e_6b7d_0002);

const KEYED_MUTEX: u32 = D3D11_RESOURCE_MISC_SHARED_KEYEDMUTEX.0 as u32;
const NT_HANDLE: u32 = D3D11_RESOURCE_MISC_SHARED_NTHANDLE.0 as u32;
const ANY: u32 = D3D11_RESOURCE_MISC_SHARED.0 as u32 | KEYED_MUTEX | NT_HANDLE;

#[implement(IDXGIResource1, IDXGIKeyedMutex)]
struct Shared {
    /// It holds this, so this holds no reference to it.
    resource: usize,
    misc: u32,
    handles: Mutex<Vec<Handle>>,
    /// The key that the mutex was released with; `None` while it is held.
    key: Mutex<Option<u64>>,
}

/// # Safety
/// `resource` must be a resource of Direct3D 10 or 11.
unsafe fn shared_of(resource: Object) -> Option<IDXGIKeyedMutex> {
    let (mut found, mut size) = (None::<IDXGIKeyedMutex>, size_of::<Object>() as u32);
    // SAFETY: passed on to the caller. Private data that is an interface comes with a reference.
    unsafe {
        let resource: ID3D11Resource = query(resource)?;
        resource.GetPrivateData(&SHARED, &mut size, Some((&raw mut found).cast())).ok()?;
    }
    found
}

/// Real Direct3D would drop the command without a word.
///
/// # Safety
/// As for [`shared_of`].
pub unsafe fn expect_mutex_held(resource: Object) {
    // SAFETY: passed on to the caller; and that private data is always a `Shared`.
    unsafe {
        let Some(interface) = shared_of(resource) else { return };
        let shared: &Shared = interface.as_impl();
        if shared.misc & KEYED_MUTEX != 0 && shared.key.lock().is_some() {
            report("a resource is used without its keyed mutex");
        }
    }
}

/// Hooks a method that creates resources, and then the `QueryInterface` of those resources.
macro_rules! creating {
    ($($slot:expr),*) => {$(
        hook!($slot, |next, this: Object, description: Object, data: Object, made: *mut Object| -> HRESULT {
            let status = next(this, description, data, made);
            if status.is_ok() && !made.is_null() && share(*made) {
                let resource = IUnknown::from_raw_borrowed(&*made).expect("it was made");
                hook!(resource.vtable().QueryInterface, |next, this: Object, id: *const GUID, found: *mut Object| -> HRESULT {
                    answer(this, &*id, found).unwrap_or_else(|| next(this, id, found))
                });
            }
            status
        });
    )*};
}

/// Hooks a method that opens a resource, which takes only one kind of handle.
macro_rules! opening {
    ($slot:expr, $is_nt:literal) => {
        hook!($slot, |_next,
                      this: Object,
                      handle: HANDLE,
                      id: *const GUID,
                      found: *mut Object|
         -> HRESULT {
            let fits = |it: &IUnknown| (describe(it.as_raw()).misc & NT_HANDLE != 0) == $is_nt;
            let opened = resolve(handle).filter(fits).and_then(|resource| like(&resource, this));
            opened.map_or(E_INVALIDARG, |resource| resource.query(id, found))
        })
    };
}

pub fn wrap_device(d3d11: &ID3D11Device1, d3d10: &ID3D10Device) {
    let (new, old) = (&d3d11.vtable().base__, d3d10.vtable());
    creating!(new.CreateBuffer, new.CreateTexture2D, new.CreateTexture3D);
    creating!(old.CreateBuffer, old.CreateTexture2D, old.CreateTexture3D);
    opening!(old.OpenSharedResource, false);
    opening!(new.OpenSharedResource, false);
    opening!(d3d11.vtable().OpenSharedResource1, true);
}

/// A new resource of `device`, which has the description of `resource` but not its contents.
///
/// # Safety
/// `device` must be a device of Direct3D 10 or 11.
unsafe fn like(resource: &IUnknown, device: Object) -> Option<IUnknown> {
    macro_rules! of {
        ($interface:ty, $structure:ty, $create:ident) => {
            // SAFETY: passed on to the caller. The structure outlives the calls.
            resource.cast::<$interface>().ok().and_then(|resource| unsafe {
                let (mut description, mut made) = (<$structure>::default(), None);
                resource.GetDesc(&mut description);
                query::<ID3D11Device>(device)?.$create(&description, None, Some(&mut made)).ok()?;
                made?.cast().ok()
            })
        };
    }
    of!(ID3D11Buffer, D3D11_BUFFER_DESC, CreateBuffer)
        .or_else(|| of!(ID3D11Texture2D, D3D11_TEXTURE2D_DESC, CreateTexture2D))
        .or_else(|| of!(ID3D11Texture3D, D3D11_TEXTURE3D_DESC, CreateTexture3D))
}

/// Whether the new resource is a shared one.
///
/// # Safety
/// As for [`shared_of`].
unsafe fn share(resource: Object) -> bool {
    // SAFETY: passed on to the caller.
    unsafe {
        let misc = describe(resource).misc;
        if misc & ANY != 0 {
            let (handles, key) = (Mutex::default(), Mutex::new(Some(0)));
            let shared: IDXGIKeyedMutex =
                Shared { resource: resource as usize, misc, handles, key }.into();
            let resource: ID3D11Resource =
                query(resource).expect("Wine's resources are of both versions");
            resource.SetPrivateDataInterface(&SHARED, &shared).expect("there is room");
        }
        misc & ANY != 0
    }
}

/// `None` leaves the question to Wine.
///
/// # Safety
/// As for `QueryInterface` of a resource.
unsafe fn answer(resource: Object, id: &GUID, found: *mut Object) -> Option<HRESULT> {
    [IDXGIResource::IID, IDXGIResource1::IID, IDXGIKeyedMutex::IID].contains(id).then_some(())?;
    // SAFETY: passed on to the caller.
    unsafe {
        let lacks_it = *id == IDXGIKeyedMutex::IID && describe(resource).misc & KEYED_MUTEX == 0;
        shared_of(resource)
            .map(|shared| if lacks_it { E_NOINTERFACE } else { shared.query(id, found) })
    }
}

impl Shared {
    fn hand_out(&self, is_nt: bool, make: impl FnOnce(Object) -> Result<Handle>) -> Result<HANDLE> {
        // Windows makes only one NT handle for a resource.
        if (self.misc & NT_HANDLE != 0) != is_nt || is_nt && !self.handles.lock().is_empty() {
            return Err(E_INVALIDARG.into());
        }
        let handle = make(self.resource as Object)?;
        let raw = handle.raw();
        self.handles.lock().push(handle);
        Ok(raw)
    }
}

impl IDXGIKeyedMutex_Impl for Shared_Impl {
    fn AcquireSync(&self, key: u64, _: u32) -> Result<()> {
        if self.key.lock().take() != Some(key) {
            report("AcquireSync would wait for ever");
        }
        Ok(())
    }

    fn ReleaseSync(&self, key: u64) -> Result<()> {
        *self.key.lock() = Some(key);
        Ok(())
    }
}

impl IDXGIResource1_Impl for Shared_Impl {
    fn CreateSharedHandle(
        &self,
        _: *const SECURITY_ATTRIBUTES,
        _: u32,
        _: &PCWSTR,
    ) -> Result<HANDLE> {
        // Any kernel object will do, since the caller has to close it.
        self.hand_out(true, |resource| {
            // SAFETY: no pointer is passed.
            Ok(Handle::of(unsafe { CreateEventW(None, false, false, None) }?, resource))
        })
    }

    fn CreateSubresourceSurface(&self, _: u32) -> Result<IDXGISurface2> {
        Err(E_NOTIMPL.into())
    }
}

impl IDXGIResource_Impl for Shared_Impl {
    fn GetSharedHandle(&self) -> Result<HANDLE> {
        self.hand_out(false, |resource| Ok(Handle::new(resource)))
    }

    fn GetUsage(&self) -> Result<DXGI_USAGE> {
        Err(E_NOTIMPL.into())
    }

    fn SetEvictionPriority(&self, _: DXGI_RESOURCE_PRIORITY) -> Result<()> {
        Err(E_NOTIMPL.into())
    }

    fn GetEvictionPriority(&self) -> Result<DXGI_RESOURCE_PRIORITY> {
        Err(E_NOTIMPL.into())
    }
}

impl IDXGIDeviceSubObject_Impl for Shared_Impl {
    fn GetDevice(&self, _: *const GUID, _: *mut Object) -> Result<()> {
        Err(E_NOTIMPL.into())
    }
}

impl IDXGIObject_Impl for Shared_Impl {
    fn SetPrivateData(&self, _: *const GUID, _: u32, _: *const c_void) -> Result<()> {
        Err(E_NOTIMPL.into())
    }

    fn SetPrivateDataInterface(&self, _: *const GUID, _: Ref<IUnknown>) -> Result<()> {
        Err(E_NOTIMPL.into())
    }

    fn GetPrivateData(&self, _: *const GUID, _: *mut u32, _: *mut c_void) -> Result<()> {
        Err(E_NOTIMPL.into())
    }

    fn GetParent(&self, _: *const GUID, _: *mut Object) -> Result<()> {
        Err(E_NOTIMPL.into())
    }
}
