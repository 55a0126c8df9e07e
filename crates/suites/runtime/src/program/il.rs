//! Programs from SPIR-V, and their specialization constants.

use fixtures::features::{LINKER, V2_1, V2_2};
use fixtures::query::{Answer, expect_untouched};
use harness::cl::arg::Pointer;
use harness::cl::sys::*;
use harness::cl::{Host, Info, POISON, Program, Version, named};
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result};

use super::answers::{BINARY_TYPE, BUILD_STATUS, CONTEXT_AND_DEVICES, KERNEL_NAMES};
use super::arguments::SpecializationArguments;
use super::binary::{BINARIES, LOADS_AGAIN, fetch};
use super::spirv::{self, BYTE, Constant, FLAG, FLOAT, INT, LONG, SET_FLAG, SHORT};
use super::toolchain::{Steps, probe};
use super::{Toolchain, case, case_without_compiler, family_case};

const MODULE_RUNS: Rule = Rule {
    id: "program.il.runs",
    text: "A SPIR-V module can be built, or compiled and linked, with the default values of its \
           specialization constants.",
    section: api("clCreateProgramWithIL"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const OPTIONS_ARE_IGNORED: Rule = Rule {
    id: "program.il.ignored_options",
    text: "The options for the preprocessor, warnings and the language do nothing to a module.",
    section: api("compiler-options"),
    khronos: Khronos::Not,
    ..MODULE_RUNS
};

const IL_QUERY: Rule = Rule {
    id: "program.il.query",
    text: "CL_PROGRAM_IL gives the bytes of a module, and for a source a size of 0 and no bytes.",
    section: api("CL_PROGRAM_IL"),
    harm: Harm::Detail,
    ..MODULE_RUNS
};

const VALUE_IS_USED: Rule = Rule {
    id: "program.specialization.value",
    text: "A build uses a copy of the value that was set for a specialization constant, and any \
           value but 0 makes a boolean true.",
    section: api("clSetProgramSpecializationConstant"),
    ..MODULE_RUNS
};

const LATEST_VALUE: Rule = Rule {
    id: "program.specialization.latest",
    text: "Each build uses the latest value of a specialization constant, whether it was set \
           before or after an earlier build.",
    khronos: Khronos::Not,
    ..VALUE_IS_USED
};

fixtures::features! {
    pub IL "SPIR-V 1.0" |device, version| Ok(version >= Version(2, 1) && device
        .text(named!(CL_DEVICE_IL_VERSION))?
        .split_whitespace()
        .any(|name| name == "SPIR-V_1.0"));
}

/// For each build of one program, the bits that constants are set to before it.
type Builds = &'static [&'static [(Constant, u64)]];

pub fn cases() -> Vec<Case> {
    let rebuilds: Builds = &[&[(INT, 1), (SHORT, 2)], &[(INT, 90_000)], &[]];
    vec![
        specialized("bool", VALUE_IS_USED, &[&[(FLAG, 1), (SET_FLAG, 0)]])
            .about("Sets one boolean constant to true, and another to false."),
        specialized("bool_from_any_value", VALUE_IS_USED, &[&[(FLAG, 0x80)]])
            .about("Sets a boolean constant from the byte 0x80."),
        specialized("uchar", VALUE_IS_USED, &[&[(BYTE, 0xf1)]]).about("Sets a constant of 8 bits."),
        specialized("ushort", VALUE_IS_USED, &[&[(SHORT, 0xfedc)]])
            .about("Sets a constant of 16 bits."),
        specialized("uint", VALUE_IS_USED, &[&[(INT, 0x8765_4321)]])
            .about("Sets a constant of 32 bits."),
        specialized("float", VALUE_IS_USED, &[&[(FLOAT, 0xc049_0fdb)]])
            .about("Sets a float constant."),
        specialized("ulong", VALUE_IS_USED, &[&[(LONG, 0x8123_4567_0abc_def0)]])
            .about("Sets a constant of 64 bits.")
            .requires([Requirement::Int64]),
        specialized("last_value_counts", LATEST_VALUE, &[&[(INT, 1), (BYTE, 9), (INT, 77_000)]])
            .about("Sets one constant twice before a build."),
        specialized("kept_for_rebuild", LATEST_VALUE, rebuilds)
            .about("Builds three times: after setting two constants, one of them, and none."),
        run("build", MODULE_RUNS, Steps::Build, ""),
        run("compile_and_link", MODULE_RUNS, Steps::CompileAndLink, "").requires([LINKER]),
        run(
            "ignored_options",
            OPTIONS_ARE_IGNORED,
            Steps::Build,
            "-D probe=other -w -cl-std=CL1.2",
        ),
        case("il_binary", LOADS_AGAIN, through_binary)
            .about("Builds a SPIR-V module, loads its binary and runs that.")
            .also([BINARIES])
            .requires([IL]),
        case_without_compiler("il_of_source", IL_QUERY, no_module)
            .about("Asks a program from source for CL_PROGRAM_IL.")
            .requires([V2_1]),
    ]
}

pub fn module(tc: &Toolchain<'_>) -> Result<Vec<u8>> {
    let address_bits = tc.device.get(named!(CL_DEVICE_ADDRESS_BITS))?;
    Ok(spirv::module(address_bits, tc.t.has(Requirement::Int64)?))
}

pub fn from_module(tc: &Toolchain<'_>) -> Result<Program> {
    Ok(Program::from_il(tc.context(), &module(tc)?)?)
}

/// What the module's probe counts from when nothing is set.
pub fn default_sum() -> u32 {
    spirv::sum(|constant| constant.default)
}

pub fn setting(program: &Program, constant: Constant, bits: u64) -> SpecializationArguments {
    SpecializationArguments {
        program: Pointer::of(program),
        spec_id: constant.id,
        spec_size: constant.bytes,
        spec_value: Some(Host::of(&bits.to_le_bytes()[..constant.bytes])),
    }
}

#[track_caller]
fn run(name: &str, rule: Rule, steps: Steps, options: &'static str) -> Case {
    family_case("il", name, rule, move |tc| {
        let (program, module) = (from_module(tc)?, module(tc)?);
        tc.expect_context_and_device(&program)?;
        tc.expect_status(&program, CL_BUILD_NONE)?;
        tc.check(&IL_QUERY, || {
            Answer::ask(tc.t, &program, named!(CL_PROGRAM_IL))?.is_list(&module)
        })?;
        let executable = tc.executable(&program, steps, options)?;
        tc.expect_binary_type(&executable, CL_PROGRAM_BINARY_TYPE_EXECUTABLE)?;
        tc.expect_kernel_names(&executable, &["probe"])?;
        tc.expect_probe("the module", &executable, default_sum())
    })
    .about(format!("{} a SPIR-V module with the options {options:?}, and runs it.", steps.verbs()))
    .also([CONTEXT_AND_DEVICES, BUILD_STATUS, IL_QUERY, BINARY_TYPE, KERNEL_NAMES])
    .requires([IL])
}

fn through_binary(tc: &Toolchain<'_>) -> Result {
    let built = tc.executable(&from_module(tc)?, Steps::Build, "")?;
    let program = fetch(tc, &built, &[&tc.device])?.create()?;
    drop(built);
    tc.build(&program, "")?;
    tc.expect_probe("the module's binary", &program, default_sum())
}

fn no_module(tc: &Toolchain<'_>) -> Result {
    let program = tc.source(&probe(1))?;
    let (mut room, mut size): (Host<u8>, Host<usize>) = (Host::new(32), Host::new(1));
    // SAFETY: the blocks have this room.
    unsafe { program.raw_info(named!(CL_PROGRAM_IL), 32, room.pointer(), size.pointer()) }?;
    tc.t.go_on(tc.t.expect_equal("the size in bytes of CL_PROGRAM_IL of a source", &size, &[0]))?;
    expect_untouched(tc.t, "the buffer for CL_PROGRAM_IL of a source", room.view())
}

#[track_caller]
fn specialized(name: &str, rule: Rule, builds: Builds) -> Case {
    family_case("specialization", name, rule, move |tc| specialize(tc, builds))
        .call("clSetProgramSpecializationConstant")
        .requires([V2_2, IL])
}

fn specialize(tc: &Toolchain<'_>, builds: Builds) -> Result {
    let (program, mut so_far) = (from_module(tc)?, Vec::new());
    for (number, values) in builds.iter().enumerate() {
        for &(constant, bits) in *values {
            let mut call = setting(&program, constant, bits);
            call.set()?;
            // The driver must have taken a copy.
            let poison = &[POISON; 8][..constant.bytes];
            call.spec_value.iter_mut().for_each(|value| value.write(0, poison));
            so_far.push((constant, bits));
        }
        tc.build(&program, "")?;
        let latest = |wanted: Constant| {
            let set = so_far.iter().rfind(|(constant, _)| *constant == wanted);
            set.map_or(wanted.default, |(_, bits)| *bits)
        };
        let what = format!("build {}", number + 1);
        tc.t.go_on(tc.expect_probe(&what, &program, spirv::sum(latest)))?;
    }
    Ok(())
}
