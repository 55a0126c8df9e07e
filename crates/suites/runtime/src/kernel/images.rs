//! Images and samplers as arguments.

use harness::cl::arg::{Named, Null, Pointer, Properties, Spelled};
use harness::cl::sys::*;
use harness::cl::{self, Context, Host, ImageFormat, Kernel, Mem, NdRange, Sampler, create, named};
use harness::{
    Buffer, Case, Hold, Language, Requirement, Result, Source, Test, Value, set_arguments,
};

use super::route::impostor;
use super::set_errors::refuse_handle as refuse;
use super::stamp::set_raw;
use super::{ARGUMENTS, Sharing, kernel, null};

const HANDLE: usize = size_of::<cl_mem>();
const PAINT: u32 = 77;
const FORMAT: ImageFormat =
    ImageFormat { order: named!(CL_RGBA), data_type: named!(CL_UNSIGNED_INT8) };

fn source() -> Source {
    Source::new(include_str!("images.cl")).language(Language::Default)
}

pub fn image(
    context: &Context,
    flags: Named<cl_mem_flags>,
    [width, height]: [usize; 2],
) -> cl::Result<Mem> {
    context.image(flags, named!(CL_MEM_OBJECT_IMAGE2D), FORMAT, [width, height, 1])
}

fn sampler(context: &Context, addressing: Named<cl_addressing_mode>) -> cl::Result<Sampler> {
    // SAFETY: only a handle and numbers are passed.
    unsafe { create!(clCreateSampler(context, CL_FALSE, addressing, named!(CL_FILTER_NEAREST))) }
}

/// The kernel `sample`, ready to find the one painted pixel.
struct Rig {
    kernel: Kernel,
    painter: Kernel,
    out: Buffer<u32>,
    image: Mem,
    sampler: Sampler,
}

impl Rig {
    fn new(t: &Test<'_>) -> Result<Rig> {
        let rig = Rig {
            kernel: kernel(t, "sample")?,
            painter: kernel(t, "paint")?,
            out: t.output(1)?,
            image: image(t.context, named!(CL_MEM_READ_WRITE), [1, 1])?,
            sampler: sampler(t.context, named!(CL_ADDRESS_CLAMP_TO_EDGE))?,
        };
        t.launch(&rig.painter, &NdRange::of(&[1]), &[&rig.image, &Value(PAINT)])?;
        set_arguments(&rig.kernel, &[&rig.out, &rig.image, &rig.sampler])?;
        Ok(rig)
    }
}

fn refuse_null(t: &Test<'_>, code: cl_int, to: (&Kernel, cl_uint)) -> Result {
    refuse(t, "a null handle", code, to, HANDLE, null())?;
    t.expect_error("a null value", &[code, CL_INVALID_ARG_VALUE], || {
        // SAFETY: no value is passed.
        unsafe { set_raw(to.0, to.1, HANDLE, Null) }.inspect_err(|error| {
            if error.code() == Some(CL_INVALID_ARG_VALUE) {
                t.warn("a null value gives CL_INVALID_ARG_VALUE, as only older revisions allow");
            }
        })
    })
}

