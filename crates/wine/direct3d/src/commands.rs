//! The commands of Direct3D 10 and 11: delayed, watched, spoiled or lost.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::thread::{self, ThreadId};
use std::time::Duration;

use parking_lot::Mutex;
use windows::Win32::Foundation::E_FAIL;
use windows::Win32::Graphics::Direct3D10::ID3D10Device;
use windows::Win32::Graphics::Direct3D11::*;
use windows::Win32::Graphics::Dxgi::Common::*;
use windows::Win32::Graphics::Dxgi::DXGI_ERROR_DEVICE_REMOVED;
use windows_core::{HRESULT, Interface};

use crate::adapters::is_on_second;
use crate::delay::{catch_up, postpone};
use crate::hook::{Object, hook, query};
use crate::shared::expect_mutex_held;
use crate::switch::{Switch, is_lost, note_upload, report};

/// How long a flush takes on another thread than the first, so that a clash with it shows.
const LINGER: Duration = Duration::from_millis(30);

const LACKED: [DXGI_FORMAT; 3] =
    [DXGI_FORMAT_R16_SNORM, DXGI_FORMAT_R16G16_SNORM, DXGI_FORMAT_R16G16B16A16_SNORM];

static FIRST_THREAD: LazyLock<ThreadId> = LazyLock::new(|| thread::current().id());

/// The thread that is inside a call of each immediate context.
static USERS: LazyLock<Mutex<HashMap<usize, ThreadId>>> = LazyLock::new(Mutex::default);

pub struct Description {
    pub misc: u32,
    usage: D3D11_USAGE,
    depth: u32,
}

/// # Safety
/// `resource` must be a resource of Direct3D 10 or 11. Wine's are of both.
pub unsafe fn describe(resource: Object) -> Description {
    macro_rules! of {
        ($interface:ty, $structure:ty, |$it:ident| $depth:expr) => {
            // SAFETY: passed on to the caller.
            unsafe {
                query::<$interface>(resource).map(|resource| {
                    let mut $it = <$structure>::default();
                    resource.GetDesc(&mut $it);
                    Description { misc: $it.MiscFlags, usage: $it.Usage, depth: $depth }
                })
            }
        };
    }
    of!(ID3D11Buffer, D3D11_BUFFER_DESC, |it| 1)
        .or_else(|| of!(ID3D11Texture2D, D3D11_TEXTURE2D_DESC, |it| 1))
        .or_else(|| of!(ID3D11Texture3D, D3D11_TEXTURE3D_DESC, |it| it.Depth))
        .unwrap_or(Description { misc: 0, usage: D3D11_USAGE_DYNAMIC, depth: 1 })
}

/// Multithread protection is ignored, since few programs turn it on.
fn watched<T>(context: Object, call: impl FnOnce() -> T) -> T {
    if !Switch::WatchThreads.is_on() {
        return call();
    }
    let this_thread = thread::current().id();
    let outer = USERS.lock().insert(context as usize, this_thread);
    if outer.is_some_and(|user| user != this_thread) {
        report("two threads are using the immediate context at once");
    }
    let result = call();
    if outer.is_none() {
        USERS.lock().remove(&(context as usize));
    }
    result
}

fn in_order<T>(context: Object, call: impl FnOnce() -> T) -> T {
    watched(context, || {
        catch_up();
        call()
    })
}

/// What the CPU can map is never delayed, since a map would have to wait for it.
///
/// # Safety
/// `command` must use only the immediate `context` and these `resources`.
unsafe fn submit(context: Object, resources: &[Object], command: impl FnOnce() + 'static) {
    // SAFETY: passed on to the caller.
    unsafe {
        resources.iter().for_each(|resource| expect_mutex_held(*resource));
        let is_on_gpu = |resource: &Object| describe(*resource).usage == D3D11_USAGE_DEFAULT;
        match Switch::Delay.is_on() && resources.iter().all(is_on_gpu) {
            true => watched(context, || postpone(&[&[context], resources].concat(), command)),
            false => in_order(context, command),
        }
    }
}

