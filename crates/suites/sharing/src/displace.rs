//! The kernel that sharing cases run, and what it should give.

use std::ffi::CString;

use harness::cl::sys::*;
use harness::cl::{Host, Kernel, Mem, NdRange, Rows, Sampler, named};
use harness::{Language, Requirement, Result, Source, Value, set_arguments};

use crate::description::{Description, Kind, Part};
use crate::format::{channel_bytes, lanes};
use crate::interop::{Interop, READ_WRITE};
use crate::memory::Object;

const WRITES_3D: Requirement = Requirement::Extension("cl_khr_3d_image_writes");

/// What the kernel adds to each lane of an 8-bit normalised pixel, in steps of 1/255.
pub type Addend = [u8; 4];

pub const NOTHING: Addend = [0; 4];

/// Asks for no language version: what is under test is sharing, not the compiler's options.
pub fn source() -> Source {
    Source::new(include_str!("displace.cl")).language(Language::Default).apart()
}

/// Whether the device has the images that the kernel needs for such a resource.
pub fn is_possible(interop: &Interop<'_>, description: &Description) -> Result<bool> {
    let by_slices = description.kind == Kind::Texture3d && !interop.t.has(WRITES_3D)?;
    let kind = if by_slices { Kind::Texture2d } else { description.kind };
    interop.supports(&Description { kind, ..*description }, READ_WRITE)
}

/// The kernel, with every argument set.
pub struct Launch {
    pub kernel: Kernel,
    pub range: NdRange,
    /// What it saw of the images.
    sizes: Option<Mem>,
    _sampler: Option<Sampler>,
}

impl Launch {
    /// Between two equal objects, or from one `slice` of a 3D image into a 2D image.
    pub fn new(
        interop: &Interop<'_>,
        (src, slice): (&Object, usize),
        dst: &Object,
        addend: Addend,
    ) -> Result<Launch> {
        let [width, height, depth] = src.part.rows.size.map(|length| length as cl_int);
        let size = Value([width, height, depth, 1]);
        let kernel = interop.kernel(&kernel_name(&src.part, &dst.part))?;
        let range = range(interop, &kernel, &dst.part)?;
        if src.part.kind == Kind::Buffer {
            set_arguments(&kernel, &[&src.memory, &dst.memory, &size])?;
            return Ok(Launch { kernel, range, sizes: None, _sampler: None });
        }
        let (context, slice) = (interop.context(), Value(slice as cl_int));
        let sampler = context.sampler(false, named!(CL_ADDRESS_NONE), named!(CL_FILTER_NEAREST))?;
        let addend = Value(addend.map(|steps| f32::from(steps) / 255.0));
        let bias = Value(if interop.t.is_embedded()? { quarter_step(&src.part) } else { 0.0 });
        let sizes = context.buffer(READ_WRITE, size_of::<[cl_int; 5]>())?;
        interop.queue().write_host(&sizes, &Host::<cl_int>::new(5))?;
        set_arguments(
            &kernel,
            &[&src.memory, &dst.memory, &size, &slice, &sampler, &addend, &bias, &sizes],
        )?;
        Ok(Launch { kernel, range, sizes: Some(sizes), _sampler: Some(sampler) })
    }

    /// Also checks the sizes that the kernel saw, which it notes at the first pixel.
    fn run(&self, interop: &Interop<'_>, part: &Part, slice: usize) -> Result {
        interop.t.launch_on(interop.queue(), &self.kernel, &self.range, &[])?;
        let Some(sizes) = &self.sizes else { return Ok(()) };
        // Whether a pending kernel keeps its sampler alive is not for these cases to test.
        if slice > 0 {
            return Ok(interop.queue().finish()?);
        }
        let [width, height, depth] = part.rows.size.map(|length| length as cl_int);
        interop.t.expect_equal(
            format_args!("the width, height and depth that a kernel saw of its source, and the width and height of its destination, for {part}"),
            &interop.queue().read(sizes, 0, 5)?,
            &[width, height, depth, width, height],
        )
    }
}

