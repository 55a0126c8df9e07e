//! Shared memory of each grain, and the calls that hand it to kernels.

use std::ffi::c_void;

use bytemuck::Pod;
use harness::cl::arg::{Arg, Named, Null, Pointer, Pointers};
use harness::cl::sys::*;
use harness::cl::{self, Context, Device, Host, Info, Kernel, Queue, Version, call, named};
use harness::oracle::Scalar;
use harness::{Argument, Feature, Requirement, Result, Test};

pub fn capabilities(device: &Device, version: Version) -> cl::Result<cl_device_svm_capabilities> {
    if version < Version(2, 0) { Ok(0) } else { device.get(named!(CL_DEVICE_SVM_CAPABILITIES)) }
}

/// A feature that has all the capabilities of `with`, and none of `without`.
macro_rules! feature {
    ($name:literal, $with:expr, $without:expr) => {
        Feature {
            name: $name,
            is_there: |device, version| {
                Ok(capabilities(device, version)? & ($with | $without) == $with)
            },
        }
    };
}

static COARSE: Feature = feature!("shared virtual memory", CL_DEVICE_SVM_COARSE_GRAIN_BUFFER, 0);
static FINE: Feature = feature!("fine-grained shared buffers", CL_DEVICE_SVM_FINE_GRAIN_BUFFER, 0);
static SYSTEM: Feature =
    feature!("fine-grained system sharing", CL_DEVICE_SVM_FINE_GRAIN_SYSTEM, 0);
static ATOMIC: Feature = feature!(
    "shared buffers with atomics",
    CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_ATOMICS,
    0
);
pub static BUFFERS_ONLY: Feature = feature!(
    "shared virtual memory that stops short of system sharing",
    CL_DEVICE_SVM_COARSE_GRAIN_BUFFER,
    CL_DEVICE_SVM_FINE_GRAIN_SYSTEM
);
pub static NO_SHARING: Feature = Feature {
    name: "OpenCL 3.0 without shared virtual memory",
    is_there: |device, version| Ok(version >= Version(3, 0) && capabilities(device, version)? == 0),
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grain {
    /// Ordinary memory, which only copies may use.
    Host,
    Coarse,
    Fine,
    Atomic,
    System,
}

/// The grains that kernels can use, by their names in cases.
pub const GRAINS: [(&str, Grain); 3] =
    [("coarse", Grain::Coarse), ("fine", Grain::Fine), ("system", Grain::System)];

impl Grain {
    pub fn requirement(self) -> Requirement {
        Requirement::Feature(match self {
            Grain::Host | Grain::Coarse => &COARSE,
            Grain::Fine => &FINE,
            Grain::Atomic => &ATOMIC,
            Grain::System => &SYSTEM,
        })
    }

    fn flags(self) -> Option<Named<cl_svm_mem_flags>> {
        match self {
            Grain::Host | Grain::System => None,
            Grain::Coarse => Some(named!(CL_MEM_READ_WRITE)),
            Grain::Fine => Some(named!(CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER)),
            Grain::Atomic => {
                Some(named!(CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS))
            }
        }
    }
}

/// Keeps memory from being freed under a command, when a case ends early.
struct FinishedOnDrop(Queue);

impl Drop for FinishedOnDrop {
    fn drop(&mut self) {
        let _ = self.0.finish();
    }
}

pub struct Shared<T> {
    queue: FinishedOnDrop,
    pub host: Host<T>,
    grain: Grain,
    len: usize,
}

impl<T: Pod> Shared<T> {
    pub fn new(t: &Test<'_>, grain: Grain, values: &[T]) -> Result<Self> {
        Shared::new_in((t.context, &t.queue), grain, values)
    }

    pub fn new_in(place: (&Context, &Queue), grain: Grain, values: &[T]) -> Result<Self> {
        let host = match grain.flags() {
            // SAFETY: the values are written at once, and `access` keeps to the rules of the grain.
            Some(flags) => unsafe { Host::shared(place, flags, values.len(), 0) }?,
            None => Host::new(values.len()),
        };
        let mut shared =
            Shared { queue: FinishedOnDrop(place.1.retain()?), host, grain, len: values.len() };
        shared.access(|host| host.write(0, values))?;
        Ok(shared)
    }

    pub fn at(&self, index: usize) -> Pointer {
        self.host.address(index)
    }

    /// Lets the host use the values once the queue's commands are done, by mapping only if it must.
    pub fn access<R>(&mut self, act: impl FnOnce(&mut Host<T>) -> R) -> Result<R> {
        let queue = &self.queue.0;
        if self.grain != Grain::Coarse {
            queue.finish()?;
            return Ok(act(&mut self.host));
        }
        map(queue, named!(CL_MAP_READ | CL_MAP_WRITE), self.at(0), self.len * size_of::<T>())?;
        let result = act(&mut self.host);
        unmap(queue, self.host.address(0))?;
        queue.finish()?;
        Ok(result)
    }
}

impl<T: Scalar> Shared<T> {
    pub fn expect(&mut self, t: &Test<'_>, what: &str, expected: &[T]) -> Result {
        self.access(|host| {
            t.check_host_guards(host).and_then(|()| t.expect_equal(what, &*host, expected))
        })?
    }
}

/// Blocks.
pub fn map(
    queue: &Queue,
    flags: Named<cl_map_flags>,
    start: Pointer,
    bytes: usize,
) -> cl::Result<()> {
    // SAFETY: the driver only makes the range available.
    unsafe { call!(clEnqueueSVMMap(queue, named!(CL_TRUE), flags, start, bytes, 0, Null, Null)) }
}

pub fn unmap(queue: &Queue, start: Pointer) -> cl::Result<()> {
    // SAFETY: the driver only takes the range back.
    unsafe { call!(clEnqueueSVMUnmap(queue, start, 0, Null, Null)) }
}

pub fn set_pointer(
    kernel: impl Arg<*mut c_void>,
    index: cl_uint,
    pointer: Pointer,
) -> cl::Result<()> {
    // SAFETY: the driver only keeps the pointer.
    unsafe { call!(clSetKernelArgSVMPointer(kernel, index, pointer.cast())) }
}

/// Names the allocations that a kernel reaches other than through its arguments.
pub fn declare_pointers(kernel: impl Arg<*mut c_void>, pointers: &[Pointer]) -> cl::Result<()> {
    let (size, list) =
        (pointers.len() * size_of::<usize>(), Pointers::of(pointers.iter().cloned()));
    // SAFETY: the size is that of the list.
    unsafe { call!(clSetKernelExecInfo(kernel, named!(CL_KERNEL_EXEC_INFO_SVM_PTRS), size, &list)) }
}

/// Says whether a kernel reaches system memory other than through its arguments.
pub fn declare_system(kernel: &Kernel, is_used: cl_bool) -> cl::Result<()> {
    let (name, value) = (named!(CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM), Host::of(&[is_used]));
    // SAFETY: the size is that of the value.
    unsafe { call!(clSetKernelExecInfo(kernel, name, size_of::<cl_bool>(), value.const_pointer())) }
}

/// An address in shared memory, as an argument.
pub struct At(pub Pointer);

impl Argument for At {
    fn set(&self, kernel: &Kernel, index: cl_uint) -> cl::Result<()> {
        set_pointer(kernel, index, self.0.clone())
    }
}
