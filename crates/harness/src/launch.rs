//! Kernels of a case's programs, and launching them.

use bytemuck::Pod;
use cl::sys::*;
use cl::{Context, Event, Info, Kernel, Mem, NdRange, Profiling, Program, Queue, named};

use crate::programs::c_string;
use crate::{Buffer, Result, Test};

/// Something that a kernel parameter can be set to.
pub trait Argument {
    fn set(&self, kernel: &Kernel, index: cl_uint) -> cl::Result<()>;
}

/// An argument that is passed by value.
pub struct Value<T>(pub T);

impl<T: Pod> Argument for Value<T> {
    fn set(&self, kernel: &Kernel, index: cl_uint) -> cl::Result<()> {
        kernel.set_value(index, &self.0)
    }
}

impl Argument for Mem {
    fn set(&self, kernel: &Kernel, index: cl_uint) -> cl::Result<()> {
        kernel.set_memory(index, self)
    }
}

impl<T> Argument for Buffer<T> {
    fn set(&self, kernel: &Kernel, index: cl_uint) -> cl::Result<()> {
        kernel.set_memory(index, &self.memory)
    }
}

impl Test<'_> {
    /// The kernel `OWN(name)` of the case's first program.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        self.kernel_of(0, name)
    }

    /// A kernel of the case's program number `program`.
    pub fn kernel_of(&self, program: usize, name: &str) -> Result<Kernel> {
        self.find_kernel(&*self.session.program(self.assignment, program)?, program, name)
    }

    /// Like [`kernel`](Self::kernel), for a case with a context of its own. Each call builds.
    pub fn kernel_in(&self, context: &Context, name: &str) -> Result<Kernel> {
        let program =
            self.session.programs.build(context, &self.session.recipe(self.assignment, 0))?;
        self.find_kernel(&program, 0, name)
    }

    fn find_kernel(&self, built: &Program, program: usize, name: &str) -> Result<Kernel> {
        let suffix = self.session.suffix(self.assignment.case, program);
        Ok(built.kernel(&c_string(&format!("{name}{suffix}"))?)?)
    }

    /// Sets every argument and enqueues the kernel on [`queue`](Self::queue).
    pub fn launch(
        &self,
        kernel: &Kernel,
        range: &NdRange,
        arguments: &[&dyn Argument],
    ) -> Result<Event> {
        self.launch_on(&self.queue, kernel, range, arguments)
    }

    pub fn launch_on(
        &self,
        queue: &Queue,
        kernel: &Kernel,
        range: &NdRange,
        arguments: &[&dyn Argument],
    ) -> Result<Event> {
        for (index, argument) in (0..).zip(arguments) {
            argument.set(kernel, index)?;
        }
        let event = queue.launch(kernel, range, &[])?;
        if self.session.settings.time_kernels {
            event.wait()?;
            let started: cl_ulong = Profiling(&event).get(named!(CL_PROFILING_COMMAND_START))?;
            let ended: cl_ulong = Profiling(&event).get(named!(CL_PROFILING_COMMAND_END))?;
            self.account.borrow_mut().kernel_seconds += ended.saturating_sub(started) as f64 / 1e9;
        }
        Ok(event)
    }
}
