//! A launch, and then the same with one small change, which a driver that caches may miss.

use std::panic::Location;

use fixtures::devices::alignment_of;
use fixtures::kernels::{CommonProgram, kernel};
use harness::cl::sys::*;
use harness::cl::{Kernel, Mem, NdRange, named};
use harness::rules::prelude::*;
use harness::{Buffer, Case, Result, Source, Stop, Test};

const AFRESH: Rule = Rule {
    id: "kernel.second_call.afresh",
    text: "A launch goes by the arguments, the sizes and the memory that it has now, however like \
           them those of the last launch were.",
    section: api("clSetKernelArg"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

/// What the kernel writes down, in its order.
const TOLD: [&str; 13] = [
    "in[0]",
    "table[0]",
    "small",
    "vector.w",
    "record.bytes[3]",
    "the last word of local memory",
    "get_work_dim()",
    "get_global_size(0)",
    "get_global_size(1)",
    "get_local_size(0)",
    "get_local_size(1)",
    "get_global_offset(0)",
    "get_global_offset(1)",
];

/// The indices of the kernel's arguments.
const IN: cl_uint = 1;
const TABLE: cl_uint = 2;

struct Launch<'a> {
    t: &'a Test<'a>,
    kernel: Kernel,
    range: NdRange,
    /// The buffers `in` and `table`.
    buffers: [Option<Mem>; 2],
    /// Of the sub-buffers. It holds each word's index.
    parent: Mem,
    /// The first six of [`TOLD`].
    values: [u32; 6],
}

/// Goes from one state to the other, and sets no argument that stays the same. It gets 1 and then 0.
type Change = fn(&mut Launch<'_>, u32) -> Result;

struct Row {
    name: &'static str,
    change: Change,
    source: &'static Location<'static>,
}

#[track_caller]
const fn row(name: &'static str, change: Change) -> Row {
    Row { name, change, source: Location::caller() }
}

#[rustfmt::skip]
const ROWS: &[Row] = &[
    row("scalar", |launch, n| launch.set_small(n)),
    row("last_lane", |launch, n| launch.set_vector(n)),
    row("last_byte", |launch, n| launch.set_record(n)),
    row("local_bytes", |launch, n| launch.set_scratch(n)),
    row("buffer", |launch, n| launch.set_new(IN, 20 + n)),
    row("constant_buffer", |launch, n| launch.set_new(TABLE, 20 + n)),
    row("buffer_anew", |launch, n| launch.renew(IN, 20 + n)),
    row("constant_buffer_anew", |launch, n| launch.renew(TABLE, 20 + n)),
    row("contents", |launch, n| launch.write(IN, 20 + n)),
    row("constant_contents", |launch, n| launch.write(TABLE, 20 + n)),
    row("sub_buffer", |launch, n| launch.set_part(IN, n)),
    row("constant_sub_buffer", |launch, n| launch.set_part(TABLE, n)),
    row("global_size", |launch, n| launch.resize(|it| it.global[1] = 4 + 2 * n as usize)),
    row("global_shape", |launch, _| launch.resize(|it| it.global.reverse())),
    row("local_size", |launch, n| launch.resize(|it| it.local[0] = 2 - n as usize)),
    row("local_shape", |launch, _| launch.resize(|it| it.local.reverse())),
    row("offset", |launch, n| launch.resize(|it| it.offset = vec![3, 5 + n as usize])),
    row("offset_or_none", |launch, n| launch.resize(|it| it.offset = vec![3; 2 * n as usize])),
    row("offset_of_zeros", |launch, n| launch.resize(|it| it.offset = vec![3 * n as usize, 0])),
    row("dimensions", |launch, n| launch.resize(|it| {
        (it.global, it.local) = (vec![8, 4, 1], vec![2, 1, 1]);
        [&mut it.global, &mut it.local].into_iter().for_each(|sizes| sizes.truncate(2 + n as usize));
    })),
];

pub fn cases() -> Vec<Case> {
    let case = |row: &'static Row| {
        let body = |t: &Test<'_>| {
            t.variant("back_to_back", || thrice(t, row, false))?;
            t.variant("finished", || thrice(t, row, true))
        };
        Case::new(format!("kernel.second_call.{}", row.name), AFRESH, body)
            .about(format!(
                "Launches a kernel three times, the second time with one change: {}.",
                row.name.replace('_', " ")
            ))
            .declared_at(row.source)
            .call("clEnqueueNDRangeKernel")
            .family("kernel.second_call")
            .common_program(Source::new(include_str!("second_call.cl")))
    };
    ROWS.iter().map(case).collect()
}

