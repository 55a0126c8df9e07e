//! Events that are linked to fences of GL and EGL. Each is a user event that a thread completes.

use std::ptr::null_mut;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use bridge_core::event::{Event, command_type};
use bridge_core::ffi::{self, Result, require};
use cl::sys::cl_egl::*;
use cl::sys::*;

use crate::context::{self, Context};
use crate::gl::{GlThread, egl};

/// The application may delete its sync object at once, and only a wait that has begun holds a
/// reference to it. Nothing tells when a wait has begun, so the thread gets this long to begin.
const HEAD_START: Duration = Duration::from_millis(50);

pub fn is_linked(event: cl_event) -> bool {
    matches!(
        command_type(event),
        Some(CL_COMMAND_GL_FENCE_SYNC_OBJECT_KHR | CL_COMMAND_EGL_FENCE_SYNC_OBJECT_KHR)
    )
}

/// The waiting thread's side of an event.
struct Link {
    event: Event,
    progress: mpsc::Sender<()>,
}

impl Link {
    fn complete_after(self, wait: impl FnOnce() -> Result<()>) {
        let _ = self.progress.send(());
        self.event.finish(wait());
    }
}

/// Makes the event, and has `start` give it to a thread.
fn link(
    context: &Context,
    command: cl_command_type,
    start: impl FnOnce(Link) -> Result<()>,
) -> Result<cl_event> {
    // SAFETY: the context is alive.
    let event = unsafe { Event::user(context.handle) }?;
    let (progress, watch) = mpsc::channel();
    start(Link { event: event.clone(), progress })?;
    // The thread says when it is about to wait, and hangs up when it has done.
    let _ = watch.recv().map(|()| watch.recv_timeout(HEAD_START));
    let mut handle = null_mut();
    // SAFETY: the output is ours.
    unsafe { event.hand_out(command, &mut handle) };
    Ok(handle)
}

pub unsafe extern "system" fn from_gl_sync(
    context: cl_context,
    sync: cl_GLsync,
    errcode_ret: *mut cl_int,
) -> cl_event {
    let sync = sync as usize;
    let create = || {
        let (context, gl) = context::sharing(context)?;
        // A fence that is never flushed might never be signalled.
        gl.binding.call_if_current(c"glFlush");
        let is_signalled = gl.run(move |gl| gl.wait(sync, 0))?;
        link(&context, CL_COMMAND_GL_FENCE_SYNC_OBJECT_KHR, |link| {
            if is_signalled {
                link.complete_after(|| Ok(()));
                return Ok(());
            }
            let (thread, busy) = idle_thread(&context, &gl)?;
            thread.send(move |gl| {
                link.complete_after(|| gl.wait(sync, u64::MAX).map(drop));
                drop(busy);
            })
        })
    };
    // SAFETY: `errcode_ret` is the application's.
    unsafe { ffi::give(errcode_ret, create()) }
}

/// A thread that is in no wait. It counts as busy while the weak reference lives, which cannot be
/// the one to destroy it.
fn idle_thread(
    context: &Context,
    gl: &GlThread,
) -> Result<(Arc<GlThread>, std::sync::Weak<GlThread>)> {
    let mut threads = context.fence_threads.lock();
    let thread = match threads.iter().find(|thread| Arc::weak_count(thread) == 0) {
        Some(thread) => thread.clone(),
        None => {
            let thread = Arc::new(GlThread::start(gl.binding).map_err(|_| CL_OUT_OF_RESOURCES)?);
            threads.push(thread.clone());
            thread
        }
    };
    let busy = Arc::downgrade(&thread);
    Ok((thread, busy))
}

pub unsafe extern "system" fn from_egl_sync(
    context: cl_context,
    sync: CLeglSyncKHR,
    display: CLeglDisplayKHR,
    errcode_ret: *mut cl_int,
) -> cl_event {
    let (sync, display) = (sync as usize, display as usize);
    let create = || {
        let (context, _) = context::sharing(context)?;
        require(egl::is_fence(display, sync), CL_INVALID_EGL_OBJECT_KHR)?;
        link(&context, CL_COMMAND_EGL_FENCE_SYNC_OBJECT_KHR, |link| {
            let wait = move || require(egl::wait(display, sync), CL_INVALID_EGL_OBJECT_KHR);
            let thread = std::thread::Builder::new().spawn(move || link.complete_after(wait));
            thread.map(drop).map_err(|_| CL_OUT_OF_HOST_MEMORY)
        })
    };
    // SAFETY: `errcode_ret` is the application's.
    unsafe { ffi::give(errcode_ret, create()) }
}
