//! The least that the limits on memory and arguments may be.

use fixtures::devices::least_allocation;
use fixtures::features;
use fixtures::query::expect_allowed;
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{Info, named};
use harness::oracle::{Allowed, Scalar};
use harness::rules::prelude::*;
use harness::{Case, Demand, Effort, Result, Test};

use super::{free_on_host, limit};

const LEAST: Rule = Rule {
    id: "limits.least",
    text: "The limits on constant memory, local memory and parameters are no lower than the \
           minima of the device's profile.",
    section: api("device-queries-table"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const LEAST_ALLOCATION: Rule = Rule {
    id: "limits.least.mem_alloc_size",
    text: "CL_DEVICE_MAX_MEM_ALLOC_SIZE is at least a quarter of global memory (from 2.0 on, or 1 \
           GiB), and no lower than the minimum of the device's version and profile.",
    section: api("CL_DEVICE_MAX_MEM_ALLOC_SIZE"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const KHRONOS_ALLOCATION: Rule = Rule {
    id: "limits.least.mem_alloc_size_for_khronos",
    text: "CL_DEVICE_MAX_MEM_ALLOC_SIZE is at least 256 MiB, or 2 MiB in the embedded profile.",
    section: api("CL_DEVICE_MAX_MEM_ALLOC_SIZE"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

pub const WITHIN_GLOBAL: Rule = Rule {
    id: "limits.allocation.within_global_memory",
    text: "CL_DEVICE_MAX_MEM_ALLOC_SIZE is no more than CL_DEVICE_GLOBAL_MEM_SIZE.",
    section: api("CL_DEVICE_MAX_MEM_ALLOC_SIZE"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

const IS_CREATED: Rule = Rule {
    id: "limits.large_buffer",
    text: "clCreateBuffer makes a buffer of half the largest size, unless memory runs out; it \
        does not run out at an eighth.",
    section: api("CL_DEVICE_MAX_MEM_ALLOC_SIZE"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
};

const KIB: u64 = 1 << 10;
const MIB: u64 = 1 << 20;

features! {
    NOT_CUSTOM OnlyFor "a device that is not of CL_DEVICE_TYPE_CUSTOM"
        |d, _| Ok(d.get::<cl_device_type>(named!(CL_DEVICE_TYPE))? & CL_DEVICE_TYPE_CUSTOM == 0);
}

struct Minimum {
    full: u64,
    embedded: u64,
}

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    // A driver may take the memory at once.
    let alone = Effort { alone: true, ..Effort::SMALL };
    vec![
        Case::new("limits.large_buffer", IS_CREATED, large_buffer)
            .about("Makes a buffer of half of CL_DEVICE_MAX_MEM_ALLOC_SIZE, and does not use it.")
            .call("clCreateBuffer")
            .efforts(alone, alone)
            .khronos("test_api:min_max_mem_alloc_size"),
        case("mem_alloc_size", LEAST_ALLOCATION, mem_alloc_size)
            .about("Compares CL_DEVICE_MAX_MEM_ALLOC_SIZE with its minimum and with global memory.")
            .also([KHRONOS_ALLOCATION, WITHIN_GLOBAL]),
        least::<cl_ulong>("constant_buffer_size", named!(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE),
            Minimum { full: 64 * KIB, embedded: KIB }),
        least::<cl_uint>("constant_args", named!(CL_DEVICE_MAX_CONSTANT_ARGS),
            Minimum { full: 8, embedded: 4 }),
        least::<cl_ulong>("local_mem_size", named!(CL_DEVICE_LOCAL_MEM_SIZE),
            Minimum { full: 32 * KIB, embedded: KIB }),
        least::<usize>("parameter_size", named!(CL_DEVICE_MAX_PARAMETER_SIZE),
            Minimum { full: 1024, embedded: 256 }),
    ]
}

#[track_caller]
fn case(
    name: &str,
    rule: Rule,
    body: impl Fn(&Test<'_>) -> Result + Send + Sync + 'static,
) -> Case {
    Case::new(format!("limits.least.{name}"), rule, body)
        .call("clGetDeviceInfo")
        .family("limits.least")
        .requires([NOT_CUSTOM])
        .khronos(format!("test_api:min_max_{name}"))
}

#[track_caller]
fn least<T: Scalar>(name: &str, query: Named<cl_device_info>, minimum: Minimum) -> Case {
    let Minimum { full, embedded } = minimum;
    case(name, LEAST, move |t| {
        at_least::<T>(t, query, if t.is_embedded()? { embedded } else { full })
    })
    .about(format!("Checks that {} is at least {full}, or {embedded} if embedded.", query.name))
}

fn at_least<T: Scalar>(t: &Test<'_>, query: Named<cl_device_info>, least: u64) -> Result {
    let allowed = Allowed::between(T::with_bits(least), T::with_bits(T::ALL_BITS));
    expect_allowed(t, t.device, query, allowed)
}

fn mem_alloc_size(t: &Test<'_>) -> Result {
    let (query, is_embedded) = (named!(CL_DEVICE_MAX_MEM_ALLOC_SIZE), t.is_embedded()?);
    let global = limit(t, named!(CL_DEVICE_GLOBAL_MEM_SIZE))?;
    let least = least_allocation(t.version, global)[usize::from(is_embedded)];
    t.go_on(at_least::<cl_ulong>(t, query, least))?;
    let for_khronos = if is_embedded { 2 * MIB } else { 256 * MIB };
    t.go_on(t.under(&KHRONOS_ALLOCATION, || at_least::<cl_ulong>(t, query, for_khronos)))?;
    if limit(t, query)? > global {
        t.broke(&WITHIN_GLOBAL, ABOVE_GLOBAL);
    }
    Ok(())
}

fn large_buffer(t: &Test<'_>) -> Result {
    let query = named!(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    let most = limit(t, query)?.min(limit(t, named!(CL_DEVICE_GLOBAL_MEM_SIZE))?);
    // Most drivers take nothing until it is used.
    let room = free_on_host() / 4 * 3;
    if room < most / 2 {
        t.warn(format!("the host has free memory to try only {} MiB", room / MIB));
    }
    t.checked(1);
    for bytes in [2, 4, 8].map(|parts| room.min(most / parts)) {
        let create =
            || Ok(t.context.buffer(named!(CL_MEM_READ_ONLY), bytes as usize)?.release()?);
        let demand = Demand::of_memory(query.name, bytes, most);
        match t.must_accept(&IS_CREATED, || t.at_limit(demand, create)) {
            Ok(()) => break,
            refused => t.go_on(refused)?,
        }
    }
    Ok(())
}

pub const ABOVE_GLOBAL: &str =
    "CL_DEVICE_MAX_MEM_ALLOC_SIZE is more than CL_DEVICE_GLOBAL_MEM_SIZE";
