//! The calls of Direct3D 9, Direct3D 9Ex and DXVA-HD.

use std::ffi::c_void;
use std::{ptr, thread};

use harness::cl::{Pitched, text_of};
use harness::patience::wait_until;
use harness::{Result, Stop};
use windows::Win32::Foundation::{HANDLE, HWND};
use windows::Win32::Graphics::Direct3D9::*;
use windows::Win32::Media::MediaFoundation::*;
use windows::Win32::UI::WindowsAndMessaging::GetDesktopWindow;
use windows::core::{HRESULT, Interface as _};

use super::failure::{Outcome, look_up, made, unless_lost};
use super::{Backend, Com, Native};
use crate::api::Interface;
use crate::description::{Description, Part, Usage};
use crate::format::YV12;

/// A driver may call the device from its own threads.
const BEHAVIOUR: u32 =
    (D3DCREATE_MULTITHREADED | D3DCREATE_SOFTWARE_VERTEXPROCESSING | D3DCREATE_FPU_PRESERVE) as u32;

type CreateVideoDevice = unsafe extern "system" fn(
    *mut c_void,
    *const DXVAHD_CONTENT_DESC,
    DXVAHD_DEVICE_USAGE,
    *const c_void,
    *mut Option<IDXVAHD_Device>,
) -> HRESULT;

struct Device {
    video: Option<IDXVAHD_Device>,
    device: IDirect3DDevice9,
}

pub fn adapter_names() -> Result<Vec<String>> {
    // SAFETY: only numbers are passed, and a structure that outlives its call.
    unsafe {
        let system = Direct3DCreate9(D3D_SDK_VERSION).filter(|it| it.GetAdapterCount() > 0);
        let system = system.ok_or_else(cannot_start)?;
        let name = |index: u32| {
            let mut identifier = D3DADAPTER_IDENTIFIER9::default();
            system
                .GetAdapterIdentifier(index, 0, &mut identifier)
                .or_error("GetAdapterIdentifier")?;
            Ok(text_of(bytemuck::cast_slice(&identifier.Description)))
        };
        (0..system.GetAdapterCount()).map(name).collect()
    }
}

pub fn open(interface: Interface, adapter: u32) -> Result<Box<dyn Backend>> {
    let mut presentation = D3DPRESENT_PARAMETERS {
        BackBufferWidth: 1,
        BackBufferHeight: 1,
        SwapEffect: D3DSWAPEFFECT_DISCARD,
        Windowed: true.into(),
        ..Default::default()
    };
    let (hal, presentation) = (D3DDEVTYPE_HAL, &raw mut presentation);
    // SAFETY: the structure outlives the calls. Nothing is presented, so the desktop will do.
    let device: IDirect3DDevice9 = unsafe {
        let window = GetDesktopWindow();
        if interface == Interface::D3d9 {
            let system = Direct3DCreate9(D3D_SDK_VERSION).ok_or_else(cannot_start)?;
            made(|out| system.CreateDevice(adapter, hal, window, BEHAVIOUR, presentation, out))
                .or_lacks("Direct3D 9")?
        } else {
            let system = Direct3DCreate9Ex(D3D_SDK_VERSION).map_err(|_| cannot_start())?;
            let mode = ptr::null_mut();
            made(|out| {
                system.CreateDeviceEx(adapter, hal, window, BEHAVIOUR, presentation, mode, out)
            })
            .or_lacks("Direct3D 9Ex")?
            .into()
        }
    };
    let video = (interface == Interface::Dxva).then(|| open_video(&device)).transpose()?;
    Ok(Box::new(Device { video, device }))
}

/// Every Windows has Direct3D 9, so this is no feature that the device lacks.
fn cannot_start() -> Stop {
    Stop::Error(
        "Direct3D 9 cannot start; it needs a desktop, which a service or SSH login lacks".into(),
    )
}

fn open_video(device: &IDirect3DDevice9) -> Result<IDXVAHD_Device> {
    // SAFETY: this is the function's signature.
    let create: CreateVideoDevice = unsafe { look_up("dxva2.dll", "DXVAHD_CreateDevice") }
        .ok_or_else(|| Stop::Skip("this system lacks DXVAHD_CreateDevice".into()))?;
    let rate = DXVAHD_RATIONAL { Numerator: 60, Denominator: 1 };
    let content = DXVAHD_CONTENT_DESC {
        InputFrameFormat: DXVAHD_FRAME_FORMAT_PROGRESSIVE,
        InputFrameRate: rate,
        InputWidth: 1024,
        InputHeight: 1024,
        OutputFrameRate: rate,
        OutputWidth: 1024,
        OutputHeight: 1024,
    };
    let usage = DXVAHD_DEVICE_USAGE_PLAYBACK_NORMAL;
    // SAFETY: the device is a 9Ex one, and the structure outlives the call.
    made(|out| unsafe { create(device.as_raw(), &content, usage, ptr::null(), out) }.ok())
        .or_lacks("DXVA-HD")
}

