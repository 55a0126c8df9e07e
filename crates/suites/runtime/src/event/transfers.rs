//! Typed data on its way in, through a kernel and out again, with every command of that profiled.

use std::time::Instant;

use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{Event, Host, NdRange, Sampler, create, enqueue, named};
use harness::oracle::Type;
use harness::{Buffer, Case, Language, Requirement, Result, Source, Test, set_arguments};

use super::claiming;
use super::profiling::{PROFILING, expect_times, profiling_queue};
use super::store::{BYTES, FLAT, ORIGIN, Place, Store};
use crate::{element_types, random_bytes};

const FAMILY: &str = "event.profiled_transfer";
const ITEMS: usize = 64;

/// Each work-item copies one vector of each width, or as many structures as they have lanes.
const LANES: usize = 16 + 8 + 4 + 2 + 1;

/// With the suffix of its built-ins, and the Khronos tests.
const IMAGES: [(&str, Place, Named<cl_channel_type>, &str, &str); 4] = [
    (
        "unorm_image",
        Place::Flat,
        named!(CL_UNORM_INT8),
        "f",
        "read_image_float write_image_float execute",
    ),
    ("int_image", Place::Flat, named!(CL_SIGNED_INT8), "i", "read_image_char write_image_char"),
    (
        "uint_image",
        Place::Flat,
        named!(CL_UNSIGNED_INT8),
        "ui",
        "read_image_uchar write_image_uchar",
    ),
    ("unorm_image_3d", Place::Solid, named!(CL_UNORM_INT8), "f", "execute_multipass"),
];

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (name, size) in element_types(&[Type::Float]) {
        let source = match name {
            "struct" => Source::new(include_str!("transfer_structs.cl")).define("LANES", LANES),
            _ => Source::new(include_str!("transfer_vectors.cl"))
                .define("VECTOR(width)", format!("{name}##width"))
                .define("SCALAR", name),
        };
        let case = Case::new(format!("{FAMILY}.{name}"), PROFILING, move |t| values(t, size))
            .family(FAMILY)
            .requires(Requirement::of_type_named(name))
            .program(source);
        let copy = if name == "int" { "copy_array" } else { "" };
        let tests = format!("read_array_{name} write_array_{name} {copy}");
        cases.push(claiming(case, "test_profiling", &tests));
    }
    for (name, place, data_type, suffix, tests) in IMAGES {
        let is_solid = place == Place::Solid;
        let source = Source::new(include_str!("transfer_pixels.cl"))
            .language(Language::Default)
            .define("IMAGE", if is_solid { "image3d_t" } else { "image2d_t" })
            .define("AT", if is_solid { "(int4)(x, y, z, 0)" } else { "(int2)(x, y)" })
            .define("READ", format!("read_image{suffix}"))
            .define("WRITE", format!("write_image{suffix}"));
        let body = move |t: &Test<'_>| pixels(t, place, data_type);
        let case = Case::new(format!("{FAMILY}.{name}"), PROFILING, body).family(FAMILY);
        let case = case.requires(place.requirements()).program(source);
        cases.push(claiming(case, "test_profiling", tests));
    }
    cases
}

fn expect_all_times(t: &Test<'_>, events: &[(&str, Event)], began: Instant) -> Result {
    events.iter().try_for_each(|(what, event)| expect_times(t, what, event, began))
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
    t.expect_equal("the values after a write, a copy, a kernel and a read", &found, &words)?;
    expect_all_times(t, &events, began)
}

fn pixels(t: &Test<'_>, place: Place, data_type: Named<cl_channel_type>) -> Result {
    let (from, to) = (Store::image(t, place, data_type)?, Store::image(t, Place::Flat, data_type)?);
    let (addressing, filter) = (named!(CL_ADDRESS_CLAMP_TO_EDGE), named!(CL_FILTER_NEAREST));
    // SAFETY: only a handle and numbers are passed.
    let sampler: Sampler =
        unsafe { create!(clCreateSampler(t.context, named!(CL_FALSE), addressing, filter)) }?;
    let (queue, kernel) = (profiling_queue(t)?, t.kernel("transfer")?);
    set_arguments(&kernel, &[from.memory(), to.memory(), &sampler])?;
    let bytes = random_bytes(t, 0, BYTES);
    let (written, mut found): (Host<u8>, Host<u8>) = (Host::of(&bytes), Host::new(BYTES));

    let (began, blocking) = (Instant::now(), named!(CL_TRUE));
    let (image, size, host) = (from.memory(), from.pixels(), written.const_pointer());
    // SAFETY: the block is as large as the image, and the write blocks.
    let write = unsafe {
        enqueue!(clEnqueueWriteImage(&queue, image, blocking, ORIGIN, size, 0, 0, host), &[])
    }?;
    let launch = queue.launch(&kernel, &NdRange::of(size), &[])?;
    let (image, size, host) = (to.memory(), &FLAT[..], found.pointer());
    // SAFETY: as above.
    let read = unsafe {
        enqueue!(clEnqueueReadImage(&queue, image, blocking, ORIGIN, size, 0, 0, host), &[])
    }?;
    read.wait()?;
    t.check_host_guards(&found)?;
    t.expect_equal("the pixels after a write, a kernel and a read", &found, &bytes)?;
    expect_all_times(t, &[("the write", write), ("the kernel", launch), ("the read", read)], began)
}
