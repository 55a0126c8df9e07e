//! Handles that own one reference to an OpenCL object.

use std::ffi::c_void;
use std::marker::PhantomData;

use crate::arg::{Arg, Named};
use crate::sys::cl_uint;
use crate::{CommandBufferFunctions, Created, Info, Made, SemaphoreFunctions, call};

/// Lets a tuple struct round a [`Made`] be an argument; and with its C type, a result too.
macro_rules! handle {
    ($handle:ident, $c_type:literal, $stem:literal) => {
        impl Created for $handle {
            const C_TYPE: &str = $c_type;
            const STEM: &str = $stem;

            unsafe fn adopt(made: Made) -> Self {
                $handle(made)
            }
        }

        $crate::handle::handle!($handle);
    };
    ($handle:ident) => {
        impl AsRef<Made> for $handle {
            fn as_ref(&self) -> &Made {
                &self.0
            }
        }

        impl Arg<*mut c_void> for &$handle {
            fn raw(&self) -> *mut c_void {
                self.0.raw
            }

            fn spell(&self) -> String {
                self.0.variable.to_string()
            }
        }

        // SAFETY: OpenCL objects may be used from any thread.
        unsafe impl Send for $handle {}
        // SAFETY: as above. Only a kernel's arguments must not be set from two at once, and to do
        // so harms no memory of ours.
        unsafe impl Sync for $handle {}
    };
}
pub(crate) use handle;

macro_rules! counted {
    ($($handle:ident $c_type:literal $stem:literal $retain:ident $release:ident;)*) => {$(
        #[doc = concat!("One reference to a `", $c_type, "`.")]
        #[derive(Debug)]
        pub struct $handle(Made);

        handle!($handle, $c_type, $stem);

        impl $handle {
            /// Another reference to the same object.
            pub fn retain(&self) -> crate::Result<Self> {
                // SAFETY: the object is alive.
                unsafe { call!($retain(self)) }.map(|()| $handle(self.0))
            }

            /// Gives the reference up, and unlike `drop` tells whether that worked.
            pub fn release(self) -> crate::Result<()> {
                let handle = std::mem::ManuallyDrop::new(self);
                // SAFETY: this is the handle's own reference, and it is not used again.
                unsafe { call!($release(&*handle)) }
            }
        }

        impl Drop for $handle {
            fn drop(&mut self) {
                // SAFETY: as in `release`. Cases about lifetimes call that to see the result.
                let _ = unsafe { call!($release(&*self)) };
            }
        }
    )*};
}

counted! {
    Context "cl_context" "context" clRetainContext clReleaseContext;
    Queue "cl_command_queue" "queue" clRetainCommandQueue clReleaseCommandQueue;
    Mem "cl_mem" "memory" clRetainMemObject clReleaseMemObject;
    Program "cl_program" "program" clRetainProgram clReleaseProgram;
    Kernel "cl_kernel" "kernel" clRetainKernel clReleaseKernel;
    Sampler "cl_sampler" "sampler" clRetainSampler clReleaseSampler;
    Event "cl_event" "event" clRetainEvent clReleaseEvent;
}

/// What [`create!`](crate::create) gives for an extension's object. It is never released, unless it
/// goes to `T::own`.
#[must_use]
pub struct Unowned<T>(Made, PhantomData<T>);

/// The loader has no entry for these objects, so each carries the table of its extension.
macro_rules! counted_by_extension {
    ($($handle:ident $c_type:literal $stem:literal $table:ident $retain:ident $release:ident $info:ident;)*) => {$(
        #[doc = concat!("One reference to a `", $c_type, "`.")]
        pub struct $handle(Made, $table);

        handle!($handle);

        impl Created for Unowned<$handle> {
            const C_TYPE: &str = $c_type;
            const STEM: &str = $stem;

            unsafe fn adopt(made: Made) -> Self {
                Unowned(made, PhantomData)
            }
        }

        impl $handle {
            /// `functions` must be the table that made the object.
            pub fn own(object: Unowned<$handle>, functions: &$table) -> Self {
                $handle(object.0, *functions)
            }

            pub fn functions(&self) -> &$table {
                &self.1
            }

            /// Another reference to the same object.
            pub fn retain(&self) -> crate::Result<Self> {
                // SAFETY: the object is alive.
                unsafe { call!(self.1 => $retain(self)) }.map(|()| $handle(self.0, self.1))
            }

            /// Gives the reference up, and unlike `drop` tells whether that worked.
            pub fn release(self) -> crate::Result<()> {
                let handle = std::mem::ManuallyDrop::new(self);
                // SAFETY: this is the handle's own reference, and it is not used again.
                unsafe { call!(handle.1 => $release(&*handle)) }
            }
        }

        impl Drop for $handle {
            fn drop(&mut self) {
                // SAFETY: as in `release`.
                let _ = unsafe { call!(self.1 => $release(&*self)) };
            }
        }

        impl Info for $handle {
            unsafe fn raw_info(
                &self,
                query: Named<cl_uint>,
                size: impl Arg<usize>,
                value: impl Arg<*mut c_void>,
                size_ret: impl Arg<*mut usize>,
            ) -> crate::Result<()> {
                // SAFETY: the object is alive; the rest is passed on to the caller.
                unsafe { call!(self.1 => $info(self, query, size, value, size_ret)) }
            }
        }
    )*};
}

counted_by_extension! {
    Semaphore "cl_semaphore_khr" "semaphore" SemaphoreFunctions
        clRetainSemaphoreKHR clReleaseSemaphoreKHR clGetSemaphoreInfoKHR;
    CommandBuffer "cl_command_buffer_khr" "command_buffer" CommandBufferFunctions
        clRetainCommandBufferKHR clReleaseCommandBufferKHR clGetCommandBufferInfoKHR;
}
