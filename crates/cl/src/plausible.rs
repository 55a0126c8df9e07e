//! Answers that no device can mean. Acting on one would divide by zero or exhaust the host.
//!
//! These bounds are far wider than the specification's, which the cases of each query check.

use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::sys::*;
use crate::{Error, Host, Result, View, trace};

/// A kernel counts texels along a side with an `int`.
const INT: u64 = 1 << 31;

pub(crate) const ANSWER_BYTES: RangeInclusive<u64> = 0..=1 << 28;
pub(crate) const BINARY_BYTES: RangeInclusive<u64> = 0..=INT;
/// Some devices state the largest `uint`, for no limit.
pub const GROUP_SIZE: RangeInclusive<u64> = 1..=1 << 32;

pub(crate) fn range_of(query: cl_uint) -> Option<RangeInclusive<u64>> {
    Some(match query {
        CL_DEVICE_MAX_WORK_GROUP_SIZE | CL_KERNEL_WORK_GROUP_SIZE => GROUP_SIZE,
        CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS => 1..=1 << 10,
        CL_DEVICE_MAX_COMPUTE_UNITS => 1..=1 << 24,
        CL_DEVICE_ADDRESS_BITS => 32..=64,
        CL_DEVICE_MEM_BASE_ADDR_ALIGN => 8..=1 << 27,
        CL_DEVICE_MAX_MEM_ALLOC_SIZE | CL_DEVICE_GLOBAL_MEM_SIZE => 1..=1 << 56,
        CL_DEVICE_MAX_PARAMETER_SIZE => 16..=1 << 24,
        CL_DEVICE_IMAGE2D_MAX_WIDTH
        | CL_DEVICE_IMAGE2D_MAX_HEIGHT
        | CL_DEVICE_IMAGE3D_MAX_WIDTH
        | CL_DEVICE_IMAGE3D_MAX_HEIGHT
        | CL_DEVICE_IMAGE3D_MAX_DEPTH
        | CL_DEVICE_IMAGE_MAX_ARRAY_SIZE => 0..=INT,
        // Some devices state a share of their memory here.
        CL_DEVICE_IMAGE_MAX_BUFFER_SIZE => 0..=1 << 44,
        CL_DEVICE_IMAGE_PITCH_ALIGNMENT | CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT => 0..=1 << 20,
        CL_KERNEL_LOCAL_MEM_SIZE => 0..=1 << 40,
        CL_PROGRAM_BINARY_SIZES => BINARY_BYTES,
        _ => return None,
    })
}

/// How many entries `function` has said that it will list.
pub fn count(function: &str, counted: &Host<cl_uint>) -> Result<cl_uint> {
    check(format_args!("the count that {function} gives"), counted.view().cast(), 0..=1 << 20)?;
    Ok(counted.values()[0])
}

/// `answer` holds one unsigned number of four or eight bytes.
pub fn check(what: impl Display, answer: View<'_, u8>, range: RangeInclusive<u64>) -> Result<()> {
    let value = match answer.values().len() {
        4 => bytemuck::pod_read_unaligned::<u32>(answer.values()).into(),
        _ => bytemuck::pod_read_unaligned::<u64>(answer.values()),
    };
    if range.contains(&value) {
        return Ok(());
    }
    let error = Error::Absurd { what: what.to_string(), value };
    trace::conclude(|| {
        format!(
            "expect_bits({}, {}, {}, 1, (uint64_t[]){{{}, {}}});",
            trace::c_string(error.to_string().as_bytes()),
            answer.place(),
            answer.values().len(),
            range.start(),
            range.end()
        )
    });
    Err(error)
}
