//! What a kernel says of its sub-groups, against what a launch has.

use fixtures::features::{SUB_GROUPS, V2_1};
use fixtures::kernels::{CommonProgram, kernel};
use harness::cl::arg::{Named, Pointer};
use harness::cl::sys::*;
use harness::cl::{Host, Kernel, NdRange, call, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Depth, Language, Result, Source, Test};

const OF_LOCAL_SIZE: Rule = Rule {
    id: "kernel.sub_groups.of_local_size",
    text: "The number and largest size of sub-groups that clGetKernelSubGroupInfo gives for a \
           local size are those that a launch of it has.",
    section: api("kernel-sub-group-info-table"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const SIZE_FOR_COUNT: Rule = Rule {
    id: "kernel.sub_groups.size_for_count",
    text: "CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT gives a local size along the first dimension \
           with that many sub-groups, or zeros if there is none.",
    section: api("CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const EVERY_COUNT: Rule = Rule {
    id: "kernel.sub_groups.every_count",
    text: "There is a local size for every number of sub-groups up to that of the kernel's widest \
           work-group.",
    section: api("CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

const SOURCE: &str = "#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif
kernel void measure(global uint *out) {
    if (get_global_id(0) + get_global_id(1) + get_global_id(2) == 0)
        out[0] = get_num_sub_groups(), out[1] = get_max_sub_group_size();
}";

pub fn cases() -> Vec<Case> {
    let cases = [
        Case::new("kernel.sub_groups.of_local_size", OF_LOCAL_SIZE, of_local_size)
            .about("Asks about the sub-groups of six local sizes, and launches each."),
        Case::new("kernel.sub_groups.local_size_for_count", SIZE_FOR_COUNT, local_size_for_count)
            .also([EVERY_COUNT])
            .about("Asks for the local size that has a number of sub-groups, and launches it."),
        Case::new("kernel.sub_groups.impossible_count", SIZE_FOR_COUNT, impossible_count).about(
            "Asks for a local size with more sub-groups than the widest group has work-items.",
        ),
    ];
    let finish = |case: Case| {
        case.call("clGetKernelSubGroupInfo")
            .requires([V2_1, SUB_GROUPS])
            .common_program(Source::new(SOURCE).language(Language::C20))
            .khronos("test_api:sub_group_dispatch")
    };
    cases.map(finish).into()
}

/// An answer of `len` sizes, whose stated size is checked. An empty `input` is `NULL`.
#[rustfmt::skip]
fn ask(
    t: &Test<'_>,
    kernel: &Kernel,
    query: Named<cl_uint>,
    input: &[usize],
    len: usize,
) -> Result<Host<usize>> {
    let (mut answer, mut stated, block) = (Host::new(len), Host::<usize>::new(1), Host::of(input));
    let input_value = if input.is_empty() { Pointer::null() } else { block.address(0) };
    let size = len * size_of::<usize>();
    // SAFETY: the blocks have the sizes that are passed.
    unsafe {
        call!(clGetKernelSubGroupInfo(kernel, t.device, query, size_of_val(input),
            input_value.cast(), size, answer.pointer(), stated.pointer()))
    }?;
    t.check_host_guards(&answer)?;
    t.go_on(t.expect_equal(format_args!("the size in bytes of {}", query.name), &stated, &[size]))?;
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
                    let message = format!(
                        "{} finds no size for {count} sub-groups, but does for {most}",
                        query.name
                    );
                    t.broke(&EVERY_COUNT, message);
                    return Ok(());
                }
                let allowed =
                    |index: usize| Some(Allowed::between(1, if index == 0 { widest } else { 1 }));
                t.expect_each(query.name, &local, allowed, |index| format!("dimension {index}"))?;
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
    // The answer lies along the first dimension, so that side limits it too.
    let count = t.stated_work_group_size(&kernel)?.min(t.work_item_sizes()?[0]) + 1;
    let query = named!(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT);
    (1..=3).try_for_each(|dimensions| {
        let local = ask(t, &kernel, query, &[count], dimensions)?;
        let what = format!("the local size for {count} sub-groups");
        t.go_on(t.expect_equal(what, &local, &[0; 3][..dimensions]))
    })
}
