//! What a kernel says of its sub-groups, against what a launch has.

use std::ffi::c_void;

use harness::cl::arg::{Arg, Named, Pointer};
use harness::cl::sys::*;
use harness::cl::{self, Device, Host, Info, Kernel, NdRange, Version, call, named};
use harness::oracle::Allowed;
use harness::{Case, Depth, Feature, Language, Requirement, Result, Source, Test};

use super::{QUERIES, Sharing, kernel};

const SOURCE: &str = "#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif
kernel void measure(global uint *out) {
    if (get_global_id(0) + get_global_id(1) + get_global_id(2) == 0)
        out[0] = get_num_sub_groups(), out[1] = get_max_sub_group_size();
}";

fn has_sub_groups(device: &Device) -> cl::Result<bool> {
    Ok(device.get::<cl_uint>(named!(CL_DEVICE_MAX_NUM_SUB_GROUPS))? > 0)
}

pub static SUB_GROUPS: Feature = Feature {
    name: "the sub-groups of OpenCL 2.1",
    is_there: |device, version| Ok(version >= Version(2, 1) && has_sub_groups(device)?),
};

pub static NO_SUB_GROUPS: Feature = Feature {
    name: "OpenCL 3.0 without sub-groups",
    is_there: |device, version| Ok(version >= Version(3, 0) && !has_sub_groups(device)?),
};

/// The sub-group queries of a kernel on a device. An empty `input` is `NULL`.
pub struct SubGroupInfo<'a> {
    pub kernel: Pointer,
    pub device: Pointer,
    pub input: &'a [usize],
    pub input_size: usize,
}

impl<'a> SubGroupInfo<'a> {
    pub fn new(t: &Test<'_>, kernel: &Kernel, input: &'a [usize]) -> Self {
        let (kernel, device) = (Pointer::of(kernel), Pointer::of(t.device));
        SubGroupInfo { kernel, device, input, input_size: size_of_val(input) }
    }
}

impl Info for SubGroupInfo<'_> {
    unsafe fn raw_info(
        &self,
        query: Named<cl_uint>,
        size: impl Arg<usize>,
        value: impl Arg<*mut c_void>,
        size_ret: impl Arg<*mut usize>,
    ) -> cl::Result<()> {
        let (kernel, device) = (self.kernel.clone(), self.device.clone());
        let input = cl::arg::Spelled(self.input.raw().cast::<c_void>(), self.input.spell());
        // SAFETY: the input is null or has at least its stated size; the rest is the caller's.
        unsafe {
            call!(clGetKernelSubGroupInfo(
                kernel,
                device,
                query,
                self.input_size,
                input,
                size,
                value,
                size_ret
            ))
        }
    }
}

pub fn cases() -> Vec<Case> {
    let case = |name: &str, body: fn(&Test<'_>) -> Result| {
        Case::new(format!("kernel.sub_groups.{name}"), QUERIES, body)
            .requires([Requirement::Feature(&SUB_GROUPS)])
            .sharing(Source::new(SOURCE).language(Language::C20))
            .claims(&["sub_group_dispatch"])
    };
    vec![
        case("of_local_size", of_local_size),
        case("local_size_for_count", local_size_for_count),
        case("impossible_count", impossible_count),
    ]
}

/// An answer of `len` sizes, whose stated size is checked.
fn ask(
    t: &Test<'_>,
    kernel: &Kernel,
    query: Named<cl_uint>,
    input: &[usize],
    len: usize,
) -> Result<Host<usize>> {
    let (mut answer, mut stated, size) =
        (Host::new(len), Host::<usize>::new(1), len * size_of::<usize>());
    // SAFETY: both blocks have the sizes that are passed.
    unsafe {
        SubGroupInfo::new(t, kernel, input).raw_info(
            query,
            size,
            answer.pointer(),
            stated.pointer(),
        )
    }?;
    t.check_host_guards(&answer)?;
    t.expect_equal(format_args!("the size of {}", query.name), &stated, &[size])?;
    Ok(answer)
}

