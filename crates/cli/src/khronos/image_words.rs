//! The size, format and sampler words of the image executables.

use anyhow::Result;
use pixels::table::{DATA_TYPES, ORDERS};

use super::arguments::{Request, refusal};

const ON_HOST: [&str; 4] =
    ["test_cl_copy_images", "test_cl_fill_images", "test_cl_get_info", "test_cl_read_write_images"];
const IN_KERNELS: [&str; 3] =
    ["test_image_streams", "test_samplerless_reads", "test_kernel_image_methods"];

/// Images of these kinds are tested only when a word asks for them.
const ON_REQUEST: [(&str, &str); 2] = [("max_images", "*.*_max"), ("test_mipmaps", "*.*mipmap")];

const ADDRESSING: [&str; 5] = ["NONE", "CLAMP", "CLAMP_TO_EDGE", "REPEAT", "MIRRORED_REPEAT"];

fn is_about_images(executable: &str) -> bool {
    ON_HOST.contains(&executable) || IN_KERNELS.contains(&executable)
}

impl Request {
    pub fn leave_out_special_images(&mut self, executable: &str) {
        if is_about_images(executable) {
            self.narrowing.dropped.extend(ON_REQUEST.map(|(_, filter)| filter.into()));
        }
    }

    pub fn take_image_word(&mut self, executable: &str, word: &str) -> Result<bool> {
        let narrowing = &mut self.narrowing;
        if !is_about_images(executable) || word.starts_with("CL_DEVICE_TYPE_") {
            return Ok(false);
        }
        if let Some((question, filter)) = ON_REQUEST.into_iter().find(|(other, _)| *other == word) {
            narrowing.dropped.retain(|dropped| dropped != filter);
            narrowing.keep(question, [filter]);
            return Ok(true);
        }
        let mut only =
            |aspect: &str, value: &str| narrowing.only.push((aspect.into(), value.into()));
        let addressing = word.strip_prefix("CL_ADDRESS_").filter(|mode| ADDRESSING.contains(mode));
        match (executable, word) {
            // The ordinary cases are the small ones, and every message has the details.
            (_, "small_images" | "debug_trace" | "extra_validate") => {}
            (_, "randomize") => self.randomize(),
            (_, "use_pitches") if ON_HOST.contains(&executable) => only("pitches", "padded"),
            ("test_image_streams" | "test_samplerless_reads", "use_pitches") => {
                narrowing.keep("pitches", ["image.*_pitched", "image.*_from_buffer"])
            }
            (_, "int") => narrowing.keep("kind", ["*.signed_int*"]),
            (_, "uint") => narrowing.keep("kind", ["*.unsigned_int*"]),
            (_, "float") => narrowing.keep("kind", ["*norm_*", "*float"]),
            _ if ORDERS.iter().any(|order| order.constant == word) => only("order", &word[3..]),
            _ if DATA_TYPES.iter().any(|ty| ty.constant == word) => {
                narrowing.keep("type", [format!("*.{}", word[3..].to_lowercase())])
            }
            ("test_image_streams", "read") => narrowing.keep("access", ["*.sample_*"]),
            ("test_image_streams", "write") => narrowing.keep("access", ["image.store*"]),
            ("test_image_streams" | "test_samplerless_reads", "read_write") => {
                narrowing.keep("access", ["image.*_read_write"])
            }
            ("test_image_streams", "CL_FILTER_NEAREST" | "NEAREST") => {
                narrowing.dropped.push("*.sample_linear*".into())
            }
            ("test_image_streams", "CL_FILTER_LINEAR" | "LINEAR") => {
                narrowing.dropped.extend(["*.sample_nearest*", "image.fetch*"].map(String::from))
            }
            ("test_image_streams", "NORMALIZED") => only("coordinates", "normalized"),
            ("test_image_streams", "UNNORMALIZED") => {
                ["unnormalized", "integer"].iter().for_each(|kind| only("coordinates", kind))
            }
            ("test_image_streams", _) if addressing.is_some() => {
                only("addressing", addressing.unwrap_or_default())
            }
            ("test_image_streams", "local_samplers") => {
                narrowing.keep("samplers", ["sampler.sample_*_literal", "image.store*"])
            }
            ("test_image_streams", "rounding") => {
                narrowing.keep("values", ["image.*_sweep", "image.store_extreme*"])
            }
            (_, "no_offsets" | "NO_HOST_PTR") => return Err(refusal(word)),
            _ if word.starts_with("CL_") => return Err(refusal(word)),
            _ => return Ok(false),
        }
        Ok(true)
    }
}