fn thrice(t: &Test<'_>, row: &Row, finishes: bool) -> Result {
    let (mut launch, mut expected) = (Launch::new(t)?, Vec::new());
    let (out, all): (Buffer<u32>, Buffer<u32>) = (t.output(TOLD.len())?, t.output(3 * TOLD.len())?);
    launch.kernel.set_memory(0, &out.memory)?;
    for (index, state) in [None, Some(1), Some(0)].into_iter().enumerate() {
        state.map_or(Ok(()), |state| (row.change)(&mut launch, state))?;
        t.queue.launch(&launch.kernel, &launch.range, &[])?;
        t.queue.copy((&out.memory, 0), (&all.memory, index * out.bytes()), out.bytes(), &[])?;
        expected.extend(launch.told());
        if finishes {
            t.queue.finish()?;
        }
    }
    let allowed = |index: usize| Some(harness::oracle::Allowed::exactly(expected[index]));
    let label =
        |index: usize| format!("{} in launch {}", TOLD[index % TOLD.len()], index / TOLD.len());
    t.expect_each("what three launches were given", &t.read(&all)?, allowed, label)
}

impl<'a> Launch<'a> {
    fn new(t: &'a Test<'a>) -> Result<Self> {
        let kernel = kernel(t, "tell")?;
        if t.work_group_size(&kernel)?.min(t.work_item_sizes()?[1]) < 2 {
            return Err(Stop::Skip("the device lacks groups of two work-items".into()));
        }
        let indices: Vec<u32> = (0..3 * alignment_of(t.device)? as u32 / 4).collect();
        let parent = t.context.buffer(named!(CL_MEM_READ_ONLY), 4 * indices.len())?;
        t.queue.write(&parent, 0, &indices)?;
        let range = NdRange { global: vec![8, 4], local: vec![2, 1], offset: Vec::new() };
        let mut launch = Launch { t, kernel, range, buffers: [None, None], parent, values: [0; 6] };
        launch.set_new(IN, 10)?;
        launch.set_new(TABLE, 11)?;
        launch.set_small(0)?;
        launch.set_vector(0)?;
        launch.set_record(0)?;
        launch.set_scratch(0)?;
        launch.kernel.set_local(8, 4)?;
        Ok(launch)
    }

    fn told(&self) -> Vec<u32> {
        let NdRange { global, local, offset } = &self.range;
        let offset = |dimension: usize| offset.get(dimension).copied().unwrap_or(0);
        let sizes = [global.len(), global[0], global[1], local[0], local[1], offset(0), offset(1)];
        self.values.into_iter().chain(sizes.map(|size| size as u32)).collect()
    }

    fn set_buffer(&mut self, index: cl_uint, buffer: Mem, value: u32) -> Result {
        self.kernel.set_memory(index, &buffer)?;
        let side = (index - IN) as usize;
        (self.buffers[side], self.values[side]) = (Some(buffer), value);
        Ok(())
    }

    fn set_new(&mut self, index: cl_uint, value: u32) -> Result {
        let buffer = self.t.context.buffer(named!(CL_MEM_READ_ONLY), 4)?;
        self.set_buffer(index, buffer, value)?;
        self.write(index, value)
    }

    /// The new buffer may well get the handle of the old.
    fn renew(&mut self, index: cl_uint, value: u32) -> Result {
        self.buffers[(index - IN) as usize] = None;
        self.set_new(index, value)
    }

    fn write(&mut self, index: cl_uint, value: u32) -> Result {
        let side = (index - IN) as usize;
        self.t.queue.fill(self.buffers[side].as_ref().expect("it is set"), &value, 0, 4, &[])?;
        self.values[side] = value;
        Ok(())
    }

    fn set_part(&mut self, index: cl_uint, state: u32) -> Result {
        let origin = (1 + state as usize) * alignment_of(self.t.device)?;
        self.set_buffer(index, self.parent.sub_buffer(origin, 4)?, origin as u32 / 4)
    }

    fn set_small(&mut self, state: u32) -> Result {
        self.values[2] = 0x40 + state;
        Ok(self.kernel.set_value(3, &(self.values[2] as u8))?)
    }

    fn set_vector(&mut self, state: u32) -> Result {
        self.values[3] = 4 + (state << 31);
        Ok(self.kernel.set_value(4, &[1, 2, 3, self.values[3]])?)
    }

    fn set_record(&mut self, state: u32) -> Result {
        let mut bytes = [7_u8; 80];
        (bytes[79], self.values[4]) = (state as u8, state);
        Ok(self.kernel.set_bytes(5, &bytes)?)
    }

    fn set_scratch(&mut self, state: u32) -> Result {
        self.values[5] = if state == 0 { 100 } else { 200 };
        self.kernel.set_local(6, 4 * self.values[5] as usize)?;
        Ok(self.kernel.set_value(7, &self.values[5])?)
    }

    fn resize(&mut self, change: impl FnOnce(&mut NdRange)) -> Result {
        change(&mut self.range);
        Ok(())
    }
}
