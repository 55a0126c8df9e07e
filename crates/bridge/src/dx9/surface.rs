//! Copies to and from one plane of a Direct3D 9 surface.

use std::ptr::{null, null_mut};

use windows::Win32::Graphics::Direct3D9::*;
use windows::core::Result;

use super::planes;
use crate::com;
use crate::layout::{Layout, Mapping, Transfer};
use crate::memory::Resource;

pub struct Surface {
    object: IDirect3DSurface9,
    pub description: D3DSURFACE_DESC,
}

// SAFETY: a surface is used on a thread of the bridge only if its device is multithreaded.
unsafe impl Send for Surface {}
// SAFETY: as above, and copies exclude each other.
unsafe impl Sync for Surface {}

impl Surface {
    pub fn new(object: IDirect3DSurface9) -> Result<Self> {
        let mut description = D3DSURFACE_DESC::default();
        // SAFETY: the surface is alive.
        unsafe { object.GetDesc(&mut description) }?;
        Ok(Self { object, description })
    }

    pub fn device(&self) -> Result<IDirect3DDevice9> {
        // SAFETY: the surface is alive.
        unsafe { self.object.GetDevice() }
    }

    /// The contents in system memory, for render targets and textures that cannot be locked.
    fn lockable_copy(&self) -> Result<IDirect3DSurface9> {
        let D3DSURFACE_DESC { Width: width, Height: height, Format: format, .. } = self.description;
        let device = self.device()?;
        // SAFETY: all three surfaces are alive, of one device and of one size.
        unsafe {
            let target = com::created(|out| {
                device.CreateRenderTarget(
                    width,
                    height,
                    format,
                    D3DMULTISAMPLE_NONE,
                    0,
                    false,
                    out,
                    null_mut(),
                )
            })?;
            let copy = com::created(|out| {
                device.CreateOffscreenPlainSurface(
                    width,
                    height,
                    format,
                    D3DPOOL_SYSTEMMEM,
                    out,
                    null_mut(),
                )
            })?;
            device.StretchRect(&self.object, null(), &target, null(), D3DTEXF_NONE)?;
            device.GetRenderTargetData(&target, &copy)?;
            Ok(copy)
        }
    }
}

pub struct Plane {
    pub surface: Surface,
    pub index: u32,
    pub layout: Layout,
}

impl Resource for Plane {
    fn layout(&self) -> Layout {
        self.layout
    }

    fn copy(&self, transfer: Transfer) -> Result<()> {
        let _copying = com::COPYING.lock();
        let Surface { object, description } = &self.surface;
        let writes = transfer.writes();
        let flags = if writes { 0 } else { D3DLOCK_READONLY as u32 };
        let mut locked = D3DLOCKED_RECT::default();
        // SAFETY: the surfaces are alive, and the plane's memory is used only while it is locked.
        unsafe {
            let mut stand_in = None;
            if object.LockRect(&mut locked, null(), flags).is_err() {
                stand_in.insert(self.surface.lockable_copy()?).LockRect(
                    &mut locked,
                    null(),
                    flags,
                )?;
            }
            let whole = Mapping::new(locked.pBits, locked.Pitch as u32, 0);
            self.layout.copy(planes::locate(description, self.index, whole), transfer);
            stand_in.as_ref().unwrap_or(object).UnlockRect()?;
            match stand_in {
                Some(copy) if writes => {
                    self.surface.device()?.UpdateSurface(&copy, null(), object, null())
                }
                _ => Ok(()),
            }
        }
    }

    /// Direct3D 9 cannot be made thread-safe after its device is made.
    fn allow_other_threads(&self) -> bool {
        let mut parameters = D3DDEVICE_CREATION_PARAMETERS::default();
        // SAFETY: the device is alive.
        self.surface
            .device()
            .and_then(|it| unsafe { it.GetCreationParameters(&mut parameters) })
            .is_ok()
            && parameters.BehaviorFlags & D3DCREATE_MULTITHREADED as u32 != 0
    }
}
