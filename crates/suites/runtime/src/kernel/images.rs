//! Images and samplers as arguments.

use fixtures::Site;
use fixtures::arguments::{buffer_as_wrong_kind, handle, kept, kept_block, memory_flags};
use fixtures::errors::{ValidCall, Variants, change, error_case, row, variants};
use fixtures::features::IMMUTABLE;
use fixtures::kernels::{CommonProgram, ReadyKernel, kernel};
use harness::cl::arg::{Named, Pointer};
use harness::cl::sys::*;
use harness::cl::{
    self, FormatArg, Host, ImageFormat, Kernel, Mem, NdRange, Sampler, create, named,
};
use harness::rules::prelude::*;
use harness::{
    Buffer, Case, Hold, Language, Requirement, Result, Source, Test, Value, set_arguments,
};

use super::arguments::CAPTURED;
use super::set_errors::{KERNEL_UNCHANGED, SetArg, wrong_handle_sizes};

const IMMUTABLE_BUFFER: Rule = Rule {
    id: "kernel.set_error.immutable_buffer",
    text: "clSetKernelArg gives CL_INVALID_ARG_VALUE for an immutable buffer where the kernel may \
           write.",
    section: api("clSetKernelArg"),
    binds: Binds::Never,
    harm: Harm::InvalidCall,
    khronos: Khronos::Only,
};

const PAINT: u32 = 77;
const NEAREST: Named<cl_filter_mode> = named!(CL_FILTER_NEAREST);
const FORMAT: ImageFormat =
    ImageFormat { order: named!(CL_RGBA), data_type: named!(CL_UNSIGNED_INT8) };

fn source() -> Source {
    Source::new(include_str!("images.cl")).language(Language::Default)
}

fn image(t: &Test<'_>, flags: Named<cl_mem_flags>, [width, height]: [usize; 2]) -> cl::Result<Mem> {
    t.context.image(flags, named!(CL_MEM_OBJECT_IMAGE2D), FORMAT, [width, height, 1])
}

struct Objects {
    /// It has one pixel, which the kernel `paint` has written.
    image: Mem,
    sampler: Sampler,
    paint: Kernel,
}

type Call = SetArg<Objects>;
type Row = fixtures::errors::Row<Call>;

/// The kernel `sample`, ready to read the one pixel.
fn sampling(t: &Test<'_>) -> Result<(ReadyKernel, Objects)> {
    let (image, paint) = (image(t, named!(CL_MEM_READ_WRITE), [1, 1])?, kernel(t, "paint")?);
    t.launch(&paint, &NdRange::of(&[1]), &[&image, &Value(PAINT)])?;
    let sampler = t.context.sampler(false, named!(CL_ADDRESS_CLAMP_TO_EDGE), NEAREST)?;
    let (kernel, out) = (kernel(t, "sample")?, t.output(1)?);
    set_arguments(&kernel, &[&out, &image, &sampler])?;
    Ok((ReadyKernel { kernel, out, value: PAINT }, Objects { image, sampler, paint }))
}

/// What the kernel `sample` has for an argument.
fn object_at(ready: &ReadyKernel, objects: &Objects, index: cl_uint) -> Pointer {
    let all = [handle(&ready.out.memory), handle(&objects.image), handle(&objects.sampler)];
    all[index as usize].clone()
}

fn valid_call(index: cl_uint) -> ValidCall<Call> {
    ValidCall::new("clSetKernelArg", move |t| {
        let (ready, objects) = sampling(t)?;
        let object = object_at(&ready, &objects, index);
        Ok(SetArg::new(ready, index, object, objects))
    })
}

