//! Typed data on its way in, through a kernel and out again, with every command of that profiled.

use std::time::Instant;

use fixtures::command::table::{BYTES, SIZE_2D, SIZE_3D, WORK_IS_DONE};
use fixtures::memory::{Storage, image_of, random_bytes};
use fixtures::profiling::expect_times;
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{Event, Host, NdRange, enqueue, named};
use harness::oracle::Type;
use harness::{Buffer, Case, Language, Requirement, Result, Source, Test, set_arguments};

use super::profiling::{TIMES, profiling_queue};
use crate::element_types;

const FAMILY: &str = "event.profiled_transfer";
const ITEMS: usize = 64;

/// Each work-item copies one vector of each width, or as many structures as they have lanes.
const LANES: usize = 16 + 8 + 4 + 2 + 1;

pub fn cases() -> Vec<Case> {
    let images = [
        image_case("unorm_image", SIZE_2D, named!(CL_UNORM_INT8))
            .khronos("test_profiling:read_image_float")
            .khronos("test_profiling:write_image_float")
            .khronos("test_profiling:execute"),
        image_case("int_image", SIZE_2D, named!(CL_SIGNED_INT8))
            .khronos("test_profiling:read_image_char")
            .khronos("test_profiling:write_image_char"),
        image_case("uint_image", SIZE_2D, named!(CL_UNSIGNED_INT8))
            .khronos("test_profiling:read_image_uchar")
            .khronos("test_profiling:write_image_uchar"),
        image_case("unorm_image_3d", SIZE_3D, named!(CL_UNORM_INT8))
            .khronos("test_profiling:execute_multipass"),
    ];
    element_types(&[Type::Float]).map(buffer_case).chain(images).collect()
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
        .program(source)
        .khronos(format!("test_profiling:read_array_{name}"))
        .khronos(format!("test_profiling:write_array_{name}"));
    if name == "int" { case.khronos("test_profiling:copy_array") } else { case }
}

#[track_caller]
fn image_case(name: &str, size: [usize; 3], data_type: Named<cl_channel_type>) -> Case {
    let suffix = match data_type.value {
        CL_SIGNED_INT8 => "i",
        CL_UNSIGNED_INT8 => "ui",
        _ => "f",
    };
    let source = Source::new(include_str!("transfer_pixels.cl"))
        .language(Language::Default)
        .define("IMAGE", if size == SIZE_3D { "image3d_t" } else { "image2d_t" })
        .define("AT", if size == SIZE_3D { "(int4)(x, y, z, 0)" } else { "(int2)(x, y)" })
        .define("READ", format!("read_image{suffix}"))
        .define("WRITE", format!("write_image{suffix}"));
    Case::new(format!("{FAMILY}.{name}"), TIMES, move |t| pixels(t, size, data_type))
        .about(format!("Profiles a write, a kernel and a read of {} pixels.", data_type.name))
        .also([WORK_IS_DONE])
        .family(FAMILY)
        .requires(Storage::Image(size).requirement())
        .program(source)
}

fn expect_all_times(t: &Test<'_>, events: &[(&str, Event)], began: Instant) -> Result {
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

fn pixels(t: &Test<'_>, size: [usize; 3], data_type: Named<cl_channel_type>) -> Result {
    const ORIGIN: &[usize] = &[0; 3];
    let src = image_of(t.context, data_type, size)?;
    let dst = image_of(t.context, data_type, SIZE_2D)?;
    let (addressing, filter) = (named!(CL_ADDRESS_CLAMP_TO_EDGE), named!(CL_FILTER_NEAREST));
    let sampler = t.context.sampler(false, addressing, filter)?;
    let (queue, kernel) = (profiling_queue(t)?, t.kernel("transfer")?);
    set_arguments(&kernel, &[&src, &dst, &sampler])?;
    let bytes = random_bytes(t, 0, BYTES);
    let (written, mut found): (Host<u8>, Host<u8>) = (Host::of(&bytes), Host::new(BYTES));

    let (began, blocking) = (Instant::now(), named!(CL_TRUE));
    let (image, size, host) = (&src, &size[..], written.const_pointer());
    // SAFETY: the block is as large as the image, and the write blocks.
    let write = unsafe {
        enqueue!(clEnqueueWriteImage(&queue, image, blocking, ORIGIN, size, 0, 0, host), &[])
    }?;
    let launch = queue.launch(&kernel, &NdRange::of(size), &[])?;
    let (image, size, host) = (&dst, &SIZE_2D[..], found.pointer());
    // SAFETY: as above.
    let read = unsafe {
        enqueue!(clEnqueueReadImage(&queue, image, blocking, ORIGIN, size, 0, 0, host), &[])
    }?;
    read.wait()?;
    t.check_host_guards(&found)?;
    let what = "the pixels after a write, a kernel and a read";
    t.go_on(t.under(&WORK_IS_DONE, || t.expect_equal(what, &found, &bytes)))?;
    expect_all_times(t, &[("the write", write), ("the kernel", launch), ("the read", read)], began)
}
