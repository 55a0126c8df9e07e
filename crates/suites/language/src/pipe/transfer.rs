//! Many items fill pipes and many drain them. Every run of packets must come once, and whole.

use harness::cl::sys::*;
use harness::cl::{Info, Mem, named};
use harness::oracle::{Allowed, Type};
use harness::rules::prelude::*;
use harness::{
    Argument, Buffer, Case, Demand, Depth, Effort, Requirement, Result, Source, Test, Value,
};

use super::packets::Packet;
use super::sorted::expect_runs;
use super::ways::Way;
use super::{End, Ends, line, new_pipe};
use crate::common::text::section;

const PLAIN: Rule = Rule {
    id: "pipe.transfer",
    text: "Each packet that write_pipe puts into a pipe comes out of read_pipe exactly once and \
           unchanged, and both return 0.",
    section: opencl_c("built-in-pipe-read-and-write-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const BY_WORK_ITEM: Rule = Rule {
    id: "pipe.work_item_reservation",
    text: "A reservation by a work-item succeeds if there are room or packets for it, and its \
           packets pass through the pipe once, together and in the order of their indices.",
    section: opencl_c("built-in-pipe-read-and-write-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const BY_WORK_GROUP: Rule = Rule {
    id: "pipe.work_group_reservation",
    text: "work_group_reserve_write_pipe and _read_pipe give a whole work-group one reservation, \
           whose packets pass through the pipe once, together and in the order of their indices.",
    section: opencl_c("built-in-work-group-pipe-read-and-write-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const BY_SUB_GROUP: Rule = Rule {
    id: "pipe.sub_group_reservation",
    text: "sub_group_reserve_write_pipe and _read_pipe give a whole sub-group one reservation, \
           whose packets pass through the pipe once, together and in the order of their indices.",
    section: opencl_c("table-pipe-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const SUB_GROUPS_IN_CORE: Rule = Rule {
    id: "pipe.sub_groups_in_core",
    text: "A device that has pipes and sub-groups has the pipe functions of sub-groups, even \
           without cl_khr_subgroups.",
    section: opencl_c("table-pipe-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const REUSE: Rule = Rule {
    id: "pipe.room_is_reused",
    text: "The room of packets that have been read can be written again, so a pipe carries more \
           packets in all than it holds at once.",
    section: opencl_c("built-in-pipe-read-and-write-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const MAXIMA: Rule = Rule {
    id: "pipe.maxima",
    text: "Packets arrive unchanged through CL_DEVICE_MAX_PIPE_ARGS pipes of one kernel, and at \
           the size of CL_DEVICE_PIPE_MAX_PACKET_SIZE.",
    section: api("CL_DEVICE_MAX_PIPE_ARGS"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const UNHINTED: &str = "one_pipe";
const MOST_BYTES: usize = 32 << 20;
const MOST_PACKET_BYTES: usize = 1 << 20;

/// How the pipes of a case are used.
#[derive(Clone, Copy)]
struct Use {
    way: Way,
    /// If a pipe is a little larger than one round, a second one wraps around its end.
    rounds: usize,
    /// By so many packets.
    spare: usize,
}

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    let once = |way: Way| Use { way, rounds: 1, spare: 3 };
    for way in Way::ALL {
        for ty in Type::all().map(Some).chain([None]) {
            let name = ty.map_or("struct", Type::name);
            let packets = move || ty.map_or_else(Packet::aggregates, Packet::widths_of);
            // Structs fill their pipes to the last packet.
            let using = if ty.is_some() { once(way) } else { Use { spare: 0, ..once(way) } };
            let case = declared(using, name, name, packets)
                .requires(Requirement::of_type_named(name))
                .khronos(khronos_test(way, name));
            cases.push(case);
        }
        let large = || vec![Packet::of_bytes(1000), Packet::of_bytes(99)];
        cases.push(declared(
            Use { rounds: 2, ..once(way) },
            "wrap_around",
            "large structs twice, to pass their ends,",
            large,
        ));
        let unhinted = declared(once(way), UNHINTED, "uint, with no vec_type_hint and", || {
            vec![Packet::word()]
        });
        // Khronos's kernels have no hint. Its tests of optional types must still be able to skip.
        let names = packet_names().filter(|name| Requirement::of_type_named(name).is_none());
        cases.push(names.map(|name| khronos_test(way, name)).fold(unhinted, Case::khronos));
    }
    let divergent = declared(once(Way::EvenSubGroups), UNHINTED, "uint", || vec![Packet::word()]);
    cases.extend([
        local_id(),
        divergent.khronos("test_pipes:pipe_subgroups_divergence"),
        at_limit("most_arguments", most_arguments)
            .about("Passes packets through as many pipe arguments as the device allows.")
            .khronos("test_pipes:pipe_max_args"),
        at_limit("largest_packet", largest_packet)
            .about("Passes packets of the greatest size that the device allows, and one byte less.")
            .khronos("test_pipes:pipe_max_packet_size"),
    ]);
    cases
}

fn khronos_test(way: Way, packet: &str) -> String {
    let prefix = match way {
        Way::Plain => "convenience_",
        Way::WorkItem => "",
        Way::WorkGroup => "workgroup_",
        Way::SubGroup | Way::EvenSubGroups => "subgroup_",
    };
    format!("test_pipes:pipe_{prefix}readwrite_{packet}")
}

/// Those of each packet.
pub fn khronos_tests(way: Way) -> impl Iterator<Item = String> {
    packet_names().map(move |name| khronos_test(way, name))
}

fn packet_names() -> impl Iterator<Item = &'static str> {
    Type::all().map(Type::name).chain(["struct"])
}

fn local_id() -> Case {
    let way = Way::WorkGroup;
    let using = Use { way, rounds: 1, spare: 3 };
    let body = move |t: &Test<'_>| run(t, using, &Ends::of(t)?, &[Packet::word()]);
    let case = way
        .case("transfer", "work_group.id_in_local", BY_WORK_GROUP, body)
        .about("Fills and drains a pipe with reservations whose ID a work-group keeps in local memory.")
        .program(way.source(|| include_str!("id_in_local.cl").into()).apart());
    khronos_tests(way).fold(case, Case::khronos)
}

/// Some compilers take long to spread items over vector lanes, and a hint keeps them from it. The
/// code round the calls is alike for every packet, so one case of each way is enough to go without.
fn source(way: Way, name: &str, packets: impl FnOnce() -> Vec<Packet> + Send + 'static) -> Source {
    let hint = if name == UNHINTED { "" } else { "__attribute__((vec_type_hint(int16)))" };
    let runs = if way == Way::WorkGroup { "1" } else { "runs" };
    let source = way.source(|| text(&packets())).define("HINT", hint).define("RUNS", runs);
    if name == "half" { source.extension("cl_khr_fp16") } else { source }
}

#[track_caller]
fn declared(
    using: Use,
    name: &str,
    what: &str,
    packets: impl Fn() -> Vec<Packet> + Copy + Send + Sync + 'static,
) -> Case {
    let body = move |t: &Test<'_>| {
        if using.way.has_sub_groups() && !t.has(Requirement::Extension("cl_khr_subgroups"))? {
            let ends = t.must_accept(&SUB_GROUPS_IN_CORE, || Ends::of(t))?;
            return t.under(&SUB_GROUPS_IN_CORE, || run(t, using, &ends, &packets()));
        }
        run(t, using, &Ends::of(t)?, &packets())
    };
    let effort = |seconds| Effort { seconds, memory_mib: 256, ..Effort::SMALL };
    let (way, source) = (using.way, source(using.way, name, packets));
    let rule = match way {
        _ if using.rounds > 1 => REUSE,
        Way::Plain => PLAIN,
        Way::WorkItem => BY_WORK_ITEM,
        Way::WorkGroup => BY_WORK_GROUP,
        Way::SubGroup | Way::EvenSubGroups => BY_SUB_GROUP,
    };
    way.case("transfer", &format!("{}.{name}", way.name()), rule, body)
        .also(way.has_sub_groups().then_some(SUB_GROUPS_IN_CORE))
        .about(format!("Fills and drains pipes of {what} {}.", way.in_words()))
        .program(if using.rounds > 1 { source.apart() } else { source })
        .efforts(effort(0.3), effort(1.0))
}

/// A case whose program depends on what the device advertises.
#[track_caller]
fn at_limit(name: &'static str, packets: fn(&Test<'_>) -> Result<Vec<Packet>>) -> Case {
    let body = move |t: &Test<'_>| {
        let (packets, using) = (packets(t)?, Use { way: Way::WorkItem, rounds: 1, spare: 0 });
        let same = packets.clone();
        let program = t.program_of(t.context, &source(using.way, name, || same))?;
        let ends = Ends { put: program.kernel(c"put")?, take: program.kernel(c"take")? };
        t.at_limit(Demand::of_largest_objects("a maximum for pipes"), || {
            run(t, using, &ends, &packets)
        })
    };
    let effort = Effort { seconds: 0.5, memory_mib: 256, ..Effort::SMALL };
    Way::WorkItem
        .case("transfer", name, MAXIMA, body)
        .requires([Requirement::Compiler])
        .efforts(effort, effort)
}

fn most_arguments(t: &Test<'_>) -> Result<Vec<Packet>> {
    const OTHER_ARGUMENTS: usize = 5;
    let pipes: cl_uint = t.device.get(named!(CL_DEVICE_MAX_PIPE_ARGS))?;
    let bytes: usize = t.device.get(named!(CL_DEVICE_MAX_PARAMETER_SIZE))?;
    let room = (bytes / size_of::<u64>()).saturating_sub(OTHER_ARGUMENTS);
    let count = (pipes as usize).min(room).clamp(16, 1024);
    Ok(vec![Packet::word(); count])
}

fn largest_packet(t: &Test<'_>) -> Result<Vec<Packet>> {
    let bytes: cl_uint = t.device.get(named!(CL_DEVICE_PIPE_MAX_PACKET_SIZE))?;
    let bytes = (bytes as usize).clamp(1024, MOST_PACKET_BYTES);
    Ok(vec![Packet::of_bytes(bytes), Packet::of_bytes(bytes - 1)])
}

/// In `transfer.cl`, `$` is the number of a pipe.
fn text(packets: &[Packet]) -> String {
    let file = include_str!("transfer.cl");
    let numbered = |text: &str, index: usize| text.replace('$', &index.to_string());
    let functions = packets.iter().enumerate().map(|(index, packet)| {
        numbered(section(file, "packet"), index).replace("DECLARATION", &packet.declaration)
    });
    let kernels = section(file, "kernels").split_inclusive('\n').flat_map(|line| {
        let copies = if line.contains('$') { packets.len() } else { 1 };
        (0..copies).map(move |index| numbered(line, index))
    });
    functions.chain(kernels).collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Shape {
    groups: usize,
    items: usize,
    /// Of each group.
    runs: usize,
    length: usize,
}

impl Shape {
    fn packets(self) -> usize {
        self.groups * self.runs * self.length
    }
}

fn shapes(way: Way, widest: usize, depth: Depth, most_packets: usize) -> Vec<Shape> {
    let (wide, all) =
        if depth < Depth::Full { (widest.min(1024), 2048usize) } else { (widest, 1 << 16) };
    // About one packet for each item.
    let crowded = |items: usize| {
        let length = match way {
            Way::Plain | Way::WorkItem => 1,
            Way::WorkGroup => items,
            Way::SubGroup | Way::EvenSubGroups => items.min(8),
        };
        Shape { groups: all.div_ceil(items), items, runs: items / length, length }
    };
    let uneven = |groups, items: usize, runs, length| {
        let length = if way == Way::Plain { 1 } else { length };
        // The other families have work-groups reserve in a loop.
        let (groups, runs) =
            if way == Way::WorkGroup { (groups * runs, 1) } else { (groups, runs) };
        Shape { groups, items: items.min(widest), runs, length }
    };
    let mut wanted =
        vec![uneven(1, 1, 1, 1), uneven(3, 37, 5, 41), uneven(2, 13, 29, 3), crowded(wide)];
    if depth == Depth::Full {
        wanted.extend([uneven(64, 64, 3, 130), crowded(widest.min(64))]);
    }
    let mut shapes: Vec<Shape> = Vec::new();
    for mut shape in wanted {
        shape.length = shape.length.min(most_packets);
        shape.runs = shape.runs.min(most_packets / shape.length);
        shape.groups = shape.groups.min(most_packets / (shape.runs * shape.length));
        shapes.extend(Some(shape).filter(|shape| !shapes.contains(shape)));
    }
    shapes
}

fn run(t: &Test<'_>, using: Use, ends: &Ends, packets: &[Packet]) -> Result {
    if using.rounds > 1 {
        // A pipe has no guards, so a packet written past its end would crash some later case.
        t.taint();
    }
    let widest = ends.widest(t)?;
    let largest_buffer: cl_ulong = t.device.get(named!(CL_DEVICE_MAX_MEM_ALLOC_SIZE))?;
    let room = (largest_buffer / 2).min(MOST_BYTES as u64) as usize;
    let bytes: usize = packets.iter().map(|packet| packet.mask.len()).sum();
    for shape in shapes(using.way, widest, t.depth, (room / bytes).max(1)) {
        let Shape { groups, items, runs, length } = shape;
        t.variant(format!("groups{groups}x{items}-runs{runs}x{length}"), || {
            let transfer = || transfer(t, ends, packets, shape, using);
            t.at_limit(Demand::of_group(items, widest), transfer)
        })?;
    }
    Ok(())
}

fn transfer(t: &Test<'_>, ends: &Ends, packets: &[Packet], shape: Shape, using: Use) -> Result {
    let (count, mut rng) = (shape.packets(), t.rng(0));
    let pipe = |packet: &Packet| new_pipe(t, packet.mask.len(), count + using.spare);
    let pipes: Vec<Mem> = packets.iter().map(pipe).collect::<Result<_>>()?;
    let codes = t.output::<i32>(count)?;
    let launch = |end: End, which: usize, buffer: &Buffer<u8>| {
        let numbers = [which, shape.runs, shape.length].map(|number| Value(number as u32));
        let mut arguments: Vec<&dyn Argument> = pipes.iter().map(|pipe| pipe as _).collect();
        arguments.extend([buffer as &dyn Argument, &codes, &numbers[0], &numbers[1], &numbers[2]]);
        t.poison(&codes)?;
        t.launch(ends.at(end), &line(shape.groups, shape.items), &arguments)?;
        let (verb, declaration) = (end.verb(), &packets[which].declaration);
        t.expect_each(
            format!("{verb}_pipe of {declaration}, where poison is a refused reservation"),
            &t.read_values(&codes)?,
            |_| Some(Allowed::exactly(0)),
            |index| format!("packet {} of run {}", index % shape.length, index / shape.length),
        )
    };
    for round in 0..using.rounds {
        let sent: Vec<Vec<u8>> = packets.iter().map(|it| it.random(count, &mut rng)).collect();
        for (which, bytes) in sent.iter().enumerate() {
            launch(End::Write, which, &t.input(bytes)?)?;
        }
        for (which, (packet, sent)) in packets.iter().zip(&sent).enumerate() {
            let came = t.output::<u8>(sent.len())?;
            launch(End::Read, which, &came)?;
            let what = format!("pipe {which} of {} in round {round}", packet.declaration);
            expect_runs(t, what, t.read(&came)?, sent, &packet.mask, shape.length)?;
        }
    }
    t.check_guards(&codes)
}
