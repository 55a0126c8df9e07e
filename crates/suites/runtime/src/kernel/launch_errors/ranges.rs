//! Dimensions, sizes and offsets that a launch cannot have.

use harness::cl::arg::Pointer;
use harness::cl::sys::*;
use harness::cl::{self, Device, Info, NdRange, Version, named, plausible, trace};
use harness::{Case, Feature, Requirement, Result};

use super::{Entry, Rig, case};
use crate::kernel::{Sharing, required};

static BEFORE_2_1: Feature = Feature {
    name: "a version older than OpenCL 2.1",
    is_there: |_, version| Ok(version < Version(2, 1)),
};

static NARROW_SIZES: Feature = Feature {
    name: "a size_t that is narrower than the host's",
    is_there: |device, _| Ok(largest_size(device)? < usize::MAX),
};

fn largest_size(device: &Device) -> cl::Result<usize> {
    Ok(usize::MAX >> usize::BITS.saturating_sub(device.get(named!(CL_DEVICE_ADDRESS_BITS))?))
}

fn one_group(local: &[usize]) -> NdRange {
    NdRange { local: local.to_vec(), ..NdRange::of(local) }
}

pub fn cases(entry: Entry) -> Vec<Case> {
    let required = |name: &str, others: &'static [&'static [usize]]| {
        case(entry, name, CL_INVALID_WORK_GROUP_SIZE, move |rig| required_size(rig, others))
            .requires([Requirement::Feature(&required::ROOM)])
            .program(required::source())
    };
    if entry == Entry::Task {
        return vec![required("required_size", &[&[1]])];
    }
    let mut cases = vec![
        case(entry, "dimensions", CL_INVALID_WORK_DIMENSION, dimensions),
        case(entry, "offset_overflow", CL_INVALID_GLOBAL_OFFSET, offset_overflow),
        case(entry, "no_work", CL_INVALID_GLOBAL_WORK_SIZE, |rig| {
            rig.refuse("a global size of zero", |launch| launch.over(NdRange::of(&[4, 0])))?;
            rig.refuse("a null global size", |launch| launch.range.global.clear())
        })
        .requires((entry == Entry::Range).then_some(Requirement::Feature(&BEFORE_2_1))),
        case(entry, "size_overflow", CL_INVALID_GLOBAL_WORK_SIZE, |rig| {
            let range = NdRange::of(&[largest_size(rig.t.device)? + 2]);
            rig.refuse("a global size beyond the device's size_t", |launch| launch.over(range))
        })
        .requires([Requirement::Feature(&NARROW_SIZES)]),
    ];
    if entry == Entry::Range {
        cases.extend([
            required("required_size", &[&[2, 3, 2], &[4, 1, 2], &[4, 3, 1]])
                .claims(&["kernel_required_group_size"]),
            required("required_dimensions", &[&[4, 3], &[4]]),
            case(entry, "uneven_groups", CL_INVALID_WORK_GROUP_SIZE, uneven_groups)
                .needing_source(),
            case(entry, "large_group", CL_INVALID_WORK_GROUP_SIZE, large_group),
            case(entry, "long_side", CL_INVALID_WORK_ITEM_SIZE, long_side),
            case(entry, "empty_group", CL_INVALID_WORK_GROUP_SIZE, |rig| {
                rig.refuse("a local size of zero", |launch| launch.range.local = vec![0])
            })
            .requires([Requirement::Version(Version(3, 1))]),
        ]);
    }
    cases
}

fn dimensions(rig: &Rig<'_>) -> Result {
    let most: cl_uint = rig.t.device.get(named!(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS))?;
    let room = cl::Host::<usize>::new(most as usize + 1);
    rig.refuse("no dimensions", |launch| launch.dimensions = 0)?;
    rig.refuse("one dimension too many", |launch| {
        launch.over(NdRange::of(&vec![1; most as usize + 1]));
        launch.room = room.address(0);
    })
}

fn offset_overflow(rig: &Rig<'_>) -> Result {
    let top = largest_size(rig.t.device)?;
    (0..3).try_for_each(|d| {
        let mut range = NdRange { offset: vec![0; 3], ..NdRange::of(&[4; 3]) };
        range.offset[d] = top - 1;
        rig.refuse(&range.to_string(), |launch| launch.over(range))
    })
}

/// The errors that a local size earns by passing the limits of the kernel and of the device.
fn beyond_limits(rig: &Rig<'_>, local: &[usize]) -> Result<Vec<cl_int>> {
    let is_large =
        local.iter().product::<usize>() > rig.t.stated_work_group_size(&rig.stamp.kernel)?;
    let is_long = local.iter().zip(rig.t.work_item_sizes()?).any(|(side, most)| *side > most);
    let earned = [(is_large, CL_INVALID_WORK_GROUP_SIZE), (is_long, CL_INVALID_WORK_ITEM_SIZE)];
    Ok(earned.iter().filter(|(is, code)| *is && *code != rig.code).map(|(_, code)| *code).collect())
}

fn refuse_range(rig: &Rig<'_>, range: NdRange) -> Result {
    rig.refuse_any(&range.to_string(), &beyond_limits(rig, &range.local)?, |launch| {
        launch.over(range)
    })
}

/// A program of OpenCL C 1.2 has uniform groups on every device.
fn uneven_groups(rig: &Rig<'_>) -> Result {
    (0..3).try_for_each(|d| {
        let mut range = one_group(&[1; 3]);
        (range.global[d], range.local[d]) = (5, 2);
        refuse_range(rig, range)
    })
}

fn large_group(rig: &Rig<'_>) -> Result {
    let query = named!(CL_KERNEL_WORK_GROUP_SIZE);
    let said = (&rig.stamp.kernel, rig.t.device).info::<usize>(query)?;
    plausible::check(query.name, said.view().cast(), plausible::GROUP_SIZE)?;
    let most = said.values()[0];
    let first = most.min(rig.t.work_item_sizes()?[0]);
    let second = most / first + 1;
    trace::premise(query.name, || {
        format!("*(size_t *)({}) < {first} * {second}", said.view().place())
    });
    refuse_range(rig, one_group(&[first, second]))
}

fn long_side(rig: &Rig<'_>) -> Result {
    let sides = rig.t.work_item_sizes()?;
    (0..3).try_for_each(|d| {
        let mut local = [1; 3];
        local[d] = sides[d] + 1;
        refuse_range(rig, one_group(&local))
    })
}

fn required_size(rig: &Rig<'_>, others: &[&[usize]]) -> Result {
    let (kernel, out) = (rig.t.kernel_of(2, "required3")?, rig.t.output::<u32>(3)?);
    kernel.set_memory(0, &out.memory)?;
    others.iter().try_for_each(|local| {
        rig.refuse(&format!("groups of {local:?} where [4, 3, 2] is required"), |launch| {
            launch.kernel = Pointer::of(&kernel);
            launch
                .over(NdRange { local: local.to_vec(), ..NdRange::of(&[8, 6, 4][..local.len()]) });
        })
    })
}