type Provoke = fn(&Test<'_>, &Rig, cl_int) -> Result;

const ERRORS: [(&str, cl_int, &[&str], Provoke); 9] = [
    ("null_image", CL_INVALID_MEM_OBJECT, &[], |t, rig, code| {
        refuse_null(t, code, (&rig.kernel, 1))
    }),
    ("buffer_as_image", CL_INVALID_MEM_OBJECT, &[], |t, rig, code| {
        let buffer = t.context.buffer(named!(CL_MEM_READ_WRITE), 4)?;
        refuse(t, "a buffer as an image", code, (&rig.kernel, 1), HANDLE, Pointer::of(&buffer))
    }),
    ("image_as_buffer", CL_INVALID_MEM_OBJECT, &[], |t, rig, code| {
        refuse(t, "an image as a buffer", code, (&rig.kernel, 0), HANDLE, Pointer::of(&rig.image))
    }),
    ("image_type", CL_INVALID_MEM_OBJECT, &[], |t, rig, code| {
        let kernel = kernel(t, "take_kinds")?;
        (0..5).try_for_each(|index| {
            let what = "a 2D image for another type of image";
            refuse(t, what, code, (&kernel, index), HANDLE, Pointer::of(&rig.image))
        })
    }),
    (
        "image_access",
        CL_INVALID_ARG_VALUE,
        &["negative_set_read_write_image_arg"],
        |t, rig, code| {
            let unreadable = image(t.context, named!(CL_MEM_WRITE_ONLY), [1, 1])?;
            let unwritable = image(t.context, named!(CL_MEM_READ_ONLY), [1, 1])?;
            refuse(
                t,
                "a write-only image to read",
                code,
                (&rig.kernel, 1),
                HANDLE,
                Pointer::of(&unreadable),
            )?;
            refuse(
                t,
                "a read-only image to write",
                code,
                (&rig.painter, 0),
                HANDLE,
                Pointer::of(&unwritable),
            )
        },
    ),
    ("null_sampler", CL_INVALID_SAMPLER, &["negative_invalid_arg_sampler"], |t, rig, code| {
        refuse_null(t, code, (&rig.kernel, 2))
    }),
    ("wrong_kind_sampler", CL_INVALID_SAMPLER, &[], |t, rig, code| {
        refuse(t, "a buffer as a sampler", code, (&rig.kernel, 2), HANDLE, impostor(t)?)
    }),
    ("handle_size", CL_INVALID_ARG_SIZE, &["negative_invalid_arg_sampler_size"], |t, rig, code| {
        [HANDLE / 2, HANDLE * 2].into_iter().try_for_each(|size| {
            let what = |kind: &str| format!("{size} bytes for {kind}");
            refuse(t, &what("an image"), code, (&rig.kernel, 1), size, Pointer::of(&rig.image))?;
            refuse(t, &what("a sampler"), code, (&rig.kernel, 2), size, Pointer::of(&rig.sampler))
        })
    }),
    ("foreign_sampler", CL_INVALID_CONTEXT, &[], |t, rig, code| {
        let context = Context::new(t.device, &Properties::default())?;
        let foreign = sampler(&context, named!(CL_ADDRESS_CLAMP))?;
        // To the kernel it is no valid sampler either.
        let set = || rig.kernel.set_sampler(2, &foreign);
        t.expect_error("a sampler of another context", &[code, CL_INVALID_SAMPLER], set)
    }),
];

pub fn cases() -> Vec<Case> {
    let case = |(name, code, claims, provoke): (&str, cl_int, &[&str], Provoke)| {
        let body = move |t: &Test<'_>| {
            let rig = Rig::new(t)?;
            provoke(t, &rig, code)?;
            t.queue.launch(&rig.kernel, &NdRange::of(&[1]), &[])?;
            t.expect_equal("a pixel, read after the refusal", &t.read(&rig.out)?, &[PAINT])
        };
        let case = Case::new(format!("kernel.image_error.{name}"), ARGUMENTS, body);
        case.family("kernel.image_error").provokes("clSetKernelArg", code).claims(claims)
    };
    let claims = ["negative_set_immutable_memory_to_writeable_kernel_arg"];
    let immutable = case(("immutable", CL_INVALID_ARG_VALUE, &claims, immutable))
        .requires([Requirement::Extension("cl_ext_immutable_memory_objects")]);
    let captured = Case::new("kernel.argument.captured_images", ARGUMENTS, captured);
    let cases =
        [captured.claims(&["kernel_arg_changes"]), immutable].into_iter().chain(ERRORS.map(case));
    cases.map(|case| case.requires([Requirement::Images]).sharing(source())).collect()
}

/// A launch keeps the images and samplers of the time when it was enqueued.
fn captured(t: &Test<'_>) -> Result {
    let (rig, measure, one) = (Rig::new(t)?, kernel(t, "measure")?, NdRange::of(&[1]));
    let (border, border_out) = (sampler(t.context, named!(CL_ADDRESS_CLAMP))?, t.output::<u32>(1)?);
    let mut rng = t.rng(0);
    let mut rounds: Vec<([usize; 2], Mem, Buffer<u32>)> = Vec::new();
    for _ in 0..100 {
        let size = [rng.usize(1..64), rng.usize(1..64)];
        rounds.push((size, image(t.context, named!(CL_MEM_READ_ONLY), size)?, t.output(2)?));
    }
    let hold = Hold::new(t.context)?;
    t.queue.launch(&rig.kernel, &one, &[hold.event()])?;
    set_arguments(&rig.kernel, &[&border_out, &rig.image, &border])?;
    t.queue.launch(&rig.kernel, &one, &[])?;
    for (_, image, out) in &rounds {
        set_arguments(&measure, &[out, image])?;
        t.queue.launch(&measure, &one, &[])?;
    }
    hold.release()?;
    t.expect_equal("a read that is clamped to the edge", &t.read(&rig.out)?, &[PAINT])?;
    t.expect_equal("a read that is clamped to the border", &t.read(&border_out)?, &[0])?;
    rounds.iter().try_for_each(|(size, _, out)| {
        t.expect_equal("the size of a launch's image", &t.read(out)?, &size.map(|side| side as u32))
    })
}

fn immutable(t: &Test<'_>, rig: &Rig, code: cl_int) -> Result {
    let flags = Named {
        value: CL_MEM_IMMUTABLE_EXT | CL_MEM_COPY_HOST_PTR,
        name: "1 << 6 | CL_MEM_COPY_HOST_PTR",
    };
    let (pixel, values) = (Host::of(&[0u32]), FORMAT.values());
    let spelling = "&(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8}";
    let format = Spelled(values.as_ptr().cast::<cl_image_format>(), spelling.into());
    // SAFETY: the block holds one pixel, which is copied.
    let (image, buffer): (Mem, Mem) = unsafe {
        (
            create!(clCreateImage2D(t.context, flags, format, 1, 1, 0, pixel.address(0)))?,
            create!(clCreateBuffer(t.context, flags, 4, pixel.address(0)))?,
        )
    };
    let reader = kernel(t, "measure")?;
    reader.set_memory(1, &image)?;
    refuse(t, "an immutable image to write", code, (&rig.painter, 0), HANDLE, Pointer::of(&image))?;
    // The specification names no error for this, but Khronos's suite demands one.
    if cl::trace::paused(|| reader.set_memory(0, &buffer)).err().and_then(|e| e.code())
        != Some(code)
    {
        t.warn("an immutable buffer for a pointer to writable memory does not give CL_INVALID_ARG_VALUE");
    }
    Ok(())
}
