//! The circumstances in which an operation is tried, and the images that each calls for.

use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{Info, named, trace};
use harness::{Depth, Requirement, Result, Rng, Stop, Test};
use pixels::sampler::contents::sweep_side;
use pixels::table::*;
use pixels::{DataType, Format};

use super::programs::has_depth_type;
use super::subject::STRIP_TEXELS;
use crate::formats::{READ_ONLY, VIEWS, all_listed, listed, listed_of, require_kind};
use crate::kind::Kind::{self, *};

pub const READ_WRITE_IMAGES: Requirement =
    Requirement::LanguageFeature("__opencl_c_read_write_images");
pub const SRGB_WRITES: Requirement = Requirement::Extension("cl_khr_srgb_image_writes");
pub const WRITES_3D: Requirement = Requirement::Extension("cl_khr_3d_image_writes");

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

impl Access {
    pub fn qualifier(self) -> &'static str {
        ["read_only", "write_only", "read_write"][self as usize]
    }

    /// Beside images.
    pub fn requirements(self, kind: Kind) -> impl Iterator<Item = Requirement> {
        let both = (self == Access::ReadWrite).then_some(READ_WRITE_IMAGES);
        let writes_3d = (self != Access::ReadOnly && kind == Image3d).then_some(WRITES_3D);
        both.into_iter().chain(writes_3d)
    }

    /// To make an image with.
    pub fn flags(self) -> Named<cl_mem_flags> {
        [READ_ONLY, named!(CL_MEM_WRITE_ONLY), named!(CL_MEM_READ_WRITE)][self as usize]
    }

    /// To ask for formats with.
    fn listing(self) -> Named<cl_mem_flags> {
        if self == Access::ReadWrite { named!(CL_MEM_KERNEL_READ_AND_WRITE) } else { self.flags() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    Plain,
    /// The samplers stand in the program.
    Literal,
    /// Colours are beyond the channels' ranges, or infinite.
    Extreme,
    /// Colours are no numbers.
    Nan,
    /// Each channel takes every value.
    Sweep,
    /// Of the size of a picture, and launched without a local size.
    Large,
    /// A side is at the device's limit.
    Largest,
    /// Each side is a power of two, or lies beside one.
    Powers,
    /// Made from host memory with padded pitches.
    Pitched,
    FromBuffer,
    /// A view of an image of another channel order.
    FromImage,
    Mipmapped,
}

/// What one case does with images.
#[derive(Clone, Copy)]
pub struct Plan {
    pub kind: Kind,
    pub data_type: &'static DataType,
    pub access: Access,
    pub setting: Setting,
    /// It uses `read_imageh` or `write_imageh`.
    pub is_half: bool,
    /// At a limit, its other sides stay short even at full depth.
    pub is_thin: bool,
}

/// One image of a case.
#[derive(Clone, Copy)]
pub struct Shape {
    pub format: Format,
    pub size: [usize; 3],
    /// To make it with.
    pub flags: Named<cl_mem_flags>,
    /// Counts the images of the case, so that something else can vary with them.
    pub turn: usize,
    /// Every texel is to be sampled, at every fraction.
    pub is_thorough: bool,
    /// It is to be made with `CL_MEM_USE_HOST_PTR`. A thin image at a limit comes both ways.
    pub is_in_host: bool,
}

/// What a view of this format is made from.
pub fn under_view(format: Format) -> Option<Format> {
    Format::new(VIEWS.into_iter().find(|(view, _)| *view == format.order)?.1, format.data_type)
}

impl Plan {
    /// A variant for each order and size. A case with parts deals them out in turn.
    pub fn each_shape(self, t: &Test<'_>, body: impl Fn(Shape) -> Result) -> Result {
        self.each_shape_with(t, |_| Ok(Vec::new()), body)
    }

    /// The same, with `more` sizes for each format.
    pub fn each_shape_with(
        self,
        t: &Test<'_>,
        more: impl Fn(Format) -> Result<Vec<[usize; 3]>>,
        body: impl Fn(Shape) -> Result,
    ) -> Result {
        let (mut turn, own) = (0, t.inputs());
        let (parts, formats, both) = (self.parts(), self.formats(t)?, Access::ReadWrite.flags());
        // Every other image allows more than its kernel does.
        let widened = match self.setting {
            Setting::Plain | Setting::Large | Setting::Powers => all_listed(t, both, self.kind)?,
            _ => Vec::new(),
        };
        for format in formats {
            let (mut sizes, mut more) = (self.sizes(t, format)?, more(format)?);
            more.retain(|size| sizes.iter().all(|(other, _)| other != size));
            sizes.extend(more.into_iter().map(|size| (size, false)));
            for (size, is_thorough) in sizes {
                let is_widened = turn % 2 == 1 && widened.contains(&format);
                let flags = if is_widened { both } else { self.access.flags() };
                let shape = Shape { format, size, flags, turn, is_thorough, is_in_host: false };
                turn += 1;
                if !own.is_empty() && !own.contains(&(shape.turn as u64 % u64::from(parts))) {
                    continue;
                }
                let comes_both_ways = self.setting == Setting::Largest
                    && self.kind != Buffer1d
                    && size.iter().product::<usize>() <= STRIP_TEXELS;
                t.variant(self.kind.variant(format, size), || match self.setting {
                    _ if comes_both_ways => self.kind.at_limit(t, format, size, || {
                        t.go_on(body(shape))?;
                        body(Shape { is_in_host: true, ..shape })
                    }),
                    Setting::Largest | Setting::Powers => {
                        self.kind.at_limit(t, format, size, || body(shape))
                    }
                    _ => body(shape),
                })?;
            }
        }
        t.covered(own.end - own.start);
        Ok(())
    }

    /// At full depth. A prime keeps the largest images apart.
    pub fn parts(self) -> u32 {
        match self.setting {
            Setting::Powers => 127,
            Setting::Largest if !self.is_thin => 7,
            _ => 1,
        }
    }

    fn formats(self, t: &Test<'_>) -> Result<Vec<Format>> {
        require_kind(t, self.kind)?;
        let mut formats = listed_of(t, self.access.listing(), self.kind, self.data_type)?;
        let has_depth = has_depth_type(self.kind) && !self.is_half;
        let has_srgb = self.access == Access::ReadOnly
            || self.setting == Setting::Plain
            || t.has(SRGB_WRITES)?;
        formats.retain(|format| match format.order {
            order if order == DEPTH => has_depth && self.setting != Setting::Mipmapped,
            order => has_srgb || !order.is_srgb,
        });
        if self.setting == Setting::FromImage {
            let all = listed(t, self.access.listing(), self.kind)?;
            formats.retain(|format| under_view(*format).is_some_and(|under| all.contains(&under)));
        }
        if self.setting == Setting::Large {
            let orders = if self.data_type == UNSIGNED_INT8 { &[R][..] } else { &[RGBA, BGRA] };
            formats.retain(|format| orders.contains(&format.order));
        }
        if self.setting == Setting::Powers || t.depth == Depth::Smoke {
            formats.sort_by_key(|format| format.order != RGBA);
            formats.truncate(1);
        }
        if formats.is_empty() {
            let data_type = self.data_type.constant;
            return Err(Stop::Skip(format!(
                "the device lists no {data_type} format for this type of image and access"
            )));
        }
        Ok(formats)
    }

    /// Each with [`Shape::is_thorough`].
    fn sizes(self, t: &Test<'_>, format: Format) -> Result<Vec<([usize; 3], bool)>> {
        let is_full = t.depth == Depth::Full;
        let is_main = self.setting == Setting::Plain && !self.is_half;
        let light = match self.setting {
            Setting::Large | Setting::Sweep | Setting::Plain if t.depth == Depth::Smoke => {
                vec![[13, 7, 5]]
            }
            Setting::Large => large(self.kind),
            Setting::Largest if is_full && !self.is_thin => {
                [largest(t, self.kind, format, false)?, largest(t, self.kind, format, true)?]
                    .concat()
            }
            Setting::Largest => largest(t, self.kind, format, false)?,
            Setting::Powers => powers(t, format)?,
            // A write has four colours for each value.
            Setting::Sweep if self.access == Access::ReadOnly => vec![[sweep_side(format); 3]],
            Setting::Sweep => vec![[2 * sweep_side(format); 3]],
            _ if is_full || is_main => self.kind.sizes(t, format),
            _ => vec![[13, 7, 5]],
        };
        let mut rng = t.rng(format.order.value.into());
        let seeded = (0..if is_full && is_main { 3 } else { 0 })
            .map(|_| (middling(self.kind, &mut rng), true));
        let mut sizes: Vec<([usize; 3], bool)> = Vec::new();
        for (size, is_thorough) in seeded.chain(light.into_iter().map(|size| (size, false))) {
            let size = self.kind.fit(format, size);
            if sizes.iter().all(|(other, _)| *other != size) {
                sizes.push((size, is_thorough));
            }
        }
        Ok(sizes)
    }
}

/// The logarithm of each side is spread evenly, from 16 up.
fn middling(kind: Kind, rng: &mut Rng) -> [usize; 3] {
    let most: [f64; 3] = match kind {
        Image1d | Buffer1d => [1024.0, 16.0, 16.0],
        Array1d => [512.0, 64.0, 16.0],
        Image2d => [256.0; 3],
        Array2d => [64.0, 64.0, 32.0],
        Image3d => [64.0; 3],
    };
    most.map(|most| (16.0 * (most / 16.0).powf(rng.f64())) as usize)
}

/// How many texels a large image may have.
fn room(t: &Test<'_>, format: Format) -> Result<usize> {
    let most: cl_ulong =
        trace::unless_at_fault(|| t.device.get(named!(CL_DEVICE_MAX_MEM_ALLOC_SIZE)))?;
    let bytes = t.within_host((most / 2).min(512 << 20), 1);
    Ok(format.texels_in(bytes as usize))
}

fn large(kind: Kind) -> Vec<[usize; 3]> {
    match kind {
        Image2d => vec![[512, 512, 1], [471, 150, 1]],
        Image3d | Array2d => vec![[64; 3]],
        _ => vec![[1024, 64, 1]],
    }
}

/// Each side in turn at its limit. With `grows`, the others are as long as there is room for.
fn largest(t: &Test<'_>, kind: Kind, format: Format, grows: bool) -> Result<Vec<[usize; 3]>> {
    let limits = kind.max_size(t)?;
    let room = if grows { room(t, format)? } else { 0 }.max(1 << 16);
    let at_limit = |axis: usize| {
        let (mut size, next) = (kind.fit(format, [1; 3]), (axis + 1) % kind.axes());
        // Only a 1D image buffer can be too long for the room.
        size[axis] = limits[axis].min(room);
        if next != axis {
            let spare = if grows { room / size[axis] } else { 2 };
            size[next] = spare.clamp(2, limits[next]);
        }
        if kind.axes() == 3 && grows {
            let last = (axis + 2) % 3;
            // The last side is at least two, in a 3D image.
            size[next] = size[next].min((room / size[axis] / 2).max(2));
            size[last] = (room / size[axis] / size[next]).clamp(2, limits[last]);
        }
        size[0] = (size[0] - size[0] % format.group()).max(format.group());
        size
    };
    Ok((0..kind.axes()).map(at_limit).collect())
}

/// At full depth they take up to a quarter of global memory.
fn powers(t: &Test<'_>, format: Format) -> Result<Vec<[usize; 3]>> {
    let ask =
        |query: Named<cl_device_info>| trace::unless_at_fault(|| t.device.get::<cl_ulong>(query));
    let texels = |bytes: u64| bytes / format.bytes(1) as u64;
    let most = texels(ask(named!(CL_DEVICE_MAX_MEM_ALLOC_SIZE))?);
    let room = texels(ask(named!(CL_DEVICE_GLOBAL_MEM_SIZE))? / 4).min(t.depth.pick(
        1 << 10,
        1 << 17,
        1 << 30,
    ));
    let limits = Image2d.max_size(t)?;
    let area = |width: usize, height: usize| width as u64 * height as u64;
    let room = room.min(area(limits[0], limits[1]));
    let room = texels(t.within_host(room * format.bytes(1) as u64, 1));
    let sides = |axis: usize| (0..=limits[axis].ilog2()).map(|power| 1usize << power);
    let exact = sides(0).flat_map(|width| sides(1).map(move |height| (width, height)));
    let beside = |(w, h): (usize, usize)| {
        [[w, h, 1], [w + 1, h, 1], [w, h + 1, 1], [w - 1, h, 1], [w, h - 1, 1], [w - 1, h - 1, 1]]
    };
    let fits = |size: &[usize; 3]| {
        (0..2).all(|axis| (1..=limits[axis]).contains(&size[axis]))
            && area(size[0], size[1]) <= most
    };
    Ok(exact.filter(|(w, h)| area(*w, *h) <= room).flat_map(beside).filter(fits).collect())
}
