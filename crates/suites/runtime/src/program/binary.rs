//! Binaries of objects, libraries and executables, fetched and loaded again.

use fixtures::constants::{ERROR_CODE, expect_constant};
use fixtures::features::LINKER;
use harness::cl::arg::{Null, Pointer};
use harness::cl::sys::*;
use harness::cl::{Device, Host, Info, POISON, Program, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Result, expect_guard};

use super::answers::{BINARY_TYPE, BUILD_STATUS, CONTEXT_AND_DEVICES, KERNEL_NAMES};
use super::arguments::{BinaryArguments, list_of};
use super::link::{CALLS_INNER, INNER, expect_both_kernels};
use super::state::{FIRST, State};
use super::toolchain::probe;
use super::{Toolchain, case, family_case};

pub const LOADS_AGAIN: Rule = Rule {
    id: "program.binary.loads_again",
    text: "The binary of an object, a library or an executable loads for its device, in any \
           context, and works as the original did.",
    section: api("clCreateProgramWithBinary"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const BINARIES: Rule = Rule {
    id: "program.binary.fetched",
    text: "A program that was compiled, linked, built or loaded gives a binary for each device, of \
           the size that CL_PROGRAM_BINARY_SIZES states.",
    section: api("CL_PROGRAM_BINARIES"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
};

const BAD_STATUS: Rule = Rule {
    id: "program.binary.bad_status",
    text: "A binary that is NULL, empty or not valid is refused, and its entry of binary_status \
           has the error too.",
    section: api("clCreateProgramWithBinary"),
    binds: Binds::Always,
    harm: Harm::InvalidCall,
    khronos: Khronos::Not,
};

/// Beyond each binary. It is a guard, and room for a reproducer whose driver gives a longer one.
const SPARE: usize = 1 << 16;

pub fn cases() -> Vec<Case> {
    let kinds = [
        of_kind(
            "object",
            State::Compiled,
            &["test_compiler:execute_after_serialize_reload_object"],
        ),
        of_kind(
            "library",
            State::Library,
            &["test_compiler:execute_after_serialize_reload_library"],
        ),
        of_kind("linked", State::Linked, &[]),
        of_kind("built", State::Built, &["test_api:binary_get", "test_api:binary_create"]),
    ];
    let others = [
        family_case("binary", "library_with_object", LOADS_AGAIN, library_with_object)
            .about("Links the binary of a library to an object that calls it, and runs both.")
            .requires([LINKER])
            .khronos("test_compiler:execute_after_serialize_reload_library"),
        family_case("binary", "after_each_step", LOADS_AGAIN, after_each_step)
            .about("Loads an object, a library made of that, and an executable made of that.")
            .also([BINARY_TYPE])
            .requires([LINKER])
            .khronos("test_compiler:program_binary_type"),
        bad("not_a_binary", BinaryArguments::pass_prose, CL_INVALID_BINARY)
            .about("Loads prose as a binary, and reads binary_status."),
        bad("zero_length", BinaryArguments::pass_zero_length, CL_INVALID_VALUE)
            .about("Loads a binary with a length of 0, and reads binary_status."),
        bad("null_binary", BinaryArguments::pass_null_binary, CL_INVALID_VALUE)
            .about("Loads a NULL binary, and reads binary_status."),
        case("binary_in_other_context", LOADS_AGAIN, other_context)
            .about("Loads the binary of an executable in another context, and runs it there.")
            .also([CONTEXT_AND_DEVICES]),
    ];
    kinds.into_iter().flatten().chain(others).collect()
}

#[track_caller]
fn of_kind(name: &str, state: State, claims: &[&str]) -> [Case; 3] {
    let (noun, twice) = (state.noun(), format!("{name}_twice"));
    let rules = [BINARIES, CONTEXT_AND_DEVICES, BUILD_STATUS, KERNEL_NAMES];
    let cases = [
        family_case("binary", name, LOADS_AGAIN, move |tc| round_trip(tc, state, false))
            .about(format!("Fetches the binary of {noun}, loads it and runs it."))
            .also(rules),
        family_case("binary", &twice, LOADS_AGAIN, move |tc| round_trip(tc, state, true))
            .about(format!("Loads the binary of {noun}, and then the binary of that program."))
            .also(rules),
        family_case("binary_type", name, BINARY_TYPE, move |tc| {
            tc.expect_binary_type(&tc.reloaded(&state.reach(tc)?)?, state.binary_type())
        })
        .about(format!("Loads the binary of {noun}, and asks for its type.")),
    ];
    cases.map(|case| {
        let case = claims.iter().copied().fold(case.requires(state.requirement()), Case::khronos);
        case.khronos("test_compiler:program_binary_type")
    })
}

fn expect_binary_status(tc: &Toolchain<'_>, status: &Host<cl_int>, code: cl_int) -> Result {
    let what = "binary_status of clCreateProgramWithBinary";
    expect_constant(tc.t, what, ERROR_CODE, status, Allowed::exactly(code))
}

#[track_caller]
fn bad(name: &str, change: fn(&mut BinaryArguments), code: cl_int) -> Case {
    family_case("binary_status", name, BAD_STATUS, move |tc| {
        let mut call = fetch(tc, &State::Built.reach(tc)?, &[&tc.device])?;
        call.create()?;
        change(&mut call);
        let mut status: Host<cl_int> = Host::new(1);
        call.binary_status = status.pointer();
        tc.t.expect_error("clCreateProgramWithBinary with a bad binary", &[code], || {
            call.create()
        })?;
        expect_binary_status(tc, &status, code)
    })
    .also([BINARIES])
    .call("clCreateProgramWithBinary")
    .provokes("clCreateProgramWithBinary", code)
}

/// The binaries of a program whose devices these are, as the arguments that load them again.
/// The case lists [`BINARIES`].
pub fn fetch(
    tc: &Toolchain<'_>,
    program: &Program,
    devices: &[&Device],
) -> Result<BinaryArguments> {
    let (t, query, bytes) = (tc.t, named!(CL_PROGRAM_BINARIES), size_of_val(devices));
    let mut sizes: Host<usize> = Host::new(devices.len());
    t.under(&BINARIES, || {
        t.expect_equal(
            format_args!("the size in bytes of {}", query.name),
            &program.info_size(query)?,
            &[bytes],
        )?;
        // SAFETY: the block has this room.
        unsafe { program.raw_info(named!(CL_PROGRAM_BINARY_SIZES), bytes, sizes.pointer(), Null) }?;
        let is_plausible = |_| Some(Allowed::between(1, i32::MAX as usize));
        let label = |index: usize| format!("the size of binary {index}");
        t.expect_each("CL_PROGRAM_BINARY_SIZES", &sizes, is_plausible, label)
    })?;
    let mut blocks: Vec<Host<u8>> =
        sizes.values().iter().map(|size| Host::new(size + SPARE)).collect();
    let binaries = list_of(blocks.iter_mut().map(Host::pointer));
    // SAFETY: each block has the room that the driver asked for.
    unsafe { program.raw_info(query, bytes, &binaries.array(), Null) }?;
    for (block, &size) in blocks.iter().zip(sizes.values()) {
        expect_guard("the bytes after a binary", block.view().slice(size..size + 64), POISON)?;
    }
    Ok(BinaryArguments {
        context: Pointer::of(tc.context()),
        device_list: list_of(devices.iter().copied()),
        lengths: Some(sizes),
        binaries,
        binary_status: Pointer::null(),
        blocks,
    })
}

fn round_trip(tc: &Toolchain<'_>, state: State, is_repeated: bool) -> Result {
    let original = match (state, is_repeated) {
        // The state's own build is not optimised, and its binary may be of another form.
        (State::Built, true) => tc.built(&probe(FIRST), tc.newest_language())?,
        _ => state.reach(tc)?,
    };
    state.expect_working(tc, "the original", &original)?;
    let finish = |what: &str, program: &Program| {
        if state.binary_type() == CL_PROGRAM_BINARY_TYPE_EXECUTABLE {
            tc.build(program, "")?;
            tc.expect_status(program, CL_BUILD_SUCCESS)?;
            tc.expect_kernel_names(program, &["probe"])?;
        }
        state.expect_working(tc, what, program)
    };

    let (mut call, mut status) = (fetch(tc, &original, &[&tc.device])?, Host::<cl_int>::new(1));
    call.binary_status = status.pointer();
    let loaded = call.create()?;
    // The new program must need neither any more.
    drop((original, call));
    tc.t.check_host_guards(&status)?;
    tc.t.go_on(expect_binary_status(tc, &status, CL_SUCCESS))?;
    tc.expect_context_and_device(&loaded)?;
    finish("the loaded binary", &loaded)?;

    if !is_repeated {
        return Ok(());
    }
    let again = fetch(tc, &loaded, &[&tc.device])?.create()?;
    finish("the binary of the loaded binary", &again)?;
    fetch(tc, &again, &[&tc.device]).map(drop)
}

fn library_with_object(tc: &Toolchain<'_>) -> Result {
    let library = tc.reloaded(&tc.linked([&tc.compiled(INNER, "")?], "-create-library")?)?;
    let caller = tc.compiled(CALLS_INNER, "")?;
    expect_both_kernels(tc, &tc.linked_with_empty_options(&[&caller, &library])?)
}

fn after_each_step(tc: &Toolchain<'_>) -> Result {
    let reload = |made: Program, kind: cl_program_binary_type| {
        tc.expect_binary_type(&made, kind)?;
        let loaded = tc.reloaded(&made)?;
        tc.expect_binary_type(&loaded, kind).map(|()| loaded)
    };
    let object = reload(tc.compiled(INNER, "")?, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT)?;
    let library = reload(tc.linked([&object], "-create-library")?, CL_PROGRAM_BINARY_TYPE_LIBRARY)?;
    let linked = tc.linked_with_empty_options(&[&tc.compiled(CALLS_INNER, "")?, &library])?;
    let executable = reload(linked, CL_PROGRAM_BINARY_TYPE_EXECUTABLE)?;
    tc.build(&executable, "")?;
    expect_both_kernels(tc, &executable)
}

fn other_context(tc: &Toolchain<'_>) -> Result {
    let other = Toolchain::apart(tc.t)?;
    let program = other.reloaded(&State::Built.reach(tc)?)?;
    other.build(&program, "")?;
    other.expect_context_and_device(&program)?;
    State::Built.expect_working(&other, "the binary in another context", &program)
}
