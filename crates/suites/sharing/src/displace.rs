//! The kernel that sharing cases run, and what it should give.

use harness::cl::sys::*;
use harness::cl::{Host, NdRange, Rows};
use harness::{Language, Result, Source, Value};

use crate::description::{Kind, Part};
use crate::format::{channel_bytes, lanes};
use crate::interop::{Interop, READ_WRITE};
use crate::memory::Object;

/// What the kernel adds to each lane of an 8-bit normalised pixel, in steps of 1/255.
pub type Addend = [u8; 4];

pub const NOTHING: Addend = [0; 4];

/// Asks for no language version: what is under test is sharing, not the compiler's options.
pub fn source() -> Source {
    Source::new(include_str!("displace.cl")).language(Language::Default).apart()
}

/// Every launch has the same group size, since some drivers compile again for each.
pub fn range(rows: Rows) -> NdRange {
    NdRange { local: vec![1, 1], ..NdRange::of(&rows.size[..2]) }
}

/// Runs the kernel between two equal buffers or 2D images, and checks the sizes that it saw.
pub fn displace(interop: &Interop<'_>, src: &Object, dst: &Object, addend: Addend) -> Result {
    let (t, part, [width, height, _]) = (interop.t, src.part, src.part.rows.size);
    let range = range(part.rows);
    if part.kind == Kind::Buffer {
        let kernel = interop.kernel(c"displace_bytes")?;
        return t
            .launch_on(interop.queue(), &kernel, &range, &[&src.memory, &dst.memory])
            .map(drop);
    }
    let kernel = interop.kernel(match part.format.data_type.value {
        CL_SIGNED_INT8 | CL_SIGNED_INT16 | CL_SIGNED_INT32 => c"displace_signed",
        CL_UNSIGNED_INT8 | CL_UNSIGNED_INT16 | CL_UNSIGNED_INT32 => c"displace_unsigned",
        _ => c"displace_floats",
    })?;
    let addend = Value(addend.map(|steps| f32::from(steps) / 255.0));
    let sizes = interop.context().buffer(READ_WRITE, size_of::<[cl_int; 4]>())?;
    interop.queue().write_host(&sizes, &Host::<cl_int>::new(4))?;
    t.launch_on(interop.queue(), &kernel, &range, &[&src.memory, &dst.memory, &addend, &sizes])?;
    t.expect_equal(
        format_args!("the widths and heights that a kernel saw for {part}"),
        &interop.queue().read(&sizes, 0, 4)?,
        &[width, height, width, height].map(|length| length as cl_int),
    )
}

pub fn displaced(part: &Part, src: &[u8], addend: Addend) -> Vec<u8> {
    let ([width, height, _], pixel_bytes) = (part.rows.size, part.rows.pixel_bytes);
    let (lanes, bytes) = (lanes(part.format.order), channel_bytes(part.format.data_type));
    let mut dst = Vec::with_capacity(src.len());
    for y in 0..height {
        for x in 0..width {
            for (channel, &lane) in lanes.iter().enumerate() {
                let pixel = (y + lane) % height * width + (x + lane + 1) % width;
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
    use crate::description::Description;
    use crate::format::Format;

    #[test]
    fn each_lane_comes_from_its_own_distance() {
        let part = Description::new(Kind::Surface, Format::named("a8r8g8b8"), [5, 1, 1]).parts()[0];
        let pixels: Vec<u8> = (0..5).flat_map(|x| [x; 4]).collect();
        assert_eq!(displaced(&part, &pixels, [10, 20, 30, 40])[..4], [33, 22, 11, 44]);
    }
}