/// The methods that the two versions have alike, but for the digits in their types.
macro_rules! wrap {
    ($device:expr, $context:expr) => {
        hook!($device.GetDeviceRemovedReason, |next, this: Object| -> HRESULT {
            let is_lost = is_lost() || Switch::LoseSecondAdapter.is_on() && is_on_second(this);
            if is_lost { DXGI_ERROR_DEVICE_REMOVED } else { next(this) }
        });
        hook!($device.CheckFormatSupport, |next,
                                           this: Object,
                                           format: DXGI_FORMAT,
                                           support: *mut u32|
         -> HRESULT {
            if Switch::FewFormats.is_on() && LACKED.contains(&format) {
                E_FAIL
            } else {
                next(this, format, support)
            }
        });
        // A query is made to be waited for. This is also where the end of a wait is watched.
        hook!($device.CreateQuery, |next,
                                    this: Object,
                                    description: Object,
                                    made: *mut Object|
         -> HRESULT {
            in_order(immediate(this), || next(this, description, made))
        });
        hook!($context.UpdateSubresource, |next,
                                           this: Object,
                                           to: Object,
                                           index: u32,
                                           area: Object,
                                           from: *const u8,
                                           row: u32,
                                           slice: u32| {
            note_upload();
            let is_changed = Switch::Delay.is_on() || Switch::SpoilUploads.is_on();
            // Only the pitch of a slice tells how many bytes there are.
            if !is_changed || !area.is_null() || slice == 0 {
                expect_mutex_held(to);
                return in_order(this, || {
                    if !is_lost() {
                        next(this, to, index, area, from, row, slice)
                    }
                });
            }
            let depth = describe(to).depth.checked_shr(index).unwrap_or(0).max(1);
            let mut bytes =
                std::slice::from_raw_parts(from, slice as usize * depth as usize).to_vec();
            bytes[0] ^= u8::from(Switch::SpoilUploads.is_on());
            submit(this, &[to], move || next(this, to, index, area, bytes.as_ptr(), row, slice));
        });
        hook!($context.CopyResource, |next, this: Object, to: Object, from: Object| {
            submit(this, &[to, from], move || next(this, to, from))
        });
        hook!(
            $context.CopySubresourceRegion,
            |next,
             this: Object,
             to: Object,
             index: u32,
             x: u32,
             y: u32,
             z: u32,
             from: Object,
             from_index: u32,
             area: Object| {
                [to, from].into_iter().for_each(|resource| expect_mutex_held(resource));
                in_order(this, || next(this, to, index, x, y, z, from, from_index, area))
            }
        );
        hook!(
            $context.ClearRenderTargetView,
            |next, this: Object, view: Object, colour: *const f32| {
                in_order(this, || next(this, view, colour))
            }
        );
        hook!($context.Draw, |next, this: Object, count: u32, first: u32| {
            in_order(this, || next(this, count, first))
        });
        hook!($context.Flush, |next, this: Object| {
            watched(this, || {
                if Switch::WatchThreads.is_on() && thread::current().id() != *FIRST_THREAD {
                    thread::sleep(LINGER);
                }
                next(this)
            })
        });
    };
}

/// A Direct3D 10 device is its own immediate context.
///
/// # Safety
/// `device` must be a device of Direct3D 10 or 11.
unsafe fn immediate(device: Object) -> Object {
    // SAFETY: passed on to the caller. The device keeps its context alive.
    unsafe {
        let d3d11 = query::<ID3D11Device>(device).filter(|it| it.as_raw() == device);
        d3d11
            .and_then(|it| it.GetImmediateContext().ok())
            .map_or(device, |context| context.as_raw())
    }
}

pub fn wrap_device(d3d11: &ID3D11Device, d3d10: &ID3D10Device) {
    LazyLock::force(&FIRST_THREAD);
    // SAFETY: nothing is passed.
    let context = unsafe { d3d11.GetImmediateContext() }.expect("every device has one");
    wrap!(d3d11.vtable(), context.vtable());
    wrap!(d3d10.vtable(), d3d10.vtable());
}
