//! Programs in a context of two devices.

use fixtures::Site;
use fixtures::devices::{Devices, Fit, context_of, has_peer};
use fixtures::features::{LINKER, TWO_SUB_DEVICES};
use fixtures::query::expect_value;
use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::cl::{Device, Host, Info, Program, Version, named};
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Test};

use super::answers::{BUILD_LOG, BUILD_STATUS, CONTEXT_AND_DEVICES};
use super::arguments::BuildArguments;
use super::binary::{BINARIES, LOADS_AGAIN, fetch};
use super::link::ALL_DEVICES;
use super::toolchain::probe;
use super::{Toolchain, case};

const BUILT_APART: Rule = Rule {
    id: "program.devices.built_apart",
    text: "Each device of a program has its own executable and options, which a build for another \
           device leaves alone.",
    section: api("clBuildProgram"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const SAME_DEFINITION: Rule = Rule {
    id: "program.devices.kernel_definition",
    text: "clCreateKernel gives CL_INVALID_KERNEL_DEFINITION for a kernel whose parameters differ \
           between devices.",
    section: api("clCreateKernel"),
    harm: Harm::InvalidCall,
    ..BUILT_APART
};

/// A peer of the same version, which can link.
const ALIKE: Fit = |device, peer| {
    let version =
        |device: &Device| device.text(named!(CL_DEVICE_VERSION)).map(|text| Version::parse(&text));
    Ok(version(peer)? == version(device)? && LINKER.is_met_by(peer)?)
};

fixtures::features! {
    PEER_ALIKE OnlyFor "a platform with a second device like this one"
        |device, _| has_peer(device, ALIKE);
}

/// Where two devices come from.
#[derive(Clone, Copy)]
pub struct DeviceSupply {
    pub requirement: Requirement,
    pub find: fn(&Test<'_>) -> Result<Devices>,
}

pub const PEERS: DeviceSupply =
    DeviceSupply { requirement: PEER_ALIKE, find: |t| Devices::with_peers(t, ALIKE) };
pub const SUB_DEVICES: DeviceSupply =
    DeviceSupply { requirement: TWO_SUB_DEVICES, find: Devices::sub_devices };

type Both<'a> = [Toolchain<'a>; 2];

pub fn cases() -> Vec<Case> {
    [("two_devices", PEERS), ("sub_devices", SUB_DEVICES)].into_iter().flat_map(cases_of).collect()
}

fn cases_of(kind: (&str, DeviceSupply)) -> [Case; 7] {
    [
        on_two(kind, "listed", CONTEXT_AND_DEVICES, listed)
            .about("Asks a program of a context of two devices for its devices.")
            .khronos("test_compiler:get_program_info_mult_devices"),
        on_two(kind, "build_for_all", ALL_DEVICES, build_for_all)
            .about("Builds with no list of devices, and runs the kernel on both.")
            .also([BUILD_STATUS]),
        on_two(kind, "options_for_each", BUILT_APART, options_for_each)
            .about("Builds for each of two devices with other options, and runs on both.")
            .also([BUILD_STATUS, BUILD_LOG]),
        on_two(kind, "link_for_all", ALL_DEVICES, link_for_all)
            .about("Compiles and links with no list of devices, and runs the kernel on both.")
            .also([BUILD_STATUS])
            .requires([LINKER]),
        on_two(kind, "binaries", LOADS_AGAIN, binaries)
            .about("Fetches the binaries for two devices, loads them together and runs on both.")
            .also([CONTEXT_AND_DEVICES, BINARIES, BUILD_STATUS]),
        on_two(kind, "binary_for_one", LOADS_AGAIN, binary_for_one)
            .about(
                "Loads a binary for the second of two devices, asks for its devices and runs it.",
            )
            .also([CONTEXT_AND_DEVICES]),
        on_two(kind, "unequal_kernels", SAME_DEFINITION, unequal_kernels)
            .about("Makes a kernel that has one parameter on one device, and two on the other.")
            .also([BUILT_APART])
            .provokes("clCreateKernel", CL_INVALID_KERNEL_DEFINITION),
    ]
}

#[track_caller]
fn on_two(
    (prefix, supply): (&str, DeviceSupply),
    name: &str,
    rule: Rule,
    body: fn(&Both<'_>) -> Result,
) -> Case {
    case(&format!("{prefix}.{name}"), rule, move |tc| {
        let devices = (supply.find)(tc.t)?;
        let first = Site::new(context_of(&devices[..2])?, &devices[0])?;
        let second = first.on(&devices[1])?;
        body(&[first, second].map(|site| Toolchain { t: tc.t, site }))
    })
    .family(format!("program.two_devices.{name}"))
    .requires([supply.requirement])
}

fn expect_everywhere(both: &Both<'_>, program: &Program, firsts: [u32; 2]) -> Result {
    for (index, (tc, first)) in both.iter().zip(firsts).enumerate() {
        tc.expect_status(program, CL_BUILD_SUCCESS)?;
        tc.t.go_on(tc.expect_probe(&format!("device {index}"), program, first))?;
    }
    Ok(())
}

/// The two devices, in the order in which the program lists them.
fn devices_of<'b>([tc, other]: &'b Both<'_>, program: &Program) -> Result<[&'b Device; 2]> {
    tc.t.under(&CONTEXT_AND_DEVICES, || {
        expect_value(tc.t, program, named!(CL_PROGRAM_NUM_DEVICES), 2u32)?;
        let (mut listed, bytes) = (Host::<usize>::new(2), 2 * size_of::<cl_device_id>());
        // SAFETY: the list has this room.
        unsafe { program.raw_info(named!(CL_PROGRAM_DEVICES), bytes, listed.pointer(), Null) }?;
        let mut devices = [&tc.device, &other.device];
        if listed.values()[0] != tc.device.as_ref().raw as usize {
            devices.reverse();
        }
        for (index, device) in devices.into_iter().enumerate() {
            let entry = listed.view().slice(index..index + 1);
            tc.t.expect_pointer("an entry of CL_PROGRAM_DEVICES", entry, device)?;
        }
        Ok(devices)
    })
}

fn listed(both: &Both<'_>) -> Result {
    devices_of(both, &both[0].source(&probe(1))?).map(drop)
}

fn build_all(tc: &Toolchain<'_>, program: &Program) -> Result {
    tc.logged(program, BuildArguments::on(program).build())
}

fn build_for_all(both: &Both<'_>) -> Result {
    let program = both[0].source(&probe(21))?;
    build_all(&both[0], &program)?;
    expect_everywhere(both, &program, [21, 21])
}

fn options_for_each(both @ [tc, other]: &Both<'_>) -> Result {
    let program = tc.built(&probe("FIRST"), "-D FIRST=100")?;
    other.expect_status(&program, CL_BUILD_NONE)?;
    other.build(&program, "-D FIRST=200")?;
    expect_everywhere(both, &program, [100, 200])?;
    tc.expect_build_info(&program, CL_BUILD_SUCCESS, (&BUILT_APART, "-D FIRST=100"))?;
    other.expect_build_info(&program, CL_BUILD_SUCCESS, (&BUILT_APART, "-D FIRST=200"))
}

fn link_for_all(both @ [tc, _]: &Both<'_>) -> Result {
    let object = tc.source(&probe(22))?;
    tc.logged(&object, BuildArguments::on(&object).compile())?;
    expect_everywhere(both, &BuildArguments::on(tc.context()).inputs([&object]).link()?, [22, 22])
}

fn binaries(both @ [tc, _]: &Both<'_>) -> Result {
    let original = tc.source(&probe(23))?;
    build_all(tc, &original)?;
    let program = fetch(tc, &original, &devices_of(both, &original)?)?.create()?;
    build_all(tc, &program)?;
    expect_everywhere(both, &program, [23, 23])
}

/// A program from a binary has only the devices that it was given.
fn binary_for_one([_, tc]: &Both<'_>) -> Result {
    let alone = Toolchain { t: tc.t, site: Site::new(context_of(&[tc.device])?, &tc.device)? };
    let program = tc.reloaded(&alone.built(&probe(24), "")?)?;
    tc.expect_context_and_device(&program)?;
    build_all(tc, &program)?;
    tc.expect_probe("the binary", &program, 24)
}

fn unequal_kernels([tc, other]: &Both<'_>) -> Result {
    let text = probe(25) + "kernel void varying(global uint *out MORE) { *out = 1; }\n";
    let program = tc.built(&text, "-D MORE=")?;
    other.build(&program, "-D MORE=,uint(extra)")?;
    tc.check(&BUILT_APART, || {
        tc.expect_probe("the kernel that is the same on both", &program, 25)
    })?;
    let what = "a kernel with one parameter on one device, and two on the other";
    tc.t.expect_error(what, &[CL_INVALID_KERNEL_DEFINITION], || program.kernel(c"varying"))
}
