//! The functions of extensions, in tables for `call!(table => …)`.
//!
//! A table has the signatures of the revision that the device reports, so no caller vouches for one.

#![allow(non_snake_case)]

use std::ffi::c_void;

use crate::signature::WithProperties;
use crate::sys::*;
use crate::{Device, Platform, Result, trace};

/// Declares a table, and its `find`. Fields after a `;` are given to `find`.
macro_rules! table {
    (
        $(#[$doc:meta])*
        $table:ident { $($function:ident: $signature:ty),* $(; $($field:ident: $type:ty),*)? }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $table {
            $(pub $function: $signature,)*
            $($(pub $field: $type,)*)?
        }

        impl $table {
            /// # Safety
            /// The platform must implement a revision that has these signatures.
            unsafe fn find(platform: &Platform, $($($field: $type),*)?) -> Result<Self> {
                Ok(Self {
                    // SAFETY: passed on to the caller.
                    $($function: unsafe { platform.entry(stringify!($function)) }?,)*
                    $($($field,)*)?
                })
            }
        }
    };
}

table! {
    /// Of `cl_khr_semaphore`, and of the extensions for external semaphores.
    SemaphoreFunctions {
        clCreateSemaphoreWithPropertiesKHR: clCreateSemaphoreWithPropertiesKHR_fn,
        clRetainSemaphoreKHR: clRetainSemaphoreKHR_fn,
        clReleaseSemaphoreKHR: clReleaseSemaphoreKHR_fn,
        clGetSemaphoreInfoKHR: clGetSemaphoreInfoKHR_fn,
        clEnqueueSignalSemaphoresKHR: clEnqueueSignalSemaphoresKHR_fn,
        clEnqueueWaitSemaphoresKHR: clEnqueueWaitSemaphoresKHR_fn,
        clGetSemaphoreHandleForTypeKHR: clGetSemaphoreHandleForTypeKHR_fn,
        clReImportSemaphoreSyncFdKHR: clReImportSemaphoreSyncFdKHR_fn
    }
}

impl SemaphoreFunctions {
    pub const EXTENSION: &str = "cl_khr_semaphore";

    pub fn of(device: &Device) -> Result<Self> {
        // SAFETY: every revision has these signatures.
        unsafe { Self::find(&device.platform()?) }
    }
}

table! {
    /// Of `cl_khr_external_memory`.
    ExternalMemoryFunctions {
        clEnqueueAcquireExternalMemObjectsKHR: clEnqueueAcquireExternalMemObjectsKHR_fn,
        clEnqueueReleaseExternalMemObjectsKHR: clEnqueueReleaseExternalMemObjectsKHR_fn
    }
}

impl ExternalMemoryFunctions {
    pub const EXTENSION: &str = "cl_khr_external_memory";

    pub fn of(device: &Device) -> Result<Self> {
        // SAFETY: every revision has these signatures.
        unsafe { Self::find(&device.platform()?) }
    }
}

table! {
    /// Of `cl_intel_unified_shared_memory`.
    UsmFunctions {
        clHostMemAllocINTEL: clHostMemAllocINTEL_fn,
        clDeviceMemAllocINTEL: clDeviceMemAllocINTEL_fn,
        clSharedMemAllocINTEL: clSharedMemAllocINTEL_fn,
        clMemFreeINTEL: clMemFreeINTEL_fn,
        clMemBlockingFreeINTEL: clMemBlockingFreeINTEL_fn,
        clGetMemAllocInfoINTEL: clGetMemAllocInfoINTEL_fn,
        clSetKernelArgMemPointerINTEL: clSetKernelArgMemPointerINTEL_fn,
        clEnqueueMemFillINTEL: clEnqueueMemFillINTEL_fn,
        clEnqueueMemcpyINTEL: clEnqueueMemcpyINTEL_fn,
        clEnqueueMigrateMemINTEL: clEnqueueMigrateMemINTEL_fn,
        clEnqueueMemAdviseINTEL: clEnqueueMemAdviseINTEL_fn
    }
}

impl UsmFunctions {
    pub const EXTENSION: &str = "cl_intel_unified_shared_memory";

    pub fn of(device: &Device) -> Result<Self> {
        // SAFETY: every revision has these signatures.
        unsafe { Self::find(&device.platform()?) }
    }
}

table! {
    /// Of `cl_khr_gl_sharing`, `cl_khr_gl_event`, `cl_khr_egl_image` and `cl_khr_egl_event`.
    GlFunctions {
        clGetGLContextInfoKHR: clGetGLContextInfoKHR_fn,
        clCreateFromGLBuffer: clCreateFromGLBuffer_fn,
        clCreateFromGLTexture: clCreateFromGLTexture_fn,
        clCreateFromGLTexture2D: clCreateFromGLTexture2D_fn,
        clCreateFromGLTexture3D: clCreateFromGLTexture3D_fn,
        clCreateFromGLRenderbuffer: clCreateFromGLRenderbuffer_fn,
        clGetGLObjectInfo: clGetGLObjectInfo_fn,
        clGetGLTextureInfo: clGetGLTextureInfo_fn,
        clEnqueueAcquireGLObjects: clEnqueueAcquireGLObjects_fn,
        clEnqueueReleaseGLObjects: clEnqueueReleaseGLObjects_fn,
        clCreateEventFromGLsyncKHR: clCreateEventFromGLsyncKHR_fn,
        clCreateFromEGLImageKHR: clCreateFromEGLImageKHR_fn,
        clEnqueueAcquireEGLObjectsKHR: clEnqueueAcquireEGLObjectsKHR_fn,
        clEnqueueReleaseEGLObjectsKHR: clEnqueueReleaseEGLObjectsKHR_fn,
        clCreateEventFromEGLSyncKHR: clCreateEventFromEGLSyncKHR_fn
    }
}

impl GlFunctions {
    pub fn of(device: &Device) -> Result<Self> {
        // SAFETY: every revision has these signatures.
        unsafe { Self::find(&device.platform()?) }
    }
}

table! {
    /// Of `cl_ext_buffer_device_address`.
    DeviceAddressFunctions { clSetKernelArgDevicePointerEXT: clSetKernelArgDevicePointerEXT_fn }
}

impl DeviceAddressFunctions {
    pub const EXTENSION: &str = "cl_ext_buffer_device_address";

    /// `None` before revision 1.0.2, when the function had another signature.
    pub fn of(device: &Device) -> Result<Option<Self>> {
        let reported = trace::unless_at_fault(|| device.extension_revision(Self::EXTENSION))?;
        // SAFETY: no later revision has changed it.
        (reported >= Some([1, 0, 2]))
            .then(|| unsafe { Self::find(&device.platform()?) })
            .transpose()
    }
}

table! {
    /// Of `cl_khr_command_buffer`, and of the two extensions that build on it.
    CommandBufferFunctions {
        clCreateCommandBufferKHR: clCreateCommandBufferKHR_fn,
        clRetainCommandBufferKHR: clRetainCommandBufferKHR_fn,
        clReleaseCommandBufferKHR: clReleaseCommandBufferKHR_fn,
        clGetCommandBufferInfoKHR: clGetCommandBufferInfoKHR_fn,
        clFinalizeCommandBufferKHR: clFinalizeCommandBufferKHR_fn,
        clEnqueueCommandBufferKHR: clEnqueueCommandBufferKHR_fn,
        clCommandNDRangeKernelKHR: clCommandNDRangeKernelKHR_fn,
        clRemapCommandBufferKHR: clRemapCommandBufferKHR_fn,
        clGetMutableCommandInfoKHR: clGetMutableCommandInfoKHR_fn;
        recording: Option<RecordingFunctions>,
        revision: [u32; 3]
    }
}

/// An extension whose signatures have changed from one revision to another.
#[derive(Clone, Copy)]
pub struct Provisional {
    pub name: &'static str,
    /// The last revision in the specification that the cases are written from.
    pub latest: [u32; 3],
}

impl Provisional {
    pub fn revision(self, device: &Device) -> Result<Option<[u32; 3]>> {
        trace::unless_at_fault(|| device.extension_revision(self.name))
    }

    /// The specification has no 1.0.0, but drivers that report it have the latest signatures.
    pub fn has_known_signatures(self, revision: [u32; 3]) -> bool {
        ([0, 9, 0]..=self.latest).contains(&revision) || revision == [1, 0, 0]
    }
}

impl CommandBufferFunctions {
    pub const EXTENSION: Provisional =
        Provisional { name: "cl_khr_command_buffer", latest: [0, 9, 8] };

    /// `None` if the device reports no revision of the extension.
    pub fn of(device: &Device) -> Result<Option<Self>> {
        let Some(revision) = Self::EXTENSION.revision(device)? else { return Ok(None) };
        let platform = device.platform()?;
        // SAFETY: 0.9.5 is the only revision that has changed a signature.
        unsafe {
            let recording = match revision {
                _ if !Self::EXTENSION.has_known_signatures(revision) => None,
                [0, 9, ..5] => Some(RecordingFunctions::Early(Early::find(&platform)?)),
                _ => Some(RecordingFunctions::Current(Current::find(&platform)?)),
            };
            Self::find(&platform, recording, revision).map(Some)
        }
    }
}

table! {
    /// From revision 0.9.2 on.
    WithArrays { clUpdateMutableCommandsKHR: clUpdateMutableCommandsKHR_fn }
}

table! {
    /// Before revision 0.9.2.
    WithLinkedList {
        clUpdateMutableCommandsKHR: Option<unsafe extern "system" fn(*mut c_void, *const c_void) -> cl_int>
    }
}

/// `clUpdateMutableCommandsKHR`, whose signature depends on the revision of its own extension.
#[derive(Clone, Copy)]
pub enum UpdateFunction {
    Arrays(WithArrays),
    LinkedList(WithLinkedList),
}

impl UpdateFunction {
    pub const EXTENSION: Provisional =
        Provisional { name: "cl_khr_command_buffer_mutable_dispatch", latest: [0, 9, 5] };

    /// `None` unless the device reports a revision whose signature is known.
    pub fn of(device: &Device) -> Result<Option<Self>> {
        let revision = Self::EXTENSION.revision(device)?;
        Ok(match revision.filter(|it| Self::EXTENSION.has_known_signatures(*it)) {
            None => None,
            Some([0, 9, ..2]) => {
                // SAFETY: 0.9.2 is the only revision that has changed it.
                Some(Self::LinkedList(unsafe { WithLinkedList::find(&device.platform()?) }?))
            }
            // SAFETY: as above.
            Some(_) => Some(Self::Arrays(unsafe { WithArrays::find(&device.platform()?) }?)),
        })
    }
}

/// The functions whose signature depends on the revision. [`record!`](crate::record) calls them.
#[derive(Clone, Copy, Debug)]
pub enum RecordingFunctions {
    Current(Current),
    Early(Early),
}

macro_rules! recording_tables {
    ($($function:ident: $signature:ty),*) => {
        table! {
            /// From revision 0.9.5 on.
            Current { $($function: $signature),* }
        }
        table! {
            /// Before revision 0.9.5, when they took no `properties`.
            Early { $($function: <$signature as WithProperties>::Without),* }
        }
    };
}

recording_tables! {
    clCommandBarrierWithWaitListKHR: clCommandBarrierWithWaitListKHR_fn,
    clCommandCopyBufferKHR: clCommandCopyBufferKHR_fn,
    clCommandCopyBufferRectKHR: clCommandCopyBufferRectKHR_fn,
    clCommandCopyBufferToImageKHR: clCommandCopyBufferToImageKHR_fn,
    clCommandCopyImageKHR: clCommandCopyImageKHR_fn,
    clCommandCopyImageToBufferKHR: clCommandCopyImageToBufferKHR_fn,
    clCommandFillBufferKHR: clCommandFillBufferKHR_fn,
    clCommandFillImageKHR: clCommandFillImageKHR_fn,
    clCommandSVMMemcpyKHR: clCommandSVMMemcpyKHR_fn,
    clCommandSVMMemFillKHR: clCommandSVMMemFillKHR_fn
}

/// Like [`call!`](crate::call), for one of the [`RecordingFunctions`] of a
/// [`CommandBufferFunctions`]. Write the call as the latest revision has it; `properties` is left
/// out where the device's revision has no such parameter.
#[macro_export]
macro_rules! record {
    ($table:expr => $name:ident($buffer:expr, $queue:expr, $properties:expr, $($arg:expr),* $(,)?)) => {
        match $table.recording.as_ref().expect("the case requires a known revision") {
            $crate::RecordingFunctions::Current(table) => {
                $crate::call!(table => $name($buffer, $queue, $properties, $($arg),*))
            }
            $crate::RecordingFunctions::Early(table) => {
                $crate::call!(table => $name($buffer, $queue, $($arg),*))
            }
        }
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_revisions_in_the_specification_and_1_0_0_have_known_signatures() {
        let is_known = |it| CommandBufferFunctions::EXTENSION.has_known_signatures(it);
        assert!([[0, 9, 0], [0, 9, 8], [1, 0, 0]].into_iter().all(is_known));
        assert!(![[0, 1, 0], [0, 9, 9], [1, 0, 1], [2, 0, 0]].into_iter().any(is_known));
    }
}
