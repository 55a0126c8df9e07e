//! Rules for a device's numbers and bits. A custom device is excused from the least limits.

use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{Host, Info, Version, named};
use harness::oracle::Allowed;
use harness::{Requirement, Result};

use super::answer::{Answer, boolean, zero};
use crate::device::features::*;

const MIB: u64 = 1 << 20;

pub fn is_custom(a: &Answer<'_>) -> Result<bool> {
    Ok(a.t.device.get::<cl_device_type>(named!(CL_DEVICE_TYPE))? & CL_DEVICE_TYPE_CUSTOM != 0)
}

pub fn limit(a: &Answer<'_>, [full, embedded]: [u64; 2]) -> Result {
    let least = if a.t.is_embedded()? { embedded } else { full };
    a.at_least(if is_custom(a)? { 0 } else { least })
}

/// A limit with the feature, and zero without it.
pub fn limit_if(a: &Answer<'_>, feature: Requirement, least: [u64; 2]) -> Result {
    if a.t.has(feature)? { limit(a, least) } else { zero(a) }
}

/// A limit of images. Before 2.0 nothing is said of a device without them.
pub fn raised_in_2_0(a: &Answer<'_>, before: [u64; 2], since: [u64; 2]) -> Result {
    match a.t.version >= Version(2, 0) {
        true => limit_if(a, Requirement::Images, since),
        false => limit(a, if a.t.has(Requirement::Images)? { before } else { [0; 2] }),
    }
}

pub fn bits_if(a: &Answer<'_>, feature: Requirement, bits: Named<cl_bitfield>) -> Result {
    if a.t.has(feature)? { a.has_bits(bits) } else { zero(a) }
}

/// Unless the answer is zero, the device must have these.
pub fn implies(a: &Answer<'_>, features: &[Requirement]) -> Result {
    for feature in features {
        let rule = format!("be 0 on a device without {feature}");
        a.must(rule, a.number() == 0 || a.t.has(*feature)?)?;
    }
    Ok(())
}

/// Before 3.0 the default device may say that it is.
pub fn device_type(a: &Answer<'_>) -> Result {
    let plain = DEVICE_TYPES.map(|kind| kind.value);
    let default = plain.map(|kind| kind | CL_DEVICE_TYPE_DEFAULT);
    a.among(&[plain, if a.t.version < Version(3, 0) { default } else { plain }].concat())
}

pub fn work_item_sizes(a: &Answer<'_>) -> Result {
    let dimensions: cl_uint = a.t.device.get(named!(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS))?;
    a.has_len::<usize>(dimensions as usize)?;
    let allowed = |_| Some(Allowed::between(1, usize::MAX));
    a.t.expect_each("the most work-items", a.view(), allowed, |index| format!("dimension {index}"))
}

pub fn vector_width(a: &Answer<'_>, scalar: Requirement) -> Result {
    if !a.t.has(scalar)? {
        return zero(a);
    }
    if a.number() == 0 {
        a.warn(format_args!("is 0 beside {scalar}, which Khronos's tests do not accept"));
    }
    Ok(())
}

pub fn allocation(a: &Answer<'_>) -> Result {
    let memory: cl_ulong = a.t.device.get(named!(CL_DEVICE_GLOBAL_MEM_SIZE))?;
    let share = (memory / 4).min(1024 * MIB);
    if a.number() > memory {
        a.warn("is more than CL_DEVICE_GLOBAL_MEM_SIZE");
    }
    limit(a, [share.max(32 * MIB), share.max(MIB)])
}

pub fn alignment(a: &Answer<'_>, least: u64) -> Result {
    if !a.number().is_power_of_two() {
        a.warn("is no power of two, which Khronos's tests want");
    }
    limit(a, [least; 2])
}

pub fn image_alignment(a: &Answer<'_>) -> Result {
    let is_demanded = a.t.version.0 == 2 && a.t.has(Requirement::Images)?;
    if !is_demanded && !a.t.has(Requirement::Extension("cl_khr_image2d_from_buffer"))? {
        return zero(a);
    }
    a.must(format_args!("be a power of two, but is {}", a.number()), a.number().is_power_of_two())
}

pub fn single_config(a: &Answer<'_>) -> Result {
    if a.t.is_embedded()? || is_custom(a)? {
        let rounds = a.number() & (CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO) != 0;
        return a.must("round to nearest or to zero", rounds || is_custom(a)?);
    }
    a.has_bits(named!(CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN))
}

