//! Launches with a program or an object that suits only the other device of a context.

use harness::cl::arg::{Named, Pointer, Properties};
use harness::cl::sys::*;
use harness::cl::{self, Context, Device, ImageFormat, Info, Kernel, Mem, Program, named};
use harness::{Case, Feature, Requirement, Result, Value, set_arguments};

use super::{Entry, Rig, case};
use crate::kernel::images::image;
use crate::kernel::pair::{ANY, Fit, Pair, SECOND_DEVICE, has_partner};
use crate::kernel::route::Route;

const FINER: Fit = |own, other| Ok(alignment(other)? < alignment(own)?);
const WIDER: Fit = |own, other| Ok(has_images([own, other])? && widest(other)? > widest(own)?);
const RICHER: Fit =
    |own, other| Ok(has_images([own, other])? && extra_format(own, other)?.is_some());

static FINER_PARTNER: Feature = Feature {
    name: "a second device that aligns sub-buffers more finely",
    is_there: |device, _| has_partner(device, FINER),
};

static WIDER_PARTNER: Feature = Feature {
    name: "a second device with wider images",
    is_there: |device, _| has_partner(device, WIDER),
};

static RICHER_PARTNER: Feature = Feature {
    name: "a second device with other image formats",
    is_there: |device, _| has_partner(device, RICHER),
};

fn alignment(device: &Device) -> cl::Result<usize> {
    Ok(device.get::<cl_uint>(named!(CL_DEVICE_MEM_BASE_ADDR_ALIGN))? as usize / 8)
}

fn has_images([own, other]: [&Device; 2]) -> cl::Result<bool> {
    Ok(Requirement::Images.is_met_by(own)? && Requirement::Images.is_met_by(other)?)
}

fn widest(device: &Device) -> cl::Result<usize> {
    device.get(named!(CL_DEVICE_IMAGE2D_MAX_WIDTH))
}

/// A format of colours that only `other` can read.
fn extra_format(own: &Device, other: &Device) -> cl::Result<Option<[cl_uint; 2]>> {
    let formats = |device: &Device| {
        Context::new(device, &Properties::default())?
            .image_formats(named!(CL_MEM_READ_ONLY), named!(CL_MEM_OBJECT_IMAGE2D))
    };
    let ours = formats(own)?;
    Ok(formats(other)?.into_iter().find(|format| format[0] <= CL_RGBx && !ours.contains(format)))
}

type Provoke = fn(&Rig<'_>) -> Result;

pub fn cases(entry: Entry) -> Vec<Case> {
    let rows: [(&str, cl_int, &'static Feature, Provoke); 4] = [
        ("no_executable", CL_INVALID_PROGRAM_EXECUTABLE, &SECOND_DEVICE, no_executable),
        ("misaligned_sub_buffer", CL_MISALIGNED_SUB_BUFFER_OFFSET, &FINER_PARTNER, misaligned),
        ("image_size", CL_INVALID_IMAGE_SIZE, &WIDER_PARTNER, |rig| {
            let pair = Pair::new(rig.t, WIDER)?;
            let size = [widest(rig.t.device)? + 1, 1];
            refuse_image(rig, &pair, &image(&pair.context, named!(CL_MEM_READ_ONLY), size)?)
        }),
        ("image_format", CL_IMAGE_FORMAT_NOT_SUPPORTED, &RICHER_PARTNER, image_format),
    ];
    rows.map(|(name, code, needs, provoke)| {
        case(entry, name, code, provoke).requires([Requirement::Feature(needs)])
    })
    .into()
}

fn refuse_on(rig: &Rig<'_>, what: &str, pair: &Pair, device: &Device, kernel: &Kernel) -> Result {
    let queue = pair.context.queue(device, named!(0))?;
    rig.refuse(what, |launch| {
        (launch.route, launch.kernel) = (Route::new(&queue, &[]), Pointer::of(kernel))
    })
}

fn stamping(rig: &Rig<'_>, pair: &Pair, out: &Mem) -> Result<Kernel> {
    let kernel = rig.t.program_in(&pair.context)?.kernel(c"stamp")?;
    set_arguments(&kernel, &[out, &Value(1u32)])?;
    Ok(kernel)
}

fn no_executable(rig: &Rig<'_>) -> Result {
    let pair = Pair::new(rig.t, ANY)?;
    let out = pair.context.buffer(named!(CL_MEM_READ_WRITE), 4)?;
    refuse_on(
        rig,
        "a device that the program was not built for",
        &pair,
        &pair.other,
        &stamping(rig, &pair, &out)?,
    )
}

fn misaligned(rig: &Rig<'_>) -> Result {
    let pair = Pair::new(rig.t, FINER)?;
    let origin = alignment(&pair.other)?;
    let whole = pair.context.buffer(named!(CL_MEM_READ_WRITE), origin + 4)?;
    let out = whole.sub_buffer(origin, 4)?;
    refuse_on(
        rig,
        "a sub-buffer aligned only for the other device",
        &pair,
        rig.t.device,
        &stamping(rig, &pair, &out)?,
    )
}

fn image_format(rig: &Rig<'_>) -> Result {
    let pair = Pair::new(rig.t, RICHER)?;
    let values = extra_format(rig.t.device, &pair.other)?.expect("the pair was chosen for it");
    let [order, data_type] =
        values.map(|value| Named { value, name: format!("{value:#x}").leak() });
    let (flags, kind) = (named!(CL_MEM_READ_ONLY), named!(CL_MEM_OBJECT_IMAGE2D));
    refuse_image(
        rig,
        &pair,
        &pair.context.image(flags, kind, ImageFormat { order, data_type }, [4, 4, 1])?,
    )
}

fn refuse_image(rig: &Rig<'_>, pair: &Pair, image: &Mem) -> Result {
    let text = c"kernel void measure(global uint *out, image2d_t image) { *out = get_image_width(image); }";
    let program = Program::from_source(&pair.context, text)?;
    program.build(rig.t.device, c"")?;
    let (kernel, out) =
        (program.kernel(c"measure")?, pair.context.buffer(named!(CL_MEM_READ_WRITE), 4)?);
    set_arguments(&kernel, &[&out, image])?;
    refuse_on(rig, "an image that only the other device supports", pair, rig.t.device, &kernel)
}
