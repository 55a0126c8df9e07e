//! A small load for a context of the case's own, which shows that its devices and queues work.

use std::ffi::CStr;

use harness::cl::arg::{Handles, Null};
use harness::cl::sys::*;
use harness::cl::{
    Context, Device, Event, Host, Info, Kernel, Mem, NdRange, Program, Queue, create, named,
};
use harness::{Listing, Result, Test, Value, set_arguments};

use super::check::expect_count;

pub const SOURCE: &CStr = c"\
kernel __attribute__((work_group_size_hint(2, 1, 1))) void scale(global uint *values, uint key) {
    values[get_global_id(0)] = values[get_global_id(0)] * 3 + key;
}
kernel void flip(global uint *values, uint key) {
    values[get_global_id(0)] ^= key + (uint)get_global_id(0);
}
";

const ITEMS: usize = 521;
/// The values past the work-items guard them.
const LEN: usize = ITEMS + 16;

/// [`SOURCE`], built for every device of the context.
pub fn build(context: &Context, options: &CStr) -> Result<Program> {
    let program = Program::from_source(context, SOURCE)?;
    program.build_for_all(options)?;
    Ok(program)
}

pub fn list_of(devices: &[Device]) -> Handles {
    Handles::of(&devices.iter().collect::<Vec<&Device>>())
}

/// What `CL_CONTEXT_DEVICES` and `CL_CONTEXT_NUM_DEVICES` say.
pub fn members(t: &Test<'_>, context: &Context) -> Result<Listing> {
    let handles: Host<usize> = context.info_list(named!(CL_CONTEXT_DEVICES))?;
    let (query, listed) = (named!(CL_CONTEXT_NUM_DEVICES), handles.values().len());
    expect_count(t, context, query, "beside CL_CONTEXT_DEVICES", listed)?;
    Ok(Listing { handles, count: context.info(query)? })
}

pub fn expect_members(t: &Test<'_>, context: &Context, devices: &[Device]) -> Result {
    expect_count(t, context, named!(CL_CONTEXT_NUM_DEVICES), "of a new context", devices.len())?;
    let members = members(t, context)?;
    devices
        .iter()
        .try_for_each(|device| super::ids::expect_among(t, "the context", device, &members))
}

/// A context that holds just these devices.
pub fn context_of(devices: &[Device]) -> Result<Context> {
    let list = list_of(devices);
    // SAFETY: the count is that of the list, and there is no callback.
    Ok(unsafe { create!(clCreateContext(Null, list.count(), &list, Null, Null)) }?)
}

/// A buffer, and what it must hold.
struct Modelled {
    memory: Mem,
    model: Vec<u32>,
}

/// The kernels and queues of one context.
pub struct Load {
    kernels: [Kernel; 2],
    queues: Vec<Queue>,
    /// One for each queue, and the last for them all.
    buffers: Vec<Modelled>,
}

impl Load {
    /// The queues take the devices in turn. Each `stream` gives other values.
    pub fn new(
        t: &Test<'_>,
        context: &Context,
        devices: &[Device],
        queue_count: usize,
        stream: u64,
    ) -> Result<Load> {
        let program = t.program_for_all(context, &SOURCE.to_string_lossy())?;
        let kernels = [program.kernel(c"scale")?, program.kernel(c"flip")?];
        let (mut queues, mut buffers) = (Vec::new(), Vec::new());
        for device in devices.iter().cycle().take(queue_count) {
            let queue = context.queue(device, named!(0))?;
            let found: Host<usize> = queue.info(named!(CL_QUEUE_DEVICE))?;
            t.expect_pointer("CL_QUEUE_DEVICE", found.view(), device)?;
            queues.push(queue);
        }
        let mut rng = t.rng(stream);
        for queue in queues.iter().chain(&queues[..1]) {
            let memory = context.buffer(named!(CL_MEM_READ_WRITE), LEN * size_of::<u32>())?;
            let model: Vec<u32> = (0..LEN).map(|_| rng.u32(..)).collect();
            queue.write(&memory, 0, &model)?;
            queue.finish()?;
            buffers.push(Modelled { memory, model });
        }
        Ok(Load { kernels, queues, buffers })
    }

    /// Each queue works on its own buffer, and then on the common one after the queue before it.
    pub fn start(&mut self) -> Result {
        let (common, own) = self.buffers.split_last_mut().expect("there is a common buffer");
        let mut last: Option<Event> = None;
        for (key, (queue, buffer)) in (1..).zip(self.queues.iter().zip(own)) {
            buffer.change(queue, &self.kernels, key, None)?;
            last = Some(common.change(queue, &self.kernels, key, last)?);
            queue.flush()?;
        }
        Ok(())
    }

    pub fn check(&self, t: &Test<'_>) -> Result {
        self.queues.iter().try_for_each(Queue::finish)?;
        for (index, (queue, buffer)) in self.queues.iter().cycle().zip(&self.buffers).enumerate() {
            let what = match index < self.queues.len() {
                true => format!("the buffer of queue {index}"),
                false => "the buffer that every queue worked on in turn".into(),
            };
            t.expect_equal(what, &queue.read::<u32>(&buffer.memory, 0, LEN)?, &buffer.model)?;
        }
        Ok(())
    }
}

impl Modelled {
    fn change(
        &mut self,
        queue: &Queue,
        [scale, flip]: &[Kernel; 2],
        key: u32,
        after: Option<Event>,
    ) -> Result<Event> {
        for (id, value) in (0..).zip(&mut self.model[..ITEMS]) {
            *value = value.wrapping_mul(3).wrapping_add(key) ^ (key + id);
        }
        let launch = |kernel: &Kernel, after: &[&Event]| {
            set_arguments(kernel, &[&self.memory, &Value(key)])?;
            queue.launch(kernel, &NdRange::of(&[ITEMS]), after)
        };
        launch(scale, after.as_ref().as_slice())?;
        Ok(launch(flip, &[])?)
    }
}

pub fn run(t: &Test<'_>, context: &Context, devices: &[Device], queue_count: usize) -> Result {
    let mut load = Load::new(t, context, devices, queue_count, 0)?;
    load.start()?;
    load.check(t)
}
