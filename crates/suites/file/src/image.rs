//! The properties of image and sampler arguments.

use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{ImageFormat, named};

use crate::numbers::{self, Parsed, choice};

/// With its channels, unless it has an `x`: then the driver says how large a pixel is.
type Order = (Named<cl_channel_order>, Option<usize>);

const ORDERS: [(&str, Order); 13] = [
    ("R", (named!(CL_R), Some(1))),
    ("Rx", (named!(CL_Rx), None)),
    ("A", (named!(CL_A), Some(1))),
    ("INTENSITY", (named!(CL_INTENSITY), Some(1))),
    ("LUMINANCE", (named!(CL_LUMINANCE), Some(1))),
    ("RG", (named!(CL_RG), Some(2))),
    ("RGx", (named!(CL_RGx), None)),
    ("RA", (named!(CL_RA), Some(2))),
    ("RGB", (named!(CL_RGB), Some(3))),
    ("RGBx", (named!(CL_RGBx), None)),
    ("RGBA", (named!(CL_RGBA), Some(4))),
    ("ARGB", (named!(CL_ARGB), Some(4))),
    ("BGRA", (named!(CL_BGRA), Some(4))),
];

#[derive(Clone, Copy)]
enum BytesPer {
    Channel(usize),
    Pixel(usize),
}

const DATA_TYPES: [(&str, (Named<cl_channel_type>, BytesPer)); 15] = [
    ("SNORM_INT8", (named!(CL_SNORM_INT8), BytesPer::Channel(1))),
    ("SNORM_INT16", (named!(CL_SNORM_INT16), BytesPer::Channel(2))),
    ("UNORM_INT8", (named!(CL_UNORM_INT8), BytesPer::Channel(1))),
    ("UNORM_INT16", (named!(CL_UNORM_INT16), BytesPer::Channel(2))),
    ("UNORM_SHORT_565", (named!(CL_UNORM_SHORT_565), BytesPer::Pixel(2))),
    ("UNORM_SHORT_555", (named!(CL_UNORM_SHORT_555), BytesPer::Pixel(2))),
    ("UNORM_INT_101010", (named!(CL_UNORM_INT_101010), BytesPer::Pixel(4))),
    ("SIGNED_INT8", (named!(CL_SIGNED_INT8), BytesPer::Channel(1))),
    ("SIGNED_INT16", (named!(CL_SIGNED_INT16), BytesPer::Channel(2))),
    ("SIGNED_INT32", (named!(CL_SIGNED_INT32), BytesPer::Channel(4))),
    ("UNSIGNED_INT8", (named!(CL_UNSIGNED_INT8), BytesPer::Channel(1))),
    ("UNSIGNED_INT16", (named!(CL_UNSIGNED_INT16), BytesPer::Channel(2))),
    ("UNSIGNED_INT32", (named!(CL_UNSIGNED_INT32), BytesPer::Channel(4))),
    ("HALF_FLOAT", (named!(CL_HALF_FLOAT), BytesPer::Channel(2))),
    ("FLOAT", (named!(CL_FLOAT), BytesPer::Channel(4))),
];

const ADDRESSING: [(&str, Named<cl_addressing_mode>); 5] = [
    ("none", named!(CL_ADDRESS_NONE)),
    ("clamp", named!(CL_ADDRESS_CLAMP)),
    ("clamp_to_edge", named!(CL_ADDRESS_CLAMP_TO_EDGE)),
    ("repeat", named!(CL_ADDRESS_REPEAT)),
    ("mirrored_repeat", named!(CL_ADDRESS_MIRRORED_REPEAT)),
];

const FILTERS: [(&str, Named<cl_filter_mode>); 2] =
    [("nearest", named!(CL_FILTER_NEAREST)), ("linear", named!(CL_FILTER_LINEAR))];

/// The word after each key.
fn properties<'a, const N: usize>(words: &[&'a str], keys: [&str; N]) -> Parsed<[&'a str; N]> {
    if words.len() != 2 * N || !words.iter().step_by(2).eq(&keys) {
        return Err(format!("expected {}, in that order and each with a value", keys.join(", ")));
    }
    Ok(std::array::from_fn(|index| words[2 * index + 1]))
}

#[derive(Clone, Copy, Debug)]
pub struct Image {
    pub width: usize,
    pub height: usize,
    pub format: ImageFormat,
}

impl Image {
    pub fn parse(words: &[&str], element_bytes: usize) -> Parsed<Image> {
        let keys = [
            "image_type",
            "image_width",
            "image_height",
            "image_channel_order",
            "image_channel_data_type",
        ];
        let [kind, width, height, order, data_type] = properties(words, keys)?;
        if !kind.eq_ignore_ascii_case("2d") {
            return Err("the only image_type is 2d".into());
        }
        let ((order, channels), (data_type, bytes)) =
            (choice(order, &ORDERS)?, choice(data_type, &DATA_TYPES)?);
        let pixel_bytes = match bytes {
            BytesPer::Channel(bytes) => channels.map_or(element_bytes, |channels| channels * bytes),
            BytesPer::Pixel(bytes) => bytes,
        };
        if pixel_bytes != element_bytes {
            return Err(format!(
                "a pixel of this format has {pixel_bytes} bytes, but the type has {element_bytes}"
            ));
        }
        let (width, height) = (numbers::count(width)?, numbers::count(height)?);
        Ok(Image { width, height, format: ImageFormat { order, data_type } })
    }

    /// Whether every device with images has its format, from OpenCL 1.2 on and in both profiles.
    pub fn is_mandatory(&self) -> bool {
        let [order, data_type] = self.format.values();
        order == CL_RGBA && !matches!(data_type, CL_SNORM_INT8 | CL_SNORM_INT16)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    pub is_normalized: bool,
    pub addressing: Named<cl_addressing_mode>,
    pub filter: Named<cl_filter_mode>,
}

impl Sampling {
    pub fn parse(words: &[&str]) -> Parsed<Sampling> {
        let [normalized, addressing, filter] =
            properties(words, ["normalized_coords", "addressing_mode", "filter_mode"])?;
        Ok(Sampling {
            is_normalized: numbers::truth(normalized)?,
            addressing: choice(addressing, &ADDRESSING)?,
            filter: choice(filter, &FILTERS)?,
        })
    }
}
