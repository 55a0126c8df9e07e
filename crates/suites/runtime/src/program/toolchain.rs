//! Making programs for one device, and running them to see what they hold.

use std::ffi::c_void;
use std::fmt::Display;
use std::ops::Deref;

use fixtures::Site;
use fixtures::memory::{Memory, Storage};
use harness::cl::arg::Arg;
use harness::cl::{self, Host, Kernel, NdRange, POISON, Program, Version, trace};
use harness::{Depth, Result, Stop, Test};

use super::arguments::{BuildArguments, Text, c_text, list_of};

/// How many work-items run a counting kernel.
pub const ITEMS: usize = 13;
const GUARD_BYTES: usize = 256;

/// A kernel that counts up from the expression `first`, one value for each work-item.
pub fn counting_kernel(name: &str, first: impl Display) -> String {
    format!(
        "kernel void {name}(global uint *out) {{\n    \
         out[get_global_id(0)] = (uint)({first}) + (uint)get_global_id(0);\n}}\n"
    )
}

/// The counting kernel that most programs here have. Its results show what `first` was compiled to.
pub fn probe(first: impl Display) -> String {
    counting_kernel("probe", first)
}

pub fn counted_from(first: u32) -> Vec<u32> {
    (0..ITEMS as u32).map(|item| first.wrapping_add(item)).collect()
}

/// The two ways from a source or a module to an executable.
#[derive(Clone, Copy, PartialEq)]
pub enum Steps {
    Build,
    CompileAndLink,
}

impl Steps {
    /// As the start of a sentence.
    pub fn verbs(self) -> &'static str {
        if self == Steps::Build { "Builds" } else { "Compiles and links" }
    }
}

/// The compiler and the linker of the device of a [`Site`].
pub struct Toolchain<'a> {
    pub t: &'a Test<'a>,
    pub site: Site,
}

impl Deref for Toolchain<'_> {
    type Target = Site;

    fn deref(&self) -> &Site {
        &self.site
    }
}

impl<'a> Toolchain<'a> {
    /// In the test's own context.
    pub fn of(t: &'a Test<'a>) -> Result<Self> {
        Ok(Toolchain { t, site: Site::of(t)? })
    }

    /// In a new context.
    pub fn apart(t: &'a Test<'a>) -> Result<Self> {
        Ok(Toolchain { t, site: Site::apart(t)? })
    }

    pub fn by_depth<T>(&self, quick: T, full: T) -> T {
        if self.t.depth < Depth::Full { quick } else { full }
    }

    /// The option for the newest OpenCL C that the device's version requires, up to 3.0.
    pub fn newest_language(&self) -> &'static str {
        match self.t.version {
            Version(..2, _) => "-cl-std=CL1.2",
            Version(2, _) => "-cl-std=CL2.0",
            Version(3.., _) => "-cl-std=CL3.0",
        }
    }

    /// For this device alone.
    pub fn arguments(&self, handle: impl Arg<*mut c_void>, options: &str) -> BuildArguments {
        let (device_list, options) = (list_of([&self.device]), Text::of(options));
        BuildArguments { device_list, options, ..BuildArguments::on(handle) }
    }

    pub fn source(&self, text: &str) -> Result<Program> {
        Ok(Program::from_source(self.context(), &c_text(text))?)
    }

    /// A new program, from the binary of one that is for this device alone.
    pub fn reloaded(&self, program: &Program) -> Result<Program> {
        Ok(program.reloaded(self.context(), &self.device)?)
    }

    /// Adds the log to a build or a compilation that went wrong.
    pub fn logged(&self, program: &Program, result: cl::Result<()>) -> Result {
        result.map_err(|error| {
            let log = trace::paused(|| program.build_log(&self.device)).unwrap_or_default();
            let detail = log.lines().take(20).flat_map(|line| ["\n", line]).collect();
            Stop::Refused { error, detail }
        })
    }

    pub fn build(&self, program: &Program, options: &str) -> Result {
        self.logged(program, self.arguments(program, options).build())
    }

    pub fn compile(&self, program: &Program, options: &str) -> Result {
        self.logged(program, self.arguments(program, options).compile())
    }

    pub fn built(&self, text: &str, options: &str) -> Result<Program> {
        let program = self.source(text)?;
        self.build(&program, options).map(|()| program)
    }

    pub fn compiled(&self, text: &str, options: &str) -> Result<Program> {
        let program = self.source(text)?;
        self.compile(&program, options).map(|()| program)
    }

    pub fn linked<'p>(
        &self,
        inputs: impl IntoIterator<Item = &'p Program>,
        options: &str,
    ) -> Result<Program> {
        Ok(self.arguments(self.context(), options).inputs(inputs).link()?)
    }

    /// Links with `""` for the options, where [`linked`](Self::linked) passes `NULL`.
    pub fn linked_with_empty_options(&self, inputs: &[&Program]) -> Result<Program> {
        let call = self.arguments(self.context(), "").inputs(inputs.iter().copied());
        Ok(BuildArguments { options: Text::empty_string(), ..call }.link()?)
    }

    pub fn executable(&self, program: &Program, steps: Steps, options: &str) -> Result<Program> {
        match steps {
            Steps::Build => self.build(program, options).and_then(|()| Ok(program.retain()?)),
            Steps::CompileAndLink => {
                self.compile(program, options).and_then(|()| self.linked([program], ""))
            }
        }
    }

    /// Runs a kernel whose one parameter is for its results.
    pub fn expect_results(
        &self,
        what: &str,
        kernel: &Kernel,
        items: usize,
        expected: &[u32],
    ) -> Result {
        let expected: &[u8] = bytemuck::cast_slice(expected);
        let poison = vec![POISON; expected.len() + GUARD_BYTES];
        let mut out = Memory::new(self.t, self, Storage::BUFFER, &poison)?;
        kernel.set_memory(0, out.object())?;
        self.queue().launch(kernel, &NdRange::of(&[items]), &[])?;
        out.bytes_mut()[..expected.len()].copy_from_slice(expected);
        out.expect_as::<u32>(self.t, &format!("{what}, and the guard after them"))?;
        Ok(self.queue().finish()?)
    }

    pub fn expect_counting(&self, what: &str, kernel: &Kernel, first: u32) -> Result {
        self.expect_results(
            &format!("the {ITEMS} results of {what} (out[i] = {first} + i)"),
            kernel,
            ITEMS,
            &counted_from(first),
        )
    }

    /// Runs the program's [`probe`].
    pub fn expect_probe(&self, what: &str, program: &Program, first: u32) -> Result {
        self.expect_counting(what, &program.kernel(c"probe")?, first)
    }
}

/// What one work-item of a kernel of the test's own context stores, where several values are right.
pub fn stored_by(t: &Test<'_>, kernel: &Kernel, len: usize) -> Result<Host<u32>> {
    let output = t.output::<u32>(len)?;
    t.launch(kernel, &NdRange::of(&[1]), &[&output])?;
    t.read(&output)
}
