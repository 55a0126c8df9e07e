//! Kernels on one buffer, whose result shows whether each ran once and in its turn.

use std::ffi::CString;

use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::cl::{self, Context, Event, Host, Kernel, Mem, NdRange, Program, Queue, call, named};
use harness::{Result, Source, Test, Value, set_arguments};

pub const LEN: usize = 1021;

const TEXT: &str = "kernel void OWN(advance)(global uint *values, uint number) {
    values[get_global_id(0)] = 3 * values[get_global_id(0)] + number;
}";

/// Has the kernel `advance`.
pub fn source() -> Source {
    Source::new(TEXT)
}

/// The same kernel for every device of a context. Each `copy` has another text, which no cache has.
pub fn build_for_all(context: &Context, copy: usize) -> cl::Result<Kernel> {
    let text = format!("#define OWN(name) name##_{copy}\n{TEXT}");
    let c_text = |text: String| CString::new(text).expect("it holds no NUL");
    let program = Program::from_source(context, &c_text(text))?;
    // SAFETY: there is no list and no callback.
    unsafe { call!(clBuildProgram(&program, 0, Null, c"", Null, Null)) }?;
    program.kernel(&c_text(format!("advance_{copy}")))
}

pub fn first_values(t: &Test<'_>, stream: u64) -> Vec<u32> {
    let mut rng = t.rng(stream);
    (0..LEN).map(|_| rng.u32(..)).collect()
}

/// What the steps numbered 1 to `count` make of `values`.
pub fn after_steps(values: &[u32], count: u32) -> Vec<u32> {
    let step = |value: u32, number: u32| value.wrapping_mul(3).wrapping_add(number);
    values.iter().map(|value| (1..=count).fold(*value, step)).collect()
}

pub struct Steps {
    kernel: Kernel,
    pub buffer: Mem,
    first: Vec<u32>,
    count: u32,
}

impl Steps {
    pub fn new(t: &Test<'_>, context: &Context, queue: &Queue, kernel: Kernel) -> Result<Steps> {
        Ok(Steps::from(first_values(t, 0), context, queue, kernel)?)
    }

    pub fn from(
        first: Vec<u32>,
        context: &Context,
        queue: &Queue,
        kernel: Kernel,
    ) -> cl::Result<Steps> {
        let buffer = context.buffer(named!(CL_MEM_READ_WRITE), size_of_val(&first[..]))?;
        queue.write_later(&buffer, 0, Host::of(&first), &[])?.wait()?;
        Ok(Steps { kernel, buffer, first, count: 0 })
    }

    pub fn enqueue(&mut self, queue: &Queue, after: &[&Event]) -> cl::Result<Event> {
        self.count += 1;
        set_arguments(&self.kernel, &[&self.buffer, &Value(self.count)])?;
        queue.launch(&self.kernel, &NdRange::of(&[LEN]), after)
    }

    /// Every step must be complete, or come before a read in `queue`.
    pub fn check(&self, t: &Test<'_>, queue: &Queue) -> Result {
        let found: Host<u32> = queue.read(&self.buffer, 0, LEN)?;
        t.check_host_guards(&found)?;
        let what = format!("a buffer after {} kernels that must run in turn", self.count);
        t.expect_equal(what, &found, &after_steps(&self.first, self.count))
    }
}
