//! Shared memory of each grain, as the host sees it, and the calls that declare it to kernels.

use bytemuck::Pod;
use fixtures::Site;
use fixtures::features::{FINE_GRAIN_SVM, SVM, SVM_ATOMICS, SYSTEM_SVM};
use fixtures::kernels::SvmPointer;
use harness::cl::arg::{Named, Null, Pointer, Pointers};
use harness::cl::sys::*;
use harness::cl::{self, Host, Kernel, Queue, call, named};
use harness::oracle::Scalar;
use harness::{Requirement, Result, Test};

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
        match self {
            Grain::Host | Grain::Coarse => SVM,
            Grain::Fine => FINE_GRAIN_SVM,
            Grain::Atomic => SVM_ATOMICS,
            Grain::System => SYSTEM_SVM,
        }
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
        Shared::new_in(&Site::of(t)?, grain, values)
    }

    pub fn new_in(site: &Site, grain: Grain, values: &[T]) -> Result<Self> {
        let place = (site.context(), site.queue());
        let host = match grain.flags() {
            // SAFETY: the values are written at once, and `access` keeps to the rules of the grain.
            Some(flags) => unsafe { Host::shared(place, flags, values.len(), 0) }?,
            None => Host::new(values.len()),
        };
        let mut shared = Shared {
            queue: FinishedOnDrop(site.queue().retain()?),
            host,
            grain,
            len: values.len(),
        };
        shared.access(|host| host.write(0, values))?;
        Ok(shared)
    }

    pub fn at(&self, index: usize) -> Pointer {
        self.host.address(index)
    }

    pub fn argument(&self, index: usize) -> SvmPointer {
        SvmPointer(self.at(index))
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

/// Names the allocations that a kernel reaches other than through its arguments.
pub fn declare_pointers(kernel: &Kernel, pointers: &[Pointer]) -> cl::Result<()> {
    let (size, list) =
        (pointers.len() * size_of::<usize>(), Pointers::of(pointers.iter().cloned()));
    // SAFETY: the size is that of the list.
    unsafe { call!(clSetKernelExecInfo(kernel, named!(CL_KERNEL_EXEC_INFO_SVM_PTRS), size, &list)) }
}

/// Says that a kernel reaches system memory other than through its arguments.
pub fn declare_system(kernel: &Kernel) -> cl::Result<()> {
    let (name, value) = (named!(CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM), Host::of(&[CL_TRUE]));
    // SAFETY: the size is that of the value.
    unsafe { call!(clSetKernelExecInfo(kernel, name, size_of::<cl_bool>(), value.const_pointer())) }
}
