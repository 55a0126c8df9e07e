//! What a kernel says of itself, its work-groups and its memory.

use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::cl::{Host, Info, NdRange, POISON, call, named};
use harness::oracle::Allowed;
use harness::{Argument, Case, Demand, Local, Result, Test, Value};

use super::{QUERIES, Sharing, added, common, expect_text, kernel, random_words};

/// Each kernel with the bytes that it declares, and whether it has local arguments.
const LOCAL_USES: [(&str, u64, bool); 3] =
    [("declared", 128, false), ("given", 0, true), ("both", 128, true)];

pub fn cases() -> Vec<Case> {
    let case = |name: &str, body: fn(&Test<'_>) -> Result| {
        Case::new(format!("kernel.info.{name}"), QUERIES, body).sharing(common())
    };
    let local = |(name, declared, is_given): (&'static str, u64, bool)| {
        let body = move |t: &Test<'_>| local_memory(t, name, declared, is_given);
        let case = Case::new(format!("kernel.local_memory.{name}"), QUERIES, body);
        case.family("kernel.local_memory").sharing(common()).claims(&["kernel_local_memory_size"])
    };
    let mut cases = vec![
        case("identity", identity).claims(&["get_kernel_info"]),
        case("work_groups", work_groups).claims(&[
            "execute_kernel_local_sizes",
            "kernel_private_memory_size",
            "kernel_required_group_size",
            "min_max_kernel_preferred_work_group_size_multiple",
        ]),
    ];
    cases.extend(LOCAL_USES.map(local));
    cases
}

fn identity(t: &Test<'_>) -> Result {
    let program = t.program_in(t.context)?;
    for (name, arguments) in [(c"nothing", 0u32), (c"add", 3), (c"unpack", 4), (c"reverse_both", 4)]
    {
        let (kernel, name) = (program.kernel(name)?, name.to_string_lossy());
        expect_text(t, &name, &kernel, named!(CL_KERNEL_FUNCTION_NAME), &name)?;
        for (query, size) in [
            (named!(CL_KERNEL_NUM_ARGS), size_of::<cl_uint>()),
            (named!(CL_KERNEL_REFERENCE_COUNT), size_of::<cl_uint>()),
            (named!(CL_KERNEL_PROGRAM), size_of::<cl_program>()),
        ] {
            t.expect_equal(
                format_args!("the size of {}", query.name),
                &kernel.info_size(query)?,
                &[size],
            )?;
        }
        let count = kernel.info(named!(CL_KERNEL_NUM_ARGS))?;
        t.expect_equal(format_args!("CL_KERNEL_NUM_ARGS of {name}"), &count, &[arguments])?;
        t.expect_pointer(
            "CL_KERNEL_PROGRAM",
            kernel.info(named!(CL_KERNEL_PROGRAM))?.view(),
            &program,
        )?;
        t.expect_pointer(
            "CL_KERNEL_CONTEXT",
            kernel.info(named!(CL_KERNEL_CONTEXT))?.view(),
            t.context,
        )?;

        let references = || kernel.info::<cl_uint>(named!(CL_KERNEL_REFERENCE_COUNT));
        t.expect_equal("the references to a new kernel", &references()?, &[1])?;
        let second = kernel.retain()?;
        t.expect_equal("the references to a retained kernel", &references()?, &[2])?;
        second.release()?;
        t.expect_equal("the references after a release", &references()?, &[1])?;
    }
    Ok(())
}

fn work_groups(t: &Test<'_>) -> Result {
    let device_most: usize = t.device.get(named!(CL_DEVICE_MAX_WORK_GROUP_SIZE))?;
    for name in ["add", "reverse_both", "keep_private"] {
        let kernel = kernel(t, name)?;
        let on_device = (&kernel, t.device);
        let most: Host<usize> = on_device.info(named!(CL_KERNEL_WORK_GROUP_SIZE))?;
        t.expect("CL_KERNEL_WORK_GROUP_SIZE", &most, Allowed::between(1, device_most))?;

        let (mut same, query) = (Host::<usize>::new(1), named!(CL_KERNEL_WORK_GROUP_SIZE));
        let (size, room) = (size_of::<usize>(), same.pointer());
        // SAFETY: the block holds the answer, and the context has one device.
        unsafe { call!(clGetKernelWorkGroupInfo(&kernel, Null, query, size, room, Null)) }?;
        t.expect_equal("CL_KERNEL_WORK_GROUP_SIZE with no device named", &same, most.values())?;

        let required = on_device.info::<[usize; 3]>(named!(CL_KERNEL_COMPILE_WORK_GROUP_SIZE))?;
        t.expect_equal(
            "the required size of a kernel with none",
            required.view().cast(),
            &[0usize; 3],
        )?;

        let multiple: Host<usize> =
            on_device.info(named!(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE))?;
        t.expect("the preferred multiple", &multiple, Allowed::between(1, u32::MAX as usize))?;
        if multiple.values()[0] > most.values()[0] {
            t.warn(format!("{name} prefers a multiple that is larger than its largest work-group"));
        }

        // Any amount is allowed, but one must be written.
        let private: Host<u64> = on_device.info(named!(CL_KERNEL_PRIVATE_MEM_SIZE))?;
        let written = Allowed::between(0, u64::from_ne_bytes([POISON; 8]) - 1);
        t.expect("CL_KERNEL_PRIVATE_MEM_SIZE", &private, written)?;
    }

    let kernel = kernel(t, "add")?;
    let most = t.work_group_size(&kernel)?.min(t.work_item_sizes()?[0]);
    for local in [1, most.div_ceil(4), most.div_ceil(2), most] {
        let values = random_words(t, 0, 3 * local);
        let (input, out) = (t.input(&values)?, t.output::<u32>(values.len())?);
        let range = NdRange { local: vec![local], ..NdRange::of(&[values.len()]) };
        let launch = || {
            t.launch(&kernel, &range, &[&input, &out, &Value(5u32)])?;
            t.expect_equal(
                format_args!("the results of {range}"),
                &t.read(&out)?,
                &added(&values, 5),
            )
        };
        if local == most { t.at_limit(Demand::of_group(local, most), launch) } else { launch() }?;
    }
    Ok(())
}

fn local_memory(t: &Test<'_>, name: &str, declared: u64, is_given: bool) -> Result {
    let kernel = kernel(t, &format!("reverse_{name}"))?;
    let expect_use = |least: u64| {
        let used = (&kernel, t.device).info::<u64>(named!(CL_KERNEL_LOCAL_MEM_SIZE))?;
        t.expect("CL_KERNEL_LOCAL_MEM_SIZE", &used, Allowed::between(least, u32::MAX.into()))
    };
    expect_use(declared)?;
    let group = t.work_group_size(&kernel)?.min(t.work_item_sizes()?[0]).min(13);
    let mut values = random_words(t, 0, 3 * group);
    let (input, out) = (t.input(&values)?, t.output::<u32>(values.len())?);
    let range = NdRange { local: vec![group], ..NdRange::of(&[values.len()]) };
    values.chunks_mut(group).for_each(<[u32]>::reverse);
    // An odd number of bytes comes first, so the driver must align the words.
    for (low, high) in [(Local(13), Local(52)), (Local(301), Local(400))] {
        let arguments: [&dyn Argument; 4] = [&input, &out, &low, &high];
        t.poison(&out)?;
        t.launch(&kernel, &range, &arguments[..if is_given { 4 } else { 2 }])?;
        t.expect_equal("groups reversed through local memory", &t.read(&out)?, &values)?;
        expect_use(declared + if is_given { (low.0 + high.0) as u64 } else { 0 })?;
    }
    Ok(())
}
