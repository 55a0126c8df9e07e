//! Handles that own one reference to an OpenCL object.

use std::ffi::c_void;

use crate::arg::Arg;
use crate::{Created, Made, call};

/// Lets a tuple struct round a [`Made`] be an argument and a result.
macro_rules! handle {
    ($handle:ident, $c_type:literal, $stem:literal) => {
        impl Created for $handle {
            const C_TYPE: &str = $c_type;
            const STEM: &str = $stem;

            unsafe fn adopt(made: Made) -> Self {
                $handle(made)
            }
        }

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
