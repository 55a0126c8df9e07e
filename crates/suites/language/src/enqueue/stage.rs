//! Device queues, and launching a parent kernel.

use bytemuck::Pod;
use fixtures::events::expect_status;
use harness::cl::arg::{Handles, Named, Properties};
use harness::cl::sys::*;
use harness::cl::{self, Context, Event, Info, Kernel, Mem, NdRange, Queue, call, create, named};
use harness::oracle::Allowed;
use harness::rules::Symptom;
use harness::rules::prelude::*;
use harness::{Argument, FailedCheck, Result, Test};

const PARENT_COMPLETES: Rule = Rule {
    id: "enqueue.parent_completes",
    text: "A kernel whose children all end normally gets the status CL_COMPLETE.",
    section: opencl_c("determining-when-a-parent-kernel-has-finished-execution"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
};

const ACCEPTED: Rule = Rule {
    id: "enqueue.accepted",
    text: "A valid enqueue_kernel or enqueue_marker succeeds while its queue has room and the \
           device has events to spare.",
    section: opencl_c("built-in-functions-enqueuing-a-kernel"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
};

const ROOM: Rule = Rule {
    id: "enqueue.room",
    text: "A device queue of the greatest size, or of 16 MiB, takes all the commands of a case, \
           though no sentence says how many it must hold.",
    section: opencl_c("built-in-functions-enqueuing-a-kernel"),
    binds: Binds::Never,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Only,
};

/// Those of [`Stage::settle`].
pub const RULES: [Rule; 3] = [PARENT_COMPLETES, ACCEPTED, ROOM];

pub const PLAIN: cl_bitfield = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
pub const DEFAULT: cl_bitfield = PLAIN | CL_QUEUE_ON_DEVICE_DEFAULT;

/// Room for every case, where a device may advertise gigabytes.
const AMPLE_BYTES: cl_uint = 16 << 20;
/// Every device has 1,024 events and queues of 64 KiB, which so few commands do not fill.
const FEW_COMMANDS: i32 = 48;

pub struct QueueArgument<'a>(pub &'a Queue);

impl Argument for QueueArgument<'_> {
    fn set(&self, kernel: &Kernel, index: cl_uint) -> cl::Result<()> {
        let value = Handles::of(&[self.0]);
        // SAFETY: the size is that of the one handle.
        unsafe { call!(clSetKernelArg(kernel, index, size_of::<cl_command_queue>(), &value)) }
    }
}

/// A context with a host queue, and perhaps a default device queue.
pub struct Stage<'a> {
    t: &'a Test<'a>,
    pub default: Option<Queue>,
    pub queue: Queue,
    pub context: Context,
}

/// A parent under way. Its first argument is the tally of `note.cl`.
pub struct Launch {
    pub event: Event,
    queue: Queue,
    tally: Mem,
}

impl<'a> Stage<'a> {
    /// The test's own context. Its default queue is alike in all cases, as one may outlive a case.
    pub fn shared(t: &'a Test<'a>) -> Result<Self> {
        let (queue, context) = (t.queue.retain()?, t.context.retain()?);
        Stage { t, default: None, queue, context }.with_default(DEFAULT)
    }

    /// A new context, without device queues.
    pub fn apart(t: &'a Test<'a>, flags: Named<cl_command_queue_properties>) -> Result<Self> {
        let context = Context::new(t.device, &Properties::default())?;
        Ok(Stage { t, default: None, queue: context.queue(t.device, flags)?, context })
    }

    pub fn with_default(mut self, flags: cl_bitfield) -> Result<Self> {
        let most: cl_uint = self.t.device.get(named!(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE))?;
        self.default = Some(self.device_queue(flags, Some(most.min(AMPLE_BYTES)))?);
        Ok(self)
    }

    pub fn device_queue(&self, flags: cl_bitfield, bytes: Option<cl_uint>) -> Result<Queue> {
        let mut list: Vec<cl_queue_properties> = vec![CL_QUEUE_PROPERTIES.into(), flags];
        list.extend(bytes.into_iter().flat_map(|bytes| [CL_QUEUE_SIZE, bytes].map(u64::from)));
        list.push(0);
        let (context, device) = (&self.context, self.t.device);
        // SAFETY: the list is closed.
        Ok(unsafe { create!(clCreateCommandQueueWithProperties(context, device, &list[..])) }?)
    }

