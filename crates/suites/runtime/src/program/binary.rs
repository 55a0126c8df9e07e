//! Binaries of objects, libraries and executables, fetched and loaded again.

use harness::cl::arg::{Null, Properties};
use harness::cl::sys::*;
use harness::cl::{self, Context, Device, Host, Info, POISON, Program, named};
use harness::oracle::Allowed;
use harness::{Case, Result};

use super::call::{Call, List, pointer};
use super::state::{State, expect_owners};
use super::text::Size;
use super::{CREATING, Declare, Site, case, row};

/// Beyond each binary. It is a guard, and room for a reproducer whose driver gives a longer one.
const SPARE: usize = 1 << 16;

/// The binaries of a program, one for each of its devices.
pub struct Binaries {
    sizes: Host<usize>,
    blocks: Vec<Host<u8>>,
}

impl Binaries {
    pub fn of(s: &Site<'_>, program: &Program, devices: usize) -> Result<Binaries> {
        let (query, bytes) = (named!(CL_PROGRAM_BINARIES), devices * size_of::<usize>());
        s.expect_size("the size of the list of binaries", &program.info_size(query)?, bytes)?;
        let mut sizes: Host<usize> = Host::new(devices);
        // SAFETY: the block has this room.
        unsafe { program.raw_info(named!(CL_PROGRAM_BINARY_SIZES), bytes, sizes.pointer(), Null) }?;
        let is_plausible = |_| Some(Allowed::between(1, i32::MAX as Size));
        let label = |index: usize| format!("the size of binary {index}");
        s.t.expect_each(
            "CL_PROGRAM_BINARY_SIZES",
            sizes.view().cast::<Size>(),
            is_plausible,
            label,
        )?;

        let mut blocks: Vec<Host<u8>> =
            sizes.values().iter().map(|size| Host::new(size + SPARE)).collect();
        let list = List::of(blocks.iter_mut().map(|block| block.pointer()));
        // SAFETY: each block has the room that the driver asked for.
        unsafe { program.raw_info(query, bytes, list.as_mut(), Null) }?;
        for (block, &size) in blocks.iter().zip(sizes.values()) {
            let after = block.view().slice(size..size + 64);
            s.t.expect_equal("the bytes after a binary", after, &[POISON; 64])?;
        }
        Ok(Binaries { sizes, blocks })
    }

    /// The arguments that load these.
    pub fn into_call(self, context: &Context, devices: &[&Device]) -> Call {
        let mut call = Call::on(context).devices(devices);
        call.lengths = self.sizes.const_pointer();
        call.keep_block(self.sizes);
        let starts: Vec<_> = self.blocks.into_iter().map(|block| call.keep_block(block)).collect();
        call.items(starts)
    }
}

/// A new program in `to`, from the binary of `program`.
pub fn reload(to: &Site<'_>, program: &Program) -> Result<Program> {
    Ok(Binaries::of(to, program, 1)?.into_call(to.context, &[to.device]).with_binary()?)
}

const KINDS: [(&str, State, &str); 4] = [
    ("object", State::Compiled, "execute_after_serialize_reload_object program_binary_type"),
    ("library", State::Library, "execute_after_serialize_reload_library program_binary_type"),
    ("linked", State::Linked, "program_binary_type"),
    ("built", State::Built, "test_api:binary_get test_api:binary_create program_binary_type"),
];

type Spoil = fn(&mut Call);

const BAD: [(&str, Spoil, cl_int); 3] = [
    ("not_a_binary", not_a_binary, CL_INVALID_BINARY),
    ("zero_length", zero_length, CL_INVALID_VALUE),
    ("null_binary", |call| call.items = List::of([pointer(Null)]), CL_INVALID_VALUE),
];

pub fn cases() -> Vec<Case> {
    let of_kind = |(name, state, claims): (&str, State, &str)| {
        [
            row("binary", name, CREATING, move |s| round_trip(s, state, false)),
            row("binary", &format!("{name}_twice"), CREATING, move |s| round_trip(s, state, true)),
            row("binary_type", name, CREATING, move |s| {
                s.expect_binary_type(&reload(s, &state.reach(s)?)?, state.binary_type())
            }),
        ]
        .map(|case| case.requires(state.needs()).claiming(claims))
    };
    let bad = |(name, spoil, code): (&str, Spoil, cl_int)| {
        row("binary_status", name, CREATING, move |s| bad_status(s, spoil, code))
            .provokes("clCreateProgramWithBinary", code)
    };
    let elsewhere = case("binary_in_other_context", CREATING, other_context);
    KINDS.into_iter().flat_map(of_kind).chain(BAD.map(bad)).chain([elsewhere]).collect()
}

fn set_length(call: &mut Call, length: usize) {
    let lengths = Host::of(&[length]);
    call.lengths = lengths.const_pointer();
    call.keep_block(lengths);
}

pub fn zero_length(call: &mut Call) {
    set_length(call, 0);
}

pub fn not_a_binary(call: &mut Call) {
    let junk = "This is no program for any device. ".repeat(8);
    set_length(call, junk.len());
    call.items = List::of([call.keep_block(Host::of(junk.as_bytes()))]);
}

/// Loads with `binary_status`, which goes to `status`.
fn load_reporting(call: &mut Call, status: &mut Host<cl_int>) -> cl::Result<Program> {
    call.data = status.pointer();
    call.with_binary()
}

fn round_trip(s: &Site<'_>, state: State, is_repeated: bool) -> Result {
    let original = state.reach(s)?;
    state.expect_working(s, "the original", &original)?;
    let finish = |what: &str, program: &Program| {
        if state.binary_type() == CL_PROGRAM_BINARY_TYPE_EXECUTABLE {
            s.build(program, "")?;
            s.expect_status(program, CL_BUILD_SUCCESS)?;
            s.expect_kernel_names(program, &["probe"])?;
        }
        state.expect_working(s, what, program)
    };

    let (mut call, mut status) =
        (Binaries::of(s, &original, 1)?.into_call(s.context, &[s.device]), Host::new(1));
    let loaded = load_reporting(&mut call, &mut status)?;
    // The new program must need neither any more.
    drop((original, call));
    s.t.check_host_guards(&status)?;
    s.t.expect("binary_status", &status, Allowed::exactly(CL_SUCCESS))?;
    expect_owners(s, &loaded)?;
    finish("the loaded binary", &loaded)?;

    if !is_repeated {
        return Ok(());
    }
    let again = reload(s, &loaded)?;
    finish("the binary of the loaded binary", &again)?;
    Binaries::of(s, &again, 1).map(drop)
}

fn bad_status(s: &Site<'_>, spoil: Spoil, code: cl_int) -> Result {
    let mut call = Binaries::of(s, &State::Built.reach(s)?, 1)?.into_call(s.context, &[s.device]);
    call.with_binary()?;
    spoil(&mut call);
    let mut status = Host::new(1);
    s.t.expect_error("loading a bad binary", &[code], || load_reporting(&mut call, &mut status))?;
    s.t.expect("binary_status", &status, Allowed::exactly(code))
}

fn other_context(s: &Site<'_>) -> Result {
    let context = Context::new(s.device, &Properties::default())?;
    let other = Site::new(s.t, &context, s.device)?;
    let program = reload(&other, &State::Built.reach(s)?)?;
    other.build(&program, "")?;
    expect_owners(&other, &program)?;
    State::Built.expect_working(&other, "the binary in another context", &program)
}
