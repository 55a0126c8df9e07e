//! Recorded launches of a kernel that reports its range and its arguments, beside their model.

use std::rc::Rc;

use fixtures::arguments::handle;
use fixtures::command::Command;
use fixtures::command_buffer::{
    DispatchConfig, MutableCommand, Recording, Setting, Slot, SyncPoint, Update, fit_site,
    updatable_fields, with_flags,
};
use fixtures::kernels::{CommonProgram, kernel};
use fixtures::memory::{Memory, Storage};
use fixtures::properties::{PropertyList, constant, flags};
use fixtures::{Site, features};
use harness::cl::arg::Pointer;
use harness::cl::sys::*;
use harness::cl::{self, Kernel, NdRange, POISON, UpdateFunction, named};
use harness::rules::Rule;
use harness::{Argument, Case, Requirement, Result, Source, Stop, Test, Value};

pub const OFFSET: cl_bitfield = CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR;
pub const GLOBAL: cl_bitfield = CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR;
pub const LOCAL: cl_bitfield = CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR;
pub const ARGUMENTS: cl_bitfield = CL_MUTABLE_DISPATCH_ARGUMENTS_KHR;
pub const EXEC_INFO: cl_bitfield = CL_MUTABLE_DISPATCH_EXEC_INFO_KHR;

features! {
    pub NEW_OFFSET "updates of the global offset" |d, _| Ok(updatable_fields(d)? & OFFSET != 0);
    pub NEW_GLOBAL "updates of the global size" |d, _| Ok(updatable_fields(d)? & GLOBAL != 0);
    pub NEW_LOCAL "updates of the local size" |d, _| Ok(updatable_fields(d)? & LOCAL != 0);
    pub NEW_ARGUMENTS "updates of arguments" |d, _| Ok(updatable_fields(d)? & ARGUMENTS != 0);
    pub NEW_EXEC_INFO "updates of execution information" |d, _| Ok(updatable_fields(d)? & EXEC_INFO != 0);
    pub MOVABLE "updates of the global offset or of arguments"
        |d, _| Ok(updatable_fields(d)? & (OFFSET | ARGUMENTS) != 0);
}

/// The grid of `report.cl`.
const GRID: [usize; 3] = [16, 8, 4];
const CELLS: usize = GRID[0] * GRID[1] * GRID[2];

/// No launch here has more in a group.
const LARGEST_GROUP: usize = 8;

