//! A pipe on any device that reports a size for packets. The other cases ask the compiler's features.

use harness::cl::sys::*;
use harness::cl::{Info, Version, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Feature, Language, Requirement, Result, Source, Test};

use super::transfer::khronos_tests;
use super::ways::Way;
use super::{line, new_pipe};
use crate::common::claiming;

const USABLE: Rule = Rule {
    id: "pipe.reported_is_usable",
    text: "Where CL_DEVICE_PIPE_MAX_PACKET_SIZE is not 0, a kernel can write to a pipe.",
    section: api("CL_DEVICE_PIPE_MAX_PACKET_SIZE"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const PACKETS: Requirement = Requirement::Feature(&Feature {
    name: "a size for the packets of pipes",
    is_there: |device, version| {
        Ok(version >= Version(2, 0)
            && device.get::<cl_uint>(named!(CL_DEVICE_PIPE_MAX_PACKET_SIZE))? > 0)
    },
});

const KERNEL: &str = "kernel void OWN(put)(write_only pipe int p, global int *code) {
    int packet = 7;
    *code = write_pipe(p, &packet);
}";

const OTHER_TESTS: &str = "pipe_info pipe_max_args pipe_max_packet_size pipe_max_active_reservations \
    pipe_query_functions pipe_readwrite_errors pipe_subgroups_divergence";

pub fn cases() -> Vec<Case> {
    let case = Case::new("pipe.reported", USABLE, run)
        .about("Writes one packet to a pipe, whatever features of OpenCL C the device lists.")
        .family("pipe.transfer")
        .requires([PACKETS])
        .program(Source::new(KERNEL).language(Language::C20).apart());
    let case = Way::ALL.into_iter().flat_map(khronos_tests).fold(case, Case::khronos);
    vec![claiming(case, "test_pipes", OTHER_TESTS)]
}

fn run(t: &Test<'_>) -> Result {
    let kernel = t.must_accept(&USABLE, || t.kernel("put"))?;
    let (pipe, code) = (new_pipe(t, size_of::<i32>(), 4)?, t.output::<i32>(1)?);
    t.launch(&kernel, &line(1, 1), &[&pipe, &code])?;
    t.expect("write_pipe to an empty pipe", &t.read(&code)?, Allowed::exactly(0))
}
