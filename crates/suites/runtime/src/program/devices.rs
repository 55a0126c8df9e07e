//! Programs in a context of two devices.

use harness::cl::arg::{Null, Properties};
use harness::cl::sys::*;
use harness::cl::{Context, Info, Program, named};
use harness::oracle::Allowed;
use harness::{Case, Listing, Result};

use super::binary::{Binaries, reload};
use super::call::Call;
use super::needs::LINKER;
use super::pair::{Kind, Pair};
use super::site::probe;
use super::state::expect_owners;
use super::{BUILDING, Declare, Site, case};

type Body = fn(&[Site<'_>; 2]) -> Result;

const BODIES: [(&str, Body); 7] = [
    ("listed", listed),
    ("build_for_all", build_for_all),
    ("options_for_each", options_for_each),
    ("link_for_all", link_for_all),
    ("binaries", binaries),
    ("binary_for_one", binary_for_one),
    ("unequal_kernels", unequal_kernels),
];

pub fn cases() -> Vec<Case> {
    let of_kind = |(segment, kind): (&str, Kind)| {
        BODIES.map(|(name, body)| {
            let case =
                case(&format!("{segment}.{name}"), BUILDING, move |s| on_pair(s, kind, body))
                    .family(format!("program.two_devices.{name}"))
                    .requires([kind.needs()]);
            match name {
                "listed" => case.claiming("get_program_info_mult_devices"),
                "link_for_all" => case.requires([LINKER]),
                "unequal_kernels" => case.provokes("clCreateKernel", CL_INVALID_KERNEL_DEFINITION),
                _ => case,
            }
        })
    };
    [("two_devices", Kind::Roots), ("sub_devices", Kind::SubDevices)]
        .into_iter()
        .flat_map(of_kind)
        .collect()
}

fn on_pair(s: &Site<'_>, kind: Kind, body: Body) -> Result {
    let pair = Pair::new(s, kind)?;
    let (context, [first, second]) = (pair.context()?, pair.both());
    body(&[Site::new(s.t, &context, first)?, Site::new(s.t, &context, second)?])
}

fn expect_everywhere(sites: &[Site<'_>; 2], program: &Program, firsts: [u32; 2]) -> Result {
    for (index, (s, first)) in sites.iter().zip(firsts).enumerate() {
        s.expect_status(program, CL_BUILD_SUCCESS)?;
        s.expect_probe(&format!("device {index}"), program, first)?;
    }
    Ok(())
}

/// The program's devices, which must be the two.
fn devices_of([s, other]: &[Site<'_>; 2], program: &Program) -> Result<Listing> {
    let count = program.info(named!(CL_PROGRAM_NUM_DEVICES))?;
    s.t.expect("CL_PROGRAM_NUM_DEVICES", &count, Allowed::exactly(2))?;
    let mut listing = Listing { count, ..Listing::new(2) };
    let (query, bytes) = (named!(CL_PROGRAM_DEVICES), 2 * size_of::<cl_device_id>());
    // SAFETY: the list has this room.
    unsafe { program.raw_info(query, bytes, listing.handles.pointer(), Null) }?;
    let at = usize::from(listing.listed()[0] != s.device.as_ref().raw as usize);
    for (index, device) in [(at, s.device), (1 - at, other.device)] {
        let entry = listing.handles.view().slice(index..index + 1);
        s.t.expect_pointer("an entry of CL_PROGRAM_DEVICES", entry, device)?;
    }
    Ok(listing)
}

fn listed(sites: &[Site<'_>; 2]) -> Result {
    devices_of(sites, &sites[0].source(&probe(1))?).map(drop)
}

fn build_for_all(sites: &[Site<'_>; 2]) -> Result {
    let program = sites[0].source(&probe(21))?;
    sites[0].logged(&program, Call::on(&program).build())?;
    expect_everywhere(sites, &program, [21, 21])
}

/// A program that counts from 100 on the first device, and from 200 on the second.
fn built_apart([s, other]: &[Site<'_>; 2]) -> Result<Program> {
    let program = s.built(&probe("FIRST"), "-D FIRST=100")?;
    other.expect_status(&program, CL_BUILD_NONE)?;
    other.build(&program, "-D FIRST=200").map(|()| program)
}

fn options_for_each(sites: &[Site<'_>; 2]) -> Result {
    let program = built_apart(sites)?;
    expect_everywhere(sites, &program, [100, 200])?;
    sites[0].expect_record(&program, CL_BUILD_SUCCESS, "-D FIRST=100")?;
    sites[1].expect_record(&program, CL_BUILD_SUCCESS, "-D FIRST=200")
}

fn link_for_all(sites: &[Site<'_>; 2]) -> Result {
    let object = sites[0].source(&probe(22))?;
    sites[0].logged(&object, Call::on(&object).compile())?;
    let program = Call::on(sites[0].context).items([&object]).link()?;
    expect_everywhere(sites, &program, [22, 22])
}

fn binaries(sites: &[Site<'_>; 2]) -> Result {
    let (s, original) = (&sites[0], sites[0].source(&probe(23))?);
    s.logged(&original, Call::on(&original).build())?;
    let mut devices = [s.device, sites[1].device];
    if devices_of(sites, &original)?.listed()[0] != s.device.as_ref().raw as usize {
        devices.reverse();
    }
    let program = Binaries::of(s, &original, 2)?.into_call(s.context, &devices).with_binary()?;
    s.logged(&program, Call::on(&program).build())?;
    expect_everywhere(sites, &program, [23, 23])
}

/// A program from a binary has only the devices that it was given.
fn binary_for_one([_, s]: &[Site<'_>; 2]) -> Result {
    let context = Context::new(s.device, &Properties::default())?;
    let program = reload(s, &Site::new(s.t, &context, s.device)?.built(&probe(24), "")?)?;
    expect_owners(s, &program)?;
    s.logged(&program, Call::on(&program).build())?;
    s.expect_probe("the binary", &program, 24)
}

fn unequal_kernels([s, other]: &[Site<'_>; 2]) -> Result {
    let text = probe(25) + "kernel void varying(global uint *out MORE) { *out = 1; }\n";
    let program = s.built(&text, "-D MORE=")?;
    other.build(&program, "-D MORE=,uint(extra)")?;
    s.expect_probe("the kernel that is the same on both", &program, 25)?;
    let what = "a kernel with one parameter on one device, and two on the other";
    s.t.expect_error(what, &[CL_INVALID_KERNEL_DEFINITION], || program.kernel(c"varying"))
}
