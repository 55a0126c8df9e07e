//! Programs from SPIR-V, and their specialisation constants.

use harness::cl::sys::*;
use harness::cl::{Host, Info, POISON, Program, named};
use harness::{Case, Requirement, Result};

use super::binary::reload;
use super::call::Call;
use super::needs::{IL, LINKER, version};
use super::site::{Route, probe};
use super::spirv::{self, BYTE, Constant, FLAG, FLOAT, INT, LONG, SET_FLAG, SHORT};
use super::state::expect_owners;
use super::{CREATING, QUERIES, SPECIALIZING, Site, case, plain_case, row};

/// For each build of one program, the values that are set before it.
type Builds = &'static [&'static [(Constant, u64)]];

const SETTINGS: [(&str, Builds); 9] = [
    ("bool", &[&[(FLAG, 1), (SET_FLAG, 0)]]),
    ("bool_from_any_value", &[&[(FLAG, 0x80)]]),
    ("uchar", &[&[(BYTE, 0xf1)]]),
    ("ushort", &[&[(SHORT, 0xfedc)]]),
    ("uint", &[&[(INT, 0x8765_4321)]]),
    ("float", &[&[(FLOAT, 0xc049_0fdb)]]),
    ("ulong", &[&[(LONG, 0x8123_4567_0abc_def0)]]),
    ("last_value_counts", &[&[(INT, 1), (BYTE, 9), (INT, 77_000)]]),
    ("kept_for_rebuild", &[&[(INT, 1), (SHORT, 2)], &[(INT, 90_000)], &[]]),
];

pub fn cases() -> Vec<Case> {
    let setting = |(name, builds): (&str, Builds)| {
        row("specialization", name, SPECIALIZING, move |s| specialize(s, builds))
            .requires([version(2, 2), IL])
            .requires((builds[0][0].0 == LONG).then_some(Requirement::Int64))
    };
    let others = [
        row("il", "build", CREATING, |s| run(s, Route::Build, "")).requires([IL]),
        row("il", "compile_and_link", CREATING, |s| run(s, Route::CompileAndLink, ""))
            .requires([IL, LINKER]),
        row("il", "ignored_options", CREATING, |s| {
            run(s, Route::Build, "-D probe=other -w -cl-std=CL1.2")
        })
        .requires([IL]),
        case("il_binary", CREATING, through_binary).requires([IL]),
        plain_case("il_of_source", QUERIES, no_module).requires([version(2, 1)]),
    ];
    SETTINGS.map(setting).into_iter().chain(others).collect()
}

pub fn module(s: &Site<'_>) -> Result<Vec<u8>> {
    let address_bits = s.device.get(named!(CL_DEVICE_ADDRESS_BITS))?;
    Ok(spirv::module(address_bits, s.t.has(Requirement::Int64)?))
}

pub fn from_module(s: &Site<'_>) -> Result<Program> {
    Ok(Program::from_il(s.context, &module(s)?)?)
}

/// What the module's probe counts from when nothing is set.
pub fn default_sum() -> u32 {
    spirv::sum(|constant| constant.default)
}

pub fn setting(program: &Program, constant: Constant, bits: u64) -> Call {
    let mut call = Call::on(program);
    call.count = constant.id;
    call.set_data(&bits.to_le_bytes()[..constant.bytes]);
    call
}

fn run(s: &Site<'_>, route: Route, options: &str) -> Result {
    let (program, module) = (from_module(s)?, module(s)?);
    expect_owners(s, &program)?;
    s.expect_status(&program, CL_BUILD_NONE)?;
    let query = named!(CL_PROGRAM_IL);
    s.expect_size("the size of CL_PROGRAM_IL", &program.info_size(query)?, module.len())?;
    s.t.expect_equal("CL_PROGRAM_IL", &program.info_list::<u8>(query)?, &module)?;
    let executable = s.executable(&program, route, options)?;
    s.expect_binary_type(&executable, CL_PROGRAM_BINARY_TYPE_EXECUTABLE)?;
    s.expect_kernel_names(&executable, &["probe"])?;
    s.expect_probe("the module", &executable, default_sum())
}

fn through_binary(s: &Site<'_>) -> Result {
    let program = reload(s, &s.executable(&from_module(s)?, Route::Build, "")?)?;
    s.build(&program, "")?;
    s.expect_probe("the module's binary", &program, default_sum())
}

fn no_module(s: &Site<'_>) -> Result {
    let program = s.source(&probe(1))?;
    let (mut room, mut size): (Host<u8>, Host<usize>) = (Host::new(32), Host::new(1));
    // SAFETY: the blocks have this room.
    unsafe { program.raw_info(named!(CL_PROGRAM_IL), 32, room.pointer(), size.pointer()) }?;
    s.expect_size("the size of CL_PROGRAM_IL of a source", &size, 0)?;
    s.t.expect_equal("the room for it", &room, &[POISON; 32])
}

fn specialize(s: &Site<'_>, builds: Builds) -> Result {
    let (program, mut so_far) = (from_module(s)?, Vec::new());
    for (number, values) in builds.iter().enumerate() {
        for &(constant, bits) in *values {
            let mut value = Host::of(&bits.to_le_bytes()[..constant.bytes]);
            let mut call = setting(&program, constant, bits);
            call.data = value.pointer();
            call.specialize()?;
            // The driver must have taken a copy.
            value.write(0, &[POISON; 8][..constant.bytes]);
            so_far.push((constant, bits));
        }
        s.build(&program, "")?;
        let latest = |wanted: Constant| {
            so_far
                .iter()
                .rfind(|(constant, _)| *constant == wanted)
                .map_or(wanted.default, |set| set.1)
        };
        s.expect_probe(&format!("build {}", number + 1), &program, spirv::sum(latest))?;
    }
    Ok(())
}