fn surface(native: &Native) -> &IDirect3DSurface9 {
    // SAFETY: `create` makes nothing else.
    unsafe { native.object.seen_as() }
}

/// Locks a surface, and visits each plane. Each follows the one before; YV12 halves their pitch.
fn each_plane(native: &Native, flags: u32, mut visit: impl FnMut(&Part, Pitched)) -> Result {
    let mut locked = D3DLOCKED_RECT::default();
    // SAFETY: the structure outlives the call.
    let mut lock = || unsafe { surface(native).LockRect(&raw mut locked, ptr::null(), flags) };
    // A driver whose release returns too early may still hold the lock. The data judges that.
    let mut outcome = lock();
    if outcome.is_err() {
        wait_until("the wait for a surface's lock", || {
            outcome = lock();
            outcome.is_ok()
        });
    }
    outcome.or_error("LockRect")?;
    let mut start: *mut u8 = locked.pBits.cast();
    for plane in &native.description.parts() {
        let is_halved = native.description.format == YV12 && plane.index > 0;
        let row = (locked.Pitch as usize) >> u8::from(is_halved);
        visit(plane, Pitched { start, row, slice: 0 });
        start = start.wrapping_add(row * plane.rows.size[1]);
    }
    // SAFETY: nothing is passed.
    unsafe { surface(native).UnlockRect() }.or_error("UnlockRect")
}

impl Backend for Device {
    fn device(&self) -> *mut c_void {
        self.video.as_ref().map_or(self.device.as_raw(), IDXVAHD_Device::as_raw)
    }

    fn adapter(&self) -> *mut c_void {
        ptr::null_mut()
    }

    fn create(&self, description: &Description) -> Result<Native> {
        let [width, height, _] = description.size.map(|length| length as u32);
        let format = D3DFORMAT(description.format.code);
        let is_staging = description.usage == Usage::Staging;
        let pool = if is_staging { D3DPOOL_SYSTEMMEM } else { D3DPOOL_DEFAULT };
        let (mut handle, has_handle) = (HANDLE::default(), description.misc != 0);
        let wanted = if has_handle { &raw mut handle } else { ptr::null_mut() };
        // SAFETY: there is room for one surface and one handle.
        let surface = made(|out| unsafe {
            match self.video.as_ref().filter(|_| !is_staging) {
                Some(video) => {
                    let (kind, out) = (DXVAHD_SURFACE_TYPE_VIDEO_INPUT, &mut *out);
                    let out = std::slice::from_mut(out);
                    video.CreateVideoSurface(
                        width,
                        height,
                        format,
                        pool,
                        0,
                        kind,
                        out,
                        Some(wanted),
                    )
                }
                None => self
                    .device
                    .CreateOffscreenPlainSurface(width, height, format, pool, out, wanted),
            }
        });
        let with = if has_handle { " with a shared handle" } else { "" };
        let object = Com::new(surface.or_lacks(&format!("{description}{with}"))?);
        if has_handle && handle.0.is_null() {
            return Err(Stop::Skip("this Direct3D gives no shared handle".into()));
        }
        Ok(Native { object, handle: handle.0, description: *description, _creator: None })
    }

    fn write(&self, to: &Native, contents: &[u8]) -> Result {
        // SAFETY: the plane is locked for writing.
        each_plane(to, 0, |plane, rows| unsafe {
            plane.rows.scatter(&contents[plane.range()], rows)
        })
    }

    fn read(&self, from: &Native) -> Result<Vec<u8>> {
        let mut contents = Vec::with_capacity(from.description.bytes());
        // SAFETY: the plane is locked for reading.
        each_plane(from, D3DLOCK_READONLY as u32, |plane, rows| unsafe {
            plane.rows.gather(rows, &mut contents)
        })?;
        Ok(contents)
    }

    fn copy(&self, from: &Native, to: &Native) -> Result {
        let whole = ptr::null();
        // SAFETY: only surfaces of this device are passed.
        unsafe { self.device.StretchRect(surface(from), whole, surface(to), whole, D3DTEXF_NONE) }
            .or_lacks(&format!("copies of {}", to.description))
    }

    fn finish(&self) -> Result {
        let mut reached = 0i32;
        // SAFETY: an event query answers with four bytes.
        unsafe {
            let query = self.device.CreateQuery(D3DQUERYTYPE_EVENT).or_error("CreateQuery")?;
            query.Issue(D3DISSUE_END).or_error("Issue")?;
            while reached == 0 {
                query
                    .GetData((&raw mut reached).cast(), 4, D3DGETDATA_FLUSH)
                    .or_error("GetData")?;
                thread::yield_now();
            }
        }
        Ok(())
    }

    fn expect_not_lost(&self) -> Result {
        // SAFETY: no window is passed.
        unless_lost(unsafe {
            match self.device.cast::<IDirect3DDevice9Ex>() {
                Ok(device) => device.CheckDeviceState(HWND::default()),
                Err(_) => self.device.TestCooperativeLevel(),
            }
        })
    }
}
