//! Answers that no device can mean. Acting on one would divide by zero or exhaust the host.
//!
//! These bounds are far wider than the specification's, which the cases of each query check.

use std::ops::RangeInclusive;

use crate::arg::Named;
use crate::sys::*;
use crate::{Error, Result, View, trace};

/// A kernel counts work-items in a group, and texels along a side, with an `int`.
const INT: u64 = 1 << 31;

/// Of the answer to any query that is not a program's binary.
pub const ANSWER_BYTES: RangeInclusive<u64> = 0..=1 << 28;
pub const BINARY_BYTES: RangeInclusive<u64> = 0..=1 << 32;
pub const GROUP_SIZE: RangeInclusive<u64> = 1..=INT;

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
        _ => return None,
    })
}

/// `answer` holds one unsigned number of four or eight bytes. `what` is what precedes the query's
/// name in a message, such as "the size of ".
pub fn check(
    (what, query): (&'static str, Named<cl_uint>),
    answer: View<'_, u8>,
    range: RangeInclusive<u64>,
) -> Result<()> {
    let value = match answer.values().len() {
        4 => bytemuck::pod_read_unaligned::<u32>(answer.values()).into(),
        _ => bytemuck::pod_read_unaligned::<u64>(answer.values()),
    };
    if range.contains(&value) {
        return Ok(());
    }
    let error = Error::Absurd { what, query: query.name, value };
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
