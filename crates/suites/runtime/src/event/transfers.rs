//! Typed data on its way in, through a kernel and out again, with every command of that profiled.

use std::time::Instant;

use fixtures::command::table::WORK_IS_DONE;
use fixtures::memory::random_bytes;
use fixtures::profiling::expect_times;
use harness::cl::{Event, Host, NdRange};
use harness::oracle::Type;
use harness::{Buffer, Case, Language, Requirement, Result, Source, Test, set_arguments};

use super::profiling::{TIMES, profiling_queue};
use crate::element_types;

pub const FAMILY: &str = "event.profiled_transfer";
const ITEMS: usize = 8192;

/// Each work-item copies one vector of each width, or as many structures as they have lanes.
const LANES: usize = 16 + 8 + 4 + 2 + 1;

pub fn cases() -> Vec<Case> {
    element_types(&[Type::Float]).map(buffer_case).collect()
}

fn buffer_case((name, size): (&'static str, usize)) -> Case {
    let source = match name {
        "struct" => Source::new(include_str!("transfer_structs.cl")).define("LANES", LANES),
        _ => Source::new(include_str!("transfer_vectors.cl"))
            .define("VECTOR(width)", format!("{name}##width"))
            .define("SCALAR", name),
    };
    let case = Case::new(format!("{FAMILY}.{name}"), TIMES, move |t| values(t, size))
        .about(format!("Profiles a write, a copy, a kernel and a read of {name} values."))
        .also([WORK_IS_DONE])
        .family(FAMILY)
        .requires(Requirement::of_type_named(name))
        .program(source.language(Language::Newest))
        .khronos(format!("test_profiling:read_array_{name}"))
        .khronos(format!("test_profiling:write_array_{name}"));
    if name == "int" { case.khronos("test_profiling:copy_array") } else { case }
}

pub fn expect_all_times(t: &Test<'_>, events: &[(&str, Event)], began: Instant) -> Result {
    events.iter().try_for_each(|(what, event)| t.go_on(expect_times(t, what, event, began)))
}

fn values(t: &Test<'_>, size: usize) -> Result {
    let mut words: Vec<u32> =
        bytemuck::pod_collect_to_vec(&random_bytes(t, 0, ITEMS * LANES * size));
    // As floats these are normal, so that no device may change them.
    words.iter_mut().for_each(|word| *word = *word & !(1 << 24) | 1 << 25);
    let new = || t.output::<u32>(words.len());
    let [written, copied, output]: [Buffer<u32>; 3] = [new()?, new()?, new()?];
    let (queue, kernel) = (profiling_queue(t)?, t.kernel("transfer")?);
    set_arguments(&kernel, &[&copied, &output])?;
    t.queue.finish()?;

    let began = Instant::now();
    let write = queue.write_later(&written.memory, 0, Host::of(&words), &[])?;
    let copy = queue.copy((&written.memory, 0), (&copied.memory, 0), copied.bytes(), &[])?;
    let launch = queue.launch(&kernel, &NdRange::of(&[ITEMS]), &[])?;
    let read = queue.read_later(&output.memory, 0, Host::<u32>::new(words.len()), &[])?;
    let events = [
        ("the write", write.event().retain()?),
        ("the copy", copy),
        ("the kernel", launch),
        ("the read", read.event().retain()?),
    ];
    let (found, _) = (read.wait()?, write.wait()?);
    t.check_host_guards(&found)?;
    t.check_guards(&output)?;
    let what = "the values after a write, a copy, a kernel and a read";
    t.go_on(t.under(&WORK_IS_DONE, || t.expect_equal(what, &found, &words)))?;
    expect_all_times(t, &events, began)
}