    /// A buffer without guards, which the harness makes only in its own context.
    pub fn buffer<T: Pod>(&self, values: &[T]) -> Result<Mem> {
        let memory = self.context.buffer(named!(CL_MEM_READ_WRITE), size_of_val(values))?;
        self.queue.write(&memory, 0, values)?;
        Ok(memory)
    }

    /// At most `wanted` items in a group, in a power of two.
    pub fn group(&self, kernel: &Kernel, wanted: usize) -> Result<usize> {
        let most = self.t.work_group_size(kernel)?.min(self.t.work_item_sizes()?[0]);
        Ok(1 << most.min(wanted).max(1).ilog2())
    }

    /// `items` parents, in groups of up to 16 that divide them.
    pub fn parents(&self, kernel: &Kernel, items: usize) -> Result<NdRange> {
        let local = self.group(kernel, 16.min(1 << items.trailing_zeros()))?;
        Ok(NdRange { local: vec![local], ..NdRange::of(&[items]) })
    }

    /// Sets the arguments, and gives what starts the kernel on a queue after some events.
    pub fn prepare<'k>(
        &self,
        kernel: &'k Kernel,
        range: &NdRange,
        arguments: &[&dyn Argument],
    ) -> Result<impl FnOnce(&Queue, &[&Event]) -> Result<Launch> + use<'k>> {
        let (tally, range) = (self.buffer(&[0i32; 4])?, range.clone());
        harness::set_arguments(kernel, &[&[&tally as &dyn Argument], arguments].concat())?;
        Ok(move |queue: &Queue, after: &[&Event]| {
            Ok(Launch {
                event: queue.launch(kernel, &range, after)?,
                queue: queue.retain()?,
                tally,
            })
        })
    }

    pub fn run(&self, kernel: &Kernel, range: &NdRange, arguments: &[&dyn Argument]) -> Result {
        self.settle(&self.prepare(kernel, range, arguments)?(&self.queue, &[])?)
    }

    /// Waits for a parent. A queue may run out of room, which leaves nothing to check. Without `-g`
    /// every refusal has one code, so only the number of commands taken tells if it may be full.
    pub fn settle(&self, launch: &Launch) -> Result {
        let t = self.t;
        // The queue is in order, so this read ends only when the parent is complete.
        let tally = launch.queue.read::<i32>(&launch.tally, 0, 4)?;
        let status = launch.event.info::<cl_int>(named!(CL_EVENT_COMMAND_EXECUTION_STATUS))?;
        let complete = Allowed::exactly(CL_COMPLETE);
        t.under(&PARENT_COMPLETES, || {
            expect_status(t, "the status of the parent kernel", &status, complete)
        })?;

        let (count, values) = (|at: usize| tally.view().slice(at..at + 1), tally.values());
        let what = format!(
            "the number of valid device-side calls that failed, one with code {}",
            values[3]
        );
        t.under(&ACCEPTED, || t.expect(what, count(2), Allowed::exactly(0)))?;
        if values[1] == 0 {
            return Ok(());
        }
        let (taken, refused) = (values[0], values[1]);
        let complaint = format!(
            "the device refused {refused} commands and events, though it had taken only {taken}"
        );
        let in_c = || {
            let [taken, refused] = [0, 1].map(|at| count(at).place());
            format!("*(cl_int *)({refused}) == 0 || *(cl_int *)({taken}) >= {FEW_COMMANDS}")
        };
        t.under(&ACCEPTED, || t.expect_that(complaint, taken >= FEW_COMMANDS, in_c))?;
        let message =
            format!("the device took {taken} commands, and had no room for {refused} more");
        t.under(&ROOM, || Err(FailedCheck::new(Symptom::Refused, message).into()))
    }
}

impl Drop for Stage<'_> {
    /// A case that stops early may have left a parent running, which needs the default queue.
    fn drop(&mut self) {
        let _ = self.queue.finish();
    }
}
