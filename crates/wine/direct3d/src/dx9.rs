//! Direct3D 9: shared handles, a second adapter, delayed copies and a lost device.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use parking_lot::Mutex;
use windows::Win32::Foundation::{HANDLE, S_OK};
use windows::Win32::Graphics::Direct3D9::*;
use windows_core::{GUID, HRESULT, IUnknown, Interface, implement};

use crate::adapters::listed;
use crate::delay::{catch_up, postpone};
use crate::handles::{Handle, resolve};
use crate::hook::{Object, hook, query};
use crate::switch::{Switch, is_lost, note_upload};

const D3DERR_DEVICELOST: HRESULT = HRESULT(0x8876_0868_u32 as i32);
const D3DERR_INVALIDCALL: HRESULT = HRESULT(0x8876_086C_u32 as i32);

/// Names the private data in which a surface keeps its [`Keeper`].
const KEEPER: GUID = GUID::from_u128(0x5d1c_0a53_7f0e_4c6b_9a41_2c1e_6b7d_0003);

/// What every lock on a lost device gives. It is larger than any surface of the cases.
static DUMMY: LazyLock<usize> = LazyLock::new(|| vec![0_u8; 16 << 20].leak().as_mut_ptr() as usize);

/// The index of the adapter that each device was asked for.
static ADAPTERS: Mutex<BTreeMap<usize, u32>> = Mutex::new(BTreeMap::new());

#[implement()]
struct Keeper {
    _handle: Handle,
}

/// Wine's Direct3D 9 and 9Ex share their tables of methods.
pub fn wrap_system(system: &IDirect3D9) {
    let table = system.vtable();
    hook!(table.GetAdapterCount, |next, this: Object| -> u32 {
        next(this).min(1) * listed(false).len() as u32
    });
    hook!(table.GetAdapterIdentifier, |next,
                                       this: Object,
                                       index: u32,
                                       flags: u32,
                                       identifier: *mut D3DADAPTER_IDENTIFIER9|
     -> HRESULT {
        let Some(&disguise) = listed(false).get(index as usize) else { return D3DERR_INVALIDCALL };
        let status = next(this, 0, flags, identifier);
        if let Some(disguise) = disguise.filter(|_| status.is_ok()) {
            let identifier = &mut *identifier;
            identifier.Description.fill(0);
            identifier
                .Description
                .iter_mut()
                .zip(disguise.name.bytes())
                .for_each(|(to, byte)| *to = byte as i8);
            identifier.VendorId = disguise.vendor;
        }
        status
    });
    hook!(table.CreateDevice, |next,
                               this: Object,
                               index: u32,
                               kind: u32,
                               window: Object,
                               flags: u32,
                               presentation: Object,
                               made: *mut Object|
     -> HRESULT {
        note_device(next(this, 0, kind, window, flags, presentation, made), index, made)
    });
}

pub fn wrap_system_ex(system: &IDirect3D9Ex) {
    wrap_system(system);
    hook!(system.vtable().CreateDeviceEx, |next,
                                           this: Object,
                                           index: u32,
                                           kind: u32,
                                           window: Object,
                                           flags: u32,
                                           presentation: Object,
                                           mode: Object,
                                           made: *mut Object|
     -> HRESULT {
        note_device(next(this, 0, kind, window, flags, presentation, mode, made), index, made)
    });
}

/// # Safety
/// `made` must hold a device, if `status` is a success.
unsafe fn note_device(status: HRESULT, adapter: u32, made: *mut Object) -> HRESULT {
    // SAFETY: passed on to the caller.
    let device = status.is_ok().then(|| unsafe { query::<IDirect3DDevice9>(*made) });
    if let Some(device) = device.flatten() {
        ADAPTERS.lock().insert(device.as_raw() as usize, adapter);
        wrap_device(&device);
    }
    status
}

