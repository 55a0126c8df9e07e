//! The functions of extensions, in tables for `call!(table => …)`.
//!
//! A table has the signatures of the revision that the device reports, so no caller vouches for one.

#![allow(non_snake_case)]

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
        #[derive(Clone, Copy)]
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
    /// Of `cl_khr_semaphore`.
    SemaphoreFunctions {
        clCreateSemaphoreWithPropertiesKHR: clCreateSemaphoreWithPropertiesKHR_fn,
        clRetainSemaphoreKHR: clRetainSemaphoreKHR_fn,
        clReleaseSemaphoreKHR: clReleaseSemaphoreKHR_fn,
        clGetSemaphoreInfoKHR: clGetSemaphoreInfoKHR_fn,
        clEnqueueSignalSemaphoresKHR: clEnqueueSignalSemaphoresKHR_fn,
        clEnqueueWaitSemaphoresKHR: clEnqueueWaitSemaphoresKHR_fn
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
    /// Of `cl_khr_command_buffer`.
    CommandBufferFunctions {
        clCreateCommandBufferKHR: clCreateCommandBufferKHR_fn,
        clRetainCommandBufferKHR: clRetainCommandBufferKHR_fn,
        clReleaseCommandBufferKHR: clReleaseCommandBufferKHR_fn,
        clGetCommandBufferInfoKHR: clGetCommandBufferInfoKHR_fn,
        clFinalizeCommandBufferKHR: clFinalizeCommandBufferKHR_fn,
        clEnqueueCommandBufferKHR: clEnqueueCommandBufferKHR_fn,
        clCommandNDRangeKernelKHR: clCommandNDRangeKernelKHR_fn;
        recording: RecordingFunctions,
        revision: [u32; 3]
    }
}

impl CommandBufferFunctions {
    pub const EXTENSION: &str = "cl_khr_command_buffer";

    /// The latest revision that is known. A later one is taken to have its signatures.
    pub const LATEST: [u32; 3] = [0, 9, 8];

    /// `None` if the device reports no revision of the extension.
    pub fn of(device: &Device) -> Result<Option<Self>> {
        let reported = trace::unless_at_fault(|| device.extension_revision(Self::EXTENSION))?;
        let Some(revision) = reported else { return Ok(None) };
        let platform = device.platform()?;
        // SAFETY: 0.9.5 is the only revision that has changed a signature.
        unsafe {
            let recording = match revision >= [0, 9, 5] {
                true => RecordingFunctions::Current(Current::find(&platform)?),
                false => RecordingFunctions::Early(Early::find(&platform)?),
            };
            Self::find(&platform, recording, revision).map(Some)
        }
    }
}

/// The functions whose signature depends on the revision. [`record!`](crate::record) calls them.
#[derive(Clone, Copy)]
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
        match &$table.recording {
            $crate::RecordingFunctions::Current(table) => {
                $crate::call!(table => $name($buffer, $queue, $properties, $($arg),*))
            }
            $crate::RecordingFunctions::Early(table) => {
                $crate::call!(table => $name($buffer, $queue, $($arg),*))
            }
        }
    };
}
