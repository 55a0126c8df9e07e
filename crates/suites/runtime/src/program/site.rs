//! A context and a device, on which programs are made, and run to see what they hold.

use std::ffi::c_void;

use harness::cl::arg::{Arg, Spelled};
use harness::cl::sys::*;
use harness::cl::{
    self, Context, Device, Host, Info, Kernel, NdRange, POISON, Program, Queue, Version, named,
    trace,
};
use harness::oracle::Allowed;
use harness::{Depth, Result, Stop, Test};

use super::call::{Call, Pointer, c_text};

/// How many work-items run a counting kernel.
pub const ITEMS: usize = 13;
const GUARD_WORDS: usize = 64;

/// A kernel that counts up from the expression `first`, one value for each work-item.
pub fn counting_kernel(name: &str, first: impl std::fmt::Display) -> String {
    format!(
        "kernel void {name}(global uint *out) {{\n    \
         out[get_global_id(0)] = (uint)({first}) + (uint)get_global_id(0);\n}}\n"
    )
}

/// The counting kernel that most programs here have.
pub fn probe(first: impl std::fmt::Display) -> String {
    counting_kernel("probe", first)
}

pub fn counted_from(first: u32) -> Vec<u32> {
    (0..ITEMS as u32).map(|item| first.wrapping_add(item)).collect()
}

/// The two ways from a source or a module to an executable.
#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    Build,
    CompileAndLink,
}

pub struct Site<'a> {
    pub t: &'a Test<'a>,
    pub context: &'a Context,
    pub device: &'a Device,
    pub queue: Queue,
}

impl<'a> Site<'a> {
    pub fn new(t: &'a Test<'a>, context: &'a Context, device: &'a Device) -> Result<Self> {
        Ok(Site { t, context, device, queue: context.queue(device, named!(0))? })
    }

    pub fn shared(t: &'a Test<'a>) -> Result<Self> {
        Ok(Site { t, context: t.context, device: t.device, queue: t.queue.retain()? })
    }

    pub fn by_depth<T>(&self, quick: T, full: T) -> T {
        if self.t.depth == Depth::Quick { quick } else { full }
    }

    pub fn platform(&self) -> Result<Pointer> {
        let raw: usize = trace::unless_at_fault(|| self.device.get(named!(CL_DEVICE_PLATFORM)))?;
        Ok(Spelled(raw as *mut c_void, "platform".into()))
    }

    /// The option for the newest OpenCL C that the device's version requires, up to 3.0.
    pub fn newest_language(&self) -> &'static str {
        match self.t.version {
            Version(..2, _) => "-cl-std=CL1.2",
            Version(2, _) => "-cl-std=CL2.0",
            Version(3.., _) => "-cl-std=CL3.0",
        }
    }

    /// A call for this device.
    pub fn call(&self, handle: impl Arg<*mut c_void>, options: &str) -> Call {
        Call::on(handle).devices(&[self.device]).text(options)
    }

    pub fn source(&self, text: &str) -> Result<Program> {
        Ok(Program::from_source(self.context, &c_text(text))?)
    }

    /// Adds the log to a build or a compilation that went wrong.
    pub fn logged(&self, program: &Program, result: cl::Result<()>) -> Result {
        result.map_err(|error| {
            let log = trace::paused(|| program.build_log(self.device)).unwrap_or_default();
            let detail = log.lines().take(20).flat_map(|line| ["\n", line]).collect();
            Stop::Refused { error, detail }
        })
    }

    pub fn build(&self, program: &Program, options: &str) -> Result {
        self.logged(program, self.call(program, options).build())
    }

    pub fn compile(&self, program: &Program, options: &str) -> Result {
        self.logged(program, self.call(program, options).compile())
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
        Ok(self.call(self.context, options).items(inputs).link()?)
    }

    pub fn executable(&self, program: &Program, route: Route, options: &str) -> Result<Program> {
        match route {
            Route::Build => self.build(program, options).and_then(|()| Ok(program.retain()?)),
            Route::CompileAndLink => {
                self.compile(program, options).and_then(|()| self.linked([program], ""))
            }
        }
    }

    /// Runs a kernel whose first parameter is for `len` results. They are followed by a guard.
    pub fn run(&self, kernel: &Kernel, range: &NdRange, len: usize) -> Result<Host<u32>> {
        let poison = vec![POISON; 4 * (len + GUARD_WORDS)];
        let memory = self.context.buffer(named!(CL_MEM_READ_WRITE), poison.len())?;
        self.queue.write(&memory, 0, &poison)?;
        kernel.set_memory(0, &memory)?;
        self.queue.launch(kernel, range, &[])?;
        let guard: Host<u8> = self.queue.read(&memory, 4 * len, 4 * GUARD_WORDS)?;
        self.t.expect_equal("the guard bytes after the results", &guard, &poison[4 * len..])?;
        let results = self.queue.read(&memory, 0, len)?;
        self.queue.finish()?;
        Ok(results)
    }

    pub fn expect_counting(&self, what: &str, kernel: &Kernel, first: u32) -> Result {
        let results = self.run(kernel, &NdRange::of(&[ITEMS]), ITEMS)?;
        self.t.expect_equal(format_args!("the results of {what}"), &results, &counted_from(first))
    }

    /// Runs the program's [`probe`].
    pub fn expect_probe(&self, what: &str, program: &Program, first: u32) -> Result {
        self.expect_counting(what, &program.kernel(c"probe")?, first)
    }

    pub fn expect_status(&self, program: &Program, status: cl_build_status) -> Result {
        let found = (program, self.device).info(named!(CL_PROGRAM_BUILD_STATUS))?;
        self.t.expect("CL_PROGRAM_BUILD_STATUS", &found, Allowed::exactly(status))
    }

    pub fn expect_binary_type(&self, program: &Program, kind: cl_program_binary_type) -> Result {
        let found = (program, self.device).info(named!(CL_PROGRAM_BINARY_TYPE))?;
        self.t.expect("CL_PROGRAM_BINARY_TYPE", &found, Allowed::exactly(kind))
    }

    /// The status, options and log that the latest build, compilation or link left.
    pub fn expect_record(
        &self,
        program: &Program,
        status: cl_build_status,
        options: &str,
    ) -> Result {
        self.expect_status(program, status)?;
        let record = (program, self.device);
        self.expect_text(&record, named!(CL_PROGRAM_BUILD_OPTIONS), options)?;
        match status {
            CL_BUILD_NONE => self.expect_text(&record, named!(CL_PROGRAM_BUILD_LOG), ""),
            _ => self.string(&record, named!(CL_PROGRAM_BUILD_LOG)).map(drop),
        }
    }
}
