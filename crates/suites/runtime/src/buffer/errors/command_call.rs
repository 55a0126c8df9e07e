//! The valid commands on buffers that rows change, and what a refused one must leave as it was.

use std::slice;

use fixtures::Site;
use fixtures::arguments::List;
use fixtures::command::Kind::{self, *};
use fixtures::command::{Command, Layout, Prepared, Submission};
use fixtures::errors::{
    self, Call, Change, Enqueue, ValidCall, error_case, inherited_cases, variants,
};
use fixtures::memory::{Memory, Storage};
use harness::cl::arg::Pointer;
use harness::cl::sys::*;
use harness::cl::{self, Event, Host, Info, Mem, named};
use harness::rules::general::STATE_UNCHANGED;
use harness::{Case, Result, Test};

use crate::buffer::kinds::{BufferKind, PLAIN, command_name};
use crate::buffer::shape::{linear, rectangle, repeated};

pub type Row = errors::Row<CommandCall>;

/// A variant's name, and its change.
pub type Variant = (&'static str, fn(&mut Command));

pub const FAMILY: &str = "buffer.command_error";

/// The length of each buffer: eight slices of eight rows of 16 bytes.
pub const BYTES: usize = 1024;

const GRID: Layout = Layout::new([1, 1, 1], 16, 128);

pub struct CommandCall {
    /// They come first, so as to be unmapped first.
    mappings: Vec<Host<u8>>,
    prepared: Prepared,
    /// The buffer of the valid command, which for a copy is `dst_buffer`.
    pub buffer: Mem,
    map_count: cl_uint,
    events: Vec<Event>,
}

/// Where the objects of a valid call are made.
#[derive(Clone, Copy)]
pub struct Setting {
    pub site: fn(&Test<'_>) -> Result<Site>,
    pub buffers: BufferKind,
}

pub const USUAL: Setting = Setting { site: |t| Ok(Site::of(t)?), buffers: PLAIN };

impl Setting {
    pub fn valid(self, kind: Kind) -> ValidCall<CommandCall> {
        ValidCall::new(kind.function(), move |t| CommandCall::new(t, kind, self))
    }

    /// The case `buffer.COMMAND_error.ROW` for each command of each row, and for its recording.
    pub fn cases<'a>(self, rows: impl IntoIterator<Item = (&'a [Kind], Row)>) -> Vec<Case> {
        let mut cases = Vec::new();
        for (kinds, row) in rows {
            for &kind in kinds {
                let prefix = format!("buffer.{}_error", command_name(kind));
                cases.push(error_case(&prefix, vec![self.valid(kind)], row.clone()).family(FAMILY));
                cases.extend(inherited_cases(kind, &self.valid(kind), slice::from_ref(&row)));
            }
        }
        cases
    }
}

/// Variants that change nothing but arguments.
pub fn each<const N: usize>(all: [Variant; N]) -> Change<CommandCall> {
    variants(move |v| {
        all.iter().try_for_each(|(name, change)| {
            v.refuses(name, |call: &mut CommandCall| change(call.command()))
        })
    })
}

impl CommandCall {
    /// It blocks if it can, and waits for two markers.
    fn new(t: &Test<'_>, kind: Kind, setting: Setting) -> Result<CommandCall> {
        let site = (setting.site)(t)?;
        let buffer = setting.buffers.random(t, &site, 0, BYTES)?;
        let other = match kind {
            CopyBuffer | CopyBufferRect | Migrate | Unmap => {
                setting.buffers.random(t, &site, 1, BYTES)?
            }
            // Longer than any region that is out of a buffer's bounds.
            _ => Memory::random(t, &site, Storage::Host, 2, 2 * BYTES)?,
        };
        let shape = match kind {
            FillBuffer => repeated(4, 4, 24),
            _ if kind.is_rect() => rectangle([8, 2, 2], GRID, GRID),
            // So short that a driver which takes it for pixels of an image stays within bounds.
            _ => linear(8, 12, 32),
        };
        let events = vec![site.queue().marker(&[])?, site.queue().marker(&[])?];
        let command = Command {
            blocking: true,
            flags: if kind.is_map() { CL_MAP_WRITE } else { 0 },
            // Long enough for every `pattern_size` of a row.
            pattern: Some(other.bytes()[..256].into()),
            list: List::of([other.pointer(), buffer.pointer()]),
            ..shape.command(kind, &buffer, &other).after(&[&events[0], &events[1]])
        };
        let object = buffer.object().retain()?;
        let prepared = match kind.is_read() || kind.is_map() {
            true => Prepared::new(command, buffer, other)?,
            false => Prepared::new(command, other, buffer)?,
        };
        let map_count = object.get(named!(CL_MEM_MAP_COUNT))?;
        Ok(CommandCall { mappings: Vec::new(), prepared, buffer: object, map_count, events })
    }

    pub fn command(&mut self) -> &mut Command {
        &mut self.prepared.command
    }

    /// The argument that [`buffer`](Self::buffer) is passed as.
    pub fn buffer_argument(&mut self) -> &mut Pointer {
        match self.command() {
            Command { kind: Migrate, list, .. } => &mut list.items[1],
            command => &mut command.object().memory,
        }
    }

    /// Maps `src` for writing, over a part of the valid region: of a map, that is its own buffer.
    pub fn map_src(&mut self) -> Result<Pointer> {
        let src = &self.prepared.src;
        let mapped = src.site.queue().map(src.object(), named!(CL_MAP_WRITE), 20, 50)?;
        let address = mapped.address(0);
        self.mappings.push(mapped);
        self.map_count = self.buffer.get(named!(CL_MEM_MAP_COUNT))?;
        Ok(address)
    }
}

impl Call for CommandCall {
    fn make(&mut self) -> cl::Result<()> {
        self.prepared.enqueue().map(|event| self.events.push(event))
    }

    fn after_valid_call(self, t: &Test<'_>) -> Result<Option<Self>> {
        self.prepared.after_valid_call(t).map(|_| None)
    }

    /// `mapped_ptr` was not mapped from any other object.
    fn other_codes(&self) -> Vec<cl_int> {
        let Command { kind, dst, .. } = &self.prepared.command;
        let is_other_object = *kind == Unmap && dst.memory.0 != self.buffer.as_ref().raw;
        Vec::from_iter(is_other_object.then_some(CL_INVALID_VALUE))
    }

    fn expect_unchanged(&mut self, t: &Test<'_>) -> Result {
        self.submission().site.queue().finish()?;
        let found: Host<cl_uint> = self.buffer.info(named!(CL_MEM_MAP_COUNT))?;
        let what = "CL_MEM_MAP_COUNT after a refused command";
        let count = t.under(&STATE_UNCHANGED, || t.expect_equal(what, &found, &[self.map_count]));
        match self.command().kind {
            // If the mapping is gone, the bytes that were written through it are undefined.
            Unmap => count?,
            _ => t.go_on(count)?,
        }
        self.mappings.drain(..).try_for_each(Host::unmap)?;
        self.prepared.expect_unchanged(t)
    }
}

impl Enqueue for CommandCall {
    fn submission(&mut self) -> &mut Submission {
        self.prepared.submission()
    }
}
