//! Kernels that require a size of work-group.

use fixtures::features;
use fixtures::kernels::{CommonProgram, kernel};
use harness::cl::sys::*;
use harness::cl::{Host, Info, Kernel, NdRange, named};
use harness::rules::prelude::*;
use harness::{Case, Demand, Language, Result, Source, Test};

use super::expect_size;
use super::suggested::{SUGGESTIONS, Suggester};

const REQUIRED_SIZE: Rule = Rule {
    id: "kernel.required_size.holds",
    text: "A kernel with reqd_work_group_size reports that size, is suggested it, and runs in \
           work-groups of it.",
    section: api("CL_KERNEL_COMPILE_WORK_GROUP_SIZE"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const NULL_LOCAL_SIZE: Rule = Rule {
    id: "kernel.required_size.null_local_size",
    text: "A kernel with reqd_work_group_size can be launched with a NULL local_work_size.",
    section: api("clEnqueueNDRangeKernel"),
    binds: Binds::Since(3, 1),
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Only,
};

const SIZES: [[usize; 3]; 3] = [[2, 1, 1], [2, 3, 1], [4, 3, 2]];

features! {
    pub GROUPS_4X3X2 "work-groups of 4 by 3 by 2" |device, _| {
        let sides = device.info_list::<usize>(named!(CL_DEVICE_MAX_WORK_ITEM_SIZES))?;
        let most: usize = device.get(named!(CL_DEVICE_MAX_WORK_GROUP_SIZE))?;
        Ok(most >= 24 && matches!(sides.values(), [(4..), (3..), (2..), ..]))
    };
}

/// What follows the name of a kernel that writes the size of its groups.
const REPORT: &str = "(global uint *out) {
    if (get_global_id(0) + get_global_id(1) + get_global_id(2) == 0)
        for (uint d = 0; d < 3; d++) out[d] = get_local_size(d);
}
";

fn requiring(name: &str, [x, y, z]: [usize; 3]) -> String {
    format!("__attribute__((reqd_work_group_size({x}, {y}, {z})))\nkernel void {name}{REPORT}")
}

/// The kernel `required{n}` needs `n` dimensions.
pub fn source() -> Source {
    let text =
        |(dimensions, size): (usize, [usize; 3])| requiring(&format!("required{dimensions}"), size);
    Source::new((1..).zip(SIZES).map(text).collect::<String>()).language(Language::Newest)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Local {
    Given,
    Absent,
    Suggested,
}

pub fn cases() -> Vec<Case> {
    let cases = [
        Case::new("kernel.required_size.given", REQUIRED_SIZE, |t| launch(t, Local::Given))
            .about("Launches kernels with the local size that they require.")
            .khronos("test_api:kernel_required_group_size"),
        Case::new("kernel.required_size.absent", REQUIRED_SIZE, |t| launch(t, Local::Absent))
            .also([NULL_LOCAL_SIZE])
            .about("Launches kernels that require a local size, and passes none.")
            .khronos("test_api:null_required_work_group_size"),
        Case::new("kernel.required_size.suggested", REQUIRED_SIZE, |t| launch(t, Local::Suggested))
            .about("Asks for the suggested local size of kernels that require one.")
            .requires([SUGGESTIONS])
            .khronos("test_api:null_required_work_group_size"),
    ];
    let finish = |case: Case| case.family("kernel.required_size").requires([GROUPS_4X3X2]);
    let large = Case::new("kernel.required_size.large", REQUIRED_SIZE, large)
        .about("Requires and launches groups as large as the same kernel can have without that.")
        .family("kernel.required_size")
        .program(Source::new(format!("kernel void OWN(free_size){REPORT}")))
        .khronos("test_api:kernel_required_group_size");
    cases.map(|case| finish(case).common_program(source())).into_iter().chain([large]).collect()
}

fn launch(t: &Test<'_>, local: Local) -> Result {
    let suggesters = if local == Local::Suggested { Suggester::all(t)? } else { Vec::new() };
    for (least, size) in (1..).zip(SIZES) {
        for dimensions in least..=3 {
            t.variant(format!("required{least}-in{dimensions}d"), || {
                let (kernel, out) = (kernel(t, &format!("required{least}"))?, t.output::<u32>(3)?);
                expect_stated(t, &kernel, size)?;
                kernel.set_memory(0, &out.memory)?;
                let mut range = NdRange::of(&[48, 18, 10][..dimensions]);
                if local == Local::Suggested {
                    return suggesters.iter().try_for_each(|suggester| {
                        let suggested = suggester.suggest(&t.queue, &kernel, &range)?;
                        t.expect_equal("the suggested local size", &suggested, &size[..dimensions])
                    });
                }
                if local == Local::Given {
                    range.local = size[..dimensions].to_vec();
                }
                let launched = t.queue.launch(&kernel, &range, &[]);
                let code = launched.as_ref().err().and_then(|error| error.code());
                // OpenCL 1.2 and 2.0 even demand this error.
                let wants_size = local == Local::Absent && code == Some(CL_INVALID_WORK_GROUP_SIZE);
                match wants_size {
                    true => t.must_accept(&NULL_LOCAL_SIZE, || Ok(launched?))?,
                    false => launched?,
                };
                let expected = size.map(|side| side as u32);
                t.expect_equal("the local size that the kernel saw", &t.read(&out)?, &expected)
            })?;
        }
    }
    Ok(())
}

fn expect_stated(t: &Test<'_>, kernel: &Kernel, size: [usize; 3]) -> Result {
    let (on_device, query) = ((kernel, t.device), named!(CL_KERNEL_COMPILE_WORK_GROUP_SIZE));
    let stated: Host<[usize; 3]> = on_device.info(query)?;
    t.go_on(t.expect_equal(query.name, stated.view().cast(), &size))?;
    t.go_on(expect_size(t, &on_device, query, size_of_val(&size)))
}

fn large(t: &Test<'_>) -> Result {
    let (most, sides) = (t.work_group_size(&t.kernel("free_size")?)?, t.work_item_sizes()?);
    let mut size = [64, 15, 11];
    for d in 0..3 {
        size[d] = size[d].min(sides[d]).min(most / size[..d].iter().product::<usize>()).max(1);
    }
    t.at_limit(Demand::of_group(size.iter().product(), most), || {
        let program = t.program_for_all(t.context, &requiring("large", size))?;
        let (kernel, out) = (program.kernel(c"large")?, t.output::<u32>(3)?);
        expect_stated(t, &kernel, size)?;
        let range = NdRange { local: size.to_vec(), ..NdRange::of(&size.map(|side| 2 * side)) };
        t.launch(&kernel, &range, &[&out])?;
        let expected = size.map(|side| side as u32);
        t.expect_equal("the local size that the kernel saw", &t.read(&out)?, &expected)
    })
}