pub fn double_config(a: &Answer<'_>) -> Result {
    let least = named!(CL_FP_FMA | CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN | CL_FP_DENORM);
    bits_if(a, Requirement::Fp64, least)?;
    if a.number() != 0 && a.t.version < Version(2, 0) {
        a.has_bits(named!(CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF))?;
    }
    Ok(())
}

pub fn half_config(a: &Answer<'_>) -> Result {
    match a.number() & CL_FP_ROUND_TO_ZERO {
        0 => a.has_bits(named!(CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN)),
        _ => Ok(()),
    }
}

pub fn true_in_full_profile(a: &Answer<'_>, is_demanded_anyway: bool) -> Result {
    let is_optional = (a.t.is_embedded()? || is_custom(a)?) && !is_demanded_anyway;
    if is_optional { boolean(a) } else { a.is(CL_TRUE) }
}

pub fn most_sub_devices(a: &Answer<'_>) -> Result {
    let units: cl_uint = a.t.device.get(named!(CL_DEVICE_MAX_COMPUTE_UNITS))?;
    a.within(&[(0, units.into())])
}

/// Extensions add schemes, so any are allowed.
pub fn partition_schemes(a: &Answer<'_>) -> Result {
    let schemes: &[isize] = a.view().values();
    let is_whole = |(index, scheme): (usize, &isize)| !schemes[..index].contains(scheme);
    let rule = format!("list schemes once each, or else be 0, but is {schemes:x?}");
    a.must(rule, !schemes.is_empty() && schemes.iter().enumerate().all(is_whole))
}

pub fn svm(a: &Answer<'_>) -> Result {
    match a.t.version {
        Version(2, _) => a.has_bits(named!(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER)),
        _ => Ok(()),
    }
}

pub fn most_sub_groups(a: &Answer<'_>) -> Result {
    let is_demanded = a.t.version != Version(3, 0) || a.t.has(SUB_GROUPS)?;
    limit(a, [is_demanded.into(); 2])
}

pub fn forward_progress(a: &Answer<'_>) -> Result {
    if a.t.has(Requirement::Extension("cl_khr_subgroups"))? {
        return a.is(CL_TRUE);
    }
    if a.t.has(SUB_GROUPS)? { boolean(a) } else { zero(a) }
}

/// Orders and scopes each come with all that are weaker.
pub fn atomics(a: &Answer<'_>, orders: Named<cl_bitfield>) -> Result {
    a.has_bits(orders)?;
    a.has_bits(named!(CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP))?;
    let steps = [
        (CL_DEVICE_ATOMIC_ORDER_SEQ_CST, named!(CL_DEVICE_ATOMIC_ORDER_ACQ_REL)),
        (CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES, named!(CL_DEVICE_ATOMIC_SCOPE_DEVICE)),
    ];
    let mut taken = steps.into_iter().filter(|(stronger, _)| a.number() & stronger != 0);
    taken.try_for_each(|(_, weaker)| a.has_bits(weaker))
}

pub fn has_luid(a: &Answer<'_>) -> Result<bool> {
    Ok(a.t.device.is_set(named!(CL_DEVICE_LUID_VALID_KHR))?)
}

pub fn steady(a: &Answer<'_>, query: Named<cl_uint>) -> Result {
    let again: Host<u8> = a.other(query)?;
    let (first, second) = (a.view::<u8>(), again.view());
    let rule =
        format!("{} changed from {:02x?} to {:02x?}", query.name, first.values(), second.values());
    a.t.expect_that(rule, first.values() == second.values(), || {
        format!("!memcmp({}, {}, {})", first.place(), second.place(), first.values().len())
    })
}

pub fn dot_products(a: &Answer<'_>) -> Result {
    a.has_bits(named!(CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED))?;
    match a.t.has(DOT_PRODUCT_2)? {
        true => a.has_bits(named!(CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT)),
        false => Ok(()),
    }
}

pub fn booleans(a: &Answer<'_>) -> Result {
    let allowed = |_| Some(Allowed::between(CL_FALSE, CL_TRUE));
    a.t.expect_each("the accelerated products", a.view(), allowed, |index| {
        format!("member {index}")
    })
}

pub fn pointers(a: &Answer<'_>) -> Result {
    let allowed = |_| Some(Allowed::between(1, usize::MAX));
    a.t.expect_each("the pointers to names", a.view(), allowed, |index| format!("[{index}]"))
}