/// The case `command_buffer.FAMILY.NAME`, with the kernel of [`Dispatches`].
#[track_caller]
pub fn case(
    family: &str,
    name: &str,
    rule: Rule,
    needs: &[Requirement],
    body: impl Fn(&Test<'_>) -> Result + Send + Sync + 'static,
) -> Case {
    with_kernel(Case::new(format!("command_buffer.{family}.{name}"), rule, body))
        .family(format!("command_buffer.{family}"))
        .call("clUpdateMutableCommandsKHR")
        .requires(needs.iter().copied())
}

pub fn with_kernel(case: Case) -> Case {
    case.common_program(Source::new(include_str!("report.cl")))
}

/// The properties of a launch that can have just these fields updated.
pub fn updatable(fields: cl_bitfield) -> PropertyList {
    let known = [
        named!(CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR),
        named!(CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR),
        named!(CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR),
        named!(CL_MUTABLE_DISPATCH_ARGUMENTS_KHR),
        named!(CL_MUTABLE_DISPATCH_EXEC_INFO_KHR),
    ];
    PropertyList::of([
        constant(named!(CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR)),
        flags(fields, &known),
    ])
}

pub fn mutable() -> PropertyList {
    with_flags(CL_COMMAND_BUFFER_MUTABLE_KHR)
}

pub fn update_function(t: &Test<'_>) -> Result<UpdateFunction> {
    Ok(UpdateFunction::of(t.device)?.expect("the case requires a known revision"))
}

/// One field of an update.
#[derive(Clone, Copy)]
pub enum Change {
    Offset([usize; 3]),
    Global([usize; 3]),
    Local([usize; 3]),
    /// The number of a buffer for results.
    Out(usize),
    /// The number of a source, or `NULL`.
    Src(Option<usize>),
    Value(u32),
    /// Gives `work_dim`, which cannot change, in place of a zero.
    SameDimensions,
}

impl Change {
    pub fn field(self) -> cl_bitfield {
        match self {
            Change::Offset(_) => OFFSET,
            Change::Global(_) => GLOBAL,
            Change::Local(_) => LOCAL,
            Change::Out(_) | Change::Src(_) | Change::Value(_) => ARGUMENTS,
            Change::SameDimensions => 0,
        }
    }

    /// One after which a launch writes none of the cells that it wrote at first. There are three.
    pub fn elsewhere(t: &Test<'_>, number: usize) -> Result<Change> {
        Ok(match t.has(NEW_OFFSET)? {
            true => Change::Offset([4 + 4 * number, 2, 1]),
            false => Change::Out(1 + number),
        })
    }
}

/// What one launch will do at its next enqueue.
#[derive(Clone, Copy)]
pub struct State {
    pub dimensions: usize,
    pub offset: [usize; 3],
    pub global: [usize; 3],
    pub local: [usize; 3],
    /// It is recorded with no offset and no local size, and its source is in constant memory.
    pub is_bare: bool,
    out: usize,
    src: Option<usize>,
    value: u32,
}

impl State {
    pub fn first(dimensions: usize) -> State {
        let (offset, global, local) = ([0, 1, 0], [4, 4, 2], [2, 2, 1]);
        let (is_bare, value) = (false, 0x1234_5678);
        State { dimensions, offset, global, local, is_bare, out: 0, src: Some(0), value }
    }

    pub fn bare(dimensions: usize) -> State {
        State { offset: [0; 3], is_bare: true, ..State::first(dimensions) }
    }

    /// What it is recorded with.
    pub fn given_range(&self) -> NdRange {
        if self.is_bare { NdRange::of(&self.range().global) } else { self.range() }
    }

    pub fn range(&self) -> NdRange {
        let used = |sizes: [usize; 3]| sizes[..self.dimensions].to_vec();
        NdRange { global: used(self.global), local: used(self.local), offset: used(self.offset) }
    }

    pub fn after(mut self, changes: &[Change]) -> State {
        for change in changes {
            match *change {
                Change::Offset(offset) => self.offset = offset,
                Change::Global(global) => self.global = global,
                Change::Local(local) => self.local = local,
                Change::Out(out) => self.out = out,
                Change::Src(src) => self.src = src,
                Change::Value(value) => self.value = value,
                Change::SameDimensions => {}
            }
        }
        self
    }
}

pub struct Dispatches {
    /// First, so that it goes before the arguments of its kernels.
    pub recording: Rc<Recording>,
    pub commands: Vec<MutableCommand>,
    pub kernels: Vec<Kernel>,
    pub states: Vec<State>,
    pub function: UpdateFunction,
    last: Option<SyncPoint>,
    outs: Vec<Memory>,
    pub sources: Vec<Memory>,
}

impl Dispatches {
    /// With no launch yet.
    pub fn empty(t: &Test<'_>, site: &Site, properties: &PropertyList) -> Result<Dispatches> {
        let own = Site::of(t)?;
        let out = |_| Memory::new(t, &own, Storage::BUFFER, &[POISON; 16 * CELLS]);
        let source = |stream: u64| Memory::random(t, &own, Storage::BUFFER, stream, 4 * CELLS);
        Ok(Dispatches {
            outs: (0..4).map(out).collect::<Result<_>>()?,
            sources: (0..2).map(source).collect::<Result<_>>()?,
            recording: Recording::on(&[site], properties)?,
            function: update_function(t)?,
            commands: Vec::new(),
            kernels: Vec::new(),
            states: Vec::new(),
            last: None,
        })
    }

    /// A finalized command-buffer of these launches, which can have just these `fields` updated.
    /// A bare one has no properties, and so every field that the device can update.
    pub fn new(t: &Test<'_>, states: &[State], fields: cl_bitfield) -> Result<Dispatches> {
        let mut all = Dispatches::empty(t, &fit_site(&Site::of(t)?, 0)?, &mutable())?;
        for state in states {
            let properties =
                if state.is_bare { PropertyList::default() } else { updatable(fields) };
            all.record(t, *state, properties)?;
        }
        all.recording.finalize()?;
        Ok(all)
    }

    /// A new kernel object, with the arguments of `state`.
    pub fn kernel(&self, t: &Test<'_>, state: &State) -> Result<Kernel> {
        let kernel = kernel(t, if state.is_bare { "report_bare" } else { "report" })?;
        if t.work_group_size(&kernel)? < LARGEST_GROUP
            || t.work_item_sizes()?.iter().any(|it| *it < 4)
        {
            return Err(Stop::Skip("the device lacks work-groups of eight work-items".into()));
        }
        self.set_arguments(&kernel, state)?;
        Ok(kernel)
    }

    pub fn set_arguments(&self, kernel: &Kernel, state: &State) -> cl::Result<()> {
        self.outs[state.out].set(kernel, 0)?;
        self.sources[state.src.expect("only an update takes it away")].set(kernel, 1)?;
        Value(state.value).set(kernel, 2)
    }

    pub fn record(&mut self, t: &Test<'_>, state: State, properties: PropertyList) -> Result {
        self.record_kernel(self.kernel(t, &state)?, state, properties)
    }

    /// It follows the last launch.
    pub fn record_kernel(
        &mut self,
        kernel: Kernel,
        state: State,
        properties: PropertyList,
    ) -> Result {
        let slot = Slot { properties, ..Slot::after(&self.recording, &Vec::from_iter(&self.last)) };
        let (sync_point, command) = slot.record_mutable(&Command::launch(
            &self.recording.site,
            &kernel,
            state.given_range(),
        ))?;
        self.last = Some(sync_point);
        self.commands.push(command);
        self.kernels.push(kernel);
        self.states.push(state);
        Ok(())
    }

    /// For launch `n`. The model stays as it is.
    pub fn config(&self, n: usize, changes: &[Change]) -> DispatchConfig {
        let (mut config, new) =
            (DispatchConfig::of(&self.commands[n]), self.states[n].after(changes));
        for change in changes {
            match *change {
                Change::Offset(_) => config.range.offset = new.range().offset,
                Change::Global(_) => config.range.global = new.range().global,
                Change::Local(_) => config.range.local = new.range().local,
                Change::Out(out) => {
                    config.args.push(Setting::one_pointer(0, self.outs[out].pointer()))
                }
                Change::Src(Some(src)) => {
                    config.args.push(Setting::one_pointer(1, self.sources[src].pointer()))
                }
                Change::Src(None) => {
                    config.args.push(Setting::address(1, size_of::<cl_mem>(), Pointer::null()))
                }
                Change::Value(value) => config.args.push(Setting::bytes(2, &value.to_ne_bytes())),
                Change::SameDimensions => config.work_dim = new.dimensions as cl_uint,
            }
        }
        config
    }

    pub fn arguments(&self, configs: Vec<DispatchConfig>) -> Update {
        Update::new(handle(&self.recording.command_buffer), configs)
    }

    /// One call, with a config for each of these launches.
    pub fn update(&mut self, each: &[(usize, &[Change])]) -> Result {
        let configs = each.iter().map(|(n, changes)| self.config(*n, changes)).collect();
        self.arguments(configs).make(&self.function)?;
        each.iter().for_each(|(n, changes)| self.states[*n] = self.states[*n].after(changes));
        Ok(())
    }

    /// Does to the model what such a launch does.
    pub fn ran(&mut self, state: State) {
        let used = |sizes: [usize; 3], unused: usize| {
            [0, 1, 2].map(|d| if d < state.dimensions { sizes[d] } else { unused })
        };
        let (offset, global, local) =
            (used(state.offset, 0), used(state.global, 1), used(state.local, 1));
        let grouped = |number: usize| if state.is_bare { 0 } else { number };
        let sizes =
            (0..3).fold(state.dimensions, |all, d| all << 8 | global[d] << 3 | grouped(local[d]));
        let places =
            (0..3).fold(0, |all, d| all << 8 | grouped(global[d] / local[d]) << 4 | offset[d]);
        for item in 0..global.iter().product() {
            let place =
                [item % global[0], item / global[0] % global[1], item / global[0] / global[1]];
            let [x, y, z] = [0, 1, 2].map(|d| offset[d] + place[d]);
            assert!(x < GRID[0] && y < GRID[1] && z < GRID[2], "a launch leaves the grid");
            let cell = (z * GRID[1] + y) * GRID[0] + x;
            let word = |it: usize| {
                bytemuck::pod_read_unaligned(&self.sources[it].bytes()[4 * cell..][..4])
            };
            let words = [sizes as u32, places as u32, state.value, state.src.map_or(0, word)];
            self.outs[state.out].bytes_mut()[16 * cell..][..16]
                .copy_from_slice(bytemuck::bytes_of(&words));
        }
    }

    /// Compares every buffer for results with the model, and poisons those that were written again.
    pub fn expect(&mut self, t: &Test<'_>, when: &str) -> Result {
        for (number, out) in self.outs.iter_mut().enumerate() {
            let words = "each work-item's sizes, group counts and offsets, value and source word";
            let checked = out.expect_as::<u32>(t, &format!("{words} in buffer {number} {when}"));
            if checked.is_err() || out.bytes().iter().any(|byte| *byte != POISON) {
                t.go_on(checked)?;
                out.rewrite(&t.queue, &[POISON; 16 * CELLS])?;
            }
        }
        Ok(())
    }

    /// Enqueues the command-buffer, and checks what it did.
    pub fn expect_run(&mut self, t: &Test<'_>, when: &str) -> Result {
        self.recording.run()?;
        self.states.clone().into_iter().for_each(|state| self.ran(state));
        self.expect(t, when)
    }
}
