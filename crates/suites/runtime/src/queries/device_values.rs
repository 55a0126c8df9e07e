//! What must hold of a device's numbers and bits, where a least value does not say it all.

use fixtures::constants::PROPERTIES;
use fixtures::devices::DEVICE_TYPES;
use fixtures::devices::least_allocation;
use fixtures::features::*;
use fixtures::query::Answer;
use harness::Requirement::{self, Extension, Fp64, Images, Int64};
use harness::Result;
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{Host, Info, Version, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;

use super::value::Value::{self, Holds};
use super::value::{boolean, is_custom, limit};

pub const ONE_TYPE: Rule = Rule {
    id: "device.query.type.single",
    text: "CL_DEVICE_TYPE is a single type, without CL_DEVICE_TYPE_DEFAULT.",
    section: api("CL_DEVICE_TYPE"),
    binds: Binds::Since(3, 0),
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

pub const HAS_WIDTH: Rule = Rule {
    id: "device.query.vector_width",
    text: "The vector widths of double and half are above 0 on a device that has the type.",
    section: api("CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

pub const FITS_MEMORY: Rule = Rule {
    id: "device.query.max_mem_alloc_size.fits",
    text: "CL_DEVICE_MAX_MEM_ALLOC_SIZE is no more than CL_DEVICE_GLOBAL_MEM_SIZE.",
    section: api("CL_DEVICE_MAX_MEM_ALLOC_SIZE"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

pub const BASE_POWER_OF_TWO: Rule = Rule {
    id: "device.query.mem_base_addr_align.power_of_two",
    text: "CL_DEVICE_MEM_BASE_ADDR_ALIGN is a power of two.",
    section: api("CL_DEVICE_MEM_BASE_ADDR_ALIGN"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

pub const DATA_POWER_OF_TWO: Rule = Rule {
    id: "device.query.min_data_type_align_size.power_of_two",
    text: "CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE is a power of two.",
    section: api("CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

pub const EVERY_ROUNDING: Rule = Rule {
    id: "device.query.double_fp_config.every_rounding",
    text: "CL_DEVICE_DOUBLE_FP_CONFIG is 0, or holds CL_FP_ROUND_TO_ZERO and CL_FP_ROUND_TO_INF.",
    section: api("CL_DEVICE_DOUBLE_FP_CONFIG"),
    binds: Binds::Before(2, 0),
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

pub const NEEDS_VARIABLES: Rule = Rule {
    id: "device.query.device_enqueue_capabilities.variables",
    text: "A device with device queues has program scope global variables.",
    section: api("CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

pub const FP16: Requirement = Extension("cl_khr_fp16");

fixtures::features! {
    pub DOT_PRODUCT_2 "version 2 of cl_khr_integer_dot_product"
        |d, _| Ok(d.extension_revision("cl_khr_integer_dot_product")? >= Some([2, 0, 0]));
}

fn bits_if(a: &Answer<'_>, feature: Requirement, bits: Named<cl_bitfield>) -> Result {
    if a.t.has(feature)? { a.has_bits(bits) } else { a.is(0u64) }
}

/// Unless the answer is zero, the device must have these.
fn implies(a: &Answer<'_>, features: &[Requirement]) -> Result {
    features.iter().try_for_each(|feature| {
        let holds = a.number() == 0 || a.t.has(*feature)?;
        a.must(format_args!("be 0 on a device without {feature}, but is {}", a.shown()), holds)
    })
}

/// Even of a custom device.
pub const AT_LEAST_ONE: Value = Holds("is at least 1", |a| a.at_least(1));

pub const DEVICE_TYPE: Value = Holds("holds only the bits of device types", |a| {
    a.within(&[(1, CL_DEVICE_TYPE_CUSTOM | CL_DEVICE_TYPE_DEFAULT)])?;
    a.t.under(&ONE_TYPE, || a.among(&DEVICE_TYPES.map(|kind| kind.value)))
});

pub const WORK_ITEM_SIZES: Value = Holds("has a size of at least 1 for each dimension", |a| {
    let dimensions: cl_uint = a.t.device.get(named!(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS))?;
    a.has_len::<usize>(dimensions as usize)?;
    let allowed = |_| Some(Allowed::between(1, usize::MAX));
    a.t.expect_each(a.name, a.view(), allowed, |index| format!("dimension {index}"))
});

pub const DOUBLE_WIDTH: Value = Holds("is 0 without doubles", |a| vector_width(a, Fp64));
pub const HALF_WIDTH: Value = Holds("is 0 without cl_khr_fp16", |a| vector_width(a, FP16));

fn vector_width(a: &Answer<'_>, scalar: Requirement) -> Result {
    if !a.t.has(scalar)? {
        return a.is(0u64);
    }
    if a.number() == 0 {
        a.t.broke(&HAS_WIDTH, format_args!("{} is 0 on a device with {scalar}", a.name));
    }
    Ok(())
}

pub const ALLOCATION: Value = Holds(
    "is at least 32 MiB and a quarter of global memory up to 1 GiB; in OpenCL 1.2, at least \
     128 MiB and a whole quarter; before 2.2, 1 MiB in place of these in the embedded profile",
    |a| {
        let memory: cl_ulong = a.t.device.get(named!(CL_DEVICE_GLOBAL_MEM_SIZE))?;
        if a.number() > memory {
            a.t.broke(
                &FITS_MEMORY,
                format_args!(
                    "{} is {} bytes, but CL_DEVICE_GLOBAL_MEM_SIZE {memory}",
                    a.name,
                    a.number()
                ),
            );
        }
        limit(a, least_allocation(a.t.version, memory))
    },
);

pub const BASE_ALIGNMENT: Value =
    Holds("is at least the bits of the largest type", |a| alignment(a, 8, &BASE_POWER_OF_TWO));
pub const DATA_ALIGNMENT: Value =
    Holds("is at least the bytes of the largest type", |a| alignment(a, 1, &DATA_POWER_OF_TWO));

fn alignment(a: &Answer<'_>, units_per_byte: u64, power_of_two: &Rule) -> Result {
    if !a.number().is_power_of_two() {
        a.t.broke(power_of_two, format_args!("{} is {}, no power of two", a.name, a.number()));
    }
    limit(a, [units_per_byte * if a.t.has(Int64)? { 128 } else { 64 }; 2])
}

pub const IMAGE_ALIGNMENT: Value =
    Holds("is a power of two with 2D images from buffers, and 0 without", |a| {
        let is_demanded = a.t.version.0 == 2 && a.t.has(Images)?;
        if !is_demanded && !a.t.has(Extension("cl_khr_image2d_from_buffer"))? {
            return a.is(0u64);
        }
        let number = a.number();
        a.must(format_args!("be a power of two, but is {number}"), number.is_power_of_two())
    });

pub const PIPE_SUPPORT: Value =
    Holds("is CL_FALSE, or CL_TRUE on a device with the generic address space", |a| {
        boolean(a).and_then(|()| implies(a, &[GENERIC_SPACE]))
    });

pub const SINGLE_CONFIG: Value = Holds(
    "holds CL_FP_ROUND_TO_NEAREST and CL_FP_INF_NAN; in the embedded profile, rounding to nearest \
     or to zero",
    |a| {
        if a.t.is_embedded()? || is_custom(a)? {
            let rounds = a.number() & (CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO) != 0;
            let rule = "hold CL_FP_ROUND_TO_NEAREST or CL_FP_ROUND_TO_ZERO";
            return a.must(format_args!("{rule}, but is {}", a.shown()), rounds || is_custom(a)?);
        }
        a.has_bits(named!(CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN))
    },
);

pub const DOUBLE_CONFIG: Value = Holds(
    "is 0 without cl_khr_fp64; with it, it holds fused multiply-add, rounding to nearest, \
     infinities and denormals",
    |a| {
        let least = named!(CL_FP_FMA | CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN | CL_FP_DENORM);
        bits_if(a, Fp64, least)?;
        if a.number() != 0 {
            let others = named!(CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF);
            a.t.under(&EVERY_ROUNDING, || a.has_bits(others))?;
        }
        Ok(())
    },
);

pub const HALF_CONFIG: Value =
    Holds("holds CL_FP_ROUND_TO_ZERO, or CL_FP_ROUND_TO_NEAREST and CL_FP_INF_NAN", |a| {
        match a.number() & CL_FP_ROUND_TO_ZERO {
            0 => a.has_bits(named!(CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN)),
            _ => Ok(()),
        }
    });

pub const LOCAL_TYPE: Value =
    Holds("is CL_LOCAL or CL_GLOBAL, or for a custom device CL_NONE", |a| {
        a.among(&[CL_LOCAL, CL_GLOBAL, CL_NONE][..if is_custom(a)? { 3 } else { 2 }])
    });

pub fn true_in_full_profile(a: &Answer<'_>, is_demanded_anyway: bool) -> Result {
    let is_optional = (a.t.is_embedded()? || is_custom(a)?) && !is_demanded_anyway;
    if is_optional { boolean(a) } else { a.is(CL_TRUE) }
}

pub const ENQUEUE_CAPABILITIES: Value = Holds(
    "is 0, or holds CL_DEVICE_QUEUE_SUPPORTED on a device with the generic address space",
    |a| {
        bits_if(a, DEVICE_QUEUES, named!(CL_DEVICE_QUEUE_SUPPORTED))?;
        implies(a, &[GENERIC_SPACE])?;
        a.t.under(&NEEDS_VARIABLES, || implies(a, &[GLOBAL_VARIABLES]))
    },
);

pub const DEVICE_QUEUE_PROPERTIES: Value =
    Holds("holds out-of-order execution and profiling with device queues, and is 0 without", |a| {
        let least = named!(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
        bits_if(a, DEVICE_QUEUES, least)
    });

pub const MOST_SUB_DEVICES: Value = Holds("is no more than CL_DEVICE_MAX_COMPUTE_UNITS", |a| {
    let units: cl_uint = a.t.device.get(named!(CL_DEVICE_MAX_COMPUTE_UNITS))?;
    a.within(&[(0, units.into())])
});

/// Extensions add schemes, so any are allowed.
pub const PARTITION_SCHEMES: Value = Holds("lists schemes once each, or else is a lone 0", |a| {
    let schemes: &[isize] = a.view().values();
    let is_new = |(index, scheme): (usize, &isize)| !schemes[..index].contains(scheme);
    let complaint =
        format!("list schemes once each, or else be 0, but is {}", PROPERTIES.list(schemes));
    a.must(complaint, !schemes.is_empty() && schemes.iter().enumerate().all(is_new))
});

pub const NOT_PARTITIONED: Value = Holds("is empty or a lone 0 for a root device", |a| {
    let found: &[isize] = a.view().values();
    let rule = format!("be empty or a lone 0, but is {}", PROPERTIES.list(found));
    a.must(rule, matches!(found, [] | [0]))
});

pub const SVM_CAPABILITIES: Value =
    Holds("holds coarse-grained buffers in OpenCL 2.x", |a| match a.t.version {
        Version(2, _) => a.has_bits(named!(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER)),
        _ => Ok(()),
    });

pub const MOST_SUB_GROUPS: Value =
    Holds("is at least 1, except on an OpenCL 3.0 device without sub-groups", |a| {
        let is_demanded = a.t.version != Version(3, 0) || a.t.has(SUB_GROUPS)?;
        limit(a, [is_demanded.into(); 2])
    });

pub const FORWARD_PROGRESS: Value =
    Holds("is CL_TRUE with cl_khr_subgroups, and CL_FALSE without sub-groups", |a| {
        if a.t.has(Extension("cl_khr_subgroups"))? {
            return a.is(CL_TRUE);
        }
        if a.t.has(SUB_GROUPS)? { boolean(a) } else { a.is(CL_FALSE) }
    });

pub const ATOMIC_MEMORY: Value = Holds(
    "holds the relaxed order and the work-group scope, and with each order or scope the \
     weaker ones",
    |a| atomics(a, named!(CL_DEVICE_ATOMIC_ORDER_RELAXED)),
);

pub const ATOMIC_FENCE: Value = Holds(
    "holds the relaxed and acquire-release orders and the work-group scope, and with each order \
     or scope the weaker ones",
    |a| atomics(a, named!(CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL)),
);

fn atomics(a: &Answer<'_>, orders: Named<cl_bitfield>) -> Result {
    a.has_bits(orders)?;
    a.has_bits(named!(CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP))?;
    let steps = [
        (CL_DEVICE_ATOMIC_ORDER_SEQ_CST, named!(CL_DEVICE_ATOMIC_ORDER_ACQ_REL)),
        (CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES, named!(CL_DEVICE_ATOMIC_SCOPE_DEVICE)),
    ];
    let mut taken = steps.into_iter().filter(|(stronger, _)| a.number() & stronger != 0);
    taken.try_for_each(|(_, weaker)| a.has_bits(weaker))
}

fn has_luid(a: &Answer<'_>) -> Result<bool> {
    Ok(a.t.device.is_set(named!(CL_DEVICE_LUID_VALID_KHR))?)
}

pub const LUID: Value = Holds("is the same each time, if it is valid", |a| {
    if has_luid(a)? { steady(a, named!(CL_DEVICE_LUID_KHR)) } else { Ok(()) }
});

pub const NODE_MASK: Value = Holds("has one bit set, if the LUID is valid", |a| {
    let rule = format!("have one bit set, but is {}", a.shown());
    a.must(rule, !has_luid(a)? || a.number().is_power_of_two())
});

pub const STEADY: &str = "is the same each time";

pub fn steady(a: &Answer<'_>, query: Named<cl_uint>) -> Result {
    let again: Host<u8> = a.t.device.info_list(query)?;
    let (first, second) = (a.view::<u8>(), again.view());
    let complaint =
        format!("{} changed from {:02x?} to {:02x?}", query.name, first.values(), second.values());
    a.t.expect_that(complaint, first.values() == second.values(), || {
        format!("!memcmp({}, {}, {})", first.place(), second.place(), first.values().len())
    })
}

pub const DOT_PRODUCTS: Value =
    Holds("holds packed inputs, and from revision 2 of the extension vector inputs too", |a| {
        a.has_bits(named!(CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED))?;
        match a.t.has(DOT_PRODUCT_2)? {
            true => a.has_bits(named!(CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT)),
            false => Ok(()),
        }
    });

pub const ALL_BOOLEANS: Value = Holds("has CL_TRUE or CL_FALSE in each member", |a| {
    let allowed = |_| Some(Allowed::between(CL_FALSE, CL_TRUE));
    a.t.expect_each(a.name, a.view(), allowed, |index| format!("member {index}"))
});

pub const POINTERS: Value = Holds("holds no null pointer", |a| {
    let allowed = |_| Some(Allowed::between(1, usize::MAX));
    a.t.expect_each(a.name, a.view(), allowed, |index| format!("pointer {index}"))
});
