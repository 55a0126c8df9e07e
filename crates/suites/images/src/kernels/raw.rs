//! A device with `cl_ext_image_raw10_raw12` lists its formats, without which their cases skip.

use harness::{Case, Requirement, Result, Stop, Test};
use pixels::Format;
use pixels::table::{R, UNSIGNED_INT_RAW10, UNSIGNED_INT_RAW12};

use crate::formats::{READ_ONLY, all_listed};
use crate::kind::Kind;

const EXTENSION: &str = "cl_ext_image_raw10_raw12";

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("image.raw_formats", EXTENSION, both_are_listed)
            .requires([Requirement::Images, Requirement::Extension(EXTENSION)])
            .khronos(format!("test_image_streams:{EXTENSION}")),
    ]
}

fn both_are_listed(t: &Test<'_>) -> Result {
    let listed = all_listed(t, READ_ONLY, Kind::Image2d)?;
    let formats =
        [UNSIGNED_INT_RAW10, UNSIGNED_INT_RAW12].map(|data_type| Format { order: R, data_type });
    t.checked(formats.len() as u64);
    match formats.into_iter().find(|format| !listed.contains(format)) {
        Some(format) => Err(Stop::Fail(format!("{format} is not listed for reading 2D images"))),
        None => Ok(()),
    }
}
