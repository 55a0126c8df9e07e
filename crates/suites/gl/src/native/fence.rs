//! Fence sync objects, of OpenGL and of EGL.

use harness::cl::arg::{Null, Pointer, Spelled};

use super::GlContext;
use super::call::{Called, gl, written};
use super::functions::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FenceKind {
    Gl,
    Egl,
}

/// It is deleted only by [`delete`](Self::delete).
pub struct Fence {
    pub kind: FenceKind,
    pub sync: Pointer,
    pub display: Pointer,
}

impl Fence {
    /// Follows the commands of `context`, which is current, and flushes them.
    pub fn new(kind: FenceKind, context: &GlContext) -> Called<Fence> {
        let display = context.display();
        // SAFETY: the display is valid.
        unsafe {
            let sync = match kind {
                FenceKind::Gl => glFenceSync(gl!(SYNC_GPU_COMMANDS_COMPLETE), 0),
                FenceKind::Egl => {
                    eglCreateSyncKHR(display.clone(), gl!(EGL_SYNC_FENCE_KHR = 0x30F9), Null)
                }
            }?;
            glFlush().map(|()| Fence { kind, sync, display })
        }
    }

    pub fn is_signaled(&self) -> Called<Spelled<bool>> {
        let (sync, display) = (self.sync.clone(), self.display.clone());
        // SAFETY: the answer is one number.
        let Spelled(status, variable) = written("fence_status", |value| unsafe {
            match self.kind {
                FenceKind::Gl => glGetSynciv(sync, gl!(SYNC_STATUS), 1, Null, value),
                FenceKind::Egl => {
                    let query = gl!(EGL_SYNC_STATUS_KHR = 0x30F1);
                    eglGetSyncAttribKHR(display, sync, query, value).map(drop)
                }
            }
        })?;
        let signaled = if self.kind == FenceKind::Gl { glow::SIGNALED } else { EGL_SIGNALED };
        Ok(Spelled(status as u32 == signaled, format!("{variable} == {signaled:#x}")))
    }

    pub fn delete(self) -> Called {
        // SAFETY: it is deleted once.
        unsafe {
            match self.kind {
                FenceKind::Gl => glDeleteSync(self.sync),
                FenceKind::Egl => eglDestroySyncKHR(self.display, self.sync).map(drop),
            }
        }
    }
}

const EGL_SIGNALED: u32 = 0x30F2;