/// The number of sub-groups in one group of this size, and the size of the largest.
fn measure(t: &Test<'_>, kernel: &Kernel, local: &[usize]) -> Result<Host<u32>> {
    let out = t.output::<u32>(2)?;
    t.launch(kernel, &NdRange { local: local.to_vec(), ..NdRange::of(local) }, &[&out])?;
    t.read(&out)
}

fn widest(t: &Test<'_>, kernel: &Kernel) -> Result<usize> {
    Ok(t.work_group_size(kernel)?.min(t.work_item_sizes()?[0]))
}

fn of_local_size(t: &Test<'_>) -> Result {
    let kernel = kernel(t, "measure")?;
    let (most, sides) = (t.stated_work_group_size(&kernel)?, t.work_item_sizes()?);
    let fits = |local: &&[usize]| {
        local.iter().product::<usize>() <= most
            && local.iter().zip(sides).all(|(side, limit)| *side <= limit)
    };
    let required = ask(t, &kernel, named!(CL_KERNEL_COMPILE_NUM_SUB_GROUPS), &[], 1)?;
    t.expect_equal("CL_KERNEL_COMPILE_NUM_SUB_GROUPS of a kernel from source", &required, &[0])?;
    let most_groups = ask(t, &kernel, named!(CL_KERNEL_MAX_NUM_SUB_GROUPS), &[], 1)?;
    t.expect("CL_KERNEL_MAX_NUM_SUB_GROUPS", &most_groups, Allowed::between(1, u32::MAX as usize))?;
    let shapes: [&[usize]; 6] =
        [&[1], &[23], &[widest(t, &kernel)?], &[7, 3], &[16, 4], &[3, 4, 2]];
    for local in shapes.into_iter().filter(fits) {
        t.variant(NdRange::of(local), || {
            let count = ask(t, &kernel, named!(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE), local, 1)?;
            let size = ask(t, &kernel, named!(CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE), local, 1)?;
            count.view().rest_on("the number of sub-groups");
            size.view().rest_on("the largest size of a sub-group");
            let stated = [count, size].map(|answer| answer.values()[0] as u32);
            let what = "the number and largest size of a launch's sub-groups, against the queries";
            t.expect_equal(what, &measure(t, &kernel, local)?, &stated)
        })?;
    }
    Ok(())
}

fn local_size_for_count(t: &Test<'_>) -> Result {
    let kernel = kernel(t, "measure")?;
    let widest = widest(t, &kernel)?;
    let most = ask(t, &kernel, named!(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE), &[widest], 1)?;
    t.expect("the number of sub-groups in the widest group", &most, Allowed::between(1, widest))?;
    let most = most.values()[0];
    for count in (1..=most).filter(|count| t.depth == Depth::Full || *count <= 3 || *count == most)
    {
        for dimensions in 1..=3 {
            t.variant(format!("count{count}-in{dimensions}d"), || {
                let query = named!(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT);
                let local = ask(t, &kernel, query, &[count], dimensions)?;
                if local.values().iter().all(|side| *side == 0) {
                    t.warn(format!(
                        "no size gives {count} sub-groups, though a group can have {most}"
                    ));
                    return Ok(());
                }
                let allowed =
                    |index: usize| Some(Allowed::between(1, if index == 0 { widest } else { 1 }));
                t.expect_each(query.name, &local, allowed, |index| format!("side {index}"))?;
                local.view().rest_on(query.name);
                let found = measure(t, &kernel, local.values())?;
                let what = format!("the number of sub-groups in a group of {:?}", local.values());
                t.expect_equal(what, found.view().slice(0..1), &[count as u32])
            })?;
        }
    }
    Ok(())
}

fn impossible_count(t: &Test<'_>) -> Result {
    let kernel = kernel(t, "measure")?;
    let count = t.stated_work_group_size(&kernel)? + 1;
    (1..=3).try_for_each(|dimensions| {
        let local = ask(
            t,
            &kernel,
            named!(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT),
            &[count],
            dimensions,
        )?;
        t.expect_equal(
            format_args!("the local size for {count} sub-groups"),
            &local,
            &[0; 3][..dimensions],
        )
    })
}
