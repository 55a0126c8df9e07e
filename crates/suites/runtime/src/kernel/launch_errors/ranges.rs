//! Dimensions, sizes and offsets that a launch cannot have.

use fixtures::arguments::kept;
use fixtures::errors::{Change, Variants, change, row, set, variants};
use fixtures::features;
use fixtures::features::V3_1;
use harness::cl::sys::*;
use harness::cl::{Host, Info, NdRange, Version, named, plausible, trace};
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::{Function, Launch, Row, cases_of, sizes};
use crate::kernel::required::{self, GROUPS_4X3X2};
use crate::kernel::sizes::largest_size;

features! {
    BEFORE_2_1 OnlyFor "a device older than OpenCL 2.1" |_, version| Ok(version < Version(2, 1));
    NARROW_SIZES OnlyFor "a device whose size_t is narrower than the host's"
        |device, _| Ok(largest_size(device)? < usize::MAX);
}

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let global = [
        Row { name: "dimensions", when: "work_dim is 0, or more than the device has",
              codes: &[CL_INVALID_WORK_DIMENSION], change: variants(dimensions), ..row() },
        Row { name: "offset_overflow", when: "offset plus size is beyond the device's size_t",
              codes: &[CL_INVALID_GLOBAL_OFFSET],
              change: each_dimension(offset_overflow), ..row() },
        Row { name: "size_overflow", when: "a global size is beyond the device's size_t",
              codes: &[CL_INVALID_GLOBAL_WORK_SIZE], requires: &[NARROW_SIZES],
              change: change(|t, launch: &mut Launch| {
                  set(&mut launch.command.range, NdRange::of(&[largest_size(t.device)? + 2]))
              }), ..row() },
    ];
    let no_work =
        Row { name: "no_work", when: "global_work_size is NULL or holds a 0",
              codes: &[CL_INVALID_GLOBAL_WORK_SIZE],
              change: variants(|v: &Variants<'_, Launch>| {
                  v.refuses("zero", |launch| launch.over(NdRange::of(&[4, 0])))?;
                  v.refuses("null", |launch| launch.command.range.global.clear())
              }), ..row() };
    let only_of_launch = [
        Row { requires: &[BEFORE_2_1], ..no_work.clone() },
        Row { name: "large_group", when: "the work-group is larger than the kernel allows",
              codes: &[CL_INVALID_WORK_GROUP_SIZE], change: change(large_group), ..row() },
        Row { name: "long_side", when: "a local size is above CL_DEVICE_MAX_WORK_ITEM_SIZES",
              codes: &[CL_INVALID_WORK_ITEM_SIZE], change: each_dimension(long_side), ..row() },
        // An older driver may take it and then divide by zero, where no rule excuses a crash.
        Row { name: "empty_group", when: "a local size is 0", codes: &[CL_INVALID_WORK_GROUP_SIZE],
              requires: &[V3_1], binds: Binds::Since(3, 1),
              change: change(|_, launch: &mut Launch| launch.command.range.local = vec![0]),
              ..row() },
    ];
    let uneven =
        Row { name: "uneven_groups", codes: &[CL_INVALID_WORK_GROUP_SIZE],
              when: "a local size does not divide the global size, for a program of OpenCL C 1.2",
              change: each_dimension(uneven_groups), ..row() };
    let required = [
        Row { name: "required_size", when: "the local size is not the one that the kernel requires",
              codes: &[CL_INVALID_WORK_GROUP_SIZE],
              khronos: Khronos::Also, claims: &["test_api:kernel_required_group_size"],
              change: instead_of_4x3x2(&[&[2, 3, 2], &[4, 1, 2], &[4, 3, 1],
                                         &[5, 3, 2], &[4, 4, 2], &[4, 3, 3]]), ..row() },
        Row { name: "required_dimensions", codes: &[CL_INVALID_WORK_GROUP_SIZE],
              when: "work_dim leaves out a dimension in which the kernel requires a size above 1",
              change: instead_of_4x3x2(&[&[4, 3], &[4]]), ..row() },
    ];
    let required_of_task =
        Row { name: "required_size", when: "the kernel requires work-groups of more than one item",
              codes: &[CL_INVALID_WORK_GROUP_SIZE], change: instead_of_4x3x2(&[&[1]]), ..row() };
    let required =
        cases_of(Function::NdRange, required).chain(cases_of(Function::Task, [required_of_task]));
    cases_of(Function::NdRange, global.clone().into_iter().chain(only_of_launch))
        .chain(cases_of(Function::NdRange, [uneven]).map(Case::needing_source))
        .chain(required.map(|case| case.requires([GROUPS_4X3X2]).program(required::source())))
        .chain(cases_of(Function::SuggestedSize, global.into_iter().chain([no_work])))
        .collect()
}

