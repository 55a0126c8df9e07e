//! Kernels of a case's programs, and launching them.

use bytemuck::Pod;
use cl::sys::*;
use cl::{
    Context, Event, Host, Info, Kernel, Mem, NdRange, Profiling, Program, Queue, Sampler, named,
    plausible,
};

use crate::programs::c_string;
use crate::recipe::Recipe;
use crate::{Buffer, Result, Source, Test};

/// Some devices allow groups whose data no host could hold.
pub const LARGEST_GROUP_TRIED: usize = 1 << 16;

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

/// This many bytes of local memory.
pub struct Local(pub usize);

impl Argument for Local {
    fn set(&self, kernel: &Kernel, index: cl_uint) -> cl::Result<()> {
        kernel.set_local(index, self.0)
    }
}

impl Argument for Sampler {
    fn set(&self, kernel: &Kernel, index: cl_uint) -> cl::Result<()> {
        kernel.set_sampler(index, self)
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

pub fn set_arguments(kernel: &Kernel, arguments: &[&dyn Argument]) -> cl::Result<()> {
    (0..).zip(arguments).try_for_each(|(index, argument)| argument.set(kernel, index))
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

    /// The case's first program, in [`context`](Self::context).
    pub fn program(&self) -> Result<Program> {
        Ok(self.session.program(self.assignment, 0)?.retain()?)
    }

    /// Like [`kernel`](Self::kernel), for a case with a context of its own. Each call builds.
    pub fn kernel_in(&self, context: &Context, name: &str) -> Result<Kernel> {
        self.find_kernel(&self.program_in(context)?, 0, name)
    }

    /// Builds the case's first program in a context of its own.
    pub fn program_in(&self, context: &Context) -> Result<Program> {
        self.session.programs.build(context, &self.session.recipe(self.assignment, 0)?)
    }

    /// Whether `--compile` leaves this case's programs as source.
    pub fn builds_from_source(&self) -> bool {
        matches!(self.session.settings.compile, crate::Compile::Source)
            || self.session.case(self.assignment.case).needs_source
    }

    /// Builds for every device of a context. It is for programs that a case cannot declare, since
    /// they are for other devices too, or their text depends on the device.
    pub fn program_for_all(&self, context: &Context, text: &str) -> Result<Program> {
        let label = self.session.case(self.assignment.case).name.clone();
        let recipe =
            Recipe { label, text: text.into(), options: String::new(), needs_source: false };
        self.session.programs.build_for_all(context, &recipe)
    }

    /// Builds a source that a case cannot declare, since its text depends on the device.
    pub fn program_of(&self, context: &Context, source: &Source) -> Result<Program> {
        self.labelled_program("", context, source)
    }

    /// The same for one of several, which `--dump-programs` tells apart by their labels.
    pub fn labelled_program(
        &self,
        label: &str,
        context: &Context,
        source: &Source,
    ) -> Result<Program> {
        let name = &self.session.case(self.assignment.case).name;
        let label = format!("{name}.{label}").trim_end_matches('.').to_owned();
        let (text, options) = (source.render(""), source.options(self.device, self.version)?);
        self.session.programs.build(context, &Recipe { label, text, options, needs_source: false })
    }

    fn find_kernel(&self, built: &Program, program: usize, name: &str) -> Result<Kernel> {
        let suffix = self.session.suffix(self.assignment.case, program);
        Ok(built.kernel(&c_string(&format!("{name}{suffix}"))?)?)
    }

    /// The most work-items that a group of this kernel may have.
    pub fn stated_work_group_size(&self, kernel: &Kernel) -> Result<usize> {
        let query = named!(CL_KERNEL_WORK_GROUP_SIZE);
        let stated: usize = (kernel, self.device).get(query)?;
        if stated > LARGEST_GROUP_TRIED {
            let most: usize = self.device.positive(named!(CL_DEVICE_MAX_WORK_GROUP_SIZE))?;
            let again: Host<usize> = (kernel, self.device).info(query)?;
            plausible::check(query.name, again.view().cast(), 1..=most as u64)?;
        }
        Ok(stated)
    }

    /// The largest group of this kernel to try.
    pub fn work_group_size(&self, kernel: &Kernel) -> Result<usize> {
        Ok(self.stated_work_group_size(kernel)?.min(LARGEST_GROUP_TRIED))
    }

    /// The most that a group may have in each dimension; zero in one that the device lacks.
    pub fn work_item_sizes(&self) -> Result<[usize; 3]> {
        let query = named!(CL_DEVICE_MAX_WORK_ITEM_SIZES);
        let sizes = self.device.info_list::<usize>(query)?;
        for dimension in 0..sizes.values().len().min(3) {
            let side = sizes.view().slice(dimension..dimension + 1);
            let what = format_args!("an element of {}", query.name);
            plausible::check(what, side.cast(), plausible::GROUP_SIZE)?;
        }
        Ok([0, 1, 2].map(|dimension| sizes.values().get(dimension).copied().unwrap_or(0)))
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

    /// These two are for kernels under test, whose time is the device's own in benchmarks.
    pub fn launch_on(
        &self,
        queue: &Queue,
        kernel: &Kernel,
        range: &NdRange,
        arguments: &[&dyn Argument],
    ) -> Result<Event> {
        set_arguments(kernel, arguments)?;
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
