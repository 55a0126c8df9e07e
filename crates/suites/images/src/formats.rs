//! The formats that a device lists.

use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{ImageInfo, Info, named, trace};
use harness::{Result, Stop, Test};
use pixels::table::*;
use pixels::{DataType, Format, Order};

use crate::image::allocate;
use crate::kind::Kind;

/// Every device has this format, for every type of image that it has.
pub const COMMON: Format = Format { order: RGBA, data_type: UNSIGNED_INT8 };

/// The only access that is promised for 3D images. It does not bind the host.
pub const READ_ONLY: Named<cl_mem_flags> = named!(CL_MEM_READ_ONLY);

/// The order of a view, and that of the image under it.
pub const VIEWS: [(&Order, &Order); 9] = [
    (SRGBA, RGBA),
    (RGBA, SRGBA),
    (SBGRA, BGRA),
    (BGRA, SBGRA),
    (SRGB, RGB),
    (RGB, SRGB),
    (SRGBX, RGBX),
    (RGBX, SRGBX),
    (DEPTH, R),
];

fn has_3d_images(t: &Test<'_>) -> Result<bool> {
    let ask = |query| trace::unless_at_fault(|| t.device.is_nonzero::<usize>(query));
    Kind::Image3d.limit_queries().into_iter().try_fold(false, |has, query| Ok(has || ask(query)?))
}

/// Skips on an embedded device without 3D images.
pub fn require_kind(t: &Test<'_>, kind: Kind) -> Result {
    if kind == Kind::Image3d && t.is_embedded()? && !has_3d_images(t)? {
        return Err(Stop::Skip("the device lacks 3D images".into()));
    }
    Ok(())
}

/// Whether `--only order=…` leaves this format in the run.
fn is_taken_in(t: &Test<'_>, format: Format) -> bool {
    t.takes_in("order", format.order.name())
}

/// For a case that `--only` leaves with nothing to do.
pub fn narrowed_out(aspect: &str) -> Stop {
    Stop::Skip(format!("--only {aspect}=… leaves nothing that the device has"))
}

/// The formats to go through: those of [`all_listed`] that the run takes in.
pub fn listed(t: &Test<'_>, flags: Named<cl_mem_flags>, kind: Kind) -> Result<Vec<Format>> {
    let mut formats = all_listed(t, flags, kind)?;
    formats.retain(|format| is_taken_in(t, *format));
    Ok(formats)
}

/// Those of the specification's formats that the device lists.
pub fn all_listed(t: &Test<'_>, flags: Named<cl_mem_flags>, kind: Kind) -> Result<Vec<Format>> {
    let values = listed_values(t, flags, kind)?;
    let formats = Format::all().filter(|format| values.contains(&format.values()));
    Ok(formats.map(|format| as_stored(t, flags, kind, format)).collect())
}

/// `CL_Rx` and `CL_RGx` have two sizes, and the device's `CL_IMAGE_ELEMENT_SIZE` says which.
pub fn as_stored(t: &Test<'_>, flags: Named<cl_mem_flags>, kind: Kind, format: Format) -> Format {
    let element_size = || -> Result<usize> {
        let flags = if flags.value & CL_MEM_WRITE_ONLY == 0 {
            READ_ONLY
        } else {
            named!(CL_MEM_WRITE_ONLY)
        };
        let (image, _buffer) = allocate(t, flags, kind, format, kind.fit(format, [2; 3]))?;
        Ok(ImageInfo(&image).get(named!(CL_IMAGE_ELEMENT_SIZE))?)
    };
    // Where a call fails, the cases meet that themselves.
    let fits = |unpadded: &Format| trace::paused(element_size).ok() == Some(unpadded.bytes(1));
    format.unpadded().filter(fits).unwrap_or(format)
}

/// The [`Format::values`] of all that the device lists.
pub fn listed_values(
    t: &Test<'_>,
    flags: Named<cl_mem_flags>,
    kind: Kind,
) -> Result<Vec<[u32; 2]>> {
    Ok(trace::unless_at_fault(|| t.context.image_formats(flags, kind.constant()))?)
}

/// The listed formats of one data type. Without any, the case skips.
pub fn listed_of(
    t: &Test<'_>,
    flags: Named<cl_mem_flags>,
    kind: Kind,
    data_type: &DataType,
) -> Result<Vec<Format>> {
    let mut formats = all_listed(t, flags, kind)?;
    formats.retain(|format| format.data_type.value == data_type.value);
    if formats.is_empty() {
        return Err(unlisted(flags, kind, data_type));
    }
    narrowed(t, formats, |format| *format)
}

/// Those of `items` whose format the run takes in. If that leaves none of some, the case skips.
pub fn narrowed<T>(t: &Test<'_>, mut items: Vec<T>, format: fn(&T) -> Format) -> Result<Vec<T>> {
    let had_some = !items.is_empty();
    items.retain(|item| is_taken_in(t, format(item)));
    if had_some && items.is_empty() { Err(narrowed_out("order")) } else { Ok(items) }
}

pub fn unlisted(flags: Named<cl_mem_flags>, kind: Kind, data_type: &DataType) -> Stop {
    let (kind, data_type) = (kind.constant().name, data_type.constant);
    Stop::Skip(format!("the device lists no {data_type} format for {kind} with {}", flags.name))
}