fn wrap_device(device: &IDirect3DDevice9) {
    let table = device.vtable();
    hook!(table.GetCreationParameters, |next,
                                        this: Object,
                                        parameters: *mut D3DDEVICE_CREATION_PARAMETERS|
     -> HRESULT {
        let status = next(this, parameters);
        (*parameters).AdapterOrdinal = ADAPTERS.lock()[&(this as usize)];
        status
    });
    hook!(table.TestCooperativeLevel, |next, this: Object| -> HRESULT {
        // A 9Ex device always says that all is well here.
        if is_lost() && query::<IDirect3DDevice9Ex>(this).is_none() {
            D3DERR_DEVICELOST
        } else {
            next(this)
        }
    });
    if let Ok(device) = device.cast::<IDirect3DDevice9Ex>() {
        hook!(device.vtable().CheckDeviceState, |next, this: Object, window: Object| -> HRESULT {
            if is_lost() { D3DERR_DEVICELOST } else { next(this, window) }
        });
    }
    hook!(table.CreateOffscreenPlainSurface, |next,
                                              this: Object,
                                              width: u32,
                                              height: u32,
                                              format: u32,
                                              pool: u32,
                                              made: *mut Object,
                                              handle: *mut HANDLE|
     -> HRESULT {
        if is_to_open(handle) {
            return resolve(*handle)
                .map_or(D3DERR_INVALIDCALL, |it| it.query(&IDirect3DSurface9::IID, made));
        }
        let status = next(this, width, height, format, pool, made, handle);
        if let Some(surface) = status.is_ok().then(|| query::<IDirect3DSurface9>(*made)).flatten() {
            wrap_surface(&surface);
            handle.as_mut().into_iter().for_each(|handle| *handle = give_handle(&surface));
        }
        status
    });
    // Only plain surfaces get handles, so none opens as anything else.
    hook!(table.CreateTexture, |next,
                                this: Object,
                                width: u32,
                                height: u32,
                                levels: u32,
                                usage: u32,
                                format: u32,
                                pool: u32,
                                made: *mut Object,
                                handle: *mut HANDLE|
     -> HRESULT {
        if is_to_open(handle) {
            D3DERR_INVALIDCALL
        } else {
            next(this, width, height, levels, usage, format, pool, made, handle)
        }
    });
    hook!(table.CreateRenderTarget, |next,
                                     this: Object,
                                     width: u32,
                                     height: u32,
                                     format: u32,
                                     samples: u32,
                                     quality: u32,
                                     is_lockable: i32,
                                     made: *mut Object,
                                     handle: *mut HANDLE|
     -> HRESULT {
        if is_to_open(handle) {
            D3DERR_INVALIDCALL
        } else {
            next(this, width, height, format, samples, quality, is_lockable, made, handle)
        }
    });
    hook!(table.StretchRect, |next,
                              this: Object,
                              from: Object,
                              from_area: Object,
                              to: Object,
                              to_area: Object,
                              filter: u32|
     -> HRESULT {
        let copy = move || next(this, from, from_area, to, to_area, filter);
        if Switch::Delay.is_on() && from_area.is_null() && to_area.is_null() {
            postpone(&[this, from, to], move || _ = copy());
            return S_OK;
        }
        catch_up();
        copy()
    });
    hook!(table.GetRenderTargetData, |next, this: Object, from: Object, to: Object| -> HRESULT {
        catch_up();
        next(this, from, to)
    });
    // A query is made to be waited for.
    hook!(table.CreateQuery, |next, this: Object, kind: u32, made: *mut Object| -> HRESULT {
        catch_up();
        next(this, kind, made)
    });
}

/// # Safety
/// `handle` must be null or readable.
unsafe fn is_to_open(handle: *mut HANDLE) -> bool {
    // SAFETY: passed on to the caller.
    unsafe { handle.as_ref() }.is_some_and(|handle| !handle.0.is_null())
}

fn give_handle(surface: &IDirect3DSurface9) -> HANDLE {
    let handle = Handle::new(surface.as_raw());
    let raw = handle.raw();
    let keeper: IUnknown = Keeper { _handle: handle }.into();
    // SAFETY: with this flag the data is an interface, to which the surface takes a reference.
    unsafe {
        surface.SetPrivateData(
            &KEEPER,
            keeper.as_raw(),
            size_of::<Object>() as u32,
            D3DSPD_IUNKNOWN as u32,
        )
    }
    .expect("there is room");
    raw
}

fn wrap_surface(surface: &IDirect3DSurface9) {
    hook!(surface.vtable().LockRect, |next,
                                      this: Object,
                                      locked: *mut D3DLOCKED_RECT,
                                      area: Object,
                                      flags: u32|
     -> HRESULT {
        catch_up();
        if flags & D3DLOCK_READONLY as u32 == 0 {
            note_upload();
        }
        let status = next(this, locked, area, flags);
        if status.is_ok() && is_lost() {
            (*locked).pBits = *DUMMY as Object;
        }
        status
    });
}
