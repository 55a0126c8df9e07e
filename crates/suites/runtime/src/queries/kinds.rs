//! The kinds of object, each with the function that answers its queries.

use fixtures::command_buffer::{COMMAND_BUFFERS, MUTABLE};
use fixtures::features::PIPES;
use fixtures::semaphore::SEMAPHORES;
use fixtures::usm::USM;
use harness::Requirement::{Compiler, Images};
use harness::cl::call;
use harness::cl::sys::*;
use harness::rules::Khronos;

use super::table::{Function, Kind};
use super::{asked_by, device, extensions, objects, runtime};

macro_rules! function {
    ($table:ident => $name:ident $(, $device:ident)?) => {
        Function {
            name: stringify!($name),
            // SAFETY: a request's pointers are null or have room.
            call: |r| unsafe {
                let table = r.found.$table.expect("the object has its functions");
                call!(table => $name(r.object, $(r.$device.cast(),)? r.name, r.size, r.value, r.size_ret))
            },
        }
    };
    ($name:ident $(, $device:ident)?) => {
        Function {
            name: stringify!($name),
            // SAFETY: a request's pointers are null or have room.
            call: |r| unsafe {
                call!($name(r.object, $(r.$device,)? r.name, r.size, r.value, r.size_ret))
            },
        }
    };
}

const BUFFER: Kind = Kind {
    group: "buffer",
    label: "",
    prefix: "CL_MEM_",
    function: function!(clGetMemObjectInfo),
    invalid: &[CL_INVALID_MEM_OBJECT],
    requires: &[],
    make: objects::buffer,
    queries: runtime::BUFFER,
    khronos: Khronos::Also,
    asked_by: &[],
    error_claims: &[],
};

pub const DEVICE: Kind = Kind {
    group: "device",
    prefix: "CL_DEVICE_",
    function: function!(clGetDeviceInfo),
    invalid: &[CL_INVALID_DEVICE],
    make: objects::device,
    queries: device::DEVICE,
    khronos: Khronos::Not,
    asked_by: asked_by::DEVICE,
    error_claims: &["test_api:negative_get_device_info"],
    ..BUFFER
};

pub const QUEUE: Kind = Kind {
    group: "queue",
    prefix: "CL_QUEUE_",
    function: function!(clGetCommandQueueInfo),
    invalid: &[CL_INVALID_COMMAND_QUEUE],
    make: objects::queue,
    queries: runtime::QUEUE,
    error_claims: &["test_api:negative_get_command_queue_info"],
    ..BUFFER
};

pub const PROGRAM: Kind = Kind {
    group: "program",
    prefix: "CL_PROGRAM_",
    function: function!(clGetProgramInfo),
    invalid: &[CL_INVALID_PROGRAM],
    requires: &[Compiler],
    make: objects::program,
    queries: runtime::PROGRAM,
    asked_by: asked_by::PROGRAM,
    ..BUFFER
};

pub const BUILD: Kind = Kind {
    label: "build_",
    function: function!(clGetProgramBuildInfo, device),
    queries: runtime::BUILD,
    ..PROGRAM
};

const EVENT: Kind = Kind {
    group: "event",
    prefix: "CL_EVENT_",
    function: function!(clGetEventInfo),
    invalid: &[CL_INVALID_EVENT],
    make: objects::event,
    queries: runtime::EVENT,
    ..BUFFER
};

pub const KINDS: &[Kind] = &[
    Kind {
        group: "platform",
        prefix: "CL_PLATFORM_",
        function: function!(clGetPlatformInfo),
        invalid: &[CL_INVALID_PLATFORM],
        make: objects::platform,
        queries: device::PLATFORM,
        khronos: Khronos::Not,
        asked_by: asked_by::PLATFORM,
        error_claims: &["test_api:negative_get_platform_info"],
        ..BUFFER
    },
    DEVICE,
    Kind {
        group: "context",
        prefix: "CL_CONTEXT_",
        function: function!(clGetContextInfo),
        invalid: &[CL_INVALID_CONTEXT],
        make: objects::context,
        queries: runtime::CONTEXT,
        asked_by: asked_by::CONTEXT,
        error_claims: &["test_api:negative_get_context_info"],
        ..BUFFER
    },
    QUEUE,
    BUFFER,
    Kind {
        group: "image",
        prefix: "CL_IMAGE_",
        function: function!(clGetImageInfo),
        requires: &[Images],
        make: objects::image,
        queries: runtime::IMAGE,
        ..BUFFER
    },
    Kind {
        group: "pipe",
        prefix: "CL_PIPE_",
        function: function!(clGetPipeInfo),
        requires: &[PIPES],
        make: objects::pipe,
        queries: runtime::PIPE,
        ..BUFFER
    },
    Kind {
        group: "sampler",
        prefix: "CL_SAMPLER_",
        function: function!(clGetSamplerInfo),
        invalid: &[CL_INVALID_SAMPLER],
        requires: &[Images],
        make: objects::sampler,
        queries: runtime::SAMPLER,
        ..BUFFER
    },
    PROGRAM,
    BUILD,
    Kind {
        group: "kernel",
        prefix: "CL_KERNEL_",
        function: function!(clGetKernelInfo),
        invalid: &[CL_INVALID_KERNEL],
        make: objects::kernel,
        queries: runtime::KERNEL,
        ..PROGRAM
    },
    EVENT,
    Kind {
        label: "profiling_",
        function: function!(clGetEventProfilingInfo),
        queries: runtime::PROFILING,
        ..EVENT
    },
    Kind {
        group: "command_buffer",
        prefix: "CL_COMMAND_BUFFER_",
        function: function!(command_buffer => clGetCommandBufferInfoKHR),
        invalid: &[CL_INVALID_COMMAND_BUFFER_KHR],
        requires: &[COMMAND_BUFFERS],
        make: extensions::command_buffer,
        queries: extensions::COMMAND_BUFFER,
        error_claims: extensions::OF_COMMAND_BUFFER_ERRORS,
        ..BUFFER
    },
    Kind {
        group: "command_buffer",
        label: "mutable_",
        prefix: "CL_",
        function: function!(command_buffer => clGetMutableCommandInfoKHR),
        invalid: &[CL_INVALID_MUTABLE_COMMAND_KHR],
        requires: &[COMMAND_BUFFERS, MUTABLE, Compiler],
        make: extensions::mutable_command,
        queries: extensions::MUTABLE_COMMAND,
        ..BUFFER
    },
    Kind {
        group: "semaphore",
        prefix: "CL_SEMAPHORE_",
        function: function!(semaphore => clGetSemaphoreInfoKHR),
        invalid: &[CL_INVALID_SEMAPHORE_KHR],
        requires: &[SEMAPHORES],
        make: extensions::semaphore,
        queries: extensions::SEMAPHORE,
        error_claims: &[
            "test_cl_khr_semaphore:semaphores_negative_get_info_invalid_semaphore",
            "test_cl_khr_semaphore:semaphores_negative_get_info_invalid_value",
        ],
        ..BUFFER
    },
    Kind {
        group: "usm",
        prefix: "CL_MEM_ALLOC_",
        function: function!(usm => clGetMemAllocInfoINTEL, device),
        invalid: &[CL_INVALID_CONTEXT],
        requires: &[USM],
        make: extensions::allocation,
        queries: extensions::ALLOCATION,
        khronos: Khronos::Not,
        ..BUFFER
    },
];
