//! Pixels on their way in, through a kernel and out again, with every command of that profiled.

use std::time::Instant;

use fixtures::command::table::WORK_IS_DONE;
use fixtures::memory::{PIXEL_BYTES, Storage, image_of, random_bytes};
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{DescriptorArg, Event, FormatArg, Host, Kernel, Mem, NdRange, Queue};
use harness::cl::{create, enqueue, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Buffer, Case, Language, Result, Source, Test, set_arguments};

use super::profiling::{TIMES, profiling_queue};
use super::transfers::{FAMILY, expect_all_times};

const PRECISE: Rule = Rule {
    id: "event.profiled_transfer.precise",
    text: "A channel of CL_UNORM_INT8 is read within 1.5 ulp.",
    section: opencl_c("converting-normalized-integer-channel-data-types-to-floating-point-values"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const PRECISE_IF_EMBEDDED: Rule = Rule {
    id: "event.profiled_transfer.precise_if_embedded",
    text: "A channel of CL_UNORM_INT8 is read within 1.5 ulp, even in the embedded profile.",
    binds: Binds::Never,
    khronos: Khronos::Only,
    ..PRECISE
};

const SIZE_2D: [usize; 3] = [256, 64, 1];
const SIZE_3D: [usize; 3] = [64, 32, 8];

/// Of each image.
const BYTES: usize = PIXEL_BYTES * SIZE_2D[0] * SIZE_2D[1];

const ORIGIN: &[usize] = &[0; 3];

/// Where a work-item reads, from its own place.
const NEIGHBOURS: [(isize, isize); 3] = [(0, 0), (-1, 1), (1, -1)];

type DataType = Named<cl_channel_type>;

/// How the image that the kernel reads gets its pixels.
#[derive(Clone, Copy, Debug)]
enum Way {
    Written,
    Created,
    Copied,
}

pub fn cases() -> Vec<Case> {
    vec![
        case("unorm_image", SIZE_2D, named!(CL_UNORM_INT8))
            .khronos("test_profiling:read_image_float")
            .khronos("test_profiling:write_image_float")
            .khronos("test_profiling:copy_image")
            .khronos("test_profiling:copy_array_to_image")
            .khronos("test_profiling:execute"),
        case("int_image", SIZE_2D, named!(CL_SIGNED_INT8))
            .khronos("test_profiling:read_image_char")
            .khronos("test_profiling:write_image_char"),
        case("uint_image", SIZE_2D, named!(CL_UNSIGNED_INT8))
            .khronos("test_profiling:read_image_uchar")
            .khronos("test_profiling:write_image_uchar"),
        case("unorm_image_3d", SIZE_3D, named!(CL_UNORM_INT8))
            .khronos("test_profiling:execute_multipass"),
    ]
}

#[track_caller]
fn case(name: &str, size: [usize; 3], data_type: DataType) -> Case {
    let (suffix, colour, more): (_, _, &[Rule]) = match data_type.value {
        CL_SIGNED_INT8 => ("i", "int4", &[]),
        CL_UNSIGNED_INT8 => ("ui", "uint4", &[]),
        _ => ("f", "float4", &[PRECISE, PRECISE_IF_EMBEDDED]),
    };
    let source = Source::new(include_str!("transfer_pixels.cl"))
        .language(Language::Newest)
        .define("IMAGE", if size == SIZE_3D { "image3d_t" } else { "image2d_t" })
        .define("AT(x, y)", if size == SIZE_3D { "(int4)(x, y, z, 0)" } else { "(int2)(x, y)" })
        .define("COLOUR", colour)
        .define("READ", format!("read_image{suffix}"))
        .define("WRITE", format!("write_image{suffix}"));
    let body = move |t: &Test<'_>| {
        [Way::Written, Way::Created, Way::Copied].into_iter().try_for_each(|way| {
            t.variant(format!("{way:?}").to_lowercase(), || pixels(t, size, data_type, way))
        })
    };
    Case::new(format!("{FAMILY}.{name}"), TIMES, body)
        .about(format!(
            "Profiles a write, a kernel, a copy and a read of {} pixels.",
            data_type.name
        ))
        .also([WORK_IS_DONE].iter().chain(more).copied())
        .family(FAMILY)
        .requires(Storage::Image(size).requirement())
        .program(source)
}

/// The bits of what a kernel has for a channel.
fn in_kernel(data_type: DataType, channel: u8) -> u32 {
    match data_type.value {
        CL_SIGNED_INT8 => channel as i8 as u32,
        CL_UNSIGNED_INT8 => channel.into(),
        _ => (f32::from(channel) / 255.0).to_bits(),
    }
}

fn within_bound(channel: u8) -> Allowed<f32> {
    let (exact, nearest) = (f64::from(channel) / 255.0, f32::from(channel) / 255.0);
    if matches!(channel, 0 | u8::MAX) {
        return Allowed::equal_to(nearest);
    }
    let ulp = 2_f64.powi(exact.log2().floor() as i32 - 23);
    let near = (-2..=2).map(|step| f32::from_bits(nearest.to_bits().wrapping_add_signed(step)));
    let allowed = near.filter(|value| (f64::from(*value) - exact).abs() <= 1.5 * ulp);
    allowed.map(Allowed::exactly).reduce(Allowed::or).expect("the nearest is allowed")
}

/// The channels that the kernel reads, in the order in which it stores them.
fn channels_seen(bytes: &[u8], [width, height, _]: [usize; 3]) -> Vec<u8> {
    let moved = |at: usize, by: isize, side: usize| at.saturating_add_signed(by).min(side - 1);
    let of_pixel = |index: usize| {
        let (x, y, z) = (index % width, index / width % height, index / width / height);
        NEIGHBOURS.map(|(dx, dy)| (z * height + moved(y, dy, height)) * width + moved(x, dx, width))
    };
    let pixels = (0..bytes.len() / PIXEL_BYTES).flat_map(of_pixel);
    pixels.flat_map(|pixel| &bytes[pixel * PIXEL_BYTES..][..PIXEL_BYTES]).copied().collect()
}

fn expect_seen(t: &Test<'_>, data_type: DataType, seen: &Host<u32>, channels: &[u8]) -> Result {
    let what = "the channels that a kernel read";
    if data_type.value != CL_UNORM_INT8 {
        let expected: Vec<u32> = channels.iter().map(|it| in_kernel(data_type, *it)).collect();
        return t.under(&WORK_IS_DONE, || t.expect_equal(what, seen, &expected));
    }
    let expect = |rule: &Rule, allowed: fn(u8) -> Allowed<f32>| {
        let all: Vec<Allowed<f32>> = (0..=u8::MAX).map(allowed).collect();
        let allowed = |index: usize| Some(all[usize::from(channels[index])].clone());
        let label = |index: usize| format!("[{index}], which holds {}", channels[index]);
        t.under(rule, || t.expect_each(what, seen.view().cast::<f32>(), allowed, label))
    };
    expect(&WORK_IS_DONE, |channel| {
        Allowed::between((f32::from(channel) - 0.1) / 255.0, (f32::from(channel) + 0.1) / 255.0)
    })?;
    expect(if t.is_embedded()? { &PRECISE_IF_EMBEDDED } else { &PRECISE }, within_bound)
}

/// Gives the image, and the command that fills it. `pixels` must outlive that.
fn source_image(
    t: &Test<'_>,
    queue: &Queue,
    (size, data_type): ([usize; 3], DataType),
    way: Way,
    pixels: &Host<u8>,
) -> Result<(Mem, Option<Event>)> {
    let new = || image_of(t.context, data_type, size);
    Ok(match way {
        Way::Written => {
            let (image, size, ptr) = (new()?, &size[..], pixels.const_pointer());
            // SAFETY: the block is as large as the image, and the caller keeps it.
            let write = unsafe {
                enqueue!(
                    clEnqueueWriteImage(queue, &image, named!(CL_FALSE), ORIGIN, size, 0, 0, ptr),
                    &[]
                )
            }?;
            (image, Some(write))
        }
        Way::Created => {
            let kind = if size == SIZE_3D { CL_MEM_OBJECT_IMAGE3D } else { CL_MEM_OBJECT_IMAGE2D };
            let (format, descriptor) =
                (FormatArg::new(named!(CL_RGBA), data_type), DescriptorArg::new(kind, size, None));
            let (flags, ptr) = (named!(CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR), pixels.address(0));
            // SAFETY: both structures outlive the call, and the block is as large as the image.
            (unsafe { create!(clCreateImage(t.context, flags, &format, &descriptor, ptr)) }?, None)
        }
        Way::Copied => {
            let (image, buffer) = (new()?, t.context.buffer(named!(CL_MEM_READ_WRITE), BYTES)?);
            queue.write_host(&buffer, pixels)?;
            let copy = queue.copy_buffer_to_image(&buffer, &image, size)?;
            (image, Some(copy))
        }
    })
}

/// A 3D launch has the largest group whose sides are powers of two.
fn range(t: &Test<'_>, kernel: &Kernel, size: [usize; 3]) -> Result<NdRange> {
    if size != SIZE_3D {
        return Ok(NdRange::of(&size[..2]));
    }
    let mut left = t.work_group_size(kernel)?;
    let side = |(global, most): (usize, usize)| {
        let side: usize = 1 << global.min(most).min(left).ilog2();
        left /= side;
        side
    };
    let local = size.into_iter().zip(t.work_item_sizes()?).map(side).collect();
    Ok(NdRange { local, ..NdRange::of(&size) })
}

fn pixels(t: &Test<'_>, size: [usize; 3], data_type: DataType, way: Way) -> Result {
    let flat = [size[0], size[1] * size[2], 1];
    let (dst, copied) =
        (image_of(t.context, data_type, flat)?, image_of(t.context, data_type, flat)?);
    let (addressing, filter) = (named!(CL_ADDRESS_CLAMP_TO_EDGE), named!(CL_FILTER_NEAREST));
    let sampler = t.context.sampler(false, addressing, filter)?;
    let (queue, kernel) = (profiling_queue(t)?, t.kernel("transfer")?);
    let [to_read, to_write] = [0, 1].map(|stream| random_bytes(t, stream, BYTES));
    let colours: Vec<u32> = to_write.iter().map(|it| in_kernel(data_type, *it)).collect();
    let (colours, seen): (_, Buffer<u32>) =
        (t.input(&colours)?, t.output(NEIGHBOURS.len() * BYTES)?);
    // They stay, in case the case ends before the commands do.
    let [written, found]: [&Host<u8>; 2] =
        [Host::of(&to_read), Host::new(BYTES)].map(|block| &*Box::leak(Box::new(block)));
    t.queue.finish()?;

    let began = Instant::now();
    let (src, filling) = source_image(t, &queue, (size, data_type), way, written)?;
    set_arguments(&kernel, &[&src, &dst, &sampler, &seen, &colours])?;
    let launch = queue.launch(&kernel, &range(t, &kernel, size)?, &[])?;
    let copy = queue.copy_image((&dst, [0; 3]), (&copied, [0; 3]), flat, &[])?;
    // SAFETY: the block is as large as the image, and is never freed.
    let read = unsafe {
        let (blocking, ptr) = (named!(CL_FALSE), found.address(0));
        enqueue!(clEnqueueReadImage(&queue, &copied, blocking, ORIGIN, &flat[..], 0, 0, ptr), &[])
    }?;
    read.wait()?;
    t.check_host_guards(found)?;
    let what = "the pixels after a kernel, a copy and a read";
    t.go_on(t.under(&WORK_IS_DONE, || t.expect_equal(what, found, &to_write)))?;
    t.go_on(expect_seen(t, data_type, &t.read(&seen)?, &channels_seen(&to_read, size)))?;
    let mut events = vec![("the kernel", launch), ("the copy", copy), ("the read", read)];
    events.extend(filling.map(|event| ("the command that fills the image", event)));
    expect_all_times(t, &events, began)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bound_allows_three_values_and_exact_ends() {
        let step = |by: i32| f32::from_bits((77.0_f32 / 255.0).to_bits().wrapping_add_signed(by));
        let allowed = [-2, -1, 0, 1, 2].map(|by| within_bound(77).contains(step(by)));
        assert_eq!(allowed, [false, true, true, true, false]);
        assert!(!within_bound(255).contains(1.0_f32.next_down()));
    }
}