#[rustfmt::skip]
fn error_cases() -> Vec<Case> {
    const FAMILY: &str = "kernel.image_error";
    let of_buffer = [
        Row { name: "image_as_buffer", when: "an image is given for a pointer",
              codes: &[CL_INVALID_MEM_OBJECT],
              change: change(|t, call: &mut Call| call.pass(t, handle(&call.objects.image))),
              ..row() },
    ];
    let of_image = [
        Row { name: "null_image", when: "the image or arg_value is NULL",
              codes: &[CL_INVALID_MEM_OBJECT], change: variants(nulls), ..row() },
        Row { name: "buffer_as_image", when: "a buffer is given for an image",
              codes: &[CL_INVALID_MEM_OBJECT],
              khronos: Khronos::Also, khronos_code: Some(CL_INVALID_MEM_OBJECT),
              change: change(|t, call: &mut Call| {
                  call.pass(t, kept(t, t.context.buffer(named!(CL_MEM_READ_WRITE), 4)?))
              }), ..row() },
        Row { name: "image_type", when: "a 2D image is given for another type of image",
              codes: &[CL_INVALID_MEM_OBJECT], change: variants(other_image_types), ..row() },
        Row { name: "image_access", when: "the image's flags forbid the argument's access",
              codes: &[CL_INVALID_ARG_VALUE], change: variants(forbidden_access),
              khronos: Khronos::Also, claims: &["test_api:negative_set_read_write_image_arg"],
              ..row() },
    ];
    let immutable =
        Row { name: "immutable", when: "an immutable image is given for a write_only argument",
              codes: &[CL_INVALID_ARG_VALUE], requires: &[IMMUTABLE], change: variants(immutable),
              binds: Binds::Since(3, 1), khronos: Khronos::Only,
              claims: &["test_api:negative_set_immutable_memory_to_writeable_kernel_arg"],
              ..row() };
    let of_sampler = [
        Row { name: "null_sampler", when: "the sampler or arg_value is NULL",
              codes: &[CL_INVALID_SAMPLER], khronos_code: Some(CL_INVALID_SAMPLER),
              change: variants(nulls),
              khronos: Khronos::Also, claims: &["test_api:negative_invalid_arg_sampler"], ..row() },
        Row { name: "wrong_kind_sampler", when: "the sampler is an object of another kind",
              codes: &[CL_INVALID_SAMPLER], binds: Binds::Never,
              change: change(|t, call: &mut Call| call.pass(t, buffer_as_wrong_kind(t)?)),
              ..row() },
        // The earlier texts tie only memory objects to the kernel's context.
        Row { name: "foreign_sampler", when: "the sampler is of another context",
              codes: &[CL_INVALID_CONTEXT, CL_INVALID_SAMPLER], binds: Binds::Since(3, 1),
              change: change(|t, call: &mut Call| {
                  let clamp = named!(CL_ADDRESS_CLAMP);
                  let foreign = Site::apart(t)?.context().sampler(false, clamp, NEAREST)?;
                  call.pass(t, kept(t, foreign))
              }), ..row() },
    ];
    let of_both =
        Row { name: "handle_size", codes: &[CL_INVALID_ARG_SIZE],
              when: "arg_size for an image or a sampler is not that of its handle",
              khronos: Khronos::Also, claims: &["test_api:negative_invalid_arg_sampler_size"],
              change: variants(|v| wrong_handle_sizes(v, |call| {
                  Ok(object_at(&call.ready, &call.objects, call.index))
              })), ..row() };
    let both = vec![valid_call(1).variant("image"), valid_call(2).variant("sampler")];
    let mut cases = valid_call(0).cases(FAMILY, of_buffer);
    cases.extend(valid_call(1).cases(FAMILY, of_image));
    cases.extend(valid_call(2).cases(FAMILY, of_sampler));
    cases.push(error_case(FAMILY, both, of_both));
    cases.push(error_case(FAMILY, vec![valid_call(1)], immutable).also([IMMUTABLE_BUFFER]));
    cases
}

pub fn cases() -> Vec<Case> {
    let captured = Case::new("kernel.argument.captured_images", CAPTURED, captured)
        .about("Enqueues 102 held launches, with other images and samplers for each.")
        .khronos("test_api:kernel_arg_changes");
    let cases = [captured]
        .into_iter()
        .chain(error_cases().into_iter().map(|case| case.also([KERNEL_UNCHANGED])));
    cases.map(|case| case.requires([Requirement::Images]).common_program(source())).collect()
}

fn nulls(v: &Variants<'_, Call>) -> Result {
    v.refuses("null_handle", |call| call.pass(v.t, Pointer::null()))?;
    v.refuses("null_value", |call| call.pass_null_value(v.t))
}

