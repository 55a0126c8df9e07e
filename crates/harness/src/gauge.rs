//! A fixed piece of work that shows whether the device still works, and how fast.

use std::ffi::CStr;

use cl::sys::*;
use cl::{Context, Device, Host, NdRange, Program, named};

use crate::{Result, Stop};

const ITEMS: usize = 1 << 16;
const STEPS: usize = 256;

const SOURCE: &CStr = c"kernel void gauge(global uint *words, uint steps) {
    uint word = words[get_global_id(0)];
    for (uint i = 0; i < steps; i++) word = word * 69069u + i;
    words[get_global_id(0)] = word;
}";

/// Its first calls, in order. They ask so little that they work wherever they have worked before.
pub const GAUGE_SET_UP: [&str; 4] =
    ["clCreateContext", "clCreateCommandQueue", "clCreateBuffer", "clEnqueueWriteBuffer"];

pub(crate) fn run(context: &Context, device: &Device) -> Result {
    let queue = context.queue(device, named!(0))?;
    queue.write(&context.buffer(named!(CL_MEM_READ_WRITE), 4)?, 0, &[0u32])?;
    let program = Program::from_source(context, SOURCE)?;
    program.build(device, c"")?;
    let kernel = program.kernel(c"gauge")?;
    let words: Vec<u32> = (0..ITEMS as u32).collect();
    let buffer = context.buffer(named!(CL_MEM_READ_WRITE), size_of_val(&words[..]))?;
    queue.write(&buffer, 0, &words)?;
    kernel.set_memory(0, &buffer)?;
    kernel.set_value(1, &(STEPS as u32))?;
    queue.launch(&kernel, &NdRange::of(&[ITEMS]), &[])?;
    let found: Host<u32> = queue.read(&buffer, 0, ITEMS)?;
    queue.finish()?;
    let step = |word: u32, i: u32| word.wrapping_mul(69069).wrapping_add(i);
    let is_right =
        |index: usize| found.values()[index] == (0..STEPS as u32).fold(words[index], step);
    match is_right(0) && is_right(ITEMS - 1) {
        true => Ok(()),
        false => Err(Stop::fail("a small kernel gives wrong results")),
    }
}
