//! Contexts, and the queues and buffers that are made in them.

use std::ffi::c_void;

use crate::arg::{Handles, Named, Null, Properties, Spelled, boolean};
use crate::sys::*;
use crate::{Context, Device, Mem, Queue, Result, Sampler, create, named};

impl Context {
    pub fn new(device: &Device, properties: &Properties) -> Result<Context> {
        let devices = Handles::of(&[device]);
        // SAFETY: the list holds one device, and there is no callback.
        unsafe { create!(clCreateContext(properties, 1, &devices, Null, Null)) }
    }

    /// With no properties.
    pub fn plain(device: &Device) -> Result<Context> {
        Context::new(device, &Properties::default())
    }

    pub fn of_type(kind: cl_device_type, properties: &Properties) -> Result<Context> {
        // SAFETY: there is no callback.
        unsafe { create!(clCreateContextFromType(properties, kind, Null, Null)) }
    }

    /// Uses the 1.x entry point, which every driver and every loader has.
    pub fn queue(
        &self,
        device: &Device,
        properties: Named<cl_command_queue_properties>,
    ) -> Result<Queue> {
        // SAFETY: only handles and flags are passed.
        unsafe { create!(clCreateCommandQueue(self, device, properties)) }
    }

    /// A buffer without a host pointer.
    pub fn buffer(&self, flags: Named<cl_mem_flags>, bytes: usize) -> Result<Mem> {
        // SAFETY: only handles and flags are passed.
        unsafe { create!(clCreateBuffer(self, flags, bytes, Null)) }
    }

    pub fn sampler(
        &self,
        is_normalized: bool,
        addressing: Named<cl_addressing_mode>,
        filter: Named<cl_filter_mode>,
    ) -> Result<Sampler> {
        // SAFETY: only a handle and numbers are passed.
        unsafe { create!(clCreateSampler(self, boolean(is_normalized), addressing, filter)) }
    }
}

impl Mem {
    /// A sub-buffer that inherits its flags.
    pub fn sub_buffer(&self, origin: usize, size: usize) -> Result<Mem> {
        let region = cl_buffer_region { origin, size };
        let pointer: *const c_void = (&raw const region).cast();
        let region = Spelled(pointer, format!("&(cl_buffer_region){{{origin}, {size}}}"));
        // SAFETY: the region outlives the call.
        unsafe { create!(clCreateSubBuffer(self, 0, named!(CL_BUFFER_CREATE_TYPE_REGION), region)) }
    }
}