fn other_image_types(v: &Variants<'_, Call>) -> Result {
    let types = ["image1d", "image1d_buffer", "image1d_array", "image2d_array", "image3d"];
    (0..).zip(types).try_for_each(|(index, name)| {
        v.refuses(name, |call| {
            (call.kernel, call.index) = (kept(v.t, kernel(v.t, "take_kinds")?), index);
            call.pass(v.t, handle(&call.objects.image))
        })
    })
}

fn pass_for_writing(t: &Test<'_>, call: &mut Call, image: Mem) -> Result {
    (call.kernel, call.index) = (handle(&call.objects.paint), 0);
    call.pass(t, kept(t, image))
}

fn forbidden_access(v: &Variants<'_, Call>) -> Result {
    let (t, with_flags) = (v.t, |flags: Named<cl_mem_flags>| image(v.t, flags, [1, 1]));
    v.refuses("read", |call| call.pass(t, kept(t, with_flags(named!(CL_MEM_WRITE_ONLY))?)))?;
    v.refuses("write", |call| pass_for_writing(t, call, with_flags(named!(CL_MEM_READ_ONLY))?))
}

/// A launch keeps the images and samplers of the time when it was enqueued.
fn captured(t: &Test<'_>) -> Result {
    let ((sample, objects), measure, one) =
        (sampling(t)?, kernel(t, "measure")?, NdRange::of(&[1]));
    let (border, border_out) =
        (t.context.sampler(false, named!(CL_ADDRESS_CLAMP), NEAREST)?, t.output::<u32>(1)?);
    let mut rng = t.rng(0);
    let mut rounds: Vec<([usize; 2], Mem, Buffer<u32>)> = Vec::new();
    for round in 0..100 {
        // One long side at a time keeps the images small.
        let mut size = [rng.usize(1..=512), rng.usize(1..=16)];
        size.rotate_left(round % 2);
        rounds.push((size, image(t, named!(CL_MEM_READ_ONLY), size)?, t.output(2)?));
    }
    let hold = Hold::new(t.context)?;
    t.queue.launch(&sample.kernel, &one, &[hold.event()])?;
    set_arguments(&sample.kernel, &[&border_out, &objects.image, &border])?;
    t.queue.launch(&sample.kernel, &one, &[])?;
    for (_, image, out) in &rounds {
        set_arguments(&measure, &[out, image])?;
        t.queue.launch(&measure, &one, &[])?;
    }
    hold.release()?;
    t.expect_equal("a read that is clamped to the edge", &t.read(&sample.out)?, &[PAINT])?;
    t.expect_equal("a read that is clamped to the border", &t.read(&border_out)?, &[0])?;
    rounds.iter().try_for_each(|(size, _, out)| {
        t.expect_equal("the size of a launch's image", &t.read(out)?, &size.map(|side| side as u32))
    })
}

fn immutable(v: &Variants<'_, Call>) -> Result {
    let (t, flags) = (v.t, || memory_flags(CL_MEM_IMMUTABLE_EXT | CL_MEM_USE_HOST_PTR));
    let (pixel, measure) = (|| kept_block(t, Host::of(&[0u32])), kernel(t, "measure")?);
    let format = &FormatArg::new(FORMAT.order, FORMAT.data_type);
    // SAFETY: each block holds one pixel, and lives until the case ends.
    let (image, buffer): (Mem, Mem) = unsafe {
        (
            create!(clCreateImage2D(t.context, flags(), format, 1, 1, 0, pixel()))?,
            create!(clCreateBuffer(t.context, flags(), 4, pixel()))?,
        )
    };
    measure.set_memory(1, &image)?;
    kernel(t, "take_constant")?.set_memory(0, &buffer)?;
    v.refuses("image", |call| pass_for_writing(t, call, image))?;
    let (what, set) = ("an immutable buffer to write", || measure.set_memory(0, &buffer));
    t.variant("buffer", || {
        t.under(&IMMUTABLE_BUFFER, || t.expect_error(what, &[CL_INVALID_ARG_VALUE], set))
    })
}
