//! As many active reservations as the device advertises.

use harness::cl::sys::*;
use harness::cl::{Info, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Buffer, Case, Demand, Depth, Result, Test, Value};

use super::packets::Packet;
use super::sorted::expect_runs;
use super::ways::Way;
use super::{End, Ends, line, new_pipe};

const ACTIVE_RESERVATIONS: Rule = Rule {
    id: "pipe.active_reservations",
    text: "CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS reservations can be open on a pipe at once, and \
           each keeps its own packets until it is committed.",
    section: api("CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const LENGTH: usize = 3;

#[track_caller]
fn case(way: Way, name: &str, backwards: bool) -> Case {
    let body = move |t: &Test<'_>| run(t, way, backwards);
    let source = way.source(|| include_str!("reservations.cl").into());
    let (who, order) = (way.name().replace('_', "-"), name.replace('_', " "));
    way.case("reservations", &format!("{}.{name}", way.name()), ACTIVE_RESERVATIONS, body)
        .about(format!("Has a {who} hold as many reservations as it may, and commit them {order}."))
        .program(source.define("LENGTH", LENGTH))
}

pub fn cases() -> Vec<Case> {
    vec![
        case(Way::WorkItem, "in_order", false).khronos("test_pipes:pipe_max_active_reservations"),
        case(Way::WorkItem, "backwards", true),
        case(Way::WorkGroup, "in_order", false),
    ]
}

fn run(t: &Test<'_>, way: Way, backwards: bool) -> Result {
    let (ends, mut rng) = (Ends::of(t)?, t.rng(0));
    let advertised: cl_uint = t.device.get(named!(CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS))?;
    let items = if way == Way::WorkItem { 1 } else { ends.widest(t)?.min(5) };
    let most = if t.depth < Depth::Full { 1 << 17 } else { 1 << 20 };
    let count = (advertised as usize).clamp(1, most / items);

    let id_bytes = t.output::<u32>(1)?;
    t.launch(&t.kernel("measure")?, &line(1, 1), &[&id_bytes])?;
    let id_bytes = t.read(&id_bytes)?;
    t.expect("sizeof(reserve_id_t)", &id_bytes, Allowed::between(1, 4096))?;
    let ids = t.output::<u8>(count * items * id_bytes.values()[0] as usize)?;
    let pipe = new_pipe(t, size_of::<u32>(), count * LENGTH)?;
    let launch = |end: End, packets: &Buffer<u8>| {
        let (wanted, backwards) = (Value(count as u32), Value(u32::from(backwards)));
        let made = t.output::<u32>(1)?;
        t.launch(
            ends.at(end),
            &line(1, items),
            &[&pipe, packets, &ids, &wanted, &backwards, &made],
        )?;
        let what = format!("the number of reservations to {} that were held at once", end.verb());
        t.expect(what, &t.read(&made)?, Allowed::exactly(wanted.0))
    };
    let launch = |end: End, packets: &Buffer<u8>| {
        let demand =
            Demand::of_launch("CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS", count, advertised as usize);
        t.at_limit(demand, || launch(end, packets))
    };
    // The second round needs every commit of the first to have worked.
    for round in 0..2 {
        let sent = Packet::word().random(count * LENGTH, &mut rng);
        let came = t.output::<u8>(sent.len())?;
        launch(End::Write, &t.input(&sent)?)?;
        launch(End::Read, &came)?;
        let (what, came) = (format!("the packets of round {round}"), t.read(&came)?);
        // A reservation may take its place when it is made, or when it is committed.
        match backwards {
            true => expect_runs(t, what, came, &sent, &Packet::word().mask, LENGTH),
            false => t.expect_equal(what, &came, &sent),
        }?;
    }
    t.check_guards(&ids)
}