fn kernel_name(src: &Part, dst: &Part) -> CString {
    let values = match src.format.data_type.value {
        CL_SIGNED_INT8 | CL_SIGNED_INT16 | CL_SIGNED_INT32 => "signed",
        CL_UNSIGNED_INT8 | CL_UNSIGNED_INT16 | CL_UNSIGNED_INT32 => "unsigned",
        _ => "floats",
    };
    let [from, to] = [src, dst].map(|part| if part.kind == Kind::Texture3d { "3d" } else { "2d" });
    let name = match src.kind {
        Kind::Buffer => "displace_bytes".into(),
        _ => format!("displace_{values}_{from}_{to}"),
    };
    CString::new(name).expect("it holds no NUL")
}

/// Each kind of object has one group size, since some drivers compile again for each.
fn range(interop: &Interop<'_>, kernel: &Kernel, dst: &Part) -> Result<NdRange> {
    let wanted: &[usize] = match dst.kind {
        Kind::Buffer => &[64],
        Kind::Texture2d | Kind::Surface => &[16, 16],
        Kind::Texture3d => &[8, 8, 4],
    };
    let mut room = interop.t.work_group_size(kernel)?;
    let fit = |(wanted, most): (&usize, usize)| {
        let side = (*wanted).min(most).min(room).max(1);
        room /= side;
        side
    };
    let local: Vec<usize> = wanted.iter().zip(interop.t.work_item_sizes()?).map(fit).collect();
    let whole_groups = |(side, length): (&usize, usize)| length.next_multiple_of(*side);
    let global: Vec<usize> = local.iter().zip(dst.rows.size).map(whole_groups).collect();
    Ok(NdRange { local, ..NdRange::of(&global) })
}

/// The embedded profile may round towards zero. With this added, that gives the nearest step too.
fn quarter_step(part: &Part) -> f32 {
    let steps: u16 = match part.format.data_type.value {
        CL_UNORM_INT8 => 0xFF,
        CL_SNORM_INT8 => 0x7F,
        CL_UNORM_INT16 => 0xFFFF,
        CL_SNORM_INT16 => 0x7FFF,
        _ => return 0.0,
    };
    0.25 / f32::from(steps)
}

/// Runs the kernel between two equal objects.
pub fn displace(interop: &Interop<'_>, src: &Object, dst: &Object, addend: Addend) -> Result {
    let (part, [width, height, depth]) = (src.part, src.part.rows.size);
    if part.kind != Kind::Texture3d || interop.t.has(WRITES_3D)? {
        return Launch::new(interop, (src, 0), dst, addend)?.run(interop, &part, 0);
    }
    // The kernel can only read a 3D image, so each slice goes through a 2D one.
    let rows = Rows { size: [width, height, 1], ..part.rows };
    let one_slice = interop.ordinary(Part { kind: Kind::Texture2d, rows, ..part }, READ_WRITE)?;
    (0..depth).try_for_each(|slice| {
        Launch::new(interop, (src, slice), &one_slice, addend)?.run(interop, &part, slice)?;
        interop.copy_block((&one_slice, [0; 3]), (dst, [0, 0, slice]), rows.size, &[]).map(drop)
    })
}

pub fn displaced(part: &Part, src: &[u8], addend: Addend) -> Vec<u8> {
    let ([width, height, depth], pixel_bytes) = (part.rows.size, part.rows.pixel_bytes);
    let (lanes, bytes) = (lanes(part.format.order), channel_bytes(part.format.data_type));
    let mut dst = Vec::with_capacity(src.len());
    for (z, y) in (0..depth).flat_map(|z| (0..height).map(move |y| (z, y))) {
        for x in 0..width {
            for (channel, &lane) in lanes.iter().enumerate() {
                let row = (z + lane + 2) % depth * height + (y + lane) % height;
                let pixel = row * width + (x + lane + 1) % width;
                let value = &src[pixel * pixel_bytes + channel * bytes..][..bytes];
                dst.extend(value.iter().map(|byte| byte + addend[lane]));
            }
        }
    }
    dst
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::Format;

    #[test]
    fn each_lane_comes_from_its_own_distance() {
        let part = Description::new(Kind::Surface, Format::named("a8r8g8b8"), [5, 1, 1]).parts()[0];
        let pixels: Vec<u8> = (0..5).flat_map(|x| [x; 4]).collect();
        assert_eq!(displaced(&part, &pixels, [10, 20, 30, 40])[..4], [33, 22, 11, 44]);
    }
}