/// Launches the range that `range` gives for each of three dimensions.
fn each_dimension(range: fn(&Test<'_>, usize) -> Result<NdRange>) -> Change<Launch> {
    variants(move |v| {
        (0..3).try_for_each(|d| {
            v.refuses(format!("dimension{d}"), |launch| set_range(v.t, launch, range(v.t, d)?))
        })
    })
}

/// Accepts too the errors that the local size earns by passing the kernel's or the device's limits.
fn set_range(t: &Test<'_>, launch: &mut Launch, range: NdRange) -> Result {
    let items: usize = range.local.iter().product();
    let is_large = items > t.stated_work_group_size(&launch.ready.kernel)?;
    let is_long = range.local.iter().zip(t.work_item_sizes()?).any(|(side, most)| *side > most);
    launch.other_codes.extend(is_large.then_some(CL_INVALID_WORK_GROUP_SIZE));
    launch.other_codes.extend(is_long.then_some(CL_INVALID_WORK_ITEM_SIZE));
    launch.over(range);
    Ok(())
}

fn one_group(local: &[usize]) -> NdRange {
    NdRange { local: local.to_vec(), ..NdRange::of(local) }
}

fn dimensions(v: &Variants<'_, Launch>) -> Result {
    let most: cl_uint = v.t.device.get(named!(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS))?;
    v.refuses("zero", |launch| launch.command.work_dim = 0)?;
    v.refuses("too_many", |launch| {
        launch.over(NdRange::of(&vec![1; most as usize + 1]));
        launch.suggested_local_work_size = sizes(v.t, most as usize + 1);
    })
}

fn offset_overflow(t: &Test<'_>, d: usize) -> Result<NdRange> {
    let mut range = NdRange { offset: vec![0; 3], ..NdRange::of(&[4; 3]) };
    range.offset[d] = largest_size(t.device)? - 1;
    Ok(range)
}

fn uneven_groups(_: &Test<'_>, d: usize) -> Result<NdRange> {
    let mut range = one_group(&[1; 3]);
    (range.global[d], range.local[d]) = (5, 2);
    Ok(range)
}

fn long_side(t: &Test<'_>, d: usize) -> Result<NdRange> {
    let mut local = [1; 3];
    local[d] = t.work_item_sizes()?[d] + 1;
    Ok(one_group(&local))
}

/// Before OpenCL 2.0, the error goes by the device's limit and not by the kernel's.
fn large_group(t: &Test<'_>, launch: &mut Launch) -> Result {
    let is_older = t.version < Version(2, 0);
    let query = if is_older {
        named!(CL_DEVICE_MAX_WORK_GROUP_SIZE)
    } else {
        named!(CL_KERNEL_WORK_GROUP_SIZE)
    };
    let said: Host<usize> =
        if is_older { t.device.info(query) } else { (&launch.ready.kernel, t.device).info(query) }?;
    plausible::check(query.name, said.view().cast(), plausible::GROUP_SIZE)?;
    let most = said.values()[0];
    let first = most.min(t.work_item_sizes()?[0]);
    let second = most / first + 1;
    trace::premise(query.name, || {
        format!("*(size_t *)({}) < {first} * {second}", said.view().place())
    });
    set_range(t, launch, one_group(&[first, second]))
}

/// Launches with each of these local sizes a kernel that requires (4, 3, 2).
fn instead_of_4x3x2(locals: &'static [&'static [usize]]) -> Change<Launch> {
    variants(move |v| {
        locals.iter().try_for_each(|local| {
            let range = NdRange { local: local.to_vec(), ..NdRange::of(&[8, 6, 4][..local.len()]) };
            v.refuses(range.to_string(), |launch: &mut Launch| {
                let (kernel, out) = (v.t.kernel_of(2, "required3")?, v.t.output::<u32>(3)?);
                kernel.set_memory(0, &out.memory)?;
                v.t.keep_alive(out);
                set_range(v.t, launch, range)?;
                set(&mut launch.command.kernel, kept(v.t, kernel))
            })
        })
    })
}
