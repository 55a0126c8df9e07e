//! What a kernel says of itself, its work-groups and its memory.

use fixtures::kernels::{CommonProgram, added, kernel, random_words};
use fixtures::query::{Answer, expect_allowed, expect_handle};
use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::cl::{Host, Info, Kernel, NdRange, POISON, call, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Argument, Case, Demand, Local, Result, Test, Value};

use super::{expect_size, expect_text, newest_common};

const IDENTITY: Rule = Rule {
    id: "kernel.info.identity",
    text: "clGetKernelInfo gives a kernel's name, number of arguments, program and context, and \
           a cl_uint for its references.",
    section: api("kernel-info-table"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const REFERENCES: Rule = Rule {
    id: "kernel.info.references",
    text: "A kernel starts with one reference; each retain adds one, and each release takes one.",
    khronos: Khronos::Not,
    ..IDENTITY
};

const GROUP_INFO: Rule = Rule {
    id: "kernel.info.work_groups",
    text: "clGetKernelWorkGroupInfo gives a largest work-group within the device's, a positive \
           preferred multiple, a private size, and zeros where no size is required.",
    section: api("kernel-workgroup-info-table"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const MULTIPLE_FITS: Rule = Rule {
    id: "kernel.info.multiple_fits",
    text: "A kernel's preferred multiple is no larger than its largest work-group.",
    section: api("CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

const GROUPS_RUN: Rule = Rule {
    id: "kernel.info.groups_run",
    text: "A kernel runs correctly in work-groups of any size up to its \
           CL_KERNEL_WORK_GROUP_SIZE.",
    section: api("CL_KERNEL_WORK_GROUP_SIZE"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const LOCAL_SIZE: Rule = Rule {
    id: "kernel.local_memory.size",
    text: "CL_KERNEL_LOCAL_MEM_SIZE counts at least the kernel's local variables and the sizes \
           set for its local arguments.",
    section: api("CL_KERNEL_LOCAL_MEM_SIZE"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const LOCAL_MEMORY: Rule = Rule {
    id: "kernel.local_memory.apart",
    text: "Each local variable and local argument has memory of its own, aligned for its type.",
    section: api("clSetKernelArg"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub fn cases() -> Vec<Case> {
    let cases = [
        Case::new("kernel.info.identity", IDENTITY, identity)
            .also([REFERENCES])
            .about("Queries four kernels of one program, and retains and releases each.")
            .khronos("test_api:get_kernel_info"),
        Case::new("kernel.info.work_groups", GROUP_INFO, work_groups)
            .also([MULTIPLE_FITS, GROUPS_RUN])
            .about(
                "Asks the work-group queries of three kernels, and launches groups of seven sizes.",
            )
            .khronos("test_api:execute_kernel_local_sizes")
            .khronos("test_api:kernel_private_memory_size")
            .khronos("test_api:kernel_required_group_size")
            .khronos("test_api:min_max_kernel_preferred_work_group_size_multiple"),
        local_case(LocalUse { name: "declared", declared_bytes: 128, has_arguments: false }),
        local_case(LocalUse { name: "given", declared_bytes: 0, has_arguments: true }),
        local_case(LocalUse { name: "both", declared_bytes: 128, has_arguments: true }),
    ];
    cases.map(|case| case.common_program(newest_common())).into()
}

/// The local memory of the kernel `reverse_NAME`.
#[derive(Clone, Copy)]
struct LocalUse {
    name: &'static str,
    declared_bytes: u64,
    has_arguments: bool,
}

#[track_caller]
fn local_case(row: LocalUse) -> Case {
    Case::new(format!("kernel.local_memory.{}", row.name), LOCAL_SIZE, move |t| {
        local_memory(t, row)
    })
    .also([LOCAL_MEMORY])
    .about("Reverses work-groups through local memory, and asks how much of it is used.")
    .family("kernel.local_memory")
    .khronos("test_api:kernel_local_memory_size")
}

fn identity(t: &Test<'_>) -> Result {
    let program = t.program_in(t.context)?;
    for (name, arguments) in [(c"nothing", 0u32), (c"add", 3), (c"unpack", 4), (c"reverse_both", 4)]
    {
        let (kernel, name) = (program.kernel(name)?, name.to_string_lossy());
        let ask = |query| Answer::ask(t, &kernel, query);
        t.variant(&name, || {
            t.go_on(expect_text(t, &name, &kernel, named!(CL_KERNEL_FUNCTION_NAME), &name))?;
            t.go_on(ask(named!(CL_KERNEL_NUM_ARGS))?.is_list(&[arguments]))?;
            t.go_on(ask(named!(CL_KERNEL_PROGRAM))?.points_to(&program))?;
            t.go_on(expect_handle(t, &kernel, named!(CL_KERNEL_CONTEXT), t.context))?;

            let references = || kernel.info::<cl_uint>(named!(CL_KERNEL_REFERENCE_COUNT));
            ask(named!(CL_KERNEL_REFERENCE_COUNT))?.has_len::<cl_uint>(1)?;
            t.under(&REFERENCES, || {
                t.expect_equal("the reference count of a new kernel", &references()?, &[1])?;
                let second = kernel.retain()?;
                t.expect_equal("the reference count of a retained kernel", &references()?, &[2])?;
                second.release()?;
                t.expect_equal("the reference count after a release", &references()?, &[1])
            })
        })?;
    }
    Ok(())
}

fn work_groups(t: &Test<'_>) -> Result {
    for name in ["add", "reverse_both", "keep_private"] {
        t.variant(name, || work_group_queries(t, name))?;
    }
    let kernel = kernel(t, "add")?;
    let most = t.work_group_size(&kernel)?.min(t.work_item_sizes()?[0]);
    let (small, large) = ([1, 25, 50, 100], [most.div_ceil(4), most.div_ceil(2), most]);
    for (name, locals) in [("launches", &small[..]), ("large_groups", &large)] {
        let mut fitting = locals.iter().filter(|local| **local <= most);
        let launch = |local: &usize| launch_groups(t, &kernel, *local, most);
        t.variant(name, || t.under(&GROUPS_RUN, || fitting.try_for_each(launch)))?;
    }
    Ok(())
}

fn work_group_queries(t: &Test<'_>, name: &str) -> Result {
    let (kernel, query) = (kernel(t, name)?, named!(CL_KERNEL_WORK_GROUP_SIZE));
    let (on_device, device_most) = ((&kernel, t.device), named!(CL_DEVICE_MAX_WORK_GROUP_SIZE));
    let most: Host<usize> = on_device.info(query)?;
    t.go_on(t.expect(query.name, &most, Allowed::between(1, t.device.get(device_most)?)))?;

    let mut same: Host<usize> = Host::new(1);
    let (size, value) = (size_of::<usize>(), same.pointer());
    // SAFETY: the block holds the answer, and the context has one device.
    unsafe { call!(clGetKernelWorkGroupInfo(&kernel, Null, query, size, value, Null)) }?;
    t.go_on(t.expect_equal("CL_KERNEL_WORK_GROUP_SIZE for a NULL device", &same, most.values()))?;

    let query = named!(CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    let required: Host<[usize; 3]> = on_device.info(query)?;
    t.go_on(t.expect_equal(query.name, required.view().cast(), &[0usize; 3]))?;

    t.go_on(expect_size(t, &on_device, query, size_of::<[usize; 3]>()))?;

    // Any amount is allowed, but one must be written.
    let written = Allowed::between(0, u64::from_ne_bytes([POISON; 8]) - 1);
    t.go_on(expect_allowed(t, &on_device, named!(CL_KERNEL_PRIVATE_MEM_SIZE), written))?;

    let query = named!(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
    let multiple: Host<usize> = on_device.info(query)?;
    t.expect(query.name, &multiple, Allowed::between(1, u32::MAX as usize))?;
    let fits = Allowed::between(0, most.values()[0]);
    t.under(&MULTIPLE_FITS, || t.expect(query.name, &multiple, fits))
}

fn launch_groups(t: &Test<'_>, kernel: &Kernel, local: usize, most: usize) -> Result {
    let values = random_words(t, 0, 3 * local);
    let (input, out) = (t.input(&values)?, t.output::<u32>(values.len())?);
    let range = NdRange { local: vec![local], ..NdRange::of(&[values.len()]) };
    let launch = || {
        t.launch(kernel, &range, &[&input, &out, &Value(5u32)])?;
        t.expect_equal(format!("the results of {range}"), &t.read(&out)?, &added(&values, 5))
    };
    if local == most { t.at_limit(Demand::of_group(local, most), launch) } else { launch() }
}

fn local_memory(t: &Test<'_>, row: LocalUse) -> Result {
    let LocalUse { name, declared_bytes, has_arguments } = row;
    let kernel = kernel(t, &format!("reverse_{name}"))?;
    let expect_use = |least: u64| {
        let allowed = Allowed::between(least, u32::MAX.into());
        t.go_on(expect_allowed(t, &(&kernel, t.device), named!(CL_KERNEL_LOCAL_MEM_SIZE), allowed))
    };
    expect_use(declared_bytes)?;
    t.go_on(expect_size(
        t,
        &(&kernel, t.device),
        named!(CL_KERNEL_LOCAL_MEM_SIZE),
        size_of::<cl_ulong>(),
    ))?;
    let group = t.work_group_size(&kernel)?.min(t.work_item_sizes()?[0]).min(13);
    let mut values = random_words(t, 0, 3 * group);
    let (input, out) = (t.input(&values)?, t.output::<u32>(values.len())?);
    let range = NdRange { local: vec![group], ..NdRange::of(&[values.len()]) };
    values.chunks_mut(group).for_each(<[u32]>::reverse);
    // An odd number of bytes comes first, so the driver must align the words.
    for (low, high) in [(Local(13), Local(52)), (Local(301), Local(400))] {
        let arguments: [&dyn Argument; 4] = [&input, &out, &low, &high];
        t.poison(&out)?;
        t.launch(&kernel, &range, &arguments[..if has_arguments { 4 } else { 2 }])?;
        let what = "groups reversed through local memory";
        t.go_on(t.under(&LOCAL_MEMORY, || t.expect_equal(what, &t.read(&out)?, &values)))?;
        expect_use(declared_bytes + if has_arguments { (low.0 + high.0) as u64 } else { 0 })?;
    }
    Ok(())
}
